"""Means under D(θ), as weighted sums over a cloud of points.

Every data entry is written in independent standard noises, and Bernoulli outcomes are enumerated. Noise that enters
as a polynomial gets an exact Gauss rule. The rest is *rough*: it gets adaptive panels, cut at each kink. Normal noises
are first rotated, so that a loss of w·x has one rough direction however long x is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import inf, prod
from typing import Any

import numpy as np

from proofcheck.language import tree
from proofcheck.language.problem import DataEntry
from proofcheck.language.tree import ONE, Name, Node
from proofcheck.numerics import rules
from proofcheck.numerics.program import Array, Derivatives, evaluate, program
from proofcheck.numerics.roots import Curve, crossings
from proofcheck.numerics.shapes import degrees, mentions, prepared, switches, whole_exponent

MAX_POINTS = 1_500_000  # of one cloud before refinement
_MAX_DEGREE = 40
_TOLERANCE = 1e-7  # on a panel's last coefficients; the error of its sum is about their square


class TooManyPoints(Exception):
    """The integral has too many dimensions for quadrature."""


@dataclass(frozen=True)
class Cloud:
    """Weighted points. `owners` says which of several integrals each point serves."""

    columns: dict[Name, Any]
    weights: Array
    owners: Any


def picked(columns: dict[Name, Any], rows: Any) -> dict[Name, Any]:
    return {name: column[rows] if getattr(column, "ndim", 0) else column for name, column in columns.items()}


def deployed_name(name: Name) -> Name:
    return tree.scalar(f"@{name.name}")


class Integral:
    """How to take the mean of one integrand, and of its gradient in the model."""

    def __init__(self, integrand: Node, data: Sequence[DataEntry], model: tuple[Name, ...]) -> None:
        self._write_in_noise(integrand, data, model, match_moments=False)
        if len(self.outcomes) > 6:  # up to degree 2, a coin is as good as a normal with its mean and variance
            self._write_in_noise(integrand, data, model, match_moments=True)
            if degrees(self.integrand, self.noises)[self.integrand] > 2:
                self._write_in_noise(integrand, data, model, match_moments=False)
        degree = degrees(self.integrand, self.noises)
        self.forms, self.degree = _rough_forms(self.integrand, degree), 0
        if degree[self.integrand] > _MAX_DEGREE and not self.forms:
            self.forms = list(self.noises)
        self.moves = any(  # whether the cloud depends on the candidate
            level == inf and mentions(node, model) and not _is_arithmetic(node, degree)
            for node, level in degree.items()
        )
        in_forms = set(tree.names_in(*self.forms))
        self.rotated = [name for name, family in self.noises.items() if name in in_forms and family == "Normal"]
        self.bounded = [name for name, family in self.noises.items() if name in in_forms and family != "Normal"]
        self.mild = [name for name in self.noises if name not in in_forms]
        rough = {node for node, level in degree.items() if level == inf and not _is_arithmetic(node, degree)}
        held = {*self.forms, *self.bounded, *(node for node in rough if not isinstance(node, tree.Piecewise))}
        mild_degree = degrees(self.integrand, self.noises, held)[self.integrand]
        self.degree = int(min(mild_degree, _MAX_DEGREE)) + 2 * self.moves  # each derivative brings down a factor
        straightness = ((node, degrees(node, self.noises)[node]) for node in switches(self.integrand))
        self.switches = [(node, level == 1) for node, level in straightness if level]

    def _write_in_noise(
        self, integrand: Node, data: Sequence[DataEntry], model: tuple[Name, ...], match_moments: bool
    ) -> None:
        needed = set(tree.names_in(integrand))
        self.shown = [entry.symbol for entry in data if entry.symbol in needed]
        for entry in reversed(data):
            needed |= set(tree.names_in(*entry.arguments) if entry.symbol in needed else ())
        meanings: dict[Node, Node] = {name: deployed_name(name) for name in model}
        self.noises: dict[Name, str] = {}
        self.outcomes: list[Name] = []
        self.chance: Node = ONE
        for entry in (entry for entry in data if entry.symbol in needed):
            first, *rest = (prepared(argument, meanings) for argument in entry.arguments)
            family, noise = entry.family, Name(f"@{entry.symbol.name}", tree.Sort.SCALAR, True)
            if family == "Bernoulli" and match_moments and not first.random:
                family, rest = "Normal", [tree.call("sqrt", tree.call("abs", tree.minus(first, tree.squared(first))))]
            if family is None:
                meanings[entry.symbol] = first
            elif family == "Bernoulli":
                self.outcomes.append(noise)
                meanings[entry.symbol] = noise
                factor = tree.Piecewise((first, tree.minus(ONE, first)), (tree.Compare("==", noise, ONE), tree.TRUE))
                self.chance = tree.times(self.chance, factor)
            else:
                self.noises[noise] = family
                scale = (
                    first if family == "Exponential" else rest[0] if family == "Normal" else tree.minus(rest[0], first)
                )
                shift = () if family == "Exponential" else (first,)
                meanings[entry.symbol] = tree.plus(*shift, tree.times(scale, noise))
        self.meanings = tuple(meanings[name] for name in self.shown)
        self.integrand = tree.times(self.chance, tree.substitute(integrand, {n: meanings[n] for n in self.shown}))

    def cloud(self, given: dict[Name, Any], count: int) -> Cloud:
        """Points for `count` integrals. `given` holds the deployed model, the candidate and the width for each."""
        if 2 ** len(self.outcomes) > MAX_POINTS // 10:
            raise TooManyPoints
        outcomes = np.arange(count << len(self.outcomes))
        owners = outcomes >> len(self.outcomes)
        given = picked(given, owners) | {name: (outcomes >> i & 1) * 1.0 for i, name in enumerate(self.outcomes)}
        nest = _Nest(self, given, len(owners))
        rows, coordinates, weights = nest.points()
        columns = nest.columns(rows, coordinates)
        chance, *values = program(self.chance, *self.meanings)(columns)
        weights = weights * chance
        cloud = Cloud(dict(zip(self.shown, values, strict=True)), weights, owners[rows])
        possible = weights != 0
        return (
            cloud
            if possible.all()
            else Cloud(picked(cloud.columns, possible), weights[possible], cloud.owners[possible])
        )


def _is_arithmetic(node: Node, degree: dict[Node, float]) -> bool:
    """Whether the node is a polynomial in those of its children that hold noise."""
    if isinstance(node, tree.Quotient):
        return not degree[node.denominator]
    return isinstance(node, tree.Sum | tree.Negation | tree.Product | tree.Piecewise | tree.And | tree.Or) or bool(
        whole_exponent(node)
    )


def _rough_forms(root: Node, degree: dict[Node, float]) -> list[Node]:
    """Affine functions of the noise, through which alone it reaches anything that is not a polynomial."""
    forms: dict[Node, None] = {}
    seen: set[Node] = set()

    def collect(node: Node) -> None:
        if node in seen or not degree[node]:
            return
        seen.add(node)
        if degree[node] == 1:
            forms[node] = None
            return
        match node:
            case tree.Compare(_, left, right) if degree[left] == degree[right] == 1:
                forms[tree.minus(left, right)] = None
            case _:
                affine = [part for part in node.children if degree[part] == 1 and isinstance(node, tree.Sum)]
                forms.update({tree.plus(*affine): None} if affine else {})
                for child in (child for child in node.children if child not in affine):
                    collect(child)

    for node in tree.walk(root):
        if degree[node] == inf and not _is_arithmetic(node, degree):
            collect(node)
    return list(forms)


class _Nest:
    """Iterated integration over the rough coordinates, for many rows at once."""

    def __init__(self, integral: Integral, given: dict[Name, Any], count: int) -> None:
        self.integral, self.given, self.count = integral, given, count
        self.rotation, rank = self._rotation()
        noises = integral.noises
        self.rough = [noises[name] for name in integral.bounded] + ["Normal"] * rank
        mild = ("Normal",) * (len(integral.rotated) - rank) + tuple(noises[name] for name in integral.mild)
        sizes = [rules.PANEL_SIZE * (len(rules.NOISES[family].edges) - 1) for family in self.rough]
        mild_size = rules.polynomial_rule_size(len(mild), integral.degree)
        if prod(sizes) * mild_size << len(integral.outcomes) > MAX_POINTS or mild_size > MAX_POINTS // 20:
            raise TooManyPoints
        self.mild_nodes, self.mild_weights = rules.polynomial_rule(mild, integral.degree)
        self.budget = MAX_POINTS * 2 + 2000 * count

    def _rotation(self) -> tuple[Array | None, int]:
        """For each row an orthogonal matrix whose first columns span the forms, in their order."""
        names = tuple(self.integral.rotated)
        if len(names) < 2:
            return None, len(names)
        at_zero = self.given | dict.fromkeys(self.integral.noises, np.zeros(self.count))
        chosen, ranks = np.empty((self.count, len(names), 0)), np.zeros(self.count)
        for form in self.integral.forms:
            slopes = np.nan_to_num(
                np.broadcast_arrays(np.zeros(self.count), *Derivatives(form, names, at_zero).gradient)[1:]
            ).T
            slopes /= np.abs(slopes).max(axis=1, keepdims=True) + 1e-300
            wider = np.concatenate([chosen, slopes[:, :, None]], axis=2)
            if np.any((new_ranks := np.linalg.matrix_rank(wider, tol=1e-13)) > ranks):
                chosen, ranks = wider, new_ranks
        if not chosen.size:
            return None, 0
        return np.linalg.qr(chosen, mode="complete")[0], min(chosen.shape[1:])

    def columns(self, rows: Any, coordinates: Sequence[Any]) -> dict[Name, Any]:
        """Coordinates come in the order bounded, rotated, mild."""
        integral = self.integral
        columns = picked(self.given, rows)
        columns.update(zip(integral.bounded + integral.rotated + integral.mild, coordinates, strict=True))
        if self.rotation is not None and self.count == 1:
            plain = np.broadcast_arrays(*(columns[name] for name in integral.rotated))
            columns.update(zip(integral.rotated, np.tensordot(self.rotation[0], plain, 1), strict=True))
        elif self.rotation is not None:
            moving = [(j, columns[name]) for j, name in enumerate(integral.rotated) if np.any(columns[name])]
            for i, name in enumerate(integral.rotated):
                columns[name] = sum((self.rotation[:, i, j][rows] * values for j, values in moving), np.float64(0))
        return columns

    def points(self) -> tuple[Any, list[Array], Array]:
        """The row, coordinates and weight of every point."""
        rows, coordinates, weights = np.arange(self.count), list[Array](), np.ones(self.count)
        if self.rough:
            rows, coordinates, weights, values = self._refine(rows, [])
            weights[self._diverges(rows, coordinates, weights, values)[rows]] = np.nan
        size = len(self.mild_weights)
        mild = list(np.tile(self.mild_nodes.T, len(rows)))
        return (
            rows.repeat(size),
            [c.repeat(size) for c in coordinates] + mild,
            np.outer(weights, self.mild_weights).ravel(),
        )

    def _diverges(self, rows: Any, coordinates: list[Array], weights: Array, values: Array) -> Any:
        """For each row, whether the far tails or the narrowest panels carry much of the sum: it then has no limit."""
        is_remote = weights < np.where(np.abs(coordinates).max(axis=0) < 3, 1e-12, 1e-40)
        shares = np.abs(weights * values)
        total = np.bincount(rows, shares, self.count)
        return (total > 1e-6) & (np.bincount(rows, shares * is_remote, self.count) > 1e-3 * total)

    def _refine(self, rows: Any, outer: list[Array]) -> tuple[Any, list[Array], Array, Array]:
        """Points for each entry of `rows`: the entry served, the remaining coordinates, the weight, the integrand."""
        if len(outer) == len(self.rough):
            generic = self.mild_nodes.mean(axis=0) + np.sin(np.arange(1.0, self.mild_nodes.shape[1] + 1)) / 3
            values = evaluate(self.integral.integrand, self.columns(rows, [*outer, *generic]))
            self.budget -= len(rows) * len(self.mild_weights)
            return np.arange(len(rows)), [], np.ones(len(rows)), np.broadcast_to(values, len(rows))
        noise = rules.NOISES[self.rough[len(outer)]]
        edges = self._edges(rows, outer, noise)
        entries, cells = np.nonzero(edges[:, 1:] > edges[:, :-1])
        low, high = edges[entries, cells], edges[entries, cells + 1]
        kept, size = [], None
        for depth in range(40):
            places = (low[:, None] + (high - low)[:, None] * rules.PANEL_NODES).ravel()
            weights = np.outer(high - low, rules.PANEL_WEIGHTS).ravel() * noise.density(places)
            served = entries.repeat(rules.PANEL_SIZE)
            index, inner, inner_weights, values = self._refine(rows[served], [*(c[served] for c in outer), places])
            weights = weights[index] * inner_weights
            if size is None:
                size = np.bincount(served[index], np.abs(weights * values), len(rows))
            sums = np.bincount(index, weights * values, len(places)).reshape(-1, rules.PANEL_SIZE)
            unresolved = np.abs(sums @ rules.PANEL_TAIL).sum(axis=1) > 10 * _TOLERANCE * size[entries]
            unresolved &= self.budget > 0 and depth < 39
            good = ~unresolved[index // rules.PANEL_SIZE]
            kept.append([part[good] for part in (served[index], weights, values, places[index], *inner)])
            if not unresolved.any():
                break
            low, high, entries = low[unresolved], high[unresolved], np.tile(entries[unresolved], 2)
            low, high = np.concatenate([low, (low + high) / 2]), np.concatenate([(low + high) / 2, high])
        served, weights, values, *coordinates = map(np.concatenate, zip(*kept, strict=True))
        return served, coordinates, weights, values

    def _edges(self, rows: Any, outer: list[Array], noise: rules.Noise) -> Array:
        """For each row, the first panels' edges and the kinks, in order."""

        def curve(switch: Node, inner: tuple[float, ...]) -> Curve:
            rest = [*inner, *np.zeros(self.mild_nodes.shape[1])]
            return lambda at, x: evaluate(switch, self.columns(rows[at], [*(c[at] for c in outer), x, *rest]))

        corners = list(product(*(rules.NOISES[family].corners for family in self.rough[len(outer) + 1 :])))
        curves = [(curve(node, inner), straight) for node, straight in self.integral.switches for inner in corners]
        edges = np.array(noise.edges, dtype=float)
        grid = np.interp(np.linspace(0, len(edges) - 1, 49), np.arange(len(edges)), edges)
        return np.sort(np.hstack([np.broadcast_to(edges, (len(rows), len(edges))), crossings(curves, grid, len(rows))]))
