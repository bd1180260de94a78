"""Expression trees, as the user wrote them: nothing is simplified, so x*(1/x) still divides by x.

Equal trees are one object. Comparing and hashing cost nothing, and a walk that remembers
what it has seen stays linear however often an abbreviation is repeated.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from threading import RLock
from typing import Any, ClassVar, Self, TypeGuard, dataclass_transform
from weakref import ref


class Sort(Enum):
    SCALAR = "a scalar"
    VECTOR = "a vector"
    TRUTH = "a condition"


class _Entry(ref[Any]):
    """A weak reference that knows its key. WeakValueDictionary does the same at twice the cost of building a node."""

    __slots__ = ("key",)
    key: tuple[Any, ...]


_EXISTING: dict[tuple[Any, ...], _Entry] = {}
_BUILDING = RLock()


def _forget(entry: _Entry, existing: dict[tuple[Any, ...], _Entry] = _EXISTING, lock: Any = _BUILDING) -> None:
    with lock:  # the defaults outlive the module at exit
        if existing.get(entry.key) is entry:
            del existing[entry.key]


@dataclass_transform(eq_default=False)
class _Shared:
    """Builds each subclass from its annotated fields, given in order, and reuses an equal instance."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _fields: tuple[Any, ...]

    def __init_subclass__(cls) -> None:
        cls.__match_args__ = tuple(cls.__annotations__)  # type: ignore[misc]

    def __new__(cls, *fields: Any) -> Self:
        key = (cls, fields)
        with _BUILDING:
            entry = _EXISTING.get(key)
            node: Self | None = entry() if entry else None
            if node is None:
                node = object.__new__(cls)
                for name, field in zip(cls.__match_args__, fields, strict=True):
                    setattr(node, name, field)
                node._fields = fields
                node._describe(fields)
                entry = _EXISTING[key] = _Entry(node, _forget)
                entry.key = key
        return node

    def _describe(self, fields: tuple[Any, ...]) -> None: ...

    def fields(self) -> tuple[Any, ...]:
        return self._fields

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.fields()))})"


class Node(_Shared):
    """A tree. It knows its `children`, `sort` and `depth`, whether it `has_names`, and whether it is `random`
    (varies with the sample)."""

    def _describe(self, fields: tuple[Any, ...]) -> None:
        children: tuple[Node, ...] = ()
        for field in fields:
            if type(field) is tuple:
                children += field
            elif isinstance(field, Node):
                children += (field,)
        depth, has_names, random = 0, False, False
        for child in children:
            depth = child.depth if child.depth > depth else depth
            has_names |= child.has_names
            random |= child.random
        self.children: tuple[Node, ...] = children
        self.depth: int = depth + 1
        self.sort: Sort = _sort_of(self)
        self.has_names: bool = has_names or isinstance(self, Name)
        self.random: bool = self.declared_random if isinstance(self, Name) else random and not is_call(self, "mean")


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


_SORTS = dict.fromkeys((Origin, Gradient, Row), Sort.VECTOR) | dict.fromkeys((Compare, And, Or), Sort.TRUTH)
_OF_FIRST_CHILD = {Abbreviation, Sum, Negation, Quotient, Piecewise}
_SCALAR, _VECTOR = Sort.SCALAR, Sort.VECTOR  # looking up a member is slow


def _sort_of(node: Node) -> Sort:
    kind = type(node)
    if kind in _OF_FIRST_CHILD or (kind is Call and is_call(node, "mean")):
        return node.children[0].sort
    if kind is Product:
        return _VECTOR if _VECTOR in [factor.sort for factor in node.children] else _SCALAR
    return node.declared_sort if isinstance(node, Name) else _SORTS.get(kind, _SCALAR)


def is_call(node: Node, function: str) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.function == function


@lru_cache(maxsize=1_000)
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
    factors = tuple(factor for factor in factors if factor is not ONE) if ONE in factors else factors
    return Product(factors) if len(factors) > 1 else factors[0] if factors else ONE


def squared(base: Node) -> Node:
    return Power(base, TWO)


ZERO, ONE, TWO = const(0), const(1), const(2)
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
    path: list[Node] = []
    waiting = [iter(roots)]
    while waiting:
        for node in waiting[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                waiting.append(iter(node.children))
                break
        else:
            waiting.pop()
            if path:
                yield path.pop()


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
        if node in replacements:
            done[node] = replacements[node]
        elif not done.keys().isdisjoint(node.children):
            done[node] = with_children(node, lambda child: done.get(child, child))
    return done.get(root, root)
