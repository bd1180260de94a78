"""`proofcheck tighten`: the smallest value of a scalar for which the last step holds."""

import pickle
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.errors import Place, suggestion
from proofcheck.language.files import FileName, Source, read_source
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.number import Number
from proofcheck.language.proof import Proof, load_proof
from proofcheck.language.tokens import plain_name
from proofcheck.language.tree import Name
from proofcheck.proofs.certificate import Certificate
from proofcheck.proofs.results import Counterexample
from proofcheck.proofs.tighten.result import Constant, Status
from proofcheck.render.document import Document
from proofcheck.render.tightening import tightening_blocks, tightening_json
from proofcheck.solvers import worker

_EXIT_CODES = {"vacuous": 1, "conditional": 3, "undecided": 3}
_QUESTIONS = 3  # the semidefinite program, and the check of each end


@dataclass(frozen=True)
class Tightening(Result):
    """The claim is proved at `upper`, and refuted at every value under `lower`. None is an infinite end."""

    status: Status
    lower: Number | None
    upper: Number | None
    _pickled: bytes = field(repr=False, compare=False)  # its trees are rebuilt only if they are asked for

    @staticmethod
    def of(found: Constant, proof: Proof, scalar: Name) -> "Tightening":
        return Tightening(found.status, found.lower, found.upper, pickle.dumps((found, proof, scalar)))

    @cached_property
    def _details(self) -> tuple[Constant, Proof, Name]:
        details: tuple[Constant, Proof, Name] = pickle.loads(self._pickled)
        return details

    @property
    def certificate(self) -> Certificate | None:
        return self._details[0].certificate

    @property
    def worst_case(self) -> Counterexample | None:
        return self._details[0].worst_case

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.status, 0)

    def as_json(self) -> dict[str, Any]:
        return tightening_json(*self._details)

    def document(self) -> Document:
        return tightening_blocks(*self._details)


def tighten(
    proof: FileName | Source,
    scalar: str,
    *,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = None,
) -> Tightening:
    """The smallest value of the scalar for which the last step holds. A value that the file gives it is set aside."""
    source, name, settings = read_source(proof), plain_name(scalar.strip()), dict(set or {})
    if progress:
        progress(f"looking for the best {name}")
    try:
        return worker.call(_tighten, source, name, settings, timeout, seconds=_QUESTIONS * timeout)
    except worker.OutOfTime:
        late = Constant("undecided", remarks=("Time ran out. Raise --timeout, or use fewer rounds.",))
        return Tightening.of(late, *_load(source, name, settings))


def _tighten(source: Source, name: str, settings: Settings, seconds: float) -> Tightening:
    proof, scalar = _load(source, name, settings)
    from proofcheck.proofs.tighten.engine import best_constant  # here, so that only the worker loads the solvers

    return Tightening.of(best_constant(proof, scalar, seconds), proof, scalar)


def _load(source: Source, name: str, settings: Settings) -> tuple[Proof, Name]:
    proof = load_proof(source, settings)
    scalars = {declared.name: declared.node for declared in proof.scalars}
    if name not in scalars:
        hint = suggestion(name, scalars, f'Add `{name} = "real"` under [scalars], and use it in the last claim.')
        raise Place(source.name, "scalars").error(f"`{name}` is not a declared scalar. {hint}")
    if isinstance(scalar := scalars[name], Name):
        return proof, scalar
    others = {key: value for key, value in settings.items() if plain_name(key.strip()) != name}
    return _load(source, name, {**others, name: "real"})
