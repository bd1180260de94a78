"""The library's lemmas behind the facts that Python adds by itself, about functions and about operations.

The Lean theorem does not assume those facts: it derives each from an instance of a lemma.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from proofcheck.language import tree
from proofcheck.language.folding import algebraic_exponent
from proofcheck.language.proof import Function
from proofcheck.language.tree import TRUE, ZERO, And, Compare, Gradient, Node, Or, Product, Sum, Value, call, minus
from proofcheck.lean_bridge.export.names import internal
from proofcheck.lean_bridge.export.syntax import written_out
from proofcheck.lean_bridge.export.terms import Ref, Terms
from proofcheck.proofs.sequent import Fact


class Instance(NamedTuple):
    condition: Node  # shaped exactly as the lemma's conclusion
    proof: Callable[[], str]  # written only if it is used
    formula: Callable[[], Ref] | None = None  # where the checker needs something other than the condition's own data


def instance(terms: Terms, condition: Node, lemma: str, *arguments: Node | str) -> Instance:
    return Instance(condition, lambda: terms.applied(lemma, arguments))


def function_lemmas(terms: Terms, function: Function, hypothesis: str, fact: Fact) -> Iterator[Instance]:
    f, gamma, beta = function.symbol, function.strongly_convex, function.smooth
    about = f"({hypothesis} ω)" if f.random else hypothesis
    if not fact.about:
        yield instance(terms, Compare("<=", ZERO, gamma), f"{about}.nonneg")
        if beta:
            yield instance(terms, Compare("<=", gamma, beta), f"{about}.ordered")
        return
    x, y = fact.about
    step, gx, gy = minus(x, y), Gradient(f, x), Gradient(f, y)

    def parabola(curvature: Node) -> Node:
        bend = Product((tree.Quotient(curvature, tree.const(2)), tree.squared(call("norm", step))))
        return Sum((Value(f, y), call("dot", gy, step), bend))

    if fact.rule == "lower":
        yield instance(terms, Compare("<=", parabola(gamma), Value(f, x)), f"{about}.lower", x, y)
    elif fact.rule == "upper" and beta:
        yield instance(terms, Compare("<=", Value(f, x), parabola(beta)), f"{about}.upper", x, y)
    elif fact.rule == "interpolation" and beta:
        excess = tree.squared(call("norm", minus(minus(gx, gy), Product((gamma, step)))))
        above = Product((tree.const(2), minus(beta, gamma), minus(Value(f, x), parabola(gamma))))
        yield instance(terms, Compare("<=", excess, above), f"{about}.interpolation", x, y)
    else:
        gradient = f"({terms.printer.gradient(f)}{' ω' * f.random})"
        yield instance(terms, Or((Compare("!=", x, y), Compare("==", gx, gy))), "Fact.congruence", gradient, x, y)


def definition_lemmas(terms: Terms, term: Node) -> Iterator[Instance]:
    match written_out(term):
        case tree.Call("abs", (x,)):
            opposite = tree.Negation(x)
            attained = Or((Compare("==", term, x), Compare("==", term, opposite)))
            extreme = And((Compare("<=", x, term), Compare("<=", opposite, term), attained))
            condition = And((extreme, Compare("<=", ZERO, term), Compare("==", tree.squared(term), tree.squared(x))))
            yield instance(terms, condition, "Fact.absolute", x)
        case tree.Call(name, options):
            bounds = And(tuple(Compare("<=" if name == "min" else ">=", term, option) for option in options))
            attained = Or(tuple(Compare("==", term, option) for option in options))
            yield Instance(bounds, lambda: _peeled(terms, term, f"{name}_bound", len(options) - 1, "Std.le_refl"))
            yield Instance(attained, lambda: _peeled(terms, term, f"{name}_attained", len(options) - 1, "Eq.refl"))
        case tree.Power(x, exponent) if power := algebraic_exponent(exponent):
            undone = Compare("==", tree.Power(term, tree.const(power.denominator)), x)
            condition = And((Compare("<=", ZERO, term), Or((Compare("<", x, ZERO), undone))))
            lemma = "square_root" if power.denominator == 2 else f"nth_root {power.denominator} (by decide)"
            yield instance(terms, condition, f"Fact.{lemma}", x)
        case tree.Piecewise() as piecewise:
            yield _piecewise_lemma(terms, piecewise)


def _piecewise_lemma(terms: Terms, term: tree.Piecewise) -> Instance:
    tests = term.conditions[: term.conditions.index(TRUE)] if TRUE in term.conditions else term.conditions
    nothing = tree.Origin() if term.sort is tree.Sort.VECTOR else ZERO
    *equations, otherwise = (Compare("==", term, value) for value in (*term.values, nothing)[: len(tests) + 1])
    branches = list(zip(tests, equations, strict=True))[::-1]
    condition: Node = otherwise
    for test, equation in branches:
        condition = Or((And((test, equation)), And((tree.negated(test), condition))))

    def formula() -> Ref:
        rest = terms(otherwise)
        for test, equation in branches:
            rest = terms.data("Formula.branch", terms(test), terms(equation), rest)
        return rest

    return Instance(condition, lambda: _peeled(terms, term, "piecewise", len(tests), "Eq.refl"), formula)


def _peeled(terms: Terms, term: Node, lemma: str, times: int, reflexivity: str) -> str:
    """A lemma applied once for each option but the last, starting from the term's relation to itself."""
    h = internal("h", 0)
    chain = f"Fact.{lemma} {h} fun {h} => " * times
    return f"have {h} := {reflexivity} ({terms.printer.opened(term)}); {chain}{h}"
