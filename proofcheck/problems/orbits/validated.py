"""Following an orbit in ball arithmetic until it enters a box on which some power of the step is a contraction."""

from collections.abc import Sequence
from itertools import combinations

import sympy
from flint import arb, arb_mat, ctx
from sympy import Expr

from proofcheck.problems.exact.algebra import Point, Unsettled, affine_parts, gradient, size, substitute, tidy
from proofcheck.problems.exact.enclosures import evaluator, exact_value
from proofcheck.problems.exact.line import cells
from proofcheck.problems.exact.linear import solve_linear
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit
from proofcheck.solvers.signs import enclose

Box = list[arb]
PRECISION = 6_000
_MOST_ROUNDS = 4_096
_LONGEST_PERIOD = 128
_MOST_STEPS_TO_CONTRACT = 512


class Within(Oracle):
    """A box. It answers only where the whole box agrees."""

    def __init__(self, state: Sequence[sympy.Symbol], box: Box) -> None:
        self._state, self._box = state, box

    def _smooth_sign(self, expression: Expr) -> int:
        ball = evaluator(expression, self._state)(self._box)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if tidy(expression) == 0:
            return 0
        raise Unsettled("a box meets a kink")


def follow(dynamics: Dynamics, start: Point, known: Sequence[Point], oracle: Oracle) -> tuple[Orbit | None, list[Box]]:
    """The proved orbit if one is found, and the boxes that hold the states. `known` are exact fixed points."""
    with ctx.workprec(PRECISION):
        step = [evaluator(part, dynamics.state) for part in (*dynamics.step, *(dynamics.output or ()))]
        boxes = [[enclose(value, PRECISION) for value in start]]
        while len(boxes) < _MOST_ROUNDS:
            box = [part(boxes[-1]) for part in step]
            if not all(abs(ball) < 1e100 and ball.rad() < 1e-40 for ball in box):
                break
            boxes.append(box[: len(start)])
            if len(boxes).bit_count() == 1 and (period := apparent_period(boxes, 1e-20)):
                try:
                    if cycle := _attracting_cycle(dynamics, boxes, period):
                        points = _identified(dynamics, *cycle, known, oracle)
                        kind = "converges" if period == 1 else "cycles"
                        return Orbit(kind, points, "validated", since=len(boxes) - 1), boxes  # type: ignore[arg-type]
                except Unsettled:
                    continue
    return None, boxes


def _gap(box: Box, other: Box) -> arb:
    return max(abs(a - b).upper() for a, b in zip(box, other, strict=True))


def apparent_period(boxes: list[Box], tolerance: float) -> int | None:
    periods = range(1, min(_LONGEST_PERIOD, len(boxes) // 2) + 1)
    found = next((period for period in periods if _gap(boxes[-1], boxes[-1 - period]) < tolerance), None)
    shorter = (p for p in range(1, found or 0) if _gap(boxes[-1], boxes[-1 - p]) < tolerance**0.5)
    return next(shorter, found)


def _attracting_cycle(dynamics: Dynamics, boxes: list[Box], period: int) -> tuple[list[Box], list[Point]] | None:
    """Disjoint boxes around the points of a cycle that attracts the last state, and the branches that it follows."""
    state, centre = dynamics.state, [ball.mid() for ball in boxes[-1]]
    radius = (2**20 * (_gap(boxes[-1], boxes[-1 - period]) + arb(2) ** -1000)).upper()
    first = [ball + arb(0, radius) for ball in centre]
    visited, branches = [first], []
    box, middle = first, centre
    jacobian = arb_mat([[int(x == y) for y in state] for x in state])
    for count in range(1, _MOST_STEPS_TO_CONTRACT + 1):
        branches.append(branch := dynamics.branch(Within(state, box)))
        jacobian = arb_mat([[evaluator(d, state)(box) for d in gradient(part, state)] for part in branch]) * jacobian
        box, middle = ([evaluator(part, state)(where) for part in branch] for where in (box, middle))
        visited.append(box)
        rate = max(sum(map(abs, row)).upper() for row in jacobian.tolist())
        if count % period == 0 and rate < 1 and _gap(middle, centre) + rate * radius < radius / 2:
            break
    else:
        return None
    # The unique fixed point of the contraction lies in `cycle[0]`. It has the period if it comes back to `first`.
    cycle = [[ball + arb(0, (_gap(middle, centre) / (1 - rate)).upper()) for ball in centre]]
    for branch in branches[:period]:
        cycle.append([evaluator(part, state)(cycle[-1]) for part in branch])
    returns = _gap(cycle.pop(), centre) < radius and _gap(boxes[-1], centre) < radius
    apart = all(
        any(not a.overlaps(b) for a, b in zip(*pair, strict=True)) for pair in combinations(visited[:period], 2)
    )
    return (visited[:period], branches[:period]) if returns and apart else None


def _identified(
    dynamics: Dynamics, boxes: list[Box], branches: list[Point], known: Sequence[Point], oracle: Oracle
) -> tuple[Point, ...]:
    """The cycle in closed form if there is one, or else in floating point. The first box holds just one such point."""
    state, whole = dynamics.state, dynamics.state
    candidates = list(known) if len(boxes) == 1 else []
    for branch in branches:
        values = dict(zip(state, whole, strict=True))
        whole = tuple(tidy(substitute(part, values)) for part in branch)
        if sum(map(size, whole)) > 60 * len(state) ** 2:
            break
    else:
        gaps = [x - part for x, part in zip(state, whole, strict=True)]
        if (parts := affine_parts(gaps, state)) and (
            solved := solve_linear(parts[0], tuple(-b for b in parts[1]), oracle)
        ):
            candidates.append(solved[0])
        elif len(state) == 1 and not candidates and whole[0].is_rational_function():
            candidates += [(cell.low,) for cell in cells(lambda o: o.sign(gaps[0]), *state, oracle) if not cell.value]
    for point in candidates:
        if all(ball.contains(enclose(value, PRECISION)) for ball, value in zip(boxes[0], point, strict=True)):
            cycle = [point]
            for branch in branches[:-1]:
                cycle.append(tuple(map(oracle.at(state, cycle[-1]).value, branch)))
            return tuple(cycle)
    return tuple(map(as_floats, boxes))


def as_floats(box: Box) -> Point:
    return tuple(sympy.Float(exact_value(ball), 17) for ball in box)
