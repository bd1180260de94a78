"""Pages on a user's own proof or problem."""

import json

import pytest

from proofcheck import InputError, Source, report, simulate
from proofcheck.cli import main

MARKUP = """</script></title><img src=x onerror="console.log(1)"> {{ 7*7 }} & <!-- '"""
QUOTED = json.dumps(MARKUP)


@pytest.fixture
def page_on(visit, tmp_path):
    def write(file, **options):
        result = report(Source("mine.toml", file) if "=" in file else file, output=tmp_path / "page.html", **options)
        return visit(tmp_path / "page.html"), result

    return write


def test_a_problem_with_values_gets_sliders_around_them(page_on, drawn):
    text = f"""
        title = {QUOTED}
        note = {QUOTED}
        loss = "(y - constructor)^2 + abs(constructor)"
        model = "constructor"
        start = "3"
        parameters.__proto__ = "1/3"
        data.y = "Normal(2 - __proto__*constructor, 1)"
    """
    page, _ = page_on(text)
    figure = page.locator("#figure")
    assert drawn(figure) == pytest.approx(simulate(Source("mine", text), rounds=20).iterates.ravel(), abs=1e-4)
    figure.locator("input[name=__proto__]").fill("0.9")
    moved = simulate(Source("mine", text), set={"__proto__": 0.9}, rounds=20)
    assert drawn(figure) == pytest.approx(moved.iterates.ravel(), abs=1e-4)
    assert page.title() == page.locator("h1").inner_text() == MARKUP
    assert page.locator("img").count() == 0


def test_symbolic_parameters_start_where_the_assumptions_hold(page_on):
    page, result = page_on("coin")
    assert result.outcomes == {"confirmed": 4}
    assert "applies" in page.locator(".verdict").inner_text()
    page.locator("input[name=epsilon]").fill("1")
    assert "break the problem's assumptions" in page.locator(".verdict").inner_text()


def test_a_problem_without_a_formula_shows_a_simulated_run(page_on, drawn):
    text = """
        loss = "log(1 + exp(theta*x)) - y*theta*x + theta^2/10"
        model = "theta"
        start = "0"
        data = { y = "Bernoulli(1/2)", x = "Normal(2*y - 1 - theta/2, 1)" }
    """
    page, _ = page_on(text)
    expected = simulate(Source("mine", text), rounds=20).iterates.ravel()
    assert drawn(page.locator("#figure")) == pytest.approx(expected, abs=1e-4)
    assert "one run of simulate" in page.locator("#figure").inner_text()


def test_two_dimensions_with_memory_and_gradient_steps(page_on):
    text = """
        loss = "(a - p)^2 + (b - q)^2"
        model = ["p", "q"]
        start = ["1", "0"]
        memory = "1/2"
        gradient_step = "1/20"
        data = { a = "3 - q/2", b = "1 + p/2" }
    """
    page, _ = page_on(text)
    last = simulate(Source("mine", text), rounds=20).iterates[-1]
    assert page.locator("[data-chart=orbit] > svg circle").count() == 2 * 21
    heights = page.locator("[data-chart=orbit] > svg").evaluate(
        """(svg) => {
            const [low, high] = [...svg.querySelectorAll(".grid.y")];
            const unit = (high.dataset.value - low.dataset.value) / (high.y1.baseVal.value - low.y1.baseVal.value);
            return [...svg.querySelectorAll("circle")].map(
                (dot) => +low.dataset.value + unit * (dot.getAttribute("cy") - low.y1.baseVal.value));
        }"""
    )
    assert [heights[20], heights[41]] == pytest.approx(last, abs=1e-4)


def test_a_flawed_proof_opens_on_its_flaw(page_on):
    page, result = page_on("ex2_slip")
    assert (result.exit_code, result.outcomes) == (1, {"refuted": 1, "conditional": 2})
    assert "the claim fails" in page.locator(".panel:visible").inner_text()
    assert page.locator(".step.selected").get_attribute("data-name") == "shift"


def test_a_hypothesis_with_a_stand_in_lets_nothing_fall(page_on):
    page, _ = page_on(f"""
        scalars.x = "real"
        assume = {{ {QUOTED} = "x > 2", also = "x > 1", small = "x < 5" }}
        step = [
            {{ name = "positive", claim = "x > 0" }},
            {{ name = {json.dumps(MARKUP + "2")}, claim = "x^2 < 25", note = {QUOTED} }},
        ]
    """)
    counts = {}
    for switch in page.get_by_role("switch").all():
        switch.click()
        counts[switch.get_attribute("data-name")] = page.locator(".step[data-status=refuted]").count()
    assert counts == {MARKUP: 0, "also": 0, "small": 1}
    assert page.locator("img").count() == 0


def test_the_command_says_what_it_wrote(tmp_path, capsys):
    assert main(["report", "c", "--set", "epsilon=1/2", "-o", str(tmp_path / "c.html"), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["bytes"] == (tmp_path / "c.html").stat().st_size


@pytest.mark.parametrize(
    ("file", "output", "settings", "message"),
    [
        ("c", "mine.toml", None, "would replace an input"),
        ("c", "missing/page.html", None, "no such folder"),
        (None, "page.html", {"epsilon": 1}, "sliders instead"),
        ("nothing", "page.html", None, "no such file"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, file, output, settings, message):
    with pytest.raises(InputError, match=message):
        report(file, output=tmp_path / output, set=settings)
    assert not list(tmp_path.iterdir())
