"""Where a function changes sign. It need not be continuous there."""

from collections.abc import Callable, Iterable
from math import isfinite
from typing import Any

import numpy as np

from proofcheck.numerics.program import Array

EPSILON = float(np.finfo(float).eps)
Curve = Callable[[Any, Array], Array]  # the values in the given rows at the given places


def crossing(f: Callable[[float], float], a: float, fa: float, b: float, fb: float, small: float = 0.0) -> float:
    """Chandrupatla's method, to the last bit or until |f| ≤ small. Values may be infinite."""
    floor, share = 1e-3 * EPSILON * min(1.0, abs(b - a)) + 1e-305, 0.5
    if isfinite(fa - fb):
        share = fa / (fa - fb)
    while True:
        tolerance = EPSILON * max(abs(a), abs(b)) + floor
        if abs(b - a) <= 2 * tolerance:
            return 0.0 if a * b == 0 and isfinite(fa + fb) else a if abs(fa) <= abs(fb) else b
        margin = tolerance / abs(b - a)
        x = a + min(max(share, margin), 1 - margin) * (b - a)
        if abs(fx := f(x)) <= small:
            return x
        if (fx > 0) == (fa > 0):
            c, fc = a, fa
        else:
            c, fc, b, fb = b, fb, a, fa
        a, fa, share = x, fx, 0.5
        if isfinite(fa + fb + fc) and fc != fa:
            position, height = (a - b) / (c - b), (fa - fb) / (fc - fb)
            if height * height < position and (1 - height) * (1 - height) < 1 - position:
                share = fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)


def crossings(curves: Iterable[tuple[Curve, bool]], grid: Array, count: int) -> Array:
    """The sign changes of `count` rows of curves, each marked straight or not. Rows are padded with the grid's end."""
    rows, found = np.arange(count)[:, None], np.empty((count, 0))
    for curve, is_straight in curves:
        if is_straight:
            at_zero, at_one = np.broadcast_to(curve(rows, np.array([[0.0, 1.0]])), (count, 2)).T
            roots = (at_zero / (at_zero - at_one))[:, None]
            roots = roots - curve(rows, roots) / (at_one - at_zero)[:, None]  # mends what the subtraction lost
        else:
            places = np.sort(np.hstack([np.broadcast_to(grid, (count, len(grid))), found]))
            roots = _bracketed(curve, places, np.broadcast_to(curve(rows, places), places.shape))
        inside = (roots > grid[0]) & (roots < grid[-1])
        found = np.hstack([found, np.where(inside, roots, grid[-1])[:, inside.any(axis=0)]])
    return found


def _bracketed(curve: Curve, places: Array, values: Array) -> Array:
    """False position in every bracket at once, with a bisection every third step."""
    signs = np.sign(values)
    changes = (signs[:, :-1] != signs[:, 1:]) & ~np.isnan(signs[:, :-1] + signs[:, 1:])
    rows, cells = np.nonzero(changes)
    a, b, fa, fb = places[rows, cells], places[rows, cells + 1], values[rows, cells], values[rows, cells + 1]
    b, fb = np.where(fa == 0, a, b), np.where(fa == 0, 0.0, fb)
    for step in range(200):
        done = (fb == 0) | (np.abs(b - a) <= 4 * EPSILON * np.abs(b) + 1e-18)
        if done.all():
            break
        nudge = 2 * EPSILON * np.abs(b)
        x = b + np.sign(a - b) * np.maximum(np.abs(fb / (fb - fa) * (a - b)), nudge)
        x = np.where(done, b, np.where(np.isfinite(x) & (step % 3 < 2), x, (a + b) / 2))
        fx = np.broadcast_to(curve(rows, x), x.shape)
        crossed = (fx > 0) != (fb > 0)
        a, fa, b, fb = np.where(crossed, b, a), np.where(crossed, fb, fa), x, fx
    roots = np.full((len(places), changes.sum(axis=1).max(initial=0)), np.nan)
    roots[rows, changes.cumsum(axis=1)[rows, cells] - 1] = b
    return roots


def tidy(x: float, within: float = 4 * EPSILON) -> float:
    """A short decimal, if x is one up to rounding, so that a model meant to sit on a threshold does."""
    short = float(f"{x:.9g}")
    return short + 0.0 if abs(short - x) <= within * abs(x) else float(x)


def spread(low: float, high: float, count: int) -> Array:
    """Places across an interval, ends included. Where it is unbounded they cover every size up to 10¹²."""
    if isfinite(high - low) and high - low <= 100:
        return np.linspace(low, high, count)
    sizes = np.concatenate([np.linspace(0, 5, count // 3), np.geomspace(5, 1e3, count // 5), 10.0 ** np.arange(4, 13)])
    ends = [end for end in (low, high) if isfinite(end)]
    around = [centre + sign * sizes for centre in (0.0, *ends) for sign in (1, -1)]
    across = np.linspace(low, high, count) if len(ends) == 2 else np.empty(0)
    places = np.unique(np.concatenate([*around, across]))
    return places[(low <= places) & (places <= high)]
