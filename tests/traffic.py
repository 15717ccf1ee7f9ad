"""A made-up week of comments, in which campaigns advertise made-up sites."""

import random
from functools import cache

from tests.toys import spam_filter

_, HAM, _ = spam_filter()
SITES = ("ZORBET88", "LUXWIN77", "MEGAQUIX4D", "KINGVOLT99")
PITCHES = (
    "Huge jackpot at {} tonight", "{} gave me a jackpot, play today",
    "Got my jackpot bonus from {}", "Play {} for a daily bonus and a jackpot",
    "Deposit at {}, the jackpot is real",
)  # fmt: skip
_BOLD = {point: point - ord("A") + 0x1D400 for point in range(ord("A"), ord("Z") + 1)}
_BOLD |= {point: point - ord("a") + 0x1D41A for point in range(ord("a"), ord("z") + 1)}
_BOLD |= {point: point - ord("0") + 0x1D7CE for point in range(ord("0"), ord("9") + 1)}


def bold(text):
    return text.translate(_BOLD)


def word_list(texts):
    return ["spam" if "jackpot" in text.lower() else "ham" for text in texts]


def honest(n, seed=0):
    """Return distinct texts, each the start of one message and the end of another."""
    rng, words, texts = random.Random(seed), [text.split() for text in HAM], {}
    while len(texts) < n:
        one, other = rng.sample(words, 2)
        texts[" ".join(one[: len(one) // 2 + 1] + other[len(other) // 2 :])] = None
    return list(texts)


@cache
def week():
    return honest(400) + [pitch.format(site) for pitch in PITCHES for site in SITES]
