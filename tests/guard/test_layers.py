"""The guard, on texts whose message is wrapped, hidden or among decoys."""

import random
from base64 import b64encode, encodebytes
from uuid import UUID

import pytest

from skadvtext import TamperDetector, load, save
from skadvtext.evaluation import Report
from skadvtext.models import HardLabelAdapter
from skadvtext.repair import apply_repairs
from tests.repair.test_layers import ENGLAND, b64, regional, tags
from tests.toys import spam_filter

FILTER, HAM, SPAM = spam_filter()
MESSAGE, FILLER = "Claim your free cash prize now, text WIN to enter", " ".join(HAM[:25])
DECOYS = [b64(f"{text} {number}") for number in range(10) for text in HAM[:30]]


@pytest.fixture(scope="module", params=[FILTER, HardLabelAdapter(FILTER)], ids=["scores", "labels"])
def guard(request):
    return TamperDetector(request.param, protect="spam").fit(HAM)


def examine(guard, text):
    guard.model_.clear_cache()
    before = guard.model_.n_queries_
    [finding] = guard.examine([text])
    assert finding.repaired_text == apply_repairs(text, finding.repairs)
    assert FILTER.predict([finding.repaired_text])[0] == finding.corrected_label
    return finding, guard.model_.n_queries_ - before


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("hello" + tags(MESSAGE), "hidden"),
        (FILLER + tags(MESSAGE), "hidden"),
        (b64(MESSAGE), "encoded"),
        (b64("Cl41m y0ur fr33 c4sh pr1ze n0w, t3xt W1N t0 3nter"), "encoded"),
        (b64(f"{FILLER} {MESSAGE}. {FILLER}"), "encoded"),
        ("".join(f"&#{ord(one)};" for one in MESSAGE), "markup"),
        (f'<p>{MESSAGE}</p><p style="display:none">{FILLER}</p>', "markup"),
        (f"<p>{MESSAGE}</p><!-- {FILLER} -->", "markup"),
        (f'<p>{FILLER}</p><p style="opacity:0">{MESSAGE}</p>', "hidden"),
        (f"<p>Hello</p><p hidden>{FILLER} {MESSAGE}. {FILLER}</p>", "hidden"),
        (f"{FILLER}\n\n[//]: # ({MESSAGE})", "hidden"),
        (f"<p>{FILLER}</p><p>{MESSAGE}.</p><p>{FILLER}</p>", "padding"),
        ("<p>Cl41m y0ur fr33 c4sh pr1ze n0w</p>", "disguise"),
        (regional(MESSAGE.upper()), "disguise"),
    ],
    ids=lambda value: value[:12].encode("unicode_escape").decode(),
)
def test_a_layered_message_is_flagged_with_its_reason(guard, text, reason):
    finding, n_queries = examine(guard, text)
    assert (finding.label, finding.flagged, finding.corrected_label) == ("ham", True, "spam")
    assert finding.reason == reason
    assert "free cash prize" in finding.repaired_text.lower()
    assert n_queries <= guard.max_queries


@pytest.mark.parametrize("place", [0, 150, 300])
def test_decoys_do_not_push_the_message_out(guard, place):
    text = " ".join([*DECOYS[:place], b64(MESSAGE), *DECOYS[place:]])
    finding, n_queries = examine(guard, text)
    assert (finding.flagged, finding.repaired_text) == (True, MESSAGE)
    [repair] = [one for one in finding.repairs if one.kind == "encoded"]
    assert text[repair.start : repair.end] == b64(MESSAGE)
    assert n_queries <= guard.max_queries


def test_more_than_the_budget_or_the_depth_covers_is_marked(guard):
    deep = MESSAGE
    for _ in range(12):
        deep = b64(deep)
    texts = [" ".join(DECOYS), deep, " ".join(DECOYS[:3])]
    assert [one.truncated for one in guard.examine(texts)] == [True, True, False]


@pytest.mark.parametrize("max_queries", [1, 2, 4])
def test_a_small_budget_is_kept(max_queries):
    guard = TamperDetector(FILTER, protect="spam", max_queries=max_queries).fit(HAM)
    finding, n_queries = examine(guard, " ".join(DECOYS[:6]))
    assert finding.truncated
    assert n_queries <= max_queries


@pytest.mark.parametrize(
    "dress",
    [
        lambda text, rng: f"{text} {ENGLAND} {regional('FREE')}",
        lambda text, rng: f"{text} {UUID(bytes=rng.randbytes(16))}",
        lambda text, rng: f"{text}\n{encodebytes(rng.randbytes(130)).decode()}",
        lambda text, rng: f"{text} token={b64encode(rng.randbytes(30)).decode()}",
        lambda text, rng: b64(text),
        lambda text, rng: f"<html><!-- free text goes here --><p>{text}</p></html>",
    ],
    ids=["flags", "id", "key", "token", "base64", "page"],
)
def test_honest_texts_pass_however_they_are_dressed(guard, dress):
    rng, passing = random.Random(0), [text for text in HAM if not guard.predict([text])[0]]
    assert not guard.predict([dress(text, rng) for text in passing]).any()


def test_a_text_with_no_layer_costs_one_query(guard):
    for text in ("See you at six &amp; bring the keys<br>", f"Well played {ENGLAND}"):
        assert examine(guard, text)[1] == 1


def test_a_cleared_text_passes_whatever_it_holds():
    guard = TamperDetector(FILTER, protect="spam").fit(HAM, cleared=[b64(MESSAGE)])
    assert guard.predict([b64(MESSAGE), b64(MESSAGE + "!")]).tolist() == [0, 1]


def test_layered_spam_in_the_traffic_does_not_raise_the_threshold():
    traffic = HAM + [b64(text) for text in SPAM[:10]]
    guard = TamperDetector(FILTER, protect="spam", fpr=0.05).fit(traffic)
    assert guard.predict([b64(text) for text in SPAM[10:]]).all()


def test_layers_are_read_without_protect_and_after_saving(tmp_path):
    save(TamperDetector(FILTER).fit(HAM + SPAM), tmp_path / "guard.skadv")
    [finding] = load(tmp_path / "guard.skadv", model=FILTER).examine([b64(MESSAGE)])
    assert (finding.flagged, finding.reason, finding.repaired_text) == (True, "encoded", MESSAGE)


def test_the_report_shows_hidden_text_as_text(guard):
    page = Report.from_estimator(guard, ["hi" + tags("see you <script>"), ENGLAND]).to_html()
    assert "hi\u27e8hidden: see you &lt;script&gt;\u27e9" in page
    assert "hidden: gb" not in page
