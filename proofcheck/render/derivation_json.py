"""A derivation as JSON."""

from typing import Any

import sympy

from proofcheck.language.notation import plain
from proofcheck.problems.exact.algebra import Point
from proofcheck.problems.orbits.dynamics import Orbit
from proofcheck.problems.results import Case, Derivation, Landmarks
from proofcheck.problems.update import Piece
from proofcheck.render.constants import constants_json
from proofcheck.render.derivation_math import condition, is_inexact, number, shown


def derivation_json(derived: Derivation) -> dict[str, Any]:
    model, update = derived.model, derived.update
    formula = _formula(update.formula) if update and update.formula else None
    blocks = update.blocks if update else ()
    return {
        "title": model.problem.title,
        "model": list(map(str, model.theta)),
        "candidate": list(map(str, model.phi)),
        "decoupled_risk": None if derived.risk is None else _formula((derived.risk,)),
        "performative_risk": None if derived.performative_risk is None else _formula((derived.performative_risk,)),
        "update_pieces": [
            {"of": list(map(str, group)), "pieces": list(map(_piece, pieces))} for group, pieces in blocks
        ],
        "cases": [_case(case, formula) for case in derived.cases],
        "coverage": "proved" if derived.is_covered else "undecided",
        "expect": [
            {"key": check.claim.key, "when": plain(check.claim.when), "status": check.status}
            | ({"where": _condition(check.where)} if check.status == "contradicted" else {})
            for check in derived.checks
        ],
        "cautions": list(derived.cautions),
    }


def _formula(values: Point) -> str | list[str] | None:
    if any(map(is_inexact, values)):
        return None
    texts = [plain(shown(value)) for value in values]
    return texts[0] if len(texts) == 1 else texts


def _condition(formula: Any) -> str:
    return plain(condition(formula)).replace("−", "-")


def _points(points: tuple[Point, ...]) -> list[list[dict[str, Any]]]:
    return [[number(value).as_json() for value in point] for point in points]


def _piece(piece: Piece) -> dict[str, Any]:
    found = piece.minimisers
    return {
        "when": _condition(piece.condition),
        "kind": found.kind if found else "partial",
        "points": _points(found.points if found else ()),
        "region": _condition(found.region) if found and found.region is not sympy.false else None,
    }


def _landmarks(found: Landmarks) -> dict[str, Any]:
    region = {"region": _condition(found.region)} if found.kind == "infinite" else {}
    return {"kind": found.kind, "points": _points(found.points), **region}


def _orbit(orbit: Orbit) -> dict[str, Any]:
    stops = orbit.kind in ("tie", "no-minimizer")
    return {
        "kind": orbit.kind,
        "evidence": orbit.evidence,
        "points": _points(orbit.points),
        "round": orbit.since if stops and orbit.evidence == "proved" else None,
        "closed_form": orbit.closed_form and _formula(orbit.closed_form),
        "closed_form_from": orbit.since if orbit.closed_form else None,
        "iterates": _points(orbit.iterates),
    }


def _case(case: Case, update: str | list[str] | None) -> dict[str, Any]:
    return {
        "when": _condition(case.when),
        **constants_json(case.verdict),
        "update": update,
        "stable": _landmarks(case.stable) | {"attraction": list(case.stable.attraction)},
        "optimum": _landmarks(case.optimum),
        "distance": None if case.gap is None else number(case.gap).as_json(),
        "orbit": _orbit(case.orbit),
    }
