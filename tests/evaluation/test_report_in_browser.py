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
from skadvtext.evaluation import Report, try_defences
from tests.evaluation.sample_report import CAMPAIGN, QUEUE, queue_guard, sample_queue, sample_report
from tests.toys import DATA, needs_data, spam_filter
from tests.traffic import bold, honest, week, word_list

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
    page, requests, errors = browser.new_context().new_page(), set(), []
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
    page.context.close()
    assert (requests, errors) == ({address}, [])


def downloaded(page):
    with page.expect_download() as download:
        page.keyboard.press("d")
    assert download.value.suggested_filename == "decisions.jsonl"
    download.value.save_as("decisions.jsonl")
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
    expect(page.locator("#tally")).to_have_text("Caught: 5 of 5 done. 6 to download.")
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

    for key in ["k"] * 3 + ["ArrowDown"] * order.index("3") + ["o", "j", "r"]:
        page.keyboard.press(key)
    assert downloaded(page).decision.to_dict() == {3: "cleared", 4: "right", 5: "cleared"}


def test_an_exception_outlives_its_groups_mark_and_shows(visit):
    page = visit(sample_queue())
    page.click(".copies summary")
    row_of(page, 4).get_by_role("button", name="Wrong").click()
    page.click(".copies summary")
    row_of(page, 3).get_by_role("button", name="Right").click()
    assert downloaded(page).decision.to_dict() == {3: "right", 4: "cleared", 5: "right"}
    expect(page.locator(".copies summary")).to_have_text("and 2 near-copies, 1 marked otherwise")


def long_queue():
    texts = honest(150, seed=8)
    authors = {"author": [f"reader{n % 50:02}" for n in range(len(texts))]}
    return Report.from_estimator(queue_guard(), texts, columns=authors)


def sample_rows(page):
    return [int(n) for n in page.locator("#sample td.number:first-child").all_text_contents()]


def test_undo_a_held_key_and_a_double_click(visit):
    page = visit(long_queue())
    first, second, third = sample_rows(page)[:3]
    page.keyboard.press("w")
    page.keyboard.press("u")
    expect(page.locator("#tally")).to_have_text("Sample: 0 of 100 done.")
    for _ in range(12):
        page.keyboard.down("r")
    page.keyboard.up("r")
    row_of(page, third).first.get_by_role("button", name="Wrong").dblclick()
    assert downloaded(page).decision.to_dict() == {first: "right", third: "missed"}
    assert second not in downloaded(page).index


def test_keys_act_on_a_row_in_view_and_the_place_is_kept(visit):
    page = visit(long_queue())
    order = sample_rows(page)
    page.keyboard.press("r")
    page.evaluate("scrollTo(0, 2500)")
    page.keyboard.press("w")
    page.reload()
    expect(page.locator("tr.current")).to_be_in_viewport()
    page.keyboard.press("w")
    found = downloaded(page)
    far, following = sorted(map(order.index, found.index[found.decision == "missed"]))
    assert (found.decision[order[0]], far > 20, following) == ("right", True, far + 1)
    # Marks beyond skipped rows may have been looked for.
    assert found.index[found["sample"]].tolist() == [order[0]]
    expect(page.locator("#skipped")).to_be_visible()


def test_search_and_filter(visit):
    page = visit(long_queue())
    page.keyboard.press("/")
    page.keyboard.type("Reader07")
    shown = page.locator("#passed td.number:first-child:visible")
    assert sorted(map(int, shown.all_text_contents())) == [8, 58, 108]
    expect(page.locator("#download")).to_be_disabled()  # typing marks nothing
    page.locator("#passed").get_by_role("button", name="Wrong").first.click()
    page.select_option("#filter", "undecided")
    expect(shown).to_have_count(2)


def test_a_moderator_sees_and_changes_what_a_mark_teaches(visit):
    page = visit(sample_queue())
    page.click("#passed > summary")
    expect(names := row_of(page, 8).get_by_label("it teaches")).to_have_value("vexola55")
    row_of(page, 8).get_by_role("button", name="Wrong").click()
    names.fill("vexola, Best Evening")
    page.keyboard.press("Enter")
    page.reload()
    expect(names).to_have_value("vexola, Best Evening")
    assert downloaded(page).names.to_dict() == {8: ["vexola", "Best Evening"]}


def test_a_text_of_400_lines_folds(visit):
    page = visit(Report.from_estimator(queue_guard(), ["ok\n" * 400]))
    assert row_of(page, 1).first.bounding_box()["height"] < 400


def test_the_defences_keep_their_headings_on_a_phone_and_pages_follow_a_dark_theme(visit):
    found = try_defences(word_list, QUEUE, ["ham", *["spam"] * 7], queue_guard(), None, None, {})
    Path("report.html").write_text(found.page("Defences"))
    page = visit(width=400)
    page.emulate_media(color_scheme="dark")
    page.screenshot(path=Path(os.environ.get("SCREENSHOTS", ".")) / "defences.png", full_page=True)
    headings = page.eval_on_selector_all(
        "td", "all => all.map(e => getComputedStyle(e, '::before').content)"
    )
    assert "False alarms, of 1 honest texts" in headings[1]
    assert "none" not in headings
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    for part in ("body", ".skadvtext-report", "td"):
        expect(page.locator(part).first).to_have_css("background-color", "rgb(13, 17, 23)")


