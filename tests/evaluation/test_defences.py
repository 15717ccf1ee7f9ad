import pytest

from skadvtext import MSPDetector, TamperDetector
from skadvtext.evaluation import compare_defences, try_defences
from skadvtext.models import CallableModel, HardLabelAdapter
from tests.traffic import bold

WEIGHTS = {"prize": 6.0, "offer": 2.5, "sale": 2.0, "today": 1.0}
MODEL = CallableModel(
    lambda texts: [[3, sum(WEIGHTS.get(word, 0) for word in text.split())] for text in texts],
    output="logits",
    classes=["ham", "spam"],
)
BAD = ["a prize", "an offer", "hello today", bold("prize"), "a pr1ze"]
# The filter blocks the first, and the guard flags the second.
HONEST = ["a prize for gran", "the pr1ze dog", "a sale", "see you"]
TEXTS, LABELS = BAD + HONEST, ["spam"] * len(BAD) + ["ham"] * len(HONEST)
# Some honest texts come near to being blocked, so that is no evidence.
TRAFFIC = [f"See {word} at {n}." for n in range(10) for word in ("you", "sale", "offer")]


def guard_of(model):
    return TamperDetector(model, protect="spam").fit(TRAFFIC)


@pytest.mark.filterwarnings("ignore:The guard is no better")
def test_each_defence_on_a_case_worked_by_hand():
    frame = compare_defences(MODEL, TEXTS, LABELS, guard=guard_of(MODEL), protect="spam")
    assert list(frame) == ["stopped", "false_alarms"]
    assert frame.T.to_dict("list") == {
        "alone": [1 / 5, 1 / 4],
        "lower_threshold": [3 / 5, 2 / 4],
        "fold": [4 / 5, 2 / 4],
        "self_training": [1 / 5, 1 / 4],  # two blocked texts are too few to learn from
        "guard": [3 / 5, 2 / 4],
    }


def test_it_says_so_where_the_guard_is_no_better():
    with pytest.warns(UserWarning, match="no better than the fold in front.*3 of 5.*against 4"):
        compare_defences(MODEL, TEXTS, LABELS, guard=guard_of(MODEL))


def test_a_label_has_no_threshold_to_lower():
    model = HardLabelAdapter(MODEL)
    frame = compare_defences(model, TEXTS, LABELS, guard=guard_of(model))
    assert frame.stopped.tolist() == [1 / 5, 1 / 5, 2 / 5, 1 / 5, 3 / 5]


@pytest.mark.parametrize(("n", "verdict"), [(1, "may be chance"), (8, "The guard is better")])
def test_a_lead_on_few_texts_may_be_chance(n, verdict):
    texts = [*(f"pr1ze {at}" for at in range(n)), "hello"]
    found = try_defences(MODEL, texts, ["spam"] * n + ["ham"], guard_of(MODEL), None, None, {})
    assert verdict in found.verdict()


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["ham"] * 9, "0 of the 9 texts"), (["junk"] * 9, "junk"), (["ham"], "labels")],
)
def test_labels_that_allow_no_comparison_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        compare_defences(MODEL, TEXTS, labels, guard=guard_of(MODEL))


def test_another_detector_needs_to_be_told_what_to_stop():
    detector = MSPDetector(MODEL, threshold=-1.0).fit(TEXTS)
    with pytest.raises(ValueError, match="protects no label"):
        compare_defences(MODEL, TEXTS, LABELS, guard=detector)
    found = try_defences(MODEL, TEXTS, LABELS, detector, "spam", None, {})
    assert found.frame().stopped["alone"] == 1 / 5


@pytest.mark.filterwarnings("ignore:The guard is no better")
@pytest.mark.parametrize("has_traffic", [True, False])
def test_self_training_stops_what_goes_with_the_blocked_word(has_traffic):
    traffic = [f"prize at vexola {n}" for n in range(10)] + [f"see you at {n}" for n in range(30)]
    texts, labels = ["visit vexola", "see you there"], ["spam", "ham"]
    if not has_traffic:
        texts, labels = texts + traffic, labels + ["spam"] * 10 + ["ham"] * 30
    frame = compare_defences(
        MODEL, texts, labels, guard=guard_of(MODEL), traffic=traffic if has_traffic else None
    )
    assert frame.loc["self_training"].tolist() == [1, 0]
    assert frame.stopped["lower_threshold"] == (0 if has_traffic else 10 / 11)


@pytest.mark.filterwarnings("ignore:The guard is no better")
def test_false_alarms_by_length_and_by_a_column():
    def alarms(by):
        frame = compare_defences(MODEL, TEXTS, LABELS, guard=guard_of(MODEL), by=by)
        return frame.loc["guard"].drop(["stopped", "false_alarms"]).to_dict()

    assert alarms("length") == {
        "false_alarms: 2 to 2 words": 0,
        "false_alarms: 3 to 3 words": 1,
        "false_alarms: 4 to 4 words": 1,
    }
    assert alarms(["de"] * 6 + ["en", "en ", None]) == {
        "false_alarms: en": 1 / 2,
        "false_alarms: de": 1,
        "false_alarms: (empty)": 0,
    }
    for by, message in (("author", "by must be"), (["en"], "1 values, but there are 9")):
        with pytest.raises(ValueError, match=message):
            alarms(by)
