"""Fuzz the reader of pages, of mail or of chats with atheris, under a cap on time and memory.

    pip install atheris
    python -m scripts.fuzz pages FOLDER -max_total_time=600

It stops at an input that raises, or that takes the reader 20 times as long as a guard takes for as
much prose, and writes that into FOLDER. In some inputs a stretch is repeated, which brings out
quadratic time.
"""

import random
import sys
import tempfile
import time
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(
    include=["skadvtext.io._mail", "skadvtext.io._chats", "skadvtext.repair._layers.page"]
):
    from skadvtext.io import _chats, parse_mail
    from skadvtext.repair._layers.page import pieces_of

from benchmarks.common.browser import tricky_pages
from skadvtext import TamperDetector
from skadvtext.io._tables.source import open_source
from tests.io.planted import Planter
from tests.repair.odd_pages import SHOW_HI
from tests.toys import ROOT, spam_filter

MOST_TIMES_PROSE, SHORTEST_TIMED, LONGEST = 20, 5000, 40_000
WORDS = {
    "pages": "@media @supports @layer !important :has( :not( :nth-child( :: rgb( hsl( color( lab( "
    "oklch( var( calc( url( none inherit font: all: opacity: background: 1e999 \\ /* <svg> <table> "
    "<style> <!doctype <html <select> <math> bgcolor= &#x; % ~ + [a=",
    "mail": "Content-Type: Content-Disposition: filename*0*= charset= multipart/digest uuencode "
    "message/rfc822 format=flowed =?utf-8?q? ?= utf-7 hz-gb-2312 From: '' %41",
    "chats": 'null true 1e999 [] {} "text": "messages": "list": "author": "attachments": \\ud800',
}
SCRATCH = Path(tempfile.mkdtemp()) / "export"


def read_page(data):
    pieces_of(data.decode(errors="replace"))


def read_mail(data):
    assert "can't be parsed" not in parse_mail(data).problem


def read_chat(data):
    SCRATCH.write_bytes(data.decode(errors="replace").encode())
    with open_source(SCRATCH, "utf-8") as source:
        try:
            table = _chats.read_chat(source)
        except ValueError as error:
            if "export" not in str(error):  # a refusal names the file, and its cause
                raise
        else:
            list(table.rows() if table else ())


def seeds(kind):
    if kind == "pages":
        return [page.encode()[:2000] for page in [*SHOW_HI, *tricky_pages(30, seed=0)]]
    planters = [Planter(random.Random(seed)) for seed in range(20)]
    if kind == "mail":
        return [one.mail(depth=2) for one in planters]
    kinds = ("telegram", "discord", "whatsapp")
    return [getattr(one, name)().encode() for one in planters[:6] for name in kinds]


def seconds_of(function, given):
    start = time.process_time()
    function(given)
    return time.process_time() - start


def main(kind, folder, *options):
    read = {"pages": read_page, "mail": read_mail, "chats": read_chat}[kind]
    target, ham, _ = spam_filter()
    guard, prose = (
        TamperDetector(target, protect="spam").fit(ham),
        (ROOT / "docs/guard.md").read_text(),
    )
    guard.examine([prose[::-1]])
    per_character, worst = seconds_of(guard.examine, [prose]) / len(prose), 0
    warnings.simplefilter("error", RuntimeWarning)

    def check(data):
        nonlocal worst
        rng = random.Random(data)
        start = rng.randrange(len(data) + 1)
        stretch = data[start : start + rng.choice((1, 3, 10, 30, 100))]
        if stretch and rng.random() < 0.05:
            data = data[:start] + stretch * (LONGEST // len(stretch)) + data[start:]
        times = seconds_of(read, data) / max(len(data), SHORTEST_TIMED) / per_character
        if times > worst:  # the collector may have run meanwhile
            again = seconds_of(read, data) / max(len(data), SHORTEST_TIMED) / per_character
            if min(times, again) > worst:
                print(
                    f"The dearest so far costs {(worst := min(times, again)):.1f} times prose.",
                    flush=True,
                )
                (folder / "dearest").write_bytes(data)
        assert worst < MOST_TIMES_PROSE

    (corpus := (folder := Path(folder)) / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(kind)):
        (corpus / f"seed{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in one.encode()) for one in WORDS[kind].split())
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    caps = ["-max_len=4000", "-rss_limit_mb=3000", "-timeout=60", "-max_total_time=600"]
    places = [f"-dict={folder / 'words'}", f"-artifact_prefix={folder}/", str(corpus)]
    atheris.Setup([sys.argv[0], *caps, *places, *options], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
