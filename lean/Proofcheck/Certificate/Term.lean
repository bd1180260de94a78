import Proofcheck.Certificate.Polynomial
import Proofcheck.Certificate.Sampling

/-!
# Terms and their polynomials

Terms have sums, products and inner products. Anything else, such as a norm or a mean, is a numbered variable whose
value the environment gives: fixed if the number is even, and varying with the sample if it is odd.

Main result: `Scalar.eval_poly`, a term equals its polynomial.
-/

namespace Proofcheck.Certificate
open Lean.Grind Field.NormNum

/-- Arithmetic on numerals. -/
inductive Number where
  | nat (n : Nat)
  | neg (a : Number) | abs (a : Number) | pow (a : Number) (n : Nat)
  | add (a b : Number) | sub (a b : Number) | mul (a b : Number) | div (a b : Number)
  | max (a b : Number) | min (a b : Number)

mutual
inductive Scalar where
  | number (c : Number) | var (i : Nat)
  | neg (a : Scalar) | add (a b : Scalar) | sub (a b : Scalar) | mul (a b : Scalar)
  | div (a : Scalar) (c : Number) | pow (a : Scalar) (n : Nat)
  | dot (u v : Vector) | normSq (v : Vector)

inductive Vector where
  | zero | var (i : Nat)
  | neg (v : Vector) | add (u v : Vector) | sub (u v : Vector) | smul (a : Scalar) (v : Vector)
end

structure Env (R V Ω : Type) [OrderedField R] [InnerProductSpace R V] where
  sampling : Sampling R V Ω
  scalars : List R
  randomScalars : List (Ω → R)
  vectors : List V
  randomVectors : List (Ω → V)

/-- Vectors are numbered below this, so that one number can name a pair of them. -/
def width : Nat := nat_lit 1048576

noncomputable section

variable {R V Ω : Type} [OrderedField R] [InnerProductSpace R V] (env : Env R V Ω) (ω : Ω)

/-! ## What terms mean -/

def lookUp {X : Type} (fixed : List X) (random : List (Ω → X)) (default : X) (i : Nat) : X :=
  bif Nat.beq (i % 2) 0 then fixed.getD (i / 2) default else random.getD (i / 2) (fun _ => default) ω

def Env.scalar (i : Nat) : R := lookUp ω env.scalars env.randomScalars 0 i

def Env.vector (i : Nat) : V := lookUp ω env.vectors env.randomVectors 0 i

def Number.eval : Number → R
  | nat n => OfNat.ofNat n
  | neg a => -a.eval | abs a => Proofcheck.abs a.eval | pow a n => a.eval ^ n
  | add a b => a.eval + b.eval | sub a b => a.eval - b.eval | mul a b => a.eval * b.eval | div a b => a.eval / b.eval
  | max a b => Max.max a.eval b.eval | min a b => Min.min a.eval b.eval

mutual
def Scalar.eval : Scalar → R
  | .number c => c.eval | .var i => env.scalar ω i
  | .neg a => -a.eval | .add a b => a.eval + b.eval | .sub a b => a.eval - b.eval | .mul a b => a.eval * b.eval
  | .div a c => a.eval / c.eval | .pow a n => a.eval ^ n
  | .dot u v => ⟪u.eval, v.eval⟫ | .normSq v => ‖v.eval‖ ^ 2

def Vector.eval : Vector → V
  | .zero => 0 | .var i => env.vector ω (i % width)
  | .neg v => -v.eval | .add u v => u.eval + v.eval | .sub u v => u.eval - v.eval | .smul a v => a.eval • v.eval
end

/-! ## Their polynomials -/

def Number.rational : Number → Rat
  | nat n => n
  | neg a => -a.rational | pow a n => a.rational ^ n
  | add a b => a.rational + b.rational | sub a b => a.rational - b.rational
  | mul a b => a.rational * b.rational | div a b => a.rational / b.rational
  | abs a => if 0 ≤ a.rational then a.rational else -a.rational
  | max a b => if a.rational ≤ b.rational then b.rational else a.rational
  | min a b => if a.rational ≤ b.rational then a.rational else b.rational

