"""Upper bounds on the worst case. Each is read from a bundled proof that has just been checked."""

from dataclasses import replace
from functools import lru_cache

from proofcheck.language import tree
from proofcheck.language.files import bundled_files
from proofcheck.language.proof import Proof, load_proof
from proofcheck.language.tree import Abbreviation, Compare, Node, Product
from proofcheck.proofs.verify import verify_proof
from proofcheck.regimes.question import PARAMETERS, Guarantee, Question

# For a method and a dropped hypothesis, the proof that does without it. Its step `contraction` states the rate.
_PROOFS = {
    ("minimize", None): "theorem",
    ("minimize", "smoothness"): "unmoved_data",
    ("gradient", None): "gradient_sharp",
    ("gradient", "strong-convexity"): "gradient_nonconvex",
}
_CONCLUSION = "contraction"


def guarantee(question: Question, seconds: float) -> Guarantee | None:
    name = _PROOFS.get((question.method, question.drop))
    return None if name is None else _checked(name, seconds)


@lru_cache(maxsize=8)
def _checked(name: str, seconds: float) -> Guarantee | None:
    return guarantee_from(name, load_proof(bundled_files()[name]), seconds)


def guarantee_from(name: str, proof: Proof, seconds: float) -> Guarantee | None:
    """None unless the conclusion, and every step that it rests on, is proved."""
    needed = {_CONCLUSION}
    for step in reversed(proof.steps):
        if step.name in needed:
            needed.update([*proof.assumptions, *(s.name for s in proof.steps)] if step.using is None else step.using)
    result = verify_proof(replace(proof, steps=tuple(step for step in proof.steps if step.name in needed)), seconds)
    if result.status != "proved":
        return None
    assumed = [condition for key, condition in proof.assumptions.items() if key in needed]
    conditions = [*(scalar.condition for scalar in proof.scalars), *assumed]
    requires = tree.all_of(c for c in conditions if set(tree.names_in(c)) <= set(PARAMETERS.values()))
    engines = tuple(e for e in ("sympy", "z3") if all(e in step.checked_by for step in result.steps))
    match next(step.claim for step in proof.steps if step.name == _CONCLUSION):
        case Compare("<=", _, Product((rate, _))):
            return Guarantee(name, proof.title, _written_out(rate), requires, len(result.steps), engines)
    raise ValueError(f"the step {_CONCLUSION} of {name} states no rate")


def _written_out(node: Node) -> Node:
    return _written_out(node.body) if isinstance(node, Abbreviation) else tree.with_children(node, _written_out)
