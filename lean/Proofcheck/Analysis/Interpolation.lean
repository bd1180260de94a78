import Proofcheck.Analysis.Convex

/-!
# Convex functions on the whole space

What a proof file's `[functions]` table asserts, and the inequalities between two points that follow from it.

Main results: `SmoothConvex.upper` (the descent lemma) and `SmoothConvex.interpolation`.
-/

namespace Proofcheck
open Lean.Grind

variable {R V : Type} [RealField R] [InnerProductSpace R V]

/-- `f` is `γ`-strongly convex, and `g x` is a subgradient at `x`. -/
structure Convex (γ : R) (f : V → R) (g : V → V) : Prop where
  nonneg : 0 ≤ γ
  lower (x y : V) : f y + ⟪g y, x - y⟫ + γ / 2 * ‖x - y‖ ^ 2 ≤ f x

/-- And the gradient is `β`-Lipschitz. -/
structure SmoothConvex (γ β : R) (f : V → R) (g : V → V) : Prop extends Convex γ f g where
  ordered : γ ≤ β
  lipschitz (x y : V) : ‖g x - g y‖ ≤ β * ‖x - y‖

namespace SmoothConvex

variable {γ β : R} {f : V → R} {g : V → V}

/-- The bound holds with `k = β` by convexity, and stopping at the midpoint moves `k` halfway to `β / 2`. -/
theorem upper (h : SmoothConvex γ β f g) (x y : V) : f x ≤ f y + ⟪g y, x - y⟫ + β / 2 * ‖x - y‖ ^ 2 := by
  have slope (x y : V) : ⟪x - y, g x⟫ - ⟪x - y, g y⟫ ≤ β * ‖x - y‖ ^ 2 := by
    have := inner_sub_inner_le (x - y) (h.lipschitz x y); grind
  let Bound (k : R) : Prop := ∀ x y, f x ≤ f y + ⟪g y, x - y⟫ + k * ‖x - y‖ ^ 2
  have start : Bound β := fun x y => by
    have convex := h.lower y x
    have steep := slope x y
    have := mul_nonneg h.nonneg (sq_nonneg (a := ‖y - x‖))
    expand_inner at convex steep this ⊢; grind only
  have halve (k : R) (bound : Bound k) : Bound ((k + β / 2) / 2) := fun x y => by
    have first := bound (y + (1 / 2 : R) • (x - y)) y
    have second := bound x (y + (1 / 2 : R) • (x - y))
    have steep := slope (y + (1 / 2 : R) • (x - y)) y
    generalize g (y + (1 / 2 : R) • (x - y)) = middle at second steep
    expand_inner at first second steep ⊢; grind only
  refine le_of_forall_le_add_mul (sq_nonneg (a := ‖x - y‖)) fun δ hδ _ => ?_
  obtain ⟨k, bound, near⟩ := exists_near_of_halving start halve hδ
  have := bound x y
  have := mul_le_mul_of_nonneg_right near.2 (sq_nonneg (a := ‖x - y‖))
  grind only

/-- The interpolation inequality, with its denominator `β - γ` cleared. -/
theorem interpolation (h : SmoothConvex γ β f g) (x y : V) :
    ‖g x - g y - γ • (x - y)‖ ^ 2 ≤ 2 * (β - γ) * (f x - (f y + ⟪g y, x - y⟫ + γ / 2 * ‖x - y‖ ^ 2)) := by
  generalize he : g x - g y - γ • (x - y) = e
  generalize hgap : f x - (f y + ⟪g y, x - y⟫ + γ / 2 * ‖x - y‖ ^ 2) = gap
  -- Squeeze `f (x - t • e)` between the lower bound from `y` and the upper bound from `x`.
  have squeeze (t : R) : (t - (β - γ) / 2 * t ^ 2) * ‖e‖ ^ 2 ≤ gap := by
    have below := h.lower (x - t • e) y
    have above := h.upper (x - t • e) x
    have along : t * ⟪e, e⟫ = t * ⟪e, g x - g y - γ • (x - y)⟫ := by rw [he]
    clear he; subst hgap
    expand_inner at below above along ⊢; grind only
  generalize ‖e‖ ^ 2 = size at squeeze
  clear he hgap
  by_cases equal : β = γ
  · subst equal
    refine LinearOrder.le_of_not_lt fun _ => ?_
    have := squeeze ((gap + 1) / size)
    have : (gap + 1) / size * size = gap + 1 := Field.div_mul_cancel (by grind only)
    generalize (gap + 1) / size = t at *
    grind only
  · have pos : 0 < β - γ := by have := h.ordered; grind only
    have inverse : (β - γ) * (β - γ)⁻¹ = 1 := Field.mul_inv_cancel (by grind only)
    calc size
      _ = 2 * (β - γ) * (((β - γ)⁻¹ - (β - γ) / 2 * (β - γ)⁻¹ ^ 2) * size) := by grind only
      _ ≤ 2 * (β - γ) * gap := mul_le_mul_of_nonneg_left (squeeze _) (by grind only)

end SmoothConvex
end Proofcheck
