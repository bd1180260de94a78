"""Why two spellings are equal.

The Python checker lifts ‖2u‖ and 2‖-u‖ to one polynomial, and trusts its lifting. The Lean checker trusts nothing, and
sees two variables. So each variable gets an equation, from a lemma, that takes it towards the lifting's own spelling.
Dividing by those equations writes whatever lifts to zero as a sum of their multiples, which Lean can check.
"""

from collections import defaultdict
from typing import NamedTuple

from proofcheck.language import tree
from proofcheck.language.errors import EngineError
from proofcheck.language.folding import algebraic_exponent
from proofcheck.language.tree import ONE, Compare, Node, Product, Quotient, Sort, call
from proofcheck.lean_bridge.export.context import Facts
from proofcheck.lean_bridge.export.means import Piece, scalar_pieces, vector_pieces
from proofcheck.lean_bridge.export.names import internal
from proofcheck.lean_bridge.export.syntax import type_of, written_out
from proofcheck.lean_bridge.export.terms import Ref, Terms
from proofcheck.proofs.trusted.lifting import Lifting, Vector
from proofcheck.proofs.trusted.polynomial import Polynomial, as_fraction


class Derived(NamedTuple):
    """A derivation, with the polynomial that the Lean checker will find for it."""

    ref: Ref
    polynomial: Polynomial


class _Rule(NamedTuple):
    """A variable equals `result`: by a lemma, if the premise's two sides are equal; or else by averaging pieces."""

    result: Node
    lemma: str = ""
    arguments: tuple[Node | str, ...] = ()
    premise: tuple[Node, Node] | None = None
    pieces: tuple[Piece, ...] = ()


