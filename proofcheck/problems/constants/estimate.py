"""What is known of a supremum: values that it is shown to reach, and values that it is proved not to pass."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import sympy
from sympy import And, Expr, Or, false, oo, true
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.logic import (
    BRANCHING,
    branches,
    defined,
    implies,
    impossible,
    negated,
    ordered,
    shortened,
)
from proofcheck.problems.exact.algebra import compare, size, tidy
from proofcheck.solvers.signs import sign

# The largest of the values whose conditions on the parameters hold; minus infinity where none does.
Cases = tuple[tuple[Boolean, Expr], ...]
Sentence = tuple[str | sympy.Basic, ...]  # words and mathematics in turn


@dataclass(frozen=True)
class Estimate:
    lower: Cases
    upper: Cases
    why: Sentence = ()  # where it is infinite, what makes it so

    @staticmethod
    def exactly(value: Expr | int) -> "Estimate":
        cases = ((true, sympy.S(value)),)
        return Estimate(cases, cases)

    @staticmethod
    def infinite(surely: Boolean, possibly: Boolean, why: Sentence = ()) -> "Estimate":
        return Estimate(only_if(surely, UNBOUNDED), only_if(possibly, UNBOUNDED), why)

    def __or__(self, other: "Estimate") -> "Estimate":
        """The larger of the two."""
        lower, upper = (tuple(dict.fromkeys(side)) for side in (self.lower + other.lower, self.upper + other.upper))
        return Estimate(lower, upper, self.why or other.why)

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(added(self.lower, other.lower), added(self.upper, other.upper))

    def map(self, increasing: Callable[[Expr], Expr]) -> "Estimate":
        """Under an increasing function that is unbounded above."""
        lower, upper = (
            tuple((c, v if v is oo else increasing(v)) for c, v in side) for side in (self.lower, self.upper)
        )
        return Estimate(lower, upper, self.why)

    def refined(self, other: "Estimate", given: Boolean) -> "Estimate":
        """With a second estimate of the same quantity."""
        if at_most(self.upper, other.upper, given):
            upper = self.upper
        elif at_most(other.upper, self.upper, given):
            upper = other.upper
        else:
            upper = tuple((And(c, d), sympy.Min(v, w)) for c, v in self.upper for d, w in other.upper)
        return replace(self | other, upper=upper)

    def because(self, *why: str | sympy.Basic) -> "Estimate":
        """With a reason for being infinite, unless it has one or needs none."""
        return replace(self, why=self.why or why) if unbounded(self.lower) is not false else self

    def is_sharp(self, given: Boolean) -> bool:
        return at_most(self.upper, self.lower, given)

    def is_settled(self, given: Boolean) -> bool:
        """Sharp, or between numbers so close that more work would at best rename the answer."""
        plain = all(
            condition is true and value.is_number and value is not oo for condition, value in self.lower + self.upper
        )
        if plain and self.lower and self.upper:
            low, high = (max(float(value) for _, value in side) for side in (self.lower, self.upper))
            return high - low <= 1e-7 * (1 + abs(high))
        return self.is_sharp(given)

    def is_infinite(self, given: Boolean) -> bool:
        return implies(given, unbounded(self.lower))


UNBOUNDED: Cases = ((true, oo),)
NOTHING = Estimate((), ())
ZERO = Estimate.exactly(0)
UNKNOWN = Estimate((), UNBOUNDED)


def largest(estimates: Iterable[Estimate], given: Boolean) -> Estimate:
    """The largest of some estimates. Once that is infinite, the rest are not computed."""
    result = NOTHING
    for estimate in estimates:
        result |= estimate
        if result.is_infinite(given):
            return Estimate.infinite(true, true, estimate.why)
    return result


def only_if(condition: Boolean, cases: Cases) -> Cases:
    return tuple((both, value) for own, value in cases if (both := And(condition, own)) is not false)


def added(first: Cases, second: Cases) -> Cases:
    return tuple((And(c, d), oo if oo in (v, w) else v + w) for c, v in first for d, w in second)


def unbounded(cases: Cases) -> Boolean:
    return Or(*(condition for condition, value in cases if value is oo))


def exceeds(value: Expr, cases: Cases) -> Boolean:
    """The condition that `value` is larger than the cases' maximum."""

    def larger(other: Expr) -> Boolean:
        if other is oo or value is oo:
            return sympy.S(other is not oo)
        difference = value - other
        known = None if difference.free_symbols else sign(difference)
        return compare(difference, ">") if known is None else sympy.S(known > 0)

    return And(*(Or(negated(condition), larger(other)) for condition, other in cases))


def at_most(first: Cases, second: Cases, given: Boolean) -> bool:
    return all(case in second or impossible(given, case[0], exceeds(case[1], second)) for case in first)


def pruned(cases: Cases, given: Boolean) -> Cases:
    """The same maximum, with no case and no condition that makes no difference."""
    if (finite := negated(unbounded(cases))) is not true:
        cases = tuple(case for case in cases if case[1] is oo or not impossible(given, finite, case[0]))
    values = ordered({value for _, value in cases})
    kept = [(Or(*(condition for condition, other in cases if other == value)), value) for value in values]
    for i, (condition, value) in enumerate(kept):
        if condition is not true and value is not oo and implies(given, defined(value)):
            kept[i] = (true if at_most(((true, value),), tuple(kept), given) else condition, value)
    for case in kept[:]:
        if at_most((case,), tuple(other for other in kept if other != case), given):
            kept.remove(case)
    return tuple((shortened(condition, given), value) for condition, value in kept)


def as_expression(cases: Cases, given: Boolean) -> Expr:
    """The maximum as one expression."""
    cases = pruned(cases, given)
    for condition, _ in cases:
        if condition is not true:
            then = tuple((true if own == condition else own, value) for own, value in cases)
            otherwise = tuple(case for case in cases if case[0] != condition)
            return sympy.Piecewise(
                (as_expression(then, And(given, condition)), condition),
                (as_expression(otherwise, And(given, negated(condition))), true),
            )
    values = [tidied(value, given) for _, value in cases]
    values = [
        min(value, tidy(value), key=size) if value.is_rational_function() and value is not oo else value
        for value in values
    ]
    if len(values) == 2 and sympy.expand(values[0] + values[1]) == 0:
        return tidied(sympy.Abs(values[0]), given)
    return sympy.Max(*values) if values else -oo


def tidied(value: Expr, given: Boolean) -> Expr:
    """With each absolute value, maximum and choice resolved that `given` settles."""
    if not value.free_symbols or not value.args:
        return value
    if isinstance(value, sympy.Abs):
        factors = sympy.Mul.make_args(sympy.factor(value.args[0]))
        if len(factors) > 1:
            return sympy.Mul(*(tidied(sympy.Abs(factor), given) for factor in factors))
    if isinstance(value, BRANCHING):
        for condition, option in branches(value):
            if implies(given, condition):
                return tidied(option, given)
        return value
    return value.func(*(tidied(part, given) for part in value.args))
