"""The kinds of classifier that can be asked, each behind the interface of `Model`."""
