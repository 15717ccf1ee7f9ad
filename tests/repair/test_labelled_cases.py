"""Run the cases that stand beside each script's table."""

import pytest

from skadvtext import TextRepairer
from skadvtext.repair._labelled import labelled_cases
from skadvtext.repair._languages import TABLES, all_languages, get_script

SCRIPTS = sorted(path.name.split(".")[0] for path in TABLES.iterdir() if "cases" in path.name)
# In the order of their languages, since only a few word lists stay loaded.
CASES = sorted(case for script in SCRIPTS for case in labelled_cases(script))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.language}-{case.text}")
def test_a_case_comes_out_as_labelled(case):
    language, expected = [case.language, "en"], case.expected or case.text
    assert TextRepairer(language=language).transform([case.text])[0] == expected
    [folded] = TextRepairer(language=language, guess=False).transform([case.text])
    assert (folded == expected) == (case.reader != "guess")


@pytest.mark.parametrize("script", SCRIPTS)
def test_half_of_a_scripts_cases_must_not_change(script):
    cases = labelled_cases(script)
    assert all((case.reader == "keep") == (not case.expected) for case in cases)
    assert 2 * sum(case.reader == "keep" for case in cases) >= len(cases) > 0


def test_every_table_has_cases():
    tables = {path.name.removesuffix(".toml") for path in TABLES.iterdir() if "toml" in path.name}
    assert tables - {"languages"} <= set(SCRIPTS)


@pytest.mark.parametrize("code", all_languages())
def test_the_fold_keeps_every_letter_of_a_language(code):
    language = all_languages()[code]
    base = get_script(language.script).letters[:1]
    text = " ".join(f"{base}{letter}{letter} {letter.upper()}" for letter in language.alphabet)
    assert TextRepairer(language=code, guess=False).transform([text])[0] == text
