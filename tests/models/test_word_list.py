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


@pytest.mark.parametrize(
    ("words", "allow", "blocked", "passed"),
    [
        (["casino*"], [], ["Casinos!", "casino"], ["mycasino", "casin"]),
        (["*coin"], [], ["Bitcoin", "coin"], ["coins"]),
        (["*porn*"], [], ["xxpornyy", "porn"], ["por n"]),
        (["*free mon*"], [], ["carefree money"], ["freely money", "free demon"]),
        (["f***", "f*ck", "*"], [], ["f***", "F*CK", "a * b"], ["fine", "fack"]),
        (["dick"], ["Moby Dick"], ["dick", "moby dick, you dick"], ["I read MOBY  DICK"]),
        (["*cunt*"], ["scunthorpe*"], ["cunts in Scunthorpe"], ["Scunthorpes"]),
        (["free money"], ["tax free"], ["tax free money"], ["tax free"]),
        (["schei\xdfe"], [], ["SCHEISSE", "Schei\xdfe"], ["scheibe"]),
        (["k\u0131sa yoldan"], [], ["KISA YOLDAN"], ["kisa yoldan"]),
        (["sik"], [], ["S\u0130K", "SIK"], ["SIK SIK GEL\u0130R\u0130M", "s\u0131k"]),
        (["casino"], [], ["CASINO \u0130"], []),
    ],
)
def test_wildcards_allowed_phrases_and_letter_case(words, allow, blocked, passed):
    model = pickle.loads(pickle.dumps(WordListModel(words, allow=allow)))
    assert model.predict(blocked + passed).tolist() == [1] * len(blocked) + [0] * len(passed)


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_a_list_in_an_old_encoding_is_refused_until_that_is_named(tmp_path):
    word, path = "\u043a\u0430\u0437\u0438\u043d\u043e", tmp_path / "words.txt"
    path.write_bytes(word.encode("cp1251"))
    with pytest.raises(ValueError, match="--list-encoding"):
        as_model(path)
    assert WordListModel.from_file(path, encoding="cp1251").words == (word,)
    path.write_bytes("caf\xe9 cr\xe8me".encode("cp1252"))
    assert as_model(path).words == ("caf\xe9 cr\xe8me",)


def test_its_entries_are_telling_words_at_no_cost():
    model, texts = WordListModel(["zorbet", "free money", "wire the deposit"]), honest(200)
    guard = TamperDetector(model, protect="blocked").fit(texts)
    assert {"zorbet", "money", "deposit"} <= guard.traffic_.telling.keys()
    assert model.n_queries_ < 1.5 * len(texts)

    evasions = ["try z0rb3t", f"try {bold('zorbet')}", "get fr33 m o n e y", "wire the depos1t"]
    for one in (guard, pickle.loads(pickle.dumps(guard))):
        assert [found.corrected_label for found in one.examine(evasions)] == [1] * 4
        assert one.predict(["free time, and no money", *honest(20, seed=1)]).sum() == 0
