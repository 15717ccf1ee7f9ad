"""One mail message as a client shows it: its subject, and every inline part in order."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from email import errors, message_from_bytes
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from typing import Any, NamedTuple, cast

import webencodings

from skadvtext.text import MAX_TEXT_LENGTH

HEADERS = {"message_id": "Message-ID", "from": "From", "date": "Date", "subject": "Subject"}
# Parsing a header takes quadratic time, and no honest one that we read is longer.
LARGEST_MESSAGE, _LONGEST_HEADER, _MOST_PARAMETERS = 64 * 2**20, 4000, 50
EMPTY_LINES_FIRST = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_META_CHARSET = re.compile(rb"""(?i)<meta[^<>]{0,200}?charset\s*=\s*["']?([\w-]+)""")
_DAMAGE = (
    errors.StartBoundaryNotFoundDefect,
    errors.NoBoundaryInMultipartDefect,
    errors.InvalidBase64LengthDefect,
)
_MOST_NAMED = 5


class Mail(NamedTuple):
    headers: dict[str, str]
    text: str
    #: What kept it from being read as it was written, if anything.
    damage: str = ""
    attachments: tuple[str, ...] = ()

    @property
    def problem(self) -> str:
        named = ", ".join(self.attachments[:_MOST_NAMED])
        unread = f"{len(self.attachments)} attachment(s) were not read: {named}." * bool(named)
        return f"{self.damage} {unread}".strip()


def read_mail(message: bytes | Message) -> str:
    """Return the text that ``skadvtext scan`` takes from a mail.

    That is its subject and every part that a mail client shows, with HTML as it was sent.
    Attachments are not read. It warns if the message is damaged, and returns what it could read.

    Parameters
    ----------
    message : bytes or email.message.Message
        The whole message, with its headers.

    Examples
    --------
    >>> read_mail(b"Subject: Lunch\\n\\nSee you at one.")
    'Lunch\\n\\nSee you at one.'
    """
    if isinstance(message, Message):
        message = _source_of(message)
    if not isinstance(message, bytes | bytearray | memoryview):
        raise TypeError(
            f"message must be bytes or an email.message.Message, not {type(message).__name__}. "
            "Open a file with 'rb'."
        )
    mail = parse_mail(bytes(message))
    if mail.damage:
        warnings.warn(f"This message is damaged. {mail.damage}", stacklevel=2)
    return mail.text


def _source_of(message: Message) -> bytes:
    try:
        return message.as_bytes(policy=Compat32(mangle_from_=False, max_line_length=0))
    except UnicodeEncodeError:  # it was parsed from a string
        return message.as_string().encode(errors="replace")


def parse_mail(data: bytes) -> Mail:
    try:
        mail = _parsed(data[cast(Any, EMPTY_LINES_FIRST.match(data)).end() : LARGEST_MESSAGE])
    except Exception as error:  # the parser raises many kinds
        damage = f"It can't be parsed ({type(error).__name__}), so its source is the text."
        mail = Mail({}, data.decode(errors="replace"), damage)
    if len(data) > LARGEST_MESSAGE or len(mail.text) > MAX_TEXT_LENGTH:
        return mail._replace(text=mail.text[:MAX_TEXT_LENGTH], damage="It is too long, and is cut.")
    return mail


