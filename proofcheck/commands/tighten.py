"""`proofcheck tighten`: the smallest value of a scalar for which the last step holds."""

from dataclasses import dataclass
from typing import Any

from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.errors import Place, suggestion
from proofcheck.language.files import FileName, Source, read_source
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.proof import Proof, load_proof
from proofcheck.language.tokens import plain_name
from proofcheck.language.tree import Name
from proofcheck.proofs.tighten.result import Constant
from proofcheck.render.document import Document
from proofcheck.render.tightening import tightening_blocks, tightening_json
from proofcheck.solvers import worker

_EXIT_CODES = {"vacuous": 1, "conditional": 3, "undecided": 3}
_QUESTIONS = 3  # the semidefinite program, and the check of each end


@dataclass(frozen=True, kw_only=True)
class Tightening(Constant, Result):
    proof: Proof
    scalar: Name

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.status, 0)

    def as_json(self) -> dict[str, Any]:
        return tightening_json(self, self.proof, self.scalar)

    def document(self) -> Document:
        return tightening_blocks(self, self.proof, self.scalar)


def tighten(
    proof: FileName | Source,
    scalar: str,
    *,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = None,
) -> Tightening:
    """The best constant: `upper` is proved, and every value under `lower` is refuted. A value that the file gives
    the scalar is set aside."""
    source, name = read_source(proof), plain_name(scalar.strip())
    loaded = load_proof(source, set)
    scalars = {declared.name: declared for declared in loaded.scalars}
    if name not in scalars:
        hint = suggestion(name, scalars, f'Add `{name} = "real"` under [scalars], and use it in the last claim.')
        raise Place(source.name, "scalars").error(f"`{name}` is not a declared scalar. {hint}")
    if scalars[name].value:
        others = {key: value for key, value in (set or {}).items() if plain_name(key.strip()) != name}
        loaded = load_proof(source, {**others, name: "real"})
    (node,) = (s.node for s in loaded.scalars if s.name == name and isinstance(s.node, Name))
    if progress:
        progress(f"looking for the best {name}")
    questions = _QUESTIONS + len(loaded.steps) - 1
    try:
        found = worker.call(_best_constant, loaded, node, timeout, seconds=questions * timeout)
    except worker.OutOfTime:
        found = Constant("undecided", remarks=("Time ran out. Raise --timeout, or use fewer rounds.",))
    return Tightening(**vars(found), proof=loaded, scalar=node)


def _best_constant(proof: Proof, scalar: Name, seconds: float) -> Constant:
    from proofcheck.proofs.tighten.engine import best_constant  # here, so that only the worker loads the solvers

    return best_constant(proof, scalar, seconds)
