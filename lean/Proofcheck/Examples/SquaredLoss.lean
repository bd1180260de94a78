import Proofcheck.Examples.Basic

/-!
# Proposition 3.6 (c): the rate and the threshold are sharp

The loss `(γ/2) (θ - β y / γ)²` on the line, with `y = 1 + ε θ`, meets every hypothesis for any `0 < γ ≤ β`. The paper
prints the case `γ = β = 2`, which is `(y - θ)²`. Retraining gives `(β/γ) (1 + ε θ)`, so it scales distances by exactly
`ε β / γ`, and for `ε β ≥ γ` no start but a stable one converges.
-/

namespace Proofcheck.SquaredLoss
open Lean.Grind Problem

variable {R : Type} [RealField R] {γ β ε : R}

def problem (γ β ε : R) : Problem R R R where
  Θ := .univ
  D θ := pointMass (1 + ε * θ)
  loss y θ := γ / 2 * (θ - β / γ * y) ^ 2
  grad y θ := γ * θ - β * y

theorem printed_loss (y θ : R) : (problem 2 2 ε).loss y θ = (y - θ) ^ 2 := by simp only [problem]; grind

theorem wellPosed : (problem γ β ε).WellPosed :=
  .on_line ⟨0, trivial⟩ isClosed_univ (fun _ _ _ _ _ _ _ => trivial) fun _ _ => trivial

theorem stronglyConvex (hγ : 0 < γ) : (problem γ β ε).StronglyConvex γ := fun y _ θ _ φ _ => by
  simp only [problem, line_inner, line_norm_sq]
  have : γ ≠ 0 := Preorder.ne_of_gt hγ
  exact Std.le_of_eq (by grind)

theorem jointlySmooth (hγ : 0 < γ) (hβ : γ ≤ β) : (problem γ β ε).JointlySmooth β :=
  ⟨fun y _ θ _ φ _ =>
    calc dist (γ * θ - β * y) (γ * φ - β * y)
      _ ≤ γ * dist θ φ := line_dist_le (by grind) (by grind)
      _ ≤ β * dist θ φ := mul_le_mul_of_nonneg_right hβ (dist_nonneg θ φ),
    fun _ _ _ _ _ _ => line_dist_le (by grind) (.inr (by simp only [problem]; grind))⟩

theorem sensitive (hε : 0 ≤ ε) : (problem γ β ε).Sensitive ε := fun _ _ _ _ =>
  pointMass_wassersteinLE (line_dist_le hε (by grind))

def update (γ β ε θ : R) : R := β / γ * (1 + ε * θ)

theorem retrainsTo_iff (hγ : 0 < γ) (θ a : R) : (problem γ β ε).RetrainsTo θ a ↔ a = update γ β ε θ := by
  refine minimises_iff_of_strict trivial (fun φ _ other => ?_) a
  have := mul_pos hγ (sq_sub_pos other)
  show γ / 2 * (update γ β ε θ - update γ β ε θ) ^ 2 < γ / 2 * (φ - update γ β ε θ) ^ 2
  grind

/-- The rate is attained, by every pair of models. -/
theorem dist_update (hγ : 0 < γ) (hβ : γ ≤ β) (hε : 0 ≤ ε) (θ θ' : R) :
    dist (update γ β ε θ) (update γ β ε θ') = ε * β / γ * dist θ θ' := by
  rw [line_dist, line_dist, ← abs_mul_of_nonneg (div_nonneg (mul_nonneg hε (by grind)) (by grind))]
  exact congrArg abs (by unfold update; grind)

/-- So no smaller Lipschitz constant is true. -/
theorem le_of_retrainingIsLipschitz {q : R} (hγ : 0 < γ) (hβ : γ ≤ β) (hε : 0 ≤ ε) :
    (problem γ β ε).RetrainingIsLipschitz q → ε * β / γ ≤ q := by
  intro ⟨G, hG, lipschitz⟩
  have same (θ : R) : G θ = update γ β ε θ := (retrainsTo_iff hγ θ _).mp ((hG θ trivial _).mpr rfl)
  have : dist (G 1) (G 0) ≤ q * dist (1 : R) 0 := lipschitz 1 trivial 0 trivial
  rwa [same, same, dist_update hγ hβ hε, show dist (1 : R) 0 = 1 by rw [line_dist]; grind, Semiring.mul_one,
    Semiring.mul_one] at this

/-- From the threshold on, the steps never get shorter. -/
theorem failsToConverge {θ : R} (hγ : 0 < γ) (hβ : γ ≤ β) (hε : 0 ≤ ε) (large : γ ≤ ε * β)
    (unstable : ¬ (problem γ β ε).IsStable θ) : (problem γ β ε).FailsToConvergeFrom θ := by
  have expands : 1 ≤ ε * β / γ :=
    le_of_mul_le_mul_left (by rw [CommSemiring.mul_comm γ (_ / _), Field.div_mul_cancel (by grind)]; grind) hγ
  have moves : 0 < dist θ (update γ β ε θ) :=
    LinearOrder.lt_of_not_le fun stays => unstable ((retrainsTo_iff hγ θ θ).mpr (eq_of_dist_le_zero stays))
  refine failsToConvergeFrom (x := orbit (update γ β ε) θ) trivial (fun t => retrainsTo_iff hγ _) moves fun t => ?_
  induction t with
  | zero => exact Std.le_refl _
  | succ t ih =>
    calc dist θ (update γ β ε θ)
      _ = 1 * dist θ (update γ β ε θ) := (Semiring.one_mul _).symm
      _ ≤ ε * β / γ * _ := mul_le_mul expands ih OrderedRing.zero_le_one (dist_nonneg ..)
      _ = _ := (dist_update hγ hβ hε ..).symm

/-- There is such a start. -/
theorem zero_not_stable (hγ : 0 < γ) (hβ : γ ≤ β) : ¬ (problem γ β ε).IsStable 0 := by
  have : 0 < β / γ := div_pos (by grind) hγ
  rw [IsStable, retrainsTo_iff hγ, update]
  generalize β / γ = ratio at this
  grind

end Proofcheck.SquaredLoss
