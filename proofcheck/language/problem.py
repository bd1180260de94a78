"""Problem files."""

from dataclasses import dataclass, replace

from proofcheck.language.building import DISTRIBUTIONS, SCALAR_FUNCTIONS
from proofcheck.language.declarations import (
    Scalar,
    Settings,
    declare,
    plain_settings,
    read_abbreviations,
    read_scalars,
    with_value,
)
from proofcheck.language.errors import Place
from proofcheck.language.expectation import Expectation, read_expectations
from proofcheck.language.files import FileName, Source, Table, as_text, read_source
from proofcheck.language.folding import rational_value, truth_value
from proofcheck.language.parser import Scope, parse
from proofcheck.language.tree import TRUE, Abbreviation, Call, Name, Node, Sort, all_of, names_in, scalar, substitute

_KEYS = (
    *("title", "note", "loss", "model", "domain", "start", "assume", "gradient_step", "memory"),
    *("parameters", "define", "data", "expect"),
)
_SETTABLE_KEYS = ("start", "gradient_step", "memory")


@dataclass(frozen=True)
class DataEntry:
    """One [data] entry. A distribution written inside another expression gets an entry of its own before it."""

    symbol: Name
    family: str | None  # Normal, Uniform, Bernoulli or Exponential; None for a plain expression
    arguments: tuple[Node, ...]  # of the distribution, or the one plain expression
    place: Place


@dataclass(frozen=True)
class Problem:
    """A retraining problem. The model's names mean the candidate in `loss`, and the deployed model in `data`."""

    source: str
    title: str
    note: str
    model: tuple[Name, ...]
    loss: Node
    domain: Node
    start: tuple[Node, ...] | None
    start_symbols: tuple[Name, ...]  # stand for the start when it is left out: theta0, or w1_0 and w2_0
    round_symbol: Name  # t, unless the file has taken that name
    parameters: tuple[Scalar, ...]
    assumptions: Node  # the conditions on the parameters, with `assume`
    abbreviations: tuple[Abbreviation, ...]
    data: tuple[DataEntry, ...]
    gradient_step: Node | None
    memory: Node | None
    expectations: tuple[Expectation, ...]

    @property
    def data_point(self) -> tuple[Name, ...]:
        """z: the entries that the loss mentions."""
        mentioned = set(names_in(self.loss))
        return tuple(entry.symbol for entry in self.data if entry.symbol in mentioned)

    @property
    def free_parameters(self) -> tuple[Name, ...]:
        return tuple(parameter.node for parameter in self.parameters if isinstance(parameter.node, Name))


def load_problem(file: FileName | Source, settings: Settings | None = None) -> Problem:
    """Read a problem. `settings` gives values to parameters, and to `start`, `gradient_step` and `memory`."""
    table = read_source(file).table()
    if "step" in table.entries and "loss" not in table.entries:
        raise table.place.error("this is a proof file: it has a [[step]]. Use `proofcheck verify`.")
    table.allow_only(_KEYS)
    _refuse_misplaced_keys(table)
    values = plain_settings(settings)
    for key in _SETTABLE_KEYS:
        if key in values and key not in table.table("parameters").entries:
            text = values.pop(key)
            table.entries[key] = text.strip("[] ").split(",") if key == "start" else text

    constants = Scope(undeclared_hint="Only [parameters] can stand here.")
    parameters = read_scalars(table.table("parameters"), constants, values)
    scope = Scope(dict(constants.names), undeclared_hint="Declare it under [parameters], [data] or `model`.")
    model = _declare_all(scope, table.items("model"), random=False)
    if not model:
        raise table.place.error('`model` is missing. Name the model, as in `model = "theta"`.')
    data_table = table.table("data")
    symbols = _declare_all(scope, [(key, data_table.place / key) for key in data_table.entries], random=True)
    abbreviations = read_abbreviations(table.table("define"), scope)

    def read(value: object, place: Place, sort: Sort, forbidden: tuple[Name, ...]) -> Node:
        node = with_value(parse(as_text(value, place), scope, place, sort), place)
        if found := [name.name for name in names_in(node) if name in forbidden]:
            kind = "data entry" if scope.names[found[0]] in symbols else "model"
            raise place.error(f"this cannot depend on the {kind} `{found[0]}`. Use numbers and [parameters].")
        return node

    def read_constant(key: str) -> Node | None:
        return read(table.text(key), table.place / key, Sort.SCALAR, model + symbols) if key in table.entries else None

    assumed = [parameter.condition for parameter in parameters]
    for value, place in table.items("assume"):
        assumed.append(read(value, place, Sort.TRUTH, model + symbols))
        if truth_value(assumed[-1]) is False:
            raise place.error(f"the parameters' values break `{value}`. Choose values that meet it.")
    start = tuple(read(value, place, Sort.SCALAR, model + symbols) for value, place in table.items("start")) or None
    start_symbols = tuple(_fresh(scope, name.name + ("_0" if name.name[-1].isdigit() else "0")) for name in model)
    problem = Problem(
        table.place.source,
        table.text("title", ""),
        table.text("note", ""),
        model,
        read(table.text("loss"), table.place / "loss", Sort.SCALAR, ()),
        all_of(read(value, place, Sort.TRUTH, symbols) for value, place in table.items("domain")),
        start,
        start_symbols,
        _fresh(scope, "t"),
        tuple(parameters),
        all_of(TRUE if truth_value(condition) else condition for condition in assumed),
        abbreviations,
        _read_data(data_table, scope, symbols),
        read_constant("gradient_step"),
        read_constant("memory"),
        (),
    )
    _refuse_impossible_values(problem, table.place)
    for name, symbol, value in zip(model, start_symbols, start or start_symbols, strict=True):
        meaning = Abbreviation(symbol.name, value) if start else symbol
        for spelling in (symbol.name, f"{name.name}_0"):
            scope.names.setdefault(spelling, meaning)
    scope.names[problem.round_symbol.name] = problem.round_symbol
    return replace(problem, expectations=read_expectations(table, scope, len(model)))


