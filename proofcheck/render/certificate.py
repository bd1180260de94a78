"""A certificate as a derivation that a person can follow."""

from collections import Counter
from fractions import Fraction

from proofcheck.language import tree
from proofcheck.language.tree import Node, conjuncts, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.sequent import Fact
from proofcheck.proofs.statements import cancels, statement
from proofcheck.render.document import Code, Document, Inline, Items, Paragraph, listed

_MOST_TERMS = 40
_RULES = {
    "lower": "convexity of ",
    "upper": "smoothness of ",
    "interpolation": "the interpolation inequality of ",
    "congruence": "equal gradients of ",
}
Words = list[Inline]


def fact_words(fact: Fact) -> Words:
    """How to refer to a fact."""
    if fact.kind == "premise":
        return [Code(fact.name)]
    if fact.kind == "defined":
        return ["that ", Code(fact.name), " is defined"]
    if fact.rule in _RULES:
        return [_RULES[fact.rule], tree.scalar(fact.name), " at ", tree.Row(fact.about)]
    if fact.kind == "definition":
        return ["the meaning of ", fact.about[0]]
    return ["a property of exp and log"] if fact.kind == "exponential" else [fact.condition]


def certificate_blocks(certificate: rule.Certificate) -> Document:
    """The refutation of the claim's opposite. That the claim is defined gets one line."""
    facts = certificate.sequent.facts
    teller = _Teller({part: fact for fact in reversed(facts) for part in conjuncts(fact.condition)})
    *definedness, refutation = certificate.refutations
    blocks: Document = []
    if definedness:
        reasons = teller.sources(set().union(*map(rule.relied_on, definedness)))
        blocks.append(Paragraph(["The claim is defined", *([", by ", *reasons] if reasons else []), "."]))
    claim = certificate.sequent.claim
    if claim is not tree.FALSE:
        teller.local |= dict.fromkeys(conjuncts(negated(claim)), "the supposition")
        blocks.append(Paragraph(["Suppose instead that ", negated(claim), "."]))
    return blocks + teller.refutation(refutation, "")


