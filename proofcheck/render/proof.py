"""A checked proof as a document and as JSON."""

from collections import Counter
from collections.abc import Iterable
from math import lcm
from typing import Any

from proofcheck.language import tree
from proofcheck.language.notation import plain
from proofcheck.language.number import Number
from proofcheck.language.proof import Function, Proof
from proofcheck.language.tree import Compare, Node
from proofcheck.proofs.results import STATUSES, Counterexample, StepResult, Values
from proofcheck.render.certificate import Words, certificate_blocks, fact_words
from proofcheck.render.document import Code, Document, Equation, Heading, Items, Paragraph, listed, math

ENGINE_NAMES = {"sympy": "SymPy", "z3": "Z3", "lean": "Lean", "numpy": "NumPy"}
_MOST_LISTED_SAMPLES = 10_000


def setting_blocks(proof: Proof) -> Document:
    """The title, and all that the file declares and assumes."""
    lines: list[Words] = []
    if proof.vectors:
        lines.append(["Vectors: ", *listed(proof.vectors), "."])
    if proof.scalars:
        described = (
            _equation(s.node) if s.value else s.node if s.condition is tree.TRUE else s.condition for s in proof.scalars
        )
        lines.append(["Scalars: ", *listed(described), "."])
    lines += map(_function_words, proof.functions)
    declared = [*proof.vectors, *(scalar.node for scalar in proof.scalars), *(f.symbol for f in proof.functions)]
    if random := [node for node in declared if node.random]:
        lines.append(["Varying with the sample: ", *listed(random), "."])
    lines += [["Let ", _equation(abbreviation), "."] for abbreviation in proof.abbreviations]
    lines += [["Assume ", Code(name), ": ", condition, "."] for name, condition in proof.assumptions.items()]
    note: Document = [Paragraph(proof.note)] if proof.note else []
    setting: Document = [Paragraph("The setting:"), Items(lines)] if lines else []
    return [Heading(proof.title or proof.source), *note, *setting]


def _equation(abbreviation: Node) -> Node:
    return Compare("==", abbreviation, abbreviation.children[0])


def _function_words(function: Function) -> Words:
    gamma, beta = function.strongly_convex, function.smooth
    convex: Words = ["convex"] if gamma is tree.ZERO else [gamma, "-strongly convex"]
    smooth: Words = [" and ", beta, "-smooth"] if beta else []
    return [function.symbol, " is ", *convex, *smooth, "."]


def engines(checked_by: Iterable[str]) -> Words:
    return listed(ENGINE_NAMES.get(engine, engine) for engine in checked_by)


def step_blocks(result: StepResult) -> Document:
    """A heading with the status, the claim, and why it has that status."""
    checked: Words = [", checked by ", *engines(result.checked_by)] if result.checked_by else []
    blocks: Document = [Heading([result.name, f": {result.status}", *checked], 2), Equation(result.step.claim)]
    blocks += [Paragraph(result.step.note)] if result.step.note else []
    blocks += [Paragraph(remark) for remark in result.remarks]
    return blocks + _reason(result)


def _reason(result: StepResult) -> Document:
    if result.counterexample:
        repair: Document = [Paragraph("It holds with this constant:"), Equation(result.repair)] if result.repair else []
        return [*counterexample_blocks(result.counterexample), *repair]
    if result.status == "undecided":
        advice = "Split it into smaller steps, name what it needs in `using`, or raise --timeout."
        return [Paragraph(f"Neither a proof nor a counterexample was found in time. {advice}")]
    used = _used(result)
    if result.status == "vacuous":
        sentence = ["These hypotheses contradict each other, so anything follows from them: ", *used, "."]
    else:
        sentence = ["Uses ", *used, "."] if used else ["Uses no hypothesis."]
    if result.doubts:
        sentence += [" It stands only if ", *listed(map(Code, result.doubts)), " can be proved."]
    derivation = (
        certificate_blocks(result.certificate) if result.certificate else [Paragraph("No certificate was found.")]
    )
    return [Paragraph(sentence), *derivation]


