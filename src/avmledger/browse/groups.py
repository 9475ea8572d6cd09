"""A run's groups, and one group with its findings, its sales and its misses."""

from dataclasses import dataclass

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from avmledger.browse.site import ROWS_ON_A_PAGE, Paging, number, render, site
from avmledger.errors import InputError
from avmledger.ledger.judgement import Judgement, judge, keep_findings
from avmledger.ledger.overview import run_overview
from avmledger.ledger.queries import query_text
from avmledger.ledger.reader import Row, first
from avmledger.report.reported_run import ReportedRun
from avmledger.report.snapshot import Snapshot

_CHOICES = ("all", "missed", "far", "unvalued")


@dataclass(frozen=True)
class _Verdicts:
    run: Judgement
    groups: dict[int, Row]
    groupings: list[Row]


def groups_page(run_id: int) -> str:
    verdicts = site().remembered(_verdicts, run_id)
    groups, groupings = list(verdicts.groups.values()), verdicts.groupings
    with site().ledger.read() as reader:
        run = run_overview(reader, run_id)
    # A grouping goes by the number of any of its groups.
    wanted = verdicts.groups.get(number("by") or 0)
    grouping = first([row for row in groupings if not wanted or _key(row) == _key(wanted)])
    groups = [row for row in groups if grouping and _key(row) == _key(grouping)]
    # Failures first, from the worst.
    groups.sort(key=lambda row: (row["worst_no"] is None, row["worst_no"]))
    shown = {"groupings": groupings, "grouping": grouping, "groups": groups}
    return render("groups", run_id, run=run, paging=Paging.asked(), **shown)


def named_group(run_id: int) -> ResponseReturnValue:
    """For the report's rows that name a group, and do not number it."""
    named = {name: request.args.get(name) for name in ("dimension", "subgroup", "regime")}
    with site().ledger.read() as reader:
        found = reader.fetch(Row, "browse/named_group", run_id=run_id, **named)
    if not found:
        raise InputError(f"Run {run_id} has no group '{named['subgroup']}'.")
    if found[1:]:
        return redirect(url_for("find_page", q=named["subgroup"], run_id=run_id))
    return redirect(url_for("group_page", run_id=run_id, **found[0], regime=named["regime"]))


def group_page(run_id: int, subgroup_no: int) -> str:
    verdicts, paging = site().remembered(_verdicts, run_id), Paging.asked()
    findings = [row for row in verdicts.run["findings"] if row["subgroup_no"] == subgroup_no]
    verdict = verdicts.groups.get(subgroup_no, {})
    choice, split_no = request.args.get("show", "all"), number("split")
    if choice not in _CHOICES:
        raise InputError(f"There is no list of sales called '{choice}'.")
    with site().ledger.read() as reader:
        snapshot = Snapshot(reader, reader.checkpoint)
        run = ReportedRun(snapshot, run_id)
        group = first(snapshot.select(Row, "subgroups", run_id=run_id, subgroup_no=subgroup_no))
        if group is None:
            raise InputError(f"Run {run_id} has no group {subgroup_no}.")
        regimes = _regimes(snapshot, run, group)
        regime = _listed_regime(snapshot, run_id, regimes, split_no, verdict)
        key = {"run_id": run_id, "subgroup_no": subgroup_no, "regime": regime, "split_no": split_no}
        source = "issued" if regime == "live" else "sales"
        listing = query_text(f"browse/group_{source}", **key, choice="all")
        snapshot.execute(f"create view listing as {listing}")
        [counts] = snapshot.fetch(Row, "browse/counts")
        sql = query_text(f"browse/group_{source}", **key, choice=choice)
        rows = snapshot.rows(f"{sql} limit {ROWS_ON_A_PAGE} offset {paging.start}")
    return render(
        "group",
        run_id,
        run=run,
        group=group,
        verdict=verdict if subgroup_no else verdicts.run,
        run_verdict=verdicts.run["verdict"],
        findings=findings,
        regimes=regimes,
        regime=regime,
        split_no=split_no,
        choice=choice,
        counts=counts,
        sales={"sql": sql, "rows": rows},
        paging=paging,
    )


def _key(row: Row) -> tuple[object, ...]:
    return row["kind"], row["dimension"], row["only_regime"]


def _regimes(snapshot: Snapshot, run: ReportedRun, group: Row) -> list[str]:
    """Those in which the group can have sales."""
    key = {"run_id": run.run_id, "subgroup_no": group["subgroup_no"]}
    has_issued = snapshot.last("stored_valuation_members", "valuation_no", **key) is not None
    tested = [name for name in run.regimes if group["only_regime"] in (None, name)]
    return tested + ["live"] * has_issued


def _listed_regime(
    snapshot: Snapshot, run_id: int, regimes: list[str], split_no: int | None, verdict: Row
) -> str:
    """The one asked for, or else that of the check that decides the group's verdict."""
    wanted = request.args.get("regime")
    if split_no is not None:
        split = first(snapshot.select(Row, "splits", run_id=run_id, split_no=split_no))
        if split is None:
            raise InputError(f"Run {run_id} has no split {split_no}.")
        wanted = split["regime"]
    if wanted is None:
        return verdict["regime"] if verdict.get("regime") in regimes else regimes[0]
    if wanted not in regimes:
        raise InputError(f"This group has no sales in the regime '{wanted}'.")
    return wanted


def _verdicts(run_id: int) -> _Verdicts:
    with site().ledger.read() as reader:
        keep_findings(reader, [reader.run_id(run_id)])
        reader.keep("group_verdicts", [run_id])
        groups = reader.select(Row, "group_verdicts", "subgroup_no", run_id=run_id)
        groupings = reader.fetch(Row, "report/groups/groupings", run_id=run_id)
        by_number = {row["subgroup_no"]: row for row in groups}
        return _Verdicts(judge(reader, run_id), by_number, groupings)
