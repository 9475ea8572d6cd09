"""`run`: read the sales, audit them, and record every row as one entry."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from avmledger.audit.claims import refuse_coarse_dates, refuse_score_as_fsd
from avmledger.audit.inputs import Properties
from avmledger.audit.leakage import find_giveaway
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.digest import json_digest
from avmledger.ledger.part import Part, Staging, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.writer import Writer
from avmledger.options.run import RunOptions
from avmledger.outputs import REPORT_OR_WORKBOOK
from avmledger.shell import quote
from avmledger.wording import listed
from avmledger.workflows.dataset_rows import DatasetRows, dataset_rows
from avmledger.workflows.output import check_writable
from avmledger.workflows.run.planning import PlannedRun, each_run, plan_runs
from avmledger.workflows.run.reading import read_audited
from avmledger.workflows.run.record import is_own_model, run_record
from avmledger.workflows.run.rows import run_rows
from avmledger.workflows.run.strata import check_names
from avmledger.workflows.run.summary import dry_run_summary, run_summaries
from avmledger.workflows.run.suppliers import naming, read_suppliers
from avmledger.workflows.workers import workers
lazy from avmledger.workflows.cascade.following import cascade_runs
lazy from avmledger.workflows.query.runs import write_report
lazy from avmledger.workflows.run.tuned import load_tuning


@dataclass(frozen=True)
class Recorded:
    run_id: int
    is_new: bool
    summary: Row  # Empty unless asked for.


def dry_run(options: RunOptions, ledger: LedgerFile) -> Row:
    """Everything that `run` does before it fits."""
    runs = each_run(options)
    sales = read_audited(options)
    return dry_run_summary(_plan(sales, options, runs, ledger))


def _plan(
    sales: Sales, options: RunOptions, runs: list[RunOptions], ledger: LedgerFile
) -> list[PlannedRun]:
    tuning = None
    if options.tuned is not None:
        with ledger.read() as reader:
            tuning, tuned = load_tuning(reader, options, sales)
        runs = each_run(tuned, tuning)
    runs = [replace(run, cascade=None) for run in runs]
    audits = plan_runs(sales, runs, tuning, read_suppliers(sales, options))
    check_names(options.own_strata, audits[0].strata)
    if not options.is_supplied:
        check_features(sales, audits[0].inputs.properties)
    for audit in audits:
        with naming(audit.options.name):
            _check_claims(audit)
    if options.cascade is not None:
        with ledger.read() as reader:
            audits += cascade_runs(reader, options, audits)
    return audits


def _check_claims(audit: PlannedRun) -> None:
    """Apart from the planning, so that a run that an earlier release let pass still replays."""
    if (claims := audit.claims) is None:
        return
    if claims.fsd is not None:
        refuse_score_as_fsd(claims.fsd, audit.options.fsd[0])
    valued_on, sold_on = claims.valued_on, audit.sales.sold_on
    must_be_blind = "timing" in audit.profile["binding"]
    if must_be_blind and not claims.has_days and valued_on is not None and sold_on is not None:
        refuse_coarse_dates(valued_on, sold_on, str(audit.options.valued_on))


def check_features(sales: Sales, properties: Properties) -> None:
    if not sales.features:
        raise InputError(
            "No column can serve as a feature: name some with --feature, "
            "or audit given figures with --valuation."
        )
    found = find_giveaway(properties, sales.price, allowed=sales.options.asked_for)
    if found is not None:
        names, explained = found
        raise InputError(
            f"{listed(repr(name) for name in names)} {'give' if names[1:] else 'gives'} the price "
            f"away, explaining {explained:.1%} of it: drop it with --ignore {quote(names[0])}, or "
            "name it with --include if it is known before the sale."
        )


def run(options: RunOptions, ledger: LedgerFile, summarise: bool = False) -> list[Recorded]:
    if not options.report:
        return _record(options, ledger, summarise)
    check_writable(ledger, Path(options.report), REPORT_OR_WORKBOOK, options)
    recorded = _record(options, ledger, summarise=False)
    run_ids = [each.run_id for each in recorded]

    def add_summaries(reader: Reader) -> None:
        summaries = run_summaries(reader, run_ids, has_findings=True)
        for each, summary in zip(recorded, summaries, strict=True):
            each.summary.update(summary)

    write_report(ledger, run_ids, Path(options.report), also=add_summaries if summarise else None)
    return recorded


def _record(options: RunOptions, ledger: LedgerFile, summarise: bool) -> list[Recorded]:
    known = ledger.already_recorded("run")
    with closing(Staging(ledger.path.parent)) as staging:
        dataset, staged, prints = _stage(options, ledger, staging, known)
        with ledger.write(create=True) as writer:
            known = writer.ids_by_fingerprint("run")
            new_ids = _append(writer, dataset, staged, known, prints)
            del dataset, staged  # The summaries can have their memory.
            staging.close()
            run_ids = [(known | new_ids)[fingerprint] for fingerprint in dict.fromkeys(prints)]
            # Read while the rows are still in memory, which opening the file again would lose.
            summaries = run_summaries(writer, run_ids) if summarise else [{} for _ in run_ids]
            return [
                Recorded(run_id, run_id in new_ids.values(), summary)
                for run_id, summary in zip(run_ids, summaries, strict=True)
            ]


def _stage(
    options: RunOptions, ledger: LedgerFile, staging: Staging, known: dict[str, int]
) -> tuple[DatasetRows, dict[str, list[Part]], list[str]]:
    """The sales' rows, those of each run that is not `known`, and every run's fingerprint."""
    runs = each_run(options)
    sales = read_audited(options)
    with ThreadPoolExecutor(1) as other_core:
        hashing = other_core.submit(dataset_rows, sales)
        audits = _plan(sales, options, runs, ledger)
    dataset = hashing.result()
    records = [run_record(audit) for audit in audits]
    prints = [json_digest([dataset.fingerprint, record]) for record in records]
    todo = [i for i, fingerprint in enumerate(prints) if fingerprint not in known]
    staged: dict[str, list[Part]] = {}
    for i, parts in zip(todo, _audit([audits[i] for i in todo], ledger, staging), strict=True):
        if is_own_model(records[i]["model"]):
            # Its code can change while its name does not, so only equal rows make it a repeat.
            prints[i] = json_digest([prints[i], [part.digests() for part in parts]])
        row = Part.of_rows("stored_runs", [{**records[i], "fingerprint": prints[i]}])
        staged[prints[i]] = [row, *parts]
    return dataset, staged, prints


def _audit(audits: list[PlannedRun], ledger: LedgerFile, staging: Staging) -> list[list[Part]]:
    if not audits:
        return []
    total, done = sum(len(audit.splits) for audit in audits), 0

    def advance(n_splits: int) -> None:
        nonlocal done
        done += n_splits
        ledger.listener.progress("Auditing splits", done, total)

    advance(0)
    with workers(audits[0].options.jobs, audits[0].options.scheduler) as pool:
        return [run_rows(audit, pool, staging, advance) for audit in audits]


def _append(
    writer: Writer,
    dataset: DatasetRows,
    staged: dict[str, list[Part]],
    known: dict[str, int],
    asked: list[str],
) -> dict[str, int]:
    """Record the staged runs that the ledger still lacks, and return their new ids."""
    fresh = [fingerprint for fingerprint in staged if fingerprint not in known]
    new_ids = dict(zip(fresh, count(max(known.values(), default=0) + 1)))
    repeated = {known[fingerprint] for fingerprint in asked if fingerprint in known}
    if repeated and not new_ids:
        repeated -= set(writer.run_ids([]))
    # So that a gate or a sign-off that names no run cannot pass these by.
    parts = stamp([Part("stored_repeats").add({"run_id": sorted(repeated)})])
    if new_ids:
        dataset_id, placed = dataset.place(writer)
        for fingerprint, run_id in new_ids.items():
            placed += stamp(staged[fingerprint], run_id=run_id, dataset_id=dataset_id)
        writer.append("run", placed + parts)
    elif repeated:
        writer.append("repeat", parts)
    return new_ids
