import Proofcheck.Analysis.Metric

/-!
# Banach's fixed-point theorem

A contraction of a nonempty complete set has exactly one fixed point, and every orbit converges to it geometrically.

Main results: `exists_fixed_point`, `fixed_point_unique`, `dist_orbit_le` and `orbit_convergesTo`.
-/

namespace Proofcheck
open Lean.Grind

variable {R X : Type} [RealField R] [MetricSpace R X]

/-- `G` maps `S` into itself and shrinks distances by the factor `q < 1`. -/
structure IsContraction (S : Set X) (q : R) (G : X → X) : Prop where
  nonneg : 0 ≤ q
  lt_one : q < 1
  maps_to : ∀ x ∈ S, G x ∈ S
  lipschitz : LipschitzOn S q G

/-- The sequence `x, G x, G (G x), …`. -/
def orbit (G : X → X) (x : X) : Nat → X
  | 0 => x
  | n + 1 => G (orbit G x n)

theorem orbit_of_fixed {G : X → X} {p : X} (fixed : G p = p) : ∀ n, orbit G p n = p
  | 0 => rfl
  | n + 1 => by rw [orbit, orbit_of_fixed fixed n, fixed]

theorem orbit_shift (G : X → X) (x : X) : ∀ n, orbit G (G x) n = G (orbit G x n)
  | 0 => rfl
  | n + 1 => congrArg G (orbit_shift G x n)

theorem orbit_mem {S : Set X} {G : X → X} {x : X} (maps_to : ∀ x ∈ S, G x ∈ S) (hx : x ∈ S) : ∀ n, orbit G x n ∈ S
  | 0 => hx
  | n + 1 => maps_to _ (orbit_mem maps_to hx n)

namespace IsContraction

variable {S : Set X} {q : R} {G : X → X} {x y p : X}

/-- Two orbits approach each other geometrically. -/
theorem dist_orbits_le (h : IsContraction S q G) (hx : x ∈ S) (hy : y ∈ S) :
    ∀ n : Nat, dist (orbit G x n) (orbit G y n) ≤ q ^ n * dist x y
  | 0 => by simp only [orbit]; grind
  | n + 1 =>
    calc dist (G (orbit G x n)) (G (orbit G y n))
      _ ≤ q * dist (orbit G x n) (orbit G y n) := h.lipschitz _ (orbit_mem h.maps_to hx n) _ (orbit_mem h.maps_to hy n)
      _ ≤ q * (q ^ n * dist x y) := mul_le_mul_of_nonneg_left (h.dist_orbits_le hx hy n) h.nonneg
      _ = q ^ (n + 1) * dist x y := by rw [Semiring.pow_succ]; grind

/-- Two points that `G` barely moves are close together. Uniqueness and the Cauchy property both come from this. -/
theorem dist_le_moves (h : IsContraction S q G) (hx : x ∈ S) (hy : y ∈ S) :
    (1 - q) * dist x y ≤ dist x (G x) + dist y (G y) := by
  have :=
    calc dist x y
      _ ≤ dist x (G x) + dist (G x) y := dist_triangle ..
      _ ≤ dist x (G x) + dist (G x) (G y) + dist (G y) y := by have := dist_triangle (G x) (G y) y; grind
      _ ≤ dist x (G x) + q * dist x y + dist y (G y) := by have := h.lipschitz x hx y hy; rw [dist_comm y]; grind
  grind

/-- **Uniqueness.** -/
theorem fixed_point_unique (h : IsContraction S q G) (hx : x ∈ S) (hy : y ∈ S) (x_fixed : G x = x) (y_fixed : G y = y) :
    x = y := by
  have moves := h.dist_le_moves hx hy
  rw [x_fixed, y_fixed, dist_self, dist_self] at moves
  exact eq_of_dist_le_zero (le_of_mul_le_mul_left (c := 1 - q) (by grind) (by have := h.lt_one; grind))

theorem eventually_move_le (h : IsContraction S q G) (hx : x ∈ S) {δ : R} (hδ : 0 < δ) :
    Eventually fun n => dist (orbit G x n) (G (orbit G x n)) ≤ δ :=
  (eventually_pow_mul_le h.nonneg h.lt_one (dist_nonneg x (G x)) hδ).mono fun n small =>
    Std.le_trans (orbit_shift G x n ▸ h.dist_orbits_le hx (h.maps_to x hx) n) small

theorem orbit_isCauchy (h : IsContraction S q G) (hx : x ∈ S) : IsCauchy (orbit G x) := by
  intro δ hδ
  have gap : 0 < 1 - q := by have := h.lt_one; grind
  obtain ⟨N, small⟩ := h.eventually_move_le hx (mul_pos gap (show 0 < δ / 2 by grind))
  refine ⟨N, fun m n hm hn => le_of_mul_le_mul_left ?_ gap⟩
  calc (1 - q) * dist (orbit G x m) (orbit G x n)
    _ ≤ _ := h.dist_le_moves (orbit_mem h.maps_to hx m) (orbit_mem h.maps_to hx n)
    _ ≤ (1 - q) * δ := by have := small m hm; have := small n hn; grind

/-- **Existence.** The limit of any orbit is a fixed point. -/
theorem exists_fixed_point (h : IsContraction S q G) (complete : IsComplete S) (nonempty : ∃ x, x ∈ S) :
    ∃ p ∈ S, G p = p := by
  obtain ⟨x, hx⟩ := nonempty
  obtain ⟨p, hp, converges⟩ := complete _ (orbit_mem h.maps_to hx) (h.orbit_isCauchy hx)
  refine ⟨p, hp, eq_of_dist_le_zero ?_⟩
  refine le_of_forall_le_add_mul (c := q + 1) (by have := h.nonneg; grind) fun δ hδ _ => ?_
  obtain ⟨N, near⟩ := converges δ hδ
  have close : dist (G p) (G (orbit G x N)) ≤ q * δ :=
    calc dist (G p) (G (orbit G x N))
      _ ≤ q * dist p (orbit G x N) := h.lipschitz _ hp _ (orbit_mem h.maps_to hx N)
      _ ≤ q * δ := mul_le_mul_of_nonneg_left (dist_comm p _ ▸ near N (by omega)) h.nonneg
  have next : dist (G (orbit G x N)) p ≤ δ := near (N + 1) (by omega)
  calc dist (G p) p
    _ ≤ dist (G p) (G (orbit G x N)) + dist (G (orbit G x N)) p := dist_triangle ..
    _ ≤ 0 + (q + 1) * δ := by grind

/-- **The geometric bound.** -/
theorem dist_orbit_le (h : IsContraction S q G) (hp : p ∈ S) (fixed : G p = p) (hx : x ∈ S) (n : Nat) :
    dist (orbit G x n) p ≤ q ^ n * dist x p := by
  have := h.dist_orbits_le hx hp n
  rwa [orbit_of_fixed fixed] at this

/-- **Convergence.** -/
theorem orbit_convergesTo (h : IsContraction S q G) (hp : p ∈ S) (fixed : G p = p) (hx : x ∈ S) :
    ConvergesTo (orbit G x) p := fun _ hδ =>
  (eventually_pow_mul_le h.nonneg h.lt_one (dist_nonneg x p) hδ).mono fun n small =>
    Std.le_trans (h.dist_orbit_le hp fixed hx n) small

end IsContraction
end Proofcheck
