"""Theorem 4.3, and the places where the paper's printed statements need care."""

from fractions import Fraction

import pytest

import proofcheck


def statuses(name, **values):
    return {step.name: step.status for step in proofcheck.verify(name, set=values, timeout=30).steps}


def derived(name, **values):
    result = proofcheck.derive(name, set=values, timeout=30)
    assert {outcome for _, outcome in result.claims} <= {"confirmed", "inapplicable"}
    return result.as_json()["cases"]


def test_theorem_4_3_is_proved_with_its_factor_and_no_smaller():
    assert set(statuses("near_optimum").values()) == {"proved"}
    assert statuses("near_optimum", factor="1.99")["close"] == "refuted"
    found = proofcheck.tighten("near_optimum", "factor", set={"gamma": 3, "L": 2, "epsilon": "1/5"}, timeout=30)
    assert (found.status, found.upper.exact) == ("exact", "2")


def test_a_real_problem_needs_the_factor_two():
    assert derived("factor_two")
    (case,) = derived("factor_two", gamma=1, L=1, epsilon=1, k="1.999")
    assert [case[key]["points"][0][0]["exact"] for key in ("stable", "optimum")] == ["0", "1999/1000"]


def test_the_sharper_form_covers_a_problem_that_the_printed_one_misses():
    (case,) = derived("sharper")
    assert (case["theorem"], case["orbit"]["kind"], case["orbit"]["evidence"]) == ("silent", "converges", "proved")
    assert "In that sharper form it applies" in " ".join(str(proofcheck.derive("sharper")).split())


def test_retraining_can_converge_beyond_the_threshold():
    for case in derived("bandwagon"):
        gamma, beta, epsilon = (Fraction(case["constants"][name]["exact"]) for name in ("gamma", "beta", "sensitivity"))
        assert epsilon >= gamma / beta
        assert case["orbit"]["kind"] == "converges"


def test_gamma_is_at_most_beta():
    assert statuses("ordered_constants") == {"monotone": "proved", "ordered": "proved"}


@pytest.mark.parametrize("name", ["printed_start", "printed_strict", "printed_denominator", "printed_probability"])
def test_the_printed_statement_is_refuted_and_its_repair_proved(name):
    found = statuses(name)
    assert found.pop("as_printed") == "refuted"
    assert set(found.values()) == {"proved"}


def test_the_denominator_is_minus_one_half_at_the_known_point():
    result = proofcheck.verify("printed_denominator", set={"beta": 2, "gamma": 2, "eta": "1/2", "epsilon": "3/20"})
    assert "−1/2 > 0" in str(result)
