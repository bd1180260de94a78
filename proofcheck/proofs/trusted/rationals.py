"""The witness checker's short cut: trees whose values are rational need no symbolic arithmetic."""

from collections.abc import Callable
from functools import reduce
from math import isqrt
from operator import add, mul
from typing import Any

from flint import fmpq, fmpq_mat

from proofcheck.language import tree
from proofcheck.language.tree import Node

Rational = Any  # an fmpq or, for a vector, an fmpq_mat with one row


class RationalEvaluator:
    """A value is None if it, or a part of it, is irrational, undefined, or of a kind that is not handled here."""

    def __init__(self, given: Callable[[Node], Any]) -> None:
        """`given` is the SymPy value of a name, the origin, f(x) or grad(f, x)."""
        self._given = given
        self._known: dict[Node, Rational | None] = {}

    def value(self, node: Node) -> Rational | None:
        known = self._known
        if node not in known:
            known[node] = self._value(node)
        return known[node]

    def _value(self, node: Node) -> Rational | None:
        kind = type(node)
        if kind is tree.Power and isinstance(base := node.children[0], tree.Call) and base.function == "norm":
            vector, exponent = self.value(base.arguments[0]), self.value(node.children[1])
            if vector is not None and exponent == 2:
                return _dot(vector, vector)
        if kind in (tree.Piecewise, tree.Compare):
            return None
        operands = node.children[1:] if kind is tree.Value or kind is tree.Gradient else node.children
        parts: list[Rational] = list(map(self.value, operands))
        for part in parts:
            if part is None:
                return None
        if kind is tree.Sum or kind is tree.Product:
            return reduce(add if kind is tree.Sum else mul, parts)
        match node:
            case tree.Negation():
                return -parts[0]
            case tree.Call("dot"):
                return _dot(*parts)
            case tree.Call("norm"):
                square = _dot(parts[0], parts[0])
                root = fmpq(isqrt(int(square.p)), isqrt(int(square.q)))
                return root if root * root == square else None
            case tree.Abbreviation():
                return parts[0]
            case tree.Const(value):
                return fmpq(value.numerator, value.denominator)
            case tree.Quotient() if parts[1]:
                return parts[0] * (1 / parts[1])
            case tree.Name() | tree.Origin() | tree.Value() | tree.Gradient():
                return _from_sympy(self._given(node))
        return None


def _dot(u: Rational, v: Rational) -> Rational:
    return (u * v.transpose())[0, 0]


def _from_sympy(value: Any) -> Rational | None:
    coordinates = value if isinstance(value, tuple) else (value,)
    if not all(x.is_Rational for x in coordinates):
        return None
    numbers = [fmpq(x.p, x.q) for x in coordinates]
    return fmpq_mat(1, len(numbers), numbers) if isinstance(value, tuple) else numbers[0]
