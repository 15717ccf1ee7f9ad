import pickle

import pytest

from skadvtext import TamperDetector
from skadvtext.models import WordListModel, as_model
from tests.traffic import bold, honest

ENTRIES = ["casino", "free money", "bit.ly", "\u8d4c\u535a", "caf\u00e9"]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("A CASINO!", 1),
        ("casinos", 0),
        ("free\n  Money", 1),
        ("free time, no money", 0),
        ("free free money", 1),
        ("see bit.ly/x", 1),
        ("bitxly", 0),
        ("\u6765\u8d4c\u535a\u5427", 1),
        ("cafe\u0301", 1),
        ("c4sino", 0),
        ("", 0),
    ],
)
def test_what_a_list_blocks(text, label):
    assert WordListModel(ENTRIES).predict([text]).tolist() == [label]


@pytest.mark.parametrize(
    "content",
    [
        b"casino\nfree money\n",
        b"# Blocked words\r\n\r\n  casino \r\nfree  money,\r\n",
        b'"casino", "free money"',
        b"casino;free money\n",
        "casino\rfree money".encode("utf-8-sig"),
        "casino\nfree money".encode("utf-16"),
    ],
)
def test_a_file_as_users_save_it(tmp_path, content):
    (tmp_path / "words.TXT").write_bytes(content)
    assert as_model(tmp_path / "words.TXT").words == ("casino", "free money")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n# none yet\n", "no words"),
        (b"word,weight\ncasino,2\n", "one word or phrase on each line"),
        (b"a\n" * (2**23 + 1), "16 MiB"),
    ],
    ids=["empty", "table", "large"],
)
def test_a_file_that_is_no_list_is_refused(tmp_path, content, message):
    (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        as_model(tmp_path / "words.txt")


def test_a_wildcard_is_warned_of(tmp_path):
    (tmp_path / "words.txt").write_text("casino*\nf*ck\n")
    with pytest.warns(UserWarning, match=r"'casino\*' .* matches only itself"):
        as_model(tmp_path / "words.txt")


def test_its_entries_are_telling_words_at_no_cost():
    model, texts = WordListModel(["zorbet", "free money", "wire the deposit"]), honest(200)
    guard = TamperDetector(model, protect="blocked").fit(texts)
    assert {"zorbet", "money", "deposit"} <= guard.traffic_.telling.keys()
    assert model.n_queries_ < 1.5 * len(texts)

    evasions = ["try z0rb3t", f"try {bold('zorbet')}", "get fr33 m o n e y", "wire the depos1t"]
    for one in (guard, pickle.loads(pickle.dumps(guard))):
        assert [found.corrected_label for found in one.examine(evasions)] == [1] * 4
        assert one.predict(["free time, and no money", *honest(20, seed=1)]).sum() == 0
