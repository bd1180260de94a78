"""Sparse polynomials with rational coefficients, over numbered variables."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain

from flint import fmpq

Monomial = tuple[int, ...]  # its variables in order, each as often as its power
_MOST_PRODUCTS = 400_000


class TooLarge(Exception):
    """Multiplying out would take too long."""


class Polynomial(dict[Monomial, fmpq]):
    """Each monomial with its coefficient, which is never zero. Treated as immutable."""

    @staticmethod
    def constant(value: int | Fraction | fmpq) -> "Polynomial":
        return Polynomial({(): fmpq(value.numerator, value.denominator)} if value else {})

    @staticmethod
    def monomial(*variables: int) -> "Polynomial":
        return Polynomial({tuple(sorted(variables)): fmpq(1)})

    @staticmethod
    def sum(parts: Iterable["Polynomial"]) -> "Polynomial":
        *others, longest = sorted(parts, key=len) or [Polynomial()]
        return Polynomial.collect(chain.from_iterable(map(dict.items, others)), longest)

    @staticmethod
    def collect(terms: Iterable[tuple[Monomial, fmpq]], start: "Polynomial | None" = None) -> "Polynomial":
        total = Polynomial(start or ())
        for monomial, coefficient in terms:
            if monomial not in total:
                total[monomial] = coefficient
            elif combined := total[monomial] + coefficient:
                total[monomial] = combined
            else:
                del total[monomial]
        return total

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial.collect(other.items(), self)

    def __neg__(self) -> "Polynomial":
        return Polynomial({monomial: -coefficient for monomial, coefficient in self.items()})

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + -other

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        if len(self) * len(other) > _MOST_PRODUCTS:
            raise TooLarge
        return Polynomial.collect((tuple(sorted(m + n)), a * b) for m, a in self.items() for n, b in other.items())

    def __pow__(self, exponent: int) -> "Polynomial":  # type: ignore[override, unused-ignore]
        if exponent <= 1:
            return self if exponent else Polynomial.constant(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def scaled(self, factor: fmpq | int) -> "Polynomial":
        return Polynomial({monomial: factor * coefficient for monomial, coefficient in self.items()} if factor else {})

    def negative_part(self) -> "Polynomial":
        return Polynomial({monomial: -coefficient for monomial, coefficient in self.items() if coefficient < 0})

    @property
    def variables(self) -> set[int]:
        return {variable for monomial in self for variable in monomial}

    @property
    def is_constant(self) -> bool:
        return not any(self)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def content(coefficients: Iterable[fmpq]) -> fmpq:
    """The positive number whose removal leaves coprime integers."""
    common = fmpq(0)
    for coefficient in coefficients:
        common = common.gcd(coefficient)
    return common
