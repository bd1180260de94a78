"""`verify`, `examples` and `--help`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import proofcheck
from benchmarks.timing import Row, compare, process


def chain(steps: int) -> str:
    """So many rounds of a contraction, with no `using`, so that each step has to find its own premises."""
    rounds = range(1, steps + 1)
    lines = [f"vectors = {['s', 'x0', *(f'x{k}' for k in rounds)]}", "[scalars]", 'r = "> 0"', "[assume]"]
    lines += [f'round{k} = "norm(x{k} - s) <= r*norm(x{k - 1} - s)"' for k in rounds]
    lines += [f'[[step]]\nname = "after{k}"\nclaim = "norm(x{k} - s) <= r^{k}*norm(x0 - s)"' for k in rounds]
    return "\n".join(lines)


def rows() -> Iterator[Row]:
    yield compare("`--help`", process("--help"), target=0.5)
    yield compare("`examples`", process("examples"))
    yield compare("`verify theorem`", process("verify", "theorem"), target=3)
    yield compare("`verify --no-lean`", process("verify", "--no-lean"), target=15)
    yield compare("`proofcheck.verify('theorem')`", lambda: proofcheck.verify("theorem"))
    with TemporaryDirectory() as folder:
        short, long = Path(folder, "short.toml"), Path(folder, "long.toml")
        short.write_text(chain(20))
        long.write_text(chain(200))
        yield compare(
            "`verify`, 200 steps", process("verify", str(long)), "20 steps", process("verify", str(short)), 12
        )
        yield compare(
            "`proofcheck.verify`, 200 steps",
            lambda: proofcheck.verify(long),
            "20 steps",
            lambda: proofcheck.verify(short),
            12,
        )
