"""`verify --replay`: refit each run from its stored sales, and compare the rows."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from avmledger.ledger.reader import Reader, Row, selection
from avmledger.ledger.row_types import RunRow
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.workflows.dataset_rows import stored_sales
from avmledger.workflows.live.revalue import issued_properties
from avmledger.workflows.live.split import fit_and_value, recorded_split_no
from avmledger.workflows.run.clusters import cluster_columns
from avmledger.workflows.run.planning import PlannedRun, plan_runs
from avmledger.workflows.run.record import recorded_options
from avmledger.workflows.run.rows import ORDERS, audited_splits
from avmledger.workflows.run.split_rows import Columns, Tables, joined
from avmledger.workflows.run.supplied import stored_figures
from avmledger.workflows.workers import Workers

# Of a column's typical size. Another machine's arithmetic differs far less than this.
TOLERANCE = 1e-6
# A price within the tolerance of its bound can fall either way. The SQL checks cover this one.
_NOT_COMPARED = ("covered",)


def replay(ledger: LedgerFile, run: RunRow, own_model: Any, workers: Workers) -> Iterator[Problem]:
    """The ledger is opened only to fetch rows, so that it is not held while models fit."""
    audit, run_id = planned(ledger, run, own_model), run["run_id"]
    done = 0
    for _, tables in audited_splits(audit, workers):
        with ledger.read() as reader:
            found = first_difference(reader, run_id, tables)
        if found:
            yield Problem(run["entry_no"], found[0], f"run {run_id}, {found[1]}")
            return
        done = min(done + len(tables["stored_splits"]["split_no"]), len(audit.splits))
        ledger.listener.progress(f"Replaying run {run_id}", done, len(audit.splits))
    yield from _replay_standards(ledger, run, audit)
    yield from _replay_live(ledger, run, audit)


def first_difference(reader: Reader, run_id: int, tables: Tables) -> tuple[str, str] | None:
    """The first table whose recorded rows are not these refitted ones, and how they differ."""
    split_nos = tables["stored_splits"]["split_no"].tolist()
    for table, refitted in tables.items():
        order = ", ".join(ORDERS.get(table, ()))
        stored = reader.select_arrays(table, order, refitted, run_id=run_id, split_no=split_nos)
        if difference := _difference(stored, refitted):
            return table, difference
    return None


def planned(ledger: LedgerFile, run: RunRow, own_model: Any) -> PlannedRun:
    """A recorded run as it stood before any fitting."""
    options, tuning = recorded_options(run, own_model), None
    with ledger.read() as reader:
        sales = stored_sales(reader, run["dataset_id"])
        stated = {}
        if "file" in json.loads(run["settings"]) or options.cascade:
            stated[options.name] = stored_figures(reader, run["run_id"], options)
        if options.tuned is not None:
            from avmledger.workflows.run.tuned import load_tuning

            tuning, _ = load_tuning(reader, options, sales)
    if tuning is not None:
        tuning = replace(tuning, params=json.loads(run["settings"])["params"])
    [audit] = plan_runs(sales, [options], tuning, stated)
    version = json.loads(run["settings"]).get("models_version", 1)
    recipe = replace(audit.inputs.recipe, models_version=version)
    return replace(audit, inputs=replace(audit.inputs, recipe=recipe))


def _replay_standards(ledger: LedgerFile, run: RunRow, audit: PlannedRun) -> Iterator[Problem]:
    """The trend's error and the clusters, which widen the intervals that verdicts use."""
    run_id = run["run_id"]
    with ledger.read() as reader:
        [stored] = reader.select(Row, "stored_runs", run_id=run_id)
        clustered = reader.arrays(selection("stored_clusters", "sale_no", run_id=run_id))
    if stored["binding_topics"] is None:  # Format 1 recorded neither.
        return
    error = audit.claims and audit.claims.trend_error
    if abs((stored["trend_error"] or 0) - (error or 0)) > TOLERANCE:
        problem = f"trend_error is recorded as {stored['trend_error']}, but a refit gives {error}"
        yield Problem(run["entry_no"], "stored_runs", f"run {run_id}, {problem}")
    again = cluster_columns(np.empty(0, int) if audit.clusters is None else audit.clusters)
    if not all(np.array_equal(clustered[name], values) for name, values in again.items()):
        problem = f"run {run_id}, these are not the clusters of its sales"
        yield Problem(run["entry_no"], "stored_clusters", problem)


def _replay_live(ledger: LedgerFile, run: RunRow, audit: PlannedRun) -> Iterator[Problem]:
    """The live split, and every valuation that its model has issued."""
    run_id = run["run_id"]
    with ledger.read() as reader:
        split_no = recorded_split_no(reader, run_id)
        if split_no is None:
            return
        columns = ("entry_no", "valuation", "base_low", "base_high", "spread")
        issued = reader.select_arrays("stored_valuations", "valuation_no", columns, run_id=run_id)
        properties = issued_properties(reader, run_id, audit.sales, issued["valuation"])
    _, tables, intervals = fit_and_value(audit, properties)
    with ledger.read() as reader:
        found = first_difference(reader, run_id, joined([(split_no, tables)]))
    if found:
        yield Problem(run["entry_no"], found[0], f"run {run_id}, {found[1]}")
        return
    again = intervals.prediction
    refitted = {"valuation": again.valuation, "base_low": again.low, "base_high": again.high}
    refitted = {n: v for n, v in (refitted | {"spread": again.spread}).items() if v is not None}
    if mismatch := _first_mismatch(issued, refitted):
        row, text = mismatch
        problem = f"run {run_id}, valuation {row + 1}: {text}"
        yield Problem(int(issued["entry_no"][row]), "stored_valuations", problem)


def _difference(stored: dict[str, np.ndarray], refitted: Columns) -> str | None:
    n_stored, n_refitted = len(stored["split_no"]), len(refitted["split_no"])
    if n_stored != n_refitted:
        first = refitted["split_no"][0]
        return (
            f"from split {first} on: {n_stored:,} rows are recorded, a refit gives {n_refitted:,}"
        )
    if (mismatch := _first_mismatch(stored, refitted)) is None:
        return None
    row, text = mismatch
    sale = f", sale {refitted['sale_no'][row]}" if "sale_no" in refitted else ""
    return f"split {refitted['split_no'][row]}{sale}: {text}"


def _first_mismatch(stored: dict[str, np.ndarray], refitted: Columns) -> tuple[int, str] | None:
    for name, expected in refitted.items():
        if name in _NOT_COMPARED:
            continue
        if expected.dtype == object:
            found = np.array(np.ma.asarray(stored[name]).tolist(), dtype=object)
            differs = found != expected
        else:
            found = np.ma.filled(np.ma.asarray(stored[name]).astype(np.float64), np.nan)
            finite = np.abs(found[np.isfinite(found)])
            is_exact = expected.dtype.kind != "f" or len(finite) == 0
            margin = 0 if is_exact else TOLERANCE * finite.mean() + 1e-12
            differs = ~np.isclose(found, expected, rtol=0, atol=margin, equal_nan=True)
        if differs.any():
            row = int(differs.argmax())
            return row, f"{name} is recorded as {found[row]}, but a refit gives {expected[row]}"
    return None
