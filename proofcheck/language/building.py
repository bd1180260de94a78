"""Building well-sorted trees within the limits. The parser adds the position to each complaint."""

from fractions import Fraction
from functools import lru_cache
from math import log2
from weakref import WeakKeyDictionary

from proofcheck.language.folding import rational_value
from proofcheck.language.limits import MAX_DEGREE, MAX_DEPTH, MAX_DIGITS, MAX_EXPONENT
from proofcheck.language.tree import (
    Call,
    Compare,
    Const,
    Node,
    Origin,
    Piecewise,
    Power,
    Product,
    Quotient,
    Sort,
    Sum,
)

SCALAR_FUNCTIONS = {"abs": "x", "sqrt": "x", "exp": "x", "log": "x", "min": "x, y, ...", "max": "x, y, ..."}
PROOF_FUNCTIONS = {"dot": "u, v", "norm": "u", "mean": "x", "grad": "f, x"}
DISTRIBUTIONS = {"Normal": "mean, sd", "Uniform": "low, high", "Bernoulli": "p", "Exponential": "mean"}
SIGNATURES = SCALAR_FUNCTIONS | PROOF_FUNCTIONS | DISTRIBUTIONS

_TOO_LARGE = 10**MAX_DIGITS
_TOO_MANY_DIGITS = f"this number has more than {MAX_DIGITS:,} digits, which is the limit. Use a smaller one."
_DEGREES: WeakKeyDictionary[Node, Fraction] = WeakKeyDictionary()


class Malformed(Exception):
    """What is wrong with a piece of an expression, and the likely mend."""


def as_sort(node: Node, sort: Sort) -> Node:
    """The node, checked to be of this sort. A literal 0 serves as the zero vector."""
    if node.sort is sort:
        return node
    if sort is Sort.VECTOR and isinstance(node, Const) and node.value == 0:
        return Origin()
    hint = {
        (Sort.VECTOR, Sort.SCALAR): "Use norm(u) or dot(u, v) to get a scalar from a vector.",
        (Sort.SCALAR, Sort.VECTOR): "Multiply the scalar by a vector, or declare the name under `vectors`.",
    }.get((node.sort, sort), "Use Piecewise to turn a condition into a number.")
    if sort is Sort.TRUTH:
        hint = "Write a comparison, such as `x <= y`."
    raise Malformed(f"found {node.sort.value} where {sort.value} is needed. {hint}")


def alike(*nodes: Node) -> tuple[Node, ...]:
    """All scalars or all vectors."""
    sort = Sort.VECTOR if any(node.sort is Sort.VECTOR for node in nodes) else Sort.SCALAR
    return tuple(as_sort(node, sort) for node in nodes)


@lru_cache(maxsize=1024)
def number(text: str) -> Node:
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > MAX_DIGITS + 2 or len(exponent) > 10 or abs(int(exponent or 0)) > MAX_DIGITS:
        raise Malformed(_TOO_MANY_DIGITS)
    return within_limits(Const(Fraction(text)))


def total(terms: list[Node]) -> Node:
    _check_running_size(terms, multiply=False)
    return Sum(alike(*terms))


def product(factors: list[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    if sum(factor.sort is Sort.VECTOR for factor in factors) > 1:
        raise Malformed("two vectors cannot be multiplied. Write dot(u, v).")
    _check_running_size(factors, multiply=True)
    return within_limits(Product(tuple(alike(factor)[0] for factor in factors)))


def quotient(numerator: Node, denominator: Node) -> Node:
    return within_limits(Quotient(alike(numerator)[0], as_sort(denominator, Sort.SCALAR)))


def power(base: Node, exponent: Node) -> Node:
    node = Power(as_sort(base, Sort.SCALAR), as_sort(exponent, Sort.SCALAR))
    value, times = rational_value(base), rational_value(exponent)
    if times is not None and abs(times) > MAX_EXPONENT:
        raise Malformed(f"this exponent is beyond {MAX_EXPONENT:,}, which is the limit. Use a smaller one.")
    if value and times and (_size(value).bit_length() - 1) * abs(times) > MAX_DIGITS * log2(10):
        raise Malformed(_TOO_MANY_DIGITS)
    if _degree(node) > MAX_DEGREE:
        raise Malformed(f"these exponents multiply to more than {MAX_DEGREE:,}, which is the limit.")
    return node


def comparison(relation: str, left: Node, right: Node) -> Node:
    left, right = alike(left, right)
    if left.sort is Sort.VECTOR and relation not in ("==", "!="):
        raise Malformed(f"vectors cannot be compared with `{relation}`. Compare their norms, or use `==`.")
    return Compare(relation, left, right)


def piecewise(values: list[Node], conditions: list[Node]) -> Node:
    return Piecewise(alike(*values), tuple(as_sort(condition, Sort.TRUTH) for condition in conditions))


def builtin(function: str, arguments: list[Node]) -> Node:
    signature = SIGNATURES[function]
    if len(arguments) < 2 if "..." in signature else len(arguments) != signature.count(",") + 1:
        raise Malformed(f"`{function}` got {len(arguments)} argument(s). Write {function}({signature}).")
    if function == "mean":
        return Call(function, alike(*arguments))
    sort = Sort.VECTOR if function in ("dot", "norm") else Sort.SCALAR
    return Call(function, tuple(as_sort(argument, sort) for argument in arguments))


def within_limits(node: Node) -> Node:
    if node.depth > MAX_DEPTH:
        raise Malformed(f"with its abbreviations written out this is over {MAX_DEPTH:,} operations deep, the limit.")
    if _size(rational_value(node) or Fraction(0)) >= _TOO_LARGE:
        raise Malformed(_TOO_MANY_DIGITS)
    return node


def _size(value: Fraction) -> int:
    return max(abs(value.numerator), value.denominator)


def _check_running_size(parts: list[Node], multiply: bool) -> None:
    """Refuse a long chain of numbers as soon as it outgrows the limit, without computing the rest."""
    running = Fraction(multiply)
    for value in filter(None, map(rational_value, parts)):
        running = running * value if multiply else running + value
        if _size(running) >= _TOO_LARGE:
            raise Malformed(_TOO_MANY_DIGITS)


def _degree(node: Node) -> Fraction:
    if node not in _DEGREES:
        own = rational_value(node.exponent) if isinstance(node, Power) else None
        _DEGREES[node] = max(map(_degree, node.children), default=Fraction(1)) * max(
            abs(own or Fraction(1)), Fraction(1)
        )
    return _DEGREES[node]
