"""A file's sales as ledger rows, and back again."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from avmledger.arrays import NO_DATE
from avmledger.data.options import ReadOptions
from avmledger.data.sales.usable import Column, ColumnReading, Kind, Sales
from avmledger.ledger import definitions
from avmledger.ledger.connection import quoted
from avmledger.ledger.digest import canonical_json, json_digest
from avmledger.ledger.part import Part, Stamped, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import ColumnRow
from avmledger.ledger.writer import Writer
from avmledger.outputs import file_hash

_SQL_TYPES = {"number": "double", "category": "varchar", "date": "date"}
_KINDS: dict[str, Kind] = {"double": "number", "varchar": "category", "date": "date"}


@dataclass(frozen=True)
class DatasetRows:
    """A dataset ready to be recorded. One that the ledger already holds is not recorded again."""

    name: str
    fingerprint: str
    parts: list[Part]
    own_table: Part

    def place(self, writer: Writer) -> tuple[int, list[Stamped]]:
        """The dataset's id in this ledger, and the rows to append if it is new there."""
        known = writer.ids_by_fingerprint("dataset").get(self.fingerprint)
        if known is not None:
            return known, []
        dataset_id = writer.next_id("stored_datasets", "dataset_id")
        table = _table_name(writer, self.name, dataset_id)
        parts = stamp(self.parts, dataset_id=dataset_id, table_name=table)
        return dataset_id, [*parts, Stamped(self.own_table, {}, table)]


def dataset_rows(sales: Sales) -> DatasetRows:
    sale_nos = np.arange(1, len(sales) + 1, dtype=np.int32)
    types = {name: _SQL_TYPES[column.kind] for name, column in sales.columns.items()}
    own_table = Part(
        sales.name, column_types={"sale_no": "integer", **types}, order=["sale_no"]
    ).add({"sale_no": sale_nos} | {name: cells(column) for name, column in sales.columns.items()})
    sale_columns = {
        "sale_no": sale_nos,
        "source_row": sales.source_rows,
        "property_id": sales.property_ids,
        "sold_on": sales.sold_on,
        "price": sales.price,
    }
    readings = [
        {"column_no": i, "used_as": reading.use} | asdict(reading)
        for i, reading in enumerate(sales.readings, 1)
    ]
    parts = [
        Part("stored_sales", order=["sale_no"]).add(
            {k: v for k, v in sale_columns.items() if v is not None}
        ),
        Part("stored_exclusions").add(
            {"source_row": sales.excluded_rows, "reason": sales.exclusion_reasons}
        ),
        Part.of_rows("stored_columns", [{k: r[k] for k in r if k != "use"} for r in readings]),
    ]
    dataset = {
        "name": sales.name,
        "sha256": sales.sha256,
        "n_sales": len(sales),
        "n_excluded": len(sales.excluded_rows),
        "n_lookalikes": sales.n_lookalikes,
        "options": canonical_json(_recorded_options(sales)),
        "credit": sales.credit,
    }
    fingerprint = json_digest([dataset, [part.digests() for part in (*parts, own_table)]])
    parts.append(Part.of_rows("stored_datasets", [{**dataset, "fingerprint": fingerprint}]))
    return DatasetRows(sales.name, fingerprint, parts, own_table)


def cells(column: Column) -> np.ndarray:
    """A column's values as they are stored: a category as its labels."""
    if column.kind != "category":
        return column.values
    return np.asarray(np.array([*column.labels, None], dtype=object).take(column.values))


