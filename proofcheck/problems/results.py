"""What `derive` finds. Expressions are SymPy's; a Float stands for a number that is known only approximately."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import sympy
from sympy import Expr

from proofcheck.language.expectation import Expectation
from proofcheck.problems.constants import Verdict
from proofcheck.problems.exact.algebra import Point
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.solutions import Solutions
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.attraction import Attraction
from proofcheck.problems.orbits.dynamics import Orbit
from proofcheck.problems.update import Update

T = TypeVar("T")


@dataclass(frozen=True)
class When(Generic[T]):
    """An answer, and the regime in which it holds."""

    when: Formula
    answer: T


Regimes = tuple[When[T], ...]


@dataclass(frozen=True)
class Landmarks(Solutions):
    """Stable points or optima."""

    attraction: tuple[Attraction, ...] = ()  # of each stable point
    remark: str = ""  # why the list is partial, or how a numerical one is known to be whole


@dataclass(frozen=True)
class Case:
    """All the answers in one regime."""

    when: Formula
    verdict: Verdict
    stable: Landmarks
    optimum: Landmarks
    gap: Expr | None  # the least distance from a stable point to an optimum
    orbit: Orbit


@dataclass(frozen=True)
class Check:
    """How an [expect] entry fared. It is `inapplicable` if no allowed value meets its `when`."""

    claim: Expectation
    status: Literal["confirmed", "contradicted", "undecided", "inapplicable"]
    where: Formula = sympy.true  # a regime in which it is contradicted


@dataclass(frozen=True)
class Derivation:
    """Each answer over its own regimes, and `cases` over their common refinement."""

    model: Model
    risk: Expr | None  # decoupled, in model.theta (deployed) and model.phi (candidate)
    performative_risk: Expr | None
    slope: Point | None  # the risk's gradient in the candidate, if it has no kinks
    update: Update | None  # of one round without memory: the minimiser, or the gradient step
    verdicts: Regimes[Verdict]
    stable: Regimes[Landmarks]
    optimum: Regimes[Landmarks]
    gaps: Regimes[Expr | None]
    orbits: Regimes[Orbit]
    cases: tuple[Case, ...]
    is_covered: bool  # whether Z3 confirmed that the cases cover every allowed value
    checks: tuple[Check, ...] = ()
    cautions: tuple[str, ...] = ()
