"""Documents as LaTeX. The body needs only amsmath and amssymb, so it can be pasted into a paper."""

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
)
from proofcheck.render.tex_math import escape, tex
from proofcheck.render.text import line_text

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{amsmath,amssymb}
\begin{document}
\raggedright
"""
_HEADINGS = ("section", "subsection", "subsubsection", "paragraph")
_LINE_WIDTH = 85  # characters


def write(document: Document) -> str:
    return _PREAMBLE + "\n" + "\n\n".join(filter(None, map(_block, document))) + "\n\n\\end{document}\n"


def _line(line: Line) -> str:
    return "".join(map(_inline, pieces(line)))


def _inline(piece: Inline) -> str:
    if isinstance(piece, str):
        return escape(piece)
    if isinstance(piece, Node):
        return rf"\({tex(piece)}\)"
    return rf"\text{'bf' if isinstance(piece, Strong) else 'tt'}{{{escape(piece.text)}}}"


def _environment(name: str, lines: list[str], options: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{options}", *lines, rf"\end{{{name}}}"]) if lines else ""


def _block(block: Block) -> str:
    match block:
        case Heading(line, level):
            return rf"\{_HEADINGS[min(level, 4) - 1]}*{{{_line(line)}}}"
        case Paragraph(line):
            return _line(line)
        case Equation(formula) if len(line_text([formula])) > _LINE_WIDTH:  # inline mathematics breaks across lines
            return _environment("quote", [rf"\raggedright\(\displaystyle {tex(formula)}\)"])
        case Equation(formula):
            return rf"\[ {tex(formula)} \]"
        case Items(lines, numbered):
            return _environment("enumerate" if numbered else "itemize", [rf"\item {_line(line)}" for line in lines])
        case Listing(text):
            return _environment("quote", [rf"\texttt{{\strut {escape(line)}}}\par" for line in text.splitlines()])
    rows = [block.header, *block.rows]
    widths = [min(50, max(len(line_text(cell)) for cell in column)) + 4 for column in zip(*rows, strict=False)]
    shares = [width / max(sum(widths), _LINE_WIDTH) * 0.98 for width in widths]
    # A row of boxes for each line, so that a long table runs over pages without another package.
    boxes = [
        "".join(
            rf"\parbox[t]{{{share:.3f}\linewidth}}{{\raggedright\strut {_line(cell)}\strut}}"
            for share, cell in zip(shares, row, strict=False)
        )
        + r"\par"
        for row in rows
    ]
    return _environment("flushleft", [boxes[0], r"\smallskip\hrule\smallskip", *boxes[1:]])
