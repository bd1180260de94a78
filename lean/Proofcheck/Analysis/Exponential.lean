import Proofcheck.Analysis.Logarithm

/-!
# The exponential and real powers

`exp` is the inverse of `log`. Proof files may use both, and powers with any exponent.
-/

namespace Proofcheck
open Lean.Grind

attribute [local instance] Semiring.natCast Ring.intCast

variable {R : Type} [RealField R] {x y : R}

theorem log_div (hx : 0 < x) (hy : 0 < y) : log (x / y) = log x - log y := by
  have := log_mul (div_pos hx hy) hy
  rw [Field.div_mul_cancel (by grind)] at this
  grind only

/-- The logarithm lies below its tangent at `y`. -/
theorem log_tangent (hx : 0 < x) (hy : 0 < y) : y * (log x - log y) ≤ x - y :=
  calc y * (log x - log y)
    _ ≤ y * (x / y - 1) := mul_le_mul_of_nonneg_left (log_div hx hy ▸ log_le_sub_one (div_pos hx hy)) (by grind)
    _ = x - y := by grind

theorem le_of_log_le (hx : 0 < x) (hy : 0 < y) (h : log x ≤ log y) : x ≤ y := by
  have := log_tangent hy hx
  have := mul_le_mul_of_nonneg_left h (Preorder.le_of_lt hx)
  grind only

theorem exists_log_lt (y : R) : ∃ x, 0 < x ∧ log x < y := Classical.byContradiction fun none => by
  obtain ⟨m, lower, close⟩ := exists_infimum log (fun x : R => 0 < x) ⟨1, by grind⟩
    ⟨y, fun x hx => LinearOrder.le_of_not_lt fun h => none ⟨x, hx, h⟩⟩
  obtain ⟨x, hx, near⟩ := close (1 / 2) (by grind)
  have half : (0 : R) < 1 / 2 := by grind
  have := log_mul half hx ▸ lower _ (mul_pos half hx)
  have := log_le_sub_one half
  clear lower close none; grind only

theorem exists_log_eq (y : R) : ∃ x, 0 < x ∧ log x = y := by
  obtain ⟨low, low_pos, low_lt⟩ := exists_log_lt y
  obtain ⟨z, z_pos, z_lt⟩ := exists_log_lt (log low - y)
  have above (x : R) (h : 0 < x ∧ y ≤ log x) : low ≤ x := le_of_log_le low_pos h.1 (by grind only)
  obtain ⟨m, lower, close⟩ := exists_infimum (fun x : R => x) (fun x => 0 < x ∧ y ≤ log x)
    ⟨low / z, div_pos low_pos z_pos, by rw [log_div low_pos z_pos]; grind only⟩ ⟨low, above⟩
  have m_pos : 0 < m := by
    obtain ⟨x, hx, near⟩ := close low low_pos
    have := above x hx
    clear above lower close; grind only
  refine ⟨m, m_pos, Std.le_antisymm (LinearOrder.le_of_not_lt fun over => ?_) (le_of_mul_le_mul_left ?_ m_pos)⟩
  · -- If `log m > y`, dividing `m` by `1 + (log m - y)` would give a smaller candidate.
    have pos : 0 < 1 + (log m - y) := by grind only
    have := log_le_sub_one pos
    have smaller := lower (m / (1 + (log m - y))) ⟨div_pos m_pos pos, by rw [log_div m_pos pos]; grind only⟩
    have := mul_le_mul_of_nonneg_right smaller (Preorder.le_of_lt pos)
    rw [Field.div_mul_cancel (Preorder.ne_of_gt pos)] at this
    have := mul_pos m_pos (show 0 < log m - y by grind only)
    clear above lower close smaller; grind only
  · refine le_of_forall_le_add_mul (c := 1) (by grind only) fun δ hδ _ => ?_
    obtain ⟨x, hx, near⟩ := close δ hδ
    have := log_tangent hx.1 m_pos
    have := mul_le_mul_of_nonneg_left hx.2 (Preorder.le_of_lt m_pos)
    clear above lower close; grind only

noncomputable def exp (x : R) : R := (exists_log_eq x).choose

theorem exp_pos (x : R) : 0 < exp x := (exists_log_eq x).choose_spec.1

theorem log_exp (x : R) : log (exp x) = x := (exists_log_eq x).choose_spec.2

