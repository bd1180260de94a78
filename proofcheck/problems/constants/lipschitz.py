"""The least Lipschitz constant of a function on a union of cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain, combinations_with_replacement, islice

import sympy
from sympy import And, Expr, Matrix, Symbol

from proofcheck.problems.constants.cells import Cell, hull
from proofcheck.problems.constants.climb import Region
from proofcheck.problems.constants.estimate import (
    NOTHING,
    UNBOUNDED,
    UNKNOWN,
    ZERO,
    Cases,
    Estimate,
    at_most,
    unbounded,
)
from proofcheck.problems.constants.kinks import flattened, has_holes, jumps, off_seams
from proofcheck.problems.constants.logic import defined, impossible, is_affine, is_transcendental
from proofcheck.problems.constants.spectra import operator_norm, square_root
from proofcheck.problems.constants.supremum import supremum
from proofcheck.problems.exact.algebra import size, tidy

_MOST_VARIABLES_ACROSS = 4
_STEEP = (" has an unbounded derivative",)
_FAR = 10**6
FEW_PAIRS = 6
MAX_PAIRS = 150


@dataclass(frozen=True)
class Field:
    """A vector function of `coordinates` and the variables of `fixed`: `values`, or the gradient of the one value."""

    values: tuple[Expr, ...]
    coordinates: tuple[Symbol, ...]
    fixed: Region
    gradient_in: tuple[Symbol, ...] = ()

    def at(self, cell: Cell) -> dict[Symbol, Expr]:
        return dict(zip(self.coordinates, cell.point, strict=True))

    def plain_near(self, cell: Cell) -> list[Expr]:
        """The flattened `values`, in the coordinates, as they are on the cell."""
        return list(_flattened(self, cell))

    def near(self, cell: Cell) -> list[Expr]:
        """The function, in the coordinates, as it is on the cell."""
        values = self.plain_near(cell)
        return [derivative(values[0], variable) for variable in self.gradient_in] if self.gradient_in else values

    def on(self, cell: Cell) -> list[Expr]:
        """The function, in the cell's variables."""
        return [value.xreplace(self.at(cell)) for value in self.near(cell)]

    def curved(self) -> set[Symbol]:
        """The symbols in those entries of the function that are not affine."""
        anywhere = self.near(Cell(self.coordinates, self.coordinates, sympy.true))
        return {name for value in anywhere if not is_affine(value, self.coordinates) for name in value.free_symbols}

    def hull(self, cells: Sequence[Cell]) -> Cell:
        """A convex cell around the others. It has no walls where the function is affine, since none are needed."""
        return hull(cells, self.coordinates, self.curved(), self.fixed.given)


@lru_cache(maxsize=256)
def _flattened(field: Field, cell: Cell) -> tuple[Expr, ...]:
    names = field.coordinates + field.fixed.variables
    return tuple(flattened(value, names, cell.beside(field.fixed), field.at(cell)) for value in field.values)


def derivative(expr: Expr, variable: Symbol) -> Expr:
    """`diff`, but quick on a long sum in which few terms have the variable."""
    return sympy.Add(*(term.diff(variable) for term in sympy.Add.make_args(expr) if variable in term.free_symbols))


def jacobian(values: Sequence[Expr], variables: Sequence[Symbol]) -> Matrix:
    return Matrix(
        len(values), len(variables), [derivative(value, variable) for value in values for variable in variables]
    )


def over_pairs(
    field: Field,
    cells: Sequence[Cell],
    within: Callable[[Field, Cell], Estimate],
    across: Callable[[Field, Cell, Cell], Estimate],
    start: Estimate = NOTHING,
) -> Estimate:
    """The supremum of a difference quotient over all pairs of points.

    `within` is the supremum of its limit as the points meet, which bounds it on a convex cell. `across` takes one
    point from each of two cells. Those are not needed if the limit on the hull is no larger than on the cells.
    """
    given = field.fixed.given
    pairs = [(a, b) for a, b in combinations_with_replacement(cells, 2) if a is not b or not a.is_convex(given)]
    apart = [(a, b) for a, b in pairs if _apart(a, b)]
    first = apart if len(apart) <= FEW_PAIRS else []
    later = [pair for pair in pairs if pair not in first]

    @cache
    def ceiling() -> Cases:
        around = field.hull(cells)
        values = [value.xreplace(field.at(around)) for value in field.plain_near(around)]
        return UNBOUNDED if has_holes(values, around, field.fixed) else (start | within(field, around)).upper

    found = start
    at_once = bool(pairs) and not field.curved()
    estimates = chain((across(field, a, b.copy()) for a, b in first), (within(field, cell) for cell in cells))
    for count, estimate in enumerate(chain(estimates, (across(field, a, b.copy()) for a, b in later[:MAX_PAIRS])), 1):
        found |= estimate
        if found.is_infinite(given):
            return Estimate.infinite(sympy.true, sympy.true, estimate.why)
        if (at_once or (later and count >= len(first) + len(cells))) and at_most(ceiling(), found.lower, given):
            return replace(found, upper=ceiling())
    found = found if len(later) <= MAX_PAIRS else Estimate(found.lower, UNBOUNDED)
    if not pairs or (not later and impossible(given, unbounded(found.upper))):
        return found
    return found.refined(Estimate((), ceiling()), given)


