"""All the zeros of a smooth function of one variable on an open interval, bounded or not, by interval arithmetic."""

from fractions import Fraction
from functools import lru_cache

import sympy
from flint import arb, ctx
from sympy import Expr, Symbol

from proofcheck.problems.exact.algebra import (
    Unsettled,
    coefficients,
    derivative,
    expanded,
    factors,
    grouped,
    helper,
    substitute,
    tidy,
)
from proofcheck.problems.exact.enclosures import INFINITY, Span, evaluator, exact_value
from proofcheck.problems.exact.numbers import constant_sign
from proofcheck.problems.exact.root import Root, X
from proofcheck.solvers.signs import enclose

_MOST_BOXES = 1_500
_MOST_DERIVATIVES = 4
_REACHES = (2, 5, 9, 16, 30)  # how many doublings towards an end the search may have to go


@lru_cache(maxsize=2_000)
def zeros_between(function: Expr, x: Symbol, low: Expr, high: Expr) -> tuple[Expr, ...]:
    """In increasing order."""
    function = _levelled(substitute(function, {x: X}))
    with ctx.workprec(128):
        return tuple(_zeros(function, low, high))


def rational_between(low: Expr, high: Expr) -> Expr:
    if low.is_infinite or high.is_infinite:
        if low.is_infinite and high.is_infinite:
            return sympy.S.Zero
        end, step = (high, -2) if low.is_infinite else (low, 2)
        return exact_value(enclose(end)).floor() + step
    middle = exact_value(enclose((low + high) / 2, 256))
    for digits in (0, 1, 2, 4, 8, 16, 32, 64):
        guess = (middle * 10**digits).floor() / 10**digits
        if constant_sign(guess - low) > 0 < constant_sign(high - guess):
            return guess
    raise Unsettled("two points lie too close together")


def _zeros(function: Expr, low: Expr, high: Expr) -> list[Expr]:
    middle = rational_between(low, high)
    if _sign_at(function, middle) == 0:
        return [*_zeros(function, low, middle), middle, *_zeros(function, middle, high)]
    value, slope = evaluator(function, [X]), evaluator(derivative(function, X), [X])
    boxes = [(middle, _edge(function, high, middle, 1)), (_edge(function, low, middle, -1), middle)]
    found: list[Expr] = []
    for _ in range(_MOST_BOXES):
        if not boxes:
            return found
        a, b = boxes.pop()
        span, centre = Span(enclose(a), enclose(b)), (a + b) / 2
        if value([span]).excludes_zero():
            continue
        slopes = slope([span])
        if (slopes * (span + -enclose(centre)) + value([enclose(centre)])).excludes_zero():
            continue
        simplest = _simplest(a, b)
        for guess in (simplest, centre):
            if _sign_at(function, guess) == 0:  # a multiple zero can be isolated only as an end
                return [*_zeros(function, low, guess), guess, *_zeros(function, guess, high)]
        if not slopes.excludes_zero():
            boxes += [(centre, b), (a, centre)]
        elif _sign_at(function, a) != _sign_at(function, b):
            found.append(_recognised(Root(function, a, b)))
    raise Unsettled("the zeros of a function could not be told apart")


def _simplest(low: Expr, high: Expr) -> Expr:
    """The fraction with the least denominator in a closed interval."""
    whole = low.ceiling()
    return whole if whole <= high else whole - 1 + 1 / _simplest(1 / (high - whole + 1), 1 / (low - whole + 1))


def _recognised(root: Root) -> Expr:
    guess = sympy.Rational(Fraction(float(root.ball().mid())).limit_denominator(10_000))
    return guess if root.low <= guess <= root.high and _sign_at(root.function, guess) == 0 else root


def _sign_at(function: Expr, point: Expr) -> int:
    ball = evaluator(function, [X])([enclose(point)])
    return 1 if ball > 0 else -1 if ball < 0 else constant_sign(substitute(function, {X: point}))


def _edge(function: Expr, end: Expr, middle: Expr, side: int) -> Expr:
    """A rational point from which on, up to the end, the function has no zero."""
    for reach in _REACHES:
        if end.is_infinite:
            edge = middle + side * 2**reach
        else:
            near = (end - (end - middle) / 2**reach, end - (end - middle) / 2 ** (reach + 1))
            edge = rational_between(*near[::side])
        if _keeps_sign(function, edge, end, side, _MOST_DERIVATIVES):
            return edge
    raise Unsettled("the behaviour of a function at the end of its range is unclear")


