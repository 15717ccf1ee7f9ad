"""One mail message as a client shows it: its subject, and every inline part in order."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from email import errors
from email.message import Message
from email.policy import Compat32
from typing import Any, NamedTuple, cast

from skadvtext.io._mail import mime
from skadvtext.text import MAX_TEXT_LENGTH

HEADERS = {"message_id": "Message-ID", "from": "From", "date": "Date", "subject": "Subject"}
LARGEST_MESSAGE = 64 * 2**20
EMPTY_LINES_FIRST = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_DAMAGE = (
    errors.FirstHeaderLineIsContinuationDefect,
    errors.InvalidHeaderDefect,
    errors.MisplacedEnvelopeHeaderDefect,
    errors.NoBoundaryInMultipartDefect,
    errors.StartBoundaryNotFoundDefect,
)
_MESSAGES = ("message/rfc822", "message/global")
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pgp|pkcs7)-signature")
_WORD = re.compile(r"[^\W_]{2,}")
# Mail programs write these before the first part.
_NOTE_ON_MIME = re.compile(r"(?i)this is a (?:multi-?part )?message in mime format")
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|\((?:[^()\\]|\\.)*+\)')
_MOST_NAMED = 5

#: A stretch of text, and whether it is HTML.
_Piece = tuple[str, bool]


class Mail(NamedTuple):
    headers: dict[str, str]
    text: str
    #: What kept it from being read as it was written, if anything.
    damage: str = ""
    attachments: tuple[str, ...] = ()
    #: How many words stand only where no client shows them.
    n_unshown: int = 0
    #: Whether it is over a limit, so that some of what a client shows may be missing.
    is_cut: bool = False
    #: The address in From, without the name that is shown for it.
    sender: str = ""

    @property
    def problem(self) -> str:
        named = ", ".join(self.attachments[:_MOST_NAMED])
        attached = f"{len(self.attachments)} attachment(s) were not read: {named}."
        unshown = f"{self.n_unshown:,} word(s) that a mail client doesn't show were not read."
        problems = (self.damage, attached * bool(self.attachments), unshown * bool(self.n_unshown))
        return " ".join(filter(None, problems))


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


def parse_mail(data: bytes, longest: int = MAX_TEXT_LENGTH) -> Mail:
    source = data[cast(Any, EMPTY_LINES_FIRST.match(data)).end() : LARGEST_MESSAGE]
    try:
        mail = _parsed(source)
    except Exception as error:  # the parser raises many kinds
        is_large = isinstance(error, mime.TooLarge)
        cause = f"It has {error}" if is_large else f"It can't be parsed ({type(error).__name__})"
        text = source[: 4 * longest + 4].decode(errors="replace")
        mail = Mail({}, text, f"{cause}, so its source is the text.", is_cut=True)
    if len(data) > LARGEST_MESSAGE or len(mail.text) > longest:
        damage = f"{mail.damage} It is too long, and is cut.".strip()
        return mail._replace(text=mail.text[:longest], damage=damage, is_cut=True)
    return mail


class _Reader:
    """Gathers what one message shows, and takes note of all else."""

    def __init__(self) -> None:
        self.damage, self.attachments, self.unshown = "", list[str](), list[str]()

    def of_message(self, message: Message) -> Iterator[_Piece]:
        subjects = (raw for name, raw in message.raw_items() if name.lower() == "subject")
        if any(len(raw) > mime.LONGEST_HEADER for raw in subjects):
            self.damage = "Its subject is too long, and is cut."
        label = message.get_content_charset()
        yield from ((mime.header_text(raw, label), False) for raw in message.get_all("Subject", []))
        yield from self._of_part(message)

    def _of_part(self, part: Message) -> Iterator[_Piece]:
        kind, is_attached = part.get_content_type(), part.get_content_disposition() == "attachment"
        if any(isinstance(defect, _DAMAGE) for defect in part.defects):
            self.damage = "Its parts or headers can't be told apart."
        if is_attached or not _is_readable(part):
            if is_attached or not (kind.startswith("image/") or _SIGNATURE.fullmatch(kind)):
                name = f"{part.get_filename() or kind:.60}"
                self.attachments.append(name.encode(errors="replace").decode())
        elif not part.is_multipart():
            text, damage = mime.body_text(part)
            self.damage = self.damage or damage
            yield text, kind == "text/html"
        elif kind in _MESSAGES:
            if str(part.get("content-transfer-encoding")).lower() in ("base64", "quoted-printable"):
                self.damage = "A message inside it is encoded, and was read as it stands."
            yield from self.of_message(_children(part)[0])
        else:
            self.unshown += [_NOTE_ON_MIME.sub("", part.preamble or ""), part.epilogue or ""]
            children = [list(self._of_part(child)) for child in _children(part)]
            is_choice = kind == "multipart/alternative"
            shown = _chosen(_children(part), children) if is_choice else range(len(children))
            for at, pieces in enumerate(children):
                if at in shown:
                    yield from pieces
                else:
                    self.unshown += [text for text, _ in pieces]


def _parsed(source: bytes) -> Mail:
    message, reader = mime.parse(source), _Reader()
    pieces = [(text.strip(), is_html) for text, is_html in reader.of_message(message)]
    has_html = any(is_html for _, is_html in pieces)
    texts = (
        text.replace("<", "&lt;") if has_html and not is_html else text for text, is_html in pieces
    )
    text, label = "\n\n".join(filter(None, texts)), message.get_content_charset()
    unshown = set(_WORD.findall(" ".join(reader.unshown)[:MAX_TEXT_LENGTH].lower()))
    if unshown:
        unshown.difference_update(_WORD.findall(text[:MAX_TEXT_LENGTH].lower()))
    return Mail(
        {own: mime.header_text(message.get(name, ""), label) for own, name in HEADERS.items()},
        text,
        reader.damage if len(message) else "It has no headers, and may be no mail.",
        tuple(reader.attachments),
        len(unshown),
        sender=_address(message.get("From", "")),
    )


def _children(part: Message) -> list[Message]:
    return cast(list[Message], part.get_payload())


def _is_readable(part: Message) -> bool:
    is_text = part.get_content_maintype() in ("text", "multipart")
    return is_text or part.get_content_type() in _MESSAGES


def _chosen(alternatives: list[Message], pieces: list[list[_Piece]]) -> list[int]:
    """Some clients show the last alternative that they can (RFC 2046), and some the last HTML."""
    filled = [at for at, own in enumerate(pieces) if any(text.strip() for text, _ in own)]
    kinds = [{part.get_content_type() for part in one.walk()} for one in alternatives]
    pages = [at for at in filled if "text/html" in kinds[at]]
    usual = [at for at in filled if "text/plain" in kinds[at] or at in pages]
    return pages[-1:] + (usual or filled)[-1:]


def _address(raw: str) -> str:
    """A sender chooses the name freely, and may make it look like another address."""
    plain = _QUOTED_OR_COMMENT.sub(" ", mime.ENCODED_WORD.sub(" ", raw))
    found = re.findall(r"<([^<>]++)>", plain) or [one for one in plain.split() if "@" in one][:1]
    return found[-1].strip(" ,;").lower() if found else ""
