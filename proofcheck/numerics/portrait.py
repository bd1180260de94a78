"""The numbers behind a picture of retraining."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import nan
from pathlib import Path

import numpy as np

from proofcheck.language.errors import InputError
from proofcheck.language.problem import Problem
from proofcheck.language.tree import Name
from proofcheck.numerics.candidates import scale_of
from proofcheck.numerics.landmarks import any_model, find_stable_points
from proofcheck.numerics.program import Array, Point
from proofcheck.numerics.retraining import Retrainer, Run
from proofcheck.numerics.setting import Values, quietly

_ROUNDS = 20
_CURVE_POINTS = 120


@dataclass(frozen=True)
class Portrait:
    """`distances` run to `target`, the stable point nearest the last iterate; with none they are the steps' lengths."""

    title: str
    model: tuple[Name, ...]
    iterates: Array
    stable: tuple[Point, ...]
    target: Point | None
    distances: Array
    rate: float | None
    bound: Array | None  # what the rate allows the distances to be
    curve: Array | None  # on the line, rows (θ, G(θ)), with NaN at each gap
    has_memory: bool


def portray(
    problem: Problem, rate: float | None = None, stable: Sequence[Point] | None = None, values: Values = None
) -> Portrait:
    """Of a short run on the population, from the start or else from some model in the domain."""
    retrainer = Retrainer(problem, values)
    return portray_run(problem, retrainer.run(_ROUNDS, any_model(retrainer)), rate, stable, values)


@quietly
def portray_run(
    problem: Problem, run: Run, rate: float | None = None, stable: Sequence[Point] | None = None, values: Values = None
) -> Portrait:
    retrainer = Retrainer(problem, values)
    iterates = run.iterates[np.abs(run.iterates).max(axis=1) < 1e100]
    iterates = iterates if len(iterates) else run.iterates[:1]
    points = tuple(stable or find_stable_points(retrainer))
    target = min(points, key=lambda point: np.abs(point - iterates[-1]).max(), default=None)
    distances = np.linalg.norm(iterates - target if target else np.diff(iterates, axis=0), axis=1)
    bound = None if rate is None or not len(distances) else distances[0] * rate ** np.arange(len(distances))
    curve = _curve(retrainer, *_window(retrainer, iterates[:, 0], points)) if len(problem.model) == 1 else None
    title, has_memory = problem.title or Path(problem.source).name, bool(retrainer.setting.memory)
    return Portrait(title, problem.model, iterates, points, target, distances, rate, bound, curve, has_memory)


def _window(retrainer: Retrainer, orbit: Array, stable: Sequence[Point]) -> tuple[float, float]:
    """A stretch that holds the stable points and the orbit, or the first rounds of one that runs away."""
    known = np.array([*orbit[:4], *(point[0] for point in stable)])
    reach = 6 * max(np.ptp(known), 1e-3 * scale_of(known))
    seen = np.concatenate([known, orbit[np.abs(orbit - orbit[0]) <= reach]])
    low, high = seen.min(), seen.max()
    ends = retrainer.setting.domain.intervals[0].low, retrainer.setting.domain.intervals[-1].high
    if 0 < ends[1] - ends[0] <= 10 * (high - low or 1):
        return ends
    margin = 0.15 * (high - low or scale_of(low))
    return low - margin, high + margin


def _curve(retrainer: Retrainer, low: float, high: float) -> Array:
    def image(x: float) -> float:
        with suppress(InputError):  # the problem may be undefined away from the orbit
            if [x] in retrainer.setting.domain and (found := retrainer.update([x])).kind == "unique" and found.point:
                return found.point[0]
        return nan

    def refined(a: float, at_a: float, b: float, at_b: float, depth: int) -> list[tuple[float, float]]:
        """The points after a, with a gap wherever halving the stretch fails to halve the rise."""
        if not abs(at_b - at_a) > (high - low) / 25:
            return [(b, at_b)]
        middle = (a + b) / 2
        at_middle = image(middle)
        if max(abs(at_middle - at_a), abs(at_b - at_middle)) < 0.7 * abs(at_b - at_a):
            return [(middle, at_middle), (b, at_b)]
        if depth == 0:
            return [(middle, nan), (b, at_b)]
        return refined(a, at_a, middle, at_middle, depth - 1) + refined(middle, at_middle, b, at_b, depth - 1)

    rows = [(low, image(low))]
    for x in np.linspace(low, high, _CURVE_POINTS)[1:]:
        rows += refined(*rows[-1], x, image(x), 8)
    return np.array(rows)
