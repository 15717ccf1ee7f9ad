"""Learn the names that reported texts advertise, without learning what honest senders write."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from skadvtext.guard._learn.feedback import Judged
from skadvtext.guard._traffic import TrafficSummary, fingerprint
from skadvtext.repair import found_names, names_in, terms

# A passed text with fewer words may be inside a reported one by chance.
_FEWEST_WORDS_OF_A_HOST = 3


@dataclass(frozen=True)
class Names:
    #: Each name, with the texts that teach it.
    teachers: Mapping[str, frozenset[str]] = field(default_factory=dict)
    #: Those that honest senders are assumed not to write, although passed texts may have them.
    coined: frozenset[str] = frozenset()
    #: Those that one passed text alone has, which keeps them from being learned.
    refuted: frozenset[str] = frozenset()

    def learned(self, traffic: TrafficSummary) -> TrafficSummary:
        names = tuple(sorted(self.teachers.keys() - self.refuted))
        return replace(traffic, names=names, coined=tuple(sorted(self.coined)))

    def without(self, text: str | None, traffic: TrafficSummary) -> TrafficSummary:
        """Return what would have been learned without a text, by which that text is to be measured.

        A refuted name then counts. That is how often a new honest text has a name by chance.
        """
        names = tuple(name for name, texts in self.teachers.items() if texts != {text})
        coined = tuple(self.coined.intersection(names))
        return replace(traffic, names=names, coined=coined, verdicts={})


def learn_names(judged: Judged, passed: Mapping[str, str], codes: tuple[str, ...]) -> Names:
    """`passed` has the folded form of each text that the target passes, as it stands and folded."""
    teachers, coined = dict[str, set[str]](), set[str]()
    for text in (text for text, stop in judged.stops.items() if stop):
        own = names_in(str(text), codes)
        if (chosen := judged.names.get(fingerprint(text))) is not None:
            typed = (" ".join(name.lower().split()) for name in chosen if terms(name))
            # A moderator vouches for a name, but words of the language stay anyone's to use.
            own = {name: own.get(name, bool(names_in(name, codes))) for name in typed}
        for name, is_coined in own.items():
            teachers.setdefault(name, set()).add(text)
            coined.update([name] * is_coined)

    verdicts = judged.verdicts
    vouched = {name.lower() for own in judged.names.values() for name in own}
    uses: dict[str, list[str]] = {name: [] for name in teachers}
    for text, folded in passed.items() if teachers else ():
        if not verdicts.get(fingerprint(text)):
            for name, word in dict(found_names(folded, teachers)).items():
                uses[name].append(word.text if word.text in text else "")
    coined -= {name for name in coined - vouched if _is_slang(name, uses[name])}
    kept = {name for name in teachers if name in coined or len(uses[name]) <= 1}
    return Names(
        {name: frozenset(teachers[name]) for name in sorted(kept)},
        frozenset(coined),
        frozenset(name for name in kept - coined if uses[name]),
    )


def what_sets_apart(
    reported: Mapping[str, str], others: Sequence[str], names: Names
) -> dict[str, str]:
    """Return the added words of each reported text that is another text with a name added.

    Spammers copy honest comments, whose words the student must not learn from them.
    """
    named = set[str]().union(*names.teachers.values()) & reported.keys()
    hosts = {frozenset(terms(text)) for text in (others if named else ())}
    added = {}
    for text in named:
        words = frozenset(terms(reported[text]))
        fewest = max(_FEWEST_WORDS_OF_A_HOST, len(words) / 2)
        inside = (host for host in hosts if len(host) >= fewest and host < words)
        host = max(inside, key=lambda one: (len(one), sorted(one)), default=frozenset())
        rest = " ".join(word for word in reported[text].split() if not host.issuperset(terms(word)))
        if host and any(found_names(rest, names.teachers)):
            added[text] = rest
    return added


def _is_slang(name: str, uses: Sequence[str]) -> bool:
    """Capitals only shout a word that the site mostly writes without them."""
    is_plain = [use.isalpha() and not use.isupper() for use in uses]
    return name.isalpha() and 2 * sum(is_plain) > len(uses)
