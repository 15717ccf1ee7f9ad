"""What a word may become: candidates and constraints."""

from skadvtext.perturb._base import Candidates, Constraint, Perturbation, match_case
from skadvtext.perturb._characters import HOMOGLYPHS, CharacterEdits
from skadvtext.perturb._constraints import ChangedWords, EditDistance, PartOfSpeech
from skadvtext.perturb._contextual import Fluency, MaskedFills, SentenceSimilarity
from skadvtext.perturb._embeddings import EmbeddingDistance, EmbeddingNeighbors
from skadvtext.perturb._frequency import (
    count_words,
    general_english,
    log_frequency,
    percentile,
    usual_form,
)
from skadvtext.perturb._lexical import SememeCandidates, WordCandidates, WordNetSynonyms
from skadvtext.perturb._recipes import ATTACK_NAMES, as_perturbation, get_perturbation
from skadvtext.perturb._recipes import _Pool as Pool
from skadvtext.perturb._resources import neighbor_list, read_word_lists
from skadvtext.perturb._stop_words import ENGLISH_STOP_WORDS
from skadvtext.perturb._wordnet import inflections, parts_of_speech, synonyms

__all__ = [
    "ATTACK_NAMES",
    "Candidates",
    "ChangedWords",
    "CharacterEdits",
    "Constraint",
    "EditDistance",
    "EmbeddingDistance",
    "EmbeddingNeighbors",
    "Fluency",
    "MaskedFills",
    "PartOfSpeech",
    "Perturbation",
    "SememeCandidates",
    "SentenceSimilarity",
    "WordCandidates",
    "WordNetSynonyms",
    "get_perturbation",
]
