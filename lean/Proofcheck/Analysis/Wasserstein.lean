import Proofcheck.Analysis.Distribution

/-!
# The Wasserstein distance

`W₁(P, Q)` is the infimum, over the couplings of `P` and `Q`, of the mean distance between the two coordinates.

Main result: `WassersteinLE.mean_sub_mean_le`, the easy half of Kantorovich–Rubinstein duality.
-/

namespace Proofcheck
open Distribution

variable {R Z : Type} [OrderedField R] [MetricSpace R Z]

/-- `π` is a distribution of pairs whose first coordinate follows `P` and whose second follows `Q`. -/
structure IsCoupling (π : Distribution R (Z × Z)) (P Q : Distribution R Z) : Prop where
  support : ∀ pair ∈ π.support, pair.1 ∈ P.support ∧ pair.2 ∈ Q.support
  first {f : Z → R} {m : R} : P.HasMean f m → π.HasMean (fun pair => f pair.1) m
  second {f : Z → R} {m : R} : Q.HasMean f m → π.HasMean (fun pair => f pair.2) m

/-- `W₁(P, Q) ≤ r`. The infimum need not be attained, so some coupling costs at most `r + δ`, for each `δ > 0`. -/
def WassersteinLE (P Q : Distribution R Z) (r : R) : Prop :=
  ∀ δ : R, 0 < δ → ∃ π cost, IsCoupling π P Q ∧ π.HasMean (fun pair => dist pair.1 pair.2) cost ∧ cost ≤ r + δ

/-- **Kantorovich–Rubinstein, the easy half.** The means of an `L`-Lipschitz function differ by at most `L · W₁`. -/
theorem WassersteinLE.mean_sub_mean_le {P Q : Distribution R Z} {f : Z → R} {r L a b : R} (close : WassersteinLE P Q r)
    (under_P : P.HasMean f a) (under_Q : Q.HasMean f b) (hL : 0 ≤ L)
    (lipschitz : ∀ x ∈ P.support, ∀ y ∈ Q.support, f y - f x ≤ L * dist x y) : b - a ≤ L * r := by
  refine le_of_forall_le_add_mul hL fun δ hδ _ => ?_
  obtain ⟨π, cost, coupling, has_cost, cheap⟩ := close δ hδ
  have averaged : b ≤ a + L * cost :=
    (coupling.second under_Q).le ((coupling.first under_P).add (has_cost.mul L)) fun pair mem => by
      have := lipschitz _ (coupling.support pair mem).1 _ (coupling.support pair mem).2
      grind
  calc b - a
    _ ≤ L * cost := by grind
    _ ≤ L * (r + δ) := mul_le_mul_of_nonneg_left cheap hL
    _ = L * r + L * δ := by grind

end Proofcheck
