import Proofcheck.Examples.Basic

/-!
# Proposition 3.6 (a): strong convexity is needed

The loss `β y θ` on `[-1, 1]`, with `y = ε θ`, is convex and `β`-jointly smooth, and the data are `ε`-sensitive.
However small `ε > 0` is, retraining gives `-sign θ`: every start but 0 alternates between 1 and -1.
-/

namespace Proofcheck.LinearLoss
open Lean.Grind Problem

variable {R : Type} [RealField R] {β ε θ : R}

def problem (β ε : R) : Problem R R R where
  Θ θ := -1 ≤ θ ∧ θ ≤ 1
  D θ := pointMass (ε * θ)
  loss y θ := β * y * θ
  grad y _ := β * y

theorem mem_iff : θ ∈ (problem β ε).Θ ↔ -1 ≤ θ ∧ θ ≤ 1 := .rfl

theorem wellPosed : (problem β ε).WellPosed := by
  refine .on_line ⟨0, by rw [mem_iff]; grind⟩ (fun x limit mem converges => ?_) (fun x hx y hy t ht ht' => ?_)
    fun _ _ => trivial
  · have : |limit| ≤ 1 := le_of_forall_le_add_mul (c := 1) (by grind) fun δ hδ _ => by
      obtain ⟨n, near⟩ := (converges δ hδ).exists
      have := mem_iff.mp (mem n)
      rw [line_dist] at near
      grind
    rw [mem_iff]; grind
  · rw [mem_iff] at *
    have rest : 0 ≤ 1 - t := by grind
    have := mul_le_mul_of_nonneg_left hx.1 rest; have := mul_le_mul_of_nonneg_left hx.2 rest
    have := mul_le_mul_of_nonneg_left hy.1 ht; have := mul_le_mul_of_nonneg_left hy.2 ht
    rw [line_smul]; grind

theorem convex : (problem β ε).StronglyConvex 0 := fun y _ θ _ φ _ => by
  simp only [problem, line_inner, line_norm_sq]; grind

theorem not_stronglyConvex {γ : R} (hγ : 0 < γ) : ¬ (problem β ε).StronglyConvex γ := fun strong => by
  have zero : 0 ∈ (problem β ε).Θ := by rw [mem_iff]; grind
  have := strong _ ⟨0, zero, rfl⟩ 1 (by rw [mem_iff]; grind) 0 zero
  simp only [problem, line_inner, line_norm_sq] at this
  grind

theorem jointlySmooth (hβ : 0 ≤ β) : (problem β ε).JointlySmooth β :=
  ⟨fun y _ θ _ φ _ => (dist_self (β * y)).symm ▸ mul_nonneg hβ (dist_nonneg θ φ),
    fun _ _ _ _ _ _ => line_dist_le hβ (.inl (by simp only [problem]; grind))⟩

theorem sensitive (hε : 0 ≤ ε) : (problem β ε).Sensitive ε := fun _ _ _ _ =>
  pointMass_wassersteinLE (line_dist_le hε (by grind))

open Classical in
/-- `-sign θ`, away from zero. -/
noncomputable def flip (θ : R) : R := if 0 < θ then -1 else 1

theorem retrainsTo_iff (hβ : 0 < β) (hε : 0 < ε) (hθ : θ ≠ 0) (a : R) : (problem β ε).RetrainsTo θ a ↔ a = flip θ := by
  refine minimises_iff_of_strict (by rw [mem_iff, flip]; grind) (fun φ hφ other => ?_) a
  rw [mem_iff] at hφ
  have : 0 < θ * (φ - flip θ) := by
    rw [OrderedRing.mul_pos_iff]; unfold flip at *; grind
  have := mul_pos (mul_pos hβ hε) this
  show β * (ε * θ) * flip θ < β * (ε * θ) * φ
  grind only

/-- At 0 every model ties, so 0 is stable. Nothing else is. -/
theorem isStable_iff (hβ : 0 < β) (hε : 0 < ε) : (problem β ε).IsStable θ ↔ θ = 0 where
  mp stable := Classical.byContradiction fun hθ => by
    have := (retrainsTo_iff hβ hε hθ θ).mp stable
    unfold flip at this; grind
  mpr zero := zero ▸ ⟨by rw [mem_iff]; grind, fun φ _ => by simp only [risk, problem, pointMass]; grind⟩

theorem failsToConverge (hβ : 0 < β) (hε : 0 < ε) (start : θ ∈ (problem β ε).Θ) (hθ : θ ≠ 0) :
    (problem β ε).FailsToConvergeFrom θ := by
  have nonzero : ∀ t, orbit flip θ t ≠ 0 := fun | 0 => hθ | t + 1 => by rw [orbit, flip]; grind
  exact failsToConvergeFrom (x := orbit flip θ) (d := 1) start (fun t => retrainsTo_iff hβ hε (nonzero t)) (by grind)
    fun t => by rw [line_dist, orbit, flip]; grind

end Proofcheck.LinearLoss
