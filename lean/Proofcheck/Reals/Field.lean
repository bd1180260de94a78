import Proofcheck.Reals.Sequences

/-!
# The reals are an ordered field

A real number is a Cauchy sequence of rationals, up to sequences that tend to zero. The ring laws hold term by term.
-/

namespace Proofcheck.Reals
open Lean.Grind

def Sequence := { f : Nat → Rat // Cauchy f }

instance sameLimit : Setoid Sequence :=
  ⟨fun f g => Close f.1 g.1, fun _ => .of_eq ⟨0, fun _ _ => rfl⟩, .symm, .trans⟩

def Real := Quotient sameLimit

namespace Real

/-- The limit of a Cauchy sequence. -/
def limit (f : Nat → Rat) (cauchy : Cauchy f) : Real := Quotient.mk sameLimit ⟨f, cauchy⟩

def ofRat (c : Rat) : Real := limit (fun _ => c) (.const c)

@[cases_eliminator, elab_as_elim]
theorem cases {p : Real → Prop} (limit : ∀ f cauchy, p (limit f cauchy)) (x : Real) : p x :=
  Quotient.inductionOn x fun f => limit f.1 f.2

variable {f g : Nat → Rat} {hf : Cauchy f} {hg : Cauchy g}

theorem limit_congr (same : ∀ n, f n = g n) : limit f hf = limit g hg :=
  Quotient.sound (Close.of_eq ⟨0, fun n _ => same n⟩)

/-! ## The ring -/

instance : Add Real := ⟨Quotient.lift₂ (fun f g => limit _ (f.2.add g.2))
  fun _ _ _ _ ff' gg' => Quotient.sound (Close.add ff' gg')⟩

instance : Mul Real := ⟨Quotient.lift₂ (fun f g => limit _ (f.2.mul g.2))
  fun f g _ _ ff' gg' => Quotient.sound (Close.mul f.2 g.2 ff' gg')⟩

def power (x : Real) : Nat → Real
  | 0 => ofRat 1
  | n + 1 => power x n * x

/-- Prove a ring law by checking it on the terms of the sequences. -/
local macro "termwise" xs:(colGt ident)* : tactic =>
  `(tactic| ($[cases $xs:ident];*; exact limit_congr fun _ => by dsimp only; grind))

instance commRing : CommRing Real where
  neg x := ofRat (-1) * x
  sub x y := x + ofRat (-1) * y
  natCast := ⟨fun n => ofRat n⟩
  intCast := ⟨fun n => ofRat n⟩
  ofNat n := ⟨ofRat (OfNat.ofNat n)⟩
  nsmul := ⟨fun n x => ofRat n * x⟩
  zsmul := ⟨fun n x => ofRat n * x⟩
  npow := ⟨power⟩
  add_zero x := by termwise x
  add_comm x y := by termwise x y
  add_assoc x y z := by termwise x y z
  mul_assoc x y z := by termwise x y z
  mul_comm x y := by termwise x y
  mul_one x := by termwise x
  one_mul x := by termwise x
  zero_mul x := by termwise x
  mul_zero x := by termwise x
  left_distrib x y z := by termwise x y z
  right_distrib x y z := by termwise x y z
  neg_add_cancel x := by termwise x
  sub_eq_add_neg _ _ := rfl
  pow_zero _ := rfl
  pow_succ _ _ := rfl
  ofNat_succ n := limit_congr fun _ => Semiring.ofNat_succ n
  neg_zsmul n x := by cases x; exact limit_congr fun _ => by dsimp only; rw [Rat.intCast_neg]; grind
  intCast_neg n := limit_congr fun _ => by dsimp only; rw [Rat.intCast_neg]; grind

/-! ## The order -/

instance : LE Real := ⟨Quotient.lift₂ (fun f g => Below f.1 g.1) fun _ _ _ _ ff' gg' =>
  have ff' := close_iff.mp ff'
  have gg' := close_iff.mp gg'
  propext ⟨fun h => (ff'.2.trans h).trans gg'.1, fun h => (ff'.1.trans h).trans gg'.2⟩⟩

instance : LT Real := ⟨fun x y => ¬ y ≤ x⟩

theorem limit_lt_limit {δ : Rat} (hδ : 0 < δ) (gap : Eventually fun n => f n + δ ≤ g n) : limit f hf < limit g hg :=
  fun below : Below g f => ((below (δ / 2) (by grind)).and gap).exists.elim fun _ _ => by grind

theorem le_total (x y : Real) : x ≤ y ∨ y ≤ x := by
  cases x with | _ f hf => cases y with | _ g hg =>
  refine (Classical.em _).imp_right fun out_of_order => ?_
  obtain ⟨c, δ, _, gap⟩ := gap_of_not_below hf hg out_of_order
  exact Below.of_le (f := g) (g := f) (gap.mono fun _ _ => by grind)

instance : Std.IsLinearOrder Real where
  le_refl x := (le_total x x).elim id id
  le_trans x y z := by cases x; cases y; cases z; exact Below.trans
  le_antisymm x y := by cases x; cases y; exact fun xy yx => Quotient.sound (close_iff.mpr ⟨xy, yx⟩)
  le_total := le_total

instance : Std.LawfulOrderLT Real := ⟨fun x y => ⟨fun h => ⟨(le_total x y).resolve_right h, h⟩, fun h => h.2⟩⟩

instance : OrderedAdd Real where
  add_le_left_iff {x y} z := by
    cases x; cases y; cases z
    constructor <;> exact fun below δ hδ => (below δ hδ).mono fun _ => by dsimp only; grind

theorem exists_gap (pos : 0 < limit f hf) : ∃ d : Rat, 0 < d ∧ Eventually fun n => d ≤ f n :=
  have ⟨_, δ, hδ, gap⟩ := gap_of_not_below hf (.const 0) pos
  ⟨δ, hδ, gap.mono fun _ _ => by grind⟩

theorem mul_lt_mul {x y z : Real} (xy : x < y) (hz : 0 < z) : z * x < z * y := by
  cases x with | _ f hf => cases y with | _ g hg => cases z with | _ h hh =>
  obtain ⟨c, δ, hδ, gap⟩ := gap_of_not_below hg hf xy
  obtain ⟨d, hd, apart⟩ := exists_gap hz
  refine limit_lt_limit (mul_pos hd hδ) ((gap.and apart).mono fun n both => ?_)
  have : d * δ ≤ h n * (g n - f n) := mul_le_mul both.2 (by grind) (by grind) (by grind)
  dsimp only
  grind

instance orderedRing : OrderedRing Real where
  zero_lt_one := limit_lt_limit (δ := 1) (by grind) ⟨0, fun _ _ => by grind⟩
  mul_lt_mul_of_pos_left := mul_lt_mul
  mul_lt_mul_of_pos_right {x y z} xy hz := by
    rw [CommSemiring.mul_comm x, CommSemiring.mul_comm y]; exact mul_lt_mul xy hz

/-! ## Inverses -/

theorem exists_inverse_of_pos {x : Real} (pos : 0 < x) : ∃ y, x * y = 1 := by
  cases x with | _ f hf =>
  obtain ⟨d, hd, apart⟩ := exists_gap pos
  exact ⟨limit _ (hf.inv hd apart), Quotient.sound (Close.of_eq (apart.mono fun n _ =>
    Rat.mul_inv_cancel (f n) (by grind)))⟩

theorem exists_inverse (x : Real) : ∃ y, (x = 0 → y = 0) ∧ (x ≠ 0 → x * y = 1) := by
  rcases LinearOrder.trichotomy x 0 with neg | zero | pos
  · exact (exists_inverse_of_pos (x := -x) (by grind)).elim fun y _ => ⟨-y, by grind, by grind⟩
  · exact ⟨0, fun _ => rfl, (absurd zero ·)⟩
  · exact (exists_inverse_of_pos pos).imp fun y _ => by grind

noncomputable def inverse (x : Real) : Real := (exists_inverse x).choose

theorem inverse_zero : inverse 0 = 0 := (exists_inverse 0).choose_spec.1 rfl

theorem mul_inverse {x : Real} (h : x ≠ 0) : x * inverse x = 1 := (exists_inverse x).choose_spec.2 h

theorem zero_ne_one : (0 : Real) ≠ 1 := Preorder.ne_of_lt OrderedRing.zero_lt_one

theorem inverse_inverse (x : Real) : inverse (inverse x) = x := by
  have := @mul_inverse x; have := @mul_inverse (inverse x); have := inverse_zero; have := zero_ne_one
  by_cases x = 0 <;> by_cases inverse x = 0 <;> grind

noncomputable def intPower (x : Real) : Int → Real
  | .ofNat n => x ^ n
  | .negSucc n => inverse (x ^ (n + 1))

noncomputable instance : OrderedField Real where
  toCommRing := commRing
  toOrderedRing := orderedRing
  inv := inverse
  div x y := x * inverse y
  zpow := ⟨intPower⟩
  div_eq_mul_inv _ _ := rfl
  zero_ne_one := zero_ne_one
  inv_zero := inverse_zero
  mul_inv_cancel := mul_inverse
  zpow_zero _ := rfl
  zpow_succ _ _ := rfl
  zpow_neg
    | _, .ofNat 0 => (mul_inverse zero_ne_one.symm).symm.trans (Semiring.one_mul _)
    | _, .ofNat (_ + 1) => rfl
    | _, .negSucc _ => (inverse_inverse _).symm

end Real
end Proofcheck.Reals
