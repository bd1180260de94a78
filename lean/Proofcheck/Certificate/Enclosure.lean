import Proofcheck.Certificate.Facts
import Proofcheck.Certificate.Term

/-!
# Numeric bounds on the exponential

`exp a` is at least `1 + a / 2ᵏ` squared `k` times, and rounding down along the way keeps it so.
-/

namespace Proofcheck.Fact
open Lean.Grind Field.NormNum Certificate

variable {R : Type} [RealField R]

/-- A lower bound on `exp a`, as a multiple of `1 / scale`. -/
def expBelow (scale : Nat) (a : Rat) : Nat → Nat
  | 0 => ((1 + a) * scale).floor.toNat
  | k + 1 => expBelow scale (a / 2) k ^ 2 / scale

theorem expBelow_le {scale : Nat} (pos : 0 < scale) (k : Nat) (a : Rat) :
    (ofRat (expBelow scale a k) : R) ≤ exp (ofRat a) * ofRat scale := by
  have zero : (0 : R) = ofRat 0 := ofNat_eq 0
  have nonneg (n : Nat) : (0 : R) ≤ ofRat n := zero ▸ ofRat_le_ofRat Rat.natCast_nonneg
  induction k generalizing a with
  | zero =>
    rw [expBelow]
    by_cases sign : 0 ≤ ((1 + a) * scale).floor
    · have : ((((1 + a) * scale).floor.toNat : Nat) : Rat) ≤ (1 + a) * scale := by
        rw [← Rat.intCast_natCast, Int.toNat_of_nonneg sign]; exact Rat.floor_le _
      refine Std.le_trans (ofRat_le_ofRat this) ?_
      rw [ofRat_mul, ofRat_add, show (ofRat 1 : R) = 1 from (ofNat_eq 1).symm]
      exact mul_le_mul_of_nonneg_right (one_add_le_exp _) (nonneg scale)
    · rw [Int.toNat_of_nonpos (by omega)]
      exact Std.le_trans (Std.le_of_eq zero.symm) (mul_nonneg (Preorder.le_of_lt (exp_pos _)) (nonneg scale))
  | succ k ih =>
    have half := ih (a / 2)
    rw [ofRat_div, show (ofRat 2 : R) = 2 from (ofNat_eq 2).symm] at half
    have squared := mul_le_mul half half (nonneg _) (nonneg _)
    rw [expBelow, exp_eq_sq, Nat.pow_two]
    generalize expBelow scale (a / 2) k = n at squared
    have rounded := ofRat_le_ofRat (R := R) (Rat.natCast_le_natCast.mpr (Nat.div_mul_le_self (n * n) scale))
    simp only [Rat.natCast_mul, ofRat_mul] at rounded
    have : (0 : R) < ofRat scale := natCast_eq (α := R) scale ▸ natCast_pos pos
    generalize (ofRat (n * n / scale : Nat) : R) = m, (ofRat n : R) = x, (ofRat scale : R) = s at *
    exact le_of_mul_le_mul_left (by clear ih half nonneg zero; grind only) this

/-- Whether `k` squarings show that `low ≤ exp a`. -/
def showsBelow (k : Nat) (low a : Rat) : Bool := low * (8 ^ k : Nat) ≤ expBelow (8 ^ k) a k

theorem le_exp {k : Nat} {low a : Rat} (shown : showsBelow k low a = true) : (ofRat low : R) ≤ exp (ofRat a) := by
  have pos : 0 < 8 ^ k := Nat.pow_pos (by decide)
  have := Std.le_trans (ofRat_le_ofRat (R := R) (of_decide_eq_true shown)) (expBelow_le pos k a)
  rw [ofRat_mul] at this
  exact (Field.IsOrdered.mul_le_mul_iff_of_pos_right (natCast_eq (α := R) _ ▸ natCast_pos pos)).mp this

variable {A : Prop} {x y : R}

theorem at_least (p : OnGraph A x y) (k : Nat) (a low : Number) (shown : showsBelow k low.rational a.rational = true) :
    A ∨ x < a.eval ∨ low.eval ≤ y :=
  p.imp id fun hy => (Classical.em _).imp id fun h => by
    have := le_exp (R := R) shown
    simp only [Number.ofRat_rational] at this
    exact hy ▸ Std.le_trans this (exp_le_exp (LinearOrder.le_of_not_lt h))

theorem at_most (p : OnGraph A x y) (k : Nat) (b high : Number)
    (shown : (0 < high.rational && showsBelow k high.rational⁻¹ (-b.rational)) = true) :
    A ∨ b.eval < x ∨ y ≤ high.eval :=
  p.imp id fun hy => (Classical.em _).imp id fun h => by
    rw [Bool.and_eq_true, decide_eq_true_eq] at shown
    have below := le_exp (R := R) shown.2
    have nonneg := ofRat_le_ofRat (R := R) (Rat.le_of_lt shown.1)
    have cancel := congrArg (ofRat (α := R)) (Rat.mul_inv_cancel _ (Rat.ne_of_gt shown.1))
    simp only [ofRat_mul, ofRat_neg, Number.ofRat_rational] at below nonneg cancel
    replace nonneg : (0 : R) ≤ high.eval := Std.le_trans (Std.le_of_eq (ofNat_eq 0)) nonneg
    calc y
      _ ≤ exp b.eval := hy ▸ exp_le_exp (LinearOrder.le_of_not_lt h)
      _ = exp b.eval * (high.eval * ofRat high.rational⁻¹) := by rw [cancel.trans (ofNat_eq 1).symm, Semiring.mul_one]
      _ ≤ exp b.eval * (high.eval * exp (-b.eval)) :=
        mul_le_mul_of_nonneg_left (mul_le_mul_of_nonneg_left below nonneg) (Preorder.le_of_lt (exp_pos _))
      _ = high.eval := by
        rw [CommSemiring.mul_left_comm, ← exp_add, AddCommGroup.add_neg_cancel, exp_zero, Semiring.mul_one]

end Proofcheck.Fact
