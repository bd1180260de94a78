"""Tightening the last step of a proof. This runs in the worker."""

from dataclasses import replace

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.errors import InputError, Place
from proofcheck.language.folding import rational_value, truth_value
from proofcheck.language.notation import pretty
from proofcheck.language.proof import Function, Proof
from proofcheck.language.tree import Name, Node
from proofcheck.proofs.sequent import Fact
from proofcheck.proofs.tighten.claims import OpenClaim
from proofcheck.proofs.tighten.forms import OutOfScope
from proofcheck.proofs.tighten.rational import square_root
from proofcheck.proofs.tighten.result import Constant
from proofcheck.proofs.tighten.search import best_value
from proofcheck.proofs.trusted.polynomial import TooLarge, as_fraction


def best_constant(proof: Proof, scalar: Name, seconds: float) -> Constant:
    try:
        try:
            found = best_value(claim := OpenClaim.of(*_last_step(proof), scalar))
        except OutOfScope:
            found = best_value(claim := OpenClaim.of(*_last_step(_with_exact_roots(proof)), scalar))
    except OutOfScope as error:
        raise _refusal(proof, *error.args) from None
    except TooLarge:
        raise _refusal(proof, "it is too large to multiply out.") from None
    except OverflowError:
        raise _refusal(proof, "its numbers span more than 300 orders of magnitude. Use other units.") from None
    if found.status == "vacuous":
        found = _without_ratio(claim, seconds)
    if found.status != "vacuous" and (doubts := _doubts(proof, seconds)):
        found = replace(found, status="conditional", blamed=doubts)
    return replace(found, remarks=_remarks(proof, scalar, found))


def _last_step(proof: Proof) -> tuple[Proof, dict[str, Node], Node]:
    """Earlier steps that were proved add nothing to the assumptions, so only those in `using` count."""
    *earlier, step = proof.steps
    statements = proof.assumptions | {other.name: other.claim for other in earlier}
    names = proof.assumptions if step.using is None else step.using
    return proof, {name: statements[name] for name in names}, step.claim


def _with_exact_roots(proof: Proof) -> Proof:
    """With 3 for sqrt(9), as in a momentum that is given by the condition number."""
    constants = [c for function in proof.functions for c in (function.strongly_convex, function.smooth) if c]
    conditions = [*proof.assumptions.values(), *(s.claim for s in proof.steps), *(s.condition for s in proof.scalars)]
    done: dict[Node, Node] = {}
    for node in tree.walk(*constants, *conditions):
        new = node if done.keys().isdisjoint(node.children) else tree.with_children(node, lambda x: done.get(x, x))
        if isinstance(new, tree.Call) and new.function == "sqrt" and (value := rational_value(new.arguments[0])):
            root = square_root(fmpq(*value.as_integer_ratio()))
            new = new if root is None else tree.Const(as_fraction(root))
        if new is not node:
            done[node] = new

    def exact(node: Node) -> Node:
        return done.get(node, node)

    return replace(
        proof,
        scalars=tuple(replace(s, condition=exact(s.condition)) for s in proof.scalars),
        functions=tuple(
            Function(f.symbol, exact(f.strongly_convex), f.smooth and exact(f.smooth)) for f in proof.functions
        ),
        assumptions={name: exact(condition) for name, condition in proof.assumptions.items()},
        steps=tuple(replace(step, claim=exact(step.claim)) for step in proof.steps),
    )


def _refusal(proof: Proof, complaint: str, fact: Fact | None = None) -> InputError:
    steps = {step.name: f"step[{number}].claim" for number, step in enumerate(proof.steps, 1)}
    if fact is None:
        key = steps[proof.steps[-1].name]
    elif fact.name in proof.assumptions and fact.kind in ("premise", "defined"):
        key = f"assume.{fact.name}"
    elif any(function.symbol.name == fact.name for function in proof.functions) and fact.kind != "premise":
        key = f"functions.{fact.name}"
    else:
        key = steps.get(fact.name, f"scalars.{fact.name}")
    return Place(proof.source, key).error(f"`tighten` cannot use this: {complaint}")


def _without_ratio(claim: OpenClaim, seconds: float) -> Constant:
    """The hypotheses contradict each other, or they make the quantity 0."""
    from proofcheck.proofs.consistency import Consistency, Contradictory
    from proofcheck.proofs.decide import Proved, Question
    from proofcheck.solvers.deadline import Deadline

    answer = Consistency(claim.proof).of(claim.premises, Deadline.after(seconds))
    if isinstance(answer, Contradictory):
        return Constant("vacuous", certificate=answer.proved.certificate, blamed=answer.proved.premises)
    always = Question(claim.proof, claim.premises, claim.holds_at_every_value).settle(Deadline.after(seconds))
    if answer and isinstance(always, Proved):
        return Constant("unconstrained", certificate=always.certificate)
    return Constant("undecided")


def _doubts(proof: Proof, seconds: float) -> tuple[str, ...]:
    """The steps in `using` that `verify` does not prove."""
    used = [name for name in proof.steps[-1].using or () if name not in proof.assumptions]
    if not used:
        return ()
    from proofcheck.proofs.verify import verify_proof

    count = 1 + max(number for number, step in enumerate(proof.steps) if step.name in used)
    results = verify_proof(replace(proof, steps=proof.steps[:count]), seconds).steps
    return tuple(result.name for result in results if result.name in used and result.status != "proved")


def _remarks(proof: Proof, scalar: Name, found: Constant) -> tuple[str, ...]:
    (condition,) = (declared.condition for declared in proof.scalars if declared.node is scalar)
    value = found.upper and found.upper.tree
    if value and truth_value(tree.substitute(condition, {scalar: value})) is False:
        return (f"The file's own condition {pretty(condition)} was set aside, and this value does not meet it.",)
    return ()
