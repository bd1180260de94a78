"""Solving a frame in floating point, and telling what tends to zero on the way."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import inf

import numpy as np

from proofcheck.proofs.tighten.frame import Frame
from proofcheck.solvers.sdp import Array, Iterate, central_path

QUANTITY, BOUNDED = -2, -1  # in `bounded <= c*quantity`, which are a frame's last two forms
_NOISE = 1e-14
_LOOK_BACK = 1e3  # in mu
_CLEAR = 0.2  # in powers of mu: what falls more slowly is taken to stay positive


@contextmanager
def until_floats_fail() -> Iterator[None]:
    """A search that leaves the range of floats just ends. What it has kept by then has been checked exactly."""
    with np.errstate(over="raise", invalid="raise", divide="raise"), suppress(np.linalg.LinAlgError, ArithmeticError):
        yield


@dataclass(frozen=True)
class Estimate:
    """A solution G = vectors·vectorsᵀ with its scalars, and multipliers whose sum of forms is minus some squares."""

    vectors: Array
    scalars: Array
    multipliers: Array


@dataclass(frozen=True)
class Face:
    """What every solution has in common. Usually the tight forms are the needed ones, and `span` adds nothing."""

    estimate: Estimate  # its vectors span those of every solution
    tight: Array  # the forms that are zero in every solution
    needed: Array  # the forms whose multiplier can be positive
    span: Array  # the directions that no square can see


class Path:
    """The iterates for signs[i]·form[i] ≥ 0. To `maximise` is to ask for the largest `bounded` at `quantity` = 1."""

    def __init__(self, frame: Frame, signs: Array, maximise: bool = False, tilt: float = 0.0) -> None:
        """A tilt adds a little of one square to `bounded`, which picks an extreme solution from among the best."""
        self.frame, self.signs, self.maximise = frame, signs, maximise
        self.rows = np.flatnonzero(signs)
        self.history: list[Iterate] = []
        count, size = len(frame.forms), len(frame.basis)
        quadratic = frame.quadratic.reshape(count, size**2)
        pivots = quadratic[frame.pivots] * abs(signs[frame.pivots, None])
        reduced = quadratic - frame.linear @ pivots  # what is left once the pivots' slacks stand in for the scalars
        sizes = abs(reduced).max(axis=1, initial=0.0)
        is_noise = sizes < _NOISE * (abs(frame.linear) @ abs(pivots).max(axis=1, initial=0.0))
        reduced[is_noise] = sizes[is_noise] = 0
        reduced = reduced.reshape(count, size, size)
        slacks = np.zeros((count, count + 1))
        slacks[:, frame.pivots] = frame.linear * signs[frame.pivots]
        slacks[self.rows, self.rows] -= signs[self.rows]
        dependent = signs != 0
        dependent[frame.pivots] = False
        matrices = np.concatenate([reduced[dependent], np.zeros((2, size, size))])
        vectors = np.concatenate([slacks[dependent], np.zeros((2, count + 1))])
        if maximise:
            vectors[-2, count + QUANTITY] = 1
            matrices[-1], vectors[-1] = -reduced[BOUNDED] - tilt, -slacks[BOUNDED]
        else:
            vectors[-2, count] = 1  # an equation of no consequence, so that there is one
        sides = np.zeros(len(vectors) - 1)
        sides[-1] = 1
        columns = self.rows if maximise else [*self.rows, count]
        start = _slack_sizes(vectors[:-2], sizes[dependent])[columns]
        self._iterates = central_path(matrices, vectors[:, columns], sides, start)

    @property
    def value(self) -> float:
        last = self.history[-1]
        return float(-last.multipliers[-1] / last.tau)

    @property
    def gap(self) -> float:
        if not self.history:
            return inf
        last = self.history[-1]
        return last.mu * (len(last.factor) + len(last.slacks) + 1) / last.tau**2

    def reach(self, relative: float = 0.0, absolute: float = 0.0) -> bool:
        """Go on until the gap is within either bound. False if the iterates end first."""
        while not self.history or self.gap > max(relative * abs(self.value), absolute):
            if (iterate := next(self._iterates, None)) is None:
                return False
            self.history.append(iterate)
        return True

    def estimate(self, index: int = -1) -> Estimate:
        last, frame = self.history[index], self.frame
        vectors = last.factor / np.sqrt(last.tau)
        values = self._spread(last.slacks / last.tau) * self.signs
        scalars = values[frame.pivots] - (frame.quadratic[frame.pivots] * (vectors @ vectors.T)).sum(axis=(1, 2))
        multipliers = self._spread(last.slack_multipliers / last.tau) * self.signs
        if self.maximise:
            multipliers[QUANTITY] -= self.value
            multipliers[BOUNDED] = 1
        return Estimate(vectors, scalars, multipliers)

    def _spread(self, values: Array) -> Array:
        spread = np.zeros(len(self.signs))
        spread[self.rows] = values[: len(self.rows)]
        return spread

    def face(self) -> Face:
        """A quantity that falls like mu is zero in the limit, one that stays is positive, and between them it and its
        multiplier are both zero. Ratios between iterates tell these apart at any scale."""
        last, estimate = self.history[-1], self.estimate()
        earlier = next((old for old in self.history[::-1] if old.mu > _LOOK_BACK * last.mu), self.history[0])
        fall = min(last.mu / earlier.mu, 0.5)
        _, ratios, directions = np.linalg.svd(np.linalg.solve(earlier.factor, last.factor))
        vectors = estimate.vectors @ directions.T
        tight = self._spread(last.slacks / earlier.slacks < fall**_CLEAR) > 0
        needed = self._spread(last.slack_multipliers / earlier.slack_multipliers > fall**_CLEAR) > 0
        if self.maximise:
            tight[QUANTITY], needed[QUANTITY:] = False, True
        kept = Estimate(vectors[:, ratios**2 > fall**_CLEAR], estimate.scalars, estimate.multipliers * needed)
        span = vectors[:, ratios**2 > fall ** (1 - _CLEAR)]
        return Face(kept, tight, needed, span / np.linalg.norm(span, axis=0))


def _slack_sizes(equations: Array, sizes: Array) -> Array:
    """Slacks that add up to something small are small, as between two points that are close."""
    is_sum = (sizes > 0) & ((equations <= 0).all(axis=1) | (equations >= 0).all(axis=1))
    shares = (abs(equations[is_sum]) / sizes[is_sum, None]).max(axis=0, initial=0.0)
    return np.asarray(np.where(shares > 30, 30 / np.maximum(shares, 1.0), 1.0))
