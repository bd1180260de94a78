"""The data as a function of the deployed model and of noise whose law does not depend on it.

Sharing the noise between two models couples their data, and the cost of any coupling bounds W1 from above.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import And, Expr, Symbol, true
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.cells import relevant_draws
from proofcheck.problems.constants.logic import QUERY_SECONDS, is_affine, primed
from proofcheck.problems.exact.algebra import Unsettled
from proofcheck.problems.means import Draw, mean
from proofcheck.problems.model import Model

MAX_COMPONENTS = 64
_STANDARD = {"Normal": (0, 1), "Uniform": (-1, 1), "Exponential": (1,)}


@dataclass(frozen=True)
class Coupling:
    """Given the noise, the data point is each of `points` with the matching weight."""

    noise: tuple[Draw, ...]
    weights: tuple[Expr, ...]
    points: tuple[tuple[Expr, ...], ...]
    given: Boolean

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(draw.symbol for draw in self.noise)

    def sources(self, *exprs: sympy.Basic) -> list[Draw]:
        names = sympy.Tuple(*exprs).free_symbols
        return [draw for draw in self.noise if draw.symbol in names]

    def range(self) -> Boolean:
        ends = {"Uniform": (-1, 1), "Bernoulli": (0, 1), "Exponential": (0, sympy.oo)}
        bounded = [(draw.symbol, *ends[draw.family]) for draw in self.noise if draw.family in ends]
        return And(*(And(noise >= low, true if high is sympy.oo else noise <= high) for noise, low, high in bounded))

    def average(self, expr: Expr) -> Expr | None:
        """Over the noise; None if there is no closed form."""
        try:
            return mean(expr, self.sources(expr), self.given, QUERY_SECONDS)
        except Unsettled:
            return None

    def mean(self, values: Sequence[Expr]) -> Expr | None:
        """Of a quantity that has one value for each point."""
        return self.average(sympy.Add(*(weight * value for weight, value in zip(self.weights, values, strict=True))))

    def location_and_scale(self, value: Expr) -> tuple[Expr, Expr, str] | None:
        """a, b and a family such that the value has the law of a + b times that family's standard noise."""
        sources = self.sources(value)
        if not sources or not is_affine(value, self.symbols):
            return None
        location = value.xreplace({draw.symbol: sympy.S.Zero for draw in sources})
        scales = [value.diff(draw.symbol) for draw in sources]
        if len(sources) == 1 and sources[0].family in _STANDARD:
            return location, scales[0], sources[0].family
        if all(draw.family == "Normal" for draw in sources):
            return location, sympy.sqrt(sympy.Add(*(scale**2 for scale in scales))), "Normal"
        return None


def couple(model: Model, coins_as_noise: bool) -> Coupling | None:
    """None if it has too many components. A coin whose odds are constant can be noise, and else splits each in two."""
    noise: list[Draw] = []
    components: list[tuple[Expr, dict[Symbol, Expr]]] = [(sympy.S.One, {})]
    for draw in relevant_draws(model):
        source = primed(draw.symbol, "~")
        varying = sympy.Tuple(*draw.arguments).has(*model.theta, *components[0][1])
        if draw.family == "Bernoulli" and (varying or not coins_as_noise):
            odds = [(weight, values, draw.arguments[0].xreplace(values)) for weight, values in components]
            components = [
                (weight * chance, values | {draw.symbol: sympy.S(outcome)})
                for weight, values, p in odds
                for outcome, chance in enumerate((1 - p, p))
            ]
            if len(components) > MAX_COMPONENTS:
                return None
            continue
        if draw.family:
            noise.append(Draw(source, draw.family, tuple(map(sympy.S, _STANDARD.get(draw.family, draw.arguments)))))
        for _, values in components:
            values[draw.symbol] = _from_noise(draw, [argument.xreplace(values) for argument in draw.arguments], source)
    points = tuple(tuple(values[symbol] for symbol in model.data_point) for _, values in components)
    given = And(model.assumptions, model.domain)
    return Coupling(tuple(noise), tuple(weight for weight, _ in components), points, given)


def _from_noise(draw: Draw, arguments: Sequence[Expr], noise: Symbol) -> Expr:
    match draw.family, arguments:
        case "Normal", [centre, spread]:
            return centre + spread * noise
        case "Uniform", [low, high]:
            return (low + high) / 2 + (high - low) / 2 * noise
        case "Exponential", [scale]:
            return scale * noise
        case "Bernoulli", _:
            return noise
    return arguments[0]


def split_moments(cut: Symbol, family: str) -> tuple[Expr, Expr, Boolean]:
    """The means of s and s*X for s = sign(X - cut), and the range of the cut. |a + b*X| is the largest ±s*(a + b*X)."""
    if family == "Uniform":
        return -cut, (1 - cut**2) / 2, And(cut >= -1, cut <= 1)
    if family == "Exponential":
        return 2 * sympy.exp(-cut) - 1, 2 * (cut + 1) * sympy.exp(-cut) - 1, cut >= 0
    return -sympy.erf(cut / sympy.sqrt(2)), sympy.sqrt(2 / sympy.pi) * sympy.exp(-(cut**2) / 2), true


def mean_absolute(a: Expr, b: Expr, family: str) -> Expr:
    """The mean of |a + b*X|, where X is the family's standard noise."""
    size = abs(b)
    if b == 0:
        return abs(a)
    if family == "Uniform":
        return size / 2 if a == 0 else sympy.Piecewise((abs(a), abs(a) >= size), ((a**2 + b**2) / (2 * size), true))
    if family == "Exponential":
        return sympy.Piecewise((abs(a + b), a * b >= 0), (size * (2 * sympy.exp(a / b) - a / b - 1), true))
    folded = size * sympy.sqrt(2 / sympy.pi) * sympy.exp(-(a**2) / (2 * b**2)) + a * sympy.erf(a / size / sympy.sqrt(2))
    return folded if a == 0 else sympy.Piecewise((abs(a), sympy.Eq(b, 0)), (folded, true))
