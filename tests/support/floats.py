"""Trees in NumPy, on many trials at once. Arrays have the shape (trial, sample, coordinate)."""

from functools import reduce

import numpy as np

from proofcheck.language import tree

_CALLS = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": lambda x: np.exp(np.maximum(x, -700)),
    "log": lambda x: np.log(np.where(x > 1e-300, x, np.nan)),
    "min": lambda *parts: reduce(np.minimum, parts),
    "max": lambda *parts: reduce(np.maximum, parts),
    "dot": lambda u, v: (u * v).sum(axis=2, keepdims=True),
    "norm": lambda u: np.sqrt((u * u).sum(axis=2, keepdims=True)),
}


class World:
    """Values for names, f(x) and grad(f, x). A function without values is a quadratic with the given curvatures."""

    def __init__(self, values, weights=(1,), quadratics=None):
        self.values, self.quadratics = dict(values), quadratics or {}
        self.weights = np.array(weights, dtype=float)[None, :, None]

    @staticmethod
    def at_random(proof, rng, trials, dimension, samples=2):
        """Half the trials are on a coarse grid, where equations and ties happen."""

        def draw(name, size):
            shape = (trials, samples if name.random else 1, size)
            on_grid = (np.arange(trials) % 2)[:, None, None]
            return np.where(on_grid, rng.choice([-1, 0, 0, 0.5, 1, 1, 2], shape), rng.normal(size=shape))

        world = World({vector: draw(vector, dimension) for vector in proof.vectors}, [1 / samples] * samples)
        for scalar in (scalar for scalar in proof.scalars if scalar.value is None):
            world.values[scalar.node] = draw(scalar.node, 1)
            breaks = ~(world.margin(scalar.condition) > 0)
            world.values[scalar.node] = np.where(breaks, np.abs(world[scalar.node]), world[scalar.node])
        for f in proof.functions:
            low = world[f.strongly_convex]
            high = world[f.smooth] if f.smooth else low + 3
            share = np.clip(draw(f.symbol, dimension), 0, 1)
            world.quadratics[f.symbol] = low + share * (high - low), draw(f.symbol, dimension)
        return world

    @staticmethod
    def of_counterexample(found):
        def floats(value):
            return [number.approximation for number in (value if isinstance(value, tuple) else (value,))]

        values = {node: np.array([[floats(value)]]) for node, value in found.values.items()}
        for node in found.samples[0].values if found.samples else ():
            values[node] = np.array([[floats(sample.values[node]) for sample in found.samples]])
        return World(values, [sample.weight for sample in found.samples] or [1])

    def __getitem__(self, node):
        if node not in self.values:
            with np.errstate(all="ignore"):
                self.values[node] = self._value(node)
        return self.values[node]

    def _value(self, node):
        match node:
            case tree.Const(value):
                return np.full((1, 1, 1), float(value))
            case tree.Origin():
                return np.zeros((1, 1, 1))
            case tree.Value(f, x) | tree.Gradient(f, x):
                curvature, slope = self.quadratics[f]
                if isinstance(node, tree.Gradient):
                    return curvature * self[x] + slope
                return _CALLS["dot"](curvature * self[x] / 2 + slope, self[x])
            case tree.Piecewise(values, conditions):
                margins = [self.margin(condition) for condition in conditions]
                branches = [np.where(np.isnan(m), np.nan, self[v]) for m, v in zip(margins, values, strict=True)]
                return np.select([~(margin < 0) for margin in margins], branches, np.nan)
        parts = [self[child] for child in node.children]
        match node:
            case tree.Negation():
                return -parts[0]
            case tree.Quotient():
                return np.where(np.abs(parts[1]) < 1e-12, np.nan, parts[0] / parts[1])
            case tree.Call("mean"):
                return (parts[0] * self.weights).sum(axis=1, keepdims=True)
            case tree.Call(function):
                return _CALLS[function](*parts)
        return reduce({tree.Product: np.multiply, tree.Power: np.power}.get(type(node), np.add), parts)

    def margin(self, condition):
        """At least 0 where the condition holds, and NaN where it is undefined. A strict tie counts as barely false."""
        if isinstance(condition, tree.And | tree.Or):
            is_and = isinstance(condition, tree.And)
            result = np.full((1, 1, 1), np.inf if is_and else -np.inf)
            for margin in map(self.margin, condition.parts):
                is_decided = result < 0 if is_and else result >= 0
                result = np.where(
                    is_decided & np.isnan(margin), result, (np.minimum if is_and else np.maximum)(result, margin)
                )
            return result
        gap = self[condition.left] - self[condition.right]
        size = np.abs(gap).max(axis=2, keepdims=True)
        margin = {"==": -size, "!=": size, "<": -gap, "<=": -gap, ">": gap, ">=": gap}[condition.relation]
        return margin - (0 if condition.relation in ("==", "<=", ">=") else 1e-11)

    def meets(self, conditions, slack=0.0):
        """For each trial, whether every condition holds at every sample."""
        return reduce(np.logical_and, ((self.margin(c) >= -slack).all(axis=(1, 2)) for c in conditions), np.True_)


def standing_conditions(proof):
    order = [tree.Compare("<=", f.strongly_convex, f.smooth) for f in proof.functions if f.smooth]
    return [*(scalar.condition for scalar in proof.scalars), *order]


def trials_that_confirm(proof, premises, claim, rng, trials=4000):
    """How many random trials meet the premises. The claim has to hold in each of them."""
    count = 0
    for dimension in (1, 2, 4):
        world = World.at_random(proof, rng, trials, dimension)
        relevant = np.broadcast_to(world.meets([*standing_conditions(proof), *premises]), trials)
        assert not (relevant & ~world.meets([claim], slack=1e-6)).any(), claim
        count += relevant.sum()
    return count


def assert_breaks(proof, premises, claim, counterexample):
    world = World.of_counterexample(counterexample)
    assert world.meets([*standing_conditions(proof), *premises], slack=1e-9).all()
    assert not world.margin(claim)[0, 0, 0] > 1e-9
