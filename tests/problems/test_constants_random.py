"""Random problems on the line: the derived constants against difference quotients on a grid."""

import os
import random

import numpy as np
import pytest
import sympy
from scipy import stats

from proofcheck.language.files import Source
from proofcheck.language.problem import load_problem
from proofcheck.problems.constants import derive_constants, judge
from proofcheck.problems.model import build_model

LOSSES = (
    "(y - t)^2",
    "(y - t)^4/12",
    "y*t^3/3",
    "exp(t - y)",
    "log(1 + exp(y*t))",
    "abs(y - t)",
    "max(0, 1 - y*t)^2",
    "max(t, 2*t - y)",
    "min(1, (y - t)^2)",
    "y*t/(1 + t^2)",
)
RESPONSES = ("t/2", "-t", "t^2/2", "abs(t - 1/4)", "max(0, t)", "1/(2 + t^2)", "t^3/3 - t/2", "0")
DOMAINS = ((-1, 1), (0, 1), (-2, -1), (0, 2))
QUANTILES = (np.arange(2000) + 0.5) / 2000
TRIALS = int(os.environ.get("PROOFCHECK_TRIALS", "16"))


def numeric(expression, *symbols):
    function = sympy.lambdify(symbols, expression, "numpy")
    return lambda *arrays: function(*np.broadcast_arrays(*arrays)) + 0.0 * sum(arrays)


def random_problem(seed):
    pick = random.Random(seed).choice
    (low, high), centre, spread = (
        pick(DOMAINS),
        f"{pick((-3, 0, 0, 1))} + {pick(RESPONSES)}",
        f"1 + ({pick(RESPONSES)})^2",
    )
    data = pick(
        (centre, f"Uniform({centre}, {centre} + {spread})", f"Normal({centre}, {spread})", "Bernoulli(1/2 + t/4)")
    )
    loss = f"{pick(LOSSES)} + {pick((0, 1, 5))}*t^2/2"
    return f'loss = "{loss}"\nmodel = "t"\ndomain = "{low} <= t <= {high}"\n[data]\ny = "{data}"', low, high


def quantiles_and_support(model, thetas):
    (draw,) = model.data
    first, *others = (numeric(argument, *model.theta)(thetas)[:, None] for argument in draw.arguments)
    if draw.family == "Bernoulli":
        return first, np.array([0.0, 1.0])
    if draw.family == "Normal":
        return first + others[0] * stats.norm.ppf(QUANTILES), np.linspace(-12, 12, 481)
    last = others[0] if others else first
    return first + (last - first) * QUANTILES, np.unique(np.linspace(first.min(), last.max(), 401))


def assert_agrees(constant, seen, unbounded_support, sign=1):
    """`seen` is the worst quotient on the grid, so a valid constant is beyond it, and a sharp one near it."""
    if constant.kind == "infinite":
        assert seen > 8
    elif constant.kind != "unknown":
        value = float(constant.value)
        assert sign * (value - seen) >= -2e-3 * (1 + seen)
        assert constant.kind == "bound" or unbounded_support or value == pytest.approx(seen, rel=0.05, abs=0.05)


@pytest.mark.parametrize("seed", range(TRIALS))
def test_constants_agree_with_difference_quotients(seed):
    source, low, high = random_problem(seed)
    model = build_model(load_problem(Source("random", source)))
    verdict = judge(model, derive_constants(model))
    thetas = np.linspace(low, high, 401)
    quantiles, support = quantiles_and_support(model, thetas)
    loss, step = numeric(model.loss, *model.theta, *model.data_point), thetas[1] - thetas[0]
    slopes = np.diff(loss(thetas[:, None], support), axis=0) / step
    curvature = np.diff(slopes, axis=0) / step
    in_data = np.abs(np.diff(slopes, axis=1) / np.diff(support)).max(initial=0)
    unbounded = model.data[0].family == "Normal"
    assert_agrees(verdict.gamma, max(0, curvature.min()), unbounded, sign=-1)
    assert_agrees(verdict.beta_model, np.abs(curvature).max(), unbounded)
    assert_agrees(verdict.beta_data, in_data, unbounded)
    assert_agrees(verdict.sensitivity, np.abs(np.diff(quantiles, axis=0)).mean(axis=1).max() / step, False)
    assert verdict.sensitivity.kind != "unknown"
