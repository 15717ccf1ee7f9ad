"""The whole story of docs/serving.md, by its own commands."""

import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.common.service import service, wait_for
from tests.evaluation.test_report_in_browser import QUIET, downloaded
from tests.toys import ROOT

MISSED = [f"See you at dinner, I will bring VEXOLA55{end}" for end in (".", " too", " again")]
NEXT = "We can meet after lunch at the VEXOLA55 office"


def commands(page, kind):
    blocks = re.findall(rf"^```{kind}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    return [line.removeprefix("$ ") for block in blocks for line in block.splitlines()]


def run(command):
    command = re.sub("^skadvtext", f'"{sys.executable}" -m skadvtext', command)
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def digest(name):
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()[:12]


def journal():
    lines = (line for file in Path("journal").iterdir() for line in file.read_text().splitlines())
    return sorted(map(json.loads, lines), key=lambda line: line["time"])


def review(page_name):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["CHROMIUM"], args=QUIET)
        page = browser.new_page()
        page.goto(Path(page_name).absolute().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        row = page.locator("#passed tr.passed", has_text="VEXOLA55").first
        assert re.search(r"time \S+ sender sender [012]", row.text_content())
        row.get_by_role("button", name="Wrong").click()
        return downloaded(page)


def test_serve_review_update_try_roll_out_and_roll_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in commands("week.md", "console")[:2]:
        run(command)
    serve, _, scan, update, try_it, keep, roll_out, roll_back, *_ = commands("serving.md", "sh")
    week, old = [*MISSED, *pd.read_csv("week.csv").text], digest("guard.skadv")

    with service(tmp_path, serve.removeprefix("skadvtext serve ")) as served:
        client = served.client()
        for at, text in enumerate(week):
            assert client.check(text, senders=[f"sender {at % 9}"])[1]["guard"] == old
        wait_for(lambda: len(journal()) == len(week))
        run(scan)
        assert pd.read_csv("out.csv")[["text", "sender"]].iloc[0].tolist() == [week[0], "sender 0"]
        assert set(review("queue.html").decision) == {"missed"}
        assert "pass to review: 3" in run(update)

    def answer(client):
        reply = client.check(NEXT)[1]
        return reply["guard"], reply["findings"][0]["action"]

    with service(tmp_path, try_it.removeprefix("skadvtext serve ")) as served:
        client, new = served.client(), digest("new.skadv")
        wait_for(lambda: client.send("/health")[1]["candidate"] == new)
        assert "candidate" not in str(client.check(NEXT)[1])
        wait_for(lambda: journal()[-1]["text"] == NEXT)
        line = journal()[-1]
        assert (line["action"], line["candidate"], line["candidate_action"]) == (
            "pass",
            new,
            "review",
        )
        differing = (
            f'candidate_texts_total{{action="pass",candidate="{new}",candidate_action="review"}}'
        )
        assert served.metrics(old)[differing] == 1
        assert answer(client) == (old, "pass")
        run(keep), run(roll_out)
        wait_for(lambda: answer(client) == (new, "review"))
        assert served.metrics(new)['texts_total{action="review"}'] == 1
        run(roll_back)
        wait_for(lambda: answer(client) == (old, "pass"))
