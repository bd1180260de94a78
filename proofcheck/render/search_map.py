"""The map of a search: certified boxes over two parameters."""

from textwrap import shorten
from typing import Any

from proofcheck.language.notation import pretty
from proofcheck.language.tree import TRUE
from proofcheck.regimes.question import PARAMETERS, Question, RegimeMap
from proofcheck.render.plots import drawn

# Blue and orange stay apart for colour-blind readers, and differ in lightness on paper.
_LOOK = {
    "holds": ("#bcd9f0", "holds on the whole box"),
    "violated": ("#ee9a5d", "violated on the whole box"),
    "outside": ("#f1f1f1", "outside the region"),
    "undecided": ("#3b3f46", "undecided"),
}


def picture(question: Question, regime_map: RegimeMap, format: str) -> bytes:
    return drawn(lambda figure: _draw(figure.subplots(), question, regime_map), (7.2, 6.0), format)


def _draw(axes: Any, question: Question, regime_map: RegimeMap) -> None:
    from matplotlib.collections import PolyCollection

    for status, (colour, label) in _LOOK.items():
        corners = [
            [(float(box.x[i]), float(box.y[j])) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]
            for box in regime_map.boxes
            if box.status == status
        ]
        if corners:
            edge = colour if status == "undecided" else "white"
            axes.add_collection(
                PolyCollection(corners, facecolors=colour, edgecolors=edge, linewidths=0.3, label=label)
            )
    if regime_map.witness:
        axes.plot(*regime_map.witness, "*", color="white", mec="black", markersize=14, clip_on=False, label="witness")
    x, y = (pretty(PARAMETERS[name]) for name in regime_map.axes)
    right, top = (float(max(getattr(box, side)[1] for box in regime_map.boxes)) for side in "xy")
    left, bottom = (float(min(getattr(box, side)[0] for box in regime_map.boxes)) for side in "xy")
    axes.set(xlim=(left, right), ylim=(bottom, top), xlabel=x, ylabel=y, title=_title(question, regime_map))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=3, columnspacing=1.2)


def _title(question: Question, regime_map: RegimeMap) -> str:
    setting = ["gradient step" if question.method == "gradient" else "full retraining"]
    setting += [f"without {question.drop.replace('-', ' ')}"] if question.drop else []
    setting += [f"{pretty(PARAMETERS[name])} = {pretty(value)}" for name, value in regime_map.fixed.items()]
    lines = [f"The bound {pretty(question.bound)}", ", ".join(setting)]
    lines += [] if question.where is TRUE else [f"where {pretty(question.where)}"]
    return "\n".join(shorten(line, 80, placeholder=" …") for line in lines)
