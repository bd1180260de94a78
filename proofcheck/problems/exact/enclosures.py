"""Interval evaluation. A ball is quick and precise; a span is tight over wide ranges, and may be unbounded."""

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import arb, ctx
from sympy import Expr, Symbol

from proofcheck.language.tree import SIGNS
from proofcheck.solvers.signs import enclose

Evaluator = Callable[[Sequence[Any]], Any]
_INCREASING = {sympy.exp: "exp", sympy.log: "log", sympy.erf: "erf", sympy.erfinv: "erfinv"}
INFINITY = arb("inf")


class Span:
    """The numbers between two exact ends. An end that cannot be computed becomes infinite."""

    def __init__(self, low: arb, high: arb) -> None:
        self.low = low.lower() if low.is_finite() else -INFINITY
        self.high = high.upper() if high.is_finite() else INFINITY

    @staticmethod
    def of(value: Any) -> "Span":
        return value if isinstance(value, Span) else Span(arb(value), arb(value))

    def excludes_zero(self) -> bool:
        return bool(self.low > 0 or self.high < 0)

    def __add__(self, other: Any) -> "Span":
        other = Span.of(other)
        return Span(self.low + other.low, self.high + other.high)

    def __mul__(self, other: Any) -> "Span":
        other = Span.of(other)
        products = [_product(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Span(min(low for low, _ in products), max(high for _, high in products))

    __radd__, __rmul__ = __add__, __mul__

    def reciprocal(self) -> "Span":
        if self.low < 0 < self.high:
            return Span(-INFINITY, INFINITY)
        return Span(*(1 / end if end.is_finite() else arb(0) for end in (self.high, self.low)))

    def __pow__(self, exponent: int) -> "Span":
        if exponent < 0:
            return (self**-exponent).reciprocal()
        if exponent % 2:
            return Span(self.low**exponent, self.high**exponent)
        near, far = sorted((abs(self.low), abs(self.high)))
        return Span(arb(0) if self.low < 0 < self.high else near**exponent, far**exponent)

    def increasing(self, function: str) -> "Span":
        floor, ceiling = {"exp": (arb(0), INFINITY), "erf": (arb(-1), arb(1))}.get(function, (-INFINITY, INFINITY))
        result = Span(*(getattr(end, function)() if end.is_finite() else end for end in (self.low, self.high)))
        return Span(max(result.low, floor), min(result.high, ceiling))


def _product(a: arb, b: arb) -> tuple[arb, arb]:
    if a.is_zero() or b.is_zero():
        return arb(0), arb(0)
    if a.is_finite() and b.is_finite():
        return (a * b).lower(), (a * b).upper()
    end = INFINITY if (a > 0) == (b > 0) else -INFINITY
    return end, end


def _apply(function: str, value: Any) -> Any:
    return value.increasing(function) if isinstance(value, Span) else getattr(value, function)()


def _power(value: Any, exponent: int) -> Any:
    if isinstance(value, Span) or not value.contains(0) or exponent < 0:
        return value**exponent
    return reduce(operator.mul, [value] * exponent)  # `**` gives no answer for a ball around zero


def evaluator(expression: Expr, variables: Sequence[Symbol]) -> Evaluator:
    """A function from balls, or spans, for the variables to one that holds the value, at the current precision."""
    return _evaluator(expression, tuple(variables), ctx.prec)


@lru_cache(maxsize=5_000)
def _evaluator(part: Any, variables: tuple[Symbol, ...], precision: int) -> Evaluator:
    if part in variables:
        return operator.itemgetter(variables.index(part))
    if not part.free_symbols and not part.has(sympy.Piecewise):
        constant = enclose(part, precision)
        return lambda values: Span.of(constant) if isinstance(values[0], Span) else constant
    if isinstance(part, sympy.Piecewise):
        branches = [(evaluator(value, variables), _test(when, variables)) for value, when in part.args]
        return lambda values: _hull(branches, values)
    parts = [evaluator(argument, variables) for argument in part.args]
    joins = {sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.Max: arb.max, sympy.Min: arb.min}
    if join := joins.get(part.func):
        return lambda values: reduce(join, [each(values) for each in parts])
    if part.is_Pow and part.exp.is_Integer:
        return lambda values: _power(parts[0](values), part.exp.p)
    if part.is_Pow:
        return lambda values: _real_power(parts[0](values), parts[1](values))
    if isinstance(part, sympy.Abs):
        return lambda values: abs(parts[0](values))
    if function := _INCREASING.get(part.func):
        return lambda values: _apply(function, parts[0](values))
    return lambda values: Span(-INFINITY, INFINITY) if isinstance(values[0], Span) else arb("nan")


def _real_power(base: Any, exponent: Any) -> Any:
    if isinstance(base, arb) and base.is_zero() and exponent > 0:
        return base
    return _apply("exp", _apply("log", base) * exponent)


def _hull(branches: list[tuple[Evaluator, Evaluator]], values: Sequence[arb]) -> arb:
    possible = []
    for value, test in branches:
        if (truth := test(values)) is not False:
            possible.append(value(values))
        if truth:
            return reduce(arb.union, possible)
    return arb("nan")


def _test(condition: Any, variables: tuple[Symbol, ...]) -> Evaluator:
    """True, False, or None if the balls do not tell."""
    if condition.is_Relational:
        gap, allowed = evaluator(condition.lhs - condition.rhs, variables), SIGNS[condition.rel_op]

        def test(values: Sequence[arb]) -> bool | None:
            ball = gap(values)
            ruled_out = {-1: ball >= 0, 0: ball > 0 or ball < 0, 1: ball <= 0}
            truths = {sign in allowed for sign, is_out in ruled_out.items() if not is_out}
            return truths.pop() if len(truths) == 1 else None

        return test
    if condition in (sympy.true, sympy.false):
        return lambda values: bool(condition)
    if not isinstance(condition, sympy.And | sympy.Or):
        return _test(condition.to_nnf(simplify=False), variables)
    tests, decisive = [_test(part, variables) for part in condition.args], isinstance(condition, sympy.Or)

    def joined(values: Sequence[arb]) -> bool | None:
        truths = [each(values) for each in tests]
        return decisive if decisive in truths else None if None in truths else not decisive

    return joined


def exact_value(point: arb) -> Expr:
    """The midpoint of a ball."""
    mantissa, exponent = point.mid().man_exp()
    return sympy.Integer(int(mantissa)) * sympy.Integer(2) ** int(exponent)
