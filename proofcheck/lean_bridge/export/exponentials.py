"""The library's lemmas about exp, log and varying powers. Each such term is a point (x, y) on the graph of exp."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, permutations, product
from math import floor
from typing import NamedTuple

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.tree import FALSE, ONE, ZERO, And, Compare, Node, Or, Product, Sum, call, minus
from proofcheck.lean_bridge.export.lemmas import Instance, instance
from proofcheck.lean_bridge.export.terms import Data, Terms, number

_SQUARINGS = (128, 512, 2048)
_FARTHEST = Fraction(25_000)  # beyond the log of any number within the limits


class _Point(NamedTuple):
    off: Node  # when the point is not on the graph
    x: Node
    y: Node
    proof: Callable[[], str]


def exponential_lemmas(terms: Terms, condition: Node) -> Iterator[Instance]:
    """Every instance that might imply the condition, the simplest first."""
    points: dict[Node, _Point] = {ONE: _Point(FALSE, ZERO, ONE, lambda: "(Fact.origin (R := R))")}
    for node in tree.walk(condition):
        points |= _points(terms, node)
        if isinstance(node, tree.Power) and rational_value(node.exponent) is None:
            b, e = node.base, node.exponent
            at_zero = Or((Compare("!=", b, ZERO), Compare("<=", e, ZERO), Compare("==", node, ZERO)))
            yield instance(terms, at_zero, "Fact.zero_power", b, e)
            yield instance(terms, Or((Compare("!=", e, ZERO), Compare("==", node, ONE))), "Fact.power_zero", b, e)
    for p in points.values():
        parabola = Sum((ONE, p.x, Product((tree.const(Fraction(1, 2)), tree.squared(p.x)))))
        yield _about("positive", [p], Compare("<", ZERO, p.y))
        yield _about("above_parabola", [p], Compare("<", p.x, ZERO), Compare("<=", parabola, p.y))
        yield _about("below_parabola", [p], Compare("<", ZERO, p.x), Compare("<=", p.y, parabola))
    for p, q in permutations(points.values(), 2):
        yield from _between(p, q)
    for p in points.values():
        yield from _numeric(p, condition)
    for (p, q), r in product(combinations_with_replacement(points.values(), 2), points.values()):
        joint = _Point(Or((p.off, q.off)), Sum((p.x, q.x)), Product((p.y, q.y)), _applied("product_point", [p, q]))
        yield from (*_between(joint, r), *_between(r, joint))


def _points(terms: Terms, node: Node) -> dict[Node, _Point]:
    def point(lemma: str, off: Node, x: Node, y: Node) -> _Point:
        return _Point(off, x, y, lambda: f"({terms.applied(f'Fact.{lemma}_point', node.children)})")

    match node:
        case tree.Call("exp", (x,)):
            return {node: point("exp", FALSE, x, node)}
        case tree.Call("log", (y,)):
            return {node: point("log", Compare("<=", y, ZERO), node, y)}
        case tree.Power(base, exponent) if rational_value(exponent) is None:
            own = point("power", Compare("<=", base, ZERO), Product((exponent, call("log", base))), node)
            return _points(terms, call("log", base)) | {node: own}
    return {}


def _applied(lemma: str, points: list[_Point], rest: str = "") -> Callable[[], str]:
    return lambda: f"(Fact.{lemma} {' '.join(point.proof() for point in points)}{rest})"


def _about(lemma: str, points: list[_Point], *alternatives: Node, rest: str = "") -> Instance:
    return Instance(Or((*(point.off for point in points), *alternatives)), _applied(lemma, points, rest))


def _between(p: _Point, q: _Point) -> Iterator[Instance]:
    tangent = Product((p.y, Sum((ONE, minus(q.x, p.x)))))
    same = And((Compare("==", p.x, q.x), Compare("==", p.y, q.y)))
    yield _about("tangent", [p, q], Compare("<=", tangent, q.y))
    yield _about("strict_tangent", [p, q], Compare("==", p.x, q.x), Compare("<", tangent, q.y))
    yield _about("one_to_one", [p, q], same, And((Compare("!=", p.x, q.x), Compare("!=", p.y, q.y))))


def _numeric(p: _Point, condition: Node) -> Iterator[Instance]:
    """Bounds on exp at a rational: the point's own x, or else the number that the condition compares x with."""
    x, y = rational_value(p.x), rational_value(p.y)
    comparisons = (node for node in tree.walk(condition) if isinstance(node, Compare) and node.left in (p.x, p.y))
    bounds = [bound for node in comparisons if (bound := rational_value(node.right)) is not None]
    for bound, k in product(bounds if (x is None) != (y is None) else (), _SQUARINGS):
        at = tree.Const(max(-_FARTHEST, min(bound if x is None else x, _FARTHEST)))
        low, inverse = _exp_below(at.value, k), _exp_below(-at.value, k)
        if x is None or bound <= low:
            least = tree.Const(low if x is None else bound)
            yield _about(
                "at_least", [p], Compare("<", p.x, at), Compare("<=", least, p.y), rest=_computed(k, at, least)
            )
        if inverse and (x is None or bound * inverse >= 1):
            most = tree.Const(1 / inverse if x is None else bound)
            yield _about("at_most", [p], Compare("<", at, p.x), Compare("<=", p.y, most), rest=_computed(k, at, most))


def _exp_below(a: Fraction, squarings: int) -> Fraction:
    """As `expBelow` in the library."""
    scale = 8**squarings
    value = max(0, floor((1 + a / 2**squarings) * scale))
    for _ in range(squarings):
        value = value**2 // scale
    return Fraction(value, scale)


def _computed(squarings: int, *numbers: Node) -> str:
    texts = []
    for value in numbers:
        number(data := Data(), value, {})
        texts.append(f"({data.source()})")
    return f" {squarings} {' '.join(texts)} (by decide +kernel)"
