"""Refuting a set of plain comparisons: settle the signs of denominators, square norms away, then combine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.tree import Compare, Node, negated
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.finders.effort import Deadline
from proofcheck.proofs.finders.pool import Pool
from proofcheck.proofs.finders.products import Level, Products
from proofcheck.proofs.finders.rows import Row, Rows, added, shape
from proofcheck.proofs.trusted.lifting import ONE, Lifting, Vector
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial, content


class Effort(IntEnum):
    GLANCE = 0
    QUICK = 1
    THOROUGH = 2
    SQUARES = 3  # with squares that a semidefinite program proposes
    DEEP = 4


# For each effort, what it tries beyond the efforts before it: whether the pool is rich, and the level.
_LEVELS: dict[Effort, list[tuple[bool, Level]]] = {
    Effort.GLANCE: [(False, Level(1, 2, 0, 0, 1500))],
    Effort.QUICK: [
        (False, Level(2, 2, 0, 0, 1500)),
        (False, Level(1, 3, 0, 1, 1000)),
        (False, Level(2, 2, 1, 0, 1500)),
        (True, Level(1, 2, 0, 0, 1500)),
    ],
    Effort.THOROUGH: [
        (False, Level(2, 4, 0, 0, 5000)),
        (False, Level(1, 4, 0, 1, 5000)),
        (True, Level(2, 3, 0, 1, 5000)),
        (False, Level(2, 3, 1, 1, 5000)),
        (True, Level(2, 2, 1, 0, 8000)),
    ],
    Effort.SQUARES: [
        (False, Level(1, 2, 0, 0, 3000)),
        (True, Level(1, 1, 0, 0, 1000)),
        (False, Level(2, 3, 0, 1, 3000)),
        (False, Level(1, 4, 0, 2, 3000)),
        (False, Level(2, 2, 1, 0, 3000)),
    ],
    Effort.DEEP: [
        (False, Level(1, 6, 0, 2, 20_000)),
        (False, Level(3, 2, 2, 0, 20_000)),
        (True, Level(2, 4, 1, 2, 30_000)),
        (False, Level(3, 3, 2, 1, 30_000)),
        (False, Level(1, 8, 0, 3, 30_000)),
        (True, Level(4, 2, 3, 0, 30_000)),
    ],
}


class Comparisons:
    """`known` says of each comparison whether it holds for every sample. `focus` are those being refuted."""

    def __init__(self, make: Rows, known: Mapping[Compare, bool], focus: set[Node], always: bool, deadline: Deadline):
        self.make, self.lifting, self.deadline = make, make.lifting, deadline
        self._always = always  # whether a lemma shown here holds for every sample
        self._terms = list(tree.walk(*sorted(known, key=lambda condition: condition not in focus)))
        self._rows = [make.given(condition, always, condition in focus) for condition, always in known.items()]
        self._equations = [c for c in known if c.relation == "==" and c.left.sort is tree.Sort.VECTOR]
        self._lemmas: list[tuple[Compare, rule.Refutation, Compare | None]] = []
        self._products: dict[bool, Products] = {}
        self._tried = 0
        self.signs: dict[int, Row] = {}
        for reciprocal in self._reciprocals():
            if row := self._sign(self.lifting.reciprocals[reciprocal], ">"):
                self.signs[reciprocal] = row
        self._rows += list(self._positive_norms())
        self._equate_norms()
        self._rows += [row for given in list(self._rows[: len(known)]) for row in self._squared(given)]

    def _reciprocals(self) -> list[int]:
        """Those that the rows hold, in norms, means and other reciprocals too; inner ones first."""
        lifting = self.lifting
        atoms = tree.walk(*(lifting.atoms[x] for row in self._rows for x in row.polynomial.variables))
        return sorted(lifting.reciprocals.keys() & {lifting.variable(a) for a in atoms if isinstance(a, tree.Quotient)})

    def _positive_norms(self) -> Iterator[Row]:
        """From ‖v‖² > 0, the lemma ‖v‖ > 0."""
        strict = {row.shape: row for row in self._rows if row.relation == ">"}
        for x in sorted({x for row in self._rows for x in row.polynomial.variables} & self.lifting.norms.keys()):
            square = self.lifting.reduce(Polynomial.monomial(x, x))
            if (row := strict.get(shape(square))) and shape(Polynomial.monomial(x)) not in strict:
                condition = Compare(">", self.lifting.atoms[x], tree.ZERO)
                product = self.make.multiplied([self.make.given(_opposite(condition)), self.make.length(x)])
                proof = added([(content(square.values()) / content(row.polynomial.values()), row), (1, product)])
                yield replace(self._lemma(condition, rule.Contradiction(proof.derivation)), focus=row.focus)

    def shows_nonzero(self, polynomial: Polynomial) -> bool:
        return any(row.shape in (shape(polynomial), shape(-polynomial)) for row in self.signs.values())

    def refute(self, effort: Effort) -> rule.Refutation | None:
        """Efforts that were tried in an earlier call are not tried again."""
        for current in list(Effort)[self._tried : effort + 1]:
            self._tried = current + 1
            if row := self._combine(self._rows, self._terms, self._products, current):
                return self._with_lemmas(rule.Contradiction(row.derivation))
        return None

    def _combine(self, rows: list[Row], terms: list[Node], cache: dict[bool, Products], effort: Effort) -> Row | None:
        sizes = set()
        for rich, level in _LEVELS[effort]:
            if self.deadline.passed:
                break
            if rich not in cache:
                cache[rich] = Products(Pool(self.make, rows, terms, self.signs, rich))
            products = cache[rich]
            columns = products.columns(level, self.deadline)
            if columns is None or (rich, len(columns)) in sizes:
                continue
            sizes.add((rich, len(columns)))
            columns = products.with_equations(columns, level.most_columns)
            if effort is Effort.SQUARES:
                from proofcheck.proofs.finders.squares import with_squares

                found = with_squares(products, columns, level, self.deadline)
            else:
                found = products.contradiction(columns, self.deadline)
            if found:
                return found
        return None

    def _with_lemmas(self, refutation: rule.Refutation) -> rule.Refutation:
        for condition, proof, squares in reversed(self._lemmas):
            if condition in rule.relied_on(refutation):
                refutation = rule.Lemma(condition, proof, refutation, squares)
        return refutation

    def _lemma(self, condition: Compare, proof: rule.Refutation, squares: Compare | None = None) -> Row:
        self._lemmas.append((condition, proof, squares))
        return self.make.given(condition, self._always or not condition.random)

    def _sign(self, polynomial: Polynomial, relation: str) -> Row | None:
        """A row that shows the polynomial, or else its negative, to be positive (">") or nonnegative (">=")."""
        for candidate in (polynomial, -polynomial):
            if (row := self._evident(candidate)) and row.relation in (">", relation):
                return row
        effort = Effort.GLANCE if self.make.has_vectors(polynomial) else Effort.QUICK
        rows = [row for row in self._rows if effort is Effort.GLANCE or not self.make.has_vectors(row.polynomial)]
        return self._first_provable([polynomial, -polynomial], relation, rows, effort)

    def _first_provable(
        self, polynomials: Sequence[Polynomial], relation: str, rows: list[Row], effort: Effort
    ) -> Row | None:
        rows = [replace(row, focus=False) for row in rows]
        conditions = [Compare(relation, self.lifting.scalar_tree(p), tree.ZERO) for p in polynomials]
        caches: list[dict[bool, Products]] = [{} for _ in conditions]
        for current in list(Effort)[: effort + 1]:
            for condition, cache in zip(conditions, caches, strict=True):
                opposite = self.make.given(_opposite(condition), not condition.random, focus=True)
                supposed = [opposite, *self._conjugate_products(opposite)]
                terms = list(tree.walk(condition, *self._equations))
                if proof := self._combine([*rows, *supposed], terms, cache, current):
                    self._rows.append(self._lemma(condition, rule.Contradiction(proof.derivation)))
                    return self._rows[-1]
        return None

    def _conjugate_products(self, row: Row) -> Iterator[Row]:
        """From A ≥ B with a root in it and B plainly nonnegative, A² - B² ≥ 0."""
        if any(map(self._is_root, row.polynomial.variables)):
            below = self._evident(Polynomial({monomial: -c for monomial, c in row.polynomial.items() if c < 0}))
            yield self.make.multiplied([row, added([(1, row), (2, below)]) if below else row])

    def _evident(self, polynomial: Polynomial) -> Row | None:
        """A sign that is given, or that each term shows by itself."""
        given = {row.shape: row for row in sorted(self._rows, key=lambda r: r.relation == ">") if row.relation != "=="}
        if row := given.get(shape(polynomial)):
            return added([(content(polynomial.values()) / content(row.polynomial.values()), row)])
        terms = []
        for monomial, coefficient in polynomial.items():
            factors = self._nonnegative_factors(monomial, given)
            if coefficient < 0 or factors is None:
                return None
            term = self.make.multiplied(factors)
            terms.append((coefficient / term.polynomial[monomial], term))
        return added(terms) if terms else None

    def _nonnegative_factors(self, monomial: Monomial, given: Mapping[frozenset[object], Row]) -> list[Row] | None:
        lifting, factors = self.lifting, []
        for x in dict.fromkeys(monomial):
            power, (u, v) = monomial.count(x), lifting.inner_products.get(x, (0, 1))
            if row := given.get(shape(Polynomial.monomial(x))):
                factors += [row] * power
            elif x in lifting.norms or u == v:
                factors += [self.make.length(x) if x in lifting.norms else self.make.square(lifting.atoms[u])] * power
            elif power % 2 == 0:
                factors += [self.make.square(lifting.atoms[x])] * (power // 2)
            else:
                return None
        return factors

    def _equate_norms(self) -> None:
        """Lemmas that two norms are equal, where the vector equations make their vectors so."""
        lifting = self.lifting
        norms = {
            x: lifting.norms[x] for row in self._rows for x in sorted(row.polynomial.variables) if x in lifting.norms
        }
        zeros = [tree.minus(equation.left, equation.right) for equation in self._equations]
        equations = [row for row in self._rows if row.relation == "=="]
        firsts: dict[Monomial, Polynomial] = {(): Polynomial()}
        for x, vector in zip(norms, _modulo(lifting, norms.values(), map(lifting.vector, zeros)), strict=True):
            ((direction, size),) = lifting.norm(vector).items() or [((), 1)]
            unit = Polynomial.monomial(x).scaled(1 / fmpq(size))
            if (difference := unit - firsts.setdefault(direction, unit)) and zeros:
                for polynomial in (difference, -difference):
                    self._first_provable([polynomial], ">=", equations, Effort.GLANCE)

    def _squared(self, row: Row) -> Iterator[Row]:
        """From A ≥ B, with a norm or a root in it and B ≥ 0, the lemma A² ≥ B²."""
        if not isinstance(row.derivation, rule.Given) or not any(map(self._is_root, row.polynomial.variables)):
            return
        source = row.derivation.condition
        if source.left.sort is tree.Sort.VECTOR:
            return
        larger, smaller = (source.right, source.left) if "<" in source.relation else (source.left, source.right)
        below = self._nonnegative(self.lifting.scalar(smaller))
        if below is None:
            below = self._nonnegative(Polynomial({m: -c for m, c in row.polynomial.items() if c < 0}))
            if below is None:
                return
            larger, smaller = map(self.lifting.scalar_tree, (row.polynomial + below[0], below[0]))
        if row.relation == "==":
            conjugate = self.lifting.scalar(tree.plus(larger, smaller))
            yield self.make.multiple(conjugate, row)
        elif len(row.polynomial) > 1 or row.relation == ">" or below[1]:
            condition = Compare(row.relation, tree.squared(larger), tree.squared(smaller))
            difference = self.make.multiplied([row, added([(1, row), *((2, part) for part in below[1])])])
            proof = added([(1, difference), (1, self.make.given(_opposite(condition)))])
            yield replace(self._lemma(condition, rule.Contradiction(proof.derivation), source), focus=row.focus)

    def _is_root(self, variable: int) -> bool:
        atom = self.lifting.atoms[variable]
        return variable in self.lifting.norms or (
            isinstance(atom, tree.Power) and isinstance(atom.exponent, tree.Const)
        )

    def _nonnegative(self, polynomial: Polynomial) -> tuple[Polynomial, Sequence[Row]] | None:
        """The polynomial, with rows that add up to it. Each root's coefficient is shown nonnegative by itself."""
        groups: dict[Monomial, Polynomial] = {}
        for monomial, coefficient in polynomial.items():
            vector_part = tuple(x for x in monomial if self._is_root(x) or x in self.lifting.inner_products)
            rest = tuple(x for x in monomial if x not in vector_part)
            groups.setdefault(vector_part, Polynomial())[rest] = coefficient
        parts = []
        for vector_part, scale in groups.items():
            size = self._evident(Polynomial.monomial(*vector_part))
            sign = size and self._sign(scale, ">=")
            if not size or not sign or sign.polynomial != scale:
                return None
            parts.append(self.make.multiplied([sign, size]))
        return polynomial, parts


def _modulo(lifting: Lifting, vectors: Iterable[Vector], zeros: Iterable[Vector]) -> list[Vector]:
    """The vectors, with an atom eliminated for each zero vector that has one with a numeric coefficient."""
    vectors, zeros = list(vectors), list(zeros)
    while zeros:
        zero = zeros.pop()
        pivot = next((atom for atom, scale in zero.items() if scale.is_constant), None)
        for group in (vectors, zeros) if pivot is not None else ():
            for index, vector in enumerate(group):
                if pivot in vector:
                    group[index] = lifting.combine([(ONE, vector), (vector[pivot].scaled(-1 / zero[pivot][()]), zero)])
    return vectors


def _opposite(condition: Compare) -> Compare:
    opposite = negated(condition)
    assert isinstance(opposite, Compare)
    return opposite
