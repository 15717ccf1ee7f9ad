"""Parse MIME within limits, and decode a part or a header as mail clients do.

The standard library parses. It stops at the first padding in Base64, and keeps a soft line break
that has a space after it, so those two are mended here. The package fast-mail-parser gets both
right, but silently drops 8-bit text from quoted-printable parts, and lines that begin like a
boundary.
"""

from __future__ import annotations

import binascii
import codecs
import re
from contextlib import suppress
from email import errors, message_from_bytes
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from typing import Any, cast

import webencodings

#: The parser compares each line with the boundary of every part that it is inside.
DEEPEST, MOST_PARTS, MOST_LINES = 20, 1000, 1_000_000
# Parsing a header takes quadratic time, and no honest one that we read is longer.
LONGEST_HEADER, _MOST_PARAMETERS = 4000, 50
_META_CHARSET = re.compile(rb"""(?i)<meta[^<>]{0,200}?charset\s*=\s*["']?([\w-]+)""")
_WORD = r"=\?[!->@-~]+\?[bBqQ]\?[ ->@-~]*\?="
ENCODED_WORD, _ENCODED_WORDS = re.compile(_WORD), re.compile(rf"{_WORD}(?:\s*{_WORD})*")
_MARKS = {b"\xef\xbb\xbf": "utf-8-sig", b"\xfe\xff": "utf-16", b"\xff\xfe": "utf-16"}
# Python has these codecs too, but they are no charsets, and some take quadratic time.
_NO_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}


class TooLarge(Exception):  # noqa: N818
    """Its words say which limit a message is over."""


class _Part(Message):
    depth, n_parts = 0, 1
    root: _Part | None = None

    def attach(self, payload: Any) -> None:
        payload.depth, payload.root = self.depth + 1, self if self.root is None else self.root
        payload.root.n_parts += 1
        if payload.depth > DEEPEST:
            raise TooLarge(f"parts within parts, over {DEEPEST} deep")
        if payload.root.n_parts > MOST_PARTS:
            raise TooLarge(f"over {MOST_PARTS:,} parts")
        super().attach(payload)


class _Policy(Compat32):
    """Headers stay plain strings, of a bounded size."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = re.sub(r"\r?\n", "", value[:LONGEST_HEADER]).strip()
        if name.lower() == "content-transfer-encoding":
            return "".join(re.findall(r"^[\w-]+", value))
        if name.lower().startswith("content-"):
            return ";".join([one for one in value.split(";") if one.strip()][:_MOST_PARAMETERS])
        return value


def parse(data: bytes) -> Message:
    if data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n") > MOST_LINES:
        raise TooLarge(f"over {MOST_LINES:,} lines")
    return message_from_bytes(data, _Part, policy=_Policy())


def header_text(raw: str, label: str | None) -> str:
    """Decode a header. An encoded word that is broken stays as it is, and affects no other."""

    def decoded_words(run: re.Match[str]) -> str:
        try:
            return "".join(decoded(one, own)[0] for one, own in decode_header(run[0]))
        except (errors.MessageError, ValueError):
            is_alone = ENCODED_WORD.fullmatch(run[0])
            return run[0] if is_alone else ENCODED_WORD.sub(decoded_words, run[0])

    text, _ = decoded(raw.encode(errors="surrogateescape"), label, prefers_utf_8=True)
    return _ENCODED_WORDS.sub(decoded_words, text)


def body_text(part: Message) -> tuple[str, str]:
    """Return a part's text, and what was wrong with it."""
    (data, broken), label = _body_bytes(part), part.get_content_charset()
    if not label and part.get_content_subtype() == "html":
        label = (found := _META_CHARSET.search(data, 0, 2000)) and found[1].decode()
    text, damage = decoded(data, label)
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # RFC 3676
        space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)(?<!^--) \n(?!>)", space, re.sub(r"(?m)^ ", "", text))
    return text, broken or damage


def _body_bytes(part: Message) -> tuple[bytes, str]:
    encoding = str(part.get("content-transfer-encoding")).lower()
    if encoding in ("base64", "quoted-printable"):
        del part["content-transfer-encoding"]
    data = cast(bytes, part.get_payload(decode=True))
    if encoding == "quoted-printable":
        # The library would drop the rest of a line after "=" and a lone carriage return.
        return binascii.a2b_qp(re.sub(rb"=[ \t]*+(?:\r\n?|\n)", b"", data)), ""
    if encoding != "base64":
        return data, ""
    runs = re.sub(rb"[^\w+/=]|_", b"", data).split(b"=")
    is_sound = all(len(run) % 4 != 1 for run in runs) and not re.search(rb"[^\w+/=\s]|_", data)
    whole = (run[: len(run) - (len(run) % 4 == 1)] + b"==" for run in runs if run)
    return b"".join(map(binascii.a2b_base64, whole)), "" if is_sound else "Its Base64 is broken."


def decoded(data: bytes, label: str | None, prefers_utf_8: bool = False) -> tuple[str, str]:
    """Return the text, and what was wrong. Labels and marks mean what WHATWG says."""
    if label in (None, "us-ascii") or prefers_utf_8:
        is_utf_8 = data.decode(errors="ignore").encode() == data
        label = "utf-8" if is_utf_8 else label or "windows-1252"
    name = _codec_of(str(label))
    for mark, own in _MARKS.items():
        if data.startswith(mark) and not str(name).startswith("utf-32"):  # its mark begins alike
            with suppress(UnicodeError):
                return data.decode(own), ""
    if name is None:
        unknown = f"Its charset {label!r:.40} is unknown, so it was read as UTF-8."
        return data.decode(errors="replace"), unknown
    try:
        return data.decode(name), ""
    except UnicodeError:
        return data.decode(name, "replace"), f"Some of it is not valid {name}."


def _codec_of(label: str) -> str | None:
    with suppress(LookupError, ValueError):
        known = webencodings.lookup(label)
        name = known.codec_info.name if known and known.name != "replacement" else label
        name = codecs.lookup(name).name
        b"a".decode(name, "ignore")  # which refuses a codec that gives no text
        if name not in _NO_CHARSETS:
            return {"gbk": "gb18030"}.get(name, name)  # WHATWG decodes the first as the second
    return None
