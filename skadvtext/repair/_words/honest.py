"""How unlikely a span is as honest writing: the reading that every repair must beat."""

from __future__ import annotations

import math
from collections.abc import Mapping

import regex

from skadvtext.perturb import parts_of_speech
from skadvtext.repair._words.lexicon import Lexicon, scripts_of

_PIECE = regex.compile(
    r"""(?P<word>\p{L}[\p{L}\p{M}]*+(?:'\p{L}{1,4}(?!\p{L}))?)
    | (?P<number>\p{N}++(?:[.,:/-]\p{N}++)*+)
    | (?P<gap>\s++) | (?P<pause>[.!?,-]{2,}+|\u2026|\.'s\b) | (?P<sign>[^\s\p{L}\p{N}]++)
    """,
    regex.VERBOSE | regex.S,
)
_USUAL_SIGN = regex.compile(
    r"[.,!?:;'\"()\[\]\-/\\\s\u2010-\u2027\u00a1\u00bf\u00ab\u00bb\u00aa\u00ba\u00b2\u00b3\u060c\u061b\u061f"
    r"\u0964\u3001\u3002\uff01-\uff1f\p{Extended_Pictographic}\p{Cf}\p{M}]"
)
_CAMEL_CASE = regex.compile(r"\p{Lu}\p{Ll}++|\p{Lu}{2,}(?!\p{Ll})")
_UNITS = regex.compile(
    r"(?i)st|nd|rd|th|e?r?s|[kmbpxhd]|bn|[ap]m|[kmcg][gmbl]|yo|ft|mins?|secs?|hrs?"
)
_CODE_ENDING = regex.compile(r"(?i)[dkx]")
# Initials, tickers, model numbers and units with a Greek letter: P.G.A, HAL.N, F450, U2.
_CODE = regex.compile(
    r"(?:\p{Lu}\.){1,2}\p{Lu}(?:\.-\p{L}++)?|\p{Lu}{2,4}\.\p{Lu}|\p{Lu}{1,3}-?\d++\p{L}?|\p{L}\d"
    r"|\p{L}{1,2}/\p{L}{1,2}|\d*+[.,]?\d*+\p{Latin}{0,2}[\u00b5\u03b1-\u03be\u03c0\u0394\u03a9]\p{Latin}{0,2}(?:/\w++)?"
)
_DIGIT_AS_A_WORD = regex.compile(r"(\p{L}{3,}+)[24](\p{L}{3,}+)")
_ONE_SCRIPT = regex.compile(r"[a-zA-Z]++|[^a-zA-Z]++")
_INNER_CAPITAL = regex.compile(r"\p{Ll}{2,}+\p{Lu}\p{Ll}{2,}+")
_SHORTEST_STEM, _SHORTEST_PART, _FUNCTION_WORD = 3, 4, -7.5
_USUAL_EDGE, _PAUSE, _COMMON_WORD, _ANY_NAME, _FOREIGN_WORD = 0.3, 1.0, 13.0, 14.0, 15.0


