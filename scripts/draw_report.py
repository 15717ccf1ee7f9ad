"""Draw docs/images/report.png from the demo's sentences. Needs playwright and Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from skadvtext.cli._demo import guard_a_spam_filter

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "report.png"

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1180, "height": 730})
    page.set_content(guard_a_spam_filter().to_html())
    page.screenshot(path=PICTURE)
