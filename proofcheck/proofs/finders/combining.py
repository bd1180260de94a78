"""Combining rows into a contradiction, with ever more effort."""

from collections.abc import Mapping
from enum import IntEnum

from proofcheck.language.tree import Node
from proofcheck.proofs.finders.pool import Pool
from proofcheck.proofs.finders.products import Level, Products
from proofcheck.proofs.finders.rows import Row, Rows
from proofcheck.solvers.deadline import Deadline


class Effort(IntEnum):
    GLANCE = 0
    QUICK = 1
    THOROUGH = 2
    SQUARES = 3  # with squares that a semidefinite program proposes
    DEEP = 4


# For each effort, what it tries beyond the efforts before it: whether the pool is rich, and the level.
_LEVELS: dict[Effort, list[tuple[bool, Level]]] = {
    Effort.GLANCE: [(False, Level(1, 2, 0, 0, 1500))],
    Effort.QUICK: [
        (False, Level(2, 2, 0, 0, 1500)),
        (False, Level(1, 3, 0, 1, 1000)),
        (False, Level(2, 2, 1, 0, 1500)),
        (True, Level(1, 2, 0, 0, 1500)),
    ],
    Effort.THOROUGH: [
        (False, Level(2, 4, 0, 0, 5000)),
        (False, Level(1, 4, 0, 1, 5000)),
        (True, Level(2, 3, 0, 1, 5000)),
        (False, Level(2, 3, 1, 1, 5000)),
        (True, Level(2, 2, 1, 0, 8000)),
    ],
    Effort.SQUARES: [
        (False, Level(1, 2, 0, 0, 3000)),
        (True, Level(1, 1, 0, 0, 1000)),
        (False, Level(2, 3, 0, 1, 3000)),
        (False, Level(1, 4, 0, 2, 3000)),
        (False, Level(2, 2, 1, 0, 3000)),
    ],
    Effort.DEEP: [
        (False, Level(1, 6, 0, 2, 20_000)),
        (False, Level(3, 2, 2, 0, 20_000)),
        (True, Level(2, 4, 1, 2, 30_000)),
        (False, Level(3, 3, 2, 1, 30_000)),
        (False, Level(1, 8, 0, 3, 30_000)),
        (True, Level(4, 2, 3, 0, 30_000)),
    ],
}


class Combiner:
    """`terms` are the subtrees that the rows came from, which suggest what else may be relevant."""

    def __init__(self, make: Rows, rows: list[Row], terms: list[Node], signs: Mapping[int, Row]) -> None:
        self._ingredients = make, rows, terms, signs
        self._products: dict[bool, Products] = {}

    def contradiction(self, effort: Effort, deadline: Deadline) -> Row | None:
        """A row that reads 0 > 0, found with exactly this effort."""
        sizes = set()
        for rich, level in _LEVELS[effort]:
            if deadline.passed:
                break
            if rich not in self._products:
                self._products[rich] = Products(Pool(*self._ingredients, rich))
            products = self._products[rich]
            columns = products.columns(level, deadline)
            if columns is None or (rich, len(columns)) in sizes:
                continue
            sizes.add((rich, len(columns)))
            columns = products.with_equations(columns, level.most_columns)
            if effort is Effort.SQUARES:
                from proofcheck.proofs.finders.squares import with_squares

                found = with_squares(products, columns, level, deadline)
            else:
                found = products.contradiction(columns, deadline)
            if found:
                return found
        return None