def _declare_all(scope: Scope, items: list[tuple[object, Place]], random: bool) -> tuple[Name, ...]:
    symbols = []
    for spelling, place in items:
        symbols.append(Name(declare(scope, spelling, place), Sort.SCALAR, random))
        scope.names[symbols[-1].name] = symbols[-1]
    return tuple(symbols)


def _fresh(scope: Scope, name: str) -> Name:
    while name in scope.names:
        name += "_"
    return scalar(name)


def _read_data(table: Table, scope: Scope, symbols: tuple[Name, ...]) -> tuple[DataEntry, ...]:
    entries: list[DataEntry] = []
    known: set[Name] = set()

    def add(entry: DataEntry) -> None:
        if later := [name.name for name in names_in(*entry.arguments) if name.random and name not in known]:
            raise place.error(f"`{later[0]}` is not drawn yet. An entry can use only the entries above it.")
        entries.append(entry)
        known.add(entry.symbol)

    def draw(law: Call) -> Node:
        helper = Name(_fresh(scope, f"draw{len(entries) + 1}").name, Sort.SCALAR, True)
        add(DataEntry(helper, law.function, law.arguments, place))
        return helper

    drawing = replace(scope, builtins=SCALAR_FUNCTIONS | DISTRIBUTIONS, draw=draw)
    for key, symbol in zip(table.entries, symbols, strict=True):
        place, count = table.place / key, len(entries)
        node = parse(table.text(key), drawing, place, Sort.SCALAR)
        is_one_draw = len(entries) > count and node is entries[-1].symbol
        add(replace(entries.pop(), symbol=symbol) if is_one_draw else DataEntry(symbol, None, (node,), place))
    return tuple(entries)


def _refuse_misplaced_keys(table: Table) -> None:
    """A key typed under a table's header lands in that table, where it would be taken for a name."""
    for section in ("parameters", "define", "data"):
        for key in ("loss", "model", "domain", "assume", *(_SETTABLE_KEYS if section == "data" else ())):
            if key in table.table(section).entries and key not in table.entries:
                raise (table.place / section / key).error(f"move this line above [{section}], to the top of the file.")


def _refuse_impossible_values(problem: Problem, place: Place) -> None:
    """Catch what plain arithmetic shows to be wrong. The engines check whatever depends on names."""
    if problem.start:
        if len(problem.start) != len(problem.model):
            count = f"{len(problem.start)} number(s) for a model of {len(problem.model)}"
            raise (place / "start").error(f"found {count}. Give one for each name in `model`.")
        if truth_value(substitute(problem.domain, dict(zip(problem.model, problem.start, strict=True)))) is False:
            raise (place / "start").error("the start lies outside the domain. Choose a start inside it.")
    step, memory = (rational_value(node) if node else None for node in (problem.gradient_step, problem.memory))
    if step is not None and step <= 0:
        raise (place / "gradient_step").error("the step size has to be positive.")
    if memory is not None and not 0 <= memory <= 1:
        raise (place / "memory").error("this is the weight of the old data, so it lies between 0 and 1.")
