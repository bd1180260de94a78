"""Whether a stable point attracts or repels the models near it."""

from typing import Literal

from sympy import Expr

from proofcheck.problems.exact.algebra import Point, Unsettled, derivative, gradient
from proofcheck.problems.exact.linear import Matrix, Spectrum, characteristic, definiteness, solve_linear, spectrum
from proofcheck.problems.exact.oracle import At, Beside, Oracle
from proofcheck.problems.exact.solutions import is_true
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import Dynamics
from proofcheck.problems.orbits.traps import composed

Attraction = Literal["attracting", "repelling", "semi-stable", "neutral", "undecided"]
_WORST_FIRST: tuple[Attraction, ...] = ("repelling", "undecided", "semi-stable", "neutral", "attracting")


def attraction(dynamics: Dynamics, state: Point, oracle: Oracle) -> Attraction:
    """Repelling means that some states arbitrarily near are moved away, on each side if there is one dimension."""
    try:
        if len(state) == 1:
            return _on_line(dynamics, state[0], oracle)
        if len(groups := dynamics.independent()) > 1:
            values = dict(zip(dynamics.state, state, strict=True))
            kinds = {attraction(group, tuple(values[x] for x in group.state), oracle) for group in groups}
            return next(kind for kind in _WORST_FIRST if kind in kinds)
        at = _Strictly(oracle, dict(zip(dynamics.state, state, strict=True)))
        branch = dynamics.branch(at)
        rows = [gradient(part, dynamics.state) for part in branch]
        is_affine = not any(entry.has(*dynamics.state) for row in rows for entry in row)
        return by_jacobian([tuple(map(oracle.at(dynamics.state, state).value, row)) for row in rows], is_affine, oracle)
    except Unsettled:
        return "undecided"


def attraction_by_curvature(model: Model, risk: Expr, point: Point, oracle: Oracle) -> Attraction:
    """For a convex risk with no formula for its minimiser, by differentiating the first-order condition."""
    at = _Strictly(oracle, dict(zip((*model.theta, *model.phi), point + point, strict=True)))
    value = oracle.at((*model.theta, *model.phi), point + point).value
    try:
        at.holds(model.domain)  # raises on the boundary
        slopes = gradient(at.resolve(risk), model.phi)
        hessian = [tuple(map(value, gradient(slope, model.phi))) for slope in slopes]
        if definiteness(hessian, oracle) <= 0:
            return "undecided"
        columns = (solve_linear(hessian, tuple(-value(derivative(s, x)) for s in slopes), oracle) for x in model.theta)
        return by_jacobian([column[0] for column in columns if column], False, oracle)
    except Unsettled:
        return "undecided"


def by_jacobian(jacobian: Matrix, is_affine: bool, oracle: Oracle) -> Attraction:
    where = spectrum(characteristic(jacobian), oracle)[0]
    if where in (Spectrum.INSIDE, Spectrum.OUTSIDE):
        return "attracting" if where is Spectrum.INSIDE else "repelling"
    return "neutral" if is_affine and where is Spectrum.ON_CIRCLE else "undecided"


class _Strictly(At):
    """A point, where a sign counts only if it holds nearby too."""

    def _smooth_sign(self, expression: Expr) -> int:
        sign = super()._smooth_sign(expression)
        if sign == 0 and not expression.free_symbols.isdisjoint(self.values):
            raise Unsettled("the point lies on a kink of the update")
        return sign


def _on_line(dynamics: Dynamics, point: Expr, oracle: Oracle) -> Attraction:
    (x,) = dynamics.state
    at = oracle.at([x], [point])
    sides = {side: Beside(oracle, x, point, side) for side in (-1, 1)}
    sides = {side: beside for side, beside in sides.items() if is_true(dynamics.space, beside)}
    if len(branches := {composed(dynamics, 1, beside) for beside in sides.values()}) == 1:
        (branch,) = branches
        if at.sign(at.resolve(branch) - x) == 0 and (excess := at.sign(at.resolve(derivative(branch, x)) ** 2 - 1)):
            return "repelling" if excess > 0 else "attracting"
    verdicts = set()
    for side, beside in sides.items():
        branch = composed(dynamics, 1, beside)
        if at.sign(at.resolve(branch) - x):
            verdicts.add(1)
            continue
        slope = at.sign(at.resolve(derivative(branch, x)))
        if slope < 0 or (slope == 0 and side * beside.sign(branch - point) < 0):  # it lands on the other side
            branch = composed(dynamics, 2, beside)
            if at.sign(at.resolve(branch) - x) or side * beside.sign(branch - point) < 0:
                continue  # the other side decides
        verdicts.add(side * beside.sign(branch - x))
    names: dict[frozenset[int], Attraction] = {
        frozenset([-1]): "attracting",
        frozenset([1]): "repelling",
        frozenset([-1, 1]): "semi-stable",
        frozenset([0]): "neutral",
        frozenset([-1, 0]): "neutral",
    }
    return names.get(frozenset(verdicts), "undecided")
