"""Each exercise fails as handed out, for the reason intended, and passes with its solution."""

import pytest

import proofcheck
from proofcheck import Source

# What is wrong with each file as it is handed out.
FAULTS = {
    "ex1_predict": {
        "expect.update": "contradicted",
        "expect.stable": "contradicted",
        "expect.sensitivity": "contradicted",
    },
    "ex2_slip": {"shift": "refuted", "combined": "conditional", "contraction": "conditional"},
    "ex3_missing": {"uniqueness": "refuted"},
    "ex4_cycle": {f"expect.{key}": "contradicted" for key in ("sensitivity", "theorem", "orbit")},
    "ex5_division": {"divided": "refuted", "contraction": "conditional"},
    "ex6_vacuous": {"halves": "vacuous"},
    "ex7_tighten": {"attained": "refuted"},
    "ex8_memory": {"expect[1].orbit": "contradicted", "expect[2].orbit": "contradicted"},
}


def faults(name, *edit):
    example = proofcheck.examples(name)
    assert not edit or edit[0] in example.text
    result = getattr(proofcheck, example.command)(Source(name, example.text.replace(*edit)) if edit else name)
    outcomes = result.claims if example.command == "derive" else [(step.name, step.status) for step in result.steps]
    found = {key: status for key, status in outcomes if status not in ("proved", "confirmed")}
    assert (result.exit_code == 0) == (not found)
    return found


@pytest.mark.parametrize("name", FAULTS)
def test_fails_as_handed_out(name):
    assert faults(name) == FAULTS[name]


@pytest.mark.parametrize("name", FAULTS)
def test_passes_with_its_solution(name):
    assert faults(f"solutions/{name}") == {}


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("ex3_missing", "epsilon < gamma/beta", "epsilon <= gamma/beta"),
        ("ex3_missing", "epsilon < gamma/beta", "epsilon == 0"),
        ("ex6_vacuous", 'small_shift = "epsilon <= gamma/(2*beta)"', 'strong_pull = "epsilon > 1"'),
        ("ex7_tighten", '"18/25"\ncurvature = "1"', '"8/25"\ncurvature = "3"'),
        ("ex7_tighten", '"18/25"', '"19/25"'),
    ],
)
def test_a_near_miss_does_not_pass(name, right, wrong):
    assert faults(f"solutions/{name}", right, wrong)


def test_tighten_agrees_with_the_solution():
    answer = proofcheck.tighten("ex7_tighten", "c").as_json()
    assert answer["lower"]["exact"] == answer["upper"]["exact"] == "18/25"


def test_the_list_has_every_exercise_and_no_solution():
    listed = proofcheck.examples().examples
    assert [example.name for example in listed if example.group == "exercises"] == list(FAULTS)
    assert not any("Solution" in example.title for example in listed)
