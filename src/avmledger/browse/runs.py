"""The list of runs, and the reports. Serving one records nothing."""

from flask import request

from avmledger.browse.site import linking, render, site
from avmledger.errors import InputError
from avmledger.ledger.overview import run_overview
from avmledger.ledger.reader import Row
from avmledger.report.comparison import draft_comparison
from avmledger.report.snapshot import sealed_snapshot
from avmledger.report.write import draft_report
from avmledger.workflows.query.runs import list_runs


def runs_page() -> str:
    return site().remembered(_runs)


def report_page(run_id: int) -> str:
    return site().remembered(_report, run_id)


def side_by_side_page() -> str:
    run_ids = request.args.getlist("run", int)
    if not run_ids:
        raise InputError("Tick the runs to set side by side.")
    return site().remembered(_report, *run_ids)


def comparison_page(comparison_id: int) -> str:
    return site().remembered(_comparison, comparison_id)


def _runs() -> str:
    listed = list_runs(site().ledger)
    with site().ledger.read() as reader:
        runs = [{**run_overview(reader, run["run_id"]), "listed": run} for run in listed]
        comparisons = reader.fetch(Row, "browse/comparisons")
        signoffs = reader.select(Row, "signoffs", "entry_no")
        checkpoint = reader.checkpoint
    latest = {row["run_id"]: row for row in signoffs}
    return render(
        "runs", runs=runs, comparisons=comparisons, signoffs=latest, checkpoint=checkpoint
    )


def _report(*run_ids: int) -> str:
    with linking(None if run_ids[1:] else run_ids[0]), sealed_snapshot(site().ledger) as snapshot:
        page = draft_report(snapshot, snapshot.run_ids(run_ids))
    return page.finished()


def _comparison(comparison_id: int) -> str:
    with linking(None), sealed_snapshot(site().ledger) as snapshot:
        page = draft_comparison(snapshot, comparison_id)
    return page.finished()
