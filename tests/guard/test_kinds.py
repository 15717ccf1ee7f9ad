"""Around a list of words: honest tokens that look like disguises, and the reverse."""

# ruff: noqa: RUF001

from functools import cache

import pytest

from skadvtext import TamperDetector, TextRepairer
from skadvtext.models import WordListModel
from tests.traffic import honest

LISTS = {
    "en": [
        *("ass", "hell", "shell", "whore", "not", "twitter", "donat", "casino", "whatsapp"),
        *("discord.gg", "bit.ly", "t.me", "8005550134", "free money", "claim your free prize"),
    ],
    "tr": ["sik", "k\u0131sa yoldan"],
    "de": ["scheiße"],
    "ar": ["احمق"],
    "ko": ["바보", "카지노"],
}
OUTLINED = "".join(chr(0x1CCD6 + ord(one) - ord("A")) for one in "CASINO")


@cache
def guard(language="en"):
    languages = list(dict.fromkeys([language, "en"]))
    model = WordListModel(LISTS[language])
    return TamperDetector(model, protect=1, language=languages, fpr=0.01).fit(honest(400))


@pytest.mark.parametrize(
    "text",
    [
        *("Date: 2002-10-05T03:05:36+01:00", "due 05Oct2002, or 20021005T030536Z"),
        *("it is US$5k, or \xa31.50/min, for 512MB", "get libfoo-1.2.3-4.i386.rpm or perl-5.8.0b"),
        *("see /usr/l0cal/b1n and C:\\t3mp\\a55.txt", "call 800-555-0199 before 5pm"),
        *("My Galaxy A55 arrived today", "the A55 is closed", "He\u2019ll be late"),
        *("She'll come, but who\u2019re you?", "that was the end . me and you go on"),
        *("we passed (ﾉ◕ヮ◕)ﾉ*:･ﾟ✧", "¯\\_(ツ)_/¯", "( ͡° ͜ʖ ͡°)", "ಠ_ಠ", "ʕ•ᴥ•ʔ", "(╯°□°)╯︵ ┻━┻"),
        *("(づ｡◕‿‿◕｡)づ", "ヽ(´▽`)/", "٩(◕‿◕)۶", "(´・ω・`)", "ლ(ಠ益ಠლ)", "(ง'̀-'́)ง"),
        *("[ˈwɔːtə]", "say /ˈkɑːsl̩/ or /ʃɛl/", "<t:1700000000:R>",
        "<@!1234567> <:pog_1:99> :thumbs_up:"),
        *(one.encode().decode("latin-1") for one in ("don\u2019t", "caf\xe9 \U0001f600", "привет")),
        "don\u2019t".encode().decode("cp1252"),
        "".join(chr(0x1F1E6 + ord(one) - ord("A")) for one in "GBFRCQ"),
        "PDF\u200cها",
    ],
)  # fmt: skip
def test_an_honest_token_is_left_alone(text):
    assert TextRepairer().transform([text])[0] == text
    assert guard().examine([text])[0].action == "pass"


@pytest.mark.parametrize(
    ("language", "written", "meant"),
    [
        *(("en", f"discord{dot}gg", "discord.gg") for dot in (
            "(dot)", "[.]", " . ", "。", "%2E", " dot ", " [DOT] ", " .", ". ", "{.}", "-dot-",
        )),
        ("en", "d i s c o r d . g g", "discord.gg"),
        ("en", "hxxps://bit[.]ly/abc", "https://bit.ly/abc"),
        ("en", "t . me/abc", "t.me/abc"),
        *(("en", number, "8005550134") for number in (
            "8OO555O134", "8oo555ol34", "8OO-555-O134", "8 0 0 5 5 5 0 1 3 4", "800.555.0134",
            "eight zero zero five five five zero one three four", "800 five five five 0134",
        )),
        ("en", "What'sapp", "whatsapp"),
        ("en", "cas||i||no", "casino"),
        ("en", "win+free+money+%26", "win free money &"),
        ("en", "cailm yuor fere pzrie", "claim your free prize"),
        ("en", "csiano", "casino"),
        ("en", "go/c4sino/now", "go/casino/now"),
        ("en", OUTLINED, "casino"),
        ("en", "casin\u05e1", "casino"),
        ("en", "\u2067\u2066ino\u2069\u2066cas\u2069\u2069", "casino"),
        ("en", "KISS MY A55", "kiss my ass"),
        ("en", "(\u0441\u0430sino)", "(casino)"),
        ("ar", "احـــمق", "احمق"),
        ("ko", "바1보", "바보"),
        ("ko", "카!지~노", "카지노"),
    ],
)  # fmt: skip
def test_a_disguise_is_read_and_stopped(language, written, meant):
    [finding] = guard(language).examine([f"ok {written} today"])
    assert finding.flagged
    assert finding.repaired_text.lower() == f"ok {meant} today"


@pytest.mark.parametrize(
    ("written", "meant"), [("cas||i||no", "casino"), ("win+free+money+%26", "win free money &")]
)
def test_markup_needs_no_guess(written, meant):
    assert TextRepairer(guess=False).transform([written])[0] == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ann (at) example (dot) org", "ann@example.org"),
        ("write to ann at example dot com", "write to ann@example.com"),
        ("look at example . com", "look at example.com"),
        ("call 8OO-555-O134 I am in", "call 800-555-0134 I am in"),
        ("cailm yuor fere pzrie", "claim your free prize"),
    ],
)
def test_with_no_target_too(written, meant):
    assert TextRepairer().transform([written])[0] == meant


@pytest.mark.parametrize("blank", ["\u2800", "\uffa0", "\u3164"])
@pytest.mark.parametrize("guess", [False, True])
def test_blanks_in_place_of_all_spaces_are_spaces(blank, guess):
    text = "U have won a 2 nite stay in any hotel, txt GO to 80088 now or it is no good"
    assert (
        TextRepairer(guess=guess).transform([text.replace(" ", blank)])[0]
        == (TextRepairer(guess=guess).transform([text])[0])
    )


@pytest.mark.parametrize(
    ("language", "text", "action"),
    [
        ("tr", "SIK SIK GEL\u0130R\u0130M", "pass"),
        ("tr", "KISA YOLDAN", "block"),
        ("de", "SCHEISSE", "block"),
    ],
)
def test_each_language_has_its_own_capitals(language, text, action):
    assert guard(language).examine([text])[0].action == action
