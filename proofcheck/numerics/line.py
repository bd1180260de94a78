"""The local minima of a function on an interval. They are found from the sign of the slope, to the last bit."""

from math import copysign, inf, isfinite, isnan, nan

import numpy as np

from proofcheck.numerics.candidates import APART, Candidate, scale_of
from proofcheck.numerics.domain import Interval
from proofcheck.numerics.objective import Objective
from proofcheck.numerics.program import Array
from proofcheck.numerics.roots import crossing, spread, tidy

_GRID = 129
_MOST_BRACKETS = 12
_MOST_LANDMARKS = 200


class Line:
    def __init__(self, objective: Objective, interval: Interval) -> None:
        self.objective, self.low, self.high = objective, interval.low, interval.high

    def minima(self, current: float) -> list[Candidate]:
        start = self._clipped(current)
        if self.objective.is_convex and not isnan(slope := self._slope(start)):
            return [self._convex_minimum(start, slope)]
        return self._scanned_minima(start)

    def _clipped(self, x: float) -> float:
        return min(max(x, self.low), self.high)

    def _slope(self, x: float) -> float:
        means = self.objective.at(np.array([[x]]))
        return nan if isnan(means.value[0]) and isfinite(x * x) else float(means.gradient[0, 0])

    def _candidate(self, x: float, is_attained: bool = True, is_flat: bool = False) -> Candidate:
        means = self.objective.at(np.array([[x]]))
        size = means.size[0] + means.steepness[0, 0] * abs(x)
        is_attained &= means.value[0] > -inf or not isfinite(x * x)
        return Candidate(np.array([x]), means.value[0], size if isfinite(size) else 0.0, is_attained, is_flat)

    def _root(self, a: float, slope_a: float, b: float, slope_b: float) -> float:
        """Where the slope changes sign. Going from a, a place where the function is undefined counts as too far."""
        beyond = -copysign(inf, slope_a)

        def slope(x: float) -> float:
            return beyond if isnan(value := self._slope(x)) else value

        return self._clipped(tidy(crossing(slope, a, slope_a, b, beyond if isnan(slope_b) else slope_b), 1e-14))

    def _convex_minimum(self, x: float, slope: float) -> Candidate:
        stride, reach = scale_of(x) / 2, min(1e30 * scale_of(x), 1e307)
        while slope and (ahead := self._clipped(x - copysign(stride, slope))) != x:
            if abs(ahead) > reach:
                return self._candidate(x, is_attained=False)
            slope_ahead = self._slope(ahead)
            if isnan(slope_ahead) or (slope_ahead and (slope_ahead > 0) != (slope > 0)):
                x = self._root(x, slope, ahead, slope_ahead)
                break
            x, slope, stride = ahead, slope_ahead, 4 * stride
        return self._candidate(x) if self.objective.is_strictly_convex else self._among_equals(x)

    def _among_equals(self, x: float) -> Candidate:
        """Look for level ground beside a minimum. Without kinks, ground level on one side only is a fading slope."""
        probe = scale_of(x) * (APART if self.objective.has_kinks else 2)
        sides = [side for side in (self._clipped(x - probe), self._clipped(x + probe)) if side != x]
        level = [side for side in sides if self._slope(side) == 0]
        if self.objective.has_kinks or len(level) in (0, len(sides)):
            return self._candidate(x, is_flat=bool(level))
        end = self.high if level[0] > x else self.low
        return self._candidate(end if isfinite(end) else level[0], is_attained=isfinite(end))

    def _scanned_minima(self, start: float) -> list[Candidate]:
        objective, grid = self.objective, spread(self.low, self.high, _GRID)
        if abs(start) > 100:
            wider = abs(start) * spread(-inf, inf, _GRID // 2)
            grid = np.union1d(grid, wider[np.isfinite(wider) & (self.low <= wider) & (wider <= self.high)])
        marks = self._promising(objective.landmarks(np.array([start]), grid)) if len(grid) > 1 else np.empty(0)
        marks = np.array([tidy(mark) for mark in marks])
        beside = np.concatenate([marks + side * 1e-14 * np.maximum(1, np.abs(marks)) for side in (-1, 1)])
        places = np.unique(np.concatenate([grid, marks, (marks[1:] + marks[:-1]) / 2, beside, [start]]))
        places = places[(self.low <= places) & (places <= self.high)]
        means = objective.at(places[:, None])
        values, slopes = means.value, np.where(np.isnan(means.value), nan, means.gradient[:, 0])
        sizes = np.nan_to_num(means.size + means.steepness[:, 0] * np.abs(places), posinf=0.0)

        left, right = slopes[:-1], slopes[1:]
        cells = np.flatnonzero(((left < 0) & ~(right <= 0)) | ((right > 0) & np.isnan(left)))
        lowest = cells[np.argsort(np.fmin(values[cells], values[cells + 1]))[:_MOST_BRACKETS]]
        found = []
        for a, b in ((i, i + 1) if slopes[i] < 0 else (i + 1, i) for i in lowest):
            x = self._root(*map(float, (places[a], slopes[a], places[b], slopes[b])))
            is_beside_step = objective.has_steps and np.abs(marks - x).min(initial=inf) < 1e-12 * scale_of(x)
            found += [] if is_beside_step else [self._candidate(x)]

        is_level = slopes == 0
        has_level_neighbour = np.append(is_level[1:], False) | np.append(False, is_level[:-1])
        fades = not objective.has_kinks and not is_level.all()
        kept = is_level & ~(fades & has_level_neighbour) | (objective.has_steps & np.isin(places, marks))
        attained = kept.copy()
        kept |= objective.has_steps & np.isin(places, beside)
        for index, end, inward in ((0, self.low, 1), (-1, self.high, -1)):
            if objective.has_steps or not inward * slopes[index] < 0:
                kept[index], attained[index] = True, attained[index] or isfinite(end)
        attained &= (values > -inf) & ~np.isin(places, beside)
        rows = np.flatnonzero(kept & (values < inf))
        return found + [Candidate(places[i : i + 1], values[i], sizes[i], bool(attained[i])) for i in rows]

    def _promising(self, marks: Array) -> Array:
        """All the marks if they are few. Otherwise zoom in on the stretch where the function is lowest."""
        while len(marks) > _MOST_LANDMARKS:
            tried = np.linspace(0, len(marks) - 1, _MOST_LANDMARKS // 2).astype(int)
            best = int(np.argmin(np.nan_to_num(self.objective.at(marks[tried, None]).value, nan=inf)))
            marks = marks[tried[max(best - 12, 0)] : tried[min(best + 12, len(tried) - 1)] + 1]
        return marks
