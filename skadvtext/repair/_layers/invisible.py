"""Text in characters that show nothing, though a language model reads them.

Each tag character stands for one of ASCII, and each variation selector for a byte. Their honest
uses are three flags, and one selector after an emoji or a Chinese character.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from skadvtext.repair._layers.language import Words
from skadvtext.repair._layers.stretch import HIDDEN, Stretch, Use

_TAGS, _SELECTORS = "\U000e0000-\U000e007f", "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_FROM_TAGS = {0xE0000 + point: point if 9 <= point < 127 else None for point in range(128)}
_SELECTOR_POINTS = [*range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)]
_BYTES = {chr(point): byte for byte, point in enumerate(_SELECTOR_POINTS)}
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{part}\x7f")
    for part in ("eng", "sct", "wls")
)
# What ASCII lacks stays visible among the tags, and so do spaces where it was done word by word.
_RUN = re.compile(
    rf"\N{{WAVING BLACK FLAG}}(?:{_FLAGS})"
    rf"|(?P<tags>[{_TAGS}]++(?:[\s\x80-\u2fff]{{1,3}}+[{_TAGS}]++)*+)"
    rf"|(?P<bytes>[{_SELECTORS}]{{2,}}+(?:\s{{1,3}}+[{_SELECTORS}]++)*+|[\U000e0100-\U000e01ef])"
)
_FEWEST_CHARACTERS = 3


def hidden_text(text: str, words: Words) -> Iterator[Stretch]:
    runs = [(*run.span(), says) for run in _RUN.finditer(text) if (says := _says(run))]
    scattered = []
    for start, end, says in runs:
        before, after = text[start - 1 : start], text[end : end + 1]
        if len(says) < _FEWEST_CHARACTERS:
            scattered.append(says)
        elif before.isalnum() and after.isalnum():  # it may be there only to split the word
            scattered.append(says)
            yield Stretch(start, end, says, HIDDEN, Use.ASIDE)
        else:
            scattered.append(says if " " not in says else "")
            spaced = " " * bool(before.strip()) + says + " " * bool(after.strip())
            yield Stretch(start, end, spaced, HIDDEN, Use.DECODED)
    if sum(map(bool, scattered)) > 1 and len(whole := "".join(one for *_, one in runs)) > 8:
        yield Stretch(runs[0][0], runs[-1][1], whole, HIDDEN, Use.ASIDE)


def spelled_out(text: str, show: Callable[[str], str]) -> str:
    """Put what `show` makes of each hidden text in its place."""
    return _RUN.sub(lambda run: show(says) if len(says := _says(run)) > 1 else run[0], text)


def _says(run: re.Match[str]) -> str:
    if run["bytes"]:
        data = bytes(_BYTES.get(one, ord(" ")) for one in run[0])
        # The first may be the emoji's own.
        return data.lstrip(b"\x0e\x0f").decode(errors="ignore")
    return run[0].translate(_FROM_TAGS) if run["tags"] else ""
