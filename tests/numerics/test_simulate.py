"""Whole runs through `simulate`."""

import json
import tracemalloc
from math import exp

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from proofcheck import InputError, Source, simulate
from proofcheck.cli import main
from proofcheck.numerics.sampling import random_noise

SQUARED = "(y - theta)^2"
W = {"model": ["w1", "w2"], "start": ["0", "0"]}


def orbit(file, rounds, **options):
    return simulate(file, rounds=rounds, **options).iterates.squeeze().tolist()


def test_counterexamples_behave_as_the_paper_says():
    assert orbit("a", 3, set={"beta": 1, "epsilon": "1/100", "start": "1/3"}) == [1 / 3, -1, 1, -1]
    assert orbit("b", 3, set={"C": 10, "gamma": 1, "epsilon": "1/2"}) == [2, -1, 2, -1]
    assert orbit("c", 3, set={"epsilon": 2, "start": 2}) == [2, 5, 11, 23]


def test_a_model_on_a_threshold_stays_on_it(source):
    file = source("abs(y - theta)", y="Piecewise((Uniform(0, 3/5), theta < 3/10), (-1, True))")
    assert orbit(file, 3) == [0, 0.3, -1, 0.3]


def test_gradient_steps_are_projected(source):
    assert orbit(source(SQUARED, y="4", domain="theta <= 5/2", gradient_step="1/4"), 2) == [0, 2, 2.5]
    ball = source("-a*w1 - b*w2", **W, a="3", b="4", domain="w1^2 + w2^2 <= 1", gradient_step="1")
    assert orbit(ball, 1)[1] == pytest.approx([0.6, 0.8], abs=1e-10)


def test_a_gradient_step_feels_a_step_that_noise_has_smeared(source):
    file = source("Piecewise((-theta, v >= theta), (0, True))", start="1/2", v="Exponential(1)", gradient_step="1")
    assert orbit(file, 1)[1] == pytest.approx(0.5 + exp(-0.5) / 2, abs=1e-8)


def test_memory_mixes_the_data_and_not_the_models(source):
    assert orbit(source(SQUARED, y="1 - 2*theta", memory="1/2"), 4) == [0, 1, 0, 0.5, 0.25]
    found = orbit(source("abs(y - theta)", y="Normal(3 - 2*theta, 1)", memory="1/4"), 3)
    shares, means = np.array([1 / 16, 3 / 16, 3 / 4]), 3 - 2 * np.array(found[:3])
    median = optimize.brentq(lambda t: shares @ stats.norm.cdf(t - means) - 0.5, -50, 50)
    assert found[3] == pytest.approx(median, abs=1e-9)


def test_samples_are_seeded_and_concentrate(source):
    file = source(SQUARED, y="Normal(1 + theta/2, 1)")
    assert orbit(file, 5, samples=10, seed=3) == orbit(file, 5, samples=10, seed=3) != orbit(file, 5, samples=10)
    assert orbit(file, 20, samples=40_000)[-1] == pytest.approx(2, abs=0.03)


def test_a_sample_is_minimised_exactly(source):
    noise = random_noise(np.random.default_rng(5), 101)
    x, e = noise("Normal", 0), noise("Exponential", 1)
    assert orbit(source("abs(y - theta)", y="Normal(0, 1)"), 1, samples=101, seed=5)[1] == pytest.approx(np.median(x))
    design = np.column_stack([np.ones(101), x])
    program = optimize.linprog(
        [0, 0, *[1] * 202], A_eq=np.hstack([design, np.eye(101), -np.eye(101)]), b_eq=2 * x + e,
        bounds=[(None, None)] * 2 + [(0, None)] * 202,
    )  # fmt: skip
    file = source("abs(y - w1 - w2*x)", **W, x="Normal(0, 1)", y="2*x + Exponential(1)")
    assert orbit(file, 1, samples=101, seed=5)[1] == pytest.approx(program.x[:2], abs=1e-9)


def test_too_many_dimensions_for_quadrature_are_admitted(source):
    result = simulate(source("abs(y - theta)", y=" + ".join(["Uniform(0, 1)"] * 9)), rounds=1)
    assert result.iterates[1, 0] == pytest.approx(4.5, abs=1e-2)
    assert result.as_json()["means"] == "quasi-random"
    assert "too many dimensions" in str(result)


@pytest.mark.parametrize("loss", [SQUARED, "abs(y - theta)"])
def test_overflow_ends_the_run_with_finite_numbers(source, loss):
    answer = json.loads(simulate(source(loss, y="2 + theta^2"), rounds=50).render("json"))
    assert (answer["ending"], answer["observed"]["kind"]) == ("overflow", "diverges")
    assert answer["iterates"][:4] == [[0], [2], [6], [38]]


