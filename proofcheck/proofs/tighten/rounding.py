"""Exact solutions and exact multipliers: most numbers are rounded, and the rest solved for, to stay on the face."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from proofcheck.proofs.tighten import rational
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import Estimate
from proofcheck.proofs.tighten.rational import array, entries, floats, matrix, rounded, times
from proofcheck.solvers.sdp import Array

COARSE_TO_FINE = (3, 8, 20, 50)  # bits; the first that works gives the shortest numbers
_ROUNDING_NOISE = 1e-15


@dataclass(frozen=True)
class Point:
    """The Gram matrix is vectors·diag(weights)·vectorsᵀ. It is semidefinite, and every form has the wanted sign."""

    vectors: Array
    weights: Array
    scalars: Array
    values: Array  # of the forms


@dataclass(frozen=True)
class Combination:
    """The forms times their multipliers, plus the squares, plus each zero vector times its partner, add up to 0."""

    multipliers: Array
    squares: list[tuple[fmpq, Array]]  # in the frame's coordinates
    partners: Array  # a row for each zero vector: coordinates on the zero vectors, and then the frame's


def points(
    frame: Frame, span: Array, near: Estimate, tight: Array, signs: Array, precisions: Sequence[int] = COARSE_TO_FINE
) -> Iterator[Point]:
    """Points with their vectors in the span, and the tight forms zero."""
    rank, count = span.shape[1], len(near.scalars)
    inside = np.linalg.lstsq(floats(span), near.vectors)[0]
    factor = np.linalg.qr(inside.T, mode="r").T
    if factor.shape != (rank, rank) or not factor.diagonal().all():
        return
    scale = abs(factor[0, 0]) if rank else 1.0
    factor = factor * np.sign(factor.diagonal()) / scale
    upper = np.triu_indices(rank)
    for bits in precisions:
        vectors = times(span, rounded(factor, bits, factor.diagonal()))
        placed, approximate = frame.placed(vectors), floats(vectors)
        scalars, inner = rounded(near.scalars / scale**2, bits, 1.0), rational.identity(rank)
        residual = frame.values(placed, placed, scalars, tight)[tight]
        if any(residual):
            by_inner = (approximate.T @ frame.quadratic[tight] @ approximate)[:, upper[0], upper[1]]
            jacobian = np.concatenate([frame.linear[tight], 1e-3 * by_inner], axis=1)  # scalars first: squares cost
            change = _correction(residual, jacobian, _inner_columns(frame, placed, tight))
            if change is None:
                return
            scalars = scalars + change[:count]
            inner[upper] += change[count:]
            inner.T[upper] = inner[upper]
        if (squares := rational.squares(inner)) is None:
            continue
        weights = array(weight for weight, _ in squares)
        if any(residual):
            vectors = times(vectors, array((x for _, column in squares for x in column), len(squares), rank).T)
            placed = frame.placed(vectors)
        values = frame.values(placed * weights, placed, scalars)
        if all(value * sign >= 0 for value, sign in zip(values.tolist(), signs.tolist(), strict=True)):
            yield Point(vectors, weights, scalars, values)


def _inner_columns(frame: Frame, placed: Array, tight: Array) -> Callable[[Array], Array]:
    """The derivatives of the tight forms by chosen scalars and entries of the inner matrix."""
    count, pairs = len(frame.pivots), np.transpose(np.triu_indices(placed.shape[1]))
    linear, nothing = frame.exact_linear(), rational.zeros(len(frame.pivots))

    def column(index: int) -> Array:
        if index < count:
            return linear[:, index]
        both = np.unique(pairs[index - count])
        return frame.values(placed[:, both], placed[:, both[::-1]], nothing, tight)

    return lambda chosen: array((x for k in chosen for x in column(k)[tight]), len(chosen), int(tight.sum())).T


def _correction(residual: Array, jacobian: Array, exact_columns: Callable[[Array], Array]) -> Array | None:
    """A change that cancels the residual, in as few unknowns as the rank allows."""
    chosen = rational.leading_columns(jacobian, _ROUNDING_NOISE * abs(jacobian).max(initial=0.0))
    solution = rational.solve(exact_columns(chosen), -residual[:, None])
    if solution is None:
        return None
    change = rational.zeros(jacobian.shape[1])
    change[chosen] = solution[:, 0]
    return change


def combination(
    frame: Frame,
    span: Array,
    near: Array,
    signs: Array,
    fixed: dict[int, fmpq],
    precisions: Sequence[int] = COARSE_TO_FINE,
) -> Combination | None:
    """Multipliers of the given signs, nonzero only where `near` is, whose squares vanish on the span."""
    support = near != 0
    support[list(fixed)] = True
    free = support.copy()
    free[list(fixed)] = False
    placed, indices = frame.placed(span), np.flatnonzero(free)
    jacobian = frame.float_gradients(floats(span), free).T * np.where(signs[free], abs(near[free]), 1.0)
    for bits in precisions:
        multipliers = rounded(near, bits, near)
        multipliers[list(fixed)] = list(fixed.values())
        residual = frame.gradient(multipliers, placed, support)
        if any(residual):
            change = _correction(residual, jacobian, lambda chosen: frame.gradients(placed, indices[chosen]).T)
            if change is None:
                return None
            multipliers[free] += change
        has_signs = all(x * sign >= 0 for x, sign in zip(multipliers.tolist(), signs.tolist(), strict=True))
        if has_signs and _looks_semidefinite(frame, multipliers) and (found := completed(frame, multipliers)):
            return found
    return None


def _looks_semidefinite(frame: Frame, multipliers: Array) -> bool:
    approximate = floats(multipliers)
    lowest = np.linalg.eigvalsh(-frame.quadratic.T @ approximate).min(initial=0.0)
    return bool(lowest >= -1e-11 * abs(approximate).max(initial=0.0))


def completed(frame: Frame, multipliers: Array) -> Combination | None:
    """With the squares and partners that cancel these multiples of the forms, whose linear parts must cancel."""
    zeros = len(frame.zero_basis)
    coordinates = np.concatenate([frame.zero_coordinates, frame.coordinates], axis=1)
    pulled = frame.pulled(multipliers / -2, coordinates, multipliers != 0)
    rest = entries(matrix(coordinates).transpose() * matrix(pulled))
    squares = rational.squares(rest[zeros:, zeros:])
    partners = np.concatenate([rest[:zeros, :zeros], rest[:zeros, zeros:] * 2], axis=1)
    return None if squares is None else Combination(multipliers, squares, partners)
