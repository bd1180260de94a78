import Proofcheck.Certificate.Checker

/-!
# The checker is sound

Main result: `Certified.sound`. If the checker says yes, the facts imply the claim in every inner product space.
-/

namespace Proofcheck.Certificate
open Lean.Grind

variable {R V Ω : Type} [OrderedField R] [InnerProductSpace R V] {env : Env R V Ω} {ω : Ω}

@[simp] def Relation.Holds (x : R) : Relation → Prop
  | positive => 0 < x | nonnegative => 0 ≤ x | zero => x = 0

theorem Relation.Holds.add {r s : Relation} {x y : R} (hx : r.Holds x) (hy : s.Holds y) : (r.add s).Holds (x + y) := by
  cases r <;> cases s <;> simp only [Relation.add, Holds] at * <;> grind only

theorem Relation.Holds.mul {r s : Relation} {x y : R} (hx : r.Holds x) (hy : s.Holds y) : (r.mul s).Holds (x * y) := by
  have := @mul_pos R _ _ _ _ _ x y
  have := @mul_nonneg R _ _ _ _ _ _ x y
  cases r <;> cases s <;> simp only [Relation.mul, Holds] at * <;> grind only

theorem Relation.holds_mean {r : Relation} {f : Ω → R} (S : Sampling R V Ω) (h : ∀ ω, r.Holds (f ω)) :
    r.Holds (S.mean f) := by
  cases r
  · exact S.mean_pos h
  · exact S.mean_nonneg h
  · exact (congrArg S.mean (funext h)).trans (S.mean_const 0)

def Sign.Holds (env : Env R V Ω) (ω : Ω) (s : Sign) : Prop := s.relation.Holds (s.poly.eval (env.variables ω))

theorem Sign.holds_nothing : nothing.Holds env ω := Std.le_of_eq (Poly.eval_zero _).symm

theorem Sign.holds_guarded {test : Bool} {s : Sign} (h : test = true → s.Holds env ω) :
    (bif test then s else nothing).Holds env ω := by
  cases test
  · exact holds_nothing
  · exact h rfl

theorem Sign.Holds.add {s t : Sign} (hs : s.Holds env ω) (ht : t.Holds env ω) : (s.add t).Holds env ω := by
  rw [Holds, Sign.add, Poly.eval_add]; exact Relation.Holds.add hs ht

theorem Sign.Holds.not_absurd {s : Sign} (h : s.Holds env ω) (absurd : s.isAbsurd = true) : False := by
  simp only [isAbsurd, Bool.and_eq_true, Bool.or_eq_true] at absurd
  rw [Holds, Poly.eval_eq_eval _ absurd.1, Poly.eval] at h
  replace absurd := absurd.2
  generalize s.poly.constantTerm = c, s.relation = r at h absurd
  have := c.value_pos (R := R)
  have := c.value_eq_zero (R := R)
  have : Nat.blt c.1 c.2 = true → (0 : R) < -c.value := c.value_neg (R := R) ▸ c.neg.value_pos
  cases r <;> simp only [Relation.Holds] at h <;> grind only

theorem Formula.Holds.sign {f : Formula} (h : f.Holds env ω) : f.sign.Holds env ω := by
  have distance (u v : V) : ‖u - v‖ = 0 ↔ u = v := dist_eq_zero (x := u) (y := v)
  cases f with
  | lt | le | eq =>
    simp only [Formula.sign, Sign.Holds, Relation.Holds, Poly.eval_sub, Scalar.eval_poly, Holds] at *; grind only
  | same u v =>
    simp only [Formula.sign, Sign.Holds, Relation.Holds, Poly.eval_neg, Scalar.eval_poly, Scalar.eval, Vector.eval]
    rw [(distance ..).mpr h]; grind only
  | different u v =>
    simp only [Formula.sign, Sign.Holds, Relation.Holds, Scalar.eval_poly, Scalar.eval, Vector.eval]
    exact OrderedRing.sq_pos (mt (distance ..).mp h)
  | _ => exact Sign.holds_nothing

theorem Sign.Holds.rulesOut {s : Sign} {f : Formula} (h : s.Holds env ω) (out : s.rulesOut f = true) :
    ¬ f.Holds env ω := fun hf => by
  unfold Sign.rulesOut at out
  split at out
  next zero =>
    have := Poly.eval_eq_eval (env.variables ω) out
    simp only [Holds, zero, Relation.Holds, Poly.eval_sub, Scalar.eval_poly, Formula.Holds] at *; grind only
  next => exact (hf.sign.add h).not_absurd out

theorem Formula.Holds.sums {f : Formula} (h : f.Holds env ω) :
    env.sampling.mean (fun ω' => f.sums.1.eval (env.variables ω')) = f.sums.2.eval (env.variables ω) := by
  induction f with
  | hasMean t m => simpa only [Formula.sums, Scalar.eval_poly, Holds] using h
  | and f g ihf ihg => simp only [Formula.sums, Poly.eval_add, Sampling.mean_add, ihf h.1, ihg h.2]
  | _ => simp only [Formula.sums, Poly.eval_zero, Sampling.mean_const]

