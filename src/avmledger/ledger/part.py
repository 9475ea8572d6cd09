"""Rows on their way to one table: typed, hashed and, when there are many, kept on disk."""

import math
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from avmledger.arrays import Flags
from avmledger.ledger.column_digest import ENCODINGS, ColumnDigest
from avmledger.ledger.definitions import tables

Batch = dict[str, np.ndarray]

_BATCH_BYTES = 32 * 2**20


class _Buffer:
    """Where batches are merged. Each overwrites the last, as fresh memory is slow to touch."""

    def __init__(self) -> None:
        self._bytes = np.empty(0, np.uint8)

    def merged(self, batches: list[Batch]) -> Batch:
        n_rows = sum(len(next(iter(batch.values()))) for batch in batches)
        if len(self._bytes) < (most := 8 * n_rows * len(batches[0])):
            # Pages that are never written to cost nothing.
            self._bytes = np.empty(max(most, 4 * _BATCH_BYTES), np.uint8)
        merged, start = {}, 0
        for name in batches[0]:
            pieces = [batch[name] for batch in batches]
            dtype = np.result_type(*{piece.dtype for piece in pieces})
            room = None if dtype.hasobject else np.ndarray(n_rows, dtype, self._bytes, start)
            merged[name] = np.concatenate(pieces, out=room)
            start += 8 * math.ceil(merged[name].nbytes / 8)
        return merged


class Staging:
    """Memory for the parts of one entry. Past a budget their numbers wait in a nameless file."""

    def __init__(self, folder: Path, budget_bytes: int = 256 * 2**20) -> None:
        self._folder = folder
        self._bytes_left = budget_bytes
        self._file: IO[bytes] | None = None
        self.buffer = _Buffer()

    def keep(self, values: np.ndarray) -> np.ndarray | int:
        """The array itself, or where it now lies in the file."""
        if values.dtype == object or values.nbytes <= self._bytes_left:
            self._bytes_left -= values.nbytes
            return values
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        offset = self._file.seek(0, 2)
        np.save(self._file, values)
        return offset

    def fetch(self, kept: np.ndarray | int) -> np.ndarray:
        if isinstance(kept, np.ndarray):
            return kept
        assert self._file is not None
        self._file.seek(kept)
        values: np.ndarray = np.load(self._file)
        return values

    def close(self) -> None:
        self.buffer = _Buffer()
        if self._file is not None:
            self._file.close()


class Part:
    """Every batch gives the same columns. None, NaN and NaT are null, as is a column left out.

    A dataset's own table has no definition in sql/, so it brings its `column_types`. Rows that are
    added in the `order` of some unique key are sealed in that order wherever they come to lie, so
    DuckDB can write them on all cores. Other rows must stay in the order written.
    """

    def __init__(
        self,
        table: str,
        staging: Staging | None = None,
        column_types: Mapping[str, str] | None = None,
        order: Sequence[str] = (),
    ) -> None:
        self.table = table
        self.order = list(order)
        self.creates_table = column_types is not None
        self.column_types = dict(column_types or tables()[table].column_types)
        self.n_rows = 0
        self._staging = staging
        self._batches: list[dict[str, np.ndarray | int]] = []
        self._digests: dict[str, ColumnDigest] = {}

    @classmethod
    def of_rows(cls, table: str, rows: Sequence[Mapping[str, Any]]) -> Part:
        return cls(table).add(
            {name: [row[name] for row in rows] for name in rows[0]} if rows else {}
        )

    def add(self, columns: Mapping[str, Any]) -> Part:
        """Add rows, given as one array or list a column."""
        lengths = {len(values) for values in columns.values()}
        if lengths <= {0}:
            return self
        assert len(lengths) == 1, f"Columns of unequal length for {self.table}."
        assert not self._digests or set(columns) == set(self._digests), self.table
        batch: dict[str, np.ndarray | int] = {}
        for name, given in columns.items():
            sql_type = self.column_types[name]
            values, nulls = _typed(given, sql_type)
            self._digests.setdefault(name, ColumnDigest(sql_type)).update(values, nulls)
            values = _for_duckdb(values, nulls, sql_type)
            batch[name] = self._staging.keep(values) if self._staging else values
        self._batches.append(batch)
        self.n_rows += lengths.pop()
        return self

    def batches(self) -> Iterator[Batch]:
        """The rows again, in batches large enough for DuckDB to spread over its cores.

        They share a buffer, since DuckDB keeps all that it is given until the commit.
        """
        fetch = self._staging.fetch if self._staging else lambda kept: np.asarray(kept)
        buffer = self._staging.buffer if self._staging else _Buffer()
        waiting: list[Batch] = []
        for batch in self._batches:
            waiting.append({name: fetch(kept) for name, kept in batch.items()})
            n_bytes = sum(values.nbytes for each in waiting for values in each.values())
            if len(self._batches) == 1:
                yield waiting[0]
            elif n_bytes >= _BATCH_BYTES or batch is self._batches[-1]:
                merged, waiting = buffer.merged(waiting), []
                yield merged

    def digests(self) -> dict[str, str]:
        return {name: digest.hexdigest() for name, digest in self._digests.items()}


@dataclass(frozen=True)
class Stamped:
    """A part with the numbers, such as run_id, that only the lock's holder can hand out."""

    part: Part
    stamps: dict[str, int | str]
    table: str


def stamp(parts: Iterable[Part], **stamps: int | str) -> list[Stamped]:
    """Give each part those of the stamps that its table has a column for."""
    return [
        Stamped(part, {k: v for k, v in stamps.items() if k in part.column_types}, part.table)
        for part in parts
    ]


def _typed(given: Any, sql_type: str) -> tuple[np.ndarray, Flags | None]:
    if sql_type == "varchar":
        texts = np.asarray(given, dtype=object)
        return texts, np.equal(texts, np.array(None))
    if sql_type == "date":
        dates = np.asarray(given, dtype="datetime64[D]")
        return dates, np.isnat(dates)
    values = np.asarray(given)
    if sql_type == "double" or values.dtype == object:
        values = values.astype(np.float64, copy=False)
    if values.dtype.kind == "f":
        return values, np.isnan(values)
    return values.astype(bool if sql_type == "boolean" else ENCODINGS[sql_type], copy=False), None


def _for_duckdb(values: np.ndarray, nulls: Flags | None, sql_type: str) -> np.ndarray:
    """DuckDB reads NaN as null and has no day-sized NumPy date, so dates travel as day numbers."""
    if sql_type == "date" and nulls is not None:
        return np.where(nulls, np.nan, values.view(np.int64))
    return np.ascontiguousarray(values)
