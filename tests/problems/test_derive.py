"""`derive` as users meet it."""

import json
import shutil
import subprocess

import pytest

import proofcheck
from proofcheck import InputError, Source
from proofcheck.problems import answers
from proofcheck.problems.model import build_model
from proofcheck.problems.pipeline import derive_now
from proofcheck.solvers import worker

LINEAR = (
    'loss = "(y - theta)^2"\nmodel = "theta"\nstart = "0"\n[parameters]\ne = "0 < e < 1"\n[data]\ny = "1 + e*theta"\n'
)


def run(text, **options):
    return proofcheck.derive(Source("problem.toml", text), **options)


def test_json():
    result = proofcheck.derive("c", set={"epsilon": "1/2", "start": 0}, accuracy="0.001")
    (case,) = json.loads(result.render("json"))["cases"]
    two = [[{"exact": "2", "float": 2.0}]]
    assert (case["when"], case["theorem"], case["update"]) == ("True", "applies", "theta/2 + 1")
    assert case["stable"] == {"kind": "finite", "points": two, "attraction": ["attracting"]}
    assert (case["orbit"]["kind"], case["orbit"]["evidence"], case["orbit"]["points"]) == ("converges", "proved", two)
    assert case["rounds"]["count"]["exact"] == "11"
    assert result.cases[0].stable.points == ((2,),)


def test_a_number_without_a_closed_form_has_only_a_float():
    (case,) = run('loss = "(y - theta)^2"\nmodel = "theta"\nstart = "0"\n[data]\ny = "exp(-theta)"').as_json()["cases"]
    assert case["stable"]["points"] == [[{"exact": None, "float": pytest.approx(0.5671432904097838)}]]


def test_chaos_is_undecided():
    (case,) = run('loss = "(y - w)^2"\nmodel = "w"\nstart = "1/3"\n[data]\ny = "4*w*(1 - w)"').cases
    assert (case.orbit.kind, case.orbit.points) == ("undecided", ())


def test_a_risk_without_a_closed_form_is_only_observed():
    text = 'loss = "log(1 + exp(w*x)) + w^2"\nmodel = "w"\nstart = "0"\n[data]\nx = "Normal(1 - w^2/4, 1)"'
    (case,) = run(text).cases
    assert (case.optimum.kind, case.orbit.kind, case.orbit.evidence) == ("partial", "converges", "observed")


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ('stable = ["1/(1 - e)"]', "confirmed"),
        ('stable = ["1/(1 + e)"]', "contradicted"),
        ('stable = ["1/(1 - e)", "0"]', "contradicted"),
        ("stable = []", "contradicted"),
        ('optimum = "infinite"', "contradicted"),
        ('update = "1 + e*abs(theta)"', "contradicted"),
        ('iterate = "(1 - e^t)/(1 - e)"', "confirmed"),
        ('iterate = "(1 - e^(t + 1))/(1 - e)"', "contradicted"),
        ('iterate = "(1 - e^t)/(1 - e) + t*(t - 1)*(t - 2)*(t - 3)*(t - 4)"', "undecided"),
        ('orbit = "cycles"', "contradicted"),
        ('theorem = "silent"', "contradicted"),
        ('gamma = "1"', "contradicted"),
        ('sensitivity = "1/2"', "contradicted"),
        ('when = "e == 1/2"\nsensitivity = "1/2"', "confirmed"),
        ('when = "e > 2"\norbit = "tie"', "inapplicable"),
    ],
)
def test_claims(claim, status):
    result = run(f"{LINEAR}[expect]\n{claim}")
    assert [found for _, found in result.claims] == [status]
    assert result.exit_code == {"contradicted": 1, "undecided": 3}.get(status, 0)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('[data]\ny = "Bernoulli(theta)"', "data.y: the probability of a Bernoulli"),
        ('[data]\nx = "Normal(0, 1)"\ny = "Exponential(x)"', "data.y: the mean of an Exponential"),
        ('[data]\ny = "Bernoulli(2/(1 + exp(theta)))"', "between 0 and 1"),
        ('[data]\ny = "log(theta)"', "needs a value"),
        ('[data]\ny = "theta^2/theta"', "data.y: this expression needs a value, and that fails at theta = 0"),
        ('[data]\nx = "Normal(0, 1)"\ny = "sqrt(x)^2"', "needs a value"),
        ('[parameters]\ns = "real"\n[data]\ny = "Normal(0, s)"', "standard deviation"),
        ('domain = "theta < 1/0"\n[data]\ny = "1"', "domain: .*no value"),
        ('domain = "theta^2 < 0"\n[data]\ny = "1"', "domain: no model"),
        ('memory = "m"\n[parameters]\nm = "> 0"\n[data]\ny = "1"', "memory: this weight"),
    ],
)
def test_impossible_problems_are_refused(lines, message):
    with pytest.raises(InputError, match=message):
        run(f'loss = "(y - theta)^2"\nmodel = "theta"\n{lines}')


