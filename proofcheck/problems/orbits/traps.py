"""Arguments that decide an orbit from one of its points, by inequalities that hold on a whole region."""

from collections.abc import Iterator

import sympy
from sympy import Expr, oo

from proofcheck.problems.exact.algebra import Point, Unsettled, compare, dot, substitute
from proofcheck.problems.exact.enclosures import exact_value
from proofcheck.problems.exact.line import cells, limit
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit
from proofcheck.solvers.signs import enclose


def composed(dynamics: Dynamics, rounds: int, oracle: Oracle) -> Expr:
    """The smooth branch of several steps in a row, in one dimension."""
    (x,) = dynamics.state
    value = x
    for _ in range(rounds):
        value = substitute(dynamics.branch(oracle.at([x], [value]))[0], {x: value})
    return value


def monotone(dynamics: Dynamics, start: Expr, rounds: int, oracle: Oracle) -> Orbit | None:
    """In one dimension: H, the step taken `rounds` times, moves each point from the start up to c on, and not past c.

    Then every orbit of H from there is monotone, and its limit is c: no point before c is a fixed point of a branch.
    """
    (x,) = dynamics.state
    at_start = oracle.at([x], [start])
    first = composed(dynamics, rounds, at_start)
    if not (way := at_start.sign(first - x)):
        return None

    def onward(inside: Oracle) -> Expr | None:
        try:
            branch = composed(dynamics, rounds, inside)
            return branch if inside.sign(branch - x) == way else None
        except Unsettled:
            return None

    for last in cells(onward, x, oracle, *(start, way * oo)[::way], direction=way):
        goal = last.high if way > 0 else last.low
        if last.value is None:
            return None
        if goal.is_infinite:
            return Orbit("diverges", (), "monotone" if rounds == 1 else "monotone in pairs")
        if not last.is_point:
            reached = limit(last.value, x, goal, -way, oracle)
            if not reached.is_infinite and oracle.same((reached,), (goal,)):
                break

    def excess(inside: Oracle) -> int:
        return way * inside.sign(composed(dynamics, rounds, inside) - goal)

    overshoot = max(excess(at_start), *(cell.value for cell in cells(excess, x, oracle, *(start, goal)[::way])))
    at_goal = oracle.at([x], [goal])
    if overshoot > 0 or (overshoot == 0 and excess(at_goal)):
        return None
    if rounds == 1:
        return Orbit("converges", ((goal,),), "monotone")
    *_, nearest = cells(lambda inside: composed(dynamics, 1, inside), x, oracle, last.low, last.high, way)
    partner = limit(nearest.value, x, goal, -way, oracle)
    if partner.is_infinite or (overshoot == 0 and not oracle.same(dynamics.after((goal,), oracle), (partner,))):
        return None
    points = ((goal,),) if oracle.same((partner,), (goal,)) else ((goal,), (partner,))
    return Orbit("converges" if len(points) == 1 else "cycles", points, "monotone in pairs")


def contracts(dynamics: Dynamics, start: Point, centre: Point, rate: Expr, oracle: Oracle) -> bool:
    """Whether each step brings every state that is no farther from the centre than the start closer by the rate."""

    def distance(point: Point) -> Expr:
        gaps = [a - b for a, b in zip(point, centre, strict=True)]
        return dot(gaps, gaps)

    reach = distance(start)
    if not reach.free_symbols:  # Z3 is slow with long numbers
        reach = exact_value(enclose(reach, 24).upper())
    claim = compare(distance(dynamics.step), "<=", rate**2 * distance(dynamics.state))
    return dynamics.output is None and (
        oracle.proves(claim, dynamics.space)
        or oracle.proves(claim, dynamics.space, compare(distance(dynamics.state), "<=", reach))
    )


def escapes(dynamics: Dynamics, point: Point, following: Point, oracle: Oracle) -> bool:
    """Whether the point lies in a region that the step keeps, and where it raises some height by a fixed amount."""
    moved = dict(zip(dynamics.state, dynamics.step, strict=True))
    for region, height in _escape_routes(dynamics.state, point, following, oracle):
        before, after = (oracle.at(dynamics.state, p).value(height) for p in (point, following))
        if oracle.sign(after - before) > 0:
            rises = compare(substitute(height, moved), ">=", height + (after - before) / 1000)
            kept = sympy.And(region, compare(height, ">=", before))
            if oracle.proves(sympy.And(rises, substitute(region, moved)), kept, dynamics.space):
                return dynamics.output is None
    return False


def _escape_routes(state: Point, point: Point, following: Point, oracle: Oracle) -> Iterator[tuple[object, Expr]]:
    ways = [oracle.sign(b - a) for a, b in zip(point, following, strict=True)]
    relations = {1: ">=", 0: "==", -1: "<="}
    sides = [compare(x, relations[way], a) for x, way, a in zip(state, ways, point, strict=True)]
    yield sympy.And(*sides), dot(ways, state)
    yield sympy.true, dot(state, state)
    for x, way in zip(state, ways, strict=True):
        yield sympy.true, way * x
        yield sympy.true, x**2
        yield sympy.And(*sides), way * x
