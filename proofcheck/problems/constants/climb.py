"""Regions, and the search of their test points for the largest value of an expression."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import sympy
from sympy import And, Expr, Or, Symbol, false, oo, true
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.estimate import UNBOUNDED, Cases, Estimate, exceeds, pruned
from proofcheck.problems.constants.logic import (
    branches,
    gap,
    impossible,
    innermost_choice,
    is_transcendental,
    linked,
    satisfiable,
    shortened,
)
from proofcheck.problems.constants.testpoints import Place, condition_at, limits_at, places

MAX_TEST_POINTS = 200
_UNGUIDED_COST = 5  # of a test point where Z3 cannot prune the search


@dataclass(frozen=True)
class Region:
    """The values of `variables` that meet `condition`. Every other symbol is a parameter, and meets `given`.

    An upper bound has to hold on all of it, but only the points that are `generic` count towards a lower bound.
    """

    variables: tuple[Symbol, ...]
    condition: Boolean
    given: Boolean
    generic: Boolean = true

    def where(self, *conditions: Boolean) -> "Region":
        return Region(self.variables, And(self.condition, *conditions), self.given, self.generic)

    def within(self, condition: Boolean) -> "Region":
        return Region(self.variables, condition, self.given)

    def used_by(self, *exprs: sympy.Basic) -> list[Symbol]:
        symbols = set().union(*(expr.free_symbols for expr in exprs))
        return [variable for variable in self.variables if variable in symbols]

    def is_numeric(self, expr: sympy.Basic) -> bool:
        """Whether neither the expression nor the region has a parameter."""
        return bool(expr.free_symbols | self.condition.free_symbols <= set(self.variables))


def climb(expr: Expr, region: Region, budget: int = MAX_TEST_POINTS) -> Estimate:
    """The best value at a test point, which is also the upper bound if Z3 shows that no point does better."""
    search = _Search(region, budget)
    done = search.run(expr, region.condition, top=True)
    best = pruned(search.best, region.given)
    return Estimate(best, best if done else UNBOUNDED)


def inhabited(region: Region) -> tuple[Boolean, Boolean]:
    """Conditions on the parameters under which the region surely, and possibly, has a point."""
    found = satisfiable(region.given, region.condition)
    if found is False or (found and region.is_numeric(true)):
        return sympy.S(found), sympy.S(found)
    surely, possibly = [], []
    rest = region.condition
    while variables := region.used_by(rest):
        near, rest = linked(rest, variables[:1], region.variables)
        search = _Search(region, MAX_TEST_POINTS)
        done = search.run(sympy.S.One, near, top=True)
        surely.append(Or(*(condition for condition, _ in search.best)))
        possibly.append(surely[-1] if done else true)
    return shortened(And(rest, *surely), region.given), shortened(And(rest, *possibly), region.given)


def value_range(expr: Expr, region: Region) -> tuple[Expr, Expr] | None:
    """The infimum and the supremum, if they are found and are free of parameters."""
    ends = []
    for side in (-1, 1):
        found = climb(side * expr, region)
        if found.lower != found.upper or len(found.upper) != 1 or sympy.Tuple(*found.upper[0]).free_symbols:
            return None
        ends.append(side * found.upper[0][1])
    return ends[0], ends[1]


@dataclass
class _Search:
    """Depth first, leaving a branch once Z3 shows that it holds nothing better."""

    region: Region
    budget: int
    best: Cases = ()

    def run(self, expr: Expr, condition: Boolean, top: bool = False) -> bool:
        """Whether it is proved that `expr` passes `best` nowhere under the condition."""
        guided = not is_transcendental(expr, self.region.variables)

        def settled() -> bool:
            better = exceeds(expr, self.best) if guided or top else exceeds(oo, self.best)
            return impossible(self.region.given, condition, better)

        if settled():
            return True
        if not self.region.used_by(expr):
            if not self.region.used_by(condition):
                return self._record(condition, expr)
            if condition.free_symbols <= set(self.region.variables) and satisfiable(condition):
                return self._record(true, expr)
        checked = self.best
        for option in self._options(expr, condition):
            if self.budget <= 0:
                break
            self.budget -= 1 if guided else _UNGUIDED_COST
            self.run(*option)
            if self.best != checked and (guided or self.best[-1][1] is oo):
                checked = self.best
                if settled():
                    return True
        self.best = self.best if guided or not top else pruned(self.best, self.region.given)
        return settled()

    def _record(self, condition: Boolean, value: Expr) -> bool:
        beaten = [
            (own, old) for own, old in self.best if condition in (own, true) and exceeds(value, ((true, old),)) is true
        ]
        self.best = (*(case for case in self.best if case not in beaten), (condition, value))
        return True

    def _options(self, expr: Expr, condition: Boolean) -> Iterator[tuple[Expr, Boolean]]:
        if (choice := innermost_choice(sympy.Tuple(expr, condition), self.region.variables)) is not None:
            for own, value in branches(choice):
                yield expr.xreplace({choice: value}), And(own, condition.xreplace({choice: value}))
            return
        variables = self.region.used_by(expr)
        pinned = self.region.used_by(*(part for part in And.make_args(condition) if isinstance(part, sympy.Eq)))
        first = min(pinned or variables or self.region.used_by(condition), key=lambda v: _degree(condition, v))
        others = [(v, end) for v in variables if v != first for end in (Place(oo, -1), Place(-oo, 1))]
        if is_transcendental(expr, variables):  # A factor of zero inside an exponential leaves a plainer problem.
            others = [(v, Place(sympy.S.Zero)) for v in variables if len(variables) > 1] + others
        own = ((first, place) for place in places(expr, condition, first))
        tried = set()
        for variable, place in chain(others, own) if is_transcendental(expr, variables) else chain(own, others):
            if (variable, place) not in tried and (there := condition_at(condition, variable, place)) is not false:
                yield from ((value, And(there, ensured)) for ensured, value in limits_at(expr, variable, place))
            tried.add((variable, place))


def _degree(condition: Boolean, variable: Symbol) -> Expr:
    gaps = [gap(atom) for atom in condition.atoms(Relational) if atom.has(variable)]
    return max((sympy.degree(g, variable) if g.is_polynomial(variable) else oo for g in gaps), default=1)
