"""The first answer of a derivation: whether the theorem applies."""

from typing import Any

from proofcheck.language.notation import plain
from proofcheck.language.number import Number
from proofcheck.language.symbolic import from_sympy
from proofcheck.problems.constants.estimate import Sentence
from proofcheck.problems.constants.results import Constant, Verdict
from proofcheck.render.document import Block, Inline, Items, Paragraph, Strong, Table, listed, math

_ROWS = {
    "gamma": ("γ", "strong convexity of the loss"),
    "beta": ("β", "smoothness in the model and in the data"),
    "beta_data": ("β in z", "smoothness in the data alone"),
    "sensitivity": ("sensitivity", "Lipschitz constant of the data's law in W₁"),
    "gamma_mean": ("mean γ", "strong convexity of the mean loss"),
}
_LONGEST_FORMULA = 70


def constants_json(verdict: Verdict) -> dict[str, Any]:
    def number(value: Any) -> dict[str, Any] | None:
        return None if value is None else Number.of(value).as_json()

    def constant(found: Constant) -> dict[str, Any]:
        return (number(found.value) or {"exact": None, "float": None}) | {"kind": found.kind}

    rounds = verdict.rounds
    return {
        "constants": {name: constant(getattr(verdict, name)) for name in (*_ROWS, "beta_model")},
        "theorem": verdict.theorem,
        "failing": list(verdict.failing),
        "rate": number(verdict.rate),
        "sharper": {
            "theorem": verdict.sharper,
            "failing": list(verdict.sharper_failing),
            "rate": number(verdict.sharper_rate),
        },
        "rounds": rounds
        and {key: number(getattr(rounds, key)) for key in ("accuracy", "distance", "count", "printed")},
    }


def constants_blocks(verdict: Verdict) -> list[Block]:
    rows = [
        [name, meaning, _value(found), found.kind]
        for key, (name, meaning) in _ROWS.items()
        for found in [getattr(verdict, key)]
    ]
    blocks: list[Block] = [Paragraph(_printed(verdict)), Table(["Constant", "Meaning", "Value", "Kind"], rows)]
    blocks.append(Items([line for line in _working(verdict) if line]))
    return blocks + [Paragraph(line) for line in (_sharper(verdict), _rounds(verdict)) if line]


def _number(value: Any) -> list[Inline]:
    """A formula, with a decimal beside it where that helps, or instead of it where it is too long to read."""
    number = Number.of(value)
    if number.approximation is None:
        return [math(number)]
    if value.is_Rational and value.q <= 1000:
        return [math(number)]
    if value.is_Rational or len(plain(from_sympy(value))) > _LONGEST_FORMULA:
        return ["about ", math(number.approximation)]
    return [math(number), " ≈ ", math(number.approximation)]


def _value(constant: Constant) -> list[Inline]:
    return ["∞" if constant.kind == "infinite" else "?"] if constant.value is None else _number(constant.value)


def _printed(verdict: Verdict) -> list[Inline]:
    if verdict.theorem == "applies":
        rate = [", at the rate sensitivity·β/γ = ", *_number(verdict.rate)] if verdict.rate is not None else []
        return [
            Strong("Theorem 3.5 applies"),
            *rate,
            ". There is exactly one stable point, and every start converges to it.",
        ]
    if verdict.theorem == "undecided":
        return [Strong("Whether Theorem 3.5 applies is undecided."), " Not settled: ", *listed(verdict.unsettled), "."]
    line: list[Inline] = [
        Strong("Theorem 3.5 is silent."),
        " It needs ",
        *listed(verdict.failing),
        ", which this problem lacks.",
    ]
    if verdict.rate is not None:
        line += [" Here sensitivity·β/γ = ", *_number(verdict.rate), "."]
    return line


def _working(verdict: Verdict) -> list[list[Inline]]:
    def sentences(working: tuple[Sentence, ...]) -> list[Inline]:
        pieces = [piece for sentence in working if sentence for piece in (" ", *sentence)]
        return [piece if isinstance(piece, str) else math(piece) for piece in pieces]

    def item(name: str, constant: Constant, conclusion: str) -> list[Inline]:
        line = [Strong(f"{name}."), *sentences(constant.working)]
        if constant.kind == "unknown":
            return [*line, " No constant was proved, and none was ruled out."]
        if constant.value is None:
            return [*line, " No finite constant will do."]
        if constant.kind == "sharp":
            return [*line, f" {conclusion} is ", *_value(constant), "."]
        reached = [] if constant.reached is None else [", and nothing beyond ", *_number(constant.reached), " is"]
        return [*line, " The constant ", *_value(constant), " is valid", *reached, "."]

    return [
        item("Strong convexity", verdict.gamma, "The largest valid constant"),
        item("Smoothness in the model", verdict.beta_model, "The gradient's least Lipschitz constant"),
        item("Smoothness in the data", verdict.beta_data, "The least Lipschitz constant on the support"),
        item("Sensitivity", verdict.sensitivity, "The least Lipschitz constant on the domain"),
    ]


def _sharper(verdict: Verdict) -> list[Inline]:
    opening = "The proof uses only smoothness in the data, and strong convexity only of the mean loss."
    rate = [] if verdict.sharper_rate is None else _number(verdict.sharper_rate)
    if verdict.sharper == "applies":
        if verdict.theorem == "applies" and verdict.sharper_rate == verdict.rate:
            return []
        return [
            opening,
            " ",
            Strong("In that sharper form it applies"),
            *([", at the rate ", *rate] if rate else []),
            ".",
        ]
    if verdict.sharper == "undecided":
        return [opening, " Whether it applies in that sharper form is undecided."]
    line: list[Inline] = [opening, " In that sharper form it still needs ", *listed(verdict.sharper_failing), "."]
    return [] if verdict.sharper_failing == verdict.failing else line


def _rounds(verdict: Verdict) -> list[Inline]:
    if (rounds := verdict.rounds) is None:
        return []
    line: list[Inline] = ["From a distance of ", *_number(rounds.distance), ", the model is within "]
    line += [math(float(rounds.accuracy)), " of the stable point after ", math(rounds.count)]
    line += [" round." if rounds.count == 1 else " rounds."]
    if rounds.printed is not None and rounds.printed != rounds.count:
        line += [" The theorem's own estimate asks for ", math(rounds.printed), "."]
    return line