theorem exp_log (hx : 0 < x) : exp (log x) = x :=
  Std.le_antisymm (le_of_log_le (exp_pos _) hx (Std.le_of_eq (log_exp _)))
    (le_of_log_le hx (exp_pos _) (Std.le_of_eq (log_exp _).symm))

theorem exp_add (x y : R) : exp (x + y) = exp x * exp y := by
  rw [← exp_log (mul_pos (exp_pos x) (exp_pos y)), log_mul (exp_pos x) (exp_pos y), log_exp, log_exp]

theorem exp_zero : exp (0 : R) = 1 := by
  have := exp_add (0 : R) 0; have := exp_pos (0 : R)
  rw [Semiring.add_zero] at *; grind only

theorem exp_le_exp (h : x ≤ y) : exp x ≤ exp y := le_of_log_le (exp_pos x) (exp_pos y) (by rwa [log_exp, log_exp])

theorem exp_eq_sq (x : R) : exp x = exp (x / 2) * exp (x / 2) := by rw [← exp_add]; exact congrArg exp (by grind)

theorem one_add_le_exp (x : R) : 1 + x ≤ exp x := by
  have := log_exp x ▸ log_le_sub_one (exp_pos x); grind only

theorem one_add_lt_exp (hx : x ≠ 0) : 1 + x < exp x := by
  have := exp_pos x
  by_cases h : 0 ≤ 1 + x / 2
  · have := exp_eq_sq x ▸ mul_le_mul (one_add_le_exp (x / 2)) (one_add_le_exp (x / 2)) h h
    have := OrderedRing.sq_pos hx
    grind only
  · grind only

/-- The bound holds with `k = 0`, and squaring it moves `k` halfway to `1 / 2`. -/
theorem quadratic_le_exp (hx : 0 ≤ x) : 1 + x + 1 / 2 * x ^ 2 ≤ exp x := by
  let Bound (k : R) : Prop := 0 ≤ k ∧ ∀ x : R, 0 ≤ x → 1 + x + k * x ^ 2 ≤ exp x
  have start : Bound 0 := ⟨Std.le_refl 0, fun x _ => by have := one_add_le_exp x; grind only⟩
  have halve (k : R) (h : Bound k) : Bound ((k + 1 / 2) / 2) := by
    refine ⟨by have := h.1; grind only, fun x hx => ?_⟩
    have half := h.2 (x / 2) (by grind only)
    have term : 0 ≤ k * x ^ 2 := mul_nonneg h.1 sq_nonneg
    have := mul_nonneg term hx
    have := mul_nonneg term term
    have := exp_eq_sq x ▸ mul_le_mul half half (by grind only) (by grind only)
    grind only
  refine le_of_forall_le_add_mul (sq_nonneg (a := x)) fun δ hδ _ => ?_
  obtain ⟨k, bound, near⟩ := exists_near_of_halving start halve hδ
  have := bound.2 x hx
  have := mul_le_mul_of_nonneg_right near.1 (sq_nonneg (a := x))
  grind only

theorem exp_le_quadratic (hx : x ≤ 0) : exp x ≤ 1 + x + 1 / 2 * x ^ 2 := by
  have mirror := quadratic_le_exp (show 0 ≤ -x by grind only)
  have square := sq_nonneg (a := x)
  have := mul_nonneg square square
  have := mul_le_mul_of_nonneg_right mirror (Preorder.le_of_lt (exp_pos x))
  rw [← exp_add, Ring.neg_add_cancel, exp_zero] at this
  exact le_of_mul_le_mul_left (c := 1 - x + 1 / 2 * x ^ 2) (by grind only) (by grind only)

theorem exp_pow (x : R) : ∀ n : Nat, exp x ^ n = exp (n * x)
  | 0 => by rw [Semiring.pow_zero, Semiring.natCast_zero, Semiring.zero_mul, exp_zero]
  | n + 1 => by rw [Semiring.pow_succ, exp_pow x n, ← exp_add, Semiring.natCast_succ]; exact congrArg exp (by grind)

open Classical in
/-- `b` to the power `e`. For `b ≤ 0` it is the ordinary power where `e` is an integer, and otherwise 0. -/
noncomputable def power (b e : R) : R :=
  if 0 < b then exp (e * log b) else if e = 0 then 1 else if b = 0 then 0
  else if whole : ∃ n : Int, e = n then b ^ whole.choose else 0

end Proofcheck
