"""The certificate checker accepts what is right and nothing else."""

from dataclasses import fields, replace
from fractions import Fraction

import pytest
from proof_files import proof_of

from proofcheck.language import tree
from proofcheck.language.proof import load_proof
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.trusted.facts import make_sequent
from proofcheck.proofs.trusted.kernel import Rejected, check_certificate
from proofcheck.proofs.verify import verify_proof


@pytest.fixture(scope="module")
def certificates():
    return [step.certificate for step in verify_proof(load_proof("theorem"), timeout=30).steps]


def damaged(step):
    """Copies of a step with one thing wrong, at any depth."""
    match step:
        case rule.Added(weights, terms) if len(terms) > 1:
            for index, weight in enumerate(weights):
                for wrong in (-weight, weight * Fraction(1_000_001, 1_000_000)):
                    yield rule.Added((*weights[:index], wrong, *weights[index + 1 :]), terms)
                yield rule.Added(weights[:index] + weights[index + 1 :], terms[:index] + terms[index + 1 :])
        case rule.Given(condition):
            yield rule.Given(tree.negated(condition))
        case rule.CauchySchwarz(u, v):
            yield rule.CauchySchwarz(u, tree.Negation(v))
        case rule.Cases(condition, branches):
            yield rule.Cases(condition, branches[1:])
        case rule.Lemma(_, _, rest):
            yield rest
        case rule.Averaged(pointwise):
            yield pointwise
    for field in fields(step):
        value = getattr(step, field.name)
        if isinstance(value, rule.Derivation | rule.Refutation):
            yield from (replace(step, **{field.name: wrong}) for wrong in damaged(value))
        for index, part in enumerate(value if isinstance(value, tuple) else ()):
            for wrong in damaged(part) if isinstance(part, rule.Derivation | rule.Refutation) else ():
                yield replace(step, **{field.name: (*value[:index], wrong, *value[index + 1 :])})


def test_each_damaged_certificate_is_rejected(certificates):
    count = 0
    for certificate in certificates:
        sequent, (*earlier, last) = certificate.sequent, certificate.refutations
        check_certificate(sequent, certificate.refutations)
        for wrong in damaged(last):
            count += 1
            with pytest.raises(Rejected):
                check_certificate(sequent, (*earlier, wrong))
    assert count > 150


def test_a_certificate_needs_each_fact_that_it_lists(certificates):
    for certificate in certificates:
        facts, claim = certificate.sequent.facts, certificate.sequent.claim
        for missing in facts:
            with pytest.raises(Rejected):
                check_certificate(Sequent(tuple(f for f in facts if f != missing), claim), certificate.refutations)


def sequent_of(claim, **tables):
    proof = proof_of(claim, **tables)
    return make_sequent(proof, proof.assumptions, proof.steps[0].claim), proof.assumptions


def total(*terms):
    return rule.Contradiction(rule.Added((Fraction(1),) * len(terms), terms))


def test_a_negated_claim_cannot_be_averaged():
    sequent, given = sequent_of("x >= 0", random="x", scalars={"x": "real"}, assume={"h": "mean(x) >= 0"})
    wrong = total(rule.Given(given["h"]), rule.Averaged(rule.Given(tree.negated(sequent.claim))))
    with pytest.raises(Rejected, match="not in force"):
        check_certificate(sequent, [wrong])


def test_a_lemma_under_a_negated_claim_cannot_be_averaged():
    sequent, given = sequent_of("x >= 0", random="x", scalars={"x": "real"}, assume={"h": "mean(x) >= 0"})
    negative = tree.Compare(">", tree.ZERO, sequent.claim.left)
    proof = total(rule.Given(tree.negated(negative)), rule.Given(tree.negated(sequent.claim)))
    wrong = rule.Lemma(negative, proof, total(rule.Given(given["h"]), rule.Averaged(rule.Given(negative))))
    with pytest.raises(Rejected, match="not in force"):
        check_certificate(sequent, [wrong])


def test_one_branch_of_an_or_cannot_be_averaged():
    assume = {"either": "x >= 1 or x <= -1", "centred": "mean(x) == 0"}
    sequent, given = sequent_of("1 < 0", random="x", scalars={"x": "real"}, assume=assume)
    centred = rule.Given(given["centred"])
    branches = (
        total(rule.Averaged(rule.Given(case)), rule.Multiple(tree.const(sign), centred))
        for case, sign in zip(given["either"].parts, (-1, 1), strict=True)
    )
    with pytest.raises(Rejected, match="not in force"):
        check_certificate(sequent, [rule.Cases(given["either"], tuple(branches))])


def test_zero_at_least_zero_is_no_contradiction():
    sequent, given = sequent_of("x > 0", scalars={"x": "real"}, assume={"h": "x >= 0"})
    with pytest.raises(Rejected, match="no contradiction"):
        check_certificate(sequent, [total(rule.Given(given["h"]), rule.Given(tree.negated(sequent.claim)))])


def test_only_an_equation_takes_any_multiplier():
    sequent, given = sequent_of("x <= 0", scalars={"x": "real"}, assume={"h": "x >= 0"})
    wrong = total(rule.Multiple(tree.const(-1), rule.Given(given["h"])), rule.Given(tree.negated(sequent.claim)))
    with pytest.raises(Rejected, match="only an equation"):
        check_certificate(sequent, [wrong])


def test_a_denominator_that_may_be_zero_does_not_cancel():
    sequent, given = sequent_of("x > 0", scalars={"x": "real"}, assume={"h": "x >= 0"})
    with pytest.raises(Rejected, match="may be zero"):
        check_certificate(sequent, [total(rule.Cancelled(sequent.claim.left, rule.Given(given["h"])))])


def test_definedness_needs_its_own_refutation():
    sequent, _ = sequent_of("0*(1/x) >= 0", scalars={"x": "real"})
    with pytest.raises(Rejected, match="each goal"):
        check_certificate(sequent, [total(rule.Given(tree.negated(sequent.claim)))])
