"""How simulation scales with rounds, samples and dimension."""

from collections.abc import Iterator
from functools import partial

from benchmarks.timing import HEADER, Row, compare, process
from proofcheck import Source, simulate


def _on_line(loss: str, data: str) -> Source:
    return Source("benchmark", f'loss = "{loss}"\nmodel = "theta"\nstart = "1/3"\n[data]\ny = "{data}"')


def _regression(size: int) -> Source:
    names = [f"w{i}" for i in range(size)]
    lines = [f'loss = "(y - {" - ".join(f"w{i}*x{i}" for i in range(size))})^2"', f"model = {names}"]
    lines += [f"start = {[0] * size}", "[data]", *(f'x{i} = "Normal(1, 1)"' for i in range(size))]
    lines.append(f'y = "Normal({" + ".join(f"({i} + w{i}/2)*x{i}" for i in range(size))}, 1)"')
    return Source("benchmark", "\n".join(lines))


def rows() -> Iterator[Row]:
    chaos = partial(simulate, _on_line("(y - theta)^2", "Bernoulli(4*theta*(1 - theta))"))  # no round repeats
    median = partial(simulate, _on_line("abs(y - theta)", "Normal(1 + theta/2, 1)"), rounds=3)
    yield compare("simulate, 5,000 rounds", partial(chaos, rounds=5000), "500", partial(chaos, rounds=500), 12)
    yield compare("simulate, 10⁶ samples", partial(median, samples=10**6), "10⁵", partial(median, samples=10**5), 12)
    yield compare("simulate coin, whole process", process("simulate", "coin", "--set=mu=1/10", "--set=epsilon=1/3"))
    yield compare("simulate, 20 dimensions, 30 rounds", partial(simulate, _regression(20)))


if __name__ == "__main__":
    print(HEADER, *rows(), sep="\n")
