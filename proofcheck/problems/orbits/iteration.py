"""Exact iteration, which decides an orbit that stops or repeats."""

from contextlib import suppress

import sympy
from sympy import Symbol

from proofcheck.problems.exact.algebra import Point, Unsettled, compare, size, tidy
from proofcheck.problems.exact.linear import combination
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit, Stopped
from proofcheck.problems.update import MARKERS, TIE, UNKNOWN

_LARGEST_STATE = 120
_LARGEST_IRRATIONAL_STATE = 24
_LARGEST_SYMBOLIC_STATE = 12
_LONGEST_LOOK_BACK = 8


def stopped(stop: Stopped, point: Point, round_: int) -> Orbit:
    if stop.marker == UNKNOWN:
        raise stop
    return Orbit("tie" if stop.marker == TIE else "no-minimizer", (point,), "exact", since=round_)


def _depth(value: sympy.Basic) -> int:
    """Of functions and roots inside each other. SymPy's time grows exponentially with it."""
    is_layer = value.is_Function or (value.is_Pow and not value.exp.is_Integer)
    if value.is_Pow and value.exp.is_Rational and value.exp.q > 4:  # roots of roots, merged
        return 2
    return int(is_layer) + max(map(_depth, value.args), default=0)


class Iteration:
    def __init__(self, dynamics: Dynamics, start: Point, t: Symbol, oracle: Oracle) -> None:
        self.dynamics, self.t, self.oracle = dynamics, t, oracle
        self.states, self._rounds = [start], {start: 0}
        others = set().union(*(part.free_symbols for part in dynamics.step)) - {*MARKERS, *dynamics.state}
        self.has_parameters = bool(others)
        self.is_symbolic = self.has_parameters or any(value.free_symbols for value in start)

    def iterate(self, rounds: int) -> Orbit | None:
        """Up to that round, or until the state is too long to handle."""
        while len(self.states) <= rounds and (len(self.states) == 1 or self._is_manageable(self.states[-1])):
            now = len(self.states) - 1
            try:
                following = self.dynamics.after(self.states[-1], self.oracle)
            except Stopped as stop:
                return stopped(stop, self.states[-1], now)
            following = tuple(tidy(self.oracle.pinned(value)) for value in following) if self.is_symbolic else following
            if following in self._rounds:
                return self._periodic(self.states, self._rounds[following])
            self._rounds[following] = now + 1
            self.states.append(following)
            is_rational = all(value.is_Rational for state in self.states[-2:] for value in state)
            if not (self.is_symbolic or is_rational) and (found := self.repeat()):
                return found
        return None

    def _is_manageable(self, state: Point) -> bool:
        if all(value.is_Rational for value in state):
            return max(map(size, state)) < _LARGEST_STATE
        largest = _LARGEST_SYMBOLIC_STATE if self.is_symbolic else _LARGEST_IRRATIONAL_STATE
        deepest = 0 if any(value.free_symbols for value in state) else 1
        return max(map(size, state)) < largest and max(map(_depth, state)) <= deepest

    def repeat(self) -> Orbit | None:
        """Whether the last state is a recent one in another form."""
        *before, last = self.states
        for earlier in reversed(range(max(0, len(before) - _LONGEST_LOOK_BACK), len(before))):
            gaps = (tidy(a - b) for a, b in zip(last, before[earlier], strict=True))
            with suppress(Unsettled):
                if all(
                    self.oracle.proves(compare(g, "==")) if g.free_symbols else not self.oracle.sign(g) for g in gaps
                ):
                    return self._periodic(before, earlier)
        return None

    def shortest(self, orbit: Orbit) -> Orbit:
        """Points that look different may be equal for some values of their symbols, which shortens the cycle."""
        for period in range(1, len(orbit.points)) if orbit.argument == "periodic" else ():
            if len(orbit.points) % period == 0 and self.oracle.same(orbit.points[0], orbit.points[period]):
                return self._periodic(self.states[: orbit.since + period], orbit.since)
        return orbit

    def _periodic(self, states: list[Point], since: int) -> Orbit:
        cycle = tuple(states[since:])
        if len(cycle) == 1:
            return Orbit("converges", cycle, "fixed", closed_form=cycle[0], since=since)
        form = None
        if len(cycle) == 2:
            half, swing = sympy.S.Half, sympy.Integer(-1) ** since / 2
            middle, reach = combination([half, half], cycle), combination([swing, -swing], cycle)
            form = tuple(a + b * sympy.Integer(-1) ** self.t for a, b in zip(middle, reach, strict=True))
        return Orbit("cycles", cycle, "periodic", closed_form=form, since=since)
