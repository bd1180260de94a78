"""Everything that the theorem's own page shows, checked in two lanes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from proofcheck.commands.report.problems import ROUNDS, problem_view
from proofcheck.commands.report.proofs import hypothesis_jobs, proof_view
from proofcheck.commands.result import Progress
from proofcheck.commands.search import search
from proofcheck.commands.theorem_checks import banach
from proofcheck.language import tree
from proofcheck.language.files import BUNDLED
from proofcheck.language.notation import plain
from proofcheck.language.proof import load_proof
from proofcheck.lean_bridge.sources import theorem_statement
from proofcheck.proofs.verify import verify_proof
from proofcheck.regimes.question import Answer, read_question
from proofcheck.render.page.content import (
    Figure,
    LeanTheorem,
    ProblemView,
    ProofView,
    Recording,
    Region,
    Slider,
    TheoremView,
)
from proofcheck.solvers import worker

_GAMMA = Slider("gamma", 0.5, 2, 1, 0.05)
# For each problem: its folder, its parameters' sliders, the start, and the stretch of the line that is drawn.
_FIGURES: dict[str, tuple[str, tuple[Slider, ...], float, tuple[float, float]]] = {
    "b": ("problems", (Slider("C", 0.25, 12, 4, 0.25), Slider("epsilon", 0.2, 1.5, 0.5, 0.05), _GAMMA), 2, (-3, 3.5)),
    "traffic": (
        "page/problems",
        (Slider("epsilon", 0.01, 1.2, 0.4), _GAMMA, Slider("beta", 2, 4, 2, 0.05)),
        1.2,
        (-2, 2),
    ),
    "a": ("problems", (Slider("epsilon", 0.01, 1, 0.5), Slider("beta", 0.1, 4, 1, 0.1)), 0.4, (-1, 1)),
    "c": ("problems", (Slider("epsilon", 0.05, 2, 1.2, 0.05),), 0, (-8, 12)),
    "coin": ("problems", (Slider("epsilon", 0, 0.39, 0.35), Slider("mu", 0.01, 0.1, 0.1)), 0.55, (0, 0.6)),
    "unseen": ("page/problems", (Slider("k", 0, 0.4, 0.3),), 0, (0, 2)),
    "bandwagon": ("problems", (), 0.58, (0, 1)),
    "threshold": ("problems", (), 0.25, (0, 1)),
    "memory": ("problems", (Slider("m", 0, 0.95, 0.5),), 0, (-1, 1.5)),
}
_SAMPLE_SIZES = (10, 100, 1_000, 10_000, 100_000)
_LEAN_NAMES = {
    **{"theorem": "theorem_3_5", "banach": "banach_fixed_point"},
    **{"a": "strong_convexity_is_needed", "b": "smoothness_is_needed", "c": "rate_and_threshold_are_sharp"},
}


def theorem_view(timeout: float, lean: bool | None, progress: Progress) -> TheoremView:
    library = banach(lean is not False, progress)
    jobs: dict[str, Callable[[], Any]] = {"proof": partial(_proof, timeout, library.status == "proved", progress)}
    jobs["regions"] = partial(_regions, timeout, progress)
    jobs |= {name: partial(_problem, name, timeout, progress) for name in _FIGURES}  # the slowest come first
    found = dict(zip(jobs, worker.in_parallel(list(jobs.values())), strict=True))
    traffic = found["traffic"].figure
    return TheoremView(
        found["proof"],
        {name: found[name] for name in _FIGURES},
        worker.call(_sampled, traffic, seconds=60 + timeout),
        found["regions"],
        {
            key: LeanTheorem(theorem_statement(name), library.status, library.detail)
            for key, name in _LEAN_NAMES.items()
        },
    )


def _proof(timeout: float, lean: bool, progress: Progress) -> ProofView:
    result = verify_proof(load_proof(BUNDLED / "proofs" / "theorem.toml"), timeout, progress)
    return proof_view(result, [job() for job in hypothesis_jobs(result, timeout, progress)], lean, progress)


def _problem(name: str, timeout: float, progress: Progress) -> ProblemView:
    folder, sliders, start, (low, high) = _FIGURES[name]
    view = problem_view(BUNDLED / folder / f"{name}.toml", timeout, progress)
    if view.formulas.rule is None:
        return view
    first = Slider(view.problem.start_symbols[0].name, low, high, start, 0.01 if high - low <= 4 else 0.1)
    return replace(view, figure=Figure(view.formulas, sliders, (first,), (low, high)))


def _sampled(figure: Figure | None) -> Figure | None:
    """In the worker. The same problem and start, on samples of each size."""
    from proofcheck.numerics.retraining import Retrainer

    if figure is None:
        return None
    values = {slider.name: slider.value for slider in figure.parameters} | {"epsilon": 0.25}
    retrainer, start = Retrainer(figure.formulas.problem, values), [figure.start[0].value]
    runs = (Recording(f"{size:,}", retrainer.run(ROUNDS, start, size).iterates.tolist()) for size in _SAMPLE_SIZES)
    return replace(figure, parameters=(), recordings=tuple(runs), values=values, window=(-1, 1.5))


def _regions(timeout: float, progress: Progress) -> dict[str, Region]:
    """The usual bounds are those of `search`. The printed one is read from the bundled proof of Theorem 3.8."""

    def ask(method: str, bound: tree.Node | None = None, where: tree.Node | None = None, fails: bool = False) -> Region:
        bound = bound or read_question(None, None, method, None, None).bound
        condition = plain(where) if where else None
        answer = search(bound=plain(bound), where=condition, method=method, timeout=timeout, progress=progress)
        assert isinstance(answer, Answer)
        status: str = answer.status
        if fails:
            is_everywhere = status == "violated" and answer.regime is not None and answer.regime.condition is tree.TRUE
            status = "holds" if is_everywhere else "violated" if status == "holds" else "undecided"
        return Region(bound, where or tree.TRUE, status)

    printed = load_proof(BUNDLED / "proofs" / "gradient_printed.toml")
    rate = next(abbreviation for abbreviation in printed.abbreviations if abbreviation.name == "rate")
    conditions = tree.all_of(printed.assumptions[name] for name in ("short_step", "small_shift"))
    sharp = ask("gradient")
    return {
        "retraining": ask("minimize"),
        "printed": ask("gradient", _written_out(rate), conditions),
        "sharp": sharp,
        "beyond": ask("gradient", tree.ONE, tree.Compare(">", sharp.bound, tree.ONE), fails=True),
    }


def _written_out(node: tree.Node) -> tree.Node:
    return _written_out(node.body) if isinstance(node, tree.Abbreviation) else tree.with_children(node, _written_out)
