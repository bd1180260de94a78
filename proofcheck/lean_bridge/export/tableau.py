"""Refutations by logic alone: split on each `or` until two comparisons are plainly opposite."""

from fractions import Fraction

from proofcheck.language.tree import SIGNS, And, Compare, Node, conjuncts, const, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.trusted.lifting import Lifting

Meaning = tuple[frozenset[object], str]


class Tableau:
    def __init__(self, lifting: Lifting) -> None:
        self.lifting = lifting

    def meaning(self, comparison: Compare, sign: int = 1) -> Meaning:
        """Equal for comparisons that lift alike."""
        polynomial, relation = self.lifting.comparison(comparison)
        return frozenset(polynomial.scaled(sign).items()), relation

    def refute(self, conditions: list[Node]) -> rule.Refutation | None:
        """Of the splits that leave the fewest cases open, the earliest is tried."""
        parts = dict.fromkeys(part for condition in conditions for part in conjuncts(condition))
        splits = {part: cases for part in parts if (cases := rule.alternatives(part)) is not None}
        known = {self.meaning(part): part for part in parts if isinstance(part, Compare) and part not in splits}
        for comparison in known.values():
            if derivation := self._clash(comparison, known):
                return rule.Contradiction(derivation)
        if opposed := next((split for split in splits if set(conjuncts(negated(split))) <= parts.keys()), None):
            chosen, others = opposed, conjuncts(negated(opposed))
        elif splits:
            chosen = min(splits, key=lambda split: sum(self._is_open(case, parts, known) for case in splits[split]))
            others = [part for part in parts if part is not chosen]
        else:
            return None
        branches = []
        for case in splits[chosen]:
            branch = self.refute([case, *others])
            if branch is None or not rule.relied_on(branch) & set(conjuncts(case)):
                return branch
            branches.append(branch)
        return rule.Cases(chosen, tuple(branches))

    def _is_open(self, case: Node, parts: dict[Node, None], known: dict[Meaning, Compare]) -> bool:
        if negated(case) in parts:
            return False
        if isinstance(case, And):
            return all(self._is_open(part, parts, known) for part in case.parts)
        if (cases := rule.alternatives(case)) is not None:
            return any(self._is_open(other, parts, known) for other in cases)
        return isinstance(case, Compare) and not self._clash(case, known)

    def _clash(self, comparison: Compare, known: dict[Meaning, Compare]) -> rule.Derivation | None:
        polynomial, relation = self.lifting.comparison(comparison)
        given = rule.Given(comparison)
        if polynomial.is_constant:
            value = polynomial.get((), 0)
            return None if (value > 0) - (value < 0) in SIGNS[relation] else given
        same, opposite = self.meaning(comparison)[0], self.meaning(comparison, -1)[0]
        ones = (Fraction(1), Fraction(1))
        for other in (">", ">=", "==") if relation == ">" else (">",):
            if (opposite, other) in known:
                return rule.Added(ones, (given, rule.Given(known[opposite, other])))
        if {relation, other := "==" if relation == ">" else ">"} == {">", "=="} and (same, other) in known:
            strict, equation = given, rule.Given(known[same, other])
            if relation == "==":
                strict, equation = equation, strict
            return rule.Added(ones, (strict, rule.Multiple(const(-1), equation)))
        return None
