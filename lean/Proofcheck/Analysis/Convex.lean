import Proofcheck.Analysis.InnerProduct

/-!
# Minimising a strongly convex function

A function `f` comes with a gradient `g`, tied to it by strong convexity as in the paper's (A2): `g x` is a subgradient.
Where `g` is also Lipschitz, it is the derivative of `f` along the set, so no other notion of derivative is needed.

Main results: `exists_minimiser`, `minimiser_unique` and `Minimises.inner_gradient_nonneg` (first-order optimality).
-/

namespace Proofcheck
open Lean.Grind

variable {R V : Type} [RealField R] [InnerProductSpace R V]

def IsConvex (S : Set V) : Prop :=
  ∀ x ∈ S, ∀ y ∈ S, ∀ t : R, 0 ≤ t → t ≤ 1 → x + t • (y - x) ∈ S

/-- `f` is `γ`-strongly convex on `S`, with gradient `g`. For `γ = 0` it is convex. -/
def StronglyConvexOn (S : Set V) (γ : R) (f : V → R) (g : V → V) : Prop :=
  ∀ x ∈ S, ∀ y ∈ S, f y + ⟪x - y, g y⟫ + γ / 2 * ‖x - y‖ ^ 2 ≤ f x

/-- `a` is a minimiser of `f` over `S`. -/
structure Minimises (f : V → R) (S : Set V) (a : V) : Prop where
  mem : a ∈ S
  le : ∀ x ∈ S, f a ≤ f x

variable {S : Set V} {γ β : R} {f : V → R} {g : V → V} {a b x y : V}

namespace StronglyConvexOn

/-- Strong convexity at `(x, y)` plus strong convexity at `(y, x)`. -/
theorem monotone (h : StronglyConvexOn S γ f g) (hx : x ∈ S) (hy : y ∈ S) :
    γ * ‖x - y‖ ^ 2 ≤ ⟪x - y, g x⟫ - ⟪x - y, g y⟫ := by
  have forward := h x hx y hy
  have backward := h y hy x hx
  rw [norm_sub_comm] at backward
  simp only [inner_sub_left] at *
  grind

/-- Two points whose values are near a lower bound `m` are near each other: look at their midpoint. -/
theorem dist_sq_le (h : StronglyConvexOn S γ f g) (convex : IsConvex S) {m : R} (lower : ∀ x ∈ S, m ≤ f x)
    (hx : x ∈ S) (hy : y ∈ S) : γ * ‖x - y‖ ^ 2 ≤ 4 * ((f x - m) + (f y - m)) := by
  have mid := convex x hx y hy (1 / 2) (by grind) (by grind)
  have to_x := h x hx _ mid
  have to_y := h y hy _ mid
  have := lower _ mid
  expand_inner at to_x to_y ⊢
  grind

/-- The tangent plane lies below `f`, so by Cauchy–Schwarz `f` falls at most at the rate `‖g y‖`. -/
theorem sub_le (h : StronglyConvexOn S γ f g) (hx : x ∈ S) (hy : y ∈ S) :
    f y - ‖x - y‖ * ‖g y‖ + γ / 2 * ‖x - y‖ ^ 2 ≤ f x := by
  have := h x hx y hy
  have := neg_norm_mul_norm_le_inner (x - y) (g y)
  grind

theorem bounded_below (h : StronglyConvexOn S γ f g) (hγ : 0 < γ) (hy : y ∈ S) : ∃ m, ∀ x ∈ S, m ≤ f x := by
  obtain ⟨r, hr⟩ : ∃ r : R, ‖g y‖ = r * γ := ⟨_, (Field.div_mul_cancel (by grind)).symm⟩
  refine ⟨f y - γ / 2 * r ^ 2, fun x hx => ?_⟩
  have below := h.sub_le hx hy
  have : 0 ≤ γ * (‖x - y‖ - r) ^ 2 := mul_nonneg (by grind) sq_nonneg
  rw [hr] at below
  grind

theorem minimiser_unique (h : StronglyConvexOn S γ f g) (hγ : 0 < γ) (convex : IsConvex S)
    (ha : Minimises f S a) (hb : Minimises f S b) : a = b := by
  have := h.dist_sq_le convex ha.le ha.mem hb.mem
  have := hb.le a ha.mem
  have : ‖a - b‖ ^ 2 ≤ 0 ^ 2 := le_of_mul_le_mul_left (by grind) hγ
  exact eq_of_dist_le_zero (le_of_sq_le_sq this (Std.le_refl 0))

