"""Expression trees, as the user wrote them: nothing is simplified, so x*(1/x) still divides by x.

Equal trees are one object. Comparing and hashing cost nothing, and a walk that remembers
what it has seen stays linear however often an abbreviation is repeated.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from fractions import Fraction
from typing import Any, ClassVar, Self, cast, dataclass_transform
from weakref import WeakValueDictionary


class Sort(Enum):
    SCALAR = "a scalar"
    VECTOR = "a vector"
    TRUTH = "a condition"


_EXISTING: "WeakValueDictionary[tuple[Any, ...], Any]" = WeakValueDictionary()


@dataclass_transform(eq_default=False)
class _Shared:
    """Builds each subclass from its annotated fields, given in order, and reuses an equal instance."""

    __match_args__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls.__match_args__ = tuple(cls.__annotations__)  # type: ignore[misc]

    def __new__(cls, *fields: Any) -> Self:
        node: Self | None = _EXISTING.get((cls, *fields))
        if node is None:
            node = super().__new__(cls)
            node.__dict__.update(zip(cls.__match_args__, fields, strict=True))
            node._describe()
            return cast(Self, _EXISTING.setdefault((cls, *fields), node))
        return node

    def _describe(self) -> None: ...

    def fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field) for field in self.__match_args__)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.fields()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.fields()))})"


class Node(_Shared):
    """A tree. It knows its `children`, `sort`, `depth`, and whether it is `random` (varies with the sample)."""

    def _describe(self) -> None:
        self.children: tuple[Node, ...] = tuple(
            child
            for field in self.fields()
            for child in (field if isinstance(field, tuple) else (field,))
            if isinstance(child, Node)
        )
        self.depth: int = 1 + max((child.depth for child in self.children), default=0)
        self.sort: Sort = _sort_of(self)
        self.random: bool = _is_random(self)


class Const(Node):
    value: Fraction


class Origin(Node):
    """The zero vector."""


class Name(Node):
    name: str
    declared_sort: Sort
    declared_random: bool


class Abbreviation(Node):
    """A `[define]` entry, or a scalar with a value. It prints as its name and means its body."""

    name: str
    body: Node


class Sum(Node):
    terms: tuple[Node, ...]


class Negation(Node):
    operand: Node


class Product(Node):
    """At most one factor is a vector."""

    factors: tuple[Node, ...]


class Quotient(Node):
    numerator: Node
    denominator: Node


class Power(Node):
    base: Node
    exponent: Node


class Call(Node):
    """abs, min, max, sqrt, exp, log, dot, norm or mean. Results may also show others, such as erf, or pi()."""

    function: str
    arguments: tuple[Node, ...]


class Value(Node):
    """f(point), for a declared convex function."""

    function: Name
    point: Node


class Gradient(Node):
    function: Name
    point: Node


class Piecewise(Node):
    """The value beside the first condition that holds; undefined where none does."""

    values: tuple[Node, ...]
    conditions: tuple[Node, ...]


class Compare(Node):
    relation: str  # <, <=, ==, !=, >= or >; only == and != between vectors
    left: Node
    right: Node


class And(Node):
    parts: tuple[Node, ...]


class Or(Node):
    parts: tuple[Node, ...]


class Row(Node):
    """A point, or as a row of rows a matrix. Only for display."""

    items: tuple[Node, ...]


def _sort_of(node: Node) -> Sort:
    match node:
        case Name():
            return node.declared_sort
        case Origin() | Gradient() | Row():
            return Sort.VECTOR
        case Compare() | And() | Or():
            return Sort.TRUTH
        case Abbreviation() | Sum() | Negation() | Quotient() | Piecewise() | Call("mean"):
            return node.children[0].sort
        case Product(factors) if any(factor.sort is Sort.VECTOR for factor in factors):
            return Sort.VECTOR
    return Sort.SCALAR


def _is_random(node: Node) -> bool:
    match node:
        case Name():
            return node.declared_random
        case Call("mean"):
            return False
    return any(child.random for child in node.children)


def const(value: int | Fraction) -> Const:
    return Const(Fraction(value))


def scalar(name: str) -> Name:
    return Name(name, Sort.SCALAR, False)


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments)


def plus(*terms: Node) -> Node:
    return Sum(terms) if len(terms) > 1 else terms[0] if terms else ZERO


def minus(left: Node, right: Node) -> Node:
    return Sum((left, Negation(right)))


def times(*factors: Node) -> Node:
    factors = tuple(factor for factor in factors if factor is not ONE)
    return Product(factors) if len(factors) > 1 else factors[0] if factors else ONE


def squared(base: Node) -> Node:
    return Power(base, const(2))


ZERO, ONE = const(0), const(1)
TRUE, FALSE = And(()), Or(())
OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}  # of left - right


def _joined(kind: type[And] | type[Or], parts: Iterable[Node]) -> Node:
    flat = dict.fromkeys(piece for part in parts for piece in (part.children if isinstance(part, kind) else (part,)))
    decisive = FALSE if kind is And else TRUE
    return decisive if decisive in flat else next(iter(flat)) if len(flat) == 1 else kind(tuple(flat))


def all_of(parts: Iterable[Node]) -> Node:
    return _joined(And, parts)


def any_of(parts: Iterable[Node]) -> Node:
    return _joined(Or, parts)


def negated(condition: Node) -> Node:
    """The opposite condition, wherever the condition is defined."""
    match condition:
        case Compare(relation, left, right):
            return Compare(OPPOSITE[relation], left, right)
        case And(parts):
            return Or(tuple(map(negated, parts)))
        case Or(parts):
            return And(tuple(map(negated, parts)))
    raise TypeError(f"not a condition: {condition!r}")


def conjuncts(condition: Node) -> list[Node]:
    if isinstance(condition, And):
        return [piece for part in condition.parts for piece in conjuncts(part)]
    return [condition]


def walk(*roots: Node) -> Iterator[Node]:
    """Each distinct subtree once, children first, abbreviations opened."""
    seen: set[Node] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, finished = stack.pop()
        if finished:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((child, False) for child in reversed(node.children))


def names_in(*roots: Node) -> list[Name]:
    return [node for node in walk(*roots) if isinstance(node, Name)]


def with_children(node: Node, replace: Callable[[Node], Node]) -> Node:
    """The same kind of node over replaced children."""

    def mapped(field: Any) -> Any:
        if isinstance(field, tuple):
            return tuple(map(replace, field))
        return replace(field) if isinstance(field, Node) else field

    return type(node)(*map(mapped, node.fields()))


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    done: dict[Node, Node] = {}
    for node in walk(root):
        done[node] = replacements.get(node) or with_children(node, done.__getitem__)
    return done[root]
