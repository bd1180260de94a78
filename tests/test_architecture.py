"""Imports point one way, and the checkers import no solver."""

import ast
from pathlib import Path

import proofcheck

ROOT = Path(proofcheck.__file__).parent
LAYERS = ["language", "solvers", "proofs", "numerics", "problems", "regimes", "lean_bridge", "render", "commands"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_a_folder_imports_only_from_those_before_it():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(LAYERS)
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / layer).rglob("*.py"):
            own = {name.split(".")[1] for name in imports(path) if name.startswith("proofcheck.")}
            assert own <= {*LAYERS[: rank + 1], "__version__"}, path


def test_the_checkers_import_no_solver_and_no_finder():
    forbidden = ("z3", "highspy", "clarabel", "numpy", "scipy", ".smt", ".finders", ".tighten", ".linear", ".sdp")
    paths = list((ROOT / "proofs" / "trusted").glob("*.py"))
    assert paths and not [name for path in paths for name in imports(path) if any(word in name for word in forbidden)]


def test_the_numerics_never_see_sympy():
    assert not [name for path in (ROOT / "numerics").rglob("*.py") for name in imports(path) if "sympy" in name]
