"""The witness checker accepts what is right and nothing else."""

from fractions import Fraction

import pytest
import sympy
from proof_files import proof_of

from proofcheck.language import tree
from proofcheck.language.notation import plain
from proofcheck.proofs.trusted.kernel import Rejected
from proofcheck.proofs.trusted.samples import in_sample
from proofcheck.proofs.trusted.witness import Witness, check_witness

S = sympy.S


def check(proof, values, weights=(Fraction(1),)):
    claim = proof.steps[0].claim
    nodes = list(tree.walk(claim, *proof.assumptions.values()))
    nodes += [in_sample(node, sample) for node in nodes if isinstance(node, tree.Name) for sample in (0, 1)]
    witness = Witness(1, {node: values[plain(node)] for node in nodes if plain(node) in values}, weights)
    return check_witness(proof, proof.assumptions, claim, witness)


def test_an_irrational_witness_is_checked_exactly():
    proof = proof_of("x < 1.7", scalars={"x": "> 0"}, assume={"root": "x^2 == 3"})
    assert check(proof, {"x": sympy.sqrt(3)}) is None
    for wrong in (sympy.Rational("1.7320508075688772935274463"), -sympy.sqrt(3), sympy.Float(3) ** 0.5):
        with pytest.raises(Rejected):
            check(proof, {"x": wrong})


def test_a_point_that_meets_the_claim_is_rejected():
    with pytest.raises(Rejected, match="meets the claim"):
        check(proof_of("x < 2", scalars={"x": "real"}), {"x": S(1)})


def test_an_undefined_claim_is_broken_and_an_undefined_assumption_is_not_met():
    assert "divides by zero" in check(proof_of("x/x == 1", scalars={"x": "real"}), {"x": S(0)})
    with pytest.raises(Rejected):
        check(proof_of("x > 0", scalars={"x": "real"}, assume={"h": "0*(1/x) == 0"}), {"x": S(0)})


def test_values_have_to_belong_to_a_convex_function():
    proof = proof_of("dot(grad(f, u) - grad(f, v), u - v) >= 0", vectors="u v", functions={"f": ""})
    with pytest.raises(Rejected, match="`f`"):
        check(proof, {"u": (S(1),), "v": (S(0),), "grad(f, u)": (S(-1),), "grad(f, v)": (S(0),)})


def test_equal_points_have_equal_gradients():
    proof = proof_of("grad(f, u) == grad(f, v)", vectors="u v", functions={"f": ""})
    with pytest.raises(Rejected, match="`f`"):
        check(proof, {"grad(f, u)": (S(1),), "grad(f, v)": (S(2),)})


def test_every_sample_has_to_meet_the_hypotheses():
    proof = proof_of("mean(x) >= 0", random="x", scalars={"x": ">= 0"})
    with pytest.raises(Rejected, match="`x`"):
        check(proof, {"x#0": S(1), "x#1": S(-5)}, (Fraction(1, 2),) * 2)
    with pytest.raises(Rejected, match="probabilities"):
        check(proof, {"x#0": S(1), "x#1": S(5)}, (Fraction(2), Fraction(-1)))
