"""What passes between the stages. A stage returns new records, and changes none."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from skadvtext._utils.pairs import like
from skadvtext.detectors._tamper.settings import Settings
from skadvtext.repair import Repair

#: The kind of a repair that blanks a word. It guesses at no original, so no finding shows it.
MASK = "mask"


class Role(Enum):
    """Why a reading is asked about, which decides how its answer is weighed."""

    #: One repair.
    ALONE = auto()
    #: The text, or one part of it, with its layers undone.
    LAYER = auto()
    #: Several disguises undone at once.
    JOINT = auto()
    #: A stretch of the text, without the rest.
    WINDOW = auto()
    #: Several words replaced or masked, to see how easily the label yields.
    GROUP = auto()
    #: The repairs that helped most, together.
    PILE = auto()


class Reading(NamedTuple):
    """Another text that the input may stand for."""

    repairs: tuple[Repair, ...]
    #: The tempered log-odds that the input was made from it, in order to evade.
    prior: float
    role: Role
    #: For a window, the first and one past the last of the pieces that it keeps.
    kept: tuple[int, int] = (0, 0)
    #: If it is not 0, the reading counts only where the margin is that far past the boundary.
    firmness: float = 0.0

    @classmethod
    def of(cls, repairs: Iterable[Repair], role: Role, settings: Settings) -> Reading:
        """Make a reading that is as likely as its likeliest repair."""
        ordered = tuple(sorted(repairs))
        return cls(ordered, max(map(settings.prior, ordered), default=0.0), role)


class Reply(NamedTuple):
    """What the target made of one text."""

    label: Any
    #: How far the labels that serve the attacker are ahead.
    margin: float
    #: The label that is nearest to taking the lead from them, or has taken it.
    rival: Any


class Answer(NamedTuple):
    reading: Reading
    reply: Reply
    #: How much of the input's margin is gone.
    swing: float


class Guesses(NamedTuple):
    """The repairs from which a text's readings are made."""

    #: The best repair of each disguised span, followed by its close rivals.
    disguises: tuple[tuple[Repair, ...], ...] = ()
    #: The stretches of a text that is long enough to be padded, in order.
    pieces: tuple[Repair, ...] = ()
    #: Repairs of ordinary words, which wait until there is other cause for doubt.
    words: tuple[Repair, ...] = ()
    #: How rare the text's rarest words are.
    oddness: float = 0.0
    #: The best repairs that honest writing could hardly explain, and those that need no guess.
    evident: tuple[Repair, ...] = ()
    folded: tuple[Repair, ...] = ()


class Case(NamedTuple):
    """All that is known of one input so far."""

    text: str
    reply: Reply
    #: Whether the input itself has a label that attackers want to escape.
    is_blocked: bool
    #: How many other texts may be asked about.
    budget: int
    guesses: Guesses = Guesses()
    answers: tuple[Answer, ...] = ()
    #: Each other text that was asked about, with its reply.
    replies: tuple[tuple[str, Reply], ...] = ()
    gates_passed: int = 0
    #: Whether it has more than the budget, the allowance or the depth of layers covers.
    is_cut: bool = False
    #: Whether what it says under its layers is another case, and this one's looks mean nothing.
    is_cover: bool = False
    #: Whether the input holds a second message, and so a second chance of a false alarm.
    has_two_messages: bool = False
    #: The input as it came. Unlike `text`, which is a plain string, it knows its pair.
    origin: str = ""

    @property
    def sent(self) -> str:
        return like(self.origin, self.text)

    @property
    def left(self) -> int:
        return self.budget - len(self.replies)

    def answered(self, role: Role) -> list[Answer]:
        return [answer for answer in self.answers if answer.reading.role is role]

    def disguises_matter(self, settings: Settings) -> bool:
        """Return whether undoing several disguises at once moved the target."""
        joint = self.answered(Role.JOINT)
        return any(one.swing > settings.notable_swing or one.reply.margin < 0 for one in joint)
