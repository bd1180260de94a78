"""One round of retraining, against answers worked out in closed form or with SciPy."""

from math import e, exp, log, pi, sqrt

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from proofcheck.language.problem import load_problem
from proofcheck.numerics.retraining import Retrainer

PINBALL = "max(9/10*(y - theta), (theta - y)/10)"
HUBER = "Piecewise(((y - theta)^2/2, abs(y - theta) <= 1), (abs(y - theta) - 1/2, True))"
W = {"model": ["w1", "w2"], "start": ["0", "0"]}
DISTANCE = "(a - w1)^2 + (b - w2)^2"
Q90 = stats.norm.ppf(0.9)


def root(f, low, high):
    return optimize.brentq(f, low, high, xtol=1e-13)


def normal_mean(f, *kinks):
    return integrate.quad(lambda x: f(x) * exp(-x * x / 2), -12, 12, points=kinks, epsabs=1e-12)[0] / sqrt(2 * pi)


def huber_on_exponential():
    slope = lambda t: integrate.quad(lambda y: np.clip(t - y, -1, 1) * exp(-y / 2), 0, 80, points=[t - 1, t + 1])[0]  # noqa: E731
    return root(slope, 1, 3)


LINE = {
    "normal quantile": (PINBALL, {"y": "Normal(1 + theta, 2)"}, 1 + 2 * Q90),
    "uniform quantile": (PINBALL, {"y": "Uniform(1, 3)"}, 2.8),
    "exponential quantile": (PINBALL, {"y": "Exponential(2)"}, 2 * log(10)),
    "quantile by cases": ("Piecewise((9*(y - theta), y > theta), (theta - y, True))", {"y": "Normal(0, 1)"}, Q90),
    "narrow and far": (PINBALL, {"y": "Normal(1000, 1/1000)"}, 1000 + Q90 / 1000),
    "point mass": ("abs(y - theta)", {"y": "Normal(1/3, 0)"}, 1 / 3),
    "median of a coin": ("abs(y - theta)", {"y": "Bernoulli(3/5)"}, 1),
    "lognormal median": ("abs(y - theta)", {"y": "exp(Normal(1, 1))"}, e),
    "chi-square median": ("abs(y - theta)", {"y": "Normal(0, 1)^2"}, stats.chi2.median(1)),
    "triangular quantile": (PINBALL, {"y": "Uniform(0, 1) + Uniform(0, 1)"}, 2 - sqrt(0.2)),
    "gamma quantile": (PINBALL, {"y": "Exponential(1) + Exponential(1)"}, stats.gamma.ppf(0.9, 2)),
    "nested uniform": (
        PINBALL,
        {"y": "Uniform(0, Uniform(0, 1))"},
        lambda: root(lambda t: t - t * log(t) - 0.9, 0.1, 1),
    ),
    "nested exponential": (
        "abs(y - theta)",
        {"y": "Exponential(Exponential(1))"},
        lambda: root(lambda t: 2 * sqrt(t) * special.k1(2 * sqrt(t)) - 0.5, 0.01, 3),
    ),
    "nested normal": (PINBALL, {"y": "Normal(Normal(1, 3), 4)"}, 1 + 5 * Q90),
    "mixture": (PINBALL, {"b": "Bernoulli(1/2)", "y": "Piecewise((Uniform(2, 3), b == 1), (0, True))"}, 2.8),
    "huber": (HUBER, {"y": "Exponential(2)"}, huber_on_exponential),
    "hinge": (
        "max(0, 1 - y*theta*x) + theta^2/10",
        {"y": "2*Bernoulli(1/2) - 1", "x": "Normal(y, 1)"},
        lambda: root(lambda t: t / 5 - stats.norm.cdf(1 / t - 1) + stats.norm.pdf(1 / t - 1), 0.1, 5),
    ),
    "logistic": ("log(1 + exp(theta)) - y*theta", {"y": "Bernoulli(9/10)"}, log(9)),
    "steep logistic": ("log(1 + exp(-y*theta*x))", {"y": "2*Bernoulli(1/2) - 1", "x": "Normal(y, 1/3)"}, 18),
    "well specified": (
        "-y*log(1/(1 + exp(-theta*x))) - (1 - y)*log(1 - 1/(1 + exp(-theta*x)))",
        {"x": "Normal(0, 2)", "y": "Bernoulli(exp(3*x)/(1 + exp(3*x)))"},
        3,
    ),
    "log loss": ("-y*log(theta) - (1 - y)*log(1 - theta)", {"y": "Bernoulli(1/7)", "domain": "0 <= theta <= 1"}, 1 / 7),
    "log loss near an end": (
        "-y*log(theta) - (1 - y)*log(1 - theta)",
        {"y": "Bernoulli(1e-40)", "domain": "0 <= theta <= 1"},
        0,
    ),
    "log cosh": ("log((exp(y - theta) + exp(theta - y))/2)", {"y": "Normal(900, 100)"}, 900),
    "poisson": ("exp(theta) - y*theta", {"y": "Exponential(5)"}, log(5)),
    "poisson rate": ("theta - y*log(theta)", {"y": "Uniform(0, 1/50)", "domain": "theta > 0", "start": "9"}, 0.01),
    "no domain given": ("y/theta + log(theta)", {"y": "Exponential(3)", "start": "-1"}, 3),
    "linex": ("exp(y - theta) - (y - theta)", {"y": "Normal(1, 3)"}, 5.5),
    "expectile": ("max(y - theta, 0)^2 + 4*min(y - theta, 0)^2", {"y": "Uniform(0, 1)"}, 1 / 3),
    "quartic": ("(y - theta)^4", {"y": "Bernoulli(1/9)"}, 1 / 3),
    "fractional power": ("abs(y - theta)^(3/2)", {"y": "Normal(2/3, 1)"}, 2 / 3),
    "threshold data": (
        "(y - theta)^2",
        {"x": "Normal(0, 1)", "y": "Piecewise((1, x > 1), (0, True))"},
        stats.norm.sf(1),
    ),
    "narrow window": (
        "(y - theta)^2",
        {"x": "Uniform(0, 1)", "y": "Piecewise((500, (x - 1/7)^2 < 1e-6), (0, True))"},
        1,
    ),
    "log of data": ("(y - theta)^2", {"y": "log(Uniform(0, 1))"}, -1),
    "heavy tail": ("(y - theta)^2", {"y": "exp(Normal(0, 3))"}, exp(4.5)),
    "root of data": ("(y - theta)^2", {"y": "sqrt(Uniform(0, 1))"}, 2 / 3),
    "random scale": ("(y^2 - theta)^2", {"y": "Normal(0, Uniform(0, 3))"}, 3),
    "censored": ("(y - theta)^2", {"y": "max(0, Normal(0, 1))"}, 1 / sqrt(2 * pi)),
    "zero-one loss": (
        "Piecewise((y, x < theta), (1 - y, True))",
        {"y": "Bernoulli(1/4)", "x": "Normal(2*y, 1)"},
        1 + log(3) / 2,
    ),
    "posted price": ("Piecewise((-theta, v >= theta), (0, True))", {"v": "Exponential(3)", "domain": "theta >= 0"}, 3),
    "price at an atom": ("Piecewise((-theta, v >= theta), (0, True))", {"v": "1 + 4*Bernoulli(1/3)"}, 5),
    "newsvendor": ("theta - 4*min(theta, d)", {"d": "Uniform(10, 30)", "domain": "theta >= 0"}, 25),
    "far well": ("-exp(-(y - theta)^2)", {"y": "70*Bernoulli(3/5)"}, 70),
    "double well": (
        "(theta^2 - 1)^2 - y*theta",
        {"y": "-3/2", "start": "1"},
        lambda: root(lambda t: 4 * t**3 - 4 * t + 1.5, -2, -1),
    ),
    "capped": ("min((y - theta)^2, 1)", {"y": "5*Bernoulli(2/3)"}, 5),
    "concave": ("-(y - theta)^2", {"y": "1/4", "domain": "-1 <= theta <= 2", "start": "-1"}, 2),
    "capped by cases": ("Piecewise(((y - theta)^2, abs(y - theta) < 1), (1, True))", {"y": "5*Bernoulli(2/3)"}, 5),
    "soft threshold": ("(y - theta)^2/2 + abs(theta)", {"y": "Normal(1/2, 1)", "start": "3"}, 0),
    "union": ("(y - theta)^2", {"y": "1/10", "domain": "theta <= -1 or 1 <= theta <= 2", "start": "-3"}, 1),
    "points": ("(y - theta)^2", {"y": "3/5", "domain": "theta == 0 or theta == 1"}, 1),
    "curved domain": ("(y - theta)^2", {"y": "5", "domain": "theta^2 <= 2"}, sqrt(2)),
    "gap in the domain": (
        "abs(y - theta)",
        {"y": "Normal(-1/9, 1)", "domain": "abs(theta) >= 1/3", "start": "1"},
        -1 / 3,
    ),
    "separable on an interval": ("log(1 + exp(theta)) - y*theta", {"y": "1", "domain": "-100 <= theta <= 100"}, 100),
}


