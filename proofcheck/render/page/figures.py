"""Figures as data for the scripts. Formulas travel as tables of operations, so no user's text becomes code."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from sys import float_info
from typing import Any

from proofcheck.language import tree
from proofcheck.language.notation import pretty
from proofcheck.language.tree import Node
from proofcheck.render.page.content import Figure, Regime, Region

# What scripts/formulas.js can evaluate.
FUNCTIONS = ("abs", "min", "max", "sqrt", "exp", "log", "erf", "sign", "pi", "infinity", "tie", "none")


def can_evaluate(*roots: Node) -> bool:
    return all(node.function in FUNCTIONS for node in tree.walk(*roots) if isinstance(node, tree.Call))


class _Table:
    """Each row is an operation and its operands, which are earlier rows."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._places: dict[Node, int] = {}

    def add(self, root: Node | None) -> int | None:
        if root is None or not can_evaluate(root):
            return None
        for node in tree.walk(root):
            if node not in self._places:
                self._places[node] = len(self.rows)
                self.rows.append([*_head(node), *(self._places[child] for child in node.children)])
        return self._places[root]

    def point(self, coordinates: Iterable[Node]) -> list[int | None]:
        return [self.add(node) for node in coordinates]


def _head(node: Node) -> list[Any]:
    match node:
        case tree.Const(value):
            return [
                "number",
                float(value) if abs(value) <= float_info.max else float_info.max * (1 if value > 0 else -1),
            ]
        case tree.Name(name):
            return ["name", name]
        case tree.Call(word) | tree.Compare(word):
            return [word]
    return [type(node).__name__]


def figure_data(figure: Figure) -> dict[str, Any]:
    table, formulas = _Table(), figure.formulas
    problem, rule = formulas.problem, formulas.rule
    return {
        "model": [name.name for name in problem.model],
        "labels": [pretty(name) for name in problem.model],
        "start": [asdict(slider) for slider in figure.start],
        "givenStart": problem.start and table.point(problem.start),
        "values": list(figure.values.items()),
        "domain": table.add(problem.domain),
        "assumptions": table.add(problem.assumptions),
        "hasMemory": problem.memory is not None,
        "rule": rule
        and {"state": rule.state}
        | {key: table.point(getattr(rule, key)) for key in ("update", "entry", "step", "output")},
        "risk": table.add(formulas.risk),
        "regimes": [_regime_data(regime, table) for regime in formulas.regimes if can_evaluate(regime.when)],
        "window": figure.window,
        "recordings": [asdict(recording) for recording in figure.recordings],
        "curve": figure.curve,
        "table": table.rows,
    }


def _regime_data(regime: Regime, table: _Table) -> dict[str, Any]:
    return {
        **{"theorem": regime.theorem, "failing": regime.failing, "fate": regime.fate, "stableKind": regime.stable_kind},
        "when": table.add(regime.when),
        "printedRate": table.add(regime.printed_rate),
        "provedRate": table.add(regime.proved_rate),
        "stable": [table.point(point) for point in regime.stable],
        "optimum": [table.point(point) for point in regime.optimum],
    }


def map_data(regions: Mapping[str, Region]) -> dict[str, Any]:
    table = _Table()
    shown = {
        name: {"bound": table.add(region.bound), "where": table.add(region.where), "status": region.status}
        for name, region in regions.items()
    }
    return {"regions": shown, "table": table.rows}
