"""The domain, and the union of the supports of the data, each as a union of parametrised cells."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy
from sympy import And, Eq, Expr, Matrix, Ne, Or, Symbol, false, true
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.climb import Region, inhabited
from proofcheck.problems.constants.convexity import looks_convex
from proofcheck.problems.constants.estimate import exceeds, pruned
from proofcheck.problems.constants.logic import (
    branches,
    gap,
    implies,
    impossible,
    innermost_choice,
    interior,
    is_affine,
    linked,
    negated,
    ordered,
    primed,
)
from proofcheck.problems.constants.supremum import supremum
from proofcheck.problems.exact.algebra import dot, tidy
from proofcheck.problems.means import Draw
from proofcheck.problems.model import Model

MAX_CELLS = 32


@dataclass(frozen=True)
class Cell:
    """The values of `point` as the variables range over `condition`.

    The set is covered by its cells, and a point that is also `generic` surely belongs to it. Variables that are
    `discrete` take isolated values, so nothing is differentiated along them.
    """

    point: tuple[Expr, ...]
    variables: tuple[Symbol, ...]
    condition: Boolean
    generic: Boolean = true
    discrete: tuple[Symbol, ...] = ()

    @property
    def moving(self) -> tuple[Symbol, ...]:
        return tuple(variable for variable in self.variables if variable not in self.discrete)

    @property
    def inside(self) -> Boolean:
        return interior(self.condition, self.moving)

    def substituted(self, values: dict[Symbol, Expr], variables: Sequence[Symbol]) -> "Cell":
        point = tuple(coordinate.xreplace(values) for coordinate in self.point)
        discrete = tuple(values.get(variable, variable) for variable in self.discrete)
        condition, generic = (sympy.S(part.xreplace(values)) for part in (self.condition, self.generic))
        return Cell(point, tuple(variables), condition, generic, discrete)

    def copy(self, mark: str = "°") -> "Cell":
        names = {variable: primed(variable, mark) for variable in self.variables}
        return self.substituted(names, list(names.values()))

    def beside(self, other: Region) -> Region:
        """The product with a region of other variables."""
        condition, generic = And(self.condition, other.condition), And(self.generic, other.generic)
        return Region(self.variables + other.variables, condition, other.given, generic)

    def is_convex(self, given: Boolean) -> bool:
        affine = all(is_affine(coordinate, self.variables) for coordinate in self.point)
        return affine and not self.discrete and looks_convex(self.condition, self.variables, given)

    def directions(self) -> tuple[Matrix, Boolean, Boolean]:
        """Orthogonal columns that span the tangent space, a condition that they do, and one that the point can move."""
        size = len(self.point)
        changing = [i for i, coordinate in enumerate(self.point) if coordinate.has(*self.moving)]
        axes = sympy.eye(size).extract(list(range(size)), changing)
        if len({self.point[i] for i in changing} & set(self.moving)) == len(changing):
            return axes, true, true
        tangents = [Matrix([coordinate.diff(variable) for coordinate in self.point]) for variable in self.moving]
        moves = Or(*(Ne(entry, 0) for tangent in tangents for entry in tangent))
        if len(changing) == 1:
            return axes, moves, moves
        columns: list[Matrix] = []
        for tangent in tangents:  # Gram-Schmidt, without division
            for column in columns:
                tangent = (dot(column, column) * tangent - dot(column, tangent) * column).applyfunc(tidy)
            if any(entry != 0 for entry in tangent) and len(columns) < len(changing):
                columns.append(tangent)
        independent = And(*(Or(*(Ne(entry, 0) for entry in column)) for column in columns))
        return axes if len(columns) == len(changing) else Matrix.hstack(axes[:, :0], *columns), independent, moves


def hull(cells: Sequence[Cell], coordinates: Sequence[Symbol], bounded: Collection[Symbol], given: Boolean) -> Cell:
    """A box around the cells, with walls only in the `bounded` coordinates."""
    point, walls = [], []
    for i, coordinate in enumerate(coordinates):
        values = {cell.point[i] for cell in cells}
        if len(values) == 1 and not any(cell.point[i].has(*cell.variables) for cell in cells):
            point.append(values.pop())
            continue
        point.append(coordinate)
        for side in (1, -1) if coordinate in bounded else ():
            ends = (supremum(side * cell.point[i], Region(cell.variables, cell.condition, given)) for cell in cells)
            reach = pruned(tuple(case for end in ends for case in end.upper), given)
            walls.append(negated(exceeds(side * coordinate, reach)))
    return Cell(tuple(point), tuple(c for c in coordinates if c in point), And(*walls))


@lru_cache(maxsize=8)
def domain_cells(model: Model) -> tuple[Cell, ...]:
    """A cell for each alternative of the domain, with its linear equations solved."""
    conditions = [true]
    for part in ordered(And.make_args(model.domain)):
        options = _alternatives(part)
        options = options if len(conditions) * len(options) <= MAX_CELLS else [part]
        conditions = [And(condition, option) for condition in conditions for option in options]
    feasible = (condition for condition in conditions if not impossible(model.assumptions, condition))
    return tuple(_solved(Cell(model.theta, model.theta, condition)) for condition in feasible)


def _alternatives(condition: Boolean) -> list[Boolean]:
    if isinstance(condition, Or):
        return [option for part in ordered(condition.args) for option in _alternatives(part)]
    return [condition]


def _solved(cell: Cell) -> Cell:
    for part in ordered(And.make_args(cell.condition)):
        for variable in reversed(cell.variables) if isinstance(part, Eq) else ():
            slope = gap(part).diff(variable)
            if slope.is_Rational and slope != 0 and is_affine(gap(part), [variable]):
                value = sympy.expand(variable - gap(part) / slope)
                rest = replace(
                    cell, condition=And(*(other for other in And.make_args(cell.condition) if other != part))
                )
                return _solved(rest.substituted({variable: value}, [v for v in cell.variables if v != variable]))
    return cell


def relevant_draws(model: Model) -> list[Draw]:
    """The entries of the data point, and those that they are made from."""
    needed, draws = set(model.data_point), []
    for draw in reversed(model.data):
        if draw.symbol in needed:
            draws.append(draw)
            needed.update(*(argument.free_symbols for argument in draw.arguments))
    return draws[::-1]


@lru_cache(maxsize=8)
def support_cells(model: Model) -> tuple[Cell, ...]:
    """Cells of the data point over every deployed model, whose coordinates are primed."""
    cells = [cell.copy("'") for cell in domain_cells(model)]
    names = list(model.theta)
    for draw in relevant_draws(model):
        split = [new for cell in cells for new in _outcomes(cell, names, draw, model)]
        cells = split if len(split) <= MAX_CELLS else [_unsplit(cell, names, draw) for cell in cells]
        names.append(draw.symbol)
    merged: dict[Cell, list[tuple[Boolean, Boolean]]] = {}
    for cell in cells:
        seen = replace(cell, point=tuple(cell.point[names.index(symbol)] for symbol in model.data_point))
        core, surely, possibly = _core(_straightened(seen, model), model.assumptions)
        if possibly is not false:
            merged.setdefault(core, []).append((surely, possibly))
    return tuple(_when(core, conditions, model.assumptions) for core, conditions in merged.items())


def _values(draw: Draw, arguments: Sequence[Expr]) -> list[tuple[Boolean, Expr]]:
    """The support of one entry, as values with conditions. The entry's own symbol stands for a continuum."""
    z = draw.symbol
    match draw.family, arguments:
        case "Bernoulli", [p]:
            return [(p < 1, sympy.S.Zero), (p > 0, sympy.S.One)]
        case "Normal", [mean, spread]:
            return [(spread > 0, z), (spread <= 0, mean)]
        case "Exponential", [mean]:
            return [(And(mean > 0, z >= 0), z), (mean <= 0, sympy.S.Zero)]
        case "Uniform", [low, high] if sympy.expand(high - low) != 0:
            return [(And(z >= low, z <= high), z)]
    return [(true, arguments[0])]


