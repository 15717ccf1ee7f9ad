"""How much real spam the guard stops, beside the simple alternatives, and what fitting costs."""

import random
import time
import warnings

import numpy as np
import pandas as pd
from anyascii import anyascii
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.common.data import corpus, wild
from benchmarks.common.field_protocol import OPTIONS, field_target, passed
from benchmarks.common.harness import in_new_process, peak_megabytes, percent, run_tables
from benchmarks.common.site_protocol import disguised_sites, trained
from skadvtext import TamperDetector, TextRepairer, make_attack_set
from skadvtext.attacks import Disguise
from skadvtext.evaluation import compare_defences
from skadvtext.models import HardLabelAdapter

_WORDS_LISTED, _FAR_MORE_OFTEN = 50, 15


def stopped_at(scores, labels, false_alarms):
    """Return the share of bad texts stopped at the lowest threshold with so many false alarms."""
    honest = np.sort(scores[labels == 0])[::-1]
    return percent(np.mean(scores[labels == 1] > honest[round(false_alarms * len(honest))]))


def compared(model, site):
    guard = TamperDetector(model, **site.guard).fit(site.traffic)
    with warnings.catch_warnings(action="ignore"):  # the table shows where the guard is no better
        return compare_defences(
            model, site.test.text, site.test.label, guard=guard, traffic=site.traffic
        )


def alarms(frame):
    alone, guarded = 100 * frame.false_alarms[["alone", "guard"]]
    return {"False alarms, alone": round(alone, 2), "The guard adds": round(guarded - alone, 2)}


def with_scores(arguments):
    for site in disguised_sites(arguments.data, arguments.validation):
        target, train, test = site.target(), site.train, site.test
        frame = compared(target, site)
        budget = test.label.to_numpy(), frame.false_alarms["guard"]
        fold = TextRepairer(language=site.guard["language"], guess=False).transform
        n_grams = {"analyzer": "char_wb", "ngram_range": (1, 5), "sublinear_tf": True}
        retrained = trained(fold(train.text), train.label, **n_grams)
        in_ascii = target.decision_function(list(map(anyascii, test.text)))
        row = {"Filter": site.name, "Bad texts": int(test.label.sum())}
        yield row | {
            "Alone": percent(frame.stopped["alone"]),
            "Lower threshold": percent(frame.stopped["lower_threshold"]),
            "anyascii in front": stopped_at(in_ascii, *budget),
            "Fold in front": percent(frame.stopped["fold"]),
            "Self-training": percent(frame.stopped["self_training"]),
            "Guard": percent(frame.stopped["guard"]),
            "Retrained, with labels": stopped_at(
                retrained.decision_function(fold(test.text)), *budget
            ),
            **alarms(frame),
        }


def word_list(site):
    """Return a filter that blocks the commonest of the words that honest texts hardly have."""
    counter, labels = CountVectorizer(binary=True, **site.vectorizer or {}), site.train.label
    counts = counter.fit_transform(site.train.text)
    good, bad = (counts[labels.to_numpy() == label].sum(axis=0).A1 for label in (0, 1))
    order = np.argsort(-bad * (bad >= _FAR_MORE_OFTEN * (good + 0.2)), kind="stable")
    listed, split = (
        set(counter.get_feature_names_out()[order[:_WORDS_LISTED]]),
        counter.build_analyzer(),
    )
    return lambda texts: [int(not listed.isdisjoint(split(text))) for text in texts]


def labels_alone(site):
    return HardLabelAdapter(site.target())


def without_scores(arguments):
    for kind, target in (("Labels alone", labels_alone), ("A list of words", word_list)):
        for site in disguised_sites(arguments.data, arguments.validation):
            frame = compared(target(site), site)
            stopped = frame.stopped.map(percent)
            row = {"Target": kind, "Filter": site.name, "Alone": stopped["alone"]}
            yield row | {
                "Fold in front": stopped["fold"],
                "Self-training": stopped["self_training"],
                "Guard": stopped["guard"],
                **alarms(frame),
            }


def long_jobs(arguments):
    """Return the target, the texts to fit on and those to measure on, by the last two's names."""
    data, split = arguments.data, "train" if arguments.validation else "test"
    names = ("sms_spam", "youtube_spam")
    train, dev = (
        pd.concat([corpus(data, name, part) for name in names]) for part in ("train", "dev")
    )
    both, youtube = trained(train.text, train.label), field_target(data, "youtube_spam")
    reviews = passed(both, corpus(data, "yelp", split).text[:1000].tolist())
    traffic = corpus(data, "youtube_spam", "dev")
    rows = traffic[::4] if arguments.validation else corpus(data, "youtube_spam", "test")
    traffic = traffic.drop(rows.index) if arguments.validation else traffic
    spam, ham = (rows.text[rows.label == label].tolist() for label in (1, 0))
    found = make_attack_set(youtube, spam, [1] * len(spam), attack=Disguise("padding", filler=ham))
    # Most of these comments end in a hidden mark, which shows where they were put together.
    bare = passed(youtube, [text.replace("\ufeff", "") for text in found.X[found.y == 1]])
    return {
        ("Honest Yelp reviews", "SMS and YouTube, raw"): (both, dev.text, reviews),
        ("Honest Yelp reviews", "SMS and YouTube, ham alone"): (
            both,
            dev.text[dev.label == 0],
            reviews,
        ),
        ("Honest Yelp reviews", "YouTube, raw"): (youtube, traffic.text, passed(youtube, reviews)),
        ("Honest Yelp reviews", "YouTube, ham alone"): (
            youtube,
            traffic.text[traffic.label == 0],
            passed(youtube, reviews),
        ),
        ("Padded YouTube spam", "YouTube, raw"): (youtube, traffic.text, found.X[found.y == 1]),
        ("The same, with no marks between comments", "YouTube, raw"): (youtube, traffic.text, bare),
        ("Honest YouTube comments", "YouTube, raw"): (youtube, traffic.text, passed(youtube, ham)),
    }


def long_texts(arguments):
    for (name, source), (target, fit_on, texts) in long_jobs(arguments).items():
        row = {"Texts": name, "Count": len(texts), "Fitted on": source}
        for column, model in (("Flagged", target), ("On labels alone", HardLabelAdapter(target))):
            guard = TamperDetector(model, protect=1, fpr=0.01).fit(fit_on)
            row[column] = percent(guard.predict(texts).mean())
        yield row


def measure_fit(data, n):
    """There are too few real comments, so each text is the start of one and the end of another."""
    rng, [site, *_] = random.Random(0), disguised_sites(data, True)
    comments = [text.split() for text in wild(data, "gambling_id_train").text]
    halves = ((rng.choice(comments), rng.choice(comments)) for _ in range(n))
    texts = [" ".join(one[: len(one) // 2 + 1] + other[len(other) // 2 :]) for one, other in halves]
    guard, before = TamperDetector(site.target(), **site.guard), peak_megabytes()
    start = time.process_time()
    guard.fit(texts)
    return time.process_time() - start, peak_megabytes() - before


def fit_growth(arguments):
    small, large = (in_new_process(measure_fit, arguments.data, n) for n in (10_000, 100_000))
    for texts, (seconds, megabytes) in (("10,000", small), ("100,000", large)):
        times = round(seconds / small[0], 1)
        yield {"Texts": texts, "Times the CPU time": times, "Megabytes added": megabytes}


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        real_spam=with_scores,
        real_spam_without_scores=without_scores,
        long_texts=long_texts,
        fit_growth=fit_growth,
    )
