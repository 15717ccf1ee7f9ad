"""Find, download and read the word lists and vectors that some candidates need."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pooch
from numpy.typing import NDArray

from skadvtext._utils.files import FilePath


@dataclass(frozen=True)
class Resource:
    name: str
    url: str
    sha256: str


COUNTER_FITTED_NEIGHBORS = Resource(
    "counterfitted_neighbors.json",
    "https://raw.githubusercontent.com/robinjia/certified-word-sub/"
    "42006fe9ea68663443be794a96d9daccfc664dc4/data/counterfitted_neighbors.json",
    "103247143f39bd5dd66850f3a912393392641dbd98093c61e2b24a4cc8a96fb0",
)


def _data_folder() -> Path:
    return Path(os.environ.get("SKADVTEXT_DATA") or pooch.os_cache("skadvtext")).expanduser()


def fetch(resource: Resource) -> Path:
    """Return a resource's path in the data folder, downloading it if it is absent."""
    folder = _data_folder()
    path = folder / resource.name
    if not path.exists():  # a user's own list there stays, whatever its checksum
        try:
            pooch.retrieve(resource.url, resource.sha256, resource.name, folder)
        except (OSError, ValueError) as error:
            # A proxy that can't be used gives a ValueError too.
            cause = "its checksum is wrong" if "SHA256 hash" in str(error) else error
            raise OSError(
                f"Could not fetch {resource.name} ({cause}). Download {resource.url} and put it "
                f"at {path}, or set SKADVTEXT_DATA to a folder that holds it."
            ) from error
    return path


def neighbor_list() -> Path:
    return fetch(COUNTER_FITTED_NEIGHBORS)


def _version(path: FilePath) -> tuple[str, int, int]:
    """Identify a file's present content, so that a changed file is read again."""
    resolved = os.path.abspath(os.path.expanduser(path))
    status = os.stat(resolved)
    return resolved, status.st_mtime_ns, status.st_size


def read_word_lists(path: FilePath, *, nested: bool = False) -> dict[str, Any]:
    """Read JSON that maps a word to a list of words or, if `nested`, to such a mapping."""
    return _read_word_lists(*_version(path), nested=nested)


@lru_cache(maxsize=4)
def _read_word_lists(path: str, *_: int, nested: bool) -> dict[str, Any]:
    def holds_lists(table: Any) -> bool:
        return isinstance(table, dict) and all(
            isinstance(words, list) and all(isinstance(word, str) for word in words)
            for words in table.values()
        )

    shape = '{"word": {"noun": ["candidate"]}}' if nested else '{"word": ["neighbour"]}'
    try:
        table = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON of the form {shape}: {error}. Replace it.") from error
    if not isinstance(table, dict) or not all(
        map(holds_lists, table.values() if nested else [table])
    ):
        raise ValueError(f"{path} is not JSON of the form {shape}. Replace it.")
    return table


@dataclass(frozen=True, eq=False)
class Vectors:
    """Word vectors scaled to unit length, so that a dot product is a cosine."""

    words: list[str]
    rows: dict[str, int]
    matrix: NDArray[np.float32]

    def get(self, word: str) -> NDArray[np.float32] | None:
        row = self.rows.get(word.lower(), self.rows.get(word))
        return None if row is None else self.matrix[row]


def read_vectors(path: FilePath) -> Vectors:
    """Read vectors in GloVe's or word2vec's text format."""
    return _read_vectors(*_version(path))


@lru_cache(maxsize=2)
def _read_vectors(path: str, *_: int) -> Vectors:
    vectors: dict[str, NDArray[np.float32]] = {}
    width = 0
    with open(path, encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            fields = [field for field in line.rstrip("\r\n").replace("\t", " ").split(" ") if field]
            if not fields or (not vectors and len(fields) == 2 and "".join(fields).isdigit()):
                continue  # a blank line, or word2vec's header
            width = width or len(fields) - 1
            try:
                vector = np.array(fields[-width:], dtype=np.float32)
                if not 0 < width < len(fields) or not np.isfinite(vector).all():
                    raise ValueError(f"expected {width or 'some'} finite numbers")
            except ValueError as error:
                raise ValueError(
                    f"Line {number} of {path} is not a word followed by its vector ({error}). "
                    "Vectors must be in text format."
                ) from error
            vectors.setdefault(" ".join(fields[:-width]), vector)
    if not vectors:
        raise ValueError(f"{path} holds no word vectors.")
    matrix = np.stack(list(vectors.values()))
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    return Vectors(list(vectors), {word: row for row, word in enumerate(vectors)}, matrix)
