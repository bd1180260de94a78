"""The built wheel works away from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from proofcheck.lean_bridge.toolchain import find_toolchain

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, built from the source archive, in a folder of its own. Its dependencies are this environment's."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True)
    install = ["install", "--quiet", "--no-deps", "--no-index", "--target", folder / "site", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder


def run(installed, *arguments, path=""):
    environment = os.environ | {"PYTHONPATH": str(installed / "site"), "PATH": path}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=installed, env=environment, capture_output=True, encoding="utf-8")


def test_it_is_the_wheel_that_runs_and_it_ships_its_types(installed):
    package = Path(run(installed, "-c", "import proofcheck; print(proofcheck.__path__[0])").stdout.strip())
    assert package == installed / "site" / "proofcheck" and (package / "py.typed").is_file()
    assert list((installed / "site").glob("*/proofcheck*"))  # the script


@pytest.mark.parametrize(
    "command",
    [
        "examples solutions/ex2_slip",
        "verify theorem --export-lean Theorem.lean",
        "derive c --set epsilon=1/2 --set start=0 --plot c.png",
        "simulate c --set epsilon=1/2 --set start=0",
        "search --bound epsilon*beta/gamma",
        "report ex2_slip -o page.html",
    ],
)
def test_commands_work_without_lean(installed, command):
    done = run(installed, "-m", "proofcheck", *command.split())
    assert done.returncode == ("report" in command) and done.stdout, done.stderr


def test_requiring_lean_without_it_says_how_to_get_it(installed):
    done = run(installed, "-m", "proofcheck", "verify", "--lean")
    assert done.returncode == 2 and "elan" in done.stderr


@pytest.mark.skipif(not find_toolchain(), reason="needs Lean")
def test_verify_passes_with_lean(installed):
    path = os.pathsep.join([str(find_toolchain().lake.parent), os.environ["PATH"]])
    done = run(installed, "-m", "proofcheck", "verify", "--lean", "--format", "json", "--timeout", "30", path=path)
    steps = {step["name"]: step["checked_by"] for step in json.loads(done.stdout)["steps"]}
    assert (done.returncode, steps["banach"], steps["contraction"]) == (0, ["lean"], ["sympy", "z3", "lean"])
