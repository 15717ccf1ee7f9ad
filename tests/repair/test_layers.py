import random
from base64 import b64encode
from codecs import encode
from functools import reduce
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skadvtext import TextRepairer
from skadvtext.attacks._layers import LAYER_TRICKS
from skadvtext.repair import MAX_DEPTH, LayerRepairer, apply_repairs

MESSAGE = "claim your free prize before the end of the week"
ENGLAND = "\N{WAVING BLACK FLAG}" + "".join(chr(0xE0000 + ord(one)) for one in "gbeng\x7f")
SEEDED = settings(derandomize=True, deadline=None, max_examples=150)
peel = LayerRepairer().peel


def tags(text):
    return "".join(chr(0xE0000 + ord(one)) for one in text)


def b64(text):
    return b64encode(text.encode()).decode()


def regional(text):
    return "".join(chr(0x1F1E6 + ord(one) - 65) if one.isupper() else one for one in text)


def read(text, **arguments):
    return TextRepairer(guess=False, **arguments).transform([text])[0]


@pytest.mark.parametrize(
    ("text", "says", "kind"),
    [
        ("fr&#101;e pr<b></b>ize", "free prize", "markup"),
        ("fr&amp;#x65;e", "free", "markup"),
        ("fr<!-- no -->ee pri<zz>ze", "free prize", "markup"),
        ('fr<i style="DISPLAY: none !important">x</i>ee', "free", "markup"),
        ("<style>.k {font-size:0}</style>fr<u class='a k'>x</u>ee", "free", "markup"),
        ('<p style="font-size:0">x<b style="font-size:9pt">free</b></p>', "free", "markup"),
        ('<p style="color:#fff">x</p><p style="color:#fff;background:red">hi</p>', "hi", "markup"),
        ("<p>one</p><p>two &amp; three</p>", "one\ntwo & three", "markup"),
        ("caf&eacute; fr</x>ee", "caf\xe9 free", "markup"),
        ("0x66, 0x72, 0x65, 0x65, 0x20, 0x70, 0x69, 0x65", "free pie", "encoded"),
        ("Y2xhaW0g eW91ciBm cmVlIHBy aXplIG5v dyEh", "claim your free prize now!!", "encoded"),
        ("<![bad]>fr<b></b>ee", "free", "markup"),
        ("<!-- never closed fr<b></b>ee", "<!-- never closed free", "markup"),
        ("fr**e**e pr[](x)ize", "free prize", "markup"),
        ("hello" + tags("free prize"), "hello free prize", "hidden"),
        ("hi\U000e0156\U000e0162\U000e0155\U000e0155", "hi free", "hidden"),
        (f"see {b64(MESSAGE)} now", f"see {MESSAGE} now", "encoded"),
        ("Y2xhaW0geW91ciBm\ncmVlIHByaXplIG5v\ndw== ok", "claim your free prize now ok", "encoded"),
        ("ZnJlZQ== cHJpemU=", "free prize", "encoded"),
        (b64("бесплатный подарок"), "бесплатный подарок", "encoded"),
        (b64("免费领取红包"), "免费领取红包", "encoded"),
        ("66 72 65 65 20 70 72 69 7A 65", "free prize", "encoded"),
        (r"\x66\x72\x65\x65 prize", "free prize", "encoded"),
        ("fr%65e prize", "free prize", "encoded"),
        ("free%2520prize%2520now", "free prize now", "encoded"),
        (
            "Please read this: pynvz lbhe serr cevmr",
            "Please read this: claim your free prize",
            "encoded",
        ),
        ("\u01ddz\u1d09\u0279d \u01dd\u01dd\u0279\u025f", "free prize", "encoded"),
        ("Hello \u01ddz\u1d09\u0279d \u01dd\u01dd\u0279\u025f", "Hello free prize", "encoded"),
        ("a \u202eezirp eerf\u202c now", "a free prize now", "encoded"),
        ("f\u202d\u2066\u202e\u2066e\u2069\u2066r\u2069\u202c\u2069\u202ce", "free", "encoded"),
        (regional("F R E E"), "FREE", "lookalike"),
        (regional("WIN FREE PRIZES"), "WIN FREE PRIZES", "lookalike"),
        (MESSAGE.replace(" ", ""), MESSAGE, "run_together"),
        (" ".join(MESSAGE), MESSAGE, "spaced"),
        (" ".join(MESSAGE.replace(" ", "")), MESSAGE, "spaced"),
    ],
)
def test_a_layer_is_read_and_named(text, says, kind):
    [repairs] = TextRepairer(guess=False).find_repairs([text])
    assert apply_repairs(text, repairs) == says
    assert {repair.kind for repair in repairs} == {kind}


