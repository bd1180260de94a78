"""Evaluating trees on arrays, with their first and second derivatives."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial, reduce
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proofcheck.language import tree
from proofcheck.language.tree import Name, Node

Array = NDArray[np.float64]
Columns = Mapping[Name, Any]  # each a number, or an array with an entry for each point
Point = tuple[float, ...]

_RELATIONS = {
    **{"<": operator.lt, "<=": operator.le, "==": operator.eq},
    **{"!=": operator.ne, ">=": operator.ge, ">": operator.gt},
}


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def _softplus(x: Any) -> Any:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{"abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "log": np.log, "min": np.minimum, "max": np.maximum},
    **{"sigmoid": _sigmoid, "softplus": _softplus},
}
# The first and second derivative, from the argument x and the value y.
_DERIVATIVES: dict[str, tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]] = {
    "abs": (lambda x, y: np.sign(x), lambda x, y: 0.0),
    "sqrt": (lambda x, y: 0.5 / y, lambda x, y: -0.25 / (x * y)),
    "exp": (lambda x, y: y, lambda x, y: y),
    "log": (lambda x, y: 1 / x, lambda x, y: -1 / x**2),
    "sigmoid": (lambda x, y: y * _sigmoid(-x), lambda x, y: y * _sigmoid(-x) * (1 - 2 * y)),
    "softplus": (lambda x, y: _sigmoid(x), lambda x, y: _sigmoid(x) * _sigmoid(-x)),
}


def as_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return inf if value > 0 else -inf


def _choose(*parts: Any) -> Any:
    count, result = len(parts) // 2, np.nan
    for index in reversed(range(count)):
        result = np.where(parts[count + index], parts[index], result)  # type: ignore[assignment]
    return result


def _power(base: Any, exponent: Any) -> Any:
    """Small whole powers by multiplying, which is many times faster than pow."""
    if np.ndim(exponent) == 0 and exponent in (1, 2, 3, 4):
        return reduce(operator.mul, [base] * int(exponent))
    return np.power(base, exponent)


def _operation(node: Node) -> Callable[..., Any]:
    match node:
        case tree.Sum():
            return lambda *terms: reduce(operator.add, terms)
        case tree.Call(function):
            return _FUNCTIONS[function]
        case tree.Compare(relation):
            return _RELATIONS[relation]
        case tree.And():
            return lambda *parts: reduce(operator.and_, parts, np.True_)
        case tree.Or():
            return lambda *parts: reduce(operator.or_, parts, np.False_)
    operations: dict[type, Callable[..., Any]] = {
        tree.Negation: operator.neg,
        tree.Product: operator.mul,
        tree.Quotient: operator.truediv,
        tree.Power: _power,
        tree.Piecewise: _choose,
    }
    return operations[type(node)]


def _first(node: Node, index: int, x: Sequence[Any], y: Any) -> Any:
    """The partial derivative in one child. At a kink it is the mean of the two sides."""
    match node:
        case tree.Sum():
            return 1.0
        case tree.Negation():
            return -1.0
        case tree.Product():
            return x[1 - index]
        case tree.Quotient():
            return -y / x[1] if index else 1 / x[1]
        case tree.Power():
            return y * np.log(x[0]) if index else x[1] * _power(x[0], x[1] - 1)
        case tree.Call("min" | "max"):
            return (x[index] == y) * np.where(x[0] == x[1], 0.5, 1.0)
        case tree.Call(function):
            return _DERIVATIVES[function][0](x[0], y)
    count = len(x) // 2
    return _choose(*(float(other == index) for other in range(count)), *x[count:])


def _second(node: Node, i: int, j: int, x: Sequence[Any], y: Any) -> Any:
    """The second partial derivative in children i ≤ j, or None where it vanishes."""
    match node:
        case tree.Product() if i != j:
            return 1.0
        case tree.Quotient() if j:
            return (2 * y if i else -1) / x[1] ** 2
        case tree.Power() if not j:
            return x[1] * (x[1] - 1) * _power(x[0], x[1] - 2)
        case tree.Power():
            return y * np.log(x[0]) ** 2 if i else y / x[0] * (1 + x[1] * np.log(x[0]))
        case tree.Call(function) if function in _DERIVATIVES:
            return _DERIVATIVES[function][1](x[0], y)
    return None


def _times(factor: Any, other: Any) -> Any:
    """A product in which a zero factor wins, since a branch that is not taken may be undefined."""
    product = factor * other
    return np.where((factor == 0) | (other == 0), 0.0, product) if np.isnan(product).any() else product


class Program:
    """Trees from `shapes.prepared`, laid out in evaluation order."""

    def __init__(self, roots: tuple[Node, ...]) -> None:
        self.nodes = list(tree.walk(*roots))
        slots = {node: slot for slot, node in enumerate(self.nodes)}
        self.roots = [slots[root] for root in roots]
        self.inputs = [[slots[child] for child in node.children] for node in self.nodes]
        self.names = {node: slots[node] for node in self.nodes if isinstance(node, Name)}
        self.constants = [np.float64(as_float(n.value)) if isinstance(n, tree.Const) else None for n in self.nodes]
        self.steps = [
            (slot, _operation(node), self.inputs[slot])
            for slot, node in enumerate(self.nodes)
            if not isinstance(node, Name | tree.Const)
        ]

    def trace(self, columns: Columns) -> list[Any]:
        values: list[Any] = self.constants.copy()
        for name, slot in self.names.items():
            values[slot] = columns[name]
        for slot, operation, inputs in self.steps:
            values[slot] = operation(*[values[index] for index in inputs])
        return values

    def __call__(self, columns: Columns) -> list[Any]:
        values = self.trace(columns)
        return [values[slot] for slot in self.roots]


@lru_cache(maxsize=1024)
def program(*roots: Node) -> Program:
    return Program(roots)


def evaluate(root: Node, columns: Columns) -> Any:
    return program(root)(columns)[0]


@lru_cache(maxsize=1024)
def _links(root: Node, variables: tuple[Name, ...]) -> dict[int, list[tuple[int, int]]]:
    """For each slot that varies smoothly with the variables, the position and slot of each child that does."""
    code, links = program(root), dict[int, list[tuple[int, int]]]()
    for slot, node in enumerate(code.nodes):
        varying = [(index, child) for index, child in enumerate(code.inputs[slot]) if child in links]
        if node in variables or (varying and node.sort is not tree.Sort.TRUTH):
            links[slot] = varying
    return links


class Derivatives:
    """A tree's value and gradient at each point, by one sweep forwards and one backwards."""

    def __init__(self, root: Node, variables: tuple[Name, ...], columns: Columns) -> None:
        self._code, self._links = program(root), _links(root, variables)
        self._values = self._code.trace(columns)
        self._slots = [self._code.names.get(name, -1) for name in variables]
        self._partials: dict[tuple[int, int], Any] = {}
        self._adjoints: dict[int, Any] = {self._code.roots[0]: 1.0}
        for slot in reversed(self._links):
            if slot not in self._adjoints:
                continue
            node, arguments = self._code.nodes[slot], self._arguments(slot)
            for index, child in self._links[slot]:
                slope = self._partials[slot, index] = _first(node, index, arguments, self._values[slot])
                share = self._adjoints[slot] if isinstance(node, tree.Sum) else _times(self._adjoints[slot], slope)
                self._adjoints[child] = self._adjoints[child] + share if child in self._adjoints else share
        self.value = self._values[self._code.roots[0]]
        self.gradient = [self._adjoints.get(slot, 0.0) for slot in self._slots]

    def _arguments(self, slot: int) -> list[Any]:
        return [self._values[index] for index in self._code.inputs[slot]]

    def _tangent(self, known: dict[int, dict[int, Any]], slot: int) -> dict[int, Any]:
        """A slot's derivative in each variable that it depends on."""
        if slot not in known:
            total = known[slot] = {}
            for index, child in self._links[slot]:
                for variable, slope in self._tangent(known, child).items():
                    total[variable] = total.get(variable, 0.0) + _times(self._partials[slot, index], slope)
        return known[slot]

    def hessian(self, weights: Array) -> Array:
        """The weighted sum of the Hessians: each nonlinear node adds an outer product of its children's gradients."""
        tangents: dict[int, dict[int, Any]] = {slot: {index: 1.0} for index, slot in enumerate(self._slots)}
        tangent = partial(self._tangent, tangents)

        def stacked(slot: int) -> Array:
            rows = np.empty((len(tangent(slot)), len(weights)))
            for row, slope in zip(rows, tangent(slot).values(), strict=True):
                row[:] = slope
            return np.where(np.isfinite(rows), rows, 0.0)

        hessian = np.zeros((len(self._slots), len(self._slots)))
        for slot, links in self._links.items():
            node = self._code.nodes[slot]
            if slot not in self._adjoints or isinstance(node, tree.Sum | tree.Piecewise):
                continue
            for (i, left), (j, right) in ((a, b) for a in links for b in links if a <= b):
                curvature = _second(node, i, j, self._arguments(slot), self._values[slot])
                if curvature is not None:
                    block = (stacked(left) * (weights * _times(self._adjoints[slot], curvature))) @ stacked(right).T
                    hessian[np.ix_(list(tangent(left)), list(tangent(right)))] += block * (1 if i == j else 2)
        return (hessian + hessian.T) / 2
