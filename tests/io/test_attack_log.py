import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skadvtext import Attack, make_attack_set
from skadvtext.io import read_attack_log, write_attack_log
from tests.toys import DATA, ROOT, lexicon_model, needs_data

HEADER = (
    "original_text,perturbed_text,original_output,perturbed_output,ground_truth_output,result_type"
)
LOG = f"""{HEADER}
"a [[good]] film, [truly]","a [[caf\u00e9]] film, [truly]",1.0,0.0,1.0,Successful
[[dull]] one<SPLIT>two,[[drab]] one<SPLIT>two,0,0,0,Failed
NA,NA,0,0,1,Skipped
[[same]],[[equal]],1,1,1,Successful
"""
TEXT_LOG = """Attack(
  (search_method): GreedySearch
)
------------------------------ Result 1 ------------------------------
[[Positive (99%)]] --> [[Negative (60%)]]

a [[great]] film

a [[gr eat]] film
------------------------------ Result 2 ------------------------------
[[Negative (90%)]] --> [[[SKIPPED]]]

fine
Number of successful attacks: 1
"""


def read(tmp_path, content, name="log.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_attack_log(tmp_path / name)


@pytest.mark.filterwarnings("ignore:.*Windows-1252|Skipped 1 row")
@pytest.mark.parametrize(
    "content",
    [
        LOG,
        LOG.replace("[[", "").replace("]]", ""),
        LOG.replace("[[", "\x1b[91m").replace("]]", "\x1b[0m"),
        LOG.replace(",", ";").replace("film;", "film,").replace(".0", ",0").encode("cp1252"),
        LOG.replace("\n", "\r\n\r\n").encode("utf-16"),
        "My attacks\n" + LOG.replace("original_text", "Original Text "),
        gzip.compress(LOG.encode()),
    ],
    ids=["plain", "no markup", "colour", "European", "UTF-16", "title", "gzip"],
)
def test_every_dialect_reads_the_same(tmp_path, content):
    log = read(tmp_path, content)
    originals = ["a good film, [truly]", "dull one\ntwo", "NA", "same"]
    assert log.X.tolist() == [originals[0], "a caf\u00e9 film, [truly]", *originals[1:]]
    assert log.y.tolist() == [0, 1, 0, 0, 0]
    assert log.task_labels.tolist() == [1, 1, 0, 1, 1]
    assert log.groups.tolist() == [0, 0, 1, 2, 3]
    assert log.perturbed_spans == [[], [(2, 6)], [], [], []]
    assert log.status.tolist() == ["succeeded", "succeeded", "failed", "skipped", "failed"]


def test_a_text_log(tmp_path):
    log = read(tmp_path, TEXT_LOG, "log.txt")
    assert log.X.tolist() == ["a great film", "a gr eat film", "fine"]
    assert log.task_labels.tolist() == ["Positive"] * 3
    assert log.perturbed_spans[1] == [(2, 8)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("text,label\na,1\n", "not an attack log.*original_text"),
        (f"{HEADER}\n", "no attack results"),
        (f"{HEADER}\na,b,1,0,1,Done\n", "Line 2.*'Done'"),
        (f"{HEADER}\na,b,1,,1,Successful\n", "Line 2.*lacks"),
        (f'{HEADER}\na,b,1,0,1,Failed\n"cut', "line 3.*unclosed"),
        (f"{HEADER}\n[[[[Premise]]]]: a,b,1,0,1,Successful\n", "0 or 1 named fields"),
        (TEXT_LOG[: TEXT_LOG.index("a [[gr eat")], "Result 1 .* incomplete"),
    ],
)
def test_a_faulty_log_is_explained(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=400)
@given(
    st.sampled_from([LOG, TEXT_LOG]),
    st.integers(0, 400),
    st.integers(0, 30),
    st.binary(max_size=4) | st.text('",;\n\t[]0').map(str.encode),
)
def test_a_mangled_log_is_read_or_refused(tmp_path, log, start, length, filler):
    content = log.encode()
    try:
        found = read(tmp_path, content[:start] + filler + content[start + length :])
    except ValueError as error:
        assert "log.csv" in str(error)  # noqa: PT017
    else:
        pairs = zip(found.X, found.perturbed_spans, strict=True)
        assert all(0 <= a <= b <= len(text) for text, spans in pairs for a, b in spans)


