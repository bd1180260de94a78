import Proofcheck.Analysis.RealField

/-!
# The natural logarithm

Theorem 3.5 counts its rounds with a logarithm. Here `log x` is the limit of `2ⁿ (x^(1/2ⁿ) - 1)`, which needs only
square roots. No other function on the positive reals has both `log_mul` and `log_le_sub_one`.

Main result: `pow_mul_le_of_log_le`, the number of rounds after which `qᵗ d ≤ δ`.
-/

namespace Proofcheck
open Lean.Grind

attribute [local instance] Semiring.natCast

variable {R : Type} [RealField R] {x y : R}

/-- `2ⁿ (x^(1/2ⁿ) - 1)`. -/
noncomputable def logApprox (x : R) : Nat → R
  | 0 => x - 1
  | n + 1 => 2 * logApprox (sqrt x) n

theorem logApprox_succ_le (n : Nat) (hx : 0 < x) : logApprox x (n + 1) ≤ logApprox x n := by
  induction n generalizing x with
  | zero =>
    have square : 0 ≤ (sqrt x - 1) ^ 2 := sq_nonneg
    have := sq_sqrt (Preorder.le_of_lt hx)
    simp only [logApprox]
    grind
  | succ n ih => exact mul_le_mul_of_nonneg_left (ih (sqrt_pos hx)) (by grind)

theorem logApprox_le (hx : 0 < x) : ∀ n, logApprox x n ≤ x - 1
  | 0 => Std.le_refl _
  | n + 1 => Std.le_trans (logApprox_succ_le n hx) (logApprox_le hx n)

theorem one_sub_le_logApprox (n : Nat) (hx : 0 < x) (hy : 0 < y) (inverse : x * y = 1) : 1 - y ≤ logApprox x n := by
  induction n generalizing x y with
  | zero =>
    have : 0 ≤ (x - 1) ^ 2 := sq_nonneg
    exact le_of_mul_le_mul_left (by simp only [logApprox]; grind) hx
  | succ n ih =>
    have := sq_sqrt (Preorder.le_of_lt hx)
    have := sq_sqrt (Preorder.le_of_lt hy)
    have roots := mul_pos (sqrt_pos hx) (sqrt_pos hy)
    have := ih (sqrt_pos hx) (sqrt_pos hy) (eq_of_sq_eq_sq (by grind) (by grind) (by grind))
    have : 0 ≤ (sqrt y - 1) ^ 2 := sq_nonneg
    simp only [logApprox]
    grind

theorem logApprox_mul (n : Nat) (hx : 0 < x) (hy : 0 < y) :
    logApprox (x * y) n = logApprox x n + logApprox y n + (1 / 2) ^ n * (logApprox x n * logApprox y n) := by
  induction n generalizing x y with
  | zero => simp only [logApprox]; grind
  | succ n ih =>
    simp only [logApprox]
    rw [sqrt_mul (by grind) (by grind), ih (sqrt_pos hx) (sqrt_pos hy), Semiring.pow_succ]
    generalize (1 / 2 : R) ^ n = scale
    grind

/-- The natural logarithm of `x > 0`. -/
noncomputable def log (x : R) : R := @Classical.epsilon R ⟨0⟩ fun m =>
  (∀ n, m ≤ logApprox x n) ∧ ∀ δ, 0 < δ → Eventually fun n => logApprox x n ≤ m + δ

theorem log_is_limit (hx : 0 < x) :
    (∀ n, log x ≤ logApprox x n) ∧ ∀ δ, 0 < δ → Eventually fun n => logApprox x n ≤ log x + δ :=
  Classical.epsilon_spec <| exists_limit_of_decreasing (logApprox_succ_le · hx) fun n =>
    one_sub_le_logApprox n hx (Field.IsOrdered.inv_pos_iff.mpr hx) (Field.mul_inv_cancel (by grind))

theorem log_le_sub_one (hx : 0 < x) : log x ≤ x - 1 := (log_is_limit hx).1 0

theorem abs_logApprox_le (hx : 0 < x) (n : Nat) : |logApprox x n| ≤ |log x| + x := by
  have := (log_is_limit hx).1 n
  have := logApprox_le hx n
  grind

