"""Trees as Lean source, operation for operation. What an exported theorem says depends on this file alone."""

from fractions import Fraction
from typing import NamedTuple

from proofcheck.language import tree
from proofcheck.language.folding import algebraic_exponent
from proofcheck.language.tree import ONE, TRUE, Node, Sort
from proofcheck.lean_bridge.export.names import Names

_IF, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _SCALED, _NEGATION, _POWER, _APPLICATION, _ATOM = range(11)
_RELATIONS = {"<": "<", "<=": "≤", "==": "=", "!=": "≠", ">=": "≥", ">": ">"}


class _Text(NamedTuple):
    source: str
    binding: int


def type_of(node: Node) -> str:
    return "V" if node.sort is Sort.VECTOR else "R"


def as_multiple(node: Node) -> tuple[Node, Node]:
    """A vector product or quotient as a scalar and a vector."""
    if isinstance(node, tree.Quotient):
        return tree.Quotient(ONE, node.denominator), node.numerator
    (vector,) = (factor for factor in node.children if factor.sort is Sort.VECTOR)
    return tree.times(*(factor for factor in node.children if factor is not vector)), vector


def written_out(node: Node) -> Node:
    """A fraction, a root, or a negative or fractional power, in terms of plainer operations; or the node itself."""
    match node:
        case tree.Const(value) if value.denominator > 1:
            return tree.Quotient(tree.const(value.numerator), tree.const(value.denominator))
        case tree.Const(value) if value < 0:
            return tree.Negation(tree.Const(-value))
        case tree.Call("sqrt", (radicand,)):
            return tree.Power(radicand, tree.Const(Fraction(1, 2)))
        case tree.Power(base, exponent) if (power := algebraic_exponent(exponent)) is not None:
            if power < 0:
                return tree.Quotient(ONE, tree.Power(base, tree.Const(-power)))
            if power.denominator > 1:
                root = tree.Power(base, tree.Const(Fraction(1, power.denominator)))
                return root if power.numerator == 1 else tree.Power(root, tree.const(power.numerator))
    return node


