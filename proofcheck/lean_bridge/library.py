"""Building and auditing the Lean library, in the user's cache folder.

A build is made in a scratch folder and renamed into place only once its audit has passed. So a cached build is always
whole, and its name says which sources and which toolchain made it.
"""

import json
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proofcheck.language.errors import InputError
from proofcheck.lean_bridge.cache import cache_folder, fingerprint
from proofcheck.lean_bridge.sources import FOLDER, read_sources
from proofcheck.lean_bridge.toolchain import Toolchain, require_toolchain

Progress = Callable[[str], None]
ALLOWED_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})
_COMPILED = Path(".lake", "build", "lib", "lean")
_REQUIRED_THEOREMS = ("Proofcheck.banach_fixed_point", "Proofcheck.theorem_3_5")
_REPORT = "audit.json"


@dataclass(frozen=True)
class LibraryCheck:
    passed: bool
    message: str
    declarations: int = 0  # how many were audited
    axioms: tuple[str, ...] = ()  # every axiom that they rest on
    lean_version: str = ""
    cached: bool = False
    folder: Path | None = None  # the build, if it passed


def check_library(progress: Progress | None = None, sources: Path = FOLDER) -> LibraryCheck:
    """Build and audit the library, or recall that these very sources passed. Without Lean, an InputError."""
    toolchain = require_toolchain()
    files = read_sources(sources)
    folder = cache_folder() / fingerprint(toolchain.identity, toolchain.version, files)
    try:
        return _recall(folder, toolchain, files) or _build_once(folder, toolchain, files, progress or (lambda _: None))
    except OSError as error:
        mend = "Set PROOFCHECK_CACHE to a folder that you can write to."
        raise InputError(f"{folder.parent}: cannot build the Lean library here: {error.strerror}. {mend}") from None


def _recall(folder: Path, toolchain: Toolchain, files: dict[str, bytes]) -> LibraryCheck | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        check = _judge((folder / _REPORT).read_text(encoding="utf-8"), folder, toolchain, files, cached=True)
        compiled = [folder / _COMPILED / f"{name[:-5]}.olean" for name in files if name.endswith(".lean")]
        if check.passed and all(map(Path.is_file, compiled)):
            return check
    return None


def _build_once(folder: Path, toolchain: Toolchain, files: dict[str, bytes], progress: Progress) -> LibraryCheck:
    from tempfile import TemporaryDirectory

    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    progress("waiting for another build of the Lean library")
    with FileLock(f"{folder}.lock"):
        if check := _recall(folder, toolchain, files):
            return check
        for stale in folder.parent.glob(f"{folder.name}*/"):  # damaged, or left by a run that was killed
            shutil.rmtree(stale, ignore_errors=True)
        with TemporaryDirectory(prefix=f"{folder.name}-", dir=folder.parent, ignore_cleanup_errors=True) as scratch:
            draft = Path(scratch, "build")
            code, output = _build(draft, toolchain, files, progress)
            reports = re.findall(r"^info: Proofcheck\.lean:\d+:\d+: audit passed: (.*)$", output, re.MULTILINE)
            if code or not reports:
                return LibraryCheck(False, f"Lean rejected the library: {first_error(output)}")
            check = _judge(reports[-1], folder, toolchain, files, cached=False)
            if check.passed:
                (draft / _REPORT).write_text(reports[-1], encoding="utf-8")
                draft.rename(folder)
            return check


def _build(draft: Path, toolchain: Toolchain, files: dict[str, bytes], progress: Progress) -> tuple[int, str]:
    from proofcheck.lean_bridge.process import run

    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(content)

    def on_line(line: str) -> None:
        if count := re.search(r"\[(\d+)/(\d+)\] Built", line):
            progress(f"building the Lean library, which later runs reuse ({count[1]} of {count[2]})")

    progress("building the Lean library, which later runs reuse")
    return run([toolchain.lake, "build", "--no-ansi"], draft, on_line)


def _judge(report: str, folder: Path, toolchain: Toolchain, files: dict[str, bytes], cached: bool) -> LibraryCheck:
    """Whether the audit's report covers every file and the main theorems."""
    audit = json.loads(report)
    count, axioms = int(audit["declarations"]), tuple(sorted(audit["axioms"]))
    modules = [name[:-5].replace("/", ".") for name in files if name.startswith("Proofcheck/")]
    faults = [
        *(f"{module} is not imported, so it escapes" for module in modules if module not in audit["modules"]),
        *(f"{theorem} is missing" for theorem in _REQUIRED_THEOREMS if theorem not in audit["headline"]),
        *(f"the axiom {axiom} is used" for axiom in axioms if axiom not in ALLOWED_AXIOMS),
    ]
    if faults:
        return LibraryCheck(False, f"The Lean library fails its audit: {faults[0]}.", count, axioms)
    message = (
        f"Lean {toolchain.version} checked Banach's theorem, Theorem 3.5 and the counterexamples: "
        f"{count} declarations, with no axioms but {', '.join(axioms) or 'those of type theory'}."
    )
    return LibraryCheck(True, message, count, axioms, toolchain.version, cached, folder)


def first_error(output: str) -> str:
    """The start of the first error in what Lean or Lake printed."""
    lines = output.splitlines()
    start = next((index for index, line in enumerate(lines) if re.search(r"\berror\b.*:", line)), None)
    if start is None:
        return "it stopped without an audit. " + " ".join(lines[-3:])[:600]
    return "\n".join(lines[start : start + 6])[:900]
