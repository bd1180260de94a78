"""`proofcheck derive`: what retraining does on a problem, and why.

All the mathematics runs in a worker, which also writes the result up. So the command line never loads SymPy twice.
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.errors import Place
from proofcheck.language.files import FileName, Source
from proofcheck.language.folding import rational_value
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.parser import Scope, parse
from proofcheck.language.problem import Problem, load_problem
from proofcheck.language.tree import Sort
from proofcheck.render.document import Document
from proofcheck.solvers import worker

if TYPE_CHECKING:
    from proofcheck.numerics.portrait import Portrait
    from proofcheck.problems.results import Case, Derivation

DEFAULT_ACCURACY = Fraction(1, 10**6)
_WRITING = "the write-up"


@dataclass(frozen=True, eq=False)
class Derived(Result):
    """`claims` has the key and the status of each [expect] entry. `derivation` has everything, in SymPy's terms."""

    problem: Problem = field(repr=False)
    claims: tuple[tuple[str, str], ...]
    _json: dict[str, Any] = field(repr=False)
    _document: Document = field(repr=False)
    _pickled: bytes = field(repr=False)

    @cached_property
    def derivation(self) -> "Derivation":
        return pickle.loads(self._pickled)  # type: ignore[no-any-return]

    @property
    def cases(self) -> "tuple[Case, ...]":
        return self.derivation.cases

    @property
    def exit_code(self) -> int:
        statuses = {status for _, status in self.claims}
        return 1 if "contradicted" in statuses else 3 if "undecided" in statuses else 0

    def as_json(self) -> dict[str, Any]:
        return self._json

    def document(self) -> Document:
        return list(self._document)

    def portrait(self) -> "Portrait":
        """For a picture. Every parameter needs a value."""
        from proofcheck.numerics.portrait import portray

        case = self._json["cases"][0]
        guarantee = case["sharper"] if case["theorem"] != "applies" else case
        rate = guarantee["rate"]["float"] if guarantee["theorem"] == "applies" and guarantee["rate"] else None
        return portray(self.problem, rate, [tuple(x["float"] for x in point) for point in case["stable"]["points"]])


def derive(
    problem: FileName | Source,
    *,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    accuracy: str | float | Fraction = DEFAULT_ACCURACY,
    plot: FileName | None = None,
    progress: Progress = None,
) -> Derived:
    """Derive the constants, the stable points and the orbit. A part that outruns `timeout` is reported as unknown."""
    loaded, closeness = load_problem(problem, set), _read_accuracy(accuracy)
    if plot is not None:
        from proofcheck.numerics.setting import Setting
        from proofcheck.render import plots

        plots.check_plot_name(plot)
        Setting(loaded)  # refuses parameters without a value before the work starts
    done: dict[str, bytes | None] = {}
    while _WRITING not in done:
        running = _WRITING
        try:
            for name, result in worker.stream(_parts, loaded, timeout, closeness, done, seconds=1.5 * timeout + 1):
                if result is not None:
                    done[name] = result
                elif progress:
                    progress(f"working on {name}")
                running = name if result is None else _WRITING
        except worker.OutOfTime:
            done[running] = None
    if (written := done[_WRITING]) is None:
        raise Place(loaded.source).error("the problem is too large to write up in the time allowed. Raise --timeout.")
    derived = Derived(loaded, *pickle.loads(written))
    if plot is not None:
        plots.draw(derived.portrait(), plot)
    return derived


def _read_accuracy(accuracy: str | float | Fraction) -> Fraction:
    place = Place("--accuracy")
    value = rational_value(parse(str(accuracy), Scope(), place, Sort.SCALAR))
    if value is None or value <= 0:
        raise place.error("give a positive number, such as 0.001.")
    return value


def _parts(
    problem: Problem, timeout: float, accuracy: Fraction, done: dict[str, bytes | None]
) -> Iterator[tuple[str, bytes | None]]:
    """In the worker. Each part's name comes when it starts, and again with its result."""
    import sympy

    from proofcheck.problems import pipeline
    from proofcheck.problems.model import build_model
    from proofcheck.render.derivation import derivation_document
    from proofcheck.render.derivation_json import derivation_json

    known = {name: result and pickle.loads(result) for name, result in done.items()}
    parts = pipeline.derive(build_model(problem, timeout), sympy.Rational(accuracy), known)
    try:
        while True:
            name, is_finished, result = next(parts)
            yield name, pickle.dumps(result) if is_finished else None
    except StopIteration as end:
        derived = end.value
    claims = tuple((check.claim.place.key, check.status) for check in derived.checks)
    yield (
        _WRITING,
        pickle.dumps((claims, derivation_json(derived), derivation_document(derived), pickle.dumps(derived))),
    )
