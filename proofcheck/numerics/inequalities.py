"""Both sides of the theorem's three steps, in floating point, on real losses and distributions.

With f and f′ the mean loss under D(θ) and D(θ′), a = G(θ), b = G(θ′) and Δ = a − b:

1. ⟨Δ, ∇f(b)⟩ ≤ −γ‖Δ‖²
2. ⟨Δ, ∇f′(b)⟩ − εβ‖Δ‖‖θ − θ′‖ ≤ ⟨Δ, ∇f(b)⟩
3. 0 ≤ ⟨Δ, ∇f′(b)⟩
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from proofcheck.language.files import Source
from proofcheck.language.problem import load_problem
from proofcheck.numerics.descent import scattered
from proofcheck.numerics.program import Array
from proofcheck.numerics.retraining import Retrainer
from proofcheck.numerics.setting import quietly

STEPS = ("strong convexity", "the shift", "optimality", "the contraction")
_ROUNDING = 1e-8


@dataclass(frozen=True)
class Case:
    """A problem on a bounded convex domain, with constants for which it meets the hypotheses. β is the one in z."""

    name: str
    title: str
    gamma: float
    beta: float
    epsilon: float
    text: str


@dataclass(frozen=True)
class Comparison:
    """One inequality, left ≤ right, at one pair of deployed models."""

    step: str
    left: float
    right: float

    @property
    def holds(self) -> bool:
        return self.left <= self.right + _ROUNDING * max(1.0, abs(self.left), abs(self.right))


@dataclass(frozen=True)
class NumericCheck:
    """`step`, `left` and `right` are those of the comparison with the least room."""

    name: str
    title: str
    holds: bool
    comparisons: int
    step: str
    left: float
    right: float


CASES = (
    Case(
        "gaussian_mean",
        "Squared loss on a shifting normal, where every step is an equality",
        gamma=2,
        beta=2,
        epsilon=1 / 2,
        text="""
        loss = "(y - theta)^2"
        model = "theta"
        domain = "-5 <= theta <= 5"
        data.y = "Normal(1 + theta/2, 1)"
        """,
    ),
    Case(
        "huber_exponential",
        "Huber loss with a ridge, on exponential data",
        gamma=1,
        beta=1,
        epsilon=1 / 2,
        text="""
        loss = "Piecewise(((y - theta)^2/2, abs(y - theta) <= 1), (abs(y - theta) - 1/2, True)) + theta^2/2"
        model = "theta"
        domain = "0 <= theta <= 4"
        data.y = "Exponential(1 + theta/2)"
        """,
    ),
    Case(
        "quadratic_disc",
        "A quadratic of unequal curvatures on a disc, whose edge binds",
        gamma=2,
        beta=6,
        epsilon=1 / 4,
        text="""
        loss = "(z1 - w1)^2 + 3*(z2 - w2)^2"
        model = ["w1", "w2"]
        domain = "w1^2 + w2^2 <= 1"
        data.z1 = "Normal(1 + w2/4, 1)"
        data.z2 = "Uniform(-w1/4, 1 - w1/4)"
        """,
    ),
    Case(
        "logistic_box",
        "Logistic loss on a box, with features that move against the classifier",
        # ‖x‖ ≤ 7√2/4 and ‖w‖ ≤ √2, so the gradient changes by at most 1 + ‖x‖‖w‖/4 with x, and ‖x‖ with y.
        gamma=1 / 9,
        beta=3.11,
        epsilon=1 / 4,
        text="""
        loss = "log(1 + exp(w1*x1 + w2*x2)) - y*(w1*x1 + w2*x2) + (w1^2 + w2^2)/18"
        model = ["w1", "w2"]
        domain = ["-1 <= w1 <= 1", "-1 <= w2 <= 7/8"]
        data.y = "Bernoulli(1/2)"
        data.x1 = "Uniform(-1, 1) + y - 1/2 - w1/4"
        data.x2 = "Uniform(-1, 1) + y - 1/2 - w2/4"
        """,
    ),
)


@quietly
def compare_sides(case: Case, models: int) -> list[Comparison]:
    """Every step, at every ordered pair of some seeded models."""
    retrainer = Retrainer(load_problem(Source(case.name, case.text)))
    domain = retrainer.setting.domain
    tries = scattered(domain.pieces[0], np.zeros(len(domain.model)), 100 * models)
    deployed = np.array([point for point in tries if point in domain][:models])
    trained = np.array([retrainer.update(point).point for point in deployed])
    gradients = [retrainer.mean_loss(point).at(trained).gradient for point in deployed]
    return [
        comparison
        for i, j in permutations(range(len(deployed)), 2)
        for comparison in _steps(
            case, deployed[i] - deployed[j], trained[i] - trained[j], gradients[i][j], gradients[j][j]
        )
    ]


def _steps(case: Case, shift: Array, delta: Array, gradient: Array, own_gradient: Array) -> Iterator[Comparison]:
    length, pull = np.linalg.norm(delta), case.epsilon * case.beta * np.linalg.norm(shift)
    lefts = (delta @ gradient, delta @ own_gradient - pull * length, 0.0, length)
    rights = (-case.gamma * length**2, delta @ gradient, delta @ own_gradient, pull / case.gamma)
    return map(Comparison, STEPS, map(float, lefts), map(float, rights))


def check(case: Case, models: int) -> NumericCheck:
    found = compare_sides(case, models)
    telling = [comparison for comparison in found if comparison.left or comparison.right]
    tightest = min(telling, key=lambda c: (c.holds, (c.right - c.left) / max(abs(c.left), abs(c.right), 1e-3)))
    return NumericCheck(case.name, case.title, tightest.holds, len(found), tightest.step, tightest.left, tightest.right)


def quick_checks() -> tuple[NumericCheck, ...]:
    return tuple(check(case, models=5) for case in CASES)
