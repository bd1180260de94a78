"""What every command returns."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from proofcheck.language.errors import InputError
from proofcheck.render import latex, markdown, text
from proofcheck.render.document import Document

Progress = Callable[[str], None] | None
_WRITERS = {"text": text.write, "markdown": markdown.write, "latex": latex.write}


class Result(ABC):
    """A typed result that can also show itself: in a terminal, in a file, and typeset in a notebook."""

    @property
    def exit_code(self) -> int:
        return 0

    @abstractmethod
    def as_json(self) -> dict[str, Any]: ...

    @abstractmethod
    def document(self) -> Document: ...

    def render(self, format: str = "text") -> str:
        """The result as text, json, markdown or latex."""
        if format == "json":
            return json.dumps(self.as_json(), indent=1, allow_nan=False) + "\n"
        if format not in _WRITERS:
            raise InputError(f"there is no format {format!r}. Use text, json, markdown or latex.")
        return _WRITERS[format](self.document())

    def __str__(self) -> str:
        return self.render()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.render())

    def _repr_markdown_(self) -> str:
        return self.render("markdown")
