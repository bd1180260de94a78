"""A step's hypotheses as a cone: forms that are nonnegative, each with the derivation that says so.

The constant 1 counts as one more positive unknown, so every form is homogeneous and solutions can be scaled.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.notation import pretty
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Compare, Node, Sort, conjuncts
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.sequent import Fact, Sequent
from proofcheck.proofs.tighten.forms import Form, OutOfScope, Reader, advice
from proofcheck.proofs.trusted.facts import standing_facts
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial, as_fraction

MOST_ROWS = 4_000
MOST_VECTORS = 150
_FEWEST_TO_THIN = 40
_WORTH_TRYING = 0.75  # the share of the facts that are left
_UNIT = rule.Multiplied(())


@dataclass(frozen=True, eq=False)
class Row:
    form: Form
    derivation: rule.Derivation | None  # None if the kernel sees that the form is 0
    strict: bool = False
    tangent: object = None  # for a function's inequality, the function and the point of its tangent


class Program:
    def __init__(self) -> None:
        self.reader = Reader()
        self.rows: list[Row] = []
        self.zeros: dict[int, rule.Derivation] = {}  # vectors that vanish, each with a derivation of -‖v‖² ≥ 0
        self.lemmas: list[tuple[Node, rule.Refutation]] = []  # in order, each with a refutation of its opposite
        self.congruences: list[Fact] = []
        self._defined: set[int] = set()  # the min, max, abs, norms and 1 whose own rows are there

    def assume_all(self, proof: Proof, sequent: Sequent) -> None:
        """With the conditions on unrelated scalars, since a witness has to meet them too."""
        facts = [fact for fact in sequent.facts if fact.kind != "definition"]
        stated = {fact.condition for fact in facts}
        facts += [fact for fact in standing_facts(proof) if fact.condition not in stated]
        if any(node.random for node in (sequent.claim, *stated)):
            raise OutOfScope("it has random names. State it for their means, as vectors and scalars of their own.")
        plain = {
            function.symbol.name
            for function in proof.functions
            if function.smooth is None or rational_value(function.smooth) == rational_value(function.strongly_convex)
        }
        for fact in facts:
            if fact.rule == "congruence":
                self.congruences.append(fact)
            elif fact.rule not in ("lower", "upper") or fact.name in plain:  # or else interpolation implies them
                try:
                    for condition in conjuncts(fact.condition):
                        self.assume(condition, (fact.name, fact.about[1]) if fact.about else None)
                except OutOfScope as error:
                    raise OutOfScope(error.args[0], fact) from None

    def assume(self, condition: Node, tangent: object = None) -> None:
        """A `!=` gives no row unless it is between vectors. Only the witness checker looks at it."""
        if not isinstance(condition, Compare):
            raise OutOfScope("it has an `or`. Treat each case in a file of its own.")
        if condition.left.sort is Sort.VECTOR:
            difference = self.reader.vector(tree.minus(condition.left, condition.right))
            if condition.relation == "==":
                self.zeros[difference] = rule.Given(condition)
            else:
                self.add(Row(Polynomial.monomial(difference, difference), rule.Given(condition), True))
        elif condition.relation != "!=":
            polynomial, derivation = self.signed(condition)
            self.add(Row(self.form(polynomial), derivation, "=" not in condition.relation, tangent))
            if condition.relation == "==":
                self.add(Row(self.form(-polynomial), rule.Multiple(tree.const(-1), derivation)))

    def without(self, rows: Collection[Row]) -> "Program":
        """A program with fewer rows, which learns its own zeros."""
        other = copy(self)
        other.rows = [row for row in self.rows if row not in rows]
        other.zeros, other.lemmas, other.congruences = dict(self.zeros), list(self.lemmas), list(self.congruences)
        return other

    def add(self, row: Row) -> None:
        if row.form or row.strict:
            self.rows.append(row)

    def signed(self, condition: Compare, square: bool | None = None) -> tuple[Polynomial, rule.Derivation]:
        """The larger side minus the smaller. Between sums of norms, p ≥ q becomes (p - q)(p + q) ≥ 0."""
        sides = (condition.right, condition.left) if "<" in condition.relation else (condition.left, condition.right)
        polynomial, given = self.reader.difference(*sides), rule.Given(condition)
        if not (self.is_lengths(polynomial) if square is None else square):
            return polynomial, given
        smaller = Polynomial({monomial: -weight for monomial, weight in polynomial.items() if weight < 0})
        weights = (Fraction(1), *(2 * as_fraction(weight) for weight in smaller.values()))
        total = rule.Added(weights, (given, *(self._length(monomial) for monomial in smaller)))
        return self.reader.product(polynomial, polynomial + smaller.scaled(2)), rule.Multiplied((given, total))

    def is_lengths(self, polynomial: Polynomial) -> bool:
        """Whether it is a combination of norms, and perhaps of 1."""
        return any(polynomial) and all(len(m) < 2 and set(m) <= self.reader.norms.keys() for m in polynomial)

    def _length(self, monomial: Monomial) -> rule.Derivation:
        return rule.Length(self.reader.nodes[self.reader.norms[monomial[0]]]) if monomial else _UNIT

    def form(self, polynomial: Polynomial) -> Form:
        """A form that can be as large as the polynomial and no larger. So its concave parts must count positively."""
        reader, terms = self.reader, []
        for monomial, weight in polynomial.items():
            if reader.is_unknown(monomial):
                self._define(monomial, weight)
            elif not reader.is_product(monomial):
                monomial = self._norms_as_product(monomial, weight)
            terms.append((monomial, weight))
        return Polynomial(terms)

    def _define(self, monomial: Monomial, weight: fmpq) -> None:
        number = monomial[0] if monomial else -1
        node = self.reader.nodes[number] if monomial else tree.ONE
        if isinstance(node, tree.Call) and (node.function == "min") != (weight > 0):
            raise OutOfScope(f"{pretty(node)} splits it into cases. Treat each case in a step of its own.")
        if number in self._defined:
            return
        self._defined.add(number)
        if not monomial:
            self.add(Row(Polynomial.constant(1), _UNIT, True))
        elif isinstance(node, tree.Call):
            options = (*node.arguments, tree.Negation(node.arguments[0])) if node.function == "abs" else node.arguments
            for option in options:
                sign, relation = (1, "<=") if node.function == "min" else (-1, ">=")
                form = self.form(self.reader.scalar(option).scaled(sign)) - Polynomial({monomial: fmpq(sign)})
                self.add(Row(form, rule.Given(Compare(relation, node, option))))

    def _norms_as_product(self, monomial: Monomial, weight: fmpq) -> Monomial:
        """‖u‖ or ‖u‖‖v‖, as the inner product of two vectors that have the lengths of these factors."""
        reader = self.reader
        factors = [reader.nodes[number] for number in monomial]
        if len(monomial) > 2 or not set(monomial) <= reader.norms.keys():
            scalars = [factor for factor in factors if factor.sort is Sort.SCALAR] or factors
            raise OutOfScope(f"it has a product of unknowns, one of them {pretty(scalars[0])}. {advice(*scalars)}")
        if weight < 0:
            mend = "Square it, or compare one norm with one other norm or with a number."
            raise OutOfScope(f"it has {pretty(tree.times(*factors))} where only a squared norm can stand. {mend}")
        lines = []
        for number in (*monomial, None)[:2]:
            lines.append(line := reader.as_vector(tree.ONE if number is None else reader.nodes[number]))
            if line not in self._defined:
                self._defined.add(line)
                square = Polynomial.constant(1) if number is None else Polynomial.monomial(*[reader.norms[number]] * 2)
                self.add(Row(self.form(square) - Polynomial.monomial(line, line), None))
        return tuple(sorted(lines))


def check_size(premises: Mapping[str, Node], claim: Node) -> None:
    """Before any facts are made, since their number grows with the square of a function's points."""
    nodes = list(tree.walk(claim, *premises.values()))
    points = {(node.function, node.point) for node in nodes if isinstance(node, tree.Value | tree.Gradient)}
    vectors = len(points) + sum(isinstance(node, tree.Name) and node.sort is Sort.VECTOR for node in nodes)
    rows = len(premises) + sum(count * (count - 1) for count in Counter(function for function, _ in points).values())
    if rows > MOST_ROWS or vectors > MOST_VECTORS:
        limit = f"{MOST_VECTORS} vectors and gradients, or {MOST_ROWS:,} inequalities"
        raise OutOfScope(f"the step has more than {limit}, which is the limit. Use fewer rounds.")


