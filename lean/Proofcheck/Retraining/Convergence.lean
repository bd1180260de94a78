import Proofcheck.Analysis.Banach
import Proofcheck.Retraining.Contraction

/-!
# Theorem 3.5

The mean loss has exactly one minimiser, so retraining is a map `G`. Its fixed points are the stable models, and its
orbits are the runs. When `ε β < γ` it is a contraction, and Banach's theorem applies on `Θ`.

Main results: `Hypotheses.retrainingIsLipschitz` and `Hypotheses.convergesLinearly`.
-/

namespace Proofcheck.Problem

variable {R V Z : Type} [RealField R] [InnerProductSpace R V] [MetricSpace R Z]
variable {P : Problem R V Z} {γ β βθ βz ε : R}

omit [InnerProductSpace R V] [MetricSpace R Z] in
/-- Where retraining has the one outcome `G θ`, the runs are the orbits of `G`. -/
theorem IsRun.eq_orbit {G : V → V} {θ : Nat → V} (run : P.IsRun θ) (only : ∀ θ ∈ P.Θ, ∀ a, P.RetrainsTo θ a → a = G θ) :
    θ = orbit G (θ 0) := by
  have mem : ∀ t, θ t ∈ P.Θ := fun | 0 => run.start | t + 1 => (run.step t).mem
  funext t
  induction t with
  | zero => rfl
  | succ t ih => rw [orbit, ← ih]; exact only _ (mem t) _ (run.step t)

/-- The hypotheses as printed are a special case. -/
theorem Hypotheses.of_printed (well_posed : P.WellPosed) (hγ : 0 < γ) (hβ : 0 ≤ β) (hε : 0 ≤ ε)
    (convex : P.StronglyConvex γ) (smooth : P.JointlySmooth β) (sensitive : P.Sensitive ε) : P.Hypotheses γ β β ε :=
  ⟨well_posed, hγ, hβ, hβ, hε, convex.inMean well_posed, smooth.1, smooth.2, sensitive⟩

/-- The map `G` exists; nothing about it is assumed. -/
theorem Hypotheses.exists_retraining_map (h : P.Hypotheses γ βθ βz ε) (complete : CompleteSpace V) :
    ∃ G : V → V, ∀ θ ∈ P.Θ, ∀ a, P.RetrainsTo θ a ↔ a = G θ := by
  have ⟨nonempty, closed, convex, _, _⟩ := h.well_posed
  refine ⟨fun θ => @Classical.epsilon V ⟨0⟩ (P.RetrainsTo θ), fun θ hθ a => ?_⟩
  have strongly_convex := h.strongly_convex θ hθ
  have chosen := Classical.epsilon_spec (p := P.RetrainsTo θ)
    (strongly_convex.exists_minimiser h.γ_pos convex (closed.isComplete complete) nonempty)
  exact ⟨fun ha => strongly_convex.minimiser_unique h.γ_pos convex ha chosen, fun ha => ha ▸ chosen⟩

/-- **Theorem 3.5 (a).** -/
theorem Hypotheses.retrainingIsLipschitz (h : P.Hypotheses γ βθ βz ε) (complete : CompleteSpace V) :
    P.RetrainingIsLipschitz (ε * βz / γ) := by
  obtain ⟨G, hG⟩ := h.exists_retraining_map complete
  exact ⟨G, hG, fun θ hθ θ' hθ' => retraining_lipschitz h hθ hθ' ((hG θ hθ _).mpr rfl) ((hG θ' hθ' _).mpr rfl)⟩

/-- **Theorem 3.5 (b).** -/
theorem Hypotheses.convergesLinearly (h : P.Hypotheses γ βθ βz ε) (complete : CompleteSpace V) (small : ε * βz < γ) :
    ∃ s, P.ConvergesLinearly s (ε * βz / γ) := by
  obtain ⟨G, hG, lipschitz⟩ := h.retrainingIsLipschitz complete
  have contraction : IsContraction P.Θ (ε * βz / γ) G :=
    ⟨h.rate_nonneg, div_lt_one small h.γ_pos, fun θ hθ => ((hG θ hθ _).mpr rfl).mem, lipschitz⟩
  obtain ⟨s, hs, fixed⟩ :=
    contraction.exists_fixed_point (h.well_posed.closed.isComplete complete) h.well_posed.nonempty
  have eq_orbit {θ : Nat → V} (run : P.IsRun θ) := run.eq_orbit fun θ hθ a => (hG θ hθ a).mp
  have bound (θ : Nat → V) (run : P.IsRun θ) (t : Nat) : ‖θ t - s‖ ≤ (ε * βz / γ) ^ t * ‖θ 0 - s‖ :=
    calc ‖θ t - s‖
      _ = dist (orbit G (θ 0) t) s := by rw [← eq_orbit run]; rfl
      _ ≤ (ε * βz / γ) ^ t * ‖θ 0 - s‖ := contraction.dist_orbit_le hs fixed run.start t
  refine ⟨s, fun θ => ⟨fun stable => ?_, fun same => ?_⟩, bound, fun θ run => ?_, fun θ run δ hδ t enough => ?_⟩
  · exact contraction.fixed_point_unique stable.mem hs ((hG θ stable.mem θ).mp stable).symm fixed
  · exact same ▸ (hG s hs s).mpr fixed.symm
  · exact eq_orbit run ▸ contraction.orbit_convergesTo hs fixed run.start
  · exact Std.le_trans (bound θ run t)
      (pow_mul_le_of_log_le contraction.nonneg contraction.lt_one (norm_nonneg _) hδ enough)

end Proofcheck.Problem
