"""Lean identifiers for users' names. Only ASCII letters, digits, `_` and `'` get through, so a name is never code."""

import re
from collections.abc import Hashable

from proofcheck.language.tokens import GREEK

_LETTERS = {name: letter for letter, name in GREEK.items() if letter not in "λΠΣωΩ"}  # the rest are taken
_LIBRARY = re.compile(r"R|V|[A-Z][A-Za-z].*|abs|max|min|sqrt|root|power|exp|log|id")  # what a theorem may refer to
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Names:
    """Gives each thing its own identifier."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def variable(self, thing: Hashable, name: str) -> str:
        stem, tail = re.findall(r"^(.*?)([0-9]*'*)$", _harmless(name))[0]
        word = _LETTERS.get(stem, stem) + tail
        word = self._unique(thing, word + "_" if _LIBRARY.fullmatch(word) else word)
        return word if re.fullmatch(r"[^\W_][0-9_']*", word) else f"«{word}»"  # a longer word might be a keyword

    def prefixed(self, thing: Hashable, prefix: str, name: str) -> str:
        return self._unique(thing, f"{prefix}_{_harmless(name)}")

    def _unique(self, thing: Hashable, word: str) -> str:
        if thing not in self._given:
            numbered = (f"{word}_{count}" if count > 1 else word for count in range(1, len(self._taken) + 2))
            self._given[thing] = next(candidate for candidate in numbered if candidate not in self._taken)
            self._taken.add(self._given[thing])
        return self._given[thing]


def internal(letter: str, index: int) -> str:
    """An identifier that no user's name can become."""
    return letter + str(index).translate(_SUBSCRIPTS)


def _harmless(name: str) -> str:
    word = re.sub(r"[^A-Za-z0-9_']+", "_", name[:60])
    return word if word[:1].isalpha() else f"x{word}"
