"""Families of problems on the line, among which Z3 looks for a violation.

A family says only what the problem is and which two models to compare. Its updates and its constants are derived.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from proofcheck.regimes.question import Question

KNOB = "K"  # a size of at least 1 that the hypotheses leave free


@dataclass(frozen=True)
class Family:
    idea: str
    loss: str
    data: str
    models: tuple[str, str] = ("0", "1")
    domain: str = ""
    requires: str = ""  # of the parameters, for the hypotheses to be as intended

    @property
    def has_knob(self) -> bool:
        return KNOB in self.loss + self.data + self.domain

    def text(self, question: Question, parameters: Mapping[str, str], note: str = "", start: str = "") -> str:
        """The problem file, with a value or a condition for each parameter."""
        entries = {
            "title": self.idea,
            "note": note,
            "loss": self.loss,
            "model": "theta",
            "domain": self.domain,
            "start": start,
            "gradient_step": "eta" if question.method == "gradient" else "",
        }
        tables = {"": entries, "\n[parameters]\n": parameters, "\n[data]\n": {"y": self.data}}
        return "".join(
            header + "".join(f'{key} = "{value}"\n' for key, value in table.items() if value)
            for header, table in tables.items()
        )


_FLAT, _STEEP = "gamma/2*theta^2 - beta*y*theta", "beta/2*theta^2 - beta*y*theta"
_LINEAR = "-beta*y*theta"
_GAP = "theta <= -K or theta >= K"
_ASTRIDE = ("K", "K + 2")

_FLATTEST = Family("The flattest quadratic, with data that follow the model", _FLAT, "epsilon*theta")
_STEEPEST = Family("The steepest quadratic, with data that oppose the model", _STEEP, "-epsilon*theta")
_JUMP = Family("Data that jump when the model passes 0", _FLAT, "Piecewise((K, theta > 0), (0, True))")
_KINK = Family("A loss with a kink", "gamma/2*(theta - y)^2 + K*abs(theta)", "0", ("-1", "1"))
_STEP = Family(
    "A gradient that jumps when the data pass 0",
    "gamma/2*theta^2 - theta*Piecewise((K, y > 0), (0, True))",
    "epsilon*theta",
    requires="epsilon > 0",
)
_STILL = Family("Data that stand still, on a domain with a gap", _FLAT, "1", ("1", "2"), "theta <= -1 or theta >= 1")

_FAMILIES: dict[tuple[str, str | None], tuple[Family, ...]] = {
    ("minimize", None): (_FLATTEST,),
    ("minimize", "strong-convexity"): (
        Family(
            "A linear loss, least at one end or the other", _LINEAR, "epsilon*theta", ("-1", "1"), "-K <= theta <= K"
        ),
        Family("A linear loss on data that stand still", _LINEAR, "1", ("-1", "1"), "-1 <= theta <= 1"),
    ),
    ("minimize", "smoothness"): (_STEP, _KINK),
    ("minimize", "sensitivity"): (_JUMP,),
    ("minimize", "convex-domain"): (
        Family("A minimiser that leaps a gap in the domain", _FLAT, "epsilon*(theta - K - 1)", _ASTRIDE, _GAP),
        _STILL,
    ),
    ("gradient", None): (_FLATTEST, _STEEPEST),
    ("gradient", "strong-convexity"): (
        Family("A linear loss, with data that follow the model", _LINEAR, "epsilon*theta"),
        Family(
            "A loss that is flat on one side", "beta/2*max(0, theta)^2 - beta*y*theta", "-epsilon*theta", ("1", "2")
        ),
        Family("A concave loss, with data that follow the model", f"-{_STEEP}", "epsilon*theta"),
    ),
    ("gradient", "smoothness"): (_KINK,),
    ("gradient", "sensitivity"): (_JUMP,),
    ("gradient", "convex-domain"): (
        *(
            Family(
                "A step whose projection leaps a gap in the domain",
                loss,
                f"{slope}*(theta - K - 1) + (K + 1)*(eta*{curvature} - 1)/(eta*beta)",
                _ASTRIDE,
                _GAP,
            )
            for loss, curvature, slope in ((_FLAT, "gamma", "epsilon"), (_STEEP, "beta", "-epsilon"))
        ),
        _STILL,
    ),
}


def families(question: Question) -> tuple[Family, ...]:
    """The simplest first."""
    return _FAMILIES[question.method, question.drop]
