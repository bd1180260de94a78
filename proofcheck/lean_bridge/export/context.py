"""The conditions in force, and where the Lean checker finds each: by a path through one conjunction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from proofcheck.language.tree import And, Node
from proofcheck.lean_bridge.export.terms import Ref, Terms


class Place(NamedTuple):
    level: int  # 0 among the theorem's facts, n in the nth supposition
    turns: str  # 0 for left, 1 for right

    def path(self, depth: int) -> int:
        """As `Formula.part` reads it, under `depth` suppositions, each of which is put on the left."""
        return int(("1" * (depth - self.level) + "0" * (self.level > 0) + self.turns + "1")[::-1], 2)


def conjuncts_at(condition: Node, place: Place) -> Iterator[tuple[Node, Place]]:
    if not isinstance(condition, And):
        yield condition, place
        return
    for index, part in enumerate(condition.parts):
        turns = "1" * index + "0" * (index < len(condition.parts) - 1)
        yield from conjuncts_at(part, Place(place.level, place.turns + turns))


class Facts:
    """What Lean has to be given a proof of. Blocks of 1, 2, 4, ... facts keep paths short and let the list grow."""

    def __init__(self, terms: Terms) -> None:
        self._data = terms.data
        self._proofs: dict[Ref, str] = {}
        self._places: dict[Ref, Place] = {}

    def add(self, formula: Ref, proof: str) -> Place:
        if formula not in self._places:
            self._proofs[formula] = proof
            within = bin(len(self._proofs))[3:]
            self._places[formula] = Place(0, "1" * len(within) + "0" + within)
        return self._places[formula]

    def formula(self) -> Ref:
        return self._fold(list(self._proofs), lambda a, b: self._data("Formula.and", a, b), self._data("Formula.truth"))

    def proof(self) -> str:
        leaves = [f"\n      ({proof})" for proof in self._proofs.values()]
        return self._fold(leaves, lambda a, b: f"(And.intro {a} {b})", "True.intro").replace(" \n", "\n")

    @staticmethod
    def _fold(leaves: list[str], join: Callable[[str, str], str], empty: str) -> str:
        def block(first: int, size: int) -> str:
            if first > len(leaves):
                return empty
            half = size // 2
            return join(block(first, half), block(first + half, half)) if half else leaves[first - 1]

        def blocks(size: int) -> str:
            return join(block(size, size), blocks(2 * size)) if size <= len(leaves) else empty

        return blocks(1)


class Entry(NamedTuple):
    condition: Node  # as Lean has it, which may be another spelling than the one asked for
    place: Place
    lasting: bool  # whether it holds for every sample


@dataclass(frozen=True)
class Context:
    entries: dict[Node, Entry]
    depth: int = 0

    @property
    def is_general(self) -> bool:
        return all(entry.lasting for entry in self.entries.values())

    def supposing(self, condition: Node, lasting: bool = False) -> "Context":
        return Context(self.entries, self.depth + 1).knowing(condition, Place(self.depth + 1, ""), lasting)

    def knowing(self, condition: Node, place: Place, lasting: bool) -> "Context":
        new = {part: Entry(part, at, lasting or not part.random) for part, at in conjuncts_at(condition, place)}
        return Context(self.entries | new if lasting else new | self.entries, self.depth)
