import Proofcheck.Examples.HingeLoss
import Proofcheck.Examples.LinearLoss
import Proofcheck.Examples.NoisyMean
import Proofcheck.Examples.SquaredLoss
import Proofcheck.Reals.Complete

/-!
# The headline results

To audit the development, read this file and the definitions that it mentions: `Retraining/Problem.lean`, and the head
of each file in `Analysis/`. Lean checks the rest. Result numbers are those of Perdomo, Zrnic, Mendler-Dünner and Hardt,
*Performative Prediction* (ICML 2020).

`R` is the real numbers, `V` holds the models and `Z` the data.
-/

namespace Proofcheck
open Problem

variable {R V Z : Type} [RealField R] [InnerProductSpace R V] [MetricSpace R Z]

/-- **Banach's fixed-point theorem**, on a complete subset of a metric space. -/
theorem banach_fixed_point {S : Set Z} {q : R} {G : Z → Z}
    (nonempty : ∃ x, x ∈ S) (complete : IsComplete S) (contraction : IsContraction S q G) :
    ∃ p ∈ S, G p = p ∧ (∀ x ∈ S, G x = x → x = p) ∧
      ∀ x ∈ S, (∀ t : Nat, dist (orbit G x t) p ≤ q ^ t * dist x p) ∧ ConvergesTo (orbit G x) p :=
  have ⟨p, hp, fixed⟩ := contraction.exists_fixed_point complete nonempty
  ⟨p, hp, fixed, fun _ hx x_fixed => contraction.fixed_point_unique hx hp x_fixed fixed,
    fun _ hx => ⟨contraction.dist_orbit_le hp fixed hx, contraction.orbit_convergesTo hp fixed hx⟩⟩

/-- **Theorem 3.5, sharpened.** Only the constant in the data sets the rate, and only the mean loss need be convex. -/
theorem theorem_3_5_sharp (P : Problem R V Z) {γ βθ βz ε : R} (complete : CompleteSpace V)
    (h : P.Hypotheses γ βθ βz ε) :
    P.RetrainingIsLipschitz (ε * βz / γ) ∧ (ε * βz < γ → ∃ s, P.ConvergesLinearly s (ε * βz / γ)) :=
  ⟨h.retrainingIsLipschitz complete, h.convergesLinearly complete⟩

/-- **Theorem 3.5**, as printed. -/
theorem theorem_3_5 (P : Problem R V Z) {γ β ε : R} (complete : CompleteSpace V) (well_posed : P.WellPosed)
    (hγ : 0 < γ) (hβ : 0 ≤ β) (hε : 0 ≤ ε)
    (convex : P.StronglyConvex γ) (smooth : P.JointlySmooth β) (sensitive : P.Sensitive ε) :
    P.RetrainingIsLipschitz (ε * β / γ) ∧ (ε * β < γ → ∃ s, P.ConvergesLinearly s (ε * β / γ)) :=
  theorem_3_5_sharp P complete (.of_printed well_posed hγ hβ hε convex smooth sensitive)

/-- The `log` that counts the rounds is the natural logarithm: no other function has these two properties. -/
theorem log_is_natural {x y : R} (hx : 0 < x) (hy : 0 < y) : log (x * y) = log x + log y ∧ log x ≤ x - 1 :=
  ⟨log_mul hx hy, log_le_sub_one hx⟩

/-- `ℝⁿ` is a complete inner product space, by induction on `n`. -/
theorem euclidean_spaces_are_complete : CompleteSpace R ∧ (CompleteSpace V → CompleteSpace (V × R)) :=
  ⟨line_complete, (product_complete · line_complete)⟩

/-- **The hypotheses can be met**, on reals built from the rationals, by data of variance 1. -/
theorem hypotheses_can_be_met :
    ∃ P : Problem Reals.Real Reals.Real Reals.Real, P.Hypotheses 2 2 2 (1 / 2) ∧
      (∀ θ, (P.D θ).mean (fun y => (y - (1 + 1 / 2 * θ)) ^ 2) = 1) ∧ P.ConvergesLinearly 2 (1 / 2) :=
  NoisyMean.exists_instance

/-- **Proposition 3.6 (a).** Convex and smooth is not enough, for any `ε > 0`. -/
theorem strong_convexity_is_needed {β ε : R} (hβ : 0 < β) (hε : 0 < ε) :
    let P := LinearLoss.problem β ε
    P.WellPosed ∧ P.StronglyConvex 0 ∧ P.JointlySmooth β ∧ P.Sensitive ε ∧ (∀ γ, 0 < γ → ¬ P.StronglyConvex γ) ∧
      ∀ θ₀, -1 ≤ θ₀ ∧ θ₀ ≤ 1 → θ₀ ≠ 0 → P.FailsToConvergeFrom θ₀ :=
  open LinearLoss in
  ⟨wellPosed, convex, jointlySmooth (by grind), sensitive (by grind), fun _ => not_stronglyConvex,
    fun _ => failsToConverge hβ hε⟩

/-- **Proposition 3.6 (b).** Strongly convex is not enough, for any `ε > 0`. -/
theorem smoothness_is_needed {γ ε C : R} (hγ : 0 < γ) (hε : 0 < ε) (hC : γ * max 2 ((1 + 2 * ε) / (4 * ε ^ 2)) ≤ C) :
    let P := HingeLoss.problem γ ε C
    P.WellPosed ∧ P.StronglyConvex γ ∧ P.Sensitive ε ∧ (∀ β, ¬ P.JointlySmooth β) ∧ P.FailsToConvergeFrom 2 :=
  open HingeLoss in
  have pos := pos_of_large hγ hC
  ⟨wellPosed, stronglyConvex (Std.le_of_lt pos), sensitive (Std.le_of_lt hε),
    fun β smooth => not_smooth (Std.le_of_lt hγ) hε pos β smooth.1, failsToConverge hγ hε hC⟩

/-- **Proposition 3.6 (c).** Under all the hypotheses, no rate under `ε β / γ` holds, and `ε β ≥ γ` can diverge. -/
theorem rate_and_threshold_are_sharp {γ β ε : R} (hγ : 0 < γ) (hβ : γ ≤ β) (hε : 0 ≤ ε) :
    let P := SquaredLoss.problem γ β ε
    P.WellPosed ∧ P.StronglyConvex γ ∧ P.JointlySmooth β ∧ P.Sensitive ε ∧
      (∀ q, P.RetrainingIsLipschitz q → ε * β / γ ≤ q) ∧
      ¬ P.IsStable 0 ∧ (γ ≤ ε * β → ∀ θ₀, ¬ P.IsStable θ₀ → P.FailsToConvergeFrom θ₀) :=
  open SquaredLoss in
  ⟨wellPosed, stronglyConvex hγ, jointlySmooth hγ hβ, sensitive hε, fun _ => le_of_retrainingIsLipschitz hγ hβ hε,
    zero_not_stable hγ hβ, fun large _ => failsToConverge hγ hβ hε large⟩

end Proofcheck
