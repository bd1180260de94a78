import Proofcheck.Analysis.OrderedField

/-!
# Rational coefficients

The kernel computes fast with natural numbers and slowly with anything else. So a coefficient is `(plus - minus) / den`,
never reduced, and its operations call `Nat.add` and `Nat.mul` by name.
-/

namespace Proofcheck.Certificate
open Lean.Grind Field.NormNum

attribute [local instance] Semiring.natCast Ring.intCast

variable {R : Type} [OrderedField R]

theorem natCast_pos {n : Nat} (h : 0 < n) : (0 : R) < n := by
  have := OrderedRing.natCast_lt_natCast_of_lt (R := R) 0 n h
  rwa [Semiring.natCast_zero] at this

theorem ofRat_le_ofRat {a b : Rat} (h : a ≤ b) : (ofRat a : R) ≤ ofRat b := by
  have : (0 : R) ≤ ofRat (b - a) :=
    div_nonneg (OrderedRing.nonneg_intCast_of_nonneg _ (Rat.num_nonneg.mpr (by grind))) OrderedRing.natCast_nonneg
  rw [ofRat_sub] at this
  grind

structure Coefficient where
  plus : Nat
  minus : Nat
  den : Nat
  den_pos : 0 < den

namespace Coefficient

def value (c : Coefficient) : R := ((c.plus : R) - c.minus) / c.den

def ofNat (n : Nat) : Coefficient := ⟨n, nat_lit 0, nat_lit 1, Nat.one_pos⟩

def ofRational (q : Rat) : Coefficient := ⟨q.num.toNat, (-q.num).toNat, q.den, q.den_pos⟩

def neg (c : Coefficient) : Coefficient := ⟨c.2, c.1, c.3, c.4⟩

/-- The sum over the least common denominator. -/
def add (c d : Coefficient) : Coefficient :=
  let a := Nat.div d.3 (Nat.gcd c.3 d.3)
  let b := Nat.div c.3 (Nat.gcd c.3 d.3)
  ⟨Nat.add (Nat.mul c.1 a) (Nat.mul d.1 b), Nat.add (Nat.mul c.2 a) (Nat.mul d.2 b), Nat.mul c.3 a,
    Nat.mul_pos c.4 (Nat.div_gcd_pos_of_pos_right _ d.4)⟩

def mul (c d : Coefficient) : Coefficient :=
  ⟨Nat.add (Nat.mul c.1 d.1) (Nat.mul c.2 d.2), Nat.add (Nat.mul c.1 d.2) (Nat.mul c.2 d.1), Nat.mul c.3 d.3,
    Nat.mul_pos c.4 d.4⟩

theorem den_ne_zero (c : Coefficient) : (c.den : R) ≠ 0 := Preorder.ne_of_gt (natCast_pos c.den_pos)

@[simp] theorem value_ofNat (n : Nat) : ((ofNat n).value : R) = OfNat.ofNat n := by
  show ((n : R) - (0 : Nat)) / (1 : Nat) = _
  rw [Semiring.natCast_zero, Semiring.natCast_one, Semiring.ofNat_eq_natCast n]; grind

@[simp] theorem value_ofRational (q : Rat) : ((ofRational q).value : R) = ofRat q := by
  have : (q.num : R) = ((q.num.toNat - (-q.num).toNat : Int) : R) := congrArg _ (by omega)
  rw [ofRat, this, Ring.intCast_sub, Ring.intCast_natCast, Ring.intCast_natCast]; rfl

@[simp] theorem value_neg (c : Coefficient) : (c.neg.value : R) = -c.value := by simp only [value, neg]; grind

@[simp] theorem value_add (c d : Coefficient) : ((c.add d).value : R) = c.value + d.value := by
  have left : ((Nat.div c.3 (Nat.gcd c.3 d.3) * Nat.gcd c.3 d.3 : Nat) : R) = c.den :=
    congrArg _ (Nat.div_mul_cancel (Nat.gcd_dvd_left ..))
  have right : ((Nat.div d.3 (Nat.gcd c.3 d.3) * Nat.gcd c.3 d.3 : Nat) : R) = d.den :=
    congrArg _ (Nat.div_mul_cancel (Nat.gcd_dvd_right ..))
  have hc := c.den_ne_zero (R := R)
  have hd := d.den_ne_zero (R := R)
  simp only [value, add, Nat.add_eq, Nat.mul_eq, Semiring.natCast_add, Semiring.natCast_mul] at *
  generalize (Nat.div c.3 _ : R) = b, (Nat.div d.3 _ : R) = a, (Nat.gcd _ _ : R) = g, (c.den : R) = m, (d.den : R) = n,
    (c.plus : R) = p, (c.minus : R) = q, (d.plus : R) = r, (d.minus : R) = s at *
  subst left right
  have : a ≠ 0 := by grind
  have : b ≠ 0 := by grind
  grind

@[simp] theorem value_mul (c d : Coefficient) : ((c.mul d).value : R) = c.value * d.value := by
  simp only [value, mul, Nat.add_eq, Nat.mul_eq, Semiring.natCast_add, Semiring.natCast_mul, Field.div_eq_mul_inv,
    Field.inv_mul]
  generalize (c.den : R)⁻¹ = m, (d.den : R)⁻¹ = n
  grind

theorem value_eq_zero {c : Coefficient} (h : Nat.beq c.1 c.2 = true) : (c.value : R) = 0 := by
  rw [value, Nat.eq_of_beq_eq_true h]; grind

theorem value_pos {c : Coefficient} (h : Nat.blt c.2 c.1 = true) : (0 : R) < c.value :=
  div_pos (OrderedAdd.sub_pos_iff.mpr (OrderedRing.natCast_lt_natCast_of_lt _ _ (Nat.blt_eq.mp h))) (natCast_pos c.4)

end Coefficient
end Proofcheck.Certificate
