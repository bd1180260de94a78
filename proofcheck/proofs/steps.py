"""Giving each step of a proof its status. This runs in the worker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofcheck.language.proof import Proof, Step
from proofcheck.language.tree import Node
from proofcheck.proofs.consistency import Consistency, Contradictory
from proofcheck.proofs.counterexample import counterexample
from proofcheck.proofs.decide import Proved, Question
from proofcheck.proofs.results import STEP_TIMEOUTS, Status, StepResult
from proofcheck.proofs.trusted.witness import Witness
from proofcheck.solvers.deadline import Deadline

_MAYBE_VACUOUS = "Its hypotheses could not be shown to be satisfiable."


class StepChecker:
    def __init__(self, proof: Proof, statuses: Sequence[Status], seconds: float) -> None:
        """`statuses` are those of the first steps, which have been checked already."""
        self.proof, self.seconds = proof, seconds
        self.steps = {step.name: step for step in proof.steps}
        self.statuses = dict(zip(self.steps, statuses, strict=False))
        self.consistency = Consistency(proof)

    def check(self, step: Step) -> Iterator[StepResult]:
        """Ever better results for the next step. Each is sound, so whichever is last when time runs out can stand."""
        proved_steps = [name for name, status in self.statuses.items() if status == "proved"]
        names = [*self.proof.assumptions, *proved_steps] if step.using is None else step.using
        premises = {name: self._statement(name) for name in names}
        implied = {name for name in proved_steps if name in premises} if step.using is None else set()
        question = Question(self.proof, premises, step.claim, implied)
        answer = question.settle(Deadline.after(STEP_TIMEOUTS * self.seconds))
        if isinstance(answer, Witness):
            found = counterexample(self.proof, question.needed, step.claim, answer)
            yield (refuted := StepResult(step, "refuted", ("sympy",), counterexample=found))
            yield replace(refuted, repair=question.repair())
            return

        yield self._result(step, answer, premises, (_MAYBE_VACUOUS,))
        consistency = self.consistency.of(self._rests_on(step), Deadline.after(self.seconds))
        if isinstance(consistency, Contradictory):
            proved = consistency.proved
            remarks = () if consistency.is_minimal else ("A smaller set may be contradictory too.",)
            used = tuple(name for name in proved.premises if name in self.proof.assumptions or name in self.steps)
            yield StepResult(step, "vacuous", _engines(proved), used, proved.certificate, remarks=remarks)
            return
        remarks = () if consistency else (_MAYBE_VACUOUS,)
        yield self._result(step, answer, premises, remarks)
        if answer:
            yield self._result(step, question.second_opinion(answer, Deadline.after(self.seconds)), premises, remarks)

    def _result(
        self, step: Step, proved: Proved | None, premises: dict[str, Node], remarks: tuple[str, ...]
    ) -> StepResult:
        if proved is None:
            return StepResult(step, "undecided")
        used = tuple(name for name in proved.premises if name in premises)
        result = StepResult(step, "proved", _engines(proved), used, proved.certificate, remarks=remarks)
        doubts = [name for name in step.using or () if self.statuses.get(name, "proved") != "proved"]
        return replace(result, status="conditional", doubts=tuple(doubts)) if doubts else result

    def _statement(self, name: str) -> Node:
        return self.proof.assumptions[name] if name in self.proof.assumptions else self.steps[name].claim

    def _rests_on(self, step: Step) -> dict[str, Node]:
        """The assumptions behind the step, and the steps that it takes on trust."""
        reached, waiting = set[str](), [step]
        while waiting:
            using = waiting.pop().using
            for name in set(self.proof.assumptions if using is None else using) - reached:
                reached.add(name)
                if self.statuses.get(name) in ("proved", "conditional", "vacuous"):
                    waiting.append(self.steps[name])
        trusted = [name for name, status in self.statuses.items() if status in ("refuted", "undecided")]
        return {name: self._statement(name) for name in [*self.proof.assumptions, *trusted] if name in reached}


def _engines(proved: Proved) -> tuple[str, ...]:
    return ("sympy",) * (proved.certificate is not None) + ("z3",) * proved.by_z3
