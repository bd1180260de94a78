"""The stable points and the optima."""

import sympy
from sympy import Expr, oo

from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Point, Unsettled, compare, derivative, substitute
from proofcheck.problems.exact.formulas import limit
from proofcheck.problems.exact.line import cells
from proofcheck.problems.exact.numbers import approximately
from proofcheck.problems.exact.oracle import Beside, Oracle
from proofcheck.problems.exact.solutions import Solutions, from_cells, from_search, is_true, solve, union_of
from proofcheck.problems.minimise import minimisers
from proofcheck.problems.minimise.stationary import is_convex, is_convex_set, is_midpoint_convex, necessary
from proofcheck.problems.model import Model
from proofcheck.problems.update import Update


def optima(model: Model, risk: Expr, oracle: Oracle) -> Solutions:
    """The minimisers of the mean loss of a model under its own distribution."""
    return _sorted(minimisers(model.as_deployed(risk), model.theta, model.domain, oracle, model.seconds))


def stable_points(model: Model, risk: Expr, response: Update | None, oracle: Oracle) -> Solutions:
    """The models that are among the minimisers for their own distribution."""
    if response and response.is_explicit:
        try:
            return _sorted(_fixed_points(model, response, oracle))
        except Unsettled:
            pass
    candidates = _stationary_points(model, risk, oracle)
    if is_convex_problem(model, risk):
        return _sorted(candidates)
    if candidates.kind == "infinite":
        raise Unsettled("the risk is not convex, and infinitely many models are stationary")
    kept = tuple(point for point in candidates.points if _is_stable(model, risk, point, oracle))
    return _sorted(Solutions(kept, complete=candidates.complete))


def _fixed_points(model: Model, response: Update, oracle: Oracle) -> Solutions:
    choices = [
        [sympy.And(p.condition, model.as_deployed(p.minimisers.formula(group))) for p in pieces if p.minimisers]
        for group, pieces in response.blocks
    ]
    if len(choices) > 1:
        formula = sympy.And(model.domain, *(sympy.Or(*options) for options in choices))
        return solve(formula, model.theta, oracle, model.seconds)
    found = union_of(
        (solve(sympy.And(model.domain, c), model.theta, oracle, model.seconds) for c in choices[0]), oracle
    )
    if found.kind == "infinite" and len(model.theta) == 1:  # join the intervals that touch
        return from_cells(cells(lambda o: is_true(found.formula(model.theta), o), *model.theta, oracle), *model.theta)
    return found


def _stationary_points(model: Model, risk: Expr, oracle: Oracle) -> Solutions:
    """The models that no small change improves, to first order, under their own distribution."""
    domain = model.as_candidate(model.domain)
    if len(model.theta) > 1:
        formula = model.as_deployed(necessary(risk, model.phi, domain, model.seconds))
        if formula.free_symbols <= {*model.theta, *model.parameters}:
            return solve(formula, model.theta, oracle, model.seconds)
        if not model.is_numeric:
            raise Unsettled("the minimiser has no closed form")
        return from_search(formula, model.theta, model.seconds)
    (x,), (y,) = model.theta, model.phi

    def falls(inside: Oracle, side: int) -> bool:
        at = inside.at([y], [x])
        if not is_true(domain, Beside(inside, y, x, side)):
            return False
        branch = Beside(inside, y, x, side).resolve(risk)
        jump = _sign(limit(branch, y, x, side, inside) - at.value(risk), inside)
        return jump < 0 if jump else side * _sign(limit(derivative(branch, y), y, x, side, inside), inside) < 0

    def is_stationary(inside: Oracle) -> bool:
        return is_true(model.domain, inside) and not falls(inside, 1) and not falls(inside, -1)

    return from_cells(cells(is_stationary, x, oracle), x)


def _sign(value: Expr, oracle: Oracle) -> int:
    return 1 if value.has(oo) else -1 if value.has(-oo) else oracle.sign(value)


def is_convex_problem(model: Model, risk: Expr) -> bool:
    """A mean of convex losses is convex, and the loss is often the easier of the two."""
    phi, seconds, domain = model.phi, model.seconds, model.as_candidate(model.domain)
    given, loss = sympy.And(model.assumptions, model.domain), model.as_candidate(model.loss)
    if not is_convex_set(domain, phi, model.assumptions, seconds):
        return False
    if is_convex(risk, phi, given & domain, seconds / 2):
        return True
    on_data = sympy.And(given, *(draw.support for draw in model.data))
    return any(is_convex(loss, phi, known & domain, seconds / 2) for known in (given, on_data)) or (
        not loss.has(sympy.exp, sympy.log) and is_midpoint_convex(loss, phi, domain, model.assumptions, seconds / 2)
    )


def _is_stable(model: Model, risk: Expr, point: Point, oracle: Oracle) -> bool:
    f, domain = substitute(risk, dict(zip(model.theta, point, strict=True))), model.as_candidate(model.domain)
    own = oracle.at(model.phi, point).value(f)
    if oracle.proves(compare(f, ">=", own), domain):
        return True
    if model.is_numeric and ask.satisfiable(domain, compare(f, "<", own), seconds=model.seconds):
        return False
    best = minimisers(f, model.phi, domain, oracle, model.seconds)
    if not best.complete:
        raise Unsettled("the minimisers at a stationary point are not all known")
    return is_true(best.formula(model.phi), oracle.at(model.phi, point))


def _sorted(found: Solutions) -> Solutions:
    if any(value.free_symbols for point in found.points for value in point):
        return found
    points = sorted(found.points, key=lambda point: list(map(approximately, point)))
    return Solutions(tuple(points), found.region, found.complete)