class _Policy(Compat32):
    """Headers stay plain strings, of a bounded size."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = re.sub(r"\r?\n", "", value[:_LONGEST_HEADER]).strip()
        if name.lower() == "content-transfer-encoding":
            return "".join(re.findall(r"^[\w-]+", value))
        if name.lower().startswith("content-"):
            return ";".join([one for one in value.split(";") if one.strip()][:_MOST_PARAMETERS])
        return value


class _Reader:
    """Gathers the pieces of one message, each with whether it is HTML."""

    def __init__(self) -> None:
        self.damage, self.attachments = "", list[str]()

    def of_message(self, message: Message) -> Iterator[tuple[str, bool]]:
        yield self.header(message, "Subject"), False
        yield from self._of_part(message)

    def header(self, message: Message, name: str) -> str:
        raw = str(message.get(name, "")).encode(errors="surrogateescape")
        text, _ = _decoded(raw, message.get_content_charset(), prefers_utf_8=True)
        if not text.isascii():
            return text
        pieces = decode_header(text)
        return "".join(
            one if isinstance(one, str) else _decoded(one, own)[0] for one, own in pieces
        )

    def _of_part(self, part: Message) -> Iterator[tuple[str, bool]]:
        kind, children = part.get_content_type(), cast(Any, part.get_payload)
        if part.get_content_disposition() == "attachment" or not _is_readable(part):
            is_seen = (
                part.get_content_maintype() == "image"
                and part.get_content_disposition() != "attachment"
            )
            if not (is_seen or "signature" in kind):
                self.attachments.append(
                    f"{part.get_filename() or kind:.60}".encode(errors="replace").decode()
                )
        elif not part.is_multipart():
            yield self._content(part), kind == "text/html"
        elif kind == "multipart/alternative":
            yield from self._of_part([one for one in children() if _is_shown(one)][-1])
        else:
            for child in children():
                is_message = part.get_content_maintype() == "message"
                yield from (self.of_message if is_message else self._of_part)(child)

    def _content(self, part: Message) -> str:
        data, label = cast(bytes, part.get_payload(decode=True)), part.get_content_charset()
        if not label and part.get_content_subtype() == "html":
            label = (found := _META_CHARSET.search(data, 0, 2000)) and found[1].decode()
        text, damage = _decoded(data, label)
        self.damage, text = self.damage or damage, text.replace("\r\n", "\n")
        if str(part.get_param("format")).lower() == "flowed":  # RFC 3676
            space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?m)(?<!^--) \n(?!>)", space, re.sub(r"(?m)^ ", "", text))
        return text


def _parsed(data: bytes) -> Mail:
    message, reader = message_from_bytes(data, policy=_Policy()), _Reader()
    pieces = [(text.strip(), is_html) for text, is_html in reader.of_message(message)]
    damage = reader.damage
    if not len(message):
        damage = "It has no headers, and may be no mail."
    elif any(isinstance(one, _DAMAGE) for part in message.walk() for one in part.defects):
        pieces += (
            [] if any(text for text, _ in pieces[1:]) else [(data.decode(errors="replace"), False)]
        )
        damage = "Its parts can't be told apart or decoded."
    has_html = any(is_html for _, is_html in pieces)
    texts = (
        text.replace("<", "&lt;") if has_html and not is_html else text for text, is_html in pieces
    )
    headers = {column: reader.header(message, name) for column, name in HEADERS.items()}
    return Mail(headers, "\n\n".join(filter(None, texts)), damage, tuple(reader.attachments))


def _is_readable(part: Message) -> bool:
    if part.get_content_type() == "multipart/alternative" and part.is_multipart():
        return any(map(_is_shown, cast(Any, part.get_payload())))
    return part.get_content_maintype() in ("text", "multipart", "message")


def _is_shown(alternative: Message) -> bool:
    """A client passes over an alternative that it can't show, such as a calendar (RFC 2046)."""
    return any(
        part.get_content_type() in ("text/plain", "text/html") for part in alternative.walk()
    )


def _decoded(data: bytes, label: str | None, prefers_utf_8: bool = False) -> tuple[str, str]:
    """Return the text, and what was wrong. Labels mean what WHATWG says, as in mail clients."""
    if label in (None, "us-ascii") or prefers_utf_8:
        is_utf_8 = data.decode(errors="ignore").encode() == data
        label = "utf-8" if is_utf_8 else label or "windows-1252"
    known = webencodings.lookup(str(label))
    name = known.codec_info.name if known and known.name != "replacement" else str(label)
    name = {"gbk": "gb18030"}.get(name, name)  # WHATWG decodes the first as the second
    try:
        return data.decode(name), ""
    except UnicodeError:
        return data.decode(name, "replace"), f"Some of it is not valid {name}."
    except LookupError:
        return data.decode(
            errors="replace"
        ), f"Its charset {name!r:.40} is unknown, so it was read as UTF-8."
