"""Intervals that were issued for use, and the sales that settled them."""

from functools import partial

from avmledger.report import columns as c
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.charts import coverage
from avmledger.report.formats import capital, count
from avmledger.wording import counted, listed, percent

_MOST_MONTHS = 36
_MOST_ALARMS = 15


def live_section(audit: Audited) -> Section:
    intro = (
        "A test on past sales can be flattered by a model that has seen the prices. An interval "
        "that was sealed in the ledger before its sale cannot."
    )
    makers = (_issued, _by_month, _alarms, _outcomes) if audit.has_issued else ()
    return Section("Intervals in use", [make(audit) for make in makers], [intro])


def _issued(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select count(*) as n_issued, count(outside_training) as n_unusual,
            count(*) filter (where isinf(upper_bound)) as n_unbounded,
            count(covered) as n_settled, count(*) filter (where sealed_before_sale) as n_sealed
        from valuations
        where run_id = {audit.run_id}
    """)
    [row] = query.rows
    sentence = f"Of {counted(row['n_issued'], 'interval')} issued, none is settled by a sale yet."
    if row["n_settled"]:
        sentence = (
            f"Sales have settled {row['n_settled']:,} of {counted(row['n_issued'], 'interval')} "
            f"issued. The ledger sealed {row['n_sealed']:,} of those before the day of sale."
        )
    if row["n_sealed"] < row["n_settled"]:
        sentence += " The rest are not shown to be blind."
    columns = [
        Column("Issued", "n_issued", count),
        Column("Unlike any training sale", "n_unusual", count),
        Column("Unbounded", "n_unbounded", count),
        Column("Settled", "n_settled", count),
        Column("Sealed before the sale", "n_sealed", count),
    ]
    return Figure("Issued and settled", sentence, query, columns)


def _by_month(audit: Audited) -> Figure | None:
    query = audit.ask(f"""
        select strftime(month, '%Y-%m') as label, n_sales, coverage, n_above, n_below,
            count(*) over () as n_in_all
        from live_coverage
        where run_id = {audit.run_id} and subgroup_no = 0 and month is not null
        order by month desc
        limit {_MOST_MONTHS}
    """)
    if not query.rows:
        return None
    latest = query.rows[0]
    return Figure(
        "Coverage by month of sale",
        f"In the latest month, {latest['label']}, {percent(latest['coverage'])} of "
        f"{counted(latest['n_sales'], 'sale')} were covered, against {audit.promise} promised.",
        query,
        [
            Column("Sold in", "label", style="word"),
            c.SALES,
            c.COVERED,
            Column("Sold above", "n_above", count),
            Column("Sold below", "n_below", count),
        ],
        partial(coverage.by_month, query.rows[::-1], audit.level),
        [("series0", "a month"), ("dashed", f"the {audit.promise} promised")],
        ["Unbounded intervals are left out. A low month may be chance: the alarm is the test."],
        is_folded=len(query.rows) > 12,
    )


def _alarms(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select kind, dimension, subgroup, calibration_no, is_current, n_sales, coverage, alarm_on,
            count(alarm_on) filter (where is_current) over () as n_standing,
            count(*) over () as n_in_all
        from alarms
        where run_id = {audit.run_id} and (subgroup_no = 0 or alarm_on is not null)
        order by calibration_no desc, subgroup_no <> 0, alarm_on, subgroup_no
        limit {_MOST_ALARMS}
    """)
    standing = [row for row in query.rows if row["is_current"] and row["alarm_on"]]
    sentence = "No alarm stands. With few settled sales, that says little."
    if standing:
        first = min(standing, key=lambda row: row["alarm_on"])
        sentence = (
            f"Alarms that stand: {first['n_standing']:,}. One sounded on {first['alarm_on']}, for "
            f"{c.GROUP.cell(first)}."
        )
    calibration = Column(
        "Calibration",
        "calibration_no is_current",
        lambda number, is_current: f"{number} ({'current' if is_current else 'replaced'})",
        "word",
    )
    return Figure(
        "Alarms",
        sentence,
        query,
        [c.GROUP, calibration, c.SALES, c.COVERED, Column("Sounded on", "alarm_on", style="word")],
        notes=[
            "The alarm is a sequential test on the misses, in order of sale, so it can be looked "
            "at often. It stands until `avmledger value --recalibrate`. A group is listed only if "
            "its alarm has sounded."
        ],
    )


def _outcomes(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select outcome, count(*) as n_sales, count(corrects) as n_corrected
        from settlements
        where run_id = {audit.run_id} and is_current
        group by outcome
        order by outcome <> 'scored', outcome
    """)
    unscored = [
        f"{r['n_sales']:,} ({r['outcome']})" for r in query.rows if r["outcome"] != "scored"
    ]
    return Figure(
        "Recorded sales",
        f"Counted, but not scored: {listed(unscored)}." if unscored else "Every sale was scored.",
        query,
        [
            Column("Outcome", "outcome", capital, "text"),
            c.SALES,
            Column("With a corrected price", "n_corrected", count),
        ],
    )
