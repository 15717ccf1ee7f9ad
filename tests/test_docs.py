"""Run the code of each page of the manual, top to bottom, as a reader would."""

import re
import shlex
import shutil
import sys
import types
from importlib import import_module

import pytest

from skadvtext.cli import main
from tests.toys import ROOT

BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.stem
)
def test_code_runs(page, tmp_path, monkeypatch, request):
    if page.stem == "textattack":
        request.getfixturevalue("textattack")
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "skadvtext" / "cli" / "data" / "reviews.tsv", "reviews.csv")
    module = types.ModuleType("page")  # so that a page's classes can be pickled
    monkeypatch.setitem(sys.modules, "page", module)
    names = vars(module)
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.splitlines():
            with pytest.raises(SystemExit) as stop:
                main(shlex.split(line.removeprefix("$ skadvtext ")))
            assert not stop.value.code, line


@pytest.mark.parametrize("first", [0, 2])
def test_the_readme_opens_with_two_snippets_and_their_output(first, capsys):
    blocks = re.findall(r"^```\w+\n(.*?)^```", PAGES[0].read_text(), re.MULTILINE | re.DOTALL)
    exec(blocks[first], {})
    assert capsys.readouterr().out == blocks[first + 1]


def test_links_outside_the_manual_lead_somewhere():
    for page in [
        *ROOT.glob("*.md"),
        ROOT / "benchmarks/README.md",
        *ROOT.glob("benchmarks/tables/*.md"),
    ]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
            assert not anchor or anchor in slugs, (page, anchor)


def test_the_results_page_is_that_of_the_result_files():
    publish = import_module("benchmarks.publish")
    for path, page in publish.pages(*publish.read_results()).items():
        assert page == path.read_text("utf-8"), "run python -m benchmarks.publish"
