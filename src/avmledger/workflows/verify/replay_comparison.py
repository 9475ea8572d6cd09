"""`verify --replay` for a comparison: search again from the stored sales, and compare the rows."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from avmledger.audit.comparison.design import draw_folds
from avmledger.audit.comparison.grids import choose_grids
from avmledger.errors import InputError
from avmledger.ledger.reader import Row
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.workflows.compare.rows import Columns, comparison_tables
from avmledger.workflows.dataset_rows import stored_sales
from avmledger.workflows.features import properties_of
from avmledger.workflows.verify.replay import TOLERANCE
from avmledger.workflows.workers import Workers

# Its words come from scikit-learn and change between releases. Missing scores show the same.
_NOT_COMPARED = ("failure",)


def replay_comparison(
    ledger: LedgerFile, comparison_id: int, workers: Workers
) -> Iterator[Problem]:
    """Every candidate is refitted, since a loser's lowered score could make a false winner.

    A figure matches to within TOLERANCE of its own size, or of 1 if it is smaller than that.
    """
    key, name = {"comparison_id": comparison_id}, f"comparison {comparison_id}"
    with ledger.read() as reader:
        [comparison] = reader.select(Row, "stored_comparisons", **key)
        sales = stored_sales(reader, comparison["dataset_id"])
    try:
        grids = json.loads(comparison["settings"])["grids"]
        tables = comparison_tables(
            sales,
            choose_grids(list(grids), grids),
            draw_folds(properties_of(sales), sales.price),
            workers,
            lambda percent: ledger.listener.progress(f"Replaying {name}", percent, 100),
        )
    except InputError as error:
        yield Problem(comparison["entry_no"], "stored_comparisons", f"{name} fails: {error}")
        return
    with ledger.read() as reader:
        stored = {table: reader.select_arrays(table, **key) for table in tables}
    for table, refitted in tables.items():
        if difference := _difference(stored[table], refitted):
            yield Problem(comparison["entry_no"], table, f"{name}: {difference}")
            return


def _difference(stored: Columns, refitted: Columns) -> str | None:
    n_stored, n_refitted = len(stored["entry_no"]), len(next(iter(refitted.values()), ()))
    if n_stored != n_refitted:
        return f"{n_stored:,} rows are recorded, but a refit gives {n_refitted:,}"
    for name, expected in refitted.items():
        if name in _NOT_COMPARED:
            continue
        found = np.ma.asarray(stored[name]).tolist()
        if (differs := _differs(found, np.asarray(expected))).any():
            row = int(differs.argmax())
            key = next(iter(refitted))
            return (
                f"for {key} {refitted[key][row]}, {name} is recorded as {found[row]}, "
                f"but a refit gives {expected[row]}"
            )
    return None


def _differs(found: list[Any], expected: np.ndarray) -> np.ndarray:
    if expected.dtype.kind != "f":
        return np.asarray(np.array(found, dtype=object) != expected)
    recorded = np.array(found, dtype=np.float64)
    is_close = np.isclose(recorded, expected, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)
    return np.asarray(~is_close)
