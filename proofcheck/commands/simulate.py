"""`proofcheck simulate`: retrain in floating point, on the population or on finite samples."""

from dataclasses import dataclass, field
from typing import Any

from proofcheck.commands.result import Progress, Result
from proofcheck.language.declarations import Settings
from proofcheck.language.files import FileName, Source
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.problem import Problem, load_problem
from proofcheck.numerics.orbits import Observation, classify_run
from proofcheck.numerics.portrait import Portrait, portray_run
from proofcheck.numerics.retraining import Retrainer, Run
from proofcheck.render import plots
from proofcheck.render.document import Document
from proofcheck.render.simulation import simulation_document, simulation_json
from proofcheck.solvers import worker

DEFAULT_ROUNDS = 30


@dataclass(frozen=True, eq=False)
class Simulation(Run, Result):
    """`iterates` is an array with a row for each round, the start first."""

    problem: Problem = field(repr=False)
    observed: Observation
    samples: int | None
    seed: int
    timeout: float

    @property
    def exit_code(self) -> int:
        return 3 if self.ending == "timeout" else 0

    def as_json(self) -> dict[str, Any]:
        return simulation_json(self, self.observed, self.samples, self.seed)

    def document(self) -> Document:
        return simulation_document(self.problem, self, self.observed, self.samples, self.seed)

    def portrait(self) -> Portrait:
        """For a picture. Only the bound drawn beside the iterates comes from the symbolic side."""
        try:
            rate = worker.call(_proved_rate, self.problem, self.timeout, seconds=self.timeout)
        except worker.OutOfTime:
            rate = None
        return portray_run(self.problem, self, rate)


def simulate(
    problem: FileName | Source,
    *,
    set: Settings | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    rounds: int = DEFAULT_ROUNDS,
    samples: int | None = None,
    seed: int = 0,
    plot: FileName | None = None,
    progress: Progress = None,
) -> Simulation:
    """Retrain for some rounds, each within `timeout` seconds. With `samples`, each round draws that many points."""
    if plot is not None:
        plots.check_plot_name(plot)
        worker.warm_up()
    loaded = load_problem(problem, set)
    run = Retrainer(loaded).run(rounds, None, samples, seed, timeout, progress)
    result = Simulation(
        run.iterates, run.ending, run.ties, run.is_sampled, loaded, classify_run(run), samples, seed, timeout
    )
    if plot is not None:
        plots.draw(result.portrait(), plot)
    return result


def _proved_rate(problem: Problem, timeout: float) -> float | None:
    """In the worker. The rate that the theorem, or failing that its sharper form, proves on the population."""
    from proofcheck.problems.constants import derive_constants, judge
    from proofcheck.problems.model import build_model

    model = build_model(problem, timeout)
    verdict = judge(model, derive_constants(model))
    guarantees = ((verdict.theorem, verdict.rate), (verdict.sharper, verdict.sharper_rate))
    return next((float(rate) for status, rate in guarantees if status == "applies" and rate is not None), None)
