"""`tighten` on single problems: each kind of answer, and each refusal."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from proof_files import proof_text

import proofcheck
from proofcheck import InputError, Source
from proofcheck.cli import main
from proofcheck.proofs.trusted.kernel import check_certificate

SMOOTH = {"f": 'smooth = "1"'}
CURVED = {"f": 'strongly_convex = "3", smooth = "5"'}
KINKED = {"f": ""}
AT_BEST = {"best": "grad(f, s) == 0"}


def source(*claims, scalars=None, vectors="x y z s", **tables):
    return Source("test.toml", proof_text(*claims, vectors=vectors, scalars={"c": "real", **(scalars or {})}, **tables))


def tighten(*claims, set=None, **tables):
    return proofcheck.tighten(source(*claims, **tables), "c", set=set, timeout=60)


def ends(found):
    return Fraction(found.lower.exact), Fraction(found.upper.exact)


EXACT = {
    "squares": ("dot(x, y) <= c*(norm(x)^2 + 4*norm(y)^2)", {}, "1/4"),
    "larger side first": ("c*norm(x)^2/3 >= norm(x)^2", {}, "3"),
    "zero": ("dot(grad(f, x) - grad(f, y), y - x) <= c*norm(x - y)^2", {"functions": SMOOTH}, "0"),
    "negative": ("f(x - grad(f, x)) <= f(x) + c*norm(grad(f, x))^2", {"functions": SMOOTH}, "-1/2"),
    "inner product as the quantity": (
        "norm(grad(f, x) - grad(f, y))^2 <= c*dot(grad(f, x) - grad(f, y), x - y)",
        {"functions": CURVED},
        "5",
    ),
    "no smoothness": (
        "f(x) - f(s) <= c*norm(grad(f, x))^2",
        {"functions": {"f": 'strongly_convex = "3"'}, "assume": AT_BEST},
        "1/6",
    ),
    "ball": ("f(x) - f(s) <= c", {"functions": SMOOTH, "assume": AT_BEST | {"near": "norm(x - s) <= 3"}}, "9/2"),
    "sphere": ("f(x) - f(s) <= c", {"functions": SMOOTH, "assume": AT_BEST | {"at": "norm(x - s) == 2"}}, "2"),
    "only scalars": (
        "a <= c*d",
        {"scalars": {"a": ">= 0", "b": "real", "d": "> 0"}, "assume": {"sum": "a + b <= 3*d", "half": "a <= 2*b"}},
        "2",
    ),
    "only numbers": ("3 <= 2*c", {}, "3/2"),
    "sum of norms": (
        "norm(x) + norm(y) <= c*norm(z)",
        {"assume": {"a": "norm(x) <= 2*norm(z)", "b": "norm(y) <= 3*norm(z)"}},
        "5",
    ),
    "affine error": (
        "norm(x/4 + y) <= c",
        {"assume": {"a": "norm(y) <= 1/10 + norm(x)/2", "b": "norm(x) <= 2"}},
        "8/5",
    ),
    "product of norms": (
        "norm(x) <= c*norm(y)",
        {"assume": {"a": "dot(z, x) <= -2*norm(x)^2", "b": "dot(z, x) >= -3*norm(x)*norm(y)"}},
        "3/2",
    ),
    "abs in a hypothesis": (
        "norm(x + y)^2 <= c*norm(x)^2",
        {"assume": {"a": "abs(dot(x, y)) <= norm(x)^2/3", "b": "norm(y) <= norm(x)"}},
        "8/3",
    ),
    "shifted factor": (
        "norm(x - y - (grad(f, x) - grad(f, y))/5) <= (1 + c)*norm(x - y)",
        {"functions": CURVED},
        "-3/5",
    ),
    "exact root": ("norm(x - y - (grad(f, x) - grad(f, y))/sqrt(16)) <= c*norm(x - y)", {"functions": CURVED}, "1/4"),
    "one subgradient at equal points": (
        "norm(grad(f, x) + grad(f, y))^2 <= c*norm(grad(f, x))^2",
        {"functions": KINKED, "assume": {"same": "x == y"}},
        "4",
    ),
    "a vector that three hypotheses force to zero": (
        "dot(x, z) + norm(y)^2 <= c*norm(z)^2",
        {
            "scalars": {"u": "<= 0"},
            "assume": {"a": "norm(x)^2 <= dot(y, z)", "b": "dot(y, z) <= u", "e": "norm(y) <= norm(z)"},
        },
        "1",
    ),
    "unrelated scalars": ("norm(x) <= c*norm(2*x)", {"scalars": {"h": "> 0", "k": "< -2"}}, "1/2"),
}


@pytest.mark.parametrize("name", EXACT)
def test_exact_constants(name):
    claim, tables, value = EXACT[name]
    found = tighten(claim, **tables)
    assert (found.status, found.lower.exact, found.upper.exact, found.exit_code) == ("exact", value, value, 0)
    check_certificate(found.certificate.sequent, found.certificate.refutations)
    assert found.as_json()["attained"] is True


NOT_ATTAINED = {
    "strict hypothesis": ("norm(y) <= c*norm(x)", {"assume": {"a": "norm(y) < 3*norm(x)"}}, "3"),
    "worst case at infinity": (
        "f(x - grad(f, x)) - f(s) <= c*(f(x) - f(s))",
        {"functions": SMOOTH, "assume": AT_BEST},
        "1",
    ),
    "worst case at a kink": (
        "norm(grad(f, y))^2 <= c*norm(x - s)^2",
        {"functions": KINKED, "assume": AT_BEST | {"step": "y == x - grad(f, y)/3"}},
        "9",
    ),
}


@pytest.mark.parametrize("name", NOT_ATTAINED)
def test_constants_that_no_point_attains(name):
    claim, tables, value = NOT_ATTAINED[name]
    found = tighten(claim, **tables)
    assert (found.lower.exact, found.upper.exact, found.as_json()["attained"]) == (value, value, False)


def test_an_irrational_constant_is_enclosed():
    found = tighten("dot(x, y) <= c*(norm(x)^2 + 2*norm(y)^2)")
    lower, upper = ends(found)
    assert found.status == "enclosed"
    assert lower**2 < Fraction(1, 8) < upper**2
    assert upper - lower <= upper / 10**9


def test_the_root_of_a_fraction_is_named():
    found = tighten("norm(x + y) <= c*norm(x)", assume={"short": "norm(y) <= norm(x)", "across": "dot(x, y) <= 0"})
    lower, upper = ends(found)
    assert lower**2 < 2 < upper**2
    assert found.as_json()["closed_form"] == "sqrt(2)"


@pytest.mark.parametrize(
    ("claim", "tables"),
    [
        ("norm(y) <= c*norm(x)", {}),
        ("dot(x, y) <= c*norm(x)^2", {}),
        ("f(x) <= c*norm(x)^2", {"functions": SMOOTH}),
        ("f(x) - f(s) <= c*norm(grad(f, x))^2", {"functions": SMOOTH, "assume": AT_BEST}),
        ("f(x) - f(s) <= c", {"functions": KINKED, "assume": AT_BEST | {"near": "norm(x - s) <= 1"}}),
    ],
)
def test_unbounded(claim, tables):
    found = tighten(claim, **tables)
    answer = found.as_json()
    assert (answer["unbounded"], answer["lower"], answer["upper"], found.exit_code) == (True, None, None, 0)


def test_a_huge_constant_is_not_called_unbounded():
    found = tighten("dot(x, y) <= c*norm(x)^2", assume={"long": "norm(y) <= 10^30*norm(x)"})
    assert ends(found) == (10**30, 10**30)


def test_contradictory_hypotheses_are_named():
    found = tighten("norm(x) <= c", assume={"short": "norm(x) <= 1", "fine": "norm(y) <= 1", "long": "norm(x)^2 >= 4"})
    assert (found.status, found.exit_code) == ("vacuous", 1)
    assert found.as_json()["message"].endswith("short and long.")


def test_every_value_can_work():
    found = tighten("norm(2*x - 2*y) <= c*norm(x - y)", assume={"same": "x == y"})
    assert (found.status, found.lower, found.upper, found.as_json()["unbounded"]) == (
        "unconstrained",
        None,
        None,
        False,
    )


def test_using_hides_the_other_assumptions():
    assume = {"loose": "norm(y) <= 3*norm(x)", "tight": "norm(y) <= 2*norm(x)"}
    assert ends(tighten("norm(y) <= c*norm(x)", assume=assume)) == (2, 2)
    assert ends(tighten(("norm(y) <= c*norm(x)", "loose"), assume=assume)) == (3, 3)


@pytest.mark.parametrize(("bound", "status", "code"), [(4, "exact", 0), (2, "conditional", 3)])
def test_an_earlier_step_in_using_has_to_be_proved(bound, status, code):
    claims = f"norm(y) <= {bound}*norm(x)", ("norm(x + y) <= c*norm(x)", "s1")
    found = tighten(*claims, assume={"a": "norm(y) <= 3*norm(x)"})
    assert (found.status, found.exit_code, ends(found)) == (status, code, (bound + 1, bound + 1))


def test_a_false_earlier_step_is_not_used():
    found = tighten("norm(y) <= norm(x)", "norm(y) <= c*norm(x)", assume={"a": "norm(y) <= 3*norm(x)"})
    assert ends(found) == (3, 3)


def test_the_scalars_own_value_and_condition_are_set_aside():
    assert ends(tighten("norm(x) <= c*norm(2*x)", scalars={"c": "7"})) == (Fraction(1, 2),) * 2
    assert "was set aside" in tighten("norm(x) <= c*norm(2*x)", scalars={"c": "> 1"}).as_json()["message"]


def test_set_gives_the_other_scalars_their_values():
    assert ends(tighten("norm(h*x) <= c*norm(x)", scalars={"h": "> 0"}, set={"h": "0.3"})) == (Fraction(3, 10),) * 2


@pytest.mark.parametrize(
    ("claim", "tables", "message"),
    [
        ("norm(h*x) <= c*norm(x)", {"scalars": {"h": "> 0"}}, r"step\[1\].claim: .*--set h=VALUE"),
        ("f(x) - f(y) <= c", {"scalars": {"b": "> 0"}, "functions": {"f": 'smooth = "b"'}}, "functions.f: .*--set b="),
        ("norm(x) < c*norm(y)", {}, "one comparison with <= or >="),
        ("norm(x) <= norm(y)", {}, "`c` does not occur"),
        ("norm(x)^2 <= c^2*norm(y)^2", {}, "not a plain factor"),
        ("norm(c*x) <= norm(y)", {}, "not a plain factor"),
        ("norm(x) <= c", {"assume": {"a": "norm(x) <= 2*c"}}, "assume.a: .*only in the last claim"),
        ("norm(x) <= c", {"assume": {"a": "norm(x) <= 1 or norm(x) <= 2"}}, "assume.a: .*`or`"),
        ("norm(x)^2 <= c*dot(x, y)", {}, "can be negative"),
        ("norm(x)^2 >= c*norm(x)^2", {}, "larger side"),
        ("abs(dot(x, y)) <= c*norm(x)^2", {}, "cases"),
        ("norm(x/sqrt(2)) <= c*norm(x)", {}, "not a fraction"),
        ("norm(x)^4 <= c*norm(x)^2", {}, "sum of numbers times inner products"),
        ("norm(mean(x))^2 <= c*mean(norm(x)^2)", {"random": "x"}, "mean"),
    ],
)
def test_refusals_say_what_to_change(claim, tables, message):
    with pytest.raises(InputError, match=message):
        tighten(claim, **tables)


def test_an_undeclared_scalar_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean `rate`"):
        proofcheck.tighten(source("norm(x) <= rate*norm(x)", scalars={"rate": "real"}), "rat")


def test_the_example_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "tighten.md").read_text("utf-8")
    found = proofcheck.tighten(Source("descent.toml", manual.split("```toml")[1].split("```")[0]), "c")
    assert (found.status, found.upper.exact, found.worst_case.dimension) == ("exact", "1/10", 1)


def test_too_many_steps_are_refused():
    define = {f"x{k + 1}": f"x{k} - grad(f, x{k})" for k in range(300)}
    with pytest.raises(InputError, match="which is the limit"):
        tighten("f(x300) - f(s) <= c*norm(x0 - s)^2", vectors="x0 s", functions=SMOOTH, define=define, assume=AT_BEST)


def test_running_out_of_time_claims_nothing():
    define = {f"x{k + 1}": f"x{k} - grad(f, x{k})" for k in range(30)}
    slow = source("f(x30) - f(s) <= c*norm(x0 - s)^2", vectors="x0 s", functions=SMOOTH, define=define, assume=AT_BEST)
    found = proofcheck.tighten(slow, "c", timeout=0.001)
    assert (found.status, found.lower, found.upper, found.exit_code) == ("undecided", None, None, 3)


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "json"])
def test_the_command_line(tmp_path, capsys, format):
    file = tmp_path / "proof.toml"
    file.write_text(source("norm(grad(f, x) - grad(f, y)) <= c*norm(7*x - 7*y)", functions=CURVED).text)
    assert main(["tighten", str(file), "c", "--format", format]) == 0
    printed = capsys.readouterr().out
    if format == "json":
        assert json.loads(printed)["upper"] == {"exact": "5/7", "float": 5 / 7}
    else:
        assert "about 0.714286" in printed


def test_a_product_of_inner_products_is_refused_even_where_it_seems_to_cancel():
    text = """
    vectors = ["u", "v"]
    scalars = { c = "real" }
    assume = { parallel = "dot(u, v)^2 - norm(u)^2*norm(v)^2 + norm(u)^2 >= norm(v)^2" }
    step = [{ claim = "norm(u)^2 <= c*norm(v)^2" }]
    """
    with pytest.raises(proofcheck.InputError, match="multiplies inner products"):
        proofcheck.tighten(proofcheck.Source("test", text), "c")
