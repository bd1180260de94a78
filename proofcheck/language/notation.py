"""Writing trees: `plain` in the input language, `pretty` with mathematical signs for a terminal."""

import re
from collections.abc import Sequence
from enum import IntEnum

from proofcheck.language.tokens import GREEK, SUPERSCRIPTS
from proofcheck.language.tree import (
    FALSE,
    TRUE,
    Abbreviation,
    And,
    Call,
    Compare,
    Const,
    Gradient,
    Name,
    Negation,
    Node,
    Or,
    Origin,
    Piecewise,
    Power,
    Product,
    Quotient,
    Row,
    Sum,
    Value,
    const,
)

GREEK_LETTERS = {name: letter for letter, name in GREEK.items()}


class Level(IntEnum):
    """How tightly a piece of text binds."""

    OR = 0
    AND = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


def name_parts(name: str) -> tuple[str, str, str]:
    """A name's stem, subscript and primes: theta_0' is (theta, 0, ')."""
    bare = name.rstrip("'")
    split = re.fullmatch(r"([^\W_]+)_(\w+)|([^\W\d_]+)(\d+)", bare)
    stem, subscript = (split[1] or split[3], split[2] or split[4]) if split else (bare, "")
    return stem, subscript, name[len(bare) :]


class Notation:
    """The input language. It decides where brackets go; subclasses change only the spelling."""

    stacks_fractions = False

    def write(self, node: Node, at_least: Level = Level.OR) -> str:
        text, level = self._leveled(node)
        return text if level >= at_least else self.brackets(text)

    def _leveled(self, node: Node) -> tuple[str, Level]:
        match node:
            case Const(value) if value < 0:
                return self._leveled(Negation(Const(-value)))
            case Const(value) if value.denominator > 1:
                return self._leveled(Quotient(const(value.numerator), const(value.denominator)))
            case Sum((first, *rest)):
                signed = [self._sign_and_size(term) for term in rest]
                return self.write(first, Level.SUM) + "".join(
                    self.infix(sign) + size for sign, size in signed
                ), Level.SUM
            case Negation(operand):
                return self.minus_sign() + self.write(operand, Level.PRODUCT), Level.SUM
            case Product((Negation(first), *rest)):
                return self._leveled(Negation(Product((first, *rest))))
            case Quotient(Negation(numerator), denominator):
                return self._leveled(Negation(Quotient(numerator, denominator)))
            case Product(factors):
                return self.product(factors, [self._factor(node, factor) for factor in factors]), Level.PRODUCT
            case Quotient(numerator, denominator):
                return self.quotient(numerator, denominator), Level.PRODUCT
            case Power(base, exponent):
                return self.power(self.write(base, Level.ATOM), exponent), Level.POWER
            case Compare(relation, left, right):
                return self.write(left) + self.infix(relation) + self.write(right), Level.COMPARISON
            case And((Compare() as low, Compare(relation, left, right))) if low.right is left:
                return self.write(low) + self.infix(relation) + self.write(right), Level.COMPARISON
            case And(parts) | Or(parts) if parts:
                word, level = ("and", Level.AND) if isinstance(node, And) else ("or", Level.OR)
                return self.infix(word).join(self.write(part, Level.COMPARISON) for part in parts), level
        return self._atom(node), Level.ATOM

    def _factor(self, product: Product, factor: Node) -> str:
        """A fraction in the middle of a product gets brackets, unless it is set on two lines."""
        loose = self.stacks_fractions or isinstance(factor, Product) or factor is product.factors[0]
        return self.write(factor, Level.PRODUCT if loose else Level.POWER)

    def _sign_and_size(self, term: Node) -> tuple[str, str]:
        match term:
            case Negation(operand):
                return "-", self.write(operand, Level.PRODUCT)
            case Const(value) if value < 0:
                return "-", self.write(Const(-value))
        return "+", self.write(term, Level.PRODUCT)

    def _atom(self, node: Node) -> str:
        match node:
            case Const(value):
                return self.integer(value.numerator)
            case Origin():
                return self.integer(0)
            case Name() | Abbreviation():
                return self.name(node.name)
            case Call(function, arguments):
                return self.call(function, [self.write(argument) for argument in arguments])
            case Value(function, point):
                return self.name(function.name) + self.brackets(self.write(point))
            case Gradient(function, point):
                return self.gradient(self.name(function.name), self.write(point))
            case Piecewise(values, conditions):
                return self.piecewise(values, conditions)
            case Row(items):
                return self.row(items)
        return self.word({TRUE: "True", FALSE: "False"}[node])

    def integer(self, value: int) -> str:
        return str(value)

    def word(self, text: str) -> str:
        return text

    def name(self, name: str) -> str:
        return name

    def infix(self, sign: str) -> str:
        return ", " if sign == "," else f" {sign} "

    def minus_sign(self) -> str:
        return "-"

    def brackets(self, text: str) -> str:
        return f"({text})"

    def product(self, factors: Sequence[Node], texts: Sequence[str]) -> str:
        return "*".join(texts)

    def quotient(self, numerator: Node, denominator: Node) -> str:
        return f"{self.write(numerator, Level.PRODUCT)}/{self.write(denominator, Level.POWER)}"

    def power(self, base: str, exponent: Node) -> str:
        return f"{base}^{self.write(exponent, Level.ATOM)}"

    def call(self, function: str, arguments: Sequence[str]) -> str:
        return self.word(function) + (self.brackets(self.infix(",").join(arguments)) if arguments else "")

    def gradient(self, function: str, point: str) -> str:
        return f"grad({function}, {point})"

    def piecewise(self, values: Sequence[Node], conditions: Sequence[Node]) -> str:
        return self.call("Piecewise", [self.row(pair) for pair in zip(values, conditions, strict=True)])

    def row(self, items: Sequence[Node]) -> str:
        return self.brackets(self.infix(",").join(map(self.write, items)))


SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "-": "−"}
CONSTANT_SIGNS = {"pi": "π", "infinity": "∞"}


class _Pretty(Notation):
    def name(self, name: str) -> str:
        stem, subscript, primes = name_parts(name)
        if subscript.isascii() and subscript.isdigit() and "_" not in name:
            return GREEK_LETTERS.get(stem, stem) + "".join(chr(0x2080 + int(digit)) for digit in subscript) + primes
        return (GREEK_LETTERS.get(stem, stem) + name[len(stem) :]).replace("'", "′")

    def infix(self, sign: str) -> str:
        return super().infix(SIGNS.get(sign, sign))

    def minus_sign(self) -> str:
        return "−"

    def product(self, factors: Sequence[Node], texts: Sequence[str]) -> str:
        return "·".join(
            f"({t})" if isinstance(f, Quotient | Const) and "/" in t and t[0] != "(" else t
            for f, t in zip(factors, texts, strict=True)
        )

    def power(self, base: str, exponent: Node) -> str:
        digits = self.write(exponent)
        if digits.isascii() and digits.isdigit():
            return base + "".join(SUPERSCRIPTS[int(digit)] for digit in digits)
        return super().power(base, exponent)

    def call(self, function: str, arguments: Sequence[str]) -> str:
        fences = {"norm": ("‖", "‖"), "abs": ("|", "|"), "dot": ("⟨", "⟩"), "sqrt": ("√(", ")")}
        if function in fences:
            return ", ".join(arguments).join(fences[function])
        return super().call(CONSTANT_SIGNS.get(function, function), arguments)

    def gradient(self, function: str, point: str) -> str:
        return f"∇{function}({point})"

    def piecewise(self, values: Sequence[Node], conditions: Sequence[Node]) -> str:
        tails = (" otherwise" if condition is TRUE else f" if {self.write(condition)}" for condition in conditions)
        return "{" + "; ".join(self.write(value) + tail for value, tail in zip(values, tails, strict=True)) + "}"


def plain(node: Node) -> str:
    return Notation().write(node)


def pretty(node: Node) -> str:
    return _Pretty().write(node)
