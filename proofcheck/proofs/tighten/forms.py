"""Reading trees as forms: linear in inner products and in scalar unknowns.

Unlike the kernel's lifting, this does not multiply ⟨u, v⟩ out, so a form stays short however long u and v are.
"""

from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.notation import pretty
from proofcheck.language.tree import Node, Sort
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial

Form = Polynomial  # its monomials: () for 1, (k,) for a scalar unknown, (a, b) for the inner product of two vectors
Coefficients = Any  # of a vector, over the names and gradients; an fmpq_poly, since those add fastest
_ONE = fmpq(1)


class OutOfScope(Exception):
    """The step is not a semidefinite program. The message says what to change; a fact at fault may follow it."""


class Reader:
    """Numbers the scalars and vectors that it meets, in one sequence."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.vectors: dict[int, Coefficients] = {}
        self.norms: dict[int, int] = {}  # the number of each norm, and of its vector
        self.unknowns: dict[Node, int] = {}  # each name, f(x), min, max and abs
        self.atoms: dict[Node, int] = {}  # the position among the coefficients of each name and grad(f, x)
        self.units: list[Node] = []  # by position
        self.constants: list[Fraction] = []
        self._numbers: dict[object, int] = {}
        self._positions: dict[object, int] = {}
        self._coefficients: dict[Node, Coefficients] = {}
        self._known: dict[Node, Polynomial] = {}
        self._rationals: dict[Node, fmpq | None] = {}

    def difference(self, larger: Node, smaller: Node) -> Polynomial:
        """It is a form only if `is_product` or `is_unknown` holds of each monomial."""
        terms: list[tuple[Monomial, fmpq]] = []
        self._add(larger, _ONE, terms)
        self._add(smaller, -_ONE, terms)
        return Polynomial.collect(terms)

    def scalar(self, node: Node) -> Polynomial:
        if node not in self._known:
            self._known[node] = self.difference(node, tree.ZERO)
        return self._known[node]

    def vector(self, node: Node) -> int:
        number = self._number(node, node)
        if number not in self.vectors:
            self.vectors[number] = self.coefficients(node)
        return number

    def as_vector(self, scalar: Node) -> int:
        """A scalar as a vector on a line of its own, so that products of scalars are inner products too."""
        number = self._number(("line", scalar), scalar)
        self.vectors[number] = self._unit(("line", scalar), scalar)
        return number

    def is_product(self, monomial: Monomial) -> bool:
        return len(monomial) == 2 and monomial[0] in self.vectors and monomial[1] in self.vectors

    def is_unknown(self, monomial: Monomial) -> bool:
        return not monomial or (len(monomial) == 1 and monomial[0] not in self.norms)

    def product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """With ‖v‖‖v‖ written as ⟨v, v⟩."""
        terms = []
        for monomial, coefficient in (left * right).items():
            for norm in filter(self.norms.__contains__, set(monomial)):
                if monomial.count(norm) == 2:
                    monomial = tuple(sorted(self.norms[norm] if k == norm else k for k in monomial))
            if sum(map(self.vectors.__contains__, monomial)) > 2:  # ⟨u, v⟩² would pass for ‖u‖²‖v‖²
                raise OutOfScope(f"it multiplies inner products or squared norms. {advice()}")
            terms.append((monomial, coefficient))
        return Polynomial.collect(terms)

    def _number(self, key: object, node: Node) -> int:
        number = self._numbers.setdefault(key, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
        return number

    def _unit(self, key: object, node: Node) -> Coefficients:
        position = self._positions.setdefault(key, len(self.units))
        if position == len(self.units):
            self.units.append(node)
        return fmpq_poly([0] * position + [1])

    def _rational(self, node: Node) -> fmpq | None:
        if node.has_names:
            return None
        if node not in self._rationals:
            value = rational_value(node)
            self._rationals[node] = None if value is None else fmpq(value.numerator, value.denominator)
            self.constants += [value] if value else []
        return self._rationals[node]

    def _add(self, node: Node, weight: fmpq, terms: list[tuple[Monomial, fmpq]]) -> None:
        match node:
            case tree.Sum(parts):
                for part in parts:
                    self._add(part, weight, terms)
            case tree.Negation(operand):
                self._add(operand, -weight, terms)
            case tree.Value(function, point):
                if node not in self.unknowns:
                    self.unknowns[node] = self._number((function, str(self.coefficients(point))), node)
                terms.append(((self.unknowns[node],), weight))
            case tree.Call("dot", (u, v)):
                terms.append((tuple(sorted((self.vector(u), self.vector(v)))), weight))
            case tree.Power(tree.Call("norm", (v,)), exponent) if self._rational(exponent) == 2:
                terms.append(((self.vector(v),) * 2, weight))
            case _ if (value := self._rational(node)) is not None:
                terms += [((), weight * value)] if value else []
            case tree.Product(factors):
                weight, varying = self._split(factors, weight)
                if weight and len(varying) == 1:
                    self._add(varying[0], weight, terms)
                elif weight:
                    terms += self._multiplied(varying).scaled(weight).items()
            case tree.Quotient(numerator, denominator):
                self._add(numerator, weight / self._constant(denominator, "divides by"), terms)
            case _:
                terms += self._other(node).scaled(weight).items()

    def _other(self, node: Node) -> Polynomial:
        match node:
            case tree.Abbreviation(_, body):
                return self.scalar(body)
            case tree.Power(base, exponent) if (power := self._rational(exponent)) in (1, 2):
                return self._multiplied([base] * int(power))
            case tree.Call("norm", (v,)):
                if not (coefficients := self.coefficients(v)):
                    return Polynomial()
                number = self._number(("norm", str(coefficients)), node)
                self.norms.setdefault(number, self.vector(v))
                return Polynomial.monomial(number)
            case tree.Name() | tree.Call("min" | "max" | "abs"):
                return Polynomial.monomial(self.unknowns.setdefault(node, self._number(node, node)))
        raise OutOfScope(_complaint(node, "has"))

    def _multiplied(self, factors: list[Node]) -> Polynomial:
        total = self.scalar(factors[0])
        for factor in factors[1:]:
            total = self.product(total, self.scalar(factor))
            if max(map(len, total), default=0) > 4:
                raise OutOfScope(_complaint(tree.times(*factors), "has"))
        return total

    def _split(self, factors: tuple[Node, ...], weight: fmpq) -> tuple[fmpq, list[Node]]:
        """The weight times the factors that are numbers, and the other factors."""
        varying = []
        for factor in factors:
            if (value := self._rational(factor)) is None:
                varying.append(factor)
            else:
                weight *= value
        return weight, varying

    def _constant(self, node: Node, verb: str) -> fmpq:
        value = self._rational(node)
        if not value:
            raise OutOfScope(_complaint(node, verb) if value is None else f"it divides by {pretty(node)}, which is 0.")
        return value

    def coefficients(self, node: Node) -> Coefficients:
        found = self._coefficients.get(node)
        if found is None:
            found = self._coefficients[node] = self._expand(node)
        return found

    def _expand(self, node: Node) -> Coefficients:
        match node:
            case tree.Sum(parts):
                return sum(map(self.coefficients, parts[1:]), self.coefficients(parts[0]))
            case tree.Negation(operand):
                return -self.coefficients(operand)
            case tree.Product(factors):
                weight, varying = self._split(factors, _ONE)
                if scalars := [factor for factor in varying if factor.sort is Sort.SCALAR]:
                    raise OutOfScope(_complaint(scalars[0], "multiplies a vector by"))
                return self.coefficients(varying[0]) * weight
            case tree.Quotient(numerator, denominator):
                return self.coefficients(numerator) / self._constant(denominator, "divides by")
            case tree.Abbreviation(_, body):
                return self.coefficients(body)
            case tree.Origin():
                return fmpq_poly()
            case tree.Name():
                unit = self._unit(node, node)
            case tree.Gradient(function, point):
                unit = self._unit((function, str(self.coefficients(point))), node)
            case _:
                raise OutOfScope(_complaint(node, "has"))
        self.atoms[node] = unit.degree()
        return unit


def _complaint(node: Node, verb: str) -> str:
    names = tree.names_in(node)
    if not names:
        return f"it {verb} {pretty(node)}, which is not a fraction. Square both sides, or use a fraction close to it."
    return f"it {verb} {pretty(node)}. {advice(node)}"


def advice(*nodes: Node) -> str:
    """What would make a product of these linear."""
    parts = list(tree.walk(*nodes))
    functions = {part.function for part in parts if isinstance(part, tree.Value | tree.Gradient)}
    scalars = [p.name for p in parts if isinstance(p, tree.Name) and p.sort is Sort.SCALAR and p not in functions]
    if scalars:
        return f"Give `{scalars[0]}` a value, under [scalars] or with --set {scalars[0]}=VALUE."
    return "Write it as a sum of numbers times inner products, squared norms and function values."
