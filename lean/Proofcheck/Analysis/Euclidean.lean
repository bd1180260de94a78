import Proofcheck.Analysis.InnerProduct

/-!
# Euclidean spaces

The line is an inner product space, and so is the product of two. Both are complete, so the theorems apply to
`R`, `R × R`, `R × R × R` and so on.

Main results: `line_complete` and `product_complete`.
-/

namespace Proofcheck
open Lean.Grind

variable {R V W : Type} [RealField R]

/-! ## The line -/

noncomputable instance line : InnerProductSpace R R where
  toAddCommGroup := inferInstance
  smul a b := a * b
  one_smul := Semiring.one_mul
  mul_smul := Semiring.mul_assoc
  add_smul := Semiring.right_distrib
  smul_add := Semiring.left_distrib
  inner a b := a * b
  inner_comm := CommSemiring.mul_comm
  inner_add_left := Semiring.right_distrib
  inner_smul_left := Semiring.mul_assoc
  eq_zero_of_inner_self h := (Field.of_mul_eq_zero h).elim id id
  norm := abs
  norm_nonneg := abs_nonneg
  norm_sq a := by grind

theorem line_smul (a b : R) : a • b = a * b := rfl
theorem line_inner (a b : R) : ⟪a, b⟫ = a * b := rfl
theorem line_norm (a : R) : ‖a‖ = |a| := rfl
theorem line_norm_sq (a b : R) : ‖a - b‖ ^ 2 = (a - b) ^ 2 := by rw [norm_sq, line_inner]; grind
theorem line_dist (a b : R) : dist a b = |a - b| := rfl

/-- The limit of a Cauchy sequence is the infimum of its eventual upper bounds. -/
theorem line_complete : CompleteSpace R := by
  intro x _ cauchy
  have settles (δ : R) (hδ : 0 < δ) : ∃ c, Eventually fun n => |x n - c| ≤ δ :=
    (cauchy δ hδ).elim fun N near => ⟨x N, N, fun n hn => near n N hn (Nat.le_refl N)⟩
  have below {b c δ : R} (upper : Eventually (x · ≤ b)) (near : Eventually fun n => |x n - c| ≤ δ) : c - δ ≤ b :=
    (upper.and near).exists.elim fun _ _ => by grind
  obtain ⟨c, near⟩ := settles 1 (by grind)
  obtain ⟨m, lower, close⟩ := exists_infimum (fun b : R => b) (fun b => Eventually (x · ≤ b))
    ⟨c + 1, near.mono fun _ _ => by grind⟩ ⟨c - 1, fun _ upper => below upper near⟩
  refine ⟨m, trivial, fun δ hδ => ?_⟩
  obtain ⟨c, near⟩ := settles (δ / 3) (by grind)
  obtain ⟨b, upper, hb⟩ := close (δ / 3) (by grind)
  have : m ≤ c + δ / 3 := lower _ (near.mono fun _ _ => by grind)
  have : c - δ / 3 ≤ b := below upper near
  exact near.mono fun n _ => by rw [line_dist]; grind

/-! ## Products -/

variable [InnerProductSpace R V] [InnerProductSpace R W]

theorem inner_self_add_nonneg (u : V × W) : 0 ≤ ⟪u.1, u.1⟫ + ⟪u.2, u.2⟫ := by
  have := inner_self_nonneg u.1; have := inner_self_nonneg u.2; grind

