"""A problem in SymPy's terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, Symbol

from proofcheck.language import tree
from proofcheck.language.definedness import defined
from proofcheck.language.limits import DEFAULT_TIMEOUT
from proofcheck.language.problem import Problem
from proofcheck.language.symbolic import symbol, to_sympy
from proofcheck.problems.exact.algebra import Point, Unsettled, substitute
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.means import Draw, mean


@dataclass(frozen=True)
class Model:
    """`loss` and `domain` are written in `theta`, as in the file. In the risk, `phi` is the candidate."""

    problem: Problem
    theta: tuple[Symbol, ...]
    phi: tuple[Symbol, ...]
    loss: Expr
    domain: Formula
    parameters: tuple[Symbol, ...]  # those without a value
    assumptions: Formula
    data: tuple[Draw, ...]
    data_point: tuple[Symbol, ...]  # z: the entries that the loss mentions
    start: Point  # symbols, if the file leaves it out
    gradient_step: Expr | None
    memory: Expr | None
    seconds: float  # for one question to Z3

    def mean(self, expression: Expr, given: Formula = sympy.true) -> Expr | None:
        """The mean under D(theta), for theta in the domain. None if no closed form is found."""
        try:
            return mean(expression, self.data, sympy.And(self.assumptions, self.domain, given), self.seconds)
        except Unsettled:
            return None

    @cached_property
    def risk(self) -> Expr | None:
        """The decoupled risk: the mean loss of phi under D(theta)."""
        loss = self.as_candidate(self.loss)
        if (everywhere := self.mean(loss)) is not None or self.domain is sympy.true:
            return everywhere
        return self.mean(loss, self.as_candidate(self.domain))  # it may be infinite outside the domain

    def as_candidate(self, expression: Any) -> Any:
        return substitute(expression, dict(zip(self.theta, self.phi, strict=True)))

    def as_deployed(self, expression: Any) -> Any:
        return substitute(expression, dict(zip(self.phi, self.theta, strict=True)))

    @cached_property
    def allowed(self) -> Formula:
        """What is known of the parameters and the start."""
        inside = substitute(self.domain, dict(zip(self.theta, self.start, strict=True)))
        return sympy.And(self.assumptions, inside) if inside.free_symbols else self.assumptions

    @property
    def is_numeric(self) -> bool:
        """Whether every parameter has a value. The start need not."""
        return not self.parameters


def build_model(problem: Problem, timeout: float = DEFAULT_TIMEOUT) -> Model:
    def each(nodes: tuple[tree.Node, ...]) -> Any:
        return tuple(map(to_sympy, nodes))

    def condition(node: tree.Node) -> Formula:
        """It also says that it is defined, which SymPy would forget in x/x."""
        return sympy.And(to_sympy(defined(node, False)), to_sympy(node))

    return Model(
        problem,
        each(problem.model),
        tuple(map(symbol, _candidate_names(problem))),
        to_sympy(problem.loss),
        condition(problem.domain),
        each(problem.free_parameters),
        condition(problem.assumptions),
        tuple(Draw(to_sympy(entry.symbol), entry.family, each(entry.arguments)) for entry in problem.data),
        each(problem.data_point),
        each(problem.start or problem.start_symbols),
        problem.gradient_step and to_sympy(problem.gradient_step),
        problem.memory and to_sympy(problem.memory),
        timeout / 5,
    )


def _candidate_names(problem: Problem) -> list[str]:
    symbols = (*problem.model, *problem.start_symbols, *(entry.symbol for entry in problem.data))
    taken = {x.name for x in symbols} | {x.name for x in problem.parameters} | {x.name for x in problem.abbreviations}
    names = ["phi"] if len(problem.model) == 1 else [f"phi{index}" for index in range(1, len(problem.model) + 1)]
    while taken.intersection(names):
        names = [name + "'" for name in names]
    return names
