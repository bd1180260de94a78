"""Settling one claim: the finders take turns, the cheapest first, and a checker confirms whatever they find."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from proofcheck.language import tree
from proofcheck.language.errors import EngineError
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Node
from proofcheck.proofs.certificate import Certificate, Refutation, trimmed
from proofcheck.proofs.finders import semidefinite
from proofcheck.proofs.finders.certificates import CertificateSearch
from proofcheck.proofs.finders.combining import Effort
from proofcheck.proofs.finders.cuts import triangle_cuts
from proofcheck.proofs.finders.relevance import selections
from proofcheck.proofs.finders.witnesses import SAMPLINGS, Weights, WitnessSearch
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.smt.judge import z3_proves
from proofcheck.proofs.trusted.facts import make_sequent, names_of
from proofcheck.proofs.trusted.kernel import Rejected, check_certificate
from proofcheck.proofs.trusted.polynomial import TooLarge
from proofcheck.proofs.trusted.witness import Witness, check_witness
from proofcheck.solvers.deadline import Deadline

_GLANCE_SECONDS = 0.5
_SECOND_OPINION_SECONDS = 3.0  # for a certificate once Z3 has a proof, and for Z3 once there is a certificate
_MOST_TO_PRUNE = 12
_MOST_GUESSES = 20
_FEW_POINTS = 5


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
        self._certificate_searches: list[CertificateSearch] = []
        self._witness_searches: dict[tuple[int, Weights], WitnessSearch] = {}

    def settle(self, deadline: Deadline) -> Proved | Witness | None:
        for attempt, seconds in self._plan(deadline.seconds):
            with suppress(ArithmeticError, TooLarge):  # a finder that overflows has found nothing
                if not deadline.passed and (answer := attempt(deadline.within(seconds))):
                    return answer
        return None

    def _plan(self, seconds: float) -> Iterator[tuple[Callable[[Deadline], Proved | Witness | None], float]]:
        """What to try, and for how long."""
        is_large = len(_points(self.claim).union(*map(_points, self.needed.values()))) > _FEW_POINTS
        if is_large:
            yield self._as_semidefinite, seconds
        yield partial(self._certify, Effort.QUICK), min(2 * _GLANCE_SECONDS, seconds / 4)
        yield partial(self.refute, [1]), min(_GLANCE_SECONDS, seconds / 8)
        if not is_large:
            yield self._as_semidefinite, seconds
        yield self._ask_z3, min(_GLANCE_SECONDS, seconds / 8)
        for effort, share in ((Effort.THOROUGH, 1 / 16), (Effort.DEEP, 1 / 7), (Effort.DEEP, 1 / 3)):
            yield partial(self.refute, range(1, self._highest_dimension + 1)), seconds * share / 2
            yield self._by_cut, seconds * share
            yield partial(self._certify, effort), seconds * share * 2
            yield self._refute_by_guessing, seconds * share / 2
            yield self._ask_z3, seconds * share

    def _searches_by_size(self) -> Iterator[CertificateSearch]:
        yield from self._certificate_searches
        for premises in self._selections:
            self._certificate_searches.append(CertificateSearch(make_sequent(self.proof, premises, self.claim)))
            yield self._certificate_searches[-1]

    def _certify(self, effort: Effort, deadline: Deadline) -> Proved | None:
        for search in self._searches_by_size():
            is_last = sum(fact.kind == "premise" for fact in search.sequent.facts) == len(self.premises)
            share = deadline if is_last else deadline.within(deadline.seconds / 2)
            if proved := certified(search.sequent, search.find(effort, share)):
                return proved
        return None

    @cached_property
    def _whole(self) -> Sequent:
        return make_sequent(self.proof, self.needed, self.claim)

    def _as_semidefinite(self, deadline: Deadline) -> Proved | Witness | None:
        found = semidefinite.may_be_semidefinite(self._whole) and semidefinite.propose(
            self.proof, self.needed, self.claim
        )
        if isinstance(found, Witness):
            return self.refute(range(1, min(found.dimension + 1, 3)), deadline.within(_GLANCE_SECONDS)) or found
        return certified(self._whole, found or None)

    def _refute_by_guessing(self, deadline: Deadline) -> Witness | None:
        guesser = self._witness_searches.get((1, SAMPLINGS[0]))
        tried: list[object] = []
        if guesser is None or self._is_random or self._highest_dimension == 1:
            return None
        while (scalars := guesser.guess_scalars(deadline)) and len(tried) < _MOST_GUESSES and not deadline.passed:
            if scalars not in tried and (
                found := semidefinite.witness_at(self.proof, self.needed, self.claim, scalars)
            ):
                with suppress(Rejected):
                    check_witness(self.proof, self.needed, self.claim, found)
                    return found
            tried.append(scalars)
        return None

    def repair(self) -> Node | None:
        """The refuted claim with the best constant that works, if it is of a kind that has one."""
        is_possible = semidefinite.may_be_semidefinite(self._whole)
        return semidefinite.repair(self.proof, self.needed, self.claim) if is_possible else None

    def _ask_z3(self, deadline: Deadline) -> Proved | None:
        sequents = [search.sequent for search in self._searches_by_size()]
        for index, sequent in enumerate(sequents):
            if z3_proves(sequent, deadline.within(deadline.seconds / (len(sequents) - index))):
                return Proved(sequent, None, by_z3=True)
        return None

    def _by_cut(self, deadline: Deadline) -> Proved | None:
        """Z3 proves an intermediate claim from the premises, and the claim from both."""
        for cut in triangle_cuts(self.needed.values(), self.claim):
            absent = _vectors(self.claim) - _vectors(cut)
            about_cut = {name: premise for name, premise in self.needed.items() if not _vectors(premise) & absent}
            about_rest = {name: p for name, p in self.needed.items() if name not in about_cut or not _vectors(p)}
            halves = (about_cut, cut), (about_rest | {"#cut": cut}, self.claim)
            if all(z3_proves(make_sequent(self.proof, *half), deadline) for half in halves):
                return Proved(self._whole, None, by_z3=True)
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
        sizes = [
            (dimension, samples)
            for dimension in dimensions
            for samples in SAMPLINGS[: None if self._is_random else 1]
            if dimension <= self._highest_dimension
            and not ((known := self._witness_searches.get((dimension, samples))) and known.is_exhausted)
        ]
        for index, size in enumerate(sizes):
            if deadline.passed:
                break
            if size not in self._witness_searches:
                self._witness_searches[size] = WitnessSearch(self.proof, self.needed, self.claim, *size)
            share = deadline.within(deadline.seconds / min(len(sizes) - index, 2.5))
            if witness := self._witness_searches[size].find(share, readable):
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

    @cached_property
    def _is_random(self) -> bool:
        return any(name.random for node in (self.claim, *self.needed.values()) for name in names_of(node))

    def second_opinion(self, proved: Proved, deadline: Deadline) -> Proved:
        """Add the verdict of whichever engine has not given one. A witness to a certified claim is an error."""
        deadline = deadline.within(_SECOND_OPINION_SECONDS)
        if proved.certificate is None:
            pruned = self._pruned(proved.sequent, deadline.within(deadline.seconds / 3))
            refutations = CertificateSearch(pruned).find(Effort.DEEP, deadline)
            return replace(certified(pruned, refutations) or replace(proved, sequent=pruned), by_z3=True)
        if z3_proves(proved.sequent, deadline.within(deadline.seconds * 0.8), proved.certificate.refutations):
            return replace(proved, by_z3=True)
        if self.refute([1, 2], deadline.within(_GLANCE_SECONDS)):
            raise EngineError("a claim has both a certificate and a counterexample")
        return proved


def _vectors(root: Node) -> set[tree.Name]:
    return {name for name in names_of(root) if name.sort is tree.Sort.VECTOR}


@lru_cache(maxsize=10_000)
def _points(root: Node) -> frozenset[tuple[Node, ...]]:
    return frozenset(node.children for node in tree.walk(root) if isinstance(node, tree.Value | tree.Gradient))


def certified(sequent: Sequent, refutations: tuple[Refutation, ...] | None) -> Proved | None:
    """The proof, if the kernel accepts what a finder proposes."""
    if refutations is None:
        return None
    certificate = trimmed(Certificate(sequent, refutations))
    try:
        check_certificate(certificate.sequent, certificate.refutations)
    except (Rejected, TooLarge):
        return None
    return Proved(certificate.sequent, certificate, by_z3=False)
