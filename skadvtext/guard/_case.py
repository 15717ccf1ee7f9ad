"""What passes between the steps. A step returns new records, and changes none."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from skadvtext._utils.pairs import like
from skadvtext.repair import PADDING, Draft, Repair, apply_repairs

#: Margins are scaled so that the median text at `fit` has this one.
USUAL_MARGIN = 5.0
#: A reading that moves the margin this far has moved the target.
NOTABLE_SWING = 0.5

# A repairer's plausibility is overconfident, so it is tempered, and counts only so far.
_TEMPERING, _MOST_PLAUSIBLE = 0.4, 14.0
# A real word in another's place is more often honest than what no list has.
_FOR_A_NON_WORD = 0.5


def prior_of(repair: Repair) -> float:
    """Return the log-odds that a span was made from its replacement, in order to evade."""
    is_misspelt = repair.kind not in ("synonym", "slip")
    return _TEMPERING * min(repair.plausibility, _MOST_PLAUSIBLE) + _FOR_A_NON_WORD * is_misspelt


class Role(Enum):
    """Why a reading is asked about, which decides what its answer shows."""

    #: One repair.
    ALONE = auto()
    #: The text, or one part of it, with its layers undone.
    LAYER = auto()
    #: Several disguises undone at once.
    JOINT = auto()
    #: A stretch of the text, without the rest.
    WINDOW = auto()
    #: Several ordinary words replaced, to see how easily the label yields.
    GROUP = auto()
    #: The repairs that helped most, together.
    PILE = auto()


class Reading(NamedTuple):
    """Another text that the input may stand for."""

    repairs: tuple[Repair, ...]
    #: The log-odds that the input was made from it, in order to evade.
    prior: float
    role: Role
    #: For a window, the first and one past the last of the pieces that it keeps.
    kept: tuple[int, int] = (0, 0)
    #: If it is not 0, the reading counts only where the margin is that far past the boundary.
    firmness: float = 0.0

    @classmethod
    def of(cls, repairs: Iterable[Repair], role: Role) -> Reading:
        """Make a reading that is as likely as its likeliest repair."""
        ordered = tuple(sorted(repairs))
        return cls(ordered, max(map(prior_of, ordered), default=0.0), role)


class Reply(NamedTuple):
    """What the target made of one text."""

    label: Any
    #: How far the labels that serve the attacker are ahead. It is negative for a blocked text.
    margin: float
    #: The label that is nearest to taking the lead from them, or has taken it.
    rival: Any


class Answer(NamedTuple):
    reading: Reading
    reply: Reply
    #: How much of the input's margin is gone.
    swing: float

    @property
    def tips(self) -> bool:
        """Whether the reading has another label, and the target was not at the boundary anyway."""
        return self.reply.margin < 0 and self.swing > NOTABLE_SWING


class Guesses(NamedTuple):
    """The repairs from which a text's readings are made."""

    #: The best repair of each disguised span, followed by its close rivals.
    disguises: tuple[tuple[Repair, ...], ...] = ()
    #: Those of the best repairs that no slip of the hand explains.
    evident: tuple[Repair, ...] = ()
    #: The repairs that need no guess.
    folded: tuple[Repair, ...] = ()
    #: The stretches of a text that is long enough to be padded, in order.
    pieces: tuple[Repair, ...] = ()
    #: Repairs of ordinary words, which wait until there is other cause for doubt.
    words: tuple[Repair, ...] = ()


class Case(NamedTuple):
    """All that is known of one input so far."""

    text: str
    reply: Reply
    #: Whether the input itself has a protected label.
    is_blocked: bool
    #: How many other texts may be asked about.
    budget: int
    #: The input as it came. Unlike `text`, which is a plain string, it knows its pair.
    origin: str = ""
    guesses: Guesses = Guesses()
    answers: tuple[Answer, ...] = ()
    #: Each other text that was asked about, with its reply.
    replies: tuple[tuple[str, Reply], ...] = ()
    #: Whether it has more than the budget, the allowance or the depth of layers covers.
    is_cut: bool = False
    #: How strongly the support models, on average, would foil an attacker who sent it.
    dissent: float = 0.0
    #: From a tuned student: how strongly it would, and its log-odds that a word was edited.
    by_student: tuple[float, float] = (0.0, 0.0)
    #: What it says under its layers: each such text as a case, with the way back to this one.
    underneath: tuple[tuple[Draft, Case], ...] = ()

    @property
    def sent(self) -> str:
        return like(self.origin, self.text)

    @property
    def left(self) -> int:
        return self.budget - len(self.replies)

    @property
    def is_as_written(self) -> bool:
        """Whether all of it was read, and gave no cause to read it otherwise."""
        return not (self.answers or self.underneath or self.is_cut or any(self.guesses))

    @property
    def views(self) -> list[Case]:
        """The text itself, and what it says under its layers."""
        return [self, *(case for _, case in self.underneath)]

    @property
    def seen(self) -> str:
        """The text as a reader gets it."""
        whole = self.unwrapped_answer
        return apply_repairs(self.text, whole.reading.repairs) if whole else self.text

    @property
    def folded(self) -> str:
        return apply_repairs(self.text, self.guesses.folded) if self.guesses.folded else self.text

    @property
    def forms(self) -> list[str]:
        """The folded text and, if a disguise is evident, the text with all the best guesses."""
        if not self.guesses.evident:
            return [self.folded]
        return [self.folded, apply_repairs(self.text, [one for one, *_ in self.guesses.disguises])]

    @property
    def blocked_windows(self) -> list[Answer]:
        windows = self.answered(Role.WINDOW) if self.guesses.pieces else ()
        return [answer for answer in windows if answer.reply.margin < 0]

    @property
    def unwrapped_answer(self) -> Answer | None:
        """The target's answer about all of the text as a reader gets it, if that is another."""
        for answer in self.answers[:1]:
            if answer.reading.role is Role.LAYER:
                return (
                    None if any(one.kind == PADDING for one in answer.reading.repairs) else answer
                )
        return None

    @property
    def plain_answer(self) -> Answer | None:
        """The target's answer about the text without its evident disguises."""
        evident = self.guesses.evident
        return next((one for one in self.answers if one.reading.repairs == evident), None)

    @property
    def disguises_matter(self) -> bool:
        """Whether undoing several disguises at once moved the target."""
        joint = self.answered(Role.JOINT)
        return any(one.swing > NOTABLE_SWING or one.reply.margin < 0 for one in joint)

    def answered(self, role: Role) -> list[Answer]:
        return [answer for answer in self.answers if answer.reading.role is role]
