"""Rows: derivations with their polynomials. Each operation here mirrors one rule of the kernel."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.tree import Node
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.trusted.lifting import ONE, Lifting
from proofcheck.proofs.trusted.polynomial import Polynomial, as_fraction, content

_MOST_CLEARINGS = 12


@dataclass(frozen=True, eq=False)
class Row:
    """polynomial > 0, polynomial >= 0 or polynomial == 0."""

    polynomial: Polynomial
    relation: str
    derivation: rule.Derivation
    always: bool = True  # for every sample
    focus: bool = False  # comes from what is being refuted

    @cached_property
    def sources(self) -> set[Node]:
        return rule.relied_on(self.derivation)

    @cached_property
    def shape(self) -> frozenset[object]:
        return shape(self.polynomial)


def shape(polynomial: Polynomial) -> frozenset[object]:
    """Equal for positive multiples of one polynomial."""
    scale = content(polynomial.values())
    return frozenset((monomial, int((coefficient / scale).p)) for monomial, coefficient in polynomial.items())


def _from(parts: Sequence[Row], polynomial: Polynomial, relation: str, derivation: rule.Derivation) -> Row:
    return Row(polynomial, relation, derivation, all(p.always for p in parts), any(p.focus for p in parts))


def added(terms: Iterable[tuple[fmpq | int, Row]]) -> Row:
    pairs = list(terms)
    weights, rows = [weight for weight, _ in pairs], [row for _, row in pairs]
    if weights == [1]:
        return rows[0]
    relation = next(relation for relation in (">", ">=", "==") if any(row.relation == relation for row in rows))
    total = Polynomial.sum(row.polynomial.scaled(weight) for weight, row in zip(weights, rows, strict=True))
    derivation = rule.Added(tuple(as_fraction(fmpq(w)) for w in weights), tuple(row.derivation for row in rows))
    return _from(rows, total, relation, derivation)


class Rows:
    """Makes rows over one lifting."""

    def __init__(self) -> None:
        self.lifting = Lifting()

    def given(self, condition: tree.Compare, always: bool = True, focus: bool = False) -> Row:
        return Row(*self.lifting.comparison(condition), rule.Given(condition), always, focus)

    def square(self, base: Node) -> Row:
        size = base if base.sort is tree.Sort.SCALAR else tree.call("norm", base)
        return Row(self.lifting.scalar(tree.squared(size)), ">=", rule.Square(base))

    def length(self, norm: int) -> Row:
        return Row(Polynomial.monomial(norm), ">=", rule.Length(self.lifting.atoms[norm].children[0]))

    def cauchy_schwarz(self, u: Node, v: Node) -> list[Row]:
        """On u and v, and on u and -v."""
        lifting = self.lifting
        left, right = lifting.vector(u), lifting.vector(v)
        lengths, inner = lifting.product([lifting.norm(left), lifting.norm(right)]), lifting.dot(left, right)
        return [
            Row(lengths - inner, ">=", rule.CauchySchwarz(u, v)),
            Row(lengths + inner, ">=", rule.CauchySchwarz(u, tree.Negation(v))),
        ]

    def multiplied(self, factors: Sequence[Row]) -> Row:
        if len(factors) == 1:
            return factors[0]
        relation = next((r for r in ("==", ">=") if any(factor.relation == r for factor in factors)), ">")
        product = self.lifting.product(factor.polynomial for factor in factors)
        return _from(factors, product, relation, rule.Multiplied(tuple(factor.derivation for factor in factors)))

    def multiple(self, multiplier: Polynomial, zero: Row) -> Row:
        if multiplier == ONE:
            return zero
        derivation = rule.Multiple(self.lifting.scalar_tree(multiplier), zero.derivation)
        return _from([zero], self.lifting.product([multiplier, zero.polynomial]), "==", derivation)

    def orthogonal(self, vector: Node, other: Node, vanishes: Row) -> Row:
        inner = self.lifting.scalar(tree.call("dot", vector, other))
        return _from([vanishes], inner, "==", rule.Orthogonal(vector, other, vanishes.derivation))

    def merged_multiples(self, multiples: Sequence[tuple[Polynomial, Row]]) -> Row:
        """The sum of multiples of one equation, or of inner products with one zero vector."""
        first = multiples[0][1]
        if not isinstance(first.derivation, rule.Orthogonal):
            return self.multiple(Polynomial.sum(multiplier for multiplier, _ in multiples), first)
        lifting, vector = self.lifting, first.derivation.vector
        parts = (
            (m, lifting.vector(row.derivation.other))
            for m, row in multiples
            if isinstance(row.derivation, rule.Orthogonal)
        )
        other = lifting.vector_tree(lifting.combine(parts))
        inner = lifting.scalar(tree.call("dot", vector, other))
        return replace(first, polynomial=inner, derivation=replace(first.derivation, other=other))

    def averaged(self, row: Row) -> Row:
        return _from([row], self.lifting.mean(row.polynomial), row.relation, rule.Averaged(row.derivation))

    def cancelled(self, reciprocal: int, positive: Row) -> Row:
        """q·(1/q) - 1 == 0, given that q or -q is positive."""
        unit = self.lifting.reciprocals[reciprocal] * Polynomial.monomial(reciprocal)
        derivation = rule.Cancelled(self.lifting.scalar_tree(positive.polynomial), positive.derivation)
        return _from([positive], unit - ONE, "==", derivation)

    def cleared(self, row: Row, signs: Mapping[int, Row]) -> Row:
        """The row multiplied through by its denominators. `signs` shows, for each 1/q, that q or -q is positive."""
        for _ in range(_MOST_CLEARINGS if signs else 0):
            reciprocal = max(row.polynomial.variables & signs.keys(), default=None)
            if reciprocal is None:
                break
            power = max(monomial.count(reciprocal) for monomial in row.polynomial)
            positive, q = signs[reciprocal], self.lifting.reciprocals[reciprocal]
            unit, parts = q * Polynomial.monomial(reciprocal), []
            for monomial, coefficient in row.polynomial.items():
                own = monomial.count(reciprocal)
                rest = Polynomial({tuple(x for x in monomial if x != reciprocal): coefficient})
                parts += [rest * q ** (power - own) * unit**j for j in range(own)]
            multiplier = Polynomial.sum(parts).scaled(-1 if positive.polynomial == q or power % 2 == 0 else 1)
            cancelling = self.multiple(self.lifting.reduce(multiplier), self.cancelled(reciprocal, positive))
            row = added([(1, self.multiplied([row, *[positive] * power])), (1, cancelling)])
        return row

    def difference_of_squares(self, row: Row, below: Sequence[Row]) -> Row:
        """(A - B)(A + B), from A - B and rows that add up to B."""
        return self.multiplied([row, added([(1, row), *((2, part) for part in below)])])

    def is_root(self, variable: int) -> bool:
        atom = self.lifting.atoms[variable]
        return variable in self.lifting.norms or (
            isinstance(atom, tree.Power) and isinstance(atom.exponent, tree.Const)
        )

    def has_root(self, polynomial: Polynomial) -> bool:
        return any(map(self.is_root, polynomial.variables))

    def is_random(self, row: Row) -> bool:
        return any(self.lifting.atoms[variable].random for variable in row.polynomial.variables)

    def has_vectors(self, polynomial: Polynomial) -> bool:
        lifting = self.lifting
        return any(x in lifting.inner_products or x in lifting.norms for x in polynomial.variables)
