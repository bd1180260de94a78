"""The exact sign of a constant. Interval arithmetic shows that it is not zero, and algebra that it is."""

from functools import reduce
from math import prod
from typing import Any

import sympy
from flint import arb, ctx, fmpq, fmpz_poly

_PRECISIONS = (128, 1024, 16384)
_FUNCTIONS = {sympy.exp: arb.exp, sympy.log: arb.log, sympy.erf: arb.erf, sympy.erfc: arb.erfc, sympy.Abs: abs}
_FUNCTIONS[sympy.erfinv] = arb.erfinv


def sign(constant: sympy.Expr) -> int | None:
    """-1, 0 or 1; None if that cannot be shown."""
    if constant.is_Rational:
        return int(constant.p > 0) - int(constant.p < 0)
    for precision in _PRECISIONS:
        ball = enclose(constant, precision)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if precision == _PRECISIONS[0] and ball.is_finite() and _is_zero(constant):
            return 0
    return None


def enclose(constant: sympy.Expr, precision: int = 128) -> arb:
    """A ball that surely holds the constant; not finite if the constant is not real or not understood."""
    with ctx.workprec(precision):
        return _ball(constant)


def _ball(constant: Any) -> arb:
    if constant.is_Rational:
        return arb(fmpq(constant.p, constant.q))
    if constant is sympy.pi or constant is sympy.E:
        return arb.pi() if constant is sympy.pi else arb.const_e()
    if isinstance(constant, sympy.CRootOf):
        return _real_root([int(c) for c in reversed(constant.poly.all_coeffs())], constant.index)
    if hasattr(constant, "ball"):  # a number that encloses itself
        return constant.ball()
    parts = [_ball(argument) for argument in constant.args if isinstance(argument, sympy.Expr)]
    if constant.is_Add:
        return sum(parts, arb(0))
    if constant.is_Mul:
        return prod(parts, start=arb(1))
    if constant.is_Pow:
        return _integer_power(parts[0], int(constant.exp)) if constant.exp.is_Integer else parts[0] ** parts[1]
    if isinstance(constant, sympy.Max | sympy.Min):
        return reduce(arb.max if isinstance(constant, sympy.Max) else arb.min, parts)
    return _FUNCTIONS[constant.func](parts[0]) if constant.func in _FUNCTIONS else arb("nan")


def _integer_power(base: arb, exponent: int) -> arb:
    """By multiplication, which unlike `**` copes with a ball around zero."""
    power = prod([base] * abs(exponent), start=arb(1)) if base.contains(0) else base ** abs(exponent)
    return power if exponent >= 0 else 1 / power


def _real_root(coefficients: list[int], index: int) -> arb:
    roots = [
        root.real for root, times in fmpz_poly(coefficients).complex_roots() if root.imag == 0 for _ in range(times)
    ]
    return sorted(roots, key=arb.mid)[index] if index < len(roots) else arb("nan")


def _is_zero(constant: sympy.Expr) -> bool:
    expanded = sympy.expand(constant)
    if expanded == 0 or sympy.expand(sympy.expand_log(sympy.numer(sympy.together(expanded)), factor=True)) == 0:
        return True
    if expanded.atoms(sympy.Function, sympy.NumberSymbol, sympy.Max, sympy.Min):
        return False
    try:
        return bool(sympy.minimal_polynomial(expanded, polys=True).is_monomial)
    except (sympy.polys.polyerrors.NotAlgebraic, NotImplementedError):
        return False
