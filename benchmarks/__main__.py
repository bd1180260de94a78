"""`python -m benchmarks [AREA ...]` prints a Markdown table for each area."""

import compileall
import sys
from importlib import import_module
from pathlib import Path

import proofcheck
from benchmarks.timing import HEADER

AREAS = ("verify", "derive", "simulate", "search", "lean", "tighten", "report")

compileall.compile_dir(Path(proofcheck.__file__).parent, quiet=1)  # as an installed package is
for area in sys.argv[1:] or AREAS:
    print(f"\n## {area}\n\n{HEADER}")
    for row in import_module(f"benchmarks.{area}").rows():
        print(row, flush=True)
