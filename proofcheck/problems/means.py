"""Means under nested distributions, in closed form. Entries are averaged out from the last to the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, factorial, prod

import sympy
from flint import fmpq
from sympy import Expr, Symbol, oo

from proofcheck.problems.exact.algebra import (
    Polynomial,
    Ring,
    Unsettled,
    affine_parts,
    coefficients,
    compare,
    expanded,
    grouped,
    helper,
    substitute,
    tidy,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.conditions import as_piecewise
from proofcheck.problems.exact.line import cells
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.exact.regimes import explore


@dataclass(frozen=True)
class Draw:
    """A [data] entry."""

    symbol: Symbol
    family: str | None  # Normal, Uniform, Bernoulli or Exponential; None for a plain expression
    arguments: tuple[Expr, ...]

    @property
    def support(self) -> Formula:
        z, first, last = self.symbol, self.arguments[0], self.arguments[-1]
        if self.family == "Bernoulli":
            return (compare(z, "==", 0) & compare(first, "<", 1)) | (compare(z, "==", 1) & compare(first, ">", 0))
        if self.family == "Uniform":
            return compare(z, ">=", first) & compare(z, "<=", last)
        if self.family == "Exponential":
            return compare(z, "==", 0) | (compare(z, ">", 0) & compare(first, ">", 0))
        return compare(z, "==", first) | (compare(last, ">", 0) if self.family else sympy.false)


def mean(expression: Expr, data: Sequence[Draw], given: Formula, seconds: float) -> Expr:
    """Right wherever `given` holds and the distributions' arguments are in range."""
    plain: dict[Symbol, Expr] = {}
    draws = []
    for entry in data:
        arguments = tuple(substitute(argument, plain) for argument in entry.arguments)
        if entry.family is None:
            plain[entry.symbol] = arguments[0]
        else:
            draws.append(Draw(entry.symbol, entry.family, arguments))
    found = _mean(substitute(expression, plain), draws, given, seconds)
    if found.has(sympy.nan, sympy.zoo, sympy.I):
        raise Unsettled("the loss has no value on some of the data")
    return found


def _mean(expression: Expr, draws: list[Draw], given: Formula, seconds: float) -> Expr:
    needed, random = set(expression.free_symbols), []
    for draw in reversed(draws):
        if draw.symbol in needed:
            random.append(draw)
            needed.update(*(argument.free_symbols for argument in draw.arguments))
    if not random:
        return expression
    if (whole := _polynomial_mean(expression, random)) is not None:
        return whole
    if expression.is_Add:
        return sympy.Add(*(_mean(term, draws, given, seconds) for term in expression.args))
    outside, inside = expression.as_independent(*(draw.symbol for draw in random), as_Add=False)
    if outside != 1:
        return outside * _mean(inside, draws, given, seconds)
    if (joined := _join_normals(expression, random)) is not None:
        return _mean(*joined, given, seconds)
    return _mean(_average_out(expression, random[0], given, seconds), random[:0:-1], given, seconds)


def _polynomial_mean(expression: Expr, last_first: list[Draw]) -> Expr | None:
    """By substituting moments, if everything is a polynomial in the data."""
    ring = Ring([expression, *(argument for draw in last_first for argument in draw.arguments)], reciprocals=True)
    symbols = {draw.symbol for draw in last_first}
    if any(variable not in symbols and variable.free_symbols & symbols for variable in ring.variables):
        return None
    total = ring.polynomial(expression)
    for draw in last_first:
        arguments = [ring.polynomial(argument) for argument in draw.arguments]
        parts = ring.by_powers(total, draw.symbol)
        total = sum((part * _moment(draw.family, arguments, k) for k, part in enumerate(parts) if k), parts[0])
    return ring.expression(total)


def _moment(family: str | None, arguments: list[Polynomial], k: int) -> Polynomial:
    if family == "Normal":
        centre, spread = arguments
        return sum(comb(k, j) * prod(range(1, j, 2)) * centre ** (k - j) * spread**j for j in range(0, k + 1, 2))
    if family == "Uniform":
        return sum(arguments[0] ** j * arguments[1] ** (k - j) for j in range(k + 1)) * fmpq(1, k + 1)
    return arguments[0] if family == "Bernoulli" else factorial(k) * arguments[0] ** k


def _join_normals(expression: Expr, last_first: list[Draw]) -> tuple[Expr, list[Draw]] | None:
    """If the last two draws are normal and enter only through one linear form, make that form a single draw."""
    if len(last_first) < 2 or {draw.family for draw in last_first[:2]} != {"Normal"}:
        return None
    last, before = last_first[:2]
    pair, noise = (last.symbol, before.symbol), helper("noise")
    centre = coefficients(last.arguments[0], before.symbol)
    if centre is None or len(centre) > 2 or last.arguments[1].has(before.symbol):
        return None
    for form in sympy.preorder_traversal(expression):
        if isinstance(form, Expr) and form.has(last.symbol) and (parts := affine_parts([form], pair)):
            (a, b), joined = parts[0][0], helper(f"sum {last.symbol}")
            if not a.is_Rational or a == 0:
                continue
            rewritten = _expand_inside(substitute(expression, {last.symbol: noise - b / a * before.symbol}), pair[1])
            if not rewritten.has(*pair):
                weight = b / a + (centre[1] if len(centre) == 2 else 0)
                spread = sympy.sqrt(tidy(last.arguments[1] ** 2 + (weight * before.arguments[1]) ** 2))
                draw = Draw(joined, "Normal", (centre[0] + weight * before.arguments[0], spread))
                return substitute(rewritten, {noise: joined}), [*last_first[:1:-1], draw]
    return None


