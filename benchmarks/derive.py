"""How long `proofcheck derive` takes, as a whole process and through the Python function."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import proofcheck
from benchmarks.timing import HEADER, Row, compare, process


def linear_gaussian(dimension: int, seed: int = 0, domain: str = "") -> str:
    """Estimating a mean that every coordinate of the model shifts."""
    random, names = Random(seed), [f"w{i}" for i in range(1, dimension + 1)]
    lines = [
        'loss = "' + " + ".join(f"(z{i} - {name})^2/2" for i, name in enumerate(names, 1)) + '"',
        f"model = {names}",
        f"start = {['0'] * dimension}",
        f"domain = {[domain.format(name) for name in names if domain]}",
        "[data]",
    ]
    for i in range(1, dimension + 1):
        shift = " + ".join(f"({random.randint(-9, 9)}/{10 * dimension})*{name}" for name in names)
        lines.append(f'z{i} = "Normal({random.randint(-5, 5)} + {shift}, 1)"')
    return "\n".join(lines)


def regression(dimension: int, seed: int = 0) -> str:
    """Least squares with normal features, and an outcome that the model shifts."""
    random, indices = Random(seed), range(1, dimension + 1)
    outcome = " + ".join(f"({random.randint(-5, 5)})*x{i} + ({random.randint(-9, 9)}/100)*w{i}" for i in indices)
    lines = [
        'loss = "(y - (' + " + ".join(f"w{i}*x{i}" for i in indices) + '))^2/2"',
        f"model = {[f'w{i}' for i in indices]}",
        f"start = {['0'] * dimension}",
        "[data]",
        *(f'x{i} = "Normal({random.randint(-2, 2)}, 1)"' for i in indices),
        f'y = "Normal({outcome}, 1)"',
    ]
    return "\n".join(lines)


def rows() -> Iterator[Row]:
    for name in "abc":
        yield compare(f"derive {name}", process("derive", name), target=4)
    problems = {
        "2-dimensional linear-Gaussian": (linear_gaussian(2), None),
        "20-dimensional linear-Gaussian": (linear_gaussian(20), 20),
        "20-dimensional regression": (regression(20), 20),
        "20-dimensional linear-Gaussian on a box": (linear_gaussian(20, domain="-2 <= {} <= 2"), None),
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "problem.toml")
        for name, (text, target) in problems.items():
            file.write_text(text, "utf-8")
            yield compare(f"derive, {name}", process("derive", str(file)), target=target)
    yield compare("derive(b) in Python, at new values", _with_new_values)


def _with_new_values(random: Random = Random(0)) -> None:  # noqa: B008
    """New values each time, so that no cache answers."""
    proofcheck.derive("b", set={"C": random.randint(2, 10**6), "gamma": 1, "epsilon": f"1/{random.randint(2, 99)}"})


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
