"""Judge one token by its looks: is it near a telling word, or written as no honest word is?"""

from __future__ import annotations

import math
import re
from collections.abc import Collection

import regex
from anyascii import anyascii

from skadvtext.repair._fold import is_some_spelling
from skadvtext.repair._kinds import BARRIER, without_ordinary
from skadvtext.repair._languages import UNSPACED_SCRIPTS
from skadvtext.repair._screen.index import SHORTEST_WORD, Index
from skadvtext.repair._words import COMMON, Tangles, scripts_of, unbroken
from skadvtext.text import UNSPACED

# A token is ordinary, one letter, one sign, or an odd piece of a telling word.
PLAIN, LETTER, SIGN, PIECE = "pLsP"
# It is near a telling word, a rare synonym of one, or a tangle with one.
NEAR, SYNONYM, TANGLED = "NST"
# It is odd for its signs; or of a kind that the fold may change, and otherwise ordinary or odd.
ODD, FOREIGN, FOREIGN_AND_ODD = "OfF"
_LONGEST_WORD = 60
# A longer word after @ is a name, and not leet.
_LONGEST_LEET = 8

EDGES = ".,!?:;\"'()[]-\u2026\u201c\u201d\u2018\u2019\xab\xbb\u060c\u061f\u2013\u2014\xbf\xa1"
# Some letters in boxes and circles are emoji too.
_EMOJI = (
    r"[[\p{Extended_Pictographic}\p{Emoji_Modifier}\u2500-\u2775]"
    r"--[\u2139\u24c2\U0001f110-\U0001f1ff]]"
)
_NO_LETTER = regex.compile(
    rf"(?:[\p{{P}}\p{{Sm}}\p{{Sc}}\x21-\x40\x5b-\x60\x7b-\x7e]|{_EMOJI}[\ufe0f\u200d]*+)++",
    regex.V1,
)
_EMOJIS, _LATIN = regex.compile(rf"{_EMOJI}[\ufe0f\u200d]*+", regex.V1), re.compile("[a-zA-Z]")
_BETWEEN_WORDS = re.compile(r"(?:\\n|[-.,:;!?/|()\"\u2026\u2014])+#?|#")
_HAS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_CONTRACTION = re.compile(r"([^\W\d_]+)['\u2019](?i:[stmd]|ll|re|ve|all)")
_APOSTROPHE = re.compile(r"['\u2019`]")
_MENTION_OR_AMOUNT = re.compile(r"@\w+|[a-z]\d+|\W*\d[\d\W]*(?:[a-z]{1,2}|x\d+)?")
# Letters with the signs that may be leet among them, and those of such runs that are ordinary.
_RUN = re.compile(r"(?:[^\W_]|[@$\u20ac\xa2]|!(?=[a-z\d]))+")
_ORDINARY_RUN = re.compile(r"\d*[^\W\d_]{3,}\d*|[^\W\d_]{0,2}\d+[^\W\d_]{0,2}|\w*@\w{4,}|[@$]\w+")
_MASKED = re.compile(r"[^\W_](?:[*#%\u2022]{2,}|[*%\u2022]+[^\W_]|[#_]+[^\W_]{1,3}\b)")
_LETTERS, _LONG_NUMBER = re.compile(r"[^\W\d_]+"), re.compile(r"\d{3}")
_PASSES_FOR_L = re.compile(r"[a-z]I")


