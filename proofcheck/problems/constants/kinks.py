"""Functions that are smooth in pieces: their derivatives off the seams, and their jumps across them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

import sympy
from sympy import And, Eq, Expr, Ne, Or, Symbol, false, true
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.language.symbolic import symbol
from proofcheck.problems.constants.cells import Cell
from proofcheck.problems.constants.climb import Region, inhabited
from proofcheck.problems.constants.estimate import NOTHING, UNKNOWN, Estimate, largest
from proofcheck.problems.constants.logic import (
    BRANCHING,
    branches,
    defined,
    gap,
    implies,
    impossible,
    innermost_choice,
    negated,
    ordered,
)
from proofcheck.problems.exact.algebra import factors

Vector = Sequence[Expr]
# Whether a jump counts, from the change across a seam and the normal that points that way.
Offence = Callable[[Vector, Vector], Boolean]


def flattened(expr: Expr, names: Sequence[Symbol], region: Region, at: Mapping[Symbol, Expr]) -> Expr:
    """A sum of Piecewise terms with smooth values and conditions, which `diff` treats rightly.

    It equals `expr` wherever the `names` have the values `at` some point of the region.
    """
    expr = expr.replace(lambda part: part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer, _open_root)
    if innermost_choice(expr, names) is None:
        return expr
    scale, rest = expr.as_independent(*names, as_Add=False)
    if rest.is_Add:
        return sympy.Add(*(flattened(scale * term, names, region, at) for term in rest.args))

    def pieces(term: Expr, condition: Boolean) -> Iterator[tuple[Expr, Boolean]]:
        if (choice := innermost_choice(term, names)) is None:
            yield term, condition
            return
        known = And(region.given, region.condition, condition.xreplace(at))
        options = [(own, value) for own, value in branches(choice) if not impossible(known, sympy.S(own.xreplace(at)))]
        always = [(true, value) for own, value in options if implies(known, sympy.S(own.xreplace(at)))]
        for own, value in always[:1] or options:
            yield from pieces(term.xreplace({choice: value}), And(condition, own))

    *first, (last, _) = list(pieces(expr, true)) or [(sympy.S.Zero, true)]
    return sympy.Piecewise(*first, (last, true))


def _open_root(power: Expr) -> Expr:
    """A square under a root hides a kink: sqrt(t^2 + t^4) is |t|*sqrt(1 + t^2)."""
    number, parts = factors(power.base)
    if all(abs(times) < 2 or not part.free_symbols for part, times in parts):
        return power
    squares = sympy.Mul(*(abs(part) ** (times // 2 * 2 * power.exp) for part, times in parts))
    return squares * (number * sympy.Mul(*(part ** (times % 2) for part, times in parts))) ** power.exp


def has_holes(values: Vector, cell: Cell, fixed: Region) -> bool:
    """Whether the values may be undefined inside the cell. Derivatives on either side say nothing of such a place."""
    return not implies(And(fixed.given, fixed.condition, cell.inside), defined(sympy.Tuple(*values)))


def off_seams(expr: sympy.Basic, variables: Sequence[Symbol]) -> Boolean:
    return And(*(Ne(gap(atom), 0) for atom in expr.atoms(Relational) if atom.has(*variables)))


def any_change(change: Vector, normal: Vector) -> Boolean:
    return Or(*(Ne(entry, 0) for entry in change))


def jumps(
    values: Vector, cell: Cell, fixed: Region, offence: Offence = any_change, slopes_in: Sequence[Symbol] = ()
) -> Estimate:
    """Infinite if the flattened `values` jump as the cell's variables move, for some value of the fixed ones.

    A slope means nothing on a seam that its own variables, `slopes_in`, cross: there only the sides are compared.
    """
    vector = sympy.Tuple(*values)
    holes = UNKNOWN if not slopes_in and has_holes(values, cell, fixed) else NOTHING
    if not vector.has(*BRANCHING):
        return holes
    region = cell.beside(fixed)
    atoms = [atom for atom in ordered(vector.atoms(Relational)) if atom.has(*region.variables)]
    seams = ordered({f for atom in atoms for f, _ in _factors(gap(atom))[1] if f.has(*region.variables)})
    signs = {seam: symbol(f"sign'{i}") for i, seam in enumerate(seams)}

    def by_signs(atom: Relational) -> Boolean:
        constant, parts = _factors(gap(atom))
        return atom.func(constant * sympy.Mul(*(signs.get(f, f) ** power for f, power in parts)), 0)

    signed = vector.xreplace({atom: by_signs(atom) for atom in atoms})
    moving = [seam for seam in seams if seam.has(*cell.moving)]

    def across(seam: Expr) -> Iterator[Estimate]:
        yield _jump(signed, signs, seam, (1, -1), cell, region, offence)
        level = And(*(Eq(seam.diff(variable), 0) for variable in slopes_in))
        if level is not false and set(slopes_in).isdisjoint(cell.moving):
            yield from (_jump(signed, signs, seam, (side, 0), cell, region.where(level), offence) for side in (1, -1))

    return largest((found for seam in moving for found in across(seam)), fixed.given) | holes


@lru_cache(maxsize=1024)
def _factors(expr: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    constant, rest = sympy.factor(expr).as_coeff_Mul()
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest)]
    return constant, [(base, power) if power.is_Integer else (base**power, sympy.S.One) for base, power in powers]


def _jump(
    signed: sympy.Tuple,
    signs: dict[Expr, Symbol],
    seam: Expr,
    sides: tuple[int, int],
    cell: Cell,
    region: Region,
    offence: Offence,
) -> Estimate:
    one, other = (signed.xreplace({signs[seam]: sympy.S(side)}) for side in sides)
    change = sympy.Tuple(*(a - b for a, b in zip(one, other, strict=True)))
    normal = [seam.diff(variable) for variable in cell.moving]
    offends = And(Eq(seam, 0), offence(list(change), normal))
    others = {factor: sign for factor, sign in signs.items() if change.has(sign)}

    # A jump needs a point on the seam, whichever signs the other seams have near it, and points on its sides.
    nearby = (Or(Eq(factor, 0), factor * sign > 0) for factor, sign in others.items())
    witnesses = [cell.copy("°" * (i + 1)) for i, side in enumerate(sides) if side]
    beyond = [
        And(copy.condition, side * seam.xreplace(dict(zip(cell.variables, copy.variables, strict=True))) > 0)
        for copy, side in zip(witnesses, sides, strict=False)
    ]
    extra = (*others.values(), *(variable for copy in witnesses for variable in copy.variables))
    possible = Region(region.variables + extra, And(region.condition, offends, *nearby, *beyond), region.given)
    if impossible(region.given, possible.condition):
        return NOTHING

    # It is certain at a regular point of this seam alone, from which the cell extends to the sides in question.
    why = (" jumps where ", Eq(seam, 0, evaluate=False))
    actual = {sign: factor for factor, sign in others.items()}
    regular = region.where(sympy.S(offends.xreplace(actual)), defined(change.xreplace(actual)), region.generic)
    regular = regular.where(*(Ne(factor, 0) for factor in others))
    surely = inhabited(regular.where(cell.inside, any_change(normal, normal)))[0]
    if surely is not true and sides[1] == 0 and cell.is_convex(region.given):
        copy = cell.copy()
        step = [copy.variables[cell.variables.index(variable)] - variable for variable in cell.moving]
        inwards = sides[0] * sum(n * s for n, s in zip(normal, step, strict=True)) > 0
        edge = Region(region.variables + copy.variables, And(regular.condition, copy.condition, inwards), region.given)
        surely = Or(surely, inhabited(edge)[0])
    if impossible(region.given, possible.condition, negated(surely)):
        return Estimate.infinite(surely, surely).because(*why)
    return Estimate.infinite(surely, Or(surely, inhabited(possible)[1])).because(*why)
