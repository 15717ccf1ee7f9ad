import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skadvtext.io._tables.table import Layout
from skadvtext.io._texts import TextFile, open_texts, read_labelled, read_training_data
from tests.toys import DATA, needs_data

pytestmark = pytest.mark.filterwarnings("ignore:.*Windows-1252|Skipped . row")

TEXTS = ["Tr\u00e8s bon; \u20ac5, really", "NA", 'He said "no"\nand left', "", "007"]
LABELS = [1, 0, 0, 1, 0]
FRAME = pd.DataFrame({"label": LABELS, "text": TEXTS})
CSV = FRAME.to_csv(index=False)


def binary(method, frame=FRAME, **options):
    getattr(frame, method)(buffer := io.BytesIO(), index=False, **options)
    return buffer.getvalue()


def as_file(tmp_path, name, content, text_column=None, encoding=None, **layout):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return TextFile(
        tmp_path / name, (text_column,) if text_column else (), encoding, Layout(**layout)
    )


FORMS = {
    "plain.csv": CSV,
    "european.csv": FRAME.to_csv(index=False, sep=";").replace("\n", "\r\n").encode("cp1252"),
    "hinted.csv": "sep=|\n" + FRAME.to_csv(index=False, sep="|"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "wide.csv": CSV.encode("utf-16-be"),
    "unicode.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "titled.csv": "Review\n\n,\n" + CSV.replace("label,text", "Label,Text ") + ",\n\n",
    "padded.csv": FRAME.assign(**{"": ""}).to_csv(),
    "other-name.csv": CSV.replace("text", "Review"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "quoted.tsv": FRAME.to_csv(index=False, sep="\t"),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "array.json": FRAME.to_json(orient="records", indent=1),
    "no-extension": CSV,
    "table.parquet": binary("to_parquet"),
    "sheet.xlsx": binary("to_excel", startrow=2, startcol=1),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_texts(tmp_path, name):
    assert read_labelled(as_file(tmp_path, name, FORMS[name]), None) == (TEXTS, LABELS)


@given(
    st.lists(st.text('ab ,;"\n\t|\u00e9', min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path, texts, delimiter, with_id):
    writer = csv.writer(buffer := io.StringIO(), delimiter=delimiter)
    writer.writerows([at, text] if with_id else [text] for at, text in enumerate(["text", *texts]))
    assert read_labelled(as_file(tmp_path, "any.csv", buffer.getvalue()), None)[0] == texts


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        (
            "a.tsv",
            'text\tid\n"Open quote\t1\nclosed" here\t2\n',
            {},
            ['"Open quote', 'closed" here'],
        ),
        ("a.csv", 'text\nGood, cheap\n"a;b"\n', {}, ["Good, cheap", "a;b"]),
        ("a.txt", 'text, at last\n\n"two"\u2028b\n', {}, ["text, at last", '"two"\u2028b']),
        (
            "a.csv",
            "1,first\n2,second\n",
            {"header": False, "text_column": "2"},
            ["first", "second"],
        ),
        ("a.csv", "id,Bewertung\n1,gut\n", {"text_column": "bewertung"}, ["gut"]),
        (
            "a.csv",
            "text\n\u0434\u0430\n".encode("koi8-r"),
            {"encoding": "koi8-r"},
            ["\u0434\u0430"],
        ),
        ("a.csv", "text\nNo, comment\nfine\n", {}, ["No, comment", "fine"]),
        ("a.log", "My export\nid,review\n1,fine\n", {}, ["fine"]),
        ("a.log", "{not} JSON\nPAR1\n", {}, ["{not} JSON", "PAR1"]),
        ("a.txt", "PAR1 first\n\ufeffsecond\n", {}, ["PAR1 first", "\ufeffsecond"]),
        ("a.jsonl", '"bare"\n{"text": null}\n{"text": 5}\n', {}, ["bare", "", "5"]),
    ],
)
def test_awkward_files(tmp_path, name, content, options, texts):
    assert read_labelled(as_file(tmp_path, name, content, **options), None)[0] == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,title,notes\n1,a,b\n", "'id', 'title', 'notes'.*--text-column"),
        ("a.csv", "review,comment\na,b\n", "--text-column"),
        ("a.csv", "kind,notes\nblog,a\nreview,b\n", "--text-column"),
        ("a.csv", "Great film\nDull film\n", "--no-header"),
        ("a.csv", "text,Text\na,b\n", "2 columns called 'text'"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "Line 3 .* 3 cells.*--delimiter"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2 .* unclosed"),
        ("a.csv", "text,label\na,\n", "Line 2 .* no value in 'label'"),
        ("a.csv", "text\n\u00e9\n".encode() + b"\xe9\n", "line 3 is not.*--encoding"),
        ("a.csv", "text\n", "no rows"),
        ("a.csv", "Great film\ncomment\nDull film\n", "--no-header"),
        ("a.csv", "id,text\n1,broken\nline\n", "Line 3 .* ends before"),
        ("a.txt", "comment\nfine\n", "--format csv or --format txt"),
        ("a.log", "nice\nNo, comment\nwell, fine\n", "--format csv or --format txt"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "Line 2 .* not JSON"),
        ("a.jsonl", json.dumps({"text": "a"}) + '\n{"id": 1}\n', "Row 2 .* no text"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "damaged gzip"),
        ("a.xlsx", FORMS["sheet.xlsx"][:900], "not a readable xlsx"),
        ("a.parquet", FORMS["table.parquet"][:900], "not a readable Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_an_ambiguous_or_broken_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_labelled(as_file(tmp_path, name, content), None)


def test_a_whole_number_is_one_label_however_it_is_written(tmp_path):
    file = as_file(tmp_path, "a.csv", "text;label\na;1\nb;1.0\nc;1,0\nd;1E+00\ne;1,00E+00\n")
    assert read_labelled(file, None)[1] == [1] * 5


def test_two_sheets_of_text_need_a_choice(tmp_path):
    with pd.ExcelWriter(buffer := io.BytesIO()) as book:
        FRAME.to_excel(book, sheet_name="May")
        FRAME[:1].to_excel(book, sheet_name="June")
    with pytest.raises(ValueError, match="--sheet.*May.*June"):
        read_labelled(as_file(tmp_path, "a.xlsx", buffer.getvalue()), None)
    chosen = as_file(tmp_path, "a.xlsx", buffer.getvalue(), sheet="June")
    assert read_labelled(chosen, None)[0] == TEXTS[:1]


def test_the_adversarial_column(tmp_path):
    file = as_file(tmp_path, "a.csv", "text;Adversarial\na;TRUE\nb;0,0\nc;WAHR\n")
    assert read_training_data(file) == (["a", "b", "c"], [1, 0, 1])
    with pytest.raises(ValueError, match="Line 2 .* 'maybe'"):
        read_training_data(as_file(tmp_path, "a.csv", "text,adversarial\na,maybe\n"))


@needs_data
@pytest.mark.parametrize("name", ["sst2", "yelp", "imdb", "ag_news"])
def test_the_unquoted_corpora(name):
    path = DATA / "corpora" / name / "test.tsv.gz"
    frame = pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False)
    assert read_labelled(TextFile(path), None) == (frame.text.tolist(), frame.label.tolist())


PIECES = [
    "text",
    "comment",
    "No",
    "label",
    "1",
    ", ",
    ",",
    ";",
    "\t",
    '"',
    " ",
    "{",
    "[",
    "\u00e9",
    "=",
    "NA",
]
WRITERS = {
    "a.csv": lambda frame: frame.to_csv(index=False),
    "indexed.csv": lambda frame: frame.to_csv(),
    "a.tsv": lambda frame: frame.to_csv(sep="\t"),
    "piped-table": lambda frame: frame.to_csv(index_label="id"),
    "a.jsonl": lambda frame: frame.to_json(orient="records", lines=True),
    "piped-json": lambda frame: frame.to_json(orient="records", lines=True),
    "a.parquet": lambda frame: binary("to_parquet", frame),
    "a.txt": lambda frame: "\n".join(["first line", *frame.text]),
    "piped-lines": lambda frame: "\n".join(["first line", *frame.text]),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=150)
@given(
    st.lists(
        st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).filter(str.strip),
        min_size=1,
        max_size=4,
    )
)
def test_texts_come_back_whole_or_the_file_is_refused(tmp_path, name, texts):
    content = WRITERS[name](pd.DataFrame({"text": texts}))
    is_lines = name in ("a.txt", "piped-lines")
    try:
        found = read_labelled(as_file(tmp_path, name, content), None)[0]
    except ValueError as error:
        assert (is_lines, "--" in str(error)) == (True, True)  # noqa: PT017
    else:
        assert found == ["first line"] * is_lines + texts


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FORMS)
@given(st.integers(0, 10_000), st.integers(0, 20), st.binary(max_size=4))
def test_a_mangled_table_is_read_or_refused_by_name(tmp_path, name, start, length, filler):
    content = FORMS[name].encode() if isinstance(FORMS[name], str) else FORMS[name]
    start %= len(content)
    file = as_file(tmp_path, name, content[:start] + filler + content[start + length :])
    try:
        texts, _ = read_labelled(file, None)
    except ValueError as error:
        assert name in str(error)  # noqa: PT017
    else:
        assert all(isinstance(text, str) for text in texts)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("header", ["", "text\n"])
def test_russian_in_utf_16_without_a_mark(tmp_path, encoding, header):
    texts = ["\u041f\u0440\u0438\u0432\u0435\u0442 \u0434\u0440\u0443\u0437\u044c\u044f"] * 9
    (tmp_path / "a.txt").write_bytes((header + "\n".join(texts)).encode(encoding))
    with open_texts(TextFile(tmp_path / "a.txt")) as table:
        assert table.texts() == texts


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-8"])
@pytest.mark.parametrize("end", [2**12, 2**16, 2**17])
def test_an_emoji_at_the_end_of_a_sample(tmp_path, encoding, end):
    width = 1 if encoding == "utf-8" else 2
    for shift in range(-4, 1):
        text = ("\u00e9 hello there " * end)[: end // width + shift].strip() + "\U0001f600 end"
        (tmp_path / "a.txt").write_bytes(text.encode(encoding))
        with open_texts(TextFile(tmp_path / "a.txt")) as table:
            assert table.texts() == [text]
