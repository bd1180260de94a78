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
_NORMAL_EQUATIONS_ABOVE = 1e-4  # of mu: they square the condition number, but cost a third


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

    The equations must be independent. The iterates start at the identity and `slacks`, and end when
    rounding errors stop the progress.
    """
    n, m = matrices.shape[1], vectors.shape[1]
    rows, columns, weights, _ = _packing(n)
    basis, stretch = np.eye(n), slacks  # they map `point` to X and s, and the multipliers to `point`
    point, y, tau, kappa = np.ones(n + m), np.zeros(len(sides)), 1.0, 1.0
    mu = 1.0
    for _ in range(_MOST_STEPS):
        packed = (basis.T @ matrices @ basis)[:, rows, columns] * weights
        data = np.concatenate([packed, vectors * stretch], axis=1)
        try:
            with np.errstate(all="raise", under="ignore"):
                length, change, dy, dtau, dkappa = _step(data, sides, point, y, tau, kappa, n, mu)
                x, z = _unpacked(change, n) * length + np.diag(point[:n])
                root = np.linalg.cholesky(x)
                squares, rotation = np.linalg.eigh(root.T @ z @ root)
                s, t = change[:, len(rows) :] * length + point[n:]
                basis, stretch = basis @ (root @ rotation / squares**0.25), stretch * np.sqrt(s / t)
                point = np.sqrt(np.concatenate([squares, s * t]))
        except (np.linalg.LinAlgError, FloatingPointError):
            return
        y, tau, kappa = y + length * dy, tau + length * dtau, kappa + length * dkappa
        mu = float(point @ point + tau * kappa) / (n + m + 1)
        yield Iterate(basis * np.sqrt(point[:n]), stretch * point[n:], point[n:] / stretch, y, tau, mu)
        if length < 0.01 or mu < 1e-16 * max(tau, kappa) ** 2:
            return


@cache
def _packing(n: int) -> tuple[Array, Array, Array, Array]:
    """A symmetric matrix as a vector of the same length: rows, columns, weights, and each entry's position."""
    rows, columns = np.triu_indices(n)
    position = np.zeros((n, n), int)
    position[rows, columns] = position[columns, rows] = np.arange(len(rows))
    return rows, columns, np.where(rows == columns, 1.0, np.sqrt(2)), position


def _unpacked(pair: Array, n: int) -> Array:
    _, _, weights, position = _packing(n)
    return np.asarray((pair[:, : len(weights)] / weights)[:, position])


def _step(
    data: Array, sides: Array, point: Array, y: Array, tau: float, kappa: float, n: int, mu: float
) -> tuple[float, Array, Array, float, float]:
    """Mehrotra's predictor and corrector, in the coordinates in which both X and its multiplier are diagonal."""
    rows, columns, weights, position = _packing(n)
    size, equations = len(rows), data[:-1]
    diagonal = np.concatenate([position.diagonal(), np.arange(size, data.shape[1])])
    here = np.zeros(data.shape[1])
    here[diagonal] = point
    cost = data[-1] - y @ equations / tau  # the same on the feasible set, and far smaller
    primal, dual, gap = sides * tau - equations @ here, cost * tau - here, kappa + cost @ here
    project = _projection(equations, mu > _NORMAL_EQUATIONS_ABOVE)
    x_per_tau, y_per_tau = project(-cost, sides)
    slope = sides @ y_per_tau - cost @ x_per_tau + kappa / tau
    roots = np.sqrt(point[:n])
    roots = roots[:, None] * roots

    def direction(share: float, target: Array, tau_target: float) -> tuple[float, Array, Array, Array, float, float]:
        dx, dy = project(target - share * dual, share * primal)
        dtau = (share * gap + tau_target / tau - sides @ dy + cost @ dx) / slope
        dkappa = (tau_target - kappa * dtau) / tau
        dx += dtau * x_per_tau
        change = np.array([dx, target - dx])
        square = _unpacked(change, n)
        lowest = np.linalg.eigvalsh(square / roots).min(initial=-1e-3)
        lowest = min((change[:, size:] / point[n:]).min(initial=lowest), dtau / tau, dkappa / kappa)
        return -1 / lowest, change, square, dy + dtau * (y_per_tau + y / tau), dtau, dkappa

    reach, change, square, _, dtau, dkappa = direction(1.0, -here, -tau * kappa)
    centring = max((1 - min(reach, 1.0)) ** 3, 1e-4)
    mixed = square[0] @ square[1]
    second_order = ((mixed + mixed.T) / (point[:n, None] + point[:n]))[rows, columns] * weights
    target = -here - np.concatenate([second_order, change[0, size:] * change[1, size:] / point[n:]])
    target[diagonal] += centring * mu / point
    reach, change, _, dy, dtau, dkappa = direction(1 - centring, target, centring * mu - tau * kappa - dtau * dkappa)
    return min(1.0, 0.97 * reach), change, dy, dtau, dkappa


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
