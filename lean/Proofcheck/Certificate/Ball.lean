import Proofcheck.Certificate.Enclosure

/-!
# Ball arithmetic, for constants such as `exp (sqrt 2)`

One lemma for each operation. For `exp` and `log` the caller proposes a ball, and the kernel checks it. Quotients, roots
and powers go through those two.
-/

namespace Proofcheck.Fact
open Lean.Grind Field.NormNum Certificate

variable {R : Type} [RealField R]

/-- `x` is within `r` of `m`. -/
def Near (x : R) (m r : Rat) : Prop := |x - ofRat m| ≤ ofRat r

def size (m : Rat) : Rat := if 0 ≤ m then m else -m

theorem ofRat_size (m : Rat) : (ofRat (size m) : R) = |ofRat m| := by
  have := @ofRat_le_ofRat R _ 0 m; have := @ofRat_le_ofRat R _ m 0
  rw [ofRat_zero] at *
  unfold size; split
  · grind
  · rw [ofRat_neg]; grind

variable {x y : R} {m r n s a b : Rat}

theorem near_iff : Near x m r ↔ ofRat (m - r) ≤ x ∧ x ≤ ofRat (m + r) := by
  rw [Near, abs_le, ofRat_sub, ofRat_add]; grind only

theorem near_bounds (h : Near x m r) (low high : Number) (ok : low.rational ≤ m - r ∧ m + r ≤ high.rational) :
    low.eval ≤ x ∧ x ≤ high.eval := by
  simp only [← Number.ofRat_rational]
  exact ⟨Std.le_trans (ofRat_le_ofRat ok.1) (near_iff.mp h).1, Std.le_trans (near_iff.mp h).2 (ofRat_le_ofRat ok.2)⟩

theorem Near.pos (h : Near x m r) (ok : r < m) : 0 < x := by
  have gap : 0 < m - r := (Rat.lt_iff_sub_pos ..).mp ok
  have nonneg := ofRat_le_ofRat (R := R) (Rat.le_of_lt gap)
  have cancel := congrArg (ofRat (α := R)) (Rat.mul_inv_cancel (m - r) (Rat.ne_of_gt gap))
  have := (near_iff.mp h).1
  simp only [ofRat_mul, ofRat_zero, ofRat_one] at nonneg cancel
  generalize (ofRat (m - r) : R) = low, (ofRat (m - r)⁻¹ : R) = inverse at *
  by_cases low = 0 <;> grind only

theorem near_number (c : Number) : Near (c.eval : R) c.rational 0 := by
  rw [Near, Number.ofRat_rational, ofRat_zero]; grind

theorem near_neg (h : Near x m r) : Near (-x) (-m) r := by simp only [Near, abs_le, ofRat_neg] at *; grind only

theorem near_add (hx : Near x m r) (hy : Near y n s) : Near (x + y) (m + n) (r + s) := by
  simp only [Near, abs_le, ofRat_add] at *; grind only

theorem near_sub (hx : Near x m r) (hy : Near y n s) : Near (x - y) (m - n) (r + s) := by
  simp only [Near, abs_le, ofRat_add, ofRat_sub] at *; grind only

theorem near_mul (hx : Near x m r) (hy : Near y n s) : Near (x * y) (m * n) (r * s + size m * s + r * size n) := by
  have both := abs_mul_le hx hy
  have left := abs_mul_le (Std.le_of_eq (ofRat_size (R := R) m).symm) hy
  have right := abs_mul_le hx (Std.le_of_eq (ofRat_size (R := R) n).symm)
  clear hx hy
  simp only [Near, abs_le, ofRat_add, ofRat_mul] at *; grind only

theorem near_over (h : Near x m r) (c : Number) : Near (x / c.eval) (m * c.rational⁻¹) (r * size c.rational⁻¹) := by
  have := abs_mul_le h (Std.le_of_eq (ofRat_size (R := R) c.rational⁻¹).symm)
  rw [Near, ofRat_mul, ofRat_mul, Field.div_eq_mul_inv, ← Number.ofRat_rational, ← ofRat_inv]
  simp only [abs_le] at *; grind only

theorem near_abs (h : Near x m r) : Near |x| (size m) r := by rw [Near, ofRat_size] at *; grind

