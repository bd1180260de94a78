"""Formulas for the minimiser of a quadratic in several variables: on all of space, a ball, or a polyhedron."""

from collections.abc import Iterator
from itertools import product
from math import prod

import sympy
from sympy import Expr

from proofcheck.problems.exact.algebra import (
    KINKS,
    Point,
    Unsettled,
    Variables,
    affine_parts,
    compare,
    dot,
    gradient,
    size,
    substitute,
    tidy,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.linear import Matrix, definiteness, solve_linear
from proofcheck.problems.exact.oracle import Oracle, has_kinks
from proofcheck.problems.exact.search import equals
from proofcheck.problems.exact.solutions import Solutions
from proofcheck.problems.minimise.stationary import Conditions, Switch, constraints, first_order, with_abs

Alternative = tuple[Formula, Solutions]
_MOST_FACES = 150
_MOST_PIVOTS = 200
_PIVOTS_IN_BULK = 10


def quadratic_parts(f: Expr, variables: Variables) -> tuple[Matrix, Point] | None:
    """H and g, if the gradient is H·x + g."""
    if has_kinks(f) and any(kink.has(*variables) for kink in f.atoms(sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise)):
        return None
    return affine_parts(gradient(f, variables), variables)


def unconstrained_minimisers(f: Expr, variables: Variables, oracle: Oracle) -> Solutions | None:
    if not (parts := quadratic_parts(f, variables)):
        return None
    hessian, slope = parts
    if definiteness(hessian, oracle) < 0 or not (solved := solve_linear(hessian, tuple(-g for g in slope), oracle)):
        return Solutions()
    if solved[1] == 0:
        return Solutions((solved[0],))
    return Solutions((), sympy.And(*(compare(s, "==") for s in gradient(f, variables) if s != 0)))


def explicit_minimisers(f: Expr, variables: Variables, domain: Formula, oracle: Oracle) -> list[Alternative]:
    """Conditions on the other symbols, each with the minimisers where it holds. They need not cover every case."""
    try:
        if (parts := quadratic_parts(f, variables)) and (ball := _ball(domain, variables, oracle)):
            hessian, slope = parts
            if _is_multiple_of_identity(hessian) and oracle.sign(hessian[0][0]) >= 0:
                return _on_ball(hessian[0][0], slope, *ball, domain, oracle)
        return list(_on_faces(f, variables, domain, oracle))
    except Unsettled:
        return []


def _is_multiple_of_identity(matrix: Matrix) -> bool:
    return all(entry == (matrix[0][0] if i == j else 0) for i, row in enumerate(matrix) for j, entry in enumerate(row))


def _ball(domain: Formula, variables: Variables, oracle: Oracle) -> tuple[Point, Expr] | None:
    """The centre and the squared radius."""
    if (
        not isinstance(domain, sympy.Le | sympy.Ge)
        or has_kinks(domain)
        or not (parts := quadratic_parts(constraints(domain)[0][0], variables))
    ):
        return None
    hessian, slope = parts
    if not _is_multiple_of_identity(hessian) or oracle.sign(hessian[0][0]) <= 0:
        return None
    centre = tuple(tidy(-g / hessian[0][0]) for g in slope)
    square = tidy(-2 * substitute(constraints(domain)[0][0], dict(zip(variables, centre, strict=True))) / hessian[0][0])
    return (centre, square) if oracle.sign(square) > 0 else None


def _on_ball(
    curve: Expr, slope: Point, centre: Point, square: Expr, ball: Formula, oracle: Oracle
) -> list[Alternative]:
    pull = tuple(tidy(-g - curve * c) for g, c in zip(slope, centre, strict=True))
    strength = min(dot(pull, pull), tidy(dot(pull, pull)), key=size)
    on_sphere = Solutions(
        (tuple(c + sympy.sqrt(square) * p / sympy.sqrt(strength) for c, p in zip(centre, pull, strict=True)),)
    )
    if oracle.sign(curve) == 0:
        return [(equals(pull, (0,) * len(pull)), Solutions((), ball)), (compare(strength, ">"), on_sphere)]
    inside = Solutions((tuple(tidy(-g / curve) for g in slope),))
    reach = tidy(square * curve**2)
    return [(compare(strength, "<=", reach), inside), (compare(strength, ">", reach), on_sphere)]


def _linear_conditions(f: Expr, variables: Variables, domain: Formula, oracle: Oracle) -> Conditions | None:
    """For a strictly convex quadratic plus multiples of |affine|. They are linear on each face."""
    f = with_abs(f, variables)
    kinks = [kink for kink in f.atoms(*KINKS) if kink.has(*variables)]
    if not all(isinstance(kink, sympy.Abs) for kink in kinks):
        return None
    names = {kink: sympy.Dummy(real=True) for kink in kinks}
    slopes = gradient(substitute(f, names), (*variables, *names.values()))
    weights, parts = slopes[len(variables) :], affine_parts(slopes[: len(variables)], variables)
    if any(weight.has(*variables, *names.values()) or oracle.sign(weight) < 0 for weight in weights):
        return None
    if (
        not parts
        or not affine_parts([kink.args[0] for kink in kinks], variables)
        or definiteness(parts[0], oracle) <= 0
    ):
        return None
    is_polyhedron = not domain.has(sympy.Or) and affine_parts([wall for wall, _ in constraints(domain)], variables)
    return first_order(f, variables, domain if is_polyhedron else sympy.true)


def _on_faces(f: Expr, variables: Variables, domain: Formula, oracle: Oracle) -> Iterator[Alternative]:
    if not (conditions := _linear_conditions(f, variables, domain, oracle)):
        return
    choices = [[*switch.off_wall, None] for switch in conditions.switches]
    if prod(map(len, choices)) <= _MOST_FACES:
        for face in product(*choices):
            yield from _on_face(conditions, face, variables, domain, oracle)


def _on_face(
    conditions: Conditions,
    face: tuple[tuple[int, str] | None, ...],
    variables: Variables,
    domain: Formula,
    oracle: Oracle,
) -> Iterator[Alternative]:
    pairs = list(zip(conditions.switches, face, strict=True))
    active = [switch for switch, choice in pairs if choice is None]
    if len(active) > len(variables):
        return
    fixed = {switch.multiplier: sympy.Integer(choice[0]) for switch, choice in pairs if choice}
    unknowns = (*variables, *(switch.multiplier for switch in active))
    system = affine_parts([*(substitute(s, fixed) for s in conditions.slopes), *(s.wall for s in active)], unknowns)
    if system and (solved := solve_linear(system[0], tuple(-b for b in system[1]), oracle)) and solved[1] == 0:
        sides = (_need(*pair) for pair in pairs)
        values = dict(zip(unknowns, solved[0], strict=True))
        needs = [substitute(part, values) for part in sympy.And.make_args(sympy.And(domain, *sides))]
        tidied = (part.func(tidy(part.lhs - part.rhs), 0) if part.is_Relational else part for part in needs)
        if (condition := sympy.And(*tidied)) is not sympy.false:
            yield condition, Solutions((solved[0][: len(variables)],))


def minimiser_by_pivoting(f: Expr, variables: Variables, domain: Formula, oracle: Oracle) -> Point | None:
    """For numbers only, with too many faces to list: change the active walls until the conditions hold exactly."""
    if not (conditions := _linear_conditions(f, variables, domain, oracle)):
        return None
    switches = conditions.switches
    unknowns = (*variables, *(switch.multiplier for switch in switches))
    if not (system := affine_parts([*conditions.slopes, *(switch.wall for switch in switches)], unknowns)):
        return None
    face = [switch.off_wall[0] if switch.off_wall else None for switch in switches]
    for turn in range(_MOST_PIVOTS):
        rows, target = list(system[0]), [-b for b in system[1]]
        for row, choice in enumerate(face, len(variables)):
            if choice:
                rows[row], target[row] = (
                    tuple(sympy.Integer(int(x == unknowns[row])) for x in unknowns),
                    sympy.S(choice[0]),
                )
        if not (solved := solve_linear(rows, tuple(target), oracle)):
            return None
        at = oracle.at(unknowns, solved[0])
        broken = [k for k, s in enumerate(switches) if not at.holds(_need(s, face[k]))]
        if not broken:
            return solved[0][: len(variables)] if at.holds(domain) else None
        for k in broken if turn < _PIVOTS_IN_BULK else broken[:1]:  # the least index alone cannot cycle on a box
            falls = at.sign(switches[k].multiplier) < 0
            face[k] = None if face[k] else switches[k].off_wall[-1 if falls else 0]
    return None


def _need(switch: Switch, choice: tuple[int, str] | None) -> Formula:
    return compare(switch.wall, choice[1]) if choice else switch.on_wall
