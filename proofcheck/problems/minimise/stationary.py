"""First-order conditions with kinks and constraints, and minimising by handing them to Z3."""

from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations

import sympy
from sympy import Expr, Symbol

from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import (
    KINKS,
    Point,
    Unsettled,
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
from proofcheck.problems.exact.solutions import Solutions, Variables, example, search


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
    blends: Formula  # on the weights with which the branches of each Piecewise share a slope

    @property
    def formula(self) -> Formula:
        return sympy.And(
            *(compare(slope, "==") for slope in self.slopes), *(s.formula for s in self.switches), self.blends
        )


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
        found.append((left - right, part.rel_op.replace(">", "<")))
    return found


def first_order(f: Expr, variables: Variables, domain: Formula) -> Conditions:
    switches: list[Switch] = []
    for index, (wall, relation) in enumerate(constraints(domain)):
        weight = helper(f"weight{index}")
        if relation in ("<=", "=="):
            slack = (((0, "<="),), compare(weight, ">=")) if relation == "<=" else ((), sympy.true)
            switches.append(Switch(weight, wall, *slack))
            f += weight * wall
    blends: list[Formula] = []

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
        if isinstance(kink, sympy.Abs):
            side = helper(f"side{len(switches)}")
            between = sympy.And(compare(side, ">=", -1), compare(side, "<=", 1))
            switches.append(Switch(side, kink.args[0], ((1, ">="), (-1, "<=")), between))
            return tuple(side * slope for slope in slopes(kink.args[0]))
        if not isinstance(kink, sympy.Piecewise):
            raise Unsettled("the risk jumps")
        shares = [helper(f"share{len(blends)}_{index}") for index in range(len(kink.args))]
        pairs = zip(shares, closed_conditions(kink), strict=True)
        allowed = (compare(share, "==") | (compare(share, ">") & condition) for share, condition in pairs)
        blends.append(sympy.And(compare(sympy.Add(*shares), "==", 1), *allowed))
        return tuple(dot(shares, column) for column in zip(*(slopes(value) for value, _ in kink.args), strict=True))

    found = slopes(with_abs(f, variables))
    return Conditions(found, tuple(switches), sympy.And(*blends))


def closed_conditions(kink: Expr) -> list[Formula]:
    """For each branch of a Piecewise, a closed set that holds the points where it applies."""
    conditions = [condition for _, condition in kink.args]
    own = [
        sympy.And(c, *map(sympy.Not, conditions[:index])).to_nnf(simplify=False) for index, c in enumerate(conditions)
    ]
    closures = {"<": "<=", ">": ">="}

    def closed(part: Formula) -> Formula:
        return (
            sympy.true if part.rel_op == "!=" else compare(part.lhs, closures.get(part.rel_op, part.rel_op), part.rhs)
        )

    return [substitute(formula, {part: closed(part) for part in formula.atoms(sympy.Rel)}) for formula in own]


def _is_continuous(f: Expr, variables: Variables, seconds: float) -> bool:
    for kink in f.atoms(sympy.Piecewise):
        branches = zip(kink.args, closed_conditions(kink), strict=True)
        for (a, here), (b, there) in combinations(branches, 2) if kink.has(*variables) else ():
            if not ask.proves(compare(a.expr, "==", b.expr), here, there, seconds=seconds):
                return False
    return True


def necessary(f: Expr, variables: Variables, domain: Formula, seconds: float) -> Formula:
    """What every minimiser meets. Other symbols in it are multipliers."""
    if isinstance(domain := sympy.to_dnf(domain) if domain.has(sympy.Or) else domain, sympy.Or):
        return sympy.Or(*(necessary(f, variables, part, seconds) for part in domain.args))
    if not _is_continuous(f, variables, seconds):
        raise Unsettled("the risk may jump")
    bare = first_order(sympy.S.Zero, variables, domain)
    curved = [s.multiplier for s in bare.switches if len(s.off_wall) < 2 and not affine_parts([s.wall], variables)]
    degenerate = sympy.Or(*(compare(weight, "!=") for weight in curved))
    if curved and ask.satisfiable(bare.formula, domain, degenerate, seconds=seconds) is not False:
        raise Unsettled("the boundary of the domain has a singular point")
    cusps = [power.base for power in f.atoms(sympy.Pow) if not power.exp.is_Integer and power.base.has(*variables)]
    return sympy.And(domain, sympy.Or(first_order(f, variables, domain).formula, *(compare(c, "==") for c in cusps)))


def is_convex(f: Expr, variables: Variables, given: Formula, seconds: float) -> bool:
    """Whether f is a smooth convex function plus nonnegative multiples of |affine|, wherever `given` holds."""
    smooth, weights = [], {}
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


def is_convex_set(domain: Formula, variables: Variables, given: Formula, seconds: float) -> bool:
    return not domain.has(sympy.Or, sympy.Ne) and all(
        affine_parts([wall], variables) or (relation != "==" and is_convex(wall, variables, given, seconds))
        for wall, relation in constraints(domain)
    )


def minimisers_by_search(f: Expr, variables: Variables, domain: Formula, seconds: float) -> Solutions:
    """For a function with no other symbols. It takes finitely many values where the first-order conditions hold."""
    candidates, height = necessary(f, variables, domain, seconds), helper("height")
    if is_convex_set(domain, variables, sympy.true, seconds) and is_convex(f, variables, domain, seconds):
        return search(candidates, variables, seconds)
    least, lower = None, sympy.true
    while found := example(sympy.And(candidates, compare(height, "==", f), lower), (height,), seconds):
        least, lower = found[0], compare(height, "<", found[0])
    if least is None:
        return Solutions()
    if not _is_compact(f, variables, domain, seconds) and example(
        sympy.And(domain, compare(f, "<", least)), variables, seconds
    ):
        return Solutions()
    return search(sympy.And(candidates, compare(f, "==", least)), variables, seconds)


def _is_compact(f: Expr, variables: Variables, domain: Formula, seconds: float) -> bool:
    """Whether a minimiser exists because a polynomial is minimised on a closed and bounded set."""
    is_closed = not domain.has(sympy.Lt, sympy.Gt, sympy.Ne, sympy.Piecewise) and all(
        power.exp > 0 for power in domain.atoms(sympy.Pow)
    )
    bounded = sympy.And(*(compare(x**2, "<=", 10**12) for x in variables))
    return is_closed and all(coefficients(f, x) for x in variables) and ask.proves(bounded, domain, seconds=seconds)
