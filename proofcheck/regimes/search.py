"""Answering a question. This runs in the worker.

The worst case is pinned from both sides: a bundled proof bounds it from above, and real problems reach it from below.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import sympy

from proofcheck.language import tree
from proofcheck.language.definedness import defined
from proofcheck.language.symbolic import from_sympy, to_sympy
from proofcheck.language.tree import FALSE, Compare, Name, Node, all_of, any_of, negated
from proofcheck.problems.constants.estimate import Cases, pruned
from proofcheck.problems.constants.logic import shortened
from proofcheck.problems.exact.algebra import Undefined
from proofcheck.regimes.boxes import regime_map
from proofcheck.regimes.families import KNOB, families
from proofcheck.regimes.guarantees import guarantee
from proofcheck.regimes.points import is_true, small_point
from proofcheck.regimes.question import Answer, Guarantee, Question, Regime, Witness
from proofcheck.regimes.replay import replay, study
from proofcheck.solvers import smt

_TIES = (
    "What is left are parameters at which both models have the same set of several updates, "
    "so the answer depends on how ties are broken."
)
_UNSETTLED = "Z3 neither proved the bound nor found values that a problem file can state and that break it."


def answers(question: Question, axes: tuple[Name, ...] | None, seconds: float) -> Iterator[Answer]:
    """Ever fuller answers. Each is sound, so whichever is last when time runs out can stand. No axes, no map."""
    yield (answer := verdict(question, seconds))
    if answer.status == "violated":
        proved = guarantee(question, seconds)
        yield (answer := replace(answer, guarantee=proved, regime=violating_regime(question, proved, seconds)))
    if axes is not None:
        sides = violated_where(question, seconds), holds_where(question, guarantee(question, seconds))
        yield replace(answer, map=regime_map(answer, axes, *sides, seconds))


def verdict(question: Question, seconds: float) -> Answer:
    region = smt.solve([question.region], seconds)
    if region.verdict == "unsat":
        return Answer(question, "empty")
    if witness := find_witness(question, seconds):
        return Answer(question, "violated", witness)
    proved = guarantee(question, seconds)
    holds = holds_where(question, proved)
    if not is_true(any_of([negated(question.region), holds]), seconds):
        only_ties = question.drop is not None and proved is None
        only_ties &= is_true(negated(all_of([question.region, violated_where(question, seconds)])), seconds)
        return Answer(question, "undecided", guarantee=proved, reason=_TIES if only_ties else _UNSETTLED)
    if (region.verdict == "sat" and region.exact) or small_point(question.region, question.parameters, seconds):
        return Answer(question, "holds", guarantee=proved)
    return Answer(
        question, "undecided", guarantee=proved, reason="Nothing violates the bound, but the region may be empty."
    )


def find_witness(question: Question, seconds: float) -> Witness | None:
    # A point where the bound is merely undefined teaches less, so it comes second.
    for offence, family in product((_passes, _undefined_within), families(question)):
        names = (*question.parameters, *[tree.scalar(KNOB)] * family.has_knob)
        offends = offence(study(family, question, seconds).ratios, question.bound)
        values = None if offends is FALSE else small_point(all_of([question.region, offends]), names, seconds)
        if values and (witness := replay(family, question, values, seconds)):
            return witness
    return None


def _passes(cases: Cases, bound: Node) -> Node:
    """The condition that the bound is defined, and that the largest of the cases is above it."""
    above = (
        all_of([from_sympy(condition), *([] if value is sympy.oo else [Compare(">", from_sympy(value), bound)])])
        for condition, value in cases
    )
    return all_of([defined(bound), any_of(above)])


def _undefined_within(cases: Cases, bound: Node) -> Node:
    return all_of([negated(defined(bound, False)), any_of(from_sympy(condition) for condition, _ in cases)])


def attained(question: Question, seconds: float) -> Cases:
    """What the Lipschitz constant of G reaches, or comes arbitrarily close to, among the families."""
    standing = to_sympy(question.standing)
    cases = (case for family in families(question) for case in study(family, question, seconds).attained)
    return pruned(tuple(cases), standing)


def violated_where(question: Question, seconds: float) -> Node:
    cases = attained(question, seconds)
    return any_of([_passes(cases, question.bound), _undefined_within(cases, question.bound)])


def holds_where(question: Question, proved: Guarantee | None) -> Node:
    if proved is None:
        return FALSE
    return all_of([proved.requires, defined(question.bound), Compare("<=", proved.rate, question.bound)])


def violating_regime(question: Question, proved: Guarantee | None, seconds: float) -> Regime:
    """The violating part of the region, in SymPy's shorter words where Z3 confirms that they mean the same."""
    condition, outside = violated_where(question, seconds), negated(question.region)
    seconds /= 5  # The verdict is in, and a description is not worth a long wait.
    is_exact = is_true(any_of([outside, condition, holds_where(question, proved)]), seconds)
    try:
        short = from_sympy(shortened(to_sympy(condition), to_sympy(question.region)))
    except (TypeError, ValueError, Undefined):  # SymPy refuses to compare what has no real value, such as 1/0.
        short = tree.TRUE
    same = any_of([outside, all_of([defined(short), short, condition]), all_of([negated(short), negated(condition)])])
    return Regime(short if is_true(same, seconds) else condition, is_exact)
