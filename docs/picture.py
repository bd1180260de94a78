"""Regenerate docs/page.png, the README's picture of the page: `python docs/picture.py`. It needs chromium on PATH."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import ViewportSize, sync_playwright

import proofcheck

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    file = Path(folder, "page.html")
    proofcheck.report(output=file, lean=False)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport=ViewportSize(width=1120, height=900), device_scale_factor=1.5)
    page.goto(file.as_uri())
    page.set_viewport_size(ViewportSize(width=1120, height=page.evaluate("story.offsetTop")))
    page.screenshot(path=Path(__file__).with_name("page.png"))
