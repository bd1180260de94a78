import random
from fractions import Fraction

import pytest

from proofcheck.language import tree
from proofcheck.language.building import PROOF_FUNCTIONS, SCALAR_FUNCTIONS
from proofcheck.language.errors import InputError, Place
from proofcheck.language.folding import rational_value
from proofcheck.language.notation import plain, pretty
from proofcheck.language.parser import Scope, parse
from proofcheck.language.symbolic import from_sympy, to_sympy

NAMES = {name: tree.scalar(name) for name in ("x", "y", "gamma", "theta0", "lambda", "E", "x'")}
NAMES |= {name: tree.Name(name, tree.Sort.VECTOR, False) for name in "uv"}


def read(text):
    return parse(text, Scope(NAMES, {"f": tree.scalar("f")}, SCALAR_FUNCTIONS | PROOF_FUNCTIONS), Place("file", "key"))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1*3", "3/10"),
        ("1e-3 + .5", "501/1000"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2**-1", "1/2"),
        ("1/2/4", "1/8"),
        ("1/2*4", "2"),
        ("7 - 2 - 1", "4"),
        ("½ × 3²", "9/2"),
        ("2⁻¹", "1/2"),
        ("MAX(1, |−3|, 2)", "3"),
    ],
)
def test_arithmetic_is_exact_with_the_usual_precedence(text, value):
    assert rational_value(read(text)) == Fraction(value)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("γ·‖u − v‖² ≤ ⟨u, v⟩", "gamma*norm(u - v)^2 <= dot(u, v)"),
        ("θ₀ = λ", "theta0 == lambda"),
        ("||u|| ≥ |x|", "norm(u) >= abs(x)"),
        ("∇f(u) ≠ 0", "grad(f, u) != 0"),
        ("√x > Ln(x′)", "sqrt(x) > log(x')"),
        ("0 < x <= 1", "0 < x and x <= 1"),
        ("x\u00a0>\n0 OR y > 0", "x > 0 or y > 0"),
    ],
)
def test_typography_means_the_same(typed, clean):
    assert read(typed) is read(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x", "column 2: an operator is missing. To multiply, write `2*x`"),
        ("x => 1", "write `>=`"),
        ("x > 1 -> x > 0", "the opposite of A"),
        ("not x > 0", "Write the opposite comparison"),
        ("gama", "Did you mean `gamma`?"),
        ("xy", "Did you mean `x*y`?"),
        ("x(1 + y)", "write `x*(`"),
        ("0,5", "decimal point"),
        ("(x + 1", "expected `)`"),
        ("x +", "found the end"),
        ("u + 1", "a vector and a scalar cannot be added"),
        ("u*v", "Write dot(u, v)"),
        ("u <= v", "Compare their norms"),
        ("u^2", "Use norm(u)"),
        ("x and y", "Write a comparison"),
        ("max(x)", "Write max(x, y, ...)"),
        ("Normal(0, 1)", "only in [data]"),
        ("Piecewise(x, y)", "write Piecewise("),
        ("__import__(x)", "there is no function"),
        ("x.real", "has no meaning"),
        ("x^1001", "beyond 1,000"),
        ("(10^1000)^1000", "10,000 digits"),
        ("1e99999", "10,000 digits"),
        ("9" * 10_001, "10,000 digits"),
        ("*".join(["10^1000"] * 5000), "10,000 digits"),
        ("((x^1000)^1000)^1000", "multiply to more"),
        ("(" * 201 + "x" + ")" * 201, "200 levels"),
        ("-" * 100_000 + "x", "200 levels"),
        ("x" + "/y" * 5000, "operations deep"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_place_and_the_mend(text, message):
    with pytest.raises(InputError, match=r"^file: key: column \d+") as error:
        read(text)
    assert message in str(error.value)


def test_input_at_the_limits_is_read():
    assert read("(" * 200 + "x" + ")" * 200) is NAMES["x"]
    assert plain(read("9" * 10_000)) == "9" * 10_000
    assert len(read("+".join(["x"] * 20_000)).terms) == 20_000
    assert plain(read("1 + 2*(" * 199 + "x" + ")" * 199)).count("+") == 199


def random_arithmetic(rng, depth):
    if depth == 0:
        return rng.choice(["2", "3", "0.5", "x", "y"])
    form = rng.choice(
        ["{} + {}", "{} - {}", "{}*{}", "{}/({})", "({})*({})", "-({})", "({})^2", "{} - ({})", "abs({})"]
    )
    return form.format(random_arithmetic(rng, depth - 1), random_arithmetic(rng, rng.randrange(depth)))


def test_printing_and_sympy_keep_the_value():
    rng, compared = random.Random(0), 0
    point = {NAMES["x"]: tree.const(Fraction(-3, 7)), NAMES["y"]: tree.const(Fraction(5, 11))}
    for _ in range(300):
        node = read(random_arithmetic(rng, 4))
        if (value := rational_value(tree.substitute(node, point))) is not None:
            compared += 1
            for text in (plain(node), pretty(node), plain(from_sympy(to_sympy(node)))):
                assert rational_value(tree.substitute(read(text), point)) == value, text
    assert compared > 250


def test_any_text_parses_or_gets_an_input_error():
    rng, parsed = random.Random(1), 0
    pieces = [
        *"xyuvf()(),+-*/^<>=|‖⟨⟩²√∇ 01.e'\"[#\\\x00é٣",
        "and",
        "or",
        "True",
        "dot(",
        "grad(",
        "Piecewise((",
        "mean(",
    ]
    for _ in range(20_000):
        try:
            node = read("".join(rng.choices(pieces, k=rng.randrange(8))))
        except InputError:
            continue
        parsed += 1
        assert read(plain(node)).sort is node.sort
    assert parsed > 300
