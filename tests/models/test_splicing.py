"""Spliced ids are the tokenizer's own, and a variant is one query however it was made."""

import copy
from functools import cache

import numpy as np
import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV
from tokenizers import AddedToken, Regex, normalizers

from skadvtext import CheckHardDetector, make_attack_set
from skadvtext._utils.pairs import Pair, Side, as_asked
from skadvtext.detectors import ADDMUDetector, FGWSDetector, RSVDetector, WDRDetector
from skadvtext.models import ThresholdAdapter, TransformerModel, Variants, as_model, edits_of
from skadvtext.models._torch.tokens import Tokens, chunks, splicer
from skadvtext.text import EditedText, Word
from tests.tiny import tiny_model, tiny_tokenizer
from tests.toys import ODD_TEXTS, TEXTS

NAMES = {
    "WordPiece": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "byte-level BPE": "FacebookAI/roberta-base",
    "byte-level BPE with no special tokens": "distilbert/distilgpt2",
    "SentencePiece": "FacebookAI/xlm-roberta-base",
}
WORDS = ["good", "Film", "isn't", "'s", "12", "3.5", "unbelievably", ",", "...", "(", "x" * 120]
WORDS += ["caf\u00e9", "e\u0301", "\u0301", "\u0130", "\u03a3", "\ufb01", "\u4e2d\u6587", "\u0600"]
WORDS += ["\U0001f600", "\U0001f469\u200d\U0001f4bb", "\u200b", "\ufeff", "\x00", "\ud800"]
WORDS += ["[SEP]", "[MASK]", "</s>", "<mask>", "<|endoftext|>", "<hungry>", "\u00b4", "\u2581"]
SPACES = [" "] * 12 + ["", "", "  ", "   ", "\n", "\t", " \n", "\r\n ", "\u00a0", "\u3000", "\x1c"]
pieces = st.tuples(st.sampled_from(SPACES), st.sampled_from(WORDS + WORDS[:8] * 4))
texts = st.builds(
    lambda parts, end: "".join(map("".join, parts)) + end,
    st.lists(pieces, max_size=12),
    st.sampled_from(["", "", "", " ", "\n"]),
)
replacements = st.sampled_from([*WORDS, *WORDS[:8] * 4, "", " ", "two words", "end ", "a\nb"])


@st.composite
def edited(draw, pairs):
    text = draw(texts)
    if pairs:
        field, other = draw(st.integers(0, 1)), draw(texts)
        text = Side(Pair((other, text) if field else (text, other)), field)
    variants = [EditedText(text)]
    for _ in range(3):
        cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=3, unique=True)))
        limits = zip(cuts, [*cuts[1:], len(text)], strict=False)
        spans = [(start, min(limit, start + draw(st.integers(0, 4)))) for start, limit in limits]
        edits = {Word(text[a:b], a, b): draw(replacements) for a, b in reversed(spans)}
        variants.append(EditedText(text, edits))
    return variants


@cache
def tokens_of(kind, side, truncation="longest_first"):
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAMES[kind], truncation_side=side)
    tokenizer.add_tokens([AddedToken("<hungry>", rstrip=True)])  # it eats the space after it
    return Tokens(tokenizer, tiny_model()[0], 24, truncation)


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("kind", NAMES)
@settings(max_examples=100)
@given(data=st.data(), pairs=st.booleans())
def test_spliced_ids_and_keys_are_those_of_the_strings(kind, side, data, pairs):
    tokens = tokens_of(kind, side)
    variants = [one for _ in range(3) for one in data.draw(edited(pairs))]
    strings = as_asked([one.text for one in variants])
    spliced = tokens.splicer.splice(
        Variants.of([(one.original, edits_of(one.edits)) for one in variants])
    )
    assert list(spliced) == strings
    assert tokens.encode(spliced).equals(tokens.encode_strings(strings))
    assert tokens.splicer is not None
    keys = spliced.cache_keys()
    assert keys == tokens.splicer.splice(strings).cache_keys()
    assert len(set(keys)) == len(set(strings))
    if not pairs:
        assert tokens.windows(strings) == list(map(tokens._window, strings))


@pytest.mark.parametrize("kind", NAMES)
@pytest.mark.parametrize("truncation", ["longest_first", "only_first"])
def test_ordinary_texts_are_spliced_even_where_they_are_cut(kind, truncation, monkeypatch):
    tokens, long = tokens_of(kind, "right", truncation), "It's a  caf\u00e9, so good! " * 9
    for rows in ([*TEXTS, long], [(long, "a film"), (TEXTS[0], "good")]):
        expected = tokens.encode_strings(rows)
        with monkeypatch.context() as patch:
            patch.setattr(splicer, "_FIRST_CHECKED", 0)
            patch.setattr(splicer, "_CHECKED_EVERY", 10**9)
            tokens.splicer._n_spliced = 1
            assert tokens.splicer.encode(rows, from_strings=None).equals(expected)


def test_texts_that_hash_alike_or_share_their_words_have_their_own_keys():
    rows = ["ab", "\u6261", "a b", "b a", "a b a", "a a b", "a  b", " a b", "a b ", ""]
    splice = tokens_of("WordPiece", "right").splicer.splice
    keys = splice(rows).cache_keys() + splice([("a", " b"), (" b", "a"), ("a b", "")]).cache_keys()
    assert len(set(keys)) == len(rows) + 3


