import Proofcheck.Certificate.Formula

/-!
# The certificate checker

A derivation shows that a polynomial is positive, nonnegative or zero; a step that does not apply shows only `0 ≥ 0`.
A refutation shows that the conditions in force cannot all hold. The kernel runs the checker by evaluation.
`Soundness.lean` shows that its yes can be trusted.
-/

namespace Proofcheck.Certificate

inductive Relation where
  | positive | nonnegative | zero

structure Sign where
  relation : Relation
  poly : Poly

inductive Derivation where
  | zero | one
  | given (path : Nat)
  | square (a : Scalar) | normSq (v : Vector)
  | add (d e : Derivation) | mul (d e : Derivation)
  /-- By a positive number. -/
  | scale (c : Number) (d : Derivation)
  /-- Any multiple of zero. -/
  | multiple (a : Scalar) (d : Derivation)
  /-- The second half of an `or`, where `d` rules out the first. -/
  | resolve (path : Nat) (d : Derivation)
  /-- `⟪v, w⟫ = 0`, where `d` is about `-‖v‖²`. -/
  | orthogonal (v w : Vector) (d : Derivation)
  /-- The mean of `d`, which is the sum of the terms whose means the conjunction at `path` gives. -/
  | average (path : Nat) (d : Derivation)

inductive Refutation where
  | absurd (d : Derivation)
  | falsity (path : Nat)
  | cases (path : Nat) (first second : Refutation)
  /-- `proof` refutes the opposite of `f`, and `rest` may use `f`. -/
  | lemma (f : Formula) (proof rest : Refutation)
  /-- The same for every sample. -/
  | general (f : Formula) (proof rest : Refutation)

/-- A refutation of the opposite of each conjunct of a claim in turn. -/
inductive Proof where
  | last (r : Refutation)
  | next (r : Refutation) (rest : Proof)

noncomputable section

def Relation.add : Relation → Relation → Relation
  | zero, r | r, zero => r
  | nonnegative, nonnegative => nonnegative
  | _, _ => positive

def Relation.mul : Relation → Relation → Relation
  | zero, _ | _, zero => zero
  | positive, positive => positive
  | _, _ => nonnegative

def Sign.nothing : Sign := ⟨.nonnegative, .zero⟩

def Sign.add (s t : Sign) : Sign := ⟨s.relation.add t.relation, s.poly.add t.poly⟩

/-- The polynomial is a number, and the number has another sign. -/
def Sign.isAbsurd (s : Sign) : Bool :=
  let c := s.poly.constantTerm
  (s.poly.sub (.const c)).isZero && (Nat.blt c.1 c.2 || match s.relation with
    | .positive => Nat.beq c.1 c.2 | .nonnegative => false | .zero => Nat.blt c.2 c.1)

def Formula.sign : Formula → Sign
  | lt a b => ⟨.positive, b.poly.sub a.poly⟩
  | le a b => ⟨.nonnegative, b.poly.sub a.poly⟩
  | eq a b => ⟨.zero, a.poly.sub b.poly⟩
  | same u v => ⟨.zero, (Scalar.normSq (u.sub v)).poly.neg⟩
  | different u v => ⟨.positive, (Scalar.normSq (u.sub v)).poly⟩
  | _ => .nothing

def Sign.rulesOut (s : Sign) (f : Formula) : Bool :=
  match f, s.relation with
  | .ne a b, .zero => ((a.poly.sub b.poly).sub s.poly).isZero
  | f, _ => (f.sign.add s).isAbsurd

/-- The sum of the terms, and the sum of their means. -/
def Formula.sums : Formula → Poly × Poly
  | hasMean t m => (t.poly, m.poly)
  | and f g => (f.sums.1.add g.sums.1, f.sums.2.add g.sums.2)
  | _ => (.zero, .zero)

def Derivation.sign (known : Formula) : Derivation → Sign
  | zero => ⟨.zero, .zero⟩
  | one => ⟨.positive, .one⟩
  | given path => (known.part path).sign
  | square a => ⟨.nonnegative, a.poly.mul a.poly⟩
  | normSq v => ⟨.nonnegative, (Scalar.normSq v).poly⟩
  | add d e => (d.sign known).add (e.sign known)
  | mul d e => ⟨(d.sign known).relation.mul (e.sign known).relation, (d.sign known).poly.mul (e.sign known).poly⟩
  | scale c d =>
    let weight := Coefficient.ofRational c.rational
    bif Nat.blt weight.2 weight.1 then ⟨(d.sign known).relation, (d.sign known).poly.scale weight⟩ else .nothing
  | multiple a d => match (d.sign known).relation with
    | .zero => ⟨.zero, a.poly.mul (d.sign known).poly⟩
    | _ => .nothing
  | resolve path d =>
    let options := (known.part path).alternatives
    bif (d.sign known).rulesOut options.1 then options.2.sign else .nothing
  | orthogonal v w d =>
    bif (d.sign known).rulesOut (.different v .zero) then ⟨.zero, (Scalar.dot v w).poly⟩ else .nothing
  | average path d =>
    let sums := (known.part path).sums
    let s := d.sign known.lasting
    bif (s.poly.sub sums.1).isZero then ⟨s.relation, sums.2⟩ else .nothing

def Refutation.check (known : Formula) : Refutation → Bool
  | absurd d => (d.sign known).isAbsurd
  | falsity path => (known.part path matches .falsity)
  | cases path first second =>
    let options := (known.part path).alternatives
    first.check (options.1.and known) && second.check (options.2.and known)
  | lemma f proof rest => proof.check (f.opposite.and known) && rest.check (f.and known)
  | general f proof rest => proof.check (f.opposite.and known.lasting) && rest.check (f.always.and known)

def Proof.check (known : Formula) : Proof → Formula → Bool
  | last r, claim => r.check (claim.opposite.and known)
  | next r rest, .and goal claim => r.check (goal.opposite.and known) && rest.check (goal.always.and known) claim
  | _, _ => false

end
end Proofcheck.Certificate
