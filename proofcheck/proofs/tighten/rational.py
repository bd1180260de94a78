"""Exact linear algebra, on NumPy arrays of FLINT rationals, and the passage to and from floats."""

from collections.abc import Iterable
from functools import cache
from math import frexp, isqrt
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from scipy.linalg import lapack

from proofcheck.solvers.sdp import Array

ZERO = fmpq(0)


def array(entries: Iterable[Any], *shape: int) -> Array:
    return np.fromiter(entries, object).reshape(shape or -1)


def zeros(*shape: int) -> Array:
    made = np.empty(shape, object)
    made.fill(ZERO)
    return made


def identity(size: int) -> Array:
    return array((fmpq(i == j) for i in range(size) for j in range(size)), size, size)


def matrix(entries: Array, kind: Any = fmpq_mat) -> Any:
    return kind(*entries.shape, entries.ravel().tolist())


def entries(flint_matrix: Any) -> Array:
    return array(flint_matrix.entries(), flint_matrix.nrows(), flint_matrix.ncols())


def times(left: Array, right: Array) -> Array:
    return entries(matrix(left) * matrix(right))


def floats(exact: Array) -> Array:
    approximate, nonzero = np.zeros(exact.shape), exact.astype(bool)
    approximate[nonzero] = exact[nonzero]
    return approximate


def from_float(value: float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


@cache
def power_of_two(exponent: int) -> fmpq:
    return fmpq(1 << exponent) if exponent >= 0 else fmpq(1, 1 << -exponent)


def rounded(values: Array, bits: int, sizes: Array | float) -> Array:
    """To multiples of about size/2^bits."""
    exponents = np.frexp(sizes + 0 * values)[1] - bits
    pairs = zip(np.rint(np.ldexp(values, -exponents)).ravel().tolist(), exponents.ravel().tolist(), strict=True)
    return array((power_of_two(exponent) * int(whole) if whole else ZERO for whole, exponent in pairs), *values.shape)


def has_signs(values: Array, signs: Array) -> bool:
    """Each value is 0 or has its sign, and a sign of 0 allows any."""
    return bool((values[signs > 0] >= ZERO).all() and (values[signs < 0] <= ZERO).all())


def exponent_of(size: float) -> int:
    return frexp(size)[1] - 1 if size else 0


def echelon(rows: Array) -> tuple[Array, list[int]]:
    """The nonzero rows of the reduced echelon form, and their pivot columns."""
    reduced, rank = matrix(rows).rref()
    top, pivots, column = entries(reduced)[:rank], [], 0
    for row in top:
        while not row[column]:
            column += 1
        pivots.append(column)
    return top, pivots


def solve(left: Array, right: Array) -> Array | None:
    """An x with left·x = right that uses the earliest columns it can, or None."""
    top, pivots = echelon(np.concatenate([left, right], axis=1))
    if pivots and pivots[-1] >= left.shape[1]:
        return None
    solution = zeros(left.shape[1], right.shape[1])
    solution[pivots] = top[:, left.shape[1] :]
    return solution


def leading_columns(approximate: Array, tolerance: float = 1e-13) -> Array:
    """Independent columns that span the others with small coefficients."""
    if not approximate.size:
        return np.zeros(0, int)
    triangle, order = lapack.dgeqp3(approximate)[:2]
    return np.asarray(order[: np.count_nonzero(abs(triangle.diagonal()) > tolerance)] - 1)


def squares(symmetric: Array) -> list[tuple[fmpq, Array]] | None:
    """Positive weights d and vectors v whose d·v·vᵀ add up to the matrix, or None if it is not semidefinite."""
    rest, nonzero, found = symmetric.copy(), symmetric.astype(bool), []
    while nonzero.any():
        counts = nonzero.sum(axis=1)
        k = np.where(counts, counts, len(counts) + 1).argmin()  # the sparsest row keeps the others sparse
        weight, support = rest[k, k], np.flatnonzero(nonzero[k])
        if weight <= ZERO:
            return None
        vector = zeros(len(rest))
        vector[support] = rest[k, support] / weight
        found.append((weight, vector))
        support = support[support != k]
        rows, columns = support[np.array(np.nonzero(support[:, None] <= support))]
        rest[rows, columns] = rest[columns, rows] = changed = rest[rows, columns] - vector[rows] * rest[k, columns]
        nonzero[rows, columns] = nonzero[columns, rows] = changed.astype(bool)
        nonzero[k] = nonzero[:, k] = False
    return found


def simple_fraction(value: fmpq, error: fmpq) -> fmpq | None:
    """A fraction within the error whose denominator is too small for that to be chance, if there is one."""
    if abs(value) <= error:
        return ZERO
    numerator, denominator = int(value.p), int(value.q)
    largest = isqrt(int((1 / (30 * error)).floor()))
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while denominator:
        whole, remainder = divmod(numerator, denominator)
        if whole * q + earlier_q > max(largest, 1):
            break
        p, q, earlier_p, earlier_q = whole * p + earlier_p, whole * q + earlier_q, p, q
        numerator, denominator = denominator, remainder
    return fmpq(p, q) if abs(fmpq(p, q) - value) <= error else None


def square_root(value: fmpq) -> fmpq | None:
    root = fmpq(isqrt(abs(int(value.p))), isqrt(int(value.q)))
    return root if root * root == value else None
