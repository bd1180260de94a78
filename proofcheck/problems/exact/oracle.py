"""Oracles give the signs of expressions over some set of values. Every exact algorithm here is written against one.

An algorithm that asks only for signs is right wherever the answers are. So the same code serves for numbers, for a
range of models, and for a regime of the parameters: an oracle that cannot give one answer splits its set instead.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, Symbol

from proofcheck.language.tree import SIGNS
from proofcheck.problems.exact.algebra import (
    KINKS,
    Point,
    Ring,
    Undefined,
    Unsettled,
    derivative,
    factors,
    substitute,
    tidy,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.numbers import constant_sign

_HIGHEST_ORDER = 9


class Oracle(ABC):
    @abstractmethod
    def _smooth_sign(self, expression: Expr) -> int:
        """The sign of an expression that has variables and no kinks."""

    def proves(self, claim: Formula, *also: Formula) -> bool:
        """Whether the claim surely holds, for all values of other variables that meet `also`. Splits nothing."""
        return False

    def pinned(self, expression: Expr) -> Expr:
        """The expression, with the variables replaced that have a single value here."""
        return expression

    def sign(self, expression: Expr) -> int:
        if has_kinks(expression):
            expression = self.resolve(expression)
        return self._smooth_sign(expression) if expression.free_symbols else constant_sign(expression)

    def holds(self, formula: Formula) -> bool:
        if formula.is_Relational:
            return self.sign(self.resolve(formula.lhs) - self.resolve(formula.rhs)) in SIGNS[formula.rel_op]
        if isinstance(formula, sympy.And | sympy.Or):
            decisive, failure = isinstance(formula, sympy.Or), None
            for part in formula.args:
                try:
                    if self.holds(part) == decisive:
                        return decisive
                except Unsettled as error:  # another part may still decide, as a guard does
                    failure = error
            if failure:
                raise failure
            return not decisive
        return self.holds(formula.to_nnf(simplify=False)) if formula.args else bool(formula)

    def resolve(self, expression: Any) -> Expr:
        """The smooth branch of the expression that holds here. Raises Undefined if there is none."""
        if _is_smooth_everywhere(expression):
            return expression
        if isinstance(expression, sympy.Piecewise):
            for value, condition in expression.args:
                if self.holds(condition):
                    return self.resolve(value)
            raise Undefined("no branch of a Piecewise applies")
        parts = [self.resolve(part) for part in expression.args]
        if isinstance(expression, sympy.Abs | sympy.sign):
            return self.sign(parts[0]) * (parts[0] if isinstance(expression, sympy.Abs) else sympy.S.One)
        if isinstance(expression, sympy.Max | sympy.Min):
            best, better = parts[0], 1 if isinstance(expression, sympy.Max) else -1
            for part in parts[1:]:
                best = part if self.sign(part - best) == better else best
            return best
        if isinstance(expression, sympy.log) and self.sign(parts[0]) <= 0:
            raise Undefined("the logarithm of a number that is not positive")
        if expression.is_Pow and not (parts[1].is_Integer and parts[1] >= 0):
            base = self.sign(parts[0])
            if base == 0 and self.sign(parts[1]) > 0:
                return sympy.S.Zero
            if base == 0 or (base < 0 and not parts[1].is_Integer):
                raise Undefined("a division by zero, or a root of a negative number")
        return expression if parts == list(expression.args) else expression.func(*parts)

    def at(self, variables: Sequence[Symbol], point: Sequence[Expr]) -> "At":
        return At(self, dict(zip(variables, point, strict=True)))

    def same(self, point: Point, other: Point) -> bool:
        return all(a == b or self.sign(a - b) == 0 for a, b in zip(point, other, strict=True))


class At(Oracle):
    """Another oracle, with values for some further variables."""

    def __init__(self, outer: Oracle, values: Mapping[Symbol, Expr]) -> None:
        self.outer, self.values = outer, values

    def _smooth_sign(self, expression: Expr) -> int:
        return self.outer.sign(substitute(expression, self.values))

    def value(self, expression: Expr) -> Expr:
        return tidy(substitute(self.resolve(expression), self.values))

    def proves(self, claim: Formula, *also: Formula) -> bool:
        return self.outer.proves(*(substitute(formula, self.values) for formula in (claim, *also)))

    def pinned(self, expression: Expr) -> Expr:
        return self.outer.pinned(substitute(expression, self.values))


class Beside(Oracle):
    """Just to the right (side 1) or the left (side -1) of a point."""

    def __init__(self, outer: Oracle, variable: Symbol, point: Expr, side: int) -> None:
        self._at, self._variable, self._side = outer.at([variable], [point]), variable, side

    def _smooth_sign(self, expression: Expr) -> int:
        return sign_by_factors(expression, self._factor_sign)

    def _factor_sign(self, factor: Expr) -> int:
        for order in range(_HIGHEST_ORDER):
            if (sign := self._at.sign(self._at.resolve(factor))) or self._variable not in factor.free_symbols:
                return int(sign * self._side**order)
            factor = derivative(factor, self._variable)
        raise Unsettled("a function is too flat at a point to tell its sign")


def sign_by_factors(expression: Expr, factor_sign: Callable[[Expr], int]) -> int:
    number, parts = factors(expression)
    sign = constant_sign(number)
    for factor, power in parts:
        if sign and not isinstance(factor, sympy.exp) and (power > 0 or power % 2):
            own = factor_sign(factor) if factor.free_symbols else constant_sign(factor)
            if own == 0 and power < 0:
                raise Undefined("a division by zero")
            sign *= own ** abs(power)
    return sign


def sign_without_root(factor: Expr, oracle: Oracle, variables: set[Symbol]) -> int | None:
    """The sign of a + b·√u from the signs of a, b and a² - b²u. None if the factor has no such root."""
    ring = Ring([factor])
    roots = [v for v in ring.variables if v.is_Pow and v.exp == sympy.S.Half and v.free_symbols & variables]
    outermost = [root for root in roots if not any(v != root and v.has(root) for v in ring.variables)]
    above, below = ring.fraction(factor)
    if not outermost or not below.is_constant() or len(parts := ring.by_powers(above / below, outermost[0])) != 2:
        return None
    a, b, u = *map(ring.expression, parts), outermost[0].base
    first, second = oracle.sign(a), oracle.sign(u) and oracle.sign(b)
    return first * oracle.sign(a**2 - b**2 * u) if first * second < 0 else first or second


@lru_cache(maxsize=50_000)
def has_kinks(expression: Expr) -> bool:
    return isinstance(expression, KINKS) or any(map(has_kinks, expression.args))


@lru_cache(maxsize=50_000)
def _is_smooth_everywhere(expression: Any) -> bool:
    if isinstance(expression, KINKS):
        return False
    if isinstance(expression, sympy.log) or (expression.is_Pow and not expression.exp.is_Integer):
        inner = expression.args[0]
        return bool(inner.is_Rational and inner > 0 and all(map(_is_smooth_everywhere, expression.args)))
    if expression.is_Pow and expression.exp < 0:
        return False
    return all(map(_is_smooth_everywhere, expression.args))
