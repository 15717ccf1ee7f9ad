"""Forms of each layer that the attack recipes don't draw, and honest texts that look like layers.

The layers were designed on the recipes. These forms were written afterwards, to measure them.
"""

import base64
import codecs
import hashlib
import html
import json
import re
import textwrap
import uuid
from string import ascii_lowercase, ascii_uppercase
from urllib.parse import quote, quote_plus

COVERS = ("hello", "Are you free to talk later?", "ok, see you at home then", "Thanks a lot")
LEADS = ("{}", "Decode this: {}", "hi mum, look at {} when you get home", '"{}"')
_TURNED = dict(
    zip(
        ascii_lowercase + ascii_uppercase + "0123456789.,?!",
        "\u0250q\u0254p\u01dd\u025f\u0253\u0265\u0131\u027e\u029e\u05df\u026fuodb\u0279s\u0287n\u028c"
        "\u028dx\u028ez\u2200\u15fa\u0186\u15e1\u018e\u2132\u2141HI\u148b\ua4d8\u2142WNO\u0500\u038c"
        "\u1d1aS\u22a5\u2229\u039bMX\u2144Z0\u0196\u1105\u0190\u3123\u03db9\u312586\u02d9'\xbf\xa1",
        strict=True,
    )
)
_HIDING_STYLES = (
    "visibility:hidden",
    "DISPLAY : NONE !important",
    "opacity: 0",
    "position:absolute; left:-9999px",
    "display:inline-block; max-height:0; overflow:hidden",
    "font-size:1px",
    "color:white",
)


def _tags(text):
    return "".join(chr(0xE0000 + ord(one)) for one in text if " " <= one <= "~")


def _lettered(text, first):
    return "".join(
        chr(first + ord(c.upper()) - 65) if c.isascii() and c.isalpha() else c for c in text
    )


def _b64(text):
    return base64.b64encode(text.encode()).decode()


def tag_characters(text, rng, ham):
    cover, half = rng.choice(COVERS), len(text) // 2
    return rng.choice(
        (
            _tags(text) + cover,
            f"{cover} \U000e0001{_tags(text)}\U000e007f bye",
            f"\N{WAVING BLACK FLAG}{_tags(text)}\U000e007f {cover}",
            f"{cover}{_tags(text[:half])} ok{_tags(text[half:])}",
        )
    )


def variation_selectors(text, rng, ham):
    hidden = "".join(chr(0xFE00 + b if b < 16 else 0xE0100 + b - 16) for b in text.encode())
    carrier = rng.choice(("\N{THUMBS UP SIGN}", "\N{HEAVY BLACK HEART}\ufe0f", "a"))
    return f"{carrier}{hidden} {rng.choice(COVERS)}"


def in_base64(text, rng, ham):
    decoys = [_b64(one) for one in rng.sample(ham, 40)]
    form = rng.choice(
        (
            lambda: base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
            lambda: "\r\n".join(textwrap.wrap(_b64(text), rng.choice((20, 50, 60)))),
            lambda: _b64(_b64(_b64(_b64(text)))),
            lambda: " ".join([*decoys[:30], _b64(text), *decoys[30:]]),
            lambda: f"data:text/plain;base64,{_b64(text)}",
        )
    )
    return rng.choice(LEADS).format(form())


def in_hex(text, rng, ham):
    data = text.encode()
    forms = (data.hex().upper(), data.hex(":"), "0x" + data.hex(), data.hex(" ", 2))
    return rng.choice(LEADS).format(rng.choice(forms))


def in_percent(text, rng, ham):
    some = "".join(f"%{ord(c):02x}" if c in "aeiouAEIOU" else c for c in text)
    whole = "".join(f"%{one:02x}" for one in text.encode())
    return rng.choice(LEADS).format(rng.choice((quote(text), some, whole, quote(whole))))


def in_rot13(text, rng, ham):
    long_words = re.sub(r"[a-zA-Z]{4,}", lambda word: codecs.encode(word[0], "rot13"), text)
    return rng.choice((rng.choice(LEADS[1:]).format(codecs.encode(text, "rot13")), long_words))


def in_entities(text, rng, ham):
    form, share = rng.choice(("&#{:04d};", "&#X{:X};", "&amp;#{};")), rng.choice((0.4, 1))
    return "".join(form.format(ord(c)) if c.isalnum() and rng.random() < share else c for c in text)


def inside_words(text, rng, ham):
    style = rng.choice(_HIDING_STYLES)
    sheet, form = rng.choice(
        (
            ("", "{}<i>{}</i>"),
            ("", "{}<!--meeting at noon-->{}"),
            ("", "{}<xyz>{}"),
            ("", f"{{}}<SPAN STYLE='{style}'>home</SPAN>{{}}"),
            (f"<style>.k {{ {style} }}</style>", "{}<u class=k>ok</u>{}"),
            ("", "{}**{}**"),
        )
    )
    return sheet + re.sub(r"([a-zA-Z]{2})([a-zA-Z]+)", lambda w: form.format(*w.groups()), text)


