import Proofcheck.Certificate.Term

/-!
# Conditions

The conditions in force during a refutation are one conjunction, and a path through it names one of them.
-/

namespace Proofcheck.Certificate

inductive Formula where
  | truth | falsity
  | lt (a b : Scalar) | le (a b : Scalar) | eq (a b : Scalar) | ne (a b : Scalar)
  | same (u v : Vector) | different (u v : Vector)
  | and (f g : Formula) | or (f g : Formula)
  /-- `c` and `f` hold, or `c` fails and `g` holds. -/
  | branch (c f g : Formula)
  /-- For every sample. -/
  | always (f : Formula)
  /-- The mean of `t` is `m`. -/
  | hasMean (t m : Scalar)

namespace Formula
noncomputable section

variable {R V Ω : Type} [OrderedField R] [InnerProductSpace R V] (env : Env R V Ω)

@[simp] def Holds (ω : Ω) : Formula → Prop
  | truth => True | falsity => False
  | lt a b => a.eval env ω < b.eval env ω | le a b => a.eval env ω ≤ b.eval env ω
  | eq a b => a.eval env ω = b.eval env ω | ne a b => a.eval env ω ≠ b.eval env ω
  | same u v => u.eval env ω = v.eval env ω | different u v => u.eval env ω ≠ v.eval env ω
  | and f g => f.Holds ω ∧ g.Holds ω | or f g => f.Holds ω ∨ g.Holds ω
  | branch c f g => c.Holds ω ∧ f.Holds ω ∨ ¬ c.Holds ω ∧ g.Holds ω
  | always f => ∀ ω', f.Holds ω'
  | hasMean t m => env.sampling.mean (t.eval env ·) = m.eval env ω

/-- What follows when the condition fails. -/
def opposite : Formula → Formula
  | truth => falsity
  | lt a b => le b a | le a b => lt b a | eq a b => ne a b | ne a b => eq a b
  | same u v => different u v | different u v => same u v
  | and f g => or f.opposite g.opposite | or f g => and f.opposite g.opposite
  | _ => truth

/-- The two cases that a condition splits into. -/
def alternatives : Formula → Formula × Formula
  | or f g => (f, g)
  | ne a b => (lt b a, lt a b)
  | branch c f g => (and c f, and c.opposite g)
  | f => (f, f)

/-- The conjunct at a path. Its binary digits, lowest first, say left (0) or right (1), and its leading 1 ends it. -/
def part : Formula → Nat → Formula
  | and f g, path => bif Nat.ble path 1 then and f g else
      bif Nat.beq (Nat.mod path 2) 0 then f.part (Nat.div path 2) else g.part (Nat.div path 2)
  | always f, path => f.part path
  | f, _ => f

def isFixed : Formula → Bool
  | truth | falsity | always _ => true
  | lt a b | le a b | eq a b | ne a b => a.isFixed && b.isFixed
  | same u v | different u v => u.isFixed && v.isFixed
  | and f g | or f g => f.isFixed && g.isFixed
  | branch c f g => c.isFixed && f.isFixed && g.isFixed
  | hasMean _ m => m.isFixed

/-- The conjuncts that carry over from one sample to all, each in its place. -/
def lasting : Formula → Formula
  | and f g => and f.lasting g.lasting
  | f => bif f.isFixed then f else truth

variable {env} {ω : Ω} {f : Formula}

theorem holds_opposite (h : ¬ f.Holds env ω) : f.opposite.Holds env ω := by
  induction f <;> simp only [opposite, Holds] at * <;> grind only

theorem Holds.alternatives (h : f.Holds env ω) : f.alternatives.1.Holds env ω ∨ f.alternatives.2.Holds env ω := by
  cases f with
  | or => exact h
  | ne => simp only [Formula.alternatives, Holds] at *; grind only
  | branch => exact h.imp id (.imp holds_opposite id)
  | _ => exact .inl h

theorem Holds.part (h : f.Holds env ω) (path : Nat) : (f.part path).Holds env ω := by
  induction f generalizing path with
  | and f g ihf ihg =>
    simp only [Formula.part, cond_eq_ite]
    repeat' split
    · exact h
    · exact ihf h.1 _
    · exact ihg h.2 _
  | always f ih => exact ih (h ω) path
  | _ => exact h

theorem holds_of_isFixed (fixed : f.isFixed = true) (ω' : Ω) : f.Holds env ω ↔ f.Holds env ω' := by
  have ⟨scalar, vector⟩ := eval_of_isFixed env ω ω'
  induction f <;> simp_all only [isFixed, Holds, Bool.and_eq_true]

theorem Holds.lasting (h : f.Holds env ω) (ω' : Ω) : f.lasting.Holds env ω' := by
  fun_induction Formula.lasting f with
  | case1 f g ihf ihg => exact ⟨ihf h.1, ihg h.2⟩
  | case2 f _ fixed => exact (holds_of_isFixed fixed ω').mp h
  | case3 => trivial

end
end Formula
end Proofcheck.Certificate
