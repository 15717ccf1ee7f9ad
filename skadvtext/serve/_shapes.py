"""The requests and replies, as the OpenAPI page shows them."""

from __future__ import annotations

import math
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from skadvtext.detectors import Finding
from skadvtext.serve._settings import MOST_TEXTS


class Check(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"texts": ["cl41m your fr33 pr1ze"]}]}
    )

    texts: list[str | tuple[str, str]] = Field(
        max_length=MOST_TEXTS, description="For a detector of pairs, each is a list of two."
    )
    senders: list[str | StrictInt] | None = Field(
        None, max_length=MOST_TEXTS, description="Who sent each text, for the monitor."
    )


class Verdict(BaseModel):
    action: Literal["block", "review", "pass"] = Field(description="The one field to act on.")
    reason: str | None
    flagged: bool
    score: float | None
    label: Any = Field(description="The target's.")
    corrected_label: Any
    repaired_text: str | tuple[str, str] | None
    suspect_words: list[str]
    truncated: bool = Field(description="Whether part of the text was left unread.")
    probing: bool | None = Field(description="Whether it is one more near-copy of recent texts.")
    strikes: int | None = Field(description="Its sender's stopped texts in the last hour.")


class Verdicts(BaseModel):
    findings: list[Verdict]
    monitor: Literal["on", "off", "left out"] = Field(description="Left out if its store is down.")
    guard: str = Field(description="The start of the SHA-256 of the guard's file.")


class MailVerdicts(Verdicts):
    problem: str = Field(description="What was left unread, such as attachments; else empty.")


class Refusal(BaseModel):
    error: str


def verdict_of(finding: Finding) -> dict[str, Any]:
    return {
        "action": finding.action,
        "reason": finding.reason,
        "flagged": bool(finding.flagged),
        "score": finding.score if math.isfinite(finding.score) else None,
        "label": finding.label,
        "corrected_label": finding.corrected_label,
        "repaired_text": finding.repaired_text,
        "suspect_words": [one.word for one in finding.suspects],
        "truncated": bool(finding.truncated),
    }
