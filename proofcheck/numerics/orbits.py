"""What an orbit is seen to do. Nothing here is a proof."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf
from typing import Literal

import numpy as np

from proofcheck.language.problem import Problem
from proofcheck.numerics.candidates import distinct, scale_of
from proofcheck.numerics.program import Array, Point
from proofcheck.numerics.retraining import Retrainer, Run
from proofcheck.numerics.setting import TimeIsUp, Values, quietly

_LONGEST_CYCLE = 32
_SETTLED = 1e-10


@dataclass(frozen=True)
class Observation:
    """`points` is the limit, the cycle, or the model at which the tie or the missing minimiser was met."""

    kind: Literal["converges", "cycles", "diverges", "tie", "no-minimizer", "undecided"]
    points: tuple[Point, ...]
    rounds: int


@quietly
def observe(
    problem: Problem,
    *,
    values: Values = None,
    start: Sequence[float] | None = None,
    rounds: int = 2000,
    seconds: float = inf,
) -> Observation:
    """Retrain until the orbit shows its kind, for at most `rounds` rounds and `seconds` in all."""
    retrainer = Retrainer(problem, values)
    points = [retrainer.first_model(start)]
    retrainer.setting.deadline = time.monotonic() + seconds
    try:
        for outcome in islice(retrainer.orbit(points[0]), rounds):
            if outcome.kind == "overflow":
                return Observation("diverges", (), len(points))
            if outcome.kind != "unique":
                return Observation(outcome.kind, (points[-1],), len(points))
            assert outcome.point
            points.append(outcome.point)
            if len(points) % 8 == 0 and (seen := _settled(np.array(points[-4 * _LONGEST_CYCLE :]), len(points) - 1)):
                return seen
            if max(map(abs, outcome.point)) > 1e30 * scale_of(np.array(points[0])) and len(points) > 8:
                return Observation("diverges", (), len(points) - 1)
    except TimeIsUp:
        pass
    return _classify(np.array(points))


@quietly
def classify_run(run: Run) -> Observation:
    rounds = len(run.iterates) - 1
    if run.ties:
        return Observation("tie", (tuple(run.iterates[run.ties[0] - 1].tolist()),), run.ties[0])
    if run.ending == "no-minimizer":
        return Observation("no-minimizer", (tuple(run.iterates[-1].tolist()),), rounds + 1)
    return Observation("diverges", (), rounds) if run.ending == "overflow" else _classify(run.iterates)


def _classify(iterates: Array) -> Observation:
    rounds = len(iterates) - 1
    if seen := _settled(iterates[-4 * _LONGEST_CYCLE :], rounds):
        return seen
    if rounds >= 16:
        steps = np.abs(np.diff(iterates, axis=0)).max(axis=1)
        sizes, quarter = np.abs(iterates).max(axis=1), rounds // 4
        strides = [steps[i * quarter : (i + 1) * quarter].max() for i in range(4)]
        reaches = [sizes[1 + i * quarter : 1 + (i + 1) * quarter].max() for i in range(4)]
        is_unbraked = strides[3] >= strides[2] * (1 - 1e-9) and reaches[1] < reaches[2] < reaches[3]
        if is_unbraked and reaches[3] > max(1.2 * reaches[2], 10 * scale_of(iterates[0])):
            return Observation("diverges", (), rounds)
        if limit := _geometric_limit(iterates[-quarter - 2 :]):
            return Observation("converges", (limit,), rounds)
    return Observation("undecided", (), rounds)


def _settled(tail: Array, rounds: int) -> Observation | None:
    """The shortest period with which the last iterates repeat, if the repetition is not coming apart."""
    for period in range(1, min(_LONGEST_CYCLE, len(tail) // 4) + 1):
        gaps = np.abs(tail[period:] - tail[:-period]).max(axis=1)[-max(3 * period, 6) :]
        size = np.abs(tail[-period:]).max()
        half = len(gaps) // 2
        is_growing = gaps[half:].max() > max(gaps[:half].max(), 1e-13 * size)
        is_drifting = gaps[-1] > 1e-13 * size and gaps[half:].max() > 0.999 * gaps[:half].max()
        if gaps.max() <= _SETTLED * max(1.0, size) and not is_growing and not is_drifting:
            cycle = np.where(np.abs(tail[-period:]) < 10 * _SETTLED, 0.0, tail[-period:])
            if period > 1 and len(distinct(list(cycle))) < period:
                return None  # a shorter period is still settling
            points = tuple(tuple(point) for point in np.roll(cycle, (rounds + 1) % period, axis=0).tolist())
            return Observation("converges" if period == 1 else "cycles", points, rounds)
    return None


def _geometric_limit(tail: Array) -> Point | None:
    """Where steps that shrink by a steady ratio lead, if Aitken's estimate of that has stopped moving."""
    steps = np.diff(tail, axis=0)
    ratios = (steps[1:] * steps[:-1]).sum(axis=1) / (steps[:-1] ** 2).sum(axis=1)
    limits = tail[2:] + steps[1:] * (ratios / (1 - ratios))[:, None]
    if np.all(np.abs(ratios) < 1 - 1e-6) and np.ptp(limits, axis=0).max() < 1e-6 * scale_of(limits[-1]):
        return tuple(limits[-1].tolist())
    return None
