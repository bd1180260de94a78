"""The facts that a step may use: its premises, and what the declarations and the operations themselves assert."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations

from proofcheck.language import tree
from proofcheck.language.definedness import defined
from proofcheck.language.folding import algebraic_exponent, rational_value, truth_value
from proofcheck.language.proof import Function, Proof
from proofcheck.language.tree import (
    TRUE,
    TWO,
    ZERO,
    Compare,
    Gradient,
    Node,
    Value,
    all_of,
    any_of,
    call,
    const,
    minus,
    negated,
    plus,
    squared,
    times,
)
from proofcheck.proofs.sequent import Fact, FactKind, Sequent
from proofcheck.solvers.exponentials import exponential_facts


def make_sequent(proof: Proof, premises: Mapping[str, Node], claim: Node) -> Sequent:
    """The step with everything that it may use. Scalars with no link to the claim, if any, are left out."""
    facts = [fact for name, premise in premises.items() for fact in asserted("premise", name, premise)]
    standing = standing_facts(proof)
    facts += standing if claim is tree.FALSE else _linked(standing, [claim, *premises.values()], proof)
    roots = [claim, *(fact.condition for fact in facts)]
    between = function_facts(proof.functions, roots)
    roots += {(fact.name, fact.rule): fact.condition for fact in between}.values()  # one a rule, for the constants
    facts += between
    exponential = [Fact("exponential", "exp", condition) for condition in exponential_facts(*roots)]
    definitions = [fact for node in tree.walk(*roots) for fact in _definition(node)]
    return Sequent((*facts, *exponential, *definitions), claim)


def asserted(kind: FactKind, name: str, condition: Node, rule: str = "") -> list[Fact]:
    """An assumption also asserts that it is defined."""
    facts = [Fact("defined", name, defined(condition, False)), Fact(kind, name, condition, rule)]
    return [fact for fact in facts if fact.condition is not TRUE]


def standing_facts(proof: Proof) -> list[Fact]:
    """The conditions on scalars, and 0 ≤ strongly_convex ≤ smooth for each function."""
    facts = [fact for scalar in proof.scalars for fact in asserted("scalar", scalar.name, scalar.condition)]
    for function in proof.functions:
        order = [Compare("<=", ZERO, function.strongly_convex)]
        order += [Compare("<=", function.strongly_convex, function.smooth)] if function.smooth else []
        condition = all_of(part for part in order if not truth_value(part))
        facts += asserted("function", function.symbol.name, condition, "constants")
    return facts


def _linked(facts: list[Fact], roots: list[Node], proof: Proof) -> list[Fact]:
    names = set(tree.names_in(*roots))
    for function in proof.functions:
        if function.symbol in names:
            names.update(tree.names_in(function.strongly_convex, function.smooth or ZERO))
    while True:
        linked = [fact for fact in facts if not (own := names_of(fact.condition)) or own & names]
        reached = names.union(*(names_of(fact.condition) for fact in linked))
        if reached == names:
            return linked
        names = reached


@lru_cache(maxsize=10_000)
def names_of(node: Node) -> frozenset[tree.Name]:
    return frozenset(tree.names_in(node))


def function_facts(functions: tuple[Function, ...], roots: list[Node]) -> list[Fact]:
    """The inequalities between each two points at which a function is used. Values and gradients that meet them all
    belong to a real convex function with these constants (Taylor, Hendrickx and Glineur, 2017)."""
    points: dict[tree.Name, dict[Node, None]] = {function.symbol: {} for function in functions}
    constants = [constant for function in functions for constant in (function.strongly_convex, function.smooth or ZERO)]
    for node in tree.walk(*roots, *constants):
        if isinstance(node, Value | Gradient):
            points[node.function][node.point] = None
    facts: list[Fact] = []
    for function in functions:
        for x, y in permutations(points[function.symbol], 2):
            facts += _between(function, x, y)
        if function.smooth is None:
            for x, y in combinations(points[function.symbol], 2):
                same = Compare("==", Gradient(function.symbol, x), Gradient(function.symbol, y))
                facts.append(_at_points(function, "congruence", x, y, any_of([Compare("!=", x, y), same])))
    return facts


@lru_cache(maxsize=10_000)
def _between(function: Function, x: Node, y: Node) -> tuple[Fact, ...]:
    """The plain bounds are needed beside the interpolation inequality, which says nothing of values at γ = β."""
    f, gamma, beta = function.symbol, function.strongly_convex, function.smooth
    step, value, slope = minus(x, y), Value(f, x), Gradient(f, y)
    tangent, distance = plus(Value(f, y), call("dot", slope, step)), squared(call("norm", step))

    def parabola(curvature: Node) -> Node:
        return tangent if curvature is ZERO else plus(*tangent.children, times(tree.Quotient(curvature, TWO), distance))

    below = parabola(gamma)
    rules = {"lower": Compare(">=", value, below)}
    if beta is not None:
        change = minus(Gradient(f, x), slope)
        gap, excess = (beta, change) if gamma is ZERO else (minus(beta, gamma), minus(change, times(gamma, step)))
        rules["upper"] = Compare("<=", value, parabola(beta))
        rules["interpolation"] = Compare(">=", times(TWO, gap, minus(value, below)), squared(call("norm", excess)))
    return tuple(_at_points(function, rule, x, y, condition) for rule, condition in rules.items())


def _at_points(function: Function, rule: str, x: Node, y: Node, condition: Node) -> Fact:
    return Fact("function", function.symbol.name, condition, rule, (x, y))


def _definition(node: Node) -> Iterator[Fact]:
    def fact(name: str, *conditions: Node) -> Fact:
        return Fact("definition", name, all_of(conditions), about=(node,))

    def extreme(name: str, relation: str, options: tuple[Node, ...]) -> Fact:
        bounds = (Compare(relation, node, option) for option in options)
        return fact(name, *bounds, any_of(Compare("==", node, option) for option in options))

    def root(term: Node, radicand: Node, degree: int) -> Fact:
        negative = Compare("<", radicand, ZERO)
        undone = Compare("==", tree.Power(term, const(degree)), radicand)
        either = undone if truth_value(negative) is False else any_of([negative, undone])
        return Fact("definition", "root", all_of([Compare(">=", term, ZERO), either]), about=(term,))

    match node:
        case tree.Call("abs", (x,)) if rational_value(node) is None:
            yield extreme("abs", ">=", (x, tree.Negation(x)))
            yield fact("abs", Compare(">=", node, ZERO), Compare("==", squared(node), squared(x)))
        case tree.Call("min" | "max" as name, options) if rational_value(node) is None:
            yield extreme(name, "<=" if name == "min" else ">=", options)
        case tree.Call("sqrt", (x,)):
            yield root(node, x, 2)
        case tree.Power(x, exponent) if (power := algebraic_exponent(exponent)) and power.denominator > 1:
            yield root(tree.Power(x, tree.Const(Fraction(1, power.denominator))), x, power.denominator)
        case tree.Piecewise(values, conditions):
            failed = [negated(condition) for condition in conditions]
            branches = [[*failed[:i], conditions[i], Compare("==", node, value)] for i, value in enumerate(values)]
            yield fact("Piecewise", any_of(map(all_of, [*branches, failed])))