def _keeps_sign(function: Expr, edge: Expr, end: Expr, side: int, depth: int) -> bool:
    """Either its range excludes zero, or it is monotone and its limit is not on the other side of zero."""
    far = side * INFINITY if end.is_infinite else enclose(end)
    span = Span(*(enclose(edge), far)[::side])
    if end.is_infinite and edge * side > 0 and _keeps_sign_in_reciprocal(function, edge):
        return True
    number, parts = factors(function)
    for factor, power in parts:
        if power < 0 or isinstance(factor, sympy.exp) or X not in factor.free_symbols:
            continue
        original, factor = factor, _levelled(factor)
        if any(evaluator(form, [X])([span]).excludes_zero() for form in (factor, _collected(factor), original)):
            continue
        slope, sign = derivative(factor, X), _sign_at(factor, edge)
        if not (depth and sign and _keeps_sign(slope, edge, end, side, depth - 1)):
            return False
        if _sign_at(slope, edge) * side != sign:
            probe = edge + side * (abs(edge) + 1) * 64 if end.is_infinite else end + (edge - end) / 2**40
            if evaluator(factor, [X])([enclose(probe)]) * sign < 0:
                return False
            value = numeric_limit(factor, X, end, -side)
            if (int(sympy.sign(value)) if value.is_infinite else constant_sign(value)) == -sign:
                return False
    return bool(number != 0)


def _keeps_sign_in_reciprocal(function: Expr, edge: Expr) -> bool:
    """Written in 1/x, a ratio such as x/(1 + x²) has a bounded range out to infinity."""
    flipped = substitute(function, {X: 1 / X})
    flipped = flipped.replace(lambda part: part.is_Function, lambda part: part.func(*map(tidy, part.args)))
    span = Span(*sorted((arb(0), enclose(1 / edge)), key=arb.mid))
    number, parts = factors(flipped)
    varying = (f for f, power in parts if power > 0 and f != X and not isinstance(f, sympy.exp))
    return number != 0 and all(evaluator(_collected(f), [X])([span]).excludes_zero() for f in varying)


@lru_cache(maxsize=2_000)
def _levelled(function: Expr) -> Expr:
    """Divided by the exponential that multiplies its erf or log, so that a few derivatives get rid of them."""
    for term in sympy.Add.make_args(function):
        parts = sympy.Mul.make_args(term)
        if any(isinstance(part, sympy.erf | sympy.log) and part.has(X) for part in parts):
            shift = sympy.Add(*(part.args[0] for part in parts if isinstance(part, sympy.exp)))
            merged = expanded(function * sympy.exp(-shift))
            return substitute(merged, {part: sympy.exp(expanded(part.args[0])) for part in merged.atoms(sympy.exp)})
    return function


def _limit_of_gaussian_terms(function: Expr) -> Expr | None:
    """At +∞, for polynomials times erf, or times a decaying exp, of polynomials. Their tails outrun every power."""
    rest = sympy.S.Zero
    for term in sympy.Add.make_args(expanded(function)):
        ends = {}
        for part in (part for part in term.atoms(sympy.Function) if part.has(X)):
            end = _limit_of_polynomial(part.args[0])
            if isinstance(part, sympy.exp) and end == -sympy.oo:
                ends[part] = sympy.S.Zero
            elif isinstance(part, sympy.erf) and end is not None and end.is_infinite:
                ends[part] = sympy.sign(end)
            else:
                return None
        if not substitute(term, {part: helper(str(part)) for part in ends}).is_polynomial(
            X, *map(helper, map(str, ends))
        ):
            return None
        rest += substitute(term, ends)
    return _limit_of_polynomial(rest)


def _limit_of_polynomial(polynomial: Expr) -> Expr | None:
    if (found := coefficients(polynomial, X)) is None:
        return None
    return next((constant_sign(c) * sympy.oo for c in found[:0:-1] if constant_sign(c)), found[0])


def _collected(function: Expr) -> Expr:
    """With each logarithm or exponential written once, which keeps a range from being ∞ - ∞."""
    return grouped(function, lambda factor: factor.atoms(sympy.Function))


@lru_cache(maxsize=2_000)
def numeric_limit(function: Expr, x: Symbol, end: Expr, side: int) -> Expr:
    """The limit from the right (side 1) or the left. SymPy's answer counts only if values near the end bear it out."""
    if not end.is_infinite and enclose(direct := substitute(function, {x: end})).is_finite():
        return direct
    if end.is_infinite and (known := _limit_of_gaussian_terms(substitute(function, {x: -side * X}))) is not None:
        return known
    try:
        limit = sympy.limit(function, x, end, "+" if side > 0 else "-")
    except (NotImplementedError, ValueError, TypeError, sympy.PoleError) as error:
        raise Unsettled("a limit could not be found") from error
    steps = [sympy.Integer(2) ** power for power in (6, 12, 24)]
    with ctx.workprec(8192):
        points = [enclose(-side * step if end.is_infinite else end + side / step**2, 8192) for step in steps]
        values = [value for point in points if (value := evaluator(function, [x])([point])).is_finite()]
        if limit in (sympy.oo, -sympy.oo):
            growth = [value * int(sympy.sign(limit)) for value in values]
            agrees = len(growth) > 1 and growth[-1] > growth[0] and growth[-1] > 0
        else:
            agrees = not limit.free_symbols and any(abs(v - enclose(limit, 8192)) < arb("1e-5") for v in values[1:])
    if not agrees:
        raise Unsettled("a limit could not be confirmed")
    return limit