class Judge:
    def __init__(self, index: Index, tangles: Tangles, synonyms: Collection[str]) -> None:
        """`synonyms` holds the rare words that may stand for telling ones."""
        self.index, self.known, self.tangles, self.synonyms = index, index.known, tangles, synonyms
        languages = index.reader.lexicon.languages
        self._reads_unspaced = any(one.script in UNSPACED_SCRIPTS for one in languages)
        alphabets = ["a-z", *("".join(sorted(one.alphabet)) for one in languages if one.alphabet)]
        self._one_alphabet = re.compile("|".join(f"[{letters}]*" for letters in alphabets))
        self.pieces = index.pieces
        far = (word for word in index.far_words() if word.strip(word[0]))
        self._ordinary = set(far) - set(synonyms)

    def __call__(self, token: str) -> str:
        core = token.strip(EDGES)
        word = core.lower()
        if word in self._ordinary and word.isascii():
            return PIECE if word in self.pieces else PLAIN
        if word[:1] in "#@" and word[1:].isalnum() and word.isascii():
            if word[0] == "#" or len(word) > _LONGEST_LEET:
                return PLAIN
        elif word.isdecimal() and len(word) > 1 and word.isascii() and word.strip(word[0]):
            return PLAIN
        if not (word.isascii() and word.isprintable()) and self._is_foreign(word):
            if word.replace("\N{ARABIC TATWEEL}", "") in self.index.telling:
                return FOREIGN_AND_ODD
            return FOREIGN_AND_ODD if self._is_odd_stranger(core) else FOREIGN
        if len(word) <= 1 or not word.strip(word[0]):
            return LETTER if word.isalnum() else SIGN
        if not word.isalpha():
            is_odd = word[0] != "#" and self._has_odd_signs(core, word)
            if is_odd:
                return ODD
            word = unbroken(word)
        elif self._is_unusual(word):
            if len(word) > _LONGEST_WORD or self._has_odd_capital(core):
                return ODD
            if self._is_near(core):
                return NEAR
            if word in self.synonyms:
                return SYNONYM
        return PIECE if word in self.pieces else self._tangled_or_plain(core)

    def _tangled_or_plain(self, core: str) -> str:
        return TANGLED if self.tangles.may_be_tangled(core) and self.tangles.dig(core) else PLAIN

    def _is_near(self, word: str, least: float = -math.inf) -> bool:
        """Return whether the guesser finds a telling word in it, or more than two words."""
        guesses = self.index.reader.guesses(word) if self.index.is_near(word) else ()
        return any(self.index.tells(one.replacement) for one in guesses if one.plausibility > least)

    def _is_unusual(self, word: str) -> bool:
        is_rare = self.known.get(word, COMMON) <= COMMON and word not in self.index.telling
        return is_rare and len(word) >= SHORTEST_WORD and word not in self._ordinary

    def _is_foreign(self, word: str) -> bool:
        if self._reads_unspaced and _HAS_UNSPACED.search(word):
            return True
        letters = word if word.isalpha() else _NO_LETTER.sub("", word)
        return not self._one_alphabet.fullmatch(letters)

    def _is_odd_stranger(self, core: str) -> bool:
        """Most words with a strange letter are names, which are like nothing that tells."""
        if "#" in core or len(core) > _LONGEST_WORD or len(scripts_of(core)) > 1:
            return "#" not in core
        if _LATIN.search(core) and not _is_spelled_somewhere(core):
            return True
        plain = "".join(filter(str.isprintable, anyascii(core)))
        return self.index.may_be_leet(core) or self(plain) in (NEAR, ODD, LETTER)

    def _has_odd_capital(self, core: str) -> bool:
        return "I" in core and bool(_PASSES_FOR_L.search(core)) and self.index.may_be_leet(core)

    def _has_odd_signs(self, core: str, word: str) -> bool:
        index = self.index
        if word in index.telling or word.startswith(("http://", "https://")):
            return False
        if _MENTION_OR_AMOUNT.fullmatch(word):  # unless it is leet, as "4ds" and "@ds" may be
            return self._is_leet(core)
        if contraction := _CONTRACTION.fullmatch(core):
            return word[-1] != "t" and self._is_odd_run(contraction[1])
        if _APOSTROPHE.sub("", word) in index.telling and word not in self.known:
            return True
        if all(map(self._is_word, _BETWEEN_WORDS.split(word))) and not self._is_leet(core):
            return False
        bare = without_ordinary(core)
        runs = _RUN.findall(bare)
        if _MASKED.search(bare) and any(len(run) <= SHORTEST_WORD for run in runs):
            return True
        if len(runs) > 1 and BARRIER not in bare:
            is_one_by_one = sum(len(run) == 1 for run in runs) > SHORTEST_WORD
            letters = "".join(runs).lower()
            is_masked = len(letters) >= SHORTEST_WORD and not any(map(self._is_word, runs))
            if is_masked and index.may_be_masked(core, letters, "punctuation_as_mask"):
                return True
            if is_one_by_one or self._is_leet(core):
                return True
        return any(map(self._is_odd_run, runs))

    def _is_word(self, part: str) -> bool:
        return len(part) >= SHORTEST_WORD and self.known.get(part.lower(), COMMON) > COMMON

    def _is_odd_run(self, run: str) -> bool:
        if run.isalpha():
            return self._is_unusual(run.lower()) and self._is_near(run, least=0)
        if self._is_leet(run):
            return True
        words = _LETTERS.findall(run)
        if _LONG_NUMBER.search(run) and any(map(self._tells, words)):
            return True
        if all(map(self._is_word, words)):
            return False
        is_one_digit = len(words) == 1 and len(run) == len(words[0]) + 1
        if is_one_digit and self.index.may_be_masked(run, words[0].lower(), "rare_sign"):
            return True
        return not _ORDINARY_RUN.fullmatch(run)

    def _tells(self, word: str) -> bool:
        return word.lower() in self.index.telling or self._is_odd_run(word)

    def _is_leet(self, core: str) -> bool:
        return (
            len(core) >= SHORTEST_WORD and core.lower().islower() and self.index.may_be_leet(core)
        )


def _is_spelled_somewhere(core: str) -> bool:
    is_bare = all(one.isalpha() or one.isascii() or one in EDGES for one in _EMOJIS.sub("", core))
    return is_bare and is_some_spelling(core, "latin")
