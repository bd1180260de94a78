"""Cutting the real line into points and open intervals, on each of which an algorithm takes a single path."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import sympy
from sympy import Expr, Symbol, oo

from proofcheck.problems.exact.algebra import (
    Ring,
    Undefined,
    Unsettled,
    coefficients,
    compare,
    factors,
    helper,
    substitute,
    tidy,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.formulas import real_roots
from proofcheck.problems.exact.isolation import rational_between, zeros_between
from proofcheck.problems.exact.oracle import At, Oracle, sign_by_factors, sign_without_root

T = TypeVar("T")
_MOST_FUNCTIONS_FOR_Z3 = 2


@dataclass(frozen=True)
class Cell(Generic[T]):
    """An open interval, or a point if the ends are equal."""

    low: Expr
    high: Expr
    value: T

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)


class _Wall(Exception):
    """A sign changes inside an interval."""

    def __init__(self, interval: "Between", point: Expr, factor: Expr) -> None:
        self.interval, self.point, self.factor = interval, point, factor


def cells(
    task: Callable[[Oracle], T], x: Symbol, outer: Oracle, low: Expr = -oo, high: Expr = oo, direction: int = 1
) -> Iterator[Cell[T]]:
    """The task's result on each cell of the open interval, from left to right or, with direction -1, the reverse."""

    def cut(interval: Between) -> Iterator[Cell[T]]:
        try:
            value = task(interval)
        except _Wall as wall:
            if wall.interval is not interval:
                raise
            point, factor = wall.point, wall.factor
        else:
            yield Cell(interval.low, interval.high, value)
            return
        first, second = ((interval.low, point), (point, interval.high))[::direction]
        yield from cut(Between(outer, x, *first, interval.zeros))
        yield Cell(point, point, task(_OnWall(outer, x, point, factor)))
        yield from cut(Between(outer, x, *second, interval.zeros))

    return cut(Between(outer, x, low, high, {}))


class _Numbers(Oracle):
    def _smooth_sign(self, expression: Expr) -> int:
        raise Unsettled("a symbol has no value")


class _OnWall(At):
    def __init__(self, outer: Oracle, x: Symbol, point: Expr, factor: Expr) -> None:
        super().__init__(outer, {x: point})
        self._factor = factor

    def _smooth_sign(self, expression: Expr) -> int:
        if any(factor == self._factor and power > 0 for factor, power in factors(expression)[1]):
            return 0
        return super()._smooth_sign(expression)


