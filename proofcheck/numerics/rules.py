"""Quadrature rules for the standard noises: N(0, 1), U(0, 1) and Exp(1)."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import comb, pi, prod, sqrt

import numpy as np
from numpy.polynomial import hermite_e, laguerre, legendre

from proofcheck.numerics.program import Array


@dataclass(frozen=True)
class Noise:
    edges: tuple[float, ...]  # of the first panels; the mass beyond them is negligible
    density: Callable[[Array], Array]
    corners: tuple[float, ...]  # where a kink that crosses them leaves a trace in the integral


NOISES = {
    "Normal": Noise((-16, -7, -3, 0, 3, 7, 16), lambda x: np.exp(-x * x / 2) / sqrt(2 * pi), (0.0,)),
    "Uniform": Noise((0, 1), np.ones_like, (0.0, 1.0)),
    "Exponential": Noise((0, 4, 14, 40, 300), lambda x: np.exp(-x), (0.0,)),
}

PANEL_SIZE = 16
_nodes, _weights = legendre.leggauss(PANEL_SIZE)  # type: ignore[no-untyped-call, unused-ignore]
PANEL_NODES, PANEL_WEIGHTS = (_nodes + 1) / 2, _weights / 2
# Weighted values times this are a panel's last two Legendre coefficients, which are small once it is resolved.
PANEL_TAIL = legendre.legvander(_nodes, PANEL_SIZE - 1)[:, -2:] * (2 * PANEL_SIZE - 1)


@lru_cache(maxsize=256)
def _gauss(family: str, size: int) -> list[tuple[float, float]]:
    rule = {"Normal": hermite_e.hermegauss, "Uniform": legendre.leggauss, "Exponential": laguerre.laggauss}[family]
    nodes, weights = rule(size)
    return list(zip((nodes + 1) / 2 if family == "Uniform" else nodes, weights / weights.sum(), strict=True))


def polynomial_rule_size(count: int, degree: int) -> int:
    """At least the number of nodes of `polynomial_rule`."""
    return int(min((degree // 2 + 1) ** count, comb(2 * count + degree // 2, degree // 2)))


@lru_cache(maxsize=64)
def polynomial_rule(families: tuple[str, ...], degree: int) -> tuple[Array, Array]:
    """Nodes and weights exact up to a total degree: a product of Gauss rules, or Smolyak's sparse sum of them."""
    count, level = len(families), degree // 2
    grids = [(1, [level + 1] * count)]
    if polynomial_rule_size(count, degree) < (level + 1) ** count:
        grids = [
            ((-1) ** (level - total) * comb(count - 1, level - total), [1 + raised.count(i) for i in range(count)])
            for total in range(level + 1)
            for raised in combinations_with_replacement(range(count), total)
        ]
    rule: dict[tuple[float, ...], float] = Counter()  # type: ignore[assignment]
    for factor, sizes in grids:
        for choice in product(*map(_gauss, families, sizes)):
            rule[tuple(node for node, _ in choice)] += factor * prod(weight for _, weight in choice)
    return np.array(list(rule)).reshape(len(rule), count), np.array(list(rule.values()), dtype=float)
