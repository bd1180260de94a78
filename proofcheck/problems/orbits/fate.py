"""The fate of the start: iterate exactly, and try each argument as the orbit comes within its reach."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy
from flint import arb
from sympy import Expr, Symbol, oo

from proofcheck.problems.exact.algebra import (
    Point,
    Unsettled,
    affine_parts,
    compare,
    derivative,
    size,
    substitute,
    tidy,
)
from proofcheck.problems.exact.enclosures import exact_value
from proofcheck.problems.exact.line import interval_formula
from proofcheck.problems.exact.linear import combination
from proofcheck.problems.exact.oracle import Beside, Oracle
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.orbits import traps, validated
from proofcheck.problems.orbits.affine import affine_orbit
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit, Stopped, single
from proofcheck.problems.update import NO_MINIMISER, TIE, UNKNOWN
from proofcheck.solvers.signs import enclose

Fixed = Callable[[], Sequence[Point]]
_SYMBOLIC_ROUNDS = 2
_EARLY_ROUNDS = 16
_MOST_ROUNDS = 2_500
_ROUNDS_TO_TRY_TRAPS = 3
_LARGEST_SYMBOLIC_STATE = 12
_LARGEST_STATE = 120
_ITERATES_SHOWN = 6


def fate(dynamics: Dynamics, theta: Point, start: Point, t: Symbol, fixed: Fixed, oracle: Regime) -> Orbit:
    """`fixed` gives the stable points that are known exactly."""
    state, lead = start, []
    if dynamics.entry:
        at = oracle.at(theta, start)
        try:
            state, lead = tuple(map(at.value, single(dynamics.entry, at))), [start]
        except Stopped as stop:
            return _stopped(stop, start, 0)
    follower = _Follower(dynamics, state, t, tuple if dynamics.output else fixed, oracle)
    orbit = follower.follow()
    states = follower.states[: _ITERATES_SHOWN - len(lead)]
    if dynamics.output:
        orbit = _seen_as_models(orbit, dynamics, follower.states, oracle)
        states = [model for each in states if (model := _model(dynamics, each, oracle))]
    shown = [] if follower.is_symbolic else [*lead, *states]
    form = orbit.closed_form and tuple(substitute(part, {t: t - len(lead)}) for part in orbit.closed_form)
    return replace(orbit, closed_form=form, since=orbit.since + len(lead), iterates=tuple(shown))


def _stopped(stop: Stopped, point: Point, round_: int) -> Orbit:
    if stop.marker == UNKNOWN:
        raise stop
    return Orbit("tie" if stop.marker == TIE else "no-minimizer", (point,), "exact", since=round_)


class _Follower:
    def __init__(self, dynamics: Dynamics, start: Point, t: Symbol, fixed: Fixed, oracle: Regime) -> None:
        self.dynamics, self.t, self.fixed, self.oracle = dynamics, t, fixed, oracle
        self.states, self.rounds = [start], {start: 0}
        others = set().union(*(part.free_symbols for part in dynamics.step)) - {TIE, NO_MINIMISER, UNKNOWN}
        self.has_parameters = bool(others - set(dynamics.state))
        self.is_symbolic = self.has_parameters or any(value.free_symbols for value in start)

    def follow(self) -> Orbit:
        dynamics = self.dynamics
        is_marked = any(part.has(TIE, NO_MINIMISER, UNKNOWN) for part in (*dynamics.step, *(dynamics.output or ())))
        if not is_marked and (parts := affine_parts(dynamics.step, dynamics.state)):
            orbit = affine_orbit(*parts, self.states[0], self.t, self.oracle)
            while len(self.states) < _ITERATES_SHOWN and not self.is_symbolic and len(dynamics.state) <= 4:
                self.states.append(dynamics.after(self.states[-1], self.oracle))
            return orbit
        if self.is_symbolic:
            return self._symbolic() or Orbit("undecided", (), "no argument covers this whole regime")
        found = self._iterate(_EARLY_ROUNDS)
        for since, state in enumerate(self.states[:_ROUNDS_TO_TRY_TRAPS]):
            found = found or self._monotone(state[0], since)
        if found:
            return self._with_closed_form(found)
        done = len(self.states) - 1
        found, boxes = validated.follow(dynamics, self.states[-1], self.fixed(), self.oracle)
        found = found or self._monotone_from(boxes)
        if found:
            return self._with_closed_form(replace(found, since=found.since + done))
        found = self._contraction(done) or self._escape() or self._iterate(_MOST_ROUNDS) or self._escape()
        return found or self._observed(boxes)

    def _symbolic(self) -> Orbit | None:
        """Each round may split the regime, so only the first few are followed unless they need no new split."""
        found = self._contraction(0) or self._iterate(_SYMBOLIC_ROUNDS)
        if found is None:
            with suppress(Unsettled), self.oracle.unsplit():
                found = self._repeat() or self._iterate(_EARLY_ROUNDS // 2)
        if found is None and self.oracle.same(*self.states[:2]):
            return Orbit("converges", (self.states[0],), "fixed", closed_form=self.states[0])
        if found is None and len(self.states[0]) == 1 and not self._turns():
            found = self._monotone(self.states[0][0], 0, (1,)) or self._monotone(self.states[1][0], 1, (1,))
        if found is None and not self.has_parameters:
            found = self._monotone(self.states[0][0], 0, (2,))
        return found

    def _turns(self) -> bool:
        """Whether the first steps surely go back and forth."""
        if len(self.states) < 3:
            return False
        (a,), (b,), (c,) = self.states[:3]
        return self.has_parameters and self.oracle.proves(compare(tidy((b - a) * (c - b)), "<"))

    def _iterate(self, rounds: int) -> Orbit | None:
        largest = _LARGEST_SYMBOLIC_STATE if self.is_symbolic and len(self.states) > 1 else _LARGEST_STATE
        while len(self.states) <= rounds and max(map(size, self.states[-1])) < largest:
            now = len(self.states) - 1
            try:
                following = self.dynamics.after(self.states[-1], self.oracle)
            except Stopped as stop:
                return _stopped(stop, self.states[-1], now)
            if following in self.rounds:
                return self._periodic(self.rounds[following])
            self.rounds[following] = now + 1
            self.states.append(following)
            is_rational = all(value.is_Rational for state in self.states[-2:] for value in state)
            if not (self.is_symbolic or is_rational) and (found := self._repeat()):
                return found
        return None

    def _repeat(self) -> Orbit | None:
        """Whether the last state is a recent one in another form."""
        for earlier in reversed(range(max(0, len(self.states) - 9), len(self.states) - 1)):
            gaps = [tidy(a - b) for a, b in zip(self.states[-1], self.states[earlier], strict=True)]
            with suppress(Unsettled):
                if all(
                    self.oracle.proves(compare(g, "==")) if g.free_symbols else not self.oracle.sign(g) for g in gaps
                ):
                    self.states.pop()
                    return self._periodic(earlier)
        return None

    def _periodic(self, since: int) -> Orbit:
        cycle = tuple(self.states[since:])
        if len(cycle) == 1:
            return Orbit("converges", cycle, "fixed", closed_form=cycle[0], since=since)
        form = None
        if len(cycle) == 2:
            half, swing = sympy.S.Half, sympy.Integer(-1) ** since / 2
            middle, reach = combination([half, half], cycle), combination([swing, -swing], cycle)
            form = tuple(a + b * sympy.Integer(-1) ** self.t for a, b in zip(middle, reach, strict=True))
        return Orbit("cycles", cycle, "periodic", closed_form=form, since=since)

    def _monotone(self, start: Expr, since: int, strides: tuple[int, ...] = (1, 2)) -> Orbit | None:
        for rounds in strides if len(self.dynamics.state) == 1 else ():
            try:
                if found := traps.monotone(self.dynamics, start, rounds, self.oracle):
                    return replace(found, since=since)
            except Unsettled:
                continue
        return None

    def _monotone_from(self, boxes: list[validated.Box]) -> Orbit | None:
        """From a rational point just behind the last state. The argument covers everything ahead of that point."""
        if len(boxes) < 4 or len(boxes[0]) > 1:
            return None
        (earlier,), _, (ball,), _ = boxes[-4:]
        if not (ball > earlier or ball < earlier):
            return None
        behind = _rounded_between(earlier, ball)
        found = self._monotone(behind, len(boxes) - 2)
        way = 1 if ball > earlier else -1
        if found is None or not self._covers(found, behind, ball, way):
            return None
        return found

    def _covers(self, found: Orbit, behind: Expr, ball: arb, way: int) -> bool:
        at = self.oracle.at(self.dynamics.state, [behind])
        step = traps.composed(self.dynamics, 1 if found.argument == "monotone" else 2, at)
        before_goal = not found.points or way * (enclose(found.points[0][0], validated.PRECISION) - ball) > 0
        return at.sign(step - self.dynamics.state[0]) == way and bool(before_goal)

    def _contraction(self, since: int) -> Orbit | None:
        for centre in self.fixed()[:4]:
            rate = sympy.Rational(999, 1000)
            if len(centre) == 1:
                try:
                    at = self.oracle.at(self.dynamics.state, centre)
                    slope = at.value(derivative(self.dynamics.branch(at)[0], self.dynamics.state[0]))
                except Unsettled:
                    continue
                steepness = self.oracle.sign(slope) * slope
                if self.oracle.sign(steepness - 1) >= 0:
                    continue
                rate = tidy((1 + steepness) / 2) if self.has_parameters or steepness > rate else rate
            if traps.contracts(self.dynamics, self.states[since], centre, rate, self.oracle):
                return Orbit("converges", (centre,), "contraction", since=since)
        return None

    def _escape(self) -> Orbit | None:
        if len(self.states) > 1 < len(self.states[0]) and traps.escapes(self.dynamics, *self.states[-2:], self.oracle):
            return Orbit("diverges", (), "escape", since=len(self.states) - 2)
        return None

    def _with_closed_form(self, orbit: Orbit) -> Orbit:
        """In one dimension, the formula for the rounds after the orbit has entered an affine piece for good."""
        if orbit.closed_form or orbit.kind not in ("converges", "diverges") or len(self.dynamics.state) > 1:
            return orbit
        (x,) = self.dynamics.state
        for since, (now,) in enumerate(self.states[:-1]):
            branch = self.dynamics.branch(self.oracle.at([x], [now]))
            if not (parts := affine_parts(branch, [x])):
                continue
            tail, slope = affine_orbit(*parts, (now,), self.t, self.oracle), parts[0][0][0]
            following = self.states[since + 1][0]
            way = self.oracle.sign(following - now)
            if self.oracle.sign(slope + 1) < 0:
                hull = sympy.true
            elif self.oracle.sign(slope) <= 0:
                hull = interval_formula(x, *(now, following)[::way], (True, True))
            else:
                hull = interval_formula(
                    x, *(now, tail.points[0][0] if tail.points else way * oo)[::way], (way > 0, way < 0)
                )
            if tail.closed_form and self.oracle.proves(compare(self.dynamics.step[0], "==", branch[0]), hull):
                form = (substitute(tail.closed_form[0], {self.t: self.t - since}),)
                return replace(tail, closed_form=form, since=since + tail.since)
        return orbit

    def _observed(self, boxes: list[validated.Box]) -> Orbit:
        if period := validated.apparent_period(boxes, 1e-9):
            points = tuple(map(validated.as_floats, boxes[-period:]))
            return Orbit("converges" if period == 1 else "cycles", points, "iterated", "observed")
        if any(abs(ball) > 1e30 for ball in boxes[-1]):
            return Orbit("diverges", (), "iterated", "observed")
        if len(boxes) < 64:
            raise Unsettled("the orbit could not be followed")
        return Orbit("undecided", (), f"in {len(boxes)} rounds at high precision it neither settled nor repeated")


def _rounded_between(earlier: arb, ball: arb) -> Expr:
    """A short rational strictly between two disjoint balls, near the second."""
    for digits in range(0, 2_000, 2):
        for guess in ((exact_value(ball) * 10**digits).floor(), (exact_value(ball) * 10**digits).ceiling()):
            point = enclose(guess / 10**digits, validated.PRECISION)
            if earlier < point < ball or earlier > point > ball:
                return guess / 10**digits
    raise Unsettled("two states lie too close together")


def _model(dynamics: Dynamics, state: Point, oracle: Oracle) -> Point | None:
    at = oracle.at(dynamics.state, state)
    try:
        return tuple(map(at.value, single(dynamics.output or (), at)))
    except Stopped:
        return None


def _seen_as_models(orbit: Orbit, dynamics: Dynamics, states: list[Point], oracle: Oracle) -> Orbit:
    """From the orbit of the state to that of the model."""
    assert dynamics.output
    if orbit.kind in ("tie", "no-minimizer"):
        if _model(dynamics, states[-1], oracle):
            return replace(orbit, points=(_model(dynamics, states[-1], oracle) or (),))
        return replace(orbit, points=())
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
        single(output, validated.Within(dynamics.state, [enclose(value) + arb(0, 1e-30) for value in state]))
    return model
