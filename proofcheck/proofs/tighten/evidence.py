"""A frame's exact solutions, written as the certificates and witnesses that the checkers read."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
import sympy
from flint import fmpq
from sympy.solvers.diophantine.diophantine import sum_of_four_squares

from proofcheck.language import tree
from proofcheck.language.tree import Node, conjuncts, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.tighten import rational
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.rounding import Combination, Point
from proofcheck.proofs.trusted.polynomial import as_fraction, content
from proofcheck.proofs.trusted.witness import Exact, Witness
from proofcheck.solvers.sdp import Array

Term = tuple[fmpq, rule.Derivation]
_SHORT = 10**12  # a root of a fraction this short reads better than more dimensions
_FEW_FORMS = 40  # and with so few forms, the checker can afford roots


def terms(frame: Frame, found: Combination, extra: Sequence[rule.Derivation | None] = ()) -> list[Term]:
    """Derivations with weights that add up to 0, the squares last. `extra` are those of the frame's extra forms."""
    program = frame.program
    derivations = [*(row.derivation for row in frame.rows), *extra]
    pairs = zip(abs(found.multipliers * frame.shrink), derivations, strict=False)
    listed = [(weight, derivation) for weight, derivation in pairs if weight and derivation]
    zeros, units = len(frame.zero_basis), program.reader.units
    basis = frame.expansions[[*frame.zero_basis, *frame.basis]]
    basis[zeros:] /= frame.stretch[:, None]
    for at, partner in zip(frame.zero_basis, rational.times(found.partners, basis), strict=True):
        if any(partner):
            (size, other), number = _combined(partner, units), frame.numbers[at]
            listed.append((size, rule.Orthogonal(program.reader.nodes[number], other, program.zeros[number])))
    bases = rational.array((x for _, base in found.squares for x in base), len(found.squares), len(frame.basis))
    for (weight, _), coefficients in zip(found.squares, rational.times(bases, basis[zeros:]), strict=True):
        size, base = _combined(coefficients, units)
        listed.append((weight * size**2, rule.Square(base)))
    return listed


def _combined(coefficients: Array, nodes: Sequence[Node]) -> tuple[fmpq, Node]:
    """A combination, as a positive number times one with coprime whole coefficients."""
    pairs = [(coefficient, node) for coefficient, node in zip(coefficients, nodes, strict=True) if coefficient]
    size = content(coefficient for coefficient, _ in pairs)
    wholes = [(int((coefficient / size).p), node) for coefficient, node in pairs]
    added = [tree.times(tree.const(whole), node) for whole, node in wholes if whole > 0]
    taken = [tree.times(tree.const(-whole), node) for whole, node in wholes if whole < 0]
    return size, tree.plus(*added, *map(tree.Negation, taken))


def contradiction(listed: Sequence[Term]) -> rule.Refutation:
    weights = tuple(as_fraction(weight) for weight, _ in listed)
    return rule.Contradiction(rule.Added(weights, tuple(derivation for _, derivation in listed)))


def refutation(frame: Frame, found: Combination, *extra: rule.Derivation | None) -> rule.Refutation:
    """The combination, behind those of the program's lemmas that it needs."""
    rest = contradiction(terms(frame, found, extra))
    needed = rule.relied_on(rest) if frame.program.lemmas else set()
    for condition, proof in reversed(frame.program.lemmas):
        if condition in needed:
            needed = (needed - {condition}) | (rule.relied_on(proof) - set(conjuncts(negated(condition))))
            rest = rule.Lemma(condition, proof, rest)
    return rest


def unknowns(frame: Frame, point: Point) -> dict[tuple[int, ...], fmpq]:
    """Values of the program's scalar unknowns, and of its constant 1, that give the point's scalars."""
    solution = rational.solve(frame.parts[frame.pivots], (point.scalars / frame.shrink[frame.pivots])[:, None])
    assert solution is not None, "the pivots are independent"
    return dict(zip(frame.unknowns, solution[:, 0], strict=True))


def witness(frame: Frame, point: Point) -> Witness | None:
    """None if a strict hypothesis holds only as an equation, or the constant 1 is 0."""
    if any(row.strict and not value for row, value in zip(frame.rows, point.values, strict=False)):
        return None
    reader, scalars = frame.program.reader, unknowns(frame, point)
    sides = np.concatenate([rational.zeros(len(frame.zero_basis), len(point.weights)), point.vectors])
    sides[len(frame.zero_basis) :] *= frame.stretch[:, None]
    atoms = rational.solve(frame.expansions[[*frame.zero_basis, *frame.basis]], sides)
    assert atoms is not None, "the basis is independent"
    shown, is_small = sorted(set(reader.atoms.values())), len(frame.forms) <= _FEW_FORMS
    columns = [(weight, column) for weight, column in zip(point.weights, atoms[shown].T, strict=True) if any(column)]
    unit = scalars.get(()) or (columns[0][0] * next(filter(None, columns[0][1])) ** 2 if columns else fmpq(1))
    if is_small and any(rational.square_root(weight / unit) is None for weight, _ in columns):
        columns = rational.squares(rational.times(atoms[shown] * point.weights, atoms[shown].T)) or []  # maybe fewer
    axes = []
    for weight, column in columns:
        first = next(filter(None, column))
        for fraction, root in _roots(weight * first**2 / unit, is_small):
            axes.append({at: _exact(x * fraction / first) * root for at, x in zip(shown, column, strict=True)})
    values: dict[Node, Exact] = {
        node: tuple(axis[position] for axis in axes) or (sympy.S.Zero,) for node, position in reader.atoms.items()
    }
    for node, number in reader.unknowns.items():
        if not isinstance(node, tree.Call):
            values[node] = _exact(scalars.get((number,), rational.ZERO) / unit)
    return Witness(max(len(axes), 1), values)


def _exact(value: fmpq) -> Exact:
    return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def _roots(square: fmpq, may_be_irrational: bool) -> list[tuple[fmpq, Exact]]:
    """Numbers, each a fraction times 1 or a root, whose squares add up to this."""
    if (root := rational.square_root(square)) is not None:
        return [(root, sympy.S.One)]
    rest, wholes = int(square.p * square.q), []
    if may_be_irrational and rest < _SHORT:
        return [(fmpq(1, square.q), sympy.sqrt(rest))]
    while rest >= _SHORT:
        wholes.append(isqrt(rest))
        rest -= wholes[-1] ** 2
    return [(fmpq(int(whole), square.q), sympy.S.One) for whole in (*wholes, *sum_of_four_squares(rest)) if whole]
