"""The update in ball arithmetic: from its formula, or, where it has none, from the first-order conditions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import sympy
from flint import arb, arb_mat, ctx
from sympy import Expr

from proofcheck.problems.exact.algebra import KINKS, Point, Unsettled, Variables, gradient, substitute, tidy
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.enclosures import evaluator
from proofcheck.problems.exact.oracle import Oracle, has_kinks
from proofcheck.problems.minimise.stationary import Switch, first_order, with_abs
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import Dynamics
from proofcheck.problems.orbits.rivals import IsBest

Box = list[arb]
Guess = Callable[[tuple[float, ...]], Sequence[float] | None]
_NEWTON_STEPS = 12
_ON_WALL = 1e-7


class Within(Oracle):
    """A box. It answers only where the whole box agrees."""

    def __init__(self, state: Sequence[sympy.Symbol], box: Box) -> None:
        self._state, self._box = state, box

    def _smooth_sign(self, expression: Expr) -> int:
        ball = evaluator(expression, self._state)(self._box)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if tidy(expression) == 0:
            return 0
        raise Unsettled("a box meets a kink")


class BallMap(Protocol):
    """Each method raises Unsettled, or gives a ball that is not finite, unless the update has one value on the box."""

    state: Variables
    precisions: tuple[int, ...]

    def image(self, box: Box) -> Box: ...

    def linearised(self, box: Box) -> tuple[arb_mat, Point | None]:
        """The Jacobian, on a box where the update is smooth, and the formula there if it has one."""


def _values(expressions: Sequence[Expr], variables: Variables, box: Box) -> Box:
    return [evaluator(expression, variables)(box) for expression in expressions]


def _jacobian(expressions: Sequence[Expr], of: Variables, variables: Variables, box: Box) -> arb_mat:
    return arb_mat([_values(gradient(expression, of), variables, box) for expression in expressions])


class ExplicitMap:
    def __init__(self, dynamics: Dynamics) -> None:
        self.state, self._dynamics = dynamics.state, dynamics
        self.precisions: tuple[int, ...] = (512, 4096)

    def image(self, box: Box) -> Box:
        if not all(ball.is_finite() for ball in _values(self._dynamics.output or (), self.state, box)):
            raise Unsettled("the state has no single model")
        return _values(self._dynamics.step, self.state, box)

    def linearised(self, box: Box) -> tuple[arb_mat, Point | None]:
        branch = self._dynamics.branch(Within(self.state, box))
        return _jacobian(branch, self.state, self.state, box), branch


@dataclass(frozen=True)
class _Face:
    """A choice of active walls. `equations` fix `unknowns`: the candidate, and the multipliers of those walls."""

    unknowns: Variables
    equations: Point
    needs: Formula  # has to hold strictly
    branches: tuple[tuple[Expr, Expr], ...]  # the one that each Piecewise in the risk has to take


class ImplicitMap:
    """For a convex problem, where an isolated solution of the first-order conditions is the only minimiser."""

    def __init__(self, model: Model, risk: Expr, guess: Guess, is_best: IsBest | None = None) -> None:
        """`is_best` stands in for convexity."""
        self.state, self._model, self._risk = model.theta, model, with_abs(risk, model.phi)
        self._guess, self._is_best = guess, is_best
        self.precisions: tuple[int, ...] = (384,)
        self._recent: list[tuple[_Face, Box]] = []

    def image(self, box: Box) -> Box:
        return self._solve(box)[1][: len(box)]

    def linearised(self, box: Box) -> tuple[arb_mat, Point | None]:
        face, solution = self._solve(box)
        variables, where = (*self.state, *face.unknowns), box + solution
        inner, outer = (_jacobian(face.equations, of, variables, where) for of in (face.unknowns, self.state))
        return arb_mat((-_solved(inner, outer)).tolist()[: len(box)]), None

    def _solve(self, box: Box) -> tuple[_Face, Box]:
        for face, start in self._recent:
            if solution := self._verified(face, box, start):
                break
        else:
            face, start = self._face_at(box)
            if not (solution := self._verified(face, box, start)):
                raise Unsettled("a minimiser could not be enclosed")
        self._recent = [(face, solution), *(pair for pair in self._recent if pair[0] != face)][:3]
        return face, solution

    def _face_at(self, box: Box) -> tuple[_Face, Box]:
        """Floating point proposes which walls are active."""
        model = self._model
        if not (guess := self._guess(tuple(float(ball.mid()) for ball in box))):
            raise Unsettled("floating point found no single minimiser")
        variables, where = (*model.theta, *model.phi), [ball.mid() for ball in box] + list(map(arb, guess))
        near = Within(variables, where)
        chosen = (k for k in self._risk.atoms(*KINKS) if isinstance(k, sympy.Piecewise) or not k.has(*model.phi))
        branches = tuple((part, near.resolve(part)) for part in chosen)
        risk = substitute(self._risk, dict(branches))
        domain = model.as_candidate(model.domain)
        conditions = first_order(risk, model.phi, domain)
        active = [s for s in conditions.switches if abs(evaluator(s.wall, variables)(where)) < _ON_WALL]
        fixed = {s.multiplier: _choice(s, near) for s in conditions.switches if s not in active}
        equations = [substitute(e, {x: sympy.Integer(v) for x, (v, _) in fixed.items()}) for e in conditions.slopes]
        strict = [part for part in sympy.And.make_args(domain) if isinstance(part, sympy.Lt | sympy.Gt)]
        needs = sympy.And(*(s.on_wall for s in active), *(need for _, need in fixed.values()), *strict)
        unknowns = (*model.phi, *(s.multiplier for s in active))
        face = _Face(unknowns, (*equations, *(s.wall for s in active)), needs, branches)
        if any(map(has_kinks, face.equations)):
            raise Unsettled("the first-order conditions have kinks")
        return face, [*where[len(box) :], *(arb(1) / 2 for _ in active)]

    def _verified(self, face: _Face, box: Box, start: Box) -> Box | None:
        """Newton's method, then Krawczyk's test that each model in the box has just one solution nearby."""
        variables, count = (*self.state, *face.unknowns), len(face.unknowns)
        middle, point = [ball.mid() for ball in box], [ball.mid() for ball in start]

        def residual(where: Box) -> arb_mat:
            return arb_mat([[value] for value in _values(face.equations, variables, where)])

        try:
            for _ in range(_NEWTON_STEPS):
                slope = _jacobian(face.equations, face.unknowns, variables, middle + point).mid()
                step = _solved(slope, residual(middle + point)).entries()
                point = [(a - b).mid() for a, b in zip(point, step, strict=True)]
                if all(abs(b) < arb(2) ** (32 - ctx.prec) for b in step):
                    break
            identity = arb_mat([[int(i == j) for j in range(count)] for i in range(count)])
            inverse = _solved(slope, identity).mid()
            offsets = arb_mat([[a - b] for a, b in zip(box, middle, strict=True)])
            spread = inverse * _jacobian(face.equations, self.state, variables, box + point) * offsets
            shift = inverse * residual(middle + point) + spread
            radius = arb(0, 4 * max(abs(entry).upper() for entry in shift.entries()) + arb(2) ** (16 - ctx.prec))
            around = [value + radius for value in point]
            rest = identity - inverse * _jacobian(face.equations, face.unknowns, variables, box + around)
            moves = (rest * arb_mat([[radius]] * count) - shift).entries()
            near = Within(variables, box + around)
            is_valid = all(radius.contains_interior(move) for move in moves) and near.holds(face.needs)
            is_valid = is_valid and (not self._is_best or self._is_best(box, around))
            if is_valid and all(near.resolve(part) == branch for part, branch in face.branches):
                return [a + b for a, b in zip(point, moves, strict=True)]
        except Unsettled:
            pass
        return None


def _choice(switch: Switch, near: Oracle) -> tuple[int, Formula]:
    for value, side in switch.off_wall:
        if near.holds(need := sympy.Rel(switch.wall, 0, side, evaluate=False)):
            return value, need
    raise Unsettled("floating point proposed a point outside the domain")


def _solved(matrix: arb_mat, targets: arb_mat) -> arb_mat:
    found = matrix.solve(targets, nonstop=True)
    if not all(entry.is_finite() for entry in found.entries()):
        raise Unsettled("the first-order conditions are degenerate")
    return found
