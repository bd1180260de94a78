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

    def picture(self) -> bytes | None:
        """A PNG image to show under the text in a notebook, if the result has one."""
        portrait = getattr(self, "portrait", None)
        if portrait is None:
            return None
        from proofcheck.render.plots import picture

        try:
            return picture(portrait(), "png")
        except InputError:  # a parameter has no value, so there is nothing to draw
            return None

    def _repr_markdown_(self) -> str:
        """A notebook shows only one form of a result, so the picture travels inside the Markdown."""
        from base64 import b64encode

        image = self.picture()
        figure = f"\n![A picture of this result](data:image/png;base64,{b64encode(image).decode()})\n" if image else ""
        return self.render("markdown") + figure
