"""The search for a certificate: split on each `or`, and refute the comparisons of each case."""

from collections.abc import Hashable, Iterator

from proofcheck.language.tree import Compare, Node, Or, conjuncts, is_call, negated, substitute, walk
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.finders.combining import Combiner, Effort
from proofcheck.proofs.finders.lemmas import Lemmas
from proofcheck.proofs.finders.norms import add_norm_lemmas
from proofcheck.proofs.finders.rows import Rows, shape
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.trusted.polynomial import TooLarge
from proofcheck.solvers.deadline import Deadline

Context = dict[Node, bool]  # as in the kernel
Cases = dict[Hashable, tuple[Lemmas, Combiner]]


class CertificateSearch:
    """It remembers its work, so that a second call with more time or effort resumes the first."""

    def __init__(self, sequent: Sequent) -> None:
        self.sequent = sequent
        self._make = Rows()
        self._cases: Cases = {}

    def find(self, effort: Effort, deadline: Deadline) -> tuple[rule.Refutation, ...] | None:
        """Refutations for the kernel to check, or None."""
        facts = [fact for fact in self.sequent.facts if fact.rule != "congruence" or effort > Effort.QUICK]
        facts.sort(key=lambda fact: fact.kind != "premise")  # the author's own case splits come first
        context = {part: True for fact in facts for part in conjuncts(fact.condition)}
        refutations = []
        for goal in self.sequent.goals:
            try:
                refutation = _Tableau(self._make, self._cases, effort, deadline).prove(context, goal)
            except (TooLarge, OverflowError):
                return None
            if refutation is None:
                return None
            refutations.append(refutation)
            context |= dict.fromkeys(conjuncts(goal), True)
        return tuple(refutations)


class _Tableau:
    def __init__(self, make: Rows, cases: Cases, effort: Effort, deadline: Deadline) -> None:
        self.make, self.cases, self.effort, self.deadline = make, cases, effort, deadline
        self._closed: dict[Node, rule.Refutation | None] = {}  # many splits share a case, such as a guard

    def prove(self, context: Context, goal: Node) -> rule.Refutation | None:
        """What a case split shows holds only for the sample at hand, so what is to be averaged is shown first."""
        lemmas = []
        for condition, proof in self._pointwise_lemmas(context, goal):
            lemmas.append((condition, proof))
            context = context | dict.fromkeys(conjuncts(condition), True)
        refutation = self.suppose(context, negated(goal), set())
        for condition, proof in reversed(lemmas):
            if refutation and rule.relied_on(refutation).intersection(conjuncts(condition)):
                refutation = rule.Lemma(condition, proof, refutation)
        return refutation

    def _pointwise_lemmas(self, context: Context, goal: Node) -> Iterator[tuple[Node, rule.Refutation]]:
        """The last case of an `or` if it alone is possible, such as that a root exists; and the goal without means."""
        pointwise = _without_means(goal)
        if pointwise is goal:
            return
        splits = [c for c in context if isinstance(c, Or) and c.random and _is_open(c, context)]
        glance = _Tableau(self.make, self.cases, Effort.GLANCE, self.deadline)
        for split in splits:
            plain = {other: True for other in context if other is split or not isinstance(other, Or)}
            if proof := glance.suppose(plain, negated(split.parts[-1]), set()):
                yield split.parts[-1], proof
        if self.effort > Effort.QUICK and pointwise.random:
            half = _Tableau(self.make, self.cases, self.effort, self.deadline.within(self.deadline.seconds / 2))
            if proof := half.suppose(context, negated(pointwise), set()):
                yield pointwise, proof

    def suppose(self, context: Context, condition: Node, focus: set[Node]) -> rule.Refutation | None:
        parts = conjuncts(condition)
        return self._refute({part: not part.random for part in parts} | context, focus | set(parts))

    def _refute(self, context: Context, focus: set[Node]) -> rule.Refutation | None:
        if self.deadline.passed:
            return None
        open_splits = [condition for condition in context if _is_open(condition, context)]
        if first := next((condition for condition in open_splits if condition in focus), None):
            return self._split(context, first, focus)
        lemmas, combiner = self._prepared(context, focus)
        split = next((condition for condition in open_splits if not self._is_settled(condition, lemmas)), None)
        for effort in [Effort.GLANCE] if split else list(Effort)[: self.effort + 1]:
            if row := combiner.contradiction(effort, self.deadline):
                return lemmas.around(rule.Contradiction(row.derivation))
        return self._split(context, split, focus) if split else None

    def _prepared(self, context: Context, focus: set[Node]) -> tuple[Lemmas, Combiner]:
        key = frozenset(context.items()), frozenset(focus)
        if key in self.cases:
            return self.cases[key]
        known = [
            condition for condition in context if isinstance(condition, Compare) and not rule.alternatives(condition)
        ]
        given = [(condition, self.make.given(condition, context[condition], condition in focus)) for condition in known]
        lemmas = Lemmas(self.make, [row for _, row in given], all(context.values()), self.deadline)
        add_norm_lemmas(lemmas, given)
        terms = list(walk(*sorted(known, key=lambda condition: condition not in focus)))
        combiner = Combiner(self.make, lemmas.rows, terms, lemmas.signs)
        if not self.deadline.passed:
            self.cases[key] = lemmas, combiner
        return lemmas, combiner

    def _is_settled(self, condition: Node, lemmas: Lemmas) -> bool:
        """A denominator whose sign is known need not be split on."""
        if not isinstance(condition, Compare):
            return False
        difference, _ = self.make.lifting.comparison(condition)
        return any(row.shape in (shape(difference), shape(-difference)) for row in lemmas.signs.values())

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


def _without_means(goal: Node) -> Node:
    means = (node for node in walk(goal) if is_call(node, "mean"))
    return substitute(goal, {mean: mean.arguments[0] for mean in means})


def _is_open(condition: Node, context: Context) -> bool:
    cases = rule.alternatives(condition)
    return cases is not None and not any(all(part in context for part in conjuncts(case)) for case in cases)
