"""`search`: verdicts, witnesses replayed in floating point, regimes and maps."""

import itertools
import json
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import sympy

import proofcheck
from proofcheck import InputError, Source
from proofcheck.language import tree
from proofcheck.language.files import bundled_files
from proofcheck.language.proof import load_proof
from proofcheck.language.symbolic import symbol, to_sympy
from proofcheck.proofs.verify import without
from proofcheck.regimes import search as engine
from proofcheck.regimes.families import Family, families
from proofcheck.regimes.guarantees import guarantee_from
from proofcheck.regimes.points import is_true
from proofcheck.regimes.question import HYPOTHESES, METHODS, PARAMETERS, Question, formula
from proofcheck.regimes.replay import replay, study

SYMBOLS = tuple(map(symbol, PARAMETERS))
SHORT_STEP = "eta <= 2/(beta + gamma)"


def worst_case(method, gamma, beta, epsilon, eta):
    if method == "minimize":
        return epsilon * beta / gamma
    return np.maximum(abs(1 - eta * gamma), abs(1 - eta * beta)) + eta * epsilon * beta


def assert_simulation_agrees(witness):
    starts = ({"start": model.exact} for model in witness.models)
    runs = [proofcheck.simulate(Source("witness", witness.text), rounds=1, set=start) for start in starts]
    (model, update), (other, other_update) = (np.ravel(run.as_json()["iterates"]) for run in runs)
    assert [update, other_update] == pytest.approx([number.approximation for number in witness.updates], abs=1e-6)
    ratio = abs((update - other_update) / (model - other))
    assert witness.allowed is None or ratio > witness.allowed.approximation


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"bound": "ε·β/γ"}, "holds"),
        ({"bound": "exp(epsilon*beta/gamma) - 1"}, "holds"),
        ({"bound": "2*epsilon", "set": {"gamma": 1, "β": 2}}, "holds"),
        ({"bound": "0", "where": "epsilon == 0", "drop": "smoothness"}, "holds"),
        ({"method": "gradient"}, "holds"),
        ({"method": "gradient", "bound": "1", "where": f"{SHORT_STEP} and epsilon < gamma/beta"}, "holds"),
        ({"method": "gradient", "bound": "1 + eta*beta*(1 + epsilon)", "drop": "strong-convexity"}, "holds"),
        ({"method": "gradient", "bound": "1 + eta*beta*(1/2 + epsilon)", "drop": "strong-convexity"}, "violated"),
        ({"bound": "1", "where": "beta^2 == 2"}, "violated"),
        ({"bound": "log(1 + epsilon*beta/gamma)"}, "violated"),
        ({"bound": "-1", "where": "epsilon == 0"}, "violated"),
        ({"bound": "epsilon*beta/gamma*(epsilon/epsilon)"}, "violated"),
        ({"bound": "epsilon^200"}, "violated"),
        ({"bound": "1/0"}, "violated"),
        ({"bound": "max(sqrt(-1), 1)"}, "violated"),
        ({"bound": "Piecewise((1, gamma > 1), (1/0, True))"}, "violated"),
        ({"bound": "1", "where": "epsilon < 0"}, "empty"),
        ({"bound": "1", "where": "1/(beta - beta) > 0"}, "empty"),
        ({"bound": "1", "where": "epsilon == 0", "drop": "strong-convexity"}, "undecided"),
        ({"bound": "1", "where": "beta^3 + beta == 3"}, "undecided"),
    ],
    ids=str,
)
def test_verdicts(options, status):
    result = proofcheck.search(**options)
    assert (result.status, result.exit_code) == (status, {"holds": 0, "undecided": 3}.get(status, 1))
    assert json.loads(result.render("json"))["status"] == status
    assert status.capitalize() in result.render("latex")
    assert (result.witness is not None) == (status == "violated")
    if result.witness:
        assert_simulation_agrees(result.witness)


@pytest.mark.parametrize(("method", "drop"), list(itertools.product(METHODS, HYPOTHESES)))
def test_no_bound_survives_the_loss_of_a_hypothesis(method, drop):
    witness = engine.find_witness(Question(formula("7"), formula("epsilon < gamma/beta"), method, drop), 10)
    assert_simulation_agrees(witness)
    lost = {"strong-convexity": "gamma", "smoothness": "beta", "sensitivity": "sensitivity"}.get(drop)
    assert {name for name, value in witness.constants.items() if value is None} == {lost} - {None, "gamma"}
    assert (witness.constants["gamma"].approximation == 0) == (lost == "gamma")


def test_the_whole_picture():
    picture = proofcheck.search()
    assert [finding.outcome for finding in picture.findings] == ["confirmed"] * 7
    assert (picture.status, picture.exit_code) == ("holds", 0)
    for finding in picture.findings[1:]:
        assert_simulation_agrees(finding.witness)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"bound": "1"}, "epsilon > gamma/beta"),
        ({"bound": "epsilon"}, "epsilon > 0 and beta > gamma"),
        ({"bound": "1 - eta*(gamma - epsilon*beta)", "method": "gradient"}, "eta > 2/(beta + gamma)"),
        ({"drop": "smoothness"}, "epsilon > 0"),
    ],
    ids=str,
)
def test_the_violating_regime_is_described_exactly(options, expected):
    result = proofcheck.search(**options)
    found, wanted = result.regime.condition, formula(expected)
    same = tree.any_of([tree.all_of([found, wanted]), tree.all_of(map(tree.negated, (found, wanted)))])
    assert result.regime.is_exact and is_true(tree.any_of([tree.negated(result.question.region), same]), 10)


