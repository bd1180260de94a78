"""A question about a bound, and what can be found out about it. Nothing here loads a solver."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from proofcheck.language import tree
from proofcheck.language.declarations import Settings, plain_settings
from proofcheck.language.definedness import defined
from proofcheck.language.errors import Place, suggestion
from proofcheck.language.number import Number
from proofcheck.language.parser import Scope, parse
from proofcheck.language.tokens import plain_name
from proofcheck.language.tree import TRUE, Compare, Name, Node, Sort

Status = Literal["holds", "violated", "empty", "undecided"]
BoxStatus = Literal["holds", "violated", "outside", "undecided"]
PARAMETERS = {name: tree.scalar(name) for name in ("gamma", "beta", "epsilon", "eta")}
METHODS = ("minimize", "gradient")
HYPOTHESES = ("strong-convexity", "smoothness", "sensitivity", "convex-domain")
_SCOPE = Scope(dict(PARAMETERS), undeclared_hint="The parameters are gamma, beta, epsilon and eta.")
_USUAL_BOUNDS = {
    "minimize": "epsilon*beta/gamma",
    "gradient": "max(abs(1 - eta*gamma), abs(1 - eta*beta)) + eta*epsilon*beta",
}
_WITHOUT = ("strong convexity", "smoothness", "a finite sensitivity", "a convex domain")
CLAIMS = {
    "rate_holds": "Under the hypotheses, no problem in any dimension violates the rate εβ/γ.",
    "rate_is_attained": "Every smaller rate is violated, whatever the parameters.",
    "contraction_threshold": "Contraction can fail exactly when ε ≥ γ/β.",
    **{
        "needs_" + name.replace("-", "_"): f"Without {words}, the rate εβ/γ is violated."
        for name, words in zip(HYPOTHESES, _WITHOUT, strict=True)
    },
}


def formula(text: str, option: str = "a formula", sort: Sort | None = None) -> Node:
    return parse(text, _SCOPE, Place(option), sort)


@dataclass(frozen=True)
class Question:
    """Is ‖G(θ) − G(θ′)‖ ≤ bound·‖θ − θ′‖ for every problem whose constants meet `where`?"""

    bound: Node
    where: Node = TRUE
    method: str = "minimize"
    drop: str | None = None

    @property
    def parameters(self) -> tuple[Name, ...]:
        """The step size is one of them only if it matters."""
        has_step = self.method == "gradient" or PARAMETERS["eta"] in tree.names_in(self.bound, self.where)
        return tuple(PARAMETERS.values())[: 4 if has_step else 3]

    @property
    def standing(self) -> Node:
        """What the parameters always meet."""
        text = "gamma > 0 and beta >= gamma and epsilon >= 0" + " and eta > 0" * (len(self.parameters) == 4)
        return formula(text)

    @property
    def region(self) -> Node:
        return tree.all_of([self.standing, defined(self.where), self.where])


def read_question(
    bound: str | None, where: str | None, method: str, drop: str | None, settings: Settings | None
) -> Question:
    """From the options of `search`. Without a bound, the question is about the method's usual one."""
    _choose(method, METHODS, "--method")
    if drop is not None:
        _choose(drop, HYPOTHESES, "--drop")
    conditions = [] if where is None else [formula(where, "--where", Sort.TRUTH)]
    for name, text in plain_settings(settings).items():
        place = Place(f"--set {name}")
        value = parse(text, _SCOPE, place, subject=parameter(name, place.source))
        conditions.append(value if value.sort is Sort.TRUTH else Compare("==", PARAMETERS[name], value))
    claimed = formula(_USUAL_BOUNDS[method] if bound is None else str(bound), "--bound", Sort.SCALAR)
    return Question(claimed, tree.all_of(conditions), method, drop)


def parameter(spelling: str, option: str) -> Name:
    return PARAMETERS[_choose(plain_name(spelling), tuple(PARAMETERS), option)]


def _choose(word: str, known: tuple[str, ...], option: str) -> str:
    if word not in known:
        raise Place(option).error(f"there is no `{word}`. {suggestion(word, known, 'Use ' + ', '.join(known) + '.')}")
    return word


@dataclass(frozen=True)
class Guarantee:
    """A rate that a bundled proof establishes in every dimension, for the parameters that meet `requires`."""

    proof: str
    title: str
    rate: Node
    requires: Node
    steps: int
    checked_by: tuple[str, ...]  # the engines that checked every one of the steps


@dataclass(frozen=True)
class Witness:
    """A problem, and two models whose updates lie too far apart. `derive` computed every number from `text`."""

    idea: str
    parameters: dict[str, Number]
    text: str
    models: tuple[Number, Number]
    updates: tuple[Number, Number]
    ratio: Number
    allowed: Number | None  # the bound at these parameters; None where it is undefined
    constants: dict[str, Number | None]  # gamma, beta and sensitivity; None is infinite


@dataclass(frozen=True)
class Regime:
    """Within the region, the bound is violated wherever `condition` holds, and if `is_exact` nowhere else."""

    condition: Node
    is_exact: bool


@dataclass(frozen=True)
class Box:
    """The points with x[0] < x ≤ x[1] and y[0] < y ≤ y[1]. Z3 certifies the status for all of them."""

    x: tuple[Fraction, Fraction]
    y: tuple[Fraction, Fraction]
    status: BoxStatus


@dataclass(frozen=True)
class RegimeMap:
    """Boxes that tile a rectangle of two parameters, with the others held at `fixed`."""

    axes: tuple[str, str]
    fixed: dict[str, Node]
    boxes: tuple[Box, ...]
    witness: tuple[float, float] | None  # where it lies, if it lies on this map


@dataclass(frozen=True)
class Answer:
    question: Question
    status: Status
    witness: Witness | None = None
    guarantee: Guarantee | None = None
    regime: Regime | None = None
    reason: str = ""  # why it is undecided
    map: RegimeMap | None = None


@dataclass(frozen=True)
class Finding:
    """One claim of the whole picture."""

    name: str
    sentence: str
    outcome: Literal["confirmed", "contradicted", "undecided"]
    witness: Witness | None = None
