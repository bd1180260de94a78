"""The constants of problems whose answers were worked out from the definitions (model-labelled)."""

import math
from math import e, erf, exp, inf, pi, sqrt

import pytest
import sympy

from proofcheck.language.files import Source
from proofcheck.language.problem import load_problem
from proofcheck.language.symbolic import symbol
from proofcheck.problems.constants import PARTS, assemble, derive_constants, judge
from proofcheck.problems.exact import ask
from proofcheck.problems.model import build_model
from proofcheck.render import constants as render
from proofcheck.render import text

NAMES = ("gamma", "beta", "beta_data", "sensitivity")
HUBER = "Piecewise(((y - t)^2/2, abs(y - t) <= 1), (abs(y - t) - 1/2, True))"
SQUARED, UNIT = "(y - t)^2", "0 <= t <= 1"
LABEL = "b=Bernoulli(1/2 + t/8);y=2*b - 1"


def model_of(loss, domain, data, parameters="", names="t", extra=""):
    lines = [f'loss = "{loss}"', f"model = {names.split()}", extra] + [f'domain = "{domain}"'] * bool(domain)
    for table, entries in (("parameters", parameters), ("data", data)):
        lines += [f"[{table}]", *('{} = "{}"'.format(*entry.split("=", 1)) for entry in entries.split(";") if entry)]
    return build_model(load_problem(Source("test", "\n".join(lines))))


def verdict_of(*arguments, when=sympy.true, **options):
    model = model_of(*arguments, **options)
    return judge(model, derive_constants(model), when)


def logistic(t):
    return 1 / (1 + exp(-t))


