"""For a polynomial risk on the line that is not convex: checking in balls that a local minimiser is the best."""

from collections.abc import Callable

import sympy
from flint import acb_poly, arb, arb_poly, ctx
from sympy import Expr, oo

from proofcheck.problems.exact.algebra import coefficients
from proofcheck.problems.exact.enclosures import evaluator
from proofcheck.problems.exact.line import cells, runs
from proofcheck.problems.exact.regimes import Regime
from proofcheck.problems.exact.solutions import is_true
from proofcheck.problems.model import Model
from proofcheck.solvers.signs import enclose

IsBest = Callable[[list[arb], list[arb]], bool]


def rival_check(model: Model, risk: Expr) -> IsBest | None:
    """Given a box of models, and a ball with a strict local minimiser for each. None if the risk is of another kind."""
    polynomial = coefficients(risk, model.phi[0]) if len(model.phi) == 1 else None
    if not polynomial or model.domain.has(sympy.Lt, sympy.Gt, sympy.Ne):
        return None
    (x,) = model.theta
    found = cells(lambda inside: is_true(model.domain, inside), x, Regime(sympy.true, model.seconds))
    intervals = [(run.low, run.high) for _, run in runs(found, x) if run.value]

    def is_best(box: list[arb], winner: list[arb]) -> bool:
        weights = [evaluator(c, model.theta)(box) for c in polynomial]
        f, ends = arb_poly(weights), [end for interval in intervals for end in interval]
        if (oo in ends and not weights[-1] > 0) or (-oo in ends and not weights[-1] * (-1) ** (len(weights) - 1) > 0):
            return False
        try:
            roots = acb_poly(f.derivative()).roots(tol=1e-12, maxprec=ctx.prec)
        except ValueError:  # two stationary points are too close to tell apart
            return False
        rivals = [root.real for root in roots if root.imag.contains(0) and may_be_inside(root.real)]
        rivals += [enclose(end, ctx.prec) for end in dict.fromkeys(ends) if not end.is_infinite]
        others = [rival for rival in rivals if not rival.overlaps(winner[0])]
        return len(others) == len(rivals) - 1 and all(f(rival) > f(winner[0]) for rival in others)

    def may_be_inside(point: arb) -> bool:
        return any(
            not ((low != -oo and point < enclose(low)) or (high != oo and point > enclose(high)))
            for low, high in intervals
        )

    return is_best
