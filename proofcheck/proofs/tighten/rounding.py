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
_Parts = tuple[Array, Array, Array]  # of a point: vectors, weights and scalars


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
    inside = np.linalg.lstsq(floats(span), near.vectors)[0]
    factor = np.linalg.qr(inside.T, mode="r").T
    if factor.shape != (span.shape[1],) * 2 or not factor.diagonal().all():
        return
    scale = abs(factor[0, 0]) if factor.size else 1.0
    factor = factor * np.sign(factor.diagonal()) / scale
    for bits in precisions:
        scalars = rounded(near.scalars / scale**2, bits, 1.0)
        found = _with_rounded_factor(frame, times(span, rounded(factor, bits, factor.diagonal())), scalars, tight)
        found = found or _with_rounded_gram(frame, span, factor @ factor.T, scalars, tight, bits)
        if found:
            vectors, weights, scalars = found
            placed = frame.placed(vectors)
            values = frame.values(placed * weights, placed, scalars)
            if all(value * sign >= 0 for value, sign in zip(values.tolist(), signs.tolist(), strict=True)):
                yield Point(vectors, weights, scalars, values)


def _with_rounded_factor(frame: Frame, vectors: Array, scalars: Array, tight: Array) -> _Parts | None:
    """The best case, since the vectors are rational: the scalars alone can make the tight forms zero."""
    placed = frame.placed(vectors)
    residual = frame.values(placed, placed, scalars, tight)[tight]
    change = _correction(residual, frame.linear[tight], lambda chosen: frame.exact_linear()[tight][:, chosen])
    return None if change is None else (vectors, array([fmpq(1)] * vectors.shape[1]), scalars + change)


def _with_rounded_gram(
    frame: Frame, span: Array, gram: Array, scalars: Array, tight: Array, bits: int
) -> _Parts | None:
    lengths, upper = np.sqrt(gram.diagonal()), np.triu_indices(len(gram))
    inner, placed, approximate = rounded(gram, bits, np.outer(lengths, lengths)), frame.placed(span), floats(span)
    residual = frame.values(times(placed, inner), placed, scalars, tight)[tight]
    by_inner = ((approximate * lengths).T @ frame.quadratic[tight] @ (approximate * lengths))[:, upper[0], upper[1]]
    jacobian = np.concatenate([frame.linear[tight], 1e-3 * by_inner], axis=1)  # scalars first: they cost no digits
    if (change := _correction(residual, jacobian, _inner_columns(frame, placed, tight))) is None:
        return None
    inner[upper] += change[len(scalars) :]
    inner.T[upper] = inner[upper]
    if (squares := rational.squares(inner)) is None:
        return None
    columns = array((x for _, column in squares for x in column), len(squares), len(inner))
    return times(span, columns.T), array(weight for weight, _ in squares), scalars + change[: len(scalars)]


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
    if not any(residual):
        return rational.zeros(jacobian.shape[1])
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
