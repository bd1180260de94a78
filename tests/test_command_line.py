"""The product as a process: exit codes, streams, and stopping."""

import json
import os
import signal
import subprocess
import sys

import pytest
from proof_files import proof_text

import proofcheck

COMMAND = [sys.executable, "-m", "proofcheck"]
HARD = "norm(u+v) + norm(v+w) + norm(u+w) <= norm(u) + norm(v) + norm(w) + norm(u+v+w)"


def run(*arguments, **environment):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, encoding="utf-8", env=os.environ | environment)


@pytest.fixture
def file(tmp_path):
    def write(*claims):
        path = tmp_path / "a proof.toml"
        path.write_text(proof_text(*claims, vectors="u v w", scalars={"k": "> 0"}), encoding="utf-8")
        return str(path)

    return write


@pytest.mark.parametrize(
    ("claim", "options", "code", "status"),
    [
        ("k > 0", [], 0, "proved"),
        ("k > 1", [], 1, "refuted"),
        ("k > 1", ["--set", "k=2"], 0, "proved"),
        (HARD, ["--timeout", "0.2"], 3, "undecided"),
    ],
)
def test_the_exit_code_follows_the_status(file, claim, options, code, status):
    done = run("verify", file(claim), "--format", "json", *options)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (code, status)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify", "theorm"], "Did you mean `theorem`?"),
        (["verify", "theorem", "--set", "gamma"], "NAME=VALUE"),
        (["verify", "theorem", "--timeout", "nan"], "seconds"),
        (["examples", "nothing"], "no bundled file"),
    ],
)
def test_bad_input_exits_2_with_a_message(arguments, message):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_plain_verify_lists_every_check_and_says_what_lean_would_add():
    done = run("verify", "--no-lean", "--format", "json", "--timeout", "30")
    answer = json.loads(done.stdout)
    statuses = {step["name"]: step["status"] for step in answer["steps"]}
    assert (done.returncode, answer["status"], statuses.pop("banach")) == (0, "proved", "skipped")
    assert set(statuses.values()) == {"proved"} and {"contraction", "a", "b", "c", "numeric_logistic_box"} <= {
        *statuses
    }
    assert "existence of the stable point was not checked" in answer["summary"]


def test_an_example_prints_as_a_file_to_start_from():
    assert run("examples", "theorem", PYTHONIOENCODING="ascii").stdout == proofcheck.examples("theorem").text


def test_output_does_not_depend_on_the_hash_seed(file):
    path = file("norm(u + v) <= norm(u) + norm(v)", "dot(u, v) >= -k")
    assert run("verify", path, PYTHONHASHSEED="1").stdout == run("verify", path, PYTHONHASHSEED="2").stdout != ""


def test_help_loads_no_heavy_library():
    imports = run("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "argparse" in imports and not any(name in imports for name in ("sympy", "z3", "numpy"))


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("how", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_stopping_leaves_no_process_behind(file, how, code):
    arguments = [*COMMAND, "verify", file(HARD), "--timeout", "3000"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "checking step 1 of 1" in process.stderr.readline()
        process.send_signal(getattr(signal, how))
        _, errors = process.communicate(timeout=60)  # the worker holds standard error open for as long as it lives
    assert process.returncode == code and "Traceback" not in errors
