"""Read the argument `repairers`, and fit the built-in ones to the traffic."""

from __future__ import annotations

import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from skadvtext.detectors._tamper.settings import Settings
from skadvtext.repair import (
    FAMILIAR_FROM,
    DisguiseRepairer,
    LayerRepairer,
    PaddingRepairer,
    Repairer,
    ScreenedRepairer,
    SeamRepairer,
    SynonymRepairer,
    count_odd_spellings,
    count_words,
    familiar_spellings,
    fit_evidence,
)


class Wishes(NamedTuple):
    """What the detector's arguments ask of its repairers."""

    language: Any
    vocabulary: Any
    own: list[Repairer]
    has_built_in: bool


def read_wishes(given: Any, language: Any, vocabulary: Any, finds_padding: bool) -> Wishes:
    listed = [given] if _is_auto(given) else given
    if not isinstance(listed, list | tuple) or not all(
        isinstance(one, Repairer) or _is_auto(one) for one in listed
    ):
        raise ValueError(
            "repairers must be 'auto', or a list of skadvtext.repair.Repairer that may hold "
            f"'auto' too, not {given!r}."
        )
    own = [one for one in listed if isinstance(one, Repairer)]
    wishes = Wishes(language, vocabulary, own, len(own) < len(listed))
    if not wishes.has_built_in:
        _warn_of_losses(wishes, finds_padding)
    return wishes


def fitted_to_clean(
    wishes: Wishes, clean: list[str], settings: Settings
) -> tuple[list[Repairer], list[Repairer]]:
    """Return the repairers for new texts, and those for the clean texts that they learned from.

    A spelling is familiar to a clean text only if enough *others* have it. Otherwise those texts
    would seem more ordinary than new ones, and the threshold be too low.
    """
    if not wishes.has_built_in:
        return wishes.own, wishes.own
    disguises = DisguiseRepairer(
        wishes.language, wishes.vocabulary, min_plausibility=settings.min_plausibility
    )
    disguises = fit_evidence(disguises, clean, settings.guessed_shares)
    counts, others = (
        count_odd_spellings(disguises, clean),
        [*_synonyms(disguises), _layers(disguises), *wishes.own],
    )
    for_new, for_clean = (
        replace(disguises, familiar=familiar_spellings(counts, fewest))
        for fewest in (FAMILIAR_FROM, FAMILIAR_FROM + 1)
    )
    return [for_new, *others], [for_clean, *others]


def fitted_to_target(
    wishes: Wishes, passed: list[str], telling: Collection[str], settings: Settings
) -> list[Repairer]:
    """Return repairers that look for the telling words, and for padding."""
    if not wishes.has_built_in:
        return wishes.own
    disguises = ScreenedRepairer(
        wishes.language,
        wishes.vocabulary,
        min_plausibility=settings.min_plausibility,
        telling=frozenset(telling),
        preference=settings.preference,
        cause=settings.cause,
        rare_synonym=settings.rare_synonym,
        screens=settings.screens,
    )
    usual = np.quantile([count_words(text) for text in passed or [""]], settings.unpadded_share)
    padding = SeamRepairer(int(np.clip(usual, *settings.unpadded_words)))
    synonyms = [] if settings.screens else _synonyms(disguises)
    return [disguises, padding, *synonyms, _layers(disguises, telling), *wishes.own]


def _synonyms(disguises: DisguiseRepairer) -> list[Repairer]:
    languages = tuple(disguises.language)
    return [SynonymRepairer(languages, disguises.vocabulary)] if "en" in languages else []


def _layers(disguises: DisguiseRepairer, telling: Collection[str] = ()) -> LayerRepairer:
    return LayerRepairer(disguises.language, frozenset([*(disguises.vocabulary or ()), *telling]))


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _warn_of_losses(wishes: Wishes, finds_padding: bool) -> None:
    is_lost = {
        "language": wishes.language not in ("en", ["en"], ("en",)),
        "vocabulary": wishes.vocabulary is not None,
        "padding": finds_padding
        and not any(isinstance(one, PaddingRepairer) for one in wishes.own),
    }
    if lost := [name for name in is_lost if is_lost[name]]:
        warnings.warn(
            f"A list of repairers replaces the built-in ones, so this detector ignores "
            f'{" and ".join(lost)}. To keep them beside your own, pass repairers=["auto", mine].',
            stacklevel=2,
        )
