import csv
import json

import openpyxl
import pandas as pd
import pytest

from skadvtext.io._tables.writers import write_table
from skadvtext.io._texts import TextFile, open_texts

FORMULAS = ["=1+1", "+cmd", "-x", "@SUM(A1)", " =1", "\t=1"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.jsonl", "a.parquet", "a.xlsx"])
def test_text_comes_back_whole(tmp_path, name):
    texts = ['a, "b"\nc;\u00e9', "bell\x07 _x0041_ \u2028", "NA"]
    write_table(tmp_path / name, ["id", "text"], lambda: enumerate(texts))
    with open_texts(TextFile(tmp_path / name)) as table:
        assert table.texts() == texts


def test_a_csv_cell_is_never_a_formula(tmp_path):
    write_table(tmp_path / "a.csv", ["=head"], lambda: [[cell] for cell in [*FORMULAS, "-1.5", -2]])
    with open(tmp_path / "a.csv", newline="") as stream:
        cells = [cell for (cell,) in csv.reader(stream)]
    assert cells == ["'" + cell for cell in ["=head", *FORMULAS]] + ["-1.5", "-2"]


def test_an_xlsx_cell_is_never_a_formula(tmp_path):
    write_table(tmp_path / "a.xlsx", ["=head"], lambda: [[cell] for cell in FORMULAS])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (t, "s") for t in ["=head", *FORMULAS]
    ]


def test_a_text_too_long_for_xlsx_is_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "a.xlsx").write_text("earlier")
    with pytest.raises(ValueError, match="Row 1 doesn't fit in xlsx"):
        write_table(tmp_path / "a.xlsx", ["text"], lambda: [["x" * 40_000]])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.xlsx", "earlier")]


def test_parquet_types_come_from_every_row(tmp_path):
    rows = [[None, 1, []]] * 3000 + [[0.5, "two", ["word"]]]
    write_table(tmp_path / "a.parquet", ["late", "mixed", "words"], lambda: rows)
    late, mixed, words = pd.read_parquet(tmp_path / "a.parquet").iloc[-1]
    assert (late, mixed, list(words)) == (0.5, "two", ["word"])


def test_json_lines_are_strict_json(tmp_path):
    write_table(tmp_path / "a.jsonl", ["n", "text"], lambda: [[float("nan"), "\ud800\u2028"]])
    [line] = (tmp_path / "a.jsonl").read_text().splitlines()
    assert json.loads(line) == {"n": None, "text": "\ud800\u2028"}


@pytest.mark.parametrize("words", [["a", "b"], ["1,000", "x"], ['"so"', "[a]"], ["a, b"], []])
def test_a_list_of_words_has_one_form(tmp_path, words):
    write_table(tmp_path / "a.csv", ["id", "suspect_words"], lambda: [[1, words]])
    [cell] = pd.read_csv(tmp_path / "a.csv", keep_default_na=False).suspect_words
    assert next(csv.reader([cell], skipinitialspace=True)) == words
