"""Settling one claim: the finders take turns, the cheapest first, and a checker confirms whatever they find."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from proofcheck.language import tree
from proofcheck.language.errors import EngineError
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Node
from proofcheck.proofs.certificate import Certificate, Refutation, trimmed
from proofcheck.proofs.finders.certificates import find_certificate
from proofcheck.proofs.finders.combining import Effort
from proofcheck.proofs.finders.relevance import selections
from proofcheck.proofs.finders.witnesses import SAMPLINGS, Weights, WitnessSearch
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.smt.judge import z3_proves
from proofcheck.proofs.trusted.facts import make_sequent, names_of
from proofcheck.proofs.trusted.kernel import Rejected, check_certificate
from proofcheck.proofs.trusted.witness import Witness
from proofcheck.solvers.deadline import Deadline

_GLANCE_SECONDS = 0.5
_SECOND_OPINION_SECONDS = 3.0  # for a certificate once Z3 has a proof, and for Z3 once there is a certificate
_MOST_TO_PRUNE = 12


@dataclass(frozen=True)
class Proved:
    sequent: Sequent  # with only the facts that were used
    certificate: Certificate | None
    by_z3: bool

    @property
    def premises(self) -> tuple[str, ...]:
        named = (fact.name for fact in self.sequent.facts if fact.kind in ("premise", "defined"))
        return tuple(dict.fromkeys(named))


class Question:
    """Does the claim follow from the premises?"""

    def __init__(self, proof: Proof, premises: Mapping[str, Node], claim: Node, implied: Collection[str] = ()) -> None:
        """`implied` names premises that follow from the others, which the search for a witness can leave out."""
        self.proof, self.premises, self.claim = proof, premises, claim
        self.needed = {name: premise for name, premise in premises.items() if name not in implied}
        self._selections = selections(premises, proof.assumptions, claim)
        self._sequents: list[Sequent] = []
        self._searches: dict[tuple[int, Weights], WitnessSearch] = {}

    def settle(self, deadline: Deadline) -> Proved | Witness | None:
        return next(filter(None, self._attempts(deadline)), None)

    def _attempts(self, deadline: Deadline) -> Iterator[Proved | Witness | None]:
        yield self._certify(Effort.QUICK, deadline.within(2 * _GLANCE_SECONDS))
        yield self.refute([1], deadline.within(_GLANCE_SECONDS))
        yield self._ask_z3(deadline.within(_GLANCE_SECONDS), deadline)
        yield self.refute([2], deadline.within(_GLANCE_SECONDS))
        yield self._certify(Effort.SQUARES, deadline.within(deadline.seconds / 3))
        yield self.refute(range(1, self._highest_dimension + 1), deadline.within(deadline.seconds / 4))
        yield self._ask_z3(deadline.within(deadline.seconds / 2), deadline)
        yield self._certify(Effort.DEEP, deadline.within(deadline.seconds / 2))
        yield self.refute(range(1, self._highest_dimension + 1), deadline)

    def _each_sequent(self) -> Iterator[Sequent]:
        yield from self._sequents
        for premises in self._selections:
            self._sequents.append(make_sequent(self.proof, premises, self.claim))
            yield self._sequents[-1]

    def _certify(self, effort: Effort, deadline: Deadline) -> Proved | None:
        for sequent in self._each_sequent():
            is_last = sum(fact.kind == "premise" for fact in sequent.facts) == len(self.premises)
            share = deadline if is_last else deadline.within(deadline.seconds / 2)
            if refutations := find_certificate(sequent, effort, share):
                return certified(sequent, refutations)
        return None

    def _ask_z3(self, deadline: Deadline, overall: Deadline) -> Proved | None:
        sequents = list(self._each_sequent())
        for index, sequent in enumerate(sequents):
            if z3_proves(sequent, deadline.within(deadline.seconds / (len(sequents) - index))):
                pruned = self._pruned(sequent, overall.within(2 * _GLANCE_SECONDS))
                refutations = find_certificate(pruned, Effort.DEEP, overall.within(_SECOND_OPINION_SECONDS))
                proved = certified(pruned, refutations) if refutations else Proved(pruned, None, by_z3=False)
                return replace(proved, by_z3=True)
        return None

    def _pruned(self, sequent: Sequent, deadline: Deadline) -> Sequent:
        """Without the premises that Z3 can do without."""
        kept = {fact.name: fact.condition for fact in sequent.facts if fact.kind == "premise"}
        for name in list(kept)[:_MOST_TO_PRUNE]:
            fewer = {other: premise for other, premise in kept.items() if other != name}
            smaller = make_sequent(self.proof, fewer, self.claim)
            if z3_proves(smaller, deadline.within(_GLANCE_SECONDS / 3)):
                kept, sequent = fewer, smaller
        return sequent

    def refute(self, dimensions: Sequence[int], deadline: Deadline, readable: bool = True) -> Witness | None:
        is_random = any(name.random for node in (self.claim, *self.needed.values()) for name in names_of(node))
        sizes = [
            (dimension, samples)
            for dimension in dimensions
            for samples in SAMPLINGS[: None if is_random else 1]
            if dimension <= self._highest_dimension
            and not ((known := self._searches.get((dimension, samples))) and known.is_exhausted)
        ]
        for index, size in enumerate(sizes):
            if deadline.passed:
                break
            if size not in self._searches:
                self._searches[size] = WitnessSearch(self.proof, self.needed, self.claim, *size)
            share = deadline if index == len(sizes) - 1 else deadline.within(deadline.seconds / 2)
            if witness := self._searches[size].find(share, readable):
                return witness
        return None

    @cached_property
    def _highest_dimension(self) -> int:
        """So many vectors always fit in so many dimensions."""
        nodes = tree.walk(self.claim, *self.needed.values())
        spanning = [
            node
            for node in nodes
            if isinstance(node, tree.Value | tree.Gradient)
            or (isinstance(node, tree.Name) and node.sort is tree.Sort.VECTOR)
        ]
        return min(max(1, sum(1 + node.random for node in spanning)), 8)

    def second_opinion(self, proved: Proved, deadline: Deadline) -> Proved:
        """Have Z3 decide a certified claim for itself. If it finds a witness instead, that is an error."""
        if proved.by_z3 or proved.certificate is None:
            return proved
        deadline = deadline.within(_SECOND_OPINION_SECONDS)
        if z3_proves(proved.sequent, deadline, proved.certificate.refutations):
            return replace(proved, by_z3=True)
        if self.refute([1, 2], deadline.within(_GLANCE_SECONDS)):
            raise EngineError("a claim has both a certificate and a counterexample")
        return proved


def certified(sequent: Sequent, refutations: tuple[Refutation, ...]) -> Proved:
    certificate = trimmed(Certificate(sequent, refutations))
    try:
        check_certificate(certificate.sequent, certificate.refutations)
    except Rejected as reason:
        raise EngineError(f"the checker rejected a certificate: {reason}") from None
    return Proved(certificate.sequent, certificate, by_z3=False)
