"""A problem with numbers for all its parameters, laid out for floating point."""

import time
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from math import inf, isfinite

import numpy as np

from proofcheck.language import tree
from proofcheck.language.errors import Place
from proofcheck.language.notation import plain
from proofcheck.language.problem import Problem
from proofcheck.language.tree import Node
from proofcheck.numerics import shapes
from proofcheck.numerics.domain import Domain, holds
from proofcheck.numerics.population import Integral
from proofcheck.numerics.program import evaluate
from proofcheck.numerics.smoothing import has_convex_cases, has_step, rounded

Values = Mapping[str, float] | None
quietly = np.errstate(all="ignore")  # infinities and NaNs are handled where they matter


class TimeIsUp(Exception):
    """One round has outrun its time limit."""


class Setting:
    """The loss is split into `quadratic` terms, which three moments sum up, and `other` terms."""

    @quietly
    def __init__(self, problem: Problem, values: Values = None) -> None:
        self.place, self.model = Place(problem.source), problem.model
        self.deadline, self.is_sampled = inf, False  # sampled: some mean had too many dimensions for quadrature
        self._numbers = _numbers(problem, values or {})
        for condition in tree.conjuncts(problem.assumptions):
            if not holds(self._bound(condition), {}, 1e-14):
                raise self.place.error(
                    f"the parameters' values break `{plain(condition)}`. Choose values that meet it."
                )
        self.data = [replace(entry, arguments=tuple(map(self._bound, entry.arguments))) for entry in problem.data]
        self.domain = Domain(self._bound(problem.domain), self.model, self.place / "domain")
        self.start = tuple(self._number(node, "start") for node in problem.start) if problem.start else None
        self.step = self._number(problem.gradient_step, "gradient_step") if problem.gradient_step else None
        self.memory = self._number(problem.memory, "memory") if problem.memory else 0.0
        if self.step is not None and self.step <= 0:
            raise (self.place / "gradient_step").error("the step size has to be positive.")
        if not 0 <= self.memory <= 1:
            raise (self.place / "memory").error("this is the weight of the old data, so it lies between 0 and 1.")

        self.loss = self._bound(problem.loss)
        self._integrals: dict[Node, Integral] = {}
        terms = list(shapes.terms(self.loss))
        degree = shapes.degrees(tree.plus(*terms), self.model)
        self.quadratic = _grouped([term for term in terms if degree[term] <= 2])
        self.other = _grouped([term for term in terms if degree[term] > 2])
        self.is_convex = all(shapes.is_convex(t, self.model) or has_convex_cases(t, self.model) for t in self.other)
        self.kinked = [t for t in self.other if any(shapes.mentions(gap, self.model) for gap in shapes.kinks(t))]
        self.stepping = [term for term in self.other if has_step(term, self.model)]
        self.rounded = [rounded(term, self.model) for term in self.other]
        self.blended = [rounded(term, self.model, steps_only=True) for term in self.other]

    def _bound(self, node: Node) -> Node:
        return shapes.prepared(node, self._numbers)

    def _number(self, node: Node, key: str) -> float:
        if not isfinite(number := float(evaluate(self._bound(node), {}))):
            raise (self.place / key).error("this has no value in floating point. Choose a real number below 1e308.")
        return number

    def integral(self, term: Node) -> Integral:
        if term not in self._integrals:
            self._integrals[term] = Integral(term, self.data, self.model)
        return self._integrals[term]

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise TimeIsUp


def _numbers(problem: Problem, values: Mapping[str, float]) -> dict[Node, Node]:
    if missing := [name.name for name in problem.free_parameters if name.name not in values]:
        names, options = ", ".join(f"`{name}`" for name in missing), " ".join(f"--set {n}=VALUE" for n in missing)
        raise Place(problem.source, "parameters").error(f"floating point needs a value for {names}. Add {options}.")
    return {name: tree.const(Fraction(values[name.name])) for name in problem.free_parameters}


def _grouped(terms: list[Node]) -> list[Node]:
    """Random terms stay apart, since each alone may need far fewer dimensions than their sum."""
    certain = [term for term in terms if not term.random]
    return [term for term in terms if term.random] + ([tree.plus(*certain)] if certain else [])
