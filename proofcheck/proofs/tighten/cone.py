"""The largest solution of some signed forms, and the largest combination that shows what must be zero."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
from flint import fmpq

from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.newton import Newton, rough_subspaces
from proofcheck.proofs.tighten.path import BOUNDED, QUANTITY, Face, Path
from proofcheck.proofs.tighten.rounding import COARSE_TO_FINE, Combination, Point, combination, points
from proofcheck.solvers.sdp import Array

_MOST_BITS = 40_000
_GAPS = (1e-8, 0.0)  # at which to try to read the face


def row_signs(frame: Frame, *extra: int) -> Array:
    """Every row is nonnegative, and the extra forms have these signs. A sign of 0 leaves a form out."""
    signs = (~frame.is_zero).astype(int)
    signs[: len(frame.rows)] |= np.array([row.strict for row in frame.rows], int)
    signs[len(frame.rows) :] = extra
    return np.asarray(signs)


class Limit:
    """Where a path seems to lead, and the exact objects there."""

    def __init__(self, path: Path, face: Face | None = None) -> None:
        self.path, self.face = path, face or path.face()
        self.frame, self.signs, self.maximise = path.frame, path.signs.copy(), path.maximise
        if path.maximise:
            self.signs[QUANTITY] = 0

    @cached_property
    def newton(self) -> Newton:
        return Newton(self.frame, self.face, self.maximise)

    @property
    def is_clear(self) -> bool:
        """Whether Newton's method found a solution with room in all that is not tight, so the face is the right one."""
        frame, face, at = self.frame, self.face, self.newton.polished
        if at is None or face.span.shape != at.vectors.shape or (face.tight != face.needed)[:QUANTITY].any():
            return False
        room = np.where(face.tight, at.multipliers, frame.float_values(at.vectors, at.scalars))[self.signs != 0]
        squares = np.linalg.eigvalsh(-frame.quadratic.T @ at.multipliers)[at.vectors.shape[1] :]
        return bool(np.concatenate([room, squares]).min(initial=1.0) > 1e-9)

    def spans(self) -> Iterator[Array]:
        """Guesses at a rational basis of the solutions' vectors. Its numbers grow with the constants and the steps."""
        (size, rank), tried = self.face.estimate.vectors.shape, np.zeros(0)
        for tried in rough_subspaces(self.frame, self.face.estimate.vectors, (1e-5,)):
            yield tried
        if 0 < rank < size:
            constants = self.frame.program.reader.constants
            heights = sorted(max(abs(x.numerator), x.denominator).bit_length() for x in set(constants))
            for guess in self.newton.subspaces(min(200 + 5 * size * sum(heights[-3:]), _MOST_BITS)):
                if not np.array_equal(guess, tried):
                    yield (tried := guess)

    def points(self, span: Array) -> Iterator[Point]:
        """Those in few dimensions first."""
        arguments = self.frame, span, self.face.estimate, self.face.tight, self.signs
        if self.maximise and span.shape[1] > 1:
            yield from points(*arguments, COARSE_TO_FINE[:2], "rational")
            if corner := self._corner():
                yield from solutions(corner)
        yield from points(*arguments)

    def full_point(self) -> Point | None:
        """One at which as little as possible is zero."""
        frame, face = self.frame, self.face
        found = (points(frame, span, face.estimate, face.tight, self.signs, shape="full") for span in self.spans())
        return next((at for at in chain.from_iterable(found) if at.values[~face.tight & (self.signs != 0)].all()), None)

    def _corner(self) -> "Limit | None":
        """A solution in one or two dimensions, if a tilt finds one. The multipliers serve for all solutions."""
        estimate = self.face.estimate
        tilted = Path(self.frame, self.path.signs, True, 1e-3 * abs(self.path.value) / (estimate.vectors**2).sum())
        tilted.reach(1e-11)
        face = tilted.face() if tilted.history else self.face
        if face.estimate.vectors.shape[1] >= min(3, estimate.vectors.shape[1]):
            return None
        start = replace(face.estimate, multipliers=estimate.multipliers)
        return Limit(self.path, replace(self.face, estimate=start, tight=face.tight | self.face.tight))

    def combination(self, span: Array) -> Combination | None:
        fixed = {BOUNDED: fmpq(1)} if self.maximise else {}
        near = self.face.estimate.multipliers
        wider = rough_subspaces(self.frame, self.face.span) if self.face.span.shape != span.shape else ()
        attempts = (combination(self.frame, kernel, near, self.signs, fixed) for kernel in (*wider, span))
        return next(filter(None, attempts), None)


def limits(frame: Frame, signs: Array) -> Iterator[Limit]:
    """Ever later readings of the cone with these signs."""
    path = Path(frame, signs)
    for gap in _GAPS:
        path.reach(absolute=gap)
        if path.history:
            yield Limit(path)


def solutions(limit: Limit) -> Iterator[Point]:
    return (point for span in limit.spans() for point in limit.points(span))


def some_point(frame: Frame, signs: Array) -> Point | None:
    return next(filter(None, (limit.full_point() for limit in limits(frame, signs))), None)


def combinations(limit: Limit) -> Iterator[Combination]:
    return filter(None, map(limit.combination, limit.spans()))
