"""Suprema that test points do not settle, enclosed by interval arithmetic or by bisection with Z3."""

import math
from collections.abc import Sequence

import sympy
from sympy import And, Eq, Expr, Or, Rational, Symbol, oo, true
from sympy.core.relational import Relational

from proofcheck.language.symbolic import symbol
from proofcheck.problems.constants.climb import Region, inhabited, value_range
from proofcheck.problems.constants.estimate import UNBOUNDED, UNKNOWN, Cases, Estimate, pruned
from proofcheck.problems.constants.logic import defined, implies, impossible, is_number, ordered, satisfiable
from proofcheck.problems.constants.testpoints import Place, condition_at, limits_at, roots
from proofcheck.problems.exact.algebra import Unsettled, derivative, expanded, tidy
from proofcheck.problems.exact.enclosures import exact_value
from proofcheck.problems.exact.isolation import numeric_limit, zeros_between
from proofcheck.problems.exact.root import Root
from proofcheck.solvers.signs import enclose, sign

MAX_VARIABLES = 8
_DIGITS = 9
_INDEX = symbol("index'")


def along_an_index(expr: Expr, region: Region) -> Estimate | None:
    """For a function of one quantity, such as a margin or a residual: its values at stationary points and ends."""
    if (found := _index(expr, region)) is None or (ends := value_range(found[0], region)) is None:
        return None
    (index, function), (low, high) = found, ends
    if low == high or not implies(And(low < _INDEX, high > _INDEX), defined(function)):
        return None
    try:
        peaks = zeros_between(slope := tidy(derivative(function, _INDEX)), _INDEX, low, high)
        limits = tuple((true, _limit(function, end, side)) for end, side in ((low, 1), (high, -1)))
    except Unsettled:
        return None
    lower = upper = tuple(case for case in limits if case[1] is not -oo)
    closed = [root for root in roots(slope, _INDEX) if is_number(root) and sign(slope.xreplace({_INDEX: root})) == 0]
    for peak in peaks:
        if isinstance(peak, Root):
            peak = next((root for root in closed if sign(root - peak.low) == sign(peak.high - root) == 1), peak)
        value = function.xreplace({_INDEX: peak})
        upper += ((true, _rounded_up(exact_value(enclose(value).upper())) if peak.has(Root) else value),)
        near = exact_value(enclose(peak).mid()).limit_denominator(10**_DIGITS) if peak.has(Root) else peak
        if inhabited(region.where(Eq(index, near)))[0] is true:
            lower += ((true, _readable(function.xreplace({_INDEX: near}), not peak.has(Root))),)
    return Estimate(pruned(lower, true), pruned(upper, true))


def _index(expr: Expr, region: Region) -> tuple[Expr, Expr] | None:
    """A polynomial, and a function free of parameters that gives `expr` when applied to it."""
    if len(expr.free_symbols) == 1:
        (variable,) = expr.free_symbols
        return variable, expr.xreplace({variable: _INDEX})
    inner = {part.args[0] for part in expr.atoms(sympy.Function, sympy.Pow)}
    inner |= {part for argument in inner for part in argument.atoms(sympy.Add, sympy.Mul)}
    squares = (sympy.factor_list(part.as_coeff_Add()[1])[1] for part in ordered(inner) if part.is_polynomial())
    for candidate in ordered({sympy.Mul(*(base for base, _ in factors)) for factors in squares}):
        for variable in region.used_by(candidate)[:1]:
            if not (slope := candidate.diff(variable)).has(variable):
                solved = (_INDEX - candidate.xreplace({variable: sympy.S.Zero})) / slope
                function = tidy(_tidy_inside(expr.xreplace({variable: solved})))
                if function.free_symbols == {_INDEX}:
                    return candidate, function
    return None


def _tidy_inside(expr: Expr) -> Expr:
    if not expr.args:
        return expr
    parts = map(_tidy_inside, expr.args)
    is_kernel = isinstance(expr, sympy.Function) or (expr.is_Pow and not expr.exp.is_Integer)
    return expr.func(*(map(expanded, map(tidy, parts)) if is_kernel else parts))


def _limit(function: Expr, end: Expr, side: int) -> Expr:
    for way in (1, -1):
        for condition, value in limits_at(way * function, _INDEX, Place(end, side)):
            if condition is true:
                return way * value
    return numeric_limit(function, _INDEX, end, side)


