"""What plain `verify` checks beside the steps of the proof: Lean, the bundled problems, the search, the numerics."""

from collections.abc import Callable
from functools import partial

from proofcheck.commands.derive import derive
from proofcheck.commands.result import Progress
from proofcheck.commands.search import whole_picture
from proofcheck.language.files import BUNDLED
from proofcheck.lean_bridge.library import check_library
from proofcheck.lean_bridge.toolchain import find_toolchain, how_to_get_lean
from proofcheck.render.checks import Check
from proofcheck.solvers import worker

_NUMERIC_SECONDS = 120.0


def banach(use_lean: bool, progress: Progress) -> Check:
    group = "Banach's theorem and the whole of Theorem 3.5, in Lean"
    if not use_lean or not find_toolchain():
        return Check("banach", "skipped", (), group, how_to_get_lean() if use_lean else "Left out by --no-lean.")
    library = check_library(progress)
    if not library.passed:
        return Check("banach", "refuted", (), group, library.message)
    return Check("banach", "proved", ("lean",), group, library.message)


def other_checks(timeout: float, progress: Progress) -> list[Callable[[], list[Check]]]:
    """Jobs that can run side by side."""
    problems = [partial(_problem, path.stem, timeout, progress) for path in sorted(BUNDLED.glob("problems/*.toml"))]
    return [*problems, partial(_search, timeout, progress), partial(_numerics, progress)]


def _problem(name: str, timeout: float, progress: Progress) -> list[Check]:
    if progress:
        progress(f"deriving {name}")
    derived = derive(BUNDLED / "problems" / f"{name}.toml", timeout=timeout)
    confirmed = sum(status == "confirmed" for _, status in derived.claims)
    status = {0: "proved", 1: "refuted", 3: "undecided"}[derived.exit_code]
    detail = f"{derived.problem.title}: {confirmed} of {len(derived.claims)} claims confirmed."
    return [Check(name, status, ("sympy", "z3"), "Counterexamples and examples, derived from loss and data", detail)]


def _search(timeout: float, progress: Progress) -> list[Check]:
    statuses = {"confirmed": "proved", "contradicted": "refuted", "undecided": "undecided"}
    group = "The search for parameters that break the bound"
    return [
        Check(finding.name, statuses[finding.outcome], ("sympy", "z3"), group, finding.sentence)
        for finding in whole_picture(timeout, progress)
    ]


def _numerics(progress: Progress) -> list[Check]:
    if progress:
        progress("evaluating the steps on real losses")
    return worker.call(_numeric_checks, seconds=_NUMERIC_SECONDS)


def _numeric_checks() -> list[Check]:
    from proofcheck.numerics.inequalities import quick_checks

    return [
        Check(
            f"numeric_{check.name}",
            "proved" if check.holds else "refuted",
            ("numpy",),
            "Steps 1 to 3 in floating point, which is evidence and not proof",
            f"{check.title}: {check.comparisons} comparisons; the closest is {check.left:.4g} ≤ {check.right:.4g}.",
        )
        for check in quick_checks()
    ]
