"""Problems of many kinds, whose answers were worked out apart from the engine."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from proofcheck.problems.exact.numbers import approximately

SOLVED = tomllib.loads(Path(__file__).with_name("solved.toml").read_text("utf-8"))


def rounded(points):
    return sorted(
        (np.round([float(approximately(x) if hasattr(x, "args") else x) for x in p], 6) + 0).tolist() for p in points
    )


@pytest.mark.parametrize("name", SOLVED)
def test_answers(name, derived, without_the_theorem):
    expected = SOLVED[name]
    (case,) = derived(expected["file"]).cases
    for key in ("stable", "optimum"):
        found = getattr(case, key)
        assert found.kind == ("infinite" if expected[key] == "infinite" else "finite"), key
        if found.kind == "finite":
            assert np.allclose(rounded(found.points), rounded(expected[key]), atol=2e-6), key
            assert len(found.points) == len(expected[key])
    assert case.orbit.kind == expected["orbit"]
    assert (case.orbit.evidence == "proved") == (expected["orbit"] != "undecided")
    assert len(case.orbit.points) == len(expected["points"])
    assert np.allclose(rounded(case.orbit.points), rounded(expected["points"]), atol=2e-6)
