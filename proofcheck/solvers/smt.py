"""The one translation to Z3, from trees, and the one way to ask it a question.

Denominators are cleared at each comparison, which Z3 finds far easier than division. Where a tree is undefined its
translation has an arbitrary value: add `defined(tree)` to say that it is not. exp, log and other functions become
free variables, so `unsat` always carries over to the trees, but a model has to be checked if `exact` is False.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import sympy
import z3

from proofcheck.language import tree
from proofcheck.language.folding import algebraic_exponent, rational_value
from proofcheck.language.symbolic import symbol, to_sympy
from proofcheck.language.tree import Node
from proofcheck.solvers.deadline import Deadline
from proofcheck.solvers.exponentials import exponential_facts
from proofcheck.solvers.terms import Term

z3.set_param("memory_max_size", 4096)
_TURNS = (0, None, 4, 2, 1, 3)  # nlsat's ways to order the variables; None is the SMT core


class Translator:
    """Scalar trees as Z3 terms. A formula means what its tree does only together with `definitions`."""

    def __init__(self) -> None:
        self.definitions: list[z3.BoolRef] = []
        self.exact = True
        self._terms: dict[Node, Term] = {}
        self._formulas: dict[Node, z3.BoolRef] = {}
        self._count = 0

    def fresh(self) -> Term:
        """A new variable. Variables are numbered in order of appearance, so answers do not depend on names."""
        self._count += 1
        return Term(z3.Real(f"v{self._count}"))

    def term(self, node: Node) -> Term:
        if node not in self._terms:
            value = rational_value(node)
            self._terms[node] = self._translate(node) if value is None else Term(value)
        return self._terms[node]

    def formula(self, node: Node) -> z3.BoolRef:
        if node not in self._formulas:
            if isinstance(node, tree.Compare):
                self._formulas[node] = self._comparison(node)
            else:
                join = z3.And if isinstance(node, tree.And) else z3.Or
                parts = [self.formula(part) for part in node.children]
                self._formulas[node] = join(parts) if parts else z3.BoolVal(node is tree.TRUE)
        return self._formulas[node]

    def _comparison(self, node: tree.Compare) -> z3.BoolRef:
        return self.term(node.left).compare(node.relation, self.term(node.right))

    def _translate(self, node: Node) -> Term:
        match node:
            case tree.Name():
                return self.fresh()
            case tree.Abbreviation(_, body):
                return self.term(body)
            case tree.Negation(operand):
                return -self.term(operand)
            case tree.Sum(terms):
                return Term.sum(map(self.term, terms))
            case tree.Product(factors):
                return Term.product(map(self.term, factors))
            case tree.Quotient(numerator, denominator):
                return self.term(numerator) * self.reciprocal(denominator)
            case tree.Power(base, exponent) if (power := algebraic_exponent(exponent)) is not None:
                if power.denominator == 1:
                    return (self.term(base) if power >= 0 else self.reciprocal(base)) ** abs(power.numerator)
                root = tree.Power(base, tree.Const(Fraction(1, power.denominator)))
                if power.numerator == 1:
                    return self.root(self.term(base), power.denominator)
                return self.term(tree.Power(root, tree.const(power.numerator)))
            case tree.Call("sqrt", (radicand,)):
                return self.root(self.term(radicand), 2)
            case tree.Call("abs", (argument,)):
                inner = self.term(argument)
                return Term.choice(inner.compare(">=", Term.of(0)), inner, -inner)
            case tree.Call("min" | "max" as function, (first, *others)):
                best = self.term(first)
                for other in map(self.term, others):
                    best = Term.choice(best.compare("<=" if function == "min" else ">=", other), best, other)
                return best
            case tree.Call("sign", (argument,)):
                above, below = (self.term(argument).compare(relation, Term.of(0)) for relation in "><")
                return Term.choice(above, Term.of(1), Term.choice(below, Term.of(-1), Term.of(0)))
            case tree.Call("RootOf", (polynomial, tree.Const(index))):
                return self._algebraic(polynomial, int(index))
            case tree.Piecewise(values, conditions):
                result = self.term(values[-1])
                for value, condition in zip(values[-2::-1], conditions[-2::-1], strict=True):
                    result = Term.choice(self.formula(condition), self.term(value), result)
                return result
        self.exact = False
        return self.fresh()

    def reciprocal(self, node: Node) -> Term:
        """1/node, with the factors of the denominator kept apart so that common ones are shared."""
        match node:
            case tree.Product(factors):
                return Term.product(map(self.reciprocal, factors))
            case tree.Power(base, exponent) if (power := rational_value(exponent)) and power.denominator == 1 < power:
                return self.reciprocal(base) ** power.numerator
        return self.term(node).inverse()

    def root(self, radicand: Term, degree: int) -> Term:
        root, zero = self.fresh(), Term.of(0)
        exists = z3.And(radicand.is_defined(), radicand.compare(">=", zero))
        self.definitions += [root.compare(">=", zero), z3.Implies(exists, (root**degree).compare("==", radicand))]
        return root

    def _algebraic(self, polynomial: Node, index: int) -> Term:
        root, poly = self.fresh(), sympy.Poly(to_sympy(polynomial))
        low, high = (Term.of(Fraction(end.p, end.q)) for end in poly.intervals(sqf=True)[index])
        value = Term.sum(Term.of(Fraction(c.p, c.q)) * root**power for (power,), c in poly.terms())
        self.definitions += [value.compare("==", Term.of(0)), root.compare(">=", low), root.compare("<=", high)]
        return root


@dataclass(frozen=True)
class Answer:
    verdict: Literal["sat", "unsat", "unknown"]
    model: z3.ModelRef | None = None

    def value(self, term: Term) -> sympy.Expr:
        """The exact value of a term without denominators, such as a variable."""
        assert self.model is not None
        return exact_number(self.model.eval(term.whole(), model_completion=True))


def check(formulas: Sequence[z3.BoolRef], seconds: float) -> Answer:
    """Whether the formulas can hold together. Z3's methods suit different problems, so they take turns."""
    deadline, turn = Deadline.after(seconds), max(seconds / 4, 0.25)
    whole = z3.And(*formulas, True)
    for ordering in _TURNS:
        if deadline.passed:
            break
        if ordering is None:  # linear reasoning with lemmas about products; its own call of nlsat ignores the timeout
            solver = z3.SimpleSolver()
            solver.set("arith.nl.nra", False, "arith.nl.grobner", False)
        else:
            solver = z3.Tactic("qfnra-nlsat").solver()
            solver.set(variable_ordering_strategy=ordering)
        share = min(turn / 3 if ordering is None else turn, deadline.seconds)
        solver.set(timeout=max(1, round(1000 * share)), ctrl_c=False)
        z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, whole.as_ast())
        try:
            verdict = solver.check()
        except z3.Z3Exception:  # out of memory
            break
        if verdict != z3.unknown:
            return Answer("sat", solver.model()) if verdict == z3.sat else Answer("unsat")
        z3.Z3_solver_inc_ref(solver.ctx.ref(), solver.solver)  # never freed: freeing a cut-off solver can crash Z3
    return Answer("unknown")


