"""For whom the intervals keep their promise."""

from collections.abc import Sequence
from functools import partial

from avmledger.ledger.reader import Row
from avmledger.report import columns as c
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Query, Section
from avmledger.report.charts import coverage as charts
from avmledger.report.formats import capital, p_value
from avmledger.report.sections.places import miss_map
from avmledger.report.sentences import subgroup_name
from avmledger.report.summary.coverage import direction
from avmledger.wording import counted, listed, percent

MOST_WORST = 12
_MOST_IN_ORDER = 60
_TEST_FIELDS = "n_sales, coverage, ci_low, ci_high, above_rate, below_rate, verdict"
# The verdict comes first, to be in view on a phone.
_TEST_COLUMNS = (c.VERDICT, c.COVERED, c.LIKELY_RANGE, c.SALES, c.SOLD_ABOVE, c.SOLD_BELOW)


def groups_section(audit: Audited, most_listed: int) -> Section:
    title, intro = "Where the intervals hold, and where they fail", ""
    if audit.is_valuation_alone:
        title = "Intervals around these valuations"
        intro = "No ranges were supplied, so the audit calibrated its own on half of the sales. "
    intro += (
        "A sale is covered when its price lies inside its interval. Each sale counts once. "
        "Unclear means that the sales neither show a shortfall nor rule one out."
    )
    if not audit.is_supplied:
        intro += " No sale was used to make the interval that it tests."
    figures = [
        _overall(audit) if audit.has_ranges else None,
        _by_value(audit),
        _worst(audit),
        _by_period(audit),
        miss_map(audit),
        None if audit.has_ranges else _overall(audit),
        _every_test(audit, most_listed),
    ]
    return Section(title, figures, [intro])


def verdict_key(audit: Audited) -> list[tuple[str, str]]:
    verdicts = [(verdict, verdict) for verdict in ("fails", "unclear", "holds")]
    return [*verdicts, ("bar", "likely range"), ("dashed", f"the {audit.promise} promised")]


