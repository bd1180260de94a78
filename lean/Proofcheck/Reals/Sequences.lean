import Proofcheck.Analysis.RealField

/-!
# Cauchy sequences of rationals

The raw material of the reals: their arithmetic, and the order "at most, in the limit".
-/

namespace Proofcheck.Reals
open Lean.Grind

scoped instance : OrderedField Rat where

/-- `f` is at most `g` in the limit. -/
def Below (f g : Nat → Rat) : Prop := ∀ δ : Rat, 0 < δ → Eventually fun n => f n ≤ g n + δ

/-- `f - g` tends to zero. -/
def Close (f g : Nat → Rat) : Prop := ∀ δ : Rat, 0 < δ → Eventually fun n => |f n - g n| ≤ δ

/-- `f` settles as near as one likes to some rational. -/
def Cauchy (f : Nat → Rat) : Prop := ∀ δ : Rat, 0 < δ → ∃ c, Eventually fun n => |f n - c| ≤ δ

variable {f f' g g' h : Nat → Rat}

theorem Below.of_le (le : Eventually fun n => f n ≤ g n) : Below f g := fun _ _ => le.mono fun _ _ => by grind

theorem Below.trans (fg : Below f g) (gh : Below g h) : Below f h := fun δ _ =>
  ((fg (δ / 2) (by grind)).and (gh (δ / 2) (by grind))).mono fun _ _ => by grind

theorem close_iff : Close f g ↔ Below f g ∧ Below g f where
  mp close := by constructor <;> exact fun δ hδ => (close δ hδ).mono fun _ _ => by grind
  mpr below δ hδ := ((below.1 δ hδ).and (below.2 δ hδ)).mono fun _ _ => by grind

theorem Close.of_eq (same : Eventually fun n => f n = g n) : Close f g := fun _ _ => same.mono fun _ _ => by grind

theorem Close.symm (close : Close f g) : Close g f := close_iff.mpr (close_iff.mp close).symm

theorem Close.trans (fg : Close f g) (gh : Close g h) : Close f h := by
  rw [close_iff] at *
  exact ⟨fg.1.trans gh.1, gh.2.trans fg.2⟩

/-- Cauchy sequences that are out of order in the limit stay a fixed distance apart. -/
theorem gap_of_not_below (hf : Cauchy f) (hg : Cauchy g) (out_of_order : ¬ Below f g) :
    ∃ c δ : Rat, 0 < δ ∧ Eventually fun n => g n + δ ≤ c ∧ c + δ ≤ f n := by
  refine Classical.byContradiction fun no_gap => out_of_order fun δ _ => ?_
  obtain ⟨a, near_a⟩ := hf (δ / 6) (by grind)
  obtain ⟨b, near_b⟩ := hg (δ / 6) (by grind)
  have : a - b ≤ 2 * δ / 3 := LinearOrder.le_of_not_lt fun _ =>
    no_gap ⟨(a + b) / 2, δ / 6, by grind, (near_a.and near_b).mono fun _ => by simp only [abs_le]; grind⟩
  exact (near_a.and near_b).mono fun _ => by simp only [abs_le]; grind

/-! ## Arithmetic -/

theorem Cauchy.const (c : Rat) : Cauchy fun _ => c := fun _ _ => ⟨c, 0, fun _ _ => by grind⟩

theorem Cauchy.bounded (hf : Cauchy f) : ∃ B : Rat, 0 < B ∧ Eventually fun n => |f n| ≤ B :=
  (hf 1 (by grind)).elim fun c near => ⟨|c| + 1, by grind, near.mono fun _ _ => by grind⟩

theorem Cauchy.add (hf : Cauchy f) (hg : Cauchy g) : Cauchy fun n => f n + g n := fun δ _ => by
  obtain ⟨a, near_a⟩ := hf (δ / 2) (by grind)
  obtain ⟨b, near_b⟩ := hg (δ / 2) (by grind)
  exact ⟨a + b, (near_a.and near_b).mono fun _ => by simp only [abs_le]; grind⟩

