import Proofcheck.Reals.Field

/-!
# The reals have least upper bounds

Choose rational upper bounds `u n` such that `u n - 1/(n + 1)` is not one. They form a Cauchy sequence, and its limit
is the least upper bound. So there is a `RealField`, and theorems about every such field are not vacuous.
-/

namespace Proofcheck.Reals
open Lean.Grind

theorem exists_nat_gt (c : Rat) : ∃ n : Nat, c < n := by
  refine ⟨(c.floor + 1).toNat, Preorder.lt_of_lt_of_le (Rat.lt_floor_add_one c) ?_⟩
  exact Rat.intCast_le_intCast.mpr (Int.self_le_toNat _)

/-- The mesh `1/(n + 1)`. -/
def mesh (n : Nat) : Rat := 1 / (n + 1)

theorem mesh_pos (n : Nat) : 0 < mesh n := div_pos (by grind) (by have := @Rat.natCast_nonneg n; grind)

theorem eventually_mesh_le {δ : Rat} (hδ : 0 < δ) : Eventually fun n => mesh n ≤ δ := by
  obtain ⟨N, large⟩ := exists_nat_gt (1 / δ)
  refine ⟨N, fun n hn => (div_le_iff (by have := @Rat.natCast_nonneg n; grind)).mpr ?_⟩
  have : (N : Rat) ≤ n := Rat.natCast_le_natCast.mpr hn
  have : 1 ≤ n * δ := (div_le_iff hδ).mp (by grind)
  grind

/-- Walking up from where `p` fails, in steps of `h`, one crosses to where it holds. -/
theorem exists_crossing {p : Rat → Prop} {a b h : Rat} (upward : ∀ x y, x ≤ y → p x → p y) (ha : ¬ p a) (hb : p b)
    (hh : 0 < h) : ∃ u, p u ∧ ¬ p (u - h) := by
  refine Classical.byContradiction fun none => ?_
  have fails (n : Nat) : ¬ p (a + n * h) := by
    induction n with
    | zero => rwa [show a + (0 : Nat) * h = a by grind]
    | succ n ih => exact fun holds => none ⟨_, holds, by rwa [show a + (n + 1 : Nat) * h - h = a + n * h by grind]⟩
  obtain ⟨n, large⟩ := exists_nat_gt ((b - a) / h)
  have := (div_le_iff hh).mp (Preorder.le_of_lt large)
  exact fails n (upward b _ (by clear upward none fails; grind) hb)

namespace Real

theorem ofRat_le_ofRat {a b : Rat} (h : a ≤ b) : ofRat a ≤ ofRat b := Below.of_le ⟨0, fun _ _ => h⟩

/-- The rationals are dense. -/
theorem exists_rat_between {x y : Real} (xy : x < y) : ∃ c, x < ofRat c ∧ ofRat c < y := by
  cases x with | _ f hf => cases y with | _ g hg =>
  obtain ⟨c, δ, hδ, gap⟩ := gap_of_not_below hg hf xy
  exact ⟨c, limit_lt_limit hδ (gap.mono fun _ h => h.1), limit_lt_limit hδ (gap.mono fun _ h => h.2)⟩

theorem exists_least_upper_bound (S : Set Real) (nonempty : ∃ x, x ∈ S) (bounded : ∃ b, ∀ x ∈ S, x ≤ b) :
    ∃ s, (∀ x ∈ S, x ≤ s) ∧ ∀ b, (∀ x ∈ S, x ≤ b) → s ≤ b := by
  let Upper (c : Rat) : Prop := ∀ x ∈ S, x ≤ ofRat c
  have upward (a b : Rat) (ab : a ≤ b) (ha : Upper a) : Upper b :=
    fun x hx => Std.le_trans (ha x hx) (ofRat_le_ofRat ab)
  have ordered {a b : Rat} (ha : ¬ Upper a) (hb : Upper b) : a ≤ b :=
    LinearOrder.le_of_not_lt fun ba => ha (upward b a (Preorder.le_of_lt ba) hb)
  have not_upper {x : Real} {c : Rat} (hx : x ∈ S) (below : ofRat c < x) : ¬ Upper c := fun upper => below (upper x hx)
  have is_upper {b : Real} {c : Rat} (hb : ∀ x ∈ S, x ≤ b) (above : b < ofRat c) : Upper c :=
    fun x hx => Std.le_trans (hb x hx) (Preorder.le_of_lt above)
  obtain ⟨x₀, hx₀⟩ := nonempty
  obtain ⟨b₀, hb₀⟩ := bounded
  obtain ⟨low, -, hlow⟩ := exists_rat_between (show x₀ - 1 < x₀ by grind)
  obtain ⟨high, hhigh, -⟩ := exists_rat_between (show b₀ < b₀ + 1 by grind)
  obtain ⟨u, hu⟩ := Classical.axiomOfChoice fun n =>
    exists_crossing upward (not_upper hx₀ hlow) (is_upper hb₀ hhigh) (mesh_pos n)
  have cauchy : Cauchy u := fun δ hδ => by
    obtain ⟨N, fine_N⟩ := (eventually_mesh_le hδ).exists
    refine ⟨u N, (eventually_mesh_le hδ).mono fun n fine_n => ?_⟩
    have := ordered (hu n).2 (hu N).1
    have := ordered (hu N).2 (hu n).1
    rcases abs_cases (u n - u N) with ⟨_, h⟩ | ⟨_, h⟩ <;> grind only
  refine ⟨limit u cauchy, fun x hx => LinearOrder.le_of_not_lt fun above => ?_,
    fun b hb => LinearOrder.le_of_not_lt fun below => ?_⟩
  · obtain ⟨c, limit_lt, lt_x⟩ := exists_rat_between above
    exact limit_lt (Below.of_le ⟨0, fun n _ => ordered (not_upper hx lt_x) (hu n).1⟩)
  · obtain ⟨c, b_lt, lt_limit⟩ := exists_rat_between below
    refine lt_limit fun δ hδ => (eventually_mesh_le hδ).mono fun n fine => ?_
    have := ordered (hu n).2 (is_upper hb b_lt)
    show u n ≤ c + δ
    grind only

noncomputable instance : RealField Real := ⟨exists_least_upper_bound⟩

end Real
end Proofcheck.Reals
