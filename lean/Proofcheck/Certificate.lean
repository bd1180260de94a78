import Proofcheck.Audit
import Proofcheck.Analysis.Interpolation
import Proofcheck.Certificate.Ball
import Proofcheck.Certificate.Loader
import Proofcheck.Certificate.Soundness

/-! Everything that the theorems exported from a proof file need. -/
