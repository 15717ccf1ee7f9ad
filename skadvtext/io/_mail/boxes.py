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
from pathlib import Path
from typing import IO, Any, cast

from skadvtext._utils.files import FilePath
from skadvtext._utils.parameters import check_choice
from skadvtext.io._mail.message import EMPTY_LINES_FIRST, HEADERS, LARGEST_MESSAGE, Mail, parse_mail
from skadvtext.io._tables.formats import FORMATS, format_of
from skadvtext.io._tables.source import Source
from skadvtext.io._tables.table import IS_CUT, Row, Table

MAIL_FORMATS = ("eml", "mbox")
_COLUMNS = ["message", *HEADERS, "text", "problem"]
_MBOX_START = re.compile(rb"From \S+ [^\n]*\d\d:\d\d[^\n]*\n[!-9;-~]+:")
_EML_START = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?(?:(?:received|return-path|delivered-to|mime-version|message-id):)"
)
_ESCAPED_FROM = re.compile(rb"(?m)^>(?=>*From )")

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
        raise ValueError(
            f"{folder} is a folder with no .eml file in it, and no journal. Give a file of texts."
        )
    messages = ((path.relative_to(folder).as_posix(), _read_file(path)) for path in paths)
    with _as_table(str(folder), messages) as table:
        yield table


def _read(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read(LARGEST_MESSAGE + 1)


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
            source.stream.seek(cast(Any, EMPTY_LINES_FIRST.match(source.start(1000))).end())
            shutil.copyfileobj(source.stream, copy)
        box = stack.enter_context(closing(mailbox.mbox(path)))
        if not len(box):
            raise ValueError(f"{source.name} is no mbox: none of its lines starts with 'From '.")
        for number, key in enumerate(box.iterkeys(), start=1):
            yield str(number), _ESCAPED_FROM.sub(b"", _read(cast(IO[bytes], box.get_file(key))))


@contextmanager
def _as_table(name: str, messages: Iterable[_Message]) -> Iterator[Table]:
    """A table is read several times, so each message is parsed once, onto the disk."""
    with tempfile.TemporaryDirectory() as folder:
        path, damaged = Path(folder) / "rows", []
        with open(path, "w", encoding="ascii") as spool:
            for own_name, data in messages:
                mail = _mail(data)
                cells = {
                    "message": own_name,
                    "text": mail.text,
                    "problem": mail.problem,
                    IS_CUT: mail.is_cut,
                }
                row = dict.fromkeys(_COLUMNS, "") | mail.headers | cells
                damaged += [own_name] if mail.damage else []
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


def _mail(data: bytes | OSError) -> Mail:
    if isinstance(data, OSError):
        return Mail({}, "", f"It can't be read: {data.strerror}.", is_cut=True)
    return parse_mail(data)
