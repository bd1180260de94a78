"""The largest ratio of a frame's last two forms: exactly if that can be recognised, or else enclosed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10

import numpy as np
from flint import fmpq

from proofcheck.proofs.tighten import rational
from proofcheck.proofs.tighten.cone import Limit, combinations, limits, row_signs
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import BOUNDED, QUANTITY, Estimate, Path
from proofcheck.proofs.tighten.rounding import Combination, Point, combination, points

PATIENCE = 3
_WIDTHS = (2e-10, 1e-7, 1e-4)  # on each side, relative; the first that can be proved stands
_DIGITS = 11
_BALANCED = 1e4  # a frame serves if the ratio, and the squared lengths, are within this factor of 1
_MOST_RESIZES = 60


@dataclass(frozen=True)
class Attained:
    ratio: fmpq
    frame: Frame
    point: Point

    @staticmethod
    def at(frame: Frame, point: Point) -> "Attained | None":
        bounded, quantity = point.values[[BOUNDED, QUANTITY]] / frame.shrink[[BOUNDED, QUANTITY]]
        return Attained(bounded / quantity, frame, point) if quantity > 0 else None


@dataclass(frozen=True)
class Bounded:
    ratio: fmpq
    frame: Frame
    combination: Combination

    @staticmethod
    def by(frame: Frame, found: Combination) -> "Bounded":
        bounded, quantity = found.multipliers[[BOUNDED, QUANTITY]] * frame.shrink[[BOUNDED, QUANTITY]]
        return Bounded(-quantity / bounded, frame, found)


def balanced_path(frame: Frame, patience: int = PATIENCE) -> Path | None:
    """A path that is under way in a frame of the right scale, or None if there seems to be no optimum.

    Each resizing zooms by about ten digits: in as often as needed, but out only `patience` times. A ratio that stays
    too small to see may be 0.
    """
    first, overshoots = None, 0
    for resizes in range(_MOST_RESIZES):
        if frame.is_zero[QUANTITY] or max(frame.pivots, default=-1) >= len(frame.rows):  # a scalar that nothing bounds
            return None
        path = Path(frame, row_signs(frame, 1, 0), maximise=True)
        is_visible = path.reach(0.05, 1e-11) and path.gap <= 0.05 * abs(path.value)
        if not path.history:
            return first
        at, first = path.estimate(), first or path
        sizes = [abs(path.value), *(at.vectors**2).sum(axis=1).tolist()]
        if is_visible and (_is_balanced(sizes) or (resizes and _is_balanced(sizes[:1]))):
            return path
        if not is_visible and path.gap < 1e-6:
            if frame.is_zero[BOUNDED]:
                return path
            if resizes == 1 and _is_zero(first):
                return first
        elif (overshoots := overshoots + (not is_visible)) > patience:
            return None
        frame = frame.resized(at.vectors, at.scalars)
    return None


def _is_balanced(sizes: list[float]) -> bool:
    return min(sizes) > 1 / _BALANCED and max(sizes) < _BALANCED


def _is_zero(path: Path) -> bool:
    found = next(combinations(Limit(path)), None)
    return found is not None and not found.multipliers[QUANTITY]


def other_frames(frame: Frame, path: Path | None) -> Iterator[Frame]:
    """To try when a frame has not served: those that fit the middle of the cone, and a point far along the path."""
    middle = Path(frame, row_signs(frame, 1, 0))
    middle.reach()
    if middle.history:
        at = middle.estimate()
        yield frame.resized(at.vectors, at.scalars)
    for at in [path.estimate(len(path.history) * quarters // 4) for quarters in (2, 3)] if path else []:
        yield frame.resized(at.vectors, at.scalars)


def without_idle_rows(path: Path) -> Path | None:
    """For the rows that are tight but seem to be of no use. They blur the face, and the optimum stays without them."""
    frame, face = path.frame, path.face()
    idle = {row for row, is_idle in zip(frame.rows, face.tight & ~face.needed, strict=False) if is_idle}
    counts = Counter(row.tangent for row in idle)  # others on the same tangent may be idle too, by less than floats see
    idle.update(row for row in frame.rows if row.tangent and counts[row.tangent] > 1)
    return balanced_path(Frame(frame.program.without(idle), frame.extra, frame.sizes)) if idle else None


def exact_bounds(limit: Limit) -> Iterator[tuple[Bounded | None, Iterator[Attained]]]:
    """For each guess at the span of the worst cases, the bound that it proves and the worst cases in it."""
    for span in limit.spans():
        found = limit.combination(span)
        attained = (Attained.at(limit.frame, point) for point in limit.points(span))
        yield Bounded.by(limit.frame, found) if found else None, filter(None, attained)


def simple_ratio(path: Path) -> fmpq | None:
    """A fraction that is suspiciously close to where the path leads."""
    frame = path.frame
    error = max(10 * path.gap, 1e-11 * abs(path.value))
    return rational.simple_fraction(*(rational.from_float(frame.ratio(x)) for x in (path.value, error)))


def just_below(frame: Frame, optima: list[Estimate], inside: Limit) -> Iterator[Attained]:
    """Points between an optimum and one well inside the cone, where rounding does no harm."""
    inner, signs = inside.face.estimate, row_signs(frame, 0, 0)
    *_, quantity, bounded = frame.float_values(inner.vectors, inner.scalars)
    span = next(inside.spans(), None)
    if quantity <= 0 or span is None:
        return
    for width in _WIDTHS:
        for optimum in optima:
            ratio = -optimum.multipliers[QUANTITY]
            share = _share(width * (abs(ratio) or 1.0), ratio - bounded / quantity) / quantity
            vectors = np.concatenate([optimum.vectors, np.sqrt(share) * inner.vectors], axis=1)
            mixed = Estimate(vectors, optimum.scalars + share * inner.scalars, optimum.multipliers)
            found = points(frame, span, mixed, inside.face.tight, signs, (round(-np.log2(width)) + 20,), "full")
            yield from filter(None, (Attained.at(frame, point) for point in found))


def just_above(frame: Frame, optima: list[Estimate], wanted: fmpq | None = None) -> Bounded | None:
    """Multipliers between optimal ones and ones that prove a loose bound with room to spare. They prove the wanted
    ratio, or else a short decimal."""
    for loose in limits(frame, row_signs(frame, -1, 1)):
        span = next(loose.spans(), None)
        if span is None or not loose.face.needed[BOUNDED]:
            continue
        inner = loose.face.estimate.multipliers / loose.face.estimate.multipliers[BOUNDED]
        units = frame.shrink[QUANTITY] / frame.shrink[BOUNDED]
        for width in _WIDTHS[:1] if wanted else _WIDTHS:
            for optimum in optima:
                ratio = -optimum.multipliers[QUANTITY]
                aim = rational.from_float(ratio + width * (abs(ratio) or 1.0))
                target = (wanted or decimal(aim * units, 1)) / units
                share = (float(target) - ratio) / (-inner[QUANTITY] - ratio)
                if not 0 < share < 1:
                    continue
                mixed = ((1 - share) * optimum.multipliers + share * inner) * loose.face.needed
                fixed = {QUANTITY: -target, BOUNDED: fmpq(1)}
                bits = round(-np.log2(share))
                if found := combination(frame, span, mixed, row_signs(frame, 0, 0), fixed, (bits + 6, bits + 20)):
                    return Bounded.by(frame, found)
    return None


def _share(wanted: float, whole: float) -> float:
    return wanted / max(whole, 2 * wanted)


def decimal(value: fmpq, direction: int) -> fmpq:
    """A short decimal just beyond the value: above it for direction 1, below it for -1."""
    if not value:
        return value
    unit = fmpq(10) ** (floor(log10(abs(int(value.p))) - log10(int(value.q))) - _DIGITS + 1)
    return (value * direction / unit).ceil() * direction * unit
