"""What the parts find, and the verdict that they add up to."""

from dataclasses import dataclass
from typing import Literal

from sympy import Expr, false
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.estimate import UNKNOWN, Estimate, Sentence

Kind = Literal["sharp", "bound", "infinite", "unknown"]
Applies = Literal["applies", "silent", "undecided"]


@dataclass(frozen=True)
class Finding:
    """One constant over all values of the parameters. For strong convexity, the estimate is of minus the constant."""

    estimate: Estimate = UNKNOWN
    working: tuple[Sentence, ...] = (("It was not settled within the time limit.",),)


@dataclass(frozen=True)
class Shape:
    """Conditions on the parameters under which the domain is shown to be, and shown not to be, convex and closed."""

    convex: Boolean = false
    not_convex: Boolean = false
    closed: Boolean = false
    not_closed: Boolean = false


@dataclass(frozen=True)
class Constant:
    """`sharp` is the best constant there is; a `bound` is valid but may be loose. The other kinds have no value."""

    kind: Kind
    value: Expr | None = None
    working: tuple[Sentence, ...] = ()
    reached: Expr | None = None  # for a bound, a value that the best constant is shown to be no better than


@dataclass(frozen=True)
class Hypothesis:
    """Conditions on the parameters under which a hypothesis is shown to hold, and shown to fail."""

    name: str
    holds: Boolean
    fails: Boolean


@dataclass(frozen=True)
class Constants:
    """Everything that was found, over all values of the parameters."""

    gamma: Finding
    beta_model: Finding
    beta_data: Finding
    sensitivity: Finding
    gamma_mean: Finding
    hypotheses: tuple[Hypothesis, ...]  # of Theorem 3.5 as printed
    sharper_hypotheses: tuple[Hypothesis, ...]
    applies_when: Boolean
    splits: tuple[Boolean, ...]  # where each of these is settled, so are the kinds of the constants and the verdict


@dataclass(frozen=True)
class Rounds:
    """After `count` rounds the model is within `accuracy` of the stable point, from `distance` at the start."""

    accuracy: Expr
    distance: Expr
    count: Expr
    printed: Expr | None  # what the theorem's own estimate, log(distance/accuracy)/(1 - rate), asks for


@dataclass(frozen=True)
class Verdict:
    """Whether the theorem applies in one regime. The sharper form needs only `beta_data` and `gamma_mean`."""

    theorem: Applies
    failing: tuple[str, ...]
    unsettled: tuple[str, ...]
    gamma: Constant
    beta: Constant
    beta_model: Constant
    beta_data: Constant
    sensitivity: Constant
    gamma_mean: Constant
    rate: Expr | None
    sharper: Applies
    sharper_failing: tuple[str, ...]
    sharper_rate: Expr | None
    rounds: Rounds | None
    applies_when: Boolean