/-- A sequence whose values come down to the infimum is Cauchy, and its limit is a minimiser. -/
theorem exists_minimiser (h : StronglyConvexOn S γ f g) (hγ : 0 < γ) (convex : IsConvex S) (complete : IsComplete S)
    (nonempty : ∃ x, x ∈ S) : ∃ a, Minimises f S a := by
  obtain ⟨m, lower, close⟩ := exists_infimum f (· ∈ S) nonempty (nonempty.elim fun _ => h.bounded_below hγ)
  obtain ⟨x, hx⟩ := Classical.axiomOfChoice fun n : Nat => close ((1 / 2) ^ n) (pow_pos (by grind) n)
  have descends (δ : R) (hδ : 0 < δ) : Eventually fun n => f (x n) - m ≤ δ :=
    (eventually_pow_mul_le (q := 1 / 2) (c := 1) (by grind) (by grind) (by grind) hδ).mono fun n small => by
      have := (hx n).2
      rw [Semiring.mul_one] at small
      generalize (1 / 2 : R) ^ n = gap at *
      grind
  have cauchy : IsCauchy x := fun δ hδ => by
    obtain ⟨N, near⟩ := descends (γ * (δ * δ) / 8) (by have := mul_pos hγ (mul_pos hδ hδ); grind)
    refine ⟨N, fun i j hi hj => le_of_sq_le_sq (le_of_mul_le_mul_left ?_ hγ) (by grind)⟩
    calc γ * ‖x i - x j‖ ^ 2
      _ ≤ 4 * ((f (x i) - m) + (f (x j) - m)) := h.dist_sq_le convex lower (hx i).1 (hx j).1
      _ ≤ γ * δ ^ 2 := by have := near i hi; have := near j hj; grind
  obtain ⟨a, ha, converges⟩ := complete x (fun n => (hx n).1) cauchy
  refine ⟨a, ha, fun y hy => Std.le_trans ?_ (lower y hy)⟩
  refine le_of_forall_le_add_mul (c := ‖g a‖ + 1) (by have := norm_nonneg (g a); grind) fun δ hδ _ => ?_
  obtain ⟨n, value_near, point_near⟩ := ((descends δ hδ).and (converges δ hδ)).exists
  have := h.sub_le (hx n).1 ha
  have : ‖x n - a‖ * ‖g a‖ ≤ δ * ‖g a‖ := mul_le_mul_of_nonneg_right point_near (norm_nonneg _)
  have : 0 ≤ γ * ‖x n - a‖ ^ 2 := mul_nonneg (by grind) sq_nonneg
  grind

end StronglyConvexOn

/-- **First-order optimality.** From a minimiser, `f` does not fall towards any other point of a convex set. -/
theorem Minimises.inner_gradient_nonneg (ha : Minimises f S a) (convex : IsConvex S) (h : StronglyConvexOn S γ f g)
    (hγ : 0 ≤ γ) (smooth : LipschitzOn S β g) (hβ : 0 ≤ β) (hb : b ∈ S) : 0 ≤ ⟪b - a, g a⟫ := by
  -- Walk a fraction `t` of the way from `a` to `b`, and let `t` tend to zero.
  refine le_of_forall_le_add_mul (c := β * ‖b - a‖ ^ 2) (mul_nonneg hβ sq_nonneg) fun t t_pos t_le => ?_
  have hx := convex a ha.mem b hb t (by grind) t_le
  generalize x_eq : a + t • (b - a) = x at hx
  have step : x - a = t • (b - a) := x_eq ▸ eq_of_inner_eq fun _ => by expand_inner; grind
  have uphill : 0 ≤ t * ⟪b - a, g x⟫ := by
    have := h a ha.mem x hx
    have := ha.le x hx
    have : 0 ≤ γ * ‖a - x‖ ^ 2 := mul_nonneg hγ sq_nonneg
    rw [← inner_smul_left, ← step]
    simp only [inner_sub_left] at *
    grind
  have near : ⟪b - a, g x⟫ - ⟪b - a, g a⟫ ≤ ‖b - a‖ * (β * ‖x - a‖) := inner_sub_inner_le _ (smooth x hx a ha.mem)
  rw [step, norm_smul _ (by grind)] at near
  calc 0 ≤ ⟪b - a, g x⟫ := le_of_mul_le_mul_left (by grind) t_pos
    _ ≤ ⟪b - a, g a⟫ + β * ‖b - a‖ ^ 2 * t := by grind

end Proofcheck
