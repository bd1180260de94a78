"""Trees and text as LaTeX. The mathematics also suits MathJax and KaTeX."""

import unicodedata
from collections.abc import Sequence

from proofcheck.language.notation import GREEK_LETTERS, Notation, name_parts
from proofcheck.language.tokens import SUPERSCRIPTS
from proofcheck.language.tree import TRUE, Node, Row
from proofcheck.render.document import printable

_SIGNS = {"<=": r" \le ", ">=": r" \ge ", "==": " = ", "!=": r" \ne ", "and": r" \text{ and } ", "or": r" \text{ or } "}
_FENCES = {
    "norm": (r"\left\lVert ", r"\right\rVert "),
    "abs": (r"\left\lvert ", r"\right\rvert "),
    "dot": (r"\left\langle ", r"\right\rangle "),
    "sqrt": (r"\sqrt{", "}"),
    "mean": (r"\mathbb{E}\left[", r"\right]"),
    "pi": (r"\pi ", ""),
    "infinity": (r"\infty ", ""),
}
_COMMANDS = {
    **{letter: name for name, letter in GREEK_LETTERS.items()},
    **{"ε": "varepsilon", "≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "·": "cdot", "×": "times", "±": "pm"},
    **{"‖": "Vert", "⟨": "langle", "⟩": "rangle", "∇": "nabla", "∞": "infty", "√": "surd", "ℓ": "ell", "∈": "in"},
    **{"→": "to", "↦": "mapsto", "↔": "leftrightarrow", "∪": "cup", "∂": "partial", "⇒": "Rightarrow", "∅": "emptyset"},
}
_IN_TEXT = {
    **{sign: rf"\ensuremath{{\{command}}}" for sign, command in _COMMANDS.items()},
    **{sign: rf"\ensuremath{{{{}}^{digit}}}" for digit, sign in enumerate(SUPERSCRIPTS)},
    **{chr(0x2080 + digit): rf"\ensuremath{{{{}}_{digit}}}" for digit in range(10)},
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: rf"\ensuremath{{{sign}}}" for sign in "<>|"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "[": "{[}", "]": "{]}"},
    **{"−": r"\ensuremath{-}", "′": r"\ensuremath{'}", "ℝ": r"\ensuremath{\mathbb{R}}", "ᵗ": r"\ensuremath{{}^t}"},
    **{"ₜ": r"\ensuremath{{}_t}", "–": "--", "—": "---", "…": r"\dots{}", "\n": " ", "ß": r"\ss{}"},
    **{"“": "``", "”": "''", "‘": "`", "’": "'"},
}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u0327": "c", "\u030c": "v"}


def escape(text: str) -> str:
    """Text that any LaTeX engine sets as text. A character that it may have no glyph for appears as its code."""
    return "".join(map(_character, printable(text)))


def _character(character: str) -> str:
    if character in _IN_TEXT or character.isascii():
        return _IN_TEXT.get(character, character)
    decomposed = unicodedata.normalize("NFD", character)
    base, mark = decomposed[0], decomposed[1:]
    if base.isascii() and base.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _word(word: str) -> str:
    if word in GREEK_LETTERS:
        return f"\\{_COMMANDS[GREEK_LETTERS[word]]} "
    if not word.isascii():
        return rf"\text{{{escape(word)}}}"
    return word if (len(word) == 1 and word != "_") or word.isdigit() else rf"\mathit{{{escape(word)}}}"


class _Tex(Notation):
    stacks_fractions = True

    def word(self, text: str) -> str:
        return rf"\operatorname{{{escape(text)}}}"

    def name(self, name: str) -> str:
        stem, subscript, primes = name_parts(name)
        if subscript == "star":
            return f"{{{_word(stem)}^*}}{primes}"
        text = _word(stem) + (f"_{{{_word(subscript)}}}" if subscript else "")
        return f"{{{text}{primes}}}" if primes else text

    def infix(self, sign: str) -> str:
        return _SIGNS.get(sign) or super().infix(sign)

    def brackets(self, text: str) -> str:
        return rf"\left({text}\right)"

    def product(self, factors: Sequence[Node], texts: Sequence[str]) -> str:
        joined = texts[0]
        for text in texts[1:]:
            joined += (r" \cdot " if text[0].isdigit() or text.startswith(r"\frac") else r"\,") + text
        return joined

    def quotient(self, numerator: Node, denominator: Node) -> str:
        return rf"\frac{{{self.write(numerator)}}}{{{self.write(denominator)}}}"

    def power(self, base: str, exponent: Node) -> str:
        return f"{base}^{{{self.write(exponent)}}}"

    def call(self, function: str, arguments: Sequence[str]) -> str:
        return (
            ", ".join(arguments).join(_FENCES[function]) if function in _FENCES else super().call(function, arguments)
        )

    def gradient(self, function: str, point: str) -> str:
        return rf"\nabla {function}{self.brackets(point)}"

    def piecewise(self, values: Sequence[Node], conditions: Sequence[Node]) -> str:
        tails = (r"\text{otherwise}" if when is TRUE else rf"\text{{if }} {self.write(when)}" for when in conditions)
        rows = (f"{self.write(value)} & {tail}" for value, tail in zip(values, tails, strict=True))
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def row(self, items: Sequence[Node]) -> str:
        if not items or not all(isinstance(item, Row) for item in items):
            return super().row(items)
        rows = r" \\ ".join(" & ".join(map(self.write, item.children)) for item in items)
        return self.brackets(rf"\begin{{array}}{{{'c' * len(items[0].children)}}} {rows} \end{{array}}")


def tex(node: Node) -> str:
    return _Tex().write(node).strip()
