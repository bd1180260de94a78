import Proofcheck.Analysis.InnerProduct

/-!
# Distributions and their means

All that the proof uses of a probability distribution is its mean: a normalised, monotone, linear functional on some
class of integrable functions. A Borel probability measure on `ℝⁿ` is one, with its support and its Lebesgue integral.
-/

namespace Proofcheck

structure Distribution (R : Type) [OrderedField R] (Z : Type) where
  support : Set Z
  Integrable : (Z → R) → Prop
  mean : (Z → R) → R
  integrable_const (c : R) : Integrable fun _ => c
  integrable_add {f g : Z → R} : Integrable f → Integrable g → Integrable fun z => f z + g z
  integrable_mul (c : R) {f : Z → R} : Integrable f → Integrable fun z => c * f z
  mean_const (c : R) : mean (fun _ => c) = c
  mean_add {f g : Z → R} : Integrable f → Integrable g → mean (fun z => f z + g z) = mean f + mean g
  mean_mul (c : R) {f : Z → R} : Integrable f → mean (fun z => c * f z) = c * mean f
  mean_mono {f g : Z → R} : Integrable f → Integrable g → (∀ z ∈ support, f z ≤ g z) → mean f ≤ mean g

namespace Distribution

variable {R Z V : Type} [OrderedField R] [InnerProductSpace R V]

/-- `f` is integrable, with mean `m`. -/
def HasMean (P : Distribution R Z) (f : Z → R) (m : R) : Prop := P.Integrable f ∧ P.mean f = m

/-- The random vector `g` has mean `m`: so has each of its components. -/
def HasVectorMean (P : Distribution R Z) (g : Z → V) (m : V) : Prop := ∀ v, P.HasMean (fun z => ⟪v, g z⟫) ⟪v, m⟫

/-- The mean of a random vector that has one. -/
noncomputable def vectorMean (P : Distribution R Z) (g : Z → V) : V := @Classical.epsilon V ⟨0⟩ (P.HasVectorMean g)

variable {P : Distribution R Z} {f g : Z → R} {a b : R}

theorem hasMean {f : Z → R} (h : P.Integrable f) : P.HasMean f (P.mean f) := ⟨h, rfl⟩

theorem hasVectorMean {g : Z → V} (h : ∃ m, P.HasVectorMean g m) : P.HasVectorMean g (P.vectorMean g) :=
  Classical.epsilon_spec h

theorem HasMean.const (c : R) : P.HasMean (fun _ => c) c := ⟨P.integrable_const c, P.mean_const c⟩

theorem HasMean.add (hf : P.HasMean f a) (hg : P.HasMean g b) : P.HasMean (fun z => f z + g z) (a + b) :=
  ⟨P.integrable_add hf.1 hg.1, by rw [P.mean_add hf.1 hg.1, hf.2, hg.2]⟩

theorem HasMean.mul (c : R) (hf : P.HasMean f a) : P.HasMean (fun z => c * f z) (c * a) :=
  ⟨P.integrable_mul c hf.1, by rw [P.mean_mul c hf.1, hf.2]⟩

/-- An inequality between samples holds between means. -/
theorem HasMean.le (hf : P.HasMean f a) (hg : P.HasMean g b) (h : ∀ z ∈ P.support, f z ≤ g z) : a ≤ b :=
  hf.2 ▸ hg.2 ▸ P.mean_mono hf.1 hg.1 h

/-- If two random vectors are always within `c` of each other, so are their means. -/
theorem HasVectorMean.norm_sub_le {f g : Z → V} {u v : V} {c : R} (hf : P.HasVectorMean f u) (hg : P.HasVectorMean g v)
    (hc : 0 ≤ c) (h : ∀ z ∈ P.support, ‖f z - g z‖ ≤ c) : ‖u - v‖ ≤ c := by
  have : ⟪u - v, u⟫ ≤ ⟪u - v, v⟫ + ‖u - v‖ * c :=
    (hf (u - v)).le ((hg (u - v)).add (.const _)) fun z hz => by have := inner_sub_inner_le (u - v) (h z hz); grind
  refine le_of_sq_le_mul ?_ hc
  rw [norm_sq, inner_sub_right]
  grind

end Distribution
end Proofcheck
