import Proofcheck.Retraining.Problem

/-!
# Retraining is Lipschitz

Write `f` and `f'` for the mean loss under `D θ` and `D θ'`, `a` and `b` for their minimisers, and `Δ = a - b`.

1. `strong_convexity_step`: `⟪Δ, ∇f b⟫ ≤ -γ ‖Δ‖²`.
2. `shift_step`: `⟪Δ, ∇f' b⟫ - ε β ‖Δ‖ ‖θ - θ'‖ ≤ ⟪Δ, ∇f b⟫`.
3. `optimality_step`: `0 ≤ ⟪Δ, ∇f' b⟫`.

Together they give `retraining_lipschitz`: `‖Δ‖ ≤ ε β / γ * ‖θ - θ'‖`, where `β` is the constant in the data.
-/

namespace Proofcheck.Problem
open Lean.Grind Distribution

variable {R V Z : Type} [RealField R] [InnerProductSpace R V] [MetricSpace R Z]
variable {P : Problem R V Z} {γ βθ βz ε : R} {θ θ' a b : V}

/-! ## From the loss to its mean -/

omit [MetricSpace R Z] in
theorem WellPosed.hasVectorMean (h : P.WellPosed) (hθ : θ ∈ P.Θ) (ha : a ∈ P.Θ) :
    (P.D θ).HasVectorMean (P.grad · a) (P.riskGrad θ a) :=
  Distribution.hasVectorMean (h.grad_has_mean θ hθ a ha)

omit [MetricSpace R Z] in
/-- Averaging keeps strong convexity. -/
theorem StronglyConvex.inMean (convex : P.StronglyConvex γ) (h : P.WellPosed) : P.StronglyConvexInMean γ := by
  intro θ hθ x hx y hy
  have loss_at {φ : V} (hφ : φ ∈ P.Θ) := hasMean (h.loss_has_mean θ hθ φ hφ)
  exact (((loss_at hy).add (h.hasVectorMean hθ hy (x - y))).add (.const _)).le (loss_at hx)
    fun z hz => convex z ⟨θ, hθ, hz⟩ x hx y hy

/-- Averaging keeps smoothness. -/
theorem Hypotheses.riskGrad_lipschitz (h : P.Hypotheses γ βθ βz ε) (hθ : θ ∈ P.Θ) :
    LipschitzOn P.Θ βθ (P.riskGrad θ) := fun x hx y hy =>
  (h.well_posed.hasVectorMean hθ hx).norm_sub_le (h.well_posed.hasVectorMean hθ hy)
    (mul_nonneg h.βθ_nonneg (dist_nonneg x y)) fun z hz => h.smooth_in_model z ⟨θ, hθ, hz⟩ x hx y hy

/-! ## The three steps -/

/-- **Step 3.** `b` minimises `f'` over a convex set. -/
theorem optimality_step (h : P.Hypotheses γ βθ βz ε) (hθ' : θ' ∈ P.Θ) (ha : a ∈ P.Θ) (hb : P.RetrainsTo θ' b) :
    0 ≤ ⟪a - b, P.riskGrad θ' b⟫ :=
  hb.inner_gradient_nonneg h.well_posed.convex (h.strongly_convex θ' hθ') (Preorder.le_of_lt h.γ_pos)
    (h.riskGrad_lipschitz hθ') h.βθ_nonneg ha

/-- **Step 1.** Strong convexity of `f` at `(a, b)` and at `(b, a)`, and `a` minimises `f`. -/
theorem strong_convexity_step (h : P.Hypotheses γ βθ βz ε) (hθ : θ ∈ P.Θ) (ha : P.RetrainsTo θ a) (hb : b ∈ P.Θ) :
    ⟪a - b, P.riskGrad θ b⟫ ≤ -γ * ‖a - b‖ ^ 2 :=
  calc ⟪a - b, P.riskGrad θ b⟫
    _ ≤ ⟪a - b, P.riskGrad θ a⟫ - γ * ‖a - b‖ ^ 2 := by have := (h.strongly_convex θ hθ).monotone ha.mem hb; grind
    _ = -⟪b - a, P.riskGrad θ a⟫ - γ * ‖a - b‖ ^ 2 := by simp only [inner_sub_left]; grind
    _ ≤ -γ * ‖a - b‖ ^ 2 := by have := optimality_step h hθ hb ha; grind

/-- **Step 2.** `z ↦ ⟪Δ, ∇ℓ(z; b)⟫` is `β ‖Δ‖`-Lipschitz, so its mean moves little when the distribution does. -/
theorem shift_step (h : P.Hypotheses γ βθ βz ε) (hθ : θ ∈ P.Θ) (hθ' : θ' ∈ P.Θ) (hb : b ∈ P.Θ) (Δ : V) :
    ⟪Δ, P.riskGrad θ' b⟫ - ε * βz * ‖Δ‖ * ‖θ - θ'‖ ≤ ⟪Δ, P.riskGrad θ b⟫ := by
  have lipschitz : ∀ z ∈ (P.D θ).support, ∀ z' ∈ (P.D θ').support,
      ⟪Δ, P.grad z' b⟫ - ⟪Δ, P.grad z b⟫ ≤ βz * ‖Δ‖ * dist z z' := fun z hz z' hz' =>
    calc ⟪Δ, P.grad z' b⟫ - ⟪Δ, P.grad z b⟫
      _ ≤ ‖Δ‖ * (βz * dist z' z) := inner_sub_inner_le Δ (h.smooth_in_data b hb z' ⟨θ', hθ', hz'⟩ z ⟨θ, hθ, hz⟩)
      _ = βz * ‖Δ‖ * dist z z' := by rw [dist_comm]; grind
  have : ⟪Δ, P.riskGrad θ' b⟫ - ⟪Δ, P.riskGrad θ b⟫ ≤ βz * ‖Δ‖ * (ε * ‖θ - θ'‖) :=
    (h.sensitive θ hθ θ' hθ').mean_sub_mean_le (h.well_posed.hasVectorMean hθ hb Δ)
      (h.well_posed.hasVectorMean hθ' hb Δ) (mul_nonneg h.βz_nonneg (norm_nonneg Δ)) lipschitz
  grind

/-! ## The contraction -/

theorem Hypotheses.rate_nonneg (h : P.Hypotheses γ βθ βz ε) : 0 ≤ ε * βz / γ :=
  div_nonneg (mul_nonneg h.ε_nonneg h.βz_nonneg) (Preorder.le_of_lt h.γ_pos)

theorem retraining_lipschitz (h : P.Hypotheses γ βθ βz ε) (hθ : θ ∈ P.Θ) (hθ' : θ' ∈ P.Θ)
    (ha : P.RetrainsTo θ a) (hb : P.RetrainsTo θ' b) : ‖a - b‖ ≤ ε * βz / γ * ‖θ - θ'‖ := by
  have γ_pos := h.γ_pos
  have :=
    calc γ * ‖a - b‖ ^ 2
      _ ≤ -⟪a - b, P.riskGrad θ b⟫ := by have := strong_convexity_step h hθ ha hb.mem; grind
      _ ≤ ε * βz * ‖a - b‖ * ‖θ - θ'‖ - ⟪a - b, P.riskGrad θ' b⟫ := by have := shift_step h hθ hθ' hb.mem (a - b); grind
      _ ≤ ε * βz * ‖a - b‖ * ‖θ - θ'‖ := by have := optimality_step h hθ' ha.mem hb; grind
      _ = γ * (ε * βz / γ * ‖θ - θ'‖ * ‖a - b‖) := by grind
  exact le_of_sq_le_mul (le_of_mul_le_mul_left this γ_pos) (mul_nonneg h.rate_nonneg (norm_nonneg _))

end Proofcheck.Problem
