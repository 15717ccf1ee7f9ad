"""The order of the rounds of reading and asking: layers, disguises, padding, and ordinary words.

A round makes readings of every text that is still open, from the answers so far, and asks about
them all in one call. Most texts have no reading at all, and so cost one query.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from skadvtext.guard._ask import Asker
from skadvtext.guard._case import Case, Reading
from skadvtext.guard._clues import clues_of, is_proven
from skadvtext.guard._read import disguises, layers, windows, words
from skadvtext.guard._read.context import Reader, in_context
from skadvtext.guard._read.guesser import Guesser, whole_span
from skadvtext.guard._supports import with_supports
from skadvtext.repair import Draft, Peeled, Span, plain_words, without_stray_marks
from skadvtext.text import Word

Stage = Callable[[list[Case]], list[Case]]

# The queries that the parts of a text leave for the disguises and padding of the whole.
_KEPT_FOR_UNDERNEATH = 5
_WORDS_IN_A_ROUND = 4
# The hope under which no more words are tried. A label shows nothing until it flips, so it takes
# more queries to see cause.
_LEAST_HOPE, _LEAST_HOPE_ON_LABELS = -0.9, -2.5
# With `protect`, slow repairers see only a text with some guess, or with a margin under this.
_NEAR_BOUNDARY = 0.5


@dataclass(frozen=True)
class Inquiry:
    guesser: Guesser
    asker: Asker
    #: The language model that judges words in their context, if any.
    reader: Reader | None = None
    stops_early: bool = True

    def __call__(self, texts: list[str]) -> list[Case]:
        return with_supports(self.asker, self._read(self.asker.open(texts)))

    def _read(self, cases: list[Case]) -> list[Case]:
        peeled = {at: one for at, case in enumerate(cases) if (one := self._peeled(case))}
        covers = self._undo_layers([cases[at] for at in peeled], list(peeled.values()))
        plain = [at for at, case in enumerate(cases) if at not in peeled and not case.is_blocked]
        inner = [
            (at, draft, case)
            for (at, own), cover in zip(peeled.items(), covers, strict=True)
            for draft, case in self._underneath(cover, own)
        ]
        pursued = self._pursue([*(cases[at] for at in plain), *(case for *_, case in inner)])
        for at, case in zip([*peeled, *plain], [*covers, *pursued], strict=False):
            cases[at] = case
        for (at, draft, _), case in zip(inner, pursued[len(plain) :], strict=True):
            cases[at] = cases[at]._replace(underneath=(*cases[at].underneath, (draft, case)))
        return list(map(_without_texts, cases))

    def _round(self, cases: list[Case], propose: Callable[[Case], list[Reading]]) -> list[Case]:
        return self.asker.ask(cases, list(map(propose, cases)))

    def _peeled(self, case: Case) -> Peeled | None:
        return None if case.is_blocked else self.guesser.peel(case.text)

    def _undo_layers(self, cases: list[Case], peeled: list[Peeled]) -> list[Case]:
        """Ask about each text as a whole and then, unless that was enough, about its parts."""
        guesser, covers, readings = self.guesser, [], []
        cases = self.asker.ask(cases, list(map(layers.as_a_whole, peeled)))
        for case, own in zip(cases, peeled, strict=True):
            some, is_cut = list[Reading](), not case.budget
            if own.parts and not is_proven(case):
                most = case.left - min(_KEPT_FOR_UNDERNEATH, case.left // 3)
                hopes = guesser.traffic.hopes
                some, is_cut = layers.in_parts(own, guesser.likely_repairs, hopes, most)
            covers.append(case._replace(is_cut=is_cut or own.is_cut))
            readings.append(some)
        return self.asker.ask(covers, readings)

    def _underneath(self, cover: Case, peeled: Peeled) -> Iterator[tuple[Draft, Case]]:
        """Yield the cases of what a text says, where the target has let that pass."""
        if any(clue.flip > 0 > clue.reply.margin for clue in clues_of(cover)):
            return
        replies, own = dict([(cover.text, cover.reply), *cover.replies]), cover.reply.label
        asked = (one for one in layers.underneath(peeled) if one.text in replies)
        drafts = [one for one in asked if not self.asker.foils(own, replies[one.text].label)]
        for draft in drafts:
            budget = cover.left // len(drafts)
            yield draft, Case(draft.text, replies[draft.text], False, budget, cover.origin)

    def _pursue(self, cases: list[Case]) -> list[Case]:
        cases = [self.guesser.with_tricks(case, self._span_searched(case)) for case in cases]
        cases = _where(cases, lambda case: bool(case.guesses.disguises), self._undo_disguises)
        cases = _where(cases, lambda case: bool(case.guesses.pieces), self._undo_padding)
        if self.guesser.slow:
            cases = _where(cases, self._is_in_doubt, self._put_words_back)
        return cases

    def _undo_disguises(self, cases: list[Case]) -> list[Case]:
        for propose in (disguises.together, disguises.one_by_one, disguises.confirmed):
            cases = self._round(cases, propose)
        return cases

    def _undo_padding(self, cases: list[Case]) -> list[Case]:
        cases = self.asker.ask(cases, windows.aimed(cases, self.guesser.traffic))
        cases = self._round(cases, windows.across)
        while any(readings := list(map(windows.narrower, cases))):
            cases = self.asker.ask(cases, readings)
        return self._round(cases, windows.wider)

    def _is_in_doubt(self, case: Case) -> bool:
        """A program's search stops as soon as the text passes, which is near the boundary."""
        has_cause = case.guesses.disguises or case.reply.margin < _NEAR_BOUNDARY
        is_skipped = self.asker.protected and self.stops_early and not has_cause
        return not is_skipped and case.left > 0 and not is_proven(case)

    def _put_words_back(self, cases: list[Case]) -> list[Case]:
        cases = self._round(list(map(self._with_words, cases)), self._several_words)
        cases = _where(cases, partial(self._has_hope, slack=1.0), self._in_context)
        while any(readings := list(map(self._next_words, cases))):
            cases = self.asker.ask(cases, readings)
        return _where(cases, partial(self._has_hope, slack=1.0), self._pile_up)

    def _with_words(self, case: Case) -> Case:
        return self.guesser.with_words(case, self._span_read(case.sent))

    def _has_hope(self, case: Case, slack: float = 0.0) -> bool:
        """The rule of the early stop. A step that costs few queries is given some slack."""
        if case.left <= 0 or is_proven(case):
            return False
        least = _LEAST_HOPE if "logits" in self.asker.model.offers else _LEAST_HOPE_ON_LABELS
        return not self.stops_early or words.hope(case) + slack > least

    def _several_words(self, case: Case) -> list[Reading]:
        return words.at_once(case) if self._has_hope(case, slack=5.0) else []

    def _next_words(self, case: Case) -> list[Reading]:
        n = min(_WORDS_IN_A_ROUND, case.left - min(words.PILES, case.budget // 4))
        return words.singly(case, n) if self._has_hope(case) else []

    def _pile_up(self, cases: list[Case]) -> list[Case]:
        return self._round(cases, words.piled)

    def _in_context(self, cases: list[Case]) -> list[Case]:
        if not self.reader:
            return cases
        return in_context(cases, [self._words_read(case.sent) for case in cases], self.reader)

    def _span_searched(self, case: Case) -> Span:
        """A blocked message may wait behind padding that fills the target's window."""
        return whole_span(case.text) if self.asker.protected else self._span_read(case.sent)

    def _span_read(self, text: str) -> Span:
        return without_stray_marks(text, *self.asker.model.windows([text])[0])

    def _words_read(self, text: str) -> list[Word]:
        start, end = self._span_read(text)
        return [Word(word, start + at, start + to) for word, at, to in plain_words(text[start:end])]


def _without_texts(case: Case) -> Case:
    """The answers say all that is needed later, and `fit` keeps thousands of cases."""
    if not case.replies and not case.underneath:
        return case
    inner = tuple((draft, one._replace(replies=())) for draft, one in case.underneath)
    return case._replace(replies=(), underneath=inner)


def _where(cases: list[Case], applies: Callable[[Case], bool], stage: Stage) -> list[Case]:
    live = [at for at, case in enumerate(cases) if applies(case)]
    done = dict(zip(live, stage([cases[at] for at in live]), strict=True)) if live else {}
    return [done.get(at, case) for at, case in enumerate(cases)]
