"""The supremum of an expression over a region, for all values of the parameters at once.

SymPy proposes test points, and the value at each is a lower bound. The best of them is the supremum once Z3 shows that
no point of the region does better. Where that fails, interval arithmetic or bisection with Z3 gives an upper bound.
"""

from collections.abc import Iterator, Sequence

import sympy
from sympy import And, Expr, Symbol, false, true
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.climb import Region, climb, inhabited
from proofcheck.problems.constants.convexity import is_dense_if_inhabited
from proofcheck.problems.constants.enclosures import along_an_index, by_bisection, over_a_box, snapped
from proofcheck.problems.constants.estimate import (
    NOTHING,
    UNBOUNDED,
    UNKNOWN,
    Estimate,
    exceeds,
    largest,
    only_if,
    unbounded,
)
from proofcheck.problems.constants.logic import (
    branches,
    defined,
    gap,
    implies,
    impossible,
    innermost_choice,
    is_affine,
    is_number,
    is_transcendental,
    linked,
)
from proofcheck.problems.constants.testpoints import Place, condition_at
from proofcheck.problems.exact.algebra import size, tidy

_QUICK_CLIMB = 25
_LARGEST_FOR_Z3 = 80  # leaves of a transcendental expression


def supremum(expr: Expr, region: Region, generic: Boolean = true) -> Estimate:
    """The supremum of `expr` where it is defined. `generic` adds to the region's own condition of that name."""
    needed = (part for part in And.make_args(defined(expr)) if not implies(And(region.given, region.condition), part))
    region, generic = region.where(*needed), And(generic, region.generic)
    smooth = innermost_choice(expr, region.variables) is None
    if smooth and is_dense_if_inhabited(generic, region.condition, region.variables, region.given):
        found = _supremum(expr, region)
        surely = true if generic is true else inhabited(region.where(generic))[0]
        return Estimate(only_if(surely, found.lower), found.upper)
    inner = _supremum(expr, region.where(generic))
    if generic is true or inner.is_infinite(region.given):
        return inner
    if impossible(region.given, region.condition, exceeds(expr, inner.upper)):
        return inner
    return Estimate(inner.lower, _supremum(expr, region).upper)


def _supremum(expr: Expr, region: Region) -> Estimate:
    """Peel off what needs no search."""
    variables = region.used_by(expr)
    near, rest = linked(region.condition, variables, region.variables)
    if rest is not true:
        surely, possibly = inhabited(region.within(rest))
        found = NOTHING if possibly is false else _supremum(expr, region.within(near))
        return Estimate(only_if(surely, found.lower), only_if(possibly, found.upper))
    if not variables:
        return Estimate.exactly(expr)
    if (choice := innermost_choice(expr, variables)) is not None:
        options = ((expr.xreplace({choice: value}), region.where(condition)) for condition, value in branches(choice))
        feasible = (option for option in options if not impossible(region.given, option[1].condition))
        return largest((_supremum(*option) for option in feasible), region.given)
    if expr.is_Add:
        group = region.used_by(linked(near, variables[:1], region.variables)[0]) or variables[:1]
        inside = sympy.Add(*(term for term in expr.args if term.has(*group)))
        if inside != expr and set(region.used_by(inside)) <= set(group):
            own, others = linked(near, group, region.variables)
            return _supremum(inside, region.within(own)) + _supremum(expr - inside, region.within(others))
    if is_transcendental(expr, variables):
        expr = tidy(expr) if size(tidy(expr)) <= max(size(expr), _LARGEST_FOR_Z3) else expr
    scale, moving = expr.as_independent(*variables, as_Add=False)
    if scale.free_symbols and implies(region.given, scale > 0):
        return _supremum(moving, region).map(lambda value: scale * value)
    if scale.free_symbols and implies(region.given, scale < 0):
        return _supremum(-moving, region).map(lambda value: -scale * value)
    if isinstance(expr, sympy.exp):
        return _supremum(expr.exp, region).map(sympy.exp)
    found = UNKNOWN
    for estimate in _methods(expr, region):
        if estimate is None:
            continue
        found = found.refined(estimate, region.given)
        if region.is_numeric(expr) and not found.is_sharp(region.given):
            found = found.refined(
                snapped(expr, region, max((value for _, value in found.upper), default=sympy.oo)), region.given
            )
        if found.is_settled(region.given):
            break
    return found


def _methods(expr: Expr, region: Region) -> Iterator[Estimate | None]:
    """Those that suit the expression, the quickest first."""
    variables = region.used_by(expr)
    transcendental, numeric = is_transcendental(expr, variables), region.is_numeric(expr)
    plain = not transcendental and expr.is_rational_function(*variables)
    walls_are_flat = all(is_affine(gap(atom), region.variables) for atom in region.condition.atoms(Relational))
    if plain and (len(variables) <= 2 or walls_are_flat):
        yield climb(expr, region, _QUICK_CLIMB)
    elif transcendental and len(variables) > 1 and size(expr) <= _LARGEST_FOR_Z3:
        yield from (_at_zeros(expr, region, order) for order in (variables, variables[::-1]))
    yield None if plain and len(variables) > 1 else along_an_index(expr, region)
    if numeric and plain and not walls_are_flat:
        yield by_bisection(expr, region, 45)
    yield (boxed := over_a_box(expr, region) if numeric else None)
    if (boxed is None or unbounded(boxed.upper) is true) and not (transcendental and size(expr) > _LARGEST_FOR_Z3):
        yield climb(expr, region)
        yield by_bisection(expr, region, 10 if transcendental else 45) if numeric else None


def _at_zeros(expr: Expr, region: Region, order: Sequence[Symbol]) -> Estimate | None:
    """The best value where enough variables are zero to leave no exponential, as for a logistic loss at the origin."""
    simple, condition = expr, region.condition
    for variable in order:
        if is_transcendental(simple, [variable]):
            simple = simple.xreplace({variable: sympy.S.Zero})
            exact, above = (condition_at(condition, variable, Place(sympy.S.Zero, side)) for side in (0, 1))
            condition = above if exact is false else exact
    if not is_number(simple):
        return None
    lower = supremum(simple, region.within(condition)).lower
    return Estimate(lower, lower if impossible(region.given, region.condition, exceeds(expr, lower)) else UNBOUNDED)
