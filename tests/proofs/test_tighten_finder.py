"""The semidefinite finder as `verify` uses it, and the checks that stand between the search and an answer."""

from fractions import Fraction

import pytest
import sympy
from proof_files import checked, proof_of

from proofcheck.language import tree
from proofcheck.language.errors import EngineError
from proofcheck.language.notation import plain
from proofcheck.proofs.tighten.claims import OpenClaim
from proofcheck.proofs.tighten.finder import propose, repair
from proofcheck.proofs.tighten.search import best_value
from proofcheck.proofs.trusted.facts import make_sequent
from proofcheck.proofs.trusted.kernel import check_certificate
from proofcheck.proofs.trusted.witness import Witness, check_witness

CURVED = {"vectors": "x y", "functions": {"f": 'strongly_convex = "3", smooth = "5"'}}
ROUNDS = 12
RETRAINING = {
    "vectors": "s " + " ".join(f"x{k}" for k in range(ROUNDS + 1)),
    "functions": {f"f{k}": 'strongly_convex = "1", smooth = "2"' for k in range(ROUNDS)},
    "assume": {f"shift{k}": f"norm(grad(f{k}, s)) <= norm(x{k} - s)/3" for k in range(ROUNDS)}
    | {f"round{k}": f"grad(f{k}, x{k + 1}) == 0" for k in range(ROUNDS)},
}


def step(claim, **tables):
    proof = proof_of(claim, **tables)
    return proof, proof.assumptions, proof.steps[0].claim


def verdict(claim, **tables):
    arguments = step(claim, **tables)
    found = propose(*arguments)
    if isinstance(found, Witness):
        check_witness(*arguments, found)
    elif found:
        check_certificate(make_sequent(*arguments), found)
    return found and not isinstance(found, Witness)


@pytest.mark.parametrize(("factor", "holds"), [("1", True), ("1.000001", True), ("50", True), ("0.999999", False)])
def test_a_long_horizon_around_its_tight_constant(factor, holds):
    assert verdict(f"norm(x{ROUNDS} - s) <= {factor}/3^{ROUNDS}*norm(x0 - s)", **RETRAINING) is holds


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("3*norm(x - y) <= norm(grad(f, x) - grad(f, y)) <= 5*norm(x - y)", True),
        ("norm(grad(f, x) - grad(f, y)) < 5*norm(x - y)", False),
        ("norm(x - y)^2 == norm(x)^2 - 2*dot(x, y) + norm(y)^2", True),
        ("x != y or grad(f, x) == grad(f, y)", True),
        ("f(x) >= f(y)", False),
        ("dot(x, y) <= 0.35355339067*(norm(x)^2 + 2*norm(y)^2)", True),
        ("dot(x, y) <= 0.3535533904*(norm(x)^2 + 2*norm(y)^2)", False),
    ],
)
def test_other_shapes_of_claim(claim, holds):
    assert verdict(claim, **CURVED) is holds


def test_a_witness_can_need_four_dimensions():
    names = ["a", "b", "d", "e"]
    assume = {u + v: f"dot({u}, {v}) == {int(u == v)}" for u in names for v in names if u <= v}
    assert propose(*step("norm(a + b + d + e)^2 <= 3", vectors=" ".join(names), assume=assume)).dimension == 4


def test_other_steps_are_left_alone():
    assert propose(*step("norm(h*x) <= norm(x)", vectors="x", scalars={"h": "0 < h < 1"})) is None


@pytest.mark.parametrize(
    ("claim", "mended"),
    [
        ("norm(grad(f, x) - grad(f, y)) <= 4*norm(x - y)", "norm(grad(f, x) - grad(f, y)) <= 5*norm(x - y)"),
        (
            "dot(grad(f, x) - grad(f, y), x - y) >= 4*norm(x - y)^2",
            "dot(grad(f, x) - grad(f, y), x - y) >= 3*norm(x - y)^2",
        ),
        ("norm(x)^2 <= 4*norm(y)^2", None),
    ],
)
def test_repair(claim, mended):
    found = repair(*step(claim, **CURVED))
    assert (found and plain(found)) == mended


def test_verify_offers_the_constant_that_works():
    (result,) = checked("norm(grad(f, x) - grad(f, y))^2 <= 24*norm(x - y)^2", **CURVED)
    assert (result.status, plain(result.repair.right)) == ("refuted", "25*norm(x - y)^2")


def open_claim(claim):
    return OpenClaim.of(*step(claim, vectors="x y", scalars={"c": "real"}), tree.scalar("c"))


def at(claim, x, y):
    return Witness(1, dict(zip(claim.proof.vectors, [(sympy.Integer(x),), (sympy.Integer(y),)], strict=True)))


def test_a_witness_counts_only_if_it_breaks_every_smaller_value():
    claim = open_claim("norm(x)^2 <= c*dot(x, y)")
    assert claim.refuted_under(Fraction(2), at(claim, 2, 1))
    assert not claim.refuted_under(Fraction(3), at(claim, 2, 1))
    assert not claim.refuted_under(Fraction(2), at(claim, 0, 1)), "both sides are 0, so every value holds"
    assert not claim.refuted_under(Fraction(2), at(claim, 2, -1)), "it fails at 2 and at 1, but holds at -2"


def test_a_certificate_counts_only_for_its_own_value():
    claim = open_claim("dot(x, y) <= c*(norm(x)^2 + norm(y)^2)")
    (refutation,) = best_value(claim).certificate.refutations
    assert claim.proved_at(Fraction(1, 2), refutation)
    with pytest.raises(EngineError):
        claim.proved_at(Fraction(49, 100), refutation)
