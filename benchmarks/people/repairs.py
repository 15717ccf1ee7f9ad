"""How often TextRepairer gives back the original, what it does to clean text, and its cost."""

import re
import time
import tracemalloc

import numpy as np

from benchmarks.common.data import corpus, evasion, same_words
from benchmarks.common.field_protocol import (
    OPTIONS,
    everyday,
    hatecheck,
    noisyhate,
    with_new_spellings,
)
from benchmarks.common.harness import in_new_process, percent, run_tables
from benchmarks.common.site_protocol import plain_sites
from benchmarks.people.evasion import spell_checked
from skadvtext import TextRepairer

AD_WORD_ROWS = 3000
_HTML = re.compile(r"(?i)<(?:html|body|table|font|p|br|a)[ >]")
_NUMBER_PATH_OR_LINK = re.compile(r"\b\d+\b|(?:\w+://|www\.)[^\s<>]+|(?<!\w)~?(?:/[\w.-]+){2,}")


def quality(arguments):
    rows = noisyhate(arguments)
    # The costs were fitted on even rows of Ad-Word.
    words = evasion(arguments.data, "ad_word")[0 if arguments.validation else 1 :: 2]
    words = words.sample(AD_WORD_ROWS, random_state=0)
    pairs = {
        "NoisyHate": (rows.clean, rows.perturbed),
        "Ad-Word": (words.clean, words.perturbed),
    }
    if not arguments.validation:
        rows = with_new_spellings(arguments)
        pairs["NoisyHate, new spellings"] = rows.clean, rows.perturbed
        rows = hatecheck(arguments.data, "en")
        pairs["HateCheck"] = rows.original, rows.text
    fitted = TextRepairer().fit(everyday(arguments)[0])
    for name, (originals, disguised) in pairs.items():
        repaired = {
            "Not fitted": TextRepairer().transform(disguised),
            "Fitted on tweets": fitted.transform(disguised),
            "anyascii + symspellpy": map(spell_checked, disguised),
            "Doing nothing": disguised,
        }
        yield {"Texts": f"Restored: {name}", "Count": len(originals)} | {
            method: percent(np.mean(list(map(same_words, originals, texts))))
            for method, texts in repaired.items()
        }
    news = corpus(arguments.data, "ag_news", "train" if arguments.validation else "test")
    for name, texts in {"tweets": everyday(arguments)[1], "AG News": news.text[:3000]}.items():
        yield {
            "Texts": f"Clean and changed: {name}",
            "Count": len(texts),
            "Not fitted": percent(np.mean(TextRepairer().transform(texts) != np.array(texts))),
            "Fitted on tweets": percent(np.mean(fitted.transform(texts) != np.array(texts))),
            "anyascii + symspellpy": percent(
                np.mean([spell_checked(text).split() != text.split() for text in texts])
            ),
            "Doing nothing": 0.0,
        }


def mails_changed(arguments):
    """A number is digits with no letter beside them, so dates count as numbers."""
    mail = plain_sites(arguments.data, arguments.validation)[0]
    texts = [one for one in mail.test.text[mail.test.label == 0] if not _HTML.search(one)]

    def is_spoilt(text, repairs):
        kept = [found.span() for found in _NUMBER_PATH_OR_LINK.finditer(text)] if repairs else ()
        return any(one.start < end and start < one.end for one in repairs for start, end in kept)

    repairers = {
        "Fitted on the traffic": TextRepairer().fit(mail.traffic),
        "Not fitted": TextRepairer(),
    }
    yield {"Honest plain-text mails": len(texts)} | {
        name: percent(np.mean(list(map(is_spoilt, texts, one.find_repairs(texts)))))
        for name, one in repairers.items()
    }


def seconds_and_memory(method, texts, traced=False):
    repairer = TextRepairer().fit([])
    repair = repairer.transform if method == "TextRepairer" else lambda X: [*map(spell_checked, X)]
    repair(["L0ad the t\u0430bles, gazetteers included."])  # a rare word loads WordNet
    if traced:
        tracemalloc.start()
    start = time.process_time()
    for at in range(0, len(texts), 500):
        repair(texts[at : at + 500])
    return time.process_time() - start, tracemalloc.get_traced_memory()[1]


def cost(arguments):
    tweets = everyday(arguments)[1]
    more = corpus(arguments.data, "offensive", "train").text[:30_000].tolist()
    joined = " ".join(more)

    def ratio(measure, one, other, at=0):
        numbers = [in_new_process(seconds_and_memory, *job, bool(at))[at] for job in (one, other)]
        return {"Measure": measure, "Ratio": round(numbers[0] / numbers[1], 2)}

    own, usual = "TextRepairer", "anyascii + symspellpy"
    yield ratio(f"Time on tweets, against {usual}", (own, tweets), (usual, tweets))
    long, short = (own, [joined[:500_000]]), (own, [joined[:50_000]])
    yield ratio("Time for one text, 500,000 characters against 50,000", long, short)
    many, few = (own, more), (own, more[:3000])
    yield ratio("Memory beyond the word lists, 30,000 tweets against 3,000", many, few, at=1)


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, repairs=quality, repairs_mail=mails_changed, repairs_cost=cost)
