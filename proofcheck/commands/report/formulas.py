"""Turning a derivation into the formulas that a figure follows. This runs in the worker."""

from contextlib import suppress
from typing import Any

import sympy

from proofcheck.commands.derive import Derived
from proofcheck.language import tree
from proofcheck.language.problem import Problem
from proofcheck.language.symbolic import from_sympy
from proofcheck.problems.exact.algebra import Unsettled, substitute
from proofcheck.problems.exact.numbers import approximately
from proofcheck.problems.exact.root import Root
from proofcheck.problems.model import build_model
from proofcheck.problems.orbits.dynamics import dynamics_of
from proofcheck.problems.pipeline import derive_now
from proofcheck.problems.results import Case, Derivation
from proofcheck.problems.update import NO_MINIMISER, TIE, UNKNOWN
from proofcheck.render.page.content import Formulas, Regime, Rule, Trees
from proofcheck.render.page.figures import can_evaluate

_MARKS: dict[tree.Node, tree.Node] = {
    from_sympy(mark): tree.call(word) for mark, word in ((TIE, "tie"), (NO_MINIMISER, "none"), (UNKNOWN, "unknown"))
}


def of_result(derived: Derived) -> Formulas:
    return _formulas(derived.derivation)


def of_problem(problem: Problem, timeout: float) -> Formulas | None:
    """None if some allowed values may not make a distribution."""
    derivation = derive_now(build_model(problem, timeout))
    return None if derivation.cautions else _formulas(derivation)


def _formulas(derivation: Derivation) -> Formulas:
    rule = None
    with suppress(Unsettled):
        rule = _rule(derivation)
    regimes = tuple(map(_regime, derivation.cases))
    return Formulas(derivation.model.problem, rule, _optional(derivation.performative_risk), regimes)


def _tree(expression: Any) -> tree.Node:
    inexact = (x for x in expression.atoms(Root, sympy.Float, sympy.CRootOf) if not x.free_symbols)
    decimals = {number: sympy.Rational(approximately(number)) for number in inexact}
    return tree.substitute(from_sympy(substitute(expression, decimals)), _MARKS)


def _optional(expression: Any) -> tree.Node | None:
    return None if expression is None else _tree(expression)


def _point(point: Any) -> Trees:
    return tuple(map(_tree, point))


def _rule(derivation: Derivation) -> Rule | None:
    if derivation.update is None or derivation.risk is None:
        return None
    dynamics = dynamics_of(derivation.model, derivation.risk, derivation.update)
    parts = (
        derivation.update.marked,
        dynamics.entry or dynamics.step,
        dynamics.step,
        dynamics.output or dynamics.state,
    )
    update, entry, step, output = map(_point, parts)
    names = tuple(symbol.name for symbol in dynamics.state)
    return Rule(update, names, entry, step, output) if can_evaluate(*update, *entry, *step, *output) else None


def _regime(case: Case) -> Regime:
    verdict, orbit = case.verdict, case.orbit
    proved = (
        verdict.rate if verdict.theorem == "applies" else verdict.sharper_rate if verdict.sharper == "applies" else None
    )
    return Regime(
        _tree(case.when),
        verdict.theorem,
        verdict.failing,
        _optional(verdict.rate),
        _optional(proved),
        tuple(map(_point, case.stable.points)),
        case.stable.kind,
        tuple(map(_point, case.optimum.points)),
        orbit.kind if orbit.evidence == "proved" else None,
    )
