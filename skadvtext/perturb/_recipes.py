"""The candidates and constraints of the ten published attacks, by name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skadvtext._utils.files import FilePath
from skadvtext.perturb._base import Constraint, Options, Perturbation, merge_options
from skadvtext.perturb._characters import CharacterEdits
from skadvtext.perturb._constraints import ChangedWords, EditDistance, PartOfSpeech
from skadvtext.perturb._contextual import Fluency, MaskedFills, SentenceSimilarity
from skadvtext.perturb._embeddings import EmbeddingDistance, EmbeddingNeighbors
from skadvtext.perturb._lexical import SememeCandidates, WordNetSynonyms
from skadvtext.text import EditedText, Word

# The published thresholds are for another encoder. The benchmark similarity_thresholds
# derives these from edits that the published recipes accepted.
_TEXTBUGGER_COSINE, _TEXTFOOLER_COSINE, _BAE_COSINE = 0.73, 0.8, 0.9


@dataclass(frozen=True)
class _Files:
    vectors: FilePath | None
    sememes: FilePath | None

    def neighbors(self, n: int) -> EmbeddingNeighbors:
        return EmbeddingNeighbors(n, self.vectors)

    def within(self, squared_distance: float, whole_text: bool = False) -> list[Constraint]:
        """The default neighbour list has no vectors to measure."""
        if self.vectors is None:
            return []
        return [EmbeddingDistance(self.vectors, squared_distance, whole_text)]


_RECIPES: dict[str, Callable[[_Files], Perturbation]] = {
    "pwws": lambda _: Perturbation([WordNetSynonyms()]),
    "deepwordbug": lambda _: Perturbation([CharacterEdits()], [EditDistance(30)]),
    "pruthi": lambda _: Perturbation(
        [CharacterEdits(["swap", "delete", "insert", "keyboard"], everywhere=True, interior=True)],
        [ChangedWords(max_count=1)],
        min_word_length=4,
    ),
    "textbugger": lambda files: Perturbation(
        [
            CharacterEdits(["split", "delete", "swap"], interior=True),
            CharacterEdits(["homoglyph"], everywhere=True),
            files.neighbors(5),
        ],
        [SentenceSimilarity(_TEXTBUGGER_COSINE)],
    ),
    "textfooler": lambda files: Perturbation(
        [files.neighbors(50)],
        [*files.within(1.0), PartOfSpeech(), SentenceSimilarity(_TEXTFOOLER_COSINE, window=15)],
    ),
    "bae": lambda _: Perturbation(
        [MaskedFills(50)], [PartOfSpeech(), SentenceSimilarity(_BAE_COSINE, window=15)]
    ),
    "kuleshov": lambda files: Perturbation(
        [files.neighbors(15)],
        [ChangedWords(max_share=0.5), *files.within(0.2, whole_text=True), Fluency(2.0)],
    ),
    "faster_alzantot": lambda files: Perturbation(
        [files.neighbors(8)],
        [ChangedWords(max_share=0.2), *files.within(0.5), Fluency(5.0, window=6)],
    ),
    "iga": lambda files: Perturbation(
        [files.neighbors(50)], [ChangedWords(max_share=0.2), *files.within(0.5)]
    ),
    "pso": lambda files: Perturbation(
        [SememeCandidates(files.sememes) if files.sememes else WordNetSynonyms("eng", True)]
    ),
}

#: The names that `attack=` and `auxiliary=` accept.
_RECIPES["hard_label"] = _RECIPES["pwws"]
ATTACK_NAMES = tuple(_RECIPES)


def get_perturbation(
    name: str, *, vectors: FilePath | None = None, sememes: FilePath | None = None
) -> Perturbation:
    """Return the candidates and constraints of a published attack.

    Parameters
    ----------
    name : str
        One of `ATTACK_NAMES`.
    vectors : str or path, optional
        Word vectors in text format, for the recipes that use embedding neighbours.
    sememes : str or path, optional
        A HowNet-shaped candidate file, for "pso".

    Examples
    --------
    >>> get_perturbation("pwws").variants("so dull")[:2]
    ['so slow', 'so dumb']
    """
    if name not in _RECIPES:
        raise ValueError(f"Unknown attack {name!r}. Choose from: {', '.join(ATTACK_NAMES)}.")
    return _RECIPES[name](_Files(vectors, sememes))


@dataclass(frozen=True)
class _Pool(Perturbation):
    """Several perturbations as one auxiliary. Each one's candidates meet its own constraints."""

    candidates: Sequence[Any] = ()
    members: Sequence[Perturbation] = ()

    def allows(self, edited: EditedText) -> bool:
        return any(member.allows(edited) for member in self.members)

    def _may_change(self, word: str) -> bool:
        return any(member._may_change(word) for member in self.members)

    def options(self, text: str, words: Sequence[Word], seed: int) -> Options:
        proposals = []
        for member in self.members:
            own = [word for word in words if member._may_change(word.text)]
            options = member.options(text, own, seed)
            proposals.append([options.get(word, []) for word in words])
        return merge_options(words, proposals)

    def options_in_steps(self, text: str, word: Word, seed: int) -> Iterator[list[str]]:
        seen = set[str]()
        for member in (one for one in self.members if one._may_change(word.text)):
            for options in member.options_in_steps(text, word, seed):
                yield [option for option in options if option not in seen]
                seen.update(options)

    def combinable(self, edited: list[EditedText]) -> list[EditedText]:
        return [one for one in edited if self.allows(one)]


def as_perturbation(auxiliary: Any) -> Perturbation:
    """Resolve a name, an attack, candidates, a mapping, a function, or a list of them."""
    auxiliary = getattr(auxiliary, "perturbation", auxiliary)
    if isinstance(auxiliary, Perturbation):
        return auxiliary
    if isinstance(auxiliary, str):
        return get_perturbation(auxiliary)
    if not isinstance(auxiliary, list | tuple):
        return Perturbation([auxiliary])
    if not auxiliary:
        raise ValueError("The list of auxiliaries is empty. Give at least one, such as 'pwws'.")
    return _Pool(members=tuple(map(as_perturbation, auxiliary)))
