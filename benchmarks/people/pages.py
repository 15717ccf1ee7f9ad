"""Is HTML read as Chromium shows it? It needs playwright, and `chromium` on the path."""

import re

import pandas as pd

from benchmarks.common.browser import chromium_reader, share_lost, tricky_pages, words_of
from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import run_tables
from skadvtext import TextRepairer

TRICKY_PAGES = 1000


def html_mails(data, split):
    texts = pd.read_json(data / "sites" / f"mail_en_{split}.jsonl.gz", lines=True).text
    return [text for text in texts if re.search(r"(?i)<(?:html|body|table|font|p)[ >]", text)]


def against_chromium(arguments):
    mails = html_mails(arguments.data, "traffic" if arguments.validation else "test")
    pages = tricky_pages(TRICKY_PAGES, seed=1 if arguments.validation else 2)
    repair = TextRepairer(guess=False).transform
    readers = {
        "TextRepairer": repair,
        "Tags cut out": lambda texts: [re.sub("<[^>]*>", "", text) for text in texts],
    }
    with chromium_reader() as read:
        shown = list(map(read, mails))
        # Words that a page runs together are parted again, whoever reads it.
        expected = list(map(words_of, repair(list(map(read, pages)))))
    yield {"Pages": "HTML mails that lose over 5% of their words", "Count": len(mails)} | {
        name: sum(share > 0.05 for share in map(share_lost, shown, reader(mails)))
        for name, reader in readers.items()
    }
    yield {"Pages": "Made-up pages that are read otherwise", "Count": len(pages)} | {
        name: sum(own != words_of(one) for own, one in zip(expected, reader(pages), strict=True))
        for name, reader in readers.items()
    }


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, pages=against_chromium)