theorem Close.add (hf : Close f f') (hg : Close g g') : Close (fun n => f n + g n) fun n => f' n + g' n := fun δ _ =>
  ((hf (δ / 2) (by grind)).and (hg (δ / 2) (by grind))).mono fun _ => by simp only [abs_le]; grind

/-- Products are continuous where the factors are bounded. -/
theorem exists_tolerance {A B δ : Rat} (hA : 0 < A) (hB : 0 < B) (hδ : 0 < δ) :
    ∃ t : Rat, 0 < t ∧ ∀ x y a b : Rat, |x| ≤ A → |y| ≤ B → |x - a| ≤ t → |y - b| ≤ t → |x * y - a * b| ≤ δ := by
  obtain ⟨t, t_pos, t_le, small⟩ := exists_small (c := A + B + 1) (by grind) hδ
  refine ⟨t, t_pos, fun x y a b hx hy hxa hyb => ?_⟩
  have hb : |b| ≤ B + 1 := by clear hx hxa; grind
  have first := abs_le.mp (abs_mul_le hx hyb)
  have second := abs_le.mp (abs_mul_le hb hxa)
  clear hx hy hxa hyb hb
  exact abs_le.mpr (by grind)

theorem Cauchy.mul (hf : Cauchy f) (hg : Cauchy g) : Cauchy fun n => f n * g n := fun δ hδ => by
  obtain ⟨A, hA, f_le⟩ := hf.bounded
  obtain ⟨B, hB, g_le⟩ := hg.bounded
  obtain ⟨t, ht, tolerance⟩ := exists_tolerance hA hB hδ
  obtain ⟨a, near_a⟩ := hf t ht
  obtain ⟨b, near_b⟩ := hg t ht
  exact ⟨a * b, (f_le.and (g_le.and (near_a.and near_b))).mono fun _ ⟨p, q, r, s⟩ => tolerance _ _ _ _ p q r s⟩

theorem Close.mul (hf : Cauchy f) (hg : Cauchy g) (ff' : Close f f') (gg' : Close g g') :
    Close (fun n => f n * g n) fun n => f' n * g' n := fun δ hδ => by
  obtain ⟨A, hA, f_le⟩ := hf.bounded
  obtain ⟨B, hB, g_le⟩ := hg.bounded
  obtain ⟨t, ht, tolerance⟩ := exists_tolerance hA hB hδ
  exact (f_le.and (g_le.and ((ff' t ht).and (gg' t ht)))).mono fun _ ⟨p, q, r, s⟩ => tolerance _ _ _ _ p q r s

theorem Cauchy.inv {d : Rat} (hf : Cauchy f) (hd : 0 < d) (apart : Eventually fun n => d ≤ f n) :
    Cauchy fun n => (f n)⁻¹ := fun δ hδ => by
  obtain ⟨c, near⟩ := hf (d * d * δ / 2) (by have := mul_pos (mul_pos hd hd) hδ; grind)
  obtain ⟨N, near_N, apart_N⟩ := (near.and apart).exists
  refine ⟨(f N)⁻¹, (near.and apart).mono fun n ⟨near_n, apart_n⟩ => ?_⟩
  have large : d * d ≤ f n * f N := mul_le_mul apart_n apart_N (by grind) (by grind)
  have pos : 0 < f n * f N := Preorder.lt_of_lt_of_le (mul_pos hd hd) large
  have identity : f n * f N * ((f n)⁻¹ - (f N)⁻¹) = f N - f n := by clear near_n near_N; grind
  refine le_of_mul_le_mul_left ?_ pos
  calc f n * f N * |(f n)⁻¹ - (f N)⁻¹|
    _ = |f N - f n| := by rw [← abs_mul_of_nonneg (Preorder.le_of_lt pos), identity]
    _ ≤ d * d * δ := by clear identity; grind
    _ ≤ f n * f N * δ := mul_le_mul_of_nonneg_right large (Preorder.le_of_lt hδ)

end Proofcheck.Reals
