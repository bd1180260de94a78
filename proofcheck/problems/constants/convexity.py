"""Convexity that can be read off the form of a condition."""

from collections.abc import Sequence

import sympy
from sympy import And, Eq, Expr, Ne, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.logic import gap, implies, is_affine


def looks_convex(condition: Boolean, variables: Sequence[Symbol], given: Boolean) -> bool:
    """Whether the set is convex by the usual rules: an intersection of hyperplanes and convex sublevel sets."""

    def fits(part: Boolean) -> bool:
        if not part.has(*variables):
            return True
        if not isinstance(part, Relational) or isinstance(part, Ne):
            return False
        return is_affine(gap(part), variables) if isinstance(part, Eq) else convex(part.lts - part.gts)

    def convex(expr: Expr) -> bool:
        if is_affine(expr, variables):
            return True
        scale, rest = expr.as_independent(*variables, as_Add=False)
        if scale != 1:
            return implies(given, scale >= 0) and convex(rest)
        if (expr.is_Add or isinstance(expr, sympy.Max | sympy.exp)) and all(map(convex, expr.args)):
            return True
        if isinstance(expr, sympy.Abs) or (expr.is_Pow and expr.exp.is_even and expr.exp.is_positive):
            return is_affine(expr.args[0], variables)
        if expr.is_Pow and expr.exp == sympy.S.Half:  # the norm of an affine map
            squares = [term.as_coeff_Mul() for term in sympy.Add.make_args(expr.base)]
            return all(
                c > 0 and (s == 1 or (s.is_Pow and s.exp == 2 and is_affine(s.base, variables))) for c, s in squares
            )
        if not expr.is_polynomial(*variables):
            return False
        hessian = sympy.hessian(expr, variables)
        return all(entry.is_Rational for entry in hessian) and bool(hessian.is_positive_semidefinite)

    return all(map(fits, And.make_args(condition)))


def is_dense_if_inhabited(extra: Boolean, condition: Boolean, variables: Sequence[Symbol], given: Boolean) -> bool:
    """Whether the points that also meet `extra`, if there are any, come arbitrarily close to all that meet `condition`.

    In a convex set, walk from any point towards one of them: walls are left at once, and a polynomial has few zeros.
    """
    walls = {part.lts - part.gts for part in And.make_args(condition) if isinstance(part, sympy.Le | sympy.Ge)}

    def fits(part: Boolean) -> bool:
        if isinstance(part, Ne):
            return bool(gap(part).is_polynomial(*variables))
        return not part.has(*variables) or (isinstance(part, sympy.Lt | sympy.Gt) and part.lts - part.gts in walls)

    return all(map(fits, And.make_args(extra))) and looks_convex(condition, variables, given)
