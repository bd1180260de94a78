import json

import pytest

from proofcheck import Source


@pytest.fixture
def source():
    """Builds a problem file. Keywords that are not keys of the format become data entries, in order."""

    def build(loss, start="0", model="theta", **entries):
        keys = ("domain", "memory", "gradient_step", "title")
        top = {"loss": loss, "model": model, "start": start} | {key: entries.pop(key, None) for key in keys}
        lines = [f"{key} = {json.dumps(value)}" for key, value in top.items() if value is not None]
        lines += [f"parameters.{key} = {json.dumps(value)}" for key, value in entries.pop("parameters", {}).items()]
        return Source("case", "\n".join(lines + [f"data.{key} = {json.dumps(text)}" for key, text in entries.items()]))

    return build
