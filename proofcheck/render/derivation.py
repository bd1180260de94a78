"""A derivation as a document: the problem, then its three answers with their working."""

from collections.abc import Callable
from typing import Any

import sympy

from proofcheck.language import tree
from proofcheck.language.tree import Node
from proofcheck.problems.exact.algebra import Variables
from proofcheck.problems.exact.solutions import Solutions
from proofcheck.problems.model import Model
from proofcheck.problems.results import Check, Derivation, Landmarks, Regimes
from proofcheck.problems.update import Piece
from proofcheck.render.constants import constants_blocks
from proofcheck.render.derivation_math import condition, equation, point, shown
from proofcheck.render.derivation_orbit import orbit_blocks
from proofcheck.render.document import (
    Block,
    Document,
    Equation,
    Heading,
    Inline,
    Items,
    Paragraph,
    Strong,
    Table,
    listed,
)

_MOST_COORDINATES_SHOWN = 6
_MOST_POINTS_SHOWN = 12


def derivation_document(derived: Derivation) -> Document:
    model = derived.model
    blocks: Document = [Heading(model.problem.title or "What retraining does")]
    blocks += [Paragraph(model.problem.note)] if model.problem.note else []
    blocks += [Items(_setting(model)), *map(Paragraph, derived.cautions)]
    blocks += [Heading("1. Does the theorem apply?", 2), *_theorem(derived)]
    blocks += [Heading("2. What is stable?", 2), *_risk(derived), *_update(derived), *_landmarks(derived)]
    blocks.append(Heading("3. What happens from the start?", 2))
    for entry in derived.orbits:
        blocks += [*_regime_heading(entry.when), *orbit_blocks(model, entry.answer)]
    if len(derived.cases) > 1:
        confirmed = "Z3 confirms" if derived.is_covered else "Z3 could not confirm in time"
        blocks.append(Paragraph(f"{confirmed} that the regimes cover every allowed value, boundaries included."))
    if derived.checks:
        rows = [_claim(model, check) for check in derived.checks]
        blocks += [Heading("The author's claims", 2), Table(["Claim", "Where", "Outcome"], rows)]
    return blocks


def _regime_heading(when: Any) -> list[Block]:
    return [] if when is sympy.true else [Heading(["When ", condition(when)], 3)]


def _setting(model: Model) -> list[list[Inline]]:
    problem = model.problem
    lines: list[list[Inline]] = [["Loss: ", problem.loss, "."]]
    if problem.abbreviations:
        lines.append(["With ", *listed(equation(name, name.body) for name in problem.abbreviations), "."])
    domain: list[Inline] = [", unconstrained"] if problem.domain is tree.TRUE else [", with ", problem.domain]
    lines.append(["Model: ", shown(model.theta), *domain, "."])
    laws = (
        [entry.symbol, " is drawn from ", tree.call(entry.family, *entry.arguments)]
        if entry.family
        else [equation(entry.symbol, entry.arguments[0])]
        for entry in problem.data
    )
    lines += [["Data: ", *listed(laws, ", "), "."]] if problem.data else []  # type: ignore[arg-type]
    values = [equation(p.node, p.value) for p in problem.parameters if p.value is not None]
    stated = (
        []
        if problem.assumptions is tree.TRUE
        else list(problem.assumptions.children if isinstance(problem.assumptions, tree.And) else [problem.assumptions])
    )
    lines += [["Parameters: ", *listed([*values, *stated], ", "), "."]] if values or stated else []
    if problem.gradient_step:
        lines.append(["Each round takes one projected gradient step of size ", problem.gradient_step, "."])
    if problem.memory:
        lines.append(["Each round keeps the last round's data with weight ", problem.memory, "."])
    return [*lines, ["Start: ", *([] if problem.start else ["any "]), shown(model.start), "."]]


def _theorem(derived: Derivation) -> list[Block]:
    """Working that is the same in a later regime is not repeated."""
    blocks: list[Block] = []
    for entry in derived.verdicts:
        verdict, *working = constants_blocks(entry.answer)
        blocks += [*_regime_heading(entry.when), verdict, *(block for block in working if block not in blocks)]
    return blocks


def _named(name: str, *arguments: Variables) -> Node:
    if len(arguments[0]) > _MOST_COORDINATES_SHOWN:
        return tree.scalar(name)
    return tree.call(name, *map(shown, arguments))


def _risk(derived: Derivation) -> list[Block]:
    model = derived.model
    if derived.risk is None:
        return [Paragraph("No closed form was found for the mean loss, so the answers below rest on floating point.")]
    if len(model.theta) > _MOST_COORDINATES_SHOWN:
        return [Paragraph("The decoupled risk has a closed form, which is long. The JSON output has it.")]
    blocks: list[Block] = [
        Paragraph(
            [
                "The decoupled risk is the mean loss of ",
                shown(model.phi),
                " on the data that ",
                shown(model.theta),
                " induces:",
            ]
        ),
        Equation(equation(_named("DPR", model.theta, model.phi), derived.risk)),
    ]
    if derived.slope:
        word = "derivative" if len(model.phi) == 1 else "gradient"
        blocks.append(Paragraph([f"Its {word} in ", shown(model.phi), " is ", shown(derived.slope), "."]))
    return blocks


