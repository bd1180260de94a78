"""The largest solution of some signed forms, and the largest combination that shows what must be zero."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from flint import fmpq

from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.newton import Newton, rough_subspaces
from proofcheck.proofs.tighten.path import BOUNDED, QUANTITY, Path
from proofcheck.proofs.tighten.rounding import Combination, Point, combination, points
from proofcheck.solvers.sdp import Array

_MOST_BITS = 40_000
_GAPS = (1e-8, 0.0)  # at which to try to read the face


def row_signs(frame: Frame, *extra: int) -> Array:
    """Every row is nonnegative, and the extra forms have these signs. A sign of 0 leaves a form out."""
    signs = (frame.quadratic.any(axis=(1, 2)) | frame.linear.any(axis=1)).astype(int)
    signs[: len(frame.rows)] |= np.array([row.strict for row in frame.rows], int)
    signs[len(frame.rows) :] = extra
    return np.asarray(signs)


class Limit:
    """Where a path seems to lead, and the exact objects there."""

    def __init__(self, path: Path) -> None:
        self.frame, self.signs, self.maximise = path.frame, path.signs.copy(), path.maximise
        self.face = path.face()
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
        (size, rank), tried = self.face.estimate.vectors.shape, None
        for tried in rough_subspaces(self.frame, self.face.estimate.vectors, (1e-7,)):
            yield tried
        if 0 < rank < size:
            constants = self.frame.program.reader.constants
            heights = sorted(max(abs(x.numerator), x.denominator).bit_length() for x in constants)
            for guess in self.newton.subspaces(min(200 + 5 * size * sum(heights[-3:]), _MOST_BITS)):
                if not np.array_equal(guess, tried):
                    yield (tried := guess)

    def points(self, span: Array) -> Iterator[Point]:
        signs = np.maximum(self.signs, row_signs(self.frame, *self.signs[len(self.frame.rows) :]))
        return points(self.frame, span, self.face.estimate, self.face.tight, signs)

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
    """One at which as few forms as possible are zero."""
    return next((point for limit in limits(frame, signs) for point in solutions(limit)), None)


def combinations(limit: Limit) -> Iterator[Combination]:
    return filter(None, map(limit.combination, limit.spans()))
