"""Whether each table holds exactly the rows that the entries sealed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import duckdb
import numpy as np

from avmledger.ledger.connection import Connection, first_line, quoted
from avmledger.ledger.digest import ColumnDigest
from avmledger.ledger.reader import Reader, Row, parse_manifest
from avmledger.ledger.verify import Problem
from avmledger.wording import counted

_CELLS_AT_A_TIME = 6_000_000

Sealed = tuple[int, dict[str, Any]]  # An entry's number, and one part from its manifest.


def sealed_parts(entries: Sequence[Row]) -> list[Sealed]:
    return [
        (entry["entry_no"], part)
        for entry in entries
        for part in parse_manifest(entry["manifest"]).get("parts", [])
    ]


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
                return list(_check_table(cursor, table, by_table[table]))
            except duckdb.Error as error:
                return [Problem(None, table, f"it cannot be read as sealed: {first_line(error)}")]

    # Hashing and fetching both release the interpreter, so tables are checked side by side.
    with ThreadPoolExecutor(2) as pool:
        for problems in pool.map(check, sorted({*(tables or reader.table_names)} - {"stored_entries"})):
            yield from problems


def _check_table(cursor: Connection, table: str, parts: list[Sealed]) -> Iterator[Problem]:
    source = f"ledger.{quoted(table)}"
    described = cursor.execute(f"select * from {source} limit 0").description
    types = {column[0]: str(column[1]).lower() for column in described}
    if parts and not parts[0][1]["where"]:
        yield from _check_own_table(cursor, source, types, *parts[0])
        return
    if "entry_no" not in types:
        yield Problem(None, table, "no entry created this table")
        return
    keys = sorted({"entry_no"}.union(*(part["where"] for _, part in parts)))
    columns = ", ".join(map(quoted, keys))
    stretches = [
        (dict(zip(keys, row[3:], strict=True)), *row[:3])
        for row in cursor.execute(
            f"select count(*), min(rowid), max(rowid), {columns} from {source} group by {columns}"
        ).fetchall()
    ]
    by_entry = defaultdict(list)
    for stretch in stretches:
        by_entry[stretch[0]["entry_no"]].append(stretch)
    unsealed = Counter({entry_no: sum(s[1] for s in found) for entry_no, found in by_entry.items()})
    for entry_no, part in parts:
        found = [s for s in by_entry[entry_no] if part["where"].items() <= s[0].items()]
        n_rows = sum(stretch[1] for stretch in found)
        unsealed[entry_no] -= n_rows
        span = (min(s[2] for s in found), max(s[3] for s in found)) if found else (0, -1)
        yield from _check_part(cursor, source, types, entry_no, part, n_rows, span)
    for entry_no, n_rows in unsealed.items():
        if n_rows:
            yield Problem(entry_no, table, f"it has {counted(n_rows, 'row')} that no entry sealed")


def _check_own_table(
    cursor: Connection, source: str, types: dict[str, str], entry_no: int, part: dict[str, Any]
) -> Iterator[Problem]:
    """A dataset's table belongs to one entry, whole."""
    if set(types) != set(part["columns"]):
        changed = ", ".join(sorted(set(types) ^ set(part["columns"])))
        yield Problem(entry_no, part["table"], f"its columns are not those sealed: {changed}")
        return
    [(n_rows,)] = cursor.execute(f"select count(*) from {source}").fetchall()
    yield from _check_part(cursor, source, types, entry_no, part, n_rows, (1, n_rows))


def _check_part(
    cursor: Connection,
    source: str,
    types: dict[str, str],
    entry_no: int,
    part: dict[str, Any],
    n_rows: int,
    span: tuple[int, int],
) -> Iterator[Problem]:
    table = part["table"]
    if n_rows != part["rows"]:
        detail = f"it has {counted(n_rows, 'row')}, but {part['rows']:,} were sealed"
        yield Problem(entry_no, table, detail)
        return
    # A column that the entry left out, or that a later format added, must hold nothing.
    blank = [name for name in types if name not in part["columns"] and name not in part["where"]]
    digests = {name: ColumnDigest(sealed.split(":")[0]) for name, sealed in part["columns"].items()}
    for name, sealed in part["columns"].items():
        if types.get(name) != sealed.split(":")[0]:
            yield Problem(entry_no, table, f"column {name} is no longer {sealed.split(':')[0]}")
            return
    selected = [f"{quoted(name)} as c{i}" for i, name in enumerate(digests)]
    selected += [f"{quoted(name)} is not null as b{i}" for i, name in enumerate(blank)]
    # Rows of other parts lie inside the span only if the table was rewritten in another order.
    stamps = part["where"] if span[1] - span[0] + 1 != n_rows else {}
    conditions = "".join(f" and {quoted(name)} = ?" for name in stamps)
    # A dataset may have a column of its own called rowid, but never one called sale_no.
    position = "rowid" if part["where"] else "sale_no"
    filled = set()
    step = _CELLS_AT_A_TIME // len(selected)
    for start in range(span[0], span[1] + 1, step):
        batch = cursor.execute(
            f"select {', '.join(selected)} from {source} "
            f"where {position} between {start} and {min(start + step - 1, span[1])}{conditions}",
            list(stamps.values()),
        ).fetchnumpy()
        for i, digest in enumerate(digests.values()):
            values = batch[f"c{i}"]
            nulls = np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else None
            digest.update(np.ma.getdata(values), nulls)
        filled |= {name for i, name in enumerate(blank) if np.any(batch[f"b{i}"])}
    for name in sorted(filled):
        yield Problem(entry_no, table, f"column {name} was sealed empty, but now holds values")
    for name, digest in digests.items():
        sealed, found = part["columns"][name].split(":")[1], digest.hexdigest()
        if sealed != found:
            detail = f"column {name} was sealed as {sealed[:16]}…, but now hashes to {found[:16]}…"
            yield Problem(entry_no, table, detail)
