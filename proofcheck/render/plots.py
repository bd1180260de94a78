"""Pictures of retraining: a cobweb diagram or the coordinates, beside distance against round."""

import io
import os
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from proofcheck.language.errors import InputError
from proofcheck.language.files import FileName
from proofcheck.language.notation import pretty
from proofcheck.render.document import printable
from proofcheck.render.output import save

if TYPE_CHECKING:
    from proofcheck.numerics.portrait import Portrait

FORMATS = ("png", "svg", "pdf")
_MAP, _ORBIT, _BOUND, _FAINT = "#1f6fb2", "#d1550f", "#1a7f4b", "#8a8f98"
_STYLE = {
    **{"text.parse_math": False, "svg.hashsalt": "proofcheck", "font.size": 10, "legend.frameon": False},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 11},
}
_MOST_ROUNDS_DRAWN = 300


def check_plot_name(file: FileName) -> str:
    """The format that the file's name asks for."""
    format = os.path.splitext(file)[1][1:].lower()
    if format not in FORMATS:
        raise InputError(f"--plot: cannot tell the format of {os.fspath(file)}. End the name in .png, .svg or .pdf.")
    return format


def draw(portrait: "Portrait", file: FileName) -> None:
    save(file, picture(portrait, check_plot_name(file)))


def picture(portrait: "Portrait", format: str) -> bytes:
    def paint(figure: Any) -> None:
        figure.suptitle(printable(portrait.title)[:100])
        left, right = figure.subplots(1, 2)
        (_coordinates if portrait.curve is None else _cobweb)(left, portrait)
        _distances(right, portrait)
        for axes in (left, right):
            if axes.get_legend_handles_labels()[0]:
                axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3, columnspacing=1.2)

    return drawn(paint, (9.6, 4.9), format)


def drawn(paint: Callable[[Any], None], inches: tuple[float, float], format: str) -> bytes:
    """The file's bytes for a Matplotlib figure. Text is never read as mathematics, and the bytes carry no date."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type, unused-ignore]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, stream = Figure(figsize=inches, layout="constrained"), io.BytesIO()
        paint(figure)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        figure.savefig(stream, format=format, dpi=130, metadata=undated)
    return stream.getvalue()


def _cobweb(axes: Any, portrait: "Portrait") -> None:
    assert portrait.curve is not None
    name, orbit = pretty(portrait.model[0]), portrait.iterates[:_MOST_ROUNDS_DRAWN, 0]
    low, high = portrait.curve[[0, -1], 0]
    limits = low - 0.04 * (high - low), high + 0.04 * (high - low)
    axes.plot(limits, limits, color=_FAINT, linewidth=1, linestyle=":", label="no change")
    axes.plot(
        *portrait.curve.T, color=_MAP, linewidth=2.6, label="update without memory" if portrait.has_memory else "update"
    )
    corners = orbit.repeat(2)
    axes.plot(corners[:-1], corners[1:], color=_ORBIT, linewidth=1.1, label="retraining")
    axes.plot(orbit[:1], orbit[:1], "o", color=_ORBIT, label="start")
    if stable := [point[0] for point in portrait.stable]:
        axes.plot(stable, stable, "D", color="black", markerfacecolor="white", label="stable point")
    axes.set(xlim=limits, ylim=limits, xlabel=f"deployed {name}", ylabel=f"retrained {name}", title="Cobweb diagram")


def _coordinates(axes: Any, portrait: "Portrait") -> None:
    for index, name in enumerate(portrait.model):
        label = " " + pretty(name) if len(portrait.model) <= 9 else None  # a leading _ would hide a label
        (line,) = axes.plot(portrait.iterates[:, index], marker=_marker(portrait), markersize=3, label=label)
        if portrait.target:
            axes.axhline(portrait.target[index], color=line.get_color(), linewidth=0.8, linestyle=":")
    axes.set(xlabel="round", title="Coordinates" + " (dotted: a stable point)" * bool(portrait.target))
    axes.locator_params(axis="x", integer=True)


def _distances(axes: Any, portrait: "Portrait") -> None:
    distances = portrait.distances
    axes.plot(distances, color=_ORBIT, marker=_marker(portrait), markersize=4, linewidth=1.1, label="retraining")
    if portrait.bound is not None:
        axes.plot(portrait.bound, color=_BOUND, linestyle="--", label=f"proved bound, rate {portrait.rate:.4g}")
    largest = distances.max(initial=0.0)
    is_gradual = len(distances) > 2 and distances[:3].min() > 1e-12 * largest
    if is_gradual and largest > 30 * distances.min():
        axes.set_yscale("log", nonpositive="mask")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        axes.set_ylim(bottom=max(distances[distances > 0].min(), 1e-9 * distances[0]) / 3)
    else:
        axes.set_ylim(-0.03 * (largest or 1), 1.1 * (largest or 1))
    title = "Distance to the stable point" if len(portrait.stable) == 1 else "Distance to the nearest stable point"
    axes.set(xlabel="round", title=title if portrait.target else "Length of each step (no stable point found)")
    axes.locator_params(axis="x", integer=True)


def _marker(portrait: "Portrait") -> str:
    return "o" if len(portrait.iterates) <= 60 else ""
