"""What the form of a tree shows: its terms, degree, convexity and kinks."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from math import inf

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.tree import ONE, Call, Compare, Const, Negation, Node, Power, Product, Quotient, Sum, call

_SATURATED = tree.const(25)  # beyond this a sigmoid is flat


def prepared(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """The tree as programs take it: constants folded, products in pairs, and logistic forms that cannot overflow."""
    done: dict[Node, Node] = {}
    for node in tree.walk(root):
        rebuilt = replacements.get(node) or _simpler(tree.with_children(node, done.__getitem__))
        value = rational_value(rebuilt)
        done[node] = rebuilt if value is None else Const(value)
    return done[root]


def _simpler(node: Node) -> Node:
    match node:
        case tree.Abbreviation(_, body) | Power(body, Const(1)):
            return body
        case Power(_, Const(0)):
            return ONE
        case Product(factors):
            return reduce(tree.times, factors)
        case Call("min" | "max" as function, arguments):
            return reduce(lambda left, right: call(function, left, right), arguments)
        case Call("log", (inner,)) if exponent := _one_plus_exp(inner):
            return call("softplus", exponent)
        case Call("log", (Sum(parts),)) if all(logs := [_logarithm(part) for part in parts]):
            return reduce(lambda a, b: tree.plus(b, call("softplus", tree.minus(a, b))), filter(None, logs))
        case Call("log", (Quotient(Sum() as inner, Const(value) as below),)) if value > 0:
            return tree.minus(_simpler(call("log", inner)), call("log", below))
        case Call("log", (Call("sigmoid", (inner,)),)):
            return Negation(call("softplus", Negation(inner)))
        case Sum((Const(1), Negation(Call("sigmoid", (inner,))))):
            return call("sigmoid", Negation(inner))
        case Quotient(above, below) if exponent := _one_plus_exp(below):
            if above is call("exp", exponent):
                return call("sigmoid", exponent)
            return tree.times(above, call("sigmoid", Negation(exponent)))
    return node


def _logarithm(node: Node) -> Node | None:
    match node:
        case Call("exp", (exponent,)):
            return exponent
        case Const(value) if value > 0:
            return call("log", node)
    return None


def _one_plus_exp(node: Node) -> Node | None:
    match node:
        case Sum((Const(1), Call("exp", (exponent,)))) | Sum((Call("exp", (exponent,)), Const(1))):
            return exponent
    return None


def terms(root: Node) -> Iterator[Node]:
    """Terms that add up to the tree. A repeated one comes once, with its total factor."""
    factors = {root: Fraction(1)}
    for node in reversed(list(tree.walk(root))):
        if node not in factors:
            continue
        match node:
            case Sum(parts):
                shares = [(part, Fraction(1)) for part in parts]
            case Negation(operand):
                shares = [(operand, Fraction(-1))]
            case Product((Const(value), other)) | Product((other, Const(value))):
                shares = [(other, value)]
            case Quotient(above, Const(value)) if value:
                shares = [(above, 1 / value)]
            case _:
                shares = []
                yield tree.times(Const(factors[node]), node)
        for part, share in shares:
            factors[part] = factors.get(part, 0) + share * factors[node]


def degrees(root: Node, variables: Collection[Node], held: Collection[Node] = ()) -> dict[Node, float]:
    """Each subtree's degree as a polynomial in the variables, or infinity. Subtrees in `held` count as constants."""
    found: dict[Node, float] = {}
    for node in tree.walk(root):
        below = [found[child] for child in node.children]
        if node in held or node in variables or not any(below):
            found[node] = float(node in variables and node not in held)
        elif isinstance(node, Sum | Negation) or (isinstance(node, Quotient) and not below[1]):
            found[node] = max(below)
        elif isinstance(node, tree.Piecewise):
            found[node] = max(below)  # a condition has degree 0 or infinity
        elif isinstance(node, Product):
            found[node] = sum(below)
        else:
            found[node] = below[0] * whole_exponent(node) if whole_exponent(node) else inf
    return found


def whole_exponent(node: Node) -> int:
    """The exponent of a positive whole power, and 0 for any other tree."""
    match node:
        case Power(_, Const(value)) if value > 0 and value.denominator == 1:
            return value.numerator
    return 0


def mentions(root: Node, variables: Collection[Node]) -> bool:
    return any(name in variables for name in tree.names_in(root))


def is_piecewise_polynomial(root: Node, variables: Collection[Node]) -> bool:
    degree = degrees(root, variables)
    for node in tree.walk(root):
        match node:
            case Call(function) if degree[node] and function not in ("abs", "min", "max"):
                return False
            case Quotient(_, below) if degree[below]:
                return False
            case Power() if degree[node] and not whole_exponent(node):
                return False
    return True


def is_convex(root: Node, variables: Collection[Node]) -> bool:
    """Whether the rules of composition show the tree to be convex in the variables."""
    degree = degrees(root, variables)
    convex: dict[Node, bool] = {}
    concave: dict[Node, bool] = {}
    for node in tree.walk(root):
        up = down = degree[node] <= 1
        match node:
            case _ if up:
                pass
            case Sum(parts):
                up, down = all(convex[part] for part in parts), all(concave[part] for part in parts)
            case Negation(inner):
                up, down = concave[inner], convex[inner]
            case Product((Const(value), inner)) | Product((inner, Const(value))) | Quotient(inner, Const(value)):
                up, down = (convex[inner], concave[inner]) if value > 0 else (concave[inner], convex[inner])
            case Call("max" | "exp" | "softplus", arguments):
                up = all(convex[argument] for argument in arguments)
            case Call("min" | "log" | "sqrt", arguments):
                down = all(concave[argument] for argument in arguments)
            case Call("abs", (inner,)):
                up = degree[inner] <= 1
            case Power(base, Const(value)) if value >= 1:
                up = (degree[base] <= 1 and value % 2 == 0) or (convex[base] and _is_nonnegative(base))
        convex[node], concave[node] = up, down
    return convex[root]


def _is_nonnegative(node: Node) -> bool:
    match node:
        case Const(value):
            return value >= 0
        case Call("max", arguments):
            return any(map(_is_nonnegative, arguments))
    return isinstance(node, Call) and node.function in ("abs", "exp", "softplus")


def kinks(root: Node) -> list[Node]:
    """Expressions at whose zeros the tree may have a kink or a step, the inner ones first."""
    found: list[Node] = []
    for node in tree.walk(root):
        match node:
            case Call("abs", (inner,)):
                found.append(inner)
            case Call("min" | "max", (left, right)) | Compare(_, left, right):
                found.append(tree.minus(left, right))
    return list(dict.fromkeys(found))


def switches(root: Node) -> list[Node]:
    """The kinks, after the places where a smooth tree turns: they keep a narrow feature from being stepped over."""
    found: list[Node] = []
    for node in tree.walk(root):
        match node:
            case Call("sigmoid" | "softplus", (inner,)):
                found += [inner, tree.minus(inner, _SATURATED), tree.plus(inner, _SATURATED)]
            case Call() | Compare() | Quotient():
                inside = node.children[1:] if isinstance(node, Quotient) else node.children
                found += [part.base for part in tree.walk(*inside) if isinstance(part, Power)]
    return list(dict.fromkeys(found + kinks(root)))
