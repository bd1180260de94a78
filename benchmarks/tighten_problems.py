"""Each problem three ways: as a proof file, as a PEPit model, and by its closed form.

`python -m benchmarks.tighten_problems NAME STEPS` solves one with PEPit, and loads nothing of proofcheck.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any


def _file(vectors: list[str], functions: dict[str, str], define: list[str], assume: list[str], claim: str) -> str:
    declared = [f"{name} = {{ {constants} }}" for name, constants in functions.items()]
    lines = [f"vectors = {vectors}", "[scalars]", 'c = "real"', "[functions]", *declared, "[define]", *define]
    numbered = [f'a{number} = "{text}"' for number, text in enumerate(assume)]
    return "\n".join([*lines, "[assume]", *numbered, "[[step]]", f'claim = "{claim}"'])


def _smooth(gamma: Fraction, beta: Fraction) -> str:
    return f'strongly_convex = "{gamma}", smooth = "{beta}"' if gamma else f'smooth = "{beta}"'


def _declare(model: Any, gamma: Fraction, beta: Fraction) -> Any:
    from PEPit.functions import SmoothConvexFunction, SmoothStronglyConvexFunction

    if gamma:
        return model.declare_function(SmoothStronglyConvexFunction, mu=float(gamma), L=float(beta))
    return model.declare_function(SmoothConvexFunction, L=float(beta))


@dataclass(frozen=True)
class Descent:
    """Gradient steps on one function, with optional Nesterov momentum. The measure is the value, or the distance."""

    gamma: Fraction
    beta: Fraction
    eta: Fraction
    momentum: Callable[[int], Fraction]
    on_distance: bool
    truth: Callable[[int], Fraction]

    def file(self, steps: int) -> str:
        define = []
        for k in range(steps):
            pushed = f"x{k} + {self.momentum(k)}*(x{k} - x{k - 1})" if self.momentum(k) else f"x{k}"
            define += [f'y{k} = "{pushed}"', f'x{k + 1} = "y{k} - {self.eta}*grad(f, y{k})"']
        measure = f"norm(x{steps} - best)^2" if self.on_distance else f"f(x{steps}) - f(best)"
        functions = {"f": _smooth(self.gamma, self.beta)}
        return _file(["x0", "best"], functions, define, ["grad(f, best) == 0"], f"{measure} <= c*norm(x0 - best)^2")

    def build(self, model: Any, steps: int) -> None:
        f = _declare(model, self.gamma, self.beta)
        best, x = f.stationary_point(), model.set_initial_point()
        model.set_initial_condition((x - best) ** 2 <= 1)
        previous = x
        for k in range(steps):
            y = x + float(self.momentum(k)) * (x - previous) if self.momentum(k) else x
            previous, x = x, y - float(self.eta) * f.gradient(y)
        model.set_performance_metric((x - best) ** 2 if self.on_distance else f(x) - f(best))


@dataclass(frozen=True)
class Proximal:
    """Proximal steps on a convex function that need not be smooth."""

    eta: Fraction

    def truth(self, steps: int) -> Fraction:
        return 1 / (4 * self.eta * steps)

    def file(self, steps: int) -> str:
        moves = [f"x{k + 1} == x{k} - {self.eta}*grad(f, x{k + 1})" for k in range(steps)]
        claim = f"f(x{steps}) - f(best) <= c*norm(x0 - best)^2"
        return _file(
            ["best", *(f"x{k}" for k in range(steps + 1))], {"f": ""}, [], ["grad(f, best) == 0", *moves], claim
        )

    def build(self, model: Any, steps: int) -> None:
        from PEPit.functions import ConvexFunction
        from PEPit.primitive_steps import proximal_step

        f = model.declare_function(ConvexFunction)
        best, x = f.stationary_point(), model.set_initial_point()
        model.set_initial_condition((x - best) ** 2 <= 1)
        for _ in range(steps):
            x, _, value = proximal_step(x, f, float(self.eta))
        model.set_performance_metric(value - f(best))


@dataclass(frozen=True)
class Retraining:
    """Each round has a function of its own. It is minimised or, with `eta`, gets one gradient step."""

    gamma: Fraction
    beta: Fraction
    epsilon: Fraction
    eta: Fraction | None = None

    def truth(self, steps: int) -> Fraction:
        shift = self.epsilon * self.beta
        if self.eta is None:
            return (shift / self.gamma) ** (2 * steps)
        return (max(abs(1 - self.eta * self.gamma), abs(1 - self.eta * self.beta)) + self.eta * shift) ** (2 * steps)

    def file(self, steps: int) -> str:
        rounds = range(steps)
        functions = {f"f{k}": _smooth(self.gamma, self.beta) for k in rounds}
        assume = [f"norm(grad(f{k}, best)) <= {self.epsilon * self.beta}*norm(x{k} - best)" for k in rounds]
        claim = f"norm(x{steps} - best)^2 <= c*norm(x0 - best)^2"
        if self.eta:
            define = [f'x{k + 1} = "x{k} - {self.eta}*grad(f{k}, x{k})"' for k in rounds]
            return _file(["best", "x0"], functions, define, assume, claim)
        assume += [f"grad(f{k}, x{k + 1}) == 0" for k in rounds]
        return _file(["best", *(f"x{k}" for k in range(steps + 1))], functions, [], assume, claim)

    def build(self, model: Any, steps: int) -> None:
        best, x = model.set_initial_point(), model.set_initial_point()
        model.set_initial_condition((x - best) ** 2 <= 1)
        for _ in range(steps):
            f = _declare(model, self.gamma, self.beta)
            model.add_constraint(f.gradient(best) ** 2 <= float(self.epsilon * self.beta) ** 2 * (x - best) ** 2)
            x = x - float(self.eta) * f.gradient(x) if self.eta else f.stationary_point()
        model.set_performance_metric((x - best) ** 2)


def _none(_: int) -> Fraction:
    return Fraction(0)


def _nesterov(k: int) -> Fraction:
    return Fraction(max(k - 1, 0), k + 2)


F = Fraction
PROBLEMS: dict[str, Descent | Proximal | Retraining] = {
    "descent": Descent(F(0), F(1), F(1), _none, False, lambda n: F(1, 4 * n + 2)),
    "retraining": Retraining(F(1), F(2), F(1, 4)),
    "gradient retraining": Retraining(F(1), F(2), F(1, 4), F(1, 2)),
    "strongly convex descent": Descent(F(1, 10), F(1), F(1), _none, True, lambda n: F(9, 10) ** (2 * n)),
    "momentum": Descent(F(0), F(1), F(1), _nesterov, False, lambda n: F(2, n * n + 5 * n + 6)),
    "proximal": Proximal(F(3)),
    # Nothing was tuned on these.
    "short steps": Descent(F(0), F(5), F(1, 8), _none, False, lambda n: F(10, 5 * n + 4)),
    "long steps": Descent(F(2), F(7), F(1, 4), _none, True, lambda n: F(3, 4) ** (2 * n)),
    "slow retraining": Retraining(F(3), F(7), F(2, 5)),
    "small gradient retraining": Retraining(F(2), F(9), F(1, 12), F(1, 7)),
}
HELD_OUT = list(PROBLEMS)[-4:]


def with_pepit(name: str, steps: int) -> float | None:
    from PEPit import PEP

    model = PEP()
    PROBLEMS[name].build(model, steps)
    value: float | None = model.solve(wrapper="cvxpy", solver="CLARABEL", verbose=0)
    return value


if __name__ == "__main__":
    print(with_pepit(sys.argv[1], int(sys.argv[2])))
