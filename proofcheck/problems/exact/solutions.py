"""Sets of points, and solving formulas for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import sympy
from sympy import Symbol

from proofcheck.problems.exact.algebra import (
    Point,
    Undefined,
    Unsettled,
    Variables,
    affine_parts,
    coefficients,
    compare,
    substitute,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.line import Cell, cells, runs
from proofcheck.problems.exact.linear import solve_linear
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.exact.search import equals, search

MOST_POINTS = 1024


@dataclass(frozen=True)
class Solutions:
    """Some points, and a `region` that is false or met by infinitely many. If `complete`, there are no others."""

    points: tuple[Point, ...] = ()
    region: Formula = sympy.false
    complete: bool = True

    @property
    def kind(self) -> Literal["finite", "infinite", "partial"]:
        return "infinite" if self.region is not sympy.false else "finite" if self.complete else "partial"

    @property
    def only(self) -> Point | None:
        return self.points[0] if self.kind == "finite" and len(self.points) == 1 else None

    @property
    def is_empty(self) -> bool:
        return self.kind == "finite" and not self.points

    def formula(self, variables: Variables) -> Formula:
        return sympy.Or(self.region, *(equals(variables, point) for point in self.points))


def independent(parts: Iterable[sympy.Basic], variables: Variables) -> list[Variables]:
    """The finest groups of variables such that each part mentions only one group."""
    groups = [{x} for x in variables]
    for part in parts:
        mentioned = part.free_symbols
        if len(touched := [group for group in groups if not group.isdisjoint(mentioned)]) > 1:
            groups = [*(group for group in groups if group not in touched), set().union(*touched)]
        if len(groups) == 1:
            break
    return sorted((tuple(x for x in variables if x in group) for group in groups), key=lambda g: variables.index(g[0]))


def conjuncts_about(formula: Formula, variables: Variables) -> Formula:
    return sympy.And(*(part for part in sympy.And.make_args(formula) if not part.free_symbols.isdisjoint(variables)))


def product_of(blocks: Sequence[tuple[Variables, Solutions]], variables: Variables) -> Solutions:
    complete = all(found.complete for _, found in blocks)
    if any(not found.points and found.kind != "infinite" for _, found in blocks):
        return Solutions(complete=any(found.is_empty for _, found in blocks))
    if any(found.kind == "infinite" for _, found in blocks):
        return Solutions((), sympy.And(*(found.formula(group) for group, found in blocks)), complete)
    order = [x for group, _ in blocks for x in group]
    points: list[Point] = []
    for choice in product(*(found.points for _, found in blocks)):
        if len(points) == MOST_POINTS:
            return Solutions(tuple(points), complete=False)
        values = dict(zip(order, (value for point in choice for value in point), strict=True))
        points.append(tuple(values[x] for x in variables))
    return Solutions(tuple(points), complete=complete)


def union_of(parts: Iterable[Solutions], oracle: Oracle) -> Solutions:
    points: list[Point] = []
    parts = list(parts)
    for point in (point for part in parts for point in part.points):
        if not any(oracle.same(point, other) for other in points):
            points.append(point)
    return Solutions(tuple(points), sympy.Or(*(part.region for part in parts)), all(part.complete for part in parts))


def from_cells(found: Iterable[Cell[bool]], x: Symbol) -> Solutions:
    inside = [(condition, run) for condition, run in runs(found, x) if run.value]
    points = tuple((run.low,) for _, run in inside if run.is_point)
    return Solutions(points, sympy.Or(*(condition for condition, run in inside if not run.is_point)))


def is_true(formula: Formula, oracle: Oracle) -> bool:
    """Equations come last: they are the hardest, and the other parts often say where they are meant."""
    try:
        return all(map(oracle.holds, sorted(sympy.And.make_args(formula), key=lambda part: part.has(sympy.Eq))))
    except Undefined:
        return False


def solve(formula: Formula, variables: Variables, oracle: Oracle, seconds: float) -> Solutions:
    """All the points that meet the formula."""
    parts = sympy.And.make_args(formula)
    if not is_true(sympy.And(*(part for part in parts if part.free_symbols.isdisjoint(variables))), oracle):
        return Solutions()
    if not variables:
        return Solutions(((),))
    if len(groups := independent(parts, variables)) > 1:
        blocks = [(group, solve(conjuncts_about(formula, group), group, oracle, seconds)) for group in groups]
        return product_of(blocks, variables)
    is_numeric = formula.free_symbols <= set(variables)
    if is_numeric and len(variables) == 1 and not isinstance(formula, sympy.Or):
        return from_cells(cells(lambda inside: is_true(formula, inside), variables[0], oracle), variables[0])
    equations = [part for part in parts if isinstance(part, sympy.Eq) and not part.free_symbols.isdisjoint(variables)]
    if (found := _by_equations(formula, equations, variables, oracle, seconds)) is not None:
        return found
    choices = [part for part in parts if isinstance(part, sympy.Or) and part.has(sympy.Eq)]
    if choices and (len(choices) <= 3 or not is_numeric):
        rest = [part for part in parts if part != choices[0]]
        return union_of((solve(sympy.And(each, *rest), variables, oracle, seconds) for each in choices[0].args), oracle)
    if len(variables) == 1:
        return from_cells(cells(lambda inside: is_true(formula, inside), variables[0], oracle), variables[0])
    if not is_numeric:
        raise Unsettled("a system of equations has no solution in closed form")
    return from_search(formula, variables, seconds)


def from_search(formula: Formula, variables: Variables, seconds: float, plain: Formula | None = None) -> Solutions:
    return Solutions(*search(formula, variables, seconds, plain))


def _by_equations(
    formula: Formula, equations: list[Formula], variables: Variables, oracle: Oracle, seconds: float
) -> Solutions | None:
    """Solve the linear equations together, or else use one equation to remove a variable."""
    gaps = [equation.lhs - equation.rhs for equation in equations]
    rest = sympy.And(*(part for part in sympy.And.make_args(formula) if part not in equations))
    if gaps and (linear := affine_parts(gaps, variables)) and all(gap.is_polynomial() or len(gaps) > 1 for gap in gaps):
        solved = solve_linear(linear[0], tuple(-b for b in linear[1]), oracle)
        if solved is None or (solved[1] == 0 and not is_true(rest, oracle.at(variables, solved[0]))):
            return Solutions()
        if solved[1] == 0:
            return Solutions((solved[0],))
        if solved[1] == len(variables):
            return solve(rest, variables, oracle, seconds)
        if rest is sympy.true:
            return Solutions((), formula)
    if len(variables) == 1 and equations and formula != equations[0]:
        try:
            candidates = solve(equations[0], variables, oracle, seconds)
        except Unsettled:
            return None
        kept = (point for point in candidates.points if is_true(formula, oracle.at(variables, point)))
        return Solutions(tuple(kept)) if candidates.kind == "finite" else None
    for (equation, gap), x in product(zip(equations, gaps, strict=True), variables if len(variables) > 1 else ()):
        line = coefficients(gap, x)
        if line and len(line) == 2 and line[1].free_symbols.isdisjoint(variables) and oracle.sign(line[1]):
            value, others, index = -line[0] / line[1], tuple(y for y in variables if y != x), variables.index(x)
            remaining = sympy.And(*(part for part in sympy.And.make_args(formula) if part != equation))
            found = solve(substitute(remaining, {x: value}), others, oracle, seconds)
            points = tuple((*p[:index], oracle.at(others, p).value(value), *p[index:]) for p in found.points)
            return Solutions(points, sympy.And(found.region, compare(x, "==", value)), found.complete)
    return None
