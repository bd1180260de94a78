"""The witness checker. Only `check_witness` returning can make a step refuted. It evaluates the user's own trees."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.notation import pretty
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Node, Sort
from proofcheck.proofs.trusted.kernel import Rejected
from proofcheck.proofs.trusted.rationals import RationalEvaluator
from proofcheck.proofs.trusted.samples import written_out
from proofcheck.solvers.signs import sign

Exact = Any  # a real SymPy constant or, for a vector, a tuple of them


@dataclass(frozen=True)
class Witness:
    """Values for the names, f(x) and grad(f, x) of a written-out step. What is left out is zero."""

    dimension: int
    values: Mapping[Node, Exact]
    weights: tuple[Fraction, ...] = (Fraction(1),)  # of the samples


class Undefined(Exception):
    """The tree has no value here. The message says why."""


def check_witness(proof: Proof, premises: Mapping[str, Node], claim: Node, witness: Witness) -> str | None:
    """Return only if the witness meets every hypothesis and breaks the claim: why it is undefined, if it is."""
    if min(witness.weights) <= 0 or sum(witness.weights) != 1:
        raise Rejected("the weights are not probabilities")
    sequent = written_out(proof, premises, claim, [tree.Const(weight) for weight in witness.weights])
    evaluator = Evaluator(witness)
    for fact in sequent.facts:
        try:
            if not evaluator.holds(fact.guarded):
                raise Rejected(f"the witness breaks `{fact.name}`")
        except Undefined:
            raise Rejected(f"`{fact.name}` is undefined at the witness") from None
    try:
        if evaluator.holds(sequent.claim):
            raise Rejected("the witness meets the claim")
    except Undefined as reason:
        return str(reason)
    return None


class Evaluator:
    """Exact values of trees that have nothing random in them."""

    def __init__(self, witness: Witness) -> None:
        self.witness = witness
        self._known: dict[Node, Exact] = {}
        self._rational = RationalEvaluator(self._given).value

    def holds(self, condition: Node) -> bool:
        if isinstance(condition, tree.And | tree.Or):
            return (all if isinstance(condition, tree.And) else any)(map(self.holds, condition.parts))
        assert isinstance(condition, tree.Compare)
        left, right = self._rational(condition.left), self._rational(condition.right)
        if isinstance(left, fmpq) and isinstance(right, fmpq):
            return (left > right) - (left < right) in tree.SIGNS[condition.relation]
        difference = self.value(tree.minus(condition.left, condition.right))
        if condition.left.sort is Sort.VECTOR:
            return any(map(_sign, difference)) == (condition.relation == "!=")
        return _sign(difference) in tree.SIGNS[condition.relation]

    def value(self, node: Node) -> Exact:
        if node not in self._known:
            self._known[node] = self._value(node)
        return self._known[node]

    def _value(self, node: Node) -> Exact:
        if (rational := self._rational(node)) is not None:
            return _to_sympy(rational) if node.sort is Sort.SCALAR else tuple(map(_to_sympy, rational.entries()))
        match node:
            case tree.Name() | tree.Origin():
                return self._given(node)
            case tree.Value(_, point) | tree.Gradient(_, point):
                self.value(point)
                return self._given(node)
            case tree.Piecewise(values, conditions):
                for branch, condition in zip(values, conditions, strict=True):
                    if self.holds(condition):
                        return self.value(branch)
                raise Undefined("no branch of a Piecewise applies")
            case tree.Power(tree.Call("norm", (v,)), exponent) if rational_value(exponent) == 2:
                return self.value(tree.call("dot", v, v))
            case tree.Call("norm", (v,)):
                return _power(node, self.value(tree.call("dot", v, v)), sympy.S.Half)
        parts = [self.value(child) for child in node.children]
        if node.sort is Sort.SCALAR:
            return _apply(node, parts)
        columns = (part if isinstance(part, tuple) else (part,) * self.witness.dimension for part in parts)
        return tuple(_apply(node, list(coordinates)) for coordinates in zip(*columns, strict=True))

    def _given(self, node: Node) -> Exact:
        dimension = self.witness.dimension
        value = self.witness.values.get(node, (sympy.S.Zero,) * dimension if node.sort is Sort.VECTOR else sympy.S.Zero)
        coordinates = value if node.sort is Sort.VECTOR else (value,) * dimension
        if not len(coordinates) == dimension > 0 or not all(map(_is_exact_and_real, coordinates)):
            raise Rejected("a value is not exact and real, or has the wrong dimension")
        return value


def _to_sympy(value: fmpq) -> Exact:
    return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def _is_exact_and_real(value: Exact) -> bool:
    if isinstance(value, sympy.Rational):
        return True
    return isinstance(value, sympy.Expr) and not value.has(sympy.Float) and sign(value) is not None


def _sign(value: Exact) -> int:
    if (found := sign(value)) is None:
        raise Rejected("a sign could not be settled exactly")
    return found


def _apply(node: Node, parts: list[Exact]) -> Exact:
    """One operation, on scalars or on one coordinate."""
    match node:
        case tree.Abbreviation():
            return parts[0]
        case tree.Negation():
            return -parts[0]
        case tree.Sum():
            return sum(parts[1:], parts[0])
        case tree.Product():
            return _times(parts[0], _apply(node, parts[1:])) if len(parts) > 1 else parts[0]
        case tree.Quotient(_, denominator):
            if _sign(parts[1]) == 0:
                raise Undefined(f"it divides by zero, since {pretty(denominator)} = 0")
            return parts[0] / parts[1]
        case tree.Power(base):
            return _power(base, *parts)
        case tree.Call("sqrt", (base,)):
            return _power(base, parts[0], sympy.S.Half)
        case tree.Call("dot"):
            return sum((_times(a, b) for a, b in zip(*parts, strict=True) if a and b), sympy.S.Zero)
        case tree.Call("abs"):
            return _sign(parts[0]) * parts[0]
        case tree.Call("min" | "max" as function):
            best = parts[0]
            for other in parts[1:]:
                best = other if _sign(other - best) == (1 if function == "max" else -1) else best
            return best
        case tree.Call("exp"):
            return sympy.exp(parts[0])
        case tree.Call("log", (argument,)):
            if _sign(parts[0]) <= 0:
                raise Undefined(f"it takes the log of {pretty(argument)}, which is not positive")
            return sympy.log(parts[0])
    raise Rejected(f"cannot evaluate {node!r}")


def _times(a: Exact, b: Exact) -> Exact:
    product = a * b
    return product if product.is_Rational else sympy.expand_mul(product)


def _power(base: Node, value: Exact, exponent: Exact) -> Exact:
    if exponent.is_Integer and exponent >= 0:
        return value**exponent
    if _sign(value) == 0:
        if _sign(exponent) < 0:
            raise Undefined(f"it divides by zero, since {pretty(base)} = 0")
        return sympy.Integer(1 - _sign(exponent))
    if _sign(value) < 0 and not exponent.is_Integer:
        if not exponent.is_Rational:
            raise Rejected("a negative base has an exponent that may be an integer")
        raise Undefined(f"it takes a root of {pretty(base)}, which is negative")
    return value**exponent
