"""What a page shows. All of it has been checked or derived before anything is rendered."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from proofcheck.language.problem import Problem
from proofcheck.language.tree import Node
from proofcheck.proofs.results import ProofResult, StepResult
from proofcheck.render.document import Document, Line

Trees = tuple[Node, ...]  # the coordinates of a point


@dataclass(frozen=True)
class Slider:
    name: str
    low: float
    high: float
    value: float
    step: float = 0.01


@dataclass(frozen=True)
class Regime:
    """What was derived for the parameters and starts that meet `when`."""

    when: Node
    theorem: str  # applies, silent or undecided
    failing: tuple[str, ...]
    printed_rate: Node | None  # εβ/γ, whether or not it is under 1
    proved_rate: Node | None  # of the theorem or its sharper form, if either applies
    stable: tuple[Trees, ...]
    stable_kind: str
    optimum: tuple[Trees, ...]
    fate: str | None  # if it was proved


@dataclass(frozen=True)
class Rule:
    """Retraining as a map on states. Without memory the state is the model, and `entry` is `step`."""

    update: Trees  # one round on fresh data
    state: tuple[str, ...]
    entry: Trees  # the state after the first round, in the model
    step: Trees
    output: Trees  # the model that a state stands for


@dataclass(frozen=True)
class Formulas:
    """A derivation, as far as a figure can follow it. A tie is the call `tie()`, and no minimiser `none()`."""

    problem: Problem
    rule: Rule | None
    risk: Node | None
    regimes: tuple[Regime, ...]


@dataclass(frozen=True)
class Recording:
    """A run of `simulate`, for where there is no formula to follow."""

    label: str
    iterates: list[list[float]]


@dataclass(frozen=True)
class Figure:
    formulas: Formulas
    parameters: tuple[Slider, ...]
    start: tuple[Slider, ...]
    window: tuple[float, float] | None = None
    recordings: tuple[Recording, ...] = ()
    curve: list[list[float | None]] | None = None  # the update, measured
    values: Mapping[str, float] = field(default_factory=dict)  # of parameters without a slider


@dataclass(frozen=True)
class ProblemView:
    problem: Problem
    document: Document
    claims: tuple[str, ...]  # the status of each [expect] entry
    formulas: Formulas
    figure: Figure | None

    @property
    def statuses(self) -> list[str]:
        return list(self.claims)


@dataclass(frozen=True)
class Hypothesis:
    """`without` has each step that is affected when this is switched off, as it then stands."""

    name: str
    statement: Line
    users: tuple[str, ...]
    without: Mapping[str, StepResult]


@dataclass(frozen=True)
class ProofView:
    result: ProofResult
    hypotheses: tuple[Hypothesis, ...]
    premises: Mapping[str, tuple[str, ...]]  # of each step: the earlier steps that it rests on
    lean_statements: Mapping[str, str]

    @property
    def statuses(self) -> list[str]:
        return [step.status for step in self.result.steps]


@dataclass(frozen=True)
class LeanTheorem:
    statement: str
    status: str  # proved, skipped or refuted
    message: str


@dataclass(frozen=True)
class Region:
    """A claim that `bound` is a Lipschitz constant of one round wherever `where` holds, or else that it is not."""

    bound: Node
    where: Node
    status: str  # of the claim: holds, violated, empty or undecided


@dataclass(frozen=True)
class TheoremView:
    proof: ProofView
    problems: Mapping[str, ProblemView]
    samples: Figure | None
    regions: Mapping[str, Region]
    lean: Mapping[str, LeanTheorem]

    @property
    def statuses(self) -> list[str]:
        words = {"holds": "confirmed", "undecided": "undecided"}
        searches = [words.get(region.status, "contradicted") for region in self.regions.values()]
        claims = [status for problem in self.problems.values() for status in problem.claims]
        return [*self.proof.statuses, self.lean["banach"].status, *claims, *searches]
