"""Refutations by logic alone: split on each `or` until two comparisons are plainly opposite."""

from fractions import Fraction
from itertools import product

from proofcheck.language.tree import SIGNS, And, Compare, Node, conjuncts, const, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.trusted.lifting import Lifting
from proofcheck.proofs.trusted.polynomial import Polynomial


class Tableau:
    def __init__(self, lifting: Lifting) -> None:
        self.lifting = lifting
        self._comparisons: dict[Compare, tuple[Polynomial, str]] = {}

    def refute(self, conditions: list[Node]) -> rule.Refutation | None:
        """Of the splits that leave the fewest cases open, the earliest is tried."""
        parts = dict.fromkeys(part for condition in conditions for part in conjuncts(condition))
        splits = {part: cases for part in parts if (cases := rule.alternatives(part)) is not None}
        known = [part for part in parts if isinstance(part, Compare) and part not in splits]
        for comparison in known:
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

    def _is_open(self, case: Node, parts: dict[Node, None], known: list[Compare]) -> bool:
        if negated(case) in parts:
            return False
        if isinstance(case, And):
            return all(self._is_open(part, parts, known) for part in case.parts)
        if (cases := rule.alternatives(case)) is not None:
            return any(self._is_open(other, parts, known) for other in cases)
        return isinstance(case, Compare) and not self._clash(case, known)

    def _clash(self, comparison: Compare, known: list[Compare]) -> rule.Derivation | None:
        polynomial, relation = self.lifted(comparison)
        given = rule.Given(comparison)
        if polynomial.is_constant:
            value = polynomial.get((), 0)
            return None if (value > 0) - (value < 0) in SIGNS[relation] else given
        for other in known:
            theirs, their_relation = self.lifted(other)
            relations = {relation, their_relation}
            for mine, sign in product(
                (1, -1) if relation == "==" else (1,), (1, -1) if their_relation == "==" else (1,)
            ):
                total = polynomial.scaled(mine) + theirs.scaled(sign)
                if total.is_constant and (total.get((), 0) < 0 or (not total and ">" in relations)):
                    return rule.Added((Fraction(1), Fraction(1)), (_signed(comparison, mine), _signed(other, sign)))
        return None

    def lifted(self, comparison: Compare) -> tuple[Polynomial, str]:
        if comparison not in self._comparisons:
            self._comparisons[comparison] = self.lifting.comparison(comparison)
        return self._comparisons[comparison]


def _signed(comparison: Compare, sign: int) -> rule.Derivation:
    return rule.Given(comparison) if sign > 0 else rule.Multiple(const(-1), rule.Given(comparison))
