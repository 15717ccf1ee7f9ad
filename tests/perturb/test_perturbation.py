import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from skadvtext import perturb
from skadvtext.perturb import CharacterEdits, Perturbation, get_perturbation
from skadvtext.perturb._recipes import as_perturbation
from skadvtext.text import EditedText, split_words


def edited(text, **replacements):
    words = [word for word in split_words(text) if word.text in replacements]
    return EditedText(text, {word: replacements[word.text] for word in words})


@pytest.fixture
def vectors(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("4 2\ngood 2 0\nfine 0.96 0.28\nokay 0.6 0.8\nbad -1 0\n")
    return path


def test_an_edit_touches_its_own_span_only():
    assert Perturbation({"ring": ["band"]}).variants("a boring ring") == ["a boring band"]


def test_stop_words_are_spared_but_meaningful_ones_are_not():
    variants = Perturbation(lambda word: ["x"]).variants("The never not serious")
    assert variants == ["The x not serious", "The never not x"]


def test_candidates_are_distinct_ordered_and_never_the_word():
    assert Perturbation(lambda _: {"b", "film", "a"}).variants("film") == ["a", "b"]
    assert Perturbation([{"film": ["b", "b"]}, {"film": ["a", "b"]}]).variants("Film") == ["b", "a"]


def test_a_string_in_place_of_a_list_of_candidates_is_refused():
    with pytest.raises(TypeError, match="candidates for 'film' must be a list"):
        Perturbation({"film": "movie"}).variants("film")


@given(st.text("abcXYZ", min_size=2, max_size=8), st.integers(0, 9))
def test_a_character_edit_is_one_edit(word, seed):
    kinds = ["swap", "substitute", "delete", "insert", "keyboard", "homoglyph", "split"]
    variants = Perturbation(CharacterEdits(kinds, True), stop_words=()).variants(word, seed=seed)
    assert {OSA.distance(word, variant) for variant in variants} == {1}


def test_pruthi_edits_inside_words_of_four_letters():
    variants = get_perturbation("pruthi").variants("bad film")
    assert all(variant.startswith("bad f") and variant.endswith("m") for variant in variants)
    assert {"bad flim", "bad flm", "bad fim", "bad folm", "bad fikm"} <= set(variants)


def test_deepwordbug_draws_four_edits_from_its_seed():
    variants = get_perturbation("deepwordbug").variants
    assert len(variants("wonderful")) == 4
    assert variants("wonderful") == variants("wonderful") != variants("wonderful", seed=1)


def test_a_homoglyph_stays_inside_its_word():
    variants = Perturbation(CharacterEdits("homoglyph", True)).variants(
        "abcdefghijklmnopqrstuvwxyz"
    )
    assert [len(split_words(variant)) for variant in variants] == [1] * 26


def test_neighbors_come_from_the_list_or_from_vectors(vectors):
    assert Perturbation(perturb.EmbeddingNeighbors(2)).variants("Good") == ["Decent", "Nice"]
    assert Perturbation(perturb.EmbeddingNeighbors(2, vectors)).variants("GOOD") == ["FINE", "OKAY"]
    assert get_perturbation("iga", vectors=vectors).variants("good") == ["fine"]


def test_embedding_distance_of_words_and_of_whole_texts(vectors):
    okay = [edited("good bad film", good="okay")]  # 0.8 away; 0.2 as a mean of two known words
    assert perturb.EmbeddingDistance(vectors, 0.79).allows(okay) == [False]
    assert perturb.EmbeddingDistance(vectors, 0.81).allows(okay) == [True]
    assert perturb.EmbeddingDistance(vectors, 0.19, whole_text=True).allows(okay) == [False]
    assert perturb.EmbeddingDistance(vectors, 0.21, whole_text=True).allows(okay) == [True]


def test_sememe_candidates_follow_the_part_of_speech(tmp_path):
    path = tmp_path / "sememes.json"
    path.write_text(json.dumps({"film": {"noun": ["story"], "verb": ["tape"]}}))
    assert get_perturbation("pso", sememes=path).variants("a film") == ["a story"]
    assert get_perturbation("pso", sememes=path).variants("to film") == ["to tape"]


@pytest.mark.parametrize(
    ("constraint", "passes", "fails"),
    [
        (perturb.EditDistance(2), {"dull": "dill", "plot": "plop"}, {"dull": "drab"}),
        (perturb.ChangedWords(max_count=1), {"dull": "x"}, {"dull": "x", "plot": "y"}),
        (perturb.ChangedWords(max_share=0.1), {"dull": "x"}, {"dull": "x", "plot": "y"}),
        (perturb.PartOfSpeech(), {"dull": "drab", "plot": "devise"}, {"dull": "boredom"}),
        (perturb.PartOfSpeech(False), {"plot": "story"}, {"plot": "conspire"}),
        (perturb.SentenceSimilarity(0.8), {"dull": "boring"}, {"plot": "carburettor"}),
        (perturb.SentenceSimilarity(0.8, window=3), {"movie": "film"}, {"movie": "tractor"}),
        (perturb.Fluency(2, model="distilbert/distilgpt2"), {"dull": "good"}, {"dull": "whom"}),
        (perturb.Fluency(5, 6, "distilbert/distilgpt2"), {"plot": "story"}, {"plot": "whereas"}),
    ],
    ids=repr,
)
def test_a_constraint_passes_one_edit_and_fails_another(constraint, passes, fails):
    text = "The plot of the movie is very dull."
    assert constraint.allows([edited(text, **passes), edited(text, **fails)]) == [True, False]


def test_a_pool_keeps_each_members_constraints():
    strict = Perturbation({"film": ["firm", "picture"]}, [perturb.EditDistance(1)])
    pool = as_perturbation([strict, {"film": ["motion"], "good": ["fine"]}])
    assert pool.variants("good film") == ["fine film", "good firm", "good motion"]


def test_an_unknown_name_lists_the_valid_ones():
    with pytest.raises(ValueError, match="Unknown attack 'pws'.*pwws, deepwordbug.*pso"):
        get_perturbation("pws")
