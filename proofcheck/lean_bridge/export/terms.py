"""Trees as data for the checker in the Lean library, and the polynomials that it computes from them.

The checker knows sums, products and inner products. Every other subtree is a variable to it, one for each spelling.
Unfolded, each piece of data has to be the very term that `syntax.py` writes for its tree.
"""

from collections.abc import Callable, Sequence
from functools import reduce

from proofcheck.language import tree
from proofcheck.language.folding import algebraic_exponent, rational_value
from proofcheck.language.tree import Node, Sort
from proofcheck.lean_bridge.export.names import internal
from proofcheck.lean_bridge.export.syntax import Printer, as_multiple, type_of, written_out
from proofcheck.proofs.trusted.lifting import Lifting, Vector
from proofcheck.proofs.trusted.polynomial import Polynomial, as_fraction

Ref = str  # a line of data, written @7


class Data:
    """Applications of constructors, each made once, in the format of `data%`."""

    def __init__(self) -> None:
        self._lines: dict[str, Ref] = {}

    def __call__(self, constructor: str, *arguments: Ref | int) -> Ref:
        return self._lines.setdefault(" ".join([constructor, *map(str, arguments)]), f"@{len(self._lines)}")

    def balanced(self, operation: str, parts: Sequence[Ref], empty: Callable[[], Ref]) -> Ref:
        if len(parts) <= 1:
            return parts[0] if parts else empty()
        half = len(parts) // 2
        return self(operation, *(self.balanced(operation, side, empty) for side in (parts[:half], parts[half:])))

    def chain(self, operation: str, parts: Sequence[Ref]) -> Ref:
        """Nested to the right."""
        return reduce(lambda rest, part: self(operation, part, rest), reversed(parts))

    def source(self) -> str:
        return 'data% "' + "\n".join(self._lines) + '"'


def is_variable(node: Node) -> bool:
    if rational_value(node) is not None:
        return False
    match node:
        case tree.Quotient(_, denominator):
            return node.sort is Sort.SCALAR and rational_value(denominator) is None
        case tree.Power(_, exponent):
            return (power := algebraic_exponent(exponent)) is None or power < 0 or power.denominator > 1
        case tree.Call(function):
            return function != "dot"
    return isinstance(node, tree.Name | tree.Value | tree.Gradient | tree.Piecewise)


def _normed_and_squared(node: Node) -> Node | None:
    match node:
        case tree.Power(tree.Call("norm", (vector,)), exponent) if algebraic_exponent(exponent) == 2:
            return vector
    return None


class Spelling(Lifting):
    """The polynomials that the Lean checker sees."""

    def scalar(self, node: Node) -> Polynomial:
        if is_variable(node):
            return Polynomial.monomial(self.variable(node))
        if isinstance(node, tree.Power) and isinstance(node.base, tree.Call) and not _normed_and_squared(node):
            return super().scalar(tree.Power(tree.Abbreviation("", node.base), node.exponent))  # ‖v‖⁴ is not ⟨v, v⟩²
        return super().scalar(node)

    def vector(self, node: Node) -> Vector:
        if is_variable(node):
            return {self.variable(node): Polynomial.constant(1)}
        return super().vector(tree.Product(as_multiple(node)) if isinstance(node, tree.Quotient) else node)


def number(data: Data, node: Node, known: dict[Node, Ref]) -> Ref:
    if node not in known:
        known[node] = _number(data, written_out(node), lambda child: number(data, child, known))
    return known[node]


def _number(data: Data, node: Node, inner: Callable[[Node], Ref]) -> Ref:
    match node:
        case tree.Const(value):
            return data("Number.nat", value.numerator)
        case tree.Quotient(numerator, denominator):
            return data("Number.div", inner(numerator), inner(denominator))
        case tree.Call("abs", (operand,)):
            return data("Number.abs", inner(operand))
        case tree.Call(function, options):
            return data.chain(f"Number.{function}", list(map(inner, options)))
    return _arithmetic(data, "Number", node, inner)


