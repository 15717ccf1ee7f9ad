"""Find the telling words: those that move the target towards a protected label.

The words of blocked traffic are the first candidates, then the user's vocabulary, the words of the
passed texts, and those of the language. Each is asked about alone. Where the budget is too small
for that, the rarer ones are asked about in groups, and a group that tells is taken apart.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import islice
from statistics import median

from skadvtext.guard._case import USUAL_MARGIN
from skadvtext.repair import DisguiseRepairer, apply_repairs, known_words, terms

#: From texts to the target's margins, which are negative where it blocks.
Margins = Callable[[list[str]], list[float]]

# A longer word or number may identify someone, and no disguise is of one.
_PRIVATE = re.compile(r"\d{5}|.{31}|^\d+$")
_FEWEST_TEXTS, _IN_A_GROUP = 2, 16
# Of a small budget, the shares for single words and for groups. The rest takes groups apart.
_FOR_SINGLES, _FOR_GROUPS = 0.55, 0.3
_ENOUGH_FOR_SINGLES = 20_000
# On labels alone: the share of the budget for weak words, and what their text is made of.
_FOR_WEAK_WORDS, _SEEDS, _MOST_FILLER = 0.25, 3, 100
# What asking gives for a word that such a target blocks.
_PULL_IF_BLOCKED = 2.0
_MOST_TELLING_WORDS, _LEAST_PULL = 3000, 0.2
# The pull of a word that is so many nats likelier in blocked text, where asking shows none.
_SURE_LEANING, PULL_BY_LEANING = 2.0, 0.6


def find_telling_words(
    blocked: Sequence[str],
    passed: Sequence[str],
    codes: tuple[str, ...],
    vocabulary: Collection[str],
    ask: Margins,
    *,
    budget: int,
    has_scores: bool,
) -> dict[str, float]:
    """Return each telling word's pull: 1 if it is just enough to be blocked alone."""
    listed = known_words(codes)
    in_blocked, in_passed = _count(blocked), _count(passed)
    seen = [
        word
        for word, n in (in_blocked + in_passed).most_common()
        if (n >= _FEWEST_TEXTS or word in listed) and not _PRIVATE.search(word)
    ]
    leanings = {
        word: _leaning(in_blocked[word], in_passed[word], len(blocked), len(passed))
        for word in seen
    }
    likeliest = sorted((word for word in seen if leanings[word] > 0), key=lambda w: -leanings[w])
    commonest = sorted(listed, key=lambda word: -listed[word])
    own = sorted(vocabulary)
    firsts = [*likeliest[: budget // 3], *own[: budget // 8], *seen[: budget // 4]]
    candidates = dict.fromkeys([*firsts, *commonest])
    for_weak_words = 0 if has_scores else int(_FOR_WEAK_WORDS * budget)
    pulls = _pulls(_ask_about(candidates, ask, budget - for_weak_words))
    weak = _weak_words(pulls, passed, ask, for_weak_words)
    pulls |= dict.fromkeys(weak, PULL_BY_LEANING)
    for word in likeliest:
        # A label hides a weak pull, and a word of a blocked phrase has none of its own.
        if in_blocked[word] >= _FEWEST_TEXTS and not (has_scores and pulls.get(word, 0) != 0):
            leaning = min(leanings[word] / _SURE_LEANING, 1) * PULL_BY_LEANING
            pulls[word] = max(pulls.get(word, 0), leaning)
    strong = [word for word in pulls if pulls[word] >= _LEAST_PULL]
    best = nlargest(
        _MOST_TELLING_WORDS, strong, key=lambda word: (pulls[word], listed.get(word, 0))
    )
    return {word: round(pulls[word], 2) for word in best if not _is_disguised(word, pulls, codes)}


def pulls_of_entries(entries: Iterable[str]) -> dict[str, float]:
    """A list needs no asking. Its phrases tell by their words, as a blocked phrase's words do."""
    split = [(entry.lower(), terms(entry)) for entry in entries]
    pulls = {word: PULL_BY_LEANING for _, words in split for word in words}
    return pulls | {entry: _PULL_IF_BLOCKED for entry, words in split if entry in words}


def _is_disguised(word: str, pulls: Mapping[str, float], codes: tuple[str, ...]) -> bool:
    """A spelling that tells only because evaders use it must not become an ordinary word."""
    guesses = () if word in known_words(codes) else _reader(codes).propose(word)
    return any(pulls.get(apply_repairs(word, [one]), 0) > pulls[word] / 2 for one in guesses)


@lru_cache(maxsize=1)
def _reader(codes: tuple[str, ...]) -> DisguiseRepairer:
    return DisguiseRepairer(codes, min_plausibility=0.0)


def _count(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in dict.fromkeys(terms(text)))


def _leaning(in_blocked: int, in_passed: int, n_blocked: int, n_passed: int) -> float:
    """Return the log of how much likelier a word is in blocked text, less its standard error."""
    if not in_blocked:
        return 0.0
    ratio = (in_blocked / n_blocked) / ((in_passed + 0.5) / (n_passed + 0.5))
    return math.log(ratio) - math.sqrt(1 / in_blocked + 1 / (in_passed + 1))


def _ask_about(candidates: Collection[str], ask: Margins, budget: int) -> dict[str, float]:
    waiting = iter(candidates)
    is_enough = budget >= min(len(candidates), _ENOUGH_FOR_SINGLES)
    singles = list(islice(waiting, budget if is_enough else int(_FOR_SINGLES * budget)))
    margins = dict(zip(singles, ask(singles), strict=True))
    if is_enough or not margins:
        return margins
    drawn = (list(islice(waiting, _IN_A_GROUP)) for _ in range(int(_FOR_GROUPS * budget)))
    groups, usual = list(filter(None, drawn)), median(margins.values())
    ranked = sorted(zip(ask([" ".join(group) for group in groups]), groups, strict=True))
    suspects = [word for margin, group in ranked if margin < usual for word in group]
    suspects = suspects[: budget - len(singles) - len(groups)]
    return margins | dict(zip(suspects, ask(suspects), strict=True))


def _weak_words(
    pulls: Mapping[str, float], passed: Sequence[str], ask: Margins, budget: int
) -> list[str]:
    """A label hides a weak pull, unless the word is added to a text that only just passes."""
    blocked = [word for word in pulls if pulls[word] >= 1][:_SEEDS]
    filler = list(islice((word for text in passed for word in terms(text)), _MOST_FILLER))
    if not (blocked and filler) or budget <= 2 * _MOST_FILLER:
        return []
    diluted = [" ".join(blocked + filler[: n + 1]) for n in range(len(filler))]
    edge = next((text for text, own in zip(diluted, ask(diluted), strict=True) if own > 0), None)
    if edge is None:  # a list of words is never diluted
        return []
    words = [word for word in pulls if pulls[word] < 1][: budget - len(diluted)]
    margins = ask([f"{edge} {word}" for word in words])
    tipping = [word for word, margin in zip(words, margins, strict=True) if margin < 0]
    return tipping if len(tipping) < len(words) / 2 else []


def _pulls(margins: Mapping[str, float]) -> dict[str, float]:
    usual = median(margins.values()) if margins else 0.0
    # Some targets nearly block a text that says nothing, and then any word would be enough.
    enough = max(usual, USUAL_MARGIN / 2)
    return {word: (usual - margin) / enough for word, margin in margins.items()}
