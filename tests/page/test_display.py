"""MathML, HTML and notebook display."""

import base64
import re

import pytest
import sympy

import proofcheck
from proofcheck.language.errors import Place
from proofcheck.language.parser import Scope, parse
from proofcheck.language.symbolic import symbol
from proofcheck.language.tree import scalar
from proofcheck.render import html
from proofcheck.render.document import Code, Heading, Items, Listing, Strong, Table
from proofcheck.render.mathml import mathml

SCOPE = Scope({name: scalar(name) for name in ("x", "y", "theta0", "rate")})


@pytest.mark.parametrize(
    ("text", "read", "structure"),
    [
        ("x - (y - 1)", "x−(y−1)", ""),
        (
            "(x + 1)/y",
            "x+1y",
            "<mfrac><mrow><mi>x</mi><mo form=infix>+</mo><mn>1</mn></mrow><mrow><mi>y</mi></mrow></mfrac>",
        ),
        ("(-x)^2", "(−x)2", "<msup>"),
        ("x*2*rate", "x⋅2⋅rate", ""),
        ("0 < theta0 <= 1", "0&lt;θ0≤1", "<msub><mi>θ</mi><mn>0</mn></msub>"),
        ("(x < 0 or y < 0) and x + y > 1", "(x&lt;0&ensp;or&ensp;y&lt;0)&ensp;and&ensp;x+y&gt;1", ""),
        ("Piecewise((1, x > 0), (y, True))", "{1ifx&gt;0yotherwise", "<mtable class=cases>"),
    ],
)
def test_mathml_keeps_the_meaning(text, read, structure):
    written = mathml(parse(text, SCOPE, Place("test")))
    assert re.sub("<[^>]*>", "", written) == read
    assert structure in written


def test_a_long_formula_can_break_across_lines():
    assert mathml(parse(" + ".join(["x*y/2"] * 12), SCOPE, Place("test"))).count("<wbr>") >= 5


def test_text_stays_text_in_every_block():
    bad = "<i>\x1b&"
    written = html.write(
        [Heading(bad), Items([[Strong(bad), Code(bad), scalar(bad)]]), Listing(bad), Table([bad], [[bad]])]
    )
    assert written.count(r"&lt;i&gt;\x1b&amp;") == 7


@pytest.mark.parametrize("command", ["derive", "simulate"])
def test_a_notebook_shows_mathematics_and_a_picture(command):
    shown = getattr(proofcheck, command)("c", set={"epsilon": "1/2", "start": 0})._repr_markdown_()
    assert r"$\theta$" in shown
    assert base64.b64decode(re.search(r"data:image/png;base64,(.*)\)", shown)[1]).startswith(b"\x89PNG")


def test_a_symbolic_result_shows_no_picture_and_gives_sympy():
    result = proofcheck.derive("c")
    assert "image/png" not in result._repr_markdown_()
    (update,) = result.derivation.update.formula
    assert sympy.diff(update, symbol("theta")) == symbol("epsilon")
