import Proofcheck.Analysis.OrderedField

/-!
# The real numbers, by their axioms

The reals are the one ordered field, up to isomorphism, in which bounded sets have least upper bounds. The theorems are
stated for any such field, and `Proofcheck.Reals` constructs one.

Main results: `eventually_pow_mul_le` (geometric sequences tend to zero) and `sq_sqrt` (square roots exist).
-/

namespace Proofcheck
open Lean.Grind

/-- An ordered field in which every nonempty set with an upper bound has a least one. -/
class RealField (R : Type) extends OrderedField R where
  exists_least_upper_bound (S : Set R) : (∃ x, x ∈ S) → (∃ b, ∀ x ∈ S, x ≤ b) →
    ∃ s, (∀ x ∈ S, x ≤ s) ∧ ∀ b, (∀ x ∈ S, x ≤ b) → s ≤ b

/-- `p n` holds for all large enough `n`. -/
def Eventually (p : Nat → Prop) : Prop := ∃ N, ∀ n, N ≤ n → p n

theorem Eventually.and {p q : Nat → Prop} : Eventually p → Eventually q → Eventually fun n => p n ∧ q n
  | ⟨M, hp⟩, ⟨N, hq⟩ => ⟨M + N, fun n _ => ⟨hp n (by omega), hq n (by omega)⟩⟩

theorem Eventually.mono {p q : Nat → Prop} : Eventually p → (∀ n, p n → q n) → Eventually q
  | ⟨N, hp⟩, h => ⟨N, fun n hn => h n (hp n hn)⟩

theorem Eventually.exists {p : Nat → Prop} : Eventually p → ∃ n, p n
  | ⟨N, hp⟩ => ⟨N, hp N (Nat.le_refl N)⟩

variable {R : Type} [RealField R]

/-- A function that is bounded below on a nonempty set has an infimum there: a lower bound that it comes close to. -/
theorem exists_infimum {X : Type} (f : X → R) (p : X → Prop) (nonempty : ∃ x, p x) (bounded : ∃ b, ∀ x, p x → b ≤ f x) :
    ∃ m, (∀ x, p x → m ≤ f x) ∧ ∀ δ, 0 < δ → ∃ x, p x ∧ f x < m + δ := by
  obtain ⟨x₀, hx₀⟩ := nonempty
  obtain ⟨m, upper, least⟩ := RealField.exists_least_upper_bound (fun b : R => ∀ x, p x → b ≤ f x)
    bounded ⟨f x₀, fun b hb => hb x₀ hx₀⟩
  refine ⟨m, fun x hx => least _ fun b hb => hb x hx, fun δ hδ => Classical.byContradiction fun none => ?_⟩
  have : m + δ ≤ m := upper _ fun x hx => LinearOrder.le_of_not_lt fun h => none ⟨x, hx, h⟩
  grind

/-- A decreasing sequence that is bounded below comes down to a limit. -/
theorem exists_limit_of_decreasing {x : Nat → R} {b : R} (step : ∀ n, x (n + 1) ≤ x n) (bounded : ∀ n, b ≤ x n) :
    ∃ m, (∀ n, m ≤ x n) ∧ ∀ δ, 0 < δ → Eventually fun n => x n ≤ m + δ := by
  obtain ⟨m, lower, close⟩ := exists_infimum x (fun _ => True) ⟨0, trivial⟩ ⟨b, fun n _ => bounded n⟩
  refine ⟨m, fun n => lower n trivial, fun δ hδ => ?_⟩
  obtain ⟨N, -, hN⟩ := close δ hδ
  refine ⟨N, fun n hn => ?_⟩
  induction hn with
  | refl => exact Preorder.le_of_lt hN
  | step _ ih => exact Std.le_trans (step _) ih

/-- For `0 ≤ q < 1`, `qⁿ c` tends to zero. -/
theorem eventually_pow_mul_le {q c δ : R} (q_nonneg : 0 ≤ q) (q_lt : q < 1) (hc : 0 ≤ c) (hδ : 0 < δ) :
    Eventually fun n => q ^ n * c ≤ δ := by
  have nonneg (n : Nat) : 0 ≤ q ^ n * c := mul_nonneg (pow_nonneg q_nonneg n) hc
  have succ (n : Nat) : q ^ (n + 1) * c = q * (q ^ n * c) := by rw [Semiring.pow_succ]; grind
  obtain ⟨m, lower, close⟩ := exists_limit_of_decreasing (x := fun n => q ^ n * c)
    (fun n => by have := mul_le_mul_of_nonneg_right (Preorder.le_of_lt q_lt) (nonneg n); rw [succ]; grind) nonneg
  have : m ≤ q * m := le_of_forall_le_add_mul q_nonneg fun t ht _ => by
    obtain ⟨n, hn⟩ := (close t ht).exists
    calc m ≤ q * (q ^ n * c) := succ n ▸ lower (n + 1)
      _ ≤ q * (m + t) := mul_le_mul_of_nonneg_left hn q_nonneg
      _ = q * m + q * t := by grind
  have : m ≤ 0 := le_of_mul_le_mul_left (c := 1 - q) (by grind) (by grind)
  exact (close δ hδ).mono fun n _ => by grind

