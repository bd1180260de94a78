"""A claim with one scalar left open, and what the two checkers must accept for a bound on it to stand."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from proofcheck.language import tree
from proofcheck.language.errors import EngineError
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Abbreviation, Compare, Name, Node, Sort
from proofcheck.proofs.certificate import Certificate, Refutation, trimmed
from proofcheck.proofs.counterexample import counterexample
from proofcheck.proofs.results import Counterexample
from proofcheck.proofs.sequent import Fact, Sequent
from proofcheck.proofs.tighten.forms import OutOfScope
from proofcheck.proofs.tighten.program import check_size
from proofcheck.proofs.trusted.facts import make_sequent, names_of, standing_facts
from proofcheck.proofs.trusted.kernel import Rejected, check_certificate
from proofcheck.proofs.trusted.witness import Witness


@dataclass(frozen=True)
class OpenClaim:
    """The claim's margin, its larger side minus its smaller, is affine in the scalar, which occurs nowhere else."""

    proof: Proof
    premises: Mapping[str, Node]
    claim: Compare
    scalar: Name

    @staticmethod
    def of(proof: Proof, premises: Mapping[str, Node], claim: Node, scalar: Name) -> "OpenClaim":
        """The scalar's own condition, such as `> 0`, is set aside."""
        if not isinstance(claim, Compare) or claim.relation not in ("<=", ">="):
            raise OutOfScope(f"it must be one comparison with <= or >=. Write it as `... <= {scalar.name}*(...)`.")
        check_size(premises, claim)
        others = tuple(declared for declared in proof.scalars if declared.node is not scalar)
        return OpenClaim(replace(proof, scalars=others), premises, claim, scalar)

    def __post_init__(self) -> None:
        name, claim = self.scalar.name, self.claim
        for fact in (*(Fact("premise", *item) for item in self.premises.items()), *standing_facts(self.proof)):
            if self.scalar in names_of(fact.condition):
                raise OutOfScope(f"it has `{name}`, which may occur only in the last claim. Use another name.", fact)
        if claim not in self._degrees:
            raise OutOfScope(f"`{name}` does not occur in it. Write it as `... <= {name}*(...)`.")
        if self._degrees[claim] != 1:
            mend = f"Write it as `... <= {name}*(...)`, and let `{name}` stand for the whole factor."
            raise OutOfScope(f"`{name}` is not a plain factor in it. {mend}")

    @cached_property
    def _degrees(self) -> dict[Node, int]:
        """Of the scalar and each subtree that has it, as a polynomial in it; at least 2 if that is none."""
        degrees: dict[Node, int] = {self.scalar: 1}
        for node in tree.walk(self.claim):
            if degrees.keys().isdisjoint(node.children):
                continue
            inner = [degrees.get(child, 0) for child in node.children]
            if isinstance(node, tree.Sum | tree.Negation | Abbreviation | Compare):
                degrees[node] = max(inner)
            elif isinstance(node, tree.Product) and node.sort is Sort.SCALAR:
                degrees[node] = sum(inner)
            else:
                degrees[node] = inner[0] if isinstance(node, tree.Quotient) and not inner[1] else 2
        return degrees

    @cached_property
    def sequent(self) -> Sequent:
        return make_sequent(self.proof, self.premises, self.claim)

    def at(self, value: Fraction) -> Compare:
        done: dict[Node, Node] = {self.scalar: Abbreviation(self.scalar.name, tree.Const(value))}
        for node in list(self._degrees)[1:]:
            done[node] = tree.with_children(node, lambda child: done.get(child, child))
        claim = done[self.claim]
        assert isinstance(claim, Compare)
        return claim

    def proved_at(self, value: Fraction, refutation: Refutation) -> Certificate:
        certificate = trimmed(Certificate(Sequent(self.sequent.facts, self.at(value)), (refutation,)))
        try:
            check_certificate(certificate.sequent, certificate.refutations)
        except Rejected as reason:
            raise EngineError(f"the checker rejected a certificate: {reason}") from None
        return certificate

    def refuted_under(self, value: Fraction, witness: Witness) -> Counterexample | None:
        """The witness, if it breaks the claim at every smaller value. It may not: finders overlook `!=`.

        The checker confirms that the margin is at most 0 at the value, and that 1 lower it is negative and no larger.
        Being affine, it is then negative all the way down.
        """
        claim, lower = self.at(value), self.at(value - 1)
        strict = Compare(claim.relation[0], claim.left, claim.right)
        escapes = tree.Or((strict, lower, Compare(">", _margin(lower), _margin(claim))))
        with suppress(EngineError):
            found = counterexample(self.proof, self.premises, escapes, witness)
            return replace(found, broken=found.broken.children[0]) if found.broken else None
        return None

    @property
    def holds_at_every_value(self) -> Node:
        """A condition that says so."""
        zero, one = self.at(Fraction(0)), self.at(Fraction(1))
        return tree.And((zero, Compare("==", _margin(zero), _margin(one))))


def _margin(claim: Compare) -> Node:
    return tree.minus(claim.right, claim.left) if claim.relation == "<=" else tree.minus(claim.left, claim.right)
