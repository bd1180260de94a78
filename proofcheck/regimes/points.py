"""Small exact values of the parameters that meet a condition."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product

import sympy

from proofcheck.language import tree
from proofcheck.language.folding import truth_value
from proofcheck.language.symbolic import from_sympy
from proofcheck.language.tree import Name, Node
from proofcheck.solvers import smt
from proofcheck.solvers.deadline import Deadline

Values = dict[Node, Node]
_SMALL = tuple(map(Fraction, ("1", "2", "1/2", "3", "4", "1/4", "10", "1/10")))
_MOST_QUESTIONS = 2_000


def is_true(condition: Node, seconds: float) -> bool:
    """Whether the condition is shown to hold for all values of its names, if it has any."""
    plainly = truth_value(condition)
    return smt.solve([tree.negated(condition)], seconds).verdict == "unsat" if plainly is None else plainly


def small_point(condition: Node, names: Sequence[Name], seconds: float) -> Values | None:
    """Pins each name in turn to the simplest value that Z3 can complete to a solution. The result is checked."""
    for plainest in product(map(tree.const, _SMALL[:3]), repeat=len(names)):  # No solver can stall on these.
        if truth_value(tree.substitute(condition, guess := dict[Node, Node](zip(names, plainest, strict=True)))):
            return guess
    deadline = Deadline.after(seconds)
    attempts = islice(_pinned(condition, names, {}, deadline), _MOST_QUESTIONS)
    return next((values for values in attempts if values is not None), None)


def _pinned(
    condition: Node, names: Sequence[Name], values: Values, deadline: Deadline, guided: bool = True
) -> Iterator[Values | None]:
    """A solution, or None, for each question asked. Once Z3 has given up, small values are simply tried."""
    if (seconds := deadline.seconds) == 0:
        return
    if not names:
        yield values if is_true(condition, seconds) else None
        return
    solution = smt.solve([condition], seconds / 8) if guided else smt.Solution("unknown", {}, False)
    yield None
    if solution.verdict == "unsat":
        return
    for value in dict.fromkeys(_candidates(condition, names[0], solution.values.get(names[0].name))):
        pinned: Values = {names[0]: value}
        yield from _pinned(
            tree.substitute(condition, pinned), names[1:], values | pinned, deadline, solution.verdict == "sat"
        )


def _candidates(condition: Node, name: Name, found: sympy.Expr | None) -> Iterator[Node]:
    """Small numbers, what an equation says that the name is, and Z3's own value, at first rounded."""
    yield from map(tree.const, _SMALL)
    for part in tree.conjuncts(condition):
        if isinstance(part, tree.Compare) and part.relation == "==":
            for side, other in ((part.left, part.right), (part.right, part.left)):
                if side is name and not tree.names_in(other):
                    yield other
    if found is not None:
        near = Fraction(str(sympy.Rational(found.evalf(40)) if not found.is_Rational else found))
        for largest in (1, 10, 100, 10**4, 10**8):
            if rounded := near.limit_denominator(largest):
                yield tree.const(rounded)
        if not found.has(sympy.CRootOf):  # A problem file cannot state such a number.
            yield from_sympy(found)
    yield tree.ZERO
