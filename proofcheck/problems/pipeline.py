"""The parts of a derivation, in order. Each can be stopped from outside, and the rest carry on without it."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import sympy
from sympy import Expr

from proofcheck.language.errors import InputError
from proofcheck.problems import answers, cases, constants
from proofcheck.problems.claims import check_claim
from proofcheck.problems.exact.algebra import Unsettled, gradient, grouped, size, tidy
from proofcheck.problems.exact.oracle import has_kinks
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import dynamics_of
from proofcheck.problems.ranges import check_ranges
from proofcheck.problems.results import Check, Derivation, Regimes, When
from proofcheck.problems.update import best_response, derive_update

T = TypeVar("T")
Report = tuple[str, bool, Any]  # a part's name, whether it has finished, and its result
OUT_OF_TIME = "it was not settled within the time limit"
_NO_RISK = "the mean loss has no closed form"
_LARGEST_TO_TIDY = 400


def derive(model: Model, accuracy: Expr, done: Mapping[str, Any]) -> Generator[Report, None, Derivation]:
    """Reports each part as it starts and ends. Parts in `done` are not run again; None there means stopped."""

    def part(name: str, work: Callable[[], T], otherwise: Any = None) -> Generator[Report, None, T]:
        if name in done:
            found = done[name]
        else:
            yield name, False, None
            try:
                found = work()
            except Unsettled:
                found = None
            yield name, True, found
        return otherwise if found is None else found  # type: ignore[no-any-return]

    cautions = yield from part(
        "the ranges", partial(check_ranges, model), ("The ranges of the data were not checked.",)
    )
    risk = yield from part("the risk", lambda: model.risk)
    vars(model)["risk"] = risk
    response = update = dynamics = None
    if risk is not None:
        response = update = yield from part("the minimisers", partial(best_response, model))
        if model.gradient_step is not None:
            update = yield from part("the gradient step", partial(derive_update, model))
        if update:
            dynamics = yield from part("the dynamics", partial(dynamics_of, model, risk, update))

    reason = _NO_RISK if risk is None else OUT_OF_TIME
    stable = optimum = _everywhere(answers.unknown_points(reason))
    orbits = _everywhere(answers.unknown_orbit(reason if dynamics or risk is None else "the update has no closed form"))
    if risk is not None:
        stable = yield from part(
            "the stable points", partial(answers.stable_answer, model, risk, response, dynamics), stable
        )
        optimum = yield from part("the optimum", partial(answers.optimum_answer, model, risk), optimum)
    if dynamics:
        orbits = yield from part(
            "the orbit", partial(answers.orbit_answer, model, risk, response, dynamics, stable), orbits
        )

    if model.is_numeric and stable[0].answer.kind == "partial":
        stable = yield from part("stable points, numerically", partial(_observe, "stable", model, stable), stable)
    if model.is_numeric and optimum[0].answer.kind == "partial":
        optimum = yield from part("the optimum, numerically", partial(_observe, "optimum", model, optimum), optimum)
    if (
        model.is_numeric
        and model.problem.start
        and orbits[0].answer.kind == "undecided"
        and not orbits[0].answer.iterates
    ):
        orbits = yield from part("the orbit, numerically", partial(_observe, "orbit", model, stable), orbits)

    findings = {}
    for name, find in constants.PARTS.items():
        findings[name] = yield from part(f"the constant {name}", partial(find, model))

    def judged(known: Mapping[str, Any]) -> Regimes[constants.Verdict]:
        return cases.verdicts(model, constants.assemble(model, known), stable, accuracy)

    verdicts = yield from part("the theorem", partial(judged, {k: found for k, found in findings.items() if found}))
    verdicts = verdicts or judged({})
    stable = yield from part("uniqueness", partial(cases.stable_by_theorem, model, stable, verdicts), stable)
    orbits = yield from part("convergence", partial(cases.orbits_by_theorem, model, orbits, verdicts, stable), orbits)
    gaps = yield from part("the distance", partial(cases.gaps, model, stable, optimum), _everywhere(None))
    joint = yield from part("the regimes", partial(cases.all_cases, model, verdicts, stable, optimum, orbits))
    if joint is None:
        raise InputError(
            f"{model.problem.source}: there are too many regimes. Give values with --set, or raise --timeout."
        )
    shown = yield from part("the formulas", partial(_formulas, model, risk), (risk, None, None))
    derived = Derivation(model, *shown, update, verdicts, stable, optimum, gaps, orbits, *joint, (), cautions)
    checks = []
    for index, claim in enumerate(model.problem.expectations, 1):
        work = partial(check_claim, claim, derived, dynamics)
        checks.append((yield from part(f"claim {index}", work, Check(claim, "undecided"))))
    return replace(derived, checks=tuple(checks))


def derive_now(model: Model, accuracy: Expr = constants.verdict.DEFAULT_ACCURACY) -> Derivation:
    """In this process, with no limit on the time of a part."""
    parts = derive(model, accuracy, {})
    while True:
        try:
            next(parts)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


def _everywhere(answer: T) -> Regimes[T]:
    return (When(sympy.true, answer),)


def _observe(what: str, model: Model, points: Regimes[Any]) -> Regimes[Any] | None:
    from proofcheck.problems import observed

    try:
        return _everywhere(getattr(observed, f"observed_{what}")(model, points[0].answer))
    except InputError:  # floating point cannot follow this problem, which the exact parts have accepted
        return None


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
