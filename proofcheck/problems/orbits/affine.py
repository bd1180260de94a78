"""The orbit of x ↦ A·x + b. Its steps are the powers of A applied to the first step, so eigenvalues decide it."""

from collections.abc import Callable
from dataclasses import replace

import sympy
from sympy import Expr, Symbol

from proofcheck.language.errors import EngineError
from proofcheck.problems.exact.algebra import Point, coefficients, compare, factors, helper, substitute, tidy
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.formulas import real_roots
from proofcheck.problems.exact.linear import (
    Matrix,
    Spectrum,
    characteristic,
    combination,
    solve_linear,
    spectrum,
    times,
)
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.orbits.dynamics import Orbit

Stays = Callable[[Point, Formula], bool]
_LONGEST_PERIOD = 240
_LONGEST_SYMBOLIC_PERIOD = 6
_MOST_MODES = 4
_LAMBDA = helper("lambda")


def affine_orbit(
    matrix: Matrix, offset: Point, start: Point, t: Symbol, oracle: Oracle, stays: Stays | None = None
) -> Orbit | None:
    """If the map is affine only on a piece, `stays` says whether a formula's values, over some ranges, lie in it."""
    first = combination([1, 1, -1], [times(matrix, start), offset, start])
    polynomial = characteristic(matrix)
    if spectrum(polynomial, oracle)[0] is not Spectrum.INSIDE or not any(c.free_symbols for c in (*polynomial, *first)):
        polynomial = _minimal_polynomial(matrix, first, oracle)  # only the modes that the start excites count
    if len(polynomial) == 1:
        return Orbit("converges", (start,), "fixed", closed_form=start)
    form, names = _closed_form(matrix, offset, start, first, polynomial, t, oracle)
    if stays and not (form and stays(form, sympy.And(t >= 0, *(_range(*pair, oracle) for pair in names.items())))):
        return None
    powers = {
        name: sympy.S.Zero if value == 0 else sympy.Pow(value, t, evaluate=False) for value, name in names.items()
    }
    form = form and tuple(substitute(part, powers) for part in form)
    since = int(any(value == 0 for value in names))
    return replace(_fate(matrix, offset, start, first, polynomial, oracle), closed_form=form, since=since)


def _range(value: Expr, power: Symbol, oracle: Oracle) -> Formula:
    """What is known of λ^t."""
    if oracle.sign(value - 1) > 0:
        return compare(power, ">=", 1)
    if oracle.sign(value + 1) < 0:
        return sympy.true
    return compare(power, "<=", 1) & (compare(power, ">", 0) if oracle.sign(value) > 0 else compare(power, ">=", value))


def _fate(matrix: Matrix, offset: Point, start: Point, first: Point, polynomial: Point, oracle: Oracle) -> Orbit:
    where, on_circle = spectrum(polynomial, oracle)
    at_one = sympy.Add(*polynomial)
    if where in (Spectrum.OUTSIDE, Spectrum.REPEATED_ON_CIRCLE) or oracle.sign(at_one) == 0:
        return Orbit("diverges", (), "affine")
    gap = [tuple(int(i == j) - entry for j, entry in enumerate(row)) for i, row in enumerate(matrix)]
    if where is Spectrum.INSIDE and len(polynomial) > len(matrix) and (solved := solve_linear(gap, offset, oracle)):
        return Orbit("converges", (solved[0],), "affine")  # every eigenvalue is inside, so the start plays no part
    tails = [sympy.Add(*polynomial[k:]) / at_one for k in range(1, len(polynomial))]
    way = _applied(tails, matrix, first)  # the sum of all the steps, or their average sum if they go round
    centre = combination([1, 1], [start, way])
    if where is Spectrum.INSIDE:
        return Orbit("converges", (centre,), "affine")
    fading = _quotient(polynomial, on_circle)
    lasting = _applied(fading, matrix, combination([-1], [way]))
    basis = _powers(matrix, lasting, len(on_circle) - 1)
    solved = solve_linear(list(zip(*(_applied(fading, matrix, v) for v in basis), strict=True)), lasting, oracle)
    assert solved
    cycle = [combination(solved[0], basis)]
    is_symbolic = any(c.free_symbols for c in on_circle)
    for _ in range(_LONGEST_SYMBOLIC_PERIOD if is_symbolic else _LONGEST_PERIOD):
        if oracle.same(following := times(matrix, cycle[-1]), cycle[0]):
            return Orbit("cycles", tuple(combination([1, 1], [centre, turn]) for turn in cycle), "affine")
        cycle.append(following)
    return Orbit(
        "undecided", (), "the orbit turns about the stable point for ever: it is bounded, and does not converge"
    )


