"""Z3 terms as fractions, so that comparisons can be written without division."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any, TypeAlias

import z3

from proofcheck.language.tree import SIGNS

Polynomial: TypeAlias = Fraction | z3.ArithRef  # numbers stay in Python, where arithmetic on them is free
Denominator = dict[int, tuple[z3.ArithRef, int]]  # by Z3's id: a factor and its power
_ZERO, _ONE = Fraction(0), Fraction(1)
_RELATIONS = {"<": z3.Z3_mk_lt, "<=": z3.Z3_mk_le, "==": z3.Z3_mk_eq, ">=": z3.Z3_mk_ge, ">": z3.Z3_mk_gt}


@lru_cache(maxsize=4096)
def _numeral(value: Fraction) -> z3.ArithRef:
    return z3.RealVal(str(value))


def _as_z3(value: Polynomial) -> z3.ArithRef:
    return _numeral(value) if isinstance(value, Fraction) else value


def _combine(
    make: Callable[..., Any], fold: Callable[..., Fraction], neutral: Fraction, parts: list[Any]
) -> Polynomial:
    """Through Z3's C interface: the Python operators spend most of their time checking sorts."""
    terms = [part for part in parts if type(part) is not Fraction]
    numbers = [part for part in parts if type(part) is Fraction]
    number = reduce(fold, numbers) if numbers else neutral
    if not terms or (fold is mul and not number):
        return number
    if number != neutral:
        terms.insert(0, _numeral(number))
    if len(terms) == 1:
        return terms[0]
    context = terms[0].ctx
    return z3.ArithRef(make(context.ref(), len(terms), (z3.Ast * len(terms))(*(term.ast for term in terms))), context)


def _add(parts: list[Polynomial]) -> Polynomial:
    return _combine(z3.Z3_mk_add, add, _ZERO, parts)


def _multiply(parts: list[Polynomial]) -> Polynomial:
    return _combine(z3.Z3_mk_mul, mul, _ONE, parts)


def _against_zero(relation: str, value: Polynomial) -> z3.BoolRef:
    if isinstance(value, Fraction):
        return z3.BoolVal((value > 0) - (value < 0) in SIGNS[relation])
    if relation == "!=":
        return z3.Not(_against_zero("==", value))
    return z3.BoolRef(_RELATIONS[relation](value.ctx.ref(), value.ast, _numeral(_ZERO).ast), value.ctx)


class Term:
    """A numerator over a product of factors. Where a factor is zero, comparisons have an arbitrary answer."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Polynomial, denominator: Denominator | None = None) -> None:
        self.numerator, self.denominator = numerator, denominator or {}

    @staticmethod
    def of(value: int | Fraction) -> "Term":
        return Term(Fraction(value))

    @staticmethod
    def sum(terms: Iterable["Term"]) -> "Term":
        numerators, denominator = _over_common_denominator(list(terms))
        return Term(_add(numerators), denominator)

    @staticmethod
    def product(factors: Iterable["Term"]) -> "Term":
        numerators = []
        denominator: Denominator = {}
        for factor in factors:
            numerators.append(factor.numerator)
            for key, (part, power) in factor.denominator.items():
                denominator[key] = part, power + denominator.get(key, (part, 0))[1]
        return Term(_multiply(numerators), denominator)

    @staticmethod
    def choice(condition: z3.BoolRef, then: "Term", otherwise: "Term") -> "Term":
        """Each side keeps its own denominator, since the side not chosen may be undefined."""

        def chosen(left: Polynomial, right: Polynomial) -> z3.ArithRef:
            return z3.If(condition, _as_z3(left), _as_z3(right))

        result = Term(chosen(then.numerator, otherwise.numerator))
        if then.denominator or otherwise.denominator:
            return result * Term(chosen(then._below(), otherwise._below())).inverse()
        return result

    def __add__(self, other: "Term") -> "Term":
        return Term.sum((self, other))

    def __neg__(self) -> "Term":
        return Term(_multiply([Fraction(-1), self.numerator]), self.denominator)

    def __sub__(self, other: "Term") -> "Term":
        return self + -other

    def __mul__(self, other: "Term") -> "Term":
        return Term.product((self, other))

    def __pow__(self, exponent: int) -> "Term":
        return Term.product([self] * exponent)

    def inverse(self) -> "Term":
        if isinstance(self.numerator, Fraction):
            return Term(_multiply([1 / self.numerator if self.numerator else Fraction(0), self._below()]))
        return Term(self._below(), {self.numerator.get_id(): (self.numerator, 1)})

    def compare(self, relation: str, other: "Term") -> z3.BoolRef:
        difference = self - other
        odd: list[Polynomial] = [factor for factor, power in difference.denominator.values() if power % 2]
        direct = _against_zero(relation, difference.numerator)
        if not odd or relation in ("==", "!="):
            return direct
        flipped = _against_zero(relation.translate(str.maketrans("<>", "><")), difference.numerator)
        is_negative = _against_zero("<", odd[0])
        for factor in odd[1:]:
            is_negative = z3.Xor(is_negative, _against_zero("<", factor))
        return z3.If(is_negative, flipped, direct)

    def is_defined(self) -> z3.BoolRef:
        return z3.And(*(_against_zero("!=", factor) for factor, _ in self.denominator.values()), True)

    def whole(self) -> z3.ArithRef:
        """The Z3 expression itself, with a division if there is a denominator."""
        return _as_z3(self.numerator) / self._below() if self.denominator else _as_z3(self.numerator)

    def _below(self) -> Polynomial:
        return _multiply([factor for factor, power in self.denominator.values() for _ in range(power)])


def _over_common_denominator(terms: list[Term]) -> tuple[list[Polynomial], Denominator]:
    common: Denominator = {}
    for term in terms:
        for key, (factor, power) in term.denominator.items():
            if power > common.get(key, (factor, 0))[1]:
                common[key] = factor, power
    if not common:
        return [term.numerator for term in terms], common

    def missing(term: Term) -> list[Polynomial]:
        return [f for key, (f, power) in common.items() for _ in range(power - term.denominator.get(key, (f, 0))[1])]

    return [_multiply([term.numerator, *missing(term)]) for term in terms], common