class HonestText:
    """Costs are minus log-probabilities, like the decoder's."""

    def __init__(self, lexicon: Lexicon, costs: Mapping[str, float]) -> None:
        self.lexicon, self.costs = lexicon, costs
        self._has_dictionary = "en" in lexicon.codes
        languages = lexicon.languages
        self._prefixes = ["", *(one for own in languages for one in own.prefixes.split())]
        self._suffixes = ["", *(one for own in languages for one in own.suffixes.split())]
        self._has_compounds = any(own.compounds for own in languages)
        self._is_romanized = any(own.romanized for own in languages)

    def edge(self, characters: str) -> float:
        """Return the cost of what stands before or after a word."""
        odd = self.costs["odd_symbol"]
        return sum(_USUAL_EDGE if _USUAL_SIGN.match(one) else odd for one in characters)

    def core(self, core: str) -> float:
        """Return the cost of a span that begins and ends with a letter or a digit."""
        if not core.isascii() and self.lexicon.is_foreign(core):
            return _FOREIGN_WORD
        if core.isascii() and core.isalpha():
            return self.word(core)
        if _CODE.fullmatch(core.removesuffix("'s")):
            return min(_COMMON_WORD - 1, self.lexicon.cost(core) or math.inf)
        readings = [self._in_pieces(core), self.lexicon.cost(core) or math.inf]
        if self._has_dictionary and "-" in core and parts_of_speech(core.lower()):
            readings.append(_COMMON_WORD - 1)
        if shorthand := _DIGIT_AS_A_WORD.fullmatch(core):
            readings.append(
                self.word(shorthand[1]) + self.word(shorthand[2]) + self.costs["camel_case"]
            )
        parts = core.split("-")
        if len(parts) > 1 and all(part.isalpha() and len(part) > 2 for part in parts[1:]):
            rarest = max(map(self.word, parts))
            if rarest < _COMMON_WORD + 1:  # the words of a compound belong together
                readings.append(rarest + 2)
        return min(readings)

    def name(self, core: str) -> float:
        """Return the cost of ``@name``, or of a word that an ellipsis cuts: any letters will do."""
        return min(_ANY_NAME if len(core) > 2 else 0, self.core(core) + 1)

    def word(self, word: str) -> float:
        costs, folded = self.costs, self.lexicon.key(word)
        if "'" in word[1:]:
            head, _, tail = word.partition("'")
            stem = self.word(head) + 2
            if (
                len(head) > 1
                and len(tail) > 2
                and folded.replace("'", "") in self.lexicon.originals
            ):
                stem += self.word(tail)  # no ending, but the rest of a word
            return min(stem, -self.lexicon.known.get(folded, -stem))
        cost = -self.lexicon.known.get(folded, 0.0) or self._unknown(word)
        if cost > _COMMON_WORD:
            cost = min(cost, self._derived(folded))
        if self._has_dictionary and len(word) > 2 and folded.isascii() and parts_of_speech(folded):
            return cost - costs["dictionary_word"] * (cost > _COMMON_WORD - 2)
        is_name = word.istitle() or (word.isupper() and len(word) < 5)
        return cost - costs["name"] * (is_name and cost > _COMMON_WORD - 2)

    def _unknown(self, word: str) -> float:
        costs, parts = self.costs, _CAMEL_CASE.findall(word)
        key = self.lexicon.key(word)
        cost = costs["unknown_word"] + costs["unknown_letter"] * max(4, len(key))
        if self._is_romanized and word.isascii():
            cost -= costs["romanized_word"]
        if not word.isascii() and not self.lexicon.is_foreign(word):
            strangers = sum(letter not in self.lexicon.alphabet for letter in key)
            cost += costs["foreign_letter"] * strangers
            glued = _ONE_SCRIPT.findall(word)
            cost += costs["other_script"] * (len(glued) - 1) * (len(scripts_of(word)) > 1)
            if len(glued) == 2 and (min(map(len, glued)) > 1 or glued[1].istitle()):
                cost = min(cost, sum(map(self.word, glued)) + costs["camel_case"])
        cost += costs["inner_capital"] * bool(_INNER_CAPITAL.fullmatch(word))
        if len(parts) > 1 and "".join(parts) == word:
            return min(cost, sum(map(self.word, parts)) + costs["camel_case"])
        return cost

    def _derived(self, key: str) -> float:
        """Return the cost of a word as an inflection or a compound of listed ones."""
        known, costs, best = self.lexicon.known, self.costs, math.inf
        for prefix in (one for one in self._prefixes if key.startswith(one)):
            for suffix in (one for one in self._suffixes if key.endswith(one)):
                stem = key[len(prefix) : len(key) - len(suffix)]
                if (prefix or suffix) and len(stem) >= _SHORTEST_STEM and stem in known:
                    best = min(best, costs["affix"] * (bool(prefix) + bool(suffix)) - known[stem])
        for at in (
            range(_SHORTEST_PART, len(key) - _SHORTEST_PART + 1) if self._has_compounds else ()
        ):
            parts = [known.get(key[:at], -math.inf), known.get(key[at:], -math.inf)]
            if max(parts) < _FUNCTION_WORD:
                best = min(best, costs["compound"] - sum(parts))
        return best

    def _in_pieces(self, core: str) -> float:
        costs, total, previous = self.costs, 0.0, ""
        for piece in _PIECE.finditer(core):
            kind, text = piece.lastgroup or "", piece[0]
            if kind == "sign":
                n_odd = sum(not _USUAL_SIGN.match(one) and one != "&" for one in text)
                total += costs["inner_punctuation"] + min(n_odd, 2) * costs["odd_symbol"]
            elif kind == "pause" or (previous == "number" and _UNITS.fullmatch(text)):
                total += _PAUSE
            elif kind != "gap":
                total += self.word(text) if kind == "word" else 5 + len(text)
                if previous in ("word", "number"):
                    ending = core[piece.end() :]
                    is_suffix = kind == "number" and (not ending or _CODE_ENDING.fullmatch(ending))
                    total += costs["last_digits" if is_suffix else "inner_digits"]
            previous = kind
        return total
