import Proofcheck.Analysis.Metric

/-!
# Inner product spaces

Of any dimension, finite or not. `simp only` with the lemmas `inner_…` expands an inner product bilinearly.

Main results: `inner_le_norm_mul_norm` (Cauchy–Schwarz), `norm_add_le`, and the metric `‖u - v‖`.
-/

namespace Proofcheck
open Lean.Grind

/-- A vector space over `R` with an inner product, and the norm that it induces. -/
class InnerProductSpace (R : outParam Type) [OrderedField R] (V : Type) extends AddCommGroup V, SMul R V where
  one_smul (v : V) : (1 : R) • v = v
  mul_smul (a b : R) (v : V) : (a * b) • v = a • b • v
  add_smul (a b : R) (v : V) : (a + b) • v = a • v + b • v
  smul_add (a : R) (u v : V) : a • (u + v) = a • u + a • v
  inner : V → V → R
  inner_comm (u v : V) : inner u v = inner v u
  inner_add_left (u v w : V) : inner (u + v) w = inner u w + inner v w
  inner_smul_left (a : R) (u v : V) : inner (a • u) v = a * inner u v
  eq_zero_of_inner_self {v : V} : inner v v = 0 → v = 0
  norm : V → R
  norm_nonneg (v : V) : 0 ≤ norm v
  norm_sq (v : V) : norm v ^ 2 = inner v v

-- The scalars are an inner product space too, and there their own arithmetic comes first.
attribute [instance 10] InnerProductSpace.toAddCommGroup

export InnerProductSpace (inner inner_comm inner_add_left inner_smul_left norm norm_nonneg norm_sq)

notation "⟪" u ", " v "⟫" => inner u v
notation "‖" v "‖" => norm v

variable {R V : Type} [OrderedField R] [InnerProductSpace R V] (u v w : V) (a : R)

theorem inner_zero_left : ⟪0, v⟫ = 0 := by
  have := inner_add_left 0 0 v
  rw [AddCommMonoid.add_zero] at this
  grind

theorem inner_neg_left : ⟪-u, v⟫ = -⟪u, v⟫ := by
  have := inner_add_left (-u) u v
  rw [AddCommGroup.neg_add_cancel, inner_zero_left] at this
  grind

theorem inner_sub_left : ⟪u - v, w⟫ = ⟪u, w⟫ - ⟪v, w⟫ := by
  rw [AddCommGroup.sub_eq_add_neg u, inner_add_left, inner_neg_left]; grind

theorem inner_zero_right : ⟪v, 0⟫ = 0 := by rw [inner_comm, inner_zero_left]
theorem inner_neg_right : ⟪u, -v⟫ = -⟪u, v⟫ := by simp only [inner_comm u, inner_neg_left]
theorem inner_add_right : ⟪u, v + w⟫ = ⟪u, v⟫ + ⟪u, w⟫ := by simp only [inner_comm u, inner_add_left]
theorem inner_sub_right : ⟪u, v - w⟫ = ⟪u, v⟫ - ⟪u, w⟫ := by simp only [inner_comm u, inner_sub_left]
theorem inner_smul_right : ⟪u, a • v⟫ = a * ⟪u, v⟫ := by simp only [inner_comm u, inner_smul_left]