@pytest.mark.parametrize("odd", ["=cmd good though", "'- good\nthough", "[[good]] though"])
def test_a_written_log_reads_back(tmp_path, odd):
    model, texts = lexicon_model(), [odd, '"bad", yet', "bad"]
    made = make_attack_set(model, texts, [1, 0, 1], attack=Attack({"good": ["okay"]}))
    write_attack_log(made, tmp_path / "log.csv", model=model)
    again = read_attack_log(tmp_path / "log.csv")
    assert made.y.any()
    for field in ("X", "y", "task_labels", "groups", "perturbed_spans", "status", "n_queries"):
        assert list(getattr(again, field)) == list(getattr(made, field)), field


@needs_data
@pytest.mark.parametrize(
    ("name", "successes"),
    [
        ("attacks/sst2_pwws_val.csv", 241),
        ("attacks/sst2_deepwordbug_test.csv", 313),
        ("logs/sst2_bert_textfooler.csv", 767),
        ("logs/imdb_bert_pwws.csv", 887),
        ("logs/sst2_bert_bae_no_markup.csv", 474),
        ("logs/sst2_bert_textbugger.txt", 586),
        ("logs/mr_bert_iga.csv", 765),
        ("logs/mr_bert_iga_resaved.csv", 76),
        ("logs/ag_news_pwws_few_columns.csv", 85),
    ],
)
def test_real_logs(name, successes):
    log = read_attack_log(DATA / name)
    assert log.y.sum() == successes
    assert not any("[[" in text for text in log.X)
    assert sum(map(bool, log.perturbed_spans)) >= successes - 1  # one log repeats an original


@pytest.mark.parametrize(
    "header", ["Original Text,Adversarial Text", "clean,attacked", "SOURCE,perturbed-text"]
)
def test_pairs_under_their_usual_names_take_labels_from_the_model(tmp_path, header):
    rows = "a good film,a g00d film\na good film,a gd film\nbad,bad\n"
    log = read(tmp_path, f"{header}\n{rows}")
    assert log.X.tolist() == ["a good film", "a g00d film", "a gd film", "bad"]
    assert log.groups.tolist() == [0, 0, 0, 1]
    assert log.against(lexicon_model()).task_labels.tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize(
    "name",
    [
        "{}",
        "[[[[{}]]]]",
        "\x1b[1m\x1b[4m{}\x1b[0m\x1b[0m",
        "<b><u>{}</u></b>",
        "<font color = bold><font color = underline>{}</font></font>",
    ],
)
def test_sentence_pairs_are_read_in_every_style(tmp_path, name):
    text = f"{name.format('Question1')}: a<SPLIT>b<SPLIT>{name.format('Question2')}: so [[c]]"
    log = read(tmp_path, f"{HEADER}\n{text},{text.replace('[c]', '[d]')},1,0,1,Successful\n")
    assert log.X.tolist() == [("a\nb", "so c"), ("a\nb", "so d")]
    assert (log.fields, log.perturbed_spans) == (("question1", "question2"), [[], [(3, 4, 1)]])


def test_a_text_log_of_pairs():
    log = read_attack_log(ROOT / "tests" / "cli" / "cases" / "pair_task_log.txt")
    assert [second for _, second in log.X] == ["Someone cuts food.", "Someone slashes food."]
    assert (log.X[1][0], log.fields) == ("A cook slices bread.", ("premise", "hypothesis"))
    assert log.perturbed_spans[1] == [(8, 15, 1)]
