"""Running an algorithm once for each regime of its symbols."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TypeVar

import sympy
from sympy import Expr, Symbol

from proofcheck.problems.exact import ask, samples
from proofcheck.problems.exact.algebra import Unsettled, coefficients, compare, substitute, tidy
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.line import sign_by_zeros
from proofcheck.problems.exact.oracle import Oracle, sign_by_factors, sign_without_root

T = TypeVar("T")
_RELATIONS = {-1: "<", 0: "==", 1: ">"}
MOST_REGIMES = 400


class Regime(Oracle):
    """The values that meet `given` and the choices so far. Inside `explore`, an open sign becomes a new choice."""

    def __init__(self, given: Formula, seconds: float) -> None:
        self.given, self.seconds = given, seconds
        self.choices: dict[Expr, int] = {}
        self._known: dict[Expr, int] = {}  # the choices, and what follows from them
        self._waiting: list[Regime] | None = None
        self._may_split: Callable[[Expr], bool] = lambda factor: True

    @property
    def conditions(self) -> list[Formula]:
        return [self.given, *(has_sign(factor, sign) for factor, sign in self.choices.items())]

    def proves(self, claim: Formula, *also: Formula) -> bool:
        return ask.proves(claim, *self.conditions, *also, seconds=self.seconds)

    @contextmanager
    def splitting_only(self, may_split: Callable[[Expr], bool]) -> Iterator[None]:
        """For a while, an open sign of any other factor raises Unsettled."""
        before, self._may_split = self._may_split, may_split
        try:
            yield
        finally:
            self._may_split = before

    def pinned(self, expression: Expr) -> Expr:
        for name, value in _solved(self.given, tuple(factor for factor, sign in self.choices.items() if not sign)):
            expression = substitute(expression, {name: value})
        return expression

    def _smooth_sign(self, expression: Expr) -> int:
        return sign_by_factors(expression, self._factor_sign)

    def _factor_sign(self, factor: Expr) -> int:
        if factor not in self._known and not (pinned := self.pinned(factor)).free_symbols:
            self._known[factor] = self.sign(pinned)
        if factor not in self._known:
            reduced = sign_without_root(factor, self, factor.free_symbols) if _has_root(factor) else None
            if reduced is None and len(factor.free_symbols) == 1 and _is_transcendental(factor):
                (x,) = factor.free_symbols  # Z3 knows little about such a function, but its zeros can be found
                with suppress(Unsettled):
                    reduced = sign_by_zeros(factor, x, Regime(sympy.true, self.seconds), lambda z: self.sign(x - z))
            self._known[factor] = self._choose(factor) if reduced is None else reduced
        return self._known[factor]

    def _choose(self, factor: Expr) -> int:
        possible = _possible_signs(factor, self.given, self.seconds)
        if self.choices:
            possible = _narrowed(possible, factor, self.conditions, self.seconds)
        if len(possible) > 1:
            if self._waiting is None or not self._may_split(factor):
                raise Unsettled("the answer depends on the parameters")
            self._waiting += [self._with(factor, sign) for sign in possible[1:]]
            self.choices[factor] = possible[0]
        return possible[0]

    def _with(self, factor: Expr, sign: int) -> "Regime":
        other = Regime(self.given, self.seconds)
        other.choices, other._known = self.choices | {factor: sign}, self._known | {factor: sign}
        return other


def explore(
    task: Callable[[Regime], T], given: Formula, seconds: float, patience: float = float("inf")
) -> list[tuple[Regime, T | Unsettled]]:
    """Disjoint regimes that cover `given`, with the task's result in each. A regime may be empty if Z3 cannot tell."""
    waiting, deadline = [Regime(given, seconds)], time.monotonic() + patience
    found: list[tuple[Regime, T | Unsettled]] = []
    while waiting:
        regime = waiting.pop(0)
        regime._waiting = waiting
        try:
            if found and (len(found) >= MOST_REGIMES or time.monotonic() > deadline):
                raise Unsettled("there are too many regimes to follow in the time allowed")
            found.append((regime, task(regime)))
        except Unsettled as reason:
            found.append((regime, reason))
        regime._waiting = None
    return found


@lru_cache(maxsize=50_000)
def has_sign(factor: Expr, sign: int) -> Formula:
    return compare(factor, _RELATIONS[sign])


def _is_transcendental(factor: Expr) -> bool:
    return any(part.free_symbols for part in factor.atoms(sympy.Function))


@lru_cache(maxsize=50_000)
def _has_root(factor: Expr) -> bool:
    return any(power.exp == sympy.S.Half and power.free_symbols for power in factor.atoms(sympy.Pow))


@lru_cache(maxsize=50_000)
def _possible_signs(factor: Expr, given: Formula, seconds: float) -> tuple[int, ...]:
    positive = {part.lhs for part in sympy.And.make_args(given) if isinstance(part, sympy.Gt) and part.rhs == 0}
    if factor.free_symbols <= positive and _has_positive_terms(factor):
        return (1,)
    return _narrowed((1, -1, 0), factor, [given], seconds)


def _has_positive_terms(part: Expr) -> bool:
    if part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer):
        return all(map(_has_positive_terms, part.args[:1] if part.is_Pow else part.args))
    return bool(part.is_Symbol or (part.is_Rational and part.p > 0))


def _narrowed(signs: tuple[int, ...], factor: Expr, conditions: list[Formula], seconds: float) -> tuple[int, ...]:
    """Without the signs that Z3 rules out. One always stays."""
    if len(signs) == 1:
        return signs
    seen = [sign for sign in signs if samples.is_met((*conditions, has_sign(factor, sign)), False)]
    if len(seen) == 1 and len(signs) == 3 and ask.proves(has_sign(factor, seen[0]), *conditions, seconds=seconds):
        return (seen[0],)
    possible = list(signs)
    for sign in reversed(signs):
        if len(possible) > 1 and ask.satisfiable(*conditions, has_sign(factor, sign), seconds=seconds) is False:
            possible.remove(sign)
    return tuple(possible)


@lru_cache(maxsize=5_000)
def _solved(given: Formula, zeros: tuple[Expr, ...]) -> tuple[tuple[Symbol, Expr], ...]:
    """The equations that can be solved for a symbol without dividing, solved in turn."""
    stated = [part.lhs - part.rhs for part in sympy.And.make_args(given) if isinstance(part, sympy.Eq)]
    found: list[tuple[Symbol, Expr]] = []
    for zero in [*stated, *zeros]:
        for name, value in found:
            zero = substitute(zero, {name: value})
        for name in sorted(zero.free_symbols, key=str):
            parts = coefficients(zero, name)
            if parts and len(parts) == 2 and parts[1].is_Rational:
                found.append((name, tidy(-parts[0] / parts[1])))
                break
    return tuple(found)
