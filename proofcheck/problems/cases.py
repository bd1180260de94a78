"""Putting the answers together: the regimes that they share, and what the theorem adds to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import dist
from typing import Any, TypeVar

import sympy
from sympy import Expr

from proofcheck.language.errors import EngineError
from proofcheck.problems.constants import Verdict, assemble, judge
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Point, Unsettled, dot, factors, size, tidy
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.conditions import complement, shortened
from proofcheck.problems.exact.formulas import square_root
from proofcheck.problems.exact.numbers import approximately
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.exact.root import Root
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import Orbit
from proofcheck.problems.results import Case, Landmarks, Regimes, When

T = TypeVar("T")
UNIQUE_BY_THEOREM = "the theorem shows that there is exactly one"


def refinement(model: Model, given: Formula, *parts: Regimes[Any]) -> Regimes[tuple[Any, ...]]:
    """The regimes in which each part has one answer."""
    found: list[When[tuple[Any, ...]]] = [When(sympy.true, ())]
    for part in parts:
        found = [
            When(joint, (*old.answer, new.answer))
            for old, new in product(found, part)
            if (joint := _both(old.when, new.when, given, model.seconds)) is not sympy.false
        ]
    return tuple(found)


def _both(first: Formula, second: Formula, given: Formula, seconds: float) -> Formula:
    if sympy.true in (first, second) or first == second:
        return sympy.And(first, second)
    if ask.satisfiable(given, first, second, seconds=seconds) is False:
        return sympy.false
    for narrow, wide in sorted(((first, second), (second, first)), key=lambda pair: size(pair[0])):
        if ask.proves(wide, given, narrow, seconds=seconds):
            return narrow
    return shortened(sympy.And(first, second), given, seconds)


def verdicts(model: Model, findings: Mapping[str, Any], stable: Regimes[Landmarks], accuracy: Expr) -> Regimes[Verdict]:
    constants = assemble(model, findings)
    sharper = sympy.And(*(hypothesis.holds for hypothesis in constants.sharper_hypotheses))
    splits = [
        *constants.splits,
        *([shortened(sharper, model.assumptions, model.seconds)] if sharper.free_symbols else []),
    ]
    sides = [
        (When(split, None), When(shortened(complement(split), model.assumptions, model.seconds), None))
        for split in splits
        if split.free_symbols
    ]
    found = []
    for regime in refinement(model, model.assumptions, *sides):
        points = [s.answer for s in stable if ask.proves(s.when, model.assumptions, regime.when, seconds=model.seconds)]
        known = points[0].points if points and len(points[0].points) == 1 else None
        far = known and distance(model.start, known[0], Regime(sympy.And(model.allowed, regime.when), model.seconds))
        if far is not None and far.has(sympy.Float, Root):
            far = None if far.free_symbols else sympy.Rational(int(approximately(far) * 10**6) + 1, 10**6)
        found.append(When(regime.when, judge(model, constants, regime.when, far, accuracy)))
    return tuple(found)


def distance(point: Point, other: Point, regime: Regime) -> Expr:
    gaps = [a - b for a, b in zip(point, other, strict=True)]
    if not any(gap.free_symbols for gap in gaps) and any(gap.has(sympy.Float, Root) for gap in gaps):
        return sympy.Float(round(dist(*(list(map(approximately, each)) for each in (point, other))), 12))
    square = tidy(dot(gaps, gaps))
    try:
        if len(gaps) == 1:
            return tidy(regime.sign(gaps[0]) * gaps[0])
        return square if factors(square)[0] == 0 else square_root(square, regime)
    except Unsettled:
        return sympy.Abs(tidy(gaps[0]), evaluate=False) if len(gaps) == 1 else sympy.sqrt(square)


def gaps(model: Model, stable: Regimes[Landmarks], optimum: Regimes[Landmarks]) -> Regimes[Expr | None]:
    """The least distance from a stable point to an optimum."""
    found: dict[Expr | None, list[Formula]] = {}
    for regime in refinement(model, model.assumptions, stable, optimum):
        facts = Regime(sympy.And(model.assumptions, regime.when), model.seconds)
        found.setdefault(_gap(regime.answer[0], regime.answer[1], facts), []).append(regime.when)
    given = model.assumptions
    return tuple(When(_any_of(whens, given, model.seconds), gap) for gap, whens in found.items())


def _any_of(whens: Sequence[Formula], given: Formula, seconds: float) -> Formula:
    if len(whens) == 1:
        return whens[0]
    union = sympy.Or(*whens)
    return sympy.true if ask.proves(union, given, seconds=seconds) else union


def _gap(stable: Landmarks, optimum: Landmarks, regime: Regime) -> Expr | None:
    if "infinite" in (stable.kind, optimum.kind) or not 0 < len(stable.points) * len(optimum.points) <= 256:
        return None
    found = {distance(a, b, regime) for a, b in product(stable.points, optimum.points)}
    if sympy.S.Zero in found or len(found) == 1:
        return sympy.S.Zero if sympy.S.Zero in found else found.pop()
    if any(value.free_symbols for value in found):
        return sympy.Min(*found, evaluate=False)
    return min(found, key=approximately)


def contracts(verdict: Verdict) -> bool:
    return "applies" in (verdict.theorem, verdict.sharper)


def stable_by_theorem(model: Model, stable: Regimes[Landmarks], verdicts: Regimes[Verdict]) -> Regimes[Landmarks]:
    """A contraction has one stable point, and it attracts."""

    def improved(found: Landmarks, verdict: Verdict) -> Landmarks:
        if not contracts(verdict):
            return found
        if found.kind != "partial" and not found.only:
            raise EngineError("the theorem applies, but the derived stable points are not a single point")
        if len(found.points) != 1:
            return found
        remark = "" if found.complete else UNIQUE_BY_THEOREM
        return replace(found, complete=True, attraction=("attracting",), remark=remark)

    def needs_help(found: Landmarks) -> bool:
        return found.kind == "partial" or "undecided" in found.attraction

    if not any(contracts(entry.answer) for entry in verdicts):
        return stable
    return _improved(model, stable, [verdicts], improved, needs_help)


def orbits_by_theorem(
    model: Model, orbits: Regimes[Orbit], verdicts: Regimes[Verdict], stable: Regimes[Landmarks]
) -> Regimes[Orbit]:
    def improved(orbit: Orbit, verdict: Verdict, found: Landmarks) -> Orbit:
        if not contracts(verdict):
            return orbit
        if orbit.evidence == "proved" and orbit.kind != "converges":
            raise EngineError("the theorem applies, but the derived orbit does not converge")
        limit = found.points if found.only else orbit.points if orbit.kind == "converges" else ()
        return orbit if orbit.evidence == "proved" else Orbit("converges", limit, "theorem", iterates=orbit.iterates)

    if not any(contracts(entry.answer) for entry in verdicts):
        return orbits
    if len(verdicts) == len(stable) == 1 < len(orbits) and any(o.answer.evidence != "proved" for o in orbits):
        orbits = (When(sympy.true, Orbit("undecided", evidence="observed")),)  # one argument for every start
    return _improved(model, orbits, [verdicts, stable], improved, lambda orbit: orbit.evidence != "proved")


def _improved(
    model: Model,
    answers: Regimes[T],
    using: list[Regimes[Any]],
    improve: Callable[..., T],
    needs_help: Callable[[T], bool],
) -> Regimes[T]:
    """Regimes are split only where that gains something. With a single regime, this is also a cross-check."""
    found: list[When[Any]] = []
    for entry in answers:
        is_single = entry.when is sympy.true and all(len(part) == 1 for part in using)
        parts = refinement(model, model.allowed, (entry,), *using) if is_single or needs_help(entry.answer) else ()
        better = [When(part.when, improve(*part.answer)) for part in parts]
        found += better if any(part.answer != entry.answer for part in better) else [entry]
    return tuple(found)


def all_cases(
    model: Model,
    verdicts: Regimes[Verdict],
    stable: Regimes[Landmarks],
    optimum: Regimes[Landmarks],
    orbits: Regimes[Orbit],
) -> tuple[tuple[Case, ...], bool]:
    """The cases, and whether Z3 confirms that they leave out no allowed value."""
    found = []
    for regime in refinement(model, model.allowed, orbits, stable, verdicts, optimum):
        orbit, points, verdict, best = regime.answer
        gap = _gap(points, best, Regime(sympy.And(model.allowed, regime.when), model.seconds))
        found.append(Case(regime.when, verdict, points, best, gap, orbit))
    return tuple(found), ask.proves(sympy.Or(*(case.when for case in found)), model.allowed, seconds=model.seconds)
