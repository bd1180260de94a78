"""Questions to Z3 about SymPy formulas. A comparison with an undefined side counts as false."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, Symbol

from proofcheck.language import tree
from proofcheck.language.definedness import defined
from proofcheck.language.symbolic import from_sympy
from proofcheck.problems.exact import samples
from proofcheck.problems.exact.algebra import coefficients, compare, helper, substitute
from proofcheck.problems.exact.enclosures import exact_value
from proofcheck.problems.exact.root import Root, X
from proofcheck.solvers import smt
from proofcheck.solvers.signs import enclose

Formula = Any  # a SymPy Boolean
_RATIONAL = smt.Translator()  # shared by all formulas that need no definitions, so that each is translated once


@dataclass(frozen=True)
class _Question:
    node: tree.Node
    is_rational: bool
    exact: bool = True
    facts: tuple[tree.Node, ...] = ()  # about the numbers that became variables


def satisfiable(*formulas: Formula, seconds: float, but_not: Formula = False) -> bool | None:
    """Whether some real values meet all the formulas, and fail `but_not`. None if Z3 cannot tell."""
    return samples.is_met(formulas, but_not) or _ask(formulas, but_not, seconds, ())[0]


def proves(claim: Formula, *given: Formula, seconds: float) -> bool:
    """Whether the claim is defined and true wherever the given formulas hold. False if Z3 cannot tell."""
    return satisfiable(*given, but_not=claim, seconds=seconds) is False


def example(
    *formulas: Formula, of: tuple[Symbol, ...], seconds: float, but_not: Formula = False
) -> tuple[bool | None, dict[Symbol, Expr]]:
    """`satisfiable`, with values. Where it says None, values that come with it are only a guess."""
    return _ask(formulas, but_not, seconds, of)


def _ask(
    formulas: tuple[Formula, ...], but_not: Formula, seconds: float, wanted: tuple[Symbol, ...]
) -> tuple[bool | None, dict[Symbol, Expr]]:
    questions = [*(_question(formula) for formula in formulas if formula is not sympy.true), _denial(but_not)]
    nodes = [node for question in questions for node in (question.node, *question.facts) if node is not tree.TRUE]
    if not nodes or tree.FALSE in nodes:
        return not nodes, {} if nodes else dict.fromkeys(wanted, sympy.S.Zero)
    if all(question.is_rational for question in questions):
        answer = smt.check([_RATIONAL.formula(node) for node in nodes], seconds)
        verdict, exact = answer.verdict, True
        values = {x: answer.value(_RATIONAL.term(from_sympy(x))) for x in wanted if verdict == "sat"}
    else:
        solution = smt.solve(nodes, seconds)
        verdict, exact = solution.verdict, solution.exact and all(question.exact for question in questions)
        values = {x: solution.values.get(from_sympy(x).name, sympy.S.Zero) for x in wanted if verdict == "sat"}  # type: ignore[attr-defined]
    return False if verdict == "unsat" else True if verdict == "sat" and exact else None, values


@lru_cache(maxsize=5_000)
def _denial(formula: Formula) -> _Question:
    question = _question(formula)
    return _Question(tree.negated(question.node), question.is_rational, question.exact, question.facts)


@lru_cache(maxsize=50_000)
def _question(formula: Formula) -> _Question:
    if isinstance(formula, bool | sympy.logic.boolalg.BooleanAtom):
        return _Question(from_sympy(formula), True)
    if isinstance(formula, sympy.And | sympy.Or):
        parts = [_question(part) for part in formula.args]
        join = tree.all_of if isinstance(formula, sympy.And) else tree.any_of
        return _Question(
            join(part.node for part in parts),
            all(part.is_rational for part in parts),
            all(part.exact for part in parts),
            tuple(dict.fromkeys(fact for part in parts for fact in part.facts)),
        )
    if not formula.is_Relational:
        return _question(formula.to_nnf(simplify=False))
    numbers = {n: helper(sympy.srepr(n)) for n in formula.atoms(Root, sympy.erfinv) if not n.free_symbols}
    node = from_sympy(substitute(formula, numbers))
    special = formula.atoms(sympy.Function, sympy.NumberSymbol, sympy.CRootOf, Root)
    is_rational = all(isinstance(part, sympy.Abs | sympy.Piecewise) for part in special) and all(
        power.exp.is_Integer for power in formula.atoms(sympy.Pow)
    )
    facts = tuple(from_sympy(fact) for number, name in numbers.items() for fact in _facts_about(number, name))
    return _Question(tree.all_of([defined(node), node]), is_rational, all(map(is_algebraic_root, numbers)), facts)


def is_algebraic_root(number: Expr) -> bool:
    found = coefficients(number.function, X) if isinstance(number, Root) else None
    return found is not None and all(coefficient.is_Rational for coefficient in found)


def _facts_about(number: Expr, name: Symbol) -> list[Formula]:
    if is_algebraic_root(number):
        equation = compare(substitute(number.function, {X: name}), "==")
        return [equation, compare(name, ">=", number.low), compare(name, "<=", number.high)]
    ball = enclose(number, 64)
    if not ball.is_finite():
        return []
    return [compare(name, ">=", exact_value(ball.lower())), compare(name, "<=", exact_value(ball.upper()))]
