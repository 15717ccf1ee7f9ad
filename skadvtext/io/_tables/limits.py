"""How much a file may hold. Each limit is checked before the memory or the disk is spent."""

from __future__ import annotations

import csv

#: In characters: a line or a row of a table, and a JSON array, which is read whole.
LONGEST_LINE, LONGEST_JSON_ARRAY = 10_000_000, 100_000_000
# Text packs to a tenth at best, so a file that unpacks to far more was made to.
_ALWAYS_UNPACKED, _MOST_TIMES_PACKED = 64 * 2**20, 100


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(_ALWAYS_UNPACKED, _MOST_TIMES_PACKED * packed):
        raise ValueError(
            f"{name} unpacks to more than the limit: 64 MiB, or {_MOST_TIMES_PACKED} times its "
            "packed size if that is more. If you trust it, give it uncompressed."
        )


def too_long(name: str, line: int) -> ValueError:
    return ValueError(
        f"Line {line} of {name} is over the limit of {LONGEST_LINE:,} characters for a line or a "
        "row. Split it, and check for an unclosed quotation mark."
    )
