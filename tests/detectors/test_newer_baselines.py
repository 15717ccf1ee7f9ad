"""VoteTRANS, MLMD, and Mahalanobis with a corpus, against their definitions written out."""

from collections import Counter

import numpy as np
import pytest

from skadvtext import MahalanobisDetector, MLMDDetector, VoteTransDetector, load, save
from skadvtext.models import language
from skadvtext.text import EditedText, split_words
from tests.toys import MANY_TEXTS, TEXTS, lexicon_labels, lexicon_logits, lexicon_model

WORDS = {
    "good": ["bad", "great"],
    "dull": ["good", "weak", "bad"],
    "superb": ["bad", "dull", "good"],
}
MODEL = lexicon_model()


def variants(text, word, options):
    return [EditedText(text, {word: new}).text for new in options]


def is_voted_down(text, models):
    for word in split_words(text):
        some = variants(text, word, WORDS.get(word.text, ()))
        votes = Counter(label for model in models for label in (model(some) if some else ()))
        winners = {label for label in votes if votes[label] == max(votes.values())}
        if winners and winners != {models[0]([text])[0]}:
            return True
    return False


def three_classes(texts):
    return [2 if "weak" in text else int(lexicon_labels([text])[0]) for text in texts]


@pytest.mark.filterwarnings("ignore:support_models")
@pytest.mark.parametrize(
    "models", [[lexicon_labels], [three_classes], [lexicon_labels, lambda texts: [1] * len(texts)]]
)
def test_votetrans_flags_a_lost_or_a_tied_vote(models):
    detector = VoteTransDetector(models[0], auxiliary=WORDS, support_models=models[1:], threshold=0)
    expected = [is_voted_down(text, models) for text in TEXTS]
    assert detector.fit(TEXTS).predict(TEXTS).tolist() == expected
    assert 0 < sum(expected) < len(TEXTS)


def test_votetrans_scores_the_lead_and_names_the_word():
    detector = VoteTransDetector(MODEL, auxiliary=WORDS, threshold=0).fit(TEXTS)
    scores = detector.adversarial_score(["superb", "good", "dull", "long"])
    assert scores == pytest.approx([1 / 3, 0, -1 / 3, -1], abs=1e-5)
    assert detector.suggest(["a superb one"])[0][0].word == "superb"


def test_mlmd_is_the_share_of_fills_that_change_the_label():
    name, texts = "distilbert/distilbert-base-uncased", ["a good film", "it was so dull", "?"]
    detector, expected = MLMDDetector(MODEL, language_model=name, threshold=0.2).fit(texts), []
    for text in texts[:2]:
        words = split_words(text)
        fills = language.fills(name, [(text[: one.start], text[one.end :]) for one in words], 3)
        some = [one for pair in zip(words, fills, strict=True) for one in variants(text, *pair)]
        assert len(some) == 3 * len(words)
        expected.append(np.mean(lexicon_labels(some) != lexicon_labels([text])))
    assert detector.adversarial_score(texts) == pytest.approx([*expected, 0])
    assert expected[0] > 0


def test_mahalanobis_learns_from_its_corpus_and_only_the_threshold_from_fit(tmp_path):
    corpus = [*MANY_TEXTS[:30], "good great superb", "bad dull"]
    detector = MahalanobisDetector(MODEL, corpus=[*corpus, *TEXTS[:9]], fpr=0.1).fit(TEXTS)
    logits, labels = lexicon_logits(corpus), lexicon_labels(corpus)
    assert detector.means_ == pytest.approx(np.array([logits[labels == c].mean(0) for c in (0, 1)]))
    assert detector.clean_scores_.tolist() == sorted(detector.adversarial_score(TEXTS))
    save(detector, tmp_path / "m.skadv")
    assert load(tmp_path / "m.skadv", model=MODEL).examine(TEXTS) == detector.examine(TEXTS)
    with pytest.raises(ValueError, match="that are not in X"):
        MahalanobisDetector(MODEL, corpus=TEXTS).fit(TEXTS)


def test_with_a_corpus_it_reads_a_transformers_logits(tiny_bert):
    detector = MahalanobisDetector(tiny_bert, corpus=MANY_TEXTS[:20]).fit(TEXTS)
    assert detector.features_ == "logits"
