"""A map of two parameters, tiled with boxes that Z3 certifies whole."""

from collections import deque
from collections.abc import Callable
from fractions import Fraction
from itertools import product

import z3

from proofcheck.language import tree
from proofcheck.language.folding import rational_value
from proofcheck.language.symbolic import to_sympy
from proofcheck.language.tree import Compare, Name, Node
from proofcheck.regimes.points import small_point
from proofcheck.regimes.question import PARAMETERS, Answer, Box, BoxStatus, Question, RegimeMap, formula
from proofcheck.solvers import smt
from proofcheck.solvers.deadline import Deadline
from proofcheck.solvers.exponentials import exponential_facts
from proofcheck.solvers.terms import Term

DEPTH = 7  # The smallest box is 1/128 of each side.
_SECONDS_A_BOX = 0.25
_LEAST_EXTENT = {"gamma": 2, "beta": 4, "epsilon": 1, "eta": 1}
Range = tuple[Fraction, Fraction]


def regime_map(answer: Answer, axes: tuple[Name, ...], violated: Node, holds: Node, seconds: float) -> RegimeMap:
    """With no axes given, ε runs up and the first parameter that is free to vary runs across."""
    question = answer.question
    names = tuple(dict.fromkeys((*question.parameters, *axes)))
    x, y = axes or _usual_axes(question)
    centre = _centre(question, names, violated if answer.witness else tree.TRUE, seconds)
    fixed = _held(question, [name for name in names if name not in (x, y)], centre)
    region, violated, holds = (tree.substitute(part, fixed) for part in (question.region, violated, holds))
    classify = _classifier(x, y, region, violated, holds)
    sizes = {name: float(to_sympy(value)) for name, value in centre.items()}
    floors = {PARAMETERS["beta"]: rational_value(fixed.get(PARAMETERS["gamma"], tree.ZERO))}  # Nothing lies below γ.
    across, up = (_extent(name, sizes[name], floors.get(name) or Fraction(0)) for name in (x, y))
    waiting = deque([(across, up, 0)])
    boxes, deadline = [], Deadline.after(seconds)
    while waiting:
        across, up, depth = waiting.popleft()
        in_time = not deadline.passed
        status = classify(across, up) if in_time else "undecided"
        if status == "undecided" and in_time and depth < DEPTH:
            waiting += [(*halves, depth + 1) for halves in product(_halves(across), _halves(up))]
        else:
            boxes.append(Box(across, up, status))
    shown = {name: number.approximation for name, number in answer.witness.parameters.items()} if answer.witness else {}
    is_on_map = shown == {name.name: sizes[name] for name in names}
    spot = (sizes[x], sizes[y]) if is_on_map else None
    return RegimeMap((x.name, y.name), {tree.names_in(n)[0].name: v for n, v in fixed.items()}, tuple(boxes), spot)


def _equations(question: Question) -> dict[Node, Node]:
    """What the condition says that a parameter equals."""
    pairs = [(p.left, p.right) for p in tree.conjuncts(question.where) if isinstance(p, Compare) and p.relation == "=="]
    sides = [pair for left, right in pairs for pair in ((right, left), (left, right))]
    return {name: value for name, value in sides if isinstance(name, Name) and name not in tree.names_in(value)}


def _usual_axes(question: Question) -> tuple[Name, Name]:
    names = [
        PARAMETERS[name] for name in ("epsilon", "eta", "beta", "gamma") if PARAMETERS[name] in question.parameters
    ]
    equations = _equations(question)
    y, x, *_ = sorted(names, key=lambda name: name in equations and 2 - bool(tree.names_in(equations[name])))
    return x, y


def _centre(question: Question, names: tuple[Name, ...], wanted: Node, seconds: float) -> dict[Node, Node]:
    """A point that the map should show. For a gradient step, γ = β would hide half of what there is to see."""
    preferences = [formula("beta > gamma")] * (question.method == "gradient") + [tree.TRUE]
    found = (small_point(tree.all_of([question.region, wanted, liked]), names, seconds / 4) for liked in preferences)
    return next((values for values in found if values), dict.fromkeys(names, tree.ONE))


def _held(question: Question, names: list[Name], centre: dict[Node, Node]) -> dict[Node, Node]:
    """Each parameter off the axes follows its equation, if that is in the axes alone, and else stays at the centre."""
    equations = _equations(question)
    follows = {name for name in names if name in equations and not set(tree.names_in(equations[name])) & set(names)}
    return {name: equations[name] if name in follows else centre[name] for name in names}


def _extent(name: Name, value: float, floor: Fraction) -> Range:
    """A power of two long: wide enough to show the value and, if that is tiny, no wider."""
    top = Fraction(_LEAST_EXTENT[name.name])
    while top < 1.5 * value - floor:
        top *= 2
    while 0 < 32 * value < top:
        top /= 2
    return floor, floor + top


def _halves(side: Range) -> tuple[Range, Range]:
    middle = (side[0] + side[1]) / 2
    return (side[0], middle), (middle, side[1])


def _classifier(x: Name, y: Name, region: Node, violated: Node, holds: Node) -> Callable[[Range, Range], BoxStatus]:
    """A box has a status once Z3 shows that it has no point of any other."""
    exceptions: dict[BoxStatus, Node] = {
        "holds": tree.negated(tree.all_of([region, holds])),
        "violated": tree.negated(tree.all_of([region, violated])),
        "outside": region,
    }
    translator = smt.Translator()
    formulas = {
        status: z3.And([translator.formula(part) for part in (node, *exponential_facts(node))])
        for status, node in exceptions.items()
    }
    coordinates = translator.term(x), translator.term(y)

    def classify(*sides: Range) -> BoxStatus:
        inside = [
            term.compare(relation, Term.of(end))
            for term, side in zip(coordinates, sides, strict=True)
            for relation, end in zip((">", "<="), side, strict=True)
        ]
        for status, exception in formulas.items():
            if smt.check([*inside, exception, *translator.definitions], _SECONDS_A_BOX).verdict == "unsat":
                return status
        return "undecided"

    return classify