/-- The polynomial variable for the inner product of two vectors. Those of the scalars come after all of these. -/
def pair (i j : Nat) : Nat :=
  (Nat.ble i j).rec (Nat.add (Nat.mul (Nat.mod j width) width) (Nat.mod i width))
    (Nat.add (Nat.mul (Nat.mod i width) width) (Nat.mod j width))

def Env.variables (x : Nat) : R :=
  if x < width * width then ⟪env.vector ω (x / width), env.vector ω (x % width)⟫ else env.scalar ω (x - width * width)

mutual
def Scalar.poly : Scalar → Poly
  | .number c => .const (.ofRational c.rational) | .var i => .node (Nat.add (Nat.mul width width) i) .one .zero
  | .neg a => a.poly.neg | .add a b => a.poly.add b.poly | .sub a b => a.poly.sub b.poly | .mul a b => a.poly.mul b.poly
  | .div a c => a.poly.scale (.ofRational c.rational⁻¹) | .pow a n => a.poly.pow n
  | .dot u v => u.poly.dot pair v.poly | .normSq v => v.poly.dotSelf pair

def Vector.poly : Vector → Poly
  | .zero => .zero | .var i => .node i .one .zero
  | .neg v => v.poly.neg | .add u v => u.poly.add v.poly | .sub u v => u.poly.sub v.poly
  | .smul a v => a.poly.smul v.poly
end

@[simp] theorem Number.ofRat_rational (c : Number) : (ofRat c.rational : R) = c.eval := by
  have ordered (a b : Rat) : if a ≤ b then (ofRat a : R) ≤ ofRat b else (ofRat b : R) ≤ ofRat a := by
    split <;> exact ofRat_le_ofRat (by grind)
  induction c with
  | nat n => exact (ofNat_eq n).symm
  | abs a =>
    have := ordered 0 a.rational; have : (0 : R) = ofRat 0 := ofNat_eq 0
    simp only [rational, eval]; split <;> simp only [ofRat_neg, *, ite_true, ite_false] at * <;> grind
  | max a b iha ihb =>
    have := ordered a.rational b.rational; have := max_cases (R := R) a.eval b.eval
    simp only [rational, eval]; clear ordered; grind only
  | min a b iha ihb =>
    have := ordered a.rational b.rational; have := min_cases (R := R) a.eval b.eval
    simp only [rational, eval]; clear ordered; grind only
  | _ => simp only [rational, eval, ofRat_neg, ofRat_npow, ofRat_add, ofRat_sub, ofRat_mul, ofRat_div, *]

theorem Env.variables_pair (i j : Nat) :
    env.variables ω (pair i j) = ⟪env.vector ω (i % width), env.vector ω (j % width)⟫ := by
  have ordered (i j : Nat) :
      env.variables ω (i % width * width + j % width) = ⟪env.vector ω (i % width), env.vector ω (j % width)⟫ := by
    have : width = 1048576 := rfl
    rw [variables, if_pos (by rw [this]; omega)]
    congr 2 <;> rw [this] <;> omega
  unfold pair
  cases Nat.ble i j
  · exact (ordered j i).trans (inner_comm ..)
  · exact ordered i j

/-- The vector that a linear combination stands for. -/
def Poly.vector : Poly → V
  | .const _ => 0
  | .node j p q => p.eval (env.variables ω) • env.vector ω (j % width) + q.vector

theorem Poly.inner_vector (w : V) (v : Poly) :
    ⟪w, v.vector env ω⟫ = v.apply (env.variables ω) fun j => ⟪w, env.vector ω (j % width)⟫ := by
  induction v with
  | const => exact inner_zero_right w
  | node j p q _ ih => simp only [vector, apply, inner_add_right, inner_smul_right, ih]; grind only

theorem Poly.eval_dot (u v : Poly) : (u.dot pair v).eval (env.variables ω) = ⟪u.vector env ω, v.vector env ω⟫ := by
  induction u with
  | const => exact (eval_zero _).trans (inner_zero_left _).symm
  | node i a b _ ih =>
    show ((a.mul (v.row (pair i))).add (b.dot pair v)).eval _ = _
    simp only [eval_add, eval_mul, eval_row, Env.variables_pair, ← inner_vector, ih, vector, inner_add_left,
      inner_smul_left]

