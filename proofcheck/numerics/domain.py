"""The set of allowed models: intervals on the line, and otherwise a union of boxes cut by constraints."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from math import inf, prod

import numpy as np

from proofcheck.language import tree
from proofcheck.language.errors import Place
from proofcheck.language.tree import ZERO, Compare, Name, Node, call
from proofcheck.numerics import shapes
from proofcheck.numerics.program import Array, Columns, Derivatives, evaluate
from proofcheck.numerics.roots import Curve, crossings, spread, tidy
from proofcheck.numerics.smoothing import rounded

MAX_PIECES = 1024
_REACH = 1e300


def holds(condition: Node, columns: Columns, slack: float) -> bool:
    """Whether a condition holds, if sides within the relative `slack` of each other count as equal."""
    if not isinstance(condition, Compare):
        parts = (holds(part, columns, slack) for part in condition.children)
        return all(parts) if isinstance(condition, tree.And) else any(parts)
    left, right = (float(evaluate(side, columns)) for side in condition.children)
    size = max(abs(left), abs(right), *(min(1.0, abs(value)) for value in columns.values()), 0.0)
    gap = 0.0 if abs(left - right) <= slack * size < inf else left - right
    return bool(np.sign(gap) in tree.SIGNS[condition.relation])


def zeros_along(gaps: Sequence[Node], name: Name, rows: Columns, count: int, grid: Array) -> Array:
    """Where the gaps change sign as one name moves, in any of `count` rows of values for the other names."""

    def curve(gap: Node) -> Curve:
        return lambda at, x: evaluate(gap, {key: c[at] if np.ndim(c) else c for key, c in rows.items()} | {name: x})

    levels = ((gap, shapes.degrees(gap, [name])[gap]) for gap in gaps)
    found = crossings([(curve(gap), level == 1) for gap, level in levels if level], grid, count)
    return np.unique(found[found < grid[-1]])


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


@dataclass(frozen=True)
class Piece:
    """A closed box, with a penalty that vanishes just where the other constraints hold."""

    low: Array
    high: Array
    penalty: Node | None
    is_convex: bool


class Domain:
    def __init__(self, condition: Node, model: tuple[Name, ...], place: Place) -> None:
        self.condition, self.model, self.place = condition, model, place

    def __contains__(self, point: Sequence[float] | Array) -> bool:
        columns = dict(zip(self.model, np.asarray(point, dtype=float), strict=True))
        return holds(self.condition, columns, 1e-14 if len(self.model) == 1 else 1e-9)

    def empty(self) -> Exception:
        return self.place.error("no model was found that meets these conditions. Check them.")

    @cached_property
    def intervals(self) -> list[Interval]:
        """The closures of the parts of a domain on the line."""
        gaps = [node.children[-1] for node in tree.walk(self.condition) if isinstance(node, tree.Call | tree.Quotient)]
        grid = np.concatenate([[-_REACH], spread(-inf, inf, 3000), [_REACH]])
        zeros = zeros_along(gaps + shapes.switches(self.condition), self.model[0], {}, 1, grid)
        cuts = sorted({self._exact(x) for x in zeros})
        found: list[Interval] = []
        for low, high in pairwise([-inf, *cuts, inf]):
            if [_inside(low, high)] in self:
                found.append(Interval(found.pop().low if found and found[-1].high == low else low, high))
            elif high < inf and [high] in self:
                found.append(Interval(high, high))
        if not found:
            raise self.empty()
        return found

    def _exact(self, x: float) -> float:
        """The number in the condition that x is meant to be, if there is one."""
        written = (float(evaluate(node, {})) for node in tree.walk(self.condition) if isinstance(node, tree.Const))
        return next((y for c in written for y in (c, -c) if abs(y - x) <= 1e-15 * abs(x)), tidy(x)) + 0.0

    @cached_property
    def pieces(self) -> list[Piece]:
        pieces = (self._piece(comparisons) for comparisons in self._alternatives(self.condition))
        return [piece for piece in pieces if np.all(piece.low <= piece.high)]

    def _alternatives(self, condition: Node) -> list[list[Compare]]:
        match condition:
            case Compare("<=" | "<" as relation, tree.Call("abs" | "max" as function, parts), tree.Const() as bound):
                sides = parts if function == "max" else (parts[0], tree.Negation(parts[0]))
                return self._alternatives(tree.And(tuple(Compare(relation, side, bound) for side in sides)))
            case Compare():
                return [[] if condition.relation == "!=" else [condition]]
        options = [self._alternatives(part) for part in condition.children]
        if (prod if isinstance(condition, tree.And) else sum)([len(option) for option in options]) > MAX_PIECES:
            raise self.place.error(f"this is a union of more than {MAX_PIECES:,} parts, which is the limit.")
        if isinstance(condition, tree.Or):
            return [choice for option in options for choice in option]
        return [[comparison for choice in choices for comparison in choice] for choices in product(*options)]

    def _piece(self, comparisons: list[Compare]) -> Piece:
        low, high = np.full(len(self.model), -inf), np.full(len(self.model), inf)
        squares, is_convex = [], True
        for comparison in comparisons:
            left, right = comparison.children
            gap = tree.minus(right, left) if ">" in comparison.relation else tree.minus(left, right)
            is_equation, is_linear = comparison.relation == "==", shapes.degrees(gap, self.model)[gap] <= 1
            at_zero = Derivatives(gap, self.model, dict.fromkeys(self.model, np.float64(0)))
            if is_linear and np.count_nonzero(at_zero.gradient) == 1:
                (index,) = np.flatnonzero(at_zero.gradient)
                bound = -at_zero.value / at_zero.gradient[index] + 0.0
                if is_equation or at_zero.gradient[index] > 0:
                    high[index] = min(high[index], bound)
                if is_equation or at_zero.gradient[index] < 0:
                    low[index] = max(low[index], bound)
                continue
            is_convex &= is_linear or (not is_equation and shapes.is_convex(gap, self.model))
            gap = tree.times(tree.const(_unit(gap, self.model)), rounded(gap, self.model))
            squares.append(tree.squared(gap if is_equation else call("max", gap, ZERO)))
        return Piece(low, high, tree.plus(*squares) if squares else None, is_convex)


def _inside(low: float, high: float) -> float:
    if low == -inf:
        return 0.0 if high == inf else high - abs(high) - 1
    return low + abs(low) + 1 if high == inf else (low + high) / 2


def _unit(gap: Node, model: tuple[Name, ...]) -> Fraction:
    """A factor that gives a constraint slope 1 where Newton's method meets its boundary."""
    point, size = 1 + np.cos(np.arange(len(model))) / 3, 1.0
    for _ in range(100):
        here = Derivatives(gap, model, dict(zip(model, point, strict=True)))
        gradient = np.array(here.gradient, dtype=float)
        if not 0 < np.linalg.norm(gradient) < inf or not np.isfinite(here.value):
            break
        size = float(np.linalg.norm(gradient))
        if abs(here.value) <= 1e-6 * size * np.abs(point).max():
            break
        point = point - here.value / size * gradient / size
    return 1 / Fraction(size)