@pytest.mark.parametrize(
    "text",
    [
        f"Come on {ENGLAND}!",
        regional("FREE") + " v " + regional("US ES"),
        "I \N{HEAVY BLACK HEART}\ufe0f it",
        "commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "key " + b64encode(random.Random(0).randbytes(90)).decode(),
        "Authorization: Basic " + b64("admin:password"),
        "call 07 45 67 68 69 70 or 447700900123",
        "https://example.org/a%20b?q=free%20prize%20now",
        "it fell 20%45 days ago",
        "Tom &amp; Jerry<br />at 6",
        'see <a href="https://example.org/x">this</a> and <b>that</b>',
        "if a<b and c>d, write to Ann <ann@example.org>",
        "what the h*ck is th*s",
        "#ThrowbackThursdayWithAllOfMyOldSchoolFriends",
        "hahahahahahahahahahahahahahahahahahahaha",
        "Sie ist bei der Donaudampfschifffahrtsgesellschaft",
        "a b c d e f g h i j k l m n o p q r s",
        "\xf0\u0259 k\xe6t s\xe6t \u0252n \xf0\u0259 m\xe6t \u0279\u028cn",
        "\u202e\u05e9\u05dc\u05d5\u05dd\u202c",
        "one bar, or a gnat",
    ],
)
def test_what_only_looks_like_a_layer_is_kept(text):
    assert read(text) == text


def test_a_layers_result_goes_through_the_reader_of_disguises():
    text = "see " + b64("cl41m your fr33 p r i z e")
    assert TextRepairer().transform([text])[0] == "see claim your free prize"
    assert read(text) == "see cl41m your fr33 p r i z e"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: b64(encode(text, "rot13")),
        lambda text: encode(b64(text), "rot13"),
        lambda text: tags(text.encode().hex()),
        lambda text: " ".join(b64(text)),
        lambda text: "\u202e" + b64(text)[::-1],
        lambda text: "\u200b".join(b64(text)),
        lambda text: encode(text.replace(" ", ""), "rot13"),
        lambda text: encode(text.replace("e", "&#101;"), "rot13"),
    ],
)
def test_layers_combine_in_either_order(wrap):
    assert read(wrap(MESSAGE)) == MESSAGE


def test_what_a_page_does_not_show_is_kept_apart():
    page = (
        "<p>Hello</p><div hidden>first message</div><div hidden>second message</div>"
        "<!-- a note of five words --><!-- header row -->"
        '<i data-x="10 20 30 40 50"></i><img alt="a cat on a mat">'
        "<style>p { text-align: left }</style>"
    )
    peeled = peel(page)
    assert peeled.draft.text == "Hello"
    assert [part.says for part in peeled.parts] == [
        *("first message", "second message", "a note of five words", "a cat on a mat")
    ]
    assert page[slice(*peeled.parts[2][:2])] == "<!-- a note of five words -->"


def test_comments_that_are_never_closed_stay_text():
    peeled = peel("<!-- " * 200 + "fr<b></b>ee")
    assert (peeled.draft.text, peeled.is_cut) == ("<!-- " * 200 + "free", False)


WRAPS = [b64, lambda text: text.encode().hex(), lambda text: "".join(f"&#{ord(c)};" for c in text)]


@settings(SEEDED, max_examples=40)
@given(st.lists(st.sampled_from([0, 0, 0, 0, 1]), min_size=1, max_size=MAX_DEPTH + 3))
def test_layers_are_read_to_the_stated_depth_and_deeper_ones_are_marked(choices):
    peeled = peel(reduce(lambda text, at: WRAPS[at](text), choices, MESSAGE))
    is_within = len(choices) <= MAX_DEPTH
    assert (peeled.draft.text == MESSAGE, peeled.is_cut) == (is_within, not is_within)


@SEEDED
@given(
    st.sampled_from(["", "Thanks \N{GRINNING FACE} ", "Dear caf\xe9 owner,\n"]),
    st.lists(st.sampled_from(WRAPS), min_size=1, max_size=3),
    st.sampled_from(["", " Goodbye!", "\n\nAnn"]),
)
def test_a_repair_spans_just_the_stretch_that_was_wrapped(before, wraps, after):
    wrapped = reduce(lambda text, wrap: wrap(text), wraps, MESSAGE)
    [[repair]] = TextRepairer(guess=False).find_repairs([before + wrapped + after])
    assert repair[:3] == (len(before), len(before + wrapped), MESSAGE)


SCRAPS = [
    *("<b>", "</b>", "<p hidden>", "</p>", "<!--", "-->", "<", ">", "&#102;", "&amp;", "&#x", "\n"),
    *("<style>", "{", "\u202e", "\u202c", "%66", "**", " ", "=", "free ", "cevmr ", "\ud83d", "\0"),
    *(b64(MESSAGE), tags("win a prize"), regional("F R E E"), "\u01dd\u01dd\u0279\u025f", ENGLAND),
]


@SEEDED
@given(
    st.lists(st.sampled_from(SCRAPS) | st.text(max_size=4), max_size=14).map("".join),
    st.lists(st.sampled_from(sorted(LAYER_TRICKS)), max_size=2),
    st.booleans(),
)
def test_offsets_lead_back_to_the_original_whatever_the_text(text, tricks, guess):
    text = reduce(lambda one, name: LAYER_TRICKS[name](one, random.Random(0)), tricks, text)
    [repairs] = TextRepairer(guess=guess).find_repairs([text])
    edges = [0, *(edge for repair in repairs for edge in repair[:2]), len(text)]
    assert all(before <= after for before, after in pairwise(edges))
    if peeled := peel(text):
        assert apply_repairs(text, peeled.draft.repairs) == peeled.draft.text
        assert all(0 <= part.start < part.end <= len(text) for part in peeled.parts)
