"""The parts of a derivation, in order. Each can be stopped from outside, and the rest carry on without it."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, TypeVar

import sympy
from sympy import Expr

from proofcheck.language.errors import EngineError, InputError
from proofcheck.problems import answers, cases, constants
from proofcheck.problems.claims import check_claim
from proofcheck.problems.constants.verdict import DEFAULT_ACCURACY
from proofcheck.problems.exact.algebra import Unsettled, gradient, grouped, size, tidy
from proofcheck.problems.exact.oracle import has_kinks
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import dynamics_of
from proofcheck.problems.ranges import check_ranges
from proofcheck.problems.results import Check, Derivation, Regimes, When
from proofcheck.problems.update import best_response, derive_update

T = TypeVar("T")
Report = tuple[str, bool, Any]  # a part's name, whether it has finished, and its result
Steps = Generator[Report, None, T]
_LARGEST_TO_TIDY = 400


@dataclass(frozen=True)
class _Failure:
    """A part gave no answer. If it `is_fault`, the reader is told."""

    reason: str
    is_fault: bool


class _Parts:
    def __init__(self, model: Model, done: Mapping[str, Any]) -> None:
        self._model, self._done = model, done
        self.cautions: list[str] = []
        self.reason = ""  # why the last part to fail did so

    def run(self, name: str, work: Callable[..., Any], *arguments: Any, otherwise: Any = None) -> Steps[Any]:
        """`work(model, *arguments)`."""
        if name in self._done:
            found = self._done[name] or _Failure("it ran out of time", True)
        else:
            yield name, False, None
            try:
                found = (work(self._model, *arguments),)
            except (InputError, EngineError):
                raise
            except Unsettled as reason:
                found = _Failure(str(reason), False)
            except Exception as error:  # SymPy raises all kinds. The part stays unknown, and the others still answer.
                found = _Failure(f"it stopped on an internal error, {type(error).__name__}: {error}"[:200], True)
            yield name, True, found
        if not isinstance(found, _Failure):
            return otherwise if found[0] is None else found[0]
        self.reason = found.reason
        if found.is_fault:
            self.cautions.append(f"Work on {name} is incomplete: {found.reason}.")
        return otherwise


def derive(model: Model, accuracy: Expr, done: Mapping[str, Any]) -> Steps[Derivation]:
    """Reports each part as it starts and ends. Parts in `done` are not run again; None there means stopped."""
    parts = _Parts(model, done)
    run = parts.run
    assumed = yield from run("the ranges of the data", check_ranges, otherwise=())
    risk = vars(model)["risk"] = yield from run("the risk", lambda model: model.risk)
    response = update = dynamics = stable = optimum = orbits = None
    reason = parts.reason or "the mean loss has no closed form"
    if risk is not None:
        response = update = yield from run("the minimisers", best_response)
        if model.gradient_step is not None:
            update = yield from run("the gradient step", derive_update)
        dynamics = update and (yield from run("the dynamics", dynamics_of, risk, update))
        stable = yield from run("the stable points", answers.stable_answer, risk, response, dynamics)
        optimum = yield from run("the optimum", answers.optimum_answer, risk)
        orbits = dynamics and (
            yield from run("the orbit", answers.orbit_answer, risk, response, dynamics, stable or ())
        )
        reason = parts.reason
    stable, optimum = (found or _everywhere(answers.unknown_points(reason)) for found in (stable, optimum))
    orbits = orbits or _everywhere(answers.unknown_orbit(reason))
    if model.is_numeric and stable[0].answer.kind == "partial":
        stable = yield from run("the stable points, numerically", _numerically, "stable", stable, otherwise=stable)
    if model.is_numeric and optimum[0].answer.kind == "partial":
        optimum = yield from run("the optimum, numerically", _numerically, "optimum", optimum, otherwise=optimum)

    findings = {}
    for name, find in constants.PARTS.items():
        if found := (yield from run(f"the constant {name}", find)):
            findings[name] = found
    verdicts = yield from run("the theorem", cases.verdicts, findings, stable, accuracy)
    verdicts = verdicts or cases.verdicts(model, {}, stable, accuracy)
    stable = yield from run("uniqueness", cases.stable_by_theorem, stable, verdicts, otherwise=stable)
    orbits = yield from run("convergence", cases.orbits_by_theorem, orbits, verdicts, stable, otherwise=orbits)
    if model.is_numeric and model.problem.start and orbits[0].answer.evidence != "proved":
        if risk is not None and not (update and update.is_explicit):
            known = (stable, risk, verdicts[0].answer)
            orbits = yield from run("the orbit, in balls", _numerically, "enclosed", *known, otherwise=orbits)
        if orbits[0].answer.kind == "undecided" and not orbits[0].answer.iterates:
            orbits = yield from run("the orbit, numerically", _numerically, "orbit", stable, otherwise=orbits)

    gaps = yield from run("the distance", cases.gaps, stable, optimum, otherwise=_everywhere(None))
    if not (joint := (yield from run("the regimes", cases.all_cases, verdicts, stable, optimum, orbits))):
        too_many = "it has too many regimes to combine with the others"
        coarse = (
            part if len(part) == 1 else _everywhere(answers.unknown_points(too_many)) for part in (stable, optimum)
        )
        whole = orbits if len(orbits) == 1 else _everywhere(answers.unknown_orbit(too_many))
        joint = cases.all_cases(model, verdicts, next(coarse), next(coarse), whole)
    own = yield from run("the formulas", _formulas, risk, otherwise=(risk, None, None))
    derived = Derivation(model, own[0], own[1], own[2], update, verdicts, stable, optimum, gaps, orbits, *joint)
    checks = []
    for index, claim in enumerate(model.problem.expectations, 1):
        undecided = Check(claim, "undecided")
        checks.append((yield from run(f"claim {index}", check_claim, claim, derived, dynamics, otherwise=undecided)))
    return replace(derived, checks=tuple(checks), cautions=(*assumed, *parts.cautions))


def derive_now(model: Model, accuracy: Expr = DEFAULT_ACCURACY) -> Derivation:
    """In this process, with no limit on the time of a part."""
    steps = derive(model, accuracy, {})
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


def _everywhere(answer: T) -> Regimes[T]:
    return (When(sympy.true, answer),)


def _numerically(model: Model, what: str, points: Regimes[Any], *more: Any) -> Regimes[Any] | None:
    """NumPy and SciPy are loaded only if it comes to this."""
    try:
        found = getattr(import_module("proofcheck.problems.observed"), what)(model, points[0].answer, *more)
    except InputError:  # floating point cannot follow this problem, which the exact parts have accepted
        return None
    return found and _everywhere(found)


def _formulas(model: Model, risk: Expr | None) -> tuple[Any, Any, Any]:
    """The two risks as a reader would write them, and the gradient of the first."""
    if risk is None:
        return None, None, None
    own = model.as_deployed(risk)
    if has_kinks(risk) or size(risk) > _LARGEST_TO_TIDY:
        return risk, own, None

    def shortest(expression: Expr, variables: tuple[sympy.Symbol, ...]) -> Expr:
        return min(expression, grouped(expression, lambda factor: factor.has(*variables)), tidy(expression), key=size)

    slope = tuple(shortest(part, model.phi) for part in gradient(risk, model.phi))
    return shortest(risk, model.phi), shortest(own, model.theta), slope
