"""Ratios that no single point attains. In ⟨x, y⟩ ≤ c‖x‖² the ratio has no bound, yet y must grow with c.

A family is a point for each large t. Every form is a quadratic in t, so its sign and the limit are known exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from proofcheck.proofs.tighten import evidence, rational
from proofcheck.proofs.tighten.cone import limits, row_signs, some_point
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import BOUNDED, QUANTITY
from proofcheck.proofs.tighten.program import Program, Row
from proofcheck.proofs.tighten.rounding import Point
from proofcheck.proofs.trusted.polynomial import Polynomial
from proofcheck.solvers.sdp import Array

Quadratic = tuple[fmpq, fmpq, fmpq]  # highest power first, so that tuples compare as the values do for all large t
_ZERO = (rational.ZERO,) * 3


@dataclass(frozen=True)
class Family:
    """Vectors t·ray + drift and, in other dimensions, those of `rest`. It meets the hypotheses for all large t."""

    ray: Point
    drift: Point
    rest: Point
    quadratics: list[Quadratic]
    limit: fmpq | None  # of bounded/quantity; None is infinity

    def members(self) -> Iterator[Point]:
        """At those powers of ten at which the hypotheses hold."""
        ray, drift, rest, t = self.ray, self.drift, self.rest, fmpq(1)
        while True:
            values = rational.array((a * t + b) * t + c for a, b, c in self.quadratics)
            pairs = zip(values[:BOUNDED], self.quadratics, strict=False)
            if all(value > 0 for value, quadratic in pairs if quadratic != _ZERO):
                yield Point(
                    np.concatenate([ray.vectors * t + drift.vectors, rest.vectors], axis=1),
                    np.concatenate([ray.weights, rest.weights]),
                    (ray.scalars * t + drift.scalars) * t + rest.scalars,
                    values,
                )
            t *= 10


def family(frame: Frame, ray: Point, inside: Point, quantity_sign: int) -> Family | None:
    """Along a point at which `bounded` ≥ 0. The drift keeps the quantity down if its sign is -1, and raises it if 1."""
    step = rational.zeros(ray.vectors.size + len(ray.scalars))
    if not any(ray.values[QUANTITY:]):
        step = _first_order_step(frame, ray, row_signs(frame, quantity_sign, 1))
    vectors, scalars = step[: ray.vectors.size].reshape(ray.vectors.shape), step[ray.vectors.size :]
    placed, moved = frame.placed(ray.vectors), frame.placed(vectors)
    slopes = frame.values(np.hstack([placed * ray.weights, moved * ray.weights]), np.hstack([moved, placed]), scalars)

    offset = rational.zeros(len(scalars))  # mends the equations, and then enough of `inside` mends the inequalities
    equations = np.flatnonzero(inside.values[:QUANTITY] == 0)
    errors = frame.values(moved * ray.weights, moved, offset)[equations, None]
    if (mend := rational.solve(frame.exact_linear()[equations], -errors)) is not None:
        offset = mend[:, 0]
    constants = frame.values(moved * ray.weights, moved, offset)
    pairs = zip(constants[:BOUNDED], inside.values[:BOUNDED], strict=True)
    share = fmpq(1 + max([0, *(int((-x / y).ceil()) for x, y in pairs if y > 0)])) ** 2
    rest = Point(inside.vectors, inside.weights * share, offset + inside.scalars * share, inside.values * share)
    quadratics = list(zip(ray.values, slopes, constants + rest.values, strict=True))

    *rows, quantity, bounded = quadratics
    if any(row < _ZERO or (row == _ZERO and given.strict) for row, given in zip(rows, frame.rows, strict=True)):
        return None
    below, above = next((pair for pair in zip(quantity, bounded, strict=True) if any(pair)), (0, 0))
    if quantity < _ZERO or (not below and above <= 0):
        return None
    limit = above / below * frame.shrink[QUANTITY] / frame.shrink[BOUNDED] if below else None
    return Family(ray, Point(vectors, ray.weights, scalars, slopes), rest, quadratics, limit)


def _first_order_step(frame: Frame, ray: Point, signs: Array) -> Array:
    """A change of the ray's vectors and scalars that harms no tight form, and helps all that it can."""
    tight = np.flatnonzero((ray.values == 0) & (signs != 0))
    gradients = frame.gradients(frame.placed(ray.vectors) * ray.weights, tight) * signs[tight, None].astype(object)
    linear = Program()
    for gradient in gradients:
        linear.add(Row(Polynomial({(k,): x for k, x in enumerate(gradient) if x}), None))
    steps = Frame(linear)
    point = some_point(steps, row_signs(steps))
    values = evidence.unknowns(steps, point) if point else {}
    return rational.array(values.get((k,), rational.ZERO) for k in range(gradients.shape[1]))


def unbounded_families(frame: Frame, inside: Point) -> Iterator[Family]:
    for limit in limits(frame, row_signs(frame, -1, 1)):
        if (ray := limit.full_point()) and (found := family(frame, ray, inside, -1)) and found.limit is None:
            yield found
