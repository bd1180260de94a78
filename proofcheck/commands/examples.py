"""`proofcheck examples`: list the bundled files, or print one."""

from dataclasses import asdict, dataclass
from typing import Any

from proofcheck.commands.result import Result
from proofcheck.language.errors import InputError, suggestion
from proofcheck.language.files import bundled_files, bundled_solutions, read_source
from proofcheck.render.document import Code, Document, Line, Listing, Table


@dataclass(frozen=True)
class Example(Result):
    name: str
    group: str  # proofs, problems or exercises
    command: str  # verify or derive
    title: str
    text: str

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def document(self) -> Document:
        return [Listing(self.text)]

    def render(self, format: str = "text") -> str:
        """As text it is the file itself, ready to be saved."""
        return self.text if format == "text" else super().render(format)


@dataclass(frozen=True)
class Examples(Result):
    examples: tuple[Example, ...]

    def as_json(self) -> dict[str, Any]:
        return {"examples": [{k: v for k, v in asdict(example).items() if k != "text"} for example in self.examples]}

    def document(self) -> Document:
        rows: list[list[Line]] = [[[Code(example.name)], example.command, example.title] for example in self.examples]
        return [Table(["Name", "Command", "Title"], rows)]


def examples(name: str | None = None) -> Example | Examples:
    """All the bundled files, or the one of that name."""
    files = bundled_files()
    if name is None:
        order = ("proofs", "problems", "exercises")
        return Examples(tuple(sorted(map(_example, files), key=lambda example: order.index(example.group))))
    if name not in files | bundled_solutions():
        hint = suggestion(name, files, "`proofcheck examples` lists them.")
        raise InputError(f"there is no bundled file `{name}`. {hint}")
    return _example(name)


def _example(name: str) -> Example:
    path = (bundled_files() | bundled_solutions())[name]
    source = read_source(path)
    table = source.table()
    command = "derive" if "loss" in table.entries else "verify"
    return Example(name, path.parent.name, command, table.text("title", ""), source.text)
