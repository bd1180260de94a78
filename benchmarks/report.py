"""The cost of writing the page."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import HEADER, Row, compare, process


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        page = process("report", "--no-lean", "-o", str(Path(folder, "page.html")))
        yield compare("report", page, "verify --no-lean", process("verify", "--no-lean"), 2)


if __name__ == "__main__":
    print(HEADER, *rows(), sep="\n")
