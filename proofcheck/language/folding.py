"""The exact value of a tree that holds only rational arithmetic."""

from fractions import Fraction
from math import prod
from weakref import WeakKeyDictionary

from proofcheck.language.tree import (
    SIGNS,
    Abbreviation,
    And,
    Call,
    Compare,
    Const,
    Negation,
    Node,
    Or,
    Power,
    Product,
    Quotient,
    Sum,
)

_HIGHEST_ROOT = 100
_KNOWN: WeakKeyDictionary[Node, Fraction | None] = WeakKeyDictionary()


def rational_value(node: Node) -> Fraction | None:
    """None if the tree has a free name, is undefined, or needs more than rational arithmetic."""
    if node.has_names:
        return None
    if node not in _KNOWN:
        values = [value for child in node.children if (value := rational_value(child)) is not None]
        _KNOWN[node] = _fold(node, values) if len(values) == len(node.children) else None
    return _KNOWN[node]


def _fold(node: Node, values: list[Fraction]) -> Fraction | None:
    match node:
        case Const(value):
            return value
        case Abbreviation():
            return values[0]
        case Negation():
            return -values[0]
        case Sum():
            return sum(values, Fraction(0))
        case Product():
            return prod(values, start=Fraction(1))
        case Quotient() if values[1]:
            return values[0] / values[1]
        case Power() if values[1].denominator == 1 and (values[0] or values[1] >= 0):
            return values[0] ** values[1].numerator
        case Call("abs"):
            return abs(values[0])
        case Call("min"):
            return min(values)
        case Call("max"):
            return max(values)
    return None


def algebraic_exponent(exponent: Node) -> Fraction | None:
    """Its value, if the power is a root of low enough degree to be treated by algebra."""
    value = rational_value(exponent)
    return value if value is not None and value.denominator <= _HIGHEST_ROOT else None


def truth_value(condition: Node) -> bool | None:
    """Whether a condition holds, if rational arithmetic alone can tell. `and` and `or` guard from the left."""
    if isinstance(condition, And | Or):
        neutral = isinstance(condition, And)
        return next((truth for truth in map(truth_value, condition.parts) if truth is not neutral), neutral)
    assert isinstance(condition, Compare)
    left, right = rational_value(condition.left), rational_value(condition.right)
    if left is None or right is None:
        return None
    return (left > right) - (left < right) in SIGNS[condition.relation]
