"""How unlikely each edit is, in nats.

scripts/fit_costs.py fits them on validation rows in Latin letters. Those that only other scripts
use were chosen with benchmarks/people/languages.py --validation.

A trick's own name is the cost of starting to use it in a span, paid once. The last group describes
honest text.
"""

COSTS = {
    "invisible": 0.0, "invisible_mark": 0.1,
    "lookalike": 2.2, "confusable": 0.3, "transliteration": 1.0, "added_mark": 0.3,
    "unknown_shape": 4.0, "similar_ascii": 4.0,
    "leet": 3.0, "usual_sign": 0.5, "rare_sign": 2.5, "any_digit": 5.0,
    "masked": 3.0, "masked_vowel": 1.0, "masked_letter": 1.5, "punctuation_as_mask": 4.0,
    "spaced": 3.8, "same_separator": 0.2, "new_separator": 1.5, "separator_between_words": 2.0,
    "repeats": 2.8, "first_repeat": 1.2, "long_repeat": 0.3, "doubling": 2.0,
    "run_together": 2.2, "missing_space": 1.0,
    "sound_alike": 1.0, "same_sound": 5.0,
    "typo": 0.0, "dropped_double": 2.5, "dropped_vowel": 3.8, "dropped_letter": 6.0,
    "dropped_edge": 7.0, "swap": 4.8, "added_letter": 7.0, "changed_vowel": 7.5,
    "changed_letter": 9.0, "shuffled": 6.0, "slip_in_disguise": 4.5,
    "unlisted_original": 1.0, "separator": 2.0, "sentence_mark": 6.0,
    "traditional": 0.0, "halves": 3.5,
    "pinyin": 3.0, "next_syllable": 0.5,
    "homophone": 3.0, "other_character": 2.0, "other_tone": 1.0, "near_sound": 3.0,
    "rare_homophone": 0.3, "written_is_a_word": 2.0,

    "telling_word": 9.5, "camel_case": 2.0,
    "unknown_word": 15.0, "unknown_letter": 1.0, "name": 2.6, "dictionary_word": 3.5,
    "inner_punctuation": 3.0, "inner_digits": 4.0, "last_digits": 1.0,
    "odd_symbol": 4.4, "foreign_letter": 3.0, "romanized_word": 4.0,
    "other_script": 4.0, "inner_capital": 3.0, "loanword": 3.0,
    "affix": 4.0, "compound": 7.0, "unlisted_company": 0.0,
}  # fmt: skip
