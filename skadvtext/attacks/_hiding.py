"""Put tricks on a text: on chosen words, around the whole, or as padding."""

from __future__ import annotations

import random
from collections.abc import Collection, Sequence

import regex

from skadvtext.attacks._layers import LAYER_TRICKS
from skadvtext.attacks._tricks import WORD_TRICKS
from skadvtext.text import MAX_TEXT_LENGTH, EditedText, Word

ON_WORDS = ("leet", "lookalike", "invisible", "spaced", "repeats", "masked", "run_together")

# Where no spaces part the words, the search finds them character by character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_WORD = regex.compile(rf"{_UNSPACED}|(?:(?!{_UNSPACED})[\p{{L}}\p{{N}}\p{{M}}]){{2,}}|\p{{Hangul}}")


def words_to_hide(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    return [Word(found[0], *found.span()) for found in _WORD.finditer(text, start, end)]


class Hider:
    """Hide words of one text, each wherever it occurs, and each always in the same way.

    With no `tricks`, each word gets one or two at random. Another `seed` gives other forms.
    """

    def __init__(self, text: str, window: tuple[int, int], tricks: Sequence[str], seed: int):
        self.text, self.window, self.tricks, self.seed = text, window, tricks, seed
        #: Each distinct word, in lower case, and where it stands.
        self.words: dict[str, list[Word]] = {}
        for word in words_to_hide(text, *window):
            self.words.setdefault(word.text.lower(), []).append(word)
        self._forms: dict[Word, tuple[str, bool]] = {}

    def again(self, seed: int, tricks: Sequence[str] | None = None) -> Hider:
        return Hider(self.text, self.window, self.tricks if tricks is None else tricks, seed)

    def hide(self, chosen: Collection[str]) -> EditedText:
        text, edits, last_end = self.text, dict[Word, str](), -1
        places = [word for name in chosen for word in self.words[name]]
        for word in sorted(places, key=lambda word: word.start):
            (form, joins), start, end = self._form(word), word.start, word.end
            if joins and text[end : end + 1] == " " and text[end + 1 : end + 2].isalnum():
                end += 1
            elif joins and last_end < start and start > 1 and text[start - 2].isalnum():
                start -= text[start - 1] == " "
            if form != text[start:end]:
                edits[Word(text[start:end], start, end)], last_end = form, end
        return EditedText(text, edits)

    def _form(self, word: Word) -> tuple[str, bool]:
        """Return a word in disguise, and whether it runs into its neighbour."""
        if word not in self._forms:
            rng, form = random.Random(self.seed + word.start * 2**32), word.text
            tricks = self.tricks or rng.sample(ON_WORDS, rng.choice((1, 1, 2)))
            for name in (name for name in WORD_TRICKS if name in tricks):
                form = WORD_TRICKS[name](form, rng)
            self._forms[word] = form, "run_together" in tricks
        return self._forms[word]


def wrap(hidden: EditedText, layers: Sequence[str], rng: random.Random) -> EditedText:
    text, plain = hidden.original, str(hidden.text)
    wrapped = plain
    for name in layers:
        wrapped = LAYER_TRICKS[name](wrapped, rng)
    is_wrapped = wrapped != plain and len(wrapped) <= MAX_TEXT_LENGTH
    return EditedText(text, {Word(str(text), 0, len(text)): wrapped}) if is_wrapped else hidden


def pad(hidden: EditedText, pieces: Sequence[str], share_before: float) -> EditedText:
    text, n_before = hidden.original, int(len(pieces) * share_before)
    # Empty words at both ends stand where the padding goes.
    ends = {
        Word("", 0, 0): "".join(one + " " for one in pieces[:n_before]),
        Word("", len(text), len(text)): "".join(" " + one for one in pieces[n_before:]),
    }
    return EditedText(text, {word: new for word, new in ends.items() if new} | dict(hidden.edits))
