"""The search for a witness: real numbers and vectors from Z3, made small and readable."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any

import sympy
import z3

from proofcheck.language import tree
from proofcheck.language.definedness import defined
from proofcheck.language.proof import Proof
from proofcheck.language.tree import Compare, Node, Sort, all_of, negated
from proofcheck.proofs.smt.space import Space
from proofcheck.proofs.trusted.kernel import Rejected
from proofcheck.proofs.trusted.samples import written_out
from proofcheck.proofs.trusted.witness import Evaluator, Undefined, Witness, check_witness
from proofcheck.solvers.deadline import Deadline
from proofcheck.solvers.exponentials import exponential_facts, facts_near, is_transcendental
from proofcheck.solvers.smt import Answer, check
from proofcheck.solvers.terms import Term

Weights = tuple[Node, ...]  # of the samples: numbers, or unknowns
_EVEN = [(tree.Const(Fraction(1, count)),) * count for count in (1, 2, 3)]
_FREE = [tuple(tree.scalar(f"weight#{sample}") for sample in range(count)) for count in (2, 3)]
SAMPLINGS: tuple[Weights, ...] = (_EVEN[0], _EVEN[1], _FREE[0], _EVEN[2], _FREE[1])

_SMALL = tuple(map(Fraction, ("1", "0", "-1", "2", "1/2")))
_SMALL_WEIGHTS = tuple(Fraction(1, n) for n in (2, 3, 4, 10, 100, 1000))
_GUESSES = (*_SMALL, *map(Fraction, ("1", "2", "1/2", "3", "1/4", "1/10", "10")))
_ONE_GUESS_SECONDS = 0.2
_PINNING_SECONDS = 1.5
_ONE_PIN_SECONDS = 0.15
_REFINEMENTS = 12


class WitnessSearch:
    """One step, in one dimension and on one number of samples. Dimension 0 makes every vector zero."""

    def __init__(self, proof: Proof, premises: Mapping[str, Node], claim: Node, dimension: int, weights: Weights):
        self.step, self.weights = (proof, premises, claim), weights
        sequent = written_out(proof, premises, claim, self.weights)
        self.conditions = [
            negated(all_of([defined(sequent.claim), sequent.claim])),
            *(fact.guarded for fact in sequent.facts),
        ]
        self.conditions += [Compare(">", weight, tree.ZERO) for weight in self.weights]
        self.conditions.append(Compare("==", tree.plus(*self.weights), tree.ONE))
        self.space = Space(dimension)
        self.formulas = [*map(self.space.formula, [*self.conditions, *exponential_facts(*self.conditions)])]
        self._random = Random(0)
        self.is_exhausted = False  # there is surely no witness of this size

    def find(self, deadline: Deadline, readable: bool = True) -> Witness | None:
        """A witness that the checker has accepted."""
        for _ in range(_REFINEMENTS):
            answer = self._check([], deadline.seconds / 3)
            self.is_exhausted = answer.verdict == "unsat"
            if answer.verdict == "unknown":
                answer = self._guessed(deadline)
            if answer.verdict != "sat":
                return None
            if not readable and (witness := self._accepted(answer)):
                return witness
            pinned = self._pinned(answer, Deadline.after(_PINNING_SECONDS))
            if witness := self._accepted(pinned) or self._accepted(answer):
                return witness
            if self.space.exact:
                return None
            self._refine(pinned)
        return None

    def _check(self, pins: Sequence[z3.BoolRef], seconds: float) -> Answer:
        return check([*pins, *self.formulas, *self.space.definitions], seconds)

    def guess_scalars(self, deadline: Deadline) -> dict[Node, Fraction]:
        """Small values for most scalars, at random, that the hypotheses about scalars alone allow."""
        space, guessed = self.space, dict[Node, Fraction]()
        names = [node for node in space.scalars if isinstance(node, tree.Name)]
        plain = (c for c in self.conditions[1:] if all(node.sort is not Sort.VECTOR for node in tree.walk(c)))
        formulas = [*map(space.formula, plain)]
        for name in self._random.sample(names, len(names)):
            for value in self._random.sample(_GUESSES, 5):
                if check([*self._pins({**guessed, name: value}), *formulas], deadline.seconds).verdict == "sat":
                    guessed[name] = value
                    break
        return guessed

    def _pins(self, values: Mapping[Node, Fraction]) -> list[z3.BoolRef]:
        return [self.space.term(name).compare("==", Term.of(value)) for name, value in values.items()]

    def _guessed(self, deadline: Deadline) -> Answer:
        """Z3 does far better with fewer unknowns. So guess the scalars, and at times some coordinates too."""
        choose = self._random.choice
        coordinates = [x for own in self.space.basis.values() for x in own]
        while not deadline.passed:
            pins = self._pins(self.guess_scalars(deadline))
            share = choose((0.0, 0.3, 0.6))
            pins += [x.compare("==", Term.of(choose(_SMALL))) for x in coordinates if self._random.random() < share]
            answer = self._check(pins, min(deadline.seconds, _ONE_GUESS_SECONDS))
            if answer.verdict == "sat":
                self.formulas += pins
                return answer
        return Answer("unknown")

    def _pinned(self, answer: Answer, deadline: Deadline) -> Answer:
        """Fix the variables one by one, each to the simplest value that leaves a solution."""
        weights = [self.space.term(weight) for weight in self.weights[1:] if isinstance(weight, tree.Name)]
        variables = [*weights, *self.space.scalars.values(), *(x for own in self.space.basis.values() for x in own)]
        values = [term for node, term in self.space.scalars.items() if isinstance(node, tree.Value)]
        variables.sort(key=values.__contains__)  # last, since the rest often forces them
        pins: list[z3.BoolRef] = []
        for variable in dict.fromkeys(variables):
            current = answer.value(variable)
            for value in dict.fromkeys([*(_SMALL_WEIGHTS if variable in weights else _SMALL), *_roundings(current)]):
                if deadline.passed:
                    return answer
                pin = variable.compare("==", Term.of(value))
                attempt = answer if current == value else self._check([*pins, pin], _ONE_PIN_SECONDS)
                if attempt.verdict == "sat":
                    answer = attempt
                    pins.append(pin)
                    break
        return answer

    def _accepted(self, answer: Answer) -> Witness | None:
        space, values = self.space, dict[Node, Any]()
        for node in tree.walk(*self.conditions):
            if node.sort is Sort.VECTOR and isinstance(node, tree.Name | tree.Gradient):
                values[node] = tuple(map(answer.value, space.coordinates(node))) or (sympy.S.Zero,)
            elif node in space.scalars:
                values[node] = answer.value(space.scalars[node])
        weights = [answer.value(space.term(weight)) for weight in self.weights]
        if not all(weight.is_Rational for weight in weights):
            return None
        witness = Witness(space.dimension or 1, values, tuple(Fraction(w.p, w.q) for w in weights))
        try:
            for name, definition in () if space.exact else self._definitions():
                values[name] = Evaluator(witness).value(definition)
            check_witness(*self.step, witness)
        except (Rejected, Undefined):
            return None
        return witness

    def _definitions(self) -> Iterator[tuple[Node, Node]]:
        """A scalar that equals an exp or a log takes that exact value, which Z3 can only come close to."""
        for part in (part for condition in self.conditions for part in tree.conjuncts(condition)):
            if isinstance(part, Compare) and part.relation == "==":
                for name, other in (part.children, part.children[::-1]):
                    if name in self.space.scalars and any(map(is_transcendental, tree.walk(other))):
                        yield name, other

    def _refine(self, answer: Answer) -> None:
        """Z3 took liberties with exp or log. Tell it their true values near where it did."""
        for term in filter(is_transcendental, tree.walk(*self.conditions)):
            near = [answer.value(self.space.term(child)) for child in term.children]
            self.formulas += map(self.space.formula, facts_near(term, near))


def _roundings(value: sympy.Expr) -> Iterator[Fraction]:
    close = Fraction(value.p, value.q) if value.is_Rational else Fraction(str(value.evalf(30)))
    for denominator in (1, 2, 4, 10, 100, 1000, 10**6):
        below = Fraction(int(close * denominator // 1), denominator)
        yield from (below, below + Fraction(1, denominator))
    yield close
