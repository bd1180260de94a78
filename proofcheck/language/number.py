"""A number in a result."""

from dataclasses import dataclass
from fractions import Fraction
from sys import float_info
from typing import Any

from proofcheck.language.notation import plain
from proofcheck.language.tree import Const, Node

_LARGEST = int(float_info.max)


@dataclass(frozen=True)
class Number:
    """`tree` is None where there is no closed form, and `approximation` where the value is symbolic or huge."""

    tree: Node | None
    approximation: float | None

    @staticmethod
    def of(value: Any) -> "Number":
        """From an int, a Fraction, a SymPy expression, or a float that is only an approximation."""
        if isinstance(value, float):
            return Number(None, float(value))
        if isinstance(value, int | Fraction):
            return Number(Const(Fraction(value)), float(value) if -_LARGEST <= value <= _LARGEST else None)
        if value.is_Rational:
            return Number.of(Fraction(value.p, value.q))
        from proofcheck.language.symbolic import from_sympy

        if value.is_Float:
            return Number(None, float(value))
        decimal = complex(value.evalf(20)).real if value.is_number else None
        return Number(from_sympy(value), decimal if decimal is not None and abs(decimal) <= float_info.max else None)

    @property
    def exact(self) -> str | None:
        return None if self.tree is None else plain(self.tree)

    def as_sympy(self) -> Any:
        from proofcheck.language.symbolic import to_sympy

        return self.approximation if self.tree is None else to_sympy(self.tree)

    def as_json(self) -> dict[str, Any]:
        return {"exact": self.exact, "float": self.approximation}
