"""Sizes beyond which a file is refused, set well above real use."""

from avmledger.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 100_000_000  # A sheet is held whole, with its empty cells.
MAX_CELL_CHARACTERS = 131_072  # The csv module's own limit.
MAX_CATEGORIES = 50_000
MAX_BYTES = 2 * 1024**3

_ALWAYS_UNPACKED_BYTES = 100 * 1024**2
_MAX_PACKING_RATIO = 200


def check_size(subject: str, found: int, limit: int, things: str) -> None:
    if found > limit:
        raise InputError(f"{subject} has more than {limit:,} {things}, which is the limit.")


def check_shape(subject: str, n_rows: int, n_columns: int) -> None:
    check_size(subject, n_rows, MAX_ROWS, "rows")
    check_size(subject, n_columns, MAX_COLUMNS, "columns")
    check_size(subject, n_rows * n_columns, MAX_CELLS, "cells")


def unpacked_limit(packed_bytes: int) -> int:
    """Sales pack about tenfold, so a small file that unpacks to gigabytes is refused early."""
    return min(MAX_BYTES, max(_ALWAYS_UNPACKED_BYTES, _MAX_PACKING_RATIO * packed_bytes))