def stored_sales(reader: Reader, dataset_id: int) -> Sales:
    """The sales as they were read, rebuilt from the ledger."""
    key = {"dataset_id": dataset_id}
    [dataset] = reader.select(Row, "stored_datasets", **key)
    recorded = json.loads(dataset["options"])
    table = dataset["table_name"]
    values = reader.select_arrays(f"ledger.{quoted(table)}", "sale_no")
    columns = {
        name: _column(name, _KINDS[sql_type], values[name], name in recorded["joined_columns"])
        for name, sql_type in reader.stored_column_types(table).items()
        if name != "sale_no"
    }
    sales = reader.select_arrays("stored_sales", "sale_no", **key)
    excluded = reader.select_arrays("stored_exclusions", "source_row", **key)
    readings = reader.select(ColumnRow, "stored_columns", "column_no", **key)
    options = ReadOptions.from_recorded(recorded["reading"])
    ids = np.where(np.ma.getmaskarray(sales["property_id"]), None, sales["property_id"])  # type: ignore[call-overload]
    return Sales(
        name=dataset["name"],
        sha256=dataset["sha256"],
        options=options,
        source_rows=sales["source_row"],
        price=sales["price"],
        property_ids=ids if options.id else None,
        property_codes=_property_codes(ids) if options.id else None,
        sold_on=_dates(sales["sold_on"]) if options.date else None,
        columns=columns,
        features=tuple(recorded["features"]),
        excluded_rows=excluded["source_row"],
        exclusion_reasons=excluded["reason"],
        readings=tuple(map(_as_reading, readings)),
        n_lookalikes=dataset["n_lookalikes"],
        credit=dataset["credit"],
        remarks=recorded.get("remarks", {}),
        join_keys=recorded.get("join_keys")
        or dict.fromkeys(recorded["joined_columns"], str(options.on)),
    )


def _as_reading(row: ColumnRow) -> ColumnReading:
    return ColumnReading(
        row["name"], row["kind"], row["used_as"], row["note"], row["n_missing"], row["n_stray"]
    )


def _recorded_options(sales: Sales) -> dict[str, Any]:
    hashes = [file_hash(Path(str(join.data)).expanduser()) for join in sales.options.joins]
    several = {"join_keys": sales.join_keys, "other_join_sha256": hashes[1:]}
    return (several if isinstance(sales.options.join, tuple) else {}) | {
        "reading": sales.options.as_recorded(),
        "features": sales.features,
        "remarks": sales.remarks,
        "joined_columns": [name for name, column in sales.columns.items() if column.is_joined],
        "join_sha256": hashes[0] if hashes else None,
    }


def _table_name(writer: Writer, name: str, dataset_id: int) -> str:
    """The file's name if a query can use it bare, or else that with the dataset's number."""
    plain = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60]
    if not plain[:1].isalpha() or plain.startswith(("stored_", "duckdb_", "sqlite_", "pragma_")):
        plain = f"data_{plain}".rstrip("_")
    is_keyword = bool(writer.fetch(Row, "runs/keyword", word=plain))
    taken = {*definitions.released(), *writer.table_names, "batch", *([plain] * is_keyword)}
    while plain in taken:
        plain += f"_{dataset_id}"
    return plain


def _column(name: str, kind: Kind, values: np.ndarray, is_joined: bool) -> Column:
    if kind == "number":
        return Column(name, kind, np.ma.filled(values, np.nan), is_joined=is_joined)
    if kind == "date":
        return Column(name, kind, _dates(values), is_joined=is_joined)
    texts = np.ma.asarray(values).tolist()
    labels = tuple(sorted(set(texts) - {None}))
    code_of = {None: -1} | {label: code for code, label in enumerate(labels)}
    return Column(name, kind, np.array([code_of[t] for t in texts], np.int32), labels, is_joined)


def _dates(values: np.ndarray) -> np.ndarray:
    return np.ma.filled(values, NO_DATE).astype("datetime64[D]")


def _property_codes(ids: np.ndarray) -> np.ndarray | None:
    code_of: dict[str | int, int] = {}
    keys = (row if given is None else given for row, given in enumerate(ids.tolist()))
    codes = np.array([code_of.setdefault(key, len(code_of)) for key in keys], np.int32)
    return codes if len(code_of) < len(ids) else None
