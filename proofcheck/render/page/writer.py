"""Filling the templates."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from proofcheck import __version__
from proofcheck.language import tree
from proofcheck.render import html, proof
from proofcheck.render.document import Equation, printable
from proofcheck.render.mathml import mathml
from proofcheck.render.page import figures, graph
from proofcheck.render.page.content import ProblemView, ProofView, TheoremView

_FOLDER = Path(__file__).parent
_TEMPLATES = {TheoremView: "theorem.html", ProofView: "proof.html", ProblemView: "problem.html"}


def _markup(write: Callable[..., str]) -> Callable[..., Markup]:
    return lambda *arguments: Markup(write(*arguments))


def _joined(folder: str) -> Markup:
    return Markup("\n".join(path.read_text("utf-8") for path in sorted((_FOLDER / folder).glob("*.*"))))


def _visible(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def write_page(view: TheoremView | ProofView | ProblemView) -> str:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(
        document=_markup(html.write),
        line=_markup(html.line_html),
        math=_markup(mathml),
        equation=_markup(lambda node: html.write([Equation(node)])),
        heading=lambda file: file.title or Path(file.source).name,  # a published page should not show folders
        tally=proof.tally,
        figure_data=figures.figure_data,
        map_data=figures.map_data,
    )
    environment.globals.update(tree=tree, graph=graph, proofs=proof, version=__version__)
    template = environment.get_template(_TEMPLATES[type(view)])
    return template.render(view=view, styles=_joined("styles"), scripts=_joined("scripts"))
