"""Normal forms, computed in FLINT. Whatever is not a polynomial, such as exp(x) or sqrt(2), counts as a variable."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx
from sympy import Expr, Symbol

Polynomial = Any  # flint.fmpq_mpoly
Point = tuple[Expr, ...]
Variables = tuple[Symbol, ...]
KINKS = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.sign)
_HIGHEST_POWER_OF_EXP = 48


class Unsettled(Exception):
    """The exact methods do not reach this question. The message says why."""


class Undefined(Unsettled):
    """An expression has no value here."""


class Ring:
    """Polynomials in everything that the expressions mention. With `reciprocals`, 1/x is a variable too."""

    def __init__(self, expressions: Iterable[Expr], reciprocals: bool = False) -> None:
        self._reciprocals = reciprocals
        self._powers: dict[Expr, list[tuple[Expr, int]]] = {}
        exponentials: dict[Expr, list[tuple[Expr, Expr]]] = {}
        seen, stack = set(), list(expressions)
        while stack:
            if (part := stack.pop()) in seen or part.is_Rational:
                continue
            seen.add(part)
            if part.is_Add or part.is_Mul:
                stack += part.args
            elif self._is_whole_power(part):
                stack.append(part.base)
            elif not reciprocals and (isinstance(part, sympy.exp) or part is sympy.E):
                terms = sympy.Add.make_args(expanded(part.as_base_exp()[1]))
                exponentials[part] = [term.as_coeff_Mul(rational=True) for term in terms]
            elif part.is_Pow and part.exp.is_Rational:
                unit = sympy.Rational(-1 if reciprocals and part.exp < 0 else 1, part.exp.q)
                whole = 0 if reciprocals else int(part.exp)  # x^(5/2) is x² times √x
                self._powers[part] = [(sympy.Pow(part.base, unit, evaluate=False), int((part.exp - whole) / unit))]
                stack += [part.base] if whole else []
            else:
                self._powers[part] = [(part, 1)]
        self._share_exponentials(exponentials)
        self.variables: list[Expr] = sorted({v for powers in self._powers.values() for v, _ in powers}, key=_rank)
        self.context = fmpq_mpoly_ctx.get(("x", max(1, len(self.variables))), "lex")
        self.index = {variable: index for index, variable in enumerate(self.variables)}
        self._one = self.context.constant(1)
        self._done: dict[Expr, tuple[Polynomial, Polynomial]] = {}

    def _is_whole_power(self, part: Expr) -> bool:
        return bool(part.is_Pow and part.exp.is_Integer and (part.exp.p > 0 or not self._reciprocals))

    def _share_exponentials(self, exponentials: dict[Expr, list[tuple[Expr, Expr]]]) -> None:
        """Write exp(x) and exp(3x/2 + y) in the same variables, exp(x/2) and exp(y)."""
        rates: dict[Expr, list[Expr]] = {}
        for terms in exponentials.values():
            for rate, rest in terms:
                rates.setdefault(rest, []).append(rate)
        units = {rest: abs(reduce(sympy.Rational.gcd, found)) for rest, found in rates.items()}
        for part, terms in exponentials.items():
            self._powers[part] = []
            for rate, rest in (term for term in terms if term[0]):
                unit = units[rest] if abs(rate) <= _HIGHEST_POWER_OF_EXP * units[rest] else abs(rate)
                self._powers[part].append((sympy.exp(unit * rest, evaluate=False), int(rate / unit)))

    def fraction(self, expression: Expr) -> tuple[Polynomial, Polynomial]:
        """A numerator and a denominator without common factors."""
        above, below = self._fraction(expression)
        if below.is_one():
            return above, below
        common = above.gcd(below)
        return above / common, below / common

    def polynomial(self, expression: Expr) -> Polynomial:
        assert self._reciprocals
        return self._fraction(expression)[0]

    def _fraction(self, part: Expr) -> tuple[Polynomial, Polynomial]:
        if part.is_Rational:
            return self.context.constant(fmpq(part.p, part.q)), self._one
        if part in self._done:
            return self._done[part]
        if part.is_Add:
            above, below = self._fraction(part.args[0])
            for top, bottom in map(self._fraction, part.args[1:]):
                if bottom == below:
                    above = above + top
                else:
                    common = below.gcd(bottom)
                    above, below = above * (bottom / common) + top * (below / common), below * (bottom / common)
        else:
            if part.is_Mul:
                powers = [(self._fraction(factor), 1) for factor in part.args]
            elif part in self._powers:
                powers = [((self.context.gen(self.index[v]), self._one), power) for v, power in self._powers[part]]
                if not self._reciprocals and part.is_Pow and part.exp.is_Rational and (whole := int(part.exp)):
                    powers.append((self._fraction(part.base), whole))
            else:
                powers = [(self._fraction(part.base), part.exp.p)]
            above = below = self._one
            for pair, power in powers:
                top, bottom = pair if power > 0 else pair[::-1]
                above, below = above * top ** abs(power), below * bottom ** abs(power)
            if below.is_zero():
                raise Undefined("a division by zero")
        self._done[part] = above, below
        return above, below

    def expression(self, polynomial: Polynomial) -> Expr:
        return sympy.Add(*(self._term(powers, factor) for powers, factor in polynomial.terms()))

    def _term(self, powers: Sequence[int], factor: fmpq) -> Expr:
        parts, exponents = [rational(factor)], []
        for variable, power in zip(self.variables, powers, strict=False):
            if power and isinstance(variable, sympy.exp):
                exponents.append(int(power) * variable.args[0])
            elif power:
                parts.append(
                    variable.base ** (variable.exp * int(power)) if variable.is_Pow else variable ** int(power)
                )
        return sympy.Mul(*parts, sympy.exp(sympy.Add(*exponents))) if exponents else sympy.Mul(*parts)

    def by_powers(self, polynomial: Polynomial, variable: Expr) -> list[Polynomial]:
        """The coefficients of 1, x, x², ..."""
        if variable not in self.index:
            return [polynomial]
        found: list[Polynomial] = []
        while not polynomial.is_zero() or not found:
            polynomial, rest = divmod(polynomial, self.context.gen(self.index[variable]))
            found.append(rest)
        return found

    def has_reducible_root(self, polynomial: Polynomial) -> bool:
        degrees = zip(self.variables, polynomial.degrees(), strict=False)
        return any(v.is_Pow and v.exp.is_Rational and degree >= v.exp.q > 1 for v, degree in degrees)


@lru_cache(maxsize=20_000)
def _rank(variable: Expr) -> tuple[bool, str]:
    return not variable.is_Symbol, variable.name if variable.is_Symbol else sympy.srepr(variable)


def rational(value: fmpq) -> Expr:
    return sympy.Rational(int(value.p), int(value.q))


@lru_cache(maxsize=50_000)
def expanded(expression: Expr) -> Expr:
    ring = Ring([expression], reciprocals=True)
    return ring.expression(ring.polynomial(expression))


@lru_cache(maxsize=50_000)
def factors(expression: Expr) -> tuple[Expr, tuple[tuple[Expr, int], ...]]:
    """A rational number and irreducible factors with their powers, which are negative in the denominator."""
    if expression.is_Rational:
        return expression, ()
    if expression.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        raise Undefined("an expression without a real value")
    ring = Ring([expression])
    number = sympy.S.One
    found: dict[Expr, int] = {}
    for polynomial, side in zip(ring.fraction(expression), (1, -1), strict=True):
        if ring.has_reducible_root(polynomial):
            scale, parts = factors(ring.expression(polynomial))
        else:
            content, pieces = polynomial.factor()
            scale, parts = rational(content), tuple((ring.expression(piece), int(power)) for piece, power in pieces)
        if side < 0 and scale == 0:
            raise Undefined("a division by zero")
        number *= scale**side
        for part, power in parts:
            found[part] = found.get(part, 0) + side * power
    return number, tuple((part, power) for part, power in found.items() if power and number)


@lru_cache(maxsize=50_000)
def tidy(expression: Expr) -> Expr:
    """An equal expression in lowest terms, factored unless it is shorter multiplied out."""
    number, parts = factors(expression)
    if not parts:
        return number
    if number < 0:  # 1/(1 - x) reads better than -1/(x - 1)
        mixed = (p for p in parts if p[1] % 2 and p[0].is_Add and any(t.as_coeff_Mul()[0] < 0 for t in p[0].args))
        if flipped := next(mixed, None):
            number, parts = -number, tuple((-p[0], p[1]) if p is flipped else p for p in parts)
    product = sympy.Mul(*(part**power for part, power in parts))
    if product.is_Add or all(power > 0 or not (part.is_Add or part.is_Symbol) for part, power in parts):
        flat = expanded(number * product)
        if product.is_Add or not flat.free_symbols or size(flat) <= size(product) + 1:
            return flat
    return number * product


def grouped(expression: Expr, stays_outside: Callable[[Expr], bool]) -> Expr:
    """A sum of products of the chosen factors, each with a tidy coefficient."""
    groups: dict[Expr, list[Expr]] = {}
    for term in sympy.Add.make_args(expanded(expression)):
        outside, inside = sympy.sift(sympy.Mul.make_args(term), lambda part: bool(stays_outside(part)), binary=True)
        groups.setdefault(sympy.Mul(*outside), []).append(sympy.Mul(*inside))
    return sympy.Add(*(tidy(sympy.Add(*terms)) * outside for outside, terms in groups.items()))


def size(expression: sympy.Basic) -> int:
    """The number of leaves, with long numbers counted by their length."""
    if expression.is_Rational:
        return 1 + (int(expression.p).bit_length() + int(expression.q).bit_length()) // 64
    return sum(map(size, expression.args)) or 1


@lru_cache(maxsize=20_000)
def coefficients(expression: Expr, variable: Symbol) -> tuple[Expr, ...] | None:
    """Those of 1, x, x², ..., or None if the expression is not a polynomial in the variable."""
    ring = Ring([expression], reciprocals=True)
    if any(other != variable and variable in other.free_symbols for other in ring.variables):
        return None
    return tuple(map(ring.expression, ring.by_powers(ring.polynomial(expression), variable)))


@lru_cache(maxsize=20_000)
def gradient(expression: Expr, variables: tuple[Symbol, ...]) -> Point:
    """Of an expression without kinks."""
    ring = Ring([expression], reciprocals=True)
    polynomial = ring.polynomial(expression)
    inner = [(v, index) for v, index in ring.index.items() if not v.is_Symbol and v.free_symbols]

    def partial(x: Symbol) -> Expr:
        direct = ring.expression(polynomial.derivative(ring.index[x])) if x in ring.index else 0
        chained = (ring.expression(polynomial.derivative(i)) * v.diff(x) for v, i in inner if x in v.free_symbols)
        return sympy.Add(direct, *chained)

    return tuple(map(partial, variables))


def derivative(expression: Expr, variable: Symbol) -> Expr:
    return gradient(expression, (variable,))[0]


def affine_parts(expressions: Sequence[Expr], variables: Sequence[Symbol]) -> tuple[list[Point], Point] | None:
    """The rows of A, and b, if the expressions are A·x + b."""
    if any(kink.has(*variables) for expression in expressions for kink in expression.atoms(*KINKS)):
        return None
    rows = [gradient(expression, tuple(variables)) for expression in expressions]
    if any(not entry.free_symbols.isdisjoint(variables) for row in rows for entry in row):
        return None
    origin = dict.fromkeys(variables, sympy.S.Zero)
    return rows, tuple(substitute(expanded(expression), origin) for expression in expressions)


def substitute(expression: Any, values: Mapping[Any, Any]) -> Any:
    """`xreplace`, without SymPy's slow attempts to decide kinks and comparisons."""
    if expression in values:
        return values[expression]
    if not expression.args:
        return expression
    parts = [substitute(part, values) for part in expression.args]
    if all(new is old for new, old in zip(parts, expression.args, strict=True)):
        return expression
    if expression.is_Relational or isinstance(expression, KINKS):
        is_plain = all(part.is_Rational for part in parts)
        return expression.func(*parts) if is_plain else expression.func(*parts, evaluate=False)
    return expression.func(*parts)


def compare(left: Any, relation: str, right: Any = 0) -> Any:
    """A comparison that SymPy leaves as it is."""
    return sympy.Rel(sympy.S(left), sympy.S(right), relation, evaluate=False)


def dot(left: Iterable[Expr], right: Iterable[Expr]) -> Expr:
    return sympy.Add(*(a * b for a, b in zip(left, right, strict=True)))


def helper(name: str) -> Symbol:
    """A variable that no user's name can clash with."""
    return Symbol(f"#{name}", real=True)
