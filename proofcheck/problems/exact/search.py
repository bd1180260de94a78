"""Solving a formula in several variables by asking Z3 for one point after another."""

import sympy
from sympy import Expr

from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import (
    Point,
    Unsettled,
    Variables,
    compare,
    factors,
    gradient,
    helper,
    substitute,
    tidy,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.numbers import rational_roots_of
from proofcheck.problems.exact.regimes import Regime
from proofcheck.solvers.deadline import Deadline

_MOST_POINTS = 100


def equals(variables: Variables, point: Point) -> Formula:
    return sympy.And(*(compare(x, "==", value) for x, value in zip(variables, point, strict=True)))


def search(
    formula: Formula, variables: Variables, seconds: float, plain: Formula | None = None
) -> tuple[tuple[Point, ...], Formula, bool]:
    """Points, a condition that infinitely many more meet or else false, and whether that is all.

    Any other symbol in the formula may take whatever value suits. `plain` says the same without such symbols.
    """
    everything, count = (*variables, *sorted(formula.free_symbols - set(variables), key=str)), len(variables)
    plain, deadline = formula if plain is None else plain, Deadline.after(2 * seconds)
    found: list[Point] = []
    while len(found) < _MOST_POINTS and not deadline.passed:
        seen = sympy.Or(*(equals(variables, point[:count]) for point in found))
        if (point := example(formula, everything, seconds, but_not=seen)) is None:
            return tuple(point[:count] for point in found), sympy.false, True
        for other in found[-8:]:
            if segment := _segment(formula, everything, count, point, other, seconds):
                return (), segment[0], False
        if len(found) in (2, 4, 8) and (surface := _surface(plain, variables, point[:count], seconds)):
            return (), surface[0], ask.proves(surface[0], plain, seconds=seconds)
        found.append(point)
    return tuple(point[:count] for point in found), sympy.false, False


def _surface(formula: Formula, variables: Variables, point: Point, seconds: float) -> list[Formula]:
    """A smooth curve or surface through the point, if all of it solves the formula."""
    if not formula.free_symbols <= set(variables):
        return []
    at = Regime(sympy.true, seconds).at(variables, point)
    gaps = (part.lhs - part.rhs for part in formula.atoms(sympy.Rel))
    walls = {wall for gap in gaps if gap.is_polynomial() for wall, _ in factors(gap)[1]}
    for wall in sorted(walls, key=sympy.default_sort_key):
        is_regular = at.sign(wall) == 0 and any(map(at.sign, gradient(wall, variables)))
        if is_regular and ask.proves(formula, on_wall := compare(wall, "=="), seconds=seconds):
            return [on_wall]
    return []


def example(formula: Formula, variables: Variables, seconds: float, but_not: Formula = False) -> Point | None:
    verdict, values = ask.example(formula, of=variables, seconds=seconds, but_not=but_not)
    if verdict is None:
        raise Unsettled("Z3 could not solve a system of equations")
    return tuple(_as_root(values[x]) for x in variables) if verdict else None


def _as_root(value: Expr) -> Expr:
    roots = value.atoms(sympy.CRootOf)
    return value.xreplace({r: rational_roots_of(tuple(reversed(r.poly.all_coeffs())))[r.index] for r in roots})


def _segment(formula: Formula, names: Variables, count: int, p: Point, q: Point, seconds: float) -> list[Formula]:
    """The segment between two solutions, if all of it solves the formula too."""
    share = helper("share")
    line = {x: a + share * (b - a) for x, a, b in zip(names, p, q, strict=True)}
    on_segment = (compare(share, ">=", 0), compare(share, "<=", 1))
    if not all(value.is_Rational for value in p + q) or not ask.proves(
        substitute(formula, line), *on_segment, seconds=seconds
    ):
        return []
    x, a, b = next(entry for entry in zip(names, p, q, strict=True) if entry[1] != entry[2])
    others = (compare(y, "==", tidy(line[y].subs(share, (x - a) / (b - a)))) for y in names[:count] if y != x)
    return [sympy.And(compare(x, ">=", min(a, b)), compare(x, "<=", max(a, b)), *others)]
