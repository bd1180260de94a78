"""Sending a proof's certificates through Lean's kernel."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from proofcheck.language.errors import EngineError
from proofcheck.lean_bridge.cache import fingerprint
from proofcheck.lean_bridge.export.names import Names
from proofcheck.lean_bridge.export.theorem import Theorem, Untranslatable, write_theorem
from proofcheck.lean_bridge.library import Progress, check_library, first_error
from proofcheck.lean_bridge.process import run
from proofcheck.lean_bridge.sources import module_source, required_version
from proofcheck.lean_bridge.toolchain import require_toolchain
from proofcheck.proofs.results import ProofResult
from proofcheck.proofs.trusted.polynomial import TooLarge

_SUPPORT = "Proofcheck.Certificate"
_NEEDED_FOR = {  # what a file that stands alone has to carry, by a pattern in its theorems
    "Proofcheck.Audit": "",
    "Proofcheck.Certificate.Facts": "",
    "Proofcheck.Certificate.Loader": "",
    "Proofcheck.Certificate.Soundness": "",
    "Proofcheck.Analysis.Interpolation": "Convex ",
    "Proofcheck.Certificate.Powers": r"\b(exp|log|power|root) ",
    "Proofcheck.Certificate.Ball": r"Fact\.near_",
}
_IMPORT = re.compile(r"^import (\S+)\n", re.MULTILINE)
_OPENING = """
/-! # The steps of the proof

Each theorem states one step, with only the hypotheses that it uses. Its certificate is the data above it. -/

set_option autoImplicit false
set_option linter.all false
set_option linter.unusedVariables false
set_option maxHeartbeats 0
set_option maxRecDepth 1000000
set_option exponentiation.threshold 1000000

namespace Proofcheck.Steps
open Certificate Classical

"""
_CLOSING = "end Proofcheck.Steps\n\n#audit_axioms\n"


@dataclass(frozen=True)
class Export:
    theorems: dict[str, Theorem]  # by step
    omitted: dict[str, str]  # the certified steps that have no theorem, each with the reason

    @property
    def statements(self) -> dict[str, str]:
        return {step: theorem.statement for step, theorem in self.theorems.items()}

    @property
    def body(self) -> str:
        return _OPENING + "".join(f"{theorem.source}\n" for theorem in self.theorems.values()) + _CLOSING

    @property
    def source(self) -> str:
        """A file that needs nothing but Lean: the library modules that the theorems use, and then the theorems."""
        modules: dict[str, str] = {}
        for module, pattern in _NEEDED_FOR.items():
            if re.search(pattern, self.body):
                _collect(module, modules)
        imports = [f"import {name}\n" for name, text in modules.items() if not text]
        header = f"/- Check this file with `lean FILE` (Lean {required_version()}). The theorems are at the end. -/\n"
        return "".join([header, *imports, "\nset_option autoImplicit false\n", *modules.values(), self.body])


def export_proof(result: ProofResult) -> Export:
    """A theorem for each step that has a certificate. This does not need Lean."""
    names, theorems, omitted = Names(), {}, {}
    for step in result.steps:
        try:
            if step.certificate:
                name = names.prefixed(step.name, "step", step.name)
                theorems[step.name] = write_theorem(name, result.proof, step.certificate)
        except Untranslatable as reason:
            omitted[step.name] = str(reason)
        except TooLarge:
            omitted[step.name] = "its certificate is too large to multiply out"
    return Export(theorems, omitted)


def check_export(export: Export, progress: Progress | None = None) -> frozenset[str]:
    """The steps whose theorems Lean has checked and audited. If it rejects any, an EngineError."""
    library = check_library(progress)
    if not library.passed or not library.folder:
        raise EngineError(library.message)
    source = f"import {_SUPPORT}\n{export.body}"
    receipt = library.folder / f"accepted-{fingerprint(source)}"
    if export.theorems and not receipt.is_file():
        if progress:
            progress("checking the certificates in Lean")
        code, output = run_lean(source, library.folder)
        if code or "audit passed: " not in output:
            raise EngineError(f"Lean rejected {_culprit(export, source, output)}: {first_error(output)}")
        with suppress(OSError):
            receipt.touch()
    return frozenset(export.theorems)


def run_lean(source: str, build: Path) -> tuple[int, str]:
    """Lean's exit code and output on a file that imports the library built in `build`."""
    with TemporaryDirectory(prefix="proofcheck-") as folder:
        file = Path(folder, "Steps.lean")
        file.write_bytes(source.encode())
        code, output = run([require_toolchain().lake, "env", "lean", file], build)
        return code, output.replace(str(file), file.name)


def _culprit(export: Export, source: str, output: str) -> str:
    if place := re.search(r"^Steps\.lean:(\d+):\d+: error", output, re.MULTILINE):
        for step, theorem in export.theorems.items():
            first = source.count("\n", 0, source.index(theorem.source)) + 1
            if first <= int(place[1]) <= first + theorem.source.count("\n"):
                return f"the certificate of step `{step}`"
    return "the certificates"


def _collect(module: str, modules: dict[str, str]) -> None:
    """Each module after those that it imports. Lean's own have no text."""
    if module not in modules:
        text = module_source(module) if module.startswith("Proofcheck.") else ""
        for imported in _IMPORT.findall(text):
            _collect(imported, modules)
        modules[module] = _IMPORT.sub("", text)
