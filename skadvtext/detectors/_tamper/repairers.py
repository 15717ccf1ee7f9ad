"""Read the argument `repairers`, and fit the built-in ones to the traffic."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from skadvtext.detectors._tamper.settings import Settings
from skadvtext.repair import (
    FAMILIAR_FROM,
    DisguiseRepairer,
    PaddingRepairer,
    Repairer,
    SynonymRepairer,
    count_odd_spellings,
    count_words,
    familiar_spellings,
    fit_evidence,
)


class Wishes(NamedTuple):
    """What the detector's other arguments ask of its repairers."""

    language: Any
    vocabulary: Any
    padding: bool


def fit_repairers(
    given: Any, wishes: Wishes, clean: list[str], settings: Settings
) -> tuple[list[Repairer], list[Repairer]]:
    """Return the repairers for new texts, and those for the clean texts that they learned from."""
    listed = [given] if _is_auto(given) else given
    if not isinstance(listed, list | tuple) or not all(
        isinstance(one, Repairer) or _is_auto(one) for one in listed
    ):
        raise ValueError(
            "repairers must be 'auto', or a list of skadvtext.repair.Repairer that may hold "
            f"'auto' too, not {given!r}."
        )
    own = [one for one in listed if isinstance(one, Repairer)]
    if len(own) == len(listed):
        _warn_of_losses(own, wishes)
        return own, own
    for_new, for_clean = _built_in(wishes, clean, settings)
    return for_new + own, for_clean + own


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _built_in(
    wishes: Wishes, clean: list[str], settings: Settings
) -> tuple[list[Repairer], list[Repairer]]:
    """A spelling is familiar to a clean text only if enough *others* have it.

    Otherwise those texts would seem more ordinary than new ones, and the threshold be too low.
    """
    disguises = DisguiseRepairer(
        wishes.language, wishes.vocabulary, min_plausibility=settings.min_plausibility
    )
    disguises = fit_evidence(disguises, clean, settings.guessed_shares)
    others: list[Repairer] = []
    if wishes.padding:
        usual = np.quantile([count_words(text) for text in clean], settings.unpadded_share)
        others.append(PaddingRepairer(int(np.clip(usual, *settings.unpadded_words))))
    if "en" in disguises.language:
        others.append(SynonymRepairer(tuple(disguises.language), disguises.vocabulary))
    counts = count_odd_spellings(disguises, clean)
    for_new, for_clean = (
        replace(disguises, familiar=familiar_spellings(counts, fewest))
        for fewest in (FAMILIAR_FROM, FAMILIAR_FROM + 1)
    )
    return [for_new, *others], [for_clean, *others]


def _warn_of_losses(own: list[Repairer], wishes: Wishes) -> None:
    is_lost = {
        "language": wishes.language not in ("en", ["en"], ("en",)),
        "vocabulary": wishes.vocabulary is not None,
        "padding": wishes.padding and not any(isinstance(one, PaddingRepairer) for one in own),
    }
    if lost := [name for name in is_lost if is_lost[name]]:
        warnings.warn(
            f"A list of repairers replaces the built-in ones, so this detector ignores "
            f'{" and ".join(lost)}. To keep them beside your own, pass repairers=["auto", mine].',
            stacklevel=2,
        )