@pytest.mark.parametrize("seed", range(24))
def test_random_bounds_against_dense_sampling(seed):
    pick, method = random.Random(seed).choice, METHODS[seed % 2]
    leading = (
        ("epsilon*beta/gamma", "epsilon", "epsilon^2 + beta/gamma")
        if method == "minimize"
        else ("1", "abs(1 - eta*gamma)")
    )
    terms = ("0", "1/4", "epsilon", "beta - gamma") + ("eta*epsilon*beta", "eta*beta*(1 + epsilon)") * (
        method == "gradient"
    )
    bound = f"{pick(('1', '1', '2', '9/10'))}*({pick(leading)}) + {pick(terms)}"
    where = pick(
        ("gamma > 0", "beta <= 2*gamma", "epsilon*beta <= gamma", "beta <= 2 and gamma >= 1 and epsilon <= 1/4")
    )
    question = Question(formula(bound), formula(where), method)
    answer = engine.verdict(question, 10)
    grid = np.meshgrid(*[np.concatenate([[0], 2 ** np.arange(-5, 5, 0.5)])] * 4, sparse=True)
    with np.errstate(all="ignore"):
        allowed, inside = (
            sympy.lambdify(SYMBOLS, to_sympy(node))(*np.broadcast_arrays(*grid))
            for node in (question.bound, question.where)
        )
        inside = inside & (grid[0] > 0) & (grid[1] >= grid[0]) & (grid[3] > 0)
        is_broken = (inside & (worst_case(method, *grid) > allowed + 1e-9)).any()
    assert answer.status == ("violated" if is_broken else "holds")
    if answer.witness:
        values = [Fraction(number.exact) for number in answer.witness.parameters.values()]
        assert worst_case(method, *(*values, 1)[:4]) > Fraction(answer.witness.allowed.exact)
        assert_simulation_agrees(answer.witness)


@pytest.mark.parametrize("name", ["gradient_printed", "gradient_sharp", "gradient_nonconvex", "unmoved_data"])
def test_the_bundled_proofs_are_proved(name):
    assert proofcheck.verify(bundled_files()[name]).status == "proved"


def test_a_broken_proof_guarantees_nothing():
    proof = load_proof(bundled_files()["unmoved_data"])
    assert guarantee_from("whole", proof, 10).rate is tree.ZERO
    assert guarantee_from("broken", without(proof, "a_minimises"), 10) is None


def test_without_its_proof_a_true_bound_is_undecided(monkeypatch):
    monkeypatch.setattr(engine, "guarantee", lambda *_: None)
    assert engine.verdict(Question(formula("epsilon*beta/gamma")), 10).status == "undecided"


def test_a_problem_outside_the_hypotheses_is_no_witness():
    question, values = Question(tree.ONE), dict.fromkeys(list(PARAMETERS.values())[:3], tree.ONE)
    (honest,) = families(question)
    too_sensitive = replace(honest, data="2*epsilon*theta")
    assert replay(too_sensitive, question, values, 10) is None
    assert study(too_sensitive, question, 10).attained == ()
    assert replay(honest, question, values, 10) is None  # Its ratio is exactly 1.
    assert replay(honest, Question(tree.ZERO), values, 10).ratio.exact == "1"
    assert replay(Family("A tie", "beta*y*theta", "theta", domain="-1 <= theta <= 1"), question, values, 10) is None


def test_the_map_tiles_its_rectangle_with_true_boxes(tmp_path):
    result = proofcheck.search(bound="1", method="gradient", plot=tmp_path / "map.svg", witness=tmp_path / "w.toml")
    boxes, fixed = result.map.boxes, {name: value.value for name, value in result.map.fixed.items()}
    assert result.map.axes == ("eta", "epsilon")

    def area(chosen):
        return sum((box.x[1] - box.x[0]) * (box.y[1] - box.y[0]) for box in chosen)

    assert area(boxes) == max(box.x[1] for box in boxes) * max(box.y[1] for box in boxes)
    assert 0 < area(box for box in boxes if box.status == "undecided") < area(boxes) / 50
    for box in (box for box in boxes if box.status != "undecided"):
        for eta, epsilon in itertools.product(*((low + (high - low) / 1000, high) for low, high in (box.x, box.y))):
            assert (worst_case("gradient", **fixed, epsilon=epsilon, eta=eta) > 1) == (box.status == "violated")
    assert b"<svg" in (tmp_path / "map.svg").read_bytes()
    assert (tmp_path / "w.toml").read_text() == result.witness.text


def test_a_parameter_off_the_axes_follows_its_equation():
    found = proofcheck.search(bound="epsilon", where="beta == 2*gamma", axes=("gamma", "epsilon")).map
    assert found.fixed == {"beta": formula("2*gamma")}
    assert [box.status for box in found.boxes] == ["violated"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bound": "epsilom"}, "Did you mean `epsilon`"),
        ({"bound": "epsilon < 1"}, "--bound"),
        ({"where": "epsilon"}, "--where"),
        ({"drop": "smooth"}, "smoothness"),
        ({"set": {"mu": 1}}, "--set mu"),
        ({"axes": ("beta", "beta")}, "two different"),
        ({"plot": "map.gif"}, ".png"),
        ({"witness": "w.toml"}, "--bound"),
    ],
    ids=str,
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        proofcheck.search(**options)