def over_a_box(expr: Expr, region: Region) -> Estimate | None:
    """Branch and bound, if the variables are few and bounded."""
    variables = region.used_by(expr)
    box = {}
    for variable in variables:
        ends = value_range(variable, region) if len(variables) <= MAX_VARIABLES else None
        if ends is None or any(end.is_infinite for end in ends):
            return None
        box[variable] = ends
    from proofcheck.problems.constants.intervals import maximize

    variables = [variable for variable, (low, high) in box.items() if low != high]
    stretch = {variable: low + (high - low) * variable for variable, (low, high) in box.items()}
    in_box = And(*(And(variable >= low, variable <= high) for variable, (low, high) in box.items()))
    walls = [
        part.gts - part.lts
        for part in ordered(And.make_args(region.condition))
        if isinstance(part, Relational) and part.rel_op not in ("==", "!=") and part.free_symbols <= set(box)
    ]
    found = maximize(
        expr.xreplace(stretch), variables, [w.xreplace(stretch) for w in walls if not implies(in_box, w >= 0)]
    )

    def at(point: Sequence[Rational]) -> dict[Symbol, Expr]:
        return {v: position.xreplace(dict(zip(variables, point, strict=True))) for v, position in stretch.items()}

    def reached(point: dict[Symbol, Expr], simple: bool) -> Cases:
        return ((true, _readable(expr.xreplace(point), simple)),) if _touches(region, point, expr) else ()

    if found.peaks:
        lower = tuple(case for peak in found.peaks for case in reached(at(peak), True))
        return Estimate(
            pruned(lower, true), pruned(tuple((true, tidy(expr.xreplace(at(p)))) for p in found.peaks), true)
        )
    lower = reached(at([x.limit_denominator(100) for x in found.best]), True) + reached(at(found.best), False)
    upper = ((true, _rounded_up(Rational(found.upper))),) if math.isfinite(found.upper) else UNBOUNDED
    return Estimate(pruned(lower, true), upper)


def _touches(region: Region, point: dict[Symbol, Expr], expr: Expr) -> bool:
    """Whether `expr` is defined at the point, and the point lies in the closure of the region."""
    if not is_number(expr.xreplace(point)):
        return False
    condition = region.condition
    for variable, value in point.items():
        condition = Or(*(condition_at(condition, variable, Place(value, side)) for side in (0, 1, -1)))
    return inhabited(region.within(condition))[0] is true


def _readable(value: Expr, simple: bool) -> Expr:
    """The value at a simple point, and a decimal just below it at any other."""
    return tidy(value) if simple else -_rounded_up(-exact_value(enclose(value).lower()))


def _rounded_up(value: Rational) -> Rational:
    unit = Rational(10) ** (math.floor(math.log10(abs(value) or 1)) - _DIGITS)
    return unit * sympy.ceiling(value / unit)


def snapped(expr: Expr, region: Region, upper: Expr) -> Estimate:
    """Try the simple fraction, or root of one, that a decimal upper bound is next to."""
    if upper.is_Rational:
        root = sympy.sign(upper) * sympy.sqrt((upper**2).limit_denominator(1000))
        for guess in (upper.limit_denominator(1000), root):
            near = abs(guess - upper) < (1 + abs(upper)) / 10 ** (_DIGITS - 2)
            if near and impossible(region.condition, expr > guess):
                exact = ((true, guess),)
                return Estimate(exact if satisfiable(region.condition, expr >= guess) else (), exact)
    return UNKNOWN


def by_bisection(expr: Expr, region: Region, steps: int) -> Estimate:
    def stays_under(level: Expr) -> bool:
        return impossible(region.condition, expr > level)

    if not stays_under(Rational(2**30)):
        return UNKNOWN
    high = next(Rational(level) for level in (0, 4, 2**8, 2**30) if stays_under(Rational(level)))
    low = -high - 2**8 if high == 0 else Rational(0)
    for _ in range(steps):
        middle = (low + high) / 2
        passes = satisfiable(region.condition, expr > middle)
        if passes is None and not expr.has(sympy.Function):
            break
        low, high = (low, middle) if passes is False else (middle, high)
    lower = -_rounded_up(-low)
    return Estimate(
        ((true, lower),) if satisfiable(region.condition, expr >= lower) else (), ((true, _rounded_up(high)),)
    )
