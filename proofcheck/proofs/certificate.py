"""Certificates: proofs by contradiction, written with trees, that a few lines of exact arithmetic can check.

A derivation shows that some quantity is positive, nonnegative or zero. A refutation shows that the conditions in
force cannot all hold. Conditions are in force conjunct by conjunct.
"""

from dataclasses import dataclass
from fractions import Fraction

from proofcheck.language.tree import Compare, Node, Or, Sort, conjuncts, negated
from proofcheck.proofs.sequent import Sequent


@dataclass(frozen=True, eq=False)
class Given:
    """A comparison in force: the larger side minus the smaller, or left minus right of an equation.

    For vectors, u == v gives -‖u - v‖² == 0, and u != v gives ‖u - v‖² > 0.
    """

    condition: Compare


@dataclass(frozen=True, eq=False)
class Square:
    """x² ≥ 0, or ‖v‖² ≥ 0."""

    base: Node


@dataclass(frozen=True, eq=False)
class Length:
    """‖v‖ ≥ 0."""

    vector: Node


@dataclass(frozen=True, eq=False)
class CauchySchwarz:
    """‖u‖‖v‖ - ⟨u, v⟩ ≥ 0."""

    u: Node
    v: Node


@dataclass(frozen=True, eq=False)
class Multiplied:
    """A product. The empty one is 1 > 0."""

    factors: tuple["Derivation", ...]


@dataclass(frozen=True, eq=False)
class Added:
    """A sum with positive weights."""

    weights: tuple[Fraction, ...]
    terms: tuple["Derivation", ...]


@dataclass(frozen=True, eq=False)
class Multiple:
    """Any scalar times a quantity that is zero."""

    multiplier: Node
    zero: "Derivation"


@dataclass(frozen=True, eq=False)
class Cancelled:
    """q·(1/q) - 1 == 0, from a derivation of q > 0."""

    denominator: Node
    positive: "Derivation"


@dataclass(frozen=True, eq=False)
class Orthogonal:
    """⟨v, other⟩ == 0, from a derivation of -‖v‖² ≥ 0 or -‖v‖² == 0."""

    vector: Node
    other: Node
    vanishes: "Derivation"


@dataclass(frozen=True, eq=False)
class Averaged:
    """The mean of a derivation that uses only what holds for every sample."""

    pointwise: "Derivation"


Derivation = Given | Square | Length | CauchySchwarz | Multiplied | Added | Multiple | Cancelled | Orthogonal | Averaged


@dataclass(frozen=True, eq=False)
class Contradiction:
    """A derivation of something plainly false, such as 0 > 0 or -1 ≥ 0."""

    derivation: Derivation


@dataclass(frozen=True, eq=False)
class Cases:
    """A refutation of each alternative of an `or` or a `!=` in force."""

    condition: Node
    branches: tuple["Refutation", ...]


@dataclass(frozen=True, eq=False)
class Lemma:
    """`proof` refutes the opposite of the condition, and `rest` may then use the condition."""

    condition: Node
    proof: "Refutation"
    rest: "Refutation"
    squares: Compare | None = None  # for the reader: the comparison whose sides were squared to get this one


Refutation = Contradiction | Cases | Lemma


@dataclass(frozen=True, eq=False)
class Certificate:
    """For each of the sequent's goals in turn, a refutation of its opposite. A goal once shown is in force."""

    sequent: Sequent
    refutations: tuple[Refutation, ...]


def alternatives(condition: Node) -> tuple[Node, ...] | None:
    """The cases that a condition splits into, or None if it is a single comparison."""
    if isinstance(condition, Or):
        return condition.parts
    if isinstance(condition, Compare) and condition.relation == "!=" and condition.left.sort is Sort.SCALAR:
        return Compare(">", condition.left, condition.right), Compare("<", condition.left, condition.right)
    return None


def parts_of(step: Derivation | Refutation) -> tuple[Derivation | Refutation, ...]:
    fields = (item for field in vars(step).values() for item in (field if isinstance(field, tuple) else (field,)))
    return tuple(item for item in fields if isinstance(item, Derivation | Refutation))


def relied_on(step: Derivation | Refutation) -> set[Node]:
    """The conditions that have to be in force already."""
    match step:
        case Given(condition):
            return {condition}
        case Cases(condition, branches):
            cases = zip(alternatives(condition) or (), branches, strict=True)
            return {condition}.union(*(relied_on(branch) - set(conjuncts(case)) for case, branch in cases))
        case Lemma(condition, proof, rest):
            return (relied_on(proof) - set(conjuncts(negated(condition)))) | (
                relied_on(rest) - set(conjuncts(condition))
            )
    return set().union(*map(relied_on, parts_of(step)))


def trimmed(certificate: Certificate) -> Certificate:
    """The same certificate, for a sequent with only the facts that it uses."""
    sequent = certificate.sequent
    needed: set[Node] = set()
    for goal, refutation in reversed(list(zip(sequent.goals, certificate.refutations, strict=True))):
        needed = (needed - set(conjuncts(goal))) | (relied_on(refutation) - set(conjuncts(negated(goal))))
    used = set()
    for fact in sorted(sequent.facts, key=lambda fact: fact.kind != "scalar"):
        if supplied := needed.intersection(conjuncts(fact.condition)):
            used.add(fact)
            needed -= supplied
    return Certificate(Sequent(tuple(filter(used.__contains__, sequent.facts)), sequent.claim), certificate.refutations)
