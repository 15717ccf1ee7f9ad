"""Write a file so that it is either complete or absent."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

FilePath = str | os.PathLike[str]


@contextmanager
def atomic_write(path: FilePath) -> Iterator[IO[bytes]]:
    """Yield a stream whose content replaces `path` only if the block ends without an error."""
    with naming(path), _atomic_write(path) as stream:
        yield stream


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """A full disk's error names no file, and that of a temporary one means nothing to a user."""
    try:
        yield
    except OSError as error:
        if error.errno and (not error.filename or str(error.filename).endswith(".unfinished")):
            error.filename = str(path)
        raise


@contextmanager
def _atomic_write(path: FilePath) -> Iterator[IO[bytes]]:
    path = Path(os.path.realpath(path))
    check_writable(path)
    if path.exists() and not path.is_file():  # a device or a pipe can't be replaced
        with open(path, "wb") as stream:
            yield stream
        return
    unfinished = path.with_name(f".{uuid.uuid4().hex}.unfinished")
    try:
        with open(unfinished, "wb") as stream:
            if (
                path.exists()
            ):  # first, so that it is never more public than the file that it replaces
                shutil.copymode(path, unfinished)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def check_writable(path: FilePath) -> None:
    """Fail before the work is done, not after."""
    folder = Path(path).absolute().parent
    if os.path.isdir(path):
        raise IsADirectoryError(errno.EISDIR, "This is a folder; name a file in it", str(path))
    if not folder.is_dir():
        raise FileNotFoundError(errno.ENOENT, "The output's folder doesn't exist", str(folder))
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise PermissionError(errno.EACCES, "No permission to write", str(path))
    with naming(path):
        try:
            os.stat(path)  # which refuses a name that is too long
        except FileNotFoundError:  # permissions don't tell of every folder that takes no file
            tempfile.NamedTemporaryFile(dir=folder, suffix=".unfinished").close()