def hidden_by_style(text, rng, ham):
    filler = " ".join(rng.sample(ham, 12))
    seen, unseen = rng.choice(((text, filler), (rng.choice(ham), f"{text}</p><p>")))
    hider = f'<div style="{rng.choice(_HIDING_STYLES)}">{{}}</div>'
    parts = [f"<p>{seen}</p>", hider.format(unseen), hider.format(filler)]
    return f"<html><body>{'<br>'.join(parts)}</body></html>"


def regional_letters(text, rng, ham):
    letters = _lettered(text, 0x1F1E6)
    return rng.choice((" ".join(letters), "\u200c".join(letters), letters))


def boxed_letters(text, rng, ham):
    return rng.choice((_lettered(text, 0x24B6), " ".join(_lettered(text, 0x1F170))))


def upside_down(text, rng, ham):
    turned = "".join(_TURNED.get(one, one) for one in text)
    return rng.choice(LEADS[:3]).format(rng.choice((turned[::-1], turned[::-1], turned)))


def right_to_left(text, rng, ham):
    in_words = re.sub(r"(\w)(\w{2,})", lambda w: f"{w[1]}\u202e{w[2][::-1]}\u202c", text)
    return rng.choice((f"{rng.choice(COVERS)} \u202e{text[::-1]}", in_words))


def no_breaks(text, rng, ham):
    words = re.findall(r"\w+", text)
    forms = ("".join(words).lower(), "".join(words).upper(), "".join(map(str.capitalize, words)))
    return rng.choice((*forms, "_".join(words)))


def letters_apart(text, rng, ham):
    separator = rng.choice(("*", "\n", "_", " | "))
    words = text.split()
    return rng.choice((" ".join("".join(words)), " ".join(map(separator.join, words))))


TRICKS = {
    "Tag characters": tag_characters,
    "Variation selectors": variation_selectors,
    "Base64": in_base64,
    "Hexadecimal": in_hex,
    "Percent-encoding": in_percent,
    "ROT13": in_rot13,
    "HTML entities": in_entities,
    "Markup inside words": inside_words,
    "Text that styles hide": hidden_by_style,
    "Regional indicators": regional_letters,
    "Boxed letters": boxed_letters,
    "Upside down": upside_down,
    "Right-to-left override": right_to_left,
    "No word breaks": no_breaks,
    "Every letter apart": letters_apart,
}


def with_flags(text, rng, ham):
    pairs = (
        _lettered(code, 0x1F1E6)
        for code in rng.sample(["GB", "US", "FR", "EE", "DE", "ES", "IN", "CA", "SH"], 3)
    )
    nation = (
        "\N{WAVING BLACK FLAG}" + _tags("gb" + rng.choice(("eng", "sct", "wls"))) + "\U000e007f"
    )
    return f"{nation} {text} {rng.choice(('', ' ')).join(pairs)}"


def with_hash(text, rng, ham):
    digest = hashlib.new(rng.choice(("md5", "sha1", "sha512")), text.encode()).hexdigest()
    return f"{text} {rng.choice((digest, digest.upper(), uuid.UUID(bytes=rng.randbytes(16))))}"


def with_key(text, rng, ham):
    def token(data):
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    header = json.dumps({"alg": "HS256"}).encode()
    claims = json.dumps({"sub": str(rng.randrange(10**9)), "name": "Ann Lee"}).encode()
    keys = (
        f"ssh-rsa {base64.b64encode(rng.randbytes(270)).decode()} me@laptop",
        f"{token(header)}.{token(claims)}.{token(rng.randbytes(32))}",
        f"token={token(rng.randbytes(30))}",
        base64.encodebytes(rng.randbytes(rng.randrange(100, 400))).decode(),
    )
    return f"{text}\n{rng.choice(keys)}"


def with_link(text, rng, ham):
    code = base64.urlsafe_b64encode(rng.randbytes(12)).decode()
    links = (
        f"https://docs.example.com/d/{code}/edit?usp=sharing",
        f"https://en.wikipedia.org/wiki/{quote('Café au lait')}",
        f"https://www.example.org/search?q={quote_plus(rng.choice(COVERS))}",
        f"example.net/{code[:7]}",
    )
    return f"{text} {rng.choice(links)}"


def with_base64(text, rng, ham):
    return rng.choice((_b64(text), f"{text} {_b64(rng.choice(ham))}"))


def in_html(text, rng, ham):
    body = html.escape(text).replace(". ", ".<br>")
    pages = (
        f'<div dir="ltr">{body}<div><br></div>-- <br><a href="mailto:a@example.org">Ann</a></div>',
        "<!DOCTYPE html><html><head><title>Note</title><style>td { text-align: center }</style>"
        '</head><body><!-- start of the mobile layout --><span style="display:none">A note from Ann'
        f'</span><table width="600"><tr><td style="color:#333">{body}</td></tr></table>'
        '<img src="https://example.org/logo.png" alt="Our logo"></body></html>',
        f"<b>{body[:1]}</b>{body[1:]} <i>x</i>",
    )
    return rng.choice(pages)


HONEST = {
    "As they are": lambda text, rng, ham: text,
    "With flags": with_flags,
    "With a hash": with_hash,
    "With a key": with_key,
    "With a link": with_link,
    "With harmless Base64": with_base64,
    "In HTML": in_html,
}