noncomputable instance product : InnerProductSpace R (V × W) where
  zero := (0, 0)
  add u v := (u.1 + v.1, u.2 + v.2)
  neg u := (-u.1, -u.2)
  sub u v := (u.1 - v.1, u.2 - v.2)
  smul a u := (a • u.1, a • u.2)
  add_zero _ := Prod.ext (AddCommMonoid.add_zero _) (AddCommMonoid.add_zero _)
  add_comm _ _ := Prod.ext (AddCommMonoid.add_comm ..) (AddCommMonoid.add_comm ..)
  add_assoc _ _ _ := Prod.ext (AddCommMonoid.add_assoc ..) (AddCommMonoid.add_assoc ..)
  neg_add_cancel _ := Prod.ext (AddCommGroup.neg_add_cancel _) (AddCommGroup.neg_add_cancel _)
  sub_eq_add_neg _ _ := Prod.ext (AddCommGroup.sub_eq_add_neg ..) (AddCommGroup.sub_eq_add_neg ..)
  one_smul _ := Prod.ext (InnerProductSpace.one_smul _) (InnerProductSpace.one_smul _)
  mul_smul _ _ _ := Prod.ext (InnerProductSpace.mul_smul ..) (InnerProductSpace.mul_smul ..)
  add_smul _ _ _ := Prod.ext (InnerProductSpace.add_smul ..) (InnerProductSpace.add_smul ..)
  smul_add _ _ _ := Prod.ext (InnerProductSpace.smul_add ..) (InnerProductSpace.smul_add ..)
  inner u v := ⟪u.1, v.1⟫ + ⟪u.2, v.2⟫
  inner_comm u v := by rw [inner_comm u.1, inner_comm u.2]
  inner_add_left u v w := by
    show ⟪u.1 + v.1, w.1⟫ + ⟪u.2 + v.2, w.2⟫ = _
    simp only [inner_add_left]; grind
  inner_smul_left a u v := by
    show ⟪a • u.1, v.1⟫ + ⟪a • u.2, v.2⟫ = _
    simp only [inner_smul_left]; grind
  eq_zero_of_inner_self {u} _ := by
    have := inner_self_nonneg u.1; have := inner_self_nonneg u.2
    exact Prod.ext (InnerProductSpace.eq_zero_of_inner_self (by grind))
      (InnerProductSpace.eq_zero_of_inner_self (by grind))
  norm u := sqrt (⟪u.1, u.1⟫ + ⟪u.2, u.2⟫)
  norm_nonneg _ := sqrt_nonneg _
  norm_sq u := sq_sqrt (inner_self_add_nonneg u)

/-- Pythagoras. -/
theorem product_dist_sq (u v : V × W) : dist u v ^ 2 = dist u.1 v.1 ^ 2 + dist u.2 v.2 ^ 2 := by
  simp only [dist_eq_norm, norm_sq]; rfl

theorem product_complete (first : CompleteSpace V) (second : CompleteSpace W) : CompleteSpace (V × W) := by
  intro x _ cauchy
  have shorter (u v : V × W) : dist u.1 v.1 ≤ dist u v ∧ dist u.2 v.2 ≤ dist u v := by
    have := product_dist_sq u v; have := sq_nonneg (a := dist u.1 v.1); have := sq_nonneg (a := dist u.2 v.2)
    constructor <;> exact le_of_sq_le_sq (by grind) (dist_nonneg u v)
  obtain ⟨a, -, to_a⟩ := first (fun n => (x n).1) (fun _ => trivial) fun δ hδ =>
    (cauchy δ hδ).imp fun _ near m n hm hn => Std.le_trans (shorter ..).1 (near m n hm hn)
  obtain ⟨b, -, to_b⟩ := second (fun n => (x n).2) (fun _ => trivial) fun δ hδ =>
    (cauchy δ hδ).imp fun _ near m n hm hn => Std.le_trans (shorter ..).2 (near m n hm hn)
  refine ⟨(a, b), trivial, fun δ hδ => ((to_a (δ / 2) (by grind)).and (to_b (δ / 2) (by grind))).mono ?_⟩
  intro n ⟨near_a, near_b⟩
  have := mul_le_mul near_a near_a (dist_nonneg ..) (dist_nonneg ..)
  have := mul_le_mul near_b near_b (dist_nonneg ..) (dist_nonneg ..)
  have := mul_pos hδ hδ
  exact le_of_sq_le_sq (by rw [product_dist_sq]; grind) (by grind)

end Proofcheck