def _overall(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select regime, {_TEST_FIELDS}, mean_width
        from coverage_tests
        where run_id = {audit.run_id} and kind = 'all'
        order by regime <> 'supplied', regime <> 'random', regime
    """)
    told = [
        f"{capital(audit.regime_name(row['regime']))}: {percent(row['coverage'])} covered."
        for row in query.rows
        if row["regime"] != "random"
    ]
    notes = []
    if "random" in audit.splits:
        told.append(
            f"On random splits the method {audit.guarantees} the overall figure, so that row is no "
            "evidence that the valuations are good."
        )
    if audit.settings["ties_at_cuts"]:
        notes.append(
            "Sales of one date straddle a cut in the split by date, so the test on the latest "
            "sales is a stress check, not a forecast."
        )
    width = [c.MEAN_WIDTH] if audit.has_ranges else []
    columns = [c.tested_on(audit), *_TEST_COLUMNS, *width]
    sentence = " ".join([f"The promise is {audit.promise}.", *told])
    return Figure("All sales together", sentence, query, columns, notes=notes)


def _by_value(audit: Audited) -> Figure | None:
    query = _in_order(audit, "value_band")
    if not query.rows:
        return None
    rows = [{**row, "label": str(int(row["subgroup"].split()[0]))} for row in query.rows]
    worst = min(rows, key=lambda row: row["coverage"])
    sentence = _spread(rows, "band")
    if worst["verdict"] == "fails":
        sentence += f" The worst is band {worst['label']}. {direction(worst, audit.homes)}"
    return Figure(
        "Coverage by value",
        sentence,
        query,
        _columns_in_order(audit, "Valuation band"),
        partial(charts.along, rows, audit.level, "Value band, from the lowest valuations"),
        verdict_key(audit),
        [
            f"Tested on: {audit.regime_name(audit.lead_regime)}. Bands go by valuation, never by "
            "sale price, which would make even a perfect model look bad at both ends."
        ],
    )


def _by_period(audit: Audited) -> Figure | None:
    query = _in_order(audit, "period")
    if len(query.rows) < 2:
        return None
    rows = [{**row, "label": row["subgroup"]} for row in query.rows]
    note = f"Tested on: {audit.regime_name(audit.lead_regime)}."
    if audit.lead_regime == "random":
        note += " These mix all periods, so they show uneven times, not how intervals age."
    return Figure(
        "Coverage through time",
        _spread(rows, "period"),
        query,
        _columns_in_order(audit, "Sold in"),
        partial(charts.along, rows, audit.level, "Period of sale"),
        verdict_key(audit),
        [note],
        is_folded=len(rows) > MOST_WORST,
    )


def _in_order(audit: Audited, kind: str) -> Query:
    return audit.ask(f"""
        select subgroup, {_TEST_FIELDS},{_recalibrated_field(audit)}
            count(*) over () as n_in_all
        from coverage_tests as test
        where {audit.in_lead_regime} and kind = '{kind}'
        order by subgroup_no
        limit {_MOST_IN_ORDER}
    """)


def _columns_in_order(audit: Audited, heading: str) -> list[Column]:
    first = Column(heading, "subgroup", style="word")
    return [first, *_TEST_COLUMNS, *_recalibrated_column(audit)]


def _shows_recalibrated(audit: Audited) -> bool:
    return audit.has_ranges and "random" in audit.splits


def _recalibrated_field(audit: Audited) -> str:
    return """
            (
                select max(ours.coverage) from coverage_tests as ours
                where ours.run_id = test.run_id and ours.regime = 'random'
                    and ours.dimension = test.dimension and (
                        ours.subgroup = test.subgroup
                        or ours.kind = 'value_band' and ours.subgroup[:2] = test.subgroup[:2]
                    )
            ) as recalibrated,""" * _shows_recalibrated(audit)


def _recalibrated_column(audit: Audited) -> list[Column]:
    return [Column("If recalibrated", "recalibrated", percent)] * _shows_recalibrated(audit)


def _spread(rows: Sequence[Row], noun: str) -> str:
    low, *_, high = sorted([row["coverage"] for row in rows] * 2)
    n_failing = sum(row["verdict"] == "fails" for row in rows)
    span = percent(low) if low == high else f"between {percent(low)} and {percent(high)}"
    outcome = f"{n_failing or 'none'} of {counted(len(rows), noun)} fail{'s' * (n_failing < 2)}"
    return f"Coverage is {span}, and {outcome}."


def _worst(audit: Audited) -> Figure:
    """A supplier's ranges are not mixed with the audit's own."""
    where = audit.in_lead_regime if audit.has_ranges else f"run_id = {audit.run_id}"
    query = audit.ask(f"""
        select kind, dimension, subgroup, regime,
            {_TEST_FIELDS},{_recalibrated_field(audit)}
            count(*) filter (where verdict = 'fails') over () as n_failing,
            count(*) over () as n_in_all
        from coverage_tests as test
        where {where} and kind <> 'all'
        order by verdict <> 'fails', round(coverage, 9) >= {audit.level}, round(ci_high, 9),
            subgroup_no, regime
        limit {MOST_WORST}
    """)
    rows = [{**row, "label": _label(audit, row)} for row in query.rows]
    n_failing = rows[0]["n_failing"] if rows else 0
    notes = ["Failures come first, then other groups under the promise, by the top of their range."]
    if any(row["kind"] == "segment" for row in rows):
        notes.append(
            "A group described by conditions was found by a search on half of the properties. "
            "Its figures come from the other half alone."
        )
    dimensions = dict.fromkeys(
        subgroup_name({**finding, "subgroup": ""}).strip()
        for finding in audit.found(topic="coverage")
        if finding["kind"] not in ("all", "segment")
    )
    regime = [] if audit.has_ranges else [c.tested_on(audit)]
    return Figure(
        "The weakest groups",
        f"Of {counted(query.n_in_all, 'test')} on groups of sales, "
        f"{f'{n_failing:,}' if n_failing else 'none'} fail{'s' * (n_failing < 2)}. Sales were "
        f"grouped by {listed(dimensions)}, and searched for weak spots that nobody named.",
        query,
        [c.GROUP, *_TEST_COLUMNS, *_recalibrated_column(audit), *regime],
        partial(charts.by_group, rows, audit.level),
        verdict_key(audit),
        notes,
    )


def _label(audit: Audited, row: Row) -> str:
    regime = "" if row["regime"] == audit.lead_regime else f", {audit.regime_name(row['regime'])}"
    return subgroup_name(row) + regime


def _every_test(audit: Audited, most_listed: int) -> Figure:
    query = audit.ask(f"""
        select kind, dimension, subgroup, regime, n_sales, coverage, ci_low, ci_high,
            holm_p_value, verdict, count(*) over () as n_in_all
        from coverage_tests
        where run_id = {audit.run_id}
        order by verdict <> 'fails', regime <> '{audit.lead_regime}', regime, subgroup_no
        limit {most_listed}
    """)
    corrected = Column("Corrected p", "holm_p_value", p_value)
    return Figure(
        "Every test of coverage",
        "Failures come first. Each p-value is corrected for the number of tests, by Holm's method.",
        query,
        [c.GROUP, c.VERDICT, c.COVERED, c.LIKELY_RANGE, c.SALES, corrected, c.tested_on(audit)],
        is_folded=True,
    )
