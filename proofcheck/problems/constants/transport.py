"""W1 between distributions on a few fixed points, by Kantorovich-Rubinstein duality."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import sympy
from sympy import Expr

from proofcheck.solvers.signs import sign

MAX_POINTS = 6


def extreme_potentials(points: Sequence[Sequence[Expr]]) -> list[tuple[Expr, ...]]:
    """The corners of the set of 1-Lipschitz functions that vanish at the first point, one of each pair f and -f.

    W1 is the largest difference of means over these. At a corner, the pairs of points between which the function is
    as steep as it may be join all the points, so it can be built by adding one point at a time.
    """
    indices = range(len(points))
    distance = [[sympy.sqrt(sum((a - b) ** 2 for a, b in zip(p, q, strict=True))) for q in points] for p in points]
    is_negative = cache(lambda value: sign(value) == -1)
    partial: set[tuple[Expr | None, ...]] = {(sympy.S.Zero, *[None] * (len(points) - 1))}
    for _ in indices[1:]:
        grown = set()
        for values in partial:
            known = [(i, value) for i, value in enumerate(values) if value is not None]
            for new, (anchor, height), side in product(indices, known, (1, -1)):
                value = height + side * distance[anchor][new]
                if values[new] is None and not any(
                    is_negative(distance[i][new] - way * (value - other)) for i, other in known for way in (1, -1)
                ):
                    grown.add((*values[:new], value, *values[new + 1 :]))
        partial = grown
    corners = [sympy.Tuple(*values) for values in partial if not is_negative(values[-1])]
    return [tuple(corner) for corner in sorted(corners, key=sympy.default_sort_key)]
