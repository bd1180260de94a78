"""The Lean sources, in a checkout or in an installed package."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
CHECKOUT = None if (_PACKAGE / "lean").is_dir() else _PACKAGE.parent
FOLDER = (CHECKOUT or _PACKAGE) / "lean"

_STATEMENT_TOKEN = re.compile(r"[(\[{⟨]|[)\]}⟩]|\blet\b|:=|\n  \| | where\n")


def read_sources(folder: Path = FOLDER) -> dict[str, bytes]:
    """Every file that a build reads, by its path inside the folder."""
    fixed = [folder / name for name in ("lakefile.toml", "lean-toolchain", "Proofcheck.lean")]
    paths = [*fixed, *sorted((folder / "Proofcheck").rglob("*.lean"))]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def module_source(module: str) -> str:
    return (FOLDER / f"{module.replace('.', '/')}.lean").read_text(encoding="utf-8")


def required_version() -> str:
    """The release series that the sources are written for, such as 4.33."""
    return (FOLDER / "lean-toolchain").read_text(encoding="utf-8").rpartition(":v")[2].rpartition(".")[0]


def theorem_statement(name: str) -> str:
    """The source of a theorem without its proof. `name` is as written after `theorem`, and used by no other."""
    opening = re.compile(rf"^theorem {re.escape(name)}\s", re.MULTILINE)
    texts = ["\n".join(source.decode().splitlines()) for source in read_sources().values()]
    found = [text[match.start() :] for text in texts for match in opening.finditer(text)]
    if len(found) != 1:
        raise KeyError(f"{len(found)} Lean theorems are named {name}")
    depth = 0  # a `let` opens like a bracket, and its `:=` closes it
    for token in _STATEMENT_TOKEN.finditer(found[0]):
        if token[0] in ("(", "[", "{", "⟨", "let"):
            depth += 1
        elif depth == 0:
            return found[0][: token.start()].rstrip()
        elif token[0] in ")]}⟩" or re.search(r"\blet \S+ $", found[0][: token.start()]):
            depth -= 1
    raise KeyError(f"the Lean theorem {name} has no proof")
