"""Families and witnesses, put through the `derive` engine."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import sympy
from sympy import And, Expr

from proofcheck.language import errors, tree
from proofcheck.language.definedness import defined
from proofcheck.language.files import Source
from proofcheck.language.notation import plain
from proofcheck.language.number import Number
from proofcheck.language.parser import Scope, parse
from proofcheck.language.problem import load_problem
from proofcheck.language.symbolic import from_sympy, symbol, to_sympy
from proofcheck.language.tree import Compare, Node
from proofcheck.problems import constants
from proofcheck.problems.constants.estimate import Cases
from proofcheck.problems.constants.testpoints import Place, condition_at, limits_at
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Unsettled, substitute, tidy
from proofcheck.problems.exact.regimes import Regime, explore
from proofcheck.problems.minimise import minimisers
from proofcheck.problems.model import Model, build_model
from proofcheck.problems.update import UNKNOWN, round_objective, update_at
from proofcheck.regimes.families import KNOB, Family
from proofcheck.regimes.points import is_true
from proofcheck.regimes.question import PARAMETERS, Question, Witness

_CONDITIONS = {"gamma": "> 0", "beta": ">= gamma", "epsilon": ">= 0", "eta": "> 0", KNOB: ">= 1"}
_SCOPE = Scope({name: tree.scalar(name) for name in _CONDITIONS})


def _read(text: str) -> Node:
    return parse(text, _SCOPE, errors.Place("a family"))


@dataclass(frozen=True)
class Study:
    """A family with its parameters left symbolic."""

    family: Family
    drop: str | None
    model: Model

    @cached_property
    def ratios(self) -> Cases:
        """How far apart the two updates are, over how far apart the models are, in each regime without a tie."""
        model = self.model
        assert model.risk is not None
        objective, domain = round_objective(model, model.risk), model.as_candidate(model.domain)
        models = [to_sympy(_read(text)) for text in self.family.models]

        def ratio(regime: Regime) -> Expr:
            updates = []
            for deployed in models:
                goal = substitute(objective, {model.theta[0]: deployed})
                goal = regime.resolve(goal) if goal.has(UNKNOWN) else goal
                if (update := minimisers(goal, model.phi, domain, regime, model.seconds).only) is None:
                    raise Unsettled("the update is not one point")
                updates.append(update[0])
            return tidy((updates[1] - updates[0]) / (models[1] - models[0]))

        found = explore(ratio, model.assumptions, model.seconds)
        known = [(And(*regime.conditions), value) for regime, value in found if not isinstance(value, Unsettled)]
        return tuple((condition, side * value) for condition, value in known for side in (1, -1))

    @cached_property
    def attained(self) -> Cases:
        """The ratio's limit as the knob grows. Nothing, unless every member is shown to meet the hypotheses."""
        if _constants_if_fitting(self.model, self.drop, {name: symbol(name) for name in PARAMETERS}) is None:
            return ()
        knob, far = symbol(KNOB), Place(sympy.oo, -1)
        lasting = ((condition_at(condition, knob, far), value) for condition, value in self.ratios)
        return tuple((And(there, own), limit) for there, value in lasting for own, limit in limits_at(value, knob, far))


def study(family: Family, question: Question, seconds: float) -> Study:
    return _study(family, question.method, question.drop, seconds)


@lru_cache(maxsize=32)
def _study(family: Family, method: str, drop: str | None, seconds: float) -> Study:
    question = Question(tree.ONE, method=method)
    names = [name.name for name in question.parameters] + [KNOB] * family.has_knob
    model = _model(family.text(question, {name: _CONDITIONS[name] for name in names}), seconds)
    if family.requires:
        model = replace(model, assumptions=And(model.assumptions, to_sympy(_read(family.requires))))
    return Study(family, drop, model)


def _model(text: str, seconds: float) -> Model:
    return build_model(load_problem(Source("witness", text)), seconds)


def _constants_if_fitting(model: Model, drop: str | None, limits: Mapping[str, Expr]) -> dict[str, Expr | None] | None:
    """The problem's constants, if it meets the kept hypotheses within the limits and the dropped one not at all."""
    found = {name: part(model) for name, part in constants.PARTS.items() if name != "gamma_mean"}
    verdict, shape = constants.judge(model, constants.assemble(model, found)), found["domain"]
    if not isinstance(shape, constants.Shape):
        return None

    def demands() -> Iterator[ask.Formula]:
        yield shape.closed
        yield shape.not_convex if drop == "convex-domain" else shape.convex
        if drop == "strong-convexity":
            yield sympy.S(verdict.gamma.kind == "sharp" and verdict.gamma.value == 0)
        else:
            yield sympy.false if verdict.gamma.value is None else verdict.gamma.value >= limits["gamma"]
        for name, constant, limit in (
            ("smoothness", verdict.beta, "beta"),
            ("sensitivity", verdict.sensitivity, "epsilon"),
        ):
            if drop == name:
                yield sympy.S(constant.kind == "infinite")
            else:
                yield sympy.false if constant.value is None else constant.value <= limits[limit]

    if not ask.proves(And(*demands()), model.assumptions, seconds=model.seconds):
        return None
    return {name: getattr(verdict, name).value for name in ("gamma", "beta", "sensitivity")}


def replay(family: Family, question: Question, values: Mapping[Node, Node], seconds: float) -> Witness | None:
    """The witness at these values, if its problem file, read back and derived afresh, does break the bound."""
    if not is_true(tree.substitute(question.region, values), seconds):
        return None
    exact = {plain(name): to_sympy(value) for name, value in values.items()}
    models = [to_sympy(tree.substitute(_read(text), values)) for text in family.models]
    first, second = (plain(from_sympy(model)) for model in models)
    note = f"The models {first} and {second} have updates that lie too far apart."
    text = family.text(question, {plain(name): plain(value) for name, value in values.items()}, note, start=second)
    model = _model(text, seconds)
    try:
        one, other = (update_at(model, (deployed,)).only for deployed in models)
    except Unsettled:
        return None
    if one is None or other is None or (found := _constants_if_fitting(model, question.drop, exact)) is None:
        return None
    ratio, bound = tidy(abs((other[0] - one[0]) / (models[1] - models[0]))), tree.substitute(question.bound, values)
    is_undefined = is_true(tree.negated(defined(bound, False)), seconds)
    if not is_undefined and not is_true(tree.all_of([defined(bound), Compare(">", from_sympy(ratio), bound)]), seconds):
        return None
    return Witness(
        family.idea,
        {name.name: Number.of(exact[name.name]) for name in question.parameters},
        text,
        (Number.of(models[0]), Number.of(models[1])),
        (Number.of(one[0]), Number.of(other[0])),
        Number.of(ratio),
        None if is_undefined else Number.of(to_sympy(bound)),
        {name: None if value is None else Number.of(value) for name, value in found.items()},
    )
