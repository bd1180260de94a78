"""Checking a proof for its page, and again with each hypothesis switched off."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from proofcheck.commands.result import Progress
from proofcheck.commands.verify import through_lean
from proofcheck.language import tree
from proofcheck.language.declarations import Settings
from proofcheck.language.files import Source
from proofcheck.language.notation import pretty
from proofcheck.language.proof import Function, Proof, load_proof
from proofcheck.proofs.results import STEP_TIMEOUTS, ProofResult, StepResult
from proofcheck.proofs.verify import verify_proof, without
from proofcheck.render.document import Line, listed
from proofcheck.render.page.content import Hypothesis, ProofView
from proofcheck.solvers import worker

_RECHECK_SHARE = 1 / 4  # of the timeout: a page asks many more questions than `verify` does
_GRACE_SECONDS = 2.0
_CAN_FALL = ("proved", "conditional", "vacuous")


@dataclass(frozen=True)
class _Switch:
    name: str
    statement: Line
    weakened: Proof
    functions: tuple[str, ...] = ()  # that lose a property; with none, the switch is an assumption
    spared_rule: str = ""  # the one kind of fact about them that stays as it was


def own_proof(source: Source, settings: Settings | None, timeout: float, lean: bool, progress: Progress) -> ProofView:
    result = verify_proof(load_proof(source, settings), timeout, progress)
    return proof_view(result, worker.in_parallel(hypothesis_jobs(result, timeout, progress)), lean, progress)


def proof_view(result: ProofResult, hypotheses: list[Hypothesis], lean: bool, progress: Progress) -> ProofView:
    from proofcheck.lean_bridge.certificates import export_proof

    export = export_proof(result)
    checked = ProofResult(result.proof, through_lean(result, export, lean, progress))
    names = {step.name for step in result.steps}
    premises = {step.name: tuple(name for name in _premises(step) if name in names) for step in result.steps}
    return ProofView(checked, tuple(hypotheses), premises, export.statements)


def hypothesis_jobs(result: ProofResult, timeout: float, progress: Progress) -> list[Callable[[], Hypothesis]]:
    seconds = timeout * _RECHECK_SHARE
    return [partial(_switched_off, result, switch, seconds, progress) for switch in _switches(result.proof)]


def _premises(step: StepResult) -> tuple[str, ...]:
    return (
        (*step.used, *(d for d in step.doubts if d not in step.used))
        if step.status in _CAN_FALL
        else step.step.using or ()
    )


def _switches(proof: Proof) -> Iterator[_Switch]:
    """Each assumption, and each constant of strong convexity or smoothness, for all the functions that share it."""
    properties: tuple[tuple[str, Callable[[Function], tree.Node | None], Callable[[Function], Function], str], ...] = (
        ("strongly convex", lambda f: f.strongly_convex, lambda f: replace(f, strongly_convex=tree.ZERO), "upper"),
        ("smooth", lambda f: f.smooth, lambda f: replace(f, smooth=None), "lower"),
    )
    for word, constant_of, weaken, spared_rule in properties:
        for constant in dict.fromkeys(map(constant_of, proof.functions)):
            if constant is not None and constant is not tree.ZERO:
                chosen = [f.symbol for f in proof.functions if constant_of(f) is constant]
                functions = tuple(weaken(f) if f.symbol in chosen else f for f in proof.functions)
                statement = [*listed(chosen), " is " if len(chosen) == 1 else " are ", constant, f"-{word}."]
                name, names = f"{', '.join(map(pretty, chosen))} {word}", tuple(symbol.name for symbol in chosen)
                yield _Switch(name, statement, replace(proof, functions=functions), names, spared_rule)
    for name, condition in proof.assumptions.items():
        yield _Switch(name, [condition], without(proof, name))


def _may_use(step: StepResult, switch: _Switch) -> bool:
    if not switch.functions:
        return switch.name in _premises(step)
    if step.certificate is None:
        return step.status in _CAN_FALL
    facts = step.certificate.sequent.facts
    return any(fact.name in switch.functions and fact.rule != switch.spared_rule for fact in facts)


def _switched_off(result: ProofResult, switch: _Switch, seconds: float, progress: Progress) -> Hypothesis:
    """A step whose proof used the hypothesis is checked again. One that only rests on a fallen step is conditional."""
    if progress:
        progress(f"checking the proof without {switch.name}")
    users, changed, fallen = [], {}, set[str]()
    for index, step in enumerate(result.steps):
        now = step
        if _may_use(step, switch):
            standing = [s for s in result.steps[:index] if s.status == "proved" and s.name not in fallen]
            now = _checked_again(step, switch.weakened, standing, seconds) if step.status in _CAN_FALL else step
            users += [step.name] if now.status != "proved" or not switch.functions else []
        doubts = tuple(name for name in _premises(step) if name in fallen or name in step.doubts)
        if now.status in ("proved", "conditional") and doubts:
            now = replace(now, status="conditional", doubts=doubts)
        if now.status != step.status:
            changed[step.name] = now
            fallen |= {step.name} if now.status != "proved" else set()
    return Hypothesis(switch.name, switch.statement, tuple(users), changed)


def _checked_again(step: StepResult, proof: Proof, standing: list[StepResult], seconds: float) -> StepResult:
    """One step on its own, with the earlier steps that it may use taken as assumptions."""
    claims = {each.name: each.claim for each in proof.steps}
    using = next(each.using for each in proof.steps if each.name == step.name)
    if using is None:
        using = (*proof.assumptions, *(s.name for s in standing), *(name for name in step.used if name in claims))
    assumptions = {name: proof.assumptions.get(name) or claims[name] for name in using}
    alone = replace(proof, assumptions=assumptions, steps=(replace(step.step, using=None),))
    if step.status == "vacuous":
        return verify_proof(alone, seconds).steps[0]
    try:
        return worker.call(_first_verdict, alone, seconds, seconds=STEP_TIMEOUTS * seconds + _GRACE_SECONDS)
    except worker.OutOfTime:
        return StepResult(step.step, "undecided")


def _first_verdict(proof: Proof, seconds: float) -> StepResult:
    """In the worker. Fewer hypotheses cannot make a step vacuous, and the page shows no repair, so this is enough."""
    from proofcheck.proofs.steps import StepChecker

    return next(StepChecker(proof, [], seconds).check(proof.steps[0]))
