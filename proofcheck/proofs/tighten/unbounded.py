"""Showing that a ratio has no bound. Often no single point shows it: in ⟨x, y⟩ ≤ c‖x‖², y must grow with c."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from flint import fmpq

from proofcheck.proofs.tighten import evidence, rational
from proofcheck.proofs.tighten.cone import limits, row_signs, solutions
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import BOUNDED, QUANTITY
from proofcheck.proofs.tighten.program import Program, Row
from proofcheck.proofs.tighten.rounding import Point
from proofcheck.proofs.trusted.polynomial import Polynomial
from proofcheck.solvers.sdp import Array


def escaping_points(frame: Frame, inside: Point, ratio: int) -> Iterator[Point]:
    """Points beyond the ratio, each one of a family whose ratios are shown, exactly, to have no bound."""
    rays = (ray for limit in limits(frame, row_signs(frame, -1, 1)) for ray in islice(solutions(limit), 1))
    for ray in rays:
        if ray.values[QUANTITY]:
            continue
        if ray.values[BOUNDED]:
            yield ray
            drift = rational.zeros(ray.vectors.size + len(ray.scalars))
        elif (found := _drift(frame, ray)) is None:
            continue
        else:
            drift = found
        if member := _member(frame, ray, drift, inside, ratio):
            yield member


def _drift(frame: Frame, ray: Point) -> Array | None:
    """A change of the ray's vectors and scalars that, to first order, raises `bounded` and harms no tight form."""
    signs = row_signs(frame, -1, 1)
    tight = np.flatnonzero((ray.values == 0) & (signs != 0))
    gradients = frame.gradients(frame.placed(ray.vectors) * ray.weights, tight) * signs[tight, None].astype(object)
    linear = Program()
    for gradient in gradients:
        linear.add(Row(Polynomial({(k,): x for k, x in enumerate(gradient) if x}), None))
    steps = Frame(linear)
    for limit in limits(steps, row_signs(steps)):
        for point in islice(solutions(limit), 1):
            values = evidence.unknowns(steps, point)
            return rational.array(values.get((k,), rational.ZERO) for k in range(gradients.shape[1]))
    return None


def _member(frame: Frame, ray: Point, drift: Array, inside: Point, ratio: int) -> Point | None:
    """The family has vectors t·ray + drift, beside a multiple of `inside`. Each form is a quadratic in t."""
    vectors, scalars = drift[: ray.vectors.size].reshape(ray.vectors.shape), drift[ray.vectors.size :]
    moved, nothing = frame.placed(vectors), rational.zeros(len(scalars))
    both = np.concatenate([frame.placed(ray.vectors) * ray.weights, moved * ray.weights], axis=1)
    slopes = frame.values(both, np.concatenate([moved, frame.placed(ray.vectors)], axis=1), scalars)
    rest = frame.values(moved * ray.weights, moved, nothing)
    equations = np.flatnonzero(inside.values[:QUANTITY] == 0)
    mend = rational.solve(frame.exact_linear()[equations], -rest[equations, None])
    offset = nothing if mend is None else mend[:, 0]
    rest = frame.values(moved * ray.weights, moved, offset)
    pairs = zip(rest[:BOUNDED], inside.values[:BOUNDED], strict=True)
    share = fmpq(1 + max([0, *(int((-x / y).ceil()) for x, y in pairs if y > 0)])) ** 2
    *rows, quantity, bounded = zip(ray.values, slopes, rest + inside.values * share, strict=True)

    zero = (0, 0, 0)  # tuples compare as the quadratics do, for all large t
    if any(row < zero or (row == zero and given.strict) for row, given in zip(rows, frame.rows, strict=True)):
        return None
    if quantity < zero or any(quantity[:2]) or bounded[:2] <= zero[:2]:
        return None
    t = fmpq(10)
    while True:
        values = rational.array((a * t + b) * t + c for a, b, c in (*rows, quantity, bounded))
        sides = values[QUANTITY:] / frame.shrink[QUANTITY:]
        signs_hold = all(value > 0 for value, row in zip(values, rows, strict=False) if row != zero)
        if signs_hold and sides[1] > ratio * sides[0]:
            return Point(
                np.concatenate([ray.vectors * t + vectors, inside.vectors], axis=1),
                np.concatenate([ray.weights, inside.weights * share]),
                (ray.scalars * t + scalars) * t + offset + inside.scalars * share,
                values,
            )
        t *= 10
