"""A comparison of defences as one page: the verdict, and a chart."""

from __future__ import annotations

from skadvtext.evaluation._defences import DEFENCES, Defences
from skadvtext.evaluation._pages import escape, fill, whole_page

_LONGEST_BAR = 85
_WITH_SCORES = (
    "For the two alternatives, the filter's threshold was lowered as far as it goes with no more "
    "false alarms than the guard has. That was done on these very texts, which favours them."
)
_WITH_LABELS = "This filter gives labels alone, so it has no threshold to lower."


def defences_page(defences: Defences, title: str) -> str:
    rows = (
        f'<tr><th>{DEFENCES[str(name)]}</th><td class="bars">'
        f'<i class="bar {"guarded" if name == "guard" else "other"}" '
        f'style="width: {_LONGEST_BAR * stopped:.1f}%"></i> {stopped:.1%}</td>'
        f'<td class="number">{false_alarms:.2%}</td></tr>'
        for name, stopped, false_alarms in defences.frame().itertuples()
    )
    body = fill(
        "defences.html",
        title=escape(title),
        verdict=defences.verdict(),
        bad=f"{defences.is_bad.sum():,}",
        honest=f"{(~defences.is_bad).sum():,}",
        chart="\n".join(rows),
        method=_WITH_SCORES if defences.has_scores else _WITH_LABELS,
    )
    return whole_page(title, body)