def _outcomes(cell: Cell, names: Sequence[Symbol], draw: Draw, model: Model) -> Iterator[Cell]:
    arguments = sympy.Tuple(*draw.arguments).xreplace(dict(zip(names, cell.point, strict=True)))
    drawn = [variable for variable in cell.moving if variable in names]
    for smooth, smooth_arguments in _smooth_parts(cell, arguments, drawn, model.assumptions):
        known = And(model.assumptions, smooth.condition)
        for condition, value in _values(draw, list(smooth_arguments)):
            continuum = (draw.symbol,) if value == draw.symbol else ()
            if not impossible(known, condition):
                needed = (
                    part for part in And.make_args(condition) if part.has(draw.symbol) or not implies(known, part)
                )
                grown = replace(smooth, point=(*cell.point, value), variables=continuum + cell.variables)
                yield replace(grown, condition=And(smooth.condition, *needed))


def _smooth_parts(
    cell: Cell, arguments: sympy.Tuple, drawn: Sequence[Symbol], given: Boolean
) -> Iterator[tuple[Cell, sympy.Tuple]]:
    choice = innermost_choice(arguments, cell.variables)
    if choice is None or len(arguments.atoms(type(choice))) > 4:
        yield (
            (replace(cell, generic=false) if choice is not None and arguments.has(sympy.Piecewise) else cell),
            arguments,
        )
        return
    for condition, value in branches(choice):
        if not impossible(given, cell.condition, condition):
            # A branch that a continuous draw takes only on a surface has probability zero.
            off_surface = (Ne(gap(atom), 0) for atom in condition.atoms(Relational) if atom.has(*drawn))
            generic = And(cell.generic, *off_surface) if isinstance(choice, sympy.Piecewise) else cell.generic
            part = replace(cell, condition=And(cell.condition, condition), generic=generic)
            yield from _smooth_parts(part, arguments.xreplace({choice: value}), drawn, given)