@pytest.mark.parametrize("loss", ["(1/y - theta)^2", "(y - theta)^2/a", "theta^3/theta"])
def test_a_loss_without_a_value_is_refused(loss):
    with pytest.raises(InputError, match="loss: this expression needs a value"):
        run(f'loss = "{loss}"\nmodel = "theta"\n[parameters]\na = ">= 0"\n[data]\ny = "Bernoulli(1/2)"')


def test_a_domain_keeps_the_holes_of_its_own_formula(derived):
    text = 'loss = "(y - w)^2"\nmodel = "w"\ndomain = "sqrt(w)^2 <= 1"\nstart = "1"\n[data]\ny = "w/2 - 1"'
    assert derived(text).cases[0].stable.only == (0,)


def test_a_bad_accuracy_is_refused():
    with pytest.raises(InputError, match="--accuracy"):
        proofcheck.derive("c", accuracy="0")


def test_a_part_that_is_stopped_leaves_the_others(monkeypatch):
    stream = worker.stream

    def impatient(*arguments, seconds):
        for name, result in stream(*arguments, seconds=seconds):
            yield name, result
            if name == "the optimum":
                raise worker.OutOfTime

    monkeypatch.setattr(worker, "stream", impatient)
    result = run(LINEAR)
    (case,) = result.cases
    assert (case.optimum.kind, case.stable.kind, case.orbit.kind) == ("partial", "finite", "converges")
    assert "Work on the optimum is incomplete: it ran out of time." in result.render()


def test_the_sharper_theorem_settles_a_symbolic_orbit(derived):
    found = derived(
        'loss = "k/2*(p^2 + q^2) - p*x - q*y"\nmodel = ["p", "q"]\nstart = [0, 0]\ndomain = ["p >= 0", "q >= 0"]\n'
        '[parameters]\nk = "> 1"\n[data]\nx = "10 - p + q/2"\ny = "8 - q + p/2"'
    )
    assert [str(case.when) for case in found.cases if case.orbit.kind == "converges"] == ["k > 3/2"]


def test_a_part_that_fails_claims_nothing(monkeypatch):
    monkeypatch.setattr(answers, "optima", lambda *_: 1 / 0)
    found = derive_now(build_model(run(LINEAR).problem))
    assert found.cases[0].optimum.kind == "partial"
    assert "ZeroDivisionError" in found.cautions[0]


def test_the_candidate_takes_no_name_of_the_user():
    result = run('loss = "(t - phi)^2"\nmodel = "phi"\nstart = "0"\n[data]\nt = "1 + phi/2"').as_json()
    assert result["candidate"] == ["phi'"]
    assert result["cases"][0]["orbit"]["closed_form"] == "2 - 2*2^(-t_)"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    plane = (
        'loss = "(x - w1)^2 + (y - w2)^2 + abs(w1 - w2)"\nmodel = ["w1", "w2"]\nstart = [0, 0]\ntitle = "50% & $x_1"\n'
    )
    results = [*map(proofcheck.derive, "abc"), run(plane + '[data]\nx = "Normal(1 - w1/2, 1)"\ny = "w2/2"')]
    head, *bodies = (part for r in results for part in r.render("latex").split(r"\begin{document}"))
    body = "".join(bodies[::2]).replace(r"\end{document}", "")
    (tmp_path / "all.tex").write_text(rf"{head}\begin{{document}}{body}\end{{document}}", "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-800:]
    assert b"Overfull" not in done.stdout
