"""The tools that the answers rest on."""

import pickle

import numpy as np
import pytest
import sympy
from scipy import integrate, stats
from sympy import Abs, Max, Piecewise, Rational, exp, log, oo, sqrt

from proofcheck.language.symbolic import symbol
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Unsettled, compare, tidy
from proofcheck.problems.exact.conditions import complement
from proofcheck.problems.exact.isolation import zeros_between
from proofcheck.problems.exact.linear import Spectrum, spectrum
from proofcheck.problems.exact.numbers import approximately, constant_sign
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.means import Draw, mean
from proofcheck.problems.minimise import minimisers

x, y, z = map(symbol, "xyz")
NUMBERS = Regime(sympy.true, 60)


@pytest.mark.parametrize(
    ("function", "low", "expected"),
    [
        (exp(x) - x - 1, -oo, [0]),  # a double zero
        (exp(x) - x - 1 + Rational(1, 10**6), -oo, []),
        (exp(x) - x - 1 - Rational(1, 10**6), -oo, [-0.00141455, 0.00141388]),
        (exp(x / 1000) - x, -oo, [1.0010015, 9118.00647]),
        (log(x) + 20 + x, sympy.S.Zero, [2.06115362e-9]),
    ],
)
def test_all_zeros_are_found(function, low, expected):
    assert list(map(approximately, zeros_between(function, x, low, oo))) == pytest.approx(expected, rel=1e-5)


def test_a_root_survives_pickling_and_solves_its_equation():
    (root,) = pickle.loads(pickle.dumps(zeros_between(x * exp(x) - 1, x, -oo, oo)))
    assert constant_sign(exp(-root) - root) == 0
    assert constant_sign(exp(-root) - root + Rational(1, 10**200)) == 1


def test_numbers_that_merely_agree_closely_are_not_called_equal():
    with pytest.raises(Unsettled):
        constant_sign(log(1 + exp(-(sympy.Integer(10) ** 5))) + sqrt(2) * sqrt(3 + 2 * sqrt(2)) - sqrt(2) - 2)


@pytest.mark.parametrize(
    ("f", "domain", "points"),
    [
        (10 * Max(-1, 2 * x) + (x - 1) ** 2 / 2, (x >= -2) & (x <= 2), [Rational(-1, 2)]),
        (x**2 * exp(-x) + 1 / (1 + x**2), sympy.true, []),  # a local minimum, but lower values far away
        (Piecewise((x, x > 0), (1, True)), sympy.true, []),
        (Piecewise((x, x >= 0), (1, True)), sympy.true, [0]),
        ((x**2 - 2) ** 2, sympy.true, [-sqrt(2), sqrt(2)]),
        (x - log(x), sympy.true, [1]),
        (Abs(x) ** Rational(1, 2) + (x - 1) ** 2 / 4, sympy.true, [0]),
    ],
)
def test_minimisers_on_the_line(f, domain, points):
    found = minimisers(f, (x,), domain, NUMBERS)
    assert (found.kind, found.points) == ("finite", tuple((point,) for point in points))


def test_an_infimum_in_the_plane_that_is_not_attained():
    assert minimisers(x**2 + (x * y - 1) ** 2, (x, y), sympy.true, NUMBERS, 60).is_empty


def test_a_quadratic_on_a_large_box_meets_its_optimality_conditions():
    random, names = np.random.default_rng(0), sympy.symbols("w:12", real=True)
    a, b = random.integers(-3, 4, (14, 12)), random.integers(-20, 21, 14)
    f = sum(residual**2 for residual in a @ np.array(names) - b)
    box = sympy.And(*(compare(w, side, end) for w in names for side, end in ((">=", -1), ("<=", 1))))
    point = np.array(minimisers(f, names, box, NUMBERS).only, dtype=float)
    assert 0 < np.sum(np.abs(point) == 1) < 12
    assert np.allclose(np.clip(point - a.T @ (a @ point - b), -1, 1), point)


def test_the_spectrum_agrees_with_computed_roots():
    random = np.random.default_rng(1)
    for _ in range(60):
        monic = (*(Rational(int(n), 7) for n in random.integers(-5, 6, random.integers(1, 6))), sympy.S.One)
        radius = np.abs(np.roots(np.array(monic[::-1], dtype=float))).max()
        expected = Spectrum.ON_CIRCLE if abs(radius - 1) < 1e-9 else Spectrum.INSIDE if radius < 1 else Spectrum.OUTSIDE
        assert spectrum(monic, NUMBERS)[0] is expected
    assert spectrum(tuple(map(sympy.S, (1, 0, 2, 0, 1))), NUMBERS)[0] is Spectrum.REPEATED_ON_CIRCLE


@pytest.mark.parametrize(
    ("family", "arguments", "law"),
    [
        ("Normal", (1, 2), stats.norm(1, 2)),
        ("Uniform", (-1, 3), stats.uniform(-1, 4)),
        ("Exponential", (2,), stats.expon(0, 2)),
    ],
)
@pytest.mark.parametrize(
    "f", [(z - x) ** 3, Abs(z - x), Max(0, 1 - x * z) ** 2, Piecewise((z * exp(z / 5), z > x), (1, True))]
)
def test_means_agree_with_quadrature(family, arguments, law, f):
    formula = mean(f, [Draw(z, family, tuple(map(sympy.S, arguments)))], sympy.true, 60)
    for value in (Rational(-1, 2), sympy.S.Zero, Rational(3, 2)):
        g, (low, high) = sympy.lambdify(z, f.subs(x, value), "math"), np.clip(law.support(), -40, 150)
        kinks = [k for k in (float(value), float(1 / value) if value else 0.5) if low < k < high]
        expected = integrate.quad(lambda u, g=g: g(u) * law.pdf(u), low, high, points=kinks)[0]
        assert approximately(NUMBERS.at([x], [value]).value(formula)) == pytest.approx(expected, abs=1e-7)


def test_an_undefined_claim_is_not_proved():
    assert not ask.proves(compare(1 / x**2, ">"), seconds=60)
    assert ask.proves(compare(1 / x**2, ">"), compare(x, "!="), seconds=60)


def test_a_complement_covers_the_undefined_points():
    formula = compare(1 / x, ">") & compare(sqrt(y), "<", 1)
    assert ask.proves(formula | complement(formula), seconds=60)
    assert ask.satisfiable(formula, complement(formula), seconds=60) is False


def test_normal_forms_reduce_roots_and_exponentials():
    assert tidy((1 + x) ** Rational(3, 2) - sqrt(1 + x) * x - sqrt(1 + x)) == 0
    assert tidy((exp(x / 2) + 1) * (exp(x / 2) - 1) - exp(x)) == -1
