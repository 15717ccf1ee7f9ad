"""What TextRepairer reads outside English, and what it does to ordinary posts there.

With `--validation`, half of the ordinary validation posts fit it, the other half measure it, and
made-up disguises stand in for HateCheck.
"""

from functools import cache

import numpy as np
import pandas as pd
import regex
from anyascii import anyascii
from wordfreq import word_frequency

from benchmarks.common.data import corpus, evasion, same_words, wild
from benchmarks.common.field_protocol import OPTIONS, hatecheck
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.made_up import made_up
from skadvtext import TextRepairer

LABELLED = {"id": "gambling_id", "ru": "telegram_ru", "zh": "toxicloak_zh"}
_WORD = regex.compile(r"\p{L}+")


@cache
def ordinary_posts(data, code):
    """Return the posts to fit on, and those to measure on. Dutch and Polish have none."""
    if code in LABELLED:
        parts = [wild(data, f"{LABELLED[code]}_{split}") for split in ("train", "traffic", "test")]
        frames = [pd.concat(parts[:2]).query("label == 0"), parts[2].query("label == 0")]
    elif code in ("de", "es"):
        frames = [corpus(data, f"tweets_{code}", split) for split in ("train", "test")]
    elif code == "en":
        frames = [evasion(data, f"everyday_{split}") for split in ("val", "test")]
    elif code in ("ar", "hi", "ko"):
        frames = [wild(data, f"everyday_{code}_{split}") for split in ("val", "test")]
    else:
        return [], []
    return [frame.text.tolist() for frame in frames]


def methods(arguments, code):
    """Return each way to clean a text, by name, and the ordinary posts to measure on."""
    fit_on, posts = ordinary_posts(arguments.data, code)
    if arguments.validation:
        fit_on, posts = fit_on[::2], fit_on[1::2]
    language = [code, "en"]
    cleaners = {
        "Fitted": TextRepairer(language=language).fit(fit_on).transform,
        "Not fitted": TextRepairer(language=language).transform,
        "guess=False": TextRepairer(language=language, guess=False).transform,
        "anyascii": lambda texts: list(map(anyascii, texts)),
    }
    return cleaners, posts


def share_same(expected, texts):
    return np.mean(list(map(same_words, expected, texts)))


def changed(arguments):
    for code in ("ar", "de", "en", "es", "hi", "id", "ko", "ru", "zh"):
        cleaners, posts = methods(arguments, code)
        yield {"Language": code, "Posts": len(posts)} | {
            name: percent(1 - share_same(posts, clean(posts))) for name, clean in cleaners.items()
        }


def disguised_rows(arguments, code):
    if arguments.validation:
        posts = ordinary_posts(arguments.data, code)[0][1::2]
        return pd.DataFrame(made_up(code, posts), columns=["functionality", "original", "text"])
    if code in ("de", "es"):
        return hatecheck(arguments.data, code)
    return wild(arguments.data, f"hatecheck_{code}")


def restored(arguments):
    for code in ("ar", "de", "es", "nl", "pl", "zh"):
        rows, (cleaners, _) = disguised_rows(arguments, code), methods(arguments, code)
        yield {"Language": code, "Texts": len(rows)} | {
            name: percent(share_same(rows.original, clean(rows.text)))
            for name, clean in (cleaners | {"Doing nothing": list}).items()
        }


def is_mixed(word):
    return bool(regex.search(r"\p{Cyrillic}", word) and regex.search(r"\P{Cyrillic}", word))


def mixed_script(arguments):
    """A word is read if it comes out in one script."""
    texts = wild(
        arguments.data, "telegram_ru_train" if arguments.validation else "telegram_ru_test"
    )
    spam = texts.text[texts.label == 1].tolist()
    n_mixed = sum(is_mixed(word) for text in spam for word in _WORD.findall(text))
    cleaners, _ = methods(arguments, "ru")
    del cleaners["anyascii"]  # it leaves no Cyrillic at all
    for name, clean in ({"Doing nothing": list} | cleaners).items():
        words = [word for text in clean(spam) for word in _WORD.findall(text)]
        written = {word for text in spam for word in _WORD.findall(text)}
        new = [word for word in words if word not in written and not is_mixed(word)]
        listed = [bool(word_frequency(one, "ru") or word_frequency(one, "en")) for one in new]
        yield {
            "Method": name,
            "Mixed-script words": n_mixed,
            "Read": percent(1 - sum(map(is_mixed, words)) / n_mixed),
            "New words that are in a word list": percent(np.mean(listed)) if new else None,
        }


def usual_evidence(arguments):
    """Print the bars that the language tables hold for a repairer that was not fitted."""
    for code in ("ar", "hi", "id", "ru", "zh"):
        fitted = TextRepairer(language=[code, "en"]).fit(ordinary_posts(arguments.data, code)[0])
        print(code, fitted.repairer_.min_evidence)
    return []


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        languages_changed=changed,
        languages_restored=restored,
        languages_mixed_script=mixed_script,
        usual_evidence=usual_evidence,
    )
