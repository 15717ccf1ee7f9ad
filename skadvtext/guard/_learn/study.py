"""Study raw traffic, in which some texts are blocked, most are honest, and some are evasions.

The target labels each text by its plain and folded forms, which gives the telling words. With those
each text is read and asked about, once. The answers teach the student, and are then measured.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from skadvtext._utils.pairs import like, row_of
from skadvtext.guard._ask import Asker
from skadvtext.guard._case import Case
from skadvtext.guard._inquiry import Inquiry
from skadvtext.guard._learn import feedback
from skadvtext.guard._learn.names import Names, learn_names, what_sets_apart
from skadvtext.guard._learn.repairers import Choice, fitted_to_clean, fitted_to_target
from skadvtext.guard._learn.teach import Example, teach
from skadvtext.guard._learn.telling import find_telling_words, pulls_of_entries
from skadvtext.guard._learn.unseen import warn_of_unseen_labels
from skadvtext.guard._read.guesser import Guesser
from skadvtext.guard._signals import Row, measure, site_for
from skadvtext.guard._traffic import TrafficSummary
from skadvtext.models import WordListModel
from skadvtext.repair import (
    FoldRepairer,
    Repairer,
    apply_repairs,
    check_languages,
    check_vocabulary,
    terms,
)


class Learned(NamedTuple):
    repairers: list[Repairer]
    traffic: TrafficSummary
    #: The row of each text that was studied, as if it had not been.
    rows: dict[str, Row | None]


class _Labelled(NamedTuple):
    folded: str
    #: The target's labels for it, as it stands and folded.
    labels: tuple[Any, Any]


@dataclass(frozen=True)
class Study:
    #: It has no repairers yet, and knows nothing of the traffic.
    inquiry: Inquiry
    choice: Choice
    signals: Sequence[str]
    #: The detector's own, which spreads the work and shows its progress.
    map_texts: Callable[..., list[Any]]
    verbose: bool

    def of_clean_texts(self, texts: list[str], clean: list[str]) -> Learned:
        """Without `protect` there is nothing to learn but the spellings of the clean texts."""
        repairers, in_fit = fitted_to_clean(self.choice, clean)
        cases = self._cases(texts, in_fit, traffic := TrafficSummary())
        rows = measure(cases, site_for(cases, traffic), self.signals)
        return Learned(repairers, traffic, dict(zip(texts, rows, strict=True)))

    def of_traffic(
        self, texts: list[str], attacks: Collection[str], judged: feedback.Judged, word_budget: int
    ) -> Learned:
        asker, choice = self.inquiry.asker, self.choice
        codes = check_languages(choice.language if choice.has_built_in else "en")
        texts = list(dict.fromkeys([*texts, *judged.stops]))
        labelled = self.map_texts(partial(_label, asker, codes), texts, "Labelling")
        seen = dict(zip(texts, labelled, strict=True))
        passed = [text for text in texts if set(seen[text].labels).isdisjoint(asker.protected)]
        plain = [seen[text].folded for text in passed]
        blocked = [seen[text].folded for text in sorted(seen.keys() - set(passed))]
        # A target of pairs is asked about words in the shortest pair that it passes.
        host = min(passed, key=lambda text: len(str(row_of(text))), default=texts[0])

        traffic = TrafficSummary(
            languages=codes,
            telling=self._telling_words(blocked, plain, codes, host, word_budget),
            verdicts=judged.verdicts,
        )
        names = learn_names(judged, dict(zip(passed, plain, strict=True)), codes)
        traffic = names.learned(traffic)
        labels = {label for one in labelled for label in one.labels}
        warn_of_unseen_labels(asker, labels, traffic.telling, host)
        sought = {*traffic.telling, *terms(" ".join(traffic.names))}
        repairers = fitted_to_target(choice, passed, sought, self.inquiry.stops_early)
        cases = self._cases(texts, repairers, traffic)

        reported = {text: seen[text].folded for text, stop in judged.stops.items() if stop}
        others = [seen[text].folded for text in passed if not traffic.verdict(text)]
        taught = {text: one.folded for text, one in seen.items()}
        taught |= what_sets_apart(reported, others, names)
        examples = [_example(case, taught[case.sent], traffic, attacks) for case in cases]
        students = teach(examples, traffic, partial(self._pass, host), self.verbose)
        rows: dict[str, Row | None] = {}
        for fold, student in enumerate(students.unknowing):
            some = [cases[at] for at in np.flatnonzero(students.folds == fold)]
            rows |= self._as_if_new(some, replace(traffic, student=student), names)
        # Only now: cleared texts have the highest honest scores, and next week has their like.
        if choice.has_built_in:
            repairers[0] = feedback.with_cleared_spellings(repairers[0], judged, traffic.telling)
        return Learned(repairers, replace(traffic, student=students.final), rows)

    def _as_if_new(
        self, cases: list[Case], traffic: TrafficSummary, names: Names
    ) -> dict[str, Row | None]:
        site, rows = site_for(cases, names.without(None, traffic)), {}
        for case in cases:
            is_teacher = traffic.verdict(case.sent)
            own = site._replace(traffic=names.without(case.sent, traffic)) if is_teacher else site
            [rows[case.sent]] = measure([case], own, self.signals)
        return rows

    def _cases(
        self, texts: list[str], repairers: list[Repairer], traffic: TrafficSummary
    ) -> list[Case]:
        inquiry = replace(self.inquiry, guesser=Guesser(repairers, traffic))
        return self.map_texts(inquiry, texts, "Reading")

    def _telling_words(
        self, blocked: list[str], passed: list[str], codes: tuple[str, ...], host: str, budget: int
    ) -> dict[str, float]:
        model = self.inquiry.asker.model
        if isinstance(model.core, WordListModel) and self.inquiry.asker.protected == [1]:
            return pulls_of_entries(model.core.words)
        vocabulary, ask = check_vocabulary(self.choice.vocabulary), partial(self._margins, host)
        has_scores = "logits" in model.offers
        return find_telling_words(
            blocked, passed, codes, vocabulary, ask, budget=budget, has_scores=has_scores
        )

    def _margins(self, host: str, words: list[str]) -> list[float]:
        asked = [like(host, word) for word in words]
        return self.map_texts(self.inquiry.asker.margins, asked, "Asking about words")

    def _pass(self, host: str, phrases: list[str]) -> list[bool]:
        return [margin > 0 for margin in self._margins(host, phrases)]


def _label(asker: Asker, codes: tuple[str, ...], texts: list[str]) -> list[_Labelled]:
    fold = FoldRepairer(codes)
    folded = [like(text, apply_repairs(text, fold.propose(str(text)))) for text in texts]
    return [
        _Labelled(plain.text, (own.reply.label, plain.reply.label))
        for own, plain in zip(asker.open(texts), asker.open(folded), strict=True)
    ]


def _example(case: Case, folded: str, traffic: TrafficSummary, attacks: Collection[str]) -> Example:
    """What people have said of a text, or of a name in it, overrules the target."""
    if (verdict := traffic.verdict(case.sent)) is not None:
        return Example(folded, -1.0 if verdict else 1.0, is_judged=True)
    if case.is_blocked or case.sent in attacks or traffic.names_in(case):
        return Example(folded, -1.0)
    plain = case.plain_answer
    return Example(folded, (plain.reply if plain else case.reply).margin, bool(plain))
