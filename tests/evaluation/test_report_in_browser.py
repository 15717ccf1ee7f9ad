"""The report in headless Chromium. Set CHROMIUM to its path, and these run with the rest."""

import os
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import joblib
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from sklearn.base import clone

from skadvtext import TamperDetector
from skadvtext.evaluation import Report
from tests.evaluation.sample_report import QUEUE, queue_guard, sample_queue, sample_report
from tests.toys import DATA, needs_data, spam_filter
from tests.traffic import bold, honest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Open report.html, which must then make no request and raise no error."""
    monkeypatch.chdir(tmp_path)
    page, requests, errors = browser.new_page(), set(), []
    page.on("request", lambda request: requests.add(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    address = (tmp_path / "report.html").as_uri()

    def visit(report=None, width=1100):
        if report:
            report.save("report.html")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        return page

    yield visit
    page.close()
    assert (requests, errors) == ({address}, [])


def downloaded(page):
    with page.expect_download() as download:
        page.keyboard.press("d")
    download.value.save_as(download.value.suggested_filename)
    return pd.read_json("decisions.jsonl", lines=True).set_index("row").sort_index()


def row_of(page, number):
    return page.locator(f"xpath=//tr[td[1][@class='number'][.='{number}']]")


def skadvtext(command):
    done = subprocess.run(
        [sys.executable, "-m", "skadvtext", *command.split()], capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done.stderr.decode()


@pytest.mark.parametrize("width", [1100, 380])
def test_the_page_renders_alone_and_runs_nothing(visit, width):
    page = visit(sample_report(), width)
    page.screenshot(path=Path(os.environ.get("SCREENSHOTS", ".")) / f"report-{width}.png")
    assert page.title() == page.inner_text("h1") == "<b>Scan</b>"
    assert page.locator("script, img").count() == 0
    assert page.locator("td.text").first.inner_text().startswith("<script>")
    assert page.locator("mark").all_inner_texts() == ["meh", "meh"]
    colour = page.locator("mark").first.evaluate("e => getComputedStyle(e).backgroundColor")
    assert colour == "rgb(255, 223, 93)"
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [1100, 380])
def test_a_queue_opens_on_the_caught_and_runs_no_text(visit, width):
    page = visit(sample_queue(), width)
    page.screenshot(path=Path(os.environ.get("SCREENSHOTS", ".")) / f"queue-{width}.png")
    assert (page.title(), page.locator("img").count()) == ("Scan report", 0)
    assert [row_of(page, n).is_visible() for n in (1, 2, 3, 4)] == [False, False, True, False]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator("#download")).to_be_disabled()


def test_marks_by_mouse_come_back_and_outlive_the_tab(visit):
    page = visit(sample_queue())
    page.click("#passed > summary")
    for number, mark in ((3, "Right"), (6, "Wrong"), (7, "Right"), (8, "Wrong"), (1, "Wrong")):
        row_of(page, number).get_by_role("button", name=mark).click()
    row_of(page, 1).get_by_role("button", name="Wrong").click()  # which takes it back
    page.reload()
    expect(page.locator("#tally")).to_have_text("Marked: 4 right, 1 cleared, 1 missed")
    found = downloaded(page)
    assert found.decision.to_dict() == dict.fromkeys((3, 4, 5, 7), "right") | {
        6: "cleared",
        8: "missed",
    }
    assert found.text.tolist() == QUEUE[2:]
    assert found["columns"][6]["id"] == "c6"


def test_the_keyboard_alone_and_a_campaign_as_one_decision(visit):
    page = visit(sample_queue())
    order = page.locator("#flagged tbody:visible > tr.flagged > td:first-child").all_inner_texts()
    for key in "j" * order.index("3") + "w":
        page.keyboard.press(key)
    assert downloaded(page).decision.to_dict() == dict.fromkeys((3, 4, 5), "cleared")

    for key in ["k"] * 3 + ["ArrowDown"] * order.index("3") + ["o", "j", "r", "u"]:
        page.keyboard.press(key)
    assert downloaded(page).decision.to_dict() == {3: "cleared", 4: "right"}


def test_a_pair_comes_back_as_a_pair(visit):
    def judge(pairs):
        return ["spam" if "prize" in second else "ham" for _, second in pairs]

    guard = TamperDetector(judge, protect="spam").fit([("Hello", text) for text in honest(50)])
    page = visit(Report.from_estimator(guard, [("Hello", "a pr1ze")]))
    page.keyboard.press("w")
    found = downloaded(page).loc[1]
    assert found[["decision", "first", "second"]].tolist() == ["cleared", "Hello", "a pr1ze"]


def test_a_hundred_thousand_rows(visit):
    rng, report = random.Random(0), Report(queue_guard(), max_rows=10_000)
    passed, blocked, caught = queue_guard().examine(QUEUE[:3])
    for number in range(1, 100_001):
        kind = rng.choices([passed, blocked, caught], [70, 18, 12])[0]
        text = f"{kind.text} {rng.randbytes(40).hex(' ', 4)}"
        finding = replace(kind, text=text, repaired_text=text, score=kind.score + rng.random())
        report.add(number, finding, {"id": f"c{number}", "author": "a reader"})
    page = visit(report)
    notice = " ".join(page.locator(".notice").last.inner_text().split())
    assert "lists 10,000 of the 100,000 texts" in notice
    assert sum(int(n.replace(",", "")) for n in re.findall(r"([\d,]+) of those", notice)) == 90_000
    for key in "rwr":
        page.keyboard.press(key)
    page.locator("tr.flagged").last.get_by_text("Wrong").click()
    assert downloaded(page).decision.value_counts().to_dict() == {"right": 2, "cleared": 2}


@needs_data
def test_a_week_of_gambling_comments_with_no_python(visit):
    train, week = (
        pd.read_csv(DATA / f"wild/gambling_id_{part}.tsv.gz", sep="\t", quoting=3, na_filter=False)
        for part in ("train", "traffic")
    )
    joblib.dump(clone(spam_filter()[0]).fit(train.text, train.label), "filter.joblib")
    texts = ["makasih bang, tadi malam coba vexolani55", *week.text]
    pd.DataFrame({"id": range(len(texts)), "comment": texts}).to_csv("week.csv", index=False)
    fit = "fit week.csv -m filter.joblib --protect 1 --language id,en --fpr 0.005 -o g.skadv"
    guarded = "-d g.skadv -m filter.joblib -o out.jsonl"

    def flags():
        return pd.read_json("out.jsonl", lines=True).adversarial.tolist()

    skadvtext(fit)
    assert "Warning" not in skadvtext(f"scan week.csv {guarded} --report report.html")
    wrongly = [at for at, flag in enumerate(flags()) if flag and not week.label[at - 1]]
    assert wrongly
    page = visit()
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    for at in (0, *wrongly):
        row_of(page, at + 1).get_by_text("Wrong", exact=True).click(modifiers=["Shift"])
    assert downloaded(page).decision.tolist() == ["missed"] + ["cleared"] * len(wrongly)

    names = [bold("VEXOLANI55"), "v e x o l a n i 5 5", "V3x0l4n155", "v\u0435x\u043elani55"]
    names += ["Vexolani55", "vexolani 55", "vexo.lani55"]
    later = [texts[at] for at in wrongly] + [f"lagunya enak banget {name}" for name in names]
    pd.DataFrame({"comment": later}).to_csv("later.csv", index=False)
    skadvtext(f"scan later.csv {guarded}")
    assert flags()[len(wrongly) :].count(0) >= 3

    assert "vexolani55" in skadvtext(f"{fit} --reviewed decisions.jsonl")
    skadvtext(f"scan later.csv {guarded}")
    assert flags() == [0] * len(wrongly) + [1] * len(names)