theorem Poly.eval_dotSelf (v : Poly) : (v.dotSelf pair).eval (env.variables ω) = ‖v.vector env ω‖ ^ 2 := by
  induction v with
  | const => exact (eval_zero _).trans (by rw [vector, norm_sq, inner_zero_left])
  | node i a b _ ih =>
    show ((a.mul ((a.mulVar (pair i i)).add ((b.row (pair i)).scale (.ofNat 2)))).add (b.dotSelf pair)).eval _ = _
    simp only [eval_add, eval_mul, eval_mulVar, eval_scale, eval_row, Coefficient.value_ofNat, Env.variables_pair,
      ← inner_vector, ih, vector]
    expand_inner; grind only

mutual
@[simp] theorem Scalar.eval_poly : ∀ t : Scalar, t.poly.eval (env.variables ω) = t.eval env ω
  | .number c => by simp [Scalar.poly, Scalar.eval]
  | .var i => by
    simp only [Scalar.poly, Scalar.eval, Poly.eval, Poly.eval_one, Poly.eval_zero, Nat.add_eq, Nat.mul_eq]
    rw [Env.variables, if_neg (by omega), Nat.add_sub_cancel_left]; grind only
  | .neg a | .pow a _ => by simp [Scalar.poly, Scalar.eval, a.eval_poly]
  | .add a b | .sub a b | .mul a b => by simp [Scalar.poly, Scalar.eval, a.eval_poly, b.eval_poly]
  | .div a c => by simp [Scalar.poly, Scalar.eval, a.eval_poly, ofRat_inv]; grind only
  | .dot u v => by rw [Scalar.poly, Scalar.eval, Poly.eval_dot, u.vector_poly, v.vector_poly]
  | .normSq v => by rw [Scalar.poly, Scalar.eval, Poly.eval_dotSelf, v.vector_poly]

theorem Vector.vector_poly : ∀ v : Vector, v.poly.vector env ω = v.eval env ω
  | .zero => rfl
  | .var i => eq_of_inner_eq fun w => by simp [Poly.inner_vector, Vector.poly, Vector.eval, Poly.zero]; grind only
  | .neg v => eq_of_inner_eq fun w => by
    simp [Poly.inner_vector, Vector.poly, Vector.eval, inner_neg_right, ← v.vector_poly]
  | .add u v | .sub u v => eq_of_inner_eq fun w => by
    simp [Poly.inner_vector, Vector.poly, Vector.eval, inner_add_right, inner_sub_right,
      ← u.vector_poly, ← v.vector_poly]
  | .smul a v => eq_of_inner_eq fun w => by
    simp [Poly.inner_vector, Vector.poly, Vector.eval, inner_smul_right, a.eval_poly, ← v.vector_poly]
end

/-! ## Terms that do not vary with the sample -/

mutual
def Scalar.isFixed : Scalar → Bool
  | .number _ => true | .var i => Nat.beq (i % 2) 0
  | .neg a | .div a _ | .pow a _ => a.isFixed
  | .add a b | .sub a b | .mul a b => a.isFixed && b.isFixed
  | .dot u v => u.isFixed && v.isFixed | .normSq v => v.isFixed

def Vector.isFixed : Vector → Bool
  | .zero => true | .var i => Nat.beq (i % width % 2) 0
  | .neg v => v.isFixed | .add u v | .sub u v => u.isFixed && v.isFixed | .smul a v => a.isFixed && v.isFixed
end

theorem eval_of_isFixed (ω' : Ω) : (∀ t : Scalar, t.isFixed = true → t.eval env ω = t.eval env ω') ∧
    ∀ v : Vector, v.isFixed = true → v.eval env ω = v.eval env ω' := by
  apply Scalar.isFixed.mutual_induct <;> intros <;>
    simp_all only [Scalar.isFixed, Vector.isFixed, Scalar.eval, Vector.eval, Env.scalar, Env.vector, lookUp,
      Bool.and_eq_true, cond_true]

end
end Proofcheck.Certificate
