"""Trees to SymPy expressions and back. SymPy simplifies as it builds, so check definedness on the tree."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy

from proofcheck.language import tree
from proofcheck.language.tree import Node

_FUNCTIONS = {
    **{"abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max},
    **{"sqrt": sympy.sqrt, "exp": sympy.exp, "log": sympy.log},
    **{"erf": sympy.erf, "sign": sympy.sign, "pi": lambda: sympy.pi, "infinity": lambda: sympy.oo},
    "RootOf": sympy.CRootOf,
}
_FUNCTION_NAMES = {"Abs": "abs", "Min": "min", "Max": "max"}


def symbol(name: str) -> sympy.Symbol:
    """The SymPy symbol for a user's name: real, and with no other assumption."""
    return sympy.Symbol(name, real=True)


def to_sympy(root: Node, given: Mapping[Node, sympy.Basic] | None = None) -> sympy.Basic:
    """`given` replaces chosen subtrees. Vectors become symbols, and dot, norm and mean unevaluated functions."""
    done: dict[Node, sympy.Basic] = dict(given or {})
    for node in tree.walk(root):
        if node not in done:
            parts = [done[child] for child in node.children]
            try:
                done[node] = _build(node, parts)
            except (TypeError, ValueError):  # SymPy will not order 1/0 or sqrt(-1), even behind a guard
                if not any(map(_has_no_real_value, parts)):
                    raise
                done[node] = sympy.false if node.sort is tree.Sort.TRUTH else sympy.nan
    return done[root]


def _has_no_real_value(part: Any) -> bool:
    return bool(isinstance(part, sympy.Expr) and (part is sympy.nan or part.is_extended_real is False))


def _build(node: Node, parts: list[Any]) -> sympy.Basic:
    match node:
        case tree.Const(value):
            return sympy.Rational(value.numerator, value.denominator)
        case tree.Origin():
            return sympy.S.Zero
        case tree.Name(name):
            return symbol(name)
        case tree.Abbreviation():
            return parts[0]
        case tree.Negation():
            return -parts[0]
        case tree.Quotient():
            return parts[0] / parts[1]
        case tree.Compare(relation):
            return sympy.Rel(*parts, relation)
        case tree.Piecewise(values):
            return sympy.Piecewise(*zip(parts[: len(values)], parts[len(values) :], strict=True))
        case tree.Call(function):
            return (_FUNCTIONS.get(function) or sympy.Function(function, real=True))(*parts)
        case tree.Value(function):
            return sympy.Function(function.name, real=True)(parts[1])
        case tree.Gradient():
            return sympy.Function("grad", real=True)(*parts)
    kinds = {
        tree.Sum: sympy.Add,
        tree.Product: sympy.Mul,
        tree.Power: sympy.Pow,
        tree.And: sympy.And,
        tree.Or: sympy.Or,
    }
    return kinds.get(type(node), sympy.Tuple)(*parts)


def from_sympy(expression: Any) -> Node:
    """A tree in conventional order. What the language lacks, such as pi, erf or a root of a quintic, is a Call."""
    if isinstance(expression, bool | sympy.logic.boolalg.BooleanAtom):
        return tree.TRUE if expression else tree.FALSE
    if isinstance(expression, int | Fraction):
        return tree.const(expression)
    if isinstance(expression, sympy.MatrixBase):
        return from_sympy(list(expression) if expression.cols == 1 else expression.tolist())
    if isinstance(expression, tuple | list | sympy.Tuple):
        return tree.Row(tuple(map(from_sympy, expression)))
    if expression.is_Symbol:
        return tree.scalar(f"{expression.name}_{expression.dummy_index}" if expression.is_Dummy else expression.name)
    if expression.is_Rational:
        return tree.Const(Fraction(expression.p, expression.q))
    if expression.is_Float:
        raise TypeError(f"a float has no exact tree: {expression}")
    if isinstance(expression, sympy.logic.boolalg.Boolean):
        return _condition(expression)
    return _arithmetic(expression)


def _condition(condition: Any) -> Node:
    if condition.is_Relational:
        return tree.Compare(condition.rel_op, from_sympy(condition.lhs), from_sympy(condition.rhs))
    if isinstance(condition, sympy.And | sympy.Or):
        parts = map(from_sympy, sympy.ordered(condition.args))
        return tree.all_of(parts) if isinstance(condition, sympy.And) else tree.any_of(parts)
    if isinstance(condition, sympy.Not):
        return tree.negated(from_sympy(condition.args[0]))
    return from_sympy(condition.to_nnf(simplify=False))


def _arithmetic(expression: Any) -> Node:
    if expression.is_Add:
        terms = expression.as_ordered_terms()
        leader = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
        return tree.Sum(tuple(map(from_sympy, [leader, *(term for term in terms if term is not leader)])))
    if expression is sympy.S.NegativeInfinity or (
        expression.is_Mul and expression.args[0].is_Rational and expression.args[0] < 0
    ):
        return tree.Negation(from_sympy(-expression))
    if expression.is_Mul or (expression.is_Pow and _is_reciprocal(expression)):
        return _fraction(expression)
    if expression.is_Pow:
        base = from_sympy(expression.base)
        return (
            tree.call("sqrt", base) if expression.exp == sympy.S.Half else tree.Power(base, from_sympy(expression.exp))
        )
    if isinstance(expression, sympy.Piecewise):
        values, conditions = zip(*(map(from_sympy, pair) for pair in expression.args), strict=True)
        return tree.Piecewise(values, conditions)
    if isinstance(expression, sympy.CRootOf):
        polynomial = expression.poly.as_expr(symbol("x"))
        return tree.call("RootOf", from_sympy(polynomial), tree.const(expression.index))
    constants = {sympy.E: tree.call("exp", tree.ONE), sympy.pi: tree.call("pi"), sympy.oo: tree.call("infinity")}
    name = type(expression).__name__
    return constants.get(expression) or tree.call(_FUNCTION_NAMES.get(name, name), *map(from_sympy, expression.args))


def _is_reciprocal(factor: Any) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp < 0)


def _fraction(expression: Any) -> Node:
    above: list[Node] = []
    below: list[Node] = []
    for factor in expression.as_ordered_factors():
        if factor.is_Rational:
            above.append(tree.const(factor.p))
            below.append(tree.const(factor.q))
        elif _is_reciprocal(factor):
            below.append(from_sympy(factor.base**-factor.exp))
        else:
            above.append(from_sympy(factor))
    numerator, denominator = tree.times(*above), tree.times(*below)
    return numerator if denominator is tree.ONE else tree.Quotient(numerator, denominator)