class ByStrings(TransformerModel):
    """A subclass gets strings, and here no id is spliced either."""

    def compute_logits(self, texts):
        assert type(texts) is list
        self._classifier.tokens.splicer = None
        return super().compute_logits(texts)


def with_normalizer(normalizer):
    tokenizer = tiny_tokenizer()
    tokenizer.backend_tokenizer.normalizer = normalizer
    return tokenizer


def with_phrase():
    (tokenizer := tiny_tokenizer()).add_tokens(["is good"])
    return tokenizer


@pytest.mark.parametrize(
    "make",
    [
        with_phrase,
        lambda: with_normalizer(normalizers.Replace("is good", "bad")),
        lambda: with_normalizer(normalizers.Sequence([normalizers.Replace(Regex(r"s\s+g"), "")])),
    ],
)
def test_a_tokenizer_that_reads_across_spaces_gets_strings(make):
    assert Tokens(make(), tiny_model()[0]).splicer is None


def test_a_difference_that_shows_late_ends_splicing_and_its_replies_are_not_used(monkeypatch):
    monkeypatch.setattr(chunks, "_replaces_phrases", lambda _: False)
    target = tiny_model()[0], with_normalizer(normalizers.Replace("is good", "bad"))
    model = as_model(target)
    model.predict_logits([f"film good {n} is" for n in range(100)])
    assert model._classifier.tokens.splicer is not None
    late = [f"cast is good {n}" for n in range(200)]
    model.predict_logits(late[:3])
    expected = ByStrings(target).predict_logits(late)
    model.predict_logits(late)
    assert model._classifier.tokens.splicer is None
    np.testing.assert_allclose(model.predict_logits(late), expected, atol=1e-5)


def test_a_full_table_starts_anew_and_the_cache_still_knows_the_texts(tiny_bert, monkeypatch):
    monkeypatch.setattr(chunks, "_MOST_BYTES", 100)
    model = as_model(tiny_bert)
    model.predict(TEXTS)
    table = model._classifier.tokens.splicer._table
    model.predict(TEXTS[::-1])
    assert (model.n_queries_, model._classifier.tokens.splicer._table is table) == (48, False)


DETECTORS = [
    CheckHardDetector(),
    CheckHardDetector(tau=0.5, auxiliary=["pwws", "deepwordbug", {"film": ["", "a film"]}]),
    CheckHardDetector(max_queries=12, auxiliary="pruthi"),
    WDRDetector(),
    RSVDetector(n_copies=4),
    FGWSDetector(delta=100),
    ADDMUDetector(n_copies=4, model_uncertainty=False),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("detector", DETECTORS, ids=repr)
def test_a_detector_has_the_same_scores_and_queries_either_way(tiny_bert, detector, pairs):
    X = [*TEXTS[:12], *ODD_TEXTS[:6], "the film, the plot: good " * 9]
    X = list(zip(reversed(X), X, strict=True)) if pairs else X
    found = []
    for model in (as_model(tiny_bert), ByStrings(tiny_bert)):
        fitted = copy.copy(detector).set_params(model=model, editable="both")
        fitted.fit(X, np.arange(len(X)) % 2)
        found.append((fitted.adversarial_score(X), model.n_queries_))
    np.testing.assert_allclose(found[0][0], found[1][0], atol=1e-4)
    assert found[0][1] == found[1][1]


@pytest.mark.parametrize("attack", ["pwws", "hard_label", "deepwordbug", "disguise"])
def test_an_attack_finds_the_same_texts_either_way(tiny_bert, attack):
    kinds = (TransformerModel, ByStrings)
    sets = [make_attack_set(kind(tiny_bert), TEXTS[:16], attack=attack) for kind in kinds]
    assert sets[0].y.any()
    assert sets[0].X.tolist() == sets[1].X.tolist()
    assert sets[0].n_queries.tolist() == sets[1].n_queries.tolist()


@pytest.mark.filterwarnings("ignore:support_models")
def test_exact_checkhard_makes_no_string_but_for_its_checks(tiny_bert, monkeypatch):
    made, read = [], Variants.__iter__
    monkeypatch.setattr(Variants, "__iter__", lambda own: made.append(len(own)) or read(own))
    target, support = ThresholdAdapter(tiny_bert, 1), as_model(tiny_model("distilbert"))
    CheckHardDetector(target, support_models=[support]).fit(TEXTS)
    assert sum(made) < 2 * 64 + 0.01 * target.n_queries_ + 0.01 * support.n_queries_ < 200
    assert support.n_queries_ > 1000


def test_a_grid_search_asks_about_no_variant_twice(tiny_bert, attacks):
    model, seen = TransformerModel(tiny_bert, device="cpu"), []
    run = model._classifier.run
    model._classifier.run = lambda texts: seen.extend(texts) or run(texts)
    grid = {"lambda_adv": [0.2, 0.38, 0.6], "tau": [0.5, 1.0]}
    GridSearchCV(CheckHardDetector(model), grid, cv=2).fit(attacks.X, attacks.y)
    assert len(seen) == len(set(seen)) == model.n_queries_ > 1000