def _update(derived: Derivation) -> list[Block]:
    model, update = derived.model, derived.update
    if update is None or all(piece.minimisers is None for _, pieces in update.blocks for piece in pieces):
        return [Paragraph("No closed form was found for the update.")] if derived.risk is not None else []
    if model.gradient_step is not None:
        lead = "A step against the gradient at the deployed model, projected on the domain, gives the update:"
    elif derived.slope and model.domain is sympy.true:
        lead = "The minimisers are among the stationary points, which gives the update:"
    else:
        lead = "Comparing the stationary points, the kinks and the boundary of the domain gives the update:"
    blocks: list[Block] = [Paragraph(lead)]
    for group, pieces in update.blocks:
        is_whole = len(group) == len(model.phi)
        if len(pieces) == 1 and len(group) > 3 and pieces[0].minimisers and (only := pieces[0].minimisers.only):
            names = (tree.scalar(f"G_{model.phi.index(x) + 1}") for x in group)
            blocks += [Equation(equation(name, value)) for name, value in zip(names, only, strict=True)]
            continue
        indices = tuple(tree.scalar(f"G_{model.phi.index(x) + 1}") for x in group)
        name = _named("G", model.theta) if is_whole else indices[0] if len(group) == 1 else tree.Row(indices)
        single = [piece for piece in pieces if piece.minimisers and piece.minimisers.only]
        values = tuple(shown(piece.minimisers.only) for piece in single if piece.minimisers)
        if len(pieces) == 1 and single:
            blocks.append(Equation(equation(name, values[0])))
        elif single:
            blocks.append(
                Equation(equation(name, tree.Piecewise(values, tuple(condition(p.condition) for p in single))))
            )
        blocks += [Paragraph(_exception(piece, group)) for piece in pieces if piece not in single]
    if model.memory is not None:
        blocks.append(Paragraph("That is the update on fresh data. Memory changes the orbit, but not what is stable."))
    return blocks


def _exception(piece: Piece, group: Variables) -> list[Inline]:
    where: list[Inline] = ["For every model"] if piece.condition is sympy.true else ["If ", condition(piece.condition)]
    if piece.minimisers is None:
        return [*where, ", no closed form was found."]
    if piece.minimisers.is_empty:
        return [*where, ", there is no minimiser."]
    return [*where, ", there is a tie between ", *_members(piece.minimisers, group), "."]


def _members(found: Solutions, variables: Variables, labels: tuple[str, ...] = ()) -> list[Inline]:
    items = [point(values) for values in found.points[:_MOST_POINTS_SHOWN]]
    for item, label in zip(items, labels, strict=False):
        item += [f" ({label})"] if label != "undecided" else []
    if len(found.points) > _MOST_POINTS_SHOWN:
        items.append([f"{len(found.points) - _MOST_POINTS_SHOWN} more"])
    if found.kind == "infinite":
        meeting: list[Inline] = [] if found.region is sympy.true else [" with ", condition(found.region)]
        items.append(["all ", shown(variables), *meeting])
    return listed(items)


def _in_regimes(regimes: Regimes[Any], line: Callable[[Any], list[Inline]], opening: list[Inline]) -> list[Block]:
    if regimes[0].when is sympy.true:
        return [Paragraph([*opening, " ", *line(regimes[0].answer)])]
    items = [["When ", condition(entry.when), ": ", *line(entry.answer)] for entry in regimes]
    return [Paragraph(opening), Items(items)]


def _landmarks(derived: Derivation) -> list[Block]:
    model = derived.model

    def described(found: Landmarks) -> list[Inline]:
        members = _members(found, model.theta, found.attraction)
        if found.kind == "partial":
            reason = f": {found.remark}." if found.remark else "."
            return [*members, " (found by search; there may be others)", reason] if members else ["unknown", reason]
        if found.is_empty:
            return ["none."]
        closing = f"; {found.remark}." if found.remark else "." if found.complete else ", and maybe others."
        return [*members, closing]

    blocks = _in_regimes(
        derived.stable, described, [Strong("Stable points"), ", which minimise the risk on the data that they induce:"]
    )
    if derived.performative_risk is not None and len(model.theta) <= _MOST_COORDINATES_SHOWN:
        blocks.append(Paragraph("The performative risk is the mean loss of a model on its own data:"))
        blocks.append(Equation(equation(_named("PR", model.theta), derived.performative_risk)))
    blocks += _in_regimes(derived.optimum, described, [Strong("Optima"), ", which minimise the performative risk:"])
    if known := tuple(entry for entry in derived.gaps if entry.answer is not None):
        opening: list[Inline] = [Strong("Distance"), " from an optimum to the nearest stable point:"]
        blocks += _in_regimes(known, lambda gap: [*point((gap,)), "."], opening)
    return blocks


def _claim(model: Model, check: Check) -> list[list[Inline]]:
    claim = check.claim
    values = [each[0] if len(each) == 1 else tree.Row(each) for each in claim.points]
    outcome: list[Inline] = [Strong(check.status) if check.status == "contradicted" else check.status]
    if check.where is not sympy.true:
        outcome += [" when ", condition(check.where)]
    stated: list[Inline] = [claim.word] if claim.word else listed(values) or ["none"]
    return [[f"{claim.key}: ", *stated], ["everywhere" if claim.when is tree.TRUE else claim.when], outcome]
