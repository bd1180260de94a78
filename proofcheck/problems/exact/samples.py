"""A fixed pool of rational points. A formula that one of them meets is satisfiable, and Z3 need not be asked.

The points that meet a formula are kept as the bits of an integer, so `and` and `or` cost next to nothing.
"""

import operator
from functools import lru_cache, reduce
from random import Random
from typing import Any

import sympy
from flint import fmpq

from proofcheck.language.tree import SIGNS
from proofcheck.problems.exact.algebra import size

_COUNT = 160
_ALL = (1 << _COUNT) - 1
_LARGEST_FORMULA = 80
_VALUES = [fmpq(p, q) for p, q in ((1, 1), (2, 1), (1, 2), (1, 4), (4, 1), (1, 8), (3, 1), (1, 3), (3, 4), (10, 1))]
_POOL = [*_VALUES * 3, *_VALUES[:3] * 3, *(-value for value in _VALUES[:5]), fmpq(0)]


def is_met(formulas: tuple[Any, ...], but_not: Any) -> bool:
    return bool(reduce(operator.and_, (_verdicts(formula)[0] for formula in formulas), _verdicts(but_not)[1]))


@lru_cache(maxsize=50_000)
def _verdicts(formula: Any) -> tuple[int, int]:
    """The points at which the formula is surely true, and surely false."""
    if isinstance(formula, sympy.And | sympy.Or):
        true, false = zip(*map(_verdicts, formula.args), strict=True)
        if isinstance(formula, sympy.And):
            return reduce(operator.and_, true), reduce(operator.or_, false)
        return reduce(operator.or_, true), reduce(operator.and_, false)
    if isinstance(formula, bool | sympy.logic.boolalg.BooleanAtom):
        return (_ALL, 0) if formula else (0, _ALL)
    if not formula.is_Relational or size(formula) > _LARGEST_FORMULA or not (masks := _signs(*formula.args)):
        return 0, 0
    met = sum(masks[sign] for sign in SIGNS[formula.rel_op])
    return met, sum(masks.values()) - met


@lru_cache(maxsize=20_000)
def _signs(left: sympy.Expr, right: sympy.Expr) -> dict[int, int]:
    sides = _values(left), _values(right)
    if sides[0] is None or sides[1] is None:
        return {}
    masks = {-1: 0, 0: 0, 1: 0}
    for index, (a, b) in enumerate(zip(*sides, strict=True)):  # type: ignore[arg-type]
        if a is not None and b is not None:
            masks[(a > b) - (a < b)] |= 1 << index
    return masks


@lru_cache(maxsize=20_000)
def _values(part: sympy.Expr) -> list[fmpq | None] | None:
    """Of a rational function at each point, with None where it divides by zero."""
    if part.is_Rational:
        return [fmpq(part.p, part.q)] * _COUNT
    if part.is_Symbol:
        return list(Random(part.name).choices(_POOL, k=_COUNT))
    if part.is_Pow and part.exp.is_Integer and abs(part.exp.p) < 20 and (base := _values(part.base)):
        return [None if x is None or (part.exp.p < 0 and not x) else x**part.exp.p for x in base]
    if not (part.is_Add or part.is_Mul):
        return None
    join, total = operator.add if part.is_Add else operator.mul, _values(part.args[0])
    for other in map(_values, part.args[1:]):
        if total is None or other is None:
            return None
        total = [None if a is None or b is None else join(a, b) for a, b in zip(total, other, strict=True)]
    return total
