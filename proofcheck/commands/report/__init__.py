"""`proofcheck report`: write a page to explore, on Theorem 3.5 or on a user's own proof or problem."""

import os
from dataclasses import dataclass
from typing import Any

from proofcheck.commands.report.problems import own_problem
from proofcheck.commands.report.proofs import own_proof
from proofcheck.commands.report.theorem import theorem_view
from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.errors import InputError
from proofcheck.language.files import FileName, Source, read_source
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.render.document import Code, Document, Paragraph
from proofcheck.render.output import save
from proofcheck.render.page.content import ProblemView, ProofView, TheoremView

_FAILED = {"refuted", "vacuous", "contradicted"}
_OPEN = {"undecided", "conditional"}


@dataclass(frozen=True)
class Report(Result):
    """`outcomes` counts the statuses of the steps and claims on the page."""

    output: str
    size: int
    outcomes: dict[str, int]

    @property
    def exit_code(self) -> int:
        return 1 if _FAILED & set(self.outcomes) else 3 if _OPEN & set(self.outcomes) else 0

    def as_json(self) -> dict[str, Any]:
        return {"output": self.output, "bytes": self.size, "outcomes": self.outcomes}

    def document(self) -> Document:
        counts = ", ".join(f"{count} {status}" for status, count in self.outcomes.items())
        checked = f" Steps and claims: {counts}." if counts else ""
        return [Paragraph(["Wrote ", Code(self.output), f" ({self.size / 1000:,.0f} kB).{checked}"])]


def report(
    file: FileName | Source | None = None,
    *,
    output: FileName,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    lean: bool | None = None,
    progress: Progress = None,
) -> Report:
    """Check everything and write the page. Lean runs on the theorem if installed, and on a file if asked."""
    _check_output(file, output)
    if lean:
        from proofcheck.lean_bridge.toolchain import require_toolchain

        require_toolchain()
    view: TheoremView | ProofView | ProblemView
    if file is None:
        if set:
            raise InputError("--set: the theorem's page has sliders instead. Give a FILE to set its values.")
        view = theorem_view(timeout, lean, progress)
    elif "loss" in (source := read_source(file)).table().entries:
        view = own_problem(source, set, timeout, progress)
    else:
        view = own_proof(source, set, timeout, bool(lean), progress)
    from proofcheck.render.page.writer import write_page

    save(output, page := write_page(view).encode())
    statuses = view.statuses
    return Report(os.fspath(output), len(page), {status: statuses.count(status) for status in statuses})


def _check_output(file: FileName | Source | None, output: FileName) -> None:
    """Before the work starts."""
    if os.path.splitext(output)[1].lower() == ".toml" or (
        isinstance(file, str | os.PathLike) and os.path.realpath(file) == os.path.realpath(output)
    ):
        raise InputError(f"{os.fspath(output)}: the page would replace an input file. Give a name such as page.html.")
    if not os.path.isdir(os.path.dirname(os.path.abspath(output))):
        raise InputError(f"{os.fspath(output)}: cannot write it: there is no such folder. Check the folder.")
