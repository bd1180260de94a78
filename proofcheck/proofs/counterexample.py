"""A checked witness, in the user's own names."""

from collections.abc import Mapping
from contextlib import suppress

from proofcheck.language import tree
from proofcheck.language.errors import EngineError
from proofcheck.language.number import Number
from proofcheck.language.proof import Proof
from proofcheck.language.symbolic import from_sympy
from proofcheck.language.tree import Node
from proofcheck.proofs.results import Counterexample, Sample, Values
from proofcheck.proofs.trusted.kernel import Rejected
from proofcheck.proofs.trusted.samples import at_sample
from proofcheck.proofs.trusted.witness import Evaluator, Undefined, Witness, check_witness


def counterexample(proof: Proof, premises: Mapping[str, Node], claim: Node, witness: Witness) -> Counterexample:
    try:
        undefined = check_witness(proof, premises, claim, witness)
    except Rejected as reason:
        raise EngineError(f"the checker rejected a counterexample: {reason}") from None
    evaluator, weights = Evaluator(witness), [tree.Const(weight) for weight in witness.weights]
    used = [node for node in tree.walk(*premises.values(), claim) if isinstance(node, tree.Value | tree.Gradient)]
    shown = [*(scalar.node for scalar in proof.scalars), *proof.vectors, *used]

    def values(sample: int, random: bool) -> Values:
        found: Values = {}
        for node in (node for node in shown if node.random == random):
            with suppress(Undefined):  # f at a point that has no value
                value = evaluator.value(at_sample(node, sample, weights))
                found[node] = tuple(map(Number.of, value)) if isinstance(value, tuple) else Number.of(value)
        return found

    is_random = any(node.random for node in shown)
    samples = tuple(Sample(weight, values(s, True)) for s, weight in enumerate(witness.weights) if is_random)
    broken = None if undefined else _evaluated(at_sample(claim, 0, weights), evaluator)
    return Counterexample(witness.dimension, values(0, False), samples, broken, undefined)


def _evaluated(false: Node, evaluator: Evaluator) -> Node:
    """A false condition with numbers for its sides; of an `and`, just the first false part."""
    if isinstance(false, tree.And):
        return _evaluated(next(part for part in false.parts if not evaluator.holds(part)), evaluator)
    if isinstance(false, tree.Or):
        return tree.Or(tuple(_evaluated(part, evaluator) for part in false.parts))
    return tree.with_children(false, lambda side: from_sympy(evaluator.value(side)))
