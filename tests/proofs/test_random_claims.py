"""Random claims against NumPy: no proved claim fails numerically, and every counterexample does."""

import random
from collections import Counter

import numpy as np
from floats import World, assert_breaks, trials_that_confirm
from proof_files import proof_of

from proofcheck.proofs.verify import verify_proof

TABLES = {
    "vectors": "u v g",
    "random": "g x",
    "scalars": {"a": "> 0", "b": ">= 0", "c": "real", "x": "real"},
    "functions": {"f": 'strongly_convex = "b", smooth = "a + b"', "h": ""},
}


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.is_random = self.rng.random() < 0.3

    def fill(self, templates, depth):
        text = self.rng.choice(templates)
        return "".join({"S": self.scalar, "V": self.vector}[c](depth - 1) if c in "SV" else c for c in text)

    def vector(self, depth):
        if depth <= 0:
            return self.rng.choice(["u", "v", "g"] if self.is_random else ["u", "v"])
        forms = ["V", "V", "(V - V)", "(V + V)", "(2*V)", "(a*V)", "(V/a)", "grad(f, V)", "(c*V)"]
        return self.fill(forms + ["mean(V)"] * 2 * self.is_random, depth)

    def scalar(self, depth):
        if depth <= 0:
            return self.rng.choice(["a", "b", "c", "1", "2", *["x"] * 3 * self.is_random])
        forms = ["S", "norm(V)", "norm(V)", "norm(V)^2", "dot(V, V)", "dot(V, V)", "(S + S)", "(S - S)", "(S*S)"]
        forms += [
            "(S/S)",
            "abs(S)",
            "max(S, S)",
            "sqrt(S)",
            "(S)^2",
            "exp(S)",
            "log(S)",
            "f(V)",
            "h(V)",
            "Piecewise((S, S > 1), (S, True))",
        ]
        return self.fill(forms + ["mean(S)"] * 5 * self.is_random, depth)

    def comparison(self):
        return self.fill(
            ["S <= S", "S <= S", "S < S", "S <= S + S", "S >= 0", "S == S", "V == V", "S < 0 or S <= S"], 3
        )


def draw_proof(seed):
    """Most random claims are plainly false. So keep one that survives a few trials, as a subtle slip would."""
    writer, rng = Writer(seed), np.random.default_rng(seed)
    assume = {f"h{index}": writer.comparison() for index in range(writer.rng.randrange(3))}
    for _ in range(30):
        proof = proof_of(writer.comparison(), assume=assume, **TABLES)
        world = World.at_random(proof, rng, trials=16, dimension=2)
        if not (world.meets(proof.assumptions.values()) & ~world.meets([proof.steps[0].claim], slack=1e-9)).any():
            break
    return proof


def compare_with_numpy(seed):
    proof = draw_proof(seed)
    (step,) = verify_proof(proof, timeout=1).steps
    premises, claim = list(proof.assumptions.values()), step.step.claim
    if step.status == "refuted":
        assert_breaks(proof, premises, claim, step.counterexample)
    elif step.status != "undecided":
        count = trials_that_confirm(proof, premises, claim, np.random.default_rng(seed))
        assert step.status == "proved" or count == 0
    return step.status


def test_verdicts_agree_with_numpy():
    statuses = Counter(map(compare_with_numpy, range(120)))
    assert statuses["proved"] >= 25 and statuses["refuted"] >= 25
