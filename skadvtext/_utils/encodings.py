"""Tell how a user's file is encoded."""

from __future__ import annotations

import warnings
from functools import partial
from itertools import dropwhile, islice
from typing import IO

import chardet

_WIDE = [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", *_WIDE, "cp1252"]
_PART = 2**16


def encoding_of(stream: IO[bytes], name: str) -> str:
    """Judge from the first part that is not ASCII, which may come late in a large file."""
    stream.seek(0)
    start = stream.read(_PART)
    stream.seek(0)
    parts = dropwhile(bytes.isascii, iter(partial(stream.read, _PART), b""))
    sample = b"".join(islice(parts, 2)) or start
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found == "cp1252" and not sample.isascii():
        _refuse_if_partly_utf_8(stream, name)
        warnings.warn(
            f"{name} is not UTF-8, so it is read as Windows-1252. If its accents come out wrong, "
            "save it as UTF-8, or set --encoding.",
            stacklevel=2,
        )
    return found or "utf-8"  # chardet takes a text with many control codes for a binary file


def _refuse_if_partly_utf_8(stream: IO[bytes], name: str) -> None:
    """Any one encoding would garble some of it. Windows-1252 is valid UTF-8 by rare accident."""
    stream.seek(0)
    valid = invalid = last_invalid = 0
    for number, line in enumerate(iter(partial(stream.readline, 2**24), b""), start=1):
        if len(line.decode(errors="ignore").encode()) < len(line):
            invalid, last_invalid = invalid + 1, number
        else:
            valid += not line.isascii()
    if valid > invalid // 20:
        raise ValueError(
            f"{name} is partly UTF-8, but line {last_invalid} is not. Save it again as UTF-8, or "
            "give its encoding with --encoding."
        )