def _apart(one: Cell, other: Cell) -> bool:
    return any(a.is_number and b.is_number and a != b for a, b in zip(one.point, other.point, strict=True))


def lipschitz(field: Field, cells: Sequence[Cell]) -> Estimate:
    return over_pairs(field, cells, _within, _across, ZERO)


def _within(field: Field, cell: Cell) -> Estimate:
    basis, independent, moves = cell.directions()
    if not basis.cols:
        return NOTHING
    values, at, given = field.near(cell), field.at(cell), field.fixed.given
    found = jumps([value.xreplace(at) for value in values], cell, field.fixed, slopes_in=field.gradient_in)
    if found.is_infinite(given):
        return found
    region = cell.beside(field.fixed).where(moves)
    axes = [i for i in range(basis.rows) if any(basis.row(i))]
    free = [field.coordinates[i] for i in axes]

    def generic(expr: sympy.Basic) -> sympy.Basic:
        return And(cell.inside, independent, off_seams(expr, cell.variables + field.gradient_in))

    if len(free) == basis.cols and len(free) * len(values) > 1:  # One unbounded entry spares the whole matrix.
        entries = (derivative(value, variable).xreplace(at) for variable in reversed(free) for value in values)
        for entry in islice((entry for entry in entries if entry.has(*region.variables)), 2):
            near = region.where(region.generic, generic(entry))
            if entry.is_polynomial() and _runs_away(entry, near):
                return Estimate.exactly(sympy.oo).because(*_STEEP)
    slopes = jacobian(values, free).xreplace(at)
    return found | operator_norm(slopes, basis.extract(axes, list(range(basis.cols))), region, generic(slopes)).because(
        *_STEEP
    )


def _runs_away(entry: Expr, region: Region) -> bool:
    return not impossible(region.given, region.condition, abs(entry) > _FAR) and supremum(entry**2, region).is_infinite(
        region.given
    )


def _across(field: Field, one: Cell, other: Cell) -> Estimate:
    """Pairs that differ only in a label come first: they are simpler, and often settle the matter."""
    alike = NOTHING
    if one.variables and len(one.variables) == len(other.variables) and _apart(one, other):
        twin = other.substituted(dict(zip(other.variables, one.variables, strict=True)), ())
        alike = Estimate(_quotient(field, one, twin).lower, ())
        if alike.is_infinite(field.fixed.given):
            return Estimate.exactly(sympy.oo).because(" changes without bound when only a label changes")
    values = sympy.Tuple(*field.on(one), *field.on(other))
    variables = one.beside(other.beside(field.fixed)).used_by(values)
    is_hard = len(variables) > _MOST_VARIABLES_ACROSS or not _apart(one, other)
    if is_hard and is_transcendental(values, variables):
        return alike | UNKNOWN
    return alike | _quotient(field, one, other).because(" has an unbounded difference quotient")


def _quotient(field: Field, one: Cell, other: Cell) -> Estimate:
    changes = [a - b for a, b in zip(field.on(one), field.on(other), strict=True)]
    distance = squared_distance(one, other)
    if distance == 0:
        return NOTHING
    region = one.beside(other.beside(field.fixed)).where(defined(1 / distance))  # The quotient may cancel it.
    generic = off_seams(sympy.Tuple(*changes), region.variables) if field.gradient_in else sympy.true
    square = sympy.Add(*(min(change, tidy(change), key=size) ** 2 for change in changes))
    return supremum(square / distance, region, generic).map(square_root)


def squared_distance(one: Cell, other: Cell) -> Expr:
    return sympy.Add(*((a - b) ** 2 for a, b in zip(one.point, other.point, strict=True)))
