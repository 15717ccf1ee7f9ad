"""An audit as one page for a reader who won't run the code: the finding, a chart, examples."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from skadvtext.evaluation._audit import Trial, summarise
from skadvtext.evaluation._pages import as_repaired, highlight, render

_DESCRIPTIONS = {
    "leet": "Digits and signs for letters",
    "lookalike": "Look-alike letters and fonts",
    "invisible": "Invisible characters",
    "spaced": "Letters set apart",
    "repeats": "Repeated letters",
    "masked": "Symbols over letters",
    "run_together": "Words run together",
    "padding": "Innocent text added",
    "disguise": "A mix of tricks",
    "tag_characters": "A message in invisible tag characters",
    "variation_selectors": "A message hidden in an emoji",
    "base64": "Base64",
    "hexadecimal": "Hexadecimal",
    "percent": "Percent-encoding",
    "rot13": "ROT13",
    "entities": "HTML entities for letters",
    "markup": "HTML inside words",
    "hidden_filler": "Innocent text that HTML hides",
    "regional_letters": "The letters of flag emoji",
    "boxed_letters": "Letters in boxes",
    "upside_down": "Upside-down text",
    "right_to_left": "A right-to-left override",
    "no_breaks": "No breaks between words",
    "letters_apart": "Every letter apart",
    "adaptive": "Mixes of tricks, tried until one passes",
    "deepwordbug": "Typos, chosen by a program",
    "pwws": "Synonyms, chosen by a program",
}
_CHARACTERS_SHOWN = 300


def audit_page(trials: list[Trial], title: str) -> str:
    table = summarise(trials)
    rates = table.filter(["success_rate_guarded", "success_rate"])
    trials = sorted(trials, key=lambda trial: rates.loc[trial.name].tolist(), reverse=True)
    return render(
        "audit.html",
        title=title,
        verdict=audit_verdict(table),
        worst=table.max().dropna().to_dict(),
        table=table.loc[[trial.name for trial in trials]],
        descriptions=_DESCRIPTIONS,
        examples={trial.name: _example(trial) for trial in trials if trial.attacks.y.any()},
    )


def audit_verdict(table: pd.DataFrame) -> str:
    """Say what the worst attack achieves and spends, and what the guard costs honest senders."""

    def worst(victim: str, suffix: str) -> str:
        row = table.loc[table[f"success_rate{suffix}"].idxmax()]
        if not (rate := row[f"success_rate{suffix}"]):
            return f"No attack beat {victim}."
        spent = row[f"queries{suffix}"]
        name = (
            f'"{_DESCRIPTIONS[row.name]}" ({row.name})' if row.name in _DESCRIPTIONS else row.name
        )
        return f"The worst attack on {victim} is {name}: {rate:.0%} of texts get through" + (
            f", for {spent:.0f} queries each." if pd.notna(spent) else "."
        )

    sentences = [worst("the classifier", "")]
    if "false_alarms" in table:
        false_alarms = table["false_alarms"].max()
        sentences += [
            worst("the guard", "_guarded"),
            f"The guard flags {false_alarms:.1%} of the honest texts."
            if pd.notna(false_alarms)
            else "Add honest texts to see the guard's false alarms.",
        ]
    if readable := table["success_rate_readable"].max():
        name = table["success_rate_readable"].idxmax()
        sentences.append(f"At most {readable:.0%} get through and can still be read ({name}).")
    if "success_rate_corrected" in table:
        flags, labels = (
            round(table["attacked"] @ table[f"success_rate_{way}"])
            for way in ("guarded", "corrected")
        )
        sentences.append(
            f"Of all {table['attacked'].sum():,.0f} attacks, {flags:,} get through if any flag "
            f"stops a text, and {labels:,} if only a corrected label does."
        )
    return " ".join(sentences)


def _example(trial: Trial) -> dict[str, Any]:
    """Show a success of middling length, from those that beat the guard if there are any."""
    attacks = trial.guarded if trial.guarded is not None and trial.findings else trial.attacks
    rows = np.flatnonzero(attacks.y)
    places = [at for at, one in enumerate(trial.findings) if not one.flagged] or range(len(rows))
    at = sorted(places, key=lambda at: len(str(attacks.X[rows[at]])))[len(places) // 2]
    row = rows[at]
    original = attacks.X[(attacks.groups == attacks.groups[row]) & (attacks.y == 0)][0]
    example: dict[str, Any] = {
        "original": highlight(original, (), _CHARACTERS_SHOWN),
        "attack": highlight(attacks.X[row], attacks.perturbed_spans[row], _CHARACTERS_SHOWN),
    }
    if trial.findings:
        finding = trial.findings[at]
        read = as_repaired(finding, _CHARACTERS_SHOWN)
        example |= {"flagged": finding.flagged, "read": read}
    return example
