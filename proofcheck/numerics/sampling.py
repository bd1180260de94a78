"""Drawing from D(θ), and checking that it is a distribution."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from proofcheck.language.problem import DataEntry
from proofcheck.language.tree import Name
from proofcheck.numerics.program import Array, program

Source = Callable[[str, int], Array]  # standard noise for a family and an entry's position; uniform for Bernoulli
_ROUNDING = 1e-12
_EXTREMES = {"Normal": (-7, 7), "Uniform": (1e-9, 1 - 1e-9), "Bernoulli": (1e-9, 1 - 1e-9), "Exponential": (1e-9, 25)}


class Overflow(ArithmeticError):
    """The numbers have outgrown floating point."""


def random_noise(generator: np.random.Generator, count: int) -> Source:
    draws = {"Normal": generator.standard_normal, "Exponential": generator.standard_exponential}
    return lambda family, _: draws.get(family, generator.random)(count)


def even_noise(dimension: int, count: int) -> Source:
    """Sobol' points, for integrals in too many dimensions for quadrature."""

    def noise(family: str, position: int) -> Array:
        from scipy.special import ndtri

        uniform: Array = _sobol(dimension, count)[position]
        return ndtri(uniform) if family == "Normal" else -np.log1p(-uniform) if family == "Exponential" else uniform

    return noise


@lru_cache(maxsize=1)
def _sobol(dimension: int, count: int) -> Any:
    from scipy.stats import qmc

    return qmc.Sobol(dimension, bits=50, seed=0).random(count).T.copy()


def extreme_noise(family: str, position: int) -> Array:
    """Noise at the ends of its range and between them, to try out a distribution's arguments."""
    low, high = _EXTREMES[family]
    return low + (high - low) * _trial_shares(position)


@lru_cache(maxsize=1024)
def _trial_shares(position: int) -> Array:
    generator = np.random.default_rng(position)
    return np.concatenate([[0, 1], generator.integers(0, 2, 62), generator.random(64)])


def draw(data: Sequence[DataEntry], model: Sequence[Name], deployed: Array, noise: Source) -> dict[Name, Any]:
    """A column for each entry."""
    columns: dict[Name, Any] = dict(zip(model, deployed, strict=True))
    for position, entry in enumerate(data):
        first, *rest = arguments = program(*entry.arguments)(columns)
        if complaint := _complaint(entry.family, arguments):
            if np.abs(deployed).max() > (100 if any(np.isinf(argument).any() for argument in arguments) else 1e100):
                raise Overflow
            at = ", ".join(f"{name.name} = {value:.6g}" for name, value in zip(model, deployed, strict=True))
            raise entry.place.error(f"at {at}, {complaint} Change the entry, or narrow `domain`.")
        match entry.family:
            case None:
                columns[entry.symbol] = first
            case "Bernoulli":
                columns[entry.symbol] = (noise("Bernoulli", position) < first).astype(float)
            case "Exponential":
                columns[entry.symbol] = first * noise("Exponential", position)
            case family:
                scale = rest[0] if family == "Normal" else rest[0] - first
                columns[entry.symbol] = first + scale * noise(family, position)
    return {entry.symbol: columns[entry.symbol] for entry in data}


def _complaint(family: str | None, arguments: list[Any]) -> str | None:
    if not all(np.isfinite(argument).all() for argument in arguments):
        return "this has no value: it divides by zero, leaves the range of a root or log, or meets no case."
    first, last = arguments[0], arguments[-1]
    match family:
        case "Bernoulli" if np.min(first) < -_ROUNDING or np.max(first) > 1 + _ROUNDING:
            worst = np.min(first) if np.min(first) < -_ROUNDING else np.max(first)
            return f"Bernoulli gets the probability {worst:.6g}, which is not between 0 and 1."
        case "Normal" | "Exponential" if np.min(last) < -_ROUNDING:
            kind = "standard deviation" if family == "Normal" else "mean"
            return f"{family} gets the {kind} {np.min(last):.6g}, which is negative."
        case "Uniform" if np.min(last - first) < -_ROUNDING:
            return "Uniform gets a lower end above its upper end."
    return None
