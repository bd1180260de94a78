"""Finding Lean, installing it and caching its builds, with small scripts standing in for the real programs."""

import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from proofcheck.language.errors import InputError
from proofcheck.lean_bridge import install, sources
from proofcheck.lean_bridge.library import check_library
from proofcheck.lean_bridge.toolchain import find_toolchain, how_to_get_lean

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are scripts with a #! line")

REPORT = {
    "modules": ["Proofcheck.Headline"],
    "headline": ["Proofcheck.banach_fixed_point", "Proofcheck.theorem_3_5"],
    "declarations": 7,
    "axioms": ["propext"],
}
LAKE = """#!{python}
import pathlib, subprocess, sys, time
if sys.argv[1] == "--version":
    sys.exit(print("Lake version 5.0.0 (Lean version {version})"))
with open({log!r}, "a") as log:
    log.write("build\\n")
{during}
for source in pathlib.Path().rglob("*.lean"):
    compiled = ".lake/build/lib/lean" / source.with_suffix(".olean")
    compiled.parent.mkdir(parents=True, exist_ok=True)
    compiled.touch()
print("info: Proofcheck.lean:1:0: audit passed: " + {report!r})
"""


class Machine:
    """An empty PATH, cache and checkout."""

    def __init__(self, root):
        self.root, self.log, self.sources = root, root / "log", root / "sources"
        self.log.touch()
        (self.sources / "Proofcheck").mkdir(parents=True)
        for name in ("lakefile.toml", "lean-toolchain", "Proofcheck.lean", "Proofcheck/Headline.lean"):
            (self.sources / name).touch()

    def program(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o755)
        return file

    def lake(self, path="bin/lake", version="4.33.0", during="", **report):
        details = {"log": str(self.log), "during": during, "report": json.dumps(REPORT | report)}
        return self.program(path, LAKE.format(python=sys.executable, version=version, **details))

    def check(self):
        return check_library(sources=self.sources)

    @property
    def builds(self):
        return self.log.read_text().count("build")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PROOFCHECK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sources, "CHECKOUT", tmp_path)
    return Machine(tmp_path)


def test_without_lean_says_how_to_get_it(machine):
    assert find_toolchain() is None
    with pytest.raises(InputError, match=r"Lean 4\.33 is not installed\. Install elan"):
        machine.check()


def test_path_comes_before_the_checkout(machine):
    local = machine.lake(".lean/bin/lake")
    assert find_toolchain().lake == local
    on_path = machine.lake()
    assert find_toolchain().lake == on_path


@pytest.mark.parametrize("version", ["4.20.0", "4.330.0"])
def test_another_version_is_passed_over(machine, version):
    machine.lake(version=version)
    assert find_toolchain() is None
    assert f"belongs to Lean {version}" in how_to_get_lean()
    local = machine.lake(".lean/bin/lake")
    assert find_toolchain().lake == local


def test_broken_lake_is_named(machine):
    machine.program("bin/lake", "not a program")
    assert "does not run" in how_to_get_lean()


def test_install_does_nothing_when_lean_is_found(machine):
    machine.lake()
    machine.program("bin/conda", f"#!{sys.executable}\nopen({str(machine.log)!r}, 'a').write('build')")
    assert (install.main(), machine.builds) == (0, 0)


def test_install_without_a_package_manager_exits_2(machine, capsys):
    assert install.main() == 2
    assert "lean4=4.33" in capsys.readouterr().err


@pytest.mark.parametrize(("exit_code", "expected"), [(0, 0), (1, 2)])
def test_install_keeps_only_a_finished_environment(machine, exit_code, expected):
    package = machine.lake("package/bin/lake").parent.parent
    script = f"""#!{sys.executable}
import shutil, sys
assert sys.argv[-1] == "lean4=4.33"
shutil.copytree({str(package)!r}, sys.argv[sys.argv.index("--prefix") + 1])
sys.exit({exit_code})
"""
    machine.program("bin/mamba", script)
    assert install.main() == expected
    assert (machine.root / ".lean").exists() == (expected == 0)


def test_result_is_reused_only_for_the_same_sources_and_toolchain(machine):
    machine.lake()
    assert [machine.check().cached for _ in range(2)] == [False, True]
    (machine.sources / "Proofcheck/Headline.lean").write_text(" ")
    assert not machine.check().cached
    machine.lake(version="4.33.10")
    assert (machine.check().lean_version, machine.builds) == ("4.33.10", 3)


@pytest.mark.parametrize("damage", [lambda f: (f / "audit.json").write_text("{"), lambda f: shutil.rmtree(f / ".lake")])
def test_damaged_build_is_made_again(machine, damage):
    machine.lake()
    damage(machine.check().folder)
    assert (machine.check().passed, machine.builds) == (True, 2)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ({"modules": []}, "Proofcheck.Headline is not imported"),
        ({"headline": ["Proofcheck.banach_fixed_point"]}, "theorem_3_5 is missing"),
        ({"axioms": ["sorryAx"]}, "the axiom sorryAx"),
        ({"during": "sys.exit(0)"}, "stopped without an audit"),
        ({"during": "import atexit, os; atexit.register(lambda: (sys.stdout.flush(), os._exit(1)))"}, "rejected"),
    ],
)
def test_failure_is_reported_and_not_cached(machine, fault, complaint):
    machine.lake(**fault)
    checks = [machine.check() for _ in range(2)]
    assert [(check.passed, complaint in check.message) for check in checks] == [(False, True)] * 2
    assert machine.builds == 2


def test_unwritable_cache_names_the_mend(machine):
    machine.lake()
    (machine.root / "cache").touch()
    with pytest.raises(InputError, match="Set PROOFCHECK_CACHE"):
        machine.check()


def test_runs_at_once_share_one_build(machine):
    machine.lake(during="time.sleep(0.3)")
    with ThreadPoolExecutor(3) as pool:
        checks = list(pool.map(lambda _: machine.check(), range(3)))
    assert ([check.passed for check in checks], machine.builds) == ([True] * 3, 1)


def test_interrupt_leaves_no_process_and_no_build(machine):
    held = str(machine.root / "held")
    child = (
        f"import filelock, time; lock = filelock.FileLock({held!r}); lock.acquire(); print('[1/2] Built', flush=True)"
    )
    machine.lake(during=f"subprocess.run([sys.executable, '-c', {child + '; time.sleep(600)'!r}])")

    def interrupt_once_started(message):
        if "1 of 2" in message:
            os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            check_library(interrupt_once_started, machine.sources)
    finally:
        signal.signal(signal.SIGINT, previous)
    with FileLock(held, timeout=30):  # free only when Lake's own child has died
        assert [path for path in (machine.root / "cache/lean").iterdir() if path.is_dir()] == []
