"""With memory the state is not the model. This reads the orbit of the model off that of the state."""

from dataclasses import replace

import sympy
from flint import arb

from proofcheck.problems.exact.algebra import Point, Unsettled, affine_parts
from proofcheck.problems.exact.oracle import Beside, Oracle
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit, Stopped, single
from proofcheck.problems.orbits.maps import Within
from proofcheck.solvers.signs import enclose


def model_of(dynamics: Dynamics, state: Point, oracle: Oracle) -> Point | None:
    at = oracle.at(dynamics.state, state)
    try:
        return tuple(map(at.value, single(dynamics.output or (), at)))
    except Stopped:
        return None


def seen_as_models(orbit: Orbit, dynamics: Dynamics, start: Point, states: list[Point], oracle: Oracle) -> Orbit:
    """From the orbit of the state to that of the model."""
    assert dynamics.output
    if orbit.kind in ("tie", "no-minimizer"):
        model = model_of(dynamics, states[-1], oracle)
        if model:
            return replace(orbit, points=(model,))
        deployed = model_of(dynamics, states[-2], oracle) if len(states) > 1 else start  # its data caused the stop
        return replace(orbit, points=(deployed or (),), since=orbit.since - 1)
    if orbit.kind == "diverges" and not dynamics.shows_divergence:
        raise Unsettled("the remembered data grow without bound")
    is_reached = orbit.argument in ("fixed", "periodic") or orbit.evidence == "observed"
    points = [_limit_of_output(dynamics, point, is_reached, oracle) for point in orbit.points]
    is_exact = not any(value.is_Float for point in points for value in point)
    for period in range(1, len(points)):
        pairs = zip(points, points[period:] + points[:period], strict=True)
        if all(oracle.same(a, b) if is_exact else _close(a, b) for a, b in pairs):
            points = points[:period]
            orbit = replace(orbit, evidence=orbit.evidence if is_exact else "observed")
            break
    kind = "converges" if orbit.kind == "cycles" and len(points) == 1 else orbit.kind
    is_part_of_state = orbit.closed_form and dynamics.output == dynamics.state[: len(dynamics.output)]
    form = orbit.closed_form[: len(dynamics.output)] if orbit.closed_form and is_part_of_state else None
    return replace(orbit, kind=kind, points=tuple(points), closed_form=form)


def _close(point: Point, other: Point) -> bool:
    return all(abs(a - b) < 1e-9 for a, b in zip(point, other, strict=True))


def _limit_of_output(dynamics: Dynamics, state: Point, is_reached: bool, oracle: Oracle) -> Point:
    """A state that is only approached tells the limit of the model if the model is continuous there."""
    output = dynamics.output or ()
    is_float = any(value.is_Float for value in state)
    exact = tuple(sympy.Rational(value) if value.is_Float else value for value in state)
    at = oracle.at(dynamics.state, exact)
    model = tuple(map(at.value, single(output, at)))
    if is_float:  # it comes from a box on which the output has one smooth branch
        return tuple(value.evalf(17) for value in model)
    if not is_reached and len(state) == 1:
        for side in (-1, 1):
            if not oracle.same(
                tuple(map(at.value, single(output, Beside(oracle, dynamics.state[0], state[0], side)))), model
            ):
                raise Unsettled("the model jumps at the limit of the remembered data")
    elif not is_reached and not affine_parts(output, dynamics.state):
        single(output, Within(dynamics.state, [enclose(value) + arb(0, 1e-30) for value in state]))
    return model
