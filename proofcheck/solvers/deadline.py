"""Time limits that searches keep to by themselves."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Deadline:
    moment: float

    @staticmethod
    def after(seconds: float) -> "Deadline":
        return Deadline(time.monotonic() + seconds)

    def within(self, seconds: float) -> "Deadline":
        """This deadline, or that many seconds from now if sooner."""
        return Deadline(min(self.moment, time.monotonic() + seconds))

    @property
    def seconds(self) -> float:
        return max(0.0, self.moment - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.seconds == 0
