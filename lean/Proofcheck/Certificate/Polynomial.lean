import Proofcheck.Certificate.Coefficient

/-!
# Polynomials that the kernel can multiply out

`node x p q` is `x * p + q`. The operations keep small variables on top, so terms that cancel do meet; soundness does
not depend on that order. They are written with recursors, which the kernel runs several times faster than `match`.

The same data serves as a linear combination of vectors: there `node j p q` is `p` times vector `j`, plus `q`.
-/

namespace Proofcheck.Certificate

inductive Poly where
  | const (c : Coefficient)
  | node (x : Nat) (p q : Poly)

namespace Poly
noncomputable section

def zero : Poly := const (.ofNat (nat_lit 0))

def one : Poly := const (.ofNat (nat_lit 1))

/-- `node x p q`, or just `q` when `p` is zero. -/
def cons (x : Nat) (p q : Poly) : Poly :=
  p.rec (fun c => (Nat.beq c.1 c.2).rec (node x (const c) q) q) fun y a b _ _ => node x (node y a b) q

def add (p : Poly) : Poly → Poly :=
  p.rec (fun c q => q.rec (fun d => const (c.add d)) fun y a _ _ rest => node y a rest)
    fun x a _ addA addB q => q.rec (fun d => node x a (addB (const d))) fun y c d _ rest =>
      (Nat.ble x y).rec (node y c rest) ((Nat.beq x y).rec (node x a (addB (node y c d))) (cons x (addA c) (addB d)))

def scale (c : Coefficient) (p : Poly) : Poly := p.rec (fun d => const (c.mul d)) fun x _ _ a b => node x a b

def neg (p : Poly) : Poly := p.rec (fun c => const c.neg) fun x _ _ a b => node x a b

def sub (p q : Poly) : Poly := p.add q.neg

def mulVar (x : Nat) (p : Poly) : Poly :=
  p.rec (fun c => cons x (const c) zero) fun y a b xa xb =>
    (Nat.ble x y).rec (node y xa xb) (node x (node y a b) zero)

def mul (p q : Poly) : Poly :=
  p.rec (fun c => (Nat.beq c.1 c.2).rec (q.scale c) zero) fun x _ _ aq bq => (aq.mulVar x).add bq

def pow (p : Poly) (n : Nat) : Poly := n.rec one fun _ power => p.mul power

/-- The value where every variable is zero. -/
def constantTerm (p : Poly) : Coefficient := p.rec id fun _ _ _ _ rest => rest

def isZero (p : Poly) : Bool := p.rec (fun c => Nat.beq c.1 c.2) fun _ _ _ a b => a.rec false b

/-- A polynomial times a linear combination. -/
def smul (p v : Poly) : Poly := v.rec (fun _ => zero) fun j a _ _ rest => cons j (p.mul a) rest

/-- Replace each vector `j` of a linear combination by the variable `x j`. -/
def row (x : Nat → Nat) (v : Poly) : Poly := v.rec (fun _ => zero) fun j a _ _ rest => (a.mulVar (x j)).add rest

/-- The inner product of two linear combinations, where the variable `x i j` stands for that of vectors `i` and `j`. -/
def dot (x : Nat → Nat → Nat) (u v : Poly) : Poly :=
  u.rec (fun _ => zero) fun i a _ _ rest => (a.mul (v.row (x i))).add rest

/-- `dot x v v`, by symmetry in half the work. -/
def dotSelf (x : Nat → Nat → Nat) (v : Poly) : Poly :=
  v.rec (fun _ => zero) fun i a b _ rest => (a.mul ((a.mulVar (x i i)).add ((b.row (x i)).scale (.ofNat 2)))).add rest

/-! ## What the operations mean -/

variable {R : Type} [OrderedField R] (ρ : Nat → R)

@[simp] def eval : Poly → R
  | const c => c.value
  | node x p q => ρ x * p.eval + q.eval

/-- A linear combination under the linear map that sends vector `j` to `φ j`. -/
@[simp] def apply (φ : Nat → R) : Poly → R
  | const _ => 0
  | node j p q => φ j * p.eval ρ + q.apply φ

variable (φ : Nat → R) (p q : Poly)

/-- Both readings at once, since `add` serves both. -/
private def Sums (sum : Poly) (p q : Poly) : Prop :=
  sum.eval ρ = p.eval ρ + q.eval ρ ∧ sum.apply ρ φ = p.apply ρ φ + q.apply ρ φ

theorem rec_eq_cond {α : Type} (a b : α) (c : Bool) : (c.rec a b : α) = if c then b else a := by cases c <;> rfl

@[simp] theorem eval_zero : zero.eval ρ = 0 := Coefficient.value_ofNat 0

@[simp] theorem eval_one : one.eval ρ = 1 := Coefficient.value_ofNat 1

theorem cons_sound (x : Nat) : (cons x p q).eval ρ = (node x p q).eval ρ ∧
    (cons x p q).apply ρ φ = (node x p q).apply ρ φ := by
  cases p with
  | node => exact ⟨rfl, rfl⟩
  | const c =>
    simp only [cons, rec_eq_cond]
    split
    next zero => simp only [eval, apply, Coefficient.value_eq_zero zero]; grind
    next => exact ⟨rfl, rfl⟩

