"""The local minima of a function of several variables on one piece of a domain.

Newton's method keeps to the piece's box. Kinks are rounded off and other constraints become a penalty, both over a
width that shrinks in stages. The minimiser moves in proportion to the width, which predicts each stage and the limit.
"""

from itertools import product
from math import inf

import numpy as np

from proofcheck.language.tree import Name
from proofcheck.numerics.candidates import Candidate, distinct, scale_of
from proofcheck.numerics.domain import Piece
from proofcheck.numerics.objective import Means, Objective
from proofcheck.numerics.program import Array, Derivatives, evaluate
from proofcheck.numerics.roots import crossing, tidy
from proofcheck.numerics.smoothing import WIDTH

_WIDTHS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10)
_MOST_STARTS = 8


class _RunsAway(Exception):
    """The function keeps falling as the point goes off to infinity."""


def scattered(piece: Piece, centre: Array, count: int) -> Array:
    """Seeded points of the box: its corners if they are few, and others at every distance from the centre."""
    generator = np.random.default_rng(0)
    sizes = 10 ** generator.uniform(-0.7, 1.5, (count, 1))
    around = centre * generator.integers(0, 2, (count, 1)) + sizes * generator.standard_normal((count, len(centre)))
    across = piece.low + (piece.high - piece.low) * generator.random(around.shape)
    points = np.where(np.isfinite(across), across, around)
    if np.isfinite(across).all() and len(centre) <= 10:
        points = np.vstack([points, list(product(*zip(piece.low, piece.high, strict=True)))])
    return np.clip(points, piece.low, piece.high)


