"""Proof files."""

from dataclasses import dataclass

from proofcheck.language.building import PROOF_FUNCTIONS, SCALAR_FUNCTIONS
from proofcheck.language.declarations import (
    Scalar,
    Settings,
    declare,
    plain_settings,
    read_abbreviations,
    read_scalars,
)
from proofcheck.language.errors import suggestion
from proofcheck.language.files import FileName, Source, Table, as_name, as_text, read_source
from proofcheck.language.folding import rational_value
from proofcheck.language.parser import Scope, parse
from proofcheck.language.tokens import plain_name
from proofcheck.language.tree import ZERO, Abbreviation, Name, Node, Sort

_KEYS = ("title", "note", "vectors", "random", "scalars", "functions", "define", "assume", "step")


@dataclass(frozen=True)
class Function:
    """A convex function. If `symbol` is random, there is one such function for each sample."""

    symbol: Name
    strongly_convex: Node
    smooth: Node | None


@dataclass(frozen=True)
class Step:
    name: str
    claim: Node
    using: tuple[str, ...] | None  # None: every assumption, and every earlier step that was proved
    note: str = ""


@dataclass(frozen=True)
class Proof:
    source: str
    title: str
    note: str
    vectors: tuple[Name, ...]
    scalars: tuple[Scalar, ...]
    functions: tuple[Function, ...]
    abbreviations: tuple[Abbreviation, ...]
    assumptions: dict[str, Node]
    steps: tuple[Step, ...]
    spellings: dict[str, str]  # each declared name as the file writes it, such as γ for gamma


def load_proof(file: FileName | Source, settings: Settings | None = None) -> Proof:
    table = read_source(file).table()
    if "loss" in table.entries:
        raise table.place.error("this is a problem file: it has a `loss`. Use `proofcheck derive`.")
    table.allow_only(_KEYS)
    hint = "Declare it under `vectors` or [scalars]."
    scope = Scope(builtins=SCALAR_FUNCTIONS | PROOF_FUNCTIONS, undeclared_hint=hint)
    random = {as_name(value, place): place for value, place in table.items("random")}

    vectors = []
    for value, place in table.items("vectors"):
        name = declare(scope, value, place)
        vectors.append(Name(name, Sort.VECTOR, name in random))
        scope.names[name] = vectors[-1]
    scalars = read_scalars(table.table("scalars"), scope, plain_settings(settings), random)
    functions = _read_functions(table.table("functions"), scope, set(random))
    declared = [*scope.names, *scope.functions]
    for name, place in random.items():
        if name not in declared:
            raise place.error(f"`{name}` is not declared. {suggestion(name, declared, hint)}")
    abbreviations = read_abbreviations(table.table("define"), scope)

    assume = table.table("assume")
    assumptions = {key: parse(assume.text(key), scope, assume.place / key, Sort.TRUTH) for key in assume.entries}
    written = [*(str(value) for value, _ in table.items("vectors")), *table.table("scalars").entries]
    return Proof(
        table.place.source,
        table.text("title", ""),
        table.text("note", ""),
        tuple(vectors),
        tuple(scalars),
        tuple(functions),
        abbreviations,
        assumptions,
        _read_steps(table, scope, set(assumptions)),
        {plain_name(name.strip()): name for name in written},
    )


def _read_functions(table: Table, scope: Scope, random: set[str]) -> list[Function]:
    constants = Scope(scope.names, builtins=scope.builtins, undeclared_hint="Declare it under [scalars].")
    functions = []
    for key in table.entries:
        entry = table.table(key)
        entry.allow_only(("strongly_convex", "smooth"))
        name = declare(scope, key, entry.place)
        given = {kind: parse(entry.text(kind), constants, entry.place / kind, Sort.SCALAR) for kind in entry.entries}
        for kind, constant in given.items():
            if (rational_value(constant) or 0) < 0:
                raise (entry.place / kind).error("this constant is negative. Use 0 or more.")
            if constant.random and name not in random:
                raise (entry.place / kind).error(f"this constant is random, so list `{name}` under `random` too.")
        scope.functions[name] = Name(name, Sort.SCALAR, name in random)
        functions.append(Function(scope.functions[name], given.get("strongly_convex", ZERO), given.get("smooth")))
    return functions


def _read_steps(table: Table, scope: Scope, known: set[str]) -> tuple[Step, ...]:
    steps = []
    for number, entry in enumerate(table.tables("step"), 1):
        entry.allow_only(("name", "claim", "using", "note"))
        name = entry.text("name", f"step{number}")
        if name in known:
            raise (entry.place / "name").error(f"`{name}` already names an assumption or a step. Choose another.")
        using = [(as_text(value, place), place) for value, place in entry.items("using")]
        for used, place in using:
            if used not in known:
                always = "Conditions on scalars and facts about functions always hold, so leave it out."
                declared = plain_name(used) in scope.names or used in scope.functions
                hint = always if declared else suggestion(used, known, "A step can use only what stands above it.")
                raise place.error(f"`{used}` is not an assumption or an earlier step. {hint}")
        claim = parse(entry.text("claim"), scope, entry.place / "claim", Sort.TRUTH)
        names = tuple(dict.fromkeys(used for used, _ in using)) if "using" in entry.entries else None
        steps.append(Step(name, claim, names, entry.text("note", "")))
        known.add(name)
    if not steps:
        raise table.place.error("there is no step. Add a [[step]] with a `name` and a `claim`.")
    return tuple(steps)
