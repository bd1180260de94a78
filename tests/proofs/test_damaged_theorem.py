"""The bundled theorem is proved, and stops being so when it is damaged."""

import re
from dataclasses import replace

import numpy as np
import pytest
from floats import assert_breaks, trials_that_confirm

from proofcheck.language.files import Source, read_source
from proofcheck.language.proof import load_proof
from proofcheck.proofs.verify import verify_proof, without

TEXT = read_source("theorem").text
THEOREM = load_proof("theorem")
EXPRESSION = re.compile(r'^(?!title|note|name)"?[\w\']+"? = "([^"]+)"', re.MULTILINE)
FLIPS = {"+": "-", "-": "+", "<": ">", ">": "<"}


def premises_of(proof, step):
    statements = proof.assumptions | {earlier.name: earlier.claim for earlier in proof.steps}
    return {name: statements[name] for name in step.using}


def changed_steps(damaged):
    """Each step that the damage reaches, checked alone with what it uses as assumptions."""
    for step, original in zip(damaged.steps, THEOREM.steps, strict=True):
        premises = premises_of(damaged, step)
        same_setting = (damaged.scalars, damaged.functions) == (THEOREM.scalars, THEOREM.functions)
        if not same_setting or step.claim is not original.claim or premises != premises_of(THEOREM, original):
            (result,) = verify_proof(replace(damaged, assumptions=premises, steps=(step,)), timeout=30).steps
            if result.status == "refuted":
                assert_breaks(damaged, premises.values(), step.claim, result.counterexample)
            yield result


def edited(old, new):
    assert old in TEXT
    return load_proof(Source("damaged", TEXT.replace(old, new)))


def test_every_step_is_proved_by_both_engines():
    steps = verify_proof(THEOREM, timeout=30).steps
    assert {(step.status, step.checked_by, step.remarks) for step in steps} == {("proved", ("sympy", "z3"), ())}
    assert all(set(step.used) == set(step.step.using) for step in steps)


@pytest.mark.parametrize("name", THEOREM.assumptions)
def test_dropping_an_assumption_is_refuted(name):
    assert {step.status for step in changed_steps(without(THEOREM, name))} == {"refuted"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('l = { strongly_convex = "gamma", ', "l = { "),
        ('l = { strongly_convex = "gamma", smooth = "beta" }', 'l = { strongly_convex = "gamma" }'),
        ('"l\'" = { strongly_convex = "gamma", smooth = "beta" }', '"l\'" = { strongly_convex = "gamma" }'),
        ('gamma = "> 0"', 'gamma = ">= 0"'),
        ('epsilon = ">= 0"', 'epsilon = "real"'),
        ('"0 < t <= 1"', '"0 <= t <= 1"'),
        ("epsilon < gamma/beta", "epsilon <= gamma/beta"),
        ('rate = "epsilon*beta/gamma"', 'rate = "0.999999*epsilon*beta/gamma"'),
        ('rate = "epsilon*beta/gamma"', 'rate = "epsilon"'),
    ],
)
def test_weakening_a_declaration_or_shrinking_the_rate_is_refuted(old, new):
    assert any(step.status == "refuted" for step in changed_steps(edited(old, new)))


SIGNS = [at for match in EXPRESSION.finditer(TEXT) for at in range(*match.span(1)) if TEXT[at] in FLIPS]


def test_the_signs_are_found():
    assert len(SIGNS) >= 40


@pytest.mark.parametrize("at", SIGNS)
def test_a_flipped_sign_is_refuted_vacuous_or_still_true(at):
    damaged = load_proof(Source("damaged", TEXT[:at] + FLIPS[TEXT[at]] + TEXT[at + 1 :]))
    survivors = []
    for result in changed_steps(damaged):
        if result.status in ("refuted", "vacuous"):
            return
        survivors.append(result)
    assert survivors and {result.status for result in survivors} == {"proved"}
    for result in survivors:
        premises = premises_of(damaged, result.step).values()
        assert trials_that_confirm(damaged, premises, result.step.claim, np.random.default_rng(at), trials=8000) > 0