LOSSES = {
    "quantile": ("max(3*(y - t), t - y)", "", "y=Normal(1 + t/2, 1)", (0, inf, inf, 1 / 2)),
    "kink out of reach": ("abs(y - t) + t^2/2", UNIT, "y=Uniform(2 + t, 3 + t)", (1, 1, 0, 1)),
    "kinks on the boundary": ("abs(y - t) + t^2/2", UNIT, "y=Bernoulli(1/4 + t/2)", (1, 2, 2, 1 / 2)),
    "concave kink": ("(y - t)^2 - abs(t)", "-1 <= t <= 1", "y=Normal(t/4, 1)", (0, inf, 2, 1 / 4)),
    "kink under a root": ("sqrt(t^2 + t^4) + (y - t)^2", "-1 <= t <= 1", "y=Normal(t/4, 1)", (2, inf, 2, 1 / 4)),
    "no data": ("t^2", "", "y=t", (2, 2, 0, 0)),
    "step": ("Piecewise((1, y > t), (0, True)) + t^2", UNIT, "y=Uniform(0, 1 + t)", (0, inf, inf, 1 / 2)),
    "huber": (HUBER + " + t^2/4", "", "y=Normal(t/3, 2)", (1 / 2, 3 / 2, 1, 1 / 3)),
    "squared hinge": ("max(0, 1 - y*t)^2 + t^2/2", "-2 <= t <= 2", LABEL, (1, 3, 3, 1 / 4)),
    "logistic": ("log(1 + exp(t)) - y*t", "-1 <= t <= 1", "y=Bernoulli(1/2 + t/4)", (e / (1 + e) ** 2, 1, 1, 1 / 4)),
    "logistic on a box": (
        *("log(1 + exp(t*x)) + t^2/2", "-1 <= t <= 1", "x=Uniform(t/4 - 1, t/4 + 1)"),
        (1, 89 / 64, logistic(1.25) * (1 + 1.25 * logistic(-1.25)), 1 / 4),
    ),
    "poisson": ("exp(t) - y*t + t^2", "t <= 0", "y=Exponential(exp(t/2))", (2, 3, 1, 1 / 2)),
    "cauchy": ("log(1 + (y - t)^2) + t^2", "", "y=Normal(t/4, 1)", (7 / 4, 4, 2, 1 / 4)),
    "quartic": ("(y - t)^4 + t^2", UNIT, "y=Uniform(0, 1 + t)", (2, 50, 48, 1 / 2)),
    "support on a line": ("(a - t)^2/2 + (b - t)^2", "", "a=t/2;b=-t/2", (3, 3, sqrt(1 / 2), sqrt(1 / 2))),
    "support on a curve": ("(a - t)^2/2 + (b - t)^2/2", UNIT, "a=t;b=t^2", (2, 2, sqrt(2), sqrt(5))),
    "odd value at one data point": ("Piecewise((t, y == 0), (0, True)) + t^2", "", "y=t", (2, inf, inf, 1)),
    "step at the edge of the support": ("Piecewise((t, y > 0), (0, True)) + t^2", "", "y=max(0, t)", (2, inf, inf, 1)),
    "flatter at one data point": ("Piecewise((1, y == 0), (2, True))*t^2", UNIT, "y=t", (2, inf, inf, 1)),
    "one data point": (SQUARED, "", "y=3", (2, 2, 0, 0)),
}
DATA = {
    "uniform scale": ("t >= 0", "y=Uniform(-t, 2*t)", 5 / 6),
    "normal, both moving": ("t >= 0", "y=Normal(t, 1 + t)", sqrt(2 / pi / e) + erf(sqrt(1 / 2))),
    "centred exponential": (UNIT, "n=Exponential(1 + t);y=n - t", 2 / e),
    "root": (UNIT, "y=sqrt(t)", inf),
    "bump": ("", "y=Normal(exp(-t^2), 1)", sqrt(2 / e)),
    "clipped": ("", "y=max(0, min(1, 2 - 3*t))", 3),
    "censored": ("", "n=Normal(t/2, 1);y=max(n, 0)", 1 / 2),
    "threshold": ("t >= 0", "v=Exponential(2);y=Piecewise((1, v >= t), (0, True))", 1 / 2),
    "mixture": (UNIT, "b=Bernoulli(t/2);y=Normal(3*b, 1)", 3 / 2),
    "mixture of spreads": (UNIT, "b=Bernoulli(t);y=Normal(0, 1 + b)", sqrt(2 / pi)),
    "points that move apart": ("", "b=Bernoulli(1/4);y=(3*b - 1)*t", 5 / 4),
    "spreading with a fixed mean": (UNIT, "a=Bernoulli(t);b=Bernoulli(1/2);y=a*(2*b - 1)", 1),
    "step at the edge": (UNIT, "y=Piecewise((1, t > 0), (0, True))", inf),
    "step in the spread": ("", "y=Normal(0, Piecewise((1, t > 0), (2, True)))", inf),
    "step in a gap": ("0 <= t <= 1 or 2 <= t <= 3", "y=Piecewise((0, t < 3/2), (3, True))", 3),
}


def assert_sharp(constant, expected):
    assert constant.kind == ("infinite" if expected == inf else "sharp")
    assert expected == inf or float(constant.value) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", LOSSES)
def test_losses(name):
    *problem, expected = LOSSES[name]
    verdict = verdict_of(*problem)
    for key, value in zip(NAMES, expected, strict=True):
        assert_sharp(getattr(verdict, key), value)


@pytest.mark.parametrize("name", DATA)
def test_sensitivity(name):
    domain, data, expected = DATA[name]
    assert_sharp(verdict_of(SQUARED, domain, data).sensitivity, expected)


def test_on_a_simplex_only_its_own_directions_count():
    verdict = verdict_of("u^2 + 2*v^2 - a*u", "u >= 0 and v >= 0 and u + v == 1", "a=Normal(-u, 1)", names="u v")
    assert (verdict.gamma.value, verdict.beta.value) == (3, sympy.sqrt(10))
    assert verdict.sensitivity.value == 1 / sympy.sqrt(2)


