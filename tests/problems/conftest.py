import pytest

from proofcheck.language.files import Source
from proofcheck.language.problem import load_problem
from proofcheck.problems import constants
from proofcheck.problems.model import build_model
from proofcheck.problems.pipeline import derive_now

PATIENCE = 100  # seconds: no answer here should depend on how busy the machine is


@pytest.fixture(scope="session")
def derived():
    """Derive a bundled problem, or the text of a file, in this process."""

    def run(file, **settings):
        source = Source("problem.toml", file) if "\n" in file else file
        found = derive_now(build_model(load_problem(source, settings), PATIENCE))
        assert not found.cautions
        return found

    return run


@pytest.fixture
def without_the_theorem(monkeypatch):
    """Leave the constants unknown, so that no answer can lean on them."""
    monkeypatch.setattr(constants, "PARTS", {})
