import Proofcheck.Examples.Basic

/-!
# The hypotheses can be met

Estimate a mean by squared loss, from data `y = 1 + ε θ ± 1` that move with the estimate. The hypotheses hold with
`γ = β = 2`, and for `ε < 1` Theorem 3.5 gives convergence to `1 / (1 - ε)` at the rate `ε`.
-/

namespace Proofcheck.NoisyMean
open Lean.Grind Problem

variable {R : Type} [RealField R] {ε : R}

def problem (ε : R) : Problem R R R where
  Θ := .univ
  D θ := fairCoin (ε * θ) (ε * θ + 2)
  loss y θ := (y - θ) ^ 2
  grad y θ := 2 * (θ - y)

/-- The data have variance 1, so they are not a point mass. -/
theorem variance (θ : R) : ((problem ε).D θ).mean (fun y => (y - (1 + ε * θ)) ^ 2) = 1 := by
  simp only [problem, fairCoin]; grind

theorem hypotheses (hε : 0 ≤ ε) : (problem ε).Hypotheses 2 2 2 ε := by
  refine .of_printed (.on_line ⟨0, trivial⟩ isClosed_univ (fun _ _ _ _ _ _ _ => trivial) fun _ _ => trivial)
    (by grind) (by grind) hε (fun y _ θ _ φ _ => ?_) ⟨fun y _ θ _ φ _ => ?_, fun θ _ y _ y' _ => ?_⟩ fun θ _ θ' _ => ?_
  · simp only [problem, line_inner, line_norm_sq]; grind
  · exact line_dist_le (by grind) (.inl (by simp only [problem]; grind))
  · exact line_dist_le (by grind) (.inr (by simp only [problem]; grind))
  · exact fairCoin_wassersteinLE (line_dist_le hε (by grind)) (line_dist_le hε (by grind))

theorem isStable (small : ε < 1) : (problem ε).IsStable (1 / (1 - ε)) := by
  have fixed : 1 / (1 - ε) * (1 - ε) = 1 := Field.div_mul_cancel (by grind)
  generalize 1 / (1 - ε) = s at fixed
  have excess (φ : R) : (problem ε).risk s φ = (problem ε).risk s s + (φ - s) ^ 2 := by
    simp only [risk, problem, fairCoin]; grind
  exact ⟨trivial, fun φ _ => by have := sq_nonneg (a := φ - s); rw [excess φ]; grind only⟩

theorem convergesLinearly (hε : 0 ≤ ε) (small : ε < 1) : (problem ε).ConvergesLinearly (1 / (1 - ε)) ε := by
  obtain ⟨s, converges⟩ := (hypotheses hε).convergesLinearly line_complete (by grind)
  rwa [← (converges.stable_iff _).mp (isStable small), show ε * 2 / 2 = ε by grind] at converges

/-- The case `ε = 1/2`. -/
theorem exists_instance : ∃ P : Problem R R R, P.Hypotheses 2 2 2 (1 / 2) ∧
    (∀ θ, (P.D θ).mean (fun y => (y - (1 + 1 / 2 * θ)) ^ 2) = 1) ∧ P.ConvergesLinearly 2 (1 / 2) := by
  have converges := convergesLinearly (ε := (1 / 2 : R)) (by grind) (by grind)
  rw [show 1 / (1 - 1 / 2 : R) = 2 by grind] at converges
  exact ⟨problem (1 / 2), hypotheses (by grind), variance, converges⟩

end Proofcheck.NoisyMean
