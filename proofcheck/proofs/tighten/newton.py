"""From a face in floating point to the rational subspace that its solutions span.

Newton's method on the optimality conditions gains as many digits as are needed to recognise the fractions. Its steps
are computed in floats, and only its residuals in long numbers.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from proofcheck.proofs.tighten import rational
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import BOUNDED, QUANTITY, Estimate, Face, until_floats_fail
from proofcheck.proofs.tighten.rational import array, entries, from_float, matrix, power_of_two
from proofcheck.solvers.sdp import Array

_CONVERGED = 1e-14
_MOST_UNKNOWNS = 900
_GUARD_BITS = 200


class Newton:
    """The tight forms are zero, and the forms times their multipliers have no derivative."""

    def __init__(self, frame: Frame, face: Face, maximise: bool) -> None:
        self.frame, self.face = frame, face
        self.shape = face.estimate.vectors.shape
        self.equations, self.targets = face.tight.copy(), np.zeros(len(frame.forms))
        self.involved = face.tight | face.needed
        if maximise:
            self.equations[QUANTITY], self.targets[QUANTITY], self.equations[BOUNDED] = True, 1.0, False
        self.polished: Estimate | None = None
        if face.estimate.vectors.size <= _MOST_UNKNOWNS:
            with until_floats_fail():
                self._polish(face.estimate)

    def _polish(self, at: Estimate) -> None:
        """Levenberg–Marquardt steps, since solutions and multipliers are seldom unique."""
        frame, previous, setbacks = self.frame, np.inf, 0
        for _ in range(12):
            gradients = frame.float_gradients(at.vectors, self.involved)
            values = (frame.float_values(at.vectors, at.scalars) - self.targets)[self.equations]
            residual = np.concatenate([at.multipliers[self.involved] @ gradients, values])
            size = abs(residual).max(initial=0.0)
            if size < _CONVERGED or previous / 2 < size < 1e3 * _CONVERGED:
                self.polished = at
                return
            setbacks += size > previous / 2
            if setbacks > 2 or not size < 1:
                return
            at, previous = self._moved(at, self._inverse(at, size**0.75)(residual)), size

    def _inverse(self, at: Estimate, damping: float) -> Callable[[Array], Array]:
        """Of the Jacobian, leaving alone the directions in which it is smaller than the damping."""
        basis, gradients = np.linalg.qr(self.frame.float_gradients(at.vectors, self.equations))
        unknowns, size = gradients.shape[1], at.vectors.size
        jacobian = np.zeros((unknowns + len(gradients),) * 2)
        jacobian[:size, :size] = np.kron(2 * self.frame.quadratic.T @ at.multipliers, np.eye(self.shape[1]))
        jacobian[unknowns:, :unknowns] = gradients
        values, directions = np.linalg.eigh(jacobian)
        inverted = values**3 / (values**4 + damping**4)

        def apply(residual: Array) -> Array:
            short = np.concatenate([residual[:unknowns], residual[unknowns:] @ basis])
            step = directions @ (inverted * (short @ directions))
            return np.concatenate([step[:unknowns], basis @ step[unknowns:]])

        return apply

    def _moved(self, at: Estimate, step: Array) -> Estimate:
        size, unknowns = at.vectors.size, at.vectors.size + len(at.scalars)
        multipliers = at.multipliers.copy()
        multipliers[self.equations] -= step[unknowns:]
        return Estimate(at.vectors - step[:size].reshape(self.shape), at.scalars - step[size:unknowns], multipliers)

    def subspaces(self, most_bits: int) -> Iterator[Array]:
        """Ever more precise guesses at a rational basis of the solutions' vectors."""
        if (at := self.polished) is None:
            yield from rough_subspaces(self.frame, self.face.estimate.vectors, (1e-5, 1e-3))
            return
        yield from rough_subspaces(self.frame, at.vectors, (1e-12, 1e-8))
        inverse, pivots = self._inverse(at, 1e-10), rational.leading_columns(at.vectors.T)
        if len(pivots) < self.shape[1]:
            return
        at = Estimate(*(array(map(arb, part.ravel().tolist()), *part.shape) for part in vars(at).values()))
        with ctx.workprec(most_bits + _GUARD_BITS):
            self.frame.coordinate_matrix(arb_mat)  # it is kept, so make it with all the digits that may be needed
        bits, next_guess = 0, 0
        while bits < most_bits:
            with ctx.workprec(bits + _GUARD_BITS):
                step = inverse(np.array(list(map(float, self._residual(at) * arb(2) ** bits))))
                gained = -rational.exponent_of(abs(step).max() or 2.0**-60)
                if gained < 8:
                    return
                at = self._moved(at, array(map(arb, step.tolist())) * arb(2) ** -bits)
                bits += min(gained, _GUARD_BITS // 2)
                if bits < min(next_guess, most_bits):
                    continue
                ratios = matrix(at.vectors[pivots].T, arb_mat).solve(matrix(at.vectors.T, arb_mat), algorithm="approx")
                guess = _recognised(self.frame, entries(ratios).T, pivots, power_of_two(-bits), _as_fraction)
            next_guess = bits + bits // 4
            if guess is not None:
                yield guess

    def _residual(self, at: Estimate) -> Array:
        placed = self.frame.placed(at.vectors, arb_mat)
        values = self.frame.values(placed, placed, at.scalars, self.equations)[self.equations]
        gradient = self.frame.gradient(at.multipliers, placed, self.involved, arb_mat)
        return np.concatenate([gradient, values - self.targets[self.equations].astype(int).astype(object)])


def rough_subspaces(frame: Frame, vectors: Array, errors: tuple[float, ...] = (1e-7, 1e-5, 1e-3)) -> Iterator[Array]:
    """Guesses at a rational basis of the columns, if they have one of these errors."""
    size, rank = vectors.shape
    if rank in (0, size):
        yield rational.identity(size)[:, :rank]
    elif len(pivots := rational.leading_columns(vectors.T)) == rank:
        ratios, last = vectors @ np.linalg.inv(vectors[pivots]), np.zeros(0)
        for error in errors:
            guess = _recognised(frame, ratios, pivots, from_float(error), from_float)
            if guess is not None and not np.array_equal(guess, last):
                yield (last := guess)


def _recognised(frame: Frame, ratios: Array, pivots: Array, error: fmpq, exact: Callable[[Any], fmpq]) -> Array | None:
    """The fractions are simplest without the frame's scaling."""
    found = rational.zeros(*ratios.shape)
    for (row, column), ratio in np.ndenumerate(ratios):
        scale = frame.stretch[row] / frame.stretch[pivots[column]]
        fraction = rational.simple_fraction(exact(ratio) * scale, error * scale)
        if fraction is None:
            return None
        found[row, column] = fraction / scale
    return found


def _as_fraction(value: arb) -> fmpq:
    mantissa, exponent = value.mid().man_exp()
    return mantissa * power_of_two(int(exponent))
