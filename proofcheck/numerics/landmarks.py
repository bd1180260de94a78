"""Stable points and optima, by numerical search. The lists hold what was found, which may not be all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import inf, isfinite, nan

import numpy as np

from proofcheck.language.errors import InputError
from proofcheck.language.problem import Problem
from proofcheck.numerics.candidates import distinct, scale_of
from proofcheck.numerics.descent import scattered
from proofcheck.numerics.minimising import minimise
from proofcheck.numerics.objective import STEP_WIDTH, Means
from proofcheck.numerics.population import TooManyPoints
from proofcheck.numerics.program import Array, Point
from proofcheck.numerics.retraining import Retrainer
from proofcheck.numerics.roots import crossing, spread, tidy
from proofcheck.numerics.sampling import Overflow
from proofcheck.numerics.setting import Setting, Values, quietly
from proofcheck.numerics.worlds import Population, Samples, paired_clouds

_SPACING = 1e-5  # of finite differences


def on_diagonal(setting: Setting, points: Array, only_random: bool = False) -> Means:
    """The mean loss of each model under its own distribution, and its gradient with that distribution held fixed."""
    means = Means.zero(*points.shape)
    others = zip(setting.other, setting.blended, strict=True)
    for term in setting.quadratic + [blend if setting.integral(term).moves else term for term, blend in others]:
        if only_random and not term.random:
            continue
        try:
            means.add(term, setting.model, paired_clouds(setting, term, points, points, STEP_WIDTH), hessian=False)
        except TooManyPoints:
            for row, point in enumerate(points):
                clouds = Population(setting, point[None], np.ones(1)).clouds(term, point[None], STEP_WIDTH)
                means.row(row).add(term, setting.model, clouds, hessian=False)
    return means.denoised()


class Risk:
    """The performative risk as an objective. Terms that hold data are differentiated by finite differences."""

    is_convex = is_strictly_convex = has_steps = is_smeared = is_cheap = False

    def __init__(self, setting: Setting) -> None:
        self.setting, self.has_kinks = setting, any(not term.random for term in setting.kinked)
        self._known: tuple[Array, Array] | None = None  # the last point at which the Hessian was taken, and it

    def at(self, points: Array, width: float | None = None, hessian: bool = False) -> Means:
        setting, means = self.setting, self._of_data(points)
        if hessian:
            means.hessian = self._curvature(points[0], means.gradient[0]).copy()
        for term in setting.quadratic + (setting.rounded if width else setting.other):
            if not term.random:
                means.add(term, setting.model, Samples(setting, []).clouds(term, points, width or 0.0), hessian)
        return means

    def _of_data(self, points: Array) -> Means:
        count, dimension = points.shape
        spacing = _SPACING * np.maximum(1, np.abs(points))
        offsets = spacing[:, :, None, None] * np.array([[-1], [1]]) * np.eye(dimension)[:, None, :]
        stencils = (points[:, None, None, :] + offsets).reshape(-1, dimension)
        found = on_diagonal(self.setting, np.vstack([points, stencils]), only_random=True)
        value, size, around = found.value[:count], found.size[:count], found.value[count:].reshape(count, dimension, 2)
        behind, ahead = (value[:, None] - around[..., 0]) / spacing, (around[..., 1] - value[:, None]) / spacing
        gradient = np.where(np.isnan(behind + ahead), np.fmax(behind, ahead), (behind + ahead) / 2)
        gradient[np.abs(gradient) * spacing < 1e-15 * size[:, None]] = 0
        return Means(value, size, gradient, np.abs(gradient) + size[:, None], np.zeros((dimension, dimension)))

    def _curvature(self, point: Array, gradient: Array) -> Array:
        shift = 100 * _SPACING * scale_of(point)
        if self._known is None or np.abs(self._known[0] - point).max() > 30 * shift:
            rows = (self._of_data(point + shift * np.eye(len(point))).gradient - gradient) / shift
            self._known = point, (rows + rows.T) / 2
        return self._known[1]

    def landmarks(self, near: Array, grid: Array) -> Array:
        return np.empty(0)


def any_model(retrainer: Retrainer) -> Point:
    """The start, or else some model in the domain."""
    if retrainer.start:
        return retrainer.start
    domain = retrainer.setting.domain
    if len(domain.model) == 1:
        low, high = domain.intervals[-1].low, domain.intervals[-1].high
        tries = np.array([[low + 0.9 * (high - low)], [max(low, 0) + 2], [high - 1]])
    else:
        ones = np.ones(len(domain.model))
        tries = np.vstack([ones, *(scattered(piece, 0 * ones, 400) for piece in domain.pieces)])
    for point in tries:
        if np.isfinite(point).all() and point in domain:
            return tuple(point.tolist())
    return retrainer.first_model()


@quietly
def optima(problem: Problem, values: Values = None) -> tuple[Point, ...]:
    """The models of least performative risk; none if it keeps falling."""
    retrainer = Retrainer(problem, values)
    found = minimise(Risk(retrainer.setting), retrainer.setting, np.array(any_model(retrainer)))
    return tuple(sorted(_sharpened(retrainer.setting, np.array(point)) for point in found.rivals))


def _sharpened(setting: Setting, point: Array) -> Point:
    """Finite differences blur a kink over their spacing. Values alone find it, one coordinate at a time."""
    for axis in np.eye(len(point)):
        for reach in 10.0 ** -np.arange(4, 13):
            tries = point + np.linspace(-1, 1, 21)[:, None] * axis * reach * scale_of(point)
            means = on_diagonal(setting, tries)
            values = np.where([row in setting.domain for row in tries], np.nan_to_num(means.value, nan=inf), inf)
            if values[[9, 11]].min() - values[10] > 0 and values[[9, 11]].max() - values[10] < 1e-9 * means.size[10]:
                break  # a smooth minimum
            point = tries[values.argmin()] if values.min() < values[10] - 1e-14 * means.size[10] else point
    return tuple(0.0 if abs(x) < 1e-12 else tidy(x, 1e-10) for x in point.tolist())


@quietly
def stable_points(problem: Problem, values: Values = None) -> tuple[Point, ...]:
    return find_stable_points(Retrainer(problem, values))


@quietly
def find_stable_points(retrainer: Retrainer) -> tuple[Point, ...]:
    """Models that minimise the mean loss on their own distribution, each confirmed by retraining there."""
    setting = retrainer.setting
    found = []
    for guess in distinct(list(_guesses_on_line(setting) if len(setting.model) == 1 else _guesses(retrainer))):
        with suppress(InputError, Overflow):  # the problem may be undefined far from the orbit
            image = guess in setting.domain and minimise(retrainer.mean_loss(guess), setting, guess).point
            if image and np.abs(image - guess).max() <= 1e-7 * scale_of(guess):
                found.append(tuple(guess.tolist()))
    return tuple(sorted(found))


def _guesses_on_line(setting: Setting) -> Iterator[Array]:
    def slope(x: float) -> float:
        return float(np.nan_to_num(on_diagonal(setting, np.array([[x]])).gradient[0, 0], nan=inf))

    for interval in setting.domain.intervals:
        places = spread(interval.low, interval.high, 257)
        places = places[np.abs(places) < 1e9]
        slopes = on_diagonal(setting, places[:, None]).gradient[:, 0]
        level = places[slopes == 0]
        yield from level[np.argsort(np.abs(level))[:16], None]
        for i in np.flatnonzero(slopes[:-1] * slopes[1:] < 0)[:64]:
            root = crossing(slope, *map(float, (places[i], slopes[i], places[i + 1], slopes[i + 1])))
            yield np.array([tidy(root, 1e-13)])
        yield from (np.array([end]) for end in (interval.low, interval.high) if isfinite(end))


def _image(retrainer: Retrainer, point: Array) -> Array:
    with suppress(InputError):
        return np.array(retrainer.update(point).point or point * nan)
    return point * nan


def _jacobian(retrainer: Retrainer, point: Array) -> Array:
    """Of the update, by differences towards the inside of the domain."""
    image, columns = _image(retrainer, point), []
    for shift in 1e-6 * scale_of(point) * np.eye(len(point)):
        sign = 1 if point + shift in retrainer.setting.domain else -1
        columns.append(sign * (_image(retrainer, point + sign * shift) - image) / shift.max())
    return np.array(columns).T


def _stationary(setting: Setting, point: Array) -> Array:
    """Where a model's gradient on its own data vanishes. G may be a tie there, which hides it from `_guesses`."""
    for _ in range(12):
        spacing = 1e-6 * scale_of(point)
        gradient, *shifted = on_diagonal(setting, np.vstack([point, point + spacing * np.eye(len(point))])).gradient
        if not gradient.any() or not np.isfinite(shifted).all():
            break
        point = point - np.linalg.lstsq((shifted - gradient).T / spacing, gradient, rcond=1e-9)[0]
    return point


