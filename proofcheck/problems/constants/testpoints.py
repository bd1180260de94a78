"""Eliminate a variable by trying the few places where an extremum can lie.

A test point is an exact value, a value approached from one side, or an infinite end. Substituting one gives a
condition that is *sufficient* for the original to be met there, so any test point yields a valid lower bound.
Whether the points tried were enough is for Z3 to say.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import And, Eq, Expr, Ne, Or, Symbol, false, oo
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.logic import branches, defined, gap, innermost_choice, is_number, map_atoms, ordered

_FAR = Symbol("far'", positive=True)
Growth = tuple[Expr, Expr, Expr]  # (r, k, m) stands for exp(r*t) * t^k * log(t)^m


@dataclass(frozen=True)
class Place:
    """`value` itself if `side` is 0, else the points just above (1) or below (-1) it."""

    value: Expr
    side: int = 0

    def approach(self) -> Expr:
        """A path that tends to this place as `_FAR` grows."""
        return -self.side * _FAR if self.value.is_infinite else self.value + self.side / _FAR


def places(expr: Expr, region: Boolean, variable: Symbol) -> Iterator[Place]:
    """Infinite ends, the boundary of the region, stationary points and the origin."""
    atoms = [atom for atom in ordered(region.atoms(Relational)) if atom.has(variable)]
    pinned = [atom for atom in atoms if isinstance(atom, Eq) and atom in And.make_args(region)]
    if not pinned:
        yield from (Place(oo, -1), Place(-oo, 1))
    for atom in pinned[:1] + atoms:
        sides = (0,) if atom.rel_op in ("==", "<=", ">=") else (1, -1)
        yield from (Place(root, side) for root in roots(gap(atom), variable) for side in sides)
    yield from (Place(root) for root in roots(expr.diff(variable), variable))
    yield from (Place(sympy.S.Zero), Place(sympy.S.One))


def roots(expr: Expr, variable: Symbol) -> list[Expr]:
    """Closed forms of zeros of `expr`. Some may be spurious or missing."""
    if not expr.has(variable):
        return []
    numerator = sympy.factor(expr.as_numer_denom()[0])
    factors = [factor.as_base_exp()[0] for factor in sympy.Mul.make_args(numerator)]
    return [root for factor in factors if factor.has(variable) for root in _roots_of_factor(factor, variable)]


def _roots_of_factor(factor: Expr, variable: Symbol) -> list[Expr]:
    if factor.is_polynomial(variable):
        match sympy.Poly(factor, variable).all_coeffs():
            case [a, b]:
                return [-b / a]
            case [a, b, c]:
                return [(-b + sign * sympy.sqrt(sympy.factor(b * b - 4 * a * c))) / (2 * a) for sign in (1, -1)]
        return []
    for kernel in ordered(factor.atoms(sympy.exp, sympy.log, sympy.Pow)):
        if kernel.is_polynomial(variable):
            continue
        rest = factor.xreplace({kernel: _FAR})
        if not rest.is_polynomial(variable, _FAR) or sympy.degree(rest, _FAR) != 1:
            continue
        level = -rest.subs(_FAR, 0) / rest.diff(_FAR)
        if kernel.is_Pow and kernel.exp == sympy.S.Half:
            return roots(kernel.base - level**2, variable)
        if not kernel.is_Pow and not level.has(variable):
            inverse = sympy.log(level) if isinstance(kernel, sympy.exp) else sympy.exp(level)
            return roots(kernel.args[0] - inverse, variable) if is_number(inverse) else []
    return []


def condition_at(region: Boolean, variable: Symbol, place: Place) -> Boolean:
    """A condition on the other symbols under which the region holds at the place."""
    if not place.value.is_infinite and not is_number(place.value):
        return false

    def rewrite(atom: Relational) -> Boolean:
        return _atom_at(atom, variable, place) if atom.has(variable) else atom

    return And(map_atoms(region, rewrite), defined(place.value))


def _atom_at(atom: Relational, variable: Symbol, place: Place) -> Boolean:
    difference = gap(atom)
    if place.side and (choice := innermost_choice(difference, [variable])) is not None:
        options = (And(own, atom.xreplace({choice: value})) for own, value in branches(choice))
        return Or(*(condition_at(option, variable, place) for option in options))
    if place.side:
        numerator, denominator = difference.xreplace({variable: place.approach()}).as_numer_denom()
        if (terms := _terms(numerator * denominator)) is not None:
            return _eventually(atom, [coefficient for _, coefficient in terms])
        if place.value.is_infinite or isinstance(atom, Eq):
            return false
    value = sympy.expand(difference.xreplace({variable: place.value}))
    if not is_number(value):
        return false
    return And(atom.func(value, 0), Ne(value, 0)) if place.side else atom.func(value, 0)


def _eventually(atom: Relational, coefficients: list[Expr]) -> Boolean:
    """The comparison with zero for large arguments: the first coefficient that is not zero decides."""
    condition = atom.func(0, 0)
    for coefficient in reversed(coefficients):
        if isinstance(atom, Eq):
            condition = And(Eq(coefficient, 0), condition)
        elif isinstance(atom, Ne):
            condition = Or(Ne(coefficient, 0), condition)
        else:
            strict = coefficient > 0 if atom.rel_op in (">", ">=") else coefficient < 0
            condition = Or(strict, And(Eq(coefficient, 0), condition))
    return condition


def limits_at(expr: Expr, variable: Symbol, place: Place) -> list[tuple[Boolean, Expr]]:
    """What `expr` tends to at the place, each value with a condition that ensures it."""
    if not expr.has(variable):
        return [(sympy.true, expr)]
    found = []
    if not place.value.is_infinite and is_number(value := expr.xreplace({variable: place.value})):
        continuous = condition_at(defined(expr), variable, Place(place.value))
        found.append((continuous, value))
        if not place.side or continuous is sympy.true:
            return found
    if not place.side:
        return found
    far = _without_normal_tails(expr.xreplace({variable: place.approach()}))
    above, below = (_terms(part) for part in far.as_numer_denom())
    if above == [] and below:
        found.append((Ne(below[0][1], 0), sympy.S.Zero))
    if above and below:
        (growth, lead), (damping, divisor) = above[0], below[0]
        if growth > damping:
            found.append((lead * divisor > 0, oo))
        else:
            found.append((Ne(divisor, 0), lead / divisor if growth == damping else sympy.S.Zero))
    return found


def _without_normal_tails(expr: Expr) -> Expr:
    """With erf and the normal density at their limits, which they reach faster than any polynomial grows."""
    ends = {}
    for call in expr.atoms(sympy.erf, sympy.exp):
        (growth, lead), *_ = _terms(call.args[0]) or [((0, 0, 0), sympy.S.Zero)]
        if isinstance(call, sympy.erf) and growth >= (0, 1, 0) and lead.is_number:
            ends[call] = sympy.sign(lead)
        elif growth >= (0, 2, 0) and lead.is_negative:
            ends[call] = sympy.S.Zero
    names = {call: sympy.Dummy() for call in ends}
    return expr.xreplace(ends) if expr.xreplace(names).is_polynomial(_FAR, *names.values()) else expr


def _terms(expr: Expr) -> list[tuple[Growth, Expr]] | None:
    """A sum of terms c * exp(r*t) * t^k * log(t)^m in t = `_FAR`, fastest first, or None if it is not one."""
    terms: dict[Growth, Expr] = defaultdict(lambda: sympy.S.Zero)
    for term in sympy.Add.make_args(sympy.expand(expr)):
        coefficient, moving = term.as_independent(_FAR, as_Add=False)
        rate = power = log_power = sympy.S.Zero
        for factor in sympy.Mul.make_args(moving):
            base, exponent = factor.as_base_exp()
            if base is sympy.E and (exponent / _FAR).is_Rational:
                rate += exponent / _FAR
            elif base == _FAR and exponent.is_Rational:
                power += exponent
            elif base == sympy.log(_FAR) and exponent.is_Rational:
                log_power += exponent
            elif factor != 1:
                return None
        if not is_number(coefficient):
            return None
        terms[rate, power, log_power] += coefficient
    return sorted(((growth, total) for growth, total in terms.items() if total != 0), key=lambda t: t[0], reverse=True)