@dataclass(frozen=True)
class Solution:
    """`values` has each name's exact value if `sat`. If not `exact`, they may be spurious: check them."""

    verdict: Literal["sat", "unsat", "unknown"]
    values: dict[str, sympy.Expr]
    exact: bool


def solve(conditions: Iterable[Node], seconds: float) -> Solution:
    """Whether scalar conditions can hold together."""
    conditions = list(conditions)
    translator = Translator()
    formulas = [translator.formula(condition) for condition in conditions]
    if not translator.exact:
        formulas += map(translator.formula, exponential_facts(*conditions))
    answer = check(formulas + translator.definitions, seconds)
    names = tree.names_in(*conditions) if answer.verdict == "sat" else []
    return Solution(
        answer.verdict, {name.name: answer.value(translator.term(name)) for name in names}, translator.exact
    )


def exact_number(value: Any) -> sympy.Expr:
    """A value from a Z3 model, which may be an irrational algebraic number."""
    if z3.is_rational_value(value):
        return sympy.Rational(value.numerator_as_long(), value.denominator_as_long())
    polynomial = sympy.Poly([exact_number(coefficient) for coefficient in reversed(value.poly())], symbol("x"))
    return sympy.rootof(polynomial, value.index() - 1, radicals=polynomial.degree() <= 2 or polynomial.length() == 2)
