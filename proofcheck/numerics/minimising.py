"""The global minimum of an objective over a domain."""

from dataclasses import replace

import numpy as np

from proofcheck.numerics.candidates import Candidate, Minimum, choose
from proofcheck.numerics.descent import Descent
from proofcheck.numerics.line import Line
from proofcheck.numerics.objective import MeanLoss, Objective
from proofcheck.numerics.program import Array
from proofcheck.numerics.roots import tidy
from proofcheck.numerics.setting import Setting


def minimise(objective: Objective, setting: Setting, current: Array) -> Minimum:
    domain = setting.domain
    if isinstance(objective, MeanLoss) and objective.world is None and objective.is_strictly_convex:
        vertex = np.linalg.solve(objective.quadratic.hessian, -objective.quadratic.slope)
        if not np.isfinite(vertex).all():
            return Minimum(None, "overflow")
        if len(vertex) == 1 and len(domain.intervals) == 1:
            vertex = np.clip(vertex, domain.intervals[0].low, domain.intervals[0].high)
        if (point := tuple(map(tidy, vertex.tolist()))) in domain:
            return Minimum(point, "unique", (point,))
    candidates: list[Candidate]
    if len(current) == 1:
        candidates = [c for interval in domain.intervals for c in Line(objective, interval).minima(float(current[0]))]
    else:
        candidates = [c for piece in domain.pieces for c in Descent(objective, piece, setting.model).minima(current)]
    candidates = [c if c.is_flat or c.point in domain else replace(c, is_attained=False) for c in candidates]
    valued = [candidate for candidate in candidates if candidate.value < np.inf]
    found = choose(valued, current) if valued else None
    if np.abs(current).max() > 1e30 and not (found and found.kind == "unique"):
        return Minimum(None, "overflow")
    if found:
        return found
    raise (setting.place / "loss").error("its mean has no finite value at any model tried. Check it, and `domain`.")
