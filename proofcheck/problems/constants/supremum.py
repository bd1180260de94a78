"""The supremum of an expression over a region, for all values of the parameters at once.

SymPy proposes test points, and the value at each is a lower bound. The best of them is the supremum once Z3 shows that
no point of the region does better. Where that fails, interval arithmetic or bisection with Z3 gives an upper bound.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain

import sympy
from sympy import And, Expr, Or, Rational, Symbol, false, oo, true
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.estimate import (
    NOTHING,
    UNBOUNDED,
    Cases,
    Estimate,
    exceeds,
    largest,
    only_if,
    pruned,
)
from proofcheck.problems.constants.logic import (
    branches,
    defined,
    gap,
    implies,
    impossible,
    innermost_choice,
    is_number,
    linked,
    ordered,
    satisfiable,
    shortened,
)
from proofcheck.problems.constants.testpoints import Place, condition_at, limits_at, places

MAX_TEST_POINTS = 400
MAX_TEST_POINTS_BEFORE_INTERVALS = 30
MAX_INTERVAL_VARIABLES = 8
_DIGITS = 9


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

    def is_numeric(self, expr: Expr) -> bool:
        return bool(expr.free_symbols | self.condition.free_symbols <= set(self.variables))


def inhabited(region: Region) -> tuple[Boolean, Boolean]:
    """Conditions on the parameters under which the region surely, and possibly, has a point."""
    if impossible(region.given, region.condition):
        return false, false
    surely, possibly = [], []
    rest = region.condition
    while variables := region.used_by(rest):
        near, rest = linked(rest, variables[:1], region.variables)
        climb = _Climb(region.within(near), MAX_TEST_POINTS)
        done = climb.run(sympy.S.One, near)
        surely.append(Or(*(condition for condition, _ in climb.best)))
        possibly.append(surely[-1] if done else true)
    return shortened(And(rest, *surely), region.given), shortened(And(rest, *possibly), region.given)


def supremum(expr: Expr, region: Region, generic: Boolean = true) -> Estimate:
    """The supremum of `expr` where it is defined. `generic` adds to the region's own condition of that name."""
    region, generic = region.where(defined(expr)), And(generic, region.generic)
    inner = _supremum(expr, region.where(generic))
    if generic is true or inner.is_infinite(region.given):
        return inner
    if impossible(region.given, region.condition, exceeds(expr, inner.upper)):
        return inner
    return Estimate(inner.lower, _supremum(expr, region).upper)


def _supremum(expr: Expr, region: Region) -> Estimate:
    """Peel off what needs no search."""
    variables = region.used_by(expr)
    near, rest = linked(region.condition, variables, region.variables)
    if rest is not true:
        surely, possibly = inhabited(region.within(rest))
        found = NOTHING if possibly is false else _supremum(expr, region.within(near))
        return Estimate(only_if(surely, found.lower), only_if(possibly, found.upper))
    if not variables:
        return Estimate.exactly(expr)
    if (choice := innermost_choice(expr, variables)) is not None:
        options = ((expr.xreplace({choice: value}), region.where(condition)) for condition, value in branches(choice))
        feasible = (option for option in options if not impossible(region.given, option[1].condition))
        return largest((_supremum(*option) for option in feasible), region.given)
    if expr.is_Add:
        group = region.used_by(linked(near, variables[:1], region.variables)[0]) or variables[:1]
        inside = sympy.Add(*(term for term in expr.args if term.has(*group)))
        if inside != expr and set(region.used_by(inside)) <= set(group):
            own, others = linked(near, group, region.variables)
            return _supremum(inside, region.within(own)) + _supremum(expr - inside, region.within(others))
    scale, moving = expr.as_independent(*variables, as_Add=False)
    if scale.free_symbols and implies(region.given, scale > 0):
        return _supremum(moving, region).map(lambda value: scale * value)
    if isinstance(expr, sympy.exp):
        return _supremum(expr.exp, region).map(sympy.exp)
    return _search(expr, region)


def _search(expr: Expr, region: Region) -> Estimate:
    numeric = region.is_numeric(expr)
    box = _box(expr, region) if numeric and expr.has(sympy.Function) else None
    climb = _Climb(region, MAX_TEST_POINTS_BEFORE_INTERVALS if box else MAX_TEST_POINTS)
    done = climb.run(expr, region.condition)
    best = pruned(climb.best, region.given)
    found = Estimate(best, best if done else UNBOUNDED)
    if done or not numeric:
        return found
    if box := box or _box(expr, region):
        found = found.refined(_by_intervals(expr, region, box), region.given)
    if found.is_sharp(region.given) or (box and expr.has(sympy.Function)):
        return found
    return found.refined(_by_bisection(expr, region), region.given)


