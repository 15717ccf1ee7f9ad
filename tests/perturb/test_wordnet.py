import lzma
import subprocess
import sys
from pathlib import Path

import nltk
import pytest
from nltk.corpus.reader import WordNetCorpusReader

from scripts.build_nltk_data import build
from skadvtext.perturb import Perturbation, WordNetSynonyms, _wordnet
from skadvtext.text import split_words
from tests.toys import ROOT

DATABASE = Path("/usr/share/wordnet")
needs_database = pytest.mark.skipif(not DATABASE.is_dir(), reason="wordnet-base is not installed")


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    """Make Debian's WordNet the only data that nltk sees."""
    build(DATABASE, tmp_path)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    return tmp_path / "corpora"


@needs_database
@pytest.mark.filterwarnings("ignore:The multilingual functions")
def test_the_table_agrees_with_nltk(corpora):
    reader = WordNetCorpusReader(str(corpora / "wordnet"), None)
    lemmas = sorted(reader.all_lemma_names())[::40]
    irregular = [line.split()[0] for path in DATABASE.glob("*.exc") for line in path.open()]
    words = [lemma + end for lemma in lemmas for end in ("", "s", "ed", "ing", "er")]
    for word in [*words, *irregular, "Good", "dogses", "involves"]:
        names = {name for synset in reader.synsets(word) for name in synset.lemma_names()}
        expected = {name for name in names if "_" not in name and len(split_words(name)) == 1}
        assert set(_wordnet.synonyms(word)) == expected - {word}, word


@needs_database
def test_the_script_rebuilds_the_shipped_table(tmp_path):
    script, rebuilt = ROOT / "scripts" / "build_wordnet_table.py", tmp_path / "table.xz"
    subprocess.run([sys.executable, script, DATABASE, "--output", rebuilt], check=True)
    shipped = ROOT / "skadvtext" / "perturb" / "data" / "wordnet.json.xz"
    assert lzma.decompress(rebuilt.read_bytes()) == lzma.decompress(shipped.read_bytes())


@needs_database
def test_another_language_goes_through_nltk(corpora):
    (corpora / "omw-1.4" / "fra").mkdir(parents=True)
    lemmas = "".join(
        f"02084071-n\tfra:lemma\t{lemma}\n" for lemma in ("chien", "toutou", "un cabot")
    )
    (corpora / "omw-1.4" / "fra" / "wn-data-fra.tab").write_text("# test\tfra\n" + lemmas)
    assert Perturbation(WordNetSynonyms("fra")).variants("le chien") == ["le toutou"]
    with pytest.raises(ValueError, match="no language='xyz'"):
        Perturbation(WordNetSynonyms("xyz")).variants("chien")


def test_missing_multilingual_data_says_what_to_run(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(LookupError, match="nltk.downloader wordnet"):
        Perturbation(WordNetSynonyms("spa")).variants("perro")


def test_known_synonyms():
    assert set(_wordnet.synonyms("geese")) >= {"goose", "fathead"}
    assert _wordnet.synonyms("film").index("movie") < _wordnet.synonyms("film").index("celluloid")
    assert _wordnet.synonyms("qwzx") == ()


def test_the_word_before_decides_the_part_of_speech():
    variants = Perturbation(WordNetSynonyms(by_part_of_speech=True)).variants
    assert "a movie" in variants("a film")
    assert "a shoot" not in variants("a film")
    assert variants("to film") == ["to shoot", "to take"]
