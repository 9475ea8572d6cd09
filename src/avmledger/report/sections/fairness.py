"""Gaps between groups of joined area attributes."""

from functools import partial

from avmledger.ledger.reader import Row
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.charts import sales
from avmledger.report.columns import SALES
from avmledger.report.formats import between, count, signed_percent
from avmledger.wording import counted, listed, percent

_MOST_GROUPS = 20
_MEASURES = {
    "coverage": ("Gaps in coverage", "Covered"),
    "undervalued": ("Gaps in undervaluation", "Valued over 10% too low"),
    "mean_error": ("Gaps in mean error", "Mean error"),
}


def has_joined_groups(audit: Audited) -> bool:
    return bool(audit.found(kind="joined"))


def n_groups_with_gaps(audit: Audited) -> int:
    """The groups that are shown to fare worse than their reference."""
    if not has_joined_groups(audit):
        return 0
    n_groups: int = audit.reader.value(
        f"select count(distinct subgroup_no) from fair_lending where run_id = {audit.run_id} and ("
        "(measure = 'coverage' and regime = ? and ci_high < 0) "
        "or (measure = 'undervalued' and regime = ? and ci_low > 0))",
        [_regime(audit, "coverage"), _regime(audit, "undervalued")],
    )
    return n_groups


def _regime(audit: Audited, measure: str) -> str:
    return "supplied" if audit.is_supplied and measure != "coverage" else audit.lead_regime


def fairness_section(audit: Audited) -> Section:
    intro = (
        "Sales are grouped by attributes of their area, and each group is set against the "
        "attribute's largest. A gap is a reason to look closer, and does not show its cause. "
        "Finding no gap does not establish fairness."
    )
    measures = _MEASURES if has_joined_groups(audit) else ()
    return Section("Fair lending", [_gaps(audit, measure) for measure in measures], [intro])


def _gaps(audit: Audited, measure: str) -> Figure:
    title, heading = _MEASURES[measure]
    regime = _regime(audit, measure)
    query = audit.ask(f"""
        select dimension, subgroup, reference, n_sales, n_areas, estimate, gap, ci_low, ci_high,
            coalesce(ci_low > 0 or ci_high < 0, false) as is_clear,
            count(*) filter (where is_clear) over () as n_clear,
            count(*) over () as n_in_all
        from fair_lending
        where run_id = {audit.run_id} and regime = '{regime}' and measure = '{measure}'
        order by subgroup_no
        limit {_MOST_GROUPS}
    """)
    drawn = [
        {
            **row,
            "label": _name(row["dimension"], row["subgroup"], row["reference"]),
            "estimate": row["gap"],
            "verdict": "fails" if row["is_clear"] else "holds",
        }
        for row in query.rows
    ]
    chart = partial(sales.gaps, drawn, "Gap from the reference group")
    return Figure(
        title,
        _told(query.rows),
        query,
        [
            Column("Group", "dimension subgroup reference", _name, "text"),
            SALES,
            Column("Areas", "n_areas", count),
            Column(heading, "estimate", signed_percent if measure == "mean_error" else percent),
            Column("Gap, in points", "gap", _points),
            Column("95% interval", "ci_low ci_high", between(_points)),
        ],
        chart,
        [("fails", "interval excludes zero"), ("holds", "other groups"), ("bar", "95% interval")],
        [
            f"Tested on: {audit.regime_name(regime)}. Sales in one area err together, so the "
            "intervals count areas. They are not corrected for the number of groups."
        ],
    )


def _told(rows: list[Row]) -> str:
    n_clear = rows[0]["n_clear"] if rows else 0
    if not n_clear:
        return "No group is shown to differ from its reference."
    named = [
        f"{row['dimension']} {row['subgroup']} ({_points(row['gap'])} points)"
        for row in rows
        if row["is_clear"]
    ]
    examples = f": {listed(named, 3)}" if len(named) == n_clear else ""
    return f"The gap is more than chance readily explains in {counted(n_clear, 'group')}{examples}."


def _name(dimension: str, subgroup: str, reference: str) -> str:
    return f"{dimension} {subgroup}" + " (reference)" * (subgroup == reference)


def _points(gap: float) -> str:
    return signed_percent(gap).removesuffix("%")
