"""What the terminal, the API and the report all need to know about a run before its figures."""

import json

from avmledger.ledger.reader import Reader, Row, Shaped
from avmledger.ledger.row_types import ColumnRow, RunRow

REGIME_ORDER = ("supplied", "unadjusted", "random", "date", "forward", "area", "live")


def run_overview(reader: Reader, run_id: int) -> Row:
    """The run's row, with its dataset, how that was read, and the checkpoint that sealed it."""
    [run] = reader.select(RunRow, "runs", run_id=run_id)
    [entry] = reader.select(Row, "entries", entry_no=run["entry_no"])
    key = {"dataset_id": run["dataset_id"]}
    [dataset] = reader.select(Row, "datasets", **key)
    dataset["options"] = json.loads(dataset["options"])
    dataset["columns"] = reader.select(ColumnRow, "dataset_columns", "column_no", **key)
    dataset["exclusions"] = reader.fetch(Row, "runs/exclusions", **key)
    parsed = {
        "settings": json.loads(run["settings"]),
        "environment": json.loads(run["environment"]),
    }
    return {**run, **parsed, "checkpoint": entry["checkpoint"], "dataset": dataset}


def in_regime_order[Shape: Shaped](rows: list[Shape]) -> list[Shape]:
    return sorted(rows, key=lambda row: REGIME_ORDER.index(row["regime"]))
