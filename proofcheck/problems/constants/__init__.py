"""Does the theorem apply? The constants of a problem, derived from its loss and its data alone.

`PARTS` can be computed, and time-limited, one by one. `assemble` joins what they found, and `judge` gives the verdict
in one regime of the parameters.
"""

from collections.abc import Callable
from functools import partial

from proofcheck.problems.constants.domain import shape
from proofcheck.problems.constants.loss import (
    mean_strong_convexity,
    smoothness_in_the_data,
    smoothness_in_the_model,
    strong_convexity,
)
from proofcheck.problems.constants.results import Constant, Constants, Finding, Rounds, Shape, Verdict
from proofcheck.problems.constants.sensitivity import sensitivity
from proofcheck.problems.constants.verdict import assemble, judge
from proofcheck.problems.exact.algebra import Unsettled
from proofcheck.problems.model import Model

__all__ = [
    "PARTS",
    "Constant",
    "Constants",
    "Finding",
    "Rounds",
    "Shape",
    "Verdict",
    "assemble",
    "derive_constants",
    "judge",
]

_METHODS: dict[str, Callable[[Model], Finding | Shape]] = {
    "domain": shape,
    "gamma": strong_convexity,
    "beta_model": smoothness_in_the_model,
    "beta_data": smoothness_in_the_data,
    "sensitivity": sensitivity,
    "gamma_mean": mean_strong_convexity,
}


def _attempt(name: str, model: Model) -> Finding | Shape:
    try:
        return _METHODS[name](model)
    except Unsettled as reason:
        return Finding(working=((f"The exact methods stop here: {reason}.",),))


PARTS: dict[str, Callable[[Model], Finding | Shape]] = {name: partial(_attempt, name) for name in _METHODS}


def derive_constants(model: Model) -> Constants:
    """All the parts, in this process and with no time limit."""
    return assemble(model, {name: part(model) for name, part in PARTS.items()})
