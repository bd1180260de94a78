"""Numeric bounds on a constant such as exp(sqrt(2)), proved by the library's ball arithmetic.

Each step here computes the very ball that its lemma states, so Lean's side conditions are known to hold.
"""

from fractions import Fraction
from functools import reduce
from math import floor
from typing import NamedTuple

from flint import arb, ctx, fmpq

from proofcheck.language import tree
from proofcheck.language.folding import algebraic_exponent, rational_value
from proofcheck.language.tree import And, Compare, Const, Node
from proofcheck.lean_bridge.export.lemmas import Instance
from proofcheck.lean_bridge.export.syntax import written_out
from proofcheck.lean_bridge.export.terms import Data, number

_SQUARINGS = 256
_SLACK = Fraction(1, 2**200)  # more than the squarings lose
_LARGEST_ARGUMENT = 25_000  # of exp; beyond the log of any number within the limits
_LARGEST_POWER = 32
_DECIDE = "(by decide +kernel)"


class _NoBall(Exception):
    pass


class _Ball(NamedTuple):
    mid: Fraction
    radius: Fraction
    proof: str


def enclosure(term: Node) -> Instance | None:
    try:
        ball = _ball(term)
    except _NoBall:
        return None
    low, high = Const(ball.mid - ball.radius), Const(ball.mid + ball.radius)
    proof = _applied("bounds", ball, _number(low), _number(high), _DECIDE)
    return Instance(And((Compare("<=", low, term), Compare("<=", term, high))), lambda: proof)


def _ball(node: Node) -> _Ball:
    if (value := rational_value(node)) is not None:
        return _Ball(value, Fraction(0), _applied("number", "(R := R)", _number(node)))
    match written_out(node):
        case tree.Abbreviation(_, body):
            return _ball(body)
        case tree.Negation(operand):
            return _negative(_ball(operand))
        case tree.Sum((first, *rest)):
            return reduce(_add, rest, _ball(first))
        case tree.Product(factors):
            return reduce(_multiply, map(_ball, factors))
        case tree.Quotient(numerator, denominator):
            return _divide(_ball(numerator), denominator)
        case tree.Power(base, exponent):
            return _power(_ball(base), exponent)
        case tree.Call("exp" | "log" as function, (operand,)):
            return (_exp if function == "exp" else _log)(_ball(operand))
        case tree.Call("abs", (operand,)):
            x = _ball(operand)
            return _Ball(abs(x.mid), x.radius, _applied("abs", x))
        case tree.Call("min" | "max" as name, (first, *rest)):
            x, y = _ball(first), _ball(tree.call(name, *rest) if len(rest) > 1 else rest[0])
            return _Ball((min if name == "min" else max)(x.mid, y.mid), x.radius + y.radius, _applied(name, x, y))
    raise _NoBall


def _negative(x: _Ball) -> _Ball:
    return _Ball(-x.mid, x.radius, _applied("neg", x))


def _add(x: _Ball, term: Node) -> _Ball:
    lemma, sign, y = ("sub", -1, _ball(term.operand)) if isinstance(term, tree.Negation) else ("add", 1, _ball(term))
    return _Ball(x.mid + sign * y.mid, x.radius + y.radius, _applied(lemma, x, y))


def _multiply(x: _Ball, y: _Ball) -> _Ball:
    radius = x.radius * y.radius + abs(x.mid) * y.radius + x.radius * abs(y.mid)
    return _Ball(x.mid * y.mid, radius, _applied("mul", x, y))


def _divide(x: _Ball, denominator: Node) -> _Ball:
    if value := rational_value(denominator):
        return _Ball(x.mid / value, x.radius / abs(value), _applied("over", x, _number(denominator)))
    y = _ball(denominator)
    square = _multiply(y, y)
    return _through("div", square, _multiply(_multiply(x, y), _exp(_negative(_log(square)))))


def _power(x: _Ball, exponent: Node) -> _Ball:
    power = algebraic_exponent(exponent)
    if power is None:
        return _through("power", x, _exp(_multiply(_ball(exponent), _log(x))))
    if power.denominator > 1:
        lemma = "sqrt" if power.denominator == 2 else "root"
        return _through(lemma, x, _exp(_divide(_log(x), tree.const(power.denominator))))
    if power > _LARGEST_POWER:
        raise _NoBall
    result = _Ball(Fraction(1), Fraction(0), _applied("pow_zero", x))
    for _ in range(power.numerator):
        result = _multiply(result, x)
        result = result._replace(proof=_applied("pow_succ", result))
    return result


def _through(lemma: str, positive: _Ball, equal: _Ball) -> _Ball:
    return equal._replace(proof=_applied(lemma, positive, _DECIDE, equal))


def _exp(x: _Ball) -> _Ball:
    low, inverse = _exp_below(x.mid - x.radius), _exp_below(-(x.mid + x.radius))
    if not inverse:
        raise _NoBall
    scale = 8**_SQUARINGS
    return _proposed("exp", x, low, Fraction(floor(scale / inverse) + 1, scale))


def _log(x: _Ball) -> _Ball:
    ends = x.mid - x.radius, x.mid + x.radius
    if ends[0] <= 0:
        raise _NoBall
    with ctx.workprec(2 * _SQUARINGS):
        parts = [arb(fmpq(end.numerator, end.denominator)).log().mid().man_exp() for end in ends]
    low, high = (int(mantissa) * Fraction(2) ** int(exponent) for mantissa, exponent in parts)
    low, high = low - _SLACK, high + _SLACK
    if _exp_below(-low) * ends[0] < 1 or _exp_below(high) < ends[1]:
        raise _NoBall
    return _proposed("log", x, low, high)


def _proposed(lemma: str, x: _Ball, low: Fraction, high: Fraction) -> _Ball:
    mid, radius = (low + high) / 2, (high - low) / 2
    return _Ball(mid, radius, _applied(lemma, x, str(_SQUARINGS), _number(Const(mid)), _number(Const(radius)), _DECIDE))


def _exp_below(a: Fraction) -> Fraction:
    """As `expBelow` in the library."""
    if a > _LARGEST_ARGUMENT:
        raise _NoBall
    scale = 8**_SQUARINGS
    value = max(0, floor((1 + a / 2**_SQUARINGS) * scale))
    for _ in range(_SQUARINGS):
        value = value**2 // scale
    return Fraction(value, scale)


def _applied(lemma: str, *arguments: _Ball | str) -> str:
    return f"(Fact.near_{lemma} {' '.join(a if isinstance(a, str) else a.proof for a in arguments)})"


def _number(node: Node) -> str:
    number(data := Data(), node, {})
    return f"({data.source()})"
