"""Compare three recipes' candidates with TextAttack's on the same words. It needs that extra.

TextAttack's embeddings, tagger and sentence encoder are downloads that may not be at hand, so its
neighbours and constraints are judged by the edits in published logs: does ours allow them?
"""

import sys
from unittest.mock import Mock, mock_open, patch

import nltk
import numpy as np

from benchmarks.common.data import corpus
from benchmarks.common.harness import percent, run_tables
from skadvtext.io import read_attack_log
from skadvtext.perturb import Perturbation, get_perturbation
from skadvtext.text import EditedText, split_words

nltk.download, sys.modules["stanza"] = Mock(), Mock()  # importing TextAttack would download data

from textattack import transformations as theirs  # noqa: E402
from textattack.shared import AttackedText  # noqa: E402

N_TEXTS, N_LOGGED = 20, 300
INSIDE = {"skip_first_char": True, "skip_last_char": True}
LOGS = {"textbugger": "sst2_bert_textbugger.txt", "bae": "sst2_bert_bae_no_markup.csv"}


def kinds():
    """Yield each kind of candidate: ours, and TextAttack's as its recipe builds it."""
    pruthi, textbugger, bae = map(get_perturbation, ("pruthi", "textbugger", "bae"))
    swap, delete, insert = (
        theirs.WordSwapNeighboringCharacterSwap,
        theirs.WordSwapRandomCharacterDeletion,
        theirs.WordSwapRandomCharacterInsertion,
    )
    typos = [
        kind(random_one=False, **INSIDE) for kind in (swap, delete, insert, theirs.WordSwapQWERTY)
    ]
    yield "pruthi", "all", pruthi, pruthi.candidates, typos
    bugs = [swap(**INSIDE), delete(**INSIDE), insert(letters_to_insert=" ", **INSIDE)]
    with patch(
        "builtins.open", mock_open()
    ):  # it reads a table that its wheel lacks, for another use
        bugs.append(theirs.WordSwapHomoglyphSwap())
    yield "textbugger", "characters", textbugger, textbugger.candidates[:2], bugs
    fills = theirs.WordSwapMaskedLM(
        method="bae", max_candidates=50, min_confidence=0.0, max_length=64
    )
    yield "bae", "fills", bae, bae.candidates, [fills]


def candidates(arguments):
    texts = corpus(arguments.data, "sst2", "dev").text[:N_TEXTS]
    plain = [" ".join(word for word in text.split() if word.isalpha()) for text in texts]
    for attack, kind, recipe, sources, transformations in kinds():
        counts = []
        for text in plain:
            attacked, words = AttackedText(text), split_words(text)
            chosen = recipe.changeable_words(text, (0, len(text)))
            for word, ours in Perturbation(sources).options(text, chosen, 0).items():
                at = words.index(word)
                found = (
                    new for one in transformations for new in one(attacked, indices_to_modify=[at])
                )
                other = {
                    new.text[word.start : len(new.text) - len(text) + word.end] for new in found
                }
                other.discard(word.text)
                counts.append((len(ours), len(other), len(other & set(ours))))
        ours, other, shared = np.mean(counts, axis=0)
        yield {
            "Attack": attack,
            "Candidates": kind,
            "Words": len(counts),
            "Ours, per word": round(ours, 1),
            "TextAttack's": round(other, 1),
            "Of those, also ours": percent(shared / other),
        }


def logged_edits(arguments):
    for attack, name in LOGS.items():
        log, recipe = read_attack_log(arguments.data / "logs" / name), get_perturbation(attack)
        edits = list(lone_edits(log))[:N_LOGGED]
        for length, is_short in (("under 15 words", True), ("15 or more", False)):
            some = [one for one in edits if (len(split_words(one.original)) < 15) == is_short]
            row = {"Attack": attack, "Texts": length, "Edits": len(some)}
            for rule in recipe.constraints:
                row[f"Pass {type(rule).__name__}"] = percent(np.mean(rule.allows(some)))
            yield row


def lone_edits(log):
    for row in np.flatnonzero(log.y):
        old, new = split_words(log.X[row - 1]), split_words(log.X[row])
        for word, other in zip(old, new, strict=True) if len(old) == len(new) else ():
            if word.text != other.text:
                yield EditedText(log.X[row - 1], {word: other.text})


if __name__ == "__main__":
    run_tables(__doc__, candidates=candidates, logged_edits=logged_edits)
