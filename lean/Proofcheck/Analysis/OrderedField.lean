/-!
# Ordered fields

The scalars. Lean's core library has the axioms of an ordered field, and its tactic `grind` decides linear
arithmetic over them. This file bundles the axioms and adds sets, `|a|`, `max`, `min` and a few facts on products.

As everywhere in Lean, `a / 0 = 0`. That is why the theorems say `ε * β < γ` and not `ε < γ / β`.
-/

namespace Proofcheck
open Lean.Grind Std

/-- A set is the property of belonging to it. -/
def Set (X : Type) := X → Prop

instance {X : Type} : Membership X (Set X) := ⟨fun S x => S x⟩

/-- The set of everything. -/
def Set.univ {X : Type} : Set X := fun _ => True

/-- A field with a linear order that respects sums and products. -/
class OrderedField (R : Type) extends Field R, LE R, LT R, IsLinearOrder R, LawfulOrderLT R, OrderedRing R

export Lean.Grind.OrderedRing (mul_nonneg mul_pos sq_nonneg mul_le_mul_of_nonneg_left mul_le_mul_of_nonneg_right)

variable {R : Type} [OrderedField R] {a b c d : R}

/-! Transitivity, in the form that `calc` blocks look for. -/

instance : Trans (α := R) (· ≤ ·) (· ≤ ·) (· ≤ ·) := ⟨Std.le_trans⟩
instance : Trans (α := R) (· ≤ ·) (· < ·) (· < ·) := ⟨Preorder.lt_of_le_of_lt⟩
instance : Trans (α := R) (· < ·) (· ≤ ·) (· < ·) := ⟨Preorder.lt_of_lt_of_le⟩

/-! ## Absolute value, maximum and minimum -/

open Classical in
noncomputable def abs (a : R) : R := if 0 ≤ a then a else -a

open Classical in
noncomputable instance (priority := low) : Max R := ⟨fun a b => if a ≤ b then b else a⟩

open Classical in
noncomputable instance (priority := low) : Min R := ⟨fun a b => if a ≤ b then a else b⟩

macro:max atomic("|" noWs) a:term noWs "|" : term => `(abs $a)

theorem abs_cases (a : R) : 0 ≤ a ∧ |a| = a ∨ a < 0 ∧ |a| = -a := by unfold abs; grind

theorem max_cases (a b : R) : a ≤ b ∧ max a b = b ∨ b < a ∧ max a b = a := by simp only [max]; grind

theorem min_cases (a b : R) : a ≤ b ∧ min a b = a ∨ b < a ∧ min a b = b := by simp only [min]; grind

grind_pattern abs_cases => abs a

theorem abs_nonneg (a : R) : 0 ≤ |a| := by grind

theorem abs_le : |a| ≤ b ↔ -b ≤ a ∧ a ≤ b := by grind

theorem abs_mul_of_nonneg (ha : 0 ≤ a) (b : R) : |a * b| = a * |b| := by
  have := @mul_le_mul_of_nonneg_left R _ _ _ _ _ _ 0 b a
  have := @mul_le_mul_of_nonneg_left R _ _ _ _ _ _ b 0 a
  rcases abs_cases b with ⟨_, h⟩ | ⟨_, h⟩ <;> rw [h] <;> grind

theorem abs_mul (a b : R) : |a * b| = |a| * |b| := by
  rw [← abs_mul_of_nonneg (abs_nonneg a)]
  rcases abs_cases a with ⟨_, h⟩ | ⟨_, h⟩ <;> rw [h] <;> grind

/-! ## Products, quotients and powers -/

theorem mul_le_mul (hab : a ≤ b) (hcd : c ≤ d) (ha : 0 ≤ a) (hc : 0 ≤ c) : a * c ≤ b * d :=
  calc a * c ≤ b * c := mul_le_mul_of_nonneg_right hab hc
    _ ≤ b * d := mul_le_mul_of_nonneg_left hcd (Std.le_trans ha hab)

theorem abs_mul_le (hab : |a| ≤ b) (hcd : |c| ≤ d) : |a * c| ≤ b * d := by
  rw [abs_mul]; exact mul_le_mul hab hcd (abs_nonneg a) (abs_nonneg c)

theorem le_of_mul_le_mul_left (h : c * a ≤ c * b) (hc : 0 < c) : a ≤ b :=
  (Field.IsOrdered.mul_le_mul_iff_of_pos_left hc).mp h

theorem le_of_sq_le_sq (h : a ^ 2 ≤ b ^ 2) (hb : 0 ≤ b) : a ≤ b := by
  refine LinearOrder.le_of_not_lt fun hba => ?_
  have : 0 < (a - b) * (a + b) := mul_pos (by grind) (by grind)
  grind

theorem eq_of_sq_eq_sq (h : a ^ 2 = b ^ 2) (ha : 0 ≤ a) (hb : 0 ≤ b) : a = b :=
  Std.le_antisymm (le_of_sq_le_sq (by grind) hb) (le_of_sq_le_sq (by grind) ha)

/-- Dividing by `a`, with the case `a = 0` treated apart. -/
theorem le_of_sq_le_mul (h : a ^ 2 ≤ b * a) (hb : 0 ≤ b) : a ≤ b := by
  by_cases ha : 0 < a
  · exact le_of_mul_le_mul_left (by grind) ha
  · grind

theorem div_pos (ha : 0 < a) (hb : 0 < b) : 0 < a / b := by
  rw [Field.div_eq_mul_inv]; exact mul_pos ha (Field.IsOrdered.inv_pos_iff.mpr hb)

theorem div_nonneg (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a / b := by
  rw [Field.div_eq_mul_inv]; exact mul_nonneg ha (Field.IsOrdered.inv_nonneg_iff.mpr hb)

theorem div_le_iff (hb : 0 < b) : a / b ≤ c ↔ a ≤ c * b := by
  rw [← Field.IsOrdered.mul_le_mul_iff_of_pos_right hb, Field.div_mul_cancel (by grind)]

theorem div_lt_one (hab : a < b) (hb : 0 < b) : a / b < 1 := by
  rw [← Field.IsOrdered.mul_lt_mul_iff_of_pos_right hb, Field.div_mul_cancel (by grind)]; grind

theorem pow_nonneg (ha : 0 ≤ a) : ∀ n : Nat, 0 ≤ a ^ n
  | 0 => by grind
  | n + 1 => by rw [Semiring.pow_succ]; exact mul_nonneg (pow_nonneg ha n) ha

theorem pow_pos (ha : 0 < a) : ∀ n : Nat, 0 < a ^ n
  | 0 => by grind
  | n + 1 => by rw [Semiring.pow_succ]; exact mul_pos (pow_pos ha n) ha

/-! ## Letting a small quantity tend to zero -/

theorem exists_small (hc : 0 ≤ c) (hd : 0 < d) : ∃ t : R, 0 < t ∧ t ≤ 1 ∧ c * t < d := by
  have ht : 0 < d / (c + d) := div_pos hd (by grind)
  have : d / (c + d) * (c + d) = d := Field.div_mul_cancel (by grind)
  have := mul_pos ht hd
  exact ⟨d / (c + d), ht, (div_le_iff (by grind)).mpr (by grind), by grind⟩

theorem le_of_forall_le_add_mul (hc : 0 ≤ c) (h : ∀ t : R, 0 < t → t ≤ 1 → a ≤ b + c * t) : a ≤ b := by
  refine LinearOrder.le_of_not_lt fun hba => ?_
  obtain ⟨t, t_pos, t_le, small⟩ := exists_small hc (show 0 < a - b by grind)
  have := h t t_pos t_le
  grind

end Proofcheck
