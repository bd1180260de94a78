"""The theorem's page, driven in Chromium."""

import pytest

from proofcheck import simulate
from proofcheck.language.files import BUNDLED

TRAFFIC, UNSEEN = (BUNDLED / "page" / "problems" / f"{name}.toml" for name in ("traffic", "unseen"))
DOWNSTREAM = dict.fromkeys(("combined", "contraction", "uniqueness", "geometric_bound"), "conditional")


def move(figure, **values):
    for name, value in values.items():
        figure.locator(f"input[name={name}]").fill(str(value))


def statuses(page):
    script = "steps => steps.map(step => [step.dataset.name, step.querySelector('small').textContent])"
    return dict(page.locator(".step").evaluate_all(script))


@pytest.mark.parametrize(
    ("figure_id", "problem", "settings"),
    [
        ("hero", TRAFFIC, [{"epsilon": 0.3, "gamma": 1.5, "beta": 3}, {"epsilon": 0.55, "gamma": 1, "beta": 2}]),
        ("figure-a", "a", [{"epsilon": 0.01, "beta": 2}]),
        ("figure-b", "b", [{"C": c, "epsilon": e, "gamma": 1} for c, e in ((10, 0.5), (1, 0.5), (3, 0.25), (1.5, 1))]),
        ("figure-c", "c", [{"epsilon": epsilon} for epsilon in (0.5, 1, 1.1)]),
        ("figure-coin", "coin", [{"epsilon": 0.2, "mu": 0.05}]),
        ("figure-unseen", UNSEEN, [{"k": 0.25}]),
        ("figure-bandwagon", "bandwagon", [{}]),
        ("figure-threshold", "threshold", [{}]),
        ("figure-memory", "memory", [{"m": 0.3}, {"m": 0.8}]),
    ],
)
def test_the_drawn_iterates_are_those_of_simulate(shared_page, drawn, figure_id, problem, settings):
    figure = shared_page.locator(f"#{figure_id}")
    for values in settings:
        for start in (0.3, 0.5):
            move(figure, **values, theta0=start)
            expected = simulate(problem, set=values | {"start": start}, rounds=20).iterates.ravel()
            assert drawn(figure) == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_the_samples_are_those_of_simulate(shared_page, drawn):
    figure = shared_page.locator("#figure-samples")
    figure.locator("input").fill("2")
    run = simulate(TRAFFIC, set={"epsilon": 0.25, "gamma": 1, "beta": 2, "start": 1.2}, rounds=20, samples=1000)
    assert drawn(figure) == pytest.approx(run.iterates.ravel(), abs=1e-4)


def test_passing_the_threshold_leads_to_the_line_that_broke(visit, theorem_file):
    page = visit(theorem_file)
    hero, link = page.locator("#hero"), page.get_by_text("See which line of the proof broke")
    assert "applies: εβ/γ = 0.8" in hero.locator(".verdict").inner_text()
    assert (hero.locator("svg[role=img] .bound").count(), link.is_visible()) == (1, False)
    move(hero, gamma=1.15, beta=3.3)
    hero.get_by_text("exactly at it").click()
    assert "provably cycles" in hero.locator(".verdict").inner_text()
    hero.get_by_text("above it").click()
    assert "provably diverges" in hero.locator(".verdict").inner_text()
    assert hero.locator("svg[role=img] .bound").count() == 0
    link.click()
    assert statuses(page)["uniqueness"] == "refuted"


def test_a_tie_stops_the_orbit(shared_page, drawn):
    figure = shared_page.locator("#figure-a")
    move(figure, theta0=0)
    assert drawn(figure) == pytest.approx([0], abs=1e-4)
    assert "several models tie" in figure.locator(".verdict").inner_text()