def _arithmetic(data: Data, kind: str, node: Node, inner: Callable[[Node], Ref]) -> Ref:
    match node:
        case tree.Abbreviation(_, body):
            return inner(body)
        case tree.Negation(operand):
            return data(f"{kind}.neg", inner(operand))
        case tree.Power(base, exponent):
            return data(f"{kind}.pow", inner(base), int(algebraic_exponent(exponent) or 0))
    result = inner(node.children[0])
    for part in node.children[1:]:
        if isinstance(node, tree.Sum) and isinstance(part, tree.Negation):
            result = data(f"{kind}.sub", result, inner(part.operand))
        else:
            result = data(f"{kind}.{'add' if isinstance(node, tree.Sum) else 'mul'}", result, inner(part))
    return result


class Terms:
    def __init__(self, printer: Printer) -> None:
        self.printer = printer
        self.data = Data()
        self.spelling = Spelling()
        self.definitions: list[str] = []  # a `let` for each variable that is not just a name
        self.tables: dict[tuple[Sort, bool], list[str]] = {
            (sort, random): [] for sort in (Sort.SCALAR, Sort.VECTOR) for random in (False, True)
        }  # the fields of `Env`, in order
        self._refs: dict[Node, Ref] = {}
        self._numbers: dict[Node, Ref] = {}

    def __call__(self, node: Node) -> Ref:
        if node not in self._refs:
            self._refs[node] = self._condition(node) if node.sort is Sort.TRUTH else self._term(node)
        return self._refs[node]

    def number(self, node: Node) -> Ref:
        return number(self.data, node, self._numbers)

    def applied(self, lemma: str, arguments: tuple[Node | str, ...]) -> str:
        return " ".join([lemma, *(a if isinstance(a, str) else self.printer.argument(a) for a in arguments)])

    def polynomial(self, polynomial: Polynomial) -> Ref:
        terms = []
        for monomial, coefficient in polynomial.items():
            factors = [self(self.spelling.atoms[variable]) for variable in monomial]
            terms.append(self.data.chain("Scalar.mul", [*factors, self(tree.Const(as_fraction(coefficient)))]))
        return self.data.balanced("Scalar.add", terms, lambda: self(tree.ZERO))

    def combination(self, vector: Vector) -> Ref:
        atoms = self.spelling.atoms
        terms = [self.data("Vector.smul", self.polynomial(scale), self(atoms[atom])) for atom, scale in vector.items()]
        return self.data.balanced("Vector.add", terms, lambda: self(tree.Origin()))

    def _term(self, node: Node) -> Ref:
        data, kind = self.data, "Vector" if node.sort is Sort.VECTOR else "Scalar"
        if rational_value(node) is not None:
            return data("Scalar.number", self.number(node))
        if is_variable(node):
            return data(f"{kind}.var", self._new_variable(node))
        if vector := _normed_and_squared(node):
            return data("Scalar.normSq", self(vector))
        match node:
            case tree.Origin():
                return data("Vector.zero")
            case tree.Product() | tree.Quotient() if node.sort is Sort.VECTOR:
                return data("Vector.smul", *map(self, as_multiple(node)))
            case tree.Quotient(numerator, denominator):
                return data("Scalar.div", self(numerator), self.number(denominator))
            case tree.Call("dot", vectors):
                return data("Scalar.dot", *map(self, vectors))
        return _arithmetic(data, kind, node, self)

    def _new_variable(self, node: Node) -> int:
        if isinstance(node, tree.Name):
            label = self.printer.name(node)
        else:
            for child in node.children[isinstance(node, tree.Value | tree.Gradient) :]:
                self(child)  # so that its own variables have labels
            label, value = internal("a", len(self.definitions)), self.printer.opened(node)
            sample = "(ω : Ω) " if node.random else ""
            self.definitions.append(f"let {label} {sample}: {type_of(node)} := {value}")
            self.printer.labels[node] = label
        table = self.tables[node.sort, node.random]
        table.append(label)
        return 2 * (len(table) - 1) + node.random

    def _condition(self, node: Node) -> Ref:
        if isinstance(node, tree.Compare):
            sides = [self(node.left), self(node.right)]
            if node.left.sort is Sort.VECTOR:
                return self.data("Formula.same" if node.relation == "==" else "Formula.different", *sides)
            kind = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne"}[node.relation.replace(">", "<")]
            return self.data(f"Formula.{kind}", *(reversed(sides) if ">" in node.relation else sides))
        operation, empty = ("and", "truth") if isinstance(node, tree.And) else ("or", "falsity")
        parts = list(map(self, node.children))
        return self.data.chain(f"Formula.{operation}", parts) if parts else self.data(f"Formula.{empty}")
