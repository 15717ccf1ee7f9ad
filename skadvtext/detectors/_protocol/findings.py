"""What a detector says of one text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skadvtext._utils.pickles import Upgraded
from skadvtext._utils.repairs import Repair

N_SUGGESTIONS = 3


@dataclass(frozen=True)
class Suggestion:
    """A word that an attacker may have changed, with ``text[start:end] == word``.

    Attributes
    ----------
    word : str
        The word.
    start, end : int
        Its span in the text.
    score : float
        The method's evidence against it; higher is more suspicious.
    field : int or None
        The text of a pair that it is in: 0 or 1.
    """

    word: str
    start: int
    end: int
    score: float
    field: int | None = None


@dataclass(frozen=True)
class Finding(Upgraded):
    """All that ``examine`` found in one text.

    A method that doesn't correct, locate or repair has None in those fields, on every row.

    Attributes
    ----------
    text : str, or pair of str
        The input.
    score : float
        Its `adversarial_score`.
    flagged : bool
        Whether it looks tampered with.
    label : object
        The target's label.
    corrected_label : object or None
        The label to act on: the correction if the text is flagged, else `label`.
    suggestions : list of Suggestion, or None
        Up to three suspect words of a flagged text, best first; else empty.
    repairs : list of Repair, or None
        The repairs that explain the flag, in the text's order; else empty.
    repaired_text : str, pair of str, or None
        The input with them applied.
    truncated : bool
        Whether part of the text was left unread: by the target, or since it has more layers or odd
        tokens than a guard's budget covers.
    reason : str or None
        Why it is flagged: "disguise", "hidden", "encoded", "markup", "padding", "synonym",
        "unread", "reported" by a moderator, or "resemblance" for a text that is like blocked
        traffic though no reading of it is blocked. None where it is not flagged, or where the
        method can't say.
    is_blocked : bool
        Whether the target gives a protected label to the text, or to a reading beyond doubt.
    is_unchecked : bool
        Whether `scan` or the service gave the detector only a part of it, since it is over a limit.
    signals : dict of str to float, or None
        What each signal gave to the score, where `scan` or a report was asked to explain it.
    action : {"block", "review", "pass"}
        The one field to act on: "block" if `is_blocked`, "review" for any other flag and for an
        unchecked text, else "pass".
    """

    text: Any
    score: float
    flagged: bool
    label: Any
    corrected_label: Any = None
    suggestions: list[Suggestion] | None = None
    repairs: list[Repair] | None = None
    repaired_text: Any = None
    truncated: bool = False
    reason: str | None = None
    is_blocked: bool = False
    is_unchecked: bool = False
    signals: dict[str, float] | None = None
    action: str = field(init=False)

    def __post_init__(self) -> None:
        is_doubted = self.flagged or self.is_unchecked
        action = "block" if self.is_blocked else "review" if is_doubted else "pass"
        object.__setattr__(self, "action", action)

    @property
    def suspects(self) -> list[Suggestion]:
        """The best suggestion, and the runners-up that have at least half its evidence."""
        best, others = (self.suggestions or [])[:1], (self.suggestions or [])[1:]
        return best + [other for other in others if other.score >= best[0].score / 2 > 0]


class Rewrite(NamedTuple):
    """A text with its rare words in their common forms, which a corrector may prefer."""

    repairs: list[Repair]
    #: The target's label after them, and its lead over the text's own; -inf if it is the same.
    label: Any
    lead: float
