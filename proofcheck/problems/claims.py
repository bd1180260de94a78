"""Checking an author's [expect] entries against what was derived."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import sympy
from sympy import Expr

from proofcheck.language.definedness import defined
from proofcheck.language.expectation import CONSTANTS, Expectation
from proofcheck.language.symbolic import to_sympy
from proofcheck.language.tree import TRUE, Node, all_of, negated
from proofcheck.problems.constants import Constant
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Point, Undefined, Unsettled, coefficients, helper, substitute
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.exact.regimes import Regime, explore
from proofcheck.problems.exact.solutions import is_true
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import Dynamics, Orbit, Stopped, single
from proofcheck.problems.results import Check, Derivation, Landmarks, When
from proofcheck.problems.update import Update

_ROUNDS_COMPARED = 4


def check_claim(model: Model, claim: Expectation, derived: Derivation, dynamics: Dynamics | None) -> Check:
    points = tuple(tuple(map(to_sympy, point)) for point in claim.points)
    has_value = all_of(defined(part, False) for point in claim.points for part in point)  # SymPy would cancel k/k
    regimes, test = _test(claim, points, has_value, derived, dynamics)
    when = to_sympy(all_of([defined(claim.when, False), claim.when]))
    given = sympy.And(model.allowed, when, model.domain if claim.key == "update" else True)
    outcomes = set()
    for entry in regimes:
        if ask.satisfiable(given, entry.when, seconds=model.seconds) is False:
            continue
        found = explore(partial(test, entry.answer), given & entry.when, model.seconds, model.seconds)
        for regime, outcome in found:
            if outcome is False and ask.satisfiable(*regime.conditions, seconds=model.seconds):
                return Check(claim, "contradicted", sympy.And(entry.when, *regime.conditions[1:]))
            outcomes.add(outcome is True)
    if outcomes == {True} and claim.key != "update" and has_value is not TRUE:
        is_iterate, gap = claim.key == "iterate", to_sympy(negated(has_value))
        rounds = to_sympy(model.problem.round_symbol) >= 0 if is_iterate else sympy.true
        if (has_gap := ask.satisfiable(given, gap, rounds, seconds=model.seconds)) is not False:
            return Check(claim, "contradicted", gap) if has_gap and not is_iterate else Check(claim, "undecided")
    return Check(claim, "undecided" if False in outcomes else "confirmed" if outcomes else "inapplicable")


def _test(
    claim: Expectation, points: tuple[Point, ...], has_value: Node, derived: Derivation, dynamics: Dynamics | None
) -> tuple[Sequence[When[Any]], Callable[[Any, Regime], bool | None]]:
    """The answers that bear on the claim, and a test of one of them. None stands for undecided."""
    key, word, model = claim.key, claim.word, derived.model
    if key == "theorem":
        return derived.verdicts, lambda found, _: None if found.theorem == "undecided" else found.theorem == word
    if key in CONSTANTS:
        return derived.verdicts, lambda found, regime: _constant(getattr(found, key), key, points, regime)
    if key == "orbit":
        return derived.orbits, lambda found, _: found.kind == word if found.evidence == "proved" else None
    if key == "iterate":
        return derived.orbits, lambda found, regime: _iterate(model, dynamics, found, points[0], regime)
    if key == "update":
        return [When(sympy.true, derived.update)], lambda found, regime: _update(found, points[0], has_value, regime)
    return getattr(derived, key), lambda found, regime: _points(model, found, word, points, regime)


def _constant(found: Constant, key: str, points: tuple[Point, ...], oracle: Oracle) -> bool | None:
    """The claim is about the best constant."""
    if found.kind == "unknown":
        return None
    if found.value is None or not points:
        return found.value is None and not points
    claimed, side = points[0][0], -1 if key == "gamma" else 1
    if found.kind == "sharp":
        return oracle.same((claimed,), (found.value,))
    too_good = found.reached is not None and side * oracle.sign(claimed - found.reached) < 0
    return False if too_good or side * oracle.sign(claimed - found.value) > 0 else None


def _points(model: Model, found: Landmarks, word: str | None, points: tuple[Point, ...], oracle: Oracle) -> bool | None:
    if word or found.kind == "infinite":
        return None if found.kind == "partial" else bool(word) == (found.kind == "infinite")
    try:
        points = tuple(tuple(map(oracle.resolve, point)) for point in points)
    except Undefined:
        return False
    if any(value.is_Float for point in found.points for value in point):
        return False if found.complete and not points else None
    if not all(any(oracle.same(own, point) for point in points) for own in found.points):
        return False
    return all(any(oracle.same(own, point) for own in found.points) for point in points) if found.complete else None


def _update(update: Update | None, claimed: Point, has_value: Node, oracle: Oracle) -> bool | None:
    """Where there is a tie, the claim may pick any minimiser or have no value."""
    if update is None:
        return None
    is_defined, has_tie = is_true(to_sympy(has_value), oracle), False
    for group, pieces in update.blocks:
        found = next((piece.minimisers for piece in pieces if is_true(piece.condition, oracle)), None)
        if found is None:
            return None
        has_tie |= not found.only
        try:
            point = tuple(oracle.resolve(claimed[update.candidate.index(x)]) for x in group)
        except Undefined:
            if found.only:
                return False
            continue
        if not is_true(found.formula(group), oracle.at(group, point)):
            return False
    return is_defined or has_tie


def _iterate(model: Model, dynamics: Dynamics | None, orbit: Orbit, claimed: Point, oracle: Oracle) -> bool | None:
    """The first rounds are compared one by one, and all later ones through the closed form."""
    if dynamics is None:
        return None
    t = to_sympy(model.problem.round_symbol)
    rounds = min(max(orbit.since if orbit.closed_form else 0, 1), 64)
    is_identical = orbit.closed_form is not None and all(
        _vanishes(oracle.resolve(a - b) if not (a - b).atoms(sympy.Pow) else a - b, t, oracle)
        for a, b in zip(claimed, orbit.closed_form, strict=True)
    )
    state, current = None, model.start
    for round_ in range(rounds if is_identical else max(rounds, _ROUNDS_COMPARED)):
        if round_:
            try:
                state, current = _advance(model, dynamics, state, oracle)
            except Stopped:
                return None
        try:
            if not oracle.same(
                tuple(oracle.resolve(substitute(c, {t: sympy.Integer(round_)})) for c in claimed), current
            ):
                return False
        except Undefined:
            return False
    if is_identical and orbit.since <= rounds:  # the claim must also have a value in later rounds
        for part in claimed:
            oracle.resolve(substitute(part, {t: sympy.Integer(rounds)}))
        return True
    return None


def _advance(model: Model, dynamics: Dynamics, state: Point | None, oracle: Oracle) -> tuple[Point, Point]:
    if state is None and dynamics.entry:
        at = oracle.at(model.theta, model.start)
        state = tuple(map(at.value, single(dynamics.entry, at)))
    else:
        state = dynamics.after(state or model.start, oracle)
    at = oracle.at(dynamics.state, state)
    return state, tuple(map(at.value, single(dynamics.output, at))) if dynamics.output else state


def _vanishes(gap: Expr, t: sympy.Symbol, oracle: Oracle) -> bool:
    """For every t, as a polynomial in t and in powers b^t."""
    names: dict[Expr, Expr] = {}
    powers: dict[Expr, Expr] = {}
    for power in sorted((p for p in gap.atoms(sympy.Pow) if p.exp.has(t)), key=sympy.default_sort_key):
        line = coefficients(power.exp, t)
        if power.base.has(t) or not line or len(line) != 2 or not all(c.is_Integer for c in line):
            return False
        base = oracle.pinned(power.base ** line[1])
        key = next((known for known in names if oracle.same((known,), (base,))), base)
        name = sympy.S.One if oracle.sign(base - 1) == 0 else names.setdefault(key, helper(f"power{len(names)}"))
        powers[power] = name * power.base ** line[0]
    parts = [substitute(gap, powers)]
    for name in (t, *names.values()):
        parts = [c for part in parts for c in coefficients(part, name) or (sympy.S.One,)]
    try:
        return not any(map(oracle.sign, parts))
    except Unsettled:
        return False
