"""The third answer of a derivation: the fate of the start, and the argument for it."""

from proofcheck.language import tree
from proofcheck.language.tree import Node
from proofcheck.problems.model import Model
from proofcheck.problems.orbits.dynamics import Orbit
from proofcheck.render.derivation_math import equation, point
from proofcheck.render.document import Block, Equation, Inline, Items, Paragraph, Strong, listed

_MOST_POINTS_SHOWN = 16
_ARGUMENTS = {
    "affine": "The update is affine along the orbit, so the eigenvalues that the first step excites decide its fate.",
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
        blocks: list[Block] = [Paragraph([Strong("The orbit is undecided:"), f" {orbit.argument}."])]
    else:
        since = f"from round {orbit.since} on" if orbit.since else "from the start"
        reasons = [_ARGUMENTS[name].format(since=since) for name in orbit.argument.split("+")]
        argument = reasons[0] if len(reasons) == 1 else "Everywhere in this regime, one of these arguments applies."
        blocks = [Paragraph([*_verdict(orbit), f" {argument}" if argument else ""])]
        blocks += [Items(reasons)] if len(reasons) > 1 else []
    if len(orbit.iterates) > 1 and len(model.theta) <= 4:
        blocks.append(Paragraph(["It begins ", *listed(map(_briefly, orbit.iterates), ", "), "."]))
    if orbit.closed_form and len(model.theta) <= 6 and (orbit.since or orbit.argument != "fixed"):
        t = model.problem.round_symbol
        lead: list[Inline] = ["By induction on ", t, ", for ", tree.Compare(">=", t, tree.const(orbit.since)), ":"]
        blocks.append(Paragraph(lead))
        for name, value in zip(model.problem.model, orbit.closed_form, strict=True):
            blocks.append(Equation(equation(_in_round(name.name, t), value)))
    return blocks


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
