"""Several runs in one table and one chart."""

from collections.abc import Sequence
from functools import partial

from avmledger.report import columns as c
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.charts import coverage
from avmledger.report.charts.marks import SERIES
from avmledger.report.formats import count
from avmledger.wording import percent


def side_by_side_section(audits: Sequence[Audited]) -> Section:
    return Section("The runs side by side", [_table(audits), _by_value(audits)])


def _in_lead_regimes(audits: Sequence[Audited]) -> str:
    by_regime: dict[str, list[str]] = {}
    for audit in audits:
        by_regime.setdefault(audit.lead_regime, []).append(str(audit.run_id))
    return " or ".join(
        f"(regime = '{regime}' and run_id in ({', '.join(run_ids)}))"
        for regime, run_ids in by_regime.items()
    )


def _table(audits: Sequence[Audited]) -> Figure:
    leading = _in_lead_regimes(audits)
    query = audits[0].ask(f"""
        with verdicts as (
            select run_id, count(*) filter (where verdict = 'fails') as n_fails,
                case when n_fails > 0 then 'fails' else max(verdict) end as verdict
            from findings where is_binding group by run_id
        ),
        tests as (
            select run_id, max(coverage) filter (where kind = 'all') as coverage,
                min(coverage) filter (where kind = 'value_band') as worst_band
            from coverage_tests where {leading} group by run_id
        ),
        errors as (
            select run_id, max(mean) filter (where metric = 'mean_width') as mean_width,
                max(mean) filter (where metric = 'mae') as mae,
                max(mean) filter (where metric = 'interval_score') as interval_score
            from regime_summary where {leading} group by run_id
        )
        select run_id, coverage, worst_band, mean_width, mae, interval_score, n_fails, verdict
        from errors inner join verdicts using (run_id) left join tests using (run_id)
        order by run_id
    """)
    by_id = {audit.run_id: audit for audit in audits}
    has_one_dataset = len({audit.dataset["dataset_id"] for audit in audits}) == 1
    is_like_for_like = has_one_dataset and len({(a.level, a.lead_regime) for a in audits}) == 1

    def name(run_id: int) -> str:
        audit = by_id[run_id]
        data = "" if has_one_dataset else f", on {audit.dataset['name']}"
        regime = "" if is_like_for_like else f" ({audit.regime_name(audit.lead_regime)})"
        return f"{run_id}: {audit.title}{data}{regime}"

    n_failing = sum(row["verdict"] == "fails" for row in query.rows)
    sentence = f"Runs that fail a check: {n_failing:,} of {len(audits):,}. "
    scored = [row for row in query.rows if (row["interval_score"] or float("inf")) < float("inf")]
    if not is_like_for_like:
        sentence += (
            "The runs differ in their sales, their promise or how they were tested, so their "
            "widths and scores are not like for like."
        )
    elif scored:
        best = min(scored, key=lambda row: row["interval_score"])
        sentence += (
            f"Run {best['run_id']} has the lowest interval score, which weighs width against "
            f"misses, and covers {percent(best['worst_band'])} of its worst value band."
        )
    return Figure(
        "Verdicts, coverage and width",
        sentence,
        query,
        [
            Column("Run", "run_id", name, "text"),
            c.VERDICT,
            Column("Checks failed", "n_fails", count),
            c.COVERED,
            Column("Worst value band", "worst_band", percent),
            c.MEAN_WIDTH,
            c.MAE,
            c.INTERVAL_SCORE,
        ],
        notes=[
            "On random splits the method guarantees overall coverage, so it cannot tell runs "
            "apart. A lower score is better, but a small difference may be chance. A run with "
            "more groups or regimes has more checks that it can fail."
        ],
    )


def _by_value(all_audits: Sequence[Audited]) -> Figure:
    audits = all_audits[: len(SERIES)]
    cut = f" The chart shows the first {len(audits)} runs named." * (len(all_audits) > len(SERIES))
    query = audits[0].ask(f"""
        select run_id, split_part(subgroup, ' ', 1)::integer as band, n_sales, coverage, verdict
        from coverage_tests
        where kind = 'value_band' and ({_in_lead_regimes(audits)})
        order by run_id, band
    """)
    series = [[row for row in query.rows if row["run_id"] == audit.run_id] for audit in audits]
    is_one_level = len({audit.level for audit in audits}) == 1
    key = [(f"series{i}", f"run {a.run_id}: {a.title}") for i, a in enumerate(audits)]
    return Figure(
        "Coverage by value",
        "Even-handed intervals give a flat line. Each run has its own bands, by its own "
        f"valuations.{cut}",
        query,
        [Column("Run", "run_id"), Column("Band", "band"), c.SALES, c.COVERED, c.VERDICT],
        partial(coverage.by_run, series, audits[0].level if is_one_level else None),
        key + [("dashed", f"the {audits[0].promise} promised")] * is_one_level,
        is_folded=True,
    )