/-- Expand squared norms and inner products bilinearly, and write `⟪u, v⟫` and `⟪v, u⟫` alike. -/
macro "expand_inner" place:(Lean.Parser.Tactic.location)? : tactic =>
  `(tactic| simp only [norm_sq, inner_zero_left, inner_neg_left, inner_add_left, inner_sub_left, inner_smul_left,
    inner_zero_right, inner_neg_right, inner_add_right, inner_sub_right, inner_smul_right, inner_comm] $[$place]?)

theorem inner_self_nonneg : 0 ≤ ⟪v, v⟫ := norm_sq v ▸ sq_nonneg

theorem norm_zero : ‖(0 : V)‖ = 0 := Field.of_pow_eq_zero _ 2 (by rw [norm_sq, inner_zero_left])

theorem norm_eq_zero {v : V} : ‖v‖ = 0 ↔ v = 0 :=
  ⟨fun h => InnerProductSpace.eq_zero_of_inner_self (by rw [← norm_sq, h]; grind), fun h => h ▸ norm_zero⟩

/-- Vectors are equal when all their inner products are. -/
theorem eq_of_inner_eq {u v : V} (h : ∀ w, ⟪w, u⟫ = ⟪w, v⟫) : u = v :=
  AddCommGroup.sub_eq_zero_iff.mp (InnerProductSpace.eq_zero_of_inner_self (by rw [inner_sub_right, h]; grind))

theorem norm_sub_comm : ‖u - v‖ = ‖v - u‖ :=
  eq_of_sq_eq_sq (by expand_inner; grind) (norm_nonneg _) (norm_nonneg _)

theorem norm_neg : ‖-v‖ = ‖v‖ := eq_of_sq_eq_sq (by expand_inner; grind) (norm_nonneg _) (norm_nonneg _)

theorem norm_smul {a : R} (ha : 0 ≤ a) : ‖a • v‖ = a * ‖v‖ :=
  eq_of_sq_eq_sq (by rw [CommSemiring.mul_pow]; expand_inner; grind) (norm_nonneg _) (mul_nonneg ha (norm_nonneg v))

/-- **Cauchy–Schwarz.** -/
theorem inner_le_norm_mul_norm : ⟪u, v⟫ ≤ ‖u‖ * ‖v‖ := by
  by_cases hu : ‖u‖ = 0
  · rw [hu, norm_eq_zero.mp hu, inner_zero_left]; grind
  by_cases hv : ‖v‖ = 0
  · rw [hv, norm_eq_zero.mp hv, inner_zero_right]; grind
  have pos : 0 < ‖u‖ * ‖v‖ := mul_pos (by have := norm_nonneg u; grind) (by have := norm_nonneg v; grind)
  have :=
    calc 0 ≤ ⟪‖v‖ • u - ‖u‖ • v, ‖v‖ • u - ‖u‖ • v⟫ := inner_self_nonneg _
      _ = 2 * (‖u‖ * ‖v‖) * (‖u‖ * ‖v‖ - ⟪u, v⟫) := by expand_inner; rw [← norm_sq, ← norm_sq]; grind
  exact le_of_mul_le_mul_left (by grind) pos

theorem neg_norm_mul_norm_le_inner : -(‖u‖ * ‖v‖) ≤ ⟪u, v⟫ := by
  have := inner_le_norm_mul_norm (-u) v
  rw [inner_neg_left, norm_neg] at this
  grind

/-- The triangle inequality. -/
theorem norm_add_le : ‖u + v‖ ≤ ‖u‖ + ‖v‖ := by
  refine le_of_sq_le_sq ?_ (by have := norm_nonneg u; have := norm_nonneg v; grind)
  calc ‖u + v‖ ^ 2
    _ = ‖u‖ ^ 2 + 2 * ⟪u, v⟫ + ‖v‖ ^ 2 := by expand_inner; grind
    _ ≤ (‖u‖ + ‖v‖) ^ 2 := by have := inner_le_norm_mul_norm u v; grind

instance : MetricSpace R V where
  dist u v := ‖u - v‖
  dist_eq_zero := norm_eq_zero.trans AddCommGroup.sub_eq_zero_iff
  dist_comm := norm_sub_comm
  dist_triangle u v w := by
    have : u - w = (u - v) + (v - w) := eq_of_inner_eq fun _ => by expand_inner; grind
    exact this ▸ norm_add_le (u - v) (v - w)

theorem dist_eq_norm : dist u v = ‖u - v‖ := rfl

/-- Cauchy–Schwarz on a difference: what a bound on `‖v - w‖` says about inner products. -/
theorem inner_sub_inner_le {v w : V} {c : R} (h : ‖v - w‖ ≤ c) : ⟪u, v⟫ - ⟪u, w⟫ ≤ ‖u‖ * c :=
  calc ⟪u, v⟫ - ⟪u, w⟫
    _ = ⟪u, v - w⟫ := (inner_sub_right ..).symm
    _ ≤ ‖u‖ * ‖v - w‖ := inner_le_norm_mul_norm ..
    _ ≤ ‖u‖ * c := mul_le_mul_of_nonneg_left h (norm_nonneg u)

end Proofcheck
