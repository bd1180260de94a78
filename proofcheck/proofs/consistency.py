"""Whether hypotheses can hold together. From ones that cannot, anything follows."""

from collections.abc import Mapping
from dataclasses import dataclass

from proofcheck.language.proof import Proof
from proofcheck.language.tree import FALSE, Node
from proofcheck.proofs.decide import Proved, Question
from proofcheck.proofs.trusted.witness import Witness
from proofcheck.solvers.deadline import Deadline

_GLANCE_SECONDS = 0.5
_SETTLING_SECONDS = 4.0


@dataclass(frozen=True)
class Contradictory:
    proved: Proved  # of False
    is_minimal: bool  # each premise was shown to be needed


class Consistency:
    """Remembers its answers, since most steps of a proof rest on the same hypotheses."""

    def __init__(self, proof: Proof) -> None:
        self.proof = proof
        self._satisfiable: list[set[str]] = []
        self._contradictions: list[Contradictory] = []
        self._unsettled: list[set[str]] = []
        self._has_tried_all = False

    def of(self, hypotheses: Mapping[str, Node], deadline: Deadline) -> Contradictory | bool:
        """True if they were shown to be satisfiable, False if nothing was shown."""
        if not self._has_tried_all:
            self._has_tried_all = True
            self._glance(self.proof.assumptions, deadline)
        names = set(hypotheses)
        if any(names <= known for known in self._satisfiable):
            return True
        for contradiction in self._contradictions:
            if names.issuperset(contradiction.proved.premises):
                return contradiction
        if names in self._unsettled:
            return False
        answer = self._settle(hypotheses, deadline.within(_SETTLING_SECONDS))
        if isinstance(answer, Proved):
            self._contradictions.append(self._minimised(answer, hypotheses, deadline))
            return self._contradictions[-1]
        (self._satisfiable if answer else self._unsettled).append(names)
        return answer is not None

    def _glance(self, hypotheses: Mapping[str, Node], deadline: Deadline) -> Witness | None:
        witness = Question(self.proof, hypotheses, FALSE).refute(
            [0, 1], deadline.within(_GLANCE_SECONDS), readable=False
        )
        if witness:
            self._satisfiable.append(set(hypotheses))
        return witness

    def _settle(self, hypotheses: Mapping[str, Node], deadline: Deadline) -> Proved | Witness | None:
        return self._glance(hypotheses, deadline) or Question(self.proof, hypotheses, FALSE).settle(deadline)

    def _minimised(self, proved: Proved, hypotheses: Mapping[str, Node], deadline: Deadline) -> Contradictory:
        is_minimal = True
        for name in [name for name in proved.premises if name in hypotheses]:
            if name in proved.premises:
                others = {
                    other: hypotheses[other] for other in proved.premises if other != name and other in hypotheses
                }
                answer = self._settle(others, deadline.within(2 * _GLANCE_SECONDS))
                proved = answer if isinstance(answer, Proved) else proved
                is_minimal &= answer is not None
        used = {name: hypotheses[name] for name in proved.premises if name in hypotheses}
        return Contradictory(Question(self.proof, used, FALSE).second_opinion(proved, deadline), is_minimal)