def test_twenty_dimensions():
    size = range(20)
    loss = " + ".join(f"(z{i} - w{i})^2/2" for i in size)
    data = ";".join(f"z{i}=Normal(1 + k*(w{i} + w{(i + 1) % 20}/2), 1)" for i in size)
    model = model_of(loss, "", data, "k=> 0", names=" ".join(f"w{i}" for i in size))
    constants = derive_constants(model)
    assert judge(model, constants).sensitivity.value == 3 * symbol("k") / 2
    assert constants.applies_when == (symbol("k") < sympy.Rational(2, 3))


def test_a_constant_with_no_closed_form_is_a_tight_bound_and_not_called_sharp():
    constant = verdict_of("log(1 + exp(t*x)) + t^2", "", "x=Uniform(0, 1)").beta_data
    best = max(logistic(u) * (1 + u * logistic(-u)) for u in (k / 10_000 for k in range(50_000)))
    assert constant.kind == "bound"
    assert float(constant.reached) - 1e-8 <= best <= float(constant.value) <= best + 1e-8


def test_a_coupling_that_may_be_wasteful_gives_only_a_bound():
    verdict = verdict_of("(y - t*x)^2", "-1 <= t <= 1", "x=Normal(0, 1);y=Normal(t*x, 1)")
    assert verdict.sensitivity.kind == "bound"
    assert float(verdict.sensitivity.value) == pytest.approx(sqrt(2 / pi))


def test_a_jump_hidden_in_a_gap_of_the_domain_is_not_overlooked():
    constant = verdict_of(SQUARED, "-1/100 <= t <= -1/200 or 1/200 <= t <= 1/100", "y=1/(1 + exp(1/t))").sensitivity
    assert constant.value is None or constant.value > 99


def test_a_seam_that_only_seems_to_move_with_the_model_is_not_overlooked():
    verdict = verdict_of("t^2 + Piecewise((t, exp(t*y) > 1), (0, True))", "1 <= t <= 2", "y=(t - 1)/4")
    assert verdict.beta_data.value is None and verdict.theorem != "applies"


def test_a_threshold_on_noise_that_may_vanish_splits_in_plain_words():
    model, k = model_of(SQUARED, "", "u=Uniform(0, k);y=Piecewise((1, u < t), (0, True))", "k=>= 0"), symbol("k")
    constants = derive_constants(model)
    assert not any(split.has(sympy.Piecewise) for split in constants.splits)
    assert [judge(model, constants, when).sensitivity.value for when in (k > 0, sympy.Eq(k, 0))] == [1 / k, None]


@pytest.mark.parametrize("sign", [">= 0", "real"])
def test_a_constant_has_a_value_where_its_parameter_is_zero(sign):
    value = verdict_of("(1 - y*t)^2", "0 < t <= 1", "y=Bernoulli(min(1, max(0, k*t)))", f"k={sign}").beta_data.value
    assert [value.xreplace({symbol("k"): sympy.S(k)}) for k in (0, 2)] == [0, 2]


def test_the_sharper_form_covers_what_the_printed_one_misses():
    verdict = verdict_of("(y - t*x)^2/2 + abs(t)", "-1 <= t <= 1", "x=Bernoulli(1/2);y=Bernoulli(1/2 + t/100)")
    assert (verdict.theorem, verdict.failing) == ("silent", ("strong convexity", "joint smoothness"))
    assert (verdict.gamma.value, verdict.gamma_mean.value, verdict.sharper) == (0, sympy.S.Half, "applies")


def test_a_parameter_called_epsilon_is_not_the_sensitivity():
    assert verdict_of(SQUARED, "", "y=3*epsilon*t", "epsilon=real").sensitivity.value == 3 * abs(symbol("epsilon"))


