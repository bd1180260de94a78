"""Intermediate claims worth trying when a step is too hard to take at once."""

from collections.abc import Iterable, Iterator

from proofcheck.language import tree
from proofcheck.language.tree import Compare, Node
from proofcheck.proofs.trusted.lifting import ONE, Lifting, Vector
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial


def triangle_cuts(premises: Iterable[Node], claim: Node) -> Iterator[Node]:
    """For ‖v + c·e‖ ≤ R with a premise ‖e‖ ≤ B, the claim about the unperturbed vector: ‖v‖ ≤ R - |c|·B."""
    lifting, bounds = Lifting(), [part for premise in premises for part in tree.conjuncts(premise)]
    for whole, limit in _norm_bounds([claim]):
        vector = lifting.vector(whole)
        for perturbation, bound in _norm_bounds(bounds):
            part = lifting.vector(perturbation)
            pivot = next((atom for atom in part if atom in vector and part[atom].is_constant), None)
            if pivot is None:
                continue
            scale = vector[pivot].scaled(1 / part[pivot][()])
            rest = lifting.combine([(ONE, vector), (-scale, part)])
            if rest and len(rest) < len(vector) and len(scale) == 1:
                size = lifting.scalar_tree(-scale if scale.negative_part() else scale)
                yield Compare(
                    "<=", tree.call("norm", _grouped(lifting, rest)), tree.minus(limit, tree.times(size, bound))
                )


def _grouped(lifting: Lifting, vector: Vector) -> Node:
    """As a sum of monomials times numeric combinations, which Z3 can then name."""
    groups: dict[Monomial, Vector] = {}
    for atom, scale in vector.items():
        for monomial, coefficient in scale.items():
            groups.setdefault(monomial, {})[atom] = Polynomial.constant(coefficient)
    scales = (lifting.scalar_tree(Polynomial.monomial(*monomial)) for monomial in groups)
    return tree.plus(*map(tree.times, scales, map(lifting.vector_tree, groups.values())))


def _norm_bounds(conditions: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    for condition in conditions:
        match condition:
            case Compare("<=", tree.Call("norm", (v,)), bound) | Compare(">=", bound, tree.Call("norm", (v,))):
                yield v, bound
