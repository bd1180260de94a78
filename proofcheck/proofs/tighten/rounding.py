"""Exact solutions and exact multipliers: most numbers are rounded, and the rest solved for, to stay on the face."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from flint import fmpq

from proofcheck.proofs.tighten import rational
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import Estimate
from proofcheck.proofs.tighten.rational import array, entries, floats, matrix, rounded, times
from proofcheck.solvers.sdp import Array

COARSE_TO_FINE = (3, 8, 20, 50)  # bits; the first that works gives the shortest numbers
_READABLE_DIMENSIONS = 8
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
    frame: Frame,
    span: Array,
    near: Estimate,
    tight: Array,
    signs: Array,
    precisions: Sequence[int] = COARSE_TO_FINE,
    shape: Literal["any", "rational", "full"] = "any",
) -> Iterator[Point]:
    """Points with their vectors in the span, and the tight forms zero.

    A "full" one fills the span. A "rational" one has weights of 1; other weights cost roots or dimensions.
    """
    approximate = floats(span)
    inside = np.linalg.solve(approximate.T @ approximate, approximate.T @ near.vectors)
    factor = inside if inside.shape == (1, 1) else np.linalg.qr(inside.T).R.T
    if factor.shape != (span.shape[1],) * 2 or not factor.diagonal().all():
        return
    scale = abs(factor[0, 0]) if factor.size else 1.0
    factor = factor * np.sign(factor.diagonal()) / scale

    def candidates(bits: int) -> Iterator[Point | None]:
        scalars = rounded(near.scalars / scale**2, bits, 1.0)
        solved = _inner_matrix(frame, span, factor @ factor.T, scalars, tight, bits) if len(factor) > 1 else None
        if solved and shape != "full" and (unit := solved[0][0, 0]):
            lengths = array(rational.square_root(x / unit) for x in solved[0].diagonal())
            if lengths.all():  # often the angles do not matter, and all fits on a line
                yield _with_vectors(frame, times(span, lengths[:, None]), solved[1] / unit, tight)
        yield _with_vectors(frame, times(span, rounded(factor, bits, factor.diagonal())), scalars, tight)
        if solved and shape != "rational" and (squares := rational.squares(solved[0])) is not None:
            columns = array((x for _, column in squares for x in column), len(squares), len(factor))
            yield _point(frame, times(span, columns.T), array(weight for weight, _ in squares), solved[1])

    for bits in precisions:
        for point in candidates(bits):
            if point and rational.has_signs(point.values, signs):
                yield from _fewer_dimensions(frame, point, signs) if shape != "full" else ()
                yield point


def _fewer_dimensions(frame: Frame, point: Point, signs: Array) -> Iterator[Point]:
    """The point without the dimensions that do nothing but give room to inequalities, if it has any."""
    placed, nothing = frame.placed(point.vectors), rational.zeros(len(point.scalars))
    kept, values = list(range(len(point.weights))), point.values
    for k in kept[::-1] if 1 < len(kept) <= _READABLE_DIMENSIONS else ():
        rest = values - frame.values(placed[:, [k]] * point.weights[k], placed[:, [k]], nothing)
        is_same = (rest.astype(bool) == values.astype(bool)).all() and (rest == values)[len(frame.rows) :].all()
        if is_same and rational.has_signs(rest, signs):
            kept.remove(k)
            values = rest
    if len(kept) < len(point.weights):
        yield Point(point.vectors[:, kept], point.weights[kept], point.scalars, values)


def _point(frame: Frame, vectors: Array, weights: Array, scalars: Array) -> Point:
    placed = frame.placed(vectors)
    return Point(vectors, weights, scalars, frame.values(placed * weights, placed, scalars))


def _with_vectors(frame: Frame, vectors: Array, scalars: Array, tight: Array) -> Point | None:
    """If the scalars alone can make the tight forms zero."""
    ones = array([fmpq(1)] * vectors.shape[1])
    point = _point(frame, vectors, ones, scalars)
    change = _correction(
        point.values[tight], frame.linear[tight], lambda chosen: frame.exact_linear()[tight][:, chosen]
    )
    if change is None:
        return None
    return Point(vectors, ones, scalars + change, point.values + frame.linear_values(change))


def _inner_matrix(
    frame: Frame, span: Array, gram: Array, scalars: Array, tight: Array, bits: int
) -> tuple[Array, Array] | None:
    """An X near `gram`, and scalars, that make the tight forms zero at G = span·X·spanᵀ."""
    lengths, upper = np.sqrt(gram.diagonal()), np.triu_indices(len(gram))
    inner, placed, approximate = rounded(gram, bits, np.outer(lengths, lengths)), frame.placed(span), floats(span)
    residual = frame.values(times(placed, inner), placed, scalars, tight)[tight]
    by_inner = ((approximate * lengths).T @ frame.quadratic[tight] @ (approximate * lengths))[:, upper[0], upper[1]]
    jacobian = np.concatenate([frame.linear[tight], 1e-3 * by_inner], axis=1)  # scalars first: they cost no digits
    if (change := _correction(residual, jacobian, _inner_columns(frame, placed, tight))) is None:
        return None
    inner[upper] += change[len(scalars) :]
    inner.T[upper] = inner[upper]
    return inner, scalars + change[: len(scalars)]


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
        is_promising = rational.has_signs(multipliers, signs) and _looks_semidefinite(frame, multipliers)
        if is_promising and (found := completed(frame, multipliers)):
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
