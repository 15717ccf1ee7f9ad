"""What other models than the target say of each text that it passes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from skadvtext._utils.pairs import field_of, like
from skadvtext.detectors import LOGIT_UNIT, support_labels
from skadvtext.guard._ask import Asker
from skadvtext.guard._case import Case
from skadvtext.guard._student import MOST_CHARACTERS
from skadvtext.models import Floats, Model, known_classes
from skadvtext.student import StudentModel

# What a support model's dissent counts for, where it gives only a label.
_FOR_ANOTHER_LABEL = 5.0


def is_tuned(support: Model) -> bool:
    return isinstance(support.core, StudentModel) and support.core.fine_tune


def with_supports(asker: Asker, cases: list[Case]) -> list[Case]:
    if not asker.supports or not (live := [case for case in cases if not case.is_blocked]):
        return cases
    tuned = [_by_student(asker, *one, live) for one in asker.supports if is_tuned(one[0])]
    others = [_dissent(asker, *one, live) for one in asker.supports if not is_tuned(one[0])]
    by_student = iter(np.mean(tuned or [np.zeros((len(live), 2))], axis=0).round(3).tolist())
    dissent = iter(np.mean(others or [[0.0] * len(live)], axis=0).tolist())
    return [
        case
        if case.is_blocked
        else case._replace(dissent=next(dissent), by_student=tuple(next(by_student)))
        for case in cases
    ]


def _dissent(asker: Asker, support: Model, matches: Any, cases: list[Case]) -> list[float]:
    """A student's scores have a known scale, so they count and not only its label."""
    texts = [case.sent for case in cases]
    if isinstance(student := support.core, StudentModel):
        leads = _leads(asker, student, matches, cases, student.logits(texts))
        return [round(lead / LOGIT_UNIT, 3) for lead in leads]
    labels = zip(cases, support_labels(support, matches, asker.model, texts), strict=True)
    return [_FOR_ANOTHER_LABEL * asker.foils(case.reply.label, one) for case, one in labels]


def _by_student(asker: Asker, support: Any, matches: Any, cases: list[Case]) -> Floats:
    """It reads what a reader gets. With protected labels, innocent windows excuse no other."""
    texts = [like(case.origin, case.seen[:MOST_CHARACTERS]) for case in cases]
    logits, in_windows, marks = support.core.verdicts(texts)
    leads = _leads(asker, support.core, matches, cases, logits)
    if asker.protected:
        is_protected = [matches[one] in asker.protected for one in known_classes(support.core, ())]
        leads = np.max([leads, *in_windows.T[is_protected]], axis=0).tolist()
    own = [row[field_of(text) or 0] for row, text in zip(marks, texts, strict=True)]
    return np.column_stack([leads, own])


def _leads(
    asker: Asker, student: Model, matches: Any, cases: Sequence[Case], all_logits: Floats
) -> list[float]:
    """Return how far the classes that would foil each text's sender are ahead."""
    classes, leads = [matches[one] for one in known_classes(student, ())], []
    for case, logits in zip(cases, all_logits, strict=True):
        foils = np.array([asker.foils(case.reply.label, one) for one in classes])
        is_asked = foils.any() and not foils.all()
        leads.append(logits[foils].max() - logits[~foils].max() if is_asked else 0.0)
    return leads
