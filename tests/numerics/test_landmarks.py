"""Stable points, optima and the observed fate of an orbit."""

import numpy as np
import pytest

from proofcheck.language.problem import load_problem
from proofcheck.numerics.landmarks import optima, slope_at, stable_points
from proofcheck.numerics.orbits import observe
from proofcheck.numerics.portrait import portray


def close(points):
    return pytest.approx(np.array(points), abs=1e-8)


def test_the_coin_is_stable_away_from_its_optimum():
    coin, values = load_problem("coin"), {"mu": 0.1, "epsilon": 0.35}
    assert np.array(stable_points(coin, values)) == close([[0.1 / 0.65]])
    assert np.array(optima(coin, values)) == close([[0.1 / 0.3]])
    assert slope_at(coin, (0.1 / 0.65,), values) == pytest.approx(0.35)


def test_several_stable_points_or_none():
    assert stable_points(load_problem("bandwagon")) == ((0,), (0.5,), (1,))
    assert stable_points(load_problem("threshold")) == ()


def test_a_stable_point_at_a_tie_in_the_plane(source):
    box = ["0 <= p <= 9", "0 <= q <= 9"]
    problem = load_problem(source("-p*a - q*b", ["1", "1"], ["p", "q"], domain=box, a="4 - p", b="Normal(3 - 2*q, 1)"))
    assert np.array(stable_points(problem)) == close([[4, 1.5]])
    assert np.array(optima(problem)) == close([[2, 0.75]])


def test_an_optimum_at_a_kink(source):
    problem = load_problem(source("2*abs(theta - 1/3) + (y - theta)^2", y="1/2 + theta/4"))
    assert np.array(optima(problem)) == close([[1 / 3]])


def test_an_optimum_on_a_crease_in_the_plane(source):
    problem = load_problem(source("(a - p)^2 + (b - q)^2 + 3*abs(p - q)", ["0", "0"], ["p", "q"], a="1 + p/2", b="3"))
    assert np.array(optima(problem)) == close([[2.8, 2.8]])


@pytest.mark.parametrize(
    ("data", "kind", "points"),
    [
        ("1 + theta/2", "converges", [2]),
        ("1 - 0.97*theta", "converges", [1 / 1.97]),
        ("1 + 0.999*theta", "converges", [1000]),
        ("1 - theta", "cycles", [0.3, 0.7]),
        ("3.2*theta*(1 - theta)", "cycles", sorted(np.roots([3.2**2, -3.2 * 4.2, 4.2]))),
        ("theta + 1", "diverges", []),
        ("1 - 2*theta", "diverges", []),
        ("4*theta*(1 - theta)", "undecided", []),
        ("theta + 1e-11", "undecided", []),
        ("3/10 + 1e-13 + 2*(theta - 3/10)", "diverges", []),
    ],
)
def test_orbits_are_classified(source, data, kind, points):
    seen = observe(load_problem(source("(y - theta)^2", "3/10", y=data)), rounds=900)
    assert seen.kind == kind
    assert sorted(x for (x,) in seen.points) == pytest.approx(points, rel=1e-6)


def test_a_drawn_update_has_a_gap_at_its_jump():
    curve = portray(load_problem("threshold")).curve
    (gap,) = curve[np.isnan(curve[:, 1]), 0]
    assert gap == pytest.approx(0.5, abs=1e-3)
