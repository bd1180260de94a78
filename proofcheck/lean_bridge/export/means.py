"""The linearity of `mean`: a term split into pieces, each of whose means one lemma gives."""

from typing import NamedTuple

from proofcheck.language import tree
from proofcheck.language.tree import ONE, Node, Product, call
from proofcheck.lean_bridge.export.syntax import Printer
from proofcheck.proofs.trusted.lifting import Lifting
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial, as_fraction


class Piece(NamedTuple):
    """scale·varying, or with a direction, scale·⟨direction, varying⟩. Only `varying` depends on the sample."""

    scale: Node
    varying: Node
    direction: Node | None = None
    constant: bool = False  # `varying` is 1, and its mean is written 1

    @property
    def term(self) -> Node:
        return self._around(self.varying)

    @property
    def mean(self) -> Node:
        return self._around(ONE if self.constant else call("mean", self.varying))

    def proof(self, printer: Printer) -> str:
        if self.constant:
            return f"𝔼.mean_const {printer.argument(self.term)}"
        lemma = f"mean_mul_inner {printer.argument(self.scale)}" if self.direction else "mean_mul"
        return f"𝔼.{lemma} {printer.argument(self.direction or self.scale)} {printer.of_sample(self.varying)}"

    def _around(self, inside: Node) -> Node:
        return Product((self.scale, call("dot", self.direction, inside) if self.direction else inside))


def pieces_of(lifting: Lifting, term: Node) -> list[Piece]:
    """Pieces that add up to a scalar."""
    pieces = []
    for scale, varying in _split(lifting, lifting.scalar(term)):
        pairs = [(x, pair) for x in varying if (pair := lifting.inner_products.get(x))]
        mixed = [(x, u, v) for x, pair in pairs for u, v in (pair, pair[::-1]) if not lifting.atoms[u].random]
        if len(mixed) == 1:
            x, u, v = mixed[0]
            rest = _product(lifting, tuple(other for other in varying if other != x))
            pieces.append(Piece(scale, tree.times(rest, lifting.atoms[v]), lifting.atoms[u]))
        else:
            pieces.append(Piece(scale, _product(lifting, varying), constant=not varying))
    return pieces


def scalar_pieces(lifting: Lifting, operand: Node) -> tuple[Node, list[Piece]]:
    """mean(operand) taken apart; and pieces that add up to zero, whose means add up to the one minus the other."""
    pieces = pieces_of(lifting, operand)
    opposites = [piece._replace(scale=tree.Negation(piece.scale)) for piece in pieces]
    return tree.plus(*(piece.mean for piece in pieces)), [Piece(ONE, operand), *opposites]


def vector_pieces(lifting: Lifting, operand: Node) -> tuple[Node, list[Piece]]:
    """The same for a vector. The means add up to -‖difference‖², which is how a vector equation is written."""
    parts = [
        (scale, _product(lifting, varying), lifting.atoms[atom])
        for atom, coefficient in lifting.vector(operand).items()
        for scale, varying in _split(lifting, coefficient)
    ]
    means = [
        Product((scale, call("mean", tree.times(varying, vector))))
        if vector.random
        else Product((Piece(scale, varying, constant=varying is ONE).mean, vector))
        for scale, varying, vector in parts
    ]
    result = tree.plus(*means) if means else tree.Origin()
    difference = tree.minus(call("mean", operand), result)
    pieces = [
        Piece(scale, tree.times(varying, vector), difference)
        if vector.random
        else Piece(Product((scale, call("dot", difference, vector))), varying, constant=varying is ONE)
        for scale, varying, vector in parts
    ]
    return result, [Piece(tree.const(-1), operand, difference), *pieces]


def _split(lifting: Lifting, polynomial: Polynomial) -> list[tuple[Node, Monomial]]:
    """Each term as its fixed factor and its random variables."""
    terms = []
    for monomial, coefficient in polynomial.items():
        fixed = _product(lifting, tuple(x for x in monomial if not lifting.atoms[x].random))
        varying = tuple(x for x in monomial if lifting.atoms[x].random)
        terms.append((tree.times(tree.Const(as_fraction(coefficient)), fixed), varying))
    return terms


def _product(lifting: Lifting, monomial: Monomial) -> Node:
    return lifting.scalar_tree(Polynomial.monomial(*monomial))