/-- A property that survives moving halfway to `b` holds as near to `b` as one likes. -/
theorem exists_near_of_halving {p : R → Prop} {a b δ : R} (start : p a) (halve : ∀ k, p k → p ((k + b) / 2))
    (hδ : 0 < δ) : ∃ k, p k ∧ b ≤ k + δ ∧ k ≤ b + δ := by
  obtain ⟨m, lower, close⟩ := exists_infimum (fun k => |k - b|) p ⟨a, start⟩ ⟨0, fun _ _ => abs_nonneg _⟩
  obtain ⟨k, hk, near⟩ := close (δ / 2) (by grind)
  have := lower _ (halve k hk)
  exact ⟨k, hk, by clear lower close halve; grind⟩

/-! ## Square roots -/

theorem exists_sqrt {a : R} (ha : 0 ≤ a) : ∃ r : R, 0 ≤ r ∧ r ^ 2 = a := by
  obtain ⟨r, lower, close⟩ := exists_infimum (fun x : R => x) (fun x => 0 ≤ x ∧ a ≤ x ^ 2)
    ⟨a + 1, by grind, by have := sq_nonneg (a := a); grind⟩ ⟨0, fun _ h => h.1⟩
  have r_nonneg : 0 ≤ r := LinearOrder.le_of_not_lt fun _ => by have := close (-r) (by grind); grind
  refine ⟨r, r_nonneg, Std.le_antisymm (LinearOrder.le_of_not_lt fun above => ?_) ?_⟩
  · -- If `r² > a`, a Newton step would give a smaller `x` with `x² ≥ a`.
    have r_pos : 0 < r := LinearOrder.lt_of_not_le fun h => by have := mul_le_mul h h r_nonneg r_nonneg; grind
    obtain ⟨s, s_pos, hs⟩ : ∃ s : R, 0 < s ∧ s * (2 * r) = r ^ 2 - a :=
      ⟨(r ^ 2 - a) / (2 * r), div_pos (by grind) (by grind), Field.div_mul_cancel (by grind)⟩
    have := sq_nonneg (a := s)
    have := sq_nonneg (a := r)
    have : s ≤ r := le_of_mul_le_mul_left (c := 2 * r) (by grind) (by grind)
    have := lower (r - s) ⟨by grind, by grind⟩
    grind
  · refine le_of_forall_le_add_mul (c := 2 * r + 1) (by grind) fun t t_pos t_le => ?_
    obtain ⟨x, ⟨x_nonneg, hx⟩, near⟩ := close t t_pos
    have := mul_le_mul (Preorder.le_of_lt near) (Preorder.le_of_lt near) x_nonneg x_nonneg
    have := mul_le_mul_of_nonneg_left t_le (Preorder.le_of_lt t_pos)
    grind

theorem exists_sqrt_or_zero (a : R) : ∃ r : R, 0 ≤ r ∧ (0 ≤ a → r ^ 2 = a) ∧ (a < 0 → r = 0) := by
  by_cases ha : 0 ≤ a
  · exact (exists_sqrt ha).imp fun _ _ => by grind
  · exact ⟨0, by grind⟩

/-- The square root of `a ≥ 0`, and otherwise 0. -/
noncomputable def sqrt (a : R) : R := (exists_sqrt_or_zero a).choose

theorem sqrt_nonneg (a : R) : 0 ≤ sqrt a := (exists_sqrt_or_zero a).choose_spec.1

theorem sq_sqrt {a : R} (ha : 0 ≤ a) : sqrt a ^ 2 = a := (exists_sqrt_or_zero a).choose_spec.2.1 ha

theorem sqrt_pos {a : R} (ha : 0 < a) : 0 < sqrt a := by
  have := sqrt_nonneg a
  have := sq_sqrt (Preorder.le_of_lt ha)
  by_cases sqrt a = 0 <;> grind

theorem sqrt_mul {a b : R} (ha : 0 ≤ a) (hb : 0 ≤ b) : sqrt (a * b) = sqrt a * sqrt b := by
  refine eq_of_sq_eq_sq ?_ (sqrt_nonneg _) (mul_nonneg (sqrt_nonneg a) (sqrt_nonneg b))
  rw [CommSemiring.mul_pow, sq_sqrt ha, sq_sqrt hb, sq_sqrt (mul_nonneg ha hb)]

end Proofcheck
