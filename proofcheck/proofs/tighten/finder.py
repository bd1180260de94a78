"""What `verify` asks of a step that is a semidefinite program: a certificate or a witness, and a better constant."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from math import prod

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Compare, Node, Sort, conjuncts, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.tighten import best, evidence
from proofcheck.proofs.tighten.claims import OpenClaim
from proofcheck.proofs.tighten.cone import Limit, combinations, limits, row_signs, solutions
from proofcheck.proofs.tighten.forms import Form, OutOfScope
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import Path, until_floats_fail
from proofcheck.proofs.tighten.program import Program, Row, check_size
from proofcheck.proofs.tighten.rounding import Point
from proofcheck.proofs.tighten.search import best_value
from proofcheck.proofs.tighten.vanishing import reduced_frame, smaller_frame
from proofcheck.proofs.trusted.facts import make_sequent
from proofcheck.proofs.trusted.kernel import Rejected
from proofcheck.proofs.trusted.polynomial import TooLarge
from proofcheck.proofs.trusted.witness import Witness, check_witness

_NOT_OF_THIS_KIND = (OutOfScope, TooLarge, OverflowError)
_CLOSE = 1e-6
_OPEN = tree.scalar("#constant")  # no user's name has a `#`


def propose(proof: Proof, premises: Mapping[str, Node], claim: Node) -> tuple[rule.Refutation, ...] | Witness | None:
    """Refutations for `make_sequent(proof, premises, claim)`, still to be checked, or a witness that has been."""
    with suppress(*_NOT_OF_THIS_KIND), until_floats_fail():
        check_size(premises, claim)
        sequent = make_sequent(proof, premises, claim)
        if sequent.goals == (claim,):
            found = _Step(proof, premises, sequent).refute(conjuncts(negated(claim)))
            return found if found is None or isinstance(found, Witness) else (found,)
    return None


class _Step:
    def __init__(self, proof: Proof, premises: Mapping[str, Node], sequent: Sequent) -> None:
        self.proof, self.premises, self.sequent = proof, premises, sequent

    def refute(self, supposed: list[Node]) -> rule.Refutation | Witness | None:
        for at, condition in enumerate(supposed):
            if (cases := rule.alternatives(condition)) is not None:
                branches = []
                for case in cases:
                    found = self.refute([*supposed[:at], *conjuncts(case), *supposed[at + 1 :]])
                    if found is None or isinstance(found, Witness):
                        return found
                    branches.append(found)
                return rule.Cases(condition, tuple(branches))
        program = Program()
        for condition in supposed:
            program.assume(condition)
        sides = _smaller_side(program, supposed)
        program.assume_all(self.proof, self.sequent)
        return next(filter(None, self._attempts(program, sides)), None)

    def _by_ratio(self, path: Path, supposition: Row) -> Iterator[rule.Refutation | Witness | None]:
        """The supposition is `bounded > quantity`, so all depends on whether their largest ratio is over 1."""
        frame = path.frame
        path.reach(1e-8)
        if frame.ratio(path.value) < 1 - _CLOSE:
            if supposition.strict and (bounded := best.just_above(frame, [path.estimate()], fmpq(1))):
                yield evidence.refutation(frame, bounded.combination, None, supposition.derivation)
            return
        limit = Limit(path)
        if frame.ratio(path.value) > 1 + _CLOSE:
            yield self._witness(frame, solutions(limit))
        else:
            for bounded, attained in best.exact_bounds(limit):
                if bounded and bounded.ratio == 1 and supposition.strict:
                    yield evidence.refutation(frame, bounded.combination, None, supposition.derivation)
                yield self._witness(frame, (at.point for at in attained if at.ratio >= 1))
        path.reach()
        optima = [*filter(None, [limit.newton.polished]), path.estimate()]
        if supposition.strict and (bounded := best.just_above(frame, optima, fmpq(1))):
            yield evidence.refutation(frame, bounded.combination, None, supposition.derivation)
        for inside in limits(frame, row_signs(frame, 0, 0)):
            yield self._witness(frame, (at.point for at in best.just_below(frame, optima, inside) if at.ratio > 1))

    def _attempts(self, program: Program, sides: tuple[Row, Form] | None) -> Iterator[rule.Refutation | Witness | None]:
        """The ratio comes first: it finds the scale of a long horizon, and its worst case has few dimensions."""
        sizes = None
        if sides:
            supposition, quantity = sides
            extra = quantity, supposition.form + quantity
            if path := best.balanced_path(reduced_frame(program.without([supposition]), extra)):
                yield from self._by_ratio(path, supposition)
                sizes = path.frame.sizes
        frame: Frame | None = reduced_frame(program, sizes=sizes)
        while frame:
            smaller = None
            for limit in limits(frame, row_signs(frame)):
                strict = [i for i, row in enumerate(frame.rows) if row.strict]
                if limit.face.needed[strict].any():
                    yield from (
                        evidence.refutation(frame, c) for c in combinations(limit) if any(c.multipliers[strict])
                    )
                if not limit.face.tight[strict].any():
                    yield self._witness(frame, solutions(limit))
                if smaller := smaller_frame(frame, limit):
                    break
            frame = smaller

    def _witness(self, frame: Frame, points: Iterable[Point]) -> Witness | None:
        for point in points:
            if witness := evidence.witness(frame, point):
                with suppress(Rejected):
                    check_witness(self.proof, self.premises, self.sequent.claim, witness)
                    return witness
        return None


def _smaller_side(program: Program, supposed: list[Node]) -> tuple[Row, Form] | None:
    """If all that is supposed is one inequality, its row and its smaller side, squared if the row is."""
    match supposed:
        case [Compare("<" | "<=", smaller, _) as condition] | [Compare(">" | ">=", _, smaller) as condition]:
            if not program.rows or not program.signed(condition)[0]:
                return None
            row = program.rows[-1]
            side = program.reader.scalar(smaller)
            side = program.reader.product(side, side) if isinstance(row.derivation, rule.Multiplied) else side
            return (row, side) if side and side.keys() <= row.form.keys() else None
    return None


def repair(proof: Proof, premises: Mapping[str, Node], claim: Node) -> Node | None:
    """A refuted comparison with the best constant in place of its own, both checked; None if there is none."""
    if not isinstance(claim, Compare) or claim.relation in ("==", "!=") or claim.left.sort is Sort.VECTOR:
        return None
    weak = Compare(claim.relation[0] + "=", claim.left, claim.right)
    larger, smaller = ("right", "left") if weak.relation == "<=" else ("left", "right")
    options = [(larger, 1), (smaller, -1)]
    for side, sign in sorted(options, key=lambda option: _without_constant(getattr(weak, option[0]))[0] is None):
        constant, quantity = _without_constant(getattr(weak, side))
        if constant == 0 and side == larger:
            continue
        factor = _OPEN if sign > 0 else tree.Negation(_OPEN)
        with suppress(*_NOT_OF_THIS_KIND):
            found = best_value(OpenClaim.of(proof, premises, _with(weak, side, tree.times(factor, quantity)), _OPEN))
            value = rational_value(found.upper.tree) if found.upper and found.upper.tree else None
            if (
                value is not None
                and found.status in ("exact", "enclosed")
                and (sign > 0 or value < 0 or quantity is tree.ONE)
            ):
                return _with(weak, side, tree.times(tree.Const(sign * value), quantity))
    return None


def _with(claim: Compare, side: str, node: Node) -> Compare:
    return Compare(claim.relation, *((node, claim.right) if side == "left" else (claim.left, node)))


def _without_constant(node: Node) -> tuple[Fraction | None, Node]:
    """The number that multiplies it, if one is written, and the rest."""
    if (value := rational_value(node)) is not None:
        return value, tree.ONE
    if isinstance(node, tree.Quotient) and (denominator := rational_value(node.denominator)):
        constant, rest = _without_constant(node.numerator)
        return (Fraction(1) if constant is None else constant) / denominator, rest
    if isinstance(node, tree.Product):
        parts = [_without_constant(factor) for factor in node.factors]
        constants = [constant for constant, _ in parts if constant is not None]
        return prod(constants, start=Fraction(1)) if constants else None, tree.times(*(rest for _, rest in parts))
    return None, node
