import Lean.Elab.Command
import Lean.Util.CollectAxioms

/-!
# The axiom audit

Lean accepts `sorry`, new axioms and `native_decide` with at most a warning, but each leaves an axiom behind.
`#audit_axioms` looks at every declaration that is not part of Lean itself, private and auxiliary ones too. It is an
error if any rests on an axiom other than the three of ordinary classical mathematics.
-/

namespace Proofcheck.Audit
open Lean Elab Command

def allowed : List Name := [``propext, ``Classical.choice, ``Quot.sound]

def isPartOfLean (module : Name) : Bool := [`Init, `Std, `Lean].contains module.getRoot

/-- Audit this file and its imports, and report what was audited as JSON. -/
elab "#audit_axioms" : command => do
  let env ← getEnv
  let imported := (env.header.moduleNames.zip env.header.moduleData).filter (!isPartOfLean ·.1)
  let here := env.checked.get.constants.foldStage2 (fun names name _ => names.push name) #[]
  let declarations := imported.flatMap (·.2.constNames) ++ here
  let mut seen : NameSet := {}
  for name in declarations do
    for ax in ← collectAxioms name do
      unless allowed.contains ax do
        throwError "audit: {name} rests on the axiom {ax}"
      seen := seen.insert ax
  let headline := (imported.filter (·.1 == `Proofcheck.Headline)).flatMap (·.2.constNames)
  let report := Json.mkObj [
    ("modules", toJson (imported.map (·.1))), ("headline", toJson (headline.filter (!·.isInternal))),
    ("declarations", toJson declarations.size), ("axioms", toJson seen.toList)]
  logInfo s!"audit passed: {report.compress}"

end Proofcheck.Audit
