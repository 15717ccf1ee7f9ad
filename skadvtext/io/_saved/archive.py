"""The container of a saved estimator: a zip file of one JSON manifest and raw arrays."""

from __future__ import annotations

import hashlib
import json
import os
import zipfile
import zlib
from typing import Any

from skadvtext._utils.files import FilePath, atomic_write
from skadvtext.exceptions import UnusableArchiveError

FORMAT_VERSION = 5
_FORMAT = "skadvtext"
_MANIFEST = "manifest.json"
_LARGEST_MANIFEST, _LARGEST_CONTENT = 2**26, 2**30
# Learned numbers and words pack to a tenth at best, and each JSON value takes memory of its own.
_ALWAYS_UNPACKED, _MOST_TIMES_PACKED, _MOST_VALUES = 2**23, 50, 6_000_000
_LIMITS = (
    "The limits are 64 MiB and 6 million values of JSON, 1 GiB in all, and above 8 MiB, 50 times "
    "the packed size."
)

# What zipfile and json raise on damaged bytes.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, OSError, OverflowError,
    NotImplementedError, RuntimeError, TypeError,
)  # fmt: skip


def write_archive(path: FilePath, content: Any, arrays: list[bytes]) -> None:
    header = {"format": _FORMAT, "version": FORMAT_VERSION, "sha256": _checksum(content, arrays)}
    manifest = json.dumps({**header, "content": content}, allow_nan=False).encode()
    total = len(manifest) + sum(map(len, arrays))
    if _is_oversized(len(manifest), total) or _count_values(manifest) > _MOST_VALUES:
        raise ValueError(f"This estimator is too large to load again; fit on less data. {_LIMITS}")
    packing = zipfile.ZIP_DEFLATED if total <= _ALWAYS_UNPACKED else zipfile.ZIP_STORED
    members = {_MANIFEST: manifest, **{f"arrays/{at}": array for at, array in enumerate(arrays)}}
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, packing)


def read_archive(path: FilePath) -> tuple[Any, list[bytes]]:
    """Return the content and the arrays, having checked the file's kind, size and integrity."""
    name = os.fspath(path)
    with open(path, "rb") as stream:
        if stream.read(2) != b"PK":
            raise ValueError(f"{name} is not a file that skadvtext.save wrote.")
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read_members(archive, os.fstat(stream.fileno()).st_size)
        except UnusableArchiveError as error:
            raise ValueError(f"{name} {error}") from None
        except _DAMAGE as error:
            raise ValueError(f"{name} is truncated or damaged ({error}). Copy it again.") from error


def _read_members(archive: zipfile.ZipFile, packed: int) -> tuple[Any, list[bytes]]:
    members = archive.infolist()
    sizes = {member.filename: member.file_size for member in members}
    total = sum(member.file_size for member in members)
    is_inflated = total > max(_ALWAYS_UNPACKED, _MOST_TIMES_PACKED * packed)
    if is_inflated or _is_oversized(sizes.get(_MANIFEST, 0), total):
        raise UnusableArchiveError(f"is too large: it unpacks to {total:,} bytes. {_LIMITS}")
    readable = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}

    def read(name: str) -> bytes:
        with archive.open(name) as member:  # never past the declared size, even if that lies
            return member.read(sizes[name] + 1)

    ours = _MANIFEST in sizes and all(member.compress_type in readable for member in members)
    text = read(_MANIFEST) if ours else b"null"
    if _count_values(text) > _MOST_VALUES:
        raise UnusableArchiveError(f"is too large: it holds too many values. {_LIMITS}")
    manifest = json.loads(text)
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise UnusableArchiveError("is not a file that skadvtext.save wrote.")
    if manifest["version"] not in range(1, FORMAT_VERSION + 1):
        raise UnusableArchiveError(
            f"has format version {manifest['version']!r}, but this release reads up to version "
            f"{FORMAT_VERSION}. It was saved by a newer release: upgrade skadvtext."
        )
    arrays = [read(f"arrays/{at}") for at in range(len(members) - 1)]
    if manifest["sha256"] != _checksum(manifest["content"], arrays):
        raise ValueError("its checksum doesn't match")
    return manifest["content"], arrays


def _is_oversized(manifest_bytes: int, total_bytes: int) -> bool:
    return manifest_bytes > _LARGEST_MANIFEST or total_bytes > _LARGEST_CONTENT


def _count_values(manifest: bytes) -> int:
    """Estimate it without parsing. A list or an object takes the memory of several numbers."""
    return manifest.count(b",") + 3 * (manifest.count(b"[") + manifest.count(b"{"))


def _checksum(content: Any, arrays: list[bytes]) -> str:
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    for array in arrays:
        digest.update(array)
    return digest.hexdigest()
