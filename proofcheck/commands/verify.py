"""`proofcheck verify`: check a proof file or, with none, everything about Theorem 3.5."""

from dataclasses import dataclass
from typing import Any

from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.files import FileName, Source
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.proof import load_proof
from proofcheck.proofs.results import EXIT_CODES, ProofResult
from proofcheck.proofs.verify import verify_proof
from proofcheck.render import proof as render
from proofcheck.render.document import Document, Heading, Paragraph


@dataclass(frozen=True)
class Verification(ProofResult, Result):
    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def as_json(self) -> dict[str, Any]:
        return {"status": self.status, "steps": [render.step_json(step, self.proof) for step in self.steps]}

    def document(self) -> Document:
        steps = [block for step in self.steps for block in render.step_blocks(step)]
        summary = [Heading("Summary", 2), Paragraph(render.tally(step.status for step in self.steps) + ".")]
        return [*render.setting_blocks(self.proof), *steps, *summary]


def verify(
    proof: FileName | Source | None = None,
    *,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    lean: bool | None = None,
    export_lean: FileName | None = None,
    progress: Progress = None,
) -> Verification:
    result = verify_proof(load_proof(proof or "theorem", set), timeout, progress)
    return Verification(result.proof, result.steps)
