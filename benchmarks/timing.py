"""Timing for the benchmarks. Every figure is a ratio of two times taken in turn in one run."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

Job = Callable[[], object]


def process(*arguments: str) -> Job:
    """A whole `proofcheck` process."""

    def run() -> None:
        done = subprocess.run([sys.executable, "-m", "proofcheck", *arguments], capture_output=True)
        if done.returncode not in (0, 1):
            raise RuntimeError(f"proofcheck {' '.join(arguments)}: exit {done.returncode}\n{done.stderr.decode()}")

    return run


def baseline() -> None:
    """The least that any program on these two libraries costs."""
    subprocess.run([sys.executable, "-c", "import sympy, z3"], check=True)


@dataclass(frozen=True)
class Row:
    name: str
    seconds: float
    against: str
    against_seconds: float
    target: float | None

    @property
    def ratio(self) -> float:
        return self.seconds / self.against_seconds

    def __str__(self) -> str:
        target = "" if self.target is None else f"≤ {self.target:g}" + (", missed" if self.ratio > self.target else "")
        return f"| {self.name} | {self.seconds:.3f} s | {self.against} | {self.ratio:.2f} | {target} |"


HEADER = "| What | Time | Against | Ratio | Target |\n|---|---|---|---|---|"


def compare(
    name: str, job: Job, against: str = "import", other: Job = baseline, target: float | None = None, repeats: int = 3
) -> Row:
    """The best time of each job, run in turn. A module's `rows()` yields these."""
    times = [(seconds(job), seconds(other)) for _ in range(repeats)]
    return Row(name, min(mine for mine, _ in times), against, min(theirs for _, theirs in times), target)


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
