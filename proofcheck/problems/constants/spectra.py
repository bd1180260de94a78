"""Largest eigenvalues and norms of matrices whose entries vary over a region."""

from collections.abc import Iterable
from itertools import product

import sympy
from sympy import Expr, Matrix
from sympy.logic.boolalg import Boolean

from proofcheck.language.symbolic import symbol
from proofcheck.problems.constants.climb import Region
from proofcheck.problems.constants.estimate import Estimate, largest
from proofcheck.problems.constants.logic import branches, innermost_choice, is_transcendental
from proofcheck.problems.constants.supremum import supremum
from proofcheck.problems.exact.algebra import dot, factors

MAX_SYMBOLIC_SIZE = 4
_MOST_VARIABLES_WITH_EXP = 3


def top_eigenvalue(matrix: Matrix, region: Region, generic: Boolean = sympy.true) -> Estimate:
    """The supremum over the region of the largest eigenvalue."""
    blocks = dict.fromkeys(matrix.extract(indices, indices).as_immutable() for indices in matrix.connected_components())
    return largest((_of_block(block, region, generic) for block in blocks), region.given)


def operator_norm(matrix: Matrix, basis: Matrix, region: Region, generic: Boolean = sympy.true) -> Estimate:
    """The supremum over the region of the norm of the matrix, on the span of some orthogonal columns."""
    whole = basis == sympy.eye(matrix.cols)
    if whole and matrix == matrix.T:
        return largest((top_eigenvalue(side * matrix, region, generic) for side in (1, -1)), region.given)
    many = len(region.used_by(matrix)) > _MOST_VARIABLES_WITH_EXP
    if many and min(matrix.shape) > 1 and is_transcendental(matrix, region.variables):  # Frobenius's bound
        return Estimate((), supremum(dot(matrix, matrix), region, generic).upper).map(square_root)
    gram = matrix * matrix.T if whole and matrix.rows < matrix.cols else restricted(matrix.T * matrix, basis)
    return top_eigenvalue(gram, region, generic).map(square_root)


def square_root(value: Expr) -> Expr:
    """Of a bound on a square. A lower bound may have been rounded to below zero."""
    return sympy.sqrt(sympy.factor(value) if value.free_symbols else 0 if value.is_negative else value)


def _of_block(block: Matrix, region: Region, generic: Boolean) -> Estimate:
    def over(values: Iterable[Expr]) -> Estimate:
        return largest((supremum(value, region, generic) for value in dict.fromkeys(values)), region.given)

    if block.rows > 1 and (choice := innermost_choice(block, region.variables)) is not None:
        parts = ((block.xreplace({choice: value}), region.where(own)) for own, value in branches(choice))
        return largest((top_eigenvalue(*part, generic) for part in parts), region.given)
    if exact := eigenvalues(block):
        return over(exact)
    return Estimate(over(block.diagonal()).lower, over(_gershgorin(block)).upper)


def restricted(form: Matrix, basis: Matrix) -> Matrix:
    """A matrix whose eigenvalues are those of a quadratic form on the span of some orthogonal columns."""
    if basis == sympy.eye(form.rows):
        return form
    lengths = sympy.diag(*(1 / dot(column, column) for column in map(basis.col, range(basis.cols))))
    return (lengths * basis.T * form * basis).applyfunc(sympy.factor)


def _gershgorin(block: Matrix) -> list[Expr]:
    size = range(block.rows)
    return [block[i, i] + sum(abs(block[i, j]) for j in size if j != i) for i in size]


def eigenvalues(block: Matrix) -> list[Expr] | None:
    """Eigenvalues that include the largest."""
    if block.rows == 1:
        return [block[0, 0]]
    if all(entry.is_Rational for entry in block):
        return [_largest_root(block)]
    if block.rows > 2 and (found := _shifted_rank_one(block) or _scaled(block)):
        return found
    if block.rows == 2:  # Unless the root can be drawn, a sum of squares shows that it is real.
        square = ((block[0, 0] - block[1, 1]) / 2) ** 2 + block[0, 1] * block[1, 0]
        if any(power % 2 and part.free_symbols for part, power in factors(square)[1]):
            return [block.trace() / 2 + sympy.sqrt(square)]
    return _by_factoring(block) if block.rows <= MAX_SYMBOLIC_SIZE else None


def _largest_root(block: Matrix) -> Expr:
    polynomial = sympy.Poly(block.to_DM().to_field().charpoly(), symbol("x"))
    factors = [factor for factor, _ in polynomial.factor_list()[1]]
    low, high = polynomial.sqf_part().intervals(eps=sympy.Rational(1, 10**12), sqf=True)[-1]
    owners = [factor for factor in factors if factor.eval(low) * factor.eval(high) <= 0]
    roots = [sympy.rootof(factor, factor.degree() - 1, radicals=factor.degree() <= 2) for factor in owners]
    return sympy.Max(*roots)


def _shifted_rank_one(block: Matrix) -> list[Expr] | None:
    """c times the identity plus a matrix of rank one, as in any regularised linear model."""
    if block[1, 2] == 0:
        return None
    shift = sympy.cancel(block[0, 0] - block[0, 1] * block[0, 2] / block[1, 2])
    rest = (block - shift * sympy.eye(block.rows)).applyfunc(sympy.factor_terms)
    minors = (rest[i, j] * rest[0, 0] - rest[i, 0] * rest[0, j] for i, j in product(range(1, block.rows), repeat=2))
    if rest[0, 0] != 0 and all(minor == 0 or sympy.cancel(minor) == 0 for minor in minors):
        return [shift, shift + sympy.factor(rest.trace())]
    return None


def _scaled(block: Matrix) -> list[Expr] | None:
    """A multiple of a matrix of numbers, plus a multiple of the identity."""
    scale = next(entry for entry in block[0, 1:] if entry != 0)
    numbers = ((block - block[0, 0] * sympy.eye(block.rows)) / scale).applyfunc(sympy.cancel)
    if not all(entry.is_Rational for entry in numbers):
        return None
    base, unit = sympy.expand(block[0, 0]), scale.as_coeff_Mul()
    return [base + side * unit[1] * _largest_root(side * unit[0] * numbers) for side in (1, -1)]


def _by_factoring(block: Matrix) -> list[Expr] | None:
    x = symbol("eigenvalue'")
    characteristic = sympy.together((x * sympy.eye(block.rows) - block).det(method="berkowitz"))
    found = []
    for factor in sympy.Mul.make_args(sympy.factor(sympy.numer(characteristic))):
        match sympy.Poly(factor.as_base_exp()[0], x).all_coeffs() if factor.has(x) else []:
            case [a, b]:
                found.append(-b / a)
            case [a, b, c]:
                found.append(-b / (2 * a) + sympy.sqrt(sympy.factor((b / a) ** 2 / 4 - c / a)))
            case [_, *_]:
                return None
    return found
