"""A proved upper bound on a function over a box, by branch and bound in outward-rounded interval arithmetic."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr, Rational, Symbol

Array = NDArray[np.float64]
Interval = tuple[Array, Array]

TOLERANCE = 1e-9
MAX_WORK = 4_000_000  # boxes times operations on each
MAX_ROUNDS = 200
_SLACK = 1e-14  # Relative widening after each operation: far more than the few ulps that exp, log and pow can be off.
_TINY = 1e-300
_INCREASING: dict[type, Callable[[Array], Array]] = {
    sympy.exp: np.exp,
    sympy.log: np.log,
    sympy.erf: np.vectorize(math.erf),
}


@dataclass(frozen=True)
class Enclosure:
    """The function is at most `upper` on the unit cube, and near its largest at `best`.

    Where `peaks` is not empty, the maximum is proved to lie at one of those points.
    """

    upper: float
    best: tuple[Rational, ...]
    peaks: tuple[tuple[Rational, ...], ...]


def _outward(low: Array, high: Array) -> Interval:
    low, high = low - (abs(low) * _SLACK + _TINY), high + (abs(high) * _SLACK + _TINY)
    return np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)


def _sum(a: Interval, b: Interval) -> Interval:
    return _outward(a[0] + b[0], a[1] + b[1])


def _product(a: Interval, b: Interval) -> Interval:
    corners = [x * y for x in a for y in b]
    return _outward(reduce(np.minimum, corners), reduce(np.maximum, corners))


def _magnitude(a: Interval) -> Interval:
    return np.maximum(np.maximum(a[0], -a[1]), 0), np.maximum(-a[0], a[1])


def _power(base: Interval, exponent: Rational) -> Interval:
    if exponent < 0:
        low, high = _power(base, -exponent)
        pole = (low <= 0) & (high >= 0)
        return _outward(np.where(pole, -np.inf, 1 / high), np.where(pole, np.inf, 1 / low))
    if exponent.is_even:
        base = _magnitude(base)
    elif not exponent.is_integer:
        base = np.maximum(base[0], 0), np.maximum(base[1], 0)
    return _outward(base[0] ** float(exponent), base[1] ** float(exponent))


def _enclose(expr: Expr, known: dict[Expr, Interval]) -> Interval:
    """The range of `expr`, given those of its symbols. An operation that is not covered has the whole line."""
    if expr in known:
        return known[expr]
    parts = [_enclose(part, known) for part in expr.args if isinstance(part, Expr)]
    if expr.is_Rational or expr.is_NumberSymbol:
        value = np.array(float(expr))
        result = _outward(value, value)
    elif expr.is_Add or expr.is_Mul:
        result = reduce(_sum if expr.is_Add else _product, parts)
    elif expr.is_Pow and expr.exp.is_Rational:
        result = _power(parts[0], expr.exp)
    elif expr.func in _INCREASING:
        result = _outward(*map(_INCREASING[expr.func], parts[0]))
    elif isinstance(expr, sympy.Abs):
        result = _magnitude(parts[0])
    else:
        result = np.array(-np.inf), np.array(np.inf)
    known[expr] = result
    return result


def maximize(expr: Expr, variables: Sequence[Symbol], constraints: Sequence[Expr]) -> Enclosure:
    """Enclose the maximum of a smooth `expr` over the points of the unit cube where every constraint is >= 0."""
    gradient = [expr.diff(variable) for variable in variables]

    def ranges(exprs: Sequence[Expr], low: Array, high: Array) -> Interval:
        known = {variable: (low[i], high[i]) for i, variable in enumerate(variables)}
        found = np.empty((2, len(exprs), low.shape[1]))
        for i, each in enumerate(exprs):
            found[0, i], found[1, i] = _enclose(each, known)
        return found[0], found[1]

    low, high = np.zeros((len(variables), 1)), np.ones((len(variables), 1))
    reached, best = -np.inf, low[:, 0] + 0.5
    work, operations = 0, len(set(sympy.preorder_traversal(sympy.Tuple(expr, *gradient))))
    with np.errstate(all="ignore"):
        for _ in range(MAX_ROUNDS):
            least, most = ranges(constraints, low, high)
            inside, outside = (least >= 0).all(axis=0), (most < 0).any(axis=0)
            # Where the function is monotone in a variable, its maximum over the box lies on one face.
            slopes = ranges(gradient, low, high)
            low, high = np.where(inside & (slopes[0] > 0), high, low), np.where(inside & (slopes[1] < 0), low, high)
            middle = (low + high) / 2
            centre = ranges([expr], middle, middle)
            feasible = (ranges(constraints, middle, middle)[0] >= 0).all(axis=0)
            values = np.where(feasible, centre[0][0], -np.inf)
            if values.max() > reached:
                reached, best = values.max(), middle[:, values.argmax()]
            radius = np.maximum(high - middle, middle - low)
            swing = np.where(radius > 0, _magnitude(slopes)[1] * radius, 0)
            by_slope = _sum((centre[0][0], centre[1][0]), _outward(-swing.sum(axis=0), swing.sum(axis=0)))[1]
            uppers = np.minimum(ranges([expr], low, high)[1][0], by_slope)
            keep = ~outside & (uppers >= reached)
            low, high, middle, swing, uppers = (
                low[:, keep],
                high[:, keep],
                middle[:, keep],
                swing[:, keep],
                uppers[keep],
            )
            split = (low < high).any(axis=0) & ~(uppers <= reached + TOLERANCE * abs(reached) + 1e-13)
            work += split.size * operations
            if not split.any() or work > MAX_WORK:
                break
            urgency = np.where(np.isfinite(swing).all(axis=0) & np.asarray(inside)[keep], swing, high - low)
            axis = (np.arange(len(variables))[:, None] == urgency.argmax(axis=0)) & split
            low, high = (
                np.hstack([low, np.where(axis, middle, low)[:, split]]),
                np.hstack([np.where(axis, middle, high), high[:, split]]),
            )
    peaks = sorted({tuple(map(Rational, point)) for point in low.T}) if (low == high).all() else []
    return Enclosure(float(uppers.max(initial=-np.inf)), tuple(map(Rational, best)), tuple(peaks))
