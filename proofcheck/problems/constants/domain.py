"""Whether the domain is convex and closed."""

import sympy
from sympy import And, Or, false, true
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.language.symbolic import symbol
from proofcheck.problems.constants.climb import Region, inhabited
from proofcheck.problems.constants.convexity import looks_convex
from proofcheck.problems.constants.logic import (
    branches,
    defined,
    gap,
    implies,
    innermost_choice,
    map_atoms,
    negated,
    primed,
    shortened,
)
from proofcheck.problems.constants.results import Shape
from proofcheck.problems.constants.testpoints import Place, condition_at, roots
from proofcheck.problems.model import Model


def shape(model: Model) -> Shape:
    domain = map_atoms(model.domain, lambda atom: And(atom, defined(gap(atom))))
    return Shape(*_convexity(domain, model), *_closedness(domain, model))


def _convexity(domain: Boolean, model: Model) -> tuple[Boolean, Boolean]:
    """It is not convex exactly if some segment between two of its points leaves it."""
    if looks_convex(model.domain, model.theta, model.assumptions):
        return true, false
    weight = symbol("weight'")
    ends = [{v: primed(v, mark) for v in model.theta} for mark in "'°"]
    between = {v: weight * ends[0][v] + (1 - weight) * ends[1][v] for v in model.theta}
    leaves = And(*(domain.xreplace(end) for end in ends), negated(domain).xreplace(between), weight > 0, weight < 1)
    variables = (*ends[0].values(), *ends[1].values())
    at_the_middle = Region(variables, sympy.S(leaves.xreplace({weight: sympy.S.Half})), model.assumptions)
    surely, possibly = inhabited(at_the_middle)
    if surely is not true and not _plainly_closed(domain):  # For a closed set, midpoints are enough.
        surely, possibly = inhabited(Region((*variables, weight), leaves, model.assumptions))
    return negated(possibly), surely


def _plainly_closed(domain: Boolean) -> bool:
    weak = all(atom.rel_op in ("<=", "==", ">=") for atom in domain.atoms(Relational))
    return weak and not domain.has(sympy.Piecewise)


def _closedness(domain: Boolean, model: Model) -> tuple[Boolean, Boolean]:
    """Closed if strictness makes no difference; not closed if a point outside is a limit of points inside."""
    if _plainly_closed(domain):
        return true, false
    weaker = {"<": sympy.Le, ">": sympy.Ge, "!=": lambda *_: true}
    relaxed = map_atoms(domain, lambda a: weaker.get(a.rel_op, a.func)(*a.args) if a.has(*model.theta) else a)
    continuous = not domain.has(sympy.Piecewise) and all(
        implies(model.assumptions, defined(gap(atom))) for atom in domain.atoms(Relational)
    )
    lacks = inhabited(Region(model.theta, And(relaxed, negated(domain)), model.assumptions))[1]
    closed = negated(lacks) if continuous else false
    not_closed = false
    for variable in model.theta:
        for root in (root for atom in domain.atoms(Relational) for root in _edges(gap(atom), variable)):
            approached = Or(*(condition_at(domain, variable, Place(root, side)) for side in (1, -1)))
            missing = And(approached, condition_at(negated(domain), variable, Place(root)))
            not_closed |= inhabited(Region(model.theta, missing, model.assumptions))[0]
            if implies(model.assumptions, closed | not_closed):
                return closed, shortened(not_closed, model.assumptions)
    return closed, shortened(not_closed, model.assumptions)


def _edges(expr: sympy.Expr, variable: sympy.Symbol) -> list[sympy.Expr]:
    if (choice := innermost_choice(expr, [variable])) is None:
        return roots(expr, variable)
    return [root for _, value in branches(choice) for root in _edges(expr.xreplace({choice: value}), variable)]
