"""The checks that plain `verify` lists after the steps of the proof."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from proofcheck.render.document import Code, Document, Heading, Items, Line
from proofcheck.render.proof import engines


@dataclass(frozen=True)
class Check:
    name: str
    status: str  # that of a step, or "skipped"
    checked_by: tuple[str, ...]
    group: str
    detail: str


def check_blocks(checks: Sequence[Check]) -> Document:
    blocks: Document = []
    for group, members in groupby(checks, key=lambda check: check.group):
        blocks += [Heading(group, 2), Items([_line(check) for check in members])]
    return blocks


def _line(check: Check) -> Line:
    word = "holds" if (check.status, check.checked_by) == ("proved", ("numpy",)) else check.status
    by: Line = [" (", *engines(check.checked_by), ")"] if check.checked_by else []
    return [Code(check.name), f": {word}", *by, ". ", check.detail]


def check_json(check: Check) -> dict[str, Any]:
    return {
        "name": check.name,
        "status": check.status,
        "checked_by": list(check.checked_by),
        "counterexample": None,
        "message": check.detail,
    }
