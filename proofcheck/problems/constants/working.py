"""Sentences that show the working, as long as the formulas fit on a line."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from proofcheck.problems.constants.cells import Cell, support_cells
from proofcheck.problems.constants.climb import Region
from proofcheck.problems.constants.estimate import Estimate, Sentence, as_expression, unbounded
from proofcheck.problems.constants.kinks import flattened
from proofcheck.problems.constants.lipschitz import derivative, jacobian
from proofcheck.problems.constants.logic import BRANCHING
from proofcheck.problems.constants.supremum import supremum
from proofcheck.problems.model import Model

_MOST_ENTRIES = 9
_MOST_OPERATIONS = 45


def shown(words: str, values: Sequence[sympy.Basic]) -> Sentence:
    """The words and then the value or the vector, or nothing if that is too long."""
    vector = sympy.Tuple(*values)
    if len(vector) > _MOST_ENTRIES or sum(1 for _ in sympy.preorder_traversal(vector)) > 2 * _MOST_OPERATIONS:
        return ()
    return words, vector[0] if len(vector) == 1 else vector


def why_infinite(subject: str, estimate: Estimate) -> Sentence:
    if not estimate.why:
        return ()
    when = unbounded(estimate.lower)
    return (subject, *estimate.why, *(() if when is sympy.true else (", provided that ", when)), ".")


def derivative_sentence(words: str, expr: Expr, first: Sequence[Symbol], second: Sequence[Symbol]) -> Sentence:
    if not 0 < len(first) * len(second) <= _MOST_ENTRIES:
        return ()
    names = tuple({*first, *second})
    flat = flattened(expr, names, Region(names, sympy.true, sympy.true), {})
    matrix = jacobian([derivative(flat, variable) for variable in first], second)
    matrix = matrix.applyfunc(lambda entry: min(entry, _factored(entry), key=sympy.count_ops))
    rows = list(matrix) if 1 in matrix.shape else [sympy.Tuple(*row) for row in matrix.tolist()]
    value = shown(f"{words} is ", rows)
    return (*value, ", away from kinks." if expr.has(*BRANCHING) else ".") if value else ()


def _factored(entry: Expr) -> Expr:
    constant, rest = entry.as_independent(sympy.Function, as_Add=True)
    return entry if entry.has(sympy.Piecewise) else constant + sympy.factor(rest)


def support_sentence(model: Model) -> Sentence:
    """The values that the data point takes, or the range of each of its coordinates."""
    cells = support_cells(model)
    if not 0 < len(model.data_point) <= 3 or not cells:
        return ()
    names = shown("Over all deployed models, ", model.data_point)
    if not any(cell.variables for cell in cells) and len(cells) <= 4:
        values = [piece for cell in cells for piece in shown(", ", cell.point)][1:]
        return (*names, " takes the value " if len(cells) == 1 else " takes the values ", *values, ".")
    ranges = [piece for i in range(len(model.data_point)) for piece in (", " if i else "", *_range(model, cells, i))]
    return (names[0], *ranges[1:], ".")


def _range(model: Model, cells: Sequence[Cell], index: int) -> Sentence:
    name, given = model.data_point[index], model.assumptions
    values = list(dict.fromkeys(cell.point[index] for cell in cells))
    if len(values) <= 4 and all(value.is_number for value in values):
        return (name, " is ", *[piece for value in values for piece in (" or ", value)][1:])
    ends = []
    for side in (-1, 1):
        reach = Estimate((), ())
        for cell in cells:
            reach |= supremum(side * cell.point[index], Region(cell.variables, cell.condition, given))
        ends.append(side * as_expression(reach.upper, given))
    low, high = ends
    if low.is_infinite and high.is_infinite:
        return name, " has no bound on either side"
    if low.is_infinite or high.is_infinite:
        return (name, " is at most ", high) if low.is_infinite else (name, " is at least ", low)
    return name, " lies between ", low, " and ", high
