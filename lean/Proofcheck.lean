import Proofcheck.Audit
import Proofcheck.Certificate
import Proofcheck.Headline

/-! Building this file builds the whole development and audits it. Start reading at `Proofcheck/Headline.lean`. -/

#audit_axioms
