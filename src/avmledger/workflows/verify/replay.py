"""`verify --replay`: refit each run from its stored sales, and compare the rows."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from avmledger.audit.drift import TOLERANCE
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import RunRow
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.workflows.dataset_rows import stored_sales
from avmledger.workflows.live.revalue import issued_properties
from avmledger.workflows.live.split import fit_and_value
from avmledger.workflows.run.clusters import cluster_columns
from avmledger.workflows.run.planning import PlannedRun, plan_runs
from avmledger.workflows.run.record import recorded_options
from avmledger.workflows.run.row_counts import row_counts
from avmledger.workflows.run.rows import audited_splits
from avmledger.workflows.run.split_rows import joined
from avmledger.workflows.run.supplied import stored_figures
from avmledger.workflows.verify.replay_drift import Inexact, RunDrift
from avmledger.workflows.workers import Workers
lazy from avmledger.workflows.run.tuned import load_tuning


def replay(
    ledger: LedgerFile, run: RunRow, own_model: Any, workers: Workers
) -> Iterator[Problem | Inexact]:
    """Nothing if the refit matches. The ledger is not held while models fit."""
    run_id = run["run_id"]
    with ledger.read() as reader:
        audit = planned(reader, run, own_model)
        [stored] = reader.select(Row, "stored_runs", run_id=run_id)
        is_format_1 = stored["binding_topics"] is None  # It recorded no standards to replay.
        problems = [] if is_format_1 else [*_replay_standards(reader, stored, audit)]
        live = reader.select(Row, "stored_splits", "split_no", regime="live", run_id=run_id)
    done, drift = 0, RunDrift(run, audit, is_format_1)
    for _, tables in audited_splits(audit, workers):
        with ledger.read() as reader:
            problem = drift.of_split(reader, tables)
        if problem:
            yield problem
            return
        done = min(done + len(tables["stored_splits"]["split_no"]), len(audit.splits))
        ledger.listener.progress(f"Replaying run {run_id}", done, len(audit.splits))
    if live:
        problems += _replay_live(ledger, run_id, live, audit, drift)
    yield from problems or drift.conclusion(ledger)


def planned(reader: Reader, run: RunRow, own_model: Any) -> PlannedRun:
    """A recorded run as it stood before any fitting."""
    options, tuning = recorded_options(run, own_model), None
    sales, settings = stored_sales(reader, run["dataset_id"]), json.loads(run["settings"])
    stated = {}
    if "file" in settings or options.cascade:
        stated[options.name] = stored_figures(reader, run["run_id"], options)
    if options.tuned is not None:
        tuning = replace(load_tuning(reader, options, sales)[0], params=settings["params"])
    [audit] = plan_runs(sales, [options], tuning, stated)
    recipe = replace(audit.inputs.recipe, models_version=settings.get("models_version", 1))
    return replace(audit, inputs=replace(audit.inputs, recipe=recipe))


def _replay_standards(reader: Reader, stored: Row, audit: PlannedRun) -> Iterator[Problem]:
    """The trend's error, the counts of rows and the clusters, which verdicts allow for."""
    run_id = stored["run_id"]
    clustered = reader.select_arrays("stored_clusters", "sale_no", run_id=run_id)
    error = audit.claims and audit.claims.trend_error
    if abs((stored["trend_error"] or 0) - (error or 0)) > TOLERANCE:
        problem = f"trend_error is recorded as {stored['trend_error']}, but a refit gives {error}"
        yield Problem(stored["entry_no"], "stored_runs", f"run {run_id}, {problem}")
    for name, n_rows in row_counts(audit, stored["binding_topics"].split(",")).items():
        if stored[name] != n_rows:
            problem = f"{name} is recorded as {stored[name]}, but there are {n_rows}"
            yield Problem(stored["entry_no"], "stored_runs", f"run {run_id}, {problem}")
    again = cluster_columns(np.empty(0, int) if audit.clusters is None else audit.clusters)
    if not all(np.array_equal(clustered[name], values) for name, values in again.items()):
        problem = f"run {run_id}, these are not the clusters of its sales"
        yield Problem(stored["entry_no"], "stored_clusters", problem)


def _replay_live(
    ledger: LedgerFile, run_id: int, splits: list[Row], audit: PlannedRun, drift: RunDrift
) -> Iterator[Problem]:
    """Each live split, and every valuation that its model has issued."""
    with ledger.read() as reader:
        columns = ("entry_no", "calibration_no", "valuation", "base_low", "base_high", "spread")
        issued = reader.select_arrays("stored_valuations", "valuation_no", columns, run_id=run_id)
        properties = issued_properties(reader, run_id, audit.sales, issued["valuation"])
    _, tables, intervals = fit_and_value(audit, properties)
    with ledger.read() as reader:
        for split in splits:
            if problem := drift.of_split(reader, joined([(split["split_no"], tables)])):
                yield problem
                return
        if problem := drift.of_issued(reader, issued, intervals.prediction, tables):
            yield problem
