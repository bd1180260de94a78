"""The mean loss as a function of the candidate model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from proofcheck.language.tree import Name, Node
from proofcheck.numerics import shapes
from proofcheck.numerics.domain import zeros_along
from proofcheck.numerics.population import Cloud, picked
from proofcheck.numerics.program import Array, Derivatives
from proofcheck.numerics.setting import Setting
from proofcheck.numerics.worlds import World

NOISE = 1e-14  # a sum this small beside the sizes of its terms is taken to be zero
STEP_WIDTH = 1e-5  # over which a step is blended; the error is its square


@dataclass
class Means:
    """A function at several points. `size` and `steepness` add up absolute values, and so bound the rounding."""

    value: Array
    size: Array
    gradient: Array
    steepness: Array
    hessian: Array  # at the only point, if it was asked for

    @staticmethod
    def zero(count: int, dimension: int) -> "Means":
        (value, size), (gradient, steepness) = np.zeros((2, count)), np.zeros((2, count, dimension))
        return Means(value, size, gradient, steepness, np.zeros((dimension, dimension)))

    def row(self, index: int) -> "Means":
        """A view of one point."""
        rows = slice(index, index + 1)
        return Means(self.value[rows], self.size[rows], self.gradient[rows], self.steepness[rows], self.hessian)

    def add(self, term: Node, model: tuple[Name, ...], clouds: Iterable[Cloud], hessian: bool) -> None:
        for cloud in clouds:
            found = Derivatives(term, model, cloud.columns)
            self._gather(self.value, self.size, cloud, found.value)
            for index, slope in enumerate(found.gradient):
                if np.ndim(slope) or slope:
                    self._gather(self.gradient[:, index], self.steepness[:, index], cloud, slope)
            if hessian:
                self.hessian += found.hessian(cloud.weights)

    @staticmethod
    def _gather(totals: Array, sizes: Array, cloud: Cloud, values: Any) -> None:
        weighted = cloud.weights * values
        if np.ndim(cloud.owners):
            totals += np.bincount(cloud.owners, weighted, len(totals))
            sizes += np.bincount(cloud.owners, np.abs(weighted), len(totals))
        else:
            totals[cloud.owners] += weighted.sum()
            sizes[cloud.owners] += np.abs(weighted).sum()

    def denoised(self) -> "Means":
        self.gradient[np.abs(self.gradient) < NOISE * self.steepness] = 0
        return self


@dataclass(frozen=True)
class Quadratic:
    """constant + slope·x + x·hessian·x/2."""

    constant: float
    slope: Array
    steepness: Array
    hessian: Array

    @staticmethod
    def of(setting: Setting, world: World) -> "Quadratic":
        origin = np.zeros((1, len(setting.model)))
        means = Means.zero(*origin.shape)
        for term in setting.quadratic:
            means.add(term, setting.model, world.clouds(term, origin, 0.0), hessian=True)
        return Quadratic(means.value[0], means.denoised().gradient[0], means.steepness[0], means.hessian)

    @staticmethod
    def distance_from(point: Array) -> "Quadratic":
        return Quadratic(0.0, -point, np.abs(point), np.eye(len(point)))

    def after(self, past: "Quadratic", memory: float) -> "Quadratic":
        pairs = zip(vars(past).values(), vars(self).values(), strict=True)
        return Quadratic(*(memory * old + (1 - memory) * new for old, new in pairs))

    def at(self, points: Array) -> Means:
        """Without the constant, which would only drown the differences."""
        pull, strength = points @ self.hessian, np.abs(points) @ np.abs(self.hessian)
        value = ((self.slope + pull / 2) * points).sum(axis=1)
        size = ((self.steepness + strength / 2) * np.abs(points)).sum(axis=1)
        return Means(value, size, self.slope + pull, self.steepness + strength, self.hessian.copy())

    def least_curvature(self) -> float:
        """The least eigenvalue once each coordinate is scaled to curvature 1, or 0 if that is mere rounding."""
        scales = np.sqrt(np.abs(np.diag(self.hessian)))
        scales[scales <= 1e-12 * scales.max()] = scales.max() or 1.0
        least = float(np.linalg.eigvalsh(self.hessian / np.outer(scales, scales))[0])
        return least if abs(least) > 1e-13 else 0.0


class Objective(Protocol):
    """What the minimisers need to know."""

    is_convex: bool
    is_strictly_convex: bool
    has_kinks: bool
    has_steps: bool
    is_smeared: bool  # noise has rounded off every kink already
    is_cheap: bool  # enough to be tried at thousands of points

    def at(self, points: Array, width: float | None = None, hessian: bool = False) -> Means:
        """With a `width`, kinks are rounded off over it."""

    def landmarks(self, near: Array, grid: Array) -> Array:
        """For a model on the line, places where the function may turn or jump."""


class MeanLoss:
    """A quadratic and, if there is a `world`, the mean of the loss's other terms under it."""

    def __init__(self, setting: Setting, quadratic: Quadratic, world: World | None) -> None:
        self.setting, self.quadratic, self.world = setting, quadratic, world if setting.other else None
        curvature = quadratic.least_curvature()
        self.is_convex = curvature >= 0 and (self.world is None or setting.is_convex)
        self.is_strictly_convex = self.is_convex and curvature > 0
        self.has_kinks = self.world is not None and bool(setting.kinked)
        self.has_steps = self.world is not None and bool(setting.stepping)
        self.is_smeared = self.world is not None and all(map(self.world.is_continuous, setting.kinked))
        self.is_cheap = self.world is None or all(map(self.world.is_small, setting.other))

    def at(self, points: Array, width: float | None = None, hessian: bool = False) -> Means:
        means, setting = self.quadratic.at(points), self.setting
        setting.check_time()
        if self.world is not None:
            for exact, rounded, blended in zip(setting.other, setting.rounded, setting.blended, strict=True):
                # Noise turns a step into a slope, which only the blended term's gradient shows.
                term = rounded if width else blended if self.world.is_continuous(exact) else exact
                band = max(width or 0.0, STEP_WIDTH * (exact in setting.stepping))
                means.add(term, setting.model, self.world.clouds(term, points, band), hessian)
        return means.denoised()

    def landmarks(self, near: Array, grid: Array) -> Array:
        found = [np.empty(0)]
        for term in self.setting.other if self.world else ():
            assert self.world
            is_continuous = self.world.is_continuous(term)
            most = 20_000 if term in self.setting.stepping and not is_continuous else 16 if is_continuous else 64
            clouds = list(self.world.clouds(term, near[None], STEP_WIDTH))
            for cloud in clouds[-most:]:
                rows = _typical(cloud.weights, max(1, most // len(clouds)))
                columns = picked(cloud.columns, rows)
                found.append(zeros_along(shapes.switches(term), self.setting.model[0], columns, len(rows), grid))
        return np.unique(np.concatenate(found))


def _typical(weights: Array, most: int) -> Any:
    """The rows at evenly spaced quantiles, or all of them if they are few."""
    if len(weights) <= most:
        return np.arange(len(weights))
    running = np.abs(weights).cumsum()
    return np.unique(np.searchsorted(running, (np.arange(most) + 0.5) / most * running[-1]))
