"""Numbers that are known exactly but have no closed form."""

from functools import lru_cache
from typing import Any

import sympy
from flint import arb, ctx
from sympy import Expr

from proofcheck.problems.exact.algebra import derivative, helper
from proofcheck.problems.exact.enclosures import evaluator, exact_value
from proofcheck.solvers.signs import enclose

X = helper("root")
_MOST_STEPS = 400


class Root(sympy.AtomicExpr):  # type: ignore[misc]
    """The only zero of `function`, an expression in X, between two rationals at which it has opposite signs."""

    __slots__ = ("function", "high", "low")
    is_real = is_number = is_commutative = True
    function: Expr
    low: Expr
    high: Expr

    def __new__(cls, function: Expr, low: Expr, high: Expr) -> "Root":
        root: Root = super().__new__(cls)
        root.function, root.low, root.high = function, low, high
        return root

    def __getnewargs__(self) -> tuple[Expr, Expr, Expr]:
        return self.function, self.low, self.high

    _hashable_content = __getnewargs__

    def ball(self) -> arb:
        """At the current precision."""
        return _refined(self, ctx.prec)

    def _eval_evalf(self, precision: int) -> Expr:
        return sympy.Float(exact_value(_refined(self, max(128, precision))), precision=precision)

    def _sympystr(self, printer: Any) -> str:
        return f"Root({self.function}, {self.low}, {self.high})"

    _sympyrepr = _sympystr


@lru_cache(maxsize=2_000)
def _refined(root: Root, precision: int) -> arb:
    """Interval Newton steps where they help, and bisection elsewhere."""
    with ctx.workprec(precision + 64):
        value, slope = (evaluator(f, [X]) for f in (root.function, derivative(root.function, X)))
        low, high = enclose(root.low, ctx.prec).lower(), enclose(root.high, ctx.prec).upper()
        rising = value([high]) > 0
        for _ in range(_MOST_STEPS):
            middle, width = ((low + high) / 2).mid(), high - low
            at_middle = value([middle])
            closer = middle - at_middle / slope([low.union(high)])
            if closer.is_finite():
                low, high = max(low, closer.lower()), min(high, closer.upper())
            if at_middle > 0 or at_middle < 0:
                low, high = (low, min(high, middle)) if (at_middle > 0) == rising else (max(low, middle), high)
            if not high - low < width or low.union(high).rel_accuracy_bits() > precision:
                break
        return low.union(high)
