"""One question to `search`, as a whole process."""

from collections.abc import Iterator

from benchmarks.timing import HEADER, Row, compare, process

QUESTIONS = {
    "a bound that holds": ("--bound", "epsilon*beta/gamma"),
    "a bound that is violated": ("--bound", "epsilon"),
    "a gradient bound that holds": ("--method", "gradient"),
    "a gradient bound that is violated": ("--method", "gradient", "--bound", "1"),
    "without smoothness": ("--drop", "smoothness"),
    "without a convex domain": ("--drop", "convex-domain"),
    "a gradient step without a convex domain": ("--method", "gradient", "--drop", "convex-domain"),
}


def rows() -> Iterator[Row]:
    for name, options in QUESTIONS.items():
        yield compare(f"search: {name}", process("search", *options), target=4)
    yield compare("search: the whole picture", process("search"))


if __name__ == "__main__":
    print(HEADER, *rows(), sep="\n")
