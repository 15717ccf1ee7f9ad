"""Open a file or standard input as bytes that can be read twice, and decode them."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from skadvtext._files import FilePath

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Source:
    """Uncompressed bytes, with the name that messages use."""

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None) -> None:
        self.stream, self.name, self._encoding = stream, name, encoding

    def start(self, size: int) -> bytes:
        self.stream.seek(0)
        return self.stream.read(size)

    def lines(self) -> Iterator[str]:
        """Yield the lines from the start, each ending in a plain newline."""
        self._encoding = self._encoding or self._detect_encoding()
        self.stream.seek(0)
        try:
            decoder = codecs.getincrementaldecoder(self._encoding)()
        except LookupError as error:
            raise ValueError(f"--encoding {self._encoding} is not a known encoding.") from error
        newlines, rest = io.IncrementalNewlineDecoder(decoder, translate=True), ""
        try:
            while True:
                block = self.stream.read(2**16)
                *whole, rest = (rest + newlines.decode(block, final=not block)).split("\n")
                # Joining files leaves each one's byte-order mark at the start of a line.
                yield from (line.removeprefix("\ufeff") + "\n" for line in whole)
                if not block:
                    break
        except UnicodeError as error:
            raise ValueError(
                f"{self.name} is not valid {self._encoding} text ({error}). Give its encoding "
                "with --encoding."
            ) from error
        if rest := rest.removeprefix("\ufeff"):
            yield rest

    def _detect_encoding(self) -> str:
        start = self.start(4096)
        for mark, encoding in _MARKS:
            if start.startswith(mark):
                return encoding
        if start.count(0) > len(start) // 4:
            return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
        self.stream.seek(0)
        valid = invalid = 0
        for number, line in enumerate(self.stream, start=1):
            if not line.isascii():
                try:
                    line.decode()
                    valid += 1
                except UnicodeDecodeError:
                    invalid, last_invalid = invalid + 1, number
        if not invalid:
            return "utf-8"
        # Windows-1252 is valid UTF-8 by rare accident; more than that is a mixed or broken file.
        if valid > invalid // 20:
            raise ValueError(
                f"{self.name} is partly UTF-8, but line {last_invalid} is not. Save it again as "
                "UTF-8, or give its encoding with --encoding."
            )
        warnings.warn(
            f"{self.name} is not UTF-8, so it is read as Windows-1252. If its accents come out "
            "wrong, set --encoding.",
            stacklevel=2,
        )
        return "cp1252"


@contextmanager
def open_source(path: FilePath, encoding: str | None = None) -> Iterator[Source]:
    """Open a path, or standard input for ``-``, unpacking gzip."""
    name = "standard input" if path == "-" else os.fspath(path)
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if path == "-" or not stream.seekable():
            piped, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(piped, stream)
        stream.seek(0)
        packed = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        if packed:
            archive, stream = gzip.open(stream), stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            try:
                shutil.copyfileobj(archive, stream)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise ValueError(f"{name} is a damaged gzip file: {error}.") from error
        yield Source(stream, name, encoding)
