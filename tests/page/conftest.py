import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

import proofcheck


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def visiting(browser):
    """Opens pages. The test fails if one logs anything, throws, or asks for anything but itself."""
    problems, contexts = [], []

    def open_page(file, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def visit(browser):
    with visiting(browser) as open_page:
        yield open_page


@pytest.fixture(scope="module")
def shared_page(browser, theorem_file):
    """For tests that set every control that they depend on."""
    with visiting(browser) as open_page:
        yield open_page(theorem_file)


@pytest.fixture(scope="session")
def theorem_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("page") / "theorem.html"
    assert proofcheck.report(output=file, lean=False, timeout=60).exit_code == 0
    return file


@pytest.fixture
def drawn():
    """The orbit in a cobweb diagram, read from the dots' pixels against the grid lines, as a reader would."""
    script = """(svg) => {
        const [low, high] = [...svg.querySelectorAll(".grid.y")];
        const [y0, y1, v0, v1] = [low.y1.baseVal.value, high.y1.baseVal.value, +low.dataset.value, +high.dataset.value];
        const dots = [svg.querySelector(".start"), ...svg.querySelectorAll(".iterate")];
        return dots.map((dot) => v0 + (dot.getAttribute("cy") - y0) / (y1 - y0) * (v1 - v0));
    }"""
    return lambda figure: figure.locator("[data-chart=orbit] > svg").evaluate(script)
