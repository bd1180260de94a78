"""Lifting trees to polynomials, in which inner products, norms, means and the like are variables.

Each variable stands for a tree, its atom, and every lifted polynomial equals its tree in every inner product space.
For that, operations are total here: 1/0 is 0. Whether the user's claim is defined is a goal of its own.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.folding import algebraic_exponent, rational_value
from proofcheck.language.tree import Node, Sort
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial, as_fraction, content

Vector = dict[int, Polynomial]  # each vector atom with its coefficient, which is never zero
ONE = Polynomial.constant(1)


class Lifting:
    def __init__(self) -> None:
        self.atoms: list[Node] = []  # by variable; vector atoms are numbered here too
        self.inner_products: dict[int, tuple[int, int]] = {}  # the two vector atoms of each
        self.norms: dict[int, Vector] = {}
        self.reciprocals: dict[int, Polynomial] = {}
        self._variables: dict[Node, int] = {}
        self._pairs: dict[tuple[int, int], int] = {}
        self._scalars: dict[Node, Polynomial] = {}
        self._vectors: dict[Node, Vector] = {}
        self._points: dict[Node, Node] = {}

    def scalar(self, node: Node) -> Polynomial:
        if node not in self._scalars:
            value = rational_value(node)
            self._scalars[node] = self._scalar(node) if value is None else Polynomial.constant(value)
        return self._scalars[node]

    def vector(self, node: Node) -> Vector:
        if node not in self._vectors:
            self._vectors[node] = self._vector(node)
        return self._vectors[node]

    def comparison(self, condition: tree.Compare) -> tuple[Polynomial, str]:
        """The condition as p > 0, p >= 0, p == 0 or p != 0. A vector equation u == v is -‖u - v‖² == 0."""
        relation, left, right = condition.relation, condition.left, condition.right
        if left.sort is Sort.VECTOR:
            difference = self.vector(tree.minus(left, right))
            square = self.dot(difference, difference)
            return (-square, "==") if relation == "==" else (square, ">")
        if relation in ("<", "<="):
            return self.scalar(right) - self.scalar(left), relation.replace("<", ">")
        return self.scalar(left) - self.scalar(right), relation

    def _scalar(self, node: Node) -> Polynomial:
        match node:
            case tree.Name() | tree.Piecewise():
                return self._atom(node)
            case tree.Abbreviation(_, body):
                return self.scalar(body)
            case tree.Negation(operand):
                return -self.scalar(operand)
            case tree.Sum(terms):
                return Polynomial.sum(map(self.scalar, terms))
            case tree.Product(factors):
                return self.product(map(self.scalar, factors))
            case tree.Quotient(numerator, denominator):
                return self.product([self.scalar(numerator), self._reciprocal(denominator)])
            case tree.Power(base, exponent) if (power := algebraic_exponent(exponent)) is not None:
                return self._power(base, power)
            case tree.Call("sqrt", (radicand,)):
                return self._power(radicand, Fraction(1, 2))
            case tree.Call("dot", (u, v)):
                return self.dot(self.vector(u), self.vector(v))
            case tree.Call("norm", (v,)):
                return self.norm(self.vector(v))
            case tree.Call("mean", (x,)):
                return self.mean(self.scalar(x))
            case tree.Value(function, point):
                return self._atom(tree.Value(function, self._point(point)))
        return self._atom(tree.with_children(node, lambda child: self.scalar_tree(self.scalar(child))))

    def _power(self, base: Node, power: Fraction) -> Polynomial:
        if power < 0:
            return self._reciprocal(tree.Power(base, tree.Const(-power)))
        if isinstance(base, tree.Call) and base.function == "norm" and power % 2 == 0:
            vector = self.vector(base.arguments[0])
            return self.dot(vector, vector) ** (power.numerator // 2)
        lifted = self.scalar(base)
        if power.denominator > 1:
            lifted = self._atom(tree.Power(self.scalar_tree(lifted), tree.Const(Fraction(1, power.denominator))))
        return self.reduce(lifted**power.numerator)

    def _reciprocal(self, node: Node) -> Polynomial:
        match node:
            case tree.Abbreviation(_, body):
                return self._reciprocal(body)
            case tree.Product(factors):
                return self.product(map(self._reciprocal, factors))
            case tree.Quotient(above, below):
                return self.product([self._reciprocal(above), self.scalar(below)])
            case tree.Power(base, exponent) if (power := rational_value(exponent)) and power.denominator == 1 < power:
                return self.reduce(self._reciprocal(base) ** power.numerator)
        denominator = self.scalar(node)
        if denominator.is_constant:
            return Polynomial.constant(1 / denominator[()] if denominator else 0)
        (monomial, *others) = denominator
        if not others and (len(monomial) > 1 or monomial[0] in self.reciprocals):
            inverses = (self._reciprocal(self.atoms[variable]) for variable in monomial)
            return self.product(inverses).scaled(1 / denominator[monomial])
        scale = content(denominator.values()) * (1 if denominator[max(denominator)] > 0 else -1)
        primitive = denominator.scaled(1 / scale)
        variable = self.variable(tree.Quotient(tree.ONE, self.scalar_tree(primitive)))
        self.reciprocals[variable] = primitive
        return Polynomial({(variable,): 1 / scale})

    def _vector(self, node: Node) -> Vector:
        match node:
            case tree.Origin():
                return {}
            case tree.Abbreviation(_, body):
                return self.vector(body)
            case tree.Negation(operand):
                return {atom: -coefficient for atom, coefficient in self.vector(operand).items()}
            case tree.Sum(terms):
                return self.combine((ONE, self.vector(term)) for term in terms)
            case tree.Product(factors):
                (vector,) = (factor for factor in factors if factor.sort is Sort.VECTOR)
                scale = self.product(self.scalar(factor) for factor in factors if factor is not vector)
                return self.combine([(scale, self.vector(vector))])
            case tree.Quotient(numerator, denominator):
                return self.combine([(self._reciprocal(denominator), self.vector(numerator))])
            case tree.Call("mean", (v,)):
                return self.vector_mean(self.vector(v))
            case tree.Gradient(function, point):
                node = tree.Gradient(function, self._point(point))
        return {self.variable(node): ONE}

    def _point(self, node: Node) -> Node:
        if node not in self._points:
            self._points[node] = self.vector_tree(self.vector(node))
        return self._points[node]

    def variable(self, atom: Node) -> int:
        if atom not in self._variables:
            self._variables[atom] = len(self.atoms)
            self.atoms.append(atom)
        return self._variables[atom]

    def _atom(self, atom: Node) -> Polynomial:
        return Polynomial.monomial(self.variable(atom))

    def inner_product(self, u: int, v: int) -> int:
        """The variable for the inner product of two vector atoms."""
        pair = (u, v) if u <= v else (v, u)
        if pair not in self._pairs:
            self._pairs[pair] = self.variable(tree.call("dot", self.atoms[pair[0]], self.atoms[pair[1]]))
            self.inner_products[self._pairs[pair]] = pair
        return self._pairs[pair]

    def dot(self, u: Vector, v: Vector) -> Polynomial:
        left, right = ([(atom, *term) for atom, scale in w.items() for term in scale.items()] for w in (u, v))
        terms, inner = [], self.inner_product
        for at, (i, m, a) in enumerate(left):
            if u is v:  # each mixed term once, doubled
                terms.append((tuple(sorted((*m, *m, inner(i, i)))), a * a))
                right, a = left[:at], 2 * a
            terms += [(tuple(sorted((*m, *n, inner(i, j)))) if m or n else (inner(i, j),), a * b) for j, n, b in right]
        return self.reduce(Polynomial.collect(terms))

    def norm(self, vector: Vector) -> Polynomial:
        """A numeric multiple of a vector shares its variable."""
        if not vector:
            return Polynomial()
        scale = content(coefficient for part in vector.values() for coefficient in part.values())
        first = vector[min(vector)]
        primitive = {atom: part.scaled((1 if first[min(first)] > 0 else -1) / scale) for atom, part in vector.items()}
        variable = self.variable(tree.call("norm", self.vector_tree(primitive)))
        self.norms[variable] = primitive
        return Polynomial({(variable,): scale})

    def product(self, factors: Iterable[Polynomial]) -> Polynomial:
        result = ONE
        for factor in factors:
            result = factor if result is ONE else self._times(result, factor)
        return result

    def _times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """Of two reduced polynomials."""
        return right.scaled(left[()]) if len(left) == 1 and () in left else self.reduce(left * right)

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        """Replace each ‖v‖² by ⟨v, v⟩."""
        norms = self.norms
        if not norms or max(map(len, polynomial), default=0) < 2:
            return polynomial
        squares = {m: x for m in polynomial for x in norms.keys() & m if m.count(x) > 1}
        if not squares:
            return polynomial
        parts = [Polynomial({m: c for m, c in polynomial.items() if m not in squares})]
        for monomial, norm in squares.items():
            at = monomial.index(norm)
            rest = Polynomial({monomial[:at] + monomial[at + 2 :]: polynomial[monomial]})
            parts.append(rest * self.scalar(tree.squared(self.atoms[norm])))
        return self.reduce(Polynomial.sum(parts))

    def combine(self, parts: Iterable[tuple[Polynomial, Vector]]) -> Vector:
        """A linear combination of vectors."""
        total: Vector = {}
        for scale, vector in parts:
            for atom, coefficient in vector.items():
                term = coefficient if scale is ONE else self._times(scale, coefficient)
                total[atom] = total[atom] + term if atom in total else term
        return {atom: coefficient for atom, coefficient in total.items() if coefficient}

    def mean(self, polynomial: Polynomial) -> Polynomial:
        """By linearity: what is not random leaves the mean, also from one side of an inner product."""
        parts = []
        for monomial, coefficient in polynomial.items():
            fixed, varying = self._split(monomial, coefficient)
            mixed = [(x, u, v) for x in varying for u, v in self._sides(x) if not self.atoms[u].random]
            if len(mixed) == 1:
                x, u, v = mixed[0]
                rest = Polynomial.monomial(*(other for other in varying if other != x))
                parts.append(fixed * self.dot({u: ONE}, self.vector_mean({v: rest})))
            else:
                parts.append(fixed * self._atom(tree.call("mean", self._monomial_tree(varying))) if varying else fixed)
        return Polynomial.sum(parts)

    def vector_mean(self, vector: Vector) -> Vector:
        parts = []
        for atom, scale in vector.items():
            if not self.atoms[atom].random:
                parts.append((self.mean(scale), {atom: ONE}))
                continue
            for monomial, coefficient in scale.items():
                fixed, varying = self._split(monomial, coefficient)
                mean = tree.call("mean", tree.times(self._monomial_tree(varying), self.atoms[atom]))
                parts.append((fixed, {self.variable(mean): ONE}))
        return self.combine(parts)

    def _split(self, monomial: Monomial, coefficient: fmpq) -> tuple[Polynomial, Monomial]:
        fixed = tuple(x for x in monomial if not self.atoms[x].random)
        return Polynomial({fixed: coefficient}), tuple(x for x in monomial if self.atoms[x].random)

    def _sides(self, variable: int) -> list[tuple[int, int]]:
        pair = self.inner_products.get(variable)
        return [pair, (pair[1], pair[0])] if pair else []

    def scalar_tree(self, polynomial: Polynomial) -> Node:
        """The one tree that this lifting writes for the polynomial."""
        return _signed_sum((polynomial[monomial], self._monomial_tree(monomial)) for monomial in sorted(polynomial))

    def vector_tree(self, vector: Vector) -> Node:
        terms = [
            (vector[atom][monomial], tree.times(self._monomial_tree(monomial), self.atoms[atom]))
            for atom in sorted(vector)
            for monomial in sorted(vector[atom])
        ]
        return _signed_sum(terms) if terms else tree.Origin()

    def _monomial_tree(self, monomial: Monomial) -> Node:
        powers = ((self.atoms[variable], len(list(group))) for variable, group in groupby(monomial))
        return tree.times(*(atom if power == 1 else tree.Power(atom, tree.const(power)) for atom, power in powers))


def _signed_sum(terms: Iterable[tuple[fmpq, Node]]) -> Node:
    sized = [(weight > 0, tree.times(tree.Const(abs(as_fraction(weight))), node)) for weight, node in terms]
    return tree.plus(*(node for up, node in sized if up), *(tree.Negation(node) for up, node in sized if not up))
