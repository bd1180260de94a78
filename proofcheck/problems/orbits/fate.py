"""The fate of the start: iterate exactly, and try each argument as the orbit comes within its reach."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Expr, Symbol

from proofcheck.problems.exact.algebra import (
    Point,
    Unsettled,
    affine_parts,
    coefficients,
    compare,
    derivative,
    substitute,
    tidy,
)
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.orbits import traps, validated
from proofcheck.problems.orbits.affine import affine_orbit
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit, Stopped, single
from proofcheck.problems.orbits.iteration import Iteration, stopped
from proofcheck.problems.orbits.maps import Box, ExplicitMap
from proofcheck.problems.orbits.outputs import model_of, seen_as_models
from proofcheck.problems.update import MARKERS, UNKNOWN

Fixed = Callable[[], Sequence[Point]]
_SYMBOLIC_ROUNDS = 2
_EARLY_ROUNDS = 16
_MOST_ROUNDS = 2_500
_ITERATES_SHOWN = 6


def fate(dynamics: Dynamics, theta: Point, start: Point, t: Symbol, fixed: Fixed, oracle: Regime) -> Orbit:
    """`fixed` gives the stable points that are known exactly."""
    state, lead = start, []
    if dynamics.entry:
        at = oracle.at(theta, start)
        try:
            state, lead = tuple(map(at.value, single(dynamics.entry, at))), [start]
        except Stopped as stop:
            return stopped(stop, start, 0)
    follower = _Follower(dynamics, state, t, tuple if dynamics.output else fixed, oracle)
    orbit = follower.follow()
    states = [] if follower.is_symbolic else follower.states[: _ITERATES_SHOWN - len(lead)]
    if dynamics.output:
        orbit = seen_as_models(orbit, dynamics, start, follower.states, oracle)
        states = [model for each in states if (model := model_of(dynamics, each, oracle))]
    form = orbit.closed_form and tuple(substitute(part, {t: t - len(lead)}) for part in orbit.closed_form)
    return replace(orbit, closed_form=form, since=orbit.since + len(lead), iterates=(*lead, *states) if states else ())


def _is_simple(factor: Expr) -> bool:
    """Whether a condition on its sign can be solved for a symbol without a root, or mentions only one."""
    names = factor.free_symbols
    return len(names) == 1 or any(len(coefficients(factor, name) or ()) == 2 for name in names)


class _Follower(Iteration):
    def __init__(self, dynamics: Dynamics, start: Point, t: Symbol, fixed: Fixed, oracle: Regime) -> None:
        super().__init__(dynamics, start, t, oracle)
        self.fixed, self.regime = fixed, oracle

    def follow(self) -> Orbit:
        dynamics = self.dynamics
        is_marked = any(part.has(*MARKERS) for part in (*dynamics.step, *(dynamics.output or ())))
        if not is_marked and (parts := affine_parts(dynamics.step, dynamics.state)):
            if not self.is_symbolic and len(dynamics.state) <= 4:
                self.iterate(_ITERATES_SHOWN)
            if orbit := affine_orbit(*parts, self.states[0], self.t, self.oracle):
                return orbit
        if self.is_symbolic:
            found = self._by_coordinates() or self._symbolic()
            return found or Orbit("undecided", (), "no argument covers this whole regime")
        is_algebraic = not any(part.has(sympy.exp, sympy.log, sympy.erf, sympy.erfinv) for part in dynamics.step)
        found = self.iterate(_EARLY_ROUNDS) or self._affine_tail()
        if found := found or (self._monotone(0, 1) or self._monotone(0, 2) if is_algebraic else None):
            return found
        done = len(self.states) - 1
        found, boxes = validated.follow(ExplicitMap(dynamics), self.states[-1], self.fixed(), self.oracle)
        if found := found or self._monotone_from(boxes):
            return replace(found, since=found.since + done)
        found = (None if is_algebraic else self._monotone(0, 1)) or self._by_coordinates()
        found = found or self._contraction(done) or self._escape()
        found = found or self.iterate(_MOST_ROUNDS)
        if found is None and len(self.states) > done + 1:
            found = self._affine_tail() or self._escape()
        return found or validated.observed(boxes)

    def _symbolic(self) -> Orbit | None:
        """Each round may split the regime. Later rounds are followed only if that keeps the conditions simple."""
        found = self._contraction(0) or self.iterate(1)
        with suppress(Unsettled), self.regime.splitting_only(_is_simple):
            found = found or self.iterate(_SYMBOLIC_ROUNDS)
        with suppress(Unsettled), self.regime.splitting_only(lambda factor: False):
            found = found or self.repeat() or self.iterate(_EARLY_ROUNDS // 2)
        if found:
            return self.shortest(found)
        if self.oracle.same(*self.states[:2]):
            return Orbit("converges", (self.states[0],), "fixed", closed_form=self.states[0])
        if not self._turns():
            with self.regime.splitting_only(_is_simple):
                found = self._monotone(0, 1) or self._monotone(1, 1)
        found = found or self._approach()
        if self.has_parameters or self.states[1][0].atoms(sympy.Function):
            return found
        return found or self._monotone(0, 2) or self._monotone(1, 2)

    def _approach(self) -> Orbit | None:
        centres = (
            self.fixed()[:4] if all(part.is_polynomial(*self.dynamics.state) for part in self.dynamics.step) else ()
        )
        for centre in centres if len(self.states[0]) == 1 else ():
            if self.oracle.same(self.states[1], centre):
                return Orbit("converges", (centre,), "fixed", closed_form=centre, since=1)
        for centre in centres:
            if traps.approaches(self.dynamics, self.states[1], centre, self.oracle):
                return Orbit("converges", (centre,), "approach", since=1)
        return None

    def _turns(self) -> bool:
        """Whether the step reverses direction at every stable point, so that no orbit approaches one from one side."""
        slopes = [self._slope(centre) for centre in self.fixed()[:4]] if self.has_parameters else []
        return bool(slopes) and all(slope is not None and self.oracle.sign(slope) < 0 for slope in slopes)

    def _slope(self, centre: Point) -> Expr | None:
        if len(centre) == 1:
            with suppress(Unsettled):
                at = self.oracle.at(self.dynamics.state, centre)
                return at.value(derivative(self.dynamics.branch(at)[0], self.dynamics.state[0]))
        return None

    def _monotone(self, since: int, stride: int, start: Expr | None = None) -> Orbit | None:
        if len(self.dynamics.state) == 1:
            with suppress(Unsettled):
                begin = self.states[since][0] if start is None else start
                if found := traps.monotone(self.dynamics, begin, stride, self.oracle):
                    return replace(found, since=since)
        return None

    def _monotone_from(self, boxes: list[Box]) -> Orbit | None:
        """From a rational point just behind the last state. The argument covers everything ahead of that point."""
        if len(boxes) < 4 or len(boxes[0]) > 1:
            return None
        (earlier,), _, (ball,), _ = boxes[-4:]
        if (behind := validated.rational_behind(ball, earlier)) is None:
            return None
        way, at = 1 if ball > earlier else -1, self.oracle.at(self.dynamics.state, [behind])
        for stride in (1, 2):
            if found := self._monotone(len(boxes) - 2, stride, behind):
                heading = at.sign(traps.composed(self.dynamics, stride, at) - self.dynamics.state[0])
                if heading == way and (not found.points or validated.side_of(found.points[0][0], ball) == way):
                    return found
        return None

    def _contraction(self, since: int) -> Orbit | None:
        for centre in self.fixed()[:4]:
            rate = sympy.Rational(999, 1000)
            if (slope := self._slope(centre)) is not None:
                steepness = self.oracle.sign(slope) * slope
                if self.oracle.sign(steepness - 1) >= 0:
                    continue
                if self.has_parameters or self.oracle.sign(steepness - rate) > 0:
                    rate = tidy((1 + steepness) / 2)
            where = (self.dynamics, self.states[since], centre)
            if traps.contracts(*where, rate, self.oracle) or (
                since and traps.contracts_in_strides(*where, self.oracle)
            ):
                return Orbit("converges", (centre,), "contraction", since=since)
        return None

    def _escape(self) -> Orbit | None:
        if len(self.states) > 1 < len(self.states[0]):
            point, following = self.states[-2:]
            if traps.escapes(self.dynamics, point, following, self.oracle):
                return Orbit("diverges", (), "escape", since=len(self.states) - 2)
        return None

    def _affine_tail(self) -> Orbit | None:
        """If the orbit has entered an affine piece for good, its closed form shows that it never leaves."""
        dynamics, since = self.dynamics, len(self.states) - 2
        if any(part.has(UNKNOWN) for part in dynamics.step):
            return None
        branch = dynamics.branch(self.oracle.at(dynamics.state, self.states[since]))
        if not (parts := affine_parts(branch, dynamics.state)) or len(dynamics.state) > 6:
            return None
        while since and dynamics.branch(self.oracle.at(dynamics.state, self.states[since - 1])) == branch:
            since -= 1

        def stays(form: Point, ranges: object) -> bool:
            same = [compare(a, "==", b) for a, b in zip(dynamics.step, branch, strict=True) if a != b]
            defined = [compare(a, "==", b) for a, b in zip(dynamics.output or (), shown, strict=True) if a != b]
            claim = substitute(sympy.And(*same, *defined), dict(zip(dynamics.state, form, strict=True)))
            return self.oracle.proves(claim, ranges)

        shown = single(dynamics.output or (), self.oracle.at(dynamics.state, self.states[since]))
        for first in dict.fromkeys((since, min(since + 4, len(self.states) - 2))):
            if tail := affine_orbit(*parts, self.states[first], self.t, self.oracle, stays):
                form = tail.closed_form and tuple(
                    substitute(part, {self.t: self.t - first}) for part in tail.closed_form
                )
                return replace(tail, closed_form=form, since=first + tail.since)
        return None

    def _by_coordinates(self) -> Orbit | None:
        """If groups of coordinates do not interact, and at most one of them cycles."""
        groups = self.dynamics.independent()
        if len(groups) == 1:
            return None
        start = dict(zip(self.dynamics.state, self.states[0], strict=True))
        try:
            orbits = [
                _Follower(g, tuple(start[x] for x in g.state), self.t, tuple, self.regime).follow() for g in groups
            ]
        except Unsettled:
            return None
        kinds = [orbit.kind for orbit in orbits]
        if any(o.evidence != "proved" for o in orbits) or not {"converges", "cycles", "diverges"}.issuperset(kinds):
            return None
        if "diverges" in kinds:
            return Orbit("diverges", (), "coordinates")
        if kinds.count("cycles") > 1:
            return None
        points = []
        for turn in range(max(len(orbit.points) for orbit in orbits)):
            pairs = (
                zip(g.state, o.points[turn % len(o.points)], strict=True) for g, o in zip(groups, orbits, strict=True)
            )
            values = dict(pair for each in pairs for pair in each)
            points.append(tuple(values[x] for x in self.dynamics.state))
        return Orbit("cycles" if "cycles" in kinds else "converges", tuple(points), "coordinates")
