import Proofcheck.Examples.Basic

/-!
# Proposition 3.6 (b): smoothness is needed

The loss `C max(-1, y θ) + (γ/2) (θ - 1)²` on the line, with `y = ε θ`, is `γ`-strongly convex, and the data are
`ε`-sensitive. For any `ε > 0`, once `C ≥ γ max(2, (1 + 2ε)/(4ε²))`, retraining cycles between 2 and `-1/(2ε)`.
Both minimisers sit at the kink of the hinge.
-/

namespace Proofcheck.HingeLoss
open Lean.Grind Problem

variable {R : Type} [RealField R] {γ ε C : R}

open Classical in
/-- At the kink, `grad` is one of the subgradients. -/
noncomputable def problem (γ ε C : R) : Problem R R R where
  Θ := .univ
  D θ := pointMass (ε * θ)
  loss y θ := C * max (-1) (y * θ) + γ / 2 * (θ - 1) ^ 2
  grad y θ := (if -1 ≤ y * θ then C * y else 0) + γ * (θ - 1)

theorem wellPosed : (problem γ ε C).WellPosed :=
  .on_line ⟨0, trivial⟩ isClosed_univ (fun _ _ _ _ _ _ _ => trivial) fun _ _ => trivial

/-- The hinge lies above each line through its kink whose slope is between 0 and `C`. -/
theorem line_le_hinge {slope : R} (lower : 0 ≤ slope) (upper : slope ≤ C) (u : R) :
    slope * (u + 1) - C ≤ C * max (-1) u := by
  rcases max_cases (-1) u with ⟨side, value⟩ | ⟨side, value⟩ <;> rw [value]
  · have := mul_le_mul_of_nonneg_right upper (show 0 ≤ u + 1 by grind); grind
  · have := mul_le_mul_of_nonneg_left (Preorder.le_of_lt side) lower; grind

theorem stronglyConvex (hC : 0 ≤ C) : (problem γ ε C).StronglyConvex γ := fun y _ θ _ φ _ => by
  have flat := line_le_hinge (Std.le_refl 0) hC (y * θ)
  have steep := line_le_hinge hC (Std.le_refl C) (y * θ)
  simp only [problem, line_inner, line_norm_sq]
  rcases max_cases (-1) (y * φ) with ⟨side, value⟩ | ⟨side, value⟩
  · rw [value, if_pos side]; grind
  · rw [value, if_neg (by grind)]; grind

theorem sensitive (hε : 0 ≤ ε) : (problem γ ε C).Sensitive ε := fun _ _ _ _ =>
  pointMass_wassersteinLE (line_dist_le hε (by grind))

/-- The gradient jumps by `C` at the kink, so no `β` will do. -/
theorem not_smooth (hγ : 0 ≤ γ) (hε : 0 < ε) (hC : 0 < C) (β : R) : ¬ (problem γ ε C).SmoothInModel β := by
  intro smooth
  obtain ⟨t, t_pos, -, small⟩ := exists_small (abs_nonneg β) hC
  have jump := smooth 1 ⟨ε⁻¹, trivial, (Field.mul_inv_cancel (by grind)).symm⟩ (-1) trivial (-1 - t) trivial
  simp only [problem, line_dist] at jump
  rw [if_pos (by grind), if_neg (by grind), show |-1 - (-1 - t)| = t by grind] at jump
  have := mul_le_mul_of_nonneg_right (show β ≤ |β| by grind) (Preorder.le_of_lt t_pos)
  have := mul_nonneg hγ (Preorder.le_of_lt t_pos)
  grind

/-- The kink `m` is the minimiser when some slope of the hinge there cancels the pull of the regulariser. -/
theorem retrainsTo_kink {θ m slope : R} (hγ : 0 < γ) (kink : ε * θ * m = -1) (lower : 0 ≤ slope) (upper : slope ≤ C)
    (cancels : slope * (ε * θ) + γ * (m - 1) = 0) (a : R) : (problem γ ε C).RetrainsTo θ a ↔ a = m := by
  refine minimises_iff_of_strict trivial (fun φ _ other => ?_) a
  have growth := mul_pos hγ (sq_sub_pos other)
  have at_kink : max (-1 : R) (-1) = -1 := (max_cases (-1) (-1)).elim And.right And.right
  calc C * max (-1) (ε * θ * m) + γ / 2 * (m - 1) ^ 2
    _ = -C + γ / 2 * (m - 1) ^ 2 := by rw [kink, at_kink]; grind
    _ < -C + γ / 2 * (m - 1) ^ 2 + γ / 2 * (φ - m) ^ 2 := by clear kink cancels; grind
    _ = slope * (ε * θ * φ + 1) - C + γ / 2 * (φ - 1) ^ 2 := by grind
    _ ≤ C * max (-1) (ε * θ * φ) + γ / 2 * (φ - 1) ^ 2 := OrderedAdd.add_le_left (line_le_hinge lower upper _) _

/-- The cycle. -/
theorem cycles (hγ : 0 < γ) (hε : 0 < ε) (large : γ * max 2 ((1 + 2 * ε) / (4 * ε ^ 2)) ≤ C) (a : R) :
    ((problem γ ε C).RetrainsTo 2 a ↔ a = -1 / (2 * ε)) ∧ ((problem γ ε C).RetrainsTo (-1 / (2 * ε)) a ↔ a = 2) := by
  have pos : 0 < (1 + 2 * ε) / (4 * ε ^ 2) := div_pos (by grind) (by have := mul_pos hε hε; grind)
  have at_most {x : R} (h : x = 2 ∨ x = (1 + 2 * ε) / (4 * ε ^ 2)) : γ * x ≤ C := by
    refine Std.le_trans (mul_le_mul_of_nonneg_left ?_ (Preorder.le_of_lt hγ)) large
    generalize (1 + 2 * ε) / (4 * ε ^ 2) = bound at h
    have := max_cases 2 bound
    grind
  have ε_ne : ε ≠ 0 := Preorder.ne_of_gt hε
  exact ⟨retrainsTo_kink hγ (by grind) (Preorder.le_of_lt (mul_pos hγ pos)) (at_most (.inr rfl)) (by grind) a,
    retrainsTo_kink hγ (by grind) (by grind) (at_most (.inl rfl)) (by grind) a⟩

theorem pos_of_large (hγ : 0 < γ) {bound : R} (large : γ * max 2 bound ≤ C) : 0 < C :=
  Preorder.lt_of_lt_of_le (mul_pos hγ (by have := max_cases 2 bound; grind)) large

theorem failsToConverge (hγ : 0 < γ) (hε : 0 < ε) (large : γ * max 2 ((1 + 2 * ε) / (4 * ε ^ 2)) ≤ C) :
    (problem γ ε C).FailsToConvergeFrom 2 := by
  have cycle := cycles hγ hε large
  have negative : -1 / (2 * ε) ≤ 0 := (div_le_iff (by grind)).mpr (by grind)
  generalize -1 / (2 * ε) = low at cycle negative
  refine failsToConvergeFrom (x := fun t => if t % 2 = 0 then 2 else low) (d := 2) trivial (fun t a => ?_) (by grind)
    fun t => ?_
  · have := cycle a; clear large cycle; grind
  · rw [line_dist]; clear large cycle; grind

end Proofcheck.HingeLoss
