"""Laying out a proof as rows of hypotheses and steps, each just above the first thing that needs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

from proofcheck.proofs.results import StepResult
from proofcheck.render.page.content import Hypothesis, ProofView

_MOST_IN_A_ROW = 5


@dataclass(frozen=True)
class Vertex:
    """A hypothesis, a step, or with neither a step that only Lean proves."""

    id: str
    name: str
    sources: tuple[str, ...] = ()
    hypothesis: Hypothesis | None = None
    step: StepResult | None = None


def vertices(view: ProofView, extra: Mapping[str, Sequence[str]]) -> list[Vertex]:
    """Hypotheses first. `extra` names further steps, each with the hypotheses and steps that it rests on."""
    found = [Vertex(f"h{i}", hypothesis.name, (), hypothesis) for i, hypothesis in enumerate(view.hypotheses)]
    step_ids = {step.name: f"s{i}" for i, step in enumerate(view.result.steps)}
    ids = {vertex.name: vertex.id for vertex in found} | step_ids
    for step in view.result.steps:
        assumed = [vertex.id for vertex in found if vertex.hypothesis and step.name in vertex.hypothesis.users]
        sources = (*assumed, *(step_ids[name] for name in view.premises[step.name]))
        found.append(Vertex(step_ids[step.name], step.name, sources, None, step))
    return found + [Vertex(f"x{i}", name, tuple(map(ids.__getitem__, extra[name]))) for i, name in enumerate(extra)]


def rows(graph: Sequence[Vertex]) -> list[list[Vertex]]:
    users = {vertex.id: [other for other in graph if vertex.id in other.sources] for vertex in graph}
    depth: dict[str, int] = {}
    for vertex in graph:
        depth[vertex.id] = max((depth[source] + 1 for source in vertex.sources), default=0)
    for vertex in reversed(graph):
        if users[vertex.id]:
            depth[vertex.id] = min(depth[user.id] for user in users[vertex.id]) - 1
    last = max(depth.values())
    depth |= {vertex.id: last for vertex in graph if vertex.step and not vertex.sources and not users[vertex.id]}
    layers = [[vertex for vertex in graph if depth[vertex.id] == level] for level in sorted(set(depth.values()))]

    across: dict[str, float] = {}  # from 0 at the left to 1 at the right
    for layer in reversed(layers):
        pull = {v.id: mean([across[user.id] for user in users[v.id]] or [0.5]) for v in layer}
        layer.sort(key=lambda vertex: (pull[vertex.id], (vertex.hypothesis is None) == (pull[vertex.id] < 0.5)))
        across |= {vertex.id: (index + 0.5) / len(layer) for index, vertex in enumerate(layer)}
    return [layer[i : i + _MOST_IN_A_ROW] for layer in layers for i in range(0, len(layer), _MOST_IN_A_ROW)]
