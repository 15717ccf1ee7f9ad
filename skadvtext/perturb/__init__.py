"""What a word may become: candidates and constraints."""

from skadvtext.perturb._base import Candidates, Constraint, Perturbation
from skadvtext.perturb._characters import CharacterEdits
from skadvtext.perturb._constraints import ChangedWords, EditDistance, PartOfSpeech
from skadvtext.perturb._contextual import Fluency, MaskedFills, SentenceSimilarity
from skadvtext.perturb._embeddings import EmbeddingDistance, EmbeddingNeighbors
from skadvtext.perturb._lexical import SememeCandidates, WordCandidates, WordNetSynonyms
from skadvtext.perturb._recipes import ATTACK_NAMES, get_perturbation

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
