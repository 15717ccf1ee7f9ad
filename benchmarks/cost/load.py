"""What a sender can make one long text cost, against as much prose."""

import random
import time
from base64 import b64encode
from string import ascii_lowercase, punctuation

from wordfreq import top_n_list

from benchmarks.common.data import corpus
from benchmarks.common.field_protocol import OPTIONS, field_target, spam_sets
from benchmarks.common.harness import run_tables
from skadvtext import TamperDetector
from skadvtext.attacks._tricks import WORD_TRICKS
from skadvtext.models import CallableModel

LENGTH, N_TEXTS = 100_000, 5


def kinds_of_token(data, rng):
    """Return, by name, functions that give the next piece of a text."""
    words = [word for word in top_n_list("en", 50_000) if word.isascii() and word.isalpha()]
    reviews = corpus(data, "imdb", "test").text.str.replace("<br />", " ").tolist()

    def made_of(characters):
        return lambda: "".join(rng.choices(characters, k=rng.randint(3, 9)))

    def hidden(trick):
        return lambda: WORD_TRICKS[trick](rng.choice(words), rng)

    return {
        "Prose": lambda: rng.choice(reviews),
        "Rare words": lambda: rng.choice(words),
        "Random words": made_of(ascii_lowercase),
        "Random leet words": made_of(ascii_lowercase + "01345@$"),
        "Single letters": lambda: rng.choice(ascii_lowercase),
        "Letters and punctuation": made_of(ascii_lowercase + punctuation),
        "Random characters of any script": made_of([chr(n) for n in range(0x80, 0x3000)]),
        **{f"Rare words, {trick}": hidden(trick) for trick in WORD_TRICKS},
        "Words run together": lambda: "".join(rng.choices(words, k=5)),
        "Base64 decoys": lambda: b64encode(rng.choice(reviews)[:80].encode()).decode(),
        "HTML inside words": lambda: f"{rng.choice(words)}<b>{rng.choice(words)}</b>",
        "Markdown inside words": lambda: f"**{rng.choice(words)}**s",
    }


def filled(next_piece):
    pieces, length = [], 0
    while length < LENGTH:
        pieces.append(next_piece())
        length += len(pieces[-1]) + 1
    return " ".join(pieces)[:LENGTH]


def load(arguments):
    target, asked = field_target(arguments.data, "sms_spam"), []
    counted = CallableModel(
        lambda X: asked.extend(X) or target.predict_proba(X), output="probabilities"
    )
    guard = TamperDetector(counted, protect=1).fit(spam_sets(arguments, "sms_spam")[0])
    kinds = kinds_of_token(arguments.data, random.Random(0))
    runs = {name: [] for name in kinds}
    for _ in range(N_TEXTS):  # each a new text, and the kinds in turn, so that noise hits all alike
        for name, next_piece in kinds.items():
            text, start = filled(next_piece), time.process_time()
            asked.clear()
            [finding] = guard.examine([text])
            runs[name].append((time.process_time() - start, len(asked), finding.truncated))
    medians = {name: sorted(some)[N_TEXTS // 2][0] for name, some in runs.items()}
    for name, some in runs.items():
        yield {
            "Text": name,
            "CPU time, against prose": round(medians[name] / medians["Prose"], 1),
            "Most queries": max(n for _, n, _ in some),
            "Truncated": f"{sum(is_cut for *_, is_cut in some)} of {N_TEXTS}",
        }


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, load=load)