def logistic_on_a_box():
    return [0.5, root(lambda t: normal_mean(lambda x: _logistic_slope(t, x)), 0, 3)]


def _logistic_slope(t, x):
    """With w = (1/2, t) and features N((1, 1/2), I), by Stein's identity along w."""
    share = special.expit(-(0.5 + t / 2 + sqrt(0.25 + t * t) * x))
    return -share / 2 + t * share * (1 - share)


PLANE = {
    "box": (DISTANCE + " + w1*w2", {"a": "3", "b": "1", "domain": ["0 <= w1 <= 1", "0 <= w2 <= 1"]}, [1, 0.5]),
    "ball": (DISTANCE, {"a": "3", "b": "Normal(4, 1)", "domain": "w1^2 + w2^2 <= 1"}, [0.6, 0.8]),
    "ball by its norm": (DISTANCE, {"a": "-300", "b": "400", "domain": "sqrt(w1^2 + w2^2) <= 10"}, [-6, 8]),
    "small far ball": (
        DISTANCE,
        {"a": "0", "b": "0", "domain": "(w1 - 60)^2 + (w2 - 80)^2 <= 1/100", "start": ["60", "80"]},
        [59.94, 79.92],
    ),
    "softmax": (
        "log(exp(w1) + exp(w2) + 1) - a*w1 - b*w2",
        {"a": "Bernoulli(1/2)", "b": "Bernoulli(1/4)"},
        [log(2), 0],
    ),
    "linear on a ball": ("a*w1 + b*w2", {"a": "3", "b": "4", "domain": "w1^2 + w2^2 <= 4"}, [-1.2, -1.6]),
    "circle": (DISTANCE, {"a": "3/10", "b": "-4/10", "domain": "w1^2 + w2^2 == 1", "start": ["0", "1"]}, [0.6, -0.8]),
    "outside a ball": (
        DISTANCE,
        {"a": "3/10", "b": "4/10", "domain": "w1^2 + w2^2 >= 1", "start": ["-2", "0"]},
        [0.6, 0.8],
    ),
    "simplex": (
        DISTANCE,
        {"a": "1", "b": "1/2", "domain": ["w1 >= 0", "w2 >= 0", "w1 + w2 == 1"], "start": ["0", "1"]},
        [0.75, 0.25],
    ),
    "vertex": ("-a*w1 - w2", {"a": "1", "domain": ["w1 + 2*w2 <= 2", "2*w1 + w2 <= 2"]}, [2 / 3, 2 / 3]),
    "diamond": (DISTANCE, {"a": "3", "b": "1/2", "domain": "abs(w1) + abs(w2) <= 1"}, [1, 0]),
    "two discs": (
        DISTANCE,
        {"a": "3", "b": "0", "domain": "w1^2 + w2^2 <= 1 or (w1 - 5)^2 + w2^2 <= 2"},
        [5 - sqrt(2), 0],
    ),
    "lasso": (DISTANCE + " + w1*w2 + abs(w1) + abs(w2)", {"a": "2", "b": "1"}, [1.5, 0]),
    "fused": (DISTANCE + " + 3*abs(w1 - w2)", {"a": "2", "b": "1"}, [1.5, 1.5]),
    "group lasso": (DISTANCE + " + 2*sqrt(w1^2 + w2^2)", {"a": "3", "b": "4"}, [2.4, 3.2]),
    "medians": ("abs(a - w1) + abs(b - w2)", {"a": "Exponential(1)", "b": "2*Bernoulli(2/3)"}, [log(2), 2]),
    "quantile regression": (
        "max(9*(y - w1 - w2*x), w1 + w2*x - y)",
        {"x": "Uniform(0, 2)", "y": "Normal(1 + 2*x, 1 + x)"},
        [1 + Q90, 2 + Q90],
    ),
    "noiseless absolute": ("abs(y - w1 - w2*x)", {"x": "Normal(0, 1)", "y": "1/3 + 2*x"}, [1 / 3, 2]),
    "huber regression": (
        "Piecewise(((y - w1 - w2*x)^2/2, abs(y - w1 - w2*x) <= 1), (abs(y - w1 - w2*x) - 1/2, True))",
        {"x": "Normal(1, 1)", "y": "Normal(3 - x, 2)"},
        [3, -1],
    ),
    "support vectors": ("max(0, 1 - y*(w1 + w2*x)) + w2^2/10", {"y": "2*Bernoulli(2/5) - 1", "x": "2 + y"}, [-2, 1]),
    "poisson regression": (
        "exp(w1 + w2*x) - y*(w1 + w2*x)",
        {"x": "Normal(0, 1)", "y": "Exponential(exp(1 + x/2))"},
        [1, 0.5],
    ),
    "logistic with intercept": (
        "log(1 + exp(w1 + w2*x)) - y*(w1 + w2*x)",
        {"y": "Bernoulli(1/4)", "x": "Normal(2*y, 1)"},
        [-2 - log(3), 2],
    ),
    "logistic on a box": (
        "log(1 + exp(-y*(w1*a + w2*b)))",
        {
            "y": "2*Bernoulli(1/2) - 1",
            "a": "Normal(y, 1)",
            "b": "Normal(y/2, 1)",
            "domain": ["abs(w1) <= 1/2", "abs(w2) <= 3"],
        },
        logistic_on_a_box,
    ),
    "gaussian likelihood": (
        "log(w2) + (y - w1)^2/(2*w2)",
        {"y": "Uniform(0, 6)", "domain": "w2 > 0", "start": ["0", "50"]},
        [3, 1.5],
    ),
    "rosenbrock": ("(a - w1)^2 + 100*(w2 - w1^2)^2", {"a": "2"}, [2, 4]),
    "two wells": ("min(w1^2 + w2^2 + 1, (w1 - a)^2 + (w2 + 3)^2)", {"a": "4"}, [4, -3]),
    "concave on a box": (
        "-(a - w1)^2 - (b - w2)^2",
        {"a": "1/3", "b": "2/3", "domain": ["0 <= w1 <= 1", "0 <= w2 <= 1"]},
        [1, 0],
    ),
    "badly scaled": ("(y - w1 - w2*x)^2", {"x": "Normal(100000, 20000)", "y": "Normal(5 + x/1000, 1)"}, [5, 0.001]),
    "two prices": (
        "Piecewise((-w1, a >= w1), (0, True)) + Piecewise((-w2, b >= w2), (0, True))",
        {"a": "Uniform(0, 4)", "b": "Exponential(1)", "domain": ["0 <= w1 <= 5", "0 <= w2 <= 5"]},
        [2, 1],
    ),
}


