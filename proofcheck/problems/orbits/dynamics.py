"""Retraining as a dynamical system. With memory, the state holds what the old data contribute to the risk."""

from dataclasses import dataclass, field
from typing import Literal

import sympy
from sympy import Expr

from proofcheck.problems.exact.algebra import (
    Point,
    Unsettled,
    Variables,
    affine_parts,
    expanded,
    helper,
    substitute,
    tidy,
)
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.exact.solutions import independent
from proofcheck.problems.model import Model
from proofcheck.problems.update import (
    NO_MINIMISER,
    TIE,
    UNKNOWN,
    Piece,
    Update,
    minimiser_map,
    round_objective,
    update_at,
)

Kind = Literal["converges", "cycles", "diverges", "tie", "no-minimizer", "undecided"]


@dataclass(frozen=True)
class Orbit:
    """`points` is the limit, the cycle, or the model at which retraining meets a tie or has no minimiser."""

    kind: Kind
    points: tuple[Point, ...] = ()
    argument: str = ""  # which argument proved it (several are joined by +), or why none did
    evidence: Literal["proved", "observed"] = "proved"
    closed_form: Point | None = None  # in the round t, proved by induction
    since: int = 0  # the round from which the closed form, or else the argument, applies
    iterates: tuple[Point, ...] = field(default=())  # the first few, from the start on


class Stopped(Unsettled):
    """The update has no single known value here."""

    def __init__(self, marker: Expr) -> None:
        super().__init__("the update has no closed form" if marker == UNKNOWN else "the update has no single value")
        self.marker = marker


@dataclass(frozen=True)
class Dynamics:
    state: Variables
    step: Point
    space: Formula  # every state that occurs meets it
    output: Point | None = None  # the model, if it is not the state itself
    entry: Point | None = None  # the state after the first round, in the start, if that round is special
    rest: Point | None = None  # the state that goes with a stable model, if it is not that model
    shows_divergence: bool = True  # whether an unbounded state means an unbounded model
    model: Model | None = None  # if the step is its update, which can be solved at a point even without a formula

    def branch(self, oracle: Oracle) -> Point:
        """The smooth branch of the step that applies."""
        single(self.output or (), oracle)
        return single(self.step, oracle)

    def after(self, point: Point, oracle: Oracle) -> Point:
        """The next state."""
        values = dict(zip(self.state, point, strict=True))
        try:
            return tuple(tidy(substitute(part, values)) for part in self.branch(oracle.at(self.state, point)))
        except Stopped as stop:
            if stop.marker != UNKNOWN or self.model is None or not all(value.is_Rational for value in point):
                raise
        found = Piece(sympy.true, update_at(self.model, point))
        return single(tuple(found.coordinate(index) for index in range(len(point))), oracle)

    def independent(self) -> "list[Dynamics]":
        """The groups of coordinates that do not interact."""
        if self.output:
            return [self]
        steps = dict(zip(self.state, self.step, strict=True))
        groups = independent([sympy.Tuple(*pair) for pair in steps.items()], self.state)
        spaces = [[part for part in sympy.And.make_args(self.space) if _is_about(part, g, self.state)] for g in groups]
        return [Dynamics(g, tuple(steps[x] for x in g), sympy.And(*s)) for g, s in zip(groups, spaces, strict=True)]


def _is_about(formula: Formula, group: Variables, state: Variables) -> bool:
    return formula.free_symbols.intersection(state) <= set(group)  # type: ignore[no-any-return]


def single(marked: Point, oracle: Oracle) -> Point:
    branch = tuple(map(oracle.resolve, marked))
    for marker in (NO_MINIMISER, UNKNOWN, TIE):
        if any(marker in part.free_symbols for part in branch):
            raise Stopped(marker)
    return branch


def dynamics_of(model: Model, risk: Expr, update: Update) -> Dynamics:
    weight = model.memory
    if weight is None or weight == 0:
        return Dynamics(model.theta, update.marked, model.domain, model=model if model.is_numeric else None)
    memories, mixed = _separated(model, risk)
    state, fresh = tuple(memories), tuple(memories.values())
    has_poles = any(
        not (p.exp.is_Rational and p.exp > 0) for value in fresh for p in value.atoms(sympy.Pow) if p.has(*model.theta)
    )
    is_tame = not has_poles and not any(
        value.has(sympy.log, sympy.erfinv) for value in fresh
    )  # bounded if the model is
    if not state:
        return Dynamics(model.theta, update.marked, model.domain)
    blended = tuple(weight * old + (1 - weight) * new for old, new in memories.items())
    if model.gradient_step is not None:
        moved = minimiser_map(model, round_objective(model, mixed), (*model.theta, *state), model.domain).marked
        step = (*(substitute(part, dict(zip(state, blended, strict=True))) for part in moved), *blended)
        entry = (*update.marked, *fresh)
        return Dynamics((*model.theta, *state), step, model.domain, model.theta, entry, (*model.theta, *fresh), is_tame)
    choice = minimiser_map(model, mixed, state, sympy.true).marked
    if not any(part.has(TIE, NO_MINIMISER, UNKNOWN) for part in choice) and affine_parts(choice, state):
        step = tuple(weight * x + (1 - weight) * g for x, g in zip(model.theta, update.marked, strict=True))
        return Dynamics(model.theta, step, model.domain, None, update.marked)
    step = tuple(substitute(part, dict(zip(model.theta, choice, strict=True))) for part in blended)
    return Dynamics(state, step, sympy.true, choice, fresh, fresh, is_tame)


def _separated(model: Model, risk: Expr) -> tuple[dict[sympy.Symbol, Expr], Expr]:
    """The risk as a sum of c(theta)·b(phi), with a symbol for each c that varies. Mixing data mixes the c."""
    weights: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(expanded(risk)):
        weight, part = sympy.expand_power_exp(term).as_independent(*model.phi, as_Add=False)
        if part.has(*model.theta):
            raise Unsettled("the remembered data cannot be summed up in a few numbers")
        if part.has(*model.phi):
            weights[part] = weights.get(part, 0) + weight
    memories: dict[sympy.Symbol, Expr] = {}
    mixed = sympy.S.Zero
    for part, weight in weights.items():
        constant, varying = weight.as_independent(*model.theta, as_Add=True)
        for name, known in memories.items():
            if not (ratio := tidy(varying / known)).has(*model.theta):
                varying = ratio * name
                break
        else:
            if varying != 0:
                memories[name := helper(f"memory{len(memories)}")] = varying
                varying = name
        mixed += (constant + varying) * part
    return memories, mixed