def _powers(matrix: Matrix, vector: Point, count: int) -> list[Point]:
    found = [vector]
    while len(found) < count:
        found.append(times(matrix, found[-1]))
    return found


def _applied(polynomial: list[Expr] | Point, matrix: Matrix, vector: Point) -> Point:
    return combination(polynomial, _powers(matrix, vector, len(polynomial)))


def _quotient(polynomial: Point, monic: Point) -> list[Expr]:
    rest, found = list(polynomial), []
    while len(rest) >= len(monic):
        found.append(lead := rest.pop())
        for k, c in enumerate(monic[:-1], len(rest) - len(monic) + 1):
            rest[k] = tidy(rest[k] - lead * c)
    return found[::-1]


def _minimal_polynomial(matrix: Matrix, vector: Point, oracle: Oracle) -> Point:
    """The monic p of least degree with p(A)·v = 0."""
    if not any(map(oracle.sign, vector)):
        return (sympy.S.One,)
    found = [vector]
    while True:
        following = times(matrix, found[-1])
        if solved := solve_linear(list(zip(*found, strict=True)), following, oracle):
            return (*(-c for c in solved[0]), sympy.S.One)
        found.append(following)


def _eigenvalues(polynomial: Point, oracle: Oracle) -> list[Expr] | None:
    """Without repeats, if they are all real and have formulas."""
    found: list[Expr] = []
    for factor, power in factors(sympy.Add(*(c * _LAMBDA**k for k, c in enumerate(polynomial))))[1]:
        if power > 0 and (part := coefficients(factor, _LAMBDA)) and len(part) > 1:
            solved = real_roots(part, oracle) if len(part) <= 3 else None
            if not solved or not solved[1]:
                return None
            found += [root for root, _ in solved[1] if not any(oracle.same((root,), (other,)) for other in found)]
    return found if len(found) <= _MOST_MODES else None


def _closed_form(
    matrix: Matrix, offset: Point, start: Point, first: Point, polynomial: Point, t: Symbol, oracle: Oracle
) -> tuple[Point | None, dict[Expr, Symbol]]:
    """A constant plus a multiple of each λ^t, or of t for λ = 1."""
    values = _eigenvalues(polynomial, oracle)
    if not values:
        return None, {}
    drift, modes = (sympy.S.Zero,) * len(start), {}
    for value in values:
        part = first
        for other in (other for other in values if other != value):
            part = combination([1 / (value - other), -other / (value - other)], [times(matrix, part), part])
        if not oracle.same(times(matrix, part), combination([value], [part])):
            return None, {}
        if oracle.sign(value - 1) == 0:
            drift = part
        else:
            modes[value] = combination([1 / (value - 1)], [part])
    constant = combination([1, *(-1 for _ in modes)], [start, *modes.values()])
    names = {value: helper(f"power{k}") for k, value in enumerate(modes)}
    form = tuple(
        c + t * drift[i] + sum(names[v] * mode[i] for v, mode in modes.items()) for i, c in enumerate(constant)
    )
    _check_by_induction(form, matrix, offset, start, names, t, oracle)
    if (
        len(start) == 1 and modes and values[0].free_symbols and constant[0].free_symbols
    ):  # the sum of a geometric series
        (power,) = names.values()
        form = (offset[0] * (power - 1) / (values[0] - 1) + start[0] * power,)
        _check_by_induction(form, matrix, offset, start, names, t, oracle)
    return form, names


def _check_by_induction(
    form: Point, matrix: Matrix, offset: Point, start: Point, powers: dict[Expr, Symbol], t: Symbol, oracle: Oracle
) -> None:
    """Each λ^t is a symbol, which is 1 in the base case and gains a factor λ in the step."""
    base = {t: sympy.S.Zero} | dict.fromkeys(powers.values(), sympy.S.One)
    later = {t: t + 1} | {name: value * name for value, name in powers.items()}
    stepped = combination([1, 1], [times(matrix, form), offset])
    for part, begin, following in zip(form, start, stepped, strict=True):
        gaps = [substitute(part, base) - begin, substitute(part, later) - following]
        for name in (t, *powers.values()):
            gaps = [c for gap in gaps for c in coefficients(gap, name) or (sympy.S.One,)]
        if any(map(oracle.sign, gaps)):
            raise EngineError("the closed form of an orbit failed its induction")
