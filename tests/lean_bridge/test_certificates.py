"""Certified steps become Lean theorems that say what the user said, and Lean rejects what does not follow."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import proofcheck
from proofcheck.language import tree
from proofcheck.language.errors import EngineError
from proofcheck.language.proof import load_proof
from proofcheck.lean_bridge.certificates import check_export, export_proof, run_lean
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.results import ProofResult, StepResult
from proofcheck.proofs.sequent import Fact, Sequent
from proofcheck.proofs.verify import verify_proof

OWN = sorted((Path(__file__).parent / "proofs").glob("*.toml"))
BUNDLED = sorted((Path(proofcheck.__file__).parent / "bundled" / "proofs").glob("*.toml"))


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "proof.toml").write_text(text, encoding="utf-8")
        return load_proof(tmp_path / "proof.toml")

    return from_text


@pytest.mark.parametrize("file", [*OWN, *BUNDLED], ids=lambda file: file.stem)
def test_every_certified_step_passes(library, file):
    result = verify_proof(load_proof(file))
    certified = {step.name for step in result.steps if step.certificate}
    assert len(certified) == len(result.steps) if file in OWN else certified
    assert check_export(export_proof(result)) == certified


GROWTH = """
vectors = ["a", "b", "unused"]
scalars = { gamma = "> 0", eta = "1/2" }
functions = { f = { strongly_convex = "gamma" } }
define = { d = "b - a" }
assume = { optimal = "dot(grad(f, a), d) >= 0", idle = "norm(unused) > 1" }
step = [{ name = "growth", claim = "(f(b) - f(a))/gamma >= eta*norm(d)^2", using = ["optimal"] }]
"""


def test_statement_is_the_users_own(load):
    assert export_proof(verify_proof(load(GROWTH))).statements["growth"].splitlines() == [
        "theorem step_growth {R V : Type} [RealField R] [InnerProductSpace R V]",
        "    (a b : V) (γ : R)",
        "    (f : V → R) (grad_f : V → V) :",
        "    let d : V := b - a;",
        "    let η : R := 1 / 2;",
        "    ∀ (h_f : Convex γ f grad_f)",
        "      (h_optimal : ⟪grad_f a, d⟫ ≥ 0)",
        "      (h_gamma : γ > 0),",
        "    γ ≠ 0 ∧ (f b - f a) / γ ≥ η * ‖d‖ ^ (2 : Nat)",
    ]


def test_exported_file_needs_only_lean(toolchain, load, tmp_path):
    (tmp_path / "Growth.lean").write_text(export_proof(verify_proof(load(GROWTH))).source, encoding="utf-8")
    (tmp_path / "lean-toolchain").write_text(f"leanprover/lean4:v{toolchain.version}")
    done = subprocess.run([toolchain.lake.with_name("lean"), "Growth.lean"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout[:13]) == (0, b"audit passed:"), done.stdout


@pytest.mark.parametrize(("true", "false"), [("η : R := 1 / 2", "η : R := 1"), ("d⟫ ≥ 0", "d⟫ ≥ -1")])
def test_certificate_does_not_prove_an_edited_statement(library, load, true, false):
    body = export_proof(verify_proof(load(GROWTH))).body
    assert body.count(true) == 1
    code, output = run_lean("import Proofcheck.Certificate\n" + body.replace(true, false), library.folder)
    assert (code, "(kernel)" in output) == (1, True)


def forged(load, assumption, claim, refute):
    proof = load(f"""random = ["r"]
        scalars = {{ x = "real", r = "real" }}
        assume = {{ given = "{assumption}" }}
        step = [{{ name = "forged", claim = "{claim}" }}]""")
    (step,), given = proof.steps, proof.assumptions["given"]
    refutation = refute(given, tree.negated(step.claim))
    certificate = rule.Certificate(Sequent((Fact("premise", "given", given),), step.claim), (refutation,))
    return export_proof(ProofResult(proof, (StepResult(step, "proved", certificate=certificate),)))


def added(*terms, weights=(1, 1)):
    return rule.Contradiction(
        rule.Added(weights, tuple(rule.Given(t) if isinstance(t, tree.Node) else t for t in terms))
    )


def test_forging_a_true_step_works(library, load):
    assert check_export(forged(load, "x > 1", "x > 0", added)) == {"forged"}


@pytest.mark.parametrize(
    ("assumption", "claim", "refute"),
    [
        ("x >= 0", "x > 0", added),  # 0 >= 0 is no contradiction
        ("x > 0", "2*x > 1", added),  # the terms do not cancel
        ("x > 1", "x < 0", lambda given, denied: added(given, denied, weights=(1, -1))),
        ("x > 1", "x < 0", lambda given, denied: added(given, rule.Multiple(tree.const(-1), rule.Given(denied)))),
        ("mean(r) > 0", "r > 0", lambda given, denied: added(given, rule.Averaged(rule.Given(denied)))),
    ],
)
def test_false_certificate_is_an_error(library, load, assumption, claim, refute):
    with pytest.raises(EngineError, match="Lean rejected the certificate of step `forged`"):
        check_export(forged(load, assumption, claim, refute))


def test_names_and_notes_stay_text(library, load):
    proof = load(r"""
        title = "-/ #eval INJECTED /-"
        note = "\"\n#exit INJECTED"
        vectors = ["V", "R", "fun", "ω", "é", "è", "u'", "grad_f"]
        scalars = { sorry = "> 0", Fact = "real", lambda = "real", _ = "real", root = "real", h_sorry = "real" }
        functions = { f = {}, by = {} }
        assume = { "x) : False := native_decide -- »" = "sorry < Fact", "" = "Fact < lambda + _ + root + h_sorry" }
        [[step]]
        name = "a b"
        note = "-/ axiom INJECTED : False"
        claim = "0 < lambda + _ + root + h_sorry"
        [[step]]
        name = "a_b"
        claim = "norm(V + R + fun + ω + é - è + u' + grad_f) >= 0"
        [[step]]
        name = "»\n#exit -/"
        claim = "f(é) + by(é) >= f(è) + by(è) + dot(grad(f, è) + grad(by, è), é - è)"
    """)
    export = export_proof(verify_proof(proof))
    assert not re.search(r"INJECTED|#exit|#eval|[éè]|\bnative_decide", export.body)
    assert check_export(export) == {"a b", "a_b", "»\n#exit -/"}


def test_tight_constant_passes(library, tmp_path):
    file = tmp_path / "descent.toml"
    file.write_text("""
        vectors = ["best", "x0"]
        scalars = { c = "real" }
        functions = { f = { smooth = "1" } }
        define = { x1 = "x0 - grad(f, x0)", x2 = "x1 - grad(f, x1)", x3 = "x2 - grad(f, x2)", x4 = "x3 - grad(f, x3)" }
        assume = { optimal = "grad(f, best) == 0" }
        step = [{ name = "rate", claim = "f(x4) - f(best) <= c*norm(x0 - best)^2" }]
    """)
    proof = load_proof(file)
    step = StepResult(proof.steps[-1], "proved", certificate=proofcheck.tighten(file, "c").certificate)
    export = export_proof(ProofResult(proof, (step,)))
    assert "1 / 18" in export.statements["rate"]
    assert check_export(export) == {"rate"}


def test_fact_without_a_lemma_is_omitted_not_assumed(load):
    result = verify_proof(load('scalars = { x = "real" }\nstep = [{ name = "s", claim = "exp(x) > 0" }]'))
    (step,) = result.steps
    false = tree.Compare(">", step.step.claim.left, tree.ONE)
    refutation = added(false, tree.negated(step.step.claim))
    certificate = rule.Certificate(Sequent((Fact("exponential", "exp", false),), step.step.claim), (refutation,))
    export = export_proof(replace(result, steps=(replace(step, certificate=certificate),)))
    assert (export.theorems, list(export.omitted)) == ({}, ["s"])
