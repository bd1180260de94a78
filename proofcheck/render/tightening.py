"""A best constant as a document and as JSON."""

from decimal import Context, Decimal
from typing import Any

from proofcheck.language.notation import plain
from proofcheck.language.number import Number
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Compare, Const, Name
from proofcheck.proofs.results import Counterexample
from proofcheck.proofs.tighten.result import Constant
from proofcheck.render.certificate import Words, certificate_blocks
from proofcheck.render.document import Code, Document, Equation, Heading, Paragraph, listed
from proofcheck.render.proof import counterexample_blocks, counterexample_json, setting_blocks

_READABLE = 3_000  # characters of numbers; a longer worst case or certificate is only summed up
_ENCLOSURE_DIGITS = 12


def tightening_json(found: Constant, proof: Proof, scalar: Name) -> dict[str, Any]:
    return {
        "lower": found.lower and found.lower.as_json(),
        "upper": found.upper and found.upper.as_json(),
        "unbounded": found.status == "unbounded",
        "status": found.status,
        "scalar": scalar.name,
        "step": proof.steps[-1].name,
        "closed_form": found.closed_form and plain(found.closed_form),
        "attained": found.worst_case and found.is_attained,
        "worst_case": found.worst_case and counterexample_json(found.worst_case, proof),
        "message": " ".join([_plain_words(_answer(found, scalar)), *found.remarks]),
    }


def tightening_blocks(found: Constant, proof: Proof, scalar: Name) -> Document:
    step = proof.steps[-1]
    blocks = [*setting_blocks(proof), Heading(["The claim of ", step.name], 2), Equation(step.claim)]
    if found.certificate:
        at = ["It holds at ", *_equals(scalar, found.upper)] if found.upper else ["Why"]
        blocks += [Heading(at, 2), *certificate_blocks(found.certificate)]
    if found.worst_case:
        where = ["under ", *_equals(scalar, found.lower)] if found.lower else ["at every value"]
        blocks.append(Heading(["It fails ", *where], 2))
        blocks += (
            [] if found.is_attained else [Paragraph("No one point shows that. This one is of a family that does.")]
        )
        there = "at a million" if not found.lower else "at that value" if found.is_attained else "just under that value"
        blocks += _worst_case(found.worst_case, f"Every hypothesis holds, and {there} the claim has no room")
    answer = Paragraph(_answer(found, scalar))
    return [*blocks, Heading(f"Answer: {found.status}", 2), answer, *map(Paragraph, found.remarks)]


def _worst_case(found: Counterexample, opening: str) -> Document:
    numbers = [n for value in found.values.values() for n in (value if isinstance(value, tuple) else (value,))]
    if sum(len(number.exact or "") + 2 for number in numbers) <= _READABLE:
        return counterexample_blocks(found, opening)
    where = f"at a point in dimension {found.dimension} that is too long to print"
    return [Paragraph([f"{opening}, {where}. ", Code("--format json"), " has it."])]


def _answer(found: Constant, scalar: Name) -> Words:
    if found.status == "unbounded":
        return ["No value of ", scalar, " works."]
    if found.status == "unconstrained":
        return ["Every value of ", scalar, " works: the hypotheses make what it multiplies 0."]
    if found.status == "vacuous":
        names = listed(map(Code, found.blamed)) or ["the conditions on the scalars and functions"]
        return ["These hypotheses contradict each other, so anything follows from them: ", *names, "."]
    doubts = [" That stands only if ", *listed(map(Code, found.blamed)), " can be proved."] if found.blamed else []
    lower, upper = found.lower, found.upper
    if upper and lower == upper:
        about = [] if Decimal(short := _decimal(upper, 6)) == _constant(upper).value else [f", about {short}"]
        return ["The smallest value is exactly ", Compare("==", scalar, _constant(upper)), *about, ".", *doubts]
    if lower and upper:
        exactly: Words = [" It is ", found.closed_form, "."] if found.closed_form else []
        ends = f"{_decimal(lower, _ENCLOSURE_DIGITS)} and {_decimal(upper, _ENCLOSURE_DIGITS)}"
        return ["The best ", scalar, f" lies between {ends}.", *exactly, *doubts]
    if upper:
        return ["The claim holds at ", *_equals(scalar, upper), ", but no worst case was found.", *doubts]
    if lower:
        return ["The claim fails under ", *_equals(scalar, lower), ", but no certificate was found."]
    return ["Neither a certificate nor a worst case was found."]


def _constant(number: Number) -> Const:
    assert isinstance(number.tree, Const)
    return number.tree


def _decimal(number: Number, digits: int) -> str:
    value = _constant(number).value
    return f"{Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator)):g}"


def _equals(scalar: Name, number: Number) -> Words:
    """As a decimal if that is exact and shorter."""
    decimal = _decimal(number, _ENCLOSURE_DIGITS)
    if Decimal(decimal) == _constant(number).value and len(decimal) + 2 < len(number.exact or ""):
        return [scalar, f" = {decimal}"]
    return [Compare("==", scalar, _constant(number))]


def _plain_words(words: Words) -> str:
    return "".join(w if isinstance(w, str) else w.text if hasattr(w, "text") else plain(w) for w in words)
