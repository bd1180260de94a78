"""The search for a certificate: split on each `or`, and refute the comparisons of each case."""

from proofcheck.language.tree import Call, Compare, Node, Or, conjuncts, negated, walk
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.finders.comparisons import Comparisons, Effort
from proofcheck.proofs.finders.effort import Deadline
from proofcheck.proofs.finders.rows import Rows
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.trusted.polynomial import TooLarge

Context = dict[Node, bool]  # as in the kernel


def find_certificate(sequent: Sequent, effort: Effort, deadline: Deadline) -> tuple[rule.Refutation, ...] | None:
    """Refutations for the kernel to check, or None."""
    facts = [fact for fact in sequent.facts if fact.rule != "congruence" or effort > Effort.QUICK]
    facts.sort(key=lambda fact: fact.kind != "premise")  # the author's own case splits come first
    context = {part: True for fact in facts for part in conjuncts(fact.condition)}
    make, refutations = Rows(), []
    for goal in sequent.goals:
        try:
            refutation = _Search(make, effort, deadline).prove(context, goal)
        except TooLarge:
            return None
        if refutation is None:
            return None
        refutations.append(refutation)
        context |= dict.fromkeys(conjuncts(goal), True)
    return tuple(refutations)


class _Search:
    def __init__(self, make: Rows, effort: Effort, deadline: Deadline) -> None:
        self.make, self.effort, self.deadline = make, effort, deadline
        self._closed: dict[Node, rule.Refutation | None] = {}  # many splits share a case, such as a guard

    def prove(self, context: Context, goal: Node) -> rule.Refutation | None:
        """What a case split shows holds only for the sample at hand. So where one case alone is possible, it becomes
        a lemma before any split, and can be averaged."""
        lemmas = []
        glance = _Search(self.make, Effort.GLANCE, self.deadline)
        for condition in list(context) if _has_mean(goal) else ():
            if isinstance(condition, Or) and condition.random and _is_open(condition, context):
                case = condition.parts[-1]
                plain = {other: True for other in context if other is condition or not isinstance(other, Or)}
                if proof := glance.suppose(plain, negated(case), set()):
                    lemmas.append((case, proof))
                    context = context | dict.fromkeys(conjuncts(case), True)
        refutation = self.suppose(context, negated(goal), set())
        for case, proof in reversed(lemmas):
            if refutation and rule.relied_on(refutation).intersection(conjuncts(case)):
                refutation = rule.Lemma(case, proof, refutation)
        return refutation

    def suppose(self, context: Context, condition: Node, focus: set[Node]) -> rule.Refutation | None:
        parts = conjuncts(condition)
        return self._refute({part: not part.random for part in parts} | context, focus | set(parts))

    def _refute(self, context: Context, focus: set[Node]) -> rule.Refutation | None:
        if self.deadline.passed:
            return None
        open_splits = [condition for condition in context if _is_open(condition, context)]
        if first := next((condition for condition in open_splits if condition in focus), None):
            return self._split(context, first, focus)
        known = {c: always for c, always in context.items() if isinstance(c, Compare) and not rule.alternatives(c)}
        comparisons = Comparisons(self.make, known, focus, all(context.values()), self.deadline)
        open_splits = [condition for condition in open_splits if not self._is_settled(condition, comparisons)]
        refutation = comparisons.refute(Effort.GLANCE if open_splits else self.effort)
        if refutation is None and open_splits:
            return self._split(context, open_splits[0], focus)
        return refutation

    def _is_settled(self, condition: Node, comparisons: Comparisons) -> bool:
        """A denominator whose sign is known need not be split on."""
        if not isinstance(condition, Compare):
            return False
        difference, _ = self.make.lifting.comparison(condition)
        return comparisons.shows_nonzero(difference)

    def _split(self, context: Context, condition: Node, focus: set[Node]) -> rule.Refutation | None:
        branches = []
        for case in rule.alternatives(condition) or ():
            branch = self._closed.get(case)
            if branch is None or not rule.relied_on(branch) <= {*context, *conjuncts(case)}:
                branch = self._closed[case] = self.suppose(context, case, focus)
            if branch is None or not rule.relied_on(branch) & (set(conjuncts(case)) - context.keys()):
                return branch  # a failure, or a refutation that did not need the split
            branches.append(branch)
        return rule.Cases(condition, tuple(branches))


def _has_mean(goal: Node) -> bool:
    return any(isinstance(node, Call) and node.function == "mean" for node in walk(goal))


def _is_open(condition: Node, context: Context) -> bool:
    cases = rule.alternatives(condition)
    return cases is not None and not any(all(part in context for part in conjuncts(case)) for case in cases)