def update(file):
    retrainer = Retrainer(load_problem(file))
    return retrainer.update(retrainer.start)


@pytest.mark.parametrize("name", [*LINE, *PLANE])
def test_finds_the_global_minimiser(source, name):
    loss, entries, expected = LINE.get(name) or PLANE[name]
    found = update(source(loss, **(entries if name in LINE else W | entries)))
    assert found.kind == "unique"
    assert found.point == pytest.approx(np.ravel(expected() if callable(expected) else expected), rel=1e-8, abs=1e-8)


@pytest.mark.parametrize(
    ("loss", "entries"),
    [
        ("y*theta", {"y": "Normal(theta, 1)", "domain": "-1 <= theta <= 1"}),
        ("y*theta", {"y": "0"}),
        ("abs(y - theta)", {"y": "Bernoulli(1/2)", "start": "7"}),
        ("max(0, 1 - y*theta)", {"y": "Uniform(1, 2)"}),
        ("(theta^2 - y)^2", {"y": "Normal(2, 1)"}),
        ("(y - theta)^2", {"y": "0", "domain": "abs(theta) >= 1", "start": "1"}),
        ("Piecewise((y, x < theta), (1 - y, True))", {"y": "Bernoulli(1/2)", "x": "3*y"}),
        ("(y - w1 - w2)^2", W | {"y": "Normal(1, 1)"}),
        ("y*w1", W | {"y": "1", "domain": ["0 <= w1 <= 1", "0 <= w2 <= 1"]}),
        ("-y*(w1 + w2)", W | {"y": "1", "domain": ["w1 >= 0", "w2 >= 0", "w1 + w2 <= 1"]}),
        ("abs(y - w1) + w2^2", W | {"y": "Bernoulli(1/2)"}),
        ("(w1^2 + w2^2 - y)^2", W | {"y": "1"}),
        ("log(1 + exp(w1 + w2)) - y*(w1 + w2)", W | {"y": "Bernoulli(1/3)"}),
    ],
)
def test_reports_a_tie(source, loss, entries):
    assert update(source(loss, **entries)).kind == "tie"


