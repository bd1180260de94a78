"""A simulated run, as a document and as JSON."""

from typing import Any

import numpy as np

from proofcheck.language.problem import Problem
from proofcheck.numerics.orbits import Observation
from proofcheck.numerics.program import Point
from proofcheck.numerics.retraining import Run
from proofcheck.render.document import Code, Document, Heading, Line, Paragraph, Strong, Table

_HEAD, _TAIL = 12, 6  # rows shown of a long run
_MOST_COLUMNS = 6


def simulation_json(run: Run, observed: Observation, samples: int | None, seed: int) -> dict[str, Any]:
    return {
        "iterates": run.iterates.tolist(),
        "ending": run.ending,
        "ties": list(run.ties),
        "observed": {"kind": observed.kind, "points": [list(point) for point in observed.points]},
        "means": "samples" if samples else "quasi-random" if run.is_sampled else "quadrature",
        "samples": samples,
        "seed": seed if samples else None,
    }


def simulation_document(problem: Problem, run: Run, observed: Observation, samples: int | None, seed: int) -> Document:
    method = "One projected gradient step a round" if problem.gradient_step else "Retraining"
    data = f"{samples:,} fresh sample{'s' * (samples > 1)} a round (seed {seed})" if samples else "the whole population"
    document: Document = [
        Heading(problem.title or problem.source),
        Paragraph(f"{method} in floating point, on {data}{', with memory' if problem.memory else ''}."),
        _table(problem, run),
    ]
    if len(run.iterates) > 2 * (_HEAD + _TAIL) or len(problem.model) > _MOST_COLUMNS:
        document.append(Paragraph([Code("--format json"), " has every number."]))
    return document + [Paragraph(line) for line in _remarks(run, observed, samples)]


def _table(problem: Problem, run: Run) -> Table:
    count, shown = len(run.iterates), problem.model[:_MOST_COLUMNS]
    rounds = list(range(count)) if count <= 2 * (_HEAD + _TAIL) else [*range(_HEAD), -1, *range(count - _TAIL, count)]
    rows: list[list[Line]] = []
    for t in rounds:
        step = (
            f"{np.hypot.reduce(np.append(run.iterates[t] / 2 - run.iterates[t - 1] / 2, 0)).item() * 2:.3g}"
            if t
            else ""
        )
        cells = [str(t), *(f"{x:.10g}" for x in run.iterates[t, : len(shown)]), step + " (tie)" * (t in run.ties)]
        rows.append([*cells] if t >= 0 else ["…"] * len(cells))
    return Table(["Round", *([name] for name in shown), "Moved by"], rows)


def point_text(point: Point) -> str:
    text = ", ".join(f"{x:.7g}" for x in point)
    return text if len(point) == 1 else f"({text})"


def _remarks(run: Run, observed: Observation, samples: int | None) -> list[Line]:
    points, after = [point_text(point) for point in observed.points], len(run.iterates)
    findings = {
        "converges": f"the iterates converge to {''.join(points)}.",
        "cycles": f"the iterates cycle through {', '.join(points)}.",
        "diverges": "the iterates grow without settling.",
        "tie": f"in round {observed.rounds}, trained at {''.join(points)}, several models tie. The run keeps the one"
        " nearest the current model among those found; another choice may lead elsewhere.",
    }
    endings = {
        "no-minimizer": "no model attains the least mean loss.",
        "overflow": "the numbers are too large for floating point.",
        "timeout": "it ran out of time. Raise --timeout, or try --samples.",
    }
    lines: list[Line] = []
    if observed.kind in findings:
        lines.append([Strong("Observed, not proved:"), " " + findings[observed.kind]])
    elif run.ending == "finished" and not samples:
        lines.append("These rounds do not show where the iterates lead.")
    if run.ending in endings:
        lines.append([Strong(f"Stopped in round {after}:"), " " + endings[run.ending]])
    if run.is_sampled:
        lines.append("The mean loss has too many dimensions for quadrature. Quasi-random points give about 3 digits.")
    return lines
