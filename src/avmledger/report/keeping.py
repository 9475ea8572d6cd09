"""Working out, once and in bounded memory, the views that a report reads many times."""

from collections.abc import Sequence
from itertools import groupby

from avmledger.ledger.judgement import keep_findings
from avmledger.report.reported_run import ReportedRun
from avmledger.report.snapshot import Snapshot

_SALES_AT_A_TIME = 250_000


def keep_costly_views(
    snapshot: Snapshot, runs: Sequence[ReportedRun], n_in_full: int, n_summarised: int
) -> None:
    """Each view is kept after those that it reads."""
    run_ids = [run.run_id for run in runs]
    _keep_by_sale(snapshot, "judged_sales", runs)
    snapshot.keep_meanwhile("trimmed_sales", run_ids[:n_summarised])
    snapshot.keep_meanwhile("regime_summary", run_ids)
    _keep_by_sale(snapshot, "sale_results", runs)
    snapshot.keep("coverage_tests", run_ids)
    keep_findings(snapshot, run_ids)
    # The findings take both cores. These can wait, and fill one while the page is being made.
    if not runs[n_in_full:]:
        snapshot.keep_meanwhile("ratio_summary", run_ids)
        if any(run.is_supplied and run.found(topic="ratio", is_binding=True) for run in runs):
            snapshot.keep_meanwhile("equalization", run_ids)
    if ranged := [run for run in runs[:n_in_full] if not run.is_valuation_alone]:
        snapshot.keep_meanwhile("split_bands", [run.run_id for run in ranged])
    snapshot.keep("group_verdicts", run_ids[:n_summarised])
    if any(run.has_joined_groups for run in runs[:n_summarised]):
        snapshot.keep("fair_lending", run_ids)
    spans = [span for run in ranged for span in _level_spans(run)]
    snapshot.keep_slices("coverage_by_level", "split_no", spans)


def _keep_by_sale(snapshot: Snapshot, view: str, runs: Sequence[ReportedRun]) -> None:
    """Such a view holds every split's figures for a sale until it has seen them all."""
    sizes = {run.run_id: run["dataset"]["n_sales"] for run in runs}
    if max(sizes.values()) <= _SALES_AT_A_TIME:
        snapshot.keep(view, list(sizes))
        return
    slices = [
        (run_id, first, first + _SALES_AT_A_TIME - 1)
        for run_id, n_sales in sizes.items()
        for first in range(1, n_sales + 1, _SALES_AT_A_TIME)
    ]
    snapshot.keep_slices(view, "sale_no", slices)


def _level_spans(run: ReportedRun) -> list[tuple[int, int, int]]:
    """Asked for a list of splits, DuckDB would sort the scores of all of them."""
    by_regime = groupby(run.level_splits, lambda split: split["regime"])
    numbers = [[split["split_no"] for split in splits] for _, splits in by_regime]
    return [(run.run_id, own[0], own[-1]) for own in numbers]
