"""What a layer finds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from skadvtext.repair._fold import SURE
from skadvtext.repair._layers.language import Words

#: The kinds of repair that are reasons too. A text that has several is named after the first.
LAYER_KINDS = HIDDEN, ENCODED, MARKUP = "hidden", "encoded", "markup"
#: The plausibility of markup that hides nothing: a page's structure; a link or a bold word; and
#: what programs put into any text, such as ``&amp;`` and ``<br>``.
LAYOUT, INLINE, ROUTINE = 1.0, 0.0, -1.0


class TooTangled(Exception):  # noqa: N818
    """A layer has given what it could, and leaves the rest unread."""


class Use(IntEnum):
    #: It is read so, whatever it says.
    SURE = auto()
    #: Chance hardly ever decodes to text, so it counts if it looks like any language.
    DECODED = auto()
    #: Any letters can be read so, and it counts only if they come out as listed words.
    GUESSED = auto()
    #: A reader never sees it. It changes nothing in the text, and is asked about alone.
    ASIDE = auto()
    #: An aside of a kind that honest pages are full of. It counts only if it is a sentence.
    NOTE = auto()


class Stretch(NamedTuple):
    start: int
    end: int
    #: Unless it is sure, this goes through the layers again before it is judged.
    says: str
    kind: str
    use: Use = Use.SURE
    plausibility: float = SURE


#: It yields stretches in the text's order. Only an aside may overlap another.
Layer = Callable[[str, Words], Iterable[Stretch]]


def in_phrases(stretches: Iterable[Stretch], text: str) -> Iterator[Stretch]:
    """Join neighbours that say a word each, since a number or a name alone is no language."""
    run: list[Stretch] = []
    for stretch in stretches:
        if run and not (
            len(f"{run[-1].says} {stretch.says}".split(maxsplit=2)) <= 2
            and text[run[-1].end : stretch.start].isspace()
        ):
            yield _joined(run)
            run = []
        run.append(stretch)
    if run:
        yield _joined(run)


def _joined(run: list[Stretch]) -> Stretch:
    """The spaces of a phrase were not decoded, so they are no sign of language."""
    says = " ".join(one.says for one in run)
    return run[0]._replace(end=run[-1].end, says=says, use=Use.GUESSED) if run[1:] else run[0]
