"""Open a file or standard input as bytes that can be read twice, and decode them."""

from __future__ import annotations

import gzip
import io
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any

from skadvtext._utils.encodings import encoding_of
from skadvtext._utils.files import FilePath
from skadvtext.io._tables.limits import LONGEST_JSON_ARRAY, LONGEST_LINE, check_unpacked, too_long

_SAMPLE_BYTES, _LINES_SAMPLED, _CHUNK = 4096, 200, 2**20
_LONGEST_BYTES = 4 * LONGEST_LINE


class Source:
    """Uncompressed bytes, with the name that messages use."""

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None) -> None:
        self.stream, self.name, self._encoding = stream, name, encoding

    def start(self, size: int) -> bytes:
        self.stream.seek(0)
        return self.stream.read(size)

    def end(self, size: int) -> bytes:
        self.stream.seek(max(0, self.size - size))
        return self.stream.read(size)

    @property
    def size(self) -> int:
        return self.stream.seek(0, os.SEEK_END)

    def lines(self, *, as_they_end: bool = False) -> Iterator[str]:
        """Yield the lines from the start, each ending in a plain newline unless `as_they_end`."""
        for number, line in enumerate(self._pieces(LONGEST_LINE + 1, as_they_end), start=1):
            if len(line) > LONGEST_LINE:
                raise too_long(self.name, number)
            yield line

    def first_lines(self) -> list[str]:
        """Return enough of the start to tell what kind of file this is."""
        return list(islice(self._pieces(_SAMPLE_BYTES), _LINES_SAMPLED))

    def whole(self) -> str:
        pieces, length = [], 0
        for piece in self._pieces(_CHUNK):
            pieces.append(piece)
            if (length := length + len(piece)) > LONGEST_JSON_ARRAY:
                raise ValueError(
                    f"{self.name} is over the limit of {LONGEST_JSON_ARRAY:,} characters for one "
                    "JSON array. Save it as JSON Lines."
                )
        return "".join(pieces)

    def _pieces(self, most: int, as_they_end: bool = False) -> Iterator[str]:
        self._encoding = self._encoding or encoding_of(self.stream, self.name)
        self.stream.seek(0)
        try:
            raw, newline = _Unclosed(self.stream), "" if as_they_end else None
            text = io.TextIOWrapper(raw, self._encoding, newline=newline)  # type: ignore[type-var]
        except LookupError as error:
            raise ValueError(f"--encoding {self._encoding} is not a known encoding.") from error
        try:
            yield from filter(None, [text.readline(most).lstrip("\ufeff")])
            yield from iter(partial(text.readline, most), "")
        except UnicodeError as error:
            raise ValueError(
                f"{self.name} is not valid {self._encoding} text ({error}). Give its encoding "
                "with --encoding."
            ) from error


class _Unclosed(io.RawIOBase):
    """A stream that outlives its decoder, which would close it."""

    def __init__(self, stream: Any) -> None:
        self.readinto = stream.readinto  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True


@contextmanager
def open_source(path: FilePath, encoding: str | None = None) -> Iterator[Source]:
    """Open a path, or standard input for ``-``, unpacking gzip."""
    name = "standard input" if path == "-" else os.fspath(path)
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if path == "-" or not stream.seekable():
            piped, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            stream.writelines(_chunks(piped, name))
        stream.seek(0)
        is_packed = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        if is_packed:
            packed, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            try:
                for chunk in _chunks(gzip.GzipFile(fileobj=packed, mode="rb"), name):
                    check_unpacked(name, stream.tell() + len(chunk), packed.tell())
                    stream.write(chunk)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise ValueError(f"{name} is a damaged gzip file: {error}.") from error
        yield Source(stream, name, encoding)


def _chunks(stream: Any, name: str) -> Iterator[bytes]:
    """Yield a stream's bytes, but not those of a line that no reader would accept."""
    line, length, most = 1, 0, _LONGEST_BYTES
    for number, chunk in enumerate(iter(partial(stream.read, _CHUNK), b"")):
        if not number and chunk.lstrip(b"\xef\xbb\xbf ").startswith(b"["):
            most = LONGEST_JSON_ARRAY
        line += chunk.count(b"\n")
        length = 0 if b"\n" in chunk or b"\r" in chunk else length + len(chunk)
        if length > most:
            raise too_long(name, line)
        yield chunk
