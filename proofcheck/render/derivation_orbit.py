"""The third answer of a derivation: the fate of the start, and the argument for it."""

import sympy

from proofcheck.language import tree
from proofcheck.language.symbolic import to_sympy
from proofcheck.language.tree import Node
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import Orbit
from proofcheck.render.derivation_math import equation, point, shown
from proofcheck.render.document import Block, Equation, Inline, Items, Paragraph, Strong, listed

_MOST_POINTS_SHOWN = 16
_ARGUMENTS = {
    "affine": "Along the orbit the update is affine, so each step is the one before times a fixed {slope}, which "
    "decides its fate.",
    "fixed": "In exact arithmetic it is at a fixed point {since}.",
    "periodic": "In exact arithmetic it repeats {since}.",
    "monotone": "The update moves every model ahead of the orbit further on, and never past the limit, so the orbit is "
    "monotone {since}. No model before the limit could stop it.",
    "monotone in pairs": "Two updates in a row move every model ahead of the orbit further on, and never past the "
    "limit, so every second iterate is monotone {since}. No model before the limit could stop it.",
    "contraction": "Z3 shows that, {since}, the distance to the limit shrinks geometrically.",
    "validated": "Interval arithmetic follows the orbit into a box that the update, repeated, maps into itself as a "
    "contraction. It stays there {since}.",
    "approach": "Z3 shows that, {since}, each round brings it strictly closer to the limit. The update is continuous.",
    "escape": "Z3 shows that {since} it stays in a region where each round carries it further out by a fixed amount.",
    "coordinates": "The coordinates do not interact, and each was settled on its own.",
    "theorem": "This follows from the theorem, since the update is a contraction.",
    "iterated": "This was observed by iterating numerically. It is not proved.",
    "exact": "",
}


def orbit_blocks(model: Model, orbit: Orbit) -> list[Block]:
    if orbit.kind == "undecided":
        advice = " With values for the parameters and the start, it can be followed further." if _is_open(model) else ""
        blocks: list[Block] = [Paragraph([Strong("The orbit is undecided:"), f" {orbit.argument}.{advice}"])]
    else:
        since = f"from round {orbit.since} on" if orbit.since else "from the start"
        reasons = [
            _ARGUMENTS[name].format(since=since, slope="matrix" if len(model.theta) > 1 or model.memory else "factor")
            for name in orbit.argument.split("+")
        ]
        argument = reasons[0] if len(reasons) == 1 else "Everywhere in this regime, one of these arguments applies."
        blocks = [Paragraph([*_verdict(orbit), f" {argument}" if argument else ""])]
        blocks += [Items(reasons)] if len(reasons) > 1 else []
    if orbit.kind == "cycles" and orbit.argument == "periodic" and len(orbit.points) <= 4 and model.memory is None:
        turns = zip(orbit.points, (*orbit.points[1:], orbit.points[0]), strict=True)
        steps = (equation(tree.call("G", shown(here)), there) for here, there in turns)
        blocks.append(Paragraph(["Indeed ", *listed(steps), "."]))
    if len(orbit.iterates) > 1 and len(model.theta) <= 4:
        blocks.append(Paragraph(["It begins ", *listed(map(_briefly, orbit.iterates), ", "), "."]))
    if orbit.closed_form and len(model.theta) <= 6 and (orbit.since or orbit.argument != "fixed"):
        t = model.problem.round_symbol
        first = tree.const(orbit.since)
        blocks.append(Paragraph(["By induction, for ", tree.Compare(">=", t, first), ":"]))
        for name, value in zip(model.problem.model, orbit.closed_form, strict=True):
            blocks.append(Equation(equation(_in_round(name.name, t), _geometric(value, to_sympy(t)))))
        following = tree.plus(t, tree.ONE)
        base = ["This holds at ", equation(t, first), ", and one round turns it into the same formula at ", following]
        blocks.append(Paragraph([*base, "."]))  # type: ignore[list-item]
    return blocks


def _is_open(model: Model) -> bool:
    return bool(model.parameters) or not model.problem.start


def _geometric(form: sympy.Expr, t: sympy.Symbol) -> Node:
    """SymPy writes (2/5)·(1/3)^t as 2·3^(-t)/5."""
    terms = []
    for term in sorted(sympy.Add.make_args(form), key=lambda term: (term.has(t), term.could_extract_minus_sign())):
        weight, power = term.as_independent(t, as_Add=False)
        if not (power.is_Pow and power.base.is_Rational and power.exp.has(t)):
            terms.append(shown(term))
            continue
        rate, shift = power.exp.coeff(t), power.exp.subs(t, 0)
        weight, ratio = weight * power.base**shift, tree.Power(shown(power.base**rate), shown(t))
        is_negative = weight.could_extract_minus_sign()
        scaled = tree.times(shown(-weight if is_negative else weight), ratio)
        terms.append(tree.Negation(scaled) if is_negative else scaled)
    return tree.plus(*terms)


def _in_round(name: str, t: tree.Name) -> Node:
    return tree.scalar(f"{name}_{t.name}") if name.isalpha() and t.name == "t" else tree.call(name, t)


def _briefly(values: tuple[object, ...]) -> list[Inline]:
    line = point(values)
    return line[:1] if len(line) == 3 else line


def _verdict(orbit: Orbit) -> list[Inline]:
    points = listed(map(point, orbit.points[:_MOST_POINTS_SHOWN]))
    seems = "is seen to " if orbit.evidence == "observed" else ""

    def does(verb: str) -> Strong:
        return Strong(f"Retraining {seems}{verb}" + ("" if seems else "s"))

    if orbit.kind == "converges":
        return [does("converge"), " to ", *(points or ["the stable point"]), "."]
    if orbit.kind == "cycles":
        more = " and more" if len(orbit.points) > _MOST_POINTS_SHOWN else ""
        return [does("cycle"), f", with period {len(orbit.points)}, through ", *points, more, "."]
    if orbit.kind == "diverges":
        return [does("diverge"), ": the iterates are unbounded."]
    where: list[Inline] = [" at ", *points] if points else []
    where += (
        [] if seems else [f", after {orbit.since} round{'s' * (orbit.since != 1)}" if orbit.since else ", the start"]
    )
    if orbit.kind == "tie":
        return [does("meet"), Strong(" a tie"), *where, ". What follows depends on the minimiser chosen."]
    return [does("stop"), *where, ": the risk there has no minimiser."]