def test_each_hypothesis_can_be_switched_off(shared_page):
    page = shared_page
    checked = statuses(page)
    assert checked == dict.fromkeys(checked, "proved") | {"existence": "skipped"}
    fallen, panels = {}, {}
    for switch in page.get_by_role("switch").all():
        switch.click()
        name, panel = switch.get_attribute("data-name"), page.locator(".panel:visible")
        fallen[name] = {step: status for step, status in statuses(page).items() if status != checked[step]}
        panels[name] = panel.inner_text()
        assert "refuted" in fallen[name].values(), name
        assert "claim fails" in panels[name]
        switch.click()
        assert statuses(page) == checked
    lost = {"existence": "unsupported"}
    assert fallen["l, l′ strongly convex"] == {"strong_convexity": "refuted"} | DOWNSTREAM | lost
    assert fallen["smooth_in_z"] == {"pointwise_shift": "refuted", "shift": "conditional"} | DOWNSTREAM | lost
    assert fallen["small_shift"] == {"uniqueness": "refuted"} | lost
    for name, letter in (("l, l′ strongly convex", "a"), ("smooth_in_z", "b"), ("small_shift", "c")):
        assert f"counterexample ({letter})" in panels[name]


def test_a_step_shows_its_derivation_engines_and_lean_statement(shared_page):
    page = shared_page
    page.locator(".step[data-name=shift]").click()
    panel = page.locator(".panel:visible")
    assert "Checked by SymPy and Z3." in panel.inner_text()
    assert "Suppose instead" in panel.inner_text()
    panel.get_by_text("The statement in Lean (not checked in this run)").click()
    assert "theorem " in panel.locator("pre").inner_text()


@pytest.mark.parametrize(
    ("epsilon", "eta", "said"),
    [
        (0.1, 0.2, ["step contracts: the bound is 0.84", "printed theorem gives 0.931"]),
        (0.45, 0.5, ["step contracts: the bound is 0.95", "printed theorem is silent"]),
        (0.2, 1, ["step need not contract: the bound is 1.4", "retraining contracts: the bound is 0.4"]),
        (0.5, 0.1, ["step need not contract", "retraining need not contract"]),
    ],
)
def test_the_map_tells_the_regimes_apart(shared_page, epsilon, eta, said):
    figure = shared_page.locator("#map")
    move(figure, epsilon=epsilon, eta=eta)
    assert [words for words in said if words in figure.locator(".verdict").inner_text()] == said


def test_the_risk_curve_has_both_points(visit, theorem_file):
    figure = visit(theorem_file).locator("#figure-coin")
    stable, optimum = (
        figure.locator(f"[data-chart=risk] > svg .{kind}").bounding_box() for kind in ("stable", "optimum")
    )
    assert stable["x"] < optimum["x"]
    assert stable["y"] < optimum["y"]
    assert "stable point is 0.154. Least risk: at 0.333." in figure.locator(".verdict").inner_text()


def test_it_works_by_keyboard_and_by_pointer(visit, theorem_file, drawn):
    page = visit(theorem_file)
    page.keyboard.press("Tab")
    for _ in range(10):
        page.keyboard.press("ArrowRight")
    assert "silent" in page.locator("#hero .verdict").inner_text()
    page.get_by_role("switch").first.press("Space")
    assert "refuted" in statuses(page).values()
    page.locator("#hero [data-chart=orbit] > svg").click(position={"x": 100, "y": 100})
    assert drawn(page.locator("#hero"))[0] < -1


def test_it_fits_a_phone_in_the_dark(visit, theorem_file):
    page = visit(theorem_file, viewport={"width": 340, "height": 700}, color_scheme="dark")
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 29)"


def test_print_shows_every_step_and_derivation(visit, theorem_file):
    page = visit(theorem_file, color_scheme="dark")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".panel:visible").count() == page.locator(".vertex").count()
    assert page.locator("#b details .document").first.is_visible()
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(29, 33, 38)"


def test_the_sections_come_in_order_in_under_a_megabyte(shared_page, theorem_file):
    ids = shared_page.locator("main > [id]").evaluate_all("parts => parts.map(part => part.id)")
    assert ids == ["hero", "story", "theorem", "proof", "counterexamples", "regimes", "limits"]
    assert theorem_file.stat().st_size < 1_000_000