theorem Derivation.sound (d : Derivation) {known : Formula} (h : known.Holds env ω) : (d.sign known).Holds env ω := by
  induction d generalizing known ω with
  | zero => exact Poly.eval_zero _
  | one => exact show 0 < Poly.one.eval _ from Poly.eval_one (env.variables ω) ▸ OrderedRing.zero_lt_one
  | given path => exact (h.part path).sign
  | square a => simpa [sign, Sign.Holds, Semiring.pow_two] using sq_nonneg (a := a.eval env ω)
  | normSq v => simpa only [sign, Sign.Holds, Relation.Holds, Scalar.eval_poly, Scalar.eval] using sq_nonneg
  | add d e ihd ihe => exact (ihd h).add (ihe h)
  | mul d e ihd ihe => simpa only [sign, Sign.Holds, Poly.eval_mul] using Relation.Holds.mul (ihd h) (ihe h)
  | scale c d ih =>
    refine Sign.holds_guarded fun positive => ?_
    have := Relation.Holds.mul (r := .positive) (Coefficient.value_pos positive) (ih h)
    rw [Sign.Holds, Poly.eval_scale]
    generalize (d.sign known).relation = r at this
    cases r <;> exact this
  | multiple a d ih =>
    have := ih h
    rw [sign]
    split
    next zero => simp only [Sign.Holds, zero, Relation.Holds, Poly.eval_mul] at *; rw [this, Semiring.mul_zero]
    next => exact Sign.holds_nothing
  | resolve path d ih =>
    exact Sign.holds_guarded fun out => ((h.part path).alternatives.resolve_left ((ih h).rulesOut out)).sign
  | orthogonal v w d ih =>
    refine Sign.holds_guarded fun out => ?_
    have : v.eval env ω = 0 := Classical.byContradiction ((ih h).rulesOut out)
    simp only [Sign.Holds, Relation.Holds, Scalar.eval_poly, Scalar.eval, this, inner_zero_left]
  | average path d ih =>
    refine Sign.holds_guarded fun same => ?_
    rw [Sign.Holds, ← (h.part path).sums]
    exact Relation.holds_mean _ fun ω' => Poly.eval_eq_eval (env.variables ω') same ▸ ih (h.lasting ω')

theorem Formula.holds_by_contradiction {f : Formula} (h : ¬ f.opposite.Holds env ω) : f.Holds env ω :=
  Classical.byContradiction (mt holds_opposite h)

theorem Refutation.sound (r : Refutation) {known : Formula} (ok : r.check known = true) : ¬ known.Holds env ω := by
  induction r generalizing known ω <;> intro h <;> simp only [check, Bool.and_eq_true] at ok
  case absurd d => exact (d.sound h).not_absurd ok
  case falsity path => have := h.part path; split at ok <;> simp_all
  case cases path _ _ first second =>
    exact (h.part path).alternatives.elim (first ok.1 ⟨·, h⟩) (second ok.2 ⟨·, h⟩)
  case lemma f _ _ proof rest => exact rest ok.2 ⟨Formula.holds_by_contradiction (proof ok.1 ⟨·, h⟩), h⟩
  case general f _ _ proof rest =>
    exact rest (ω := ω) ok.2 ⟨fun ω' => Formula.holds_by_contradiction (proof ok.1 ⟨·, h.lasting ω'⟩), h⟩

theorem Proof.holds (p : Proof) {known claim : Formula} (ok : p.check known claim = true)
    (h : ∀ ω, known.Holds env ω) (ω : Ω) : claim.Holds env ω := by
  have shown {r : Refutation} {known goal : Formula} (ok : r.check (goal.opposite.and known) = true)
      (h : ∀ ω, known.Holds env ω) (ω : Ω) : goal.Holds env ω := Formula.holds_by_contradiction (r.sound ok ⟨·, h ω⟩)
  fun_induction check known p claim with
  | case1 => exact shown ok h ω
  | case2 known r rest goal claim ih =>
    rw [Bool.and_eq_true] at ok
    exact ⟨shown ok.1 h ω, ih ok.2 fun ω => ⟨shown ok.1 h, h ω⟩⟩
  | case3 => contradiction

structure Certified where
  facts : Formula
  claim : Formula
  proof : Proof

noncomputable def Certified.check (c : Certified) : Bool := c.proof.check c.facts.always c.claim

/-- **Soundness.** -/
theorem Certified.sound (c : Certified) (ok : c.check = true) (env : Env R V Ω) (facts : ∀ ω, c.facts.Holds env ω) :
    ∀ ω, c.claim.Holds env ω :=
  c.proof.holds ok fun _ => facts

end Proofcheck.Certificate
