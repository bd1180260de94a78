"""Looking for products of rows that add up to 0 > 0, by linear programming."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations_with_replacement, groupby, product
from math import comb, prod
from typing import NamedTuple

from flint import fmpq

from proofcheck.language.notation import plain
from proofcheck.language.tree import Node
from proofcheck.proofs.certificate import Orthogonal
from proofcheck.proofs.finders.pool import Pool
from proofcheck.proofs.finders.rows import Row, added
from proofcheck.proofs.trusted.lifting import ONE
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial, content
from proofcheck.solvers.deadline import Deadline
from proofcheck.solvers.linear import cancelling_weights

_MOST_DEGREE_CHOICES = 20_000
_EQUATION_ROUNDS = 3


class Level(NamedTuple):
    """How many factors a product may have, and how many may stand beside the fact that is being refuted."""

    vector_factors: int
    scalar_factors: int
    vector_multipliers: int
    scalar_multipliers: int
    most_columns: int


@dataclass(frozen=True)
class Column:
    """A product of inequalities, or a multiple of an equation."""

    polynomial: Polynomial
    factors: tuple[Row, ...]
    multiplier: Polynomial | None = None

    @property
    def is_strict(self) -> bool:
        return all(factor.relation == ">" for factor in self.factors)


class Products:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.sides: tuple[dict[int, list[Row]], dict[int, list[Row]]] = ({}, {})  # with vectors and without, by degree
        for row in pool.inequalities:
            self.sides[not pool.make.has_vectors(row.polynomial)].setdefault(
                pool.grading.of(row.polynomial), []
            ).append(row)
        focus = [row for row in (*pool.inequalities, *pool.equations) if row.focus]
        strict = [row for row in pool.inequalities if row.relation == ">"]
        self.focus = {pool.grading.of(row.polynomial) for row in focus or strict}
        self.focus |= {0} if not any(row.relation == ">" for row in focus) else set()
        self._products: dict[tuple[Row, ...], Polynomial] = {(): ONE}

    def columns(self, level: Level, deadline: Deadline) -> list[Column] | None:
        """The products of the right degrees, or None if there are too many."""
        choices = [self._choices(side, size) for side, size in zip(self.sides * 2, level[:4], strict=True)]
        vectors, scalars, vector_multipliers, scalar_multipliers = choices
        if (
            not all(choices)
            or len(self.focus) * len(vector_multipliers) * len(scalar_multipliers) > _MOST_DEGREE_CHOICES
        ):
            return None
        targets = {sum(degrees) for degrees in product(self.focus, vector_multipliers, scalar_multipliers)}
        plans, count = [], 0
        for degree, own in vectors.items():
            for target in targets:
                for plan in product(own, scalars.get(target - degree, ())):
                    plans.append([*chain(*plan)])
                    count += prod(comb(len(rows) + times - 1, times) for rows, times in plans[-1])
            if count > level.most_columns:
                return None
        columns = [Column(ONE, ())]
        for plan_groups in plans:
            for groups in product(*(combinations_with_replacement(rows, times) for rows, times in plan_groups)):
                if factors := tuple(chain(*groups)):
                    columns.append(Column(self._product(factors), factors))
                if deadline.passed:
                    return None
        return columns

    @staticmethod
    def _choices(side: dict[int, list[Row]], most: int) -> dict[int, list[list[tuple[list[Row], int]]]]:
        """By total degree, the ways to take up to so many rows: how many from each class of equal degree."""
        choices: dict[int, list[list[tuple[list[Row], int]]]] = {}
        if comb(len(side) + most, most) <= _MOST_DEGREE_CHOICES:
            for size in range(most + 1):
                for degrees in combinations_with_replacement(side, size):
                    groups = [(side[degree], len(list(repeats))) for degree, repeats in groupby(degrees)]
                    choices.setdefault(sum(degrees), []).append(groups)
        return choices

    def _product(self, factors: tuple[Row, ...]) -> Polynomial:
        if factors not in self._products:
            self._products[factors] = self.pool.lifting.product([self._product(factors[:-1]), factors[-1].polynomial])
        return self._products[factors]

    def with_equations(self, columns: list[Column], most: int) -> list[Column]:
        """Add the multiples of the equations that share a monomial with a column."""
        equations = self.pool.equations
        found: dict[tuple[Row, Monomial], Polynomial] = {(row, ()): row.polynomial for row in equations}
        seen: set[Monomial] = set()
        fresh = {monomial for column in columns for monomial in column.polynomial} if equations else set()
        by_first: dict[int, list[tuple[Row, Monomial]]] = {}
        for row in equations:
            for term in filter(None, row.polynomial):
                by_first.setdefault(term[0], []).append((row, term))
        for _ in range(_EQUATION_ROUNDS):
            seen |= fresh
            for monomial in sorted(fresh):
                for row, term in chain.from_iterable(by_first.get(x, ()) for x in dict.fromkeys(monomial)):
                    rest = divided(monomial, term)
                    if rest is not None and (row, rest) not in found and len(found) < most:
                        found[row, rest] = self.pool.lifting.product([Polynomial.monomial(*rest), row.polynomial])
            fresh = set().union(*found.values()) - seen
        return columns + [
            Column(polynomial.scaled(sign), (row,), Polynomial.monomial(*rest).scaled(sign))
            for (row, rest), polynomial in found.items()
            for sign in (1, -1)
        ]

    def contradiction(self, columns: Sequence[Column], deadline: Deadline) -> Row | None:
        """A sum of the columns that reads 0 > 0, with small whole weights."""
        chosen = _cancelling(columns, deadline)
        if chosen is None:
            return None
        for source in reversed(_sources(chosen)):  # a solution can lean on a hypothesis that it has no need of
            if source in (used := _sources(chosen)):
                others = set(used) - {source}
                fewer = [column for column in columns if all(row.sources <= others for row in column.factors)]
                chosen = _cancelling(fewer, deadline) or chosen
        unit = content(weight for weight, _ in chosen)
        return added(self._terms([(weight / unit, column) for weight, column in chosen]))

    def _terms(self, chosen: Sequence[tuple[fmpq, Column]]) -> Iterator[tuple[fmpq | int, Row]]:
        multiples: dict[object, list[tuple[Polynomial, Row]]] = {}
        for weight, column in chosen:
            if column.multiplier is None:
                yield weight, self.pool.make.multiplied(column.factors)
            else:
                (row,) = column.factors
                source = row.derivation.vanishes if isinstance(row.derivation, Orthogonal) else row
                multiples.setdefault(source, []).append((column.multiplier.scaled(weight), row))
        for group in multiples.values():
            yield 1, self.pool.make.merged_multiples(group)


def _cancelling(columns: Sequence[Column], deadline: Deadline) -> list[tuple[fmpq, Column]] | None:
    costs = [1 + len(column.factors) for column in columns]
    polynomials, strict = [column.polynomial for column in columns], [column.is_strict for column in columns]
    weights = cancelling_weights(polynomials, strict, costs, deadline.seconds)
    return [(weight, columns[i]) for i, weight in weights.items() if columns[i].factors] if weights else None


def _sources(chosen: list[tuple[fmpq, Column]]) -> list[Node]:
    """The conditions that the columns rest on, in an order that does not depend on hashes."""
    rows = (row for _, column in chosen for row in column.factors)
    return list(dict.fromkeys(source for row in rows for source in sorted(row.sources, key=plain)))


def divided(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for variable in divisor:
        if variable not in rest:
            return None
        rest.remove(variable)
    return tuple(rest)
