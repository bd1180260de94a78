import Proofcheck.Analysis.Convex
import Proofcheck.Analysis.Logarithm
import Proofcheck.Analysis.Wasserstein

/-!
# Performative prediction

The setting of Perdomo, Zrnic, Mendler-Dünner and Hardt, *Performative Prediction* (ICML 2020), and the hypotheses of
its Theorem 3.5. Models lie in an inner product space `V` and data in a metric space `Z`. Every hypothesis ranges over
the models in `Θ` and the data that they can cause, and no further.
-/

namespace Proofcheck

/-- Deploying the model `θ ∈ Θ` makes the data follow `D θ`. The model `φ` then loses `loss z φ` on the point `z`. -/
structure Problem (R V Z : Type) [OrderedField R] where
  Θ : Set V
  D : V → Distribution R Z
  loss : Z → V → R
  /-- The gradient of the loss in the model. -/
  grad : Z → V → V

namespace Problem

variable {R V Z : Type} [RealField R] [InnerProductSpace R V] [MetricSpace R Z] (P : Problem R V Z)

/-- The union of the supports of the distributions `D θ`. -/
def data : Set Z := fun z => ∃ θ ∈ P.Θ, z ∈ (P.D θ).support

/-- The mean loss of `φ` on the data that `θ` causes. The paper's `f` is `risk θ`. -/
def risk (θ φ : V) : R := (P.D θ).mean fun z => P.loss z φ

/-- The mean gradient at `φ` on the data that `θ` causes. The paper's `∇f` is `riskGrad θ`. -/
noncomputable def riskGrad (θ φ : V) : V := (P.D θ).vectorMean fun z => P.grad z φ

/-- Retraining after deploying `θ` can give `a`. Where only one `a` can, the paper writes `a = G(θ)`. -/
def RetrainsTo (θ a : V) : Prop := Minimises (P.risk θ) P.Θ a

/-- A model is stable when it minimises the risk on the data that it causes. -/
def IsStable (θ : V) : Prop := P.RetrainsTo θ θ

/-- `θ 0, θ 1, …` come from repeated retraining. -/
structure IsRun (θ : Nat → V) : Prop where
  start : θ 0 ∈ P.Θ
  step : ∀ t, P.RetrainsTo (θ t) (θ (t + 1))

/-! ## The hypotheses -/

/-- What the paper assumes throughout: `Θ` is nonempty, closed and convex, and the loss and its gradient have means. -/
structure WellPosed : Prop where
  nonempty : ∃ θ, θ ∈ P.Θ
  closed : IsClosed P.Θ
  convex : IsConvex P.Θ
  loss_has_mean : ∀ θ ∈ P.Θ, ∀ φ ∈ P.Θ, (P.D θ).Integrable fun z => P.loss z φ
  grad_has_mean : ∀ θ ∈ P.Θ, ∀ φ ∈ P.Θ, ∃ m, (P.D θ).HasVectorMean (fun z => P.grad z φ) m

/-- (A2): the loss is `γ`-strongly convex in the model, at each data point. -/
def StronglyConvex (γ : R) : Prop := ∀ z ∈ P.data, StronglyConvexOn P.Θ γ (P.loss z) (P.grad z)

/-- Weaker than (A2), and enough: the mean loss is `γ`-strongly convex. -/
def StronglyConvexInMean (γ : R) : Prop := ∀ θ ∈ P.Θ, StronglyConvexOn P.Θ γ (P.risk θ) (P.riskGrad θ)

/-- The gradient is `β`-Lipschitz in the model. -/
def SmoothInModel (β : R) : Prop := ∀ z ∈ P.data, LipschitzOn P.Θ β (P.grad z)

/-- The gradient is `β`-Lipschitz in the data. -/
def SmoothInData (β : R) : Prop := ∀ θ ∈ P.Θ, LipschitzOn P.data β (P.grad · θ)

/-- (A1): the loss is `β`-jointly smooth. -/
def JointlySmooth (β : R) : Prop := P.SmoothInModel β ∧ P.SmoothInData β

/-- The map `D` is `ε`-sensitive: `W₁(D θ, D θ') ≤ ε ‖θ - θ'‖`. -/
def Sensitive (ε : R) : Prop := ∀ θ ∈ P.Θ, ∀ θ' ∈ P.Θ, WassersteinLE (P.D θ) (P.D θ') (ε * ‖θ - θ'‖)

/-- The hypotheses of Theorem 3.5, with separate smoothness constants in the model and in the data. -/
structure Hypotheses (γ βθ βz ε : R) : Prop where
  well_posed : P.WellPosed
  γ_pos : 0 < γ
  βθ_nonneg : 0 ≤ βθ
  βz_nonneg : 0 ≤ βz
  ε_nonneg : 0 ≤ ε
  strongly_convex : P.StronglyConvexInMean γ
  smooth_in_model : P.SmoothInModel βθ
  smooth_in_data : P.SmoothInData βz
  sensitive : P.Sensitive ε

/-! ## The conclusions -/

-- A number of rounds may stand where a real number is expected.
attribute [local instance] Lean.Grind.Semiring.natCast

/-- Retraining has exactly one outcome `G θ` from each `θ`, and `G` is `q`-Lipschitz. -/
def RetrainingIsLipschitz (q : R) : Prop :=
  ∃ G : V → V, (∀ θ ∈ P.Θ, ∀ a, P.RetrainsTo θ a ↔ a = G θ) ∧ ∀ θ ∈ P.Θ, ∀ θ' ∈ P.Θ, ‖G θ - G θ'‖ ≤ q * ‖θ - θ'‖

/-- `s` is the only stable model, and every run converges to it at the linear rate `q`. -/
structure ConvergesLinearly (s : V) (q : R) : Prop where
  stable_iff : ∀ θ, P.IsStable θ ↔ θ = s
  bound : ∀ θ, P.IsRun θ → ∀ t : Nat, ‖θ t - s‖ ≤ q ^ t * ‖θ 0 - s‖
  converges : ∀ θ, P.IsRun θ → ConvergesTo θ s
  rounds : ∀ θ, P.IsRun θ → ∀ δ : R, 0 < δ → ∀ t : Nat, log (‖θ 0 - s‖ / δ) / (1 - q) ≤ t → ‖θ t - s‖ ≤ δ

/-- Retraining can go on for ever from `θ₀`, and it has no limit, however ties are broken. -/
def FailsToConvergeFrom (θ₀ : V) : Prop :=
  (∃ θ, P.IsRun θ ∧ θ 0 = θ₀) ∧ ∀ θ, P.IsRun θ → θ 0 = θ₀ → ∀ limit, ¬ ConvergesTo θ limit

end Problem
end Proofcheck
