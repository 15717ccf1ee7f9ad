"""An audit as one page for a reader who won't run the code: the finding, a chart, examples."""

from __future__ import annotations

import numpy as np
import pandas as pd

from skadvtext.evaluation._audit import Trial, summarise
from skadvtext.evaluation._pages import escape, fill, highlight, whole_page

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
    trials = sorted(trials, key=lambda trial: -table["success_rate"][trial.name])
    has_guard = "success_rate_guarded" in table
    summary = [
        _figure(f"{table['attacked'].max():,}", "texts attacked in each way"),
        _figure(f"{table['success_rate'].max():.0%}", "beat the classifier, at worst"),
    ]
    if has_guard:
        summary.append(
            _figure(f"{table['success_rate_guarded'].max():.0%}", "beat the guard, at worst")
        )
        if pd.notna(false_alarms := table["false_alarms"].max()):
            summary.append(_figure(f"{false_alarms:.1%}", "of honest texts are flagged"))
    body = fill(
        "audit.html",
        title=escape(title),
        verdict=escape(audit_verdict(table)),
        summary="\n".join(summary),
        legend='<i class="bar guarded"></i> With the guard' * has_guard,
        chart="\n".join(_bars(trial) for trial in trials),
        examples="\n".join(_example(trial) for trial in trials if trial.attacks.y.any()),
    )
    return whole_page(title, body)


def audit_verdict(table: pd.DataFrame) -> str:
    """Say what the worst attack achieves and spends, and what the guard costs honest senders."""

    def worst(victim: str, suffix: str) -> str:
        row = table.loc[table[f"success_rate{suffix}"].idxmax()]
        if not (rate := row[f"success_rate{suffix}"]):
            return f"No attack beat {victim}."
        spent = row[f"queries{suffix}"]
        return f"The worst attack on {victim} is {row.name}: {rate:.0%} of texts get through" + (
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
    return " ".join(sentences)


def _describe(name: str) -> str:
    return escape(_DESCRIPTIONS.get(name, name))


def _figure(value: str, meaning: str) -> str:
    return f"<div><b>{value}</b>{meaning}</div>"


def _bars(trial: Trial) -> str:
    measures = trial.measures()
    bars = [
        f'<div><i class="bar {kind}" style="width: {85 * measures[name]:.1f}%"></i> '
        f"{measures[name]:.0%}</div>"
        for kind, name in (("bare", "success_rate"), ("guarded", "success_rate_guarded"))
        if name in measures
    ]
    name = f"{_describe(trial.name)} <small>{escape(trial.name)}</small>"
    return f'<tr><th>{name}</th><td class="bars">{"".join(bars)}</td></tr>'


def _example(trial: Trial) -> str:
    """Show the success of middling length: one that is chosen neither to flatter nor to shame."""
    attacks = trial.guarded if trial.guarded is not None and trial.findings else trial.attacks
    rows = np.flatnonzero(attacks.y)
    at = int(np.argsort([len(attacks.X[row]) for row in rows], kind="stable")[len(rows) // 2])
    row = rows[at]
    lines = {
        "Original": highlight(attacks.X[row - 1], (), _CHARACTERS_SHOWN),
        "Got through": highlight(attacks.X[row], attacks.perturbed_spans[row], _CHARACTERS_SHOWN),
    }
    if trial.findings:
        finding = trial.findings[at]
        verdict = "Flagged." if finding.flagged else "Not flagged."
        read = finding.repairs and highlight(finding.repaired_text or "", (), _CHARACTERS_SHOWN)
        lines["Guard"] = f"<b>{verdict}</b>" + (f" Read as: {read}" if read else "")
    cells = (
        f'<tr><th>{name}</th><td class="text">{text}</td></tr>' for name, text in lines.items()
    )
    return f"<h3>{_describe(trial.name)}</h3>\n<table>{''.join(cells)}</table>"
