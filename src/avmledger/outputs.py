"""Results as JSON, CSV and files, safely."""

import csv
import hashlib
import json
import math
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from avmledger.errors import InputError

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_DUCKDB_MAGIC_AT = slice(8, 12)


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


def check_output(
    path: Path, ledger: Path, inputs: Iterable[Any] = (), input_hashes: Collection[str] = ()
) -> None:
    """Refuse a path that is a ledger, one of `inputs`, or a file that a ledger has audited."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name the file to write.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")
    sources = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
    guarded = {"the ledger": [ledger, Path(f"{ledger.resolve()}.wal")], "an input": sources}
    for what, others in guarded.items():
        if any(_is_same(path, other) for other in others):
            raise InputError(f"{path} is {what}: choose another file to write.")
    if not path.is_file():
        return
    with path.open("rb") as existing:
        if existing.read(12)[_DUCKDB_MAGIC_AT] == b"DUCK":
            raise InputError(f"{path} is a DuckDB database: choose another file to write.")
    if input_hashes and file_hash(path) in input_hashes:
        raise InputError(f"{path} is an input of this ledger: choose another file to write.")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write, so that a failure midway leaves any older file at `path` as it was."""
    if path.exists() and not path.is_file():  # Such as /dev/stdout.
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.new")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