class Between(Oracle):
    """An open interval of one variable."""

    def __init__(self, outer: Oracle, x: Symbol, low: Expr, high: Expr, zeros: dict[Expr, tuple[Expr, ...]]) -> None:
        self.outer, self.x, self.low, self.high = outer, x, low, high
        self.zeros = dict(zeros)  # found by interval arithmetic, here or on a wider interval
        self._signs: dict[Expr, int] = {}

    def proves(self, claim: Formula, *also: Formula) -> bool:
        return self.outer.proves(claim, *also, interval_formula(self.x, self.low, self.high))

    def pinned(self, expression: Expr) -> Expr:
        return self.outer.pinned(expression)

    def _smooth_sign(self, expression: Expr) -> int:
        if self.x not in expression.free_symbols:
            return self.outer.sign(expression)
        return sign_by_factors(expression, self._factor_sign)

    def _factor_sign(self, factor: Expr) -> int:
        if self.x not in factor.free_symbols:
            return self.outer.sign(factor)
        if factor not in self._signs:
            self._signs[factor] = self._find_sign(factor)
        return self._signs[factor]

    def _find_sign(self, factor: Expr) -> int:
        polynomial, is_numeric = coefficients(factor, self.x), factor.free_symbols == {self.x}
        if polynomial and len(polynomial) > 2 and not is_numeric and (known := self._proved_sign(factor)):
            return known
        if polynomial and (solved := real_roots(polynomial, self.outer)):
            sign, roots = solved
            for root, times in roots:
                sign *= self._side(root, factor) ** times
            return sign
        if (pinned := self.pinned(factor)) != factor:
            return self.sign(pinned)
        if not polynomial:
            for method in (self._sign_by_inverting, lambda f: sign_without_root(f, self, {self.x})):
                if (found := method(factor)) is not None:
                    return found
        low, high = self.pinned(self.low), self.pinned(self.high)
        if is_numeric:
            if low.free_symbols or high.free_symbols:
                return sign_by_zeros(factor, self.x, self.outer, lambda zero: self._side(zero, sympy.S.One))
            if factor not in self.zeros:
                self.zeros[factor] = zeros_between(factor, self.x, low, high)
            for zero in self.zeros[factor]:
                self._side(zero, factor)
            return self.outer.sign(substitute(factor, {self.x: rational_between(low, high)}))
        if (found := self._sign_by_shifting(factor, polynomial)) is not None:
            return found
        if known := self._proved_sign(factor):
            return known
        raise Unsettled("an equation has no solution in closed form")

    def _proved_sign(self, factor: Expr) -> int:
        if len([part for part in factor.atoms(sympy.Function) if part.free_symbols]) > _MOST_FUNCTIONS_FOR_Z3:
            return 0
        return 1 if self.proves(compare(factor, ">")) else -1 if self.proves(compare(factor, "<")) else 0

    def _sign_by_shifting(self, factor: Expr, polynomial: tuple[Expr, ...] | None) -> int | None:
        """For a function of one combination a·x + b, as when the other symbols only move or stretch the data."""
        u = helper(f"shifted {self.x}")
        lines = [
            coefficients(part.args[0], self.x) for part in sympy.ordered(factor.atoms(sympy.erf, sympy.exp, sympy.log))
        ]
        lines += [(polynomial[-2], (len(polynomial) - 1) * polynomial[-1])] if polynomial else []
        for offset, scale in (line for line in lines if line and len(line) == 2 and self.outer.sign(line[1])):
            for a, b in ((sympy.S.One, offset / scale), (scale, offset)):
                moved = substitute(factor, {self.x: (u - b) / a})
                moved = moved.replace(lambda part: part.is_Function, lambda part: part.func(tidy(part.args[0])))
                if all(
                    part.free_symbols == {u} or not part.has(u)
                    for part, _ in factors(moved)[1]
                    if not isinstance(part, sympy.exp)
                ):
                    return sign_by_factors(moved, partial(self._shifted_sign, u, a * self.x + b))
        return None

    def _shifted_sign(self, u: Symbol, meaning: Expr, factor: Expr) -> int:
        if not factor.has(u):
            return self.outer.sign(factor)
        return sign_by_zeros(factor, u, _Numbers(), lambda zero: self.sign(meaning - zero))

    def _side(self, point: Expr, factor: Expr) -> int:
        """The sign of x - point."""
        if point == self.low:
            return 1
        if point == self.high or (self.high != oo and self.outer.sign(point - self.high) >= 0):
            return -1
        if self.low != -oo and self.outer.sign(point - self.low) <= 0:
            return 1
        raise _Wall(self, point, factor)

    def _sign_by_inverting(self, factor: Expr) -> int | None:
        """For a polynomial in one increasing function of x, such as exp or erf."""
        ring = Ring([factor])
        kernels = [variable for variable in ring.variables if self.x in variable.free_symbols]
        above, below = ring.fraction(factor)
        if len(kernels) != 1 or not _is_invertible(kernel := kernels[0]):
            return None
        solved = real_roots(tuple(map(ring.expression, ring.by_powers(above, kernel))), self.outer)
        if solved is None:
            return None
        sign, roots = solved
        for level, times in roots:
            sign *= self._against(kernel, level) ** times
        return sign * self.sign(ring.expression(below))

    def _against(self, kernel: Expr, level: Expr) -> int:
        """The sign of kernel - level."""
        inner, outer = kernel.args[0], self.outer
        if isinstance(kernel, sympy.log):
            return self.sign(inner - sympy.exp(level))
        if isinstance(kernel, sympy.exp):
            return 1 if outer.sign(level) <= 0 else self.sign(inner - _logarithm(level))
        if isinstance(kernel, sympy.erfinv):
            return self.sign(inner - sympy.erf(level))
        if isinstance(kernel, sympy.erf):
            if outer.sign(level + 1) <= 0 or outer.sign(level - 1) >= 0:
                return -outer.sign(level)
            return self.sign(inner - sympy.erfinv(level))
        if kernel.exp.is_Rational:
            return 1 if outer.sign(level) < 0 else self.sign(inner - level ** (1 / kernel.exp))
        return 1 if outer.sign(level) <= 0 else self.sign(kernel.exp * sympy.log(inner) - _logarithm(level))


def sign_by_zeros(function: Expr, x: Symbol, numbers: Oracle, side: Callable[[Expr], int]) -> int:
    """The sign of a function with no other symbols, where `side` says how x compares with any given number."""

    def sign(oracle: Oracle) -> int | None:
        try:
            return oracle.sign(oracle.resolve(function))
        except Undefined:
            return None

    for cell in list(cells(sign, x, numbers)):
        if cell.high == oo or side(cell.high) < int(cell.is_point):
            if cell.value is not None:
                return cell.value
            break
    raise Undefined("a function has no value on part of its range")


def _is_invertible(kernel: Expr) -> bool:
    return bool(kernel.is_Pow or isinstance(kernel, sympy.exp | sympy.log | sympy.erf | sympy.erfinv))


def _logarithm(positive: Expr) -> Expr:
    parts = sympy.Mul.make_args(positive)
    exponentials = [part for part in parts if isinstance(part, sympy.exp) or part is sympy.E]
    rest = sympy.Mul(*(part for part in parts if part not in exponentials))
    return sympy.Add(sympy.log(rest), *(part.as_base_exp()[1] for part in exponentials))


def interval_formula(x: Symbol, low: Expr, high: Expr, closed: tuple[bool, bool] = (False, False)) -> Formula:
    if low == high:
        return compare(x, "==", low)
    above = [] if low == -oo else [compare(x, ">=" if closed[0] else ">", low)]
    below = [] if high == oo else [compare(x, "<=" if closed[1] else "<", high)]
    return sympy.And(*above, *below)


def runs(found: Iterable[Cell[T]], x: Symbol) -> list[tuple[Formula, Cell[T]]]:
    """Neighbouring cells with equal values joined, each run with the condition that describes it."""
    groups: list[list[Cell[T]]] = []
    for cell in found:
        if groups and groups[-1][0].value == cell.value:
            groups[-1].append(cell)
        else:
            groups.append([cell])
    ends = [(group[0], group[-1]) for group in groups]
    return [
        (interval_formula(x, a.low, b.high, (a.is_point, b.is_point)), Cell(a.low, b.high, a.value)) for a, b in ends
    ]
