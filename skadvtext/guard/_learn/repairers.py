"""Read the argument `repairers`, and fit the built-in ones to the traffic."""

from __future__ import annotations

import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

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

# The least plausible guess that is searched for.
_MIN_PLAUSIBILITY = -2.0
# The share of ordinary texts that may have a plausible guess. It is high, since the target and the
# threshold sort out the rest.
_GUESSED_SHARES = (0.35, 0.35)
# A text is taken as unpadded up to this quantile of the traffic's lengths.
_UNPADDED_SHARE, _FEWEST_UNPADDED_WORDS = 0.6, 6


class Choice(NamedTuple):
    """The repairers that the detector's arguments ask for."""

    language: Any
    vocabulary: Any
    own: list[Repairer]
    has_built_in: bool


def choose_repairers(given: Any, language: Any, vocabulary: Any, finds_padding: bool) -> Choice:
    listed = [given] if _is_auto(given) else given
    if not isinstance(listed, list | tuple) or not all(
        isinstance(one, Repairer) or _is_auto(one) for one in listed
    ):
        raise ValueError(
            "repairers must be 'auto', or a list of skadvtext.repair.Repairer that may hold "
            f"'auto' too, not {given!r}."
        )
    own = [one for one in listed if isinstance(one, Repairer)]
    choice = Choice(language, vocabulary, own, len(own) < len(listed))
    if not choice.has_built_in:
        _warn_of_losses(choice, finds_padding)
    return choice


def fitted_to_clean(choice: Choice, clean: list[str]) -> tuple[list[Repairer], list[Repairer]]:
    """Return the repairers for new texts, and those for the clean texts that they learned from.

    A spelling is familiar to a clean text only if enough *others* have it. Otherwise those texts
    would seem more ordinary than new ones, and the threshold be too low.
    """
    if not choice.has_built_in:
        return choice.own, choice.own
    disguises = DisguiseRepairer(
        choice.language, choice.vocabulary, min_plausibility=_MIN_PLAUSIBILITY
    )
    disguises = fit_evidence(disguises, clean, _GUESSED_SHARES)
    counts, others = (
        count_odd_spellings(disguises, clean),
        [*_synonyms(disguises), _layers(disguises), *choice.own],
    )
    for_new, for_clean = (
        replace(disguises, familiar=familiar_spellings(counts, fewest))
        for fewest in (FAMILIAR_FROM, FAMILIAR_FROM + 1)
    )
    return [for_new, *others], [for_clean, *others]


def fitted_to_target(
    choice: Choice, passed: list[str], telling: Collection[str], screens: bool
) -> list[Repairer]:
    """Return repairers that look for the telling words, and for padding."""
    if not choice.has_built_in:
        return choice.own
    disguises = ScreenedRepairer(
        choice.language,
        choice.vocabulary,
        min_plausibility=_MIN_PLAUSIBILITY,
        telling=frozenset(telling),
        preference=1.5,
        cause=5.0,
        rare_synonym=2.0,
        screens=screens,
    )
    usual = np.quantile([count_words(text) for text in passed or [""]], _UNPADDED_SHARE)
    padding = SeamRepairer(max(int(usual), _FEWEST_UNPADDED_WORDS))
    synonyms = [] if screens else _synonyms(disguises)
    return [disguises, padding, *synonyms, _layers(disguises, telling), *choice.own]


def _synonyms(disguises: DisguiseRepairer) -> list[Repairer]:
    languages = tuple(disguises.language)
    return [SynonymRepairer(languages, disguises.vocabulary)] if "en" in languages else []


def _layers(disguises: DisguiseRepairer, telling: Collection[str] = ()) -> LayerRepairer:
    return LayerRepairer(disguises.language, frozenset([*(disguises.vocabulary or ()), *telling]))


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _warn_of_losses(choice: Choice, finds_padding: bool) -> None:
    is_lost = {
        "language": choice.language not in ("en", ["en"], ("en",)),
        "vocabulary": choice.vocabulary is not None,
        "padding": finds_padding
        and not any(isinstance(one, PaddingRepairer) for one in choice.own),
    }
    if lost := [name for name in is_lost if is_lost[name]]:
        warnings.warn(
            f"A list of repairers replaces the built-in ones, so this detector ignores "
            f'{" and ".join(lost)}. To keep them beside your own, pass repairers=["auto", mine].',
            stacklevel=2,
        )
