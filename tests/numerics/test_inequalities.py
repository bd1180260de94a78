"""Both sides of steps 1 to 3 on real problems."""

from dataclasses import replace

import pytest

from proofcheck.numerics.inequalities import CASES, STEPS, check, compare_sides, quick_checks


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_step_holds_and_says_something(case):
    found = compare_sides(case, models=12)
    assert len(found) == 12 * 11 * len(STEPS)
    assert all(comparison.holds for comparison in found)
    assert min(c.left for c in found if c.step == STEPS[0]) < -1e-3


def test_the_squared_loss_makes_every_step_an_equality():
    assert all(c.left == pytest.approx(c.right, abs=1e-12) for c in compare_sides(CASES[0], models=6))


def test_optimality_is_strict_where_the_domain_binds():
    for case in CASES[2:]:
        assert max(c.right for c in compare_sides(case, models=8) if c.step == "optimality") > 1e-5


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_false_constants_are_caught(case):
    assert not check(replace(case, gamma=10 * case.gamma), models=5).holds
    assert not check(replace(case, epsilon=case.epsilon / 100), models=5).holds


def test_the_quick_set_passes():
    assert {found.name: found.holds for found in quick_checks()} == {case.name: True for case in CASES}