def _expand_inside(expression: Expr, symbol: Symbol) -> Expr:
    """Let the symbol cancel from the sums that it stands in."""
    sums = {
        part: flat for part in expression.atoms(sympy.Add) if part.has(symbol) > (flat := expanded(part)).has(symbol)
    }
    sides = {
        part: part.func(gap, 0, evaluate=False)
        for part in expression.atoms(sympy.Rel)
        if part.has(symbol) > (gap := expanded(part.lhs - part.rhs)).has(symbol)
    }
    return substitute(expression, sums | sides)


def _average_out(expression: Expr, draw: Draw, given: Formula, seconds: float) -> Expr:
    if draw.family == "Bernoulli":
        one, zero = (substitute(expression, {draw.symbol: sympy.Integer(value)}) for value in (1, 0))
        return draw.arguments[0] * one + (1 - draw.arguments[0]) * zero
    if (polynomial := _polynomial_mean(expression, [draw])) is not None:
        return polynomial
    return as_piecewise(explore(lambda regime: _integral(expression, draw, regime), given, seconds))


def _integral(expression: Expr, draw: Draw, oracle: Oracle) -> Expr:
    z, arguments = draw.symbol, [oracle.resolve(argument) for argument in draw.arguments]
    if draw.family == "Normal":
        spread, low, high, centre = arguments[1], -oo, oo, arguments[0]
    elif draw.family == "Uniform":
        spread, low, high, centre = arguments[1] - arguments[0], arguments[0], arguments[1], arguments[0]
    else:
        spread, low, high, centre = arguments[0], sympy.S.Zero, oo, sympy.S.Zero
    if oracle.sign(spread) <= 0:
        return oracle.at([z], [centre]).value(expression)
    total = sympy.S.Zero
    for cell in cells(lambda inside: _branch(expression, inside), z, oracle, low, high):
        if cell.is_point:
            continue
        if isinstance(cell.value, Unsettled):
            raise cell.value
        for weight, power, rate in _terms(cell.value, z):
            if draw.family == "Normal":
                part = _normal_integral(power, rate, centre, spread, cell.low, cell.high)
            else:
                decay = 1 / spread if draw.family == "Exponential" else 0
                part = _plain_integral(power, tidy(rate - decay), cell.low, cell.high, oracle) / spread
            total += weight * part
    return grouped(total, lambda factor: factor.atoms(sympy.Function))


def _branch(expression: Expr, oracle: Oracle) -> Expr | Unsettled:
    """Single points carry no weight, so a failure there does not matter."""
    try:
        return oracle.resolve(expression)
    except Unsettled as reason:
        return reason


def _terms(expression: Expr, z: Symbol) -> list[tuple[Expr, Expr, Expr]]:
    """The expression as a sum of weight · z^power · exp(rate · z)."""
    found = []
    for term in sympy.Add.make_args(expanded(expression)):
        weight, power, rate = sympy.S.One, sympy.S.Zero, sympy.S.Zero
        for factor in sympy.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if not factor.has(z):
                weight *= factor
            elif base == z and exponent.is_Rational:
                power += exponent
            elif not base.has(z) and (line := coefficients(exponent, z)) and len(line) == 2:
                weight, rate = weight * base ** line[0], rate + line[1] * sympy.log(base)
            else:
                raise Unsettled("the mean loss has no closed form")
        found.append((weight, power, rate))
    return found


def _plain_integral(power: Expr, rate: Expr, low: Expr, high: Expr, oracle: Oracle) -> Expr:
    """Of z^power · exp(rate · z)."""
    sign, is_whole = oracle.sign(rate), power.is_Integer and power >= 0
    if high == oo and sign >= 0:
        raise Unsettled("the mean loss is infinite for some models")
    if sign == 0 and (is_whole or oracle.sign(low) > 0 or (power > -1 and oracle.sign(low) == 0)):
        return sympy.log(high / low) if power == -1 else (high ** (power + 1) - low ** (power + 1)) / (power + 1)
    if not is_whole:
        raise Unsettled("the mean loss has no closed form")

    def antiderivative(z: Expr) -> Expr:
        terms = ((-1) ** j * sympy.ff(power, j) * z ** (power - j) / rate ** (j + 1) for j in range(power + 1))
        return sympy.S.Zero if z == oo else sympy.exp(tidy(rate * z)) * sympy.Add(*terms)

    return antiderivative(high) - antiderivative(low)


def _normal_integral(power: Expr, rate: Expr, centre: Expr, spread: Expr, low: Expr, high: Expr) -> Expr:
    """Of z^power · exp(rate · z) against the normal density. The exponential only shifts the centre."""
    if not (power.is_Integer and power >= 0):
        raise Unsettled("the mean loss has no closed form")
    scale, centre = sympy.exp(expanded(rate * centre + (rate * spread) ** 2 / 2)), centre + rate * spread**2

    def below(z: Expr) -> Expr:
        return sympy.sign(z) / 2 if z.is_infinite else sympy.erf(tidy((z - centre) / spread) / sympy.sqrt(2)) / 2

    def edge(z: Expr, k: int) -> Expr:
        if z.is_infinite:
            return sympy.S.Zero
        return z**k * spread * sympy.exp(-(tidy((z - centre) / spread) ** 2) / 2) / sympy.sqrt(2 * sympy.pi)

    before, moment = sympy.S.Zero, below(high) - below(low)
    for k in range(power):
        before, moment = moment, centre * moment + k * spread**2 * before - edge(high, k) + edge(low, k)
    return scale * moment
