"""One step as the engines see it: facts that hold for every sample, and a claim."""

from dataclasses import dataclass
from typing import Literal

from proofcheck.language.definedness import defined, defined_under_means
from proofcheck.language.tree import TRUE, Node, all_of, any_of, negated

FactKind = Literal[
    "premise",  # an assumption or an earlier step
    "defined",  # that a premise, a scalar's condition or a function's constants are defined
    "scalar",  # the condition on a scalar
    "function",  # what declaring a convex function asserts
    "definition",  # the meaning of abs, min, max, a root or a Piecewise
    "exponential",  # a property of exp and log
]


@dataclass(frozen=True)
class Fact:
    kind: FactKind
    name: str  # of the premise, scalar or function; for a definition, of the operation
    condition: Node
    rule: str = ""  # for a function: constants, lower, upper, interpolation or congruence
    about: tuple[Node, ...] = ()  # the two points of a function's rule, or the term that a definition is of

    @property
    def guarded(self) -> Node:
        """The condition, for those who give no value to 1/0: it says nothing about a point that is undefined."""
        guards = [guard for guard in map(defined, self.about) if guard is not TRUE]
        return any_of([negated(all_of(guards)), self.condition]) if guards else self.condition


@dataclass(frozen=True)
class Sequent:
    facts: tuple[Fact, ...]
    claim: Node

    @property
    def conditions(self) -> list[Node]:
        return [fact.condition for fact in self.facts]

    @property
    def goals(self) -> tuple[Node, ...]:
        """What has to be shown, in order: that the claim is defined, and that it is true."""
        definedness = dict.fromkeys((defined_under_means(self.claim), defined(self.claim)))
        return (*(goal for goal in definedness if goal is not TRUE), self.claim)
