"""Results as JSON and CSV."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from typing import IO, Any

from avmledger.errors import InputError

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def to_json(value: Any, indent: int | None = 2) -> str:
    """Strict JSON. It has no infinity, so an unbounded figure is the string "Infinity"."""
    return json.dumps(_plain(value), indent=indent, ensure_ascii=False, allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        if math.isfinite(value):
            return float(value)
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, int | str) else str(value)


def write_csv(out: IO[str], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_as_text, names))
    writer.writerows([_as_text(cell) for cell in row] for row in rows)


def write_json_rows(out: IO[str], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """An array of objects, one to a line."""
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"The result has two columns called '{repeated[0]}': rename one with AS.")
    out.write("[")
    for i, row in enumerate(rows):
        out.write((",\n" if i else "\n") + to_json(dict(zip(names, row, strict=True)), None))
    out.write("\n]\n")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
