"""The four steps put together, with all that `fit` has learned: from texts to findings."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from skadvtext.detectors import Finding, best_words
from skadvtext.guard._case import Case
from skadvtext.guard._inquiry import Inquiry
from skadvtext.guard._judge import Judge, Rows, weighed
from skadvtext.guard._reasons import Reasons
from skadvtext.guard._signals import SIGNALS, Row, Signal, Site, measure, site_for
from skadvtext.models import Floats
from skadvtext.repair import LAYOUT, apply_repairs

#: The score of a text that is blocked as it stands. Every other is higher.
BLOCKED_SCORE = -20.0
# A disguise has a text blocked only if honest texts reach its evidence this much of `fpr`.
_BLOCKED_OF_FPR = 0.1


def rows_of(inquiry: Inquiry, names: list[str], texts: list[str]) -> list[Row | None]:
    cases = inquiry(texts)
    return measure(cases, site_for(cases, inquiry.guesser.traffic), names)


@dataclass(frozen=True)
class Method:
    inquiry: Inquiry
    judge: Judge
    weights: Floats
    intercept: float
    fpr: float

    def rows(self, texts: list[str]) -> list[Row | None]:
        return rows_of(self.inquiry, list(self.judge.names), texts)

    def parts(self, texts: list[str], rows: list[Row | None]) -> Floats:
        """Return the baseline, and what each signal adds. None counts against a cleared text."""
        verdicts = map(self.inquiry.guesser.traffic.verdict, texts)
        judged = {
            at: row
            for at, (row, verdict) in enumerate(zip(rows, verdicts, strict=True))
            if row and verdict is not False
        }
        added = np.zeros((len(rows), len(self.weights)))
        surprises = self.judge.surprises(Rows.of(list(judged.values()), len(self.weights)))
        added[list(judged)] = weighed(self.judge.names, surprises, self.weights)
        baselines = np.maximum(self.intercept, BLOCKED_SCORE + 1 - added.sum(axis=1))
        baselines[[row is None for row in rows]] = BLOCKED_SCORE
        return np.column_stack([baselines, added])

    def scores(self, texts: list[str]) -> Floats:
        return self.parts(texts, self.rows(texts)).sum(axis=1)

    def reasons(self, texts: list[str]) -> list[Reasons]:
        cases, site = self._inquire(texts)
        return [Reasons(case, site) for case in cases]

    def findings(self, texts: list[str], threshold: float) -> list[Finding]:
        cases, site = self._inquire(texts)
        parts = self.parts(texts, measure(cases, site, self.judge.names))
        scores, are_cut = parts.sum(axis=1).tolist(), self.inquiry.asker.model.are_cut(texts)
        findings = []
        for case, added, score, is_cut in zip(cases, parts[:, 1:], scores, are_cut, strict=True):
            flagged, label = score > threshold and not case.is_blocked, case.reply.label
            finding = Finding(
                case.origin,
                score,
                flagged,
                label,
                corrected_label=label,
                suggestions=[],
                repairs=[],
                repaired_text=case.text,
                truncated=is_cut or any(view.is_cut for view in case.views),
                is_blocked=case.is_blocked,
            )
            findings.append(self._explained(finding, case, site, added) if flagged else finding)
        return findings

    def _explained(self, finding: Finding, case: Case, site: Site, added: Floats) -> Finding:
        reasons, protected = Reasons(case, site), self.inquiry.asker.protected
        signals = [SIGNALS[name] for name in self.judge.names]
        named = [(part, one.reason) for part, one in zip(added, signals, strict=True) if one.reason]
        _, strongest = max(named, key=itemgetter(0), default=(0, None))
        repairs, label, reason = reasons.explanation(strongest if protected else None)
        is_blocked = bool(protected) and self._is_beyond_doubt(case, signals, added)
        return replace(
            finding,
            corrected_label=protected[0] if is_blocked and label not in protected else label,
            suggestions=best_words(reasons.word_evidence()),
            repairs=repairs,
            repaired_text=apply_repairs(case.text, repairs),
            reason=reason,
            is_blocked=is_blocked,
        )

    def _is_beyond_doubt(self, case: Case, signals: list[Signal], added: Floats) -> bool:
        """Return whether the target blocks the text once nothing but deliberate tricks is undone.

        Where honest texts seem disguised too, as garbled ones do, the evidence must be rare for
        them.
        """
        whole = case.unwrapped_answer
        if whole and whole.tips and any(r.plausibility > LAYOUT for r in whole.reading.repairs):
            return True
        may_block = [bool(one.may_block and one.may_block(case)) for one in signals]
        counts = (added > 0) & may_block
        surprise = np.sum(added[counts] / self.weights[counts])
        return bool(surprise > -math.log(_BLOCKED_OF_FPR * self.fpr))

    def _inquire(self, texts: list[str]) -> tuple[list[Case], Site]:
        cases = self.inquiry(texts)
        return cases, site_for(cases, self.inquiry.guesser.traffic)
