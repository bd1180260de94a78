"""Put the constants together: whether Theorem 3.5 applies, at what rate, and for how many rounds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy
from sympy import And, Expr, Or, false, oo, true
from sympy.logic.boolalg import Boolean

from proofcheck.language.symbolic import symbol
from proofcheck.problems.constants.estimate import (
    ZERO,
    Cases,
    Estimate,
    as_expression,
    at_most,
    exceeds,
    pruned,
    tidied,
    unbounded,
)
from proofcheck.problems.constants.logic import implies, impossible, negated, shortened
from proofcheck.problems.constants.results import (
    Applies,
    Constant,
    Constants,
    Finding,
    Hypothesis,
    Rounds,
    Shape,
    Verdict,
)
from proofcheck.problems.model import Model
from proofcheck.solvers.signs import enclose, sign

DEFAULT_ACCURACY = sympy.Rational(1, 10**6)


def assemble(model: Model, found: Mapping[str, Finding | Shape]) -> Constants:
    """From the results of `PARTS`. A part that is missing is unknown."""
    given = model.assumptions
    findings = {name: part for name, part in found.items() if isinstance(part, Finding)}
    gamma, in_model, in_data, sensitivity, mean = (
        findings.get(name, Finding()) for name in ("gamma", "beta_model", "beta_data", "sensitivity", "gamma_mean")
    )
    # A mean of gamma-strongly convex functions is gamma-strongly convex.
    mean = replace(mean, estimate=mean.estimate.refined(Estimate((), gamma.estimate.upper), given))
    shape = domain if isinstance(domain := found.get("domain"), Shape) else Shape()
    plain = sympy.S(model.gradient_step is None and model.memory is None)
    setting = [
        Hypothesis("full retraining on fresh data", plain, ~plain),
        Hypothesis("a convex domain", shape.convex, shape.not_convex),
        Hypothesis("a closed domain", shape.closed, shape.not_closed),
    ]
    beta = in_model.estimate | in_data.estimate
    printed = (*setting, *_analytic(gamma.estimate, beta, sensitivity.estimate, given, _PRINTED))
    sharper = (*setting, *_analytic(mean.estimate, in_data.estimate, sensitivity.estimate, given, _SHARPER))
    applies = shortened(And(*(hypothesis.holds for hypothesis in printed)), given)
    silent = Or(*(hypothesis.fails for hypothesis in printed))
    infinite = (unbounded(estimate.lower) for estimate in (beta, in_data.estimate, sensitivity.estimate))
    splits = [applies, *infinite] + ([] if implies(given, applies | silent) else [silent])
    varying = {shortened(split, given): None for split in splits}.keys() - {true, false}
    ordered = tuple(sorted(varying, key=sympy.default_sort_key))
    return Constants(gamma, in_model, in_data, sensitivity, mean, printed, sharper, applies, ordered)


_PRINTED = ("strong convexity", "joint smoothness", "finite sensitivity", "a rate below 1")
_SHARPER = ("strong convexity of the mean loss", "smoothness in the data", "finite sensitivity", "a rate below 1")


def _analytic(
    concavity: Estimate, beta: Estimate, sensitivity: Estimate, given: Boolean, names: Sequence[str]
) -> list[Hypothesis]:
    zero = sympy.S.Zero
    three = [
        Hypothesis(names[0], exceeds(zero, concavity.upper), negated(exceeds(zero, concavity.lower))),
        Hypothesis(names[1], negated(unbounded(beta.upper)), unbounded(beta.lower)),
        Hypothesis(names[2], negated(unbounded(sensitivity.upper)), unbounded(sensitivity.lower)),
    ]
    if any(implies(given, hypothesis.fails) for hypothesis in three):
        return three

    def contracts(bends: Cases, betas: Cases, epsilons: Cases) -> Boolean:
        betas, epsilons = (tuple((c, tidied(v, given)) for c, v in pruned(cases, given)) for cases in (betas, epsilons))
        products = [(And(c, d), b * e) for c, b in betas for d, e in epsilons if oo not in (b, e)]
        return And(*(Or(negated(condition), exceeds(-product, bends)) for condition, product in products))

    others = And(*(hypothesis.holds for hypothesis in three))
    holds = contracts(concavity.upper, beta.upper, sensitivity.upper)
    fails = negated(contracts(concavity.lower, beta.lower, sensitivity.lower))
    return [*three, Hypothesis(names[3], And(others, holds), And(fails, *(negated(h.fails) for h in three)))]


def judge(
    model: Model,
    constants: Constants,
    when: Boolean = true,
    distance: Expr | None = None,
    accuracy: Expr = DEFAULT_ACCURACY,
) -> Verdict:
    """The verdict for the parameters that meet `when`. `distance` is from the start to the stable point, if known."""
    given = And(model.assumptions, when)
    gamma, mean = (_curvature(finding, given) for finding in (constants.gamma, constants.gamma_mean))
    joint = Finding(constants.beta_model.estimate | constants.beta_data.estimate, ())
    beta, in_model, in_data, sensitivity = (
        _constant(finding, given)
        for finding in (joint, constants.beta_model, constants.beta_data, constants.sensitivity)
    )
    theorem, failing, unsettled = _status(constants.hypotheses, given)
    sharper, sharper_failing, _ = _status(constants.sharper_hypotheses, given)
    rate, sharper_rate = _rate(sensitivity, beta, gamma, given), _rate(sensitivity, in_data, mean, given)
    best = sharper_rate if sharper == "applies" else rate if theorem == "applies" else None
    printed = rate if theorem == "applies" else None
    rounds = None if best is None else _rounds(best, printed, distance, accuracy)
    return Verdict(
        *(theorem, failing, unsettled, gamma, beta, in_model, in_data, sensitivity, mean, rate),
        *(sharper, sharper_failing, sharper_rate, rounds, constants.applies_when),
    )


def _status(hypotheses: Sequence[Hypothesis], given: Boolean) -> tuple[Applies, tuple[str, ...], tuple[str, ...]]:
    """The answer, the hypotheses that fail, and those that are shown neither to hold nor to fail."""
    doubtful = [hypothesis for hypothesis in hypotheses if not implies(given, hypothesis.holds)]
    if not doubtful:
        return "applies", (), ()
    if failing := tuple(hypothesis.name for hypothesis in doubtful if implies(given, hypothesis.fails)):
        return "silent", failing, ()
    if implies(given, Or(*(hypothesis.fails for hypothesis in doubtful))):
        return "silent", (" or ".join(h.name for h in doubtful if not impossible(given, h.fails)),), ()
    return "undecided", (), tuple(hypothesis.name for hypothesis in doubtful)


def _constant(finding: Finding, given: Boolean) -> Constant:
    estimate = finding.estimate | ZERO
    if estimate.is_infinite(given):
        return Constant("infinite", None, finding.working)
    if not impossible(given, unbounded(estimate.upper)):
        return Constant("unknown", None, finding.working)
    value = as_expression(estimate.upper, given)
    if estimate.is_sharp(given):
        return Constant("sharp", value, finding.working)
    return Constant("bound", value, finding.working, as_expression(estimate.lower, given))


def _curvature(finding: Finding, given: Boolean) -> Constant:
    """The constant of strong convexity, which is 0 for a loss that has none."""
    estimate, flat = finding.estimate, ZERO.lower
    if at_most(flat, estimate.lower, given):
        return Constant("sharp", sympy.S.Zero, finding.working)
    if impossible(given, Or(*(condition for condition, _ in estimate.upper))):
        return Constant("infinite", None, (("The domain is a single point, so every constant will do.",),))
    lower, upper = (_clipped(side, given) for side in (estimate.lower, estimate.upper))
    if Estimate(lower, upper).is_sharp(given):
        return Constant("sharp", _opposite(as_expression(upper, given)), finding.working)
    if not at_most(estimate.upper, flat, given):
        return Constant("unknown", None, finding.working)
    reached = _opposite(as_expression(lower, given)) if lower else None
    return Constant("bound", _opposite(as_expression(upper, given)), finding.working, reached)


def _clipped(cases: Cases, given: Boolean) -> Cases:
    """With every positive value lowered to zero."""
    zero = sympy.S.Zero
    return tuple((c, zero if v is oo else tidied(sympy.Min(v, zero), given)) for c, v in pruned(cases, given))


def _opposite(value: Expr) -> Expr:
    if isinstance(value, sympy.Piecewise):
        return sympy.Piecewise(*((_opposite(pair.expr), pair.cond) for pair in value.args))
    if isinstance(value, sympy.Max | sympy.Min):
        return (sympy.Min if isinstance(value, sympy.Max) else sympy.Max)(*map(_opposite, value.args))
    return -value


def _rate(sensitivity: Constant, beta: Constant, gamma: Constant, given: Boolean) -> Expr | None:
    if sensitivity.value is None or beta.value is None or gamma.value is None or gamma.value.has(oo):
        return None
    return tidied(sensitivity.value * beta.value / gamma.value, given) if implies(given, gamma.value > 0) else None


def _rounds(rate: Expr, printed_rate: Expr | None, distance: Expr | None, accuracy: Expr) -> Rounds:
    """The least t with rate^t * distance <= accuracy, and what the theorem's own estimate asks for."""
    distance = symbol("R'") if distance is None else distance
    if distance.is_number and sign(distance - accuracy) in (-1, 0):
        return Rounds(accuracy, distance, sympy.S.Zero, None)
    rate, printed_rate = _short(rate), printed_rate and _short(printed_rate)
    folds = sympy.log(distance / accuracy, evaluate=False)
    count = sympy.S.One if rate == 0 else folds / sympy.log(1 / rate, evaluate=False)
    if count.is_number and rate != 0:
        count = _ceiling(count)
        if count < 1000 and sign(rate ** (count - 1) * distance - accuracy) == 0:
            count -= 1
    printed = None if printed_rate is None else folds / (1 - printed_rate)
    return Rounds(
        accuracy, distance, count, _ceiling(printed) if printed is not None and printed.is_number else printed
    )


def _short(rate: Expr) -> Expr:
    """A decimal just above a rate that has no closed form, to keep the formulas readable."""
    return _ceiling(rate * 10**9) / 10**9 if rate.is_number and rate.has(sympy.CRootOf) else rate


def _ceiling(value: Expr) -> Expr:
    """An integer that is surely no smaller."""
    return sympy.Integer(int(enclose(value).upper().ceil().unique_fmpz()))
