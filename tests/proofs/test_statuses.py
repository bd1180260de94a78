"""What each status means, and that a verdict does not depend on how a proof is written."""

import pytest
from proof_files import checked, proof_of

from proofcheck.language.errors import EngineError
from proofcheck.language.notation import plain
from proofcheck.proofs import decide
from proofcheck.proofs.certificate import Certificate
from proofcheck.proofs.smt.judge import z3_proves
from proofcheck.proofs.trusted.facts import make_sequent
from proofcheck.solvers.deadline import Deadline

X = {"x": "real", "y": "real"}


def statuses(*claims, **tables):
    return [step.status for step in checked(*claims, **tables)]


def test_using_hides_what_it_does_not_name():
    assume = {"big": "x > 5", "other": "y > 0"}
    assert statuses(("x > 1", "big"), ("x > 1", "other"), ("x > 1",), ("x > 0", "s1"), scalars=X, assume=assume) == [
        *("proved", "refuted", "refuted", "proved")
    ]


def test_a_step_that_is_not_proved_is_not_used_unless_named():
    first, second, third, fourth = checked("x > 2", "x > 1", ("x > 1", "s1"), ("x > 0", "s3"), scalars=X)
    assert [step.status for step in (first, second, third, fourth)] == ["refuted"] * 2 + ["conditional"] * 2
    assert (third.doubts, fourth.doubts) == (("s1",), ("s3",))


def test_only_the_needed_hypotheses_are_named():
    (step,) = checked("x + y > 1", scalars=X, assume={"a": "x > 1", "idle": "x*y < 9", "b": "y >= 0"})
    assert step.used == ("a", "b")


def test_vacuous_names_a_minimal_set_and_carries_through_steps():
    assume = {"a": "x > y", "idle": "x < 100", "b": "y > x"}
    steps = checked(("x > y", "a"), ("y > x", "b"), ("x > 7", "s1", "s2"), "x == x", scalars=X, assume=assume)
    assert [(step.status, step.used) for step in steps[2:]] == [("vacuous", ("a", "b"))] * 2
    assert [step.status for step in steps[:2]] == ["proved"] * 2


def test_a_contradiction_among_scalars_that_the_claim_ignores_is_still_vacuous():
    assert statuses("x > 0", scalars={"x": "real", "y": "> 1 and < 0"}) == ["vacuous"]
    assert statuses("x > 0", scalars=X, functions={"f": 'strongly_convex = "2", smooth = "1"'}) == ["vacuous"]


def test_a_hard_step_is_undecided_and_the_next_one_is_still_checked():
    hard = "norm(u+v) + norm(v+w) + norm(u+w) <= norm(u) + norm(v) + norm(w) + norm(u+v+w)"
    assert statuses(hard, "norm(u) >= 0", vectors="u v w", timeout=0.5) == ["undecided", "proved"]


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("x*(1/x) == 1", "divides by zero"),
        ("0*(1/x) == 0", "divides by zero"),
        ("x/x == 1 or x == 0", "divides by zero"),
        ("sqrt(x)^2 >= 0", "negative"),
        ("log(x) == log(x)", "not positive"),
        ("Piecewise((1, x > 0), (2, x < 0)) > 0", "no branch"),
    ],
)
def test_an_undefined_claim_is_refuted_by_that_point(claim, reason):
    (step,) = checked(claim, scalars=X)
    assert step.status == "refuted" and reason in step.counterexample.undefined


@pytest.mark.parametrize("claim", ["exp(max(sqrt(1 - sqrt(2)), 1)) > 0", "exp(Piecewise((1, 1/0 > 1), (2, True))) > 0"])
def test_an_undefined_constant_under_exp_is_refuted(claim):
    assert checked(claim)[0].status == "refuted"


def test_guards_work_from_the_left_and_an_assumption_asserts_that_it_is_defined():
    claims = ("x == 0 or x/x == 1", "Piecewise((1/x, x > 0), (0, True)) >= 0", "y^2 > 0")
    assert statuses(*claims, scalars=X, assume={"h": "1/y == 1/y"}) == ["proved"] * 3


def test_what_holds_for_each_sample_holds_on_average_through_divisions_and_cases():
    claims = ("mean(w/w) == 1", "mean(x^2/w) >= 0", "mean(x/w) >= 1", "mean(Piecewise((x, x > 1), (2, True))) > 1")
    steps = checked(*claims, random="x w", scalars={"x": "real", "w": "> 0"}, assume={"h": "x/w >= 1"})
    assert all(step.status == "proved" and step.certificate for step in steps)


def test_a_counterexample_has_the_lowest_dimension_and_small_numbers():
    line, plane = checked("dot(u, v) >= 0", "dot(u, v)^2 == norm(u)^2*norm(v)^2", vectors="u v")
    assert (line.counterexample.dimension, plane.counterexample.dimension) == (1, 2)
    assert {x.exact for vector in plane.counterexample.values.values() for x in vector} <= {"0", "1", "-1"}


def test_a_refuted_constant_comes_with_one_that_works():
    (step,) = checked("norm(u + v + w)^2 <= 2*(norm(u)^2 + norm(v)^2 + norm(w)^2)", vectors="u v w")
    assert plain(step.repair) == "norm(u + v + w)^2 <= 3*(norm(u)^2 + norm(v)^2 + norm(w)^2)"


def test_names_and_the_order_of_hypotheses_do_not_matter():
    def verdicts(d, u, order):
        assume = dict([("m", f"dot({u}, {d}) >= k*norm({d})^2"), ("s", f"norm({u}) <= 2*norm({d})")][::order])
        claims = (f"norm({u}) >= k*norm({d})", f"dot({u}, {d}) >= norm({u})^2/2", "k <= 2")
        return statuses(*claims, vectors=f"{d} {u}", scalars={"k": "> 0"}, assume=assume)

    assert verdicts("d", "u", 1) == verdicts("lambda", "E", -1) == ["proved", "refuted", "refuted"]


def test_a_long_chain_finds_its_own_premises():
    size = 40
    assume = {f"h{k}": f"norm(x{k}) <= r*norm(x{k - 1})" for k in range(1, size + 1)}
    claims = [f"norm(x{k}) <= r^{k}*norm(x0)" for k in range(1, size + 1)]
    vectors = " ".join(f"x{k}" for k in range(size + 1))
    steps = checked(*claims, vectors=vectors, scalars={"r": "> 0"}, assume=assume)
    assert {(step.status, step.checked_by) for step in steps} == {("proved", ("sympy", "z3"))}
    assert steps[-1].used == (f"h{size}", f"s{size - 1}")


def test_engines_that_disagree_are_an_error():
    proof = proof_of("x > 0", scalars=X)
    sequent = make_sequent(proof, {}, proof.steps[0].claim)
    forged = decide.Proved(sequent, Certificate(sequent, ()), by_z3=False)
    with pytest.raises(EngineError):
        decide.Question(proof, {}, sequent.claim).second_opinion(forged, Deadline.after(20))


@pytest.mark.parametrize(
    "claim",
    [
        "dot(u, v)^2 == dot(u, u)*dot(v, v)",
        "dot(u, v) >= 0 or dot(v, w) >= 0 or dot(u, w) >= 0",
        "norm(x*u + v) >= norm(v)",
        "mean(g*g) == mean(g)^2",
        "0*(1/x) == 0",
        "norm(u/x) >= 0",
    ],
)
def test_z3_alone_proves_nothing_false(claim):
    proof = proof_of(claim, vectors="u v w", random="g", scalars=X | {"g": "real"})
    assert not z3_proves(make_sequent(proof, {}, proof.steps[0].claim), Deadline.after(1))
