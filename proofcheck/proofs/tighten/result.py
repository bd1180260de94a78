"""What tightening a constant finds."""

from dataclasses import dataclass
from typing import Literal

from proofcheck.language.number import Number
from proofcheck.language.tree import Node
from proofcheck.proofs.certificate import Certificate
from proofcheck.proofs.results import Counterexample

Status = Literal[
    "exact",  # lower == upper
    "enclosed",  # within 1e-9, relative
    "unbounded",  # no value works
    "unconstrained",  # every value works
    "vacuous",  # the hypotheses contradict each other
    "conditional",  # the step uses an earlier one that is not proved
    "undecided",  # an end is missing, or they are further apart
]


@dataclass(frozen=True)
class Constant:
    """The claim is proved at `upper`, and fails at every value under `lower`. None is an infinite end."""

    status: Status
    lower: Number | None = None
    upper: Number | None = None
    certificate: Certificate | None = None  # of the claim at `upper`; if vacuous, of the contradiction
    worst_case: Counterexample | None = None  # its `broken` is the claim at `lower`, made strict
    is_attained: bool = True  # if not, the worst case is one of a family that tends to `lower`, or to infinity
    closed_form: Node | None = None  # of an irrational constant whose square is rational
    blamed: tuple[str, ...] = ()  # the hypotheses that contradict each other, or the steps that are not proved
    remarks: tuple[str, ...] = ()
