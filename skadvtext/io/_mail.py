"""Read mail as a table: one .eml file, a folder of them, or an mbox."""

from __future__ import annotations

import json
import mailbox
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from email import errors, message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from pathlib import Path
from typing import IO, Any, cast

from skadvtext._utils.files import FilePath
from skadvtext._utils.parameters import check_choice
from skadvtext.io._tables.formats import FORMATS, format_of
from skadvtext.io._tables.source import Source
from skadvtext.io._tables.table import Row, Table
from skadvtext.text import MAX_TEXT_LENGTH

MAIL_FORMATS = ("eml", "mbox")
_HEADERS = {"message_id": "Message-ID", "from": "From", "date": "Date", "subject": "Subject"}
_COLUMNS = ["message", *_HEADERS, "text", "problem"]
# Parsing a header takes quadratic time, and no honest one that we read is longer.
_LARGEST_MESSAGE, _LONGEST_HEADER = 64 * 2**20, 4000
_POLICY = policy.default.clone(
    header_factory=lambda name, value: policy.default.header_factory(name, value[:_LONGEST_HEADER])
)
_MBOX_START = re.compile(rb"From \S+ [^\n]*\d\d:\d\d[^\n]*\n[!-9;-~]+:")
_EML_START = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?(?:(?:received|return-path|delivered-to|mime-version|message-id):)"
)
_EMPTY_LINES_FIRST = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_DAMAGE = (
    errors.StartBoundaryNotFoundDefect,
    errors.NoBoundaryInMultipartDefect,
    errors.InvalidBase64LengthDefect,
)

#: What a message is called, and its bytes or why they can't be had.
_Message = tuple[str, bytes | OSError]


def mail_format(source: Source, stated: str | None) -> str | None:
    """Return "eml" or "mbox" by what the user said, the suffix, or the first lines."""
    if stated is not None:
        check_choice(stated, "--format", (*FORMATS, *MAIL_FORMATS))
    kind = stated or format_of(source.name)
    if stated or kind in (*MAIL_FORMATS, "csv", "tsv"):
        return kind if kind in MAIL_FORMATS else None
    start = source.start(1000)
    return "mbox" if _MBOX_START.match(start) else "eml" if _EML_START.match(start) else None


@contextmanager
def open_mail(source: Source, kind: str) -> Iterator[Table]:
    messages = _in_mbox(source) if kind == "mbox" else [(source.name, _read(source.stream))]
    with _as_table(source.name, messages) as table:
        yield table


@contextmanager
def open_mail_folder(folder: FilePath) -> Iterator[Table]:
    """Read each .eml file below a folder, and each message of a Maildir, in order of name."""
    paths = [
        path
        for path in sorted(Path(folder).rglob("*"))
        if (path.suffix.lower() == ".eml" or path.parent.name in ("cur", "new"))
        and not (path.is_dir() or path.name.startswith("."))
    ]
    if not paths:
        raise ValueError(f"{folder} is a folder with no .eml file in it. Give a file of texts.")
    messages = ((path.relative_to(folder).as_posix(), _read_file(path)) for path in paths)
    with _as_table(str(folder), messages) as table:
        yield table


def _read(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read(_LARGEST_MESSAGE + 1)


def _read_file(path: Path) -> bytes | OSError:
    try:
        with open(path, "rb") as stream:
            return _read(stream)
    except OSError as error:
        return error


def _in_mbox(source: Source) -> Iterator[_Message]:
    """The library takes only a path, and opens it for writing, so it is given a copy."""
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "mbox"
        with open(path, "wb") as copy:
            source.stream.seek(cast(Any, _EMPTY_LINES_FIRST.match(source.start(1000))).end())
            shutil.copyfileobj(source.stream, copy)
        box = stack.enter_context(closing(mailbox.mbox(path)))
        if not len(box):
            raise ValueError(f"{source.name} is no mbox: none of its lines starts with 'From '.")
        for number, key in enumerate(box.iterkeys(), start=1):
            yield str(number), _read(cast(IO[bytes], box.get_file(key)))


@contextmanager
def _as_table(name: str, messages: Iterable[_Message]) -> Iterator[Table]:
    """A table is read several times, so each message is parsed once, onto the disk."""
    with tempfile.TemporaryDirectory() as folder:
        path, damaged = Path(folder) / "rows", []
        with open(path, "w", encoding="ascii") as spool:
            for own_name, data in messages:
                row = {**dict.fromkeys(_COLUMNS, ""), "message": own_name, **_cells(data)}
                damaged += [own_name] if row["problem"] else []
                print(json.dumps(row), file=spool)
        if damaged:
            warnings.warn(
                f"{len(damaged)} message(s) of {name} are damaged, the first of them {damaged[0]}. "
                "Their rows hold what could be read, and the column 'problem' says what is wrong.",
                stacklevel=2,
            )

        def rows() -> Iterator[Row]:
            with open(path, encoding="ascii") as spool:
                yield from enumerate(map(json.loads, spool), start=1)

        yield Table(name, "mail", _COLUMNS, rows)


def _cells(data: bytes | OSError) -> dict[str, str]:
    if isinstance(data, OSError):
        return {"problem": f"It can't be read: {data.strerror}."}
    try:
        cells = _parsed(data[cast(Any, _EMPTY_LINES_FIRST.match(data)).end() : _LARGEST_MESSAGE])
    except Exception as error:  # the parser of headers raises many kinds
        problem = f"It can't be parsed ({type(error).__name__}), so its source is the text."
        cells = {"text": data.decode(errors="replace"), "problem": problem}
    if len(data) > _LARGEST_MESSAGE or len(cells["text"]) > MAX_TEXT_LENGTH:
        cells |= {"text": cells["text"][:MAX_TEXT_LENGTH], "problem": "It is too long, and is cut."}
    return cells


def _parsed(data: bytes) -> dict[str, str]:
    message = message_from_bytes(data, policy=_POLICY)
    headers = {column: _header(message, name) for column, name in _HEADERS.items()}
    shown = message.get_body(("html", "plain"))
    body, problem = _content(shown) if shown is not None else ("", "")
    if not len(message):
        problem = "It has no headers, and may be no mail."
    elif any(isinstance(one, _DAMAGE) for part in message.walk() for one in part.defects):
        body = body or data.decode(errors="replace")
        problem = "Its parts can't be told apart or decoded."
    is_html = shown is not None and shown.get_content_subtype() == "html"
    subject = headers["subject"].replace("<", "&lt;") if is_html else headers["subject"]
    text = "\n\n".join(filter(None, [subject, body.replace("\r\n", "\n").strip()]))
    return {**headers, "text": text, "problem": problem}


def _header(message: EmailMessage, name: str) -> str:
    """Each is decoded as plain text, so that a faulty address or date is no error."""
    raw = next((value for own, value in message.raw_items() if own.lower() == name.lower()), "")
    return str(_POLICY.header_fetch_parse("Subject", raw)).strip()


def _content(part: MIMEPart) -> tuple[str, str]:
    try:
        return part.get_content(), ""
    except LookupError as error:
        payload = cast(bytes, part.get_payload(decode=True))
        return payload.decode(errors="replace"), f"It was read as UTF-8: {error!s:.100}."
