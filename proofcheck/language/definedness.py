"""Where a tree is defined. Both engines trust this, since both give 1/0 some value."""

from functools import lru_cache

from proofcheck.language.folding import rational_value, truth_value
from proofcheck.language.tree import (
    FALSE,
    TRUE,
    ZERO,
    And,
    Call,
    Compare,
    Node,
    Or,
    Piecewise,
    Power,
    Quotient,
    all_of,
    any_of,
    is_call,
    negated,
    walk,
)


@lru_cache(maxsize=50_000)
def defined(node: Node, surely: bool = True) -> Node:
    """The condition under which the tree has a value. `Piecewise`, `and` and `or` guard from the left.

    A negative base with a varying exponent has a value only at integers, which no condition here can say.
    With `surely`, for claims, the result implies definedness; without, for assumptions, it follows from it.
    """
    if isinstance(node, And | Or):
        rest: Node = TRUE
        for part in reversed(node.parts):
            decides = negated(part) if isinstance(node, And) else part
            rest = all_of([defined(part, surely), any_of([decides, rest])])
        return rest
    if isinstance(node, Piecewise):
        rest = FALSE
        for value, condition in zip(reversed(node.values), reversed(node.conditions), strict=True):
            when_true = any_of([negated(condition), defined(value, surely)])
            rest = all_of([defined(condition, surely), when_true, any_of([condition, rest])])
        return rest
    parts = [*[defined(child, surely) for child in node.children], _own_condition(node, surely)]
    return TRUE if parts.count(TRUE) == len(parts) else all_of(parts)


def defined_under_means(node: Node) -> Node:
    """What every sample must meet for the means in the tree to have values, whatever guards them."""
    means = [part for part in walk(node) if is_call(part, "mean")]
    return all_of(condition for mean in means if (condition := defined(mean)).random)


def _own_condition(node: Node, surely: bool) -> Node:
    match node:
        case Quotient(_, denominator):
            return _against_zero(denominator, "!=")
        case Call("sqrt", (radicand,)):
            return _against_zero(radicand, ">=")
        case Call("log", (argument,)):
            return _against_zero(argument, ">")
        case Power(base, exponent):
            power = rational_value(exponent)
            if power is None:
                no_pole = any_of([_against_zero(base, "!="), _against_zero(exponent, ">=")])
                return all_of([_against_zero(base, ">=") if surely else TRUE, no_pole])
            if power.denominator > 1:
                return _against_zero(base, ">=" if power > 0 else ">")
            return TRUE if power >= 0 else _against_zero(base, "!=")
    return TRUE


def _against_zero(node: Node, relation: str) -> Node:
    condition = Compare(relation, node, ZERO)
    return {True: TRUE, False: FALSE, None: condition}[truth_value(condition)]
