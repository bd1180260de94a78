"""Users' text stays text in every format, and the LaTeX compiles."""

import json
import shutil
import subprocess

import pytest
from proof_files import proof_text

import proofcheck
from proofcheck.render.output import save

HOSTILE = "\\input{secret} $x$ % <script>&</script> [a](b) *b* \x1b[31m \u202e é 漢 #1_^~"


@pytest.fixture(scope="module")
def result():
    body = proof_text(
        "norm(u_1 + θ')^2 <= (1 + a_b_c)*norm(u_1)^2 + (1 + 1/a_b_c)*norm(θ')^2",
        "Piecewise((sqrt(a_b_c), a_b_c > 1), (mean(名), True)) < 0",
        vectors="u_1 θ'",
        random="名",
        scalars={"a_b_c": "> 0", "名": "real"},
    )
    quoted = json.dumps(HOSTILE)
    text = f"title = {quoted}\nnote = {quoted}\n" + body.replace('"s1"', quoted)
    return proofcheck.verify(proofcheck.Source("file", text))


def test_the_terminal_gets_no_control_characters(result):
    text = result.render("text")
    assert "\\x1b[31m \\u202e" in text and text.replace("\n", "").isprintable()


def test_markdown_has_no_markup_from_the_user(result):
    assert r"\\input{secret} \$x\$ % &lt;script&gt;&amp;&lt;/script&gt; \[a\](b) \*b\*" in result.render("markdown")


def test_json_keeps_the_text_and_both_spellings(result):
    first, second = json.loads(result.render("json"))["steps"]
    assert first["name"] == HOSTILE
    assert second["counterexample"]["θ'"] == second["counterexample"]["theta'"]
    assert set(second["counterexample"]["samples"][0]) == {"名"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(result, tmp_path):
    for page in (result, proofcheck.verify("theorem"), proofcheck.examples()):
        source = page.render("latex")
        assert "\\input" not in source
        (tmp_path / "page.tex").write_text(source, encoding="utf-8")
        done = subprocess.run(["pdflatex", "-halt-on-error", "page.tex"], cwd=tmp_path, input=b"", capture_output=True)
        assert done.returncode == 0, done.stdout[-1000:]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    save(tmp_path / "out", "old")
    monkeypatch.setattr("pathlib.Path.replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path / "out", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}
    with pytest.raises(proofcheck.InputError, match="cannot write"):
        save(tmp_path / "missing" / "out", "new")
