"""`python -m proofcheck.lean_bridge.install`: put Lean into a checkout's `.lean` folder, unless it is found already."""

import shutil
import subprocess
import sys

from proofcheck.lean_bridge.sources import required_version
from proofcheck.lean_bridge.toolchain import find_toolchain, how_to_get_lean, local_prefix


def main() -> int:
    if not find_toolchain():
        _install()
    if toolchain := find_toolchain():
        print(f"Lean {toolchain.version} is ready: {toolchain.lake}")
        return 0
    print(f"proofcheck: {how_to_get_lean()}", file=sys.stderr)
    return 2


def _install() -> None:
    prefix = local_prefix()
    manager = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not prefix or not manager:
        return
    shutil.rmtree(prefix, ignore_errors=True)  # another version, or an install that was killed
    command = [manager, "create", "--yes", "--prefix", str(prefix), "--override-channels", "--channel", "conda-forge"]
    installed = False
    try:
        installed = subprocess.run([*command, f"lean4={required_version()}"]).returncode == 0
    finally:
        if not installed:
            shutil.rmtree(prefix, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main())
