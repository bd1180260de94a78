"""The certificate checker. Only `check_certificate` returning can make a result say `sympy`.

It takes nothing from a finder but the certificate: it lifts every tree afresh, and SymPy multiplies and adds the
polynomials over the rationals.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any, NamedTuple

from flint import fmpq
from sympy import QQ
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import PolyRing

from proofcheck.language import tree
from proofcheck.language.tree import Node, Sort, conjuncts, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.trusted.lifting import Lifting
from proofcheck.proofs.trusted.polynomial import Polynomial


class Rejected(Exception):
    """The certificate does not prove the sequent."""


def check_certificate(sequent: Sequent, refutations: Sequence[rule.Refutation]) -> None:
    """Return only if the sequent's facts make its claim defined and true, in every inner product space."""
    _require(len(refutations) == len(sequent.goals), "each goal needs one refutation")
    checker = _Checker()
    context = {part: True for condition in sequent.conditions for part in conjuncts(condition)}
    for goal, refutation in zip(sequent.goals, refutations, strict=True):
        checker.refute(refutation, _supposing(context, negated(goal)))
        context |= dict.fromkeys(conjuncts(goal), True)


Context = dict[Node, bool]  # the conditions in force; True if for every sample, False if only for the one at hand


def _supposing(context: Context, condition: Node) -> Context:
    return {part: not part.random for part in conjuncts(condition)} | context


class _Sign(NamedTuple):
    """polynomial > 0, polynomial >= 0 or polynomial == 0."""

    polynomial: Polynomial
    relation: str


class _Checker:
    def __init__(self) -> None:
        self.lifting = Lifting()

    def refute(self, refutation: rule.Refutation, context: Context) -> None:
        match refutation:
            case rule.Contradiction(derivation):
                polynomial, relation = self.derive(derivation, context)
                value = polynomial.get((), 0)
                _require(polynomial.is_constant, "the terms do not cancel")
                _require((value > 0) - (value < 0) not in tree.SIGNS[relation], "the result is no contradiction")
            case rule.Cases(condition, branches):
                cases = rule.alternatives(condition)
                _require(condition in context, "the split is on a condition that is not in force")
                _require(cases is not None and len(cases) == len(branches), "each case needs one refutation")
                for case, branch in zip(cases or (), branches, strict=True):
                    self.refute(branch, _supposing(context, case))
            case rule.Lemma(condition, proof, rest):
                self.refute(proof, _supposing(context, negated(condition)))
                for_every_sample = dict.fromkeys(conjuncts(condition), True) if all(context.values()) else {}
                self.refute(rest, _supposing(context | for_every_sample, condition))
            case _:
                raise Rejected("not a refutation")

    def derive(self, derivation: rule.Derivation, context: Context) -> _Sign:
        lifting = self.lifting
        match derivation:
            case rule.Given(tree.Compare() as condition) if condition in context:
                sign = _Sign(*lifting.comparison(condition))
                _require(sign.relation != "!=", "a `!=` has no sign")
                return sign
            case rule.Square(base):
                return _Sign(lifting.scalar(tree.squared(base if base.sort is Sort.SCALAR else _norm(base))), ">=")
            case rule.Length(vector):
                return _Sign(lifting.scalar(_norm(vector)), ">=")
            case rule.CauchySchwarz(u, v):
                return _Sign(lifting.scalar(tree.minus(tree.times(_norm(u), _norm(v)), tree.call("dot", u, v))), ">=")
            case rule.Multiplied(factors):
                signs = [self.derive(factor, context) for factor in factors]
                relations = {sign.relation for sign in signs}
                relation = "==" if "==" in relations else ">=" if ">=" in relations else ">"
                return _Sign(lifting.reduce(_product([sign.polynomial for sign in signs])), relation)
            case rule.Added(weights, terms):
                _require(
                    len(weights) == len(terms) and all(weight > 0 for weight in weights), "a weight is not positive"
                )
                signs = [self.derive(term, context) for term in terms]
                relations = {sign.relation for sign in signs}
                relation = ">" if ">" in relations else ">=" if ">=" in relations else "=="
                return _Sign(_weighted_sum(weights, [sign.polynomial for sign in signs]), relation)
            case rule.Multiple(multiplier, zero) if multiplier.sort is Sort.SCALAR:
                sign = self.derive(zero, context)
                _require(sign.relation == "==", "only an equation can be multiplied by anything")
                return _Sign(lifting.reduce(_product([lifting.scalar(multiplier), sign.polynomial])), "==")
            case rule.Cancelled(q, positive) if q.sort is Sort.SCALAR:
                _require(self.derive(positive, context) == (lifting.scalar(q), ">"), "the denominator may be zero")
                return _Sign(lifting.scalar(tree.minus(tree.times(q, tree.Quotient(tree.ONE, q)), tree.ONE)), "==")
            case rule.Orthogonal(vector, other, vanishes):
                square = lifting.scalar(tree.squared(_norm(vector)))
                _require(self.derive(vanishes, context).polynomial == -square, "the vector is not shown to be zero")
                _require(other.sort is Sort.VECTOR, "not a vector")
                return _Sign(lifting.scalar(tree.call("dot", vector, other)), "==")
            case rule.Averaged(pointwise):
                sign = self.derive(pointwise, {condition: True for condition, always in context.items() if always})
                return _Sign(lifting.mean(sign.polynomial), sign.relation)
        raise Rejected("a step is malformed, or uses a condition that is not in force")


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


def _norm(vector: Node) -> Node:
    _require(vector.sort is Sort.VECTOR, "not a vector")
    return tree.call("norm", vector)


def _in_sympy(number: fmpq) -> Any:
    """SymPy's rationals are FLINT's own, unless it has been told otherwise."""
    return number if QQ.dtype is fmpq else QQ(int(number.p), int(number.q))


def _in_flint(number: Any) -> fmpq:
    return number if QQ.dtype is fmpq else fmpq(int(number.numerator), int(number.denominator))


@cache
def _ring(size: int) -> PolyRing:
    return PolyRing([f"x{index}" for index in range(size)], QQ)


def _product(factors: Sequence[Polynomial]) -> Polynomial:
    variables = sorted(set().union(*(factor.variables for factor in factors)))
    ring = _ring(1 << len(variables).bit_length())  # few sizes, since a ring is slow to make
    padded = [*variables, *[-1] * (ring.ngens - len(variables))]
    converted = ({tuple(map(m.count, padded)): _in_sympy(c) for m, c in p.items()} for p in factors)
    return Polynomial(
        (
            tuple(x for x, power in zip(padded, powers, strict=True) for _ in range(power)),
            _in_flint(c),
        )
        for powers, c in prod(map(ring.from_dict, converted), start=ring.one).items()
    )


def _weighted_sum(weights: Sequence[Fraction], terms: Sequence[Polynomial]) -> Polynomial:
    monomials = list(dict.fromkeys(monomial for term in terms for monomial in term))
    column = {monomial: index for index, monomial in enumerate(monomials)}
    rows = {i: {column[m]: _in_sympy(c) for m, c in term.items()} for i, term in enumerate(terms)}
    row = {0: {i: QQ(weight.numerator, weight.denominator) for i, weight in enumerate(weights)}}
    total = DomainMatrix.from_dod(row, (1, len(terms)), QQ) * DomainMatrix.from_dod(rows, (len(terms), len(column)), QQ)
    return Polynomial((monomials[j], _in_flint(c)) for (_, j), c in total.to_dok().items())
