"""Trees as MathML, which browsers typeset with no script and no download."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from proofcheck.language.notation import CONSTANT_SIGNS, GREEK_LETTERS, SIGNS, Level, Notation, name_parts
from proofcheck.language.tree import TRUE, And, Compare, Node, Or, Row, Sum
from proofcheck.render.document import printable

_FENCES = {"norm": "‖‖", "abs": "||", "dot": "⟨⟩"}
_STUB, _SHORT = 45, 260  # characters of markup: too little to start a line, and too little to break
_TALL = ("<mfrac>", "<mtable")


def _row(*parts: str) -> str:
    return f"<mrow>{''.join(parts)}</mrow>"


def _fenced(text: str, fences: str) -> str:
    """Only a tall content stretches its fences: some fonts have no graceful small sizes."""
    fixed = "" if any(tag in text for tag in _TALL) else " stretchy=false"
    if fences[0] == fences[1]:  # a bar between two others would be spaced as a relation
        fixed += " lspace=0 rspace=0"
    return _row(f"<mo{fixed}>{fences[0]}</mo>", text, f"<mo{fixed}>{fences[1]}</mo>")


def _identifier(word: str) -> str:
    tag = "mn" if word.isdigit() else "mi"
    upright = " mathvariant=normal" if GREEK_LETTERS.get(word, "").isupper() else ""
    return f"<{tag}{upright}>{escape(printable(GREEK_LETTERS.get(word, word)))}</{tag}>"


class _MathML(Notation):
    stacks_fractions = True

    def integer(self, value: int) -> str:
        return f"<mn>{value}</mn>"

    def word(self, text: str) -> str:
        return f"<mtext>{escape(printable(text))}</mtext>"

    def name(self, name: str) -> str:
        stem, subscript, primes = name_parts(name)
        text = _identifier(stem)
        if subscript:
            text = (
                f"<msup>{text}<mo>∗</mo></msup>"
                if subscript == "star"
                else f"<msub>{text}{_identifier(subscript)}</msub>"
            )
        return _row(text, f"<mtext class=prime>{'′' * len(primes)}</mtext>") if primes else text

    def infix(self, sign: str) -> str:
        if sign in ("and", "or"):
            return f"<mtext>&ensp;{sign}&ensp;</mtext>"
        return f"<mo form=infix>{escape(SIGNS.get(sign, sign))}</mo>"

    def minus_sign(self) -> str:
        return "<mo form=prefix>−</mo>"

    def brackets(self, text: str) -> str:
        return _fenced(text, "()")

    def product(self, factors: Sequence[Node], texts: Sequence[str]) -> str:
        joined = texts[0]
        for before, text in pairwise(texts):
            needs_dot = text.startswith(("<mn>", "<mfrac>", "<msup><mrow><mn>")) or _is_word(before) or _is_word(text)
            joined += ("<mo>⋅</mo>" if needs_dot else "<mspace width=.1em></mspace>") + text
        return joined

    def quotient(self, numerator: Node, denominator: Node) -> str:
        return f"<mfrac>{_row(self.write(numerator))}{_row(self.write(denominator))}</mfrac>"

    def power(self, base: str, exponent: Node) -> str:
        return f"<msup>{_row(base)}{_row(self.write(exponent))}</msup>"

    def call(self, function: str, arguments: Sequence[str]) -> str:
        inside = self.infix(",").join(arguments)
        if function in _FENCES:
            return _fenced(inside, _FENCES[function])
        if function == "sqrt":
            return f"<msqrt>{inside}</msqrt>"
        if function == "mean":
            return "<mi mathvariant=normal>𝔼</mi>" + _fenced(inside, "[]")
        name = _identifier(function) if len(function) == 1 else self.word(CONSTANT_SIGNS.get(function, function))
        return name + (self.brackets(inside) if arguments else "")

    def gradient(self, function: str, point: str) -> str:
        return f"<mi mathvariant=normal>∇</mi>{function}{self.brackets(point)}"

    def piecewise(self, values: Sequence[Node], conditions: Sequence[Node]) -> str:
        tails = (
            self.word("otherwise") if c is TRUE else self.word("if") + "<mspace width=.4em></mspace>" + self.write(c)
            for c in conditions
        )
        rows = [[self.write(value), tail] for value, tail in zip(values, tails, strict=True)]
        return _row("<mo>{</mo>", _table(rows, "cases"))

    def row(self, items: Sequence[Node]) -> str:
        if not items or not all(isinstance(item, Row) for item in items):
            return super().row(items)
        return self.brackets(_table([[self.write(cell) for cell in item.children] for item in items], "matrix"))

    def pieces(self, node: Node, at_least: Level = Level.OR) -> Iterator[str]:
        """The formula in pieces, between which a line may break."""
        match node:
            case Compare(relation, left, right):
                yield from self.pieces(left)
                yield from self._after(relation, self.pieces(right))
            case Sum((first, *rest)):
                yield self.write(first, Level.SUM)
                yield from (self.infix(sign) + size for sign, size in map(self._sign_and_size, rest))
            case And((Compare() as low, Compare() as high)) if low.right is high.left:
                yield from self.pieces(low)
                yield from self._after(high.relation, self.pieces(high.right))
            case And((first, *rest)) | Or((first, *rest)) if at_least is Level.OR:
                yield from self.pieces(first, Level.COMPARISON)
                for part in rest:
                    yield from self._after(
                        "and" if isinstance(node, And) else "or", self.pieces(part, Level.COMPARISON)
                    )
            case _:
                yield self.write(node, at_least)

    def _after(self, sign: str, pieces: Iterator[str]) -> Iterator[str]:
        yield self.infix(sign) + next(pieces)
        yield from pieces


def _is_word(text: str) -> bool:
    return text.startswith("<mi>") and text.find("</mi>") > 5 and text.count("<") == 2


def _table(rows: list[list[str]], kind: str) -> str:
    cells = ("".join(f"<mtd>{cell}</mtd>" for cell in row) for row in rows)
    return f"<mtable class={kind}>{''.join(f'<mtr>{row}</mtr>' for row in cells)}</mtable>"


def mathml(node: Node, display: bool = False) -> str:
    """MathML does not wrap, so a long formula becomes several elements in a row."""
    opening = "<math displaystyle=true>" if display else "<math>"
    lines: list[str] = []
    for piece in _MathML().pieces(node):
        if lines and (len(piece) < _STUB or len(lines[-1] + piece) < _SHORT):
            lines[-1] += piece
        else:
            lines.append(piece)
    return "<wbr>".join(f"{opening}{line}</math>" for line in lines)
