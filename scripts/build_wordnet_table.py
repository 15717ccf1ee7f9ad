"""Build the synonym table that ships in the package from WordNet 3.0's database files.

    python scripts/build_wordnet_table.py /usr/share/wordnet

That folder is where Debian's ``wordnet-base`` puts them. The table is xz-compressed JSON of
the form ``{section: {part of speech: {word: entry}}}``. In "synonyms" and "exceptions" an
entry is space-separated words; in "counts" it is how often WordNet's corpus uses the word so.
"""

import argparse
import json
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from skadvtext.text import split_words

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
SENSE_TYPES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
TABLE = Path(__file__).parents[1] / "skadvtext" / "perturb" / "data" / "wordnet.json.xz"
ADJECTIVE_MARKER = re.compile(r"\(\w+\)$")


def records(path: Path) -> Iterator[list[str]]:
    """Yield the fields of each line below the licence, whose lines are indented."""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith(" "):
            yield line.split()


def read_synsets(path: Path) -> dict[str, list[str]]:
    """Map each synset's offset to its one-word lemmas."""
    synsets = {}
    for offset, _, _, count, *rest in records(path):
        lemmas = [ADJECTIVE_MARKER.sub("", lemma) for lemma in rest[: 2 * int(count, 16) : 2]]
        synsets[offset] = [
            lemma for lemma in lemmas if "_" not in lemma and len(split_words(lemma)) == 1
        ]
    return synsets


def read_synonyms(folder: Path, part: str) -> dict[str, str]:
    """Map each lemma to the lemmas of all its senses, commonest sense first."""
    synsets = read_synsets(folder / f"data.{part}")
    synonyms = {}
    for lemma, _, count, *rest in records(folder / f"index.{part}"):
        words = dict.fromkeys(word for offset in rest[-int(count) :] for word in synsets[offset])
        if words:
            synonyms[lemma] = " ".join(words)
    return synonyms


def read_exceptions(folder: Path, part: str) -> dict[str, str]:
    """Map each irregular form to its base forms."""
    return {form: " ".join(bases) for form, *bases in records(folder / f"{part}.exc")}


def read_counts(folder: Path) -> dict[str, Counter[str]]:
    """Count each lemma's tagged uses as each part of speech."""
    counts: dict[str, Counter[str]] = {part: Counter() for part in PARTS_OF_SPEECH}
    for key, _, count in records(folder / "cntlist.rev"):
        lemma, sense = key.split("%")
        counts[SENSE_TYPES[sense[0]]][lemma] += int(count)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder with data.noun and index.noun")
    parser.add_argument("--output", type=Path, default=TABLE)
    arguments = parser.parse_args()
    table = {
        "synonyms": {part: read_synonyms(arguments.folder, part) for part in PARTS_OF_SPEECH},
        "exceptions": {part: read_exceptions(arguments.folder, part) for part in PARTS_OF_SPEECH},
        "counts": read_counts(arguments.folder),
    }
    arguments.output.write_bytes(lzma.compress(json.dumps(table, separators=(",", ":")).encode()))


if __name__ == "__main__":
    main()