def between_neighbours(sequent: Sequent) -> Sequent | None:
    """With a function's facts only between consecutive points, and with the points that the claim subtracts, as in
    f(x) - f(best). Most proofs need no more. None if that leaves out few."""
    if len(sequent.facts) < _FEWEST_TO_THIN:
        return None
    claimed = [node.operand for node in tree.walk(sequent.claim) if isinstance(node, tree.Negation)]
    defined = set(tree.walk(*(node for node in tree.walk(sequent.claim) if isinstance(node, tree.Abbreviation))))
    anchors = {node.point if isinstance(node, tree.Value) else node for node in claimed if node not in defined}
    order: dict[str, dict[Node, int]] = {}
    for fact in sequent.facts:
        if fact.rule == "lower" and fact.about[0] not in anchors:
            points = order.setdefault(fact.name, {})
            points.setdefault(fact.about[0], len(points))

    def is_near(fact: Fact) -> bool:
        if fact.kind != "function" or not fact.about or not anchors.isdisjoint(fact.about):
            return True
        points = order[fact.name]
        return abs(points[fact.about[0]] - points[fact.about[1]]) in (1, len(points) - 1)

    near = tuple(filter(is_near, sequent.facts))
    return Sequent(near, sequent.claim) if len(near) <= _WORTH_TRYING * len(sequent.facts) else None
