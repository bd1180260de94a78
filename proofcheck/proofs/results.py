"""What checking a proof finds."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from proofcheck.language.number import Number
from proofcheck.language.proof import Proof, Step
from proofcheck.language.tree import Node
from proofcheck.proofs.certificate import Certificate

Status = Literal["proved", "conditional", "undecided", "vacuous", "refuted"]
STATUSES: tuple[Status, ...] = get_args(Status)  # from best to worst
EXIT_CODES = {"proved": 0, "conditional": 3, "undecided": 3, "vacuous": 1, "refuted": 1}
STEP_TIMEOUTS = 2  # a step is many questions to solvers, which share this many times the timeout
Values = dict[Node, Number | tuple[Number, ...]]  # of each name, f(x) and grad(f, x)


@dataclass(frozen=True)
class Sample:
    weight: Fraction
    values: Values


@dataclass(frozen=True)
class Counterexample:
    """Checked exactly. A claim about every sample fails at the first."""

    dimension: int
    values: Values
    samples: tuple[Sample, ...]
    broken: Node | None  # the comparison that fails, with its two sides evaluated
    undefined: str | None  # or else why the claim has no value


@dataclass(frozen=True)
class StepResult:
    step: Step
    status: Status
    checked_by: tuple[str, ...] = ()
    used: tuple[str, ...] = ()  # the premises that the proof needs; if vacuous, those that contradict each other
    certificate: Certificate | None = None
    counterexample: Counterexample | None = None
    doubts: tuple[str, ...] = ()  # if conditional, the steps in `using` that are not proved
    repair: Node | None = None  # if refuted, the claim with the best constant that works, where that was found
    remarks: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.step.name


@dataclass(frozen=True)
class ProofResult:
    proof: Proof
    steps: tuple[StepResult, ...]

    @property
    def status(self) -> Status:
        return max((step.status for step in self.steps), key=STATUSES.index)