class Descent:
    def __init__(self, objective: Objective, piece: Piece, model: tuple[Name, ...]) -> None:
        self.objective, self.piece, self.model = objective, piece, model
        self.width, self.stiffness, self.tilt = 1.0, 1.0, np.zeros(len(model))
        self.lowest = inf
        self.is_staged = objective.has_kinks or piece.penalty is not None

    def minima(self, current: Array) -> list[Candidate]:
        start = self._clipped(current)
        found = self._from(start)
        if found and self.objective.is_convex and self.piece.is_convex:
            return found
        points = scattered(self.piece, start, 1500 if self.objective.is_cheap else min(48 * len(start), 400))
        if found and self.piece.penalty and self.piece.is_convex:
            points = self._pulled_in(points, start)
        means = self.objective.at(points)
        order = np.lexsort((np.nan_to_num(means.value, nan=inf), self._violation(points)))
        is_open = np.isfinite(means.value)
        for _ in range(_MOST_STARTS):
            for candidate in found[-1:] if self.piece.is_convex else ():
                # A point whose tangent plane passes under a known minimum would most likely lead back to it.
                below = means.value + (means.gradient * (candidate.point - points)).sum(axis=1)
                slack = 1e-9 * (means.size + candidate.size)
                is_open &= (below > candidate.value + slack) | (means.value < candidate.value - slack)
            if not is_open.any():
                break
            chosen = points[order[is_open[order]][0]]
            distances = np.linalg.norm(points - chosen, axis=1)
            is_open &= distances > np.quantile(distances, 0.06)
            found += self._from(chosen)
        return found

    def _pulled_in(self, points: Array, anchor: Array) -> Array:
        """Points outside the constraints, moved towards the anchor as far as the boundary, where minima often lie."""
        inside, outside = np.zeros((len(points), 1)), np.ones((len(points), 1))
        for _ in range(30):
            middle = (inside + outside) / 2
            fits = self._violation(anchor + middle * (points - anchor))[:, None] == 0
            inside, outside = np.where(fits, middle, inside), np.where(fits, outside, middle)
        return np.where(inside > 1e-6, anchor + inside * (points - anchor), points)

    def _clipped(self, point: Array) -> Array:
        return np.clip(point, self.piece.low, self.piece.high)

    def _violation(self, points: Array) -> Array:
        columns = dict(zip(self.model, points.T, strict=True)) | {WIDTH: 1e-12}
        return np.zeros(len(points)) + (np.sqrt(evaluate(self.piece.penalty, columns)) if self.piece.penalty else 0)

    def _at(self, x: Array, hessian: bool = False) -> Means:
        means = self.objective.at(x[None], self.width, hessian)
        means.value += self.tilt @ x
        means.gradient += self.tilt
        if self.piece.penalty:
            columns = dict(zip(self.model, x, strict=True)) | {WIDTH: np.float64(self.width)}
            penalty, weight = Derivatives(self.piece.penalty, self.model, columns), self.stiffness / self.width
            means.value += weight * penalty.value
            means.gradient += weight * np.array(penalty.gradient)
            if hessian and penalty.value:
                means.hessian += penalty.hessian(np.array([weight]))
        return means

    def _from(self, start: Array) -> list[Candidate]:
        first = self.objective.at(start[None], _WIDTHS[0], hessian=self.piece.penalty is not None)
        if not np.isfinite(first.value[0] + first.gradient.sum()):
            return []
        self.stiffness = float(first.steepness.max() + np.abs(first.hessian).max()) or 1.0
        try:
            last, limit = self._follow_widths(start)
        except _RunsAway:
            return [Candidate(start, -inf, 0.0, is_attained=False)]
        if self._violation(limit[None])[0] > 1e-7 * scale_of(limit):
            return []
        exact = self.objective.at(limit[None])
        size = exact.size[0] + exact.steepness[0] @ np.abs(limit)
        is_sole = self.objective.is_strictly_convex and self.piece.is_convex
        is_flat = not is_sole and exact.value[0] < self.lowest - 1e-12 * size and self._is_flat(last)
        self.lowest = min(self.lowest, exact.value[0])
        fades = is_flat and not self.is_staged and self._fades(limit)
        return [Candidate(limit, exact.value[0], size * (100 if self.is_staged else 1), not fades, is_flat)]

    def _follow_widths(self, x: Array) -> tuple[Array, Array]:
        """The minimiser at the last width, and at width zero."""
        drift, before = np.zeros_like(x), None  # of the minimiser, for each unit of width
        is_gentle = self.objective.is_smeared and not self.objective.has_steps and self.piece.penalty is None
        for share in _WIDTHS[-1:] if not self.is_staged else _WIDTHS[-3:] if is_gentle else _WIDTHS:
            self.width = share * scale_of(x)
            guess = self._clipped(x + drift * (self.width - before)) if before else x
            try:
                is_better = guess is x or self._at(guess).value[0] <= self._at(x).value[0]
                moved = self._newton(guess if is_better else x, self.width * 1e-4)
            except _RunsAway:
                if self.piece.penalty is None or share == _WIDTHS[-1]:
                    raise
                continue  # the penalty was still too soft
            if before and before != self.width:
                drift = (moved - x) / (self.width - before)
            x, was_staged, before = moved, before is not None, self.width
            if share < 1e-3 and was_staged and np.abs(drift).max() * self.width < 1e-13 * scale_of(x):
                break
        limit = x - drift * self.width
        limit[np.abs(limit) < 1e-11 * self.is_staged] = 0
        return x, self._clipped(np.array([tidy(value, 1e-13) for value in limit]))

    def _newton(self, x: Array, tolerance: float, steps: int = 200) -> Array:
        reach, least, stalls = 1e12 * scale_of(x), inf, 0  # stalls: steps since the value last fell
        for _ in range(steps + steps * len(x) // 10):
            here = self._at(x, hessian=True)
            direction, is_newton = self._direction(x, here)
            length = np.abs(direction).max()
            if not here.gradient[0] @ direction < 0:
                break
            if is_newton and length < max(tolerance, 1e-9 * scale_of(x) * (not self.is_staged)):
                return self._clipped(x + direction)
            stalls = stalls + 1 if here.value[0] > least - 1e-13 * here.size[0] else 0
            least = min(least, here.value[0])
            before, x = x, self._along(x, direction, here, reach)
            is_stuck = stalls > 4 + len(x) or np.abs(x - before).max() <= 1e-15 * scale_of(x)
            if is_stuck and self._at_bounds(x) == self._at_bounds(before):
                break
        return x

    def _at_bounds(self, x: Array) -> int:
        return int(np.count_nonzero((x == self.piece.low) | (x == self.piece.high)))

    def _direction(self, x: Array, here: Means) -> tuple[Array, bool]:
        """A way down that stays in the box, and whether it is Newton's step."""
        direction, is_newton = -here.gradient[0], False
        is_free = np.ones(len(x), dtype=bool)
        for attempt in range(len(x) + 2):
            blocked = ((x <= self.piece.low) & (direction < 0)) | ((x >= self.piece.high) & (direction > 0))
            if attempt and not blocked.any():
                break
            is_free &= ~blocked
            direction = np.zeros(len(x))
            if is_free.any():
                hessian = np.nan_to_num(here.hessian[np.ix_(is_free, is_free)], posinf=0.0, neginf=0.0)
                direction[is_free], is_newton = _solve(hessian, here.gradient[0, is_free], here.steepness[0, is_free])
        return direction * (1 if is_newton else scale_of(x)), is_newton

    def _along(self, x: Array, direction: Array, here: Means, reach: float) -> Array:
        """Go until the slope has mostly gone, or the box ends."""
        bounds = np.where(direction > 0, self.piece.high, self.piece.low)
        room = np.where(direction != 0, (bounds - x) / direction, inf)
        first_slope = float(here.gradient[0] @ direction)

        def point(t: float) -> Array:
            return np.where(room <= t, bounds, x + t * direction)

        def slope(t: float) -> float:
            there = self._at(point(t))
            is_lower = there.value[0] <= here.value[0] + 1e-10 * (here.size[0] + abs(here.value[0]))
            found = float(there.gradient[0] @ direction)
            return found if found > -first_slope or (is_lower and found == found) else inf

        near, near_slope, far, small = 0.0, first_slope, min(1.0, float(room.min())), -0.1 * first_slope
        while (far_slope := slope(far)) < -small and far < room.min():
            if np.abs(point(far)).max() > reach:
                raise _RunsAway
            near, near_slope, far = far, far_slope, min(4 * far, float(room.min()))
        return point(far if far_slope <= small else crossing(slope, near, near_slope, far, far_slope, small))

    def _is_flat(self, x: Array) -> bool:
        """Whether a slight tilt slides the minimiser far at no cost."""
        here = self._at(x, hessian=True)
        strength = 1e-6 * (float(here.steepness.max()) or 1e-6)
        least, most = np.linalg.eigvalsh(np.nan_to_num(here.hessian))[[0, -1]] * scale_of(x) / strength
        if least > 1e3 and (not self.is_staged or most < 1e10):  # curved every way, and not by a kink or a wall
            return False
        push = strength * np.cos(np.arange(1.0, len(x) + 1) ** 2)
        for tilt in (push, -push):
            self.tilt = tilt
            try:
                moved = self._newton(x, 1e-9, steps=20)
            except _RunsAway:
                return True
            finally:
                self.tilt = np.zeros(len(x))
            cost = self._at(moved).value[0] - here.value[0]
            if len(distinct([x, moved], 1e-4)) == 2 and cost <= 1e-2 * abs(tilt @ (moved - x)):
                return True
        return False

    def _fades(self, x: Array) -> bool:
        """Whether level ground is a slope too slight to see. A smooth loss is level all along a line, or nowhere."""
        curvatures = np.linalg.eigvalsh(np.nan_to_num(self._at(self._clipped(0 * x), hessian=True).hessian))
        is_bounded = np.isfinite(self.piece.high - self.piece.low).all()
        return bool(not is_bounded and np.abs(x).max() > 5 and curvatures[0] > 1e-9 * curvatures[-1] > 0)


def _solve(hessian: Array, gradient: Array, steepness: Array) -> tuple[Array, bool]:
    """Newton's step with every curvature taken as positive, or a unit step where there is slope and no curvature."""
    scales = np.sqrt(np.abs(np.diag(hessian)))
    scales[scales <= 1e-10 * scales.max()] = scales.max() or 1.0
    curvatures, axes = np.linalg.eigh(hessian / np.outer(scales, scales))
    slopes = axes.T @ (gradient / scales)
    is_straight = np.abs(curvatures) <= 1e-14 * np.abs(curvatures).max()
    noise = 1e-12 * (np.abs(axes.T) @ ((steepness + np.abs(gradient)) / scales))
    if np.any(is_straight & (np.abs(slopes) > noise)):
        step = -(axes @ (slopes * is_straight)) / scales
        return step / np.abs(step).max(), False
    return -(axes @ np.where(is_straight, 0.0, slopes / np.abs(curvatures))) / scales, True
