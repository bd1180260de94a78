"""Vectors, convex functions and means in Z3."""

from collections.abc import Hashable, Iterable
from fractions import Fraction

import z3

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.tree import Node, Sort
from proofcheck.proofs.smt.expansion import expand
from proofcheck.solvers.smt import Translator
from proofcheck.solvers.terms import Term

Combination = dict[int, Term]  # of numbered vectors
_ONE, _ZERO = Term.of(1), Term.of(0)


class Space(Translator):
    """With a `dimension`, vectors have coordinates. Without, inner products are free variables.

    Vectors are rewritten in a basis that is named as they appear, so that a - b costs one vector if a and b are never
    apart. Any vectors can be rotated until the i-th has only i coordinates, the last of them nonnegative.
    So `unsat` holds in every dimension if `dimension` is None or at least `rank`.
    """

    def __init__(self, dimension: int | None, loose: bool = False) -> None:
        """`loose` forgets how a vector with symbolic coefficients is made up, which is often beside the point."""
        super().__init__()
        self.dimension, self.loose, self.has_loosened = dimension, loose, False
        self.basis: dict[int, list[Term]] = {}  # the coordinates of each named vector
        self.scalars: dict[Node, Term] = {}  # each name and f(x)
        self.vectors: dict[Node, Combination] = {}
        self._rewrites: dict[int, Combination] = {}
        self._numbers: dict[Hashable, int] = {}
        self._unknowns: dict[Hashable, Term] = {}
        self._alive: list[z3.ExprRef] = []  # an id is a key only while its term lives

    @property
    def rank(self) -> int:
        return len(self.basis)

    def _comparison(self, node: tree.Compare) -> z3.BoolRef:
        if node.left.sort is Sort.SCALAR:
            return super()._comparison(node)
        difference = self._in_basis(self.vector(tree.minus(node.left, node.right)))
        if self.dimension is None:
            parts = [self._dot(difference, other) for other in (difference, *({key: _ONE} for key in self.basis))]
        else:
            parts = self._coordinates(difference)
        equal = z3.And(*(part.compare("==", _ZERO) for part in parts), True)
        return equal if node.relation == "==" else z3.Not(equal)

    def _translate(self, node: Node) -> Term:
        match node:
            case tree.Name():
                return self.scalars.setdefault(node, self.fresh())
            case tree.Value(function, point):
                return self.scalars.setdefault(node, self._unknown((function, self._vector_key(self.vector(point)))))
            case tree.Call("dot", (u, v)):
                return self._dot(self._in_basis(self.vector(u)), self._in_basis(self.vector(v)))
            case tree.Power(tree.Call("norm", (v,)), exponent) if (power := rational_value(exponent)) in (2, 4, 6):
                return self.term(tree.call("dot", v, v)) ** int((power or 0) // 2)
            case tree.Call("norm", (v,)):
                return self._norm(v)
            case tree.Call("mean", (x,)):
                return Term.sum(self.term(part.fixed) * self._mean(part.varying) for part in expand(x))
        return super()._translate(node)

    def vector(self, node: Node) -> Combination:
        if node not in self.vectors:
            self.vectors[node] = self._vector(node)
            if not all(map(_is_number, self.vectors[node].values())):  # in d - η·(u + e), it pays to name d and u + e
                for part in (self.vector(child) for child in node.children if child in self.vectors):
                    if len(part) > 1 and all(map(_is_number, part.values())):
                        self._in_basis(part)
        return self.vectors[node]

    def _vector(self, node: Node) -> Combination:
        match node:
            case tree.Origin():
                return {}
            case tree.Abbreviation(_, body):
                return self.vector(body)
            case tree.Negation(operand):
                return _combine([(-_ONE, self.vector(operand))])
            case tree.Sum(terms):
                return _combine((_ONE, self.vector(term)) for term in terms)
            case tree.Product(factors):
                scale = Term.product(self.term(factor) for factor in factors if factor.sort is Sort.SCALAR)
                return _combine((scale, self.vector(factor)) for factor in factors if factor.sort is Sort.VECTOR)
            case tree.Quotient(numerator, denominator):
                return _combine([(self.reciprocal(denominator), self.vector(numerator))])
            case tree.Piecewise(values, conditions):
                *earlier, result = map(self.vector, values)
                for value, condition in zip(earlier[::-1], map(self.formula, conditions[-2::-1]), strict=True):
                    keys = value | result
                    result = {k: Term.choice(condition, value.get(k, _ZERO), result.get(k, _ZERO)) for k in keys}
                return result
            case tree.Call("mean", (v,)):
                parts = [(self.term(p.fixed), self._vector_mean(p.varying, p.vector or v)) for p in expand(v)]
                return _combine(parts)
            case tree.Gradient(function, point):
                return self._atom((function, self._vector_key(self.vector(point))))
        return self._atom(node)

    def _mean(self, varying: tuple[Node, ...]) -> Term:
        """The mean of a product of random scalars. A fixed side of a lone inner product comes out."""
        inner = [f for f in varying if isinstance(f, tree.Call) and f.function == "dot" and not f.children[0].random]
        if len(inner) == 1:
            fixed, random = inner[0].children
            mean = self._vector_mean(tuple(factor for factor in varying if factor is not inner[0]), random)
            return self._dot(self._in_basis(self.vector(fixed)), self._in_basis(mean))
        return self._unknown(("mean", self._product_key(varying))) if varying else _ONE

    def _vector_mean(self, varying: tuple[Node, ...], vector: Node) -> Combination:
        if not vector.random:
            return _combine([(self._mean(varying), self.vector(vector))])
        return self._atom(("mean", self._product_key(varying), self._vector_key(self.vector(vector))))

    def _atom(self, key: Hashable) -> Combination:
        return {self._numbers.setdefault(key, len(self._numbers)): _ONE}

    def _unknown(self, key: Hashable) -> Term:
        if key not in self._unknowns:
            self._unknowns[key] = self.fresh()
        return self._unknowns[key]

    def _key(self, term: Term) -> Hashable:
        """Equal only for terms that are equal wherever they are defined."""
        if isinstance(term.numerator, Fraction) and not term.denominator:
            return term.numerator
        self._alive.append(z3.simplify(term.whole(), som=True, sort_sums=True))
        simple = self._alive[-1]
        return simple.as_fraction() if z3.is_rational_value(simple) else (simple.get_id(),)

    def _product_key(self, factors: Iterable[Node]) -> Hashable:
        return self._key(Term.product(map(self.term, factors)))

    def _vector_key(self, vector: Combination) -> Hashable:
        return frozenset((atom, key) for atom, scale in vector.items() if (key := self._key(scale)))

    def _norm(self, node: Node) -> Term:
        vector = self._in_basis(self.vector(node))
        coordinates = [x for x in self._coordinates(vector) if not _is_zero(x)] if self.dimension is not None else None
        if coordinates is not None and len(coordinates) <= 1:
            only = Term.sum(coordinates)
            return Term.choice(only.compare(">=", _ZERO), only, -only)
        square = self._dot(vector, vector)
        is_new = (key := ("norm", self._key(square))) not in self._unknowns
        length = self._unknown(key)
        if is_new or square.denominator:
            squares_to_it = z3.Implies(square.is_defined(), (length * length).compare("==", square))
            self.definitions += [length.compare(">=", _ZERO), squares_to_it]
        return length

    def _rewritten(self, vector: Combination) -> Combination:
        return _combine(
            (scale, self._rewritten(self._rewrites[key]) if key in self._rewrites else {key: _ONE})
            for key, scale in vector.items()
        )

    def _in_basis(self, vector: Combination) -> Combination:
        """The vector over named vectors only. Naming one is an invertible change of variables."""
        if self.loose and len(vector) > 1 and not all(map(_is_number, vector.values())):
            vector, self.has_loosened = self._atom(self._vector_key(vector)), True
        vector = self._rewritten(vector)
        unnamed = [key for key in vector if key not in self.basis]
        if unnamed and len(vector) > 1 and all(map(_is_number, vector.values())):
            (name,), pivot = self._atom(("named", len(self._numbers))), unnamed[0]
            others = {key: -scale for key, scale in vector.items() if key != pivot}
            self._rewrites[pivot] = _combine([(vector[pivot].inverse(), others | {name: _ONE})])
            vector, unnamed = {name: _ONE}, [name]
        for key in unnamed:
            self.basis[key] = [self.fresh() for _ in range(min(self.rank + 1, self.dimension or 0))]
            if self.dimension is None:
                self.definitions.append(self._dot({key: _ONE}, {key: _ONE}).compare(">=", _ZERO))
            elif self.rank <= self.dimension:
                self.definitions.append(self.basis[key][-1].compare(">=", _ZERO))
        return vector

    def _dot(self, u: Combination, v: Combination) -> Term:
        if self.dimension is not None:
            return Term.sum(a * b for a, b in zip(self._coordinates(u), self._coordinates(v), strict=True))
        return Term.sum(a * b * self._unknown(frozenset((i, j))) for i, a in u.items() for j, b in v.items())

    def _coordinates(self, vector: Combination) -> list[Term]:
        parts = [(scale, self.basis.get(key, [])) for key, scale in vector.items()]
        return [Term.sum(scale * own[i] for scale, own in parts if i < len(own)) for i in range(self.dimension or 0)]

    def coordinates(self, node: Node) -> list[Term]:
        """A vector's coordinates. An atom that was never measured is taken to be zero."""
        return self._coordinates(self._rewritten(self.vector(node)))


def _is_number(term: Term) -> bool:
    return isinstance(term.numerator, Fraction) and not term.denominator


def _is_zero(term: Term) -> bool:
    return isinstance(term.numerator, Fraction) and term.numerator == 0


def _combine(parts: Iterable[tuple[Term, Combination]]) -> Combination:
    terms: dict[int, list[Term]] = {}
    for scale, vector in parts:
        for key, coefficient in vector.items():
            terms.setdefault(key, []).append(coefficient if scale is _ONE else scale * coefficient)
    totals = ((key, own[0] if len(own) == 1 else Term.sum(own)) for key, own in terms.items())
    return {key: total for key, total in totals if not _is_zero(total)}
