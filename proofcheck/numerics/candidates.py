"""Local minima, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from proofcheck.numerics.program import Array, Point

APART = 1e-6  # points nearer than this, relative to their size, are one point
_LEVEL = 1e-12  # values nearer than this, relative to their terms, are equal


@dataclass(frozen=True)
class Candidate:
    point: Array
    value: float
    size: float
    is_attained: bool = True  # or only approached: far away, or at an open end
    is_flat: bool = False  # its neighbours do just as well


@dataclass(frozen=True)
class Minimum:
    """With a tie, `point` is the nearest to the current model of the minimisers found, and `rivals` has them all."""

    point: Point | None
    kind: Literal["unique", "tie", "no-minimizer", "overflow"]
    rivals: tuple[Point, ...] = ()


def scale_of(point: Array | float) -> float:
    return max(1.0, float(np.max(np.abs(point))))


def distinct(points: Sequence[Array], apart: float = APART) -> list[Array]:
    kept: list[Array] = []
    for point in points:
        if not kept or np.abs(np.array(kept) - point).max(axis=1).min() > apart * scale_of(point):
            kept.append(point)
    return kept


def choose(candidates: Sequence[Candidate], current: Array) -> Minimum:
    best = min(candidates, key=lambda candidate: candidate.value)
    level = [c for c in candidates if c is best or c.value - best.value <= _LEVEL * min(c.size, best.size)]
    attained = sorted((c for c in level if c.is_attained), key=lambda c: np.abs(c.point - current).max())
    if not attained:
        return Minimum(None, "no-minimizer")
    points = [tuple(point.tolist()) for point in distinct([c.point + 0.0 for c in attained[:64]])]
    is_tie = len(points) > 1 or any(candidate.is_flat for candidate in attained)
    return Minimum(points[0], "tie" if is_tie else "unique", tuple(points))