def test_a_kink_that_the_parameters_bring_into_reach():
    model, k = model_of("max(-1, y*t) + t^2", "-1/2 <= t <= 1/2", "y=k*t", "k=> 0"), symbol("k")
    constants = derive_constants(model)
    assert [judge(model, constants, when).beta.kind for when in (k <= 4, k > 4)] == ["sharp", "infinite"]
    assert constants.applies_when == (k < 1)
    assert set(constants.splits) == {k < 1, k > 4}
    assert judge(model, constants, sympy.And(k >= 1, k <= 4)).failing == ("a rate below 1",)
    assert judge(model, constants).theorem == "undecided"


@pytest.mark.parametrize(
    ("domain", "data"),
    [("", "y=k*t"), ("t <= 0 or t >= 1", "y=1 - k*t"), ("0 < t <= 1", "y=Bernoulli(min(1, max(0, k*t)))")],
)
def test_data_that_stop_moving_leave_one_point(domain, data):
    model, k = model_of(SQUARED, domain, data, "k=>= 0"), symbol("k")
    constants = derive_constants(model)
    assert [judge(model, constants, when).beta_data.value for when in (k > 0, sympy.Eq(k, 0))] == [2, 0]


@pytest.mark.parametrize(
    ("domain", "failing"),
    [
        ("abs(u) + abs(v) <= 1", ()),
        ("sqrt(u^2 + v^2) <= 2", ()),
        ("u*v >= 1 and u >= 0", ()),
        ("(0 <= u < 2 or 1 < u <= 3) and v == 0", ()),
        ("1 <= u^2 + v^2 <= 4", ("a convex domain",)),
        ("u^2 + v^2 < 1", ("a closed domain",)),
        ("u < 0 or u > 0", ("a convex domain", "a closed domain")),
    ],
)
def test_domains(domain, failing):
    verdict = verdict_of("(y - u)^2 + v^2", domain, "y=Normal(u/2, 1)", names="u v")
    assert (verdict.theorem, verdict.failing) == ("silent" if failing else "applies", failing)


def test_a_gap_that_the_parameters_close():
    applies = derive_constants(model_of(SQUARED, "t <= a or t >= 1", "y=t/2", "a=real")).applies_when
    assert ask.proves(sympy.Equivalent(applies, symbol("a") >= 1), seconds=5)


@pytest.mark.parametrize("extra", ['memory = "1/2"', 'gradient_step = "1/4"'])
def test_the_theorem_is_about_full_retraining(extra):
    verdict = verdict_of(SQUARED, "", "y=t/2", extra=extra)
    assert (verdict.theorem, verdict.sharper, verdict.rounds) == ("silent", "silent", None)


@pytest.mark.parametrize("missing", [name for name in PARTS if name != "gamma_mean"])
def test_a_part_that_is_missing_leaves_the_verdict_undecided(missing):
    model = model_of(SQUARED, "", "y=t/2")
    verdict = judge(model, assemble(model, {name: part(model) for name, part in PARTS.items() if name != missing}))
    assert verdict.theorem == "undecided"
    assert verdict.sensitivity.kind == ("unknown" if missing == "sensitivity" else "sharp")


@pytest.mark.parametrize(("distance", "count"), [(1024, 10), (1025, 11), (1, 0)])
def test_rounds_are_the_fewest_that_the_rate_guarantees(distance, count):
    model = model_of(SQUARED, "", "y=t/2")
    rounds = judge(model, derive_constants(model), distance=sympy.S(distance), accuracy=sympy.S.One).rounds
    assert rounds.count == count
    assert rounds.printed == (math.ceil(2 * math.log(distance)) or None)


def test_the_write_up_names_the_kink_and_the_hypothesis():
    verdict = verdict_of("abs(t - 3) + (y - t)^2", "", "y=Normal(t/2, 1)")
    written, fields = text.write(render.constants_blocks(verdict)), render.constants_json(verdict)
    assert "It needs joint smoothness" in written and "jumps where t − 3 = 0" in written
    assert fields["constants"]["beta"] == {"exact": None, "float": None, "kind": "infinite"}
    assert fields["sharper"] == {"theorem": "applies", "failing": [], "rate": {"exact": "1/2", "float": 0.5}}
