"""Minimising a function of one variable: cut the line where it has kinks or turns, then compare the low places."""

from typing import NamedTuple

import sympy
from sympy import Expr, Symbol, oo

from proofcheck.problems.exact.algebra import Undefined, Unsettled, derivative
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.formulas import limit
from proofcheck.problems.exact.isolation import rational_between
from proofcheck.problems.exact.line import Between, Cell, cells
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.exact.solutions import Solutions, from_cells, is_true


class _Stretch(NamedTuple):
    branch: Expr | None  # None where the function is undefined
    slope: int


def minimisers_on_line(f: Expr, x: Symbol, domain: Formula, oracle: Oracle) -> Solutions:
    def survey(inside: Oracle) -> _Stretch | None:
        if not is_true(domain, inside):
            return None
        try:
            branch = inside.resolve(f)
        except Undefined:
            return _Stretch(None, 0)
        is_interval = isinstance(inside, Between) and inside.x == x
        return _Stretch(branch, inside.sign(derivative(branch, x)) if is_interval else 0)

    found = list(cells(survey, x, oracle))
    may_jump = any(part.has(x) for part in f.atoms(sympy.Piecewise, sympy.sign))
    low_places = {index for index, cell in enumerate(found) if cell.value and cell.value.branch is not None}
    open_ends = []
    for index in sorted(low_places):
        branch, slope = found[index].value  # type: ignore[misc]
        if not slope:
            continue
        low_places.remove(index)
        bottom, top = (found[index].low, found[index].high)[::slope]
        if not top.is_infinite and _joins(branch, found[index + slope], x, oracle, may_jump):
            low_places.discard(index + slope)
        if bottom.is_infinite or not _joins(branch, found[index - slope], x, oracle, may_jump):
            open_ends.append((branch, bottom, slope))
            is_hole = not bottom.is_infinite and found[index - slope].value == _Stretch(None, 0)
            if is_hole and not limit(branch, x, bottom, slope, oracle).is_infinite:
                raise Unsettled("the loss is undefined at a point of the domain where it would be least")
    if len(low_places) > 1 or (low_places and open_ends):
        low_places, least = _lowest({index: _height(found[index], x, oracle) for index in sorted(low_places)}, oracle)
        for branch, bottom, slope in open_ends:
            if (infimum := limit(branch, x, bottom, slope, oracle)) == -oo or oracle.sign(infimum - least) < 0:
                return Solutions()
    return from_cells((Cell(cell.low, cell.high, index in low_places) for index, cell in enumerate(found)), x)


def _joins(branch: Expr, point: Cell[_Stretch | None], x: Symbol, oracle: Oracle, may_jump: bool) -> bool:
    """Whether the branch runs continuously into the point at its end."""
    if point.value is None or point.value.branch is None:
        return False
    if not may_jump or branch == point.value.branch:
        return True
    at = oracle.at([x], [point.low])
    try:
        return at.sign(at.resolve(branch) - point.value.branch) == 0
    except Undefined:
        return False


def _height(cell: Cell[_Stretch | None], x: Symbol, oracle: Oracle) -> Expr:
    """At a point, or on a flat interval."""
    assert cell.value
    ends = [end for end in (cell.low, cell.high) if not end.is_infinite]
    if cell.is_point or len(ends) == 2:
        inside = (cell.low + cell.high) / 2
    elif ends:
        inside = ends[0] + (1 if cell.high == oo else -1)
    else:
        inside = rational_between(cell.low, cell.high)
    return oracle.at([x], [inside]).value(cell.value.branch)


def _lowest(heights: dict[int, Expr], oracle: Oracle) -> tuple[set[int], Expr]:
    (first, least), *others = heights.items()
    best = {first}
    for index, height in others:
        if (sign := oracle.sign(height - least)) < 0:
            best, least = {index}, height
        elif sign == 0:
            best.add(index)
    return best, least
