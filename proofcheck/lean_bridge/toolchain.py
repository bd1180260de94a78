"""Finding a Lean of the right version: `lake` on PATH, or else the one that `make lean` puts in a checkout."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proofcheck.language.errors import InputError
from proofcheck.lean_bridge import sources
from proofcheck.lean_bridge.cache import cache_folder, fingerprint


@dataclass(frozen=True)
class Toolchain:
    lake: Path
    version: str  # such as 4.33.0; empty if the program does not say
    identity: str  # changes when the program is replaced

    @property
    def is_suitable(self) -> bool:
        return self.version.startswith(f"{sources.required_version()}.")


def local_prefix() -> Path | None:
    """Where `make lean` installs. An installed package has no such place."""
    return sources.CHECKOUT / ".lean" if sources.CHECKOUT else None


def find_toolchain() -> Toolchain | None:
    """None without a suitable Lean. Only the first sight of a program starts a process."""
    return next((found for found in map(_describe, _candidates()) if found.is_suitable), None)


def require_toolchain() -> Toolchain:
    if toolchain := find_toolchain():
        return toolchain
    raise InputError(how_to_get_lean())


def how_to_get_lean() -> str:
    """Why `find_toolchain` found nothing, and the mend."""
    wanted = sources.required_version()
    cause = f"Lean {wanted} is not installed."
    for found in map(_describe, _candidates()):
        state = f"belongs to Lean {found.version}" if found.version else "does not run"
        cause = f"Lean {wanted} is needed, but {found.lake} {state}."
    shortcut = " With micromamba, mamba or conda at hand, `make lean` does it for you." if local_prefix() else ""
    return (
        f"{cause} Install elan (https://lean-lang.org/install) or conda-forge's `lean4={wanted}`,"
        f" and put `lake` on PATH.{shortcut}"
    )


def _candidates() -> list[Path]:
    prefix = local_prefix()
    found = [shutil.which("lake"), prefix and shutil.which("lake", path=prefix / "bin")]
    return [Path(lake).absolute() for lake in found if lake]


def _describe(lake: Path) -> Toolchain:
    status = lake.stat()
    pinned = (sources.FOLDER / "lean-toolchain").read_bytes()  # elan's `lake` stands for whichever this names
    identity = fingerprint(str(lake.resolve()), status.st_size, status.st_mtime_ns, pinned)
    note = cache_folder() / f"version-{identity}"
    with suppress(OSError):
        if version := note.read_text(encoding="utf-8", errors="replace"):
            return Toolchain(lake, version, identity)
    version = _ask_version(lake)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(version, encoding="utf-8")
    return Toolchain(lake, version, identity)


def _ask_version(lake: Path) -> str:
    from proofcheck.lean_bridge.process import run

    with suppress(OSError):
        if said := re.search(r"\(Lean version ([^)]+)\)", run([lake, "--version"], sources.FOLDER)[1]):
            return said[1]
    return ""