class Printer:
    """What varies with the sample is a function, applied to the sample `ω`. `𝔼` takes means."""

    def __init__(self) -> None:
        self.names = Names()
        self.labels: dict[Node, str] = {}  # trees to be written as a local name
        self.mentioned: dict[Node, None] = {}  # the names and abbreviations printed so far
        self.has_means = False

    def __call__(self, node: Node) -> str:
        return self._text(node).source

    def argument(self, node: Node) -> str:
        """Fit to follow a function, with its type wherever Lean could not tell it."""
        return self._typed(node, _ATOM)

    def opened(self, node: Node) -> str:
        """The outermost operation written out, even if the tree has a label."""
        return self._operation(node).source

    def of_sample(self, node: Node) -> str:
        return f"(fun ω : Ω => {self._typed(node, _IF)})"

    def name(self, node: tree.Name | tree.Abbreviation) -> str:
        self.mentioned[node] = None
        return self.names.variable(node, node.name)

    def gradient(self, function: tree.Name) -> str:
        self.name(function)
        return self.names.prefixed(("gradient", function), "grad", function.name)

    def _text(self, node: Node) -> _Text:
        return _at_sample(self.labels[node], node) if node in self.labels else self._operation(node)

    def _within(self, node: Node, binding: int) -> str:
        text = self._text(node)
        return text.source if text.binding >= binding else f"({text.source})"

    def _typed(self, node: Node, binding: int) -> str:
        return f"({self(node)} : R)" if _is_numerals(node) else self._within(node, binding)

    def _operation(self, node: Node) -> _Text:
        if (plainer := written_out(node)) is not node:
            return self._operation(plainer)
        match node:
            case tree.Const(value):
                return _Text(str(value), _ATOM)
            case tree.Origin():
                return _Text("(0 : V)", _ATOM)
            case tree.Name() | tree.Abbreviation():
                return _at_sample(self.name(node), node)
            case tree.Negation(operand):
                return _Text("-" + self._within(operand, _POWER), _NEGATION)
            case tree.Sum((first, *rest)):
                signed = [("-", term.operand) if isinstance(term, tree.Negation) else ("+", term) for term in rest]
                tail = "".join(f" {sign} {self._within(term, _PRODUCT)}" for sign, term in signed)
                return _Text(self._within(first, _SUM) + tail, _SUM)
            case tree.Product() | tree.Quotient() if node.sort is Sort.VECTOR:
                scale, vector = as_multiple(node)
                return _Text(f"{self._typed(scale, _NEGATION)} • {self._within(vector, _SCALED)}", _SCALED)
            case tree.Product((first, *_)) | tree.Quotient(first, _):
                sign = " * " if isinstance(node, tree.Product) else " / "
                others = (self._within(factor, _SCALED) for factor in node.children[1:])
                return _Text(sign.join([self._within(first, _PRODUCT), *others]), _PRODUCT)
            case tree.Power(base, exponent):
                return self._power(base, exponent)
            case tree.Call(function, arguments):
                return self._call(function, arguments)
            case tree.Value(function, point) | tree.Gradient(function, point):
                name = self.name(function) if isinstance(node, tree.Value) else self.gradient(function)
                return _Text(f"{_at_sample(name, function).source} {self.argument(point)}", _APPLICATION)
            case tree.Piecewise(values, conditions):
                text = f"(0 : {type_of(node)})"  # where no condition holds, the claim is not defined
                for option, condition in zip(reversed(values), reversed(conditions), strict=True):
                    branch = self._typed(option, _OR)
                    text = branch if condition is TRUE else f"if {self(condition)} then {branch} else {text}"
                return _Text(text, _IF)
            case tree.Compare(relation, left, right):
                side = self._typed(left, _SUM) if _is_numerals(right) else self._within(left, _SUM)
                return _Text(f"{side} {_RELATIONS[relation]} {self._within(right, _SUM)}", _COMPARISON)
            case tree.And(()) | tree.Or(()):
                return _Text(str(node is TRUE), _ATOM)
            case tree.And(parts) | tree.Or(parts):
                sign, binding = (" ∧ ", _AND) if isinstance(node, tree.And) else (" ∨ ", _OR)
                return _Text(sign.join(self._within(part, binding + 1) for part in parts), binding)
        raise TypeError(f"not part of a proof: {node!r}")

    def _power(self, base: Node, exponent: Node) -> _Text:
        power = algebraic_exponent(exponent)
        if power is None:
            return _Text(f"power {self.argument(base)} {self.argument(exponent)}", _APPLICATION)
        if power.denominator == 1:
            return _Text(f"{self._typed(base, _APPLICATION)} ^ ({power} : Nat)", _POWER)
        root = "sqrt" if power.denominator == 2 else f"root {power.denominator}"
        return _Text(f"{root} {self.argument(base)}", _APPLICATION)

    def _call(self, function: str, arguments: tuple[Node, ...]) -> _Text:
        first, *rest = arguments
        if function == "dot":
            return _Text(f"⟪{self(first)}, {self(rest[0])}⟫", _ATOM)
        if function == "norm":
            return _Text(f"‖{self(first)}‖", _ATOM)
        if function == "mean":
            self.has_means = True
            kind = "vectorMean" if first.sort is Sort.VECTOR else "mean"
            return _Text(f"𝔼.{kind} {self.of_sample(first)}", _APPLICATION)
        operands = [first, tree.Call(function, tuple(rest))] if len(rest) > 1 else arguments
        return _Text(" ".join([function, *map(self.argument, operands)]), _APPLICATION)


def _at_sample(name: str, node: Node) -> _Text:
    return _Text(f"{name} ω", _APPLICATION) if node.random else _Text(name, _ATOM)


def _is_numerals(node: Node) -> bool:
    """Whether the text would have nothing in it to fix its type."""
    arithmetic = tree.Const | tree.Negation | tree.Sum | tree.Product | tree.Quotient
    return isinstance(node, arithmetic) and all(map(_is_numerals, node.children))
