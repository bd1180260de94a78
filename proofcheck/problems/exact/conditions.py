"""Joining regimes that have the same answer, and writing their conditions briefly."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

import sympy
from sympy import Expr, Symbol

from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Undefined, Unsettled, coefficients, compare, factors, size, tidy
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.regimes import Regime

T = TypeVar("T")
Cube = dict[Expr, frozenset[int]]  # the signs that each factor may have
_RELATIONS = {(-1,): "<", (0,): "==", (1,): ">", (-1, 0): "<=", (0, 1): ">=", (-1, 1): "!="}
_ALL = frozenset((-1, 0, 1))


def merge(found: Sequence[tuple[Regime, T]], first: Sequence[Symbol] = ()) -> list[tuple[Formula, T]]:
    """One entry for each different answer. Conditions are solved for the symbols in `first` where that is easy."""
    if len(found) == 1:
        return [(sympy.true, found[0][1])]
    groups: list[tuple[T, list[Regime]]] = []
    for regime, answer in sorted(found, key=lambda pair: list(pair[0].choices.values()).count(0)):
        on_boundary = 0 in regime.choices.values()
        equal = (members for other, members in groups if agree(answer, other, None))
        extended = (members for other, members in groups if on_boundary and agree(answer, other, regime))
        if (members := next(equal, None) or next(extended, None)) is None:
            groups.append((answer, [regime]))
        else:
            members.append(regime)
    everything = [regime for regime, _ in found]
    return [(_describe(members, everything, tuple(first)), answer) for answer, members in groups]


def as_piecewise(found: Sequence[tuple[Regime, Expr | Unsettled]]) -> Expr:
    for _, value in found:
        if isinstance(value, Unsettled):
            raise value
    return piecewise([(value, condition) for condition, value in merge(found)])


def piecewise(branches: Sequence[tuple[Expr, Formula]]) -> Expr:
    """From branches that cover everything that matters."""
    last = branches[-1][0]
    return sympy.Piecewise(*branches[:-1], (last, True), evaluate=False) if len(branches) > 1 else last


def agree(answer: Any, other: Any, regime: Regime | None) -> bool:
    """Whether the other answer would do: it is the same, or provably has the same values throughout the regime."""
    if isinstance(answer, Expr) and isinstance(other, Expr):
        return answer == other or (regime is not None and _equal_in(answer, other, regime))
    if isinstance(answer, tuple) and isinstance(other, tuple):
        return len(answer) == len(other) and all(agree(a, b, regime) for a, b in zip(answer, other, strict=True))
    if is_dataclass(answer) and type(answer) is type(other):
        names = [field.name for field in fields(answer) if field.compare]
        return all(agree(getattr(answer, name), getattr(other, name), regime) for name in names)
    return bool(answer == other) or (isinstance(answer, Unsettled) and isinstance(other, Unsettled))


def _equal_in(value: Expr, other: Expr, regime: Regime) -> bool:
    if not (value.free_symbols or other.free_symbols):
        return False
    try:
        if factors(regime.pinned(value) - regime.pinned(other))[0] == 0:
            return True
    except Undefined:
        return False
    return not any(e.atoms(sympy.Function) for e in (value, other)) and regime.proves(compare(value, "==", other))


def with_values(answer: T, change: Callable[[Expr], Expr]) -> T:
    """The answer with every expression in it changed."""
    item: Any = answer
    if isinstance(item, Expr):
        item = change(item)
    elif isinstance(item, tuple):
        item = tuple(with_values(part, change) for part in item)
    elif is_dataclass(item) and not isinstance(item, type):
        item = replace(item, **{field.name: with_values(getattr(item, field.name), change) for field in fields(item)})
    return item  # type: ignore[no-any-return]


def _describe(members: list[Regime], everything: list[Regime], first: tuple[Symbol, ...]) -> Formula:
    """Widen each regime for as long as it meets no regime outside the group, then drop the ones covered."""
    given, seconds = members[0].given, members[0].seconds
    others = [regime for regime in everything if regime not in members]

    def stays_inside(cube: Cube) -> bool:
        near = [other for other in others if all(sign in cube.get(f, _ALL) for f, sign in other.choices.items())]
        return not near or ask.satisfiable(given, *_literals(cube), _union(near), seconds=seconds) is False

    def is_covered(cube: Cube, by: list[Cube]) -> bool:
        if any(all(cube.get(f, _ALL) <= signs for f, signs in other.items()) for other in by):
            return True
        union = sympy.Or(*(sympy.And(*_literals(other)) for other in by))
        return bool(by) and ask.proves(union, given, *_literals(cube), seconds=seconds)

    cubes: list[Cube] = []
    for regime in members:
        cube = {factor: frozenset([sign]) for factor, sign in regime.choices.items()}
        if is_covered(cube, cubes):
            continue
        order = sorted(cube, key=lambda factor: -size(factor))
        for factor in order:
            if stays_inside(wider := {f: signs for f, signs in cube.items() if f != factor}):
                cube = wider
        for factor in (factor for factor in order if factor in cube):
            for sign in (1, -1) if 0 in cube[factor] else (0, -min(cube[factor])):
                added = _literals(cube | {factor: frozenset([sign])})
                possible = ask.satisfiable(given, *added, seconds=seconds) is not False
                if possible and stays_inside(wider := cube | {factor: cube[factor] | {sign}}):
                    cube = wider
                    break
        cubes.append(cube)
    for cube in list(cubes) if len(cubes) > 1 else []:
        if is_covered(cube, [other for other in cubes if other is not cube]):
            cubes.remove(cube)
    return sympy.Or(*(_written(cube, given, first, seconds) for cube in cubes))


def _written(cube: Cube, given: Formula, first: tuple[Symbol, ...], seconds: float) -> Formula:
    """Bounds on single symbols may show that a factor can be divided by."""
    bounds = sympy.And(given, *(_literal(f, signs) for f, signs in cube.items() if len(f.free_symbols) == 1))
    return sympy.And(
        *(_solved(f, signs, bounds if len(f.free_symbols) > 1 else given, first, seconds) for f, signs in cube.items())
    )


def _union(regimes: list[Regime]) -> Formula:
    return _any_of(tuple(tuple(regime.conditions[1:]) for regime in regimes))


@lru_cache(maxsize=5_000)
def _any_of(conjunctions: tuple[tuple[Formula, ...], ...]) -> Formula:
    return sympy.Or(*(sympy.And(*parts) for parts in conjunctions))


def _literals(cube: Cube) -> list[Formula]:
    return [_literal(factor, signs) for factor, signs in cube.items()]


@lru_cache(maxsize=50_000)
def _literal(factor: Expr, signs: frozenset[int]) -> Formula:
    return compare(factor, _RELATIONS[tuple(sorted(signs))])


@lru_cache(maxsize=5_000)
def _solved(factor: Expr, signs: frozenset[int], given: Formula, first: tuple[Symbol, ...], seconds: float) -> Formula:
    """C >= 2·γ in place of C - 2·γ >= 0."""
    for name in (name for name in (*first, *sorted(factor.free_symbols, key=str)) if name in factor.free_symbols):
        parts = coefficients(factor, name)
        if not parts or len(parts) != 2:
            continue
        for side in (1, -1):
            slope = side * parts[1]
            if slope > 0 if slope.is_Rational else ask.proves(compare(slope, ">"), given, seconds=seconds):
                relation = _RELATIONS[tuple(sorted(side * sign for sign in signs))]
                return compare(name, relation, tidy(-parts[0] / parts[1]))
    terms = sympy.Add.make_args(factor)
    negative = sympy.Add(*(term for term in terms if term.as_coeff_Mul()[0] < 0))
    return compare(factor - negative, _RELATIONS[tuple(sorted(signs))], -negative)


def complement(formula: Formula) -> Formula:
    """Where the formula is false or, since that counts as false, undefined."""
    if isinstance(formula, sympy.And | sympy.Or):
        return (sympy.Or if isinstance(formula, sympy.And) else sympy.And)(*map(complement, formula.args))
    if not formula.is_Relational or formula.has(sympy.Piecewise):
        return sympy.Not(formula).to_nnf(simplify=False)
    powers = [power for power in formula.atoms(sympy.Pow) if power.base.free_symbols and power.exp.is_Rational]
    holes = [compare(power.base, "==") for power in powers if power.exp < 0]
    holes += [compare(power.base, "<") for power in powers if not power.exp.is_Integer]
    holes += [compare(part.args[0], "<=") for part in formula.atoms(sympy.log) if part.free_symbols]
    return sympy.Or(formula.negated, *holes)


def shortened(formula: Formula, given: Formula, seconds: float) -> Formula:
    """The formula without the parts that make no difference where `given` holds."""
    if not isinstance(formula, sympy.And | sympy.Or):
        if ask.proves(formula, given, seconds=seconds):
            return sympy.true
        return sympy.false if ask.satisfiable(formula, given, seconds=seconds) is False else formula
    parts = sorted(formula.args, key=lambda part: -size(part))
    for index, part in enumerate(parts):
        rest = formula.func(*parts[:index], *parts[index + 1 :])
        context = rest if isinstance(formula, sympy.And) else complement(rest)
        parts[index] = shortened(part, sympy.And(given, context), seconds)
    return formula.func(*parts)
