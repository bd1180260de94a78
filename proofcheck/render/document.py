"""A document in no particular format. A `str` in it is always plain text, which each writer escapes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from proofcheck.language.number import Number
from proofcheck.language.tree import Node


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


Inline = str | Node | Strong | Code  # a tree is set as mathematics
Line = Sequence[Inline]  # a bare str is a line too


@dataclass(frozen=True)
class Heading:
    line: Line
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Equation:
    """Mathematics on a line of its own."""

    formula: Node


@dataclass(frozen=True)
class Items:
    lines: Sequence[Line]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[Line]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Listing:
    """Text shown as it is, such as a file."""

    text: str


Block = Heading | Paragraph | Equation | Items | Table | Listing
Document = list[Block]


def pieces(line: Line) -> Sequence[Inline]:
    return [line] if isinstance(line, str) else line


def math(value: Any) -> Inline:
    """A tree, a Number, a float, or anything from SymPy, ready to stand in a line."""
    if isinstance(value, Number):
        return value.tree or math(value.approximation)
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, Node):
        return value
    from proofcheck.language.symbolic import from_sympy

    return from_sympy(value)


def listed(items: Iterable[Inline | list[Inline]], last: str = " and ") -> list[Inline]:
    """a, b and c."""
    groups = [item if isinstance(item, list) else [item] for item in items]
    line: list[Inline] = []
    for index, group in enumerate(groups):
        line += group if index == 0 else [last if index == len(groups) - 1 else ", ", *group]
    return line


def printable(text: str) -> str:
    """Text with control characters made visible, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else ascii(c)[1:-1] for c in text)
