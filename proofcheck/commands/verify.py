"""`proofcheck verify`: check a proof file or, with none, everything about Theorem 3.5."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.files import BUNDLED, FileName, Source
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.proof import Proof, load_proof
from proofcheck.proofs.results import EXIT_CODES, STATUSES, ProofResult, Status, StepResult
from proofcheck.proofs.verify import verify_proof
from proofcheck.render import proof as render
from proofcheck.render.checks import Check, check_blocks, check_json
from proofcheck.render.document import Document, Heading, Paragraph
from proofcheck.render.output import save
from proofcheck.solvers import worker

if TYPE_CHECKING:
    from proofcheck.lean_bridge.certificates import Export


@dataclass(frozen=True)
class Verification(Result):
    """`steps` are the proof's own. `checks` are the rest of plain `verify`: Lean, examples, search and numerics."""

    proof: Proof = field(repr=False)
    steps: tuple[StepResult, ...]
    checks: tuple[Check, ...] = ()

    @property
    def status(self) -> Status:
        """The worst, leaving out what was skipped."""
        return [status for status in STATUSES if status in self._statuses][-1]

    @property
    def _statuses(self) -> list[str]:
        return [*(step.status for step in self.steps), *(check.status for check in self.checks)]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def as_json(self) -> dict[str, Any]:
        steps = [render.step_json(step, self.proof) for step in self.steps]
        return {"status": self.status, "steps": [*steps, *map(check_json, self.checks)], "summary": self._summary}

    def document(self) -> Document:
        steps = [block for step in self.steps for block in render.step_blocks(step)]
        summary: Document = [Heading("Summary", 2), Paragraph(self._summary)]
        return [*render.setting_blocks(self.proof), *steps, *check_blocks(self.checks), *summary]

    @property
    def _summary(self) -> str:
        failed = [f"{step.name} is {step.status}" for step in self.steps if step.status != "proved"]
        first = f" The first step that is not proved: {failed[0]}." if failed else ""
        without_lean = " Without Lean, the existence of the stable point was not checked."
        return f"{render.tally(self._statuses)}.{first}" + without_lean * ("skipped" in self._statuses)


def verify(
    proof: FileName | Source | None = None,
    *,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    lean: bool | None = None,
    export_lean: FileName | None = None,
    progress: Progress = None,
) -> Verification:
    """Check each step. `lean=True` requires Lean and sends it the certificates too; `lean=False` never runs it."""
    loaded = load_proof(BUNDLED / "proofs" / "theorem.toml" if proof is None else proof, set)
    if lean:
        from proofcheck.lean_bridge.toolchain import require_toolchain

        require_toolchain()
    if proof is None:
        result, checks = _everything(loaded, timeout, lean is not False, progress)
    else:
        result, checks = verify_proof(loaded, timeout, progress), []
    steps = result.steps
    if lean or export_lean:
        from proofcheck.lean_bridge.certificates import export_proof

        export = export_proof(result)
        if export_lean is not None:
            save(export_lean, export.source)
        steps = through_lean(result, export, bool(lean), progress)
    return Verification(loaded, steps, tuple(checks))


def _everything(theorem: Proof, timeout: float, use_lean: bool, progress: Progress) -> tuple[ProofResult, list[Check]]:
    from proofcheck.commands import theorem_checks

    banach = theorem_checks.banach(use_lean, progress)
    jobs = [lambda: verify_proof(theorem, timeout, progress), *theorem_checks.other_checks(timeout, progress)]
    results: list[Any] = worker.in_parallel(jobs)
    return results[0], [banach, *(check for group in results[1:] for check in group)]


def through_lean(result: ProofResult, export: "Export", check: bool, progress: Progress) -> tuple[StepResult, ...]:
    """The steps, with Lean among the engines of those that it accepts if asked to `check`."""
    from proofcheck.lean_bridge.certificates import check_export

    accepted = check_export(export, progress) if check else frozenset()
    steps = []
    for step in result.steps:
        omitted = (f"It has no Lean theorem: {export.omitted[step.name]}.",) if step.name in export.omitted else ()
        checked_by = (*step.checked_by, "lean") if step.name in accepted else step.checked_by
        steps.append(replace(step, checked_by=checked_by, remarks=step.remarks + omitted))
    return tuple(steps)
