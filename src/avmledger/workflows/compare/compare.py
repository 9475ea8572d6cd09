"""`compare`: tune several models on the same folds, test them, and record it all as one entry."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from avmledger.arrays import Ints
from avmledger.audit.comparison.design import HELD_OUT, N_FOLDS, SEED, draw_folds
from avmledger.audit.comparison.grids import Grid, candidates_of, choose_grids
from avmledger.audit.comparison.significance import FALSE_ALARM_RATE
from avmledger.audit.inputs import MODELS_VERSION
from avmledger.data.options import ReadOptions
from avmledger.data.sales.read import read_sales
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.digest import canonical_json, json_digest
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.plans import read_toml
from avmledger.options.run import CompareOptions
from avmledger.outputs import REPORT
from avmledger.templating import phrases
from avmledger.workflows.compare.rows import comparison_tables
from avmledger.workflows.compare.summary import comparison_summary
from avmledger.workflows.dataset_rows import dataset_rows
from avmledger.workflows.features import properties_of
from avmledger.workflows.output import check_writable
from avmledger.workflows.run.record import environment
from avmledger.workflows.run.run import check_features
from avmledger.workflows.run.summary import dataset_summary
from avmledger.workflows.workers import workers
lazy from avmledger.report.comparison import write_comparison


@dataclass(frozen=True)
class PlannedComparison:
    """A comparison before any fitting."""

    sales: Sales
    grids: dict[str, Grid]
    folds: Ints


def prepare(options: CompareOptions) -> PlannedComparison:
    given = options.grid or {}
    if isinstance(given, str):
        given = read_toml(Path(given).expanduser())
    elif not isinstance(given, Mapping):
        raise InputError("The grid must be a TOML file, or a dict with a dict for each model.")
    grids = choose_grids(options.model, given)
    sales = read_sales(options.source, ReadOptions.of(options))
    properties = properties_of(sales)
    folds = draw_folds(properties, sales.price)
    check_features(sales, properties)
    return PlannedComparison(sales, grids, folds)


def dry_run(options: CompareOptions) -> Row:
    """How the file reads and what would be fitted."""
    plan = prepare(options)
    n_test = int((plan.folds == HELD_OUT).sum())
    return {
        "dataset": dataset_summary(plan.sales),
        "n_train": len(plan.sales) - n_test,
        "n_test": n_test,
        "n_folds": N_FOLDS,
        "grids": plan.grids,
        "n_candidates": len(candidates_of(plan.grids)),
    }


def compare(options: CompareOptions, ledger: LedgerFile) -> Row:
    """The comparison's summary. One that the ledger already holds is not made again."""
    if options.report:
        check_writable(ledger, Path(options.report), REPORT, options)
    summary = _compare(options, ledger)
    if options.report:
        write_comparison(ledger, summary["comparison_id"], Path(options.report))
    words = phrases.comparison
    return summary | {"conclusion": [words.ruling(summary), *words.all_remarks(summary)]}


def _compare(options: CompareOptions, ledger: LedgerFile) -> Row:
    known = ledger.already_recorded("comparison")
    plan = prepare(options)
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
        comparison_id = writer.ids_by_fingerprint("comparison").get(fingerprint)
        if is_new := comparison_id is None:
            comparison_id = writer.next_id("stored_comparisons", "comparison_id")
            dataset_id, placed = dataset.place(writer)
            placed += stamp(parts, comparison_id=comparison_id, dataset_id=dataset_id)
            writer.append("comparison", placed)
        summary = comparison_summary(writer, comparison_id)
    return {**summary, "dataset": dataset_summary(plan.sales), "is_new": is_new}


def _record(plan: PlannedComparison) -> Row:
    settings = {"grids": plan.grids, "n_folds": N_FOLDS, "seed": SEED}
    if "ensemble" in plan.grids:
        settings["models_version"] = MODELS_VERSION
    return {
        "false_alarm_rate": FALSE_ALARM_RATE,
        "settings": canonical_json(settings),
        "environment": canonical_json(environment()),
    }