class _Teller:
    def __init__(self, facts: dict[Node, Fact]) -> None:
        self.facts = facts
        self.local: dict[Node, str] = {}  # what to call suppositions and lemmas
        self.lemmas = 0

    def refutation(self, refutation: rule.Refutation, case: str) -> Document:
        match refutation:
            case rule.Lemma(condition, proof, rest, squares):
                if squares:
                    opening: Words = ["Squaring both sides of ", *self.condition(squares), " gives "]
                else:
                    reasons = self.sources(rule.relied_on(proof) - set(conjuncts(negated(condition))))
                    opening = ["From ", *reasons, " follows "] if reasons else ["Always "]
                self.lemmas += 1
                self.local[condition] = f"({self.lemmas})"
                return [Paragraph([*opening, condition, f". ({self.lemmas})"]), *self.refutation(rest, case)]
            case rule.Cases(condition, branches):
                blocks: Document = []
                for number, pair in enumerate(zip(rule.alternatives(condition) or (), branches, strict=True), 1):
                    blocks += self.case(f"{case}{number}", *pair)
                return blocks
        return self.contradiction(refutation.derivation)

    def case(self, label: str, condition: Node, branch: rule.Refutation) -> Document:
        opening: Words = [f"Case {label}: ", condition, "."]
        others = rule.relied_on(branch) - set(conjuncts(condition))
        if (
            isinstance(branch, rule.Contradiction)
            and len(_terms(Fraction(1), branch.derivation)) == 2 == len(others) + 1
        ):
            (other,) = others
            return [Paragraph([*opening, " This contradicts ", *self.condition(other), "."])]
        return [Paragraph(opening), *self.refutation(branch, f"{label}.")]

    def contradiction(self, derivation: rule.Derivation) -> Document:
        terms = _terms(Fraction(1), derivation)
        lines = [[*self.words(term), ": ", statement(term)] for term in terms[:_MOST_TERMS]]
        if len(lines) == 1:
            return [Paragraph(["This is impossible, by ", *lines[0], "."])]
        more = [[f"and {len(terms) - _MOST_TERMS} more"]] if len(terms) > _MOST_TERMS else []
        opening = "Add these two:" if len(terms) == 2 else f"Add these {len(terms)}:"
        return [
            Paragraph(opening),
            Items([*lines, *more]),
            Paragraph("Every unknown cancels, and what is left is false."),
        ]

    def words(self, derivation: rule.Derivation) -> Words:
        match derivation:
            case rule.Given(condition):
                return self.condition(condition)
            case rule.Square():
                return ["a square"]
            case rule.Length():
                return [statement(derivation).left]
            case rule.CauchySchwarz(u, v):
                return ["Cauchy–Schwarz on ", u, " and ", v.operand if isinstance(v, tree.Negation) else v]
            case rule.Averaged(pointwise):
                return ["the mean of ", *self.words(pointwise)]
            case rule.Multiple(multiplier, zero):
                return [*self.words(zero), " times ", multiplier]
            case rule.Orthogonal(_, other, vanishes):
                return [*self.words(vanishes), ", dotted with ", other]
            case rule.Added() if len(terms := _terms(Fraction(1), derivation)) > 1:
                return ["(", *listed(map(self.words, terms), " plus "), ")"]
        return self.product(derivation)

    def product(self, derivation: rule.Derivation) -> Words:
        """The named factors by name, and all the plain positive quantities as one multiplier."""
        weight, factors = _factors(derivation)
        if not factors:
            return [tree.Const(weight)]
        plain = [factor for factor in factors if self.is_plain(factor)]
        named = [factor for factor in factors if factor not in plain] or plain[:1]
        plain = plain[1:] if named[0] in plain else plain
        counts = Counter(tuple(self.words(factor)) for factor in named)
        parts = [
            [*words, *([" squared"] if n == 2 else [f" to the power {n}"] * (n > 2))] for words, n in counts.items()
        ]
        multiplier = tree.times(tree.Const(weight), statement(rule.Multiplied(tuple(plain))).left)
        parts += [[multiplier]] if multiplier is not tree.ONE else []
        return [piece for index, part in enumerate(parts) for piece in ([" times "] * bool(index) + part)]

    def is_plain(self, factor: rule.Derivation) -> bool:
        if isinstance(factor, rule.Given):
            fact = self.facts.get(factor.condition)
            return fact is not None and fact.kind == "scalar"
        if isinstance(factor, rule.Added):
            return all(self.is_plain(part) for term in factor.terms for part in _factors(term)[1])
        return isinstance(factor, rule.Length) or (isinstance(factor, rule.Square) and not factor.base.children)

    def condition(self, condition: Node) -> Words:
        if condition in self.facts:
            return fact_words(self.facts[condition])
        return [self.local.get(condition, condition)]

    def sources(self, conditions: set[Node]) -> Words:
        known = [condition for condition in (*self.facts, *self.local) if condition in conditions]
        return listed(map(list, dict.fromkeys(tuple(self.condition(condition)) for condition in known)))


def _terms(weight: Fraction, derivation: rule.Derivation) -> list[rule.Derivation]:
    """The top-level summands, each with its weight inside it."""
    if isinstance(derivation, rule.Added):
        pairs = zip(derivation.weights, derivation.terms, strict=True)
        return [part for own, term in pairs if not cancels(term) for part in _terms(weight * own, term)]
    return [derivation if weight == 1 else rule.Added((weight,), (derivation,))]


def _factors(derivation: rule.Derivation) -> tuple[Fraction, list[rule.Derivation]]:
    if isinstance(derivation, rule.Added):
        kept = [pair for pair in zip(derivation.weights, derivation.terms, strict=True) if not cancels(pair[1])]
        if len(kept) == 1:
            weight, factors = _factors(kept[0][1])
            return weight * kept[0][0], factors
    if not isinstance(derivation, rule.Multiplied):
        return Fraction(1), [derivation]
    weight, factors = Fraction(1), []
    for own, parts in map(_factors, derivation.factors):
        weight *= own
        factors += parts
    return weight, factors
