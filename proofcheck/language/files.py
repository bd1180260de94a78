"""Reading a TOML file, given as a path or as the name of a bundled file."""

import os
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any

from proofcheck.language.errors import InputError, Place, suggestion
from proofcheck.language.limits import MAX_FILE_BYTES
from proofcheck.language.tokens import is_name, plain_name

FileName = str | os.PathLike[str]
BUNDLED = Path(__file__).resolve().parent.parent / "bundled"

# TOML allows neither a bare key such as γ nor a pasted no-break space. Strings and comments match first, to be skipped.
_AS_TYPED = re.compile(
    r'''"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?'{3,5}|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|#[^\n]*|(\w+′*(?=\s*=))|\w+|(\xa0)''',
    re.DOTALL,
)


@dataclass(frozen=True)
class Source:
    """The text of a file, and what to call it in messages."""

    name: str
    text: str

    def table(self) -> "Table":
        quoted = _AS_TYPED.sub(_as_toml, self.text)
        try:
            return Table(tomllib.loads(quoted, parse_float=lambda text: text.replace("_", "")), Place(self.name))
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"at line (\d+)", str(error))
            excerpt = "\n    " + self.text.split("\n")[int(line[1]) - 1][:120].rstrip() if line else ""
            hint = 'Each line is `key = "text"`, with straight quotes, and each key stands once in its table.'
            raise InputError(f"{self.name}: not valid TOML: {error}. {hint}{excerpt}") from None
        except RecursionError:
            raise InputError(f"{self.name}: brackets are nested too deeply to read.") from None


def _as_toml(match: re.Match[str]) -> str:
    key, space = match.groups()
    return " " if space else f'"{key}"' if key and not key.isascii() else match[0]


def bundled_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*/*.toml"))}


def bundled_solutions() -> dict[str, Path]:
    """Of the exercises. They are found by name but not listed."""
    return {f"solutions/{path.stem}": path for path in sorted(BUNDLED.glob("exercises/solutions/*.toml"))}


def read_source(file: FileName | Source) -> Source:
    """Read a path; failing that, the bundled file of that name."""
    if isinstance(file, Source):
        return file
    name = os.fspath(file)
    path = Path(name) if os.path.isfile(name) else (bundled_files() | bundled_solutions()).get(name, Path(name))
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{name}: the file is larger than 1 MB, which is the limit. Split it.")
        return Source(name, TextIOWrapper(BytesIO(content), "utf-8-sig").read())
    except FileNotFoundError:
        hint = suggestion(name, bundled_files(), "`proofcheck examples` lists the bundled files.")
        raise InputError(f"{name}: there is no such file or bundled example. {hint}") from None
    except OSError as error:
        raise InputError(f"{name}: cannot read it: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: byte {error.start + 1} is not UTF-8. Save the file as UTF-8.") from None


def as_text(value: Any, place: Place) -> str:
    """A string, or the spelling of an unquoted number."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        found = "a list" if isinstance(value, list) else "a table" if isinstance(value, dict) else f"`{value}`"
        raise place.error(f"expected text or a number, found {found}. Write it in quotes.")
    return str(value)


def as_name(value: Any, place: Place) -> str:
    text = as_text(value, place).strip()
    if not is_name(text):
        raise place.error(f"{text[:60]!r} cannot be a name. Use letters, digits and `_`, starting with a letter.")
    return plain_name(text)


@dataclass(frozen=True)
class Table:
    """A TOML table whose accessors name the key when a value has the wrong shape."""

    entries: dict[str, Any]
    place: Place

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.entries:
            if key not in keys:
                hint = suggestion(key, keys, f"The keys here are {', '.join(keys)}.")
                raise (self.place / key).error(f"unknown key. {hint}")

    def text(self, key: str, default: str | None = None) -> str:
        if key not in self.entries and default is None:
            raise self.place.error(f'`{key}` is missing. Add a line `{key} = "..."`.')
        return as_text(self.entries.get(key, default), self.place / key)

    def items(self, key: str) -> list[tuple[Any, Place]]:
        """The entries of a list, each with its place. A single value counts as a list of one."""
        value = self.entries.get(key, [])
        if isinstance(value, list):
            return [(item, self.place / f"{key}[{index}]") for index, item in enumerate(value, 1)]
        return [(value, self.place / key)]

    def table(self, key: str) -> "Table":
        return as_table(self.entries.get(key, {}), self.place / key)

    def tables(self, key: str) -> list["Table"]:
        return [as_table(*item) for item in self.items(key)]


def as_table(value: Any, place: Place) -> Table:
    if not isinstance(value, dict):
        raise place.error('expected a table, with entries such as `name = "..."`.')
    return Table(value, place)
