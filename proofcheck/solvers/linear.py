"""Exact nonnegative solutions of linear equations: HiGHS proposes which unknowns to use, and flint solves for them."""

from collections.abc import Hashable, Mapping, Sequence
from math import log2
from typing import Any

import highspy
import numpy as np
from flint import fmpq, fmpq_mat

Column = Mapping[Any, fmpq]  # its nonzero entries, by row


def cancelling_weights(
    columns: Sequence[Column], counts: Sequence[bool], costs: Sequence[float], seconds: float
) -> dict[int, fmpq] | None:
    """Positive weights under which some of the columns add up to zero, one at least being a column that `counts`."""
    useful = _without_dead_ends(columns)
    if not any(counts[index] for index in useful):
        return None
    guess = _approximate([columns[i] for i in useful], [counts[i] for i in useful], [costs[i] for i in useful], seconds)
    support = [useful[index] for index in guess]
    return _exactly(columns, support, counts) if support else None


def _without_dead_ends(columns: Sequence[Column]) -> list[int]:
    """A row whose entries all have one sign rules out its columns, and that may rule out more."""
    sides: dict[tuple[Hashable, bool], set[int]] = {}
    keys = [[(row, entry > 0) for row, entry in column.items()] for column in columns]
    for index, own in enumerate(keys):
        for key in own:
            sides.setdefault(key, set()).add(index)
    alive = set(range(len(columns)))
    doomed = [key for key in sides if (key[0], not key[1]) not in sides]
    while doomed:
        for index in list(sides.get(doomed.pop(), ())):
            alive.remove(index)
            for key in keys[index]:
                sides[key].remove(index)
                if not sides[key]:
                    doomed.append((key[0], not key[1]))
    return sorted(alive)


def _approximate(columns: list[Column], counts: list[bool], costs: list[float], seconds: float) -> list[int]:
    """The columns of a cheapest solution in floating point."""
    numbering: dict[Hashable, int] = {}
    rows = np.array([numbering.setdefault(row, len(numbering)) for column in columns for row in column], dtype=np.int32)
    owners = np.repeat(np.arange(len(columns)), [len(column) for column in columns])
    entries = [(int(entry.p), int(entry.q)) for column in columns for entry in column.values()]
    sizes = np.array([log2(abs(p)) - log2(q) for p, q in entries])
    for groups in (owners, rows) * 8:  # balance the sizes, since HiGHS takes a tiny entry for zero
        sizes -= (np.bincount(groups, sizes) / np.maximum(np.bincount(groups), 1))[groups] if entries else 0
    values = np.array([1.0 if p > 0 else -1.0 for p, _ in entries]) * np.exp2(np.clip(sizes, -40, 40))

    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("time_limit", max(seconds, 0.01)), ("solver", "simplex")):
        solver.setOptionValue(option, value)
    zeros, none = np.zeros(len(numbering)), np.zeros(0, dtype=np.int32)
    solver.addRows(len(numbering), zeros, zeros, 0, none, none, np.zeros(0))
    starts = np.searchsorted(owners, np.arange(len(columns))).astype(np.int32)
    bounds = np.zeros(len(columns)), np.full(len(columns), highspy.kHighsInf)
    solver.addCols(len(columns), np.array(costs, dtype=float), *bounds, len(values), starts, rows, values)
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
