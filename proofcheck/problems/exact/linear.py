"""Linear algebra whose entries may be symbolic. An oracle says which of them vanish."""

from collections.abc import Sequence
from enum import Enum

import sympy
from flint import fmpq, fmpq_mat
from sympy import Expr

from proofcheck.problems.exact.algebra import Point, dot, helper, rational, size, tidy
from proofcheck.problems.exact.oracle import Oracle

Matrix = Sequence[Point]


class Spectrum(Enum):
    """Where the roots of a polynomial lie, relative to the unit circle."""

    INSIDE = 1
    ON_CIRCLE = 2  # some on it, all of these simple, and the rest inside
    REPEATED_ON_CIRCLE = 3
    OUTSIDE = 4  # at least one


def times(matrix: Matrix, vector: Point) -> Point:
    return tuple(tidy(dot(row, vector)) for row in matrix)


def combination(weights: Sequence[Expr], vectors: Sequence[Point]) -> Point:
    return times(list(zip(*vectors, strict=True)), tuple(map(sympy.S, weights)))


def _in_flint(rows: Matrix) -> fmpq_mat | None:
    if not all(entry.is_Rational for row in rows for entry in row):
        return None
    return fmpq_mat([[fmpq(entry.p, entry.q) for entry in row] for row in rows])


def solve_linear(matrix: Matrix, target: Point, oracle: Oracle) -> tuple[Point, int] | None:
    """One solution of A·x = b and the dimension of the set of all, or None."""
    width = len(matrix[0])
    rows = [(*row, value) for row, value in zip(matrix, target, strict=True)]
    if (exact := _in_flint(rows)) is not None:
        reduced, rank = exact.rref()
        leads = {next(j for j in range(width + 1) if reduced[i, j]): rational(reduced[i, width]) for i in range(rank)}
        return None if width in leads else (tuple(leads.get(j, sympy.S.Zero) for j in range(width)), width - rank)
    pivots: dict[int, Point] = {}
    for column in range(width):
        by_ease = sorted(rows, key=lambda row: (bool(row[column].free_symbols), size(row[column])))
        chosen = next((row for row in by_ease if oracle.sign(row[column])), None)
        if chosen is not None:
            rows.remove(chosen)
            pivot = tuple(tidy(entry / chosen[column]) for entry in chosen)
            rows = [_cleared(row, pivot, column) for row in rows]
            pivots = {j: _cleared(row, pivot, column) for j, row in pivots.items()} | {column: pivot}
    if any(oracle.sign(row[width]) for row in rows):
        return None
    return tuple(pivots[j][width] if j in pivots else sympy.S.Zero for j in range(width)), width - len(pivots)


def _cleared(row: Point, pivot: Point, column: int) -> Point:
    return row if row[column] == 0 else tuple(tidy(a - row[column] * b) for a, b in zip(row, pivot, strict=True))


def definiteness(matrix: Matrix, oracle: Oracle) -> int:
    """1 if the symmetric matrix is positive definite, 0 if only semidefinite, and -1 otherwise."""
    if _in_flint(matrix) is not None:  # the roots are real, so Descartes' rule is exact
        signs = [(-1) ** k * c for k, c in enumerate(reversed(characteristic(matrix)))]
        return -1 if min(signs) < 0 else int(signs[-1] != 0)
    rows, result = list(matrix), 1
    while rows:
        first, *rest = rows
        sign = oracle.sign(first[0])
        if sign < 0 or (sign == 0 and any(map(oracle.sign, first))):
            return -1
        result *= sign
        rows = [(_cleared(row, tuple(entry / first[0] for entry in first), 0) if sign else row)[1:] for row in rest]
    return result


def characteristic(matrix: Matrix) -> Point:
    """The coefficients of 1, λ, λ², ... in det(λ - A)."""
    if (exact := _in_flint(matrix)) is not None:
        return tuple(map(rational, exact.charpoly().coeffs()))
    names = {
        entry: helper(f"entry{k}") for k, entry in enumerate(e for row in matrix for e in row if not e.is_Rational)
    }
    found = sympy.Matrix([[names.get(entry, entry) for entry in row] for row in matrix]).to_DM().charpoly()
    domain = sympy.Matrix([[names.get(entry, entry) for entry in row] for row in matrix]).to_DM().domain
    return tuple(tidy(domain.to_sympy(c).xreplace({name: e for e, name in names.items()})) for c in reversed(found))


def spectrum(monic: Point, oracle: Oracle) -> tuple[Spectrum, Point]:
    """The test of Schur and Cohn. Also gives the factor whose roots lie on the circle."""
    while len(monic) > 1:
        constant = monic[0]
        beyond = max(oracle.sign(constant - 1), -oracle.sign(constant + 1))
        reduced = tuple(tidy(a - constant * b) for a, b in zip(monic[1:], monic[-2::-1], strict=True))
        if beyond > 0 or (beyond == 0 and any(map(oracle.sign, reduced))):
            return Spectrum.OUTSIDE, monic
        if beyond == 0:  # the roots are symmetric about the circle, and those of the derivative tell how
            slope = tuple(tidy(k * c / (len(monic) - 1)) for k, c in enumerate(monic) if k)
            inner = spectrum(slope, oracle)[0]
            harder = {Spectrum.INSIDE: Spectrum.ON_CIRCLE, Spectrum.ON_CIRCLE: Spectrum.REPEATED_ON_CIRCLE}
            return harder.get(inner, inner), monic
        monic = tuple(tidy(c / reduced[-1]) for c in reduced)
    return Spectrum.INSIDE, monic
