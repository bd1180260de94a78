import Proofcheck.Analysis.RealField

/-!
# Metric spaces

Limits, Cauchy sequences, closed sets and complete sets.

Main result: `IsClosed.isComplete`, a closed subset of a complete space is complete.
-/

namespace Proofcheck

class MetricSpace (R : outParam Type) [OrderedField R] (X : Type) where
  dist : X → X → R
  dist_eq_zero {x y : X} : dist x y = 0 ↔ x = y
  dist_comm (x y : X) : dist x y = dist y x
  dist_triangle (x y z : X) : dist x z ≤ dist x y + dist y z

export MetricSpace (dist dist_eq_zero dist_comm dist_triangle)

variable {R X Y : Type} [OrderedField R] [MetricSpace R X] [MetricSpace R Y]

def ConvergesTo (x : Nat → X) (limit : X) : Prop :=
  ∀ δ : R, 0 < δ → Eventually fun n => dist (x n) limit ≤ δ

def IsCauchy (x : Nat → X) : Prop :=
  ∀ δ : R, 0 < δ → ∃ N, ∀ m n, N ≤ m → N ≤ n → dist (x m) (x n) ≤ δ

/-- `S` holds the limits of its convergent sequences. -/
def IsClosed (S : Set X) : Prop :=
  ∀ (x : Nat → X) (limit : X), (∀ n, x n ∈ S) → ConvergesTo x limit → limit ∈ S

/-- Every Cauchy sequence in `S` has a limit in `S`. -/
def IsComplete (S : Set X) : Prop :=
  ∀ x : Nat → X, (∀ n, x n ∈ S) → IsCauchy x → ∃ limit ∈ S, ConvergesTo x limit

/-- The whole of `X` is complete. -/
abbrev CompleteSpace (X : Type) [MetricSpace R X] : Prop := IsComplete (Set.univ : Set X)

def LipschitzOn (S : Set X) (L : R) (f : X → Y) : Prop :=
  ∀ x ∈ S, ∀ y ∈ S, dist (f x) (f y) ≤ L * dist x y

theorem dist_self (x : X) : dist x x = 0 := dist_eq_zero.mpr rfl

theorem dist_nonneg (x y : X) : 0 ≤ dist x y := by
  have := dist_triangle x y x
  rw [dist_self, dist_comm y x] at this
  grind

theorem eq_of_dist_le_zero {x y : X} (h : dist x y ≤ 0) : x = y :=
  dist_eq_zero.mp (Std.le_antisymm h (dist_nonneg x y))

/-- A closed subset of a complete space is complete. -/
theorem IsClosed.isComplete {S : Set X} (closed : IsClosed S) (complete : CompleteSpace X) : IsComplete S := by
  intro x mem cauchy
  obtain ⟨limit, -, converges⟩ := complete x (fun _ => trivial) cauchy
  exact ⟨limit, closed x limit mem converges, converges⟩

/-- A sequence whose steps never shrink below `d > 0` has no limit. -/
theorem not_convergesTo_of_le_dist {x : Nat → X} {d : R} (hd : 0 < d) (apart : ∀ n, d ≤ dist (x n) (x (n + 1)))
    (limit : X) : ¬ ConvergesTo x limit := by
  intro converges
  obtain ⟨N, near⟩ := converges (d / 3) (by grind)
  have := near N (by omega)
  have := near (N + 1) (by omega)
  have := dist_triangle (x N) limit (x (N + 1))
  have := dist_comm limit (x (N + 1))
  have := apart N
  grind

end Proofcheck
