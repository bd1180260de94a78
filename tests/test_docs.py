"""The examples in the manual run, and print what the manual shows.

A `toml` block that opens with `# NAME.toml` is saved under that name. In `sh` and `console` blocks each `proofcheck`
command is run, and in a `console` block the lines after it have to appear in its output, in order.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from proofcheck.cli import main
from proofcheck.lean_bridge.toolchain import find_toolchain

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "NOTES.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run(command, capfd):
    words = shlex.split(command, comments=True)
    arguments, target = (words[1:-2], words[-1]) if ">" in words else (words[1:], None)
    if "--lean" in arguments and not find_toolchain():
        pytest.skip("needs Lean")
    code = main(arguments)
    output, errors = capfd.readouterr()
    assert code in (0, 1), (command, errors)
    if target:
        Path(target).write_text(output, encoding="utf-8")
    return code, output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    blocks, names = BLOCK.findall(page.read_text(encoding="utf-8")), {}
    for language, text in blocks:
        if language == "toml" and (name := re.match(r"# (\S+\.toml)", text)):
            Path(name[1]).write_text(text, encoding="utf-8")
    for language, text in blocks:
        if language == "sh":
            for line in re.findall(r"^proofcheck .*", text, re.MULTILINE):
                run(line, capfd)
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                printed = iter(line.strip() for line in run(command, capfd)[1].splitlines())
                for line in (line.strip() for line in shown.splitlines() if line.strip() not in ("", "...")):
                    assert line in printed, (command, line)
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example).failed == 0


def test_each_command_in_the_notes_gives_the_exit_code_beside_it(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    notes = (ROOT / "NOTES.md").read_text(encoding="utf-8")
    commands = dict(re.findall(r"`(proofcheck [^`]+)`(?: \(exit (\d)\))? \|", notes))
    assert len(commands) > 15
    assert {command: run(command, capfd)[0] for command in commands} == {c: int(n or 0) for c, n in commands.items()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
