"""What makes a guard's report a queue: the sample, earlier decisions, and what a mark teaches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from skadvtext._utils.pairs import USUAL_NAMES
from skadvtext._utils.seeds import digest
from skadvtext.detectors import Finding
from skadvtext.evaluation._report_rows import row_of, verdict_of
from skadvtext.evaluation._shelf import Group, Row
from skadvtext.guard import Sampler, fingerprint
from skadvtext.repair import FoldRepairer, apply_repairs, names_in


class Queue:
    #: The sum of the fingerprints of the texts that the filter blocked.
    _blocked = 0

    def __init__(self, guard: Any, sample_size: int) -> None:
        self._guard, self._sampler = guard, Sampler(sample_size, guard.seed_)
        #: The lines of earlier files of decisions, by their text's fingerprint.
        self.earlier: dict[str, Mapping[str, Any]] = {}

    @property
    def n_not_carried(self) -> int:
        return len(self._guard.traffic_.verdicts.keys() - self.earlier.keys())

    @property
    def filter_mark(self) -> str:
        """Tell one filter from another, with no query, by what it is and what it has blocked."""
        core = self._guard.model_.core
        return digest(repr([core, getattr(core, "content_digest", None), self._blocked])).hex()

    def note_blocked(self, finding: Finding) -> None:
        self._blocked += int(fingerprint(finding.text), 16)

    def is_decided(self, finding: Finding) -> bool:
        key = fingerprint(finding.text)
        return key in self.earlier or key in self._guard.traffic_.verdicts

    def offer(self, number: int, finding: Finding, columns: Mapping[Any, Any]) -> None:
        if verdict_of(finding, self._guard) != "blocked":
            self._sampler.add(fingerprint(finding.text), finding.score, (number, finding, columns))

    def sample(self) -> list[Group]:
        rows = [row_of(n, one, cells, self._guard) for n, one, cells in self._sampler.drawn()]
        return [Group([self._with_names(row)], row["score"], 1) for row in rows]

    def apart_by_name(self, groups: list[Group]) -> Iterator[Group]:
        """Spammers add a name to an honest comment, and one mark must not cover both."""
        for group in groups:
            rows, parts = list(map(self._with_names, group.rows)), dict[Any, list[Row]]()
            first = set(rows[0]["names"])
            for row in rows:
                parts.setdefault(
                    (first <= set(row["names"]), first >= set(row["names"])), []
                ).append(row)
            largest = max(parts.values(), key=len)
            for part in parts.values():
                unlisted = (group.size - len(rows)) * (part is largest)
                yield Group(part, group.score, len(part) + unlisted)

    def record(self, row: Row, is_in_sample: bool) -> dict[str, Any] | None:
        """Return what the page's script needs of a row, or None if it can't be marked."""
        if not (whole := row.get("whole")):
            return None
        key = fingerprint(tuple(whole.values()))
        facts = {
            "id": key,
            "isInSample": is_in_sample,
            "stop": self._guard.traffic_.verdicts.get(key),
        }
        fold, written = FoldRepairer(self._languages), " ".join(whole.values())
        if (folded := apply_repairs(written, fold.propose(written))) != written:
            facts["folded"] = folded
        return {"row": row["number"], **whole, "columns": row["columns"], **facts}

    def _with_names(self, row: Row) -> Row:
        whole = row.get("whole") or {}
        editable = [USUAL_NAMES[field] for field in self._guard.fields_] or ["text"]
        texts = [whole[name] for name in editable if whole and row.get("verdict") != "blocked"]
        return {
            **row,
            "names": [name for text in texts for name in names_in(text, self._languages)],
        }

    @property
    def _languages(self) -> tuple[str, ...]:
        return self._guard.traffic_.languages or ("en",)
