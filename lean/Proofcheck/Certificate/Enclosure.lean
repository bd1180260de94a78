import Proofcheck.Certificate.Powers
import Proofcheck.Certificate.Term

/-!
# Numeric bounds on the exponential

`exp a` is at least `1 + a / 2ᵏ` squared `k` times, and rounding down along the way keeps it so.
-/

namespace Proofcheck.Fact
open Lean.Grind Field.NormNum Certificate

variable {R : Type} [RealField R]

theorem ofRat_zero : (ofRat 0 : R) = 0 := (ofNat_eq 0).symm
theorem ofRat_one : (ofRat 1 : R) = 1 := (ofNat_eq 1).symm
theorem ofRat_two : (ofRat 2 : R) = 2 := (ofNat_eq 2).symm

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
      rw [ofRat_mul, ofRat_add, ofRat_one]
      exact mul_le_mul_of_nonneg_right (one_add_le_exp _) (nonneg scale)
    · rw [Int.toNat_of_nonpos (by omega)]
      exact Std.le_trans (Std.le_of_eq zero.symm) (mul_nonneg (Preorder.le_of_lt (exp_pos _)) (nonneg scale))
  | succ k ih =>
    have half := ih (a / 2)
    rw [ofRat_div, ofRat_two] at half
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

theorem exp_le {k : Nat} {high a : Rat} (pos : 0 < high) (shown : showsBelow k high⁻¹ (-a) = true) :
    exp (ofRat a) ≤ (ofRat high : R) := by
  have below := le_exp (R := R) shown
  have nonneg : (0 : R) ≤ ofRat high := ofRat_zero (R := R) ▸ ofRat_le_ofRat (Rat.le_of_lt pos)
  have cancel : (ofRat high : R) * ofRat high⁻¹ = 1 := by
    rw [← ofRat_mul, Rat.mul_inv_cancel _ (Rat.ne_of_gt pos), ofRat_one]
  calc exp (ofRat a : R)
    _ = exp (ofRat a) * (ofRat high * ofRat high⁻¹) := by rw [cancel, Semiring.mul_one]
    _ ≤ exp (ofRat a) * (ofRat high * exp (ofRat (-a))) :=
      mul_le_mul_of_nonneg_left (mul_le_mul_of_nonneg_left below nonneg) (Preorder.le_of_lt (exp_pos _))
    _ = ofRat high := by
      rw [CommSemiring.mul_left_comm, ← exp_add, ofRat_neg, AddCommGroup.add_neg_cancel, exp_zero, Semiring.mul_one]

end Proofcheck.Fact
