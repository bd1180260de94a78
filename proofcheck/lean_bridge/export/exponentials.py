"""The library's lemmas about exp, log and varying powers. Each such term is a point (x, y) on the graph of exp."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, permutations, product
from typing import NamedTuple

from proofcheck.language import tree
from proofcheck.language.folding import algebraic_exponent
from proofcheck.language.tree import FALSE, ONE, ZERO, And, Compare, Node, Or, Product, Sum, call, minus
from proofcheck.lean_bridge.export.balls import enclosure
from proofcheck.lean_bridge.export.lemmas import Instance, instance
from proofcheck.lean_bridge.export.terms import Terms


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
        if isinstance(node, tree.Power) and algebraic_exponent(node.exponent) is None:
            b, e = node.base, node.exponent
            at_zero = Or((Compare("!=", b, ZERO), Compare("<=", e, ZERO), Compare("==", node, ZERO)))
            yield instance(terms, at_zero, "Fact.zero_power", b, e)
            yield instance(terms, Or((Compare("!=", e, ZERO), Compare("==", node, ONE))), "Fact.power_zero", b, e)
    for p in points.values():
        parabola = Sum((ONE, _added(p.x), Product((tree.const(Fraction(1, 2)), tree.squared(p.x)))))
        yield _about("positive", [p], Compare("<", ZERO, p.y))
        yield _about("above_parabola", [p], Compare("<", p.x, ZERO), Compare("<=", parabola, p.y))
        yield _about("below_parabola", [p], Compare("<", ZERO, p.x), Compare("<=", p.y, parabola))
    for p, q in permutations(points.values(), 2):
        yield from _between(p, q)
    constants = (node for node in points if node is not ONE and not tree.names_in(node))
    yield from filter(None, map(enclosure, constants))
    for (p, q), r in product(combinations_with_replacement(points.values(), 2), points.values()):
        joint = _Point(
            Or((p.off, q.off)), Sum((p.x, _added(q.x))), Product((p.y, q.y)), _applied("product_point", [p, q])
        )
        yield from (*_between(joint, r), *_between(r, joint))


def _points(terms: Terms, node: Node) -> dict[Node, _Point]:
    def point(lemma: str, off: Node, x: Node, y: Node) -> _Point:
        return _Point(off, x, y, lambda: f"({terms.applied(f'Fact.{lemma}_point', node.children)})")

    match node:
        case tree.Call("exp", (x,)):
            return {node: point("exp", FALSE, x, node)}
        case tree.Call("log", (y,)):
            return {node: point("log", Compare("<=", y, ZERO), node, y)}
        case tree.Power(base, exponent) if algebraic_exponent(exponent) is None:
            own = point("power", Compare("<=", base, ZERO), Product((exponent, call("log", base))), node)
            return _points(terms, call("log", base)) | {node: own}
    return {}


def _applied(lemma: str, points: list[_Point]) -> Callable[[], str]:
    return lambda: f"(Fact.{lemma} {' '.join(point.proof() for point in points)})"


def _about(lemma: str, points: list[_Point], *alternatives: Node) -> Instance:
    return Instance(Or((*(point.off for point in points), *alternatives)), _applied(lemma, points))


def _between(p: _Point, q: _Point) -> Iterator[Instance]:
    tangent = Product((p.y, Sum((ONE, minus(q.x, p.x)))))
    same = And((Compare("==", p.x, q.x), Compare("==", p.y, q.y)))
    yield _about("tangent", [p, q], Compare("<=", tangent, q.y))
    yield _about("strict_tangent", [p, q], Compare("==", p.x, q.x), Compare("<", tangent, q.y))
    yield _about("one_to_one", [p, q], same, And((Compare("!=", p.x, q.x), Compare("!=", p.y, q.y))))


def _added(term: Node) -> Node:
    """A lemma's `a + x` stays an addition even if x is a negation."""
    return Product((term,))
