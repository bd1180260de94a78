"""A step on finitely many samples, written out so that nothing in it is random."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from proofcheck.language import tree
from proofcheck.language.proof import Function, Proof
from proofcheck.language.tree import Name, Node
from proofcheck.proofs.sequent import Fact, Sequent
from proofcheck.proofs.trusted.facts import asserted, function_facts, standing_facts


def in_sample(name: Name, sample: int) -> Name:
    """A random name's copy for one sample. No user's name has a `#`."""
    return Name(f"{name.name}#{sample}", name.sort, False) if name.random else name


def at_sample(root: Node, sample: int, weights: Sequence[Node]) -> Node:
    """The tree for one sample, with each mean written as a weighted sum over all of them."""
    if not _has_samples(root):
        return root
    done: dict[Node, list[Node]] = {}
    samples = range(len(weights))
    for node in tree.walk(root):
        if isinstance(node, Name):
            done[node] = [in_sample(node, s) for s in samples]
        elif tree.is_call(node, "mean"):
            done[node] = [tree.plus(*map(tree.times, weights, done[node.arguments[0]]))] * len(weights)
        else:
            done[node] = [_rebuilt(node, done, s) for s in samples]
    return done[root][sample]


@lru_cache(maxsize=50_000)
def _has_samples(node: Node) -> bool:
    return node.random or tree.is_call(node, "mean") or any(map(_has_samples, node.children))


def _rebuilt(node: Node, done: Mapping[Node, list[Node]], sample: int) -> Node:
    if all(done[child][sample] is child for child in node.children):
        return node
    return tree.with_children(node, lambda child: done[child][sample])


def written_out(proof: Proof, premises: Mapping[str, Node], claim: Node, weights: Sequence[Node]) -> Sequent:
    """Every hypothesis for every sample, and the claim for the first. A function's facts link all the samples."""
    samples = range(len(weights))
    stated = [
        *standing_facts(proof),
        *(f for name, premise in premises.items() for f in asserted("premise", name, premise)),
    ]
    facts: dict[Fact, None] = {}
    for fact in stated:
        facts |= {replace(fact, condition=at_sample(fact.condition, s, weights)): None for s in samples}
    functions = dict.fromkeys(
        Function(
            in_sample(function.symbol, s),
            at_sample(function.strongly_convex, s, weights),
            function.smooth and at_sample(function.smooth, s, weights),
        )
        for function in proof.functions
        for s in samples
    )
    claim = at_sample(claim, 0, weights)
    return Sequent((*facts, *function_facts(tuple(functions), [claim, *(fact.condition for fact in facts)])), claim)
