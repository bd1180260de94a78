"""The [expect] tables of a problem file: an author's claims, to be checked against what is derived."""

from dataclasses import dataclass
from typing import Any

from proofcheck.language.errors import Place, suggestion
from proofcheck.language.files import Table, as_text
from proofcheck.language.parser import Scope, parse
from proofcheck.language.tree import Node, Sort

Point = tuple[Node, ...]
CONSTANTS = ("gamma", "beta", "beta_data", "sensitivity")
_WORDS = {
    "theorem": ("applies", "silent"),
    "orbit": ("converges", "cycles", "diverges", "tie", "no-minimizer"),
}


@dataclass(frozen=True)
class Expectation:
    """One claim: a word (for `theorem` and `orbit`, or "infinite"), or else points.

    A constant is one point of one coordinate; `update` and `iterate` are one point.
    """

    key: str
    when: Node
    word: str | None
    points: tuple[Point, ...]
    place: Place


def read_expectations(table: Table, scope: Scope, dimension: int) -> tuple[Expectation, ...]:
    found = []
    for entry in table.tables("expect"):
        entry.allow_only(("when", "stable", "optimum", "update", "iterate", *_WORDS, *CONSTANTS))
        when = parse(entry.text("when", "True"), scope, entry.place / "when", Sort.TRUTH)
        found += [_read_claim(entry, key, when, scope, dimension) for key in entry.entries if key != "when"]
    return tuple(found)


def _read_claim(entry: Table, key: str, when: Node, scope: Scope, dimension: int) -> Expectation:
    value, place = entry.entries[key], entry.place / key

    def point(coordinates: Any, at: Place, size: int) -> Point:
        items = coordinates if isinstance(coordinates, list) else [coordinates]
        if len(items) != size:
            raise at.error(f"expected {size} coordinate(s), found {len(items)}. Write each point as a list.")
        return tuple(parse(as_text(item, at), scope, at, Sort.SCALAR) for item in items)

    if key in _WORDS:
        word = entry.text(key).strip().lower()
        if word not in _WORDS[key]:
            hint = suggestion(word, _WORDS[key], f"Write one of {', '.join(_WORDS[key])}.")
            raise place.error(f"`{word}` is not an answer here. {hint}")
        return Expectation(key, when, word, (), place)
    if value == "infinite" and key not in ("update", "iterate"):
        return Expectation(key, when, "infinite", (), place)
    if key in ("stable", "optimum"):
        items = entry.items(key)
        if dimension > 1 and items and not any(isinstance(item, list) for item, _ in items):
            items = [(value, place)]
        return Expectation(key, when, None, tuple(point(item, at, dimension) for item, at in items), place)
    return Expectation(key, when, None, (point(value, place, 1 if key in CONSTANTS else dimension),), place)
