"""Exact nonnegative solutions of linear equations: HiGHS proposes which unknowns to use, and flint solves for them."""

from collections.abc import Hashable, Mapping, Sequence
from math import log2
from typing import Any

import highspy
import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

Array = NDArray[Any]
Column = Mapping[Any, fmpq]  # its nonzero entries, by row


def cancelling_weights(
    columns: Sequence[Column], counts: Sequence[bool], costs: Sequence[float], seconds: float
) -> dict[int, fmpq] | None:
    """Positive weights under which some of the columns add up to zero, one at least being a column that `counts`."""
    numbering: dict[Hashable, int] = {}
    rows = np.array([numbering.setdefault(row, len(numbering)) for column in columns for row in column], dtype=np.int32)
    owners = np.repeat(np.arange(len(columns)), [len(column) for column in columns])
    entries = np.array([entry for column in columns for entry in column.values()], dtype=object)
    positive = (entries > fmpq(0)).astype(bool)
    alive = _without_dead_ends(rows, owners, positive, len(columns))
    useful, kept = np.flatnonzero(alive), alive[owners]
    counted = np.array(counts)[useful]
    if not counted.any():
        return None
    rows, owners = np.unique(rows[kept], return_inverse=True)[1].astype(np.int32), np.searchsorted(useful, owners[kept])
    values = np.where(positive[kept], 1.0, -1.0) * _balanced_sizes(rows, owners, entries[kept])
    support = useful[_cheapest(rows, owners, values, counted, np.array(costs, dtype=float)[useful], seconds)].tolist()
    return _exactly(columns, support, counts) if support else None


def _without_dead_ends(rows: Array, owners: Array, positive: Array, count: int) -> Array:
    """Which columns can take part. A row whose entries all have one sign rules out its columns, and that more."""
    alive, sides = np.ones(count, dtype=bool), 2 * rows + positive
    while True:
        present = np.bincount(sides, minlength=2 * rows.max(initial=0) + 2)
        doomed = owners[present[sides ^ 1] == 0]
        if not len(doomed):
            return alive
        alive[doomed] = False
        sides, owners = sides[alive[owners]], owners[alive[owners]]


def _balanced_sizes(rows: Array, owners: Array, entries: Array) -> Array:
    """The entries' sizes once rows and columns are rescaled, since HiGHS takes a tiny entry for zero."""
    sizes = np.array([log2(abs(int(entry.p))) - log2(int(entry.q)) for entry in entries])
    for groups in (owners, rows) * 8 if len(entries) else ():
        sizes -= (np.bincount(groups, sizes) / np.maximum(np.bincount(groups), 1))[groups]
    return np.asarray(np.exp2(np.clip(sizes, -40, 40)))


def _cheapest(rows: Array, owners: Array, values: Array, counts: Array, costs: Array, seconds: float) -> list[int]:
    """The columns of a cheapest solution in floating point."""
    height, width = int(rows.max(initial=-1)) + 1, len(costs)
    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("time_limit", max(seconds, 0.01)), ("solver", "simplex")):
        solver.setOptionValue(option, value)
    zeros, none = np.zeros(height), np.zeros(0, dtype=np.int32)
    solver.addRows(height, zeros, zeros, 0, none, none, np.zeros(0))
    starts = np.searchsorted(owners, np.arange(width)).astype(np.int32)
    bounds = np.zeros(width), np.full(width, highspy.kHighsInf)
    solver.addCols(width, costs, *bounds, len(values), starts, rows, values)
    counted = np.flatnonzero(counts).astype(np.int32)
    solver.addRow(1.0, 1.0, len(counted), counted, np.ones(len(counted)))
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    return [int(index) for index in np.flatnonzero(np.array(solver.getSolution().col_value) > 1e-11)]


def _exactly(columns: Sequence[Column], support: list[int], counts: Sequence[bool]) -> dict[int, fmpq] | None:
    rows = dict.fromkeys(row for index in support for row in columns[index])
    system = [[*(columns[index].get(row, 0) for index in support), 0] for row in rows]
    reduced, rank = fmpq_mat([*system, [*(int(counts[index]) for index in support), 1]]).rref()
    weights = {}
    for *left, right in reduced.tolist()[:rank]:
        pivot = next((position for position, entry in enumerate(left) if entry), None)
        if pivot is None or right < 0:
            return None
        if right:
            weights[support[pivot]] = right
    return dict(sorted(weights.items()))
