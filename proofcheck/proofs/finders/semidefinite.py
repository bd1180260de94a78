"""Steps that are semidefinite programs, or become ones when their scalars are guessed, go to `tighten`'s finder."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from proofcheck.language import tree
from proofcheck.language.proof import Function, Proof
from proofcheck.language.symbolic import to_sympy
from proofcheck.language.tree import Node, Sort
from proofcheck.proofs.certificate import Refutation
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.trusted.facts import names_of
from proofcheck.proofs.trusted.witness import Witness

# The finder is imported inside each function, since it loads SciPy and most proofs never need it.


def may_be_semidefinite(sequent: Sequent) -> bool:
    """It has vectors, nothing random, and no free scalar in a product with anything but a number."""
    nodes = list(tree.walk(sequent.claim, *sequent.conditions))
    if any(node.random for node in nodes) or not any(node.sort is Sort.VECTOR for node in nodes):
        return False
    products = (node.children for node in nodes if isinstance(node, tree.Product | tree.Quotient))
    return not any(any(map(_is_parameter, parts)) and sum(map(bool, map(names_of, parts))) > 1 for parts in products)


def _is_parameter(node: Node) -> bool:
    return bool(names := names_of(node)) and all(name.sort is Sort.SCALAR for name in names)


def propose(proof: Proof, premises: Mapping[str, Node], claim: Node) -> tuple[Refutation, ...] | Witness | None:
    from proofcheck.proofs.tighten import finder

    return finder.propose(proof, premises, claim)


def repair(proof: Proof, premises: Mapping[str, Node], claim: Node) -> Node | None:
    from proofcheck.proofs.tighten import finder

    return finder.repair(proof, premises, claim)


def witness_at(
    proof: Proof, premises: Mapping[str, Node], claim: Node, scalars: Mapping[Node, Fraction]
) -> Witness | None:
    """A witness with these values of the scalars, still to be checked against the step as it was written."""
    constants: dict[Node, Node] = {name: tree.Const(value) for name, value in scalars.items()}

    def pinned(node: Node) -> Node:
        return tree.substitute(node, constants)

    fixed = replace(
        proof,
        scalars=tuple(replace(scalar, condition=pinned(scalar.condition)) for scalar in proof.scalars),
        functions=tuple(
            Function(f.symbol, pinned(f.strongly_convex), f.smooth and pinned(f.smooth)) for f in proof.functions
        ),
    )
    found = propose(fixed, {name: pinned(premise) for name, premise in premises.items()}, pinned(claim))
    if not isinstance(found, Witness):
        return None
    points = [node for node in tree.walk(claim, *premises.values()) if isinstance(node, tree.Value | tree.Gradient)]
    both: list[Node] = [kind(node.function, node.point) for node in points for kind in (tree.Value, tree.Gradient)]
    values = {node: found.values[pinned(node)] for node in both if pinned(node) in found.values}
    return replace(found, values={**found.values, **values, **{name: to_sympy(c) for name, c in constants.items()}})