def test_two_rounds_of_review_in_two_tabs_ask_nothing_twice_and_lose_nothing(visit):
    missed = [f"{text} VEXOLA55" for text in honest(20, seed=9)]
    Path("words.txt").write_text("jackpot\n")
    pd.DataFrame({"text": week() + missed}).to_csv("week.csv", index=False)
    fit = "fit week.csv -m words.txt --fpr 0.02 -o g.skadv"
    scan = "scan week.csv -d g.skadv -m words.txt -o out.csv --report report.html --sample 30"

    def review(page, n):
        for _ in range(n):
            row = page.locator("tr.current")
            is_bad, is_flagged = (
                "VEXOLA" in row.inner_text(),
                "flagged" in row.get_attribute("class"),
            )
            page.keyboard.press("r" if is_bad == is_flagged else "w")

    skadvtext(fit)
    skadvtext(scan)
    page = visit()
    first = sample_rows(page)
    other = page.context.new_page()
    other.goto(page.url)
    review(page, 10)
    expect(other.locator("#tally")).to_contain_text("Sample: 10 of 30 done.")
    row_of(other, first[10]).first.locator("td").first.click()
    review(other, 10)
    page.reload()
    row_of(page, first[20]).first.locator("td").first.click()
    review(page, 10)
    other.close()
    found = downloaded(page)
    assert (list(found.index), found["sample"].all()) == (sorted(first), True)
    assert found.stop.tolist() == found.text.isin(missed).tolist()

    assert "From 30 sampled texts" in skadvtext(f"{fit} --reviewed decisions.jsonl")
    skadvtext(f"{scan} --reviewed decisions.jsonl")
    page.evaluate("localStorage.clear()")  # as on another machine
    page = visit()
    second = sample_rows(page)
    assert (len(second), set(first) & set(second)) == (30, set())
    review(page, 30)
    page.click("#decided > summary")
    page.locator("#decided button[aria-pressed=false]").first.click(modifiers=["Shift"])
    both = downloaded(page)
    assert list(both.index) == sorted(first + second)
    assert (both.stop[first] != found.stop[first]).sum() == 1
    assert "From 60 sampled texts" in skadvtext(f"{fit} --reviewed decisions.jsonl")


def test_a_pair_comes_back_as_a_pair(visit):
    def judge(pairs):
        return ["spam" if "prize" in second else "ham" for _, second in pairs]

    guard = TamperDetector(judge, protect="spam").fit([("Hello", text) for text in honest(50)])
    page = visit(Report.from_estimator(guard, [("Hello", "a pr1ze")]))
    page.keyboard.press("w")
    found = downloaded(page).loc[1]
    assert found[["decision", "first", "second"]].tolist() == ["cleared", "Hello", "a pr1ze"]


def test_a_hundred_thousand_rows(visit):
    rng, report = random.Random(0), Report(queue_guard(), max_rows=10_000, sample_size=0)
    passed, blocked, caught = queue_guard().examine(QUEUE[:3])
    for number in range(1, 100_001):
        kind = rng.choices([passed, blocked, caught], [70, 18, 12])[0]
        text = f"{kind.text} {rng.randbytes(40).hex(' ', 4)}"
        finding = replace(kind, text=text, repaired_text=text, score=kind.score + rng.random())
        report.add(number, finding, {"id": f"c{number}", "author": "a reader"})
    page = visit(report)
    notice = " ".join(page.locator(".notice:visible").last.inner_text().split())
    assert "lists 10,000 of the 100,000 texts" in notice
    assert sum(int(n.replace(",", "")) for n in re.findall(r"([\d,]+) of those", notice)) == 90_000
    for key in "rwr":
        page.keyboard.press(key)
    page.locator("tr.flagged").last.get_by_text("Wrong").click()
    assert downloaded(page).decision.value_counts().to_dict() == {"right": 2, "cleared": 2}


@needs_data
def test_a_week_of_gambling_comments_with_no_python(visit):
    train, rows = (
        pd.read_csv(DATA / f"wild/gambling_id_{part}.tsv.gz", sep="\t", quoting=3, na_filter=False)
        for part in ("train", "traffic")
    )
    joblib.dump(clone(spam_filter()[0]).fit(train.text, train.label), "filter.joblib")
    texts = ["makasih bang, tadi malam coba vexolani55", *rows.text]
    pd.DataFrame({"id": range(len(texts)), "comment": texts}).to_csv("week.csv", index=False)
    fit = "fit week.csv -m filter.joblib --protect 1 --language id,en --fpr 0.005 -o g.skadv"
    guarded = "-d g.skadv -m filter.joblib -o out.jsonl"

    def flags():
        return pd.read_json("out.jsonl", lines=True).adversarial.tolist()

    skadvtext(fit)
    assert "Warning" not in skadvtext(f"scan week.csv {guarded} --report report.html --sample 0")
    wrongly = [at for at, flag in enumerate(flags()) if flag and not rows.label[at - 1]]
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


