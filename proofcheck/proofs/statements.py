"""What each derivation in a certificate says, as a tree."""

from proofcheck.language import tree
from proofcheck.language.tree import ONE, ZERO, Compare, Node, Sort, call, minus, squared, times
from proofcheck.proofs import certificate as rule


def statement(derivation: rule.Derivation) -> Compare:
    """`quantity > 0`, `quantity >= 0` or `quantity == 0`, not multiplied out."""
    match derivation:
        case rule.Given(Compare(relation, left, right)) if left.sort is Sort.VECTOR:
            square = squared(call("norm", _difference(left, right)))
            return Compare("==", tree.Negation(square), ZERO) if relation == "==" else Compare(">", square, ZERO)
        case rule.Given(Compare(relation, left, right)):
            quantity = _difference(right, left) if "<" in relation else _difference(left, right)
            return Compare(relation.replace("<", ">"), quantity, ZERO)
        case rule.Square(base):
            return Compare(">=", squared(base if base.sort is Sort.SCALAR else call("norm", base)), ZERO)
        case rule.Length(vector):
            return Compare(">=", call("norm", vector), ZERO)
        case rule.CauchySchwarz(u, tree.Negation(v)):
            return Compare(">=", tree.plus(times(call("norm", u), call("norm", v)), call("dot", u, v)), ZERO)
        case rule.CauchySchwarz(u, v):
            return Compare(">=", minus(times(call("norm", u), call("norm", v)), call("dot", u, v)), ZERO)
        case rule.Multiplied(factors):
            parts = sorted(map(statement, factors), key=lambda part: isinstance(part.left, tree.Sum))
            return Compare(_weakest(parts, ("==", ">="), ">"), _product([part.left for part in parts]), ZERO)
        case rule.Added(weights, terms):
            kept = [(weight, statement(term)) for weight, term in zip(weights, terms, strict=True) if not cancels(term)]
            total = tree.plus(*(times(tree.Const(weight), part.left) for weight, part in kept))
            return Compare(_weakest([part for _, part in kept], (">", ">="), "=="), total, ZERO)
        case rule.Multiple(multiplier, zero):
            return Compare("==", times(multiplier, statement(zero).left), ZERO)
        case rule.Cancelled(q, _):
            return Compare("==", minus(tree.Quotient(q, q), ONE), ZERO)
        case rule.Orthogonal(vector, other, _):
            return Compare("==", call("dot", vector, other), ZERO)
    assert isinstance(derivation, rule.Averaged)
    inner = statement(derivation.pointwise)
    return Compare(inner.relation, call("mean", inner.left), ZERO)


def cancels(derivation: rule.Derivation) -> bool:
    """Whether it only says that q/q is 1, which a reader takes for granted."""
    return cancels(derivation.zero) if isinstance(derivation, rule.Multiple) else isinstance(derivation, rule.Cancelled)


def _difference(left: Node, right: Node) -> Node:
    if right in (ZERO, tree.Origin()):
        return left
    if isinstance(right, tree.Negation):
        return right.operand if left is ZERO else tree.plus(left, right.operand)
    return tree.Negation(right) if left is ZERO else minus(left, right)


def _weakest(parts: list[Compare], order: tuple[str, ...], otherwise: str) -> str:
    return next((relation for relation in order if any(part.relation == relation for part in parts)), otherwise)


def _product(factors: list[Node]) -> Node:
    powers = {factor: factors.count(factor) for factor in factors if factor is not ONE}
    return times(*(factor if power == 1 else tree.Power(factor, tree.const(power)) for factor, power in powers.items()))
