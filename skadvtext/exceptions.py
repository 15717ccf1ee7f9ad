"""Every warning and error class."""

__all__ = [
    "CalibrationWarning",
    "EarlierGuardWarning",
    "ReadingChangedWarning",
    "TargetChangedWarning",
    "TextCutWarning",
    "TrafficChangedWarning",
]


class CalibrationWarning(UserWarning):
    """The traffic at `fit` is not as a guard assumes, so read some of what it flags."""


class EarlierGuardWarning(UserWarning):
    """A guard from an earlier release works, but has learned too little to keep its `fpr`."""


class ReadingChangedWarning(UserWarning):
    """A saved detector reads disguises otherwise than when its threshold was set."""


class TargetChangedWarning(UserWarning):
    """The target answers otherwise than the one that a saved detector was fitted on."""


class TrafficChangedWarning(UserWarning):
    """The share of texts that are flagged is far from the share at `fit`."""


class TextCutWarning(UserWarning):
    """A text is longer than the model's window, so part of it is never seen."""


class SearchOver(Exception):  # noqa: N818
    """Ends a search from within: it has succeeded, or has no budget left."""


class UnusableArchiveError(Exception):
    """A saved file is whole, but is not one that this release can use."""
