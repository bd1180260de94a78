"""Documents as HTML, with the mathematics in MathML."""

import re
from html import escape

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
from proofcheck.render.mathml import mathml

_BEFORE_PUNCTUATION = re.compile(r"<math>(?:(?!</math>).)*+</math>[,.:;]")  # a line must not break between the two


def write(document: Document, top_level: int = 1) -> str:
    """`top_level` is the HTML level of the document's first-level headings."""
    return "\n".join(_block(block, top_level) for block in document)


def line_html(line: Line) -> str:
    return _BEFORE_PUNCTUATION.sub(r'<span class="whole">\g<0></span>', "".join(map(_inline, pieces(line))))


def text_html(text: str) -> str:
    return escape(printable(text))


def _inline(piece: Inline) -> str:
    if isinstance(piece, str):
        return text_html(piece)
    if isinstance(piece, Node):
        return mathml(piece)
    return _tagged("strong" if isinstance(piece, Strong) else "code", text_html(piece.text))


def _tagged(tag: str, content: str) -> str:
    return f"<{tag}>{content}</{tag}>"


def _block(block: Block, top_level: int) -> str:
    match block:
        case Heading(line, level):
            return _tagged(f"h{min(level + top_level - 1, 6)}", line_html(line))
        case Paragraph(line):
            return _tagged("p", line_html(line))
        case Equation(formula):
            return f'<div class="equation">{mathml(formula, display=True)}</div>'
        case Items(lines, numbered):
            return _tagged("ol" if numbered else "ul", "".join(_tagged("li", line_html(line)) for line in lines))
        case Listing(text):
            return _tagged("pre", text_html(text))
    rows = [("th", block.header), *(("td", row) for row in block.rows)]
    body = "".join(_tagged("tr", "".join(_tagged(tag, line_html(cell)) for cell in row)) for tag, row in rows)
    return f'<div class="scrolls">{_tagged("table", body)}</div>'
