"""`compare`: tune several models on the same folds, test them, and record it all as one entry."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avmledger.arrays import Ints
from avmledger.audit.comparison.design import HELD_OUT, N_FOLDS, SEED, draw_folds
from avmledger.audit.comparison.grids import Grid, candidates_of, choose_grids
from avmledger.audit.comparison.significance import FALSE_ALARM_RATE
from avmledger.data.options import ReadOptions
from avmledger.data.sales.read import read_sales
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.digest import canonical_json, json_digest
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.run import CompareOptions, RunOptions
from avmledger.workflows.compare.rows import comparison_tables
from avmledger.workflows.compare.summary import comparison_summary
from avmledger.workflows.dataset_rows import dataset_rows
from avmledger.workflows.features import properties_of
from avmledger.workflows.run.planning import each_run, plan_runs
from avmledger.workflows.run.profile import read_toml
from avmledger.workflows.run.record import environment
from avmledger.workflows.run.run import check_features
from avmledger.workflows.run.summary import dry_run_summary
from avmledger.workflows.workers import workers

_COMPARISON_IDS = "select fingerprint, comparison_id from stored_comparisons"


@dataclass(frozen=True)
class Plan:
    """A comparison before any fitting."""

    sales: Sales
    grids: dict[str, Grid]
    folds: Ints


def prepare(source: Any, options: CompareOptions) -> Plan:
    given = options.grid or {}
    if isinstance(given, str):
        given = read_toml(Path(given).expanduser())
    elif not isinstance(given, Mapping):
        raise InputError("The grid must be a TOML file, or a dict with a dict for each model.")
    grids = choose_grids(options.model, given)
    sales = read_sales(source, ReadOptions.of(options))
    properties = properties_of(sales)
    folds = draw_folds(properties, sales.price)
    check_features(sales, properties)
    return Plan(sales, grids, folds)


def dry_run(source: Any, options: CompareOptions) -> Row:
    """How the file reads and what would be fitted."""
    plan = prepare(source, options)
    n_test = int((plan.folds == HELD_OUT).sum())
    return {
        "dataset": _as_read(plan.sales),
        "n_train": len(plan.sales) - n_test,
        "n_test": n_test,
        "n_folds": N_FOLDS,
        "grids": plan.grids,
        "n_candidates": len(candidates_of(plan.grids)),
    }


def compare(source: Any, options: CompareOptions, ledger: LedgerFile) -> Row:
    """The comparison's summary. One that the ledger already holds is not made again."""
    known = dict(ledger.peek(_COMPARISON_IDS))
    plan = prepare(source, options)
    dataset, record = dataset_rows(plan.sales), _record(plan)
    fingerprint = json_digest([dataset.fingerprint, record])
    parts = [Part.of_rows("stored_comparisons", [{**record, "fingerprint": fingerprint}])]
    if fingerprint not in known:
        with workers(options.jobs, options.scheduler) as pool:
            tables = comparison_tables(
                plan.sales,
                plan.grids,
                plan.folds,
                pool,
                lambda percent: ledger.listener.progress("Comparing models", percent, 100),
            )
        parts += [Part(table).add(columns) for table, columns in tables.items()]
    with ledger.write(create=True) as writer:
        comparison_id = dict(writer.execute(_COMPARISON_IDS).fetchall()).get(fingerprint)
        if is_new := comparison_id is None:
            comparison_id = writer.next_id("stored_comparisons", "comparison_id")
            dataset_id, placed = dataset.place(writer)
            placed += stamp(parts, comparison_id=comparison_id, dataset_id=dataset_id)
            writer.append("comparison", placed)
        summary = comparison_summary(writer, comparison_id)
    return {**summary, "dataset": _as_read(plan.sales), "is_new": is_new}


def _record(plan: Plan) -> Row:
    settings = {"grids": plan.grids, "n_folds": N_FOLDS, "seed": SEED}
    return {
        "false_alarm_rate": FALSE_ALARM_RATE,
        "settings": canonical_json(settings),
        "environment": canonical_json(environment()),
    }


def _as_read(sales: Sales) -> Row:
    """The account of the file that `run --dry-run` gives."""
    reading: Row = dry_run_summary(plan_runs(sales, each_run(RunOptions())))["dataset"]
    return reading
