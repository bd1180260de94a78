import Proofcheck.Analysis.Euclidean
import Proofcheck.Retraining.Convergence

/-!
# Problems on the line

What the examples share: point masses and fair coins, bounds on `W₁` between them, and runs that follow a known map.
-/

namespace Proofcheck
open Lean.Grind

variable {R Z V : Type} [RealField R]

/-- Always `a`. -/
def pointMass (a : Z) : Distribution R Z where
  support z := z = a
  Integrable _ := True
  mean f := f a
  integrable_const _ := trivial
  integrable_add _ _ := trivial
  integrable_mul _ _ _ := trivial
  mean_const _ := rfl
  mean_add _ _ := rfl
  mean_mul _ _ _ := rfl
  mean_mono _ _ h := h a rfl

/-- `a` or `b`, each with probability one half. -/
def fairCoin (a b : Z) : Distribution R Z where
  support z := z = a ∨ z = b
  Integrable _ := True
  mean f := (f a + f b) / 2
  integrable_const _ := trivial
  integrable_add _ _ := trivial
  integrable_mul _ _ _ := trivial
  mean_const _ := by grind
  mean_add _ _ := by grind
  mean_mul _ _ _ := by grind
  mean_mono _ _ h := by have := h a (.inl rfl); have := h b (.inr rfl); grind

theorem pointMass_wassersteinLE [MetricSpace R Z] {a b : Z} {r : R} (h : dist a b ≤ r) :
    WassersteinLE (pointMass a) (pointMass b) r := fun _ _ =>
  ⟨pointMass (a, b), dist a b, ⟨by rintro _ rfl; exact ⟨rfl, rfl⟩, id, id⟩, ⟨trivial, rfl⟩, by grind⟩

/-- Toss the same coin for both. -/
theorem fairCoin_wassersteinLE [MetricSpace R Z] {a b a' b' : Z} {r : R} (ha : dist a a' ≤ r) (hb : dist b b' ≤ r) :
    WassersteinLE (fairCoin a b) (fairCoin a' b') r := fun _ _ =>
  ⟨fairCoin (a, a') (b, b'), (dist a a' + dist b b') / 2,
    ⟨by rintro _ (rfl | rfl); exact ⟨.inl rfl, .inl rfl⟩; exact ⟨.inr rfl, .inr rfl⟩, id, id⟩, ⟨trivial, rfl⟩, by grind⟩

/-- A difference that is `± L` times another is within `L` times its size. -/
theorem line_dist_le {a b x y L : R} (hL : 0 ≤ L) (h : a - b = L * (x - y) ∨ b - a = L * (x - y)) :
    dist a b ≤ L * dist x y := by
  rw [line_dist, line_dist, ← abs_mul_of_nonneg hL]
  grind

theorem isClosed_univ [MetricSpace R Z] : IsClosed (Set.univ : Set Z) := fun _ _ _ _ => trivial

namespace Problem

/-- On the line, a problem is well posed when every function of its data is integrable. -/
theorem WellPosed.on_line {P : Problem R R Z} (nonempty : ∃ θ, θ ∈ P.Θ) (closed : IsClosed P.Θ) (convex : IsConvex P.Θ)
    (integrable : ∀ θ f, (P.D θ).Integrable f) : P.WellPosed :=
  ⟨nonempty, closed, convex, fun θ _ _ _ => integrable θ _, fun θ _ φ _ =>
    ⟨(P.D θ).mean (P.grad · φ), fun v => (Distribution.hasMean (integrable θ _)).mul v⟩⟩

/-- Where retraining is forced along a sequence whose steps stay at least `d > 0` long, it fails to converge. -/
theorem failsToConvergeFrom [InnerProductSpace R V] {P : Problem R V Z} {x : Nat → V} {d : R} (start : x 0 ∈ P.Θ)
    (forced : ∀ t a, P.RetrainsTo (x t) a ↔ a = x (t + 1)) (hd : 0 < d) (apart : ∀ t, d ≤ dist (x t) (x (t + 1))) :
    P.FailsToConvergeFrom (x 0) := by
  refine ⟨⟨x, ⟨start, fun t => (forced t _).mpr rfl⟩, rfl⟩, fun θ run same_start => ?_⟩
  have : θ = x := funext fun t => by
    induction t with
    | zero => exact same_start
    | succ t ih => exact (forced t _).mp (ih ▸ run.step t)
  exact this ▸ not_convergesTo_of_le_dist hd apart

/-- A point from which `f` grows in every direction is the only minimiser. -/
theorem minimises_iff_of_strict {f : V → R} {S : Set V} {m : V} (hm : m ∈ S) (strict : ∀ x ∈ S, x ≠ m → f m < f x)
    (a : V) : Minimises f S a ↔ a = m where
  mp ha := Classical.byContradiction fun other => by have := strict a ha.mem other; have := ha.le m hm; grind
  mpr same := same ▸ ⟨hm, fun x hx => by have := strict x hx; by_cases x = m <;> grind⟩

end Problem

theorem sq_sub_pos {x m : R} (h : x ≠ m) : 0 < (x - m) ^ 2 := OrderedRing.sq_pos (by grind)

end Proofcheck
