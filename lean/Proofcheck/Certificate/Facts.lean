import Proofcheck.Analysis.InnerProduct

/-!
# What certificates know about each operation

To the checker, a quotient, a norm or a root is a variable. These facts tie such variables to their arguments, in shapes
that the checker can read: an implication is written as an `or`.
-/

namespace Proofcheck.Fact
open Lean.Grind

variable {R V X Y : Type} [RealField R] [InnerProductSpace R V]

theorem congruence (f : X → Y) (x y : X) : x ≠ y ∨ f x = f y := (Classical.em (x = y)).symm.imp id (congrArg f)

/-! ## Quotients -/

theorem quotient (a d : R) : a / d = a * (1 / d) := by grind
theorem over_product (a b : R) : 1 / (a * b) = 1 / a * (1 / b) := by grind
theorem over_quotient (a b : R) : 1 / (a / b) = 1 / a * b := by grind
theorem over_multiple (d c e : R) : d ≠ c * e ∨ 1 / d = 1 / c * (1 / e) := by rw [← over_product]; exact congruence ..
theorem cancel (q : R) : q ≤ 0 ∨ q * (1 / q) = 1 := by grind

theorem over_power (a : R) : ∀ n : Nat, 1 / a ^ n = (1 / a) ^ n
  | 0 => by grind
  | n + 1 => by rw [Semiring.pow_succ, Semiring.pow_succ, over_product, over_power a n]

/-! ## Norms -/

theorem norm_times_norm (v : V) : ‖v‖ * ‖v‖ = ⟪v, v⟫ := (Semiring.pow_two _).symm.trans (norm_sq v)

theorem norm_multiple (v : V) (c : R) (w : V) : v ≠ c • w ∨ ‖v‖ = |c| * ‖w‖ := by
  refine (congruence norm v (c • w)).imp id (·.trans ?_)
  refine eq_of_sq_eq_sq ?_ (norm_nonneg _) (mul_nonneg (abs_nonneg c) (norm_nonneg w))
  rw [CommSemiring.mul_pow]; expand_inner; grind

/-! ## Operations that are defined by cases. Each lemma peels off one option, and hands the rest to `rest`. -/

variable {a b n : R} {Q : Prop}

theorem absolute (x : R) : (x ≤ |x| ∧ -x ≤ |x| ∧ (|x| = x ∨ |x| = -x)) ∧ 0 ≤ |x| ∧ |x| ^ 2 = x ^ 2 := by grind

theorem max_bound (h : max a b ≤ n) (rest : b ≤ n → Q) : a ≤ n ∧ Q := by have := max_cases a b; grind
theorem min_bound (h : n ≤ min a b) (rest : n ≤ b → Q) : n ≤ a ∧ Q := by have := min_cases a b; grind
theorem max_attained (h : n = max a b) (rest : n = b → Q) : n = a ∨ Q := by have := max_cases a b; grind
theorem min_attained (h : n = min a b) (rest : n = b → Q) : n = a ∨ Q := by have := min_cases a b; grind

theorem piecewise {c : Prop} {_ : Decidable c} {a b n : X} (h : n = if c then a else b) (rest : n = b → Q) :
    c ∧ n = a ∨ ¬ c ∧ Q := by grind

/-! ## Square roots -/

theorem square_root (x : R) : 0 ≤ sqrt x ∧ (x < 0 ∨ sqrt x ^ 2 = x) := by
  have := sqrt_nonneg x; have := @sq_sqrt R _ x; grind

end Proofcheck.Fact
