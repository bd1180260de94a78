"""Asking Z3 whether a sequent holds in every dimension.

A certificate may suggest which instances of Cauchy–Schwarz to state and what to average. Those instances are true
whatever suggests them, and Z3 proves each averaged statement for itself, so its verdict owes nothing to the kernel.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import z3

from proofcheck.language import tree
from proofcheck.language.definedness import defined
from proofcheck.language.tree import Compare, Node, Sort, all_of, any_of, call, negated, squared, times
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.smt.space import Space
from proofcheck.proofs.statements import statement
from proofcheck.solvers.deadline import Deadline
from proofcheck.solvers.smt import check

_MOST_TO_PAIR = 8
_HIGHEST_RANK = 12
_FIRST_TURN_SECONDS = 0.3


def z3_proves(sequent: Sequent, deadline: Deadline, refutations: Sequence[rule.Refutation] = ()) -> bool:
    paired = _without_function_values(sequent)
    if paired and not refutations and z3_proves(paired, deadline.within(deadline.seconds * 0.6)):
        return True
    facts = [fact.guarded for fact in sequent.facts if fact.kind != "definition"]
    steps = [step for refutation in refutations for step in _steps(refutation)]
    suggested = [instance for step in steps for instance in _instances(step)]
    pointwise = [part for fact in facts for part in tree.conjuncts(fact)]
    for step in steps:
        if isinstance(step, rule.Averaged):
            lemma = statement(step.pointwise)
            if _entails(facts, all_of([defined(lemma), lemma]), suggested, deadline):
                pointwise.append(lemma)
    if any(tree.is_call(node, "mean") for node in tree.walk(sequent.claim, *facts)):
        facts += _averages(pointwise)
        facts += () if refutations else _second_moments([sequent.claim, *facts])
    return _entails(facts, all_of(sequent.goals), suggested if refutations else None, deadline)


def _without_function_values(sequent: Sequent) -> Sequent | None:
    """If only a function's own inequalities mention its values, add each to its mirror image, so that they cancel."""
    mirrored = {(f.name, f.rule, f.about): f for f in sequent.facts if f.rule in ("lower", "upper", "interpolation")}
    others = [fact for fact in sequent.facts if (fact.name, fact.rule, fact.about) not in mirrored]
    if not mirrored or any(isinstance(n, tree.Value) for n in tree.walk(sequent.claim, *(f.condition for f in others))):
        return None
    sums = []
    while mirrored:
        (name, kind, points), fact = mirrored.popitem()
        mirror = mirrored.pop((name, kind, points[::-1]), None)
        if mirror and isinstance(fact.condition, Compare):
            sides = map(tree.plus, fact.condition.children, mirror.condition.children)
            sums.append(replace(fact, condition=Compare(fact.condition.relation, *sides), rule=""))
    return Sequent((*others, *sums), sequent.claim)


def _entails(facts: list[Node], goal: Node, suggested: list[Node] | None, deadline: Deadline) -> bool:
    """The encodings take turns of growing length. One that has a model is dropped: the model may be spurious."""
    waiting: Iterable[list[z3.BoolRef]] = _encodings([negated(goal), *facts], suggested)
    turn = _FIRST_TURN_SECONDS
    while waiting:
        unsettled = []
        for formulas in waiting:
            verdict = check(formulas, min(turn, deadline.seconds)).verdict
            if verdict == "unsat" or deadline.passed:
                return verdict == "unsat"
            unsettled += [formulas] if verdict == "unknown" else []
        waiting, turn = unsettled, max(4 * turn, deadline.seconds if len(unsettled) == 1 else 0)
    return False


def _encodings(conditions: list[Node], suggested: list[Node] | None) -> Iterator[list[z3.BoolRef]]:
    """Formulas that have a model if the conditions do, in whatever dimension."""

    def translated(space: Space, extra: Sequence[Node] = ()) -> list[z3.BoolRef]:
        formulas = [*map(space.formula, [*conditions, *extra])]
        return [*formulas, *space.definitions]

    free = Space(None)
    bare, rank = translated(free), free.rank
    if suggested and rank:
        yield translated(free, suggested)
    if suggested is not None or not rank:
        yield bare
    if not rank:
        return
    loose = Space(None, loose=True)
    if (loosened := translated(loose)) and loose.has_loosened:
        yield loosened
    yield translated(free, _likely_instances(conditions))
    if suggested is None:
        yield bare
    if rank <= _HIGHEST_RANK:
        space = Space(rank)
        if (complete := translated(space)) and space.rank <= rank:
            yield complete


def _averages(pointwise: Iterable[Node]) -> Iterator[Node]:
    for condition in pointwise:
        if isinstance(condition, Compare) and condition.random and condition.relation != "!=":
            yield Compare(condition.relation, call("mean", condition.left), call("mean", condition.right))


def _second_moments(conditions: list[Node]) -> list[Node]:
    """Cauchy–Schwarz for means, between the random names."""
    names = [name for name in tree.names_in(*conditions) if name.random][:_MOST_TO_PAIR]
    functions = {node.function for node in tree.walk(*conditions) if isinstance(node, tree.Value | tree.Gradient)}

    def moment(x: Node, y: Node) -> Node:
        return call("mean", times(x, y) if x.sort is Sort.SCALAR else call("dot", x, y))

    quantities = [tree.ONE, *(name for name in names if name not in functions)]
    pairs = [(x, y) for x, y in combinations(quantities, 2) if x.sort is y.sort]
    bounds = [Compare("<=", squared(moment(x, y)), times(moment(x, x), moment(y, y))) for x, y in pairs]
    return [*bounds, *(Compare(">=", moment(x, x), tree.ZERO) for x in quantities)]


def _steps(step: rule.Derivation | rule.Refutation) -> Iterator[rule.Derivation | rule.Refutation]:
    for part in rule.parts_of(step):
        yield from _steps(part)
    yield step


def _instances(step: rule.Derivation | rule.Refutation) -> Iterator[Node]:
    match step:
        case rule.Square(base) if base.sort is Sort.VECTOR:
            yield _where_defined(statement(step))
        case rule.CauchySchwarz():
            yield _where_defined(statement(step))
        case rule.Orthogonal(u, v):
            yield _squared_cauchy_schwarz(u, v)


def _likely_instances(conditions: list[Node]) -> list[Node]:
    calls = [node for node in tree.walk(*conditions) if isinstance(node, tree.Call)]
    calls.sort(key=lambda node: node.function != "norm")
    vectors = list(dict.fromkeys(v for node in calls for v in node.arguments if v.sort is Sort.VECTOR))
    squares = [instance for vector in vectors for instance in _instances(rule.Square(vector))]
    return squares + [_squared_cauchy_schwarz(u, v) for u, v in combinations(vectors[:_MOST_TO_PAIR], 2)]


def _squared_cauchy_schwarz(u: Node, v: Node) -> Node:
    return _where_defined(Compare("<=", squared(call("dot", u, v)), times(call("dot", u, u), call("dot", v, v))))


def _where_defined(condition: Node) -> Node:
    return any_of([negated(defined(condition)), condition])
