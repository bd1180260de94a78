"""Where builds are kept between runs."""

import os
from hashlib import sha256
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("PROOFCHECK_CACHE"):
        return Path(chosen).absolute() / "lean"
    from platformdirs import user_cache_path

    return user_cache_path("proofcheck") / "lean"


def fingerprint(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:24]
