"""The library builds and passes its audit, and the audit can fail."""

import shutil
import subprocess
import sys

import pytest

from proofcheck.lean_bridge import sources
from proofcheck.lean_bridge.certificates import run_lean
from proofcheck.lean_bridge.library import check_library
from proofcheck.lean_bridge.sources import module_source, theorem_statement


def test_library_rests_on_the_three_standard_axioms(library):
    assert library.axioms == ("Classical.choice", "Quot.sound", "propext")
    assert library.declarations > 1000


def test_warm_check_starts_no_process_and_loads_no_solver(library):
    script = (
        "import sys; from proofcheck.lean_bridge.library import check_library; "
        "print(check_library().cached, {'sympy', 'z3', 'subprocess', 'filelock'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "True set()\n"


@pytest.mark.parametrize("rate", ["ε * β / γ", "99 / 100 * (ε * β / γ)"])
def test_only_the_true_rate_is_accepted(library, rate):
    claim = "P.RetrainingIsLipschitz (ε * β / γ) ∧"
    headline = module_source("Proofcheck.Headline")
    assert headline.count(claim) == 1
    code, output = run_lean(headline.replace(claim, f"P.RetrainingIsLipschitz ({rate}) ∧"), library.folder)
    assert (code, "mismatch" in output) == ((0, False) if rate == "ε * β / γ" else (1, True))


def test_three_steps_do_not_give_a_smaller_rate(library):
    smaller = module_source("Proofcheck.Retraining.Contraction").replace("ε * βz / γ", "ε * βz / (2 * γ)")
    smaller = smaller.replace("(Preorder.le_of_lt h.γ_pos)\n\ntheorem", "(by have := h.γ_pos; grind)\n\ntheorem")
    code, output = run_lean(smaller, library.folder)
    assert code == 1
    assert output.count(": error") == 1
    assert "`grind` failed" in output


@pytest.fixture
def small_library(toolchain, tmp_path, monkeypatch):
    """The real build files and the real audit, around two trivial theorems."""
    monkeypatch.setenv("PROOFCHECK_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "lean"
    (folder / "Proofcheck").mkdir(parents=True)
    for name in ("lakefile.toml", "lean-toolchain", "Proofcheck.lean", "Proofcheck/Audit.lean"):
        shutil.copy(sources.FOLDER / name, folder / name)
    theorems = "".join(f"theorem Proofcheck.{n} : True := trivial\n" for n in ("banach_fixed_point", "theorem_3_5"))
    (folder / "Proofcheck/Headline.lean").write_text(theorems)

    def with_extra(text):
        (folder / "Proofcheck/Certificate.lean").write_text(text, encoding="utf-8")
        return check_library(sources=folder)

    return with_extra


def test_small_library_passes_when_nothing_is_planted(small_library):
    check = small_library("theorem fine : 2 + 2 = 4 := by decide")
    assert check.passed, check.message


@pytest.mark.parametrize(
    ("planted", "complaint"),
    [
        ("theorem gap : False := sorry", "sorry"),
        ("set_option warn.sorry false in\nprivate theorem gap : False := sorry", "gap rests on the axiom sorryAx"),
        ("axiom Lean.unused : False", "rests on the axiom Lean.unused"),
        ("theorem fast : 2 + 2 = 4 := by native_decide", "rests on the axiom fast._native"),
    ],
)
def test_planted_gap_fails(small_library, planted, complaint):
    check = small_library(planted)
    assert not check.passed
    assert complaint in check.message


def test_statement_stops_before_the_proof():
    assert theorem_statement("optimality_step").endswith("0 ≤ ⟪a - b, P.riskGrad θ' b⟫")
    assert theorem_statement("smoothness_is_needed").endswith("P.FailsToConvergeFrom 2")  # has a `let ... :=` in it
    assert theorem_statement("pow_nonneg") == "theorem pow_nonneg (ha : 0 ≤ a) : ∀ n : Nat, 0 ≤ a ^ n"


@pytest.mark.parametrize("name", ["theorem_3", "sensitive"])
def test_unknown_or_ambiguous_name_has_no_statement(name):
    with pytest.raises(KeyError):
        theorem_statement(name)
