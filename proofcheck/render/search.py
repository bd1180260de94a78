"""The answers of `search`, as documents and as JSON."""

from collections.abc import Sequence
from typing import Any

from proofcheck.language import tree
from proofcheck.language.notation import plain
from proofcheck.language.tree import TRUE, Compare
from proofcheck.regimes.question import PARAMETERS, Answer, Finding, Guarantee, Question, Regime, RegimeMap, Witness
from proofcheck.render.document import (
    Code,
    Document,
    Equation,
    Heading,
    Inline,
    Listing,
    Paragraph,
    Strong,
    listed,
    math,
)
from proofcheck.render.proof import engines

_DROPPED = {
    "strong-convexity": "the loss need not be convex",
    "smoothness": "the loss need not be smooth",
    "sensitivity": "the data may be arbitrarily sensitive",
    "convex-domain": "the domain need not be convex",
}
_METHODS = {"minimize": "full retraining", "gradient": "one projected gradient step of size η"}


def answer_json(answer: Answer) -> dict[str, Any]:
    question, regime, proved = answer.question, answer.regime, answer.guarantee
    return {
        "status": answer.status,
        **_witness_json(answer.witness),
        "bound": plain(question.bound),
        "where": None if question.where is TRUE else plain(question.where),
        "method": question.method,
        "drop": question.drop,
        "regime": regime and {"condition": plain(regime.condition), "exact": regime.is_exact},
        "proof": proved and {"name": proved.proof, "rate": plain(proved.rate), "checked_by": list(proved.checked_by)},
        "reason": answer.reason or None,
        "map": answer.map and map_json(answer.map),
    }


def picture_json(findings: Sequence[Finding], regime_map: RegimeMap | None) -> dict[str, Any]:
    listing = [
        {"name": f.name, "claim": f.sentence, "outcome": f.outcome, **_witness_json(f.witness)} for f in findings
    ]
    return {**_witness_json(None), "findings": listing, "map": regime_map and map_json(regime_map)}


def map_json(regime_map: RegimeMap) -> dict[str, Any]:
    return {
        "axes": list(regime_map.axes),
        "fixed": {name: plain(value) for name, value in regime_map.fixed.items()},
        "boxes": [{"x": [*map(float, b.x)], "y": [*map(float, b.y)], "status": b.status} for b in regime_map.boxes],
    }


def _witness_json(witness: Witness | None) -> dict[str, Any]:
    if witness is None:
        return dict.fromkeys(("parameters", "witness", "models", "updates", "ratio"))
    return {
        "parameters": {name: value.as_json() for name, value in witness.parameters.items()},
        "witness": witness.text,
        "models": [[model.as_json()] for model in witness.models],
        "updates": [[update.as_json()] for update in witness.updates],
        "ratio": witness.ratio.as_json(),
    }


def answer_document(answer: Answer) -> Document:
    question = answer.question
    document: Document = [Heading("Search for a violation"), Paragraph(_question(question))]
    if answer.status == "empty":
        return [
            *document,
            Paragraph([Strong("Empty."), " No parameters meet these conditions, so nothing is claimed."]),
        ]
    if answer.witness is not None:
        document += [Paragraph([Strong("Violated"), " at ", *_parameters(answer.witness), "."])]
        document += [Listing(answer.witness.text), Paragraph(_replayed(answer.witness, question.drop))]
    elif answer.status == "holds":
        document += [
            Paragraph([Strong("Holds."), " Z3 shows that the bound is nowhere in the region below the proved rate."])
        ]
    else:
        document += [Paragraph([Strong("Undecided. "), answer.reason])]
    if answer.regime is not None:
        document += _regime(answer.regime)
    if answer.guarantee is not None:
        document.append(Paragraph(_guarantee(answer.guarantee)))
    return document


def picture_document(findings: Sequence[Finding]) -> Document:
    document: Document = [Heading("Where the bound of Theorem 3.5 holds, and where it fails")]
    for finding in findings:
        line: list[Inline] = [Strong(finding.outcome.capitalize() + "."), " ", finding.sentence]
        if (witness := finding.witness) is not None:
            line += [" For example, ", witness.idea[0].lower() + witness.idea[1:], ": at ", *_parameters(witness), ", "]
            line += [*_pair(witness), ", against the ", math(witness.allowed), " in question."]
        document.append(Paragraph(line))
    hint: list[Inline] = [
        "Ask a question of your own, and see its problem file, with ",
        Code("--bound"),
        " or ",
        Code("--drop"),
        ".",
    ]
    return [*document, Paragraph(hint)]


def _question(question: Question) -> list[Inline]:
    line: list[Inline] = [f"Is G, {_METHODS[question.method]}, Lipschitz with constant ", question.bound]
    line += [
        " for every problem with 0 < γ ≤ β",
        ", ε ≥ 0 and η > 0" if len(question.parameters) == 4 else " and ε ≥ 0",
    ]
    if question.where is not TRUE:
        line += [", where ", question.where]
    return [*line, f", when {_DROPPED[question.drop]}?" if question.drop else "?"]


def _parameters(witness: Witness) -> list[Inline]:
    values = witness.parameters.items()
    return listed(Compare("==", PARAMETERS[name], value.tree) for name, value in values if value.tree)


def _pair(witness: Witness) -> list[Inline]:
    models, updates = listed(map(math, witness.models)), listed(map(math, witness.updates))
    return ["the models ", *models, " go to ", *updates, ", a ratio of ", math(witness.ratio)]


def _replayed(witness: Witness, drop: str | None) -> list[Inline]:
    names = {"gamma": "γ = ", "beta": "β = ", "sensitivity": "sensitivity "}
    found = listed([names[name], "∞" if value is None else math(value)] for name, value in witness.constants.items())
    line: list[Inline] = ["Derived afresh from this file: ", *found]
    line += [", on a domain that is not convex" * (drop == "convex-domain"), ". Here ", *_pair(witness)]
    if witness.allowed is None:
        return [*line, ", and the bound is undefined."]
    return [*line, ", and the bound allows ", math(witness.allowed), "."]


def _regime(regime: Regime) -> Document:
    if regime.condition is TRUE:
        return [Paragraph("The bound is violated at every point of the region.")]
    if regime.condition is tree.FALSE:
        return []
    extent = "exactly" if regime.is_exact else "at least"
    return [Paragraph(f"Within the region, the bound is violated {extent} where"), Equation(regime.condition)]


def _guarantee(proved: Guarantee) -> list[Inline]:
    line: list[Inline] = ["In every dimension, G is Lipschitz with constant ", proved.rate]
    if equations := [
        part for part in tree.conjuncts(proved.requires) if isinstance(part, Compare) and part.relation == "=="
    ]:
        line += [" where ", tree.all_of(equations)]
    line += [". That rests on ", str(proved.steps), " steps of the bundled proof ", Code(proved.proof)]
    return [*line, ", checked in this run", *([" by ", *engines(proved.checked_by)] if proved.checked_by else []), "."]
