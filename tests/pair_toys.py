"""A task on pairs: is the second text as positive, or as negative, as the first?"""

from skadvtext.models import CallableModel
from tests.toys import LABELS, NEGATIVE, POSITIVE, TEXTS, Spy, lexicon_logits

# Anything that might serve as a separator stands in the first text.
FIRSTS = [f"a {word} one\n[SEP]\t<SPLIT> || \x1f" for word in (POSITIVE[0], NEGATIVE[0])]
PAIRS = [(FIRSTS[at // 2 % 2], text) for at, text in enumerate(TEXTS)]
AGREES = [int(label != at // 2 % 2) for at, label in enumerate(LABELS)]


def agreement_logits(pairs):
    assert all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs), pairs
    first, second = (lexicon_logits([pair[at] for pair in pairs]) for at in (0, 1))
    return (first - [0, 0.25]) * second / 2


def agreement_model(function=agreement_logits):
    return CallableModel(function, output="logits", classes=[0, 1])


def spied():
    spy = Spy(agreement_logits)
    return agreement_model(spy), spy


def either_has_prize(pairs):
    return ["spam" if "prize" in first or "prize" in second else "ham" for first, second in pairs]
