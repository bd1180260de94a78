"""Where exact methods stop, floating point goes on. What it finds is marked partial or observed."""

from dataclasses import replace
from math import isnan

import sympy
from sympy import Expr, true

from proofcheck.numerics import landmarks, orbits
from proofcheck.numerics.program import Point as Floats
from proofcheck.numerics.retraining import Retrainer
from proofcheck.problems.constants import Verdict
from proofcheck.problems.exact.algebra import Point
from proofcheck.problems.exact.numbers import approximately
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.landmarks import is_convex_problem
from proofcheck.problems.minimise.stationary import is_convex_set
from proofcheck.problems.model import Model
from proofcheck.problems.orbits import validated
from proofcheck.problems.orbits.attraction import Attraction
from proofcheck.problems.orbits.dynamics import Orbit
from proofcheck.problems.orbits.maps import ImplicitMap
from proofcheck.problems.orbits.rivals import rival_check
from proofcheck.problems.results import Landmarks

_IMPLICIT_ROUNDS = 520


def stable(model: Model, exact: Landmarks) -> Landmarks:
    points = _joined(exact.points, landmarks.stable_points(model.problem))
    return replace(exact, points=points, attraction=tuple(_attraction(model, point) for point in points))


def optimum(model: Model, exact: Landmarks) -> Landmarks:
    return replace(exact, points=_joined(exact.points, landmarks.optima(model.problem)))


def orbit(model: Model, stable: Landmarks) -> Orbit:
    seen = orbits.observe(model.problem, seconds=3 * model.seconds)
    if seen.kind == "undecided":
        return Orbit("undecided", (), f"in {seen.rounds} rounds it neither settled nor repeated", "observed")
    points = tuple(_known(point, stable.points) for point in seen.points)
    return Orbit(seen.kind, points, "iterated", "observed")


def enclosed(model: Model, stable: Landmarks, risk: Expr, verdict: Verdict) -> Orbit | None:
    """A proof for an update without a formula. Floating point only proposes; ball arithmetic decides."""
    if model.memory is not None or model.gradient_step is not None:
        return None
    domain, seconds = model.as_candidate(model.domain), model.seconds
    is_convex = verdict.gamma_mean.value is not None and bool(verdict.gamma_mean.value.is_positive)
    is_convex = is_convex_set(domain, model.phi, true, seconds) if is_convex else is_convex_problem(model, risk)
    is_best = None if is_convex else rival_check(model, risk)
    if not (is_convex or is_best):
        return None
    retrainer = Retrainer(model.problem)
    step = ImplicitMap(model, risk, lambda point: retrainer.update(point).point, is_best)
    exact = [point for point in stable.points if not any(value.is_Float for value in point)]
    return validated.follow(step, model.start, exact, Regime(true, seconds), _IMPLICIT_ROUNDS)[0]


def _attraction(model: Model, point: Point) -> Attraction:
    slope = landmarks.slope_at(model.problem, tuple(map(approximately, point)))
    if model.memory is not None or isnan(slope) or abs(slope - 1) < 1e-3:
        return "undecided"
    return "attracting" if slope < 1 else "repelling"


def _joined(exact: tuple[Point, ...], found: tuple[Floats, ...]) -> tuple[Point, ...]:
    return tuple(dict.fromkeys([*exact, *(_known(point, exact) for point in found)]))


def _known(point: Floats, exact: tuple[Point, ...]) -> Point:
    """The exact point that this one approximates, if there is one."""
    for other in exact:
        if all(abs(a - approximately(b)) <= 1e-7 * max(1.0, abs(a)) for a, b in zip(point, other, strict=True)):
            return other
    return tuple(map(sympy.Float, point))
