"""The rows that a certificate may multiply: those given, and true ones that look relevant to them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.tree import Node, Sort, is_call
from proofcheck.proofs.finders.grading import Grading
from proofcheck.proofs.finders.rows import Row, Rows, added, shape
from proofcheck.proofs.trusted.polynomial import Polynomial, content

_MOST_TO_PAIR = 14
_MOST_TO_MULTIPLY_UNDER_MEAN = 24


class Pool:
    """`rich` adds what is less often needed: more pairs of vectors, and products under a mean."""

    def __init__(self, make: Rows, given: Sequence[Row], terms: Sequence[Node], signs: Mapping[int, Row], rich: bool):
        self.make, self.lifting, self.signs = make, make.lifting, signs
        self._rows: dict[frozenset[object], Row] = {}
        self._equations: dict[frozenset[object], Row] = {}
        self._has_means = any(is_call(term, "mean") for term in terms)
        self._add(given)
        vectors, scalars = self._vectors(terms), self._scalars(terms)
        self._add(list(self._forced(vectors)))
        self._add(list(self._cauchy_schwarz(vectors, rich)))
        self._add(map(make.square, [*vectors, *scalars]))
        self._add(make.length(x) for x in sorted(self._variables() & self.lifting.norms.keys()))
        self._add_cancellations()
        if self._has_means:
            self._add_means(given, [*vectors, *scalars], rich)
        self.grading = Grading(self.lifting, (row.polynomial for row in (*self.inequalities, *self.equations)))
        if rich:
            squares = (row for bases in (vectors, scalars) for row in self._squares_of_pairs(bases))
            self._add(row for row in squares if self.grading.is_homogeneous(row.polynomial))

    @property
    def inequalities(self) -> list[Row]:
        return list(self._rows.values())

    @property
    def equations(self) -> list[Row]:
        return list(self._equations.values())

    def _add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            row = self.make.cleared(row, self.signs)
            if row.polynomial.is_constant and not _is_false(row):
                continue
            table = self._equations if row.relation == "==" else self._rows
            known = table.setdefault(key := row.shape, row)
            if (row.relation == ">", row.always) > (known.relation == ">", known.always):
                table[key] = row

    def _variables(self) -> set[int]:
        return set().union(*(row.polynomial.variables for row in (*self.inequalities, *self.equations)))

    def _vectors(self, terms: Sequence[Node]) -> list[Node]:
        """The vectors that are measured or compared, then the vector atoms; one of each direction."""
        found: list[Node] = []
        for term in terms:
            if isinstance(term, tree.Compare) and term.left.sort is Sort.VECTOR:
                found.append(tree.minus(term.left, term.right))
            elif isinstance(term, tree.Call):
                found += [argument for argument in term.arguments if argument.sort is Sort.VECTOR]
        directions: dict[tuple[int, ...], Node] = {}
        for vector in [*found, *self._vector_atoms()]:
            for direction in self.lifting.norm(self.lifting.vector(vector)):
                directions.setdefault(direction, vector)
        return list(directions.values())

    def _vector_atoms(self) -> list[Node]:
        variables = self._variables()
        atoms = {
            atom
            for x in variables
            for atom in (*self.lifting.inner_products.get(x, ()), *self.lifting.norms.get(x, ()))
        }
        return [self.lifting.atoms[atom] for atom in sorted(atoms)]

    def _scalars(self, terms: Sequence[Node]) -> list[Node]:
        """The scalars that the text squares or averages, and the variables whose sign is not given."""
        lifting = self.lifting
        found = [term.base for term in terms if isinstance(term, tree.Power) and rational_value(term.exponent) == 2]
        found += [term.children[0] for term in terms if is_call(term, "mean") and term.sort is Sort.SCALAR]
        unsigned = self._variables() - lifting.inner_products.keys() - lifting.norms.keys()
        found += [lifting.atoms[x] for x in sorted(unsigned) if shape(Polynomial.monomial(x)) not in self._rows]
        found += [atom for atom in map(lifting.atoms.__getitem__, sorted(self._variables())) if atom.random]
        scalars = (node for node in dict.fromkeys(found) if node.sort is Sort.SCALAR)
        return [node for node in scalars if not is_call(node, "dot") and (node.random or not is_call(node, "norm"))]

    def _forced(self, vectors: Sequence[Node]) -> Iterator[Row]:
        """A vector that a row forces to be zero is orthogonal to everything."""
        for vector in vectors:
            minus_square = -self.make.square(vector).polynomial
            cleared = self.make.cleared(Row(minus_square, ">=", self.make.square(vector).derivation), self.signs)
            for row in (self._equations.get(cleared.shape), self._rows.get(cleared.shape)):
                if row is not None:
                    yield from self._orthogonal_to_all(vector, row)
            if row := self._equations.get(shape(-cleared.polynomial)):
                yield from self._orthogonal_to_all(vector, self.make.multiple(Polynomial.constant(-1), row))

    def _orthogonal_to_all(self, vector: Node, vanishes: Row) -> Iterator[Row]:
        lifting = self.lifting
        lifted = lifting.vector(vector)
        for reciprocal in sorted(self.signs, reverse=True):
            while any(reciprocal in part.variables for part in lifted.values()):
                lifted = {atom: self._times_denominator(part, reciprocal) for atom, part in lifted.items()}
        whole = lifting.vector_tree(lifted)
        minus_square = -self.make.square(whole).polynomial
        if minus_square and shape(minus_square) == vanishes.shape:
            exact = added([(content(minus_square.values()) / content(vanishes.polynomial.values()), vanishes)])
            yield from (self.make.orthogonal(whole, other, exact) for other in self._vector_atoms())

    def _times_denominator(self, polynomial: Polynomial, reciprocal: int) -> Polynomial:
        parts = []
        for monomial, coefficient in polynomial.items():
            at = monomial.index(reciprocal) if reciprocal in monomial else None
            term = Polynomial({monomial if at is None else monomial[:at] + monomial[at + 1 :]: coefficient})
            parts.append(term * self.lifting.reciprocals[reciprocal] if at is None else term)
        return Polynomial.sum(parts)

    def _cauchy_schwarz(self, vectors: Sequence[Node], rich: bool) -> Iterator[Row]:
        lifting, variables = self.lifting, self._variables()
        is_measured = {v: lifting.norm(lifting.vector(v)).variables <= variables for v in vectors}
        if not rich and not any(is_measured.values()):
            return
        chosen = sorted(vectors, key=lambda vector: not is_measured[vector])[:_MOST_TO_PAIR]
        for u, v in combinations(chosen, 2):
            inner = lifting.dot(lifting.vector(u), lifting.vector(v))
            forms = [inner, lifting.mean(inner)] if self._has_means else [inner]
            appears = any(form.variables <= variables for form in forms)
            if rich or is_measured[u] + is_measured[v] + appears >= 2:
                yield from self.make.cauchy_schwarz(u, v)

    def _squares_of_pairs(self, bases: Sequence[Node]) -> Iterator[Row]:
        for u, v in combinations(bases[:_MOST_TO_PAIR], 2):
            for row in map(self.make.square, (tree.minus(u, v), tree.plus(u, v))):
                yield self.make.cleared(row, self.signs)
                if self._has_means and self.make.is_random(row):
                    yield self.make.averaged(row)

    def _add_cancellations(self) -> None:
        """A squared norm can bring back a reciprocal that was cleared."""
        hidden = (part.variables for x in self._variables() for part in self.lifting.norms.get(x, {}).values())
        for reciprocal in sorted(set().union(*hidden) & self.signs.keys()):
            row = self.make.cancelled(reciprocal, self.signs[reciprocal])
            self._equations[row.shape] = row

    def _add_means(self, given: Sequence[Row], bases: Sequence[Node], rich: bool) -> None:
        make = self.make
        pointwise = [row for row in (*self.inequalities, *self.equations) if row.always and make.is_random(row)]
        random = [base for base in bases if base.random][:_MOST_TO_PAIR]
        extra = [make.square(tree.minus(base, tree.call("mean", base))) for base in random]
        if rich:
            pairs = combinations(pointwise[:_MOST_TO_MULTIPLY_UNDER_MEAN], 2)
            extra += [*map(make.multiplied, pairs), *self._projections(random)]
            atoms = [self.lifting.scalar(base) for base in random if base.sort is Sort.SCALAR]
            extra += [make.multiple(atom, row) for row in pointwise if row.relation == "==" for atom in atoms]
        extra += [row for reciprocal in self.signs for row in self._tangents(reciprocal)]
        extra += [row for row in given if row.always and make.is_random(row)]  # with their denominators
        self._add(map(make.averaged, [*pointwise, *extra]))

    def _tangents(self, reciprocal: int) -> Iterator[Row]:
        """For a random q > 0 with mean m: (1 - m/q)²·q ≥ 0 and (1/q)²·q ≥ 0, with q/q cancelled."""
        make, lifting, positive = self.make, self.lifting, self.signs[reciprocal]
        if not (positive.always and make.is_random(positive)):
            return
        q = lifting.scalar_tree(positive.polynomial)
        inverse, zero = tree.Quotient(tree.ONE, q), make.cancelled(reciprocal, positive)
        mean = tree.call("mean", q)
        for base, multiplier in (
            (inverse, tree.Negation(inverse)),
            (
                tree.minus(tree.ONE, tree.times(mean, inverse)),
                tree.times(mean, tree.minus(tree.const(2), tree.times(mean, inverse))),
            ),
        ):
            product = make.multiplied([make.square(base), positive])
            yield added([(1, product), (1, make.multiple(lifting.scalar(multiplier), zero))])

    def _projections(self, random: Sequence[Node]) -> Iterator[Row]:
        """The squares behind Cauchy–Schwarz for means."""
        for x, y in combinations(random[:4], 2):
            if x.sort is y.sort:
                xx, xy, yy = (tree.call("mean", _inner(a, b)) for a, b in ((x, x), (x, y), (y, y)))
                yield self.make.square(tree.minus(tree.times(yy, x), tree.times(xy, y)))
                yield self.make.square(tree.minus(tree.times(xx, y), tree.times(xy, x)))


def _inner(a: Node, b: Node) -> Node:
    return tree.times(a, b) if a.sort is Sort.SCALAR else tree.call("dot", a, b)


def _is_false(row: Row) -> bool:
    value = row.polynomial.get((), 0)
    return (value > 0) - (value < 0) not in tree.SIGNS[row.relation]