theorem log_mul (hx : 0 < x) (hy : 0 < y) : log (x * y) = log x + log y := by
  suffices |log (x * y) - (log x + log y)| ≤ 0 by grind
  refine le_of_forall_le_add_mul (c := 3) (by grind) fun δ hδ _ => ?_
  have ⟨x_below, x_near⟩ := log_is_limit hx
  have ⟨y_below, y_near⟩ := log_is_limit hy
  have ⟨xy_below, xy_near⟩ := log_is_limit (mul_pos hx hy)
  have vanishes := eventually_pow_mul_le (q := 1 / 2) (c := (|log x| + x) * (|log y| + y)) (by grind) (by grind)
    (mul_nonneg (by grind) (by grind)) hδ
  obtain ⟨n, hx_near, hy_near, hxy_near, small⟩ :=
    ((x_near δ hδ).and ((y_near δ hδ).and ((xy_near δ hδ).and vanishes))).exists
  have scale : 0 ≤ (1 / 2 : R) ^ n := pow_nonneg (by grind) n
  have error : |(1 / 2) ^ n * (logApprox x n * logApprox y n)| ≤ δ := by
    rw [abs_mul_of_nonneg scale]
    have := abs_mul_le (abs_logApprox_le hx n) (abs_logApprox_le hy n)
    exact Std.le_trans (mul_le_mul_of_nonneg_left this scale) small
  have sum := logApprox_mul n hx hy
  generalize (1 / 2) ^ n * (logApprox x n * logApprox y n) = e at error sum
  have := x_below n; have := y_below n; have := xy_below n
  clear small vanishes scale x_near y_near xy_near
  grind

theorem le_one_of_log_nonpos (hx : 0 < x) (h : log x ≤ 0) : x ≤ 1 := by
  have inverse := Field.IsOrdered.inv_pos_iff.mpr hx
  have cancel : x * x⁻¹ = 1 := Field.mul_inv_cancel (by grind)
  have one : log (1 * 1 : R) = log 1 + log 1 := log_mul (by grind) (by grind)
  have product := log_mul hx inverse
  rw [cancel] at product
  rw [Semiring.mul_one] at one
  have := log_le_sub_one inverse
  calc x = x * 1 := by grind
    _ ≤ x * x⁻¹ := mul_le_mul_of_nonneg_left (by grind) (by grind)
    _ = 1 := cancel

/-- Each factor `q` takes at least `1 - q` off the logarithm. -/
theorem log_pow_mul_le {q : R} (hq : 0 < q) (hx : 0 < x) (t : Nat) : log (q ^ t * x) ≤ log x - t * (1 - q) := by
  induction t with
  | zero => rw [Semiring.pow_zero, Semiring.one_mul, Semiring.natCast_zero]; grind
  | succ t ih =>
    have : q ^ (t + 1) * x = q * (q ^ t * x) := by rw [Semiring.pow_succ]; grind
    rw [this, log_mul hq (mul_pos (pow_pos hq t) hx), Semiring.natCast_succ]
    have := log_le_sub_one hq
    grind

/-- `qᵗ d ≤ δ` once `t ≥ log (d / δ) / (1 - q)`. -/
theorem pow_mul_le_of_log_le {q d δ : R} {t : Nat} (q_nonneg : 0 ≤ q) (q_lt : q < 1) (hd : 0 ≤ d) (hδ : 0 < δ)
    (enough : log (d / δ) / (1 - q) ≤ t) : q ^ t * d ≤ δ := by
  rw [div_le_iff (by grind)] at enough
  by_cases d_zero : d = 0
  · rw [d_zero, Semiring.mul_zero]; grind
  have ratio : 0 < d / δ := div_pos (by grind) hδ
  suffices q ^ t * (d / δ) ≤ 1 by rwa [Field.mul_div, div_le_iff hδ, Semiring.one_mul] at this
  generalize d / δ = x at *
  by_cases q_zero : q = 0
  · cases t with
    | zero => rw [Semiring.natCast_zero] at enough; have := le_one_of_log_nonpos ratio (by grind); grind
    | succ t => rw [Semiring.pow_succ, q_zero, Semiring.mul_zero]; grind
  have hq : 0 < q := by grind
  exact le_one_of_log_nonpos (mul_pos (pow_pos hq t) ratio) (by have := log_pow_mul_le hq ratio t; grind)

end Proofcheck
