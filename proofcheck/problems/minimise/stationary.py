"""First-order conditions with kinks and constraints, and minimising by handing them to Z3."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product

import sympy
from sympy import Expr, Symbol

from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import (
    KINKS,
    Point,
    Unsettled,
    Variables,
    affine_parts,
    coefficients,
    compare,
    dot,
    expanded,
    gradient,
    helper,
    substitute,
    tidy,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.linear import definiteness
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.exact.search import example
from proofcheck.problems.exact.solutions import Solutions, conjuncts_about, from_search

_MOST_KINKS_TO_UNFOLD = 3


@dataclass(frozen=True)
class Switch:
    """A multiplier for a wall, which is a kink or a constraint."""

    multiplier: Symbol
    wall: Expr
    off_wall: tuple[tuple[int, str], ...]  # a value of the multiplier, and how the wall then compares with zero
    on_wall: Formula  # what the multiplier may be where the wall is zero

    @property
    def formula(self) -> Formula:
        off = (sympy.And(compare(self.multiplier, "==", v), compare(self.wall, side)) for v, side in self.off_wall)
        return sympy.Or(sympy.And(compare(self.wall, "=="), self.on_wall), *off)


@dataclass(frozen=True)
class Conditions:
    """At a minimiser in a regular domain, `slopes` vanish for some multipliers that the switches allow."""

    slopes: Point
    switches: tuple[Switch, ...]

    @property
    def formula(self) -> Formula:
        return sympy.And(*(compare(slope, "==") for slope in self.slopes), *(s.formula for s in self.switches))


def with_abs(f: Expr, variables: Variables) -> Expr:
    """With max and min written through abs."""

    def rewritten(kink: Expr) -> Expr:
        side = 1 if isinstance(kink, sympy.Max) else -1
        return reduce(lambda a, b: (a + b + side * sympy.Abs(a - b, evaluate=False)) / 2, kink.args)

    return f.replace(lambda part: isinstance(part, sympy.Max | sympy.Min) and part.has(*variables), rewritten)


def constraints(domain: Formula) -> list[tuple[Expr, str]]:
    """Each as g <= 0, g < 0, g == 0 or g != 0."""
    found = []
    for part in sympy.And.make_args(domain) if domain is not sympy.true else ():
        if not part.is_Relational:
            raise Unsettled("the domain is a union")
        left, right = (part.rhs, part.lhs) if ">" in part.rel_op else (part.lhs, part.rhs)
        if left.is_Pow and left.exp == sympy.S.Half and right.is_nonnegative and left.base.is_nonnegative:
            left, right = left.base, right**2
        relation = part.rel_op.replace(">", "<")
        found += [(wall, relation) for wall in (_facets(left - right) if "<" in relation else [left - right])]
    return found


def _facets(wall: Expr) -> list[Expr]:
    """|a| + |b| <= 1 is four constraints without kinks."""
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(wall)]
    kinks = [(weight, part.args[0]) for weight, part in terms if isinstance(part, sympy.Abs) and weight > 0]
    rest = sympy.Add(*(weight * part for weight, part in terms if not (isinstance(part, sympy.Abs) and weight > 0)))
    if len(kinks) > _MOST_KINKS_TO_UNFOLD:
        return [wall]
    return [rest + dot(sides, (w * part for w, part in kinks)) for sides in product((1, -1), repeat=len(kinks))]


def first_order(f: Expr, variables: Variables, domain: Formula) -> Conditions:
    switches: list[Switch] = []
    for index, (wall, relation) in enumerate(constraints(domain)):
        weight = helper(f"weight{index}")
        if relation in ("<=", "=="):
            slack = (((0, "<="),), compare(weight, ">=")) if relation == "<=" else ((), sympy.true)
            switches.append(Switch(weight, wall, *slack))
            f += weight * wall

    def slopes(expression: Expr) -> Point:
        """By the chain rule, with a number between -1 and 1 for the slope of each abs at its kink."""
        kinks = sorted((kink for kink in expression.atoms(*KINKS) if kink.has(*variables)), key=sympy.default_sort_key)
        names = {kink: helper(f"kink{index}") for index, kink in enumerate(kinks)}
        partials = gradient(substitute(expression, names), (*variables, *names.values()))
        total = list(partials[: len(variables)])
        for kink, outer in zip(kinks, partials[len(variables) :], strict=True):
            if outer != 0:
                total = [a + outer * b for a, b in zip(total, own_slopes(kink), strict=True)]
        return tuple(substitute(slope, {name: kink for kink, name in names.items()}) for slope in total)

    @cache
    def own_slopes(kink: Expr) -> Point:
        if not isinstance(kink, sympy.Abs):
            raise Unsettled("the risk is defined piecewise")
        side = helper(f"side{len(switches)}")
        between = sympy.And(compare(side, ">=", -1), compare(side, "<=", 1))
        switches.append(Switch(side, kink.args[0], ((1, ">="), (-1, "<=")), between))
        return tuple(side * slope for slope in slopes(kink.args[0]))

    found = slopes(with_abs(f, variables))
    return Conditions(found, tuple(switches))


def regions(f: Expr, variables: Variables, domain: Formula, seconds: float) -> Iterator[tuple[Expr, Formula]]:
    """The domain as intersections of constraints, on each of which f has no Piecewise in the variables."""
    parts = (part for part in sympy.preorder_traversal(f) if isinstance(part, sympy.Piecewise))
    if (kink := next((part for part in parts if part.has(*variables)), None)) is None:
        normal = sympy.to_dnf(domain) if domain.has(sympy.Or) else domain
        yield from ((f, part) for part in sympy.Or.make_args(normal))
        return
    for value, condition in kink.args:
        if ask.satisfiable(domain, condition, seconds=seconds) is not False:
            yield from regions(substitute(f, {kink: value}), variables, domain & condition, seconds)
        domain &= sympy.Not(condition).to_nnf(simplify=False) if condition is not sympy.true else sympy.false


def necessary(f: Expr, variables: Variables, domain: Formula, seconds: float) -> Formula:
    """What every minimiser meets, since it also minimises its own region. Other symbols in it are multipliers."""
    options = []
    for branch, region in regions(f, variables, domain, seconds):
        walls = conjuncts_about(region, variables)
        bare = first_order(sympy.S.Zero, variables, walls)
        curved = [s.multiplier for s in bare.switches if len(s.off_wall) < 2 and not affine_parts([s.wall], variables)]
        singular = sympy.And(bare.formula, sympy.Or(*(compare(weight, "!=") for weight in curved)))
        if curved and ask.satisfiable(singular, region, seconds=seconds) is False:
            singular = sympy.false
        roots = (power.base for power in sympy.Tuple(branch, walls).atoms(sympy.Pow) if not power.exp.is_Integer)
        cusps = (compare(base, "==") for base in roots if base.has(*variables))
        options.append(region & sympy.Or(first_order(branch, variables, walls).formula, singular, *cusps))
    return sympy.Or(*options)


def is_convex(f: Expr, variables: Variables, given: Formula, seconds: float) -> bool:
    """Whether f is a smooth convex function plus nonnegative multiples of |affine|, wherever `given` holds."""
    smooth = []
    weights: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(expanded(with_abs(f, variables))):
        weight, part = term.as_independent(*variables, as_Add=False)
        if isinstance(part, sympy.Abs) and affine_parts(part.args, variables):
            weights[part] = weights.get(part, 0) + weight
        elif part.atoms(*KINKS) or any(not p.exp.is_Integer and p.base.has(*variables) for p in part.atoms(sympy.Pow)):
            return False
        else:
            smooth.append(term)
    if not all(ask.proves(compare(weight, ">="), given, seconds=seconds) for weight in weights.values()):
        return False
    hessian = [gradient(slope, variables) for slope in gradient(sympy.Add(*smooth), variables)]
    if not any(entry.free_symbols for row in hessian for entry in row):
        return definiteness(hessian, Regime(sympy.true, seconds)) >= 0
    direction = (1,) if len(variables) == 1 else tuple(helper(f"direction{k}") for k in range(len(variables)))
    curvature = dot(direction, (dot(row, direction) for row in hessian))
    return _is_nonnegative(curvature, given, seconds)


def _is_nonnegative(expression: Expr, given: Formula, seconds: float) -> bool:
    """It is often enough, and much quicker, to know that exponentials are positive."""
    for form in (tidy(expression), expression):
        names = {part: helper(f"exp{k}") for k, part in enumerate(sorted(form.atoms(sympy.exp), key=str))}
        positive = (compare(name, ">") for name in names.values())
        if ask.proves(compare(substitute(form, names), ">="), given, *positive, seconds=seconds / 2):
            return True
    return False


def is_midpoint_convex(f: Expr, variables: Variables, domain: Formula, given: Formula, seconds: float) -> bool:
    """By the definition, on a convex domain. For functions such as these, midpoints are enough."""
    other = {x: helper(f"other{index}") for index, x in enumerate(variables)}
    middle = substitute(f, {x: (x + y) / 2 for x, y in other.items()})
    claim = compare(2 * middle, "<=", f + substitute(f, other))
    return ask.proves(claim, given, domain, substitute(domain, other), seconds=seconds)


def is_convex_set(domain: Formula, variables: Variables, given: Formula, seconds: float) -> bool:
    return not domain.has(sympy.Or, sympy.Ne) and all(
        affine_parts([wall], variables) or (relation != "==" and is_convex(wall, variables, given, seconds))
        for wall, relation in constraints(domain)
    )


def minimisers_by_search(f: Expr, variables: Variables, domain: Formula, seconds: float) -> Solutions:
    """For a function with no other symbols. It takes finitely many values where the first-order conditions hold."""
    candidates, height = necessary(f, variables, domain, seconds), helper("height")
    if is_convex_set(domain, variables, sympy.true, seconds) and is_convex(f, variables, domain, seconds):
        return from_search(candidates, variables, seconds)
    least, lower = None, sympy.true
    while found := example(sympy.And(candidates, compare(height, "==", f), lower), (height,), seconds):
        least, lower = found[0], compare(height, "<", found[0])
    if least is None:
        return Solutions()
    if not _is_compact(f, variables, domain, seconds) and example(
        sympy.And(domain, compare(f, "<", least)), variables, seconds
    ):
        return Solutions()
    return from_search(
        sympy.And(candidates, compare(f, "==", least)), variables, seconds, domain & compare(f, "==", least)
    )


def _is_compact(f: Expr, variables: Variables, domain: Formula, seconds: float) -> bool:
    """Whether a minimiser exists because a polynomial is minimised on a closed and bounded set."""
    is_closed = not domain.has(sympy.Lt, sympy.Gt, sympy.Ne, sympy.Piecewise) and all(
        power.exp > 0 for power in domain.atoms(sympy.Pow)
    )
    bounded = sympy.And(*(compare(x**2, "<=", 10**12) for x in variables))
    return is_closed and all(coefficients(f, x) for x in variables) and ask.proves(bounded, domain, seconds=seconds)
