"""Signs of constants that may hold roots without a closed form, and the real roots of rational polynomials."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import sympy
from flint import ctx, fmpq, fmpq_poly
from sympy import Expr

from proofcheck.problems.exact.algebra import Unsettled, compare, factors, substitute
from proofcheck.problems.exact.ask import proves
from proofcheck.problems.exact.enclosures import exact_value
from proofcheck.problems.exact.root import Root, X
from proofcheck.solvers import signs

_SECONDS_FOR_A_ZERO = 2.0


@lru_cache(maxsize=50_000)
def constant_sign(constant: Expr) -> int:
    if constant.is_Rational:
        return int(constant.p > 0) - int(constant.p < 0)
    for precision in (128, 2048):
        ball = signs.enclose(constant, precision)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if precision == 128 and _is_zero(constant):
            return 0
    if not ball.is_finite():
        raise Unsettled("a number could not be evaluated")
    raise Unsettled("two numbers agree to 600 digits, but could not be shown equal")


def _is_zero(constant: Expr) -> bool:
    if factors(constant)[0] == 0:
        return True
    for root in constant.atoms(Root):
        parts = factors(root.function)[1]
        own = {f for f, power in parts if power > 0 and X in f.free_symbols and not isinstance(f, sympy.exp)}
        if own <= {factor for factor, power in factors(substitute(constant, {root: X}))[1] if power > 0}:
            return True
    if constant.has(Root, sympy.CRootOf):
        return proves(compare(constant, "=="), seconds=_SECONDS_FOR_A_ZERO)
    return signs.sign(constant) == 0


@lru_cache(maxsize=5_000)
def rational_roots_of(coefficients: Sequence[Expr]) -> tuple[Expr, ...]:
    """The real roots, in order, of an irreducible polynomial with these rational coefficients of 1, x, x², ..."""
    polynomial = fmpq_poly([fmpq(c.p, c.q) for c in coefficients])
    function = sympy.Add(*(c * X**power for power, c in enumerate(coefficients)))
    for precision in (64 << doubling for doubling in range(12)):
        with ctx.workprec(precision):
            balls = [root.real for root, _ in polynomial.complex_roots() if root.imag == 0]
        middles, margin = sorted(map(exact_value, balls)), sympy.Rational(1, 2 ** (precision // 2))
        ends = [((m / margin).floor() * margin - margin, (m / margin).ceiling() * margin + margin) for m in middles]
        values = [[polynomial(fmpq(end.p, end.q)) for end in pair] for pair in ends]
        if all(a * b < 0 for a, b in values) and all(left[1] < right[0] for left, right in pairwise(ends)):
            return tuple(Root(function, *pair) for pair in ends)
    raise Unsettled("the roots of a polynomial lie too close together")


def approximately(constant: Expr) -> float:
    return float(constant) if constant.is_Float else float(signs.enclose(constant).mid())
