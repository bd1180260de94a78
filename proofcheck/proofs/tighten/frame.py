"""Coordinates for a list of forms, chosen exactly so that floating point can cope.

Vectors that vanish, and directions that no form sees, get no coordinate. Once a rough solution is known, the
vectors that point in the most different directions make the basis, so that x₂₀ - x* is no difference of much longer
ones. Every coordinate and every form is scaled to about 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from flint import fmpq_mat

from proofcheck.proofs.tighten import rational
from proofcheck.proofs.tighten.forms import Form
from proofcheck.proofs.tighten.program import Program, Row
from proofcheck.proofs.tighten.rational import ZERO, array, echelon, entries, floats, matrix, power_of_two
from proofcheck.solvers.sdp import Array


@dataclass(frozen=True)
class Sizes:
    """How large each vector, by its number, and each row is likely to be."""

    vectors: dict[int, float] = field(default_factory=dict)
    rows: dict[Row, float] = field(default_factory=dict)
    basis: frozenset[int] = frozenset()  # vectors that are likely to be far from dependent


class Frame:
    """Form i is 2^exponents[i] times ⟨quadratic[i], G⟩ + linear[i]·f, for a Gram matrix G and scalars f."""

    def __init__(self, program: Program, extra: Sequence[Form] = (), sizes: Sizes | None = None) -> None:
        self.program, self.extra, self.sizes = program, extra, sizes or Sizes()
        self.rows = tuple(program.rows)
        self.forms = [*(row.form for row in self.rows), *extra]
        terms = [(i, *m, weight) for i, form in enumerate(self.forms) for m, weight in form.items() if len(m) == 2]
        self._choose_basis({number for term in terms for number in term[1:3]})
        self.owners = np.array([term[0] for term in terms], int)
        self.left, self.right = (np.array([self.position[term[side]] for term in terms], int) for side in (1, 2))
        weights = array(term[3] for term in terms)
        quadratic = self._quadratic(floats(weights))
        self._choose_scalars(abs(quadratic).max(axis=(1, 2), initial=0.0))
        self.quadratic = np.ldexp(quadratic, -self.exponents[:, None, None])
        self.is_zero = ~(self.quadratic.any(axis=(1, 2)) | self.linear.any(axis=1))
        self.shrink = array(power_of_two(-exponent) for exponent in self.exponents.tolist())
        self.weights = weights * self.shrink[self.owners]

    def _choose_basis(self, used: set[int]) -> None:
        reader, zeros, sizes = self.program.reader, self.program.zeros, self.sizes.vectors
        listed = {number: reader.vectors[number].coeffs() for number in (*zeros, *sorted(used))}

        def preference(number: int) -> tuple[Any, ...]:
            return number not in zeros, number not in self.sizes.basis, len(list(filter(None, listed[number])))

        self.numbers = sorted(listed, key=preference)
        self.position = {number: at for at, number in enumerate(self.numbers)}
        self.expansions = rational.zeros(len(listed), len(reader.units))
        for at, number in enumerate(self.numbers):
            self.expansions[at, : len(listed[number])] = array(listed[number])
        reduced, pivots = echelon(self.expansions.T)
        vanishing = sum(self.numbers[pivot] in zeros for pivot in pivots)
        self.zero_basis, self.basis = pivots[:vanishing], pivots[vanishing:]
        self.zero_coordinates = reduced[:vanishing].T
        stretch = [rational.exponent_of(sizes.get(self.numbers[pivot], 1.0)) for pivot in self.basis]
        self.stretch = array(map(power_of_two, stretch))
        self.coordinates = reduced[vanishing:].T * self.stretch if any(stretch) else reduced[vanishing:].T
        self.float_coordinates = floats(self.coordinates)
        self._matrices: dict[Any, Any] = {}

    def _quadratic(self, weights: Array) -> Array:
        """Each form's terms are padded to the same number, which makes the sum one batched product."""
        slots = np.arange(len(self.owners)) - np.searchsorted(self.owners, self.owners)
        left, right = np.zeros((2, len(self.forms), slots.max(initial=0) + 1, len(self.basis)))
        left[self.owners, slots] = self.float_coordinates[self.left] * weights[:, None] / 2
        right[self.owners, slots] = self.float_coordinates[self.right]
        half = left.transpose(0, 2, 1) @ right
        return np.asarray(half + half.transpose(0, 2, 1))

    def _choose_scalars(self, quadratic_sizes: Array) -> None:
        """The scalar coordinates are the linear parts of the smallest forms that are independent."""
        self.unknowns = sorted({monomial for form in self.forms for monomial in form if len(monomial) < 2})
        column = {monomial: at for at, monomial in enumerate(self.unknowns)}
        self.parts = rational.zeros(len(self.forms), len(column))
        largest = np.zeros(len(self.forms))
        for i, form in enumerate(self.forms):
            for monomial in form.keys() & column.keys():
                self.parts[i, column[monomial]] = form[monomial]
                largest[i] = max(largest[i], abs(float(form[monomial])))
        sizes = np.maximum(
            quadratic_sizes, [*(self.sizes.rows.get(row, 0.0) for row in self.rows), *[0.0] * len(self.extra)]
        )
        rows = self.rows
        first = np.where(sizes > 0, sizes, largest)
        relative = (first / np.where(largest > 0, largest, 1.0)).tolist()
        order = sorted(range(len(rows)), key=relative.__getitem__)
        order += range(len(rows), len(self.forms))
        reduced, pivots = echelon(self.parts[order].T)
        self.pivots = [order[pivot] for pivot in pivots]
        exact = reduced.T[np.argsort(order)]
        stretch = np.frexp(first[self.pivots])[1] - 1
        linear = np.ldexp(floats(exact), stretch)
        sizes = np.maximum(sizes, abs(linear).max(axis=1, initial=0.0))
        self.exponents = np.where(sizes > 0, np.frexp(sizes)[1] - 1, 0)
        self.linear = np.ldexp(linear, -self.exponents[:, None])
        self.linear_rows, self.linear_columns = np.nonzero(linear)
        shifts = stretch[self.linear_columns] - self.exponents[self.linear_rows]
        self.linear_entries = exact[self.linear_rows, self.linear_columns] * array(map(power_of_two, shifts.tolist()))

    def coordinate_matrix(self, kind: Any) -> Any:
        if kind not in self._matrices:
            self._matrices[kind] = matrix(self.coordinates, kind)
        return self._matrices[kind]

    def placed(self, vectors: Array, kind: Any = fmpq_mat) -> Array:
        """Every vector, given the basis. `kind` is FLINT's type for matrices of such numbers."""
        return entries(self.coordinate_matrix(kind) * matrix(vectors, kind))

    def values(self, left: Array, right: Array, scalars: Array, which: Array | None = None) -> Array:
        """The chosen forms at G = left·rightᵀ, both factors being `placed`. The others get only their linear part."""
        chosen = np.ones(len(self.forms), bool) if which is None else which
        terms, total = chosen[self.owners], self.linear_values(scalars)
        products = (left[self.left[terms]] * right[self.right[terms]]).sum(axis=1, initial=ZERO)
        np.add.at(total, self.owners[terms], products * self.weights[terms])
        return total

    def linear_values(self, scalars: Array) -> Array:
        total = rational.zeros(len(self.forms))
        np.add.at(total, self.linear_rows, scalars[self.linear_columns] * self.linear_entries)
        return total

    def pulled(self, multipliers: Array, placed: Array, which: Array) -> Array:
        """For each vector, the derivative by it of the chosen forms times their multipliers."""
        terms = which[self.owners]
        weights = (multipliers[self.owners[terms]] * self.weights[terms])[:, None]
        total = rational.zeros(*placed.shape)
        np.add.at(total, self.left[terms], placed[self.right[terms]] * weights)
        np.add.at(total, self.right[terms], placed[self.left[terms]] * weights)
        return total

    def gradient(self, multipliers: Array, placed: Array, which: Array, kind: Any = fmpq_mat) -> Array:
        """The derivative of that sum by the basis vectors and by the scalars."""
        by_vectors = self.coordinate_matrix(kind).transpose() * matrix(self.pulled(multipliers, placed, which), kind)
        parts, by_scalars = which[self.linear_rows], rational.zeros(len(self.pivots))
        products = multipliers[self.linear_rows[parts]] * self.linear_entries[parts]
        np.add.at(by_scalars, self.linear_columns[parts], products)
        return np.concatenate([entries(by_vectors).ravel(), by_scalars])

    def gradients(self, placed: Array, forms: Array) -> Array:
        """The exact derivatives of these forms, one to a row."""
        by_vectors = rational.zeros(len(self.forms), len(self.basis), placed.shape[1])
        terms = np.isin(self.owners, forms)
        for one, other in ((self.left[terms], self.right[terms]), (self.right[terms], self.left[terms])):
            term, axis = np.nonzero(self.coordinates[one])
            weights = self.coordinates[one[term], axis] * self.weights[terms][term]
            np.add.at(by_vectors, (self.owners[terms][term], axis), placed[other[term]] * weights[:, None])
        flat = by_vectors.reshape(len(self.forms), len(self.basis) * placed.shape[1])
        return np.concatenate([flat, self.exact_linear()], axis=1)[forms]

    def exact_linear(self) -> Array:
        linear = rational.zeros(*self.linear.shape)
        linear[self.linear_rows, self.linear_columns] = self.linear_entries
        return linear

    def float_values(self, vectors: Array, scalars: Array) -> Array:
        return np.asarray((self.quadratic * (vectors @ vectors.T)).sum(axis=(1, 2)) + self.linear @ scalars)

    def float_gradients(self, vectors: Array, which: Array) -> Array:
        by_vectors = 2 * self.quadratic[which] @ vectors
        return np.concatenate([by_vectors.reshape(len(by_vectors), vectors.size), self.linear[which]], axis=1)

    def ratio(self, scaled: float) -> float:
        """Of the last form to the one before, without their scaling."""
        return float(np.ldexp(scaled, self.exponents[-1] - self.exponents[-2]))

    def resized(self, vectors: Array, scalars: Array) -> "Frame":
        """The frame in which this solution has about unit size."""
        placed = self.float_coordinates @ vectors
        lengths = np.linalg.norm(placed, axis=1)
        spread = rational.leading_columns(placed.T / np.where(lengths > 0, lengths, 1.0))
        basis = frozenset(self.numbers[at] for at in spread)
        values = np.ldexp(abs(self.float_values(vectors, scalars)), self.exponents).tolist()
        sizes = Sizes(
            dict(zip(self.numbers, lengths.tolist(), strict=True)), dict(zip(self.rows, values, strict=False)), basis
        )
        return Frame(self.program, self.extra, sizes)