def test_ties_and_missing_minimisers_are_reported(source):
    tied = simulate(source("y*theta", y="theta", domain="-1 <= theta <= 1"), rounds=2)
    assert (tied.ties, tied.iterates.ravel().tolist()) == ((1, 2), [0, 0, 0])
    assert "several models tie" in str(tied)
    missing = simulate(source("y*theta", y="1"), rounds=2)
    assert (missing.ending, len(missing.iterates)) == ("no-minimizer", 1)


def test_a_round_that_outruns_its_time_is_undecided(source):
    result = simulate(source("abs(y - theta)", y="Normal(1, 1)"), timeout=1e-9)
    assert (result.ending, result.exit_code) == ("timeout", 3)


@pytest.mark.parametrize(
    ("entries", "options", "message"),
    [
        ({"y": "k*theta", "parameters": {"k": "> 0"}}, {}, "--set k=VALUE"),
        ({"y": "1", "start": None}, {}, "--set start=0"),
        ({"y": "Bernoulli(1/2 + 2*theta)"}, {}, r"data.y: at theta = 0.5, Bernoulli gets the probability 1.5"),
        ({"y": "Bernoulli(1/2 + Normal(0, 1)/10)"}, {}, "not between 0 and 1"),
        ({"y": "Normal(1, 1/2 - theta)"}, {"samples": 1000}, "standard deviation .* negative"),
        ({"y": "Uniform(1, theta)"}, {}, "lower end above"),
        ({"y": "Exponential(theta - 1)"}, {}, "mean -1"),
        ({"y": "1/theta"}, {}, "no value"),
        ({"y": "1", "start": "sqrt(2)", "domain": "theta <= 1"}, {}, "outside the domain"),
        ({"y": "1"}, {"rounds": -1}, "--rounds"),
        ({"y": "1"}, {"rounds": 10**9}, "1,000,000"),
        ({"y": "1"}, {"samples": 0}, "--samples"),
        ({"y": "1"}, {"seed": -1}, "--seed"),
        ({"y": "+".join(["Normal(0, 1)"] * 20)}, {"samples": 10**7}, "numbers at once"),
        ({"y": "1"}, {"plot": "picture.gif"}, ".png, .svg or .pdf"),
    ],
)
def test_bad_input_is_refused(source, entries, options, message):
    with pytest.raises(InputError, match=message):
        simulate(source(SQUARED, **entries), **options)


@pytest.mark.parametrize(
    ("loss", "data"),
    [
        ("log(y)*theta + theta^2", "Normal(0, 1)"),
        (SQUARED, "1/Normal(0, 1)"),
        (SQUARED, "exp(Exponential(1))"),
        ("abs(y - theta)", "1/Uniform(0, 1)"),
    ],
)
def test_a_loss_without_a_mean_is_refused(source, loss, data):
    with pytest.raises(InputError, match=r"loss: .*no finite"):
        simulate(source(loss, y=data))


def test_abbreviations_that_repeat_are_not_written_out():
    chain = "\n".join(f'define.a{i + 1} = "(a{i} + a{i} + a{i} + a{i})/4"' for i in range(60))
    text = f'loss = "a60"\nmodel = "theta"\nstart = "0"\ndata.y = "3"\ndefine.a0 = "abs(y - theta)"\n{chain}'
    assert orbit(Source("case", text), 1) == [0, 3]


def test_memory_use_does_not_grow_with_rounds(source):
    def peak(rounds):
        tracemalloc.start()
        simulate(source(SQUARED, y="Normal(theta/2, 1)", memory="9/10"), rounds=rounds, samples=5000)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    peak(1)
    assert peak(300)[0] < peak(30)[0] + 100_000


@pytest.mark.parametrize(
    ("suffix", "mark"), [("png", b"\x89PNG"), ("svg", b"proved bound, rate 0.5"), ("pdf", b"%PDF")]
)
def test_plots_are_written_with_the_bound(tmp_path, capsys, suffix, mark):
    file = tmp_path / f"picture.{suffix}"
    assert main(["simulate", "c", "--set", "epsilon=1/2", "--set", "start=0", "--plot", str(file)]) == 0
    assert mark in file.read_bytes()


def test_a_title_is_drawn_as_text(source, tmp_path):
    simulate(source("(y - w1)^2 + w2^2", **W, y="1 + 2*w1", title=r"$\broken{ <b>"), plot=tmp_path / "picture.svg")
    assert "<b>" not in (tmp_path / "picture.svg").read_text("utf-8")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 19), st.integers(-9, 9), st.integers(-15, 15), st.integers(1, 30))
def test_quantile_retraining_follows_its_affine_map(level, offset, pull, spread):
    text = f"""
        loss = "max({level}*(y - theta), {20 - level}*(theta - y))"
        model = "theta"
        start = "1"
        data.y = "Normal({offset} + ({pull})/10*theta, {spread}/10)"
    """
    found = np.array(orbit(Source("case", text), 3))
    assert found[1:] == pytest.approx(
        offset + pull / 10 * found[:-1] + spread / 10 * stats.norm.ppf(level / 20), abs=1e-9
    )
