"""Derive the recipes' similarity thresholds for the sentence encoder that stands in for USE.

TextAttack's logs hold edits that passed the published thresholds. Each of ours is the cosine
that 90% of those edits reach under all-MiniLM-L6-v2, measured as the recipe measures it.
"""

import numpy as np

from benchmarks.common.harness import run_tables
from skadvtext.io import read_attack_log
from skadvtext.perturb import SentenceSimilarity
from skadvtext.text import EditedText, split_words

LOGS = {
    "textbugger": ("sst2_bert_textbugger.txt", None),
    "textfooler": ("sst2_bert_textfooler.csv", 15),
    "bae": ("sst2_bert_bae_no_markup.csv", 15),
}


def accepted_edits(log, window):
    for row in np.flatnonzero(log.y):
        original = log.X[row - 1]
        old, new = split_words(original), split_words(log.X[row])
        if len(old) != len(new) or len(old) < (window or 0):  # TextAttack skips short texts
            continue
        edits = {was: now.text for was, now in zip(old, new, strict=True) if was.text != now.text}
        if window is None:
            yield EditedText(original, edits)
        else:
            yield from (EditedText(original, {word: edits[word]}) for word in edits)


def thresholds(arguments):
    for attack, (name, window) in LOGS.items():
        edits = list(accepted_edits(read_attack_log(arguments.data / "logs" / name), window))
        cosine = np.quantile(SentenceSimilarity(0, window)._cosines(edits), 0.1)
        yield {"Attack": attack, "Edits": len(edits), "Cosine": round(cosine, 2)}


if __name__ == "__main__":
    run_tables(__doc__, similarity_thresholds=thresholds)
