"""Multiplying out what stands under a mean, so that the mean can be taken term by term."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.tree import ONE, Node, Sort

_HIGHEST_POWER = 6


class Part(NamedTuple):
    """fixed · the product of varying, times the vector if there is one."""

    fixed: Node
    varying: tuple[Node, ...] = ()
    vector: Node | None = None


def expand(node: Node) -> list[Part]:
    """Parts that add up to the tree. In a varying inner product, a side that is not random stands first."""
    match node:
        case _ if not node.random:
            return [Part(node) if node.sort is Sort.SCALAR else Part(ONE, (), node)]
        case tree.Abbreviation(_, body):
            return expand(body)
        case tree.Negation(operand):
            return _product([[Part(tree.const(-1))], expand(operand)])
        case tree.Sum(terms):
            return [part for term in terms for part in expand(term)]
        case tree.Product(factors):
            return _product(map(expand, factors))
        case tree.Quotient(numerator, denominator) if numerator is not ONE:
            return _product([expand(numerator), expand(tree.Quotient(ONE, denominator))])
        case tree.Power(tree.Call("norm", (v,)), exponent) if rational_value(exponent) == 2:
            return expand(tree.call("dot", v, v))
        case tree.Power(base, exponent) if (power := rational_value(exponent)) in range(_HIGHEST_POWER + 1):
            return _product([expand(base)] * int(power or 0))
        case tree.Call("dot", (u, v)):
            return [_inner(a, b) for a in expand(u) for b in expand(v)]
    return [Part(ONE, (node,)) if node.sort is Sort.SCALAR else Part(ONE, (), node)]


def _product(factors: Iterable[list[Part]]) -> list[Part]:
    products = [
        Part(
            tree.times(*(part.fixed for part in parts)),
            tuple(factor for part in parts for factor in part.varying),
            next((part.vector for part in parts if part.vector), None),
        )
        for parts in product(*factors)
    ]
    return [part for whole in products for part in _without_squared_norms(whole)]


def _without_squared_norms(part: Part) -> list[Part]:
    for factor in part.varying:
        if isinstance(factor, tree.Call) and factor.function == "norm" and part.varying.count(factor) > 1:
            rest = list(part.varying)
            rest.remove(factor)
            rest.remove(factor)
            return _product([[part._replace(varying=tuple(rest))], expand(tree.squared(factor))])
    return [part]


def _inner(a: Part, b: Part) -> Part:
    assert a.vector and b.vector
    inner = tree.call("dot", *sorted((a.vector, b.vector), key=lambda vector: vector.random))
    fixed, varying = tree.times(a.fixed, b.fixed), a.varying + b.varying
    return Part(fixed, (*varying, inner)) if inner.random else Part(tree.times(fixed, inner), varying)