theorem near_max (hx : Near x m r) (hy : Near y n s) : Near (max x y) ((m + n + size (m - n)) / 2) (r + s) := by
  have := max_cases x y
  simp only [Near, abs_le, ofRat_add, ofRat_sub, ofRat_div, ofRat_size, ofRat_two] at *; grind

theorem near_min (hx : Near x m r) (hy : Near y n s) : Near (min x y) ((m + n - size (m - n)) / 2) (r + s) := by
  have := min_cases x y
  simp only [Near, abs_le, ofRat_add, ofRat_sub, ofRat_div, ofRat_size, ofRat_two] at *; grind

theorem near_exp (h : Near x m r) (k : Nat) (n s : Number) (ok : showsBelow k (n.rational - s.rational) (m - r) ∧
    0 < n.rational + s.rational ∧ showsBelow k (n.rational + s.rational)⁻¹ (-(m + r))) :
    Near (exp x) n.rational s.rational :=
  near_iff.mpr ⟨Std.le_trans (le_exp ok.1) (exp_le_exp (near_iff.mp h).1),
    Std.le_trans (exp_le_exp (near_iff.mp h).2) (exp_le ok.2.1 ok.2.2)⟩

theorem near_log (h : Near x m r) (k : Nat) (n s : Number) (ok : r < m ∧
    showsBelow k (m - r)⁻¹ (-(n.rational - s.rational)) ∧ showsBelow k (m + r) (n.rational + s.rational)) :
    Near (log x) n.rational s.rational := by
  have increasing {a b : R} (le : exp a ≤ exp b) : a ≤ b := by
    have := log_tangent (exp_pos a) (exp_pos b)
    rw [log_exp, log_exp] at this
    exact le_of_mul_le_mul_left (by grind only) (exp_pos b)
  refine near_iff.mpr ⟨increasing ?_, increasing ?_⟩ <;> rw [exp_log (h.pos ok.1)]
  · exact Std.le_trans (exp_le ((Rat.lt_iff_sub_pos ..).mp ok.1) ok.2.1) (near_iff.mp h).1
  · exact Std.le_trans (near_iff.mp h).2 (le_exp ok.2.2)

/-! ## Operations written in terms of the others -/

theorem near_pow_zero (_ : Near x m r) : Near (x ^ 0) 1 0 := by
  rw [Semiring.pow_zero, Near, ofRat_one, ofRat_zero]; grind

theorem near_pow_succ {k : Nat} (h : Near (x ^ k * x) a b) : Near (x ^ (k + 1)) a b := by rwa [Semiring.pow_succ]

theorem near_div (square : Near (y * y) m r) (ok : r < m) (h : Near (x * y * exp (-log (y * y))) a b) :
    Near (x / y) a b := by
  have := exp_add (-log (y * y)) (log (y * y))
  rw [Ring.neg_add_cancel, exp_zero, exp_log (square.pos ok)] at this
  have inverse : y * exp (-log (y * y)) = y⁻¹ := Field.eq_inv_of_mul_eq_one (by grind only)
  rwa [Field.div_eq_mul_inv, ← inverse, ← Semiring.mul_assoc]

theorem near_power (base : Near x m r) (ok : r < m) (h : Near (exp (y * log x)) a b) : Near (power x y) a b := by
  rwa [power, if_pos (base.pos ok)]

theorem near_sqrt (base : Near x m r) (ok : r < m) (h : Near (exp (log x / (Number.nat 2).eval)) a b) :
    Near (sqrt x) a b := by
  have pos := base.pos ok
  rwa [eq_of_sq_eq_sq (a := sqrt x) (b := exp (log x / 2)) ?_ (sqrt_nonneg x) (Preorder.le_of_lt (exp_pos _))]
  rw [sq_sqrt (Preorder.le_of_lt pos), Semiring.pow_two, ← exp_eq_sq, exp_log pos]

theorem near_root {k : Nat} (base : Near x m r) (ok : r < m) (h : Near (exp (log x / (Number.nat k).eval)) a b) :
    Near (root k x) a b := by
  have pos := base.pos ok
  rw [Number.eval, Semiring.ofNat_eq_natCast] at h
  rwa [root, show max x 0 = x by have := max_cases x 0; grind only, power, if_pos pos, Field.div_mul, Semiring.one_mul]

end Proofcheck.Fact
