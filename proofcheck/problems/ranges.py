"""Refusing problems that describe no distribution, for some model or parameter value that they allow."""

import sympy

from proofcheck.language.errors import Place
from proofcheck.language.notation import plain
from proofcheck.language.symbolic import from_sympy
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Undefined, Unsettled, compare
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.exact.solutions import is_true, solve
from proofcheck.problems.means import Draw
from proofcheck.problems.model import Model

_NEEDS = {
    "Normal": "the standard deviation of a Normal cannot be negative",
    "Uniform": "a Uniform needs low <= high",
    "Bernoulli": "the probability of a Bernoulli has to lie between 0 and 1",
    "Exponential": "the mean of an Exponential cannot be negative",
    None: "this expression needs a value",
}


def check_ranges(model: Model) -> tuple[str, ...]:
    """Raises InputError. What could be neither refused nor confirmed comes back as cautions."""
    place = Place(model.problem.source)
    for key, formula, message in (
        ("parameters", model.assumptions, "no values meet all the conditions on the parameters. Relax one."),
        ("domain", sympy.And(model.assumptions, model.domain), "no model lies in the domain. Widen it."),
        ("start", model.allowed, "the start lies outside the domain. Choose a start inside it."),
    ):
        if ask.satisfiable(formula, seconds=model.seconds) is False:
            raise (place / key).error(message)
    if model.gradient_step is not None:
        positive = compare(model.gradient_step, ">")
        _require(model, positive, [], place / "gradient_step", "the step size has to be positive")
    if model.memory is not None:
        _require(model, _is_share(model.memory), [], place / "memory", "this weight has to lie between 0 and 1")
    cautions = []
    for index, (draw, entry) in enumerate(zip(model.data, model.problem.data, strict=True)):
        earlier = _ancestors(draw, model.data[:index])
        valid = _in_range(draw) if draw.family or not earlier else sympy.true
        if not _require(
            model, valid, [model.domain, *(each.support for each in earlier)], entry.place, _NEEDS[draw.family]
        ):
            cautions.append(f"It was assumed, not shown, that the arguments of `{draw.symbol}` stay in range.")
    return tuple(cautions)


def _require(model: Model, valid: Formula, given: list[Formula], place: Place, need: str) -> bool:
    regime, known = Regime(sympy.true, model.seconds), sympy.And(model.assumptions, *given)
    names = tuple(sorted(valid.free_symbols | known.free_symbols, key=str))
    verdict, values = ask.example(known, of=names, but_not=valid, seconds=model.seconds)
    try:
        if not valid.free_symbols:
            verdict = not is_true(valid, regime)
        elif verdict is None and values:
            at = regime.at(names, list(values.values()))
            verdict = (is_true(known, at) and not is_true(valid, at)) or None
        if verdict is None and len(names) == 1:
            verdict, values = not solve(known & (~valid).to_nnf(), names, regime, model.seconds).is_empty, {}
    except (Unsettled, Undefined):
        return False
    if verdict:
        shown = ", ".join(f"{x} = {plain(from_sympy(v))}" for x, v in values.items() if x in valid.free_symbols)
        mend = (
            "Restrict `domain` or the parameters, or clip it with min and max." if valid.free_symbols else "Change it."
        )
        raise place.error(f"{need}, and that fails{' at ' if shown else ''}{shown}. {mend}")
    return verdict is False


def _ancestors(draw: Draw, earlier: tuple[Draw, ...]) -> list[Draw]:
    found = [draw]
    for other in reversed(earlier):
        if any(argument.has(other.symbol) for each in found for argument in each.arguments):
            found.append(other)
    return found[1:]


def _is_share(value: sympy.Expr) -> Formula:
    return sympy.And(compare(value, ">=", 0), compare(value, "<=", 1))


def _in_range(draw: Draw) -> Formula:
    first, last = draw.arguments[0], draw.arguments[-1]
    if draw.family == "Bernoulli":
        return _is_share(first)
    if draw.family is None:
        return sympy.true if first.is_polynomial() else compare(first, "<", first + 1)
    return compare(last, ">=", first if draw.family == "Uniform" else 0)
