"""Finding the vectors that the hypotheses force to be zero, as at γ = β or ε = 0.

While one is left the cone has no interior, and the tight bound may have no certificate.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.tree import Compare, Node, Sort, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.tighten import evidence, rational
from proofcheck.proofs.tighten.cone import Limit, combinations
from proofcheck.proofs.tighten.forms import Form
from proofcheck.proofs.tighten.frame import Frame, Sizes
from proofcheck.proofs.tighten.program import Program
from proofcheck.proofs.tighten.rounding import Combination, completed
from proofcheck.proofs.trusted.polynomial import as_fraction
from proofcheck.solvers.sdp import Array


def reduced_frame(program: Program, extra: Sequence[Form] = (), sizes: Sizes | None = None) -> Frame:
    """A frame without the vectors that one or two hypotheses show to vanish."""
    for row in program.rows:
        ((monomial, weight), *others) = row.form.items() or [((), 0)]
        if not others and len(monomial) == 2 and monomial[0] == monomial[1] and weight < 0 and row.derivation:
            program.zeros.setdefault(monomial[0], rule.Added((as_fraction(-1 / weight),), (row.derivation,)))
    while True:
        frame, known = Frame(program, extra, sizes), len(program.zeros)
        for multipliers in _negative_sums(frame):
            if found := completed(frame, multipliers):
                _learn_zeros(frame, found)
        _learn_equal_gradients(frame)
        if len(program.zeros) == known:
            return frame


def smaller_frame(frame: Frame, inside: Limit) -> Frame | None:
    """One without the vectors that vanish on the whole cone, however many hypotheses it takes to see that."""
    known, (size, rank) = len(frame.program.zeros), inside.face.estimate.vectors.shape
    if rank < size and (found := next(combinations(inside), None)):
        _learn_zeros(frame, found)
    return reduced_frame(frame.program, frame.extra, frame.sizes) if len(frame.program.zeros) > known else None


def _negative_sums(frame: Frame) -> Iterator[Array]:
    """Multipliers for a row, or for two with opposite linear parts, that seem to add up to minus some squares."""
    by_part: dict[frozenset[object], int] = {}
    pairs = []
    for i, row in enumerate(frame.rows):
        part = [(monomial, weight.p, weight.q) for monomial, weight in row.form.items() if len(monomial) < 2]
        partner = by_part.get(frozenset((m, -p, q) for m, p, q in part)) if part else i
        by_part[frozenset(part)] = i
        if partner is not None:
            pairs.append((i, partner))
    indices = np.array(pairs, int).reshape(-1, 2)
    exponents = frame.exponents[indices]
    parts = np.ldexp(frame.quadratic[indices], (exponents - exponents.max(axis=1, keepdims=True))[:, :, None, None])
    sums, noise = parts.sum(axis=1), 1e-13 * abs(parts).max(axis=(1, 2, 3), initial=0.0)
    diagonals = sums.diagonal(axis1=1, axis2=2)
    likely = np.flatnonzero((diagonals.max(axis=1, initial=0.0) <= noise) & (diagonals.sum(axis=1) < -noise))
    for k in likely[np.linalg.eigvalsh(sums[likely]).max(axis=1, initial=0.0) <= noise[likely]] if len(likely) else ():
        multipliers = rational.zeros(len(frame.forms))
        multipliers[indices[k]] = 1 / frame.shrink[indices[k]]
        yield multipliers


def _learn_zeros(frame: Frame, found: Combination) -> None:
    """Nonnegative terms add up to 0, so each square among them vanishes."""
    listed = evidence.terms(frame, found)
    for at in range(len(listed) - len(found.squares), len(listed)):
        weight, square = listed[at]
        if isinstance(square, rule.Square) and square.base.sort is Sort.VECTOR:
            is_zero = Compare("==", square.base, tree.Origin())
            supposed = [*listed[:at], *listed[at + 1 :], (weight, _given_opposite(is_zero))]
            _learn(frame.program, is_zero, evidence.contradiction(supposed))


def _learn_equal_gradients(frame: Frame) -> None:
    """A function without smoothness has one subgradient at two points that have turned out to be equal."""
    program, reader = frame.program, frame.program.reader
    for fact in list(program.congruences):
        apart, same = fact.condition.children
        step = tree.minus(*fact.about)
        at = frame.position.get(reader.vector(step))
        if at is None or frame.float_coordinates[at].any():
            continue
        program.congruences.remove(fact)
        assert isinstance(apart, Compare) and isinstance(same, Compare)
        coincide: list[evidence.Term] = [(fmpq(1), rule.Given(apart))]
        for zero, weight in zip(frame.zero_basis, frame.zero_coordinates[at], strict=True):
            if weight:
                number, other = frame.numbers[zero], tree.Negation(step) if weight > 0 else step
                coincide.append((abs(weight), rule.Orthogonal(reader.nodes[number], other, program.zeros[number])))
        opposite = [(fmpq(1), rule.Given(same)), (fmpq(1), _given_opposite(same))]
        _learn(program, same, rule.Cases(fact.condition, tuple(map(evidence.contradiction, (coincide, opposite)))))


def _given_opposite(condition: Node) -> rule.Derivation:
    opposite = negated(condition)
    assert isinstance(opposite, Compare)
    return rule.Given(opposite)


def _learn(program: Program, equation: Compare, proof: rule.Refutation) -> None:
    number = program.reader.vector(tree.minus(equation.left, equation.right))
    if number not in program.zeros:
        program.lemmas.append((equation, proof))
        program.zeros[number] = rule.Given(equation)
