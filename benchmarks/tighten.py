"""`tighten` beside PEPit with Clarabel, on the same problems: time and error, through the API and as a process.

Needs the `benchmark` extra. `python -m benchmarks.tighten` prints every problem; `rows()` gives the summary.
"""

import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from pathlib import Path
from statistics import geometric_mean

import proofcheck
from benchmarks.tighten_problems import HELD_OUT, PROBLEMS, with_pepit
from benchmarks.timing import HEADER, Row, compare, process

STEPS = (1, 2, 5, 10, 20)
_RUNS = count()


@dataclass(frozen=True)
class Measurement:
    problem: str
    steps: int
    api: Row
    whole: Row
    error: float  # relative, of the end that is further from the closed form
    pepit_error: float

    def __str__(self) -> str:
        name = self.problem + " (held out)" * (self.problem in HELD_OUT)
        times = (f"{row.seconds:.3f} s | {row.against_seconds:.3f} s" for row in (self.api, self.whole))
        return f"| {name} | {self.steps} | {' | '.join(times)} | {self.error:.1g} | {self.pepit_error:.1g} |"


def measure(name: str, steps: int) -> Measurement:
    text, truth = PROBLEMS[name].file(steps), PROBLEMS[name].truth(steps)
    ours: list[Fraction] = []
    theirs: list[float] = []

    def through_api() -> None:
        renamed = re.sub(r"\b(best|[xyf]\d*)\b", rf"\1_{next(_RUNS)}", text)  # so that no run profits from a cache
        found = proofcheck.tighten(proofcheck.Source(name, renamed), "c")
        if not (found.lower and found.upper):
            raise RuntimeError(f"{name}, {steps} steps: {found.status}")
        ours.extend(Fraction(str(end.exact)) for end in (found.lower, found.upper))

    def pepit() -> None:
        with warnings.catch_warnings(action="ignore"):
            value = with_pepit(name, steps)
        theirs.append(float("inf") if value is None else value)

    def pepit_process() -> None:
        command = [sys.executable, "-m", "benchmarks.tighten_problems", name, str(steps)]
        subprocess.run(command, capture_output=True, check=True, cwd=Path(__file__).parent.parent)

    api = compare(name, through_api, "PEPit", pepit, repeats=5 if steps <= 5 else 2)
    with tempfile.TemporaryDirectory() as folder:
        Path(file := os.path.join(folder, "proof.toml")).write_text(text, "utf-8")
        whole = compare(name, process("tighten", file, "c"), "PEPit", pepit_process, repeats=2)
    error = max(abs(end - truth) for end in ours) / truth
    return Measurement(name, steps, api, whole, float(error), abs(theirs[-1] / float(truth) - 1))


def summary(measured: list[Measurement]) -> Iterator[Row]:
    def mean(name: str, rows: list[Row], target: float) -> Row:
        times = geometric_mean(row.seconds for row in rows), geometric_mean(row.against_seconds for row in rows)
        return Row(f"tighten, {name}, geometric mean of {len(rows)}", times[0], "PEPit", times[1], target)

    yield mean("API", [one.api for one in measured], 0.5)
    yield mean("API, held-out problems", [one.api for one in measured if one.problem in HELD_OUT], 0.5)
    yield mean("process", [one.whole for one in measured], 1.0)
    worst = max((one.whole for one in measured), key=lambda row: row.ratio)
    yield Row("tighten, process, worst problem", worst.seconds, "PEPit", worst.against_seconds, 1.25)


def measurements() -> Iterator[Measurement]:
    return (measure(name, steps) for name in PROBLEMS for steps in STEPS)


def rows() -> Iterator[Row]:
    return summary(list(measurements()))


if __name__ == "__main__":
    print("| Problem | Steps | API | PEPit | Process | PEPit | Error | PEPit's error |\n" + "|---" * 8 + "|")
    done = []
    for measurement in measurements():
        print(measurement, flush=True)
        done.append(measurement)
    print("", HEADER, *summary(done), sep="\n")
