import Proofcheck.Analysis.InnerProduct

/-!
# Means, where every mean is taken to exist

A proof file may write `mean(...)` of anything. Every distribution with finite support has these properties: it is
built from `single` by `mix`.
-/

namespace Proofcheck

structure Sampling (R V Ω : Type) [OrderedField R] [InnerProductSpace R V] where
  mean : (Ω → R) → R
  vectorMean : (Ω → V) → V
  mean_const (c : R) : mean (fun _ => c) = c
  mean_add (f g : Ω → R) : mean (fun ω => f ω + g ω) = mean f + mean g
  mean_mul (c : R) (f : Ω → R) : mean (fun ω => c * f ω) = c * mean f
  mean_inner (v : V) (g : Ω → V) : mean (fun ω => ⟪v, g ω⟫) = ⟪v, vectorMean g⟫
  mean_pos {f : Ω → R} : (∀ ω, 0 < f ω) → 0 < mean f

namespace Sampling

variable {R V Ω : Type} [OrderedField R] [InnerProductSpace R V]

/-- Always the sample `ω`. -/
def single (ω : Ω) : Sampling R V Ω :=
  ⟨(· ω), (· ω), fun _ => rfl, fun _ _ => rfl, fun _ _ => rfl, fun _ _ => rfl, (· ω)⟩

/-- Draw from `S` with probability `w`, and otherwise from `T`. -/
def mix (w : R) (pos : 0 < w) (lt_one : w < 1) (S T : Sampling R V Ω) : Sampling R V Ω where
  mean f := w * S.mean f + (1 - w) * T.mean f
  vectorMean g := w • S.vectorMean g + (1 - w) • T.vectorMean g
  mean_const _ := by simp only [mean_const]; grind
  mean_add _ _ := by simp only [mean_add]; grind
  mean_mul _ _ := by simp only [mean_mul]; grind
  mean_inner _ _ := by simp only [mean_inner, inner_add_right, inner_smul_right]
  mean_pos h := by
    have := mul_pos pos (S.mean_pos h)
    have := mul_pos (show 0 < 1 - w by grind) (T.mean_pos h)
    grind

variable (S : Sampling R V Ω)

theorem mean_nonneg {f : Ω → R} (h : ∀ ω, 0 ≤ f ω) : 0 ≤ S.mean f := Std.not_lt.mp fun negative => by
  have := S.mean_pos (f := fun ω => f ω + -S.mean f) fun ω => by have := h ω; grind
  rw [mean_add, mean_const] at this
  grind

theorem mean_mul_inner (c : R) (v : V) (g : Ω → V) : S.mean (fun ω => c * ⟪v, g ω⟫) = c * ⟪v, S.vectorMean g⟫ := by
  rw [mean_mul, mean_inner]

include S in
theorem nonempty : Nonempty Ω := Classical.byContradiction fun empty => by
  have := S.mean_pos (f := fun _ => 0) fun ω => (empty ⟨ω⟩).elim
  rw [mean_const] at this
  grind

/-- Some sample, at which to read a claim that does not depend on it. -/
noncomputable def sample : Ω := Classical.choice S.nonempty

end Sampling
end Proofcheck
