"""The expressions of a derivation as trees, the way a reader expects to see them."""

from typing import Any

import sympy

from proofcheck.language import tree
from proofcheck.language.number import Number
from proofcheck.language.symbolic import from_sympy
from proofcheck.language.tree import Node
from proofcheck.problems.exact.algebra import Point, compare, size, substitute
from proofcheck.problems.exact.numbers import approximately
from proofcheck.problems.exact.root import Root
from proofcheck.render.document import Inline

_LONGEST_NUMBER = 40  # characters, beyond which a decimal is easier to read


def is_inexact(value: Any) -> bool:
    return bool(value.has(Root, sympy.Float))


def number(value: Any) -> Number:
    if is_inexact(value):
        return Number(None, None if value.free_symbols else approximately(value))
    return Number.of(value)


def shown(value: Any) -> Node:
    """Numbers without a closed form appear as decimals."""
    if isinstance(value, tuple):
        return shown(value[0]) if len(value) == 1 else tree.Row(tuple(map(shown, value)))
    if isinstance(value, sympy.Piecewise):
        return tree.Piecewise(tuple(shown(v) for v, _ in value.args), tuple(condition(c) for _, c in value.args))
    if isinstance(value, sympy.Expr) and is_inexact(value) and not value.free_symbols:
        return _decimal(value)
    return from_sympy(substitute(value, {x: sympy.Function(_digits(x))() for x in value.atoms(Root, sympy.Float)}))


def _digits(value: Any) -> str:
    return f"{approximately(value):.6g}".replace("-", "−")


def _decimal(value: Any) -> Node:
    return tree.call(_digits(value))


def condition(formula: Any) -> Node:
    """With the two bounds on a symbol joined, as in 0 <= x < 1."""
    if isinstance(formula, sympy.Or):
        return tree.any_of(map(condition, sympy.ordered(formula.args)))
    if not isinstance(formula, sympy.And):
        return shown(formula)
    parts = list(sympy.ordered(formula.args))
    found: list[Node] = []
    for low in [part for part in parts if isinstance(part, sympy.Gt | sympy.Ge)]:
        high = next((part for part in parts if isinstance(part, sympy.Lt | sympy.Le) and part.lhs == low.lhs), None)
        if high is not None and high.rhs == low.rhs and high.rel_op + low.rel_op == "<=>=":
            parts = [*(part for part in parts if part not in (low, high)), compare(low.lhs, "==", low.rhs)]
        elif high is not None:
            parts = [part for part in parts if part not in (low, high)]
            found.append(
                tree.And((tree.Compare(low.rel_op.replace(">", "<"), shown(low.rhs), shown(low.lhs)), shown(high)))
            )
    found += map(condition, parts)
    return found[0] if len(found) == 1 else tree.And(tuple(found))


def point(values: Point) -> list[Inline]:
    """With decimals beside it where they help, or in its place where it is too long to read."""
    if any(value.free_symbols for value in values) or all(value.is_Rational and value.q <= 100 for value in values):
        return [shown(values)]
    decimals = tuple(map(_decimal, values))
    rounded = decimals[0] if len(values) == 1 else tree.Row(decimals)
    if any(is_inexact(value) or size(value) > 16 or len(str(value)) > _LONGEST_NUMBER for value in values):
        return ["about ", rounded]
    return [shown(values), " ≈ ", rounded]


def equation(left: Node, right: Any) -> Node:
    return tree.Compare("==", left, right if isinstance(right, Node) else shown(right))
