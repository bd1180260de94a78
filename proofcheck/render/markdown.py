"""Documents as Markdown, with mathematics between dollar signs."""

import re

from proofcheck.language.tree import Node
from proofcheck.render.document import (
    Block,
    Document,
    Equation,
    Heading,
    Inline,
    Items,
    Line,
    Listing,
    Paragraph,
    Strong,
    pieces,
    printable,
)
from proofcheck.render.tex_math import tex

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def write(document: Document) -> str:
    return "\n\n".join(map(_block, document)) + "\n"


def _escape(text: str) -> str:
    one_line = printable(text.replace("\n", " "))
    return re.sub(r"[\\`*_\[\]#|$~<>&]", lambda sign: _ENTITIES.get(sign[0], "\\" + sign[0]), one_line)


def _line(line: Line) -> str:
    text = "".join(map(_inline, pieces(line))).strip()
    return re.sub(r"^(?:(?=[-+=](?:[-= ]|$))|\d+(?=[.)] ))", r"\g<0>\\", text)  # or it would open a list


def _inline(piece: Inline) -> str:
    if isinstance(piece, str):
        return _escape(piece)
    if isinstance(piece, Node):
        return f"${tex(piece)}$"
    if isinstance(piece, Strong):
        return f"**{_escape(piece.text)}**"
    is_simple = piece.text.isprintable() and not set(piece.text) & set("`|<")
    return f"`{piece.text}`" if is_simple else _escape(piece.text)


def _block(block: Block) -> str:
    match block:
        case Heading(line, level):
            return f"{'#' * level} {_line(line)}"
        case Paragraph(line):
            return _line(line)
        case Equation(formula):
            return f"$$\n{tex(formula)}\n$$"
        case Items(lines, numbered):
            return "\n".join(f"{f'{n}.' if numbered else '-'} {_line(line)}" for n, line in enumerate(lines, 1))
        case Listing(text):
            fence = "```" + "`" * max(map(len, re.findall("`+", text)), default=0)
            return f"{fence}\n{printable(text).rstrip()}\n{fence}"
    rows = [[_line(cell) for cell in row] for row in (block.header, *block.rows)]
    rows.insert(1, ["---"] * len(block.header))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
