"""What proofs and problems declare in the same way: scalars, `--set`, and abbreviations."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import Any

from proofcheck.language.definedness import defined
from proofcheck.language.errors import Place, suggestion
from proofcheck.language.files import Table, as_name
from proofcheck.language.folding import truth_value
from proofcheck.language.notation import plain
from proofcheck.language.parser import Scope, parse
from proofcheck.language.tokens import plain_name
from proofcheck.language.tree import TRUE, Abbreviation, Name, Node, Sort, all_of, names_in

Settings = Mapping[str, str | int | float | Fraction]
_TOP_LEVEL_KEYS = ("vectors", "random", "title", "note", "loss", "model", "domain", "start", "memory", "gradient_step")


@dataclass(frozen=True)
class Scalar:
    """A declared scalar. `node` is a Name, or an Abbreviation of its value if it has one."""

    name: str
    node: Node
    condition: Node  # TRUE when there is none, or when the value plainly meets it

    @property
    def value(self) -> Node | None:
        return self.node.body if isinstance(self.node, Abbreviation) else None


def declare(scope: Scope, spelling: Any, place: Place) -> str:
    """The plain form of a new name, checked to be free."""
    name = as_name(spelling, place)
    if name in scope.names or name in scope.functions:
        raise place.error(f"`{name}` is declared twice. Give one of them another name.")
    return name


def plain_settings(settings: Settings | None) -> dict[str, str]:
    return {plain_name(name.strip()): str(value) for name, value in (settings or {}).items()}


def read_scalars(table: Table, scope: Scope, settings: Mapping[str, str], random: Collection[str] = ()) -> list[Scalar]:
    """Add the scalars to the scope. Each is "real", a condition or a value, and may mention the others."""
    texts: dict[str, list[tuple[str, Place]]] = {}
    for key, value in table.entries.items():
        if key in _TOP_LEVEL_KEYS and isinstance(value, list):
            raise (table.place / key).error("this key belongs at the top of the file, above the first [table].")
        name = declare(scope, key, table.place / key)
        scope.names[name] = Name(name, Sort.SCALAR, name in random)
        texts[name] = [(table.text(key), table.place / key)]
    for name, text in settings.items():
        place = Place(table.place.source, f"--set {name}")
        if name not in texts:
            known = f"You can set {', '.join(texts)}." if texts else f"The file declares no [{table.place.key}]."
            raise place.error(f"there is no such name. {suggestion(name, texts, known)}")
        texts[name].append((text, place))

    conditions: dict[str, list[tuple[str, Place]]] = {name: [] for name in texts}
    values: dict[str, tuple[str, Place]] = {}
    mentions: dict[str, list[str]] = {}
    hint = 'Write "real", a condition such as "> 0", or a value such as "1/2".'
    scope = replace(scope, undeclared_hint=f"{scope.undeclared_hint} {hint}")
    for name, entries in texts.items():
        for text, place in entries:
            values.pop(name, None)  # --set replaces a value, and adds to a condition
            if text.strip().lower() == "real":
                continue
            node = parse(text, scope, place, subject=scope.names[name])
            if node.sort is Sort.TRUTH:
                conditions[name].append((text, place))
            else:
                values[name], mentions[name] = (text, place), [other.name for other in names_in(node)]
    _bind_values(values, mentions, scope)

    scalars = []
    for name in texts:
        parts = []
        for text, place in conditions[name]:
            parts.append(parse(text, scope, place, Sort.TRUTH, scope.names[name]))
            if truth_value(parts[-1]) is False:
                given = f"the value {values[name][0]} breaks" if name in values else "the other values break"
                raise place.error(f"{given} the condition `{text}`. Choose a value that meets it.")
        condition = all_of([defined(scope.names[name], False), *parts])
        scalars.append(Scalar(name, scope.names[name], TRUE if truth_value(condition) else condition))
    return scalars


def _bind_values(values: Mapping[str, tuple[str, Place]], mentions: Mapping[str, list[str]], scope: Scope) -> None:
    try:
        order = list(TopologicalSorter({name: mentions[name] for name in values}).static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise values[cycle[0]][1].error(f"this value depends on itself: {' -> '.join(cycle)}.") from None
    for name in filter(values.__contains__, order):
        text, place = values[name]
        scope.names[name] = Abbreviation(name, with_value(parse(text, scope, place, Sort.SCALAR), place))


def with_value(node: Node, place: Place) -> Node:
    """The tree, unless plain arithmetic shows that it is undefined whatever its names stand for."""
    if truth_value(defined(node)) is False:
        cause = "it divides by zero, or leaves the range of a root or log"
        raise place.error(f"`{plain(node)[:80]}` has no value: {cause}. Change it, or the values that it uses.")
    return node


def read_abbreviations(table: Table, scope: Scope) -> tuple[Abbreviation, ...]:
    """Add the [define] entries to the scope, in order."""
    abbreviations = []
    in_order = replace(scope, undeclared_hint="Declare it, or define it above this entry.")
    for key in table.entries:
        place = table.place / key
        name = declare(scope, key, place)
        body = parse(table.text(key), in_order, place)
        if body.sort is Sort.TRUTH:
            raise place.error("an abbreviation is a scalar or a vector, not a condition. Move it to `assume`.")
        abbreviations.append(Abbreviation(name, body))
        scope.names[name] = abbreviations[-1]
    return tuple(abbreviations)
