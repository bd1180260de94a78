"""Arguments from optimisation and fixed-point theory, some with slips. Each step's name starts with its answer."""

from pathlib import Path

import numpy as np
import pytest
from floats import trials_that_confirm

from proofcheck.language.proof import load_proof
from proofcheck.proofs.verify import verify_proof

ANSWERS = {"true": "proved", "false": "refuted", "vacuous": "vacuous"}


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("textbook/*.toml")), ids=lambda path: path.stem)
def test_each_step_gets_its_answer(path):
    proof = load_proof(path)
    steps = verify_proof(proof, timeout=30).steps
    assert {step.name: step.status for step in steps} == {s.name: ANSWERS[s.name.split("_")[0]] for s in steps}
    for step in (step for step in steps if step.status == "proved"):
        assert step.certificate
        trials_that_confirm(proof, proof.assumptions.values(), step.step.claim, np.random.default_rng(0), trials=500)
