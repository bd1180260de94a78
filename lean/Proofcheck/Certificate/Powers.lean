import Proofcheck.Analysis.Exponential
import Proofcheck.Certificate.Facts

/-!
# What certificates know about roots, powers, `exp` and `log`
-/

namespace Proofcheck.Fact
open Lean.Grind

attribute [local instance] Semiring.natCast

variable {R : Type} [RealField R]

/-- The `n`-th root of `x ≥ 0`, and otherwise 0. -/
noncomputable def _root_.Proofcheck.root (n : Nat) (x : R) : R := power (max x 0) (1 / n)

theorem nth_root (n : Nat) (hn : 0 < n) (x : R) : 0 ≤ root n x ∧ (x < 0 ∨ root n x ^ n = x) := by
  have n_pos : (0 : R) < n := Semiring.natCast_zero (α := R) ▸ OrderedRing.natCast_lt_natCast_of_lt 0 n hn
  have cases := max_cases x 0
  by_cases hx : 0 < x
  · rw [root, show max x 0 = x by grind only, power, if_pos hx, exp_pow,
      show (n : R) * (1 / n * log x) = log x by generalize (n : R) = m at n_pos; grind only]
    exact ⟨Preorder.le_of_lt (exp_pos _), .inr (exp_log hx)⟩
  · rw [root, show max x 0 = 0 by grind only, power, if_neg (Preorder.lt_irrefl 0),
      if_neg (Preorder.ne_of_gt (div_pos OrderedRing.zero_lt_one n_pos)), if_pos rfl]
    obtain _ | n := n
    · contradiction
    · rw [Semiring.pow_succ, Semiring.mul_zero]; clear n_pos hn; grind only

theorem zero_power (b e : R) : b ≠ 0 ∨ e ≤ 0 ∨ power b e = 0 := by unfold power; grind only

theorem power_zero (b e : R) : e ≠ 0 ∨ power b e = 1 := by
  refine (congruence (power b) e 0).imp id (·.trans ?_)
  rw [power, Semiring.zero_mul, exp_zero, if_pos rfl, ite_self]

/-! ## Points `(x, y)` on the graph of `exp`, each unless some condition holds -/

def OnGraph (off : Prop) (x y : R) : Prop := off ∨ exp x = y

theorem origin : OnGraph False (0 : R) 1 := .inr exp_zero
theorem exp_point (x : R) : OnGraph False x (exp x) := .inr rfl
theorem log_point (y : R) : OnGraph (y ≤ 0) (log y) y := (Classical.em _).imp id (exp_log ∘ LinearOrder.lt_of_not_le)
theorem power_point (b e : R) : OnGraph (b ≤ 0) (e * log b) (power b e) :=
  (Classical.em _).imp id fun h => (if_pos (LinearOrder.lt_of_not_le h)).symm

variable {A B : Prop} {x y x' y' : R}

theorem positive (p : OnGraph A x y) : A ∨ 0 < y := p.imp id fun hy => by subst hy; exact exp_pos x

theorem above_parabola (p : OnGraph A x y) : A ∨ x < 0 ∨ 1 + x + 1 / 2 * x ^ 2 ≤ y :=
  p.imp id fun hy => by subst hy; exact (Classical.em _).imp id (quadratic_le_exp ∘ LinearOrder.le_of_not_lt)

theorem below_parabola (p : OnGraph A x y) : A ∨ 0 < x ∨ y ≤ 1 + x + 1 / 2 * x ^ 2 :=
  p.imp id fun hy => by subst hy; exact (Classical.em _).imp id (exp_le_quadratic ∘ LinearOrder.le_of_not_lt)

theorem exp_shift (x x' : R) : exp x' = exp x * exp (x' - x) := by rw [← exp_add]; exact congrArg exp (by grind)

theorem tangent (p : OnGraph A x y) (q : OnGraph B x' y') : A ∨ B ∨ y * (1 + (x' - x)) ≤ y' :=
  p.imp id fun hy => q.imp id fun hy' => by
    rw [← hy, ← hy', exp_shift x x']
    exact mul_le_mul_of_nonneg_left (one_add_le_exp _) (Preorder.le_of_lt (exp_pos x))

theorem strict_tangent (p : OnGraph A x y) (q : OnGraph B x' y') : A ∨ B ∨ x = x' ∨ y * (1 + (x' - x)) < y' :=
  p.imp id fun hy => q.imp id fun hy' => (Classical.em _).imp id fun _ => by
    rw [← hy, ← hy', exp_shift x x']
    exact OrderedRing.mul_lt_mul_of_pos_left (one_add_lt_exp (by grind only)) (exp_pos x)

theorem one_to_one (p : OnGraph A x y) (q : OnGraph B x' y') : A ∨ B ∨ x = x' ∧ y = y' ∨ x ≠ x' ∧ y ≠ y' :=
  p.imp id fun hy => q.imp id fun hy' => by
    rw [← hy, ← hy']
    exact (Classical.em _).imp (fun h => ⟨h, congrArg exp h⟩)
      fun h => ⟨h, fun same => h (by simpa only [log_exp] using congrArg log same)⟩

theorem product_point (p : OnGraph A x y) (q : OnGraph B x' y') : OnGraph (A ∨ B) (x + x') (y * y') :=
  p.elim (.inl ∘ .inl) fun hy => q.imp .inr fun hy' => by rw [exp_add, hy, hy']

end Proofcheck.Fact
