"""Splitting an expression into tokens, with mathematical typography read as its plain spelling."""

import re
import unicodedata
from typing import NamedTuple

from proofcheck.language.errors import Place

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "  # noqa: SIM905
        "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega".split(),
        strict=True,
    )
)
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN_NAME = str.maketrans(GREEK | {"′": "'", "’": "'", "∆": "Delta"})
_PLAIN_SIGN = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("·×⋅∙∗", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys(("≤", "⩽", "≦"), "<="),
    **dict.fromkeys(("≥", "⩾", "≧"), ">="),
    **dict.fromkeys("⟨〈〈", "⟨"),
    **dict.fromkeys("⟩〉〉", "⟩"),
    **{"=": "==", "≠": "!=", "**": "^", "∥": "‖", "∧": "and", "∨": "or"},
}
_NOT_IN_NAMES = SUPERSCRIPTS + "¼-¾⅐-⅞"
_NAME = rf"(?:∆|[^\W\d{_NOT_IN_NAMES}])[^\W{_NOT_IN_NAMES}]*['′’]*"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<fraction>[¼-¾⅐-⅞])
      | (?P<superscript>⁻?[{SUPERSCRIPTS}]+)
      | (?P<name>{_NAME})
      | (?P<sign>\*\*|[<>=!]=|.)""",
    re.VERBOSE,
)
_SIGNS = {*"+-*/^<>(),|‖⟨⟩√∇", "<=", ">=", "==", "!=", "and", "or"}
_HINTS = {
    **dict.fromkeys("[]{}", "Group with round brackets."),
    "&": "Write `and`.",
    "%": "Write a percentage as a fraction, such as 5/100.",
    "\\": "Write `gamma` or `γ`, not LaTeX.",
}


class Token(NamedTuple):
    kind: str  # number, name, end, or the sign itself
    text: str
    offset: int


def plain_name(name: str) -> str:
    """One spelling for each name: γ is gamma, and θ₀ is theta0."""
    return unicodedata.normalize("NFKC", name).translate(_PLAIN_NAME)


def is_name(text: str) -> bool:
    return re.fullmatch(_NAME, text) is not None and text.lower() not in ("and", "or", "true")


def tokenize(text: str, place: Place) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        found, offset = match.group(), match.start()
        match match.lastgroup:
            case "number":
                tokens.append(Token("number", found, offset))
            case "fraction":
                tokens.append(Token("number", unicodedata.normalize("NFKC", found).replace("⁄", "/"), offset))
            case "superscript":
                power = unicodedata.normalize("NFKC", found).replace("−", "-")
                tokens += [Token("^", "^", offset), Token("number", power, offset)]
            case "name":
                kind = found.lower() if found.lower() in ("and", "or") else "name"
                tokens.append(Token(kind, plain_name(found), offset))
            case "sign":
                sign = _PLAIN_SIGN.get(found, found)
                if sign not in _SIGNS:
                    hint = _HINTS.get(found, "Remove it.")
                    raise place.error_in(text, offset, f"{found!r} has no meaning in an expression. {hint}")
                tokens.append(Token(sign, found, offset))
    return [*tokens, Token("end", "", len(text))]
