"""The formulas of Proposition 3.6, and regimes for symbolic parameters."""

import pytest
import sympy
from sympy import Eq, Max, Ne, Rational

from proofcheck.language.symbolic import symbol
from proofcheck.problems.exact import ask

C, epsilon, gamma, phi, t, theta, theta0 = map(symbol, ["C", "epsilon", "gamma", "phi", "t", "theta", "theta0"])


def is_same(derivation, first, second):
    known = derivation.model.allowed
    return ask.proves(first, known, second, seconds=60) and ask.proves(second, known, first, seconds=60)


def answer_when(derivation, part, when):
    (found,) = (entry.answer for entry in getattr(derivation, part) if is_same(derivation, entry.when, when))
    return found


def test_a_flips_and_ties(derived):
    a = derived("a")
    ((_, pieces),) = a.update.blocks
    update = {piece.condition: piece.minimisers for piece in pieces}
    assert update[theta > 0].only == (-1,) and update[theta < 0].only == (1,)
    assert update[Eq(theta, 0)].region == (phi >= -1) & (phi <= 1)
    assert answer_when(a, "stable", sympy.true).only == (0,)
    assert answer_when(a, "orbits", theta0 > 0).closed_form == ((-1) ** t,)
    assert answer_when(a, "orbits", Eq(theta0, 0)).kind == "tie"


def test_b_cycles_exactly_from_the_threshold_on(derived):
    b = derived("b")
    cycle = {(2,), (-1 / (2 * epsilon),)}
    (found,) = (entry for entry in b.orbits if set(entry.answer.points) == cycle)
    assert is_same(b, found.when, gamma * Max(2, (1 + 2 * epsilon) / (4 * epsilon**2)) <= C)
    assert answer_when(b, "stable", C * epsilon > gamma).only == (gamma / (gamma + C * epsilon),)
    assert answer_when(b, "orbits", C * epsilon < gamma).kind == "converges"


def test_c_has_its_boundary_and_its_exception(derived):
    c, star = derived("c"), 1 / (1 - epsilon)
    assert c.update.formula == (1 + epsilon * theta,)
    assert answer_when(c, "stable", Eq(epsilon, 1)).is_empty
    assert answer_when(c, "orbits", Eq(epsilon, 1)).closed_form == (theta0 + t,)
    (form,) = answer_when(c, "orbits", epsilon < 1).closed_form
    assert form == (epsilon**t - 1) / (epsilon - 1) + theta0 * epsilon**t
    assert answer_when(c, "orbits", (epsilon > 1) & Ne(theta0, star)).kind == "diverges"
    assert answer_when(c, "orbits", (epsilon > 1) & Eq(theta0, star)).kind == "converges"


def test_the_coin_is_stable_away_from_its_optimum(derived):
    (case,) = derived("coin", mu="1/10", epsilon="1/3").cases
    assert (case.stable.only, case.optimum.only, case.gap) == ((Rational(3, 20),), (Rational(3, 10),), Rational(3, 20))


def test_a_symbolic_cycle_collapses_where_its_points_meet(derived, without_the_theorem):
    found = derived('loss = "(y - theta)^2"\nmodel = "theta"\ndomain = "theta > 0"\n[data]\ny = "1/theta"')
    assert answer_when(found, "orbits", Ne(theta0, 1)).points == ((theta0,), (1 / theta0,))
    assert answer_when(found, "orbits", Eq(theta0, 1)).kind == "converges"


def test_every_start_of_a_nonlinear_map(derived, without_the_theorem):
    law = "Bernoulli(5/2*theta*(1 - theta))"
    found = derived(f'loss = "(y - theta)^2"\nmodel = "theta"\ndomain = "0 <= theta <= 1"\n[data]\ny = "{law}"')
    assert answer_when(found, "orbits", (theta0 > 0) & (theta0 < 1)).points == ((Rational(3, 5),),)
    assert answer_when(found, "orbits", Eq(theta0, 0) | Eq(theta0, 1)).points == ((0,),)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("3*theta^2 - 2*theta^3", ("attracting", "repelling", "attracting")),
        ("theta - theta^3", ("attracting",)),
        ("-theta - theta^3", ("repelling",)),
        ("theta + theta^2", ("semi-stable",)),
        ("1 - theta", ("neutral",)),
        ("exp(-theta)", ("attracting",)),
        ("max(-3*theta, -theta/4)", ("attracting",)),
        ("max(-3*theta, -theta/2)", ("repelling",)),
    ],
)
def test_attraction(derived, without_the_theorem, data, expected):
    (case,) = derived(f'loss = "(y - theta)^2"\nmodel = "theta"\nstart = "0"\n[data]\ny = "{data}"').cases
    assert case.stable.attraction == expected
