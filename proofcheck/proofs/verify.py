"""Checking a whole proof, under a time limit that holds even if a solver hangs."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.proof import Proof
from proofcheck.proofs.results import STEP_TIMEOUTS, ProofResult, Status, StepResult
from proofcheck.solvers import worker

_GRACE_SECONDS = 2.0  # for checking what was found at the last moment


def verify_proof(
    proof: Proof, timeout: float = DEFAULT_TIMEOUT, progress: Callable[[str], None] | None = None
) -> ProofResult:
    results: list[StepResult] = []
    retried: set[int] = set()
    limit = STEP_TIMEOUTS * timeout + _GRACE_SECONDS
    while len(results) < len(proof.steps):
        latest = None
        _announce(proof, len(results), progress)
        statuses = [result.status for result in results]
        try:
            with closing(worker.stream(_check_steps, proof, statuses, timeout, seconds=limit)) as news:
                for result in news:
                    if result is None and latest is not None:
                        results.append(latest)
                        _announce(proof, len(results), progress)
                    latest = result
        except worker.OutOfTime as stop:
            if isinstance(stop, worker.Crashed) and len(results) not in retried:  # Z3 can fault as its timeout strikes
                retried.add(len(results))
            elif len(results) < len(proof.steps):
                results.append(latest or StepResult(proof.steps[len(results)], "undecided"))
    return ProofResult(proof, tuple(results))


def without(proof: Proof, assumption: str) -> Proof:
    """The proof with one assumption switched off."""
    assumptions = {name: condition for name, condition in proof.assumptions.items() if name != assumption}
    steps = (replace(s, using=s.using and tuple(name for name in s.using if name != assumption)) for s in proof.steps)
    return replace(proof, assumptions=assumptions, steps=tuple(steps))


def _announce(proof: Proof, index: int, progress: Callable[[str], None] | None) -> None:
    if progress and index < len(proof.steps):
        progress(f"checking step {index + 1} of {len(proof.steps)}, {proof.steps[index].name}")


def _check_steps(proof: Proof, statuses: list[Status], timeout: float) -> Iterator[StepResult | None]:
    """Each remaining step's results, and None when its last one is final."""
    from proofcheck.proofs.steps import StepChecker  # here, so that only the worker loads the solvers

    checker = StepChecker(proof, statuses, timeout)
    yield None
    for step in proof.steps[len(statuses) :]:
        for result in checker.check(step):
            yield result
        checker.statuses[step.name] = result.status
        yield None
