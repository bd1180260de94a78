"""Semidefinite programs in floating point, by a self-dual interior-point method with Nesterov–Todd scaling.

Rounding to exact answers needs what a library solver does not give: the iterates along the way, which show what
tends to zero, and about thirteen digits on degenerate problems, which takes a QR factorisation in the last steps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

Array = NDArray[Any]
_MOST_STEPS = 80
_BOLDNESS = 0.98  # the share of the way to the boundary that a step goes
_NORMAL_EQUATIONS_ABOVE = 1e-6  # of mu: they square the condition number, but cost a third


@dataclass(frozen=True)
class Iterate:
    """X = factor·factorᵀ, its slacks s, and the multipliers of the slacks and of the equations.

    Divided by `tau` they approach an optimum. If `tau` tends to 0, there is none.
    """

    factor: Array
    slacks: Array
    slack_multipliers: Array
    multipliers: Array
    tau: float
    mu: float  # the mean product of a variable and its multiplier


def central_path(matrices: Array, vectors: Array, sides: Array, slacks: Array) -> Iterator[Iterate]:
    """Minimise ⟨matrices[-1], X⟩ + vectors[-1]·s over X ⪰ 0 and s ≥ 0, where the rows before equal `sides`.

    The equations must be independent. The iterates start at the identity and `slacks`, and end when rounding errors
    stop the progress.
    """
    n, m = matrices.shape[1], vectors.shape[1]
    packing = _packing(n)
    size = len(packing.weights)
    basis, stretch = np.eye(n), slacks  # they map `point` to X and s, and the multipliers to `point`
    point, y, tau, kappa, mu = np.ones(n + m), np.zeros(len(sides)), 1.0, 1.0, 1.0
    data, diagonal = np.empty((len(vectors), size + m)), np.concatenate([packing.diagonal, np.arange(size, size + m)])
    for _ in range(_MOST_STEPS):
        try:
            with np.errstate(all="raise", under="ignore"):
                scaled = (basis.T @ matrices @ basis).reshape(len(data), n * n)
                np.multiply(scaled.take(packing.upper, axis=1), packing.weights, out=data[:, :size])
                np.multiply(vectors, stretch, out=data[:, size:])
                length, after, dy, dtau, dkappa = _step(data, sides, point, diagonal, y, tau, kappa, mu, packing)
                x, z = packing.unpacked(after)
                root, failed = lapack.dpotrf(x, lower=1)
                squares, rotation, _ = lapack.dsyevd(root.T @ z @ root) if n else (x.ravel(), x, 0)
                s, t = after[:, size:]
                basis, stretch = basis @ (root @ rotation / squares**0.25), stretch * np.sqrt(s / t)
                point = np.sqrt(np.concatenate([squares, s * t]))
        except ArithmeticError:
            return
        if failed or not np.isfinite(point).all():
            return
        y, tau, kappa = y + length * dy, tau + length * dtau, kappa + length * dkappa
        mu = (float(point @ point) + tau * kappa) / (n + m + 1)
        yield Iterate(basis * np.sqrt(point[:n]), stretch * point[n:], point[n:] / stretch, y, tau, mu)
        if not length > 0.01 or mu < 1e-16 * max(tau, kappa) ** 2:
            return


class _Packing:
    """A symmetric matrix as a vector of the same length."""

    def __init__(self, n: int) -> None:
        rows, columns = np.triu_indices(n)
        self.n, self.upper, self.weights = n, rows * n + columns, np.where(rows == columns, 1.0, np.sqrt(2))
        self.position = np.zeros((n, n), int)
        self.position[rows, columns] = self.position[columns, rows] = np.arange(len(rows))
        self.diagonal, self.unweights = self.position.diagonal(), 1 / self.weights[self.position]

    def unpacked(self, packed: Array) -> Array:
        return np.asarray(packed.take(self.position, axis=-1) * self.unweights)


_packing = cache(_Packing)


def _step(
    data: Array,
    sides: Array,
    point: Array,
    diagonal: Array,
    y: Array,
    tau: float,
    kappa: float,
    mu: float,
    packing: _Packing,
) -> tuple[float, Array, Array, float, float]:
    """Mehrotra's predictor and corrector, in the coordinates in which both X and its multiplier are `point`.

    Returns the length of the step, the new variables and multipliers, and the changes of y, tau and kappa.
    """
    n, size, equations = packing.n, len(packing.weights), data[:-1]
    eigenvalues, slacks = point[:n], point[n:]
    here = np.zeros(data.shape[1])
    here[diagonal] = point
    cost = data[-1] - y @ equations / tau  # the same on the feasible set, and far smaller
    primal, dual, gap = sides * tau - equations @ here, cost * tau - here, kappa + float(cost @ here)
    project = _projection(equations, mu > _NORMAL_EQUATIONS_ABOVE)
    x_per_tau, y_per_tau = project(-cost, sides)
    slope = float(sides @ y_per_tau - cost @ x_per_tau) + kappa / tau
    roots = np.sqrt(eigenvalues[:, None] * eigenvalues)

    def direction(share: float, target: Array, tau_target: float) -> tuple[Array, Array, float, float]:
        dx, dy = project(target - share * dual, share * primal)
        dtau = (share * gap + tau_target / tau + float(cost @ dx - sides @ dy)) / slope
        return dx + dtau * x_per_tau, dy, dtau, (tau_target - kappa * dtau) / tau

    def rates(change: Array) -> list[float]:
        """Relative to `point`, in each eigendirection."""
        spectrum = lapack.dsyev(packing.unpacked(change) / roots, compute_v=0)[0].tolist() if n else []
        return [*spectrum, *(change[size:] / slacks).tolist()]

    dx, _, dtau, dkappa = direction(1.0, -here, -tau * kappa)
    dz, falls = -here - dx, [*rates(dx), dtau / tau]  # the multipliers' rates are -1 minus these
    centring = max((1 - 1 / max(-min(falls), 1 + max(falls), 1.0)) ** 3, 1e-4)
    mixed = packing.unpacked(dx) @ packing.unpacked(dz)
    second_order = ((mixed + mixed.T) / (eigenvalues[:, None] + eigenvalues)).take(packing.upper) * packing.weights
    target = -here - np.concatenate([second_order, dx[size:] * dz[size:] / slacks])
    target[diagonal] += centring * mu / point
    dx, dy, dtau, dkappa = direction(1 - centring, target, centring * mu - tau * kappa - dtau * dkappa)
    dz = target - dx
    length = _BOLDNESS / -min(*rates(dx), *rates(dz), dtau / tau, dkappa / kappa, -_BOLDNESS)
    return length, here + length * np.array([dx, dz]), dy + dtau * (y_per_tau + y / tau), dtau, dkappa


def _projection(equations: Array, roughly: bool) -> Callable[[Array, Array], tuple[Array, Array]]:
    """For a start and sides, the nearest x = start + y·equations that meets the equations, and y."""
    if roughly:
        root, failed = lapack.dpotrf(equations @ equations.T)
        if not failed:

            def by_normal_equations(start: Array, sides: Array) -> tuple[Array, Array]:
                y = lapack.dpotrs(root, sides - equations @ start)[0]
                return start + y @ equations, y

            return by_normal_equations
    count = len(equations)
    reflectors, scales, _, _ = lapack.dgeqrf(equations.T, lwork=64 * count)
    triangle = np.asfortranarray(reflectors[:count])

    def by_reflections(start: Array, sides: Array) -> tuple[Array, Array]:
        rotated = lapack.dormqr("L", "T", reflectors, scales, start, 1)[0]
        wanted = lapack.dtrtrs(triangle, sides, trans=1)[0]
        y = lapack.dtrtrs(triangle, wanted - rotated[:count])[0]
        rotated[:count] = wanted
        return lapack.dormqr("L", "N", reflectors, scales, rotated, 1)[0], y

    return by_reflections
