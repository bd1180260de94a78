"""Following an orbit in ball arithmetic until it enters a box on which some power of the step is a contraction."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import sympy
from flint import arb, arb_mat, ctx
from sympy import Expr

from proofcheck.problems.exact.algebra import Point, Unsettled, Variables, affine_parts, size, substitute, tidy
from proofcheck.problems.exact.enclosures import exact_value
from proofcheck.problems.exact.line import cells
from proofcheck.problems.exact.linear import solve_linear
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.orbits.dynamics import Kind, Orbit
from proofcheck.problems.orbits.maps import BallMap, Box
from proofcheck.solvers.signs import enclose

_MOST_ROUNDS = 4_096
_LONGEST_PERIOD = 128
_MOST_STEPS_TO_CONTRACT = 512
_FINE = 4_096  # bits


def follow(
    step: BallMap, start: Point, known: Sequence[Point], oracle: Oracle, rounds: int = _MOST_ROUNDS
) -> tuple[Orbit | None, list[Box]]:
    """The proved orbit if one is found, and the boxes that hold the states. `known` are exact stable points."""
    for precision in step.precisions:
        with ctx.workprec(precision):
            boxes = [[enclose(value, precision) for value in start]]
            while len(boxes) < rounds and (box := _next(step, boxes[-1])):
                boxes.append(box)
                if len(boxes) % 32 == 0 and (period := _apparent_period(boxes, 1e-20)):
                    with suppress(Unsettled):
                        if len(boxes).bit_count() <= 2 and (cycle := _attracting_cycle(step, boxes, period)):
                            points = _identified(step.state, *cycle, known, oracle)
                            kind: Kind = "cycles" if period > 1 else "converges"
                            return Orbit(kind, points, "validated", since=len(boxes) - 1), boxes
        if len(boxes) == rounds or all(ball.rad() < 1e-60 for ball in boxes[-1]):
            break
    return None, boxes


def _next(step: BallMap, box: Box) -> Box | None:
    try:
        image = step.image(box)
    except Unsettled:
        return None
    return image if all(abs(ball) < 1e100 and ball.rad() < 1e-40 for ball in image) else None


def _gap(box: Box, other: Box) -> arb:
    return max(abs(a - b).upper() for a, b in zip(box, other, strict=True))


def _apparent_period(boxes: list[Box], tolerance: float) -> int | None:
    periods = range(1, min(_LONGEST_PERIOD, len(boxes) // 2) + 1)
    found = next((period for period in periods if _gap(boxes[-1], boxes[-1 - period]) < tolerance), None)
    shorter = (p for p in range(1, found or 0) if _gap(boxes[-1], boxes[-1 - p]) < tolerance**0.5)
    return next(shorter, found)


def _attracting_cycle(step: BallMap, boxes: list[Box], period: int) -> tuple[list[Box], list[Point | None]] | None:
    """Disjoint boxes around the points of a cycle that attracts the last state, and the branches that it follows."""
    centre = [ball.mid() for ball in boxes[-1]]
    radius = (2**20 * (_gap(boxes[-1], boxes[-1 - period]) + arb(2) ** (-ctx.prec // 2))).upper()
    box, middle = [ball + arb(0, radius) for ball in centre], centre
    visited, branches = [box], []
    jacobian = arb_mat([[int(x == y) for y in step.state] for x in step.state])
    for count in range(1, _MOST_STEPS_TO_CONTRACT + 1):
        slope, branch = step.linearised(box)
        jacobian, box, middle = slope * jacobian, step.image(box), step.image(middle)
        visited.append(box)
        branches.append(branch)
        rate = max(sum(map(abs, row), arb(0)).upper() for row in jacobian.tolist())
        if count % period == 0 and rate < 1 and _gap(middle, centre) + rate * radius < radius / 2:
            break
    else:
        return None
    # The contraction's only fixed point lies in `tight`. It has the period if by then it is back in the first box.
    tight = [ball + arb(0, (_gap(middle, centre) / (1 - rate)).upper()) for ball in centre]
    for _ in range(period):
        tight = step.image(tight)
    returns = (count == period or _gap(tight, centre) < radius) and _gap(boxes[-1], centre) < radius
    apart = all(any(not a.overlaps(b) for a, b in zip(*two, strict=True)) for two in combinations(visited[:period], 2))
    return (visited[:period], branches[:period]) if returns and apart else None


def _identified(
    state: Variables, boxes: list[Box], branches: list[Point | None], known: Sequence[Point], oracle: Oracle
) -> tuple[Point, ...]:
    """The cycle in closed form if there is one, or else in floating point. The first box holds just one such point."""
    formulas = [branch for branch in branches if branch]
    candidates = list(known) if len(boxes) == 1 else []
    if not candidates and len(formulas) == len(branches):
        with suppress(Unsettled):
            candidates = _fixed_points(state, formulas, oracle)
    for point in candidates:
        if all(ball.contains(enclose(value, _FINE)) for ball, value in zip(boxes[0], point, strict=True)):
            cycle = [point]
            for branch in formulas[:-1]:
                cycle.append(tuple(map(oracle.at(state, cycle[-1]).value, branch)))
            return tuple(cycle)
    return tuple(map(_as_floats, boxes))


def _fixed_points(state: Variables, branches: list[Point], oracle: Oracle) -> list[Point]:
    """Of the branches taken in turn, if that is an affine map or a short rational function."""
    whole: Point = state
    for branch in branches:
        values = dict(zip(state, whole, strict=True))
        if not all(part.is_rational_function(*state) for part in branch):
            return []
        whole = tuple(tidy(substitute(part, values)) for part in branch)
        if sum(map(size, whole)) > 30 * len(state) ** 2:
            return []
    gaps = [x - part for x, part in zip(state, whole, strict=True)]
    if parts := affine_parts(gaps, state):
        solved = solve_linear(parts[0], tuple(-b for b in parts[1]), oracle)
        return [solved[0]] if solved else []
    found = cells(lambda inside: inside.sign(gaps[0]), state[0], oracle) if len(state) == 1 else ()
    return [(cell.low,) for cell in found if not cell.value]


def _as_floats(box: Box) -> Point:
    return tuple(sympy.Float(0 if ball.contains(0) else exact_value(ball), 17) for ball in box)


def observed(boxes: list[Box]) -> Orbit:
    """What the boxes suggest, when nothing was proved."""
    if period := _apparent_period(boxes, 1e-9):
        points = tuple(map(_as_floats, boxes[-period:]))
        return Orbit("converges" if period == 1 else "cycles", points, "iterated", "observed")
    if any(abs(ball) > 1e30 for ball in boxes[-1]):
        return Orbit("diverges", (), "iterated", "observed")
    if len(boxes) < 64:
        raise Unsettled("the orbit could not be followed")
    return Orbit("undecided", (), f"in {len(boxes)} rounds at high precision it neither settled nor repeated")


def rational_behind(ball: arb, earlier: arb) -> Expr | None:
    """A short rational strictly between the two."""
    for digits in range(0, 200, 2) if not ball.overlaps(earlier) else ():
        scaled = exact_value(ball) * 10**digits
        for guess in (scaled.floor() / 10**digits, scaled.ceiling() / 10**digits):
            if side_of(guess, ball) * side_of(guess, earlier) < 0:
                return guess
    return None


def side_of(value: Expr, ball: arb) -> int:
    """The sign of value - ball, or 0 if that is unclear."""
    own = enclose(value, _FINE)
    return int(own > ball) - int(own < ball)
