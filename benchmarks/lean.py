"""What Lean costs: a cold build and audit, a warm `verify`, and the certificates."""

import os
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.timing import HEADER, Row, compare, process, seconds
from proofcheck.language.proof import load_proof
from proofcheck.lean_bridge.certificates import export_proof, run_lean
from proofcheck.lean_bridge.library import check_library
from proofcheck.proofs.verify import verify_proof


def _cold_build() -> None:
    with TemporaryDirectory() as cache, patch.dict(os.environ, PROOFCHECK_CACHE=cache):
        if not (check := check_library()).passed:
            raise RuntimeError(check.message)


def _lean(body: str) -> None:
    """A whole Lean process, with no cached verdict."""
    library = check_library()
    assert library.folder, library.message
    code, output = run_lean(f"import Proofcheck.Certificate\n{body}", library.folder)
    if code:
        raise RuntimeError(output)


def rows() -> Iterator[Row]:
    yield Row("Lean, cold build and audit", seconds(_cold_build), "a minute", 60, 1)
    check_library()
    yield compare("verify, with Lean warm", process("verify"), "--no-lean", process("verify", "--no-lean"), 1.5)
    theorem = verify_proof(load_proof("theorem"))
    yield compare(
        "Lean, the certificates of Theorem 3.5",
        lambda: _lean(export_proof(theorem).body),
        "an empty Lean file",
        lambda: _lean(""),
    )


if __name__ == "__main__":
    print(HEADER, *rows(), sep="\n")
