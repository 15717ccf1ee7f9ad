"""Lay out the nltk data that TextAttack's PWWS, DeepWordBug and Pruthi need, with no download.

    python scripts/build_nltk_data.py /usr/share/wordnet FOLDER

Then point NLTK_DATA at FOLDER. With a network, this does the same:
``python -m nltk.downloader wordnet omw-1.4 stopwords``.
"""

import argparse
import runpy
import shutil
from pathlib import Path

STOP_WORDS = Path(__file__).parents[1] / "skadvtext" / "perturb" / "_stop_words.py"
N_LEXICOGRAPHER_FILES = 45


def build(wordnet: Path, folder: Path) -> None:
    corpora = folder / "corpora"
    shutil.copytree(wordnet, corpora / "wordnet")
    # nltk opens these two, which Debian leaves out, but finding synonyms doesn't use them.
    names = (f"{number:02} file{number} 1\n" for number in range(N_LEXICOGRAPHER_FILES))
    (corpora / "wordnet" / "lexnames").write_text("".join(names))
    (corpora / "wordnet" / "index.sense").touch()
    (corpora / "omw-1.4").mkdir()
    (corpora / "stopwords").mkdir()
    words = runpy.run_path(str(STOP_WORDS))["ENGLISH_STOP_WORDS"]
    (corpora / "stopwords" / "english").write_text("\n".join(sorted(words)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("folder", type=Path)
    build(**vars(parser.parse_args()))
