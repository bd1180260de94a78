"""The stable points, the optimum and the orbit, each in every regime of the parameters and the start."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import sympy
from sympy import Expr

from proofcheck.language.symbolic import to_sympy
from proofcheck.problems.exact.algebra import Point, Undefined, Unsettled, tidy
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.conditions import agree, merge, with_values
from proofcheck.problems.exact.regimes import Regime, explore
from proofcheck.problems.landmarks import optima, stable_points
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.attraction import Attraction, attraction
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit
from proofcheck.problems.orbits.fate import fate
from proofcheck.problems.results import Landmarks, Regimes, When
from proofcheck.problems.update import Update

T = TypeVar("T")


def in_regimes(model: Model, task: Callable[[Regime], T], given: Formula, fallback: Callable[[str], T]) -> Regimes[T]:
    found = explore(task, given, model.seconds, patience=2 * model.seconds)
    answers = [(regime, fallback(str(a)) if isinstance(a, Unsettled) else _pinned(a, regime)) for regime, a in found]
    answers = [(regime, _joining(answer, regime, answers)) for regime, answer in answers]
    order = (*sorted(sympy.Tuple(*model.start).free_symbols - set(model.parameters), key=str), *model.parameters)
    return tuple(When(*pair) for pair in merge(answers, order))


def _joining(answer: T, regime: Regime, answers: list[tuple[Regime, T]]) -> T:
    """A start that is itself the limit of its neighbours needs no regime of its own."""
    if isinstance(answer, Orbit) and (answer.argument, answer.since) == ("fixed", 0):
        for _, other in answers:
            is_alike = isinstance(other, Orbit) and other.kind == "converges" and not other.closed_form
            if is_alike and agree(answer.points, other.points, regime):  # type: ignore[attr-defined]
                return other
    return answer


def _pinned(answer: T, regime: Regime) -> T:
    """With the values put in that the regime's equations fix."""

    def pinned(value: Expr) -> Expr:
        changed = regime.pinned(value)
        try:
            return value if changed == value else tidy(changed)
        except Undefined:
            return value

    return with_values(answer, pinned)


def unknown_points(reason: str) -> Landmarks:
    return Landmarks(complete=False, remark=reason)


def unknown_orbit(reason: str) -> Orbit:
    return Orbit("undecided", (), reason, "observed")


def stable_answer(model: Model, risk: Expr, response: Update | None, dynamics: Dynamics | None) -> Regimes[Landmarks]:
    def task(regime: Regime) -> Landmarks:
        found = stable_points(model, risk, response, regime)
        kinds = tuple(_attraction(model, dynamics, point, regime) for point in found.points)
        return Landmarks(found.points, found.region, found.complete, kinds)

    return in_regimes(model, task, model.assumptions, unknown_points)


def _attraction(model: Model, dynamics: Dynamics | None, point: Point, regime: Regime) -> Attraction:
    if dynamics is None:
        return "undecided"
    try:
        state = tuple(map(regime.at(model.theta, point).value, dynamics.rest)) if dynamics.rest else point
    except Unsettled:
        return "undecided"
    return attraction(dynamics, state, regime)


def optimum_answer(model: Model, risk: Expr) -> Regimes[Landmarks]:
    def task(regime: Regime) -> Landmarks:
        found = optima(model, risk, regime)
        return Landmarks(found.points, found.region, found.complete)

    return in_regimes(model, task, model.assumptions, unknown_points)


def orbit_answer(
    model: Model, risk: Expr, response: Update | None, dynamics: Dynamics, stable: Regimes[Landmarks]
) -> Regimes[Orbit]:
    def task(regime: Regime) -> Orbit:
        def fixed() -> tuple[Point, ...]:
            try:
                return (
                    stable[0].answer.points if len(stable) == 1 else stable_points(model, risk, response, regime).points
                )
            except Unsettled:
                return ()

        start = tuple(map(regime.at((), ()).value, model.start))
        orbit = fate(dynamics, model.theta, start, to_sympy(model.problem.round_symbol), fixed, regime)
        return replace(orbit, evidence="observed") if orbit.kind == "undecided" else orbit

    return in_regimes(model, task, model.allowed, unknown_orbit)