def _used(result: StepResult) -> Words:
    groups: list[tuple[Any, ...]] = [(Code(name),) for name in result.used]
    for fact in result.certificate.sequent.facts if result.certificate else ():
        if fact.kind in ("scalar", "function"):
            groups.append(tuple(fact_words(fact)[:2]))
    return listed(map(list, dict.fromkeys(groups)))


def counterexample_blocks(
    found: Counterexample, opening: str = "Every hypothesis holds, and the claim fails"
) -> Document:
    tables = [found.values, *(sample.values for sample in found.samples)]
    has_vectors = any(isinstance(value, tuple) for table in tables for value in table.values())
    lines = [_assignments(found.values)] if found.values else []
    for number, sample in enumerate(found.samples, 1):
        lines.append(
            [f"sample {number}, with probability ", tree.Const(sample.weight), ": ", *_assignments(sample.values)]
        )
    where = f", in dimension {found.dimension}" if has_vectors else ""
    blocks: Document = [Paragraph(f"{opening}{where}, at:"), Items(lines)] if lines else []
    if found.broken:
        return [*blocks, Paragraph(["There it reads " if lines else "It reads ", found.broken, "."])]
    return [*blocks, Paragraph(f"The claim is undefined there: {found.undefined}.")]


def _assignments(values: Values) -> Words:
    def shown(value: Number | tuple[Number, ...]) -> Node:
        coordinates = [math(number) for number in (value if isinstance(value, tuple) else (value,))]
        nodes = tuple(piece for piece in coordinates if isinstance(piece, Node))
        return tree.Row(nodes) if len(nodes) > 1 else nodes[0]

    return listed((Compare("==", node, shown(value)) for node, value in values.items()), ", ")


def tally(statuses: Iterable[str]) -> str:
    counts = Counter(statuses)
    return ", ".join(f"{counts[status]} {status}" for status in (*STATUSES, "skipped") if counts[status])


def step_json(result: StepResult, proof: Proof) -> dict[str, Any]:
    return {
        "name": result.name,
        "status": result.status,
        "checked_by": list(result.checked_by),
        "counterexample": result.counterexample and counterexample_json(result.counterexample, proof),
        "claim": plain(result.step.claim),
        "used": list(result.used),
        "certificate": result.certificate is not None,
        "repair": result.repair and plain(result.repair),
        "message": _message(result),
    }


def _message(result: StepResult) -> str:
    sentences = list(result.remarks)
    if result.status == "vacuous":
        sentences.insert(
            0, f"These contradict each other: {', '.join(result.used) or 'the conditions on the scalars'}."
        )
    if result.doubts:
        sentences.insert(0, f"It rests on steps that are not proved: {', '.join(result.doubts)}.")
    if result.counterexample and result.counterexample.undefined:
        sentences.insert(0, f"The claim is undefined: {result.counterexample.undefined}.")
    return " ".join(sentences)


def counterexample_json(found: Counterexample, proof: Proof) -> dict[str, Any]:
    """Samples are repeated until they are equally likely. Past a limit they carry a `probability` instead."""

    def named(values: Values) -> dict[str, Any]:
        entries = {}
        for node, value in values.items():
            data = [number.as_json() for number in value] if isinstance(value, tuple) else value.as_json()
            entries[plain(node)] = entries[proof.spellings.get(plain(node), plain(node))] = data
        return entries

    size = lcm(*(sample.weight.denominator for sample in found.samples))
    if size <= _MOST_LISTED_SAMPLES:
        samples = [entry for s in found.samples for entry in [named(s.values)] * int(s.weight * size)]
    else:
        samples = [named(s.values) | {"probability": Number.of(s.weight).as_json()} for s in found.samples]
    return named(found.values) | ({"samples": samples} if samples else {})