@dataclass
class _Climb:
    """A depth-first search of test points, which leaves a branch once Z3 shows that it holds nothing better."""

    region: Region
    budget: int
    best: Cases = field(default=())

    def run(self, expr: Expr, condition: Boolean) -> bool:
        """Whether it is proved that `expr` passes `best` nowhere under the condition."""
        if self._settled(expr, condition):
            return True
        if not self.region.used_by(expr):
            if not self.region.used_by(condition):
                self.best += ((condition, expr),)
                return True
            if condition.free_symbols <= set(self.region.variables) and satisfiable(condition):
                self.best += ((true, expr),)
                return True
        for option in self._options(expr, condition):
            if self.budget <= 0:
                break
            self.budget -= 1
            before = self.best
            self.run(*option)
            if self.best != before and self._settled(expr, condition):
                return True
        return False

    def _settled(self, expr: Expr, condition: Boolean) -> bool:
        return impossible(self.region.given, condition, exceeds(expr, self.best))

    def _options(self, expr: Expr, condition: Boolean) -> Iterator[tuple[Expr, Boolean]]:
        if (choice := innermost_choice(sympy.Tuple(expr, condition), self.region.variables)) is not None:
            for own, value in branches(choice):
                yield expr.xreplace({choice: value}), And(own, condition.xreplace({choice: value}))
            return
        variables = self.region.used_by(expr) or self.region.used_by(condition)
        pinned = self.region.used_by(*(part for part in And.make_args(condition) if isinstance(part, sympy.Eq)))
        ends = [(v, Place(side * oo, -side)) for v in self.region.used_by(expr)[1:] for side in (1, -1)]
        first = min(pinned or variables, key=lambda variable: _degree(condition, variable))
        tried = set()
        for variable, place in chain(((first, place) for place in places(expr, condition, first)), ends):
            if (variable, place) in tried:
                continue
            tried.add((variable, place))
            if (there := condition_at(condition, variable, place)) is not false:
                yield from ((value, And(there, own)) for own, value in limits_at(expr, variable, place))


def _degree(condition: Boolean, variable: Symbol) -> float:
    gaps = [gap(atom) for atom in condition.atoms(Relational) if atom.has(variable)]
    return max((sympy.degree(g, variable) if g.is_polynomial(variable) else math.inf for g in gaps), default=1)


def _box(expr: Expr, region: Region) -> dict[Symbol, tuple[Expr, Expr]] | None:
    """Finite bounds on the variables of `expr`."""
    variables = region.used_by(expr)
    if len(variables) > MAX_INTERVAL_VARIABLES:
        return None
    box = {}
    for variable in variables:
        ends = []
        for side in (-1, 1):
            climb = _Climb(region, MAX_TEST_POINTS)
            if not climb.run(side * variable, region.condition) or len(best := pruned(climb.best, true)) != 1:
                return None
            ends.append(side * best[0][1])
        if any(end.is_infinite for end in ends):
            return None
        box[variable] = (ends[0], ends[1])
    return box


def _by_intervals(expr: Expr, region: Region, box: dict[Symbol, tuple[Expr, Expr]]) -> Estimate:
    from proofcheck.problems.constants.intervals import maximize

    variables = [variable for variable, (low, high) in box.items() if low != high]
    stretch = {variable: low + (high - low) * variable for variable, (low, high) in box.items()}
    in_box = And(*(And(variable >= low, variable <= high) for variable, (low, high) in box.items()))
    walls = [
        part.gts - part.lts
        for part in ordered(And.make_args(region.condition))
        if isinstance(part, Relational) and part.rel_op not in ("==", "!=") and part.free_symbols <= set(box)
    ]
    walls = [wall.xreplace(stretch) for wall in walls if not implies(in_box, wall >= 0)]
    found = maximize(expr.xreplace(stretch), variables, walls)

    def at(point: Collection[Rational]) -> dict[Symbol, Expr]:
        return {v: position.xreplace(dict(zip(variables, point, strict=True))) for v, position in stretch.items()}

    rounded = [x.limit_denominator(100) for x in found.best]
    points = [at(point) for point in (*found.peaks, rounded, found.best)]
    lower = tuple((true, expr.xreplace(point)) for point in points if _touches(region, point, expr))
    if found.peaks:
        return Estimate(lower, tuple((true, expr.xreplace(at(peak))) for peak in found.peaks))
    return Estimate(lower, ((true, _rounded_up(Rational(found.upper))),) if math.isfinite(found.upper) else UNBOUNDED)


def _touches(region: Region, point: dict[Symbol, Expr], expr: Expr) -> bool:
    """Whether `expr` is defined at the point, and the point lies in the closure of the region."""
    if not is_number(expr.xreplace(point)):
        return False
    condition = region.condition
    for variable, value in point.items():
        condition = Or(*(condition_at(condition, variable, Place(value, side)) for side in (0, 1, -1)))
    return inhabited(region.within(condition))[0] is true


def _rounded_up(value: Rational) -> Rational:
    unit = Rational(10) ** (math.floor(math.log10(abs(value) or 1)) - _DIGITS)
    return unit * sympy.ceiling(value / unit)


def _by_bisection(expr: Expr, region: Region) -> Estimate:
    def reaches(level: Expr) -> bool | None:
        return satisfiable(region.condition, expr >= level)

    def stays_under(level: Expr) -> bool:
        return impossible(region.condition, expr > level)

    low, high = Rational(-(2**40)), Rational(2**40)
    if not stays_under(high):
        return Estimate((), UNBOUNDED)
    for _ in range(2 * 40):
        middle = (low + high) / 2
        if stays_under(middle):
            high = middle
        elif reaches(middle) or expr.has(sympy.Function):
            low = middle
        else:
            break
    for guess in (high.limit_denominator(1000), sympy.sign(high) * sympy.sqrt((high**2).limit_denominator(1000))):
        if abs(guess - high) < Rational(1, 10**_DIGITS) and stays_under(guess):
            return Estimate(((true, guess),) if reaches(guess) else (), ((true, guess),))
    return Estimate(((true, low),) if reaches(low) else (), ((true, _rounded_up(high)),))
