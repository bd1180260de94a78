import pytest

from proofcheck.lean_bridge.library import check_library
from proofcheck.lean_bridge.toolchain import find_toolchain, how_to_get_lean


@pytest.fixture(scope="session")
def toolchain():
    return find_toolchain() or pytest.skip(how_to_get_lean())


@pytest.fixture(scope="session")
def library(toolchain):
    check = check_library()
    assert check.passed, check.message
    return check
