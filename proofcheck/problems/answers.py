"""The stable points, the optimum and the orbit, each in every regime of the parameters and the start."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TypeVar

import sympy
from sympy import Expr

from proofcheck.language.symbolic import to_sympy
from proofcheck.problems.exact.algebra import Point, Undefined, Unsettled, tidy
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.conditions import agree, merge, with_values
from proofcheck.problems.exact.regimes import Regime, explore
from proofcheck.problems.landmarks import is_convex_problem, optima, stable_points
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.attraction import Attraction, attraction, attraction_by_curvature
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit
from proofcheck.problems.orbits.fate import fate
from proofcheck.problems.results import Landmarks, Regimes, When
from proofcheck.problems.update import Update

T = TypeVar("T")
_MOST_ORBIT_REGIMES = 8


def in_regimes(
    model: Model,
    task: Callable[[Regime], T],
    given: Formula,
    fallback: Callable[[str], T],
    coarsen: Callable[[list[tuple[Regime, T]]], list[tuple[Regime, T]]] | None = None,
) -> Regimes[T]:
    found = explore(task, given, model.seconds, patience=2 * model.seconds)
    answers = [(regime, fallback(str(a)) if isinstance(a, Unsettled) else a) for regime, a in found]
    answers = coarsen(answers) if coarsen else answers
    order = (*sorted(sympy.Tuple(*model.start).free_symbols - set(model.parameters), key=str), *model.parameters)
    return tuple(When(*pair) for pair in merge(answers, order))


def _same_limits_joined(found: list[tuple[Regime, Orbit]]) -> list[tuple[Regime, Orbit]]:
    """Regimes with one limit need not be told apart just because the arguments for it differ.

    Closed forms of affine orbits are worth a regime, unless there are many.
    """
    keeps_forms = len({orbit for _, orbit in found}) <= _MOST_ORBIT_REGIMES
    groups: list[list[int]] = []
    for index in sorted(range(len(found)), key=lambda k: list(found[k][0].choices.values()).count(0)):
        regime, orbit = found[index]
        if (
            orbit.evidence == "proved"
            and orbit.kind in ("converges", "diverges")
            and not (keeps_forms and orbit.argument == "affine")
        ):
            heads = ((group, found[group[0]][1]) for group in groups)
            alike = (
                group for group, head in heads if head.kind == orbit.kind and agree(orbit.points, head.points, regime)
            )
            if (group := next(alike, None)) is None:
                groups.append([index])
            else:
                group.append(index)
    joined = list(found)
    for group in groups:
        orbits = [found[index][1] for index in group]
        if len(set(orbits)) > 1:
            moving = [orbit for orbit in orbits if (orbit.argument, orbit.since) != ("fixed", 0)] or orbits
            arguments = "+".join(sorted({orbit.argument for orbit in moving}))
            common = Orbit(orbits[0].kind, orbits[0].points, arguments, since=max(orbit.since for orbit in orbits))
            for index in group:
                joined[index] = found[index][0], common
    return joined


def _pinned(answer: T, regime: Regime) -> T:
    """With the values put in that the regime's equations fix."""

    def pinned(value: Expr) -> Expr:
        changed = regime.pinned(value)
        try:
            return (
                value
                if changed == value
                else changed
                if any(p.exp.free_symbols for p in changed.atoms(sympy.Pow))
                else tidy(changed)
            )
        except Undefined:
            return value

    return with_values(answer, pinned)


def unknown_points(reason: str) -> Landmarks:
    return Landmarks(complete=False, remark=reason)


def unknown_orbit(reason: str) -> Orbit:
    return Orbit("undecided", (), reason, "observed")


def stable_answer(model: Model, risk: Expr, response: Update | None, dynamics: Dynamics | None) -> Regimes[Landmarks]:
    is_implicit = not (response and response.is_explicit) and model.memory is None and model.gradient_step is None

    def task(regime: Regime) -> Landmarks:
        found = stable_points(model, risk, response, regime)
        kinds = tuple(_attraction(model, dynamics, point, regime) for point in found.points)
        if "undecided" in kinds and is_implicit and is_convex_problem(model, risk):
            kinds = tuple(attraction_by_curvature(model, risk, point, regime) for point in found.points)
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
        @cache
        def fixed() -> tuple[Point, ...]:
            if len({entry.answer.points for entry in stable}) == 1:
                return stable[0].answer.points
            try:
                return stable_points(model, risk, response, regime).points
            except Unsettled:
                return ()

        start = tuple(regime.at((), ()).value(regime.pinned(value)) for value in model.start)
        orbit = fate(dynamics, model.theta, start, to_sympy(model.problem.round_symbol), fixed, regime)
        orbit = _pinned(orbit, regime)
        orbit = replace(orbit, iterates=()) if model.parameters or not model.problem.start else orbit
        return replace(orbit, evidence="observed") if orbit.kind == "undecided" else orbit

    return in_regimes(model, task, model.allowed, unknown_orbit, _same_limits_joined)
