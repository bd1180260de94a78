"""The whole picture for full retraining: the rate is right, nothing less is, and each hypothesis is needed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from proofcheck.language.tree import ONE, Compare, Node, all_of, any_of, negated
from proofcheck.regimes.guarantees import guarantee
from proofcheck.regimes.points import is_true
from proofcheck.regimes.question import CLAIMS, HYPOTHESES, Finding, Question, formula
from proofcheck.regimes.search import find_witness, verdict, violated_where

_RATE = Question(formula("epsilon*beta/gamma"))


def findings(names: list[str], seconds: float) -> Iterator[Finding]:
    """The claims of these names, checked in turn. This runs in the worker."""
    checks: list[Callable[[Finding, float], Finding]]
    checks = [_rate_holds, _rate_is_attained, _threshold, *(partial(_is_needed, name) for name in HYPOTHESES)]
    by_name = dict(zip(CLAIMS, checks, strict=True))
    for name in names:
        yield by_name[name](Finding(name, CLAIMS[name], "undecided"), seconds)


def _rate_holds(finding: Finding, seconds: float) -> Finding:
    answer = verdict(_RATE, seconds)
    if answer.status == "undecided":
        return finding
    return replace(finding, outcome="confirmed" if answer.status == "holds" else "contradicted", witness=answer.witness)


def _rate_is_attained(finding: Finding, seconds: float) -> Finding:
    """The step size plays no part in full retraining, so it can stand for any positive margin."""
    smaller = Question(formula("epsilon*beta/gamma - eta"))
    if not _always(violated_where(smaller, seconds), smaller, seconds):
        return finding
    example = find_witness(Question(formula("99/100*epsilon*beta/gamma")), seconds)
    return replace(finding, outcome="confirmed", witness=example) if example else finding


def _threshold(finding: Finding, seconds: float) -> Finding:
    """From the threshold on, every rate below 1 is violated. Before it, the proved rate is below 1."""
    beyond = formula("epsilon >= gamma/beta")
    contracts, proved = Question(formula("1 - eta"), beyond), guarantee(_RATE, seconds)
    if proved is None or not _always(violated_where(contracts, seconds), contracts, seconds):
        return finding
    below_one = all_of([proved.requires, Compare("<", proved.rate, ONE)])
    if not _always(below_one, replace(_RATE, where=negated(beyond)), seconds):
        return finding
    example = find_witness(Question(ONE), seconds)
    return replace(finding, outcome="confirmed", witness=example) if example else finding


def _is_needed(hypothesis: str, finding: Finding, seconds: float) -> Finding:
    """Where the theorem would have promised a contraction."""
    witness = find_witness(replace(_RATE, where=formula("epsilon < gamma/beta"), drop=hypothesis), seconds)
    return replace(finding, outcome="confirmed", witness=witness) if witness else finding


def _always(claim: Node, question: Question, seconds: float) -> bool:
    return is_true(any_of([negated(question.region), claim]), seconds)
