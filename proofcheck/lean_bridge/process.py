"""Running Lean's programs so that they, and the processes that they start, never outlast an interrupt."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# These would swap in another toolchain or other compiled files.
_OVERRIDES = ("LEAN_", "LAKE_", "ELAN_TOOLCHAIN")


def run(
    command: Sequence[str | Path],
    folder: Path,
    on_line: Callable[[str], None] | None = None,
    variables: Mapping[str, str] | None = None,
) -> tuple[int, str]:
    """The exit code, and standard output and standard error together."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_OVERRIDES)}
    lines = []
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**environment, **(variables or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                lines.append(line)
                if on_line:
                    on_line(line)
            return process.wait(), "".join(lines)
        except BaseException:
            _kill_tree(process.pid)
            raise


def _kill_tree(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        with suppress(ProcessLookupError):
            os.killpg(leader, signal.SIGKILL)
