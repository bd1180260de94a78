"""`proofcheck search`: for which parameters does a bound fail?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.errors import Place
from proofcheck.language.files import FileName
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.tree import ONE, Name
from proofcheck.regimes.question import CLAIMS, Answer, Finding, Question, RegimeMap, Status, parameter, read_question
from proofcheck.render import plots, search_map
from proofcheck.render import search as render
from proofcheck.render.document import Document
from proofcheck.render.output import save
from proofcheck.solvers import worker

_EXIT_CODES = {"holds": 0, "violated": 1, "empty": 1, "undecided": 3}
_TIMEOUTS_A_STAGE = 4  # A stage is several questions to a solver.
_GRACE_SECONDS = 5.0


@dataclass(frozen=True)
class Searched(Answer, Result):
    """The answer to one question."""

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.status]

    def as_json(self) -> dict[str, Any]:
        return render.answer_json(self)

    def document(self) -> Document:
        return render.answer_document(self)

    def picture(self) -> bytes | None:
        return search_map.picture(self.question, self.map, "png") if self.map else None


@dataclass(frozen=True)
class Picture(Result):
    """The whole picture. It `holds` if every finding came out as the theorem says. Its map is that of contraction."""

    findings: tuple[Finding, ...]
    map: RegimeMap | None = None

    @property
    def status(self) -> Status:
        outcomes = {finding.outcome for finding in self.findings}
        return "violated" if "contradicted" in outcomes else "undecided" if "undecided" in outcomes else "holds"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.status]

    def as_json(self) -> dict[str, Any]:
        return {"status": self.status} | render.picture_json(self.findings, self.map)

    def document(self) -> Document:
        return render.picture_document(self.findings)

    def picture(self) -> bytes | None:
        return search_map.picture(Question(ONE), self.map, "png") if self.map else None


def search(
    *,
    bound: str | None = None,
    where: str | None = None,
    method: str = "minimize",
    drop: str | None = None,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    witness: FileName | None = None,
    plot: FileName | None = None,
    axes: Sequence[str] | None = None,
    progress: Progress = None,
) -> Searched | Picture:
    """Search for a problem that violates the bound. With `plot` or `axes`, the result has a `map` as well."""
    question = read_question(bound, where, method, drop, set)
    is_picture = bound is None and where is None and drop is None and method == "minimize" and not set
    if is_picture and witness is not None:
        raise Place("--witness").error("there is no one question to answer. Give --bound or --drop as well.")
    format = None if plot is None else plots.check_plot_name(plot)
    chosen = _read_axes(axes) if axes is not None else None if plot is None else ()
    if is_picture and chosen is None:
        return Picture(whole_picture(timeout, progress))
    answer = _ask(Question(ONE) if is_picture else question, chosen, timeout, progress)
    if witness is not None and answer.witness is not None:
        save(witness, answer.witness.text)
    if plot is not None and format is not None:
        if answer.map is None:
            raise Place("--plot").error("the map was not finished in time. Raise --timeout, or simplify the question.")
        save(plot, search_map.picture(answer.question, answer.map, format))
    return Picture(whole_picture(timeout, progress), answer.map) if is_picture else Searched(**vars(answer))


def whole_picture(timeout: float = DEFAULT_TIMEOUT, progress: Progress = None) -> tuple[Finding, ...]:
    """One finding for each claim. A claim that outruns its time is undecided, and the rest are still checked."""
    found: list[Finding] = []
    while waiting := list(CLAIMS)[len(found) :]:
        if progress:
            progress("searching the parameters")
        try:
            for finding in worker.stream(_findings, waiting, timeout, seconds=_limit(timeout)):
                found.append(finding)
        except worker.OutOfTime:
            found += [Finding(name, CLAIMS[name], "undecided") for name in list(CLAIMS)[len(found) :][:1]]
    return tuple(found)


def _read_axes(axes: Sequence[str]) -> tuple[Name, ...]:
    names = () if isinstance(axes, str) else tuple(parameter(name, "--axes") for name in axes)
    if len(names) != 2 or names[0] is names[1]:
        raise Place("--axes").error("give two different parameters, such as beta and epsilon.")
    return names


def _ask(question: Question, axes: tuple[Name, ...] | None, timeout: float, progress: Progress) -> Answer:
    answer = Answer(question, "undecided", reason="It was not settled within the time limit.")
    if progress:
        progress("searching for a violation")
    with suppress(worker.OutOfTime):
        for answer in worker.stream(_answers, question, axes, timeout, seconds=_limit(timeout)):
            if progress:
                progress(f"the answer is “{answer.status}”; describing the regime")
    return answer


def _limit(timeout: float) -> float:
    return _TIMEOUTS_A_STAGE * timeout + _GRACE_SECONDS


def _answers(question: Question, axes: tuple[Name, ...] | None, seconds: float) -> Iterator[Answer]:
    from proofcheck.regimes.search import answers  # here, so that only the worker loads the solvers

    return answers(question, axes, seconds)


def _findings(names: list[str], seconds: float) -> Iterator[Finding]:
    from proofcheck.regimes.picture import findings

    return findings(names, seconds)
