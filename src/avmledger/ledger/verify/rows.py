"""Whether each table holds exactly the rows that the entries sealed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import duckdb
import numpy as np

from avmledger.ledger import definitions
from avmledger.ledger.column_digest import ColumnDigest
from avmledger.ledger.connection import Connection, first_line, quoted
from avmledger.ledger.queries import as_sql
from avmledger.ledger.reader import Reader, Row, parse_manifest
from avmledger.ledger.verify import Problem
from avmledger.wording import counted

_CELLS_AT_A_TIME = 6_000_000
_ROWS_WORTH_A_QUERY = 50_000

Batch = dict[str, Any]
Sealed = tuple[int, dict[str, Any]]  # An entry's number, and one part from its manifest.


def sealed_parts(entries: Sequence[Row]) -> list[Sealed]:
    return [
        (entry["entry_no"], part)
        for entry in entries
        for part in parse_manifest(entry["manifest"]).get("parts", [])
    ]


def users_tables(reader: Reader, parts: Sequence[Sealed]) -> set[str]:
    """Tables that someone keeps beside ours. No entry wrote them, and no figure reads them."""
    ours = {*definitions.released(), *(part["table"] for _, part in parts)}
    return {name for name in reader.table_names if name.lower() not in ours}


def check_rows(
    reader: Reader, parts: Sequence[Sealed], tables: Set[str] | None = None
) -> Iterator[Problem]:
    """Checks all the tables, or only those given."""
    by_table: defaultdict[str, list[Sealed]] = defaultdict(list)
    for entry_no, part in parts:
        by_table[part["table"]].append((entry_no, part))
    for table in sorted(set(by_table) - reader.table_names):
        yield Problem(by_table[table][0][0], table, "the table is missing")

    def check(table: str) -> list[Problem]:
        with reader.connection.cursor() as cursor:
            try:
                return list(_Table(cursor, table).problems(by_table[table]))
            except duckdb.Error as error:
                return [Problem(None, table, f"it cannot be read as sealed: {first_line(error)}")]

    names = {*(tables or reader.table_names - users_tables(reader, parts))} - {"stored_entries"}
    unused = (names & reader.table_names & set(definitions.tables())) - set(by_table)
    names -= _empty(reader.connection, unused)
    # Hashing and fetching both release the interpreter, so tables are checked side by side.
    with ThreadPoolExecutor(2) as pool:
        for problems in pool.map(check, sorted(names)):
            yield from problems


def _empty(connection: Connection, tables: Set[str]) -> set[str]:
    """Most tables are unused in any one ledger, and one query shows that they still are."""
    found = [f"(select '{name}' from ledger.{name} limit 1)" for name in tables]
    if not found:
        return set()
    return {*tables} - {
        name for (name,) in connection.execute(" union all ".join(found)).fetchall()
    }


class _Table:
    def __init__(self, cursor: Connection, name: str) -> None:
        self._cursor, self._name, self._source = cursor, name, f"ledger.{quoted(name)}"
        described = cursor.execute(f"select * from {self._source} limit 0").description
        self._types = {column[0]: str(column[1]).lower() for column in described}

    def problems(self, parts: list[Sealed]) -> Iterator[Problem]:
        if parts and not parts[0][1]["where"]:  # A dataset's table belongs to one entry, whole.
            if changed := ", ".join(sorted(set(self._types) ^ set(parts[0][1]["columns"]))):
                yield Problem(parts[0][0], self._name, f"its columns are not as sealed: {changed}")
                return
        elif "entry_no" not in self._types:
            yield Problem(None, self._name, "no entry created this table")
            return
        else:
            yield from self._unsealed_rows(parts)
        for group in self._read_together(parts):
            first = group[0][1]
            if retyped := self._changed_type(first):
                yield from (Problem(entry_no, self._name, retyped) for entry_no, _ in group)
                continue
            each = self._batch_of_each(group) if group[1:] else [self._batches(first)]
            for (entry_no, part), batches in zip(group, each, strict=True):
                for detail in self._differences(part, batches):
                    yield Problem(entry_no, self._name, detail)

    def _unsealed_rows(self, parts: list[Sealed]) -> Iterator[Problem]:
        counts = self._cursor.execute(f"select entry_no, count(*) from {self._source} group by 1")
        surplus = Counter(dict(counts.fetchall()))
        for entry_no, part in parts:
            surplus[entry_no] -= part["rows"]
        for entry_no, n_rows in surplus.items():
            if n_rows > 0:
                detail = f"it has {counted(n_rows, 'row')} that no entry sealed"
                yield Problem(entry_no, self._name, detail)

    def _read_together(self, parts: list[Sealed]) -> Iterator[list[Sealed]]:
        """Small parts with the same columns share a query, which costs more than their rows do."""
        waiting: defaultdict[str, list[Sealed]] = defaultdict(list)
        n_rows: Counter[str] = Counter()
        for entry_no, part in parts:
            stamp_types = {type(stamp) for stamp in part["where"].values()}
            if part["rows"] > _ROWS_WORTH_A_QUERY or stamp_types != {int}:
                yield [(entry_no, part)]
                continue
            types = {name: seal.split(":")[0] for name, seal in part["columns"].items()}
            shape = repr([types, [*part["where"]]])
            waiting[shape].append((entry_no, part))
            n_rows[shape] += part["rows"]
            if n_rows[shape] > _ROWS_WORTH_A_QUERY:
                yield waiting.pop(shape)
                del n_rows[shape]
        yield from waiting.values()

    def _changed_type(self, part: dict[str, Any]) -> str | None:
        for name, seal in part["columns"].items():
            if self._types.get(name) != (sql_type := seal.split(":")[0]):
                return f"column {name} is no longer {sql_type}"
        return None

    def _blank(self, part: dict[str, Any]) -> list[str]:
        """A column that the entry left out, or that a later format added, must hold nothing."""
        return [name for name in self._types if name not in (*part["columns"], *part["where"])]

    def _differences(self, part: dict[str, Any], batches: Iterable[Batch]) -> Iterator[str]:
        sealed = {name: text.split(":") for name, text in part["columns"].items()}
        blank = self._blank(part)
        digests = {name: ColumnDigest(sql_type) for name, (sql_type, _) in sealed.items()}
        n_rows, filled = 0, set()
        for batch in batches:
            for name, digest in digests.items():
                values = batch[name]
                nulls = np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else None
                digest.update(np.ma.getdata(values), nulls)
            n_rows += len(values)
            filled |= {name for name in blank if batch[name].any()}
        if n_rows != part["rows"]:
            yield f"it has {counted(n_rows, 'row')}, but {part['rows']:,} were sealed"
            return
        for name in sorted(filled):
            yield f"column {name} was sealed empty, but now holds values"
        for name, digest in digests.items():
            if (expected := sealed[name][1]) != (found := digest.hexdigest()):
                yield f"column {name} was sealed as {expected[:16]}…, but hashes to {found[:16]}…"

    def _batches(self, part: dict[str, Any]) -> Iterator[Batch]:
        """The part's rows in sealed order."""
        stamps = (f"{quoted(name)} = {as_sql(stamp)}" for name, stamp in part["where"].items())
        where = " and ".join(["true", *stamps])
        for span in self._spans(part, where):
            yield _sorted(self._fetch(part, where + span), part["order"])

    def _batch_of_each(self, group: list[Sealed]) -> Iterator[list[Batch]]:
        """As `_batches`, for parts that differ only in their stamps and their rows."""
        parts = [part for _, part in group]
        stamps = {
            name: sorted({part["where"][name] for part in parts}) for name in parts[0]["where"]
        }
        where = " and ".join(
            f"{quoted(name)} between {values[0]} and {values[-1]} "
            f"and list_contains({values}, {quoted(name)})"
            for name, values in stamps.items()
        )
        fetched = self._fetch(parts[0], where, also=stamps)
        for part in parts:
            is_own = [fetched[name] == stamp for name, stamp in part["where"].items()]
            rows = np.flatnonzero(np.logical_and.reduce(is_own))
            own = {name: values.take(rows) for name, values in fetched.items()}
            yield [_sorted(own, part["order"])]

    def _fetch(self, part: dict[str, Any], where: str, also: Iterable[str] = ()) -> Batch:
        """The part's columns, and for each blank one whether it is filled."""
        blank = self._blank(part)
        names = [*dict.fromkeys([*part["columns"], *blank, *also])]
        selected = ", ".join(
            f"{quoted(name)}{' is not null' * (name in blank)} as c{i}"
            for i, name in enumerate(names)
        )
        query = f"select {selected} from {self._source} where {where}"
        fetched = self._cursor.execute(query).fetchnumpy()
        return dict(zip(names, fetched.values(), strict=True))

    def _spans(self, part: dict[str, Any], where: str) -> list[str]:
        """Conditions that cut a large part into stretches that fit in memory."""
        n_spans = math.ceil(part["rows"] * len(self._types) / _CELLS_AT_A_TIME)
        if n_spans == 1:
            return [""]
        lead = quoted(part["order"][0]) if part["order"] else "rowid"
        [(first, last)] = self._cursor.execute(
            f"select coalesce(min({lead}), 0), coalesce(max({lead}), 0) "
            f"from {self._source} where {where}"
        ).fetchall()
        step = (last - first) // n_spans + 1
        return [f" and {lead} between {i} and {i + step - 1}" for i in range(first, last + 1, step)]


def _sorted(batch: Batch, order: list[str]) -> Batch:
    """Rows are stored in long sorted stretches, which NumPy merges faster than SQL sorts."""
    if not order:
        return batch
    key = np.zeros(len(batch[order[0]]), np.int64)
    for name in order:
        key <<= 32
        key += np.ma.getdata(batch[name])
    if (key[:-1] <= key[1:]).all():
        return batch
    rows = np.argsort(key, kind="stable")
    return {name: values.take(rows) for name, values in batch.items()}