def press(row, name):
    row.get_by_role("button", name=name).first.click()


def test_marks_belong_to_one_filter_and_another_page_only_offers_them(visit):
    def page_of(word):
        def listed(texts):
            return ["spam" if word in text.lower() else "ham" for text in texts]

        guard = TamperDetector(listed, protect="spam", threshold=5.0).fit([*week(), "at six"])
        return visit(Report.from_estimator(guard, QUEUE, sample_size=0))

    press(row_of(page_of("jackpot"), 6), "Wrong")
    page = page_of("six")
    expect(page.locator("#download")).to_be_disabled()
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    expect(page.locator("#foreign")).to_contain_text("marks on 1 of these texts")
    page.click("#adopt")
    expect(page.locator("#foreign")).to_be_hidden()
    assert downloaded(page).stop.to_dict() == {6: False}
    assert downloaded(page_of("jackpot")).decision.to_dict() == {6: "cleared"}


def test_a_name_makes_no_mark_and_a_mark_keeps_the_name(visit):
    page = visit(sample_queue())
    page.click("#passed > summary")
    names = row_of(page, 8).get_by_label("it teaches")
    for typed in ("", "vexola"):
        names.fill(typed)
        expect(page.locator("#download")).to_be_disabled()
    page.reload()
    press(row_of(page, 8), "Wrong")
    found = downloaded(page)
    assert (found.decision.to_dict(), found.names[8]) == ({8: "missed"}, ["vexola"])


NAMED = [f"{text} at VEXOLA55" for text in CAMPAIGN]


@pytest.mark.parametrize("is_named_first", [True, False])
def test_a_groups_name_is_that_of_its_copies(visit, is_named_first):
    page = visit(Report.from_estimator(queue_guard(), NAMED, sample_size=0))
    head = row_of(page, 1)
    steps = [lambda: press(head, "Right"), lambda: head.get_by_label("it teaches").fill("other")]
    for step in steps[:: -1 if is_named_first else 1]:
        step()
    page.locator("h1").click()
    assert downloaded(page).names.to_dict() == {row: ["other"] for row in (1, 2, 3)}


@pytest.mark.parametrize("by_key", [True, False])
def test_a_group_whose_first_row_is_in_the_sample_is_decided_whole(visit, by_key):
    reports = (
        Report.from_estimator(queue_guard(), CAMPAIGN[at:] + CAMPAIGN[:at], sample_size=1)
        for at in range(3)
    )
    page = next(one for one in map(visit, reports) if sample_rows(one) == [1])
    page.click("#flagged > summary")
    row_of(page, 1).first.locator("td").first.click()
    page.keyboard.press("r")
    expect(page.locator(".copies summary")).to_have_text("and 2 near-copies, 2 undecided")
    page.keyboard.press("r") if by_key else press(row_of(page, 1).last, "Right")
    found = downloaded(page)
    assert found.stop.to_dict() == {1: True, 2: True, 3: True}
    assert found["sample"].to_dict() == {1: True, 2: False, 3: False}


def test_search_reads_folded_text_and_names_and_not_the_pages_words(visit):
    texts = [*QUEUE[:3], f"Nice day with {bold('Zorbly')}", "Lunch at V E X O L A 5 5 today"]
    page = visit(Report.from_estimator(queue_guard(), texts, sample_size=0))
    shown = page.locator("td.number:first-child:visible")
    before = shown.all_text_contents()
    for words, rows in (
        ("zorbly", ["4"]),
        (bold("SIX"), ["1"]),
        ("vexola55", ["5"]),
        ("wrong", []),
        ("teaches", []),
        ("", before),
    ):
        page.fill("#search", words)
        expect(shown).to_have_text(rows)
        assert page.locator("#nothing").is_visible() == (not rows)


@pytest.mark.parametrize(
    "before", ["hi" + "\n" * 14, "See you at six. " * 55, "ok\n" * 300], ids=len
)
def test_the_marked_part_is_in_view_and_what_is_folded_has_a_sign(visit, before):
    page = visit(Report.from_estimator(queue_guard(), [f"{before}a huge j4ckp0t"], sample_size=0))
    written = page.locator("#flagged .written").first
    expect(written.locator("mark").last).to_be_in_viewport(ratio=1)
    assert written.evaluate("e => e.scrollHeight <= e.clientHeight && e.clientHeight < 250")
    written.get_by_text("more characters").click()
    shown = re.sub(r"\[[\d,]+ more characters\]|\s", "", written.inner_text())
    assert shown == "".join(f"{before}a huge j4ckp0t".split())


def test_a_download_names_its_sample(visit):
    page = visit(long_queue())
    page.keyboard.press("r")
    page.keyboard.press("r")
    assert downloaded(page).draw.nunique() == 1
