"""Roots of polynomials, and limits, whose coefficients may be symbolic."""

import sympy
from sympy import Expr, Symbol, oo

from proofcheck.problems.exact.algebra import Undefined, Unsettled, coefficients, factors, helper, substitute, tidy
from proofcheck.problems.exact.isolation import numeric_limit
from proofcheck.problems.exact.numbers import rational_roots_of
from proofcheck.problems.exact.oracle import Oracle

_U = helper("unknown of a formula")


def _trimmed(polynomial: tuple[Expr, ...], oracle: Oracle) -> tuple[Expr, ...]:
    """Without the leading coefficients that vanish."""
    while len(polynomial) > 1 and oracle.sign(polynomial[-1]) == 0:
        polynomial = polynomial[:-1]
    return polynomial


def real_roots(polynomial: tuple[Expr, ...], oracle: Oracle) -> tuple[int, list[tuple[Expr, int]]] | None:
    """The sign of the leading coefficient, and the roots with their multiplicities. None if there is no formula."""
    polynomial = _trimmed(polynomial, oracle)
    degree, lead = len(polynomial) - 1, oracle.sign(polynomial[-1])
    if degree < 2:
        return lead, [(tidy(-polynomial[0] / polynomial[1]), 1)] if degree else []
    if degree == 2:
        c, b, a = polynomial
        discriminant = tidy(b**2 - 4 * a * c)
        if (sign := oracle.sign(discriminant)) <= 0:
            return lead, [] if sign else [(tidy(-b / (2 * a)), 2)]
        root = square_root(discriminant, oracle)
        return lead, [(tidy((-b + side * lead * root) / (2 * a)), 1) for side in (-1, 1)]
    if not any(polynomial[1:-1]):
        level = tidy(-polynomial[0] / polynomial[-1])
        if (sign := oracle.sign(level)) == 0:
            return lead, [(sympy.S.Zero, degree)]
        root = (sign * level) ** sympy.Rational(1, degree)
        return lead, [(sign * root, 1)] if degree % 2 else [(-root, 1), (root, 1)] if sign > 0 else []
    if all(coefficient.is_Rational for coefficient in polynomial):
        whole = sympy.Add(*(c * _U**power for power, c in enumerate(polynomial)))
        if len(parts := factors(whole)[1]) == 1 == parts[0][1]:
            return lead, [(root, 1) for root in rational_roots_of(polynomial)]
    return None


def square_root(positive: Expr, oracle: Oracle) -> Expr:
    """With square factors taken out."""
    number, parts = factors(positive)
    outside = sympy.Mul(*(part ** (power // 2) for part, power in parts))
    inside = sympy.Mul(*(part for part, power in parts if power % 2))
    return oracle.sign(outside) * outside * sympy.sqrt(abs(number)) * sympy.sqrt(sympy.sign(number) * inside)


def limit(function: Expr, x: Symbol, end: Expr, side: int, oracle: Oracle) -> Expr:
    """Of a smooth function, at the end of a cell that lies to the right of it (side 1) or to the left."""
    if not end.is_infinite:
        try:
            return oracle.at([x], [end]).value(function)
        except Undefined:
            pass
    function, end = oracle.pinned(function), oracle.pinned(end)
    moved = substitute(function, {x: -side / _U if end.is_infinite else end + side * _U})
    fraction = [coefficients(part, _U) for part in tidy(moved).as_numer_denom()]
    if fraction[0] and fraction[1]:
        lowest = [next(((k, c) for k, c in enumerate(part) if oracle.sign(c)), None) for part in fraction if part]
        if lowest[0] is None or lowest[1] is None:
            return sympy.S.Zero
        order, ratio = lowest[0][0] - lowest[1][0], tidy(lowest[0][1] / lowest[1][1])
        return sympy.S.Zero if order > 0 else ratio if order == 0 else oracle.sign(ratio) * oo
    if function.free_symbols - {x} or end.free_symbols:
        raise Unsettled("a limit has no closed form")
    return numeric_limit(function, x, end, side)