def _guesses(retrainer: Retrainer) -> Iterator[Array]:
    """Newton's method on G(θ) = θ, which finds repelling points too."""
    first = np.array(any_model(retrainer))
    others = [scattered(piece, first, 3)[:7] for piece in retrainer.setting.domain.pieces[:4]]
    is_cheap = not retrainer.setting.other and len(first) <= 4
    yield _stationary(retrainer.setting, first)
    for point in np.vstack([first, *others])[: 30 if is_cheap else 2]:
        for _ in range(20):
            image = _image(retrainer, point)
            residual = np.abs(image - point).max()
            if not residual > 1e-10 * scale_of(point):
                break
            slopes = np.nan_to_num(_jacobian(retrainer, point)) - np.eye(len(point))
            jumped = point + np.linalg.lstsq(slopes, point - image, rcond=1e-9)[0]
            point = jumped if np.abs(_image(retrainer, jumped) - jumped).max() < residual else image
        if residual <= 1e-10 * scale_of(point):
            yield image


@quietly
def slope_at(problem: Problem, point: Sequence[float], values: Values = None) -> float:
    """The spectral radius of the update's derivative: under 1 at an attracting point. NaN where there is no update."""
    jacobian = _jacobian(Retrainer(problem, values), np.array(point, dtype=float))
    return float(np.abs(np.linalg.eigvals(jacobian)).max()) if np.isfinite(jacobian).all() else nan