private theorem add_sound : Sums ρ φ (p.add q) p q := by
  unfold Sums
  induction p generalizing q with
  | const c => induction q with
    | const d => exact ⟨c.value_add d, by show (0 : R) = 0 + 0; grind⟩
    | node y a b _ ih =>
      rw [show (const c).add (node y a b) = node y a ((const c).add b) from rfl]
      simp only [eval, apply, ih]; grind only
  | node x a b iha ihb => induction q with
    | const d =>
      rw [show (node x a b).add (const d) = node x a (b.add (const d)) from rfl]
      simp only [eval, apply, ihb]; grind only
    | node y c d _ ih =>
      rw [show (node x a b).add (node y c d) = (Nat.ble x y).rec (node y c ((node x a b).add d))
        ((Nat.beq x y).rec (node x a (b.add (node y c d))) (cons x (a.add c) (b.add d))) from rfl]
      simp only [rec_eq_cond, Nat.beq_eq]
      repeat' split
      all_goals (subst_vars; simp only [cons_sound ρ φ, eval, apply, iha, ihb, ih]; grind only)

@[simp] theorem eval_add : (p.add q).eval ρ = p.eval ρ + q.eval ρ := (add_sound ρ ρ p q).1

@[simp] theorem apply_add : (p.add q).apply ρ φ = p.apply ρ φ + q.apply ρ φ := (add_sound ρ φ p q).2

@[simp] theorem eval_scale (c : Coefficient) : (p.scale c).eval ρ = c.value * p.eval ρ := by
  induction p with
  | const d => exact c.value_mul d
  | node x a b iha ihb => show ρ x * (a.scale c).eval ρ + (b.scale c).eval ρ = _; simp only [eval, iha, ihb]; grind

@[simp] theorem eval_neg : p.neg.eval ρ = -p.eval ρ := by
  induction p with
  | const c => exact c.value_neg
  | node x a b iha ihb => show ρ x * a.neg.eval ρ + b.neg.eval ρ = _; simp only [eval, iha, ihb]; grind

@[simp] theorem apply_neg : p.neg.apply ρ φ = -p.apply ρ φ := by
  induction p with
  | const c => show (0 : R) = -0; grind
  | node x a b _ ih => show φ x * a.neg.eval ρ + b.neg.apply ρ φ = _; simp only [apply, eval_neg, ih]; grind

@[simp] theorem eval_sub : (p.sub q).eval ρ = p.eval ρ - q.eval ρ := by rw [sub, eval_add, eval_neg]; grind

@[simp] theorem apply_sub : (p.sub q).apply ρ φ = p.apply ρ φ - q.apply ρ φ := by rw [sub, apply_add, apply_neg]; grind

@[simp] theorem eval_mulVar (x : Nat) : (p.mulVar x).eval ρ = ρ x * p.eval ρ := by
  induction p with
  | const c => refine (cons_sound ρ ρ (const c) zero x).1.trans ?_; simp only [eval, eval_zero]; grind
  | node y a b iha ihb =>
    show eval ρ ((Nat.ble x y).rec (node y (a.mulVar x) (b.mulVar x)) (node x (node y a b) zero)) = _
    cases Nat.ble x y <;> simp only [eval, eval_zero, iha, ihb] <;> grind

@[simp] theorem eval_mul : (p.mul q).eval ρ = p.eval ρ * q.eval ρ := by
  induction p with
  | const c =>
    simp only [mul, rec_eq_cond]
    split
    next zero => simp only [eval, eval_zero, Coefficient.value_eq_zero zero]; grind
    next => exact eval_scale ..
  | node x a b iha ihb => show (((a.mul q).mulVar x).add (b.mul q)).eval ρ = _; simp [iha, ihb]; grind

@[simp] theorem eval_pow : ∀ n : Nat, (p.pow n).eval ρ = p.eval ρ ^ n
  | 0 => (eval_one ρ).trans (Lean.Grind.Semiring.pow_zero _).symm
  | n + 1 => by
    show (p.mul (p.pow n)).eval ρ = _
    rw [eval_mul, eval_pow n, Lean.Grind.Semiring.pow_succ]; grind

theorem eval_eq_zero {p : Poly} (h : p.isZero = true) : p.eval ρ = 0 := by
  induction p with
  | const c => exact Coefficient.value_eq_zero h
  | node x a b iha ihb =>
    have both : a.isZero = true ∧ b.isZero = true := by
      simpa using (rec_eq_cond false b.isZero a.isZero).symm.trans h
    rw [eval, iha both.1, ihb both.2]; grind

theorem eval_eq_eval {p q : Poly} (h : (p.sub q).isZero = true) : p.eval ρ = q.eval ρ := by
  have := eval_eq_zero ρ h
  rw [eval_sub] at this; grind

@[simp] theorem apply_smul : (p.smul q).apply ρ φ = p.eval ρ * q.apply ρ φ := by
  induction q with
  | const c => show (0 : R) = _ * 0; grind
  | node j a b _ ih =>
    show (cons j (p.mul a) (p.smul b)).apply ρ φ = _
    simp only [cons_sound, apply, eval_mul, ih]; grind

@[simp] theorem eval_row (x : Nat → Nat) : (p.row x).eval ρ = p.apply ρ fun j => ρ (x j) := by
  induction p with
  | const c => exact eval_zero ρ
  | node j a b _ ih => show ((a.mulVar (x j)).add (b.row x)).eval ρ = _; simp [ih]

end
end Poly
end Proofcheck.Certificate
