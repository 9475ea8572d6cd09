"""What the terminal, the API and the report all need to know about a run before its figures."""

import json

from avmledger.ledger.reader import Reader, Row

REGIME_ORDER = ("supplied", "unadjusted", "random", "date", "forward", "area", "live")


def run_overview(reader: Reader, run_id: int) -> Row:
    """The run's row, with its dataset, how that was read, and the checkpoint that sealed it."""
    [run] = reader.rows(
        "select runs.*, entries.checkpoint from runs inner join entries using (entry_no) "
        "where run_id = ?",
        [run_id],
    )
    key = [run["dataset_id"]]
    [dataset] = reader.rows("select * from datasets where dataset_id = ?", key)
    dataset["options"] = json.loads(dataset["options"])
    dataset["columns"] = reader.rows(
        "select name, kind, used_as, note, n_missing, n_stray from dataset_columns "
        "where dataset_id = ? order by column_no",
        key,
    )
    dataset["exclusions"] = reader.rows(
        "select reason, count(*) as n_rows from exclusions where dataset_id = ? "
        "group by reason order by n_rows desc, reason",
        key,
    )
    parsed = {name: json.loads(run[name]) for name in ("settings", "environment")}
    return {**run, **parsed, "dataset": dataset}


def in_regime_order(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: REGIME_ORDER.index(row["regime"]))
