"""Cut texts into chunks, and tokenise each distinct chunk once.

A chunk ends where a space follows something that is not white space. So it is usually a word with
the space before it, and a run of white space is never parted.
"""

from __future__ import annotations

import json
import re
from array import array
from itertools import chain, compress, pairwise, repeat
from typing import Any

import numpy as np

from skadvtext._utils.ragged import Ints, bounds_of, lengths_of

#: The columns of a chunk's record. A whole chunk stays one wherever it is put, and a sound one
#: keeps its tokens there.
START, SIZE, CHARACTERS, HASH, IS_WHOLE, IS_SOUND = range(_COLUMNS := 6)

_CHUNK = re.compile(r"\s*+\S++(?:[^\S ]\s*+\S*+)*+|\s++")
_WHOLE = re.compile(r"\s*+\S++(?:[^\S ]\s*+\S++)*+")
_PLAIN = re.compile(" ?[!-~]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
# A longer text is mostly beyond the window, and a longer chunk is not likely to come again.
_LONGEST_TEXT, _LONGEST_CHUNK = 20_000, 100
_MOST_BYTES, _ENTRY_BYTES = 48 * 2**20, 200
_CHUNKS_PER_STRING = 256
_NEIGHBOUR = "a"
_PROBE = "It is, 12 3 > < - a. (B) 's \u00e9 \u4e2d x"
# A pattern that can match white space and plain signs alone, and so never joins two words.
_OF_SPACES = re.compile(r"(?:\\[snrt]|[ \n\r\t+*|()\[\]]|\{\d*,?\d*\})+")


def chunks_of(text: str) -> list[str]:
    return _CHUNK.findall(text) if 0 < len(text) <= _LONGEST_TEXT else [text]


def without_surrogates(text: str) -> str:
    """Replace lone surrogates, one of which makes a tokenizer refuse its whole batch."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def cuts_at_spaces(backend: Any) -> bool:
    """Return whether a `tokenizers.Tokenizer` has no step that reaches from chunk to chunk."""
    added = (token.content for token in backend.get_added_tokens_decoder().values())
    if backend.pre_tokenizer is None or getattr(backend.model, "dropout", None):
        return False
    if any(len(chunks_of(token)) > 1 for token in added):
        return False
    normalizer = backend.normalizer
    if normalizer and _replaces_phrases(json.loads(normalizer.__getstate__())):
        return False

    def pieces(text: str) -> list[str]:
        normal = normalizer.normalize_str(text) if normalizer else text
        return [piece for piece, _ in backend.pre_tokenizer.pre_tokenize_str(normal)]

    return pieces(_PROBE) == [piece for chunk in chunks_of(_PROBE) for piece in pieces(chunk)]


def _replaces_phrases(normalizer: dict[str, Any]) -> bool:
    pattern = normalizer.get("pattern", {})
    return (
        any(map(_replaces_phrases, normalizer.get("normalizers", ())))
        or len(chunks_of(pattern.get("String", ""))) > 1
        or not _OF_SPACES.fullmatch(pattern.get("Regex", " "))
    )


class ChunkTable:
    """The chunks that have been met, each with a number, a record and its tokens."""

    def __init__(self, backend: Any) -> None:
        self.backend, self.chunks = backend, list[str]()
        self._numbers: dict[str, int] = {}
        self._last_split: dict[str, bytes] = {}
        self._records, self._tokens, self._bytes = array("q"), array("i"), 0
        added = [token.content for token in backend.get_added_tokens_decoder().values()]
        self._added = re.compile("|".join(map(re.escape, added)) or "(?!)", re.IGNORECASE)
        self._before, both = self._encode([_NEIGHBOUR, f"{_NEIGHBOUR} {_NEIGHBOUR}"])
        self._after = both[len(self._before) :]

    @property
    def is_full(self) -> bool:
        return self._bytes > _MOST_BYTES

    def split(self, texts: list[str]) -> tuple[Ints, Ints]:
        """Return the numbers of the texts' chunks end to end, and how many each text has.

        The next round mostly has the same texts, so these are kept until then.
        """
        earlier = self._last_split
        known = {text: earlier.get(text, b"") for text in texts}
        new = {text: chunks_of(text) for text, numbers in known.items() if not numbers}
        if new:
            numbers = self.numbers(list(chain.from_iterable(new.values())))
            packed, bounds = numbers.tobytes(), bounds_of(lengths_of(new.values())) * 8
            known.update(zip(new, (packed[a:b] for a, b in pairwise(bounds.tolist())), strict=True))
        self._last_split, rows = known, list(map(known.__getitem__, texts))
        return np.frombuffer(b"".join(rows), np.int64), lengths_of(rows) // 8

    def numbers(self, chunks: list[str]) -> Ints:
        """Return each chunk's number, and tokenise those that are new."""
        numbers = np.fromiter(map(self._numbers.get, chunks, repeat(-1)), np.int64, len(chunks))
        if (is_new := numbers < 0).any():
            new = list(compress(chunks, is_new.tolist()))
            self._add(list(dict.fromkeys(new)))
            numbers[is_new] = list(map(self._numbers.__getitem__, new))
        return numbers

    def records(self, numbers: Ints) -> Ints:
        return np.frombuffer(self._records, np.int64).reshape(-1, _COLUMNS).take(numbers, axis=0)

    def tokens(self, places: Ints) -> Any:
        return np.frombuffer(self._tokens, np.intc)[places]

    def _add(self, chunks: list[str]) -> None:
        inner, first, odd, long = list[str](), list[str](), list[str](), list[str]()
        for chunk in chunks:
            if len(chunk) > _LONGEST_CHUNK:
                long.append(chunk)
            elif _PLAIN.fullmatch(chunk) and not self._added.search(chunk):
                (inner if chunk[0] == " " else first).append(chunk)
            else:
                odd.append(chunk)
        if inner:
            self._store(inner, *self._encode_together(inner), is_sound=True)
        if first:
            self._store(first, *_end_to_end(self._encode(first)), is_sound=True)
        if odd:
            self._store(odd, *self._encode_and_check(odd))
        if long:
            self._store(long, *_end_to_end([[]] * len(long)), is_sound=False)

    def _encode_together(self, chunks: list[str]) -> tuple[Ints, Ints]:
        """A tokenizer takes less time for one long string than for its words one by one."""
        firsts = range(0, len(chunks), _CHUNKS_PER_STRING)
        strings = ["".join(chunks[at : at + _CHUNKS_PER_STRING]) for at in firsts]
        encodings = self.backend.encode_batch(strings, add_special_tokens=False)
        bounds = bounds_of(lengths_of(chunks))
        offsets = [
            np.array([start for start, _ in one.offsets], np.int64) + bounds[first]
            for one, first in zip(encodings, firsts, strict=True)
        ]
        tokens = np.fromiter(chain.from_iterable(one.ids for one in encodings), np.int64)
        return tokens, np.diff(np.searchsorted(np.concatenate(offsets), bounds))

    def _encode_and_check(self, chunks: list[str]) -> tuple[Ints, Ints, list[bool]]:
        """An odd chunk is sound if it has the same tokens alone as between two neighbours."""
        chunks = list(map(without_surrogates, chunks))
        is_inner = [chunk.startswith(" ") for chunk in chunks]
        framed = zip(chunks, is_inner, strict=True)
        between = self._encode([f"{_NEIGHBOUR * inner}{one} {_NEIGHBOUR}" for one, inner in framed])
        alone = self._encode(chunks)
        is_sound = [
            self._before * inner + own + self._after == together
            for own, together, inner in zip(alone, between, is_inner, strict=True)
        ]
        return *_end_to_end(alone), is_sound

    def _encode(self, strings: list[str]) -> list[list[int]]:
        encodings = self.backend.encode_batch_fast(strings, add_special_tokens=False)
        return [one.ids for one in encodings]

    def _store(self, chunks: list[str], tokens: Ints, sizes: Ints, is_sound: Any) -> None:
        records, first = np.empty((len(chunks), _COLUMNS), np.int64), len(self.chunks)
        records[:, START] = len(self._tokens) + bounds_of(sizes)[:-1]
        records[:, SIZE], records[:, IS_SOUND] = sizes, is_sound
        records[:, CHARACTERS] = lengths_of(chunks)
        # Of the bytes, since `hash` gives "ab" and one Chinese character the same value.
        records[:, HASH] = [hash(chunk.encode("utf-8", "surrogatepass")) for chunk in chunks]
        records[:, IS_WHOLE] = list(map(bool, map(_WHOLE.fullmatch, chunks)))
        self._tokens.frombytes(tokens.astype(np.intc).tobytes())
        del self._records[first * _COLUMNS :]  # what Ctrl-C may have left
        self._records.frombytes(records.tobytes())
        self.chunks += chunks
        self._numbers.update(zip(chunks, range(first, first + len(chunks)), strict=True))
        self._bytes += _ENTRY_BYTES * len(chunks) + sum(map(len, chunks)) + tokens.nbytes


def _end_to_end(rows: list[list[int]]) -> tuple[Ints, Ints]:
    return np.fromiter(chain.from_iterable(rows), np.int64), lengths_of(rows)
