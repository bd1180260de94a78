"""The errors that users are meant to read."""

from collections.abc import Iterable
from dataclasses import dataclass


class InputError(ValueError):
    """Bad input or a missing tool. The message names the cause and the likely mend."""


class EngineError(RuntimeError):
    """Two engines contradict each other, or a checker rejects what a finder made. Never a pass."""


@dataclass(frozen=True)
class Place:
    """A key in a file, or a command-line option."""

    source: str
    key: str = ""

    def __truediv__(self, key: str) -> "Place":
        return Place(self.source, f"{self.key}.{key}" if self.key else key)

    def error(self, message: str) -> InputError:
        return InputError(": ".join(part for part in (self.source, self.key, message) if part))

    def error_in(self, text: str, offset: int, message: str) -> InputError:
        """An error that quotes the text and points at one character of it."""
        first = max(0, offset - 40)
        excerpt = "".join(c if c.isprintable() else " " for c in text[first : offset + 40])
        return self.error(f"column {offset + 1}: {message}\n    {excerpt}\n    {' ' * (offset - first)}^")


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A "did you mean" for the nearest known word."""
    from difflib import get_close_matches

    by_lowercase = {name.lower(): name for name in sorted(known)}
    nearest = get_close_matches(word.lower()[:100], by_lowercase, n=1)
    return f"Did you mean `{by_lowercase[nearest[0]]}`?" if nearest else otherwise
