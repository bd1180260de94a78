"""Lemmas about signs, which let a certificate clear a denominator or square both sides."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from proofcheck.language import tree
from proofcheck.language.tree import Compare, Node
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.finders.combining import Combiner, Effort
from proofcheck.proofs.finders.rows import Row, Rows, added, shape
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial, content
from proofcheck.solvers.deadline import Deadline


class Lemmas:
    """The rows in force, and the lemmas shown from them. `always` says whether those hold for every sample."""

    def __init__(self, make: Rows, rows: list[Row], always: bool, deadline: Deadline) -> None:
        self.make, self.lifting, self.rows, self.always, self.deadline = make, make.lifting, rows, always, deadline
        self._shown: list[tuple[Compare, Row, Compare | None]] = []
        self.signs: dict[int, Row] = {}  # for each 1/q, that q or -q is positive
        for reciprocal in self._reciprocals():
            if row := self.sign(self.lifting.reciprocals[reciprocal], ">"):
                self.signs[reciprocal] = row

    def _reciprocals(self) -> list[int]:
        """Those that the rows hold, in norms, means and other reciprocals too; inner ones first."""
        lifting = self.lifting
        atoms = tree.walk(*(lifting.atoms[x] for row in self.rows for x in row.polynomial.variables))
        return sorted(lifting.reciprocals.keys() & {lifting.variable(a) for a in atoms if isinstance(a, tree.Quotient)})

    def opposite(self, condition: Compare) -> Row:
        opposite = Compare(tree.OPPOSITE[condition.relation], condition.left, condition.right)
        return self.make.given(opposite, not condition.random, focus=True)

    def add(self, condition: Compare, contradiction: Row, focus: bool = False, squares: Compare | None = None) -> Row:
        """Record a lemma, given a contradiction that follows from its opposite."""
        self._shown.append((condition, contradiction, squares))
        self.rows.append(self.make.given(condition, self.always or not condition.random, focus))
        return self.rows[-1]

    def around(self, refutation: rule.Refutation) -> rule.Refutation:
        """The refutation, preceded by the lemmas that it needs."""
        for condition, proof, squares in reversed(self._shown):
            if condition in rule.relied_on(refutation):
                refutation = rule.Lemma(condition, rule.Contradiction(proof.derivation), refutation, squares)
        return refutation

    def sign(self, polynomial: Polynomial, relation: str) -> Row | None:
        """A row that shows the polynomial, or else its negative, to be positive (">") or nonnegative (">=")."""
        for candidate in (polynomial, -polynomial):
            if (row := self.evident(candidate)) and row.relation in (">", relation):
                return row
        has_vectors = self.make.has_vectors(polynomial)
        rows = [row for row in self.rows if has_vectors or not self.make.has_vectors(row.polynomial)]
        conditions = [Compare(relation, self.lifting.scalar_tree(p), tree.ZERO) for p in (polynomial, -polynomial)]
        combiners = {condition: self._against(condition, rows, ()) for condition in conditions}
        for effort in (Effort.GLANCE,) if has_vectors else (Effort.GLANCE, Effort.QUICK):
            for condition, combiner in combiners.items():
                if proof := combiner.contradiction(effort, self.deadline):
                    return self.add(condition, proof)
        return None

    def try_from_equations(self, condition: Compare, equations: Sequence[Node]) -> None:
        rows = [row for row in self.rows if row.relation == "=="]
        if proof := self._against(condition, rows, equations).contradiction(Effort.GLANCE, self.deadline):
            self.add(condition, proof)

    def _against(self, condition: Compare, rows: list[Row], hints: Sequence[Node]) -> Combiner:
        supposed = [opposite := self.opposite(condition)]
        if self.make.has_root(opposite.polynomial):
            below = self.evident(opposite.polynomial.negative_part())
            supposed.append(self.make.difference_of_squares(opposite, [below] if below else []))
        rows = [*(replace(row, focus=False) for row in rows), *supposed]
        return Combiner(self.make, rows, list(tree.walk(condition, *hints)), self.signs)

    def evident(self, polynomial: Polynomial) -> Row | None:
        """A sign that is given, or that each term shows by itself."""
        given = {row.shape: row for row in sorted(self.rows, key=lambda r: r.relation == ">") if row.relation != "=="}
        if polynomial and (row := given.get(shape(polynomial))):
            return added([(content(polynomial.values()) / content(row.polynomial.values()), row)])
        terms = []
        for monomial, coefficient in polynomial.items():
            factors = self._nonnegative_factors(monomial, given)
            if coefficient < 0 or factors is None:
                return None
            term = self.make.multiplied(factors)
            terms.append((coefficient / term.polynomial[monomial], term))
        return added(terms) if terms else None

    def _nonnegative_factors(self, monomial: Monomial, given: Mapping[frozenset[object], Row]) -> list[Row] | None:
        lifting, factors = self.lifting, []
        for x in dict.fromkeys(monomial):
            power, (u, v) = monomial.count(x), lifting.inner_products.get(x, (0, 1))
            if row := given.get(shape(Polynomial.monomial(x))):
                factors += [row] * power
            elif x in lifting.norms or u == v:
                factors += [self.make.length(x) if x in lifting.norms else self.make.square(lifting.atoms[u])] * power
            elif power % 2 == 0:
                factors += [self.make.square(lifting.atoms[x])] * (power // 2)
            else:
                return None
        return factors
