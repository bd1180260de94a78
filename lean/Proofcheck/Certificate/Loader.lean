import Lean.Elab.SyntheticMVars

/-!
# Loading certificates quickly

Lean's elaborator is far slower than its kernel on large terms, so these two forms hand terms to the kernel unexamined.
They need no trust: the kernel checks whatever they build.
-/

namespace Proofcheck.Certificate
open Lean Elab Term

/-- A term of constructors, with sharing. Each line is a constructor and its arguments: `7` is a number, and `@7` is
the term of line 7. The last line is the result. -/
elab "data% " text:str : term => do
  let mut terms : Array Expr := #[]
  for line in text.getString.splitOn "\n" do
    let constructor :: arguments := line.splitOn " " | continue
    let mut term := Lean.mkConst (`Proofcheck.Certificate ++ constructor.toName)
    for argument in arguments do
      let earlier := argument.startsWith "@"
      let some n := (if earlier then argument.drop 1 else argument).toNat? | throwError "not a number: {argument}"
      term := term.app (if earlier then terms.getD n (mkRawNatLit n) else mkRawNatLit n)
    terms := terms.push term
  return terms.back!

/-- Leave it to the kernel to see that the term has the expected type. -/
elab "kernel% " given:term : term <= expected => do
  let term ← withSynthesize (elabTerm given none)
  Meta.mkExpectedTypeHint term expected

end Proofcheck.Certificate
