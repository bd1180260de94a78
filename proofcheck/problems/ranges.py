"""Refusing problems that describe no distribution, for some model or parameter value that they allow."""

from collections.abc import Iterable

import sympy

from proofcheck.language.definedness import defined
from proofcheck.language.errors import Place
from proofcheck.language.notation import plain
from proofcheck.language.symbolic import from_sympy, to_sympy
from proofcheck.language.tree import Node, all_of
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Undefined, Unsettled, compare, substitute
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
}
_NEEDS_VALUE = "this expression needs a value"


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
    problem = model.problem
    for key, nodes in (("start", problem.start), ("gradient_step", problem.gradient_step), ("memory", problem.memory)):
        if nodes:
            _require(model, _defined(nodes if isinstance(nodes, tuple) else (nodes,)), [], place / key, _NEEDS_VALUE)
    if model.gradient_step is not None:
        positive = compare(model.gradient_step, ">")
        _require(model, positive, [], place / "gradient_step", "the step size has to be positive")
    if model.memory is not None:
        _require(model, _is_share(model.memory), [], place / "memory", "this weight has to lie between 0 and 1")
    cautions = []
    for draw, entry in zip(model.data, problem.data, strict=True):
        needs = [
            (_defined(entry.arguments), _NEEDS_VALUE),
            *([(_in_range(draw), _NEEDS[draw.family])] if draw.family else []),
        ]
        if False in [_require_of_data(model, valid, [], entry.place, need) for valid, need in needs]:
            cautions.append(f"It was assumed, not shown, that the arguments of `{draw.symbol}` stay in range.")
    if not _check_loss(model, place / "loss"):
        cautions.append("It was assumed, not shown, that the loss has a value on all the data.")
    return tuple(cautions)


def _defined(nodes: Iterable[Node]) -> Formula:
    """From the file's own expressions, since SymPy turns x/x into 1."""
    return to_sympy(all_of(defined(node, False) for node in nodes))


def _check_loss(model: Model, place: Place) -> bool:
    """A candidate with no loss is passed over, if the SymPy form still shows that it has none. Data must have one."""
    needs = sympy.And.make_args(model.as_candidate(_defined([model.problem.loss])))
    if model.loss.has(sympy.nan, sympy.zoo, sympy.I):
        raise place.error(f"{_NEEDS_VALUE}, and has none. Change it.")
    kept = sympy.And.make_args(model.as_candidate(_defined([from_sympy(model.loss)]))) if needs != {sympy.true} else ()
    visible = [part for part in kept if part.has(*model.phi)]
    valid = sympy.And(*(part for part in needs if part not in visible))
    return _require_of_data(model, valid, [model.as_candidate(model.domain), *visible], place, _NEEDS_VALUE)


def _require_of_data(model: Model, valid: Formula, given: list[Formula], place: Place, need: str) -> bool:
    """Almost surely: a continuous draw may break the condition at single values."""
    if valid is sympy.true:
        return True
    names, draws = set(valid.free_symbols), []
    continuous: set[sympy.Symbol] = set()
    for draw in reversed(model.data):
        if draw.symbol in names:
            draws.append(draw)
            names.update(*(argument.free_symbols for argument in draw.arguments))
    for draw in reversed(draws):
        if draw.family not in (None, "Bernoulli") or (not draw.family and draw.arguments[0].free_symbols & continuous):
            continuous.add(draw.symbol)
    loose = {
        part: sympy.true if part.rel_op == "!=" else compare(part.lhs, part.rel_op + "=", part.rhs)
        for part in valid.atoms(sympy.Ne, sympy.Lt, sympy.Gt)
        if part.free_symbols & continuous
    }
    return _require(model, substitute(valid, loose), [model.domain, *given, *(d.support for d in draws)], place, need)


def _require(model: Model, valid: Formula, given: list[Formula], place: Place, need: str) -> bool:
    if valid is sympy.true:
        return True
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
        mentioned = ((model.as_deployed(x), v) for x, v in values.items() if x in valid.free_symbols)
        shown = ", ".join(f"{x} = {plain(from_sympy(v))}" for x, v in mentioned)
        mend = (
            "Restrict `domain` or the parameters, or clip it with min and max." if valid.free_symbols else "Change it."
        )
        raise place.error(f"{need}, and that fails {f'at {shown}' if shown else 'here'}. {mend}")
    return verdict is False


def _is_share(value: sympy.Expr) -> Formula:
    return sympy.And(compare(value, ">=", 0), compare(value, "<=", 1))


def _in_range(draw: Draw) -> Formula:
    first, last = draw.arguments[0], draw.arguments[-1]
    if draw.family == "Bernoulli":
        return _is_share(first)
    return compare(last, ">=", first if draw.family == "Uniform" else 0)
