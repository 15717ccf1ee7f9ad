"""Read the disguises of addresses and telephone numbers. A spammer can't leave those out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

from skadvtext._utils.repairs import Repair

# Nobody writes the first by accident. The second is as often honest, so the target must confirm it.
_PLAIN, _DOUBTFUL = 8.0, -0.5
_OPEN, _CLOSE = r"[(\[{<*_-]", r"[)\]}>*_-]"
_MARKED_DOT = (
    rf" ?{_OPEN} ?(?:d[o0]t|punto|ponto|titik|точка) ?{_CLOSE} ?| ?[(\[{{] ?[.,] ?[)\]}}] ?|%2e"
)
_LOOSE_DOT = r" d[o0]t | {1,3}\. {0,3}|\. | ?[\u3002\uff0e\uff61\u2024\xb7\u30fb\u2022] ?"
_DOT = re.compile(rf"(?i)({_MARKED_DOT})|({_LOOSE_DOT})|\.")
_AT = re.compile(rf"(?i) ?{_OPEN} ?(?:at|@) ?{_CLOSE} ?| @ | at |@")
_LABEL = r"[a-z0-9](?:[a-z0-9]|-(?!d[o0]t-|at-)){0,40}+"
_ADDRESS = re.compile(
    rf"(?ia)(?<![\w%-])(?:(?P<scheme>h[tx*]{{2}}ps?)(?:\[:\]//|\[://\]|://))?"
    rf"(?:(?P<user>[\w+-]{{1,40}}+)(?P<at>{_AT.pattern[4:]}))?"
    rf"(?P<host>{_LABEL}(?:(?:{_MARKED_DOT}|\.){_LABEL}){{0,4}}"
    rf"(?:(?:{_LOOSE_DOT})(?:co|com|org)(?=(?:{_LOOSE_DOT})[a-z]{{2}}\b))?"
    rf"(?:{_MARKED_DOT}|{_LOOSE_DOT}|\.)(?P<top>[a-z]{{2,12}}+))(?![\w'\u2019])"
)
_WORD_FOR_A_DOT = re.compile(r"(?i)d[o0]t")
_ONE_BY_ONE = re.compile(r"(?ia)(?<!\S)(?:[a-z0-9] ){1,40}\.(?: [a-z]){2,6}(?!\S)")
# Each begins with a literal, which a search finds many times as fast as a choice.
_SIGNS_OF_AN_ADDRESS = [
    re.compile(one).search
    for one in (
        *(r" \.(?!\.) {0,3}[a-z]", r"\. (?:com|net|org|gg|ly)\b", r"d[o0]t(?<![a-z]d.t)(?![a-z])"),
        *(r"\((?: ?[.,@]| ?at\W|p[uo]nto|titik)", r"\[(?: ?[.,:@]| ?at\W|p[uo]nto|titik)"),
        *(r"\{", "%2e", "hxxp"),
    )
]
_OTHER_DOT = re.compile(r"[\u3002\uff0e\uff61\u2024\xb7\u30fb\u2022] ?[a-z]|точка")
_AFTER_A_STOP = ("com", "org", "gg", "ly")
_USUAL_ENDINGS, _A_COMMON_WORD = ("com", "net", "org", "info", "biz", "xyz", "gg", "ly"), 11.0

_NAMES = "zero one two three four five six seven eight nine"
_DIGITS = {
    name: str(digit)
    for digit, own in enumerate(_NAMES.split())
    for name in [own, *["oh"] * (own == "zero")]
}
_AS_DIGITS = str.maketrans("OoIl|SB\u041e\u043e\u0417", "0011158003")
_NAMED = "|".join(_DIGITS)
_DIGIT = rf"(?:(?i:{_NAMED})|[0-9OoIl|SB\u041e\u043e\u0417])"
_NUMBER = re.compile(
    rf"(?<![\w.,/:=#-])(?:{_DIGIT}[ ._*)-]{{0,2}}+){{6,15}}{_DIGIT}(?![\w/:]|[.,]\d)"
)
_LONE_LETTERS = re.compile(r"^(?:\D{1,2}?[ ._*)-]++)++|(?:[ ._*)-]++[^\d ._*)-]{1,2})++$")
_FEWEST_DIGITS, _ALL_DIGITS = 7, b"0123456789"
_DIGITS_APART = re.compile(r"[0-9](?:[^0-9]{0,4}+[0-9]){3}")
_TWO_NAMES = re.compile(rf"(?:{_NAMED})[ -]?(?:{_NAMED}|[0-9])")
# A number that is spelled out has some names but "one", "two" and "oh", which other words hold too.
_TELLING_NAME = re.compile("|".join(sorted(_DIGITS.keys() - {"one", "two", "oh"})))


def contact_guesses(text: str, word_cost: Callable[[str], float]) -> list[Repair]:
    lower, found = text.lower(), list[Repair]()
    for search in (
        _SIGNS_OF_AN_ADDRESS if text.isascii() else [*_SIGNS_OF_AN_ADDRESS, _OTHER_DOT.search]
    ):
        if search(lower):
            found += _addresses(text, word_cost)
            break
    data = text.encode("ascii", "ignore")
    has_digits = len(data) - len(data.translate(None, _ALL_DIGITS)) > _FEWEST_DIGITS // 2
    if (has_digits and _DIGITS_APART.search(text)) or (
        _TELLING_NAME.search(lower) and _TWO_NAMES.search(lower)
    ):
        found += _numbers(text)
    return found


def _addresses(text: str, word_cost: Callable[[str], float]) -> Iterator[Repair]:
    for run in _ONE_BY_ONE.finditer(text):
        # It must beat the reader of words, which takes the dot for one more separator.
        yield Repair(*run.span(), run[0].replace(" ", ""), _PLAIN * len(run[0]), "spaced")
    position = 0
    while found := _ADDRESS.search(text, position):
        dots, top = list(_DOT.finditer(found["host"])), found["top"].lower()
        scheme, at = (found["scheme"] or "").lower(), found["at"] or "@"
        is_ending = top in _USUAL_ENDINGS or (_is_country(top) and word_cost(top) > _A_COMMON_WORD)
        is_marked = any(dot[1] for dot in dots) or "xx" in scheme or at.strip() not in ("@", "at")
        last = dots[-1][2]
        is_loose = last and (found["top"].islower() or found[0].isupper())
        # A sentence ends so, and the next may begin with "info".
        is_plain = is_marked or (is_loose and is_ending and (last != ". " or top in _AFTER_A_STOP))
        if is_plain or (is_loose and (last != ". " or is_ending)):
            has_user = found["user"] and (at != " at " or _WORD_FOR_A_DOT.search(found["host"]))
            start = found.start() if has_user or not found["user"] else found.start("host")
            says = re.sub("[x*]", "t", scheme) + "://" * bool(scheme)
            says += f"{found['user']}@" * bool(has_user) + _DOT.sub(".", found["host"])
            yield Repair(start, found.end(), says, _PLAIN if is_plain else _DOUBTFUL, "spaced")
        # What seemed to be an ending may be the name of the next address.
        position = found.end() if is_plain else found.start("top")


def _numbers(text: str) -> Iterator[Repair]:
    for found in _NUMBER.finditer(text):
        written = _LONE_LETTERS.sub("", found[0])  # such as "I" and "So" beside a number
        start = found.start() + found[0].find(written)
        spelled, n_named = re.subn(f"(?i){_NAMED}", lambda one: _DIGITS[one[0].lower()], written)
        says = spelled.translate(_AS_DIGITS)
        digits, n_true = re.sub(r"\D", "", says), sum(map(str.isdigit, spelled))
        if len(digits) < _FEWEST_DIGITS or 2 * n_true < len(digits) or digits in "01234567890":
            continue
        # A code or a key may have an S or a B, but avoids the letters that pass for 0 and 1.
        is_code = "ISO" in spelled or (
            re.search("[SB]", spelled) and not re.search("[Ool]", spelled)
        )
        is_plain = says != written and not (is_code or " |" in written)
        if is_plain:
            yield Repair(start, start + len(written), digits if n_named else says, _PLAIN, "leet")
        if digits not in (written, digits if n_named and is_plain else says * is_plain):
            yield Repair(
                start, start + len(written), digits, _PLAIN - 1 if is_plain else _DOUBTFUL, "spaced"
            )


@cache
def _is_country(code: str) -> bool:
    from langcodes import tag_is_valid

    return len(code) == 2 and (code == "uk" or tag_is_valid(f"und-{code}"))
