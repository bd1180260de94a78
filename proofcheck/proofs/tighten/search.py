"""The search for the best constant of an open claim. Each bound that it keeps has passed its checker."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from math import isqrt

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.number import Number
from proofcheck.proofs.certificate import Certificate
from proofcheck.proofs.results import Counterexample
from proofcheck.proofs.tighten import best, evidence, rational
from proofcheck.proofs.tighten.best import Attained, Bounded
from proofcheck.proofs.tighten.claims import OpenClaim
from proofcheck.proofs.tighten.cone import Limit, limits, row_signs, solutions
from proofcheck.proofs.tighten.forms import Form, OutOfScope
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import QUANTITY, Estimate, Path
from proofcheck.proofs.tighten.program import Program
from proofcheck.proofs.tighten.result import Constant, Status
from proofcheck.proofs.tighten.rounding import completed
from proofcheck.proofs.tighten.unbounded import escaping_points
from proofcheck.proofs.tighten.vanishing import reduced_frame, smaller_frame
from proofcheck.proofs.trusted.polynomial import Polynomial, as_fraction

TOLERANCE = Fraction(1, 10**9)
_SHOWN_RATIO = 10**6  # how far the member of an unbounded family that is shown must go
_RELATIVE_GAPS = (1e-8, 0.0)


class Search:
    def __init__(self, claim: OpenClaim) -> None:
        self.claim, self.program = claim, Program()
        self.forms, self.is_squared = self._quantity_and_bounded()
        self.program.assume_all(claim.proof, claim.sequent)
        if claim.sequent.goals != (claim.claim,):
            raise OutOfScope("it may be undefined. Multiply out its denominators, and square its roots.")
        self.attained: tuple[fmpq, Counterexample] | None = None  # the ratio is the constant, or its square
        self.bounded: Bounded | None = None
        self.escape: Counterexample | None = None
        self.has_no_ratio = False  # the hypotheses seem to leave no point with a positive quantity

    def _quantity_and_bounded(self) -> tuple[tuple[Form, Form], bool]:
        """Of `bounded <= c*quantity`, and whether they have been squared, as a bound between norms is."""
        program, reader = self.program, self.program.reader
        at_zero = reader.scalar(self.claim.margin(Fraction(0)))
        bounded, quantity = -at_zero, reader.scalar(self.claim.margin(Fraction(1))) - at_zero
        is_squared = (
            len(quantity) == 1
            and program.is_lengths(Polynomial(bounded | quantity))
            and min((*bounded.values(), *quantity.values())) > 0
        )
        if is_squared:
            bounded, quantity = reader.product(bounded, bounded), reader.product(quantity, quantity)
        return (-program.form(-quantity), program.form(bounded)), is_squared

    def run(self) -> Constant:
        frame: Frame | None = reduced_frame(self.program, self.forms)
        assert frame
        if path := best.near_path(frame):
            self._seek_exactly(path)
        while frame and not self._is_tight:
            frame = self._seek(frame)
        return self._result()

    @property
    def _is_tight(self) -> bool:
        return bool(self.attained and self.bounded and self.attained[0] == self.bounded.ratio)

    def _seek(self, frame: Frame) -> Frame | None:
        """Returns a frame with fewer vectors, if there is one and it is needed."""
        path = best.balanced_path(frame)
        optima = self._seek_exactly(path) if path else []
        if self._is_tight:
            return None
        frame = path.frame if path else frame
        for inside in limits(frame, row_signs(frame, 0, 0)):
            if smaller := smaller_frame(frame, inside):
                return smaller
            if optima and not self.attained:
                self._keep_attained(best.just_below(frame, optima, inside))
            if self.attained or self._explain(inside):
                break
        if optima and not self.bounded:
            self.bounded = best.just_above(frame, optima)
        if not self.bounded and not self.escape and not self.has_no_ratio:
            self._refuse_negative_quantity(frame)
        return None

    def _seek_exactly(self, path: Path) -> list[Estimate]:
        """Returns the best estimates of the optimum, for enclosing it."""
        optima: list[Estimate] = []
        for gap in _RELATIVE_GAPS:
            path.reach(gap)
            limit = Limit(path)
            for bounded, attained in best.exact_bounds(limit):
                if bounded and (not self.bounded or bounded.ratio < self.bounded.ratio):
                    self.bounded = bounded
                self._keep_attained(attained)
                if self._is_tight:
                    return []
            if polished := limit.newton.polished:
                optima.insert(0, polished)
                if limit.is_clear:
                    break
        return [*optima, path.estimate()]

    def _keep_attained(self, candidates: Iterable[Attained]) -> None:
        for attained in candidates:
            if self.attained and attained.ratio <= self.attained[0]:
                return
            is_exact = self.bounded is not None and attained.ratio == self.bounded.ratio
            ratio = attained.ratio if is_exact else best.decimal(attained.ratio, -1)
            witness = evidence.witness(attained.frame, attained.point)
            if found := witness and self.claim.refuted_under(self._constant(ratio, -1), witness):
                self.attained = ratio, found
                return

    def _explain(self, inside: Limit) -> bool:
        """Why there is no optimum."""
        frame, point = inside.frame, next(solutions(inside), None)
        if point is None:
            return False
        if evidence.witness(frame, point):
            for escaping in escaping_points(frame, point, _SHOWN_RATIO ** (1 + self.is_squared)):
                witness = evidence.witness(frame, escaping)
                if found := witness and self.claim.refuted_under(Fraction(_SHOWN_RATIO), witness):
                    self.escape = found
                    return True
        self.has_no_ratio = not point.values[QUANTITY] or not evidence.witness(frame, point)
        return self.has_no_ratio

    def _refuse_negative_quantity(self, frame: Frame) -> None:
        found = chain.from_iterable(map(solutions, limits(frame, row_signs(frame, -1, 0))))
        if (point := next(found, None)) and point.values[QUANTITY] < 0:
            name = self.claim.scalar.name
            raise OutOfScope(
                f"what `{name}` multiplies can be negative, so a larger `{name}` does not make it weaker. "
                f"Put `{name}` on the larger side, as a factor of something like a squared norm."
            )

    def _constant(self, ratio: fmpq, direction: int) -> Fraction:
        """The constant that a ratio stands for, rounded in this direction if it is irrational."""
        root = rational.square_root(max(ratio, rational.ZERO)) if self.is_squared else ratio
        if root is None:
            scale = 10**20 * int(ratio.q)
            near = fmpq(isqrt(int(ratio * scale**2)), scale)
            root = best.decimal(near * (1 + fmpq(direction, 10**11)), direction)
        return as_fraction(root)

    def _certificate(self, bounded: Bounded, upper: Fraction) -> Certificate:
        frame, found = bounded.frame, bounded.combination
        if self.is_squared and (square := fmpq(upper.numerator, upper.denominator) ** 2) != bounded.ratio:
            multipliers = found.multipliers.copy()
            multipliers[QUANTITY] = -square * multipliers[-1] * frame.shrink[-1] / frame.shrink[QUANTITY]
            found = completed(frame, multipliers) or found
        opposite = tree.negated(self.claim.at(upper))
        assert isinstance(opposite, tree.Compare)
        supposed = self.program.signed(opposite, self.is_squared)[1]
        return self.claim.proved_at(upper, evidence.refutation(frame, found, None, supposed))

    def _result(self) -> Constant:
        if self.escape:
            return Constant("unbounded", worst_case=self.escape)
        lower = self._constant(self.attained[0], -1) if self.attained else None
        upper = self._constant(self.bounded.ratio, 1) if self.bounded else None
        status: Status = "undecided"
        if lower is not None and upper is not None and upper - lower <= TOLERANCE * max(abs(lower), abs(upper)):
            status = "exact" if lower == upper else "enclosed"
        is_root = self.bounded and self._is_tight and lower != upper
        return Constant(
            status,
            None if lower is None else Number.of(lower),
            None if upper is None else Number.of(upper),
            self._certificate(self.bounded, upper) if self.bounded and upper is not None else None,
            self.attained[1] if self.attained else None,
            tree.call("sqrt", tree.Const(as_fraction(self.bounded.ratio))) if self.bounded and is_root else None,
        )
