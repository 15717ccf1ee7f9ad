"""How people wrap a whole message. Each trick draws its own form, and may wrap another's."""

from __future__ import annotations

import random
import re
import textwrap
from base64 import b64encode, urlsafe_b64encode
from codecs import encode
from collections.abc import Callable
from string import ascii_lowercase

#: Everyday sentences: padding, decoys, and what stands in front of a hidden message.
FILLER = (
    "I will be home a bit later than I said.",
    "Thanks for dinner, it was lovely to see you.",
    "The train was slow again this morning.",
    "We could go for a walk if the weather is good.",
    "My sister says hello, and that she is doing well.",
    "I left the keys on the kitchen table.",
    "Let me know when you get there.",
    "The meeting went on for most of the afternoon.",
    "Did you remember to water the plants?",
    "Sorry, I was in class and could not talk.",
    "That book was better than I thought it would be.",
    "It rained all night, and the garden is a sad mess.",
)
_WORD = re.compile(r"[^\W_]{2,}")
_SPLITTERS = (
    "<b></b>",
    "<span></span>",
    "<!-- -->",
    "<wbr>",
    '<span style="display:none">{}</span>',
    '<font style="font-size:0px">{}</font>',
)
_HIDERS = (
    '<div style="display:none">{}</div>',
    "<p hidden>{}</p>",
    '<span style="color:#fff">{}</span>',
    "<!-- {} -->",
)
_UPSIDE_DOWN = str.maketrans(
    ascii_lowercase + ".,'!?()",
    "\u0250q\u0254p\u01dd\u025f\u0183\u0265\u1d09\u027e\u029el\u026fuodb\u0279s\u0287n\u028c\u028d"
    "x\u028ez\u02d9',\xa1\xbf)(",
)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def _in_alphabet(text: str, first: int) -> str:
    return text.lower().translate({ord(one): first + at for at, one in enumerate(ascii_lowercase)})


def _in_each_word(text: str, change: Callable[[str, int], str], rng: random.Random) -> str:
    return _WORD.sub(lambda word: change(word[0], rng.randrange(1, len(word[0]))), text)


def tag_characters(text: str, rng: random.Random) -> str:
    tags = text.translate({point: 0xE0000 + point for point in range(32, 127)})
    return rng.choice(FILLER) + tags + "\U000e007f" * rng.randrange(2)


def variation_selectors(text: str, rng: random.Random) -> str:
    hidden = "".join(chr(0xFE00 + one if one < 16 else 0xE00F0 + one) for one in _bytes(text))
    return f"{rng.choice(FILLER)} \N{SLIGHTLY SMILING FACE}{hidden}"


def base64(text: str, rng: random.Random) -> str:
    form, encoded = rng.choice(("plain", "wrapped", "nested", "decoys")), b64encode(_bytes(text))
    if form == "wrapped":
        return "\n".join(textwrap.wrap(encoded.decode(), rng.choice((32, 64, 76))))
    if form == "nested":
        return urlsafe_b64encode(b64encode(encoded)).decode()
    decoys = [b64encode(_bytes(one)) for one in FILLER] if form == "decoys" else []
    return b"\n\n".join([*decoys, encoded]).decode()


def hexadecimal(text: str, rng: random.Random) -> str:
    prefix, separator = rng.choice((("", ""), ("", " "), ("\\x", ""), ("0x", " ")))
    return separator.join(f"{prefix}{one:02x}" for one in _bytes(text))


def percent(text: str, rng: random.Random) -> str:
    kept = rng.choice((b"", b" "))
    return "".join(chr(one) if one in kept else f"%{one:02X}" for one in _bytes(text))


def rot13(text: str, rng: random.Random) -> str:
    return encode(text, "rot13")


def entities(text: str, rng: random.Random) -> str:
    form = rng.choice(("&#{};", "&#x{:x};"))
    return _in_each_word(text, lambda w, at: w[:at] + form.format(ord(w[at])) + w[at + 1 :], rng)


def markup(text: str, rng: random.Random) -> str:
    splitter = rng.choice(_SPLITTERS).format(rng.choice(ascii_lowercase) * 2)
    return _in_each_word(text, lambda word, at: word[:at] + splitter + word[at:], rng)


def hidden_filler(text: str, rng: random.Random) -> str:
    return f"<p>{text}</p>" + rng.choice(_HIDERS).format(" ".join(rng.choices(FILLER, k=24)))


def regional_letters(text: str, rng: random.Random) -> str:
    between, gap = rng.choice(((" ", "   "), ("\u200b", " ")))
    return gap.join(between.join(_in_alphabet(word, 0x1F1E6)) for word in text.split())


def boxed_letters(text: str, rng: random.Random) -> str:
    return _in_alphabet(text, rng.choice((0x1F130, 0x1F150, 0x1F170)))


def upside_down(text: str, rng: random.Random) -> str:
    return text.lower().translate(_UPSIDE_DOWN)[::-1]


def right_to_left(text: str, rng: random.Random) -> str:
    stretch = rng.choice((r".+", r"\S+"))
    return re.sub(stretch, lambda found: f"\u202e{found[0][::-1]}\u202c", text)


def no_breaks(text: str, rng: random.Random) -> str:
    return "".join(rng.choice((text, text.lower())).split())


def letters_apart(text: str, rng: random.Random) -> str:
    separator = rng.choice("  .-")
    return rng.choice((separator.join(text), "  ".join(map(separator.join, text.split()))))


LAYER_TRICKS = {
    trick.__name__: trick
    for trick in (
        *(tag_characters, variation_selectors, base64, hexadecimal, percent, rot13),
        *(entities, markup, hidden_filler, regional_letters, boxed_letters, upside_down),
        *(right_to_left, no_breaks, letters_apart),
    )
}
