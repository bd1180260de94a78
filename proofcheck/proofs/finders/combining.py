"""Combining rows into a contradiction, with ever more effort."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from proofcheck.language.tree import Node
from proofcheck.proofs.finders.pool import Pool
from proofcheck.proofs.finders.products import Level, Products
from proofcheck.proofs.finders.rows import Row, Rows
from proofcheck.solvers.deadline import Deadline


class Effort(IntEnum):
    GLANCE = 0
    QUICK = 1
    THOROUGH = 2
    DEEP = 3


class _Attempt(NamedTuple):
    level: Level
    rich: bool = False  # the pool
    squares: bool = False  # with free squares, which a semidefinite program proposes


# What each effort tries beyond the efforts before it.
_ATTEMPTS = {
    Effort.GLANCE: [_Attempt(Level(1, 2, 0, 0, 1500))],
    Effort.QUICK: [
        _Attempt(Level(2, 2, 0, 0, 1500)),
        _Attempt(Level(1, 3, 0, 1, 1000)),
        _Attempt(Level(2, 2, 1, 0, 1500)),
        _Attempt(Level(1, 2, 0, 0, 1500), rich=True),
    ],
    Effort.THOROUGH: [
        _Attempt(Level(2, 4, 0, 0, 2500)),
        _Attempt(Level(1, 4, 0, 1, 2500)),
        _Attempt(Level(1, 2, 0, 0, 3000), squares=True),
        _Attempt(Level(1, 1, 0, 0, 1000), rich=True, squares=True),
        _Attempt(Level(2, 3, 0, 1, 5000), rich=True),
        _Attempt(Level(2, 3, 1, 1, 5000)),
        _Attempt(Level(2, 2, 1, 0, 8000), rich=True),
        _Attempt(Level(2, 3, 0, 1, 3000), squares=True),
        _Attempt(Level(1, 4, 0, 2, 3000), squares=True),
        _Attempt(Level(2, 2, 1, 0, 3000), squares=True),
    ],
    Effort.DEEP: [
        _Attempt(Level(1, 6, 0, 2, 20_000)),
        _Attempt(Level(3, 2, 2, 0, 20_000)),
        _Attempt(Level(2, 4, 1, 2, 20_000), rich=True),
        _Attempt(Level(3, 3, 2, 1, 20_000)),
        _Attempt(Level(1, 8, 0, 3, 20_000)),
        _Attempt(Level(4, 2, 3, 0, 20_000), rich=True),
    ],
}


class Combiner:
    """`terms` are the subtrees that the rows came from, which suggest what else may be relevant."""

    def __init__(self, make: Rows, rows: list[Row], terms: list[Node], signs: Mapping[int, Row]) -> None:
        self._ingredients = make, rows, terms, signs
        self._products: dict[bool, Products] = {}
        self._finished: set[_Attempt] = set()
        self._failed_sizes: set[tuple[bool, bool, int]] = set()
        self._found: Row | None = None

    def contradiction(self, effort: Effort, deadline: Deadline) -> Row | None:
        """A row that reads 0 > 0, if this effort finds one. A later call resumes where this one stopped."""
        for attempt in _ATTEMPTS[effort]:
            if self._found or deadline.passed:
                break
            if attempt not in self._finished:
                self._found = self._try(*attempt, deadline)
                self._finished |= set() if deadline.passed else {attempt}
        return self._found

    def _try(self, level: Level, rich: bool, squares: bool, deadline: Deadline) -> Row | None:
        if rich not in self._products:
            self._products[rich] = Products(Pool(*self._ingredients, rich))
        products = self._products[rich]
        columns = products.columns(level, deadline)
        if columns is None or (rich, squares, len(columns)) in self._failed_sizes:
            return None
        size = rich, squares, len(columns)  # levels often come to the same columns
        columns = products.with_equations(columns, level.most_columns)
        if squares:
            from proofcheck.proofs.finders.squares import with_squares

            found = with_squares(products, columns, level, deadline)
        else:
            found = products.contradiction(columns, deadline)
        self._failed_sizes |= set() if deadline.passed else {size}
        return found
