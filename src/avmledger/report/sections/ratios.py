"""The ratio study."""

from functools import partial

from avmledger.ledger.reader import Row
from avmledger.report import columns as c
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.charts import sales
from avmledger.report.formats import between, capital
from avmledger.report.sentences import STATISTIC_NAMES, assessment_hint, ratio_figure
from avmledger.wording import amount, counted, listed, percent, promised

_MEANINGS = {
    "median_ratio": "level",
    "cod": "uniformity",
    "prd": "equity",
    "prb": "equity",
    "mki": "equity",
    "vei": "equity",
}
_MOST_BINS = 20
_SALES_IN_A_BIN = 15
_MOST_GROUPS = 15
_FEWEST_SCREENED = 30
_RATIO = partial(ratio_figure, "median_ratio")


def ratio_section(audit: Audited) -> Section:
    profile = audit.ratio_profile
    whole = _whole(audit)
    by_name = {row["statistic"]: row for row in whole.query.rows}
    median = by_name.get("median_ratio", {}).get("value")
    intro = (
        "A ratio is a valuation divided by its sale price: 1 is exact, and under 1 is too low. "
        f"The study uses split {profile['split_no']} ({audit.regime_name(profile['regime'])}) and "
        f"the ranges of the profile '{profile['profile']}'. It follows published descriptions of "
        "the IAAO's statistics, as evidence: it certifies compliance with no standard."
    )
    if share := audit.settings["assessment_level"]:
        intro += f" Valuations are first divided by the assessment level, {share}."
    figures = [whole, *([_by_value(audit, median), _groups(audit)] if median else [])]
    return Section("Ratio study", figures, [intro])


def _whole(audit: Audited) -> Figure:
    profile = audit.ratio_profile
    query = audit.ask(f"""
        select statistic, verdict, n_sales, value, ci_low, ci_high, trimmed_value, n_outliers,
            unadjusted_value, range_low, range_high, note
        from ratio_summary
        where run_id = {audit.run_id}
        order by list_position(
            {list(STATISTIC_NAMES)},
            statistic
        )
    """)
    unadjusted = [Column("Before time adjustment", "statistic unadjusted_value", ratio_figure)]
    interval = f"{promised(profile['confidence'])} interval"
    return Figure(
        "Level, uniformity and equity",
        _outcome(query.rows),
        query,
        [
            Column("Statistic", "statistic", _statistic_name, "text"),
            c.VERDICT,
            Column("Value", "statistic value", ratio_figure),
            Column(interval, "statistic ci_low ci_high", _ratio_range),
            Column("Trimmed", "statistic trimmed_value", ratio_figure),
            *(unadjusted if "unadjusted" in audit.splits else []),
            Column("Accepted", "range_low range_high", between("{:g}".format)),
        ],
        notes=_notes(audit, query.rows) if query.rows else [],
    )


def _outcome(rows: list[Row]) -> str:
    told = []
    for verdict, words in (("fails", "Failing"), ("unclear", "Unclear"), ("holds", "Holding")):
        if names := [STATISTIC_NAMES[r["statistic"]] for r in rows if r["verdict"] == verdict]:
            told.append(f"{words}: {listed(names)}.")
    n_sales = rows[0]["n_sales"] if rows else 0
    return " ".join([f"From {counted(n_sales, 'sale')}.", *told])


def _notes(audit: Audited, rows: list[Row]) -> list[str]:
    by_name = {row["statistic"]: row for row in rows}
    near = by_name["near_median"]
    n_omitted = audit.ratio_profile["n_not_positive"]
    notes = [
        "The COD is the mean scatter of ratios around their median, in percent. PRD, PRB, MKI and "
        f"VEI compare cheap {audit.homes} with expensive ones: a PRD over 1, a PRB or VEI under 0 "
        "and an MKI under 1 mean that the cheap ones are valued higher for their price. The "
        "MKI has no interval, so outside its range it is unclear and never fails.",
        "Verdicts use all ratios. The trimmed figures leave out "
        f"{counted(near['n_outliers'], 'sale')} over 3 interquartile ranges beyond the quartiles."
        + (
            f" Left out of both, as not positive: {counted(n_omitted, 'valuation')}."
            * bool(n_omitted)
        ),
        _sales_chasing(near),
        *(
            f"{capital(STATISTIC_NAMES[name])}: {by_name[name]['note']}."
            for name in ("median_ratio", "cod")
            if by_name[name]["note"]
        ),
    ]
    hint = audit.is_supplied and assessment_hint(by_name["median_ratio"]["value"], audit.run)
    return [hint, *notes] if hint else notes


