"""The report in headless Chromium. Run it with ``tox -e browser``."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.evaluation.sample_report import sample_report

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.mark.parametrize("width", [1100, 380])
def test_the_page_renders_alone_and_runs_nothing(tmp_path, width):
    path, requests = tmp_path / "report.html", []
    sample_report().save(path)
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.screenshot(path=Path(os.environ.get("SCREENSHOTS", tmp_path)) / f"report-{width}.png")

        assert requests == [path.as_uri()]
        assert page.title() == page.inner_text("h1") == "<b>Scan</b>"
        assert page.locator("script, img").count() == 0
        assert page.locator("td.text").first.inner_text().startswith("<script>")
        assert page.locator("mark").all_inner_texts() == ["meh", "meh"]
        colour = page.locator("mark").first.evaluate("e => getComputedStyle(e).backgroundColor")
        assert colour == "rgb(255, 223, 93)"
        assert page.evaluate("document.documentElement.scrollWidth") <= width
