"""Arguments that decide an orbit from one of its points, by inequalities that hold on a whole region."""

from collections.abc import Iterator
from itertools import product

import sympy
from sympy import Expr, oo

from proofcheck.problems.exact.algebra import Point, Unsettled, affine_parts, compare, dot, helper, substitute
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.enclosures import exact_value
from proofcheck.problems.exact.formulas import limit
from proofcheck.problems.exact.line import cells
from proofcheck.problems.exact.linear import solve_linear
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit
from proofcheck.solvers.signs import enclose

_NEAR = sympy.Rational(1, 4)
_LONGEST_STRIDE = 4
_HIGH_ENOUGH = sympy.Integer(10**9)  # Z3 is slow with long numbers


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

    low, high = (start, way * oo)[::way]
    for last in cells(onward, x, oracle, low, high, way):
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
    own, after, reach = (_square_distance(p, centre) for p in (dynamics.state, dynamics.step, start))
    if not reach.free_symbols:  # Z3 is slow with long numbers
        reach = exact_value(enclose(reach, 24).upper())
    claim = compare(after, "<=", rate**2 * own)
    return dynamics.output is None and (
        oracle.proves(claim, dynamics.space) or oracle.proves(claim, dynamics.space, compare(own, "<=", reach))
    )


def approaches(dynamics: Dynamics, point: Point, centre: Point, oracle: Oracle) -> bool:
    """Whether a continuous step brings each of its own values, no farther out than the point, strictly closer.

    On a closed domain the orbit then has limit points, and the distance can have stopped falling only at the centre.
    """
    if dynamics.output or dynamics.space.has(sympy.Lt, sympy.Gt, sympy.Ne, sympy.Piecewise):
        return False
    earlier = {x: helper(f"earlier{index}") for index, x in enumerate(dynamics.state)}
    is_value = [compare(x, "==", substitute(g, earlier)) for x, g in zip(dynamics.state, dynamics.step, strict=True)]
    own, after, reach = (_square_distance(p, centre) for p in (dynamics.state, dynamics.step, point))
    known = [dynamics.space, substitute(dynamics.space, earlier), *is_value, compare(own, "<=", reach)]
    return oracle.proves(compare(after, "<", own) | (compare(own, "==") & compare(after, "==")), *known)


def _square_distance(point: Point, centre: Point) -> Expr:
    gaps = [a - b for a, b in zip(point, centre, strict=True)]
    return dot(gaps, gaps)


def contracts_in_strides(dynamics: Dynamics, start: Point, centre: Point, oracle: Oracle) -> bool:
    """The same for several steps at a time, near the centre. One step may stretch, or the centre lie on a kink."""

    def distance(point: Point) -> Expr:
        gaps = [a - b for a, b in zip(point, centre, strict=True)]
        return sympy.Max(*gaps, *(-gap for gap in gaps), evaluate=False)

    reach = exact_value(enclose(distance(start), 24).upper())
    if dynamics.output or reach > _NEAR:
        return False
    state, own = dynamics.state, distance(dynamics.state)
    known = [dynamics.space, compare(own, "<=", reach)]
    bounded: list[Formula] = []
    for stride in range(1, _LONGEST_STRIDE + 1):
        values = dict(zip(dynamics.state, state, strict=True))
        state = tuple(helper(f"after{stride}_{index}") for index in range(len(state)))
        known += [compare(x, "==", substitute(part, values)) for x, part in zip(state, dynamics.step, strict=True)]
        closer = compare(distance(state), "<=", own * sympy.Rational(999, 1000))
        if stride.bit_count() == 1 and oracle.proves(sympy.And(closer, *bounded), *known):
            return True
        bounded.append(compare(distance(state), "<=", 1000 * own))
    return False


def escapes(dynamics: Dynamics, point: Point, following: Point, oracle: Oracle) -> bool:
    """Whether the point lies in a region that the step keeps, and where it raises some height by a fixed amount."""
    moved = dict(zip(dynamics.state, dynamics.step, strict=True))
    for region, height in _escape_routes(dynamics, point, following, oracle):
        before, after = (oracle.at(dynamics.state, p).value(height) for p in (point, following))
        if not before.free_symbols and not after.free_symbols and oracle.sign(after - before) > 0:
            level, gain = (min(exact_value(enclose(v, 24).lower()), _HIGH_ENOUGH) for v in (before, after - before))
            if gain <= 0:
                continue
            rises = compare(substitute(height, moved), ">=", height + min(gain, 1) / sympy.Integer(1000))
            kept = sympy.And(region, compare(height, ">=", level))
            if oracle.proves(sympy.And(rises, substitute(region, moved)), kept, dynamics.space):
                return dynamics.output is None
    return False


def _growing_form(dynamics: Dynamics, point: Point, oracle: Oracle) -> Iterator[Expr]:
    """The quadratic form V with V(A·x) = V(x) + |x|², for the slope A of the step at the point."""
    state, at = dynamics.state, oracle.at(dynamics.state, point)
    parts = affine_parts(dynamics.branch(at), state) if len(state) <= 4 else None
    if parts and all(entry.is_Rational for row in parts[0] for entry in row):
        a, pairs = parts[0], list(product(range(len(state)), repeat=2))
        rows = [tuple(a[k][i] * a[m][j] - int((i, j) == (k, m)) for k, m in pairs) for i, j in pairs]
        if solved := solve_linear(rows, tuple(sympy.Integer(int(i == j)) for i, j in pairs), oracle):
            yield dot(solved[0], (state[i] * state[j] for i, j in pairs))


def _escape_routes(
    dynamics: Dynamics, point: Point, following: Point, oracle: Oracle
) -> Iterator[tuple[Formula, Expr]]:
    state = dynamics.state
    yield from ((sympy.true, form) for form in _growing_form(dynamics, point, oracle))
    ways = [oracle.sign(b - a) for a, b in zip(point, following, strict=True)]
    relations = {1: ">=", 0: "==", -1: "<="}
    near = [
        sympy.Min(a, _HIGH_ENOUGH) if way > 0 else sympy.Max(a, -_HIGH_ENOUGH) if way else a
        for a, way in zip(point, ways, strict=True)
    ]
    sides = [compare(x, relations[way], a) for x, way, a in zip(state, ways, near, strict=True)]
    yield sympy.And(*sides), dot(ways, state)
    yield sympy.true, dot(state, state)
    for x, way in zip(state, ways, strict=True):
        yield sympy.true, way * x
        yield sympy.true, x**2
        yield sympy.And(*sides), way * x