def _sales_chasing(near: Row) -> str:
    outcome = "The screen gives no warning."
    if near["note"]:
        outcome = "That trips the screen. So would a very accurate model: it is not a failure."
    elif near["n_sales"] < _FEWEST_SCREENED:
        outcome = f"The screen needs {_FEWEST_SCREENED} sales."
    return (
        f"Sales chasing is setting values to match known prices. Here {percent(near['value'])} of "
        f"ratios lie within 2% of the median. {outcome}"
    )


def _statistic_name(statistic: str) -> str:
    meaning = f" ({_MEANINGS[statistic]})" if statistic in _MEANINGS else ""
    return capital(STATISTIC_NAMES[statistic]) + meaning


def _ratio_range(statistic: str, low: float | None, high: float | None) -> str:
    return between(partial(ratio_figure, statistic))(low, high)


def _by_value(audit: Audited, median: float) -> Figure | None:
    profile = audit.ratio_profile
    n_sales = audit.found(statistic="median_ratio", kind="all")[0]["n_sales"]
    n_bins = min(_MOST_BINS, n_sales // _SALES_IN_A_BIN)
    if n_bins < 2:
        return None
    query = audit.ask(f"""
        with ratios as (
            select sale_no, valuation / price as ratio,
                (price + valuation / median(valuation / price) over ()) / 2 as value
            from tested_sales
            where run_id = {audit.run_id} and split_no = {profile["split_no"]} and valuation > 0
        )
        select count(*) as n_sales, median(value) as value, median(ratio) as median_ratio,
            quantile_cont(ratio, 0.25) as lower_quartile,
            quantile_cont(ratio, 0.75) as upper_quartile
        from (select *, ntile({n_bins}) over (order by value, sale_no) as bin from ratios)
        group by bin
        order by bin
    """)
    first, last = query.rows[0], query.rows[-1]
    return Figure(
        "Ratio against value",
        f"Even-handed valuations give a flat line. The median ratio is "
        f"{_RATIO(first['median_ratio'])} for the cheapest of {n_bins} equal groups, and "
        f"{_RATIO(last['median_ratio'])} for the most expensive.",
        query,
        [
            Column("Median value", "value", amount),
            c.SALES,
            Column("Median ratio", "median_ratio", _RATIO),
            Column("Middle half", "lower_quartile upper_quartile", between(_RATIO)),
        ],
        partial(sales.ratio_by_value, query.rows, median),
        [("holds", "median"), ("band", "middle half of ratios"), ("dashed", "median of all")],
        ["Value is midway between price and rescaled valuation: either alone would tilt the line."],
        is_folded=True,
    )


def _groups(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select kind, dimension, subgroup, max(n_sales) as n_sales,
            max(estimate) filter (where statistic = 'median_ratio') as median_ratio,
            max(verdict) filter (where statistic = 'median_ratio') as level_verdict,
            max(estimate) filter (where statistic = 'cod') as cod,
            max(verdict) filter (where statistic = 'cod') as cod_verdict,
            count(*) filter (where verdict = 'fails') as n_fails,
            count(*) filter (where n_fails > 0) over () as n_failing,
            count(*) over () as n_in_all
        from findings
        where run_id = {audit.run_id} and topic = 'ratio' and kind <> 'all'
        group by kind, dimension, subgroup, subgroup_no
        order by n_fails desc, max(n_sales) desc, subgroup_no
        limit {_MOST_GROUPS}
    """)
    profile = audit.ratio_profile
    n_failing = query.rows[0]["n_failing"] if query.rows else 0
    return Figure(
        "Ratios by group",
        f"The level or the uniformity fails in {n_failing:,} of "
        f"{counted(query.n_in_all, 'group')}. Failures come first, then the largest groups.",
        query,
        [
            c.GROUP,
            c.SALES,
            Column("Median ratio", "median_ratio", _RATIO),
            Column("Level", "level_verdict", style="verdict"),
            Column("COD", "cod", partial(ratio_figure, "cod")),
            Column("Uniformity", "cod_verdict", style="verdict"),
        ],
        notes=[
            f"A group's median should lie within {promised(profile['group_tolerance'])} of the "
            f"whole's. Verdicts allow for the number of groups, and need {profile['min_sales']} "
            "sales. Equity is judged only for the whole."
        ],
    )
