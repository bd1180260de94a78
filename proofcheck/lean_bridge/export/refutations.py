"""A certificate's refutations and derivations, rule by rule, as data for the Lean checker."""

from functools import reduce
from operator import mul

from proofcheck.language import tree
from proofcheck.language.tree import ONE, ZERO, Compare, Node, Or, Product, Sort, call, negated
from proofcheck.lean_bridge.export.context import Context, Place
from proofcheck.lean_bridge.export.equations import Derived, Equations
from proofcheck.lean_bridge.export.means import pieces_of
from proofcheck.lean_bridge.export.terms import Ref
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.trusted.polynomial import Polynomial


class Translator:
    def __init__(self, equations: Equations) -> None:
        self.equations, self.terms = equations, equations.terms
        self.data, self.spelling = self.terms.data, self.terms.spelling

    def refutation(self, refutation: rule.Refutation, context: Context) -> Ref:
        match refutation:
            case rule.Contradiction(derivation):
                derived = self._derived(derivation, context, {})
                return self.data("Refutation.absurd", self.equations.simplified(derived, context.depth))
            case rule.Cases(condition, branches):
                entry = context.entries[condition]
                return self._cases(rule.alternatives(entry.condition) or (), branches, entry.place, context)
            case rule.Lemma(condition, proof, rest):
                return self.lemma(condition, proof, rest, context, condition.random and context.is_general)

    def lemma(
        self, condition: Node, proof: rule.Refutation, rest: rule.Refutation, context: Context, general: bool
    ) -> Ref:
        return self.data(
            "Refutation.general" if general else "Refutation.lemma",
            self.terms(condition),
            self.refutation(proof, context.supposing(negated(condition))),
            self.refutation(rest, context.supposing(condition, general)),
        )

    def _cases(
        self, cases: tuple[Node, ...], branches: tuple[rule.Refutation, ...], place: Place, context: Context
    ) -> Ref:
        """The checker splits in two: the first case, and all the others."""
        if not cases:
            return self.data("Refutation.falsity", place.path(context.depth))
        if len(cases) == 1:
            return self.refutation(branches[0], context.knowing(cases[0], place, lasting=False))
        first = self.refutation(branches[0], context.supposing(cases[0]))
        deeper = Context(context.entries, context.depth + 1)
        others = self._cases(cases[1:], branches[1:], Place(deeper.depth, ""), deeper)
        return self.data("Refutation.cases", place.path(context.depth), first, others)

    def _derived(self, derivation: rule.Derivation, context: Context, done: dict[rule.Derivation, Derived]) -> Derived:
        if derivation not in done:
            parts = [self._derived(part, context, done) for part in rule.parts_of(derivation)]  # type: ignore[arg-type]
            done[derivation] = self._combine(derivation, parts, context)
        return done[derivation]

    def _combine(self, derivation: rule.Derivation, parts: list[Derived], context: Context) -> Derived:
        data, terms, spelling, equations, depth = self.data, self.terms, self.spelling, self.equations, context.depth
        refs, polynomials = [part.ref for part in parts], [part.polynomial for part in parts]
        match derivation:
            case rule.Given(condition):
                entry = context.entries[condition]
                return self._signed(entry.condition, "given", entry.place.path(depth))
            case rule.Square(base) if base.sort is Sort.VECTOR:
                return Derived(data("Derivation.normSq", terms(base)), spelling.scalar(call("dot", base, base)))
            case rule.Square(base):
                return Derived(data("Derivation.square", terms(base)), spelling.scalar(base) ** 2)
            case rule.Length(v):
                fact = Compare("<=", ZERO, call("norm", v))
                return self._signed(fact, "given", equations.fact(fact, "InnerProductSpace.norm_nonneg", (v,), depth))
            case rule.CauchySchwarz(u, v):
                fact = Compare("<=", call("dot", u, v), Product((call("norm", u), call("norm", v))))
                path = equations.fact(fact, "Proofcheck.inner_le_norm_mul_norm", (u, v), depth)
                return self._signed(fact, "given", path)
            case rule.Multiplied():
                ref = data.chain("Derivation.mul", refs) if refs else data("Derivation.one")
                return Derived(ref, reduce(mul, polynomials, Polynomial.constant(1)))
            case rule.Added(weights):
                scaled = [
                    ref if weight == 1 else data("Derivation.scale", terms.number(tree.Const(weight)), ref)
                    for weight, ref in zip(weights, refs, strict=True)
                ]
                total = Polynomial.sum(map(mul, map(Polynomial.constant, weights), polynomials))
                return Derived(equations.total(scaled), total)
            case rule.Multiple(multiplier):
                ref = data("Derivation.multiple", terms(multiplier), refs[0])
                return Derived(ref, spelling.scalar(multiplier) * polynomials[0])
            case rule.Cancelled(q):
                cancels = Compare("==", Product((q, tree.Quotient(ONE, q))), ONE)
                path = equations.fact(Or((Compare("<=", q, ZERO), cancels)), "Fact.cancel", (q,), depth)
                return self._signed(cancels, "resolve", path, equations.respelled(parts[0], spelling.scalar(q), depth))
            case rule.Orthogonal(v, other):
                vanishes = equations.respelled(parts[0], -spelling.scalar(call("dot", v, v)), depth)
                ref = data("Derivation.orthogonal", terms(v), terms(other), vanishes)
                return Derived(ref, spelling.scalar(call("dot", v, other)))
            case rule.Averaged():
                return equations.averaged(
                    parts[0], pieces_of(equations.lifting, spelling.scalar_tree(polynomials[0])), depth
                )

    def _signed(self, comparison: Node, step: str, *arguments: Ref | int) -> Derived:
        assert isinstance(comparison, Compare)
        return Derived(self.data(f"Derivation.{step}", *arguments), self.spelling.comparison(comparison)[0])