class Equations:
    def __init__(self, terms: Terms, facts: Facts) -> None:
        self.terms, self.facts, self.data, self.spelling = terms, facts, terms.data, terms.spelling
        self.lifting = Lifting()
        self._rules: dict[Node, _Rule | None] = {}
        self._shown: dict[tuple[Node, int], Ref] = {}

    def fact(self, condition: Node, lemma: str, arguments: tuple[Node | str, ...], depth: int) -> int:
        """The path to an instance of a lemma."""
        return self.facts.add(self.terms(condition), self.terms.applied(lemma, arguments)).path(depth)

    def total(self, derivations: list[Ref]) -> Ref:
        return self.data.balanced("Derivation.add", derivations, lambda: self.data("Derivation.zero"))

    def simplified(self, derived: Derived, depth: int) -> Ref:
        """The derivation, with all that lifts to zero cancelled."""
        return self.total([derived.ref, *self._divide(-derived.polynomial, depth, None)[0]])

    def respelled(self, derived: Derived, target: Polynomial, depth: int) -> Ref:
        return self.total([derived.ref, self.zero(target - derived.polynomial, depth)])

    def zero(self, polynomial: Polynomial, depth: int, keep: Node | None = None) -> Ref:
        """A derivation that the polynomial is zero, which does not use the equation for `keep`."""
        multiples, remainder = self._divide(polynomial, depth, keep)
        if remainder:
            raise EngineError("two terms that lift alike cannot be shown equal in Lean")
        return self.total(multiples)

    def averaged(self, pointwise: Derived, pieces: list[Piece], depth: int, keep: Node | None = None) -> Derived:
        """The mean of a derivation whose polynomial lifts to the sum of the pieces."""
        formulas, proofs = [self.data("Formula.truth")], "True.intro"
        for piece in pieces:
            formulas.insert(0, self.data("Formula.hasMean", self.terms(piece.term), self.terms(piece.mean)))
            proofs = f"And.intro ({piece.proof(self.terms.printer)}) ({proofs})"
        path = self.facts.add(self.data.chain("Formula.and", formulas), proofs).path(depth)
        gap = Polynomial.sum(self.spelling.scalar(piece.term) for piece in pieces) - pointwise.polynomial
        ref = self.data("Derivation.average", path, self.total([pointwise.ref, self.zero(gap, depth, keep)]))
        return Derived(ref, Polynomial.sum(self.spelling.scalar(piece.mean) for piece in pieces))

    def _divide(self, polynomial: Polynomial, depth: int, keep: Node | None) -> tuple[list[Ref], Polynomial]:
        """Multiples of equations, and what is left of the polynomial without them."""
        multiples: list[Ref] = []
        while found := self._reducible(polynomial, keep):
            variable, degree = found
            step = self._divide_vector if self.spelling.atoms[variable].sort is Sort.VECTOR else self._divide_scalar
            multiple = step(polynomial, variable, degree, depth)
            multiples.append(multiple.ref)
            polynomial -= multiple.polynomial
        return multiples, polynomial

    def _reducible(self, polynomial: Polynomial, keep: Node | None) -> tuple[int, int] | None:
        """A variable to divide by, with its degree in its equation. Outer operations go first."""
        atoms = self.spelling.atoms
        present = {
            x for variable in polynomial.variables for x in self.spelling.inner_products.get(variable, [variable])
        }
        for variable in sorted(present, key=lambda x: (-atoms[x].depth, x)):
            atom = atoms[variable]
            is_norm = isinstance(atom, tree.Call) and atom.function == "norm"
            if is_norm and any(monomial.count(variable) > 1 for monomial in polynomial):
                return variable, 2
            if atom is not keep and self._rule(atom):
                return variable, 1
        return None

    def _divide_scalar(self, polynomial: Polynomial, variable: int, degree: int, depth: int) -> Derived:
        atom = self.spelling.atoms[variable]
        if degree == 2:
            vector = atom.children[0]
            equation = Compare("==", Product((atom, atom)), call("dot", vector, vector))
            ref = self.data("Derivation.given", self.fact(equation, "Fact.norm_times_norm", (vector,), depth))
        else:
            equation, ref = self._equation(atom, depth)
        quotient = Polynomial(
            (monomial[: monomial.index(variable)] + monomial[monomial.index(variable) + degree :], coefficient)
            for monomial, coefficient in polynomial.items()
            if monomial.count(variable) >= degree
        )
        product = quotient * self.spelling.comparison(equation)[0]
        return Derived(self.data("Derivation.multiple", self.terms.polynomial(quotient), ref), product)

    def _divide_vector(self, polynomial: Polynomial, variable: int, _: int, depth: int) -> Derived:
        spelling = self.spelling
        equation, ref = self._equation(spelling.atoms[variable], depth)
        other: Vector = defaultdict(Polynomial)
        for monomial, coefficient in polynomial.items():
            for index, factor in enumerate(monomial):
                if variable in (pair := spelling.inner_products.get(factor, ())):
                    rest = Polynomial({monomial[:index] + monomial[index + 1 :]: coefficient})
                    other[sum(pair) - variable] += rest
                    break
        difference = tree.minus(equation.left, equation.right)
        ref = self.data("Derivation.orthogonal", self.terms(difference), self.terms.combination(other), ref)
        return Derived(ref, spelling.dot(spelling.vector(difference), other))

    def _equation(self, atom: Node, depth: int) -> tuple[Compare, Ref]:
        rule = self._rule(atom)
        assert rule
        equation = Compare("==", atom, rule.result)
        if (atom, depth) not in self._shown:
            self._shown[atom, depth] = self._show(equation, rule, depth)
        return equation, self._shown[atom, depth]

    def _show(self, equation: Compare, rule: _Rule, depth: int) -> Ref:
        if rule.pieces:
            nothing = Derived(self.data("Derivation.zero"), Polynomial())
            return self.averaged(nothing, list(rule.pieces), depth, keep=equation.left).ref
        if not rule.premise:
            return self.data("Derivation.given", self.fact(equation, rule.lemma, rule.arguments, depth))
        path = self.fact(tree.Or((Compare("!=", *rule.premise), equation)), rule.lemma, rule.arguments, depth)
        gap = self.spelling.comparison(Compare("==", *rule.premise))[0]
        return self.data("Derivation.resolve", path, self.zero(gap, depth))

    def _rule(self, atom: Node) -> _Rule | None:
        if atom not in self._rules:
            rule = self._find_rule(atom)
            self._rules[atom] = rule if rule and rule.result is not atom else None
        return self._rules[atom]

    def _canonical(self, node: Node) -> Node:
        if node.sort is Sort.VECTOR:
            return self.lifting.vector_tree(self.lifting.vector(node))
        return self.lifting.scalar_tree(self.lifting.scalar(node))

    def _find_rule(self, atom: Node) -> _Rule | None:
        """One case for each way in which the lifting rewrites a tree."""
        if self._canonical(atom) is atom:
            return None
        if (plainer := written_out(atom)) is not atom:
            return _Rule(plainer, "Eq.refl", (atom,))
        match atom:
            case Quotient(numerator, denominator) if numerator is not ONE:
                return _Rule(Product((numerator, Quotient(ONE, denominator))), "Fact.quotient", atom.children)
            case Quotient(_, denominator):
                return self._reciprocal_rule(atom, denominator)
            case tree.Call("norm", (vector,)):
                return self._norm_rule(atom, vector)
            case tree.Call("mean", (operand,)):
                split = vector_pieces if operand.sort is Sort.VECTOR else scalar_pieces
                result, pieces = split(self.lifting, operand)
                return _Rule(result, pieces=tuple(pieces))
        for index, child in enumerate(atom.children):
            is_exponent = isinstance(atom, tree.Power) and index == 1
            if isinstance(child, tree.Name) or (simpler := self._canonical(child)) is child:
                continue
            if not (is_exponent and algebraic_exponent(simpler) is not None):  # that would be another operation
                return self._congruence(atom, index, simpler)
        return None

    def _congruence(self, atom: Node, index: int, simpler: Node) -> _Rule:
        child = atom.children[index]

        def replaced(new: Node) -> Node:
            children = iter([*atom.children[:index], new, *atom.children[index + 1 :]])
            return tree.with_children(atom, lambda _: next(children))

        hole, label = tree.Name("#hole", child.sort, False), internal("t", 0)
        self.terms(atom)  # labels the other arguments
        self.terms.printer.labels[hole] = label
        function = f"(fun {label} : {type_of(child)} => {self.terms.printer.opened(replaced(hole))})"
        return _Rule(replaced(simpler), "Fact.congruence", (function, child, simpler), (child, simpler))

    def _reciprocal_rule(self, atom: Node, denominator: Node) -> _Rule:
        match denominator:
            case tree.Abbreviation(_, body):
                return _Rule(Quotient(ONE, body), "Eq.refl", (atom,))
            case Product((*others, last)):
                first = Product(tuple(others)) if len(others) > 1 else others[0]
                return _Rule(Product((Quotient(ONE, first), Quotient(ONE, last))), "Fact.over_product", (first, last))
            case Quotient(above, below):
                return _Rule(Product((Quotient(ONE, above), below)), "Fact.over_quotient", (above, below))
            case tree.Power(base, exponent) if (
                power := algebraic_exponent(exponent)
            ) and power.denominator == 1 < power:
                return _Rule(tree.Power(Quotient(ONE, base), exponent), "Fact.over_power", (base, str(power)))
        lifted = self.lifting.scalar(denominator)
        if lifted.is_constant:
            return self._congruence(atom, 1, self._canonical(denominator))
        if len(lifted) == 1:
            ((monomial, size),) = lifted.items()
            primitive = self.lifting.scalar_tree(Polynomial.monomial(*monomial))
        else:
            (((variable,), coefficient),) = self.lifting.scalar(atom).items()
            size, primitive = 1 / coefficient, self.lifting.atoms[variable].children[1]
        scale = tree.Const(as_fraction(size))
        result = Product((Quotient(ONE, scale), Quotient(ONE, primitive)))
        premise = (denominator, Product((scale, primitive)))
        return _Rule(result, "Fact.over_multiple", (denominator, scale, primitive), premise)

    def _norm_rule(self, atom: Node, vector: Node) -> _Rule:
        scale: Node = tree.ZERO
        primitive: Node = tree.Origin()
        for (variable,), coefficient in self.lifting.scalar(atom).items():
            primitive, size = self.lifting.atoms[variable].children[0], as_fraction(coefficient)
            same_way = self.lifting.vector(Product((tree.Const(size), primitive))) == self.lifting.vector(vector)
            scale = tree.Const(size if same_way else -size)
        result = Product((call("abs", scale), call("norm", primitive)))
        return _Rule(result, "Fact.norm_multiple", (vector, scale, primitive), (vector, Product((scale, primitive))))
