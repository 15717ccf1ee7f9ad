"""Every number that tunes a plan. `fit` keeps the record, so the defaults may change."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from skadvtext.repair import Repair

_USUAL_WEIGHTS = {
    "repair_flips": 0.5, "repair_weakens": 0.5, "repair_blocks": 1.0, "support_disagrees": 0.5,
    "padding": 1.0, "resemblance": 1.0, "disguise": 1.0,
}  # fmt: skip
_USUAL_GATE_WEIGHTS = {
    "low_confidence": 0.8, "fragility": 0.2, "repair_flips": 0.5, "repair_weakens": 0.5,
    "odd_words": 0.3,
}  # fmt: skip
_HEDGE = {"low_confidence": 0.3, "fragility": 0.15}
_EVIDENT_FROM = {
    "invisible": 2.0, "font": 2.0, "lookalike": 4.0, "leet": 4.0, "masked": 5.0, "spaced": 5.0,
    "traditional": 2.0, "halves": 4.0, "pinyin": 4.0, "homophone": 6.0, "tangled": 8.0,
}  # fmt: skip
_PRESUMED_FROM = {
    "any": 8.0,
    "padding": 5.0,
    "resemblance": 5.0,
    "disguise": 3.0,
    "if_disguised": 0.5,
}
_FLOORS = {"fragility": -8.0, "repair_flips": -2.0, "repair_weakens": 2.0, "repair_blocks": -6.0}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each plan gives the first three. All were chosen on validation rows."""

    #: By kind of repair, the log-odds that such a change is meant to evade, and the plausibility
    #: beyond which it only shows that there was a change, not that it was meant. "other" stands
    #: for every kind that is not listed.
    intents: Mapping[str, tuple[float, float]]
    #: The share of clean texts that each gate lets through.
    gate_shares: tuple[float, ...]
    #: How many words are put back alone after each of the first three gates.
    singles: tuple[int, ...]

    # Studying the traffic, with `protect`.
    most_texts_studied: int = 20_000
    #: The budgets for single words: of a target in this process, and of one that may be paid.
    word_queries: tuple[int, int] = (30_000, 5_000)
    most_telling_words: int = 3000
    #: A word tells from this pull. It has 1 where it is just enough to be blocked alone.
    least_pull: float = 0.2
    #: The pull of a word that is so many nats likelier in blocked text, where asking shows none.
    sure_leaning: float = 2.0
    pull_by_leaning: float = 0.6
    #: The C of the model of resemblance, and how many texts a moderator's example counts as.
    resemblance_strength: float = 30.0
    judged_weight: float = 5.0
    #: A disguised text that passes is taken as honest if its resemblance is under this.
    honest_below: float = -2.0
    #: The evidence from which a text of raw traffic is taken for an evasion, at this `fpr` or more.
    presumed_from: Mapping[str, float] = field(default_factory=_PRESUMED_FROM.copy)
    #: They rise by so much of the median passed text's evidence.
    per_usual_evidence: float = 0.5
    presumed_at_fpr: float = 0.01
    #: The part of `fpr` that is kept for honest texts which are so taken.
    presumed_wrongly: float = 0.5

    # Screening, with `protect`. Without it, every text is read whole and may use the budget.
    screens: bool = True
    #: What a guess gains for being a telling word, and the plausibility that has all the text read.
    preference: float = 1.5
    cause: float = 5.0
    #: A text is cut into windows if it is surely long, in times the usual length; or if it is more
    #: than hardly long, and its telling words pull so far.
    hardly_long: float = 1.6
    surely_long: float = 2.5
    window_pull: float = 2.5
    #: The plausibility from which a word is taken for a telling word's synonym.
    rare_synonym: float = 2.0
    #: Slow repairers are consulted on a text that has some guess, or a margin under this.
    near_boundary: float = 0.5

    # Proposing: layers.
    #: What a part's prior loses for each e times as many parts. More decoys than these add nothing.
    per_log_parts: float = 1.0
    most_parts_doubted: int = 20
    #: What other evidence loses where a text quotes a second one, and so has two chances of it.
    for_two_messages: float = 2.0
    #: How firmly a part of no words would have to be blocked; one of `message_words` need not be.
    #: Honest pages are full of short hidden text, such as comments and previews.
    for_a_short_quote: float = 2.0
    for_a_short_aside: float = 6.0
    #: The queries that the parts leave for the disguises and padding of the whole.
    kept_for_underneath: int = 5

    # Proposing: disguises.
    #: How many distinct tokens that no word list has are read, in up to 100,000 characters.
    most_odd_tokens: int = 400
    #: The least plausible guess that is searched for.
    min_plausibility: float = -2.0
    #: The bounds on the share of ordinary texts that may have a plausible guess. It is high, since
    #: the target and the threshold sort out the rest.
    guessed_shares: tuple[float, float] = (0.35, 0.35)
    #: A second guess this near to the first is worth a query.
    rivals_within: float = 2.5
    most_rivals: int = 3
    #: A reading that moves the margin this far is taken apart, to see which repairs mattered.
    notable_swing: float = 0.5
    most_asked_alone: int = 10

    # Proposing: windows.
    #: A text is unpadded up to this quantile of the traffic's lengths, kept within these bounds.
    unpadded_share: float = 0.6
    unpadded_words: tuple[int, int] = (6, 24)
    kept_for_windows: int = 8
    most_windows: int = 6
    #: How many are chosen by their looks, in which a unit of pull counts as so much resemblance.
    aimed_windows: int = 3
    per_pull: float = 2.0
    #: The margin under which the best window is tried with its neighbours.
    nearly_blocked: float = 1.0
    pieces_at_an_end: int = 3
    #: A text gets two windows until the log of its length, over the usual one, reaches this.
    hardly_longer: float = 0.5
    #: Length is the only sign of padding that needs no query, so it weighs more than plausibility.
    per_length: float = 2.0
    longest: float = 1.5

    # Proposing: words.
    replaced_at_once: int = 4
    mask_groups: int = 3
    piles: int = 3
    #: What each further repair adds to a pile's prior, and the most that its own prior can add.
    another_edit: float = -1.2
    most_from_one_edit: float = 3.0
    #: The log-probability that some word, which no repairer finds, was turned into this one.
    unexplained: float = -22.0
    #: How much a word's likelihood rests on its context rather than its frequency, and how much an
    #: unlikely next word counts against it.
    context: float = 0.7
    next_word: float = 0.3

    # Probing. Margins are scaled so that the median clean text has the usual one.
    usual_margin: float = 5.0
    largest_margin: float = 20.0

    # Weighing.
    #: Plausibility is overconfident, so it is tempered.
    tempering: float = 0.4
    smallest_margin: float = 0.05
    flip_softness: float = 0.4
    block_softness: float = 0.2
    #: Honest slips also tip texts that are near the boundary, so a block counts by its swing.
    per_swing: float = 2.0
    largest_swing: float = 8.0
    #: How much a reading that changes the label is preferred as the explanation.
    for_a_flip: float = 3.0
    #: Evidence this strong needs no more, whatever the gates say.
    decisive: float = 4.0
    #: Evidence weaker than this is noise. Flattening it leaves such texts to the other signals.
    floors: Mapping[str, float] = field(default_factory=_FLOORS.copy)

    # Weighing against the traffic, with `protect`: resemblance.
    #: With so many blocked texts to learn from, half of it is the model's and half the unknown one.
    doubt_of_resemblance: float = 10.0
    unknown_resemblance: float = -5.5
    resemblance_offset: float = -1.5
    per_margin: float = 0.4
    #: From here a flag's reason is resemblance, though the text is disguised too.
    resembles_from: float = -1.5
    #: The evidence in a name or a text that a moderator taught.
    taught: float = 12.0

    # The same: a disguise in itself.
    #: By habit, the plausibility from which a guess shows a disguise.
    evident_from: Mapping[str, float] = field(default_factory=_EVIDENT_FROM.copy)
    #: Anyone loses a space, so words run together show a disguise only in so many places.
    many_joins: int = 3
    sure_join: float = 4.0
    #: The share of honest texts that show a habit, until the traffic says otherwise.
    usual_disguise: float = 0.01
    rarest_disguise: float = 6.0
    #: What counts of its rarity, and how much more for each e times as many words.
    per_rarity: float = 0.7
    per_disguised_word: float = 0.25
    most_disguised_words: int = 8
    #: An honest sender may have one habit, but hardly ever several.
    per_further_habit: float = 1.5
    most_habits: int = 4

    # The same: a blocked window.
    window_offset: float = -4.0
    #: Its margin counts from this far on the passing side, and in full from so many words.
    window_base: float = 2.0
    message_words: int = 20
    #: What counts of the margin. `fit` lowers it where margins must be scaled up by more than this.
    window_sureness: float = 1.0
    unsure_from: float = 1.75
    per_window_margin: float = 2.0
    per_window_likeness: float = 2.0
    unknown_window: float = 0.0
    per_log_windows: float = 1.0
    #: What it loses for a link, which is enough to have the end of many an honest text blocked.
    for_a_link: float = 3.5
    #: It counts for less in a text whose length, as the log of times the usual, is under this.
    padded_length: float = 1.2
    per_shortness: float = 8.0

    # Learning. Weights are pulled to the usual ones, which decide when attacks are few or none.
    usual_weights: Mapping[str, float] = field(default_factory=_USUAL_WEIGHTS.copy)
    usual_gate_weights: Mapping[str, float] = field(default_factory=_USUAL_GATE_WEIGHTS.copy)
    pull: float = 2.0
    intercept_without_attacks: float = -3.0
    #: Known attacks leave odd words, so a plain fit would ignore the other signals, which are all
    #: that natural words leave. Each unit of weight on a repair brings them this much.
    hedge: Mapping[str, float] = field(default_factory=_HEDGE.copy)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle lacks the settings that were added since."""
        vars(self).update(vars(type(self)(**state)))

    def prior(self, repair: Repair) -> float:
        """Return the log-odds that the span was made from the replacement, in order to evade."""
        intent, cap = self.intents.get(repair.kind) or self.intents["other"]
        return self.tempering * min(repair.plausibility, cap) + intent
