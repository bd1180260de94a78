"""The search for the best constant of an open claim. Each bound that it keeps has passed its checker."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from math import isqrt

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.number import Number
from proofcheck.proofs.certificate import Certificate
from proofcheck.proofs.results import Counterexample
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.tighten import best, evidence, rational
from proofcheck.proofs.tighten.best import Attained, Bounded
from proofcheck.proofs.tighten.claims import OpenClaim
from proofcheck.proofs.tighten.cone import Limit, combinations, limits, row_signs, some_point
from proofcheck.proofs.tighten.families import Family, family, unbounded_families
from proofcheck.proofs.tighten.forms import Form, OutOfScope
from proofcheck.proofs.tighten.frame import Frame
from proofcheck.proofs.tighten.path import BOUNDED, QUANTITY, Estimate, Path, until_floats_fail
from proofcheck.proofs.tighten.program import Program, between_neighbours
from proofcheck.proofs.tighten.result import Constant, Status
from proofcheck.proofs.tighten.rounding import Point, completed
from proofcheck.proofs.tighten.vanishing import reduced_frame, smaller_frame
from proofcheck.proofs.trusted.polynomial import Polynomial, as_fraction

TOLERANCE = Fraction(1, 10**9)
_SHOWN_VALUE = 10**6  # how far the member of an unbounded family that is shown must go
_MOST_ROWS_TO_RETRY = 200
_RELATIVE_GAPS = (1e-6, 1e-9, 0.0)


@dataclass(frozen=True)
class _Refuted:
    ratio: fmpq | None  # None is infinity
    worst_case: Counterexample
    is_limit: bool = False  # the worst case is one of a family that tends to the ratio


def best_value(claim: OpenClaim) -> Constant:
    """Its status is "vacuous" if there seems to be no point with a positive quantity; that is left to be shown."""
    near = between_neighbours(claim.sequent)
    return (near and _Search(claim, near).at_first_try()) or _Search(claim, claim.sequent).run()


class _Search:
    """Its ratios are values of the constant or, for a bound between norms, of its square."""

    def __init__(self, claim: OpenClaim, sequent: Sequent) -> None:
        """The sequent is the claim's, or has some of its facts."""
        self.claim, self.program = claim, Program()
        self.forms, self.offset = self._quantity_and_bounded()
        self.program.assume_all(claim.proof, sequent)
        if sequent.goals != (claim.claim,):
            raise OutOfScope("it may be undefined. Multiply out its denominators, and square its roots.")
        self.refuted: _Refuted | None = None
        self.bounded: Bounded | None = None
        self.reached: Attained | None = None  # the best point, even one that breaks a strict hypothesis
        self.seems_irrational = False  # a face was found beyond doubt, and no fractions on it
        self.has_no_ratio = False  # the hypotheses seem to leave no point with a positive quantity

    def _quantity_and_bounded(self) -> tuple[tuple[Form, Form], fmpq | None]:
        """Of `bounded <= c*quantity`. For ‖u‖ ≤ (c + offset)‖v‖ they are squared, and the offset is given too."""
        program, reader, claim = self.program, self.program.reader, self.claim.claim
        margin = reader.difference(*(claim.children if claim.relation == ">=" else claim.children[::-1]))
        c = reader.unknowns.get(self.claim.scalar)
        bounded = Polynomial({monomial: -x for monomial, x in margin.items() if c not in monomial})
        quantity = Polynomial({tuple(k for k in m if k != c): x for m, x in margin.items() if c in m})
        offset = None
        if len(quantity) == 1 and program.is_lengths(Polynomial(bounded | quantity)):
            ((length, weight),) = quantity.items()
            shift = -bounded.get(length, rational.ZERO) / weight
            if min((weight, *(rest := bounded + quantity.scaled(shift)).values())) > 0:
                bounded, quantity, offset = reader.product(rest, rest), reader.product(quantity, quantity), shift
        return (-program.form(-quantity), program.form(bounded)), offset

    def at_first_try(self) -> Constant | None:
        """The constant, if one face settles it."""
        frame = reduced_frame(self.program, self.forms)
        with until_floats_fail():
            if path := best.balanced_path(frame):
                self._seek_on_face(path, _RELATIVE_GAPS[:1])
        return self._result() if self._is_settled else None

    def run(self) -> Constant:
        frame = reduced_frame(self.program, self.forms)
        with until_floats_fail():
            others = best.other_frames(*self._seek(frame, best.PATIENCE))
            while not self._is_answered and (other := next(others, None)):
                self._seek(other, 4 * best.PATIENCE)
        return self._result()

    @property
    def _is_answered(self) -> bool:
        """Exactly, or by an enclosure that another frame would not improve in good time."""
        is_final = self.seems_irrational or len(self.program.rows) > _MOST_ROWS_TO_RETRY
        return self._is_settled or self.has_no_ratio or (self._is_enclosed and is_final)

    @property
    def _is_enclosed(self) -> bool:
        if not self.bounded or not self.refuted or self.refuted.ratio is None:
            return False
        return bool(self.bounded.ratio - self.refuted.ratio <= abs(self.bounded.ratio) / TOLERANCE.denominator)

    @property
    def _is_settled(self) -> bool:
        return self.refuted is not None and self.refuted.ratio == (self.bounded and self.bounded.ratio)

    def _seek(self, frame: Frame, patience: int) -> tuple[Frame, Path | None]:
        """From the usual case to the rarest. Returns the frame and the path that it came to."""
        path = best.balanced_path(frame, patience=patience)
        optima = self._seek_on_face(path) if path else []
        frame = path.frame if path else frame
        for inside in () if self._is_settled else limits(frame, row_signs(frame, 0, 0)):
            if smaller := smaller_frame(frame, inside):
                return self._seek(smaller, patience)
            guesses = (
                self.bounded and self.bounded.ratio,
                self.reached and self.reached.ratio,
                path and best.simple_ratio(path),
            )
            for ratio in dict.fromkeys(guesses):
                if ratio is not None and not self._is_settled:
                    self._seek_at(ratio, frame)
            if not self._is_settled and not self._is_enclosed:
                self._keep_attained(best.just_below(frame, optima, inside))
            if not self.refuted and (point := inside.full_point()):
                self._seek_infinity(frame, point)
                self.has_no_ratio = not (self.refuted or (point.values[QUANTITY] and evidence.witness(frame, point)))
            if self.refuted or self.has_no_ratio:
                break
        if optima and not self._is_settled and not self._is_enclosed:
            self._keep_bounded(best.just_above(frame, optima))
        if not self.bounded and not self._is_settled:
            self._refuse_negative_quantity(frame)
        return frame, path

    def _seek_on_face(self, path: Path, gaps: tuple[float, ...] = _RELATIVE_GAPS) -> list[Estimate]:
        """Returns the best estimates of the optimum, for enclosing it."""
        optima: list[Estimate] = []
        for gap in gaps:
            path.reach(gap)
            limit = Limit(path)
            self._seek_at_limit(limit)
            if self.reached and not self.bounded and (relaxed := best.without_idle_rows(path)):
                relaxed.reach(_RELATIVE_GAPS[1])
                if relaxed.frame.ratio(relaxed.value) < (ratio := path.frame.ratio(path.value)) + 1e-6 * abs(ratio):
                    self._seek_at_limit(Limit(relaxed))
            if self._is_settled:
                return []
            if polished := limit.newton.polished:
                optima.insert(0, polished)
                if limit.is_clear:
                    self.seems_irrational = True
                    break
        return [*optima, path.estimate()]

    def _seek_at_limit(self, limit: Limit) -> None:
        for bounded, attained in best.exact_bounds(limit):
            self._keep_bounded(bounded)
            self._keep_attained(attained)
            if self._is_settled:
                return

    def _seek_at(self, ratio: fmpq, frame: Frame) -> None:
        """Try for this very ratio. That works even if no point attains it."""
        quantity, bounded = self.forms
        shifted = Frame(self.program, (quantity, bounded - quantity.scaled(ratio)), frame.sizes)
        for limit in limits(shifted, row_signs(shifted, 0, 1)):
            if not self.bounded and limit.face.needed[BOUNDED]:
                found = next((found for found in combinations(limit) if found.multipliers[BOUNDED]), None)
                self._keep_bounded(Bounded(ratio, shifted, found) if found else None)
            if not self.bounded or self.bounded.ratio != ratio or not (ray := limit.full_point()):
                continue
            if attained := Attained.at(shifted, ray):
                self._keep_attained([replace(attained, ratio=attained.ratio + ratio)])
            inner = None if self._is_settled else some_point(shifted, row_signs(shifted, 0, 0))
            if inner and (near := family(shifted, ray, inner, 1)) and near.limit == 0:
                shortfall = (abs(ratio) or fmpq(1)) / 10**10
                self._keep_family(shifted, near, ratio, -shortfall, ratio - shortfall)
            if self._is_settled:
                return

    def _seek_infinity(self, frame: Frame, inside: Point) -> None:
        shown = fmpq(_SHOWN_VALUE) if self.offset is None else (_SHOWN_VALUE + self.offset) ** 2
        for found in unbounded_families(frame, inside):
            if found.ray.values[BOUNDED] and (single := self._checked(frame, found.ray, shown)):
                self.refuted = _Refuted(None, single)
            else:
                self._keep_family(frame, found, None, shown, shown)
            if self.refuted:
                return

    def _keep_family(self, frame: Frame, found: Family, limit: fmpq | None, beyond: fmpq, shown: fmpq) -> None:
        """The checker sees two members. Vectors that it needs equal are linear in t, so they are then equal always."""
        units = frame.shrink[BOUNDED] / frame.shrink[QUANTITY]
        far = (at for at in found.members() if at.values[BOUNDED] > beyond * units * at.values[QUANTITY])
        first, second = (self._checked(frame, member, shown) for member in islice(far, 2))
        if first and second:
            self.refuted = _Refuted(limit, first, is_limit=True)

    def _keep_bounded(self, bounded: Bounded | None) -> None:
        if bounded and (not self.bounded or bounded.ratio < self.bounded.ratio):
            self.bounded = bounded
            self._keep_attained([self.reached] if self.reached and self.reached.ratio == bounded.ratio else [])

    def _keep_attained(self, candidates: Iterable[Attained]) -> None:
        for attained in candidates:
            if self.refuted and (self.refuted.ratio is None or attained.ratio <= self.refuted.ratio):
                return
            if not self.reached or attained.ratio > self.reached.ratio:
                self.reached = attained
            is_exact = self.bounded is not None and attained.ratio == self.bounded.ratio
            ratio = attained.ratio if is_exact else best.decimal(attained.ratio, -1)
            if found := self._checked(attained.frame, attained.point, ratio):
                self.refuted = _Refuted(ratio, found)
                return

    def _checked(self, frame: Frame, point: Point, ratio: fmpq) -> Counterexample | None:
        witness = evidence.witness(frame, point)
        return self.claim.refuted_under(self._constant(ratio, -1), witness) if witness else None

    def _refuse_negative_quantity(self, frame: Frame) -> None:
        if (point := some_point(frame, row_signs(frame, -1, 0))) and point.values[QUANTITY] < 0:
            name = self.claim.scalar.name
            raise OutOfScope(
                f"what `{name}` multiplies can be negative, so a larger `{name}` does not make it weaker. "
                f"Put `{name}` on the larger side, as a factor of something like a squared norm."
            )

    def _constant(self, ratio: fmpq, direction: int) -> Fraction:
        """The constant that a ratio stands for, rounded in this direction if it is irrational."""
        if self.offset is None:
            return as_fraction(ratio)
        if (root := rational.square_root(max(ratio, rational.ZERO))) is not None:
            return as_fraction(root - self.offset)
        scale = 10**30 * int(ratio.q * self.offset.q)
        near = fmpq(isqrt(int(ratio * scale**2)) + (direction > 0), scale) - self.offset
        return as_fraction(best.decimal(near + direction * abs(near) / 10**11, direction))

    def _certificate(self, bounded: Bounded, upper: Fraction) -> Certificate:
        frame, found = bounded.frame, bounded.combination
        if self.offset is not None and (spare := (fmpq(*upper.as_integer_ratio()) + self.offset) ** 2 - bounded.ratio):
            multipliers = found.multipliers.copy()
            multipliers[QUANTITY] -= spare * multipliers[BOUNDED] * frame.shrink[BOUNDED] / frame.shrink[QUANTITY]
            found = completed(frame, multipliers) or found
        opposite = tree.negated(self.claim.at(upper))
        assert isinstance(opposite, tree.Compare)
        supposed = self.program.signed(opposite, self.offset is not None)[1]
        return self.claim.proved_at(upper, evidence.refutation(frame, found, None, supposed))

    def _result(self) -> Constant:
        refuted, bounded = self.refuted, self.bounded
        found = Constant("vacuous" if self.has_no_ratio else "undecided")
        if refuted:
            found = replace(found, worst_case=refuted.worst_case, is_attained=not refuted.is_limit)
            if refuted.ratio is None:
                return replace(found, status="unbounded")
            found = replace(found, lower=Number.of(lower := self._constant(refuted.ratio, -1)))
        if bounded:
            upper = self._constant(bounded.ratio, 1)
            found = replace(found, upper=Number.of(upper), certificate=self._certificate(bounded, upper))
            if refuted and upper - lower <= TOLERANCE * max(abs(lower), abs(upper)):
                status: Status = "exact" if lower == upper else "enclosed"
                is_root = self._is_settled and lower < upper and not self.offset
                root = tree.call("sqrt", tree.Const(as_fraction(bounded.ratio))) if is_root else None
                found = replace(found, status=status, closed_form=root)
        return found
