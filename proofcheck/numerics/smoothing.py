"""Rounding off kinks and steps over a band of width `WIDTH`, so that Newton's method can see them."""

from collections.abc import Collection
from functools import reduce

import numpy as np

from proofcheck.language import tree
from proofcheck.language.tree import ONE, TRUE, ZERO, Call, Compare, Negation, Node, Piecewise, Quotient, call, const
from proofcheck.numerics.program import evaluate
from proofcheck.numerics.shapes import degrees, is_piecewise_polynomial, kinks, mentions

WIDTH = tree.scalar("@width")
_TRIALS = 1024


def rounded(root: Node, variables: Collection[Node], steps_only: bool = False) -> Node:
    """A tree with a continuous gradient in the variables, which tends to `root` as the width shrinks."""
    degree = degrees(root, variables)
    done: dict[Node, Node] = {}
    for node in tree.walk(root):
        done[node] = new = tree.with_children(node, done.__getitem__)
        if isinstance(new, Piecewise) and degree[node] and has_step(node, variables):
            done[node] = _blend(new)
        elif degree[node] and not steps_only:
            done[node] = _round_kink(new, node, variables)
    return done[root]


def _round_kink(node: Node, original: Node, variables: Collection[Node]) -> Node:
    match node:
        case Call("abs", (inner,)):
            return _larger(inner, Negation(inner))
        case Call("max", (left, right)):
            return _larger(left, right)
        case Call("min", (left, right)):
            return Negation(_larger(Negation(left), Negation(right)))
        case Call("sqrt", (inner,)):
            return call("sqrt", tree.plus(inner, tree.squared(WIDTH)))
        case Piecewise(values, conditions) if any(mentions(condition, variables) for condition in conditions):
            trials = _trials(original, 0)
            for function in ("max", "min"):  # a hinge written by cases
                extreme = reduce(lambda a, b: call(function, a, b), original.children[: len(values)])
                if np.array_equal(evaluate(extreme, trials), evaluate(original, trials)):
                    return reduce(lambda a, b: _round_kink(call(function, a, b), original, variables), values)
    return node


def _banded(gap: Node, above: Node, below: Node, between: Node) -> Node:
    return Piecewise((above, below, between), (Compare(">=", gap, WIDTH), Compare("<=", gap, Negation(WIDTH)), TRUE))


def _larger(left: Node, right: Node) -> Node:
    gap = tree.minus(left, right)
    parabola = Quotient(tree.squared(tree.plus(gap, WIDTH)), tree.times(const(4), WIDTH))
    return _banded(gap, left, right, tree.plus(right, parabola))


def _blend(node: Piecewise) -> Node:
    result = node.values[-1]
    for value, condition in zip(node.values[-2::-1], node.conditions[-2::-1], strict=True):
        share = _share(condition)
        mixed = tree.plus(result, tree.times(share, tree.minus(value, result)))
        result = Piecewise((value, result, mixed), (*_settled(condition), TRUE))
    return result


def _gap(comparison: Compare) -> Node:
    left, right = comparison.children
    return tree.minus(left, right) if ">" in comparison.relation else tree.minus(right, left)


def _settled(condition: Node) -> tuple[Node, Node]:
    """That the condition holds by more than the width, and that it fails by more."""
    if isinstance(condition, Compare):
        if condition.relation in ("==", "!="):
            return condition, tree.negated(condition)
        return Compare(">=", _gap(condition), WIDTH), Compare("<=", _gap(condition), Negation(WIDTH))
    parts = [_settled(part) for part in condition.children]
    holds, fails = tuple(part[0] for part in parts), tuple(part[1] for part in parts)
    if isinstance(condition, tree.And):
        return tree.And(holds), tree.Or(fails)
    return tree.Or(holds), tree.And(fails)


def _share(condition: Node) -> Node:
    """How far the condition holds, rising smoothly from 0 to 1 across the band."""
    if isinstance(condition, tree.Or):
        return tree.minus(ONE, _share(tree.negated(condition)))
    if not isinstance(condition, Compare):
        return reduce(tree.times, [ONE, *map(_share, condition.children)])
    if condition.relation in ("==", "!="):
        return Piecewise((ONE, ZERO), (condition, TRUE))
    across = Quotient(_gap(condition), WIDTH)
    cubic = tree.plus(const(2), tree.times(across, tree.minus(const(3), tree.squared(across))))
    return _banded(_gap(condition), ONE, ZERO, Quotient(cubic, const(4)))


def _trials(root: Node, seed: int) -> dict[tree.Name, np.ndarray]:
    """Points of every size at which to try a tree."""
    generator = np.random.default_rng(seed)
    sizes = 10 ** generator.uniform(-2, 5, _TRIALS)
    return {name: sizes * generator.standard_normal(_TRIALS) for name in tree.names_in(root)}


def has_convex_cases(root: Node, variables: Collection[Node]) -> bool:
    """Whether a tree of polynomial cases, such as Huber's loss, has no step and stays under all the chords tried."""
    has_cases = any(isinstance(node, Piecewise) for node in tree.walk(root))
    if not has_cases or not is_piecewise_polynomial(root, variables) or has_step(root, variables):
        return False
    for seed in range(0, 16, 2):
        middle, shifts = _trials(root, seed), _trials(root, seed + 1)
        ends = (middle | {n: middle[n] + sign * shifts[n] for n in middle if n in variables} for sign in (1, -1))
        left, right = (evaluate(root, end) for end in ends)
        if not np.all(2 * evaluate(root, middle) <= left + right + 1e-9 * (np.abs(left) + np.abs(right))):
            return False
    return True


def has_step(root: Node, variables: Collection[Node]) -> bool:
    """Whether the tree is seen to jump as the variables move. Huber's loss has cases, but no step."""
    conditions = [part for node in tree.walk(root) if isinstance(node, Piecewise) for part in node.conditions]
    gaps = [gap for condition in conditions for gap in kinks(condition) if mentions(gap, variables)]
    return any(_jumps_across(root, gap) for gap in gaps)


def _jumps_across(root: Node, gap: Node) -> bool:
    near, far = _trials(root, 1), _trials(root, 2)
    far = {name: far[name] * (np.arange(_TRIALS) % 2) for name in far}  # the origin lies inside most bands
    side = evaluate(gap, near) > 0
    for _ in range(60):
        middle = {name: (near[name] + far[name]) / 2 for name in near}
        same = (evaluate(gap, middle) > 0) == side
        near = {name: np.where(same, middle[name], near[name]) for name in near}
        far = {name: np.where(same, far[name], middle[name]) for name in near}
    here, there = evaluate(root, near), evaluate(root, far)
    size = 1 + np.abs(here) + sum(values**2 for values in near.values())
    return bool(np.any(np.abs(here - there) > 1e-9 * size))