def _unsplit(cell: Cell, names: Sequence[Symbol], draw: Draw) -> Cell:
    arguments = sympy.Tuple(*draw.arguments).xreplace(dict(zip(names, cell.point, strict=True)))
    support = Or(*(And(condition, Eq(draw.symbol, value)) for condition, value in _values(draw, list(arguments))))
    return Cell(
        (*cell.point, draw.symbol),
        (draw.symbol, *cell.variables),
        And(cell.condition, support),
        false if arguments.has(sympy.Piecewise) else cell.generic,
        (*cell.discrete, draw.symbol),
    )


def _straightened(cell: Cell, model: Model) -> Cell:
    """With coordinates themselves as the variables, where an invertible linear change allows it."""
    for i, symbol in enumerate(model.data_point):
        coordinate = cell.point[i]
        for variable in cell.moving:
            if symbol in cell.variables or variable in model.data_point or not coordinate.has(variable):
                continue
            slope = coordinate.diff(variable)
            if is_affine(coordinate, [variable]) and not slope.has(*cell.variables):
                if not implies(model.assumptions, Ne(slope, 0)):
                    continue
                value = (symbol - coordinate.xreplace({variable: sympy.S.Zero})) / slope
                cell = cell.substituted({variable: value}, [symbol if v == variable else v for v in cell.variables])
                cell = replace(cell, point=(*cell.point[:i], symbol, *cell.point[i + 1 :]))
    return cell


def _core(cell: Cell, given: Boolean) -> tuple[Cell, Boolean, Boolean]:
    """The cell without the variables that have no say in its point, and when those surely and possibly have values."""
    region = Region(cell.variables, cell.condition, given)
    together = And(cell.condition, cell.generic)
    near, rest = linked(together, region.used_by(*cell.point), cell.variables)
    variables = tuple(region.used_by(near, *cell.point))
    (condition, others), generic = (
        linked(cell.condition, variables, variables),
        linked(cell.generic, variables, variables),
    )
    discrete = tuple(variable for variable in cell.discrete if variable in variables)
    core = Cell(cell.point, variables, condition, generic[0], discrete)
    return core, inhabited(region.within(rest))[0], inhabited(region.within(others))[1]


def _when(cell: Cell, conditions: list[tuple[Boolean, Boolean]], given: Boolean) -> Cell:
    surely, possibly = (true if implies(given, Or(*side)) else Or(*side) for side in zip(*conditions, strict=True))
    generic = cell.generic if surely == possibly else And(cell.generic, surely)
    return replace(cell, condition=And(cell.condition, possibly), generic=generic)