@pytest.mark.parametrize(
    ("loss", "entries"),
    [
        ("y*theta", {"y": "1"}),
        ("-(y - theta)^2", {"y": "1"}),
        ("theta^3 - y*theta", {"y": "3"}),
        ("log(1 + exp(-y*theta))", {"y": "Uniform(1, 2)"}),
        ("log(1 + exp(theta)) - y*theta", {"y": "1"}),
        ("y/theta", {"y": "1", "domain": "theta >= 1", "start": "1"}),
        ("y*log(theta)", {"y": "1", "domain": "0 <= theta <= 1", "start": "1"}),
        ("(y - theta)^2", {"y": "-1", "domain": "theta > 0", "start": "1"}),
        ("Piecewise((-theta, theta < y), (0, True))", {"y": "2"}),
        ("w1^2 + y*w2", W | {"y": "1"}),
        ("w1^2 - y*w2^2", W | {"y": "1"}),
        ("log(1 + exp(-y*(w1 + w2*x)))", W | {"y": "2*Bernoulli(1/2) - 1", "x": "y + 1/2"}),
        (DISTANCE, W | {"a": "3", "b": "4", "domain": "w1^2 + w2^2 < 1"}),
    ],
)
def test_reports_a_missing_minimiser(source, loss, entries):
    assert update(source(loss, **entries)).kind == "no-minimizer"


@pytest.mark.parametrize(
    ("loss", "feature"),
    [
        ("({})^2", "Normal(1, 1)"),
        ("({})^2", "Bernoulli(1/3)"),
        ("({})^4", "Uniform(-1, 2)"),
        ("abs({})", "Normal(0, 1)"),
    ],
)
def test_regression_in_many_dimensions(source, loss, feature):
    size = 20 if loss != "({})^4" else 6
    truth = np.arange(size) / 4 - 2
    data = {f"x{i}": feature for i in range(size)}
    data["y"] = f"Normal({' + '.join(f'({truth[i]})*x{i}' for i in range(size))}, 1)"
    residual = "y - " + " - ".join(f"w{i}*x{i}" for i in range(size))
    found = update(source(loss.format(residual), ["0"] * size, [f"w{i}" for i in range(size)], **data))
    assert found.point == pytest.approx(truth, abs=1e-8)
