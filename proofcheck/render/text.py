"""Documents for a terminal."""

from itertools import zip_longest

from proofcheck.language.notation import pretty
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
    pieces,
    printable,
)


def write(document: Document) -> str:
    parts = []
    for before, block in zip([None, *document], document, strict=False):
        follows_closely = isinstance(block, Equation | Items) or (isinstance(before, Heading) and before.level > 1)
        parts.append(("" if before is None or follows_closely else "\n") + _block(block) + "\n")
    return "".join(parts)


def line_text(line: Line) -> str:
    return printable("".join(map(_inline, pieces(line))).replace("\n", " "))


def _inline(piece: Inline) -> str:
    return piece if isinstance(piece, str) else pretty(piece) if isinstance(piece, Node) else piece.text


def _block(block: Block) -> str:
    match block:
        case Heading(line, level):
            text = line_text(line)
            return text if level > 2 else f"{text}\n{('=' if level == 1 else '-') * min(len(text), 100)}"
        case Paragraph(line):
            return line_text(line)
        case Equation(formula):
            return "    " + line_text([formula])
        case Items(lines, numbered):
            return "\n".join(f"  {f'{n}.' if numbered else '-'} {line_text(line)}" for n, line in enumerate(lines, 1))
        case Listing(text):
            return "\n".join("    " + line for line in printable(text).splitlines())
    rows = [[line_text(cell) for cell in row] for row in (block.header, *block.rows)]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    rows.insert(1, ["-" * min(width, 60) for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
