"""What one text can cost a guard, counted in spans decoded and in queries."""

import random
from string import ascii_lowercase

import pytest

from skadvtext import TamperDetector
from skadvtext.guard._read.guesser import MOST_ODD_TOKENS
from skadvtext.models import CallableModel
from skadvtext.repair._words.decoder import Decoder
from tests.toys import Spy, spam_filter

FILTER, HAM, SPAM = spam_filter()
MESSAGE = "cl41m y0ur fr33 c4sh pr1ze n0w. "


def junk(characters, shortest, longest, length=100_000):
    rng = random.Random(0)
    sizes = (rng.randint(shortest, longest) for _ in range(length // 2))
    return " ".join("".join(rng.choices(characters, k=n)) for n in sizes)[:length]


JUNK = {
    "leet": junk(ascii_lowercase + "01345@$", 3, 9),
    "words": junk(ascii_lowercase, 3, 9),
    "letters": junk(ascii_lowercase, 1, 1),
}


@pytest.fixture(scope="module", params=["spam", None])
def guarded(request):
    spy = Spy(FILTER.predict_proba)
    model = CallableModel(spy, output="probabilities", classes=FILTER.classes_)
    texts, y = [*HAM, "fr33 pr1ze"], [0] * len(HAM) + [1]
    guard = TamperDetector(model, protect=request.param, language_model=None)
    return guard.fit(texts, None if request.param else y), spy


@pytest.mark.parametrize("text", JUNK.values(), ids=JUNK)
def test_junk_is_read_within_the_allowance_and_marked(guarded, text, monkeypatch):
    (guard, spy), spans, decode = guarded, [], Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda *given: spans.append(given[1]) or decode(*given))
    spy.batches.clear()
    [finding] = guard.examine([text])
    assert finding.truncated
    assert len(spans) <= 2 * MOST_ODD_TOKENS
    assert len(spy.texts) <= guard.max_queries + 1


@pytest.mark.parametrize("length", [1000, 3000, 10_000])
def test_a_shorter_text_has_fewer_dear_tokens_read(guarded, length, monkeypatch):
    text, spans, decode = (
        "".join(random.Random(length).choices("aest**** ", k=length)),
        [],
        Decoder.decode,
    )
    monkeypatch.setattr(Decoder, "decode", lambda *given: spans.append(given[1]) or decode(*given))
    assert guarded[0].examine([text])[0].truncated
    assert len(spans) <= MOST_ODD_TOKENS * (length / 100_000) ** 0.5


def test_as_much_prose_is_read_whole(guarded):
    [finding] = guarded[0].examine([" ".join(HAM * 40)[:100_000]])
    assert not finding.truncated


@pytest.mark.parametrize("place", [0, 10_000, 20_000])
def test_junk_does_not_use_up_what_a_message_needs(place):
    text = JUNK["leet"][:20_000]
    guard = TamperDetector(FILTER, protect="spam").fit(HAM)
    [finding] = guard.examine([f"{text[:place]}. {MESSAGE}{text[place:]}"])
    assert (finding.flagged, finding.truncated, finding.corrected_label) == (True, True, "spam")
    assert "free cash prize" in finding.repaired_text
