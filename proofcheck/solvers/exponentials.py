"""True facts about the exp, log and varying powers in some trees, for engines that know only polynomials.

Each such term names a point (x, y) on the graph of exp: exp(a) is (a, exp(a)), log(a) is (log(a), a), and b^e is
(e·log(b), b^e). The facts say that the graph is positive, increasing and convex, and turns sums into products.
"""

from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations
from typing import NamedTuple

import sympy
from flint import arb

from proofcheck.language.definedness import defined
from proofcheck.language.folding import algebraic_exponent, rational_value, truth_value
from proofcheck.language.symbolic import to_sympy
from proofcheck.language.tree import (
    ONE,
    TRUE,
    ZERO,
    Call,
    Compare,
    Const,
    Node,
    Piecewise,
    Power,
    Value,
    all_of,
    any_of,
    call,
    const,
    minus,
    names_in,
    negated,
    plus,
    scalar,
    squared,
    substitute,
    times,
    walk,
)
from proofcheck.solvers.signs import enclose

_MOST_POINTS_TO_PAIR = 8
_MOST_POINTS_TO_ADD = 6
_LARGEST_ANCHOR = 200


class _Point(NamedTuple):
    x: Node
    y: Node
    exists: Node


def is_transcendental(node: Node) -> bool:
    if isinstance(node, Power):
        return algebraic_exponent(node.exponent) is None
    return isinstance(node, Call) and node.function in ("exp", "log", "pi", "erf")


def exponential_facts(*roots: Node) -> list[Node]:
    terms = [node for node in walk(*roots) if is_transcendental(node)]
    facts = [fact for term in terms for fact in _own_facts(term)]
    points = list(dict.fromkeys(point for term in terms for point in _points(term)))
    origin = _Point(ZERO, ONE, TRUE)
    for point in points:
        quadratic = plus(ONE, point.x, times(const(Fraction(1, 2)), squared(point.x)))
        facts.append(_given([point], Compare(">", point.y, ZERO)))
        facts.append(_given([point], Compare("<", point.x, ZERO), Compare(">=", point.y, quadratic)))
        facts.append(_given([point], Compare(">", point.x, ZERO), Compare("<=", point.y, quadratic)))
    pairs = list(combinations(points, 2)) if len(points) <= _MOST_POINTS_TO_PAIR else []
    for pair in [*((origin, point) for point in points), *pairs]:
        for p, q in permutations(pair):
            tangent = times(p.y, plus(ONE, minus(q.x, p.x)))
            facts.append(_given([p, q], Compare(">=", q.y, tangent)))
            facts.append(_given([p, q], Compare("==", p.x, q.x), Compare(">", q.y, tangent)))
    if len(points) <= _MOST_POINTS_TO_ADD:
        for p, q in combinations_with_replacement(points, 2):
            for r in (r for r in [origin, *points] if r not in (p, q)):
                added, multiplied = (plus(p.x, q.x), r.x), (times(p.y, q.y), r.y)
                if _identical(*added) or _identical(*multiplied):
                    both = all_of([Compare("==", *added), Compare("==", *multiplied)])
                    facts.append(_given([p, q, r], both))
                elif r is origin and p is not q:
                    total, joint = added[0], multiplied[0]
                    facts.append(_given([p, q], Compare(">=", joint, plus(ONE, total))))
                    facts.append(_given([p, q], Compare("<=", times(joint, minus(ONE, total)), ONE)))
    return list(dict.fromkeys(facts))


def _points(term: Node) -> list[_Point]:
    match term:
        case Call("exp", (x,)):
            return [_Point(x, term, defined(term))]
        case Call("log", (y,)):
            return [_Point(term, y, defined(term))]
        case Power(base, exponent):
            logarithm = call("log", base)
            exists = all_of([defined(logarithm), defined(exponent)])
            return [*_points(logarithm), _Point(times(exponent, logarithm), term, exists)]
    return []


def _given(points: list[_Point], *alternatives: Node) -> Node:
    return any_of([negated(all_of(point.exists for point in points)), *alternatives])


def _identical(left: Node, right: Node) -> bool:
    """Whether the sides agree as rational functions of their other parts, wherever they are defined."""
    whole = minus(left, right)
    opaque = {node: scalar(f"#{index}") for index, node in enumerate(walk(whole)) if _is_opaque(node)}
    difference = to_sympy(substitute(whole, opaque))
    return bool(sympy.expand(sympy.numer(sympy.together(difference))) == 0)


def _is_opaque(node: Node) -> bool:
    if isinstance(node, Power):
        power = rational_value(node.exponent)
        return power is None or power.denominator > 1
    return isinstance(node, Call | Piecewise | Value)


def _own_facts(term: Node) -> list[Node]:
    facts: list[Node] = []
    if isinstance(term, Power):
        at_zero = Compare("!=", term.base, ZERO)
        facts.append(any_of([at_zero, Compare("<=", term.exponent, ZERO), Compare("==", term, ZERO)]))
        facts.append(any_of([Compare("!=", term.exponent, ZERO), Compare("==", term, ONE)]))
    if isinstance(term, Call) and term.function == "erf":
        facts += [Compare("<", const(-1), term), Compare("<", term, ONE)]
    if not names_in(term) and (ball := _enclosed(term)).is_finite() and abs(ball) < 10**100:
        scaled = ball * 10**15
        low, high = (int(end.unique_fmpz()) for end in (scaled.lower().floor(), scaled.upper().ceil()))
        facts += [Compare(">=", term, Const(Fraction(low, 10**15))), Compare("<=", term, Const(Fraction(high, 10**15)))]
    return [any_of([negated(defined(term)), fact]) for fact in facts]


def _enclosed(constant: Node) -> arb:
    try:
        return enclose(to_sympy(constant))
    except (TypeError, ValueError):  # SymPy refuses to compare what has no real value, such as 1/0.
        return arb("nan")


def facts_near(term: Node, arguments: list[sympy.Expr]) -> list[Node]:
    """Facts that tie an exp, log or power to its value at rational arguments close to the given ones."""
    close = [a if a.is_Rational else sympy.Rational(str(a.evalf(12))) for a in arguments]
    anchor = substitute(term, {child: Const(Fraction(c.p, c.q)) for child, c in zip(term.children, close, strict=True)})
    if truth_value(defined(anchor)) is not True or any(abs(c) > _LARGEST_ANCHOR for c in close):
        return []
    same = all_of(Compare("==", *pair) for pair in zip(term.children, anchor.children, strict=True))
    return [
        *exponential_facts(term, anchor),
        any_of([negated(defined(term)), negated(same), Compare("==", term, anchor)]),
    ]
