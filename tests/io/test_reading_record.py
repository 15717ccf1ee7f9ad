"""A saved guard notices when the one live reader no longer reads as it did."""

import pickle
import warnings
from dataclasses import replace
from pathlib import Path

import pytest

from skadvtext import TamperDetector, load, save
from skadvtext.exceptions import ReadingChangedWarning
from skadvtext.repair import DisguiseRepairer
from skadvtext.repair._languages import get_script
from tests.toys import TEXTS, lexicon_model

FROZEN = Path(__file__).parent / "frozen"


def opened(path):
    return load(path, model=lexicon_model())


@pytest.fixture
def no_warning():
    with warnings.catch_warnings(action="error", category=ReadingChangedWarning):
        yield


@pytest.mark.parametrize(
    "sample",
    [
        "format_1/TamperDetector",
        "format_2/MSPDetector",
        "format_3/TamperDetector",
    ],
)
def test_a_file_that_is_read_as_it_was_has_no_warning_of_that(sample, no_warning):
    assert opened(FROZEN / f"{sample}.skadv").predict(TEXTS[:1]).tolist() == [0]


def without(table):
    return lambda name: replace(get_script(name), **{table: {}})


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("_words.decoder._BEAM_WIDTH", 4),
        ("_words.tricks.get_script", without("usual_signs")),
        ("_words.tricks.get_script", without("rare_signs")),
        ("_words.tricks.get_script", without("sounds")),
        ("_fold.fold.without_marks", lambda *_: ()),
        ("_fold.fold.into_own_scripts", lambda *_: ()),
    ],
)
def test_a_frozen_guard_notices_a_broken_reader(monkeypatch, name, broken):
    monkeypatch.setattr(f"skadvtext.repair.{name}", broken)
    with pytest.warns(ReadingChangedWarning, match=r"\d+ of 50 probe strings.*recalibrate"):
        opened(FROZEN / "format_3" / "Tamper-protect.skadv")


def test_a_guard_warns_of_another_reading_until_it_is_recalibrated_on_texts(tmp_path):
    guard = TamperDetector(lexicon_model(), protect=1).fit(TEXTS)
    guard.reading_["probes"]["fr33"] = []
    save(guard.recalibrate(fpr=0.2), tmp_path / "guard.skadv")
    with pytest.warns(ReadingChangedWarning):
        opened(tmp_path / "guard.skadv")
    save(guard.recalibrate(TEXTS), tmp_path / "guard.skadv")
    with warnings.catch_warnings(action="error"):
        opened(tmp_path / "guard.skadv")


def test_a_pickle_warns_too_and_names_the_library_that_changed():
    guard = TamperDetector(lexicon_model(), protect=1).fit(TEXTS)
    guard.reading_["versions"]["wordfreq"] = "0.1"
    with warnings.catch_warnings(action="error"):  # a new version alone is no change
        pickle.loads(pickle.dumps(guard))
    guard.reading_["probes"]["fr33"] = []
    with pytest.warns(ReadingChangedWarning, match="1 of 51.*wordfreq was 0.1"):
        pickle.loads(pickle.dumps(guard))


def test_costs_are_laid_over_the_defaults():
    usual, cheap = DisguiseRepairer(), DisguiseRepairer(costs={"leet": 1.0})
    assert cheap.costs == {**usual.costs, "leet": 1.0}
    one, other = (max(r.plausibility for r in own.propose("pr1ze")) for own in (usual, cheap))
    assert other == pytest.approx(one + usual.costs["leet"] - 1)
    del cheap.costs["usual_sign"]  # as in a pickle from before that edit had its name
    assert pickle.loads(pickle.dumps(cheap)).costs == {**usual.costs, "leet": 1.0}
    with pytest.warns(UserWarning, match="no edit named 'leat'"):
        DisguiseRepairer(costs={"leat": 1.0})
