"""How the intervals behave: their width, their sense, and their steadiness."""

from functools import partial

from avmledger.report import columns as c
from avmledger.report.audited import AS_GIVEN, Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.charts import coverage, sales
from avmledger.report.formats import between, capital, count
from avmledger.report.sentences import finding_text
from avmledger.wording import amount, counted, listed, percent, promised

_MOST_DRAWN = 80
_MOST_SPLITS = 120
_MOST_LEVEL_SPLITS = 5
_MOST_LEVEL_SALES = 50_000
_BAND = Column("Expected band", "band_low band_high", between(percent))
_CHECKS = {
    "negative_bounds": "Starts below zero",
    "unbounded": "Unbounded",
    "too_wide": "Too wide to be useful",
    "unusable_ranges": "Missing or crossed",
}


def intervals_section(audit: Audited) -> Section:
    repeated = [regime for regime in audit.interval_regimes if len(audit.splits[regime]) > 1]
    figures = [
        _with_prices(audit),
        _width_and_error(audit),
        _bounds(audit),
        _by_level(audit),
        *(_by_split(audit, regime) for regime in repeated),
        _single_splits(
            audit, [regime for regime in audit.interval_regimes if regime not in repeated]
        ),
    ]
    return Section("The intervals themselves", figures)


def _with_prices(audit: Audited) -> Figure:
    split = audit.splits[audit.lead_regime][0]
    step = -(-split["n_test"] // _MOST_DRAWN)
    query = audit.ask(f"""
        select property_id, price, valuation, lower_bound, upper_bound, covered
        from intervals
        where run_id = {audit.run_id} and split_no = {split["split_no"]} and covered is not null
        qualify row_number() over (order by valuation, sale_no) % {step} = {step // 2}
        order by valuation, sale_no
    """)
    n_missed = sum(not row["covered"] for row in query.rows)
    which = f"one in {step:,} of the test sales" if step > 1 else "the test sales"
    covered = Column("Covered", "covered", lambda is_covered: "yes" if is_covered else "no", "word")
    return Figure(
        "Intervals and the prices that followed",
        f"The chart shows {which} of split {split['split_no']} "
        f"({audit.regime_name(audit.lead_regime)}), in order of valuation. The interval misses "
        f"the price in {n_missed} of these {len(query.rows)}.",
        query,
        [c.PROPERTY, c.PRICE, c.VALUATION, c.INTERVAL, covered],
        partial(sales.intervals, query.rows),
        [("band", "interval"), ("holds", "price inside"), ("fails", "price outside")],
        is_folded=True,
    )


def _width_and_error(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select regime, max(n_splits) as n_splits,
            max(mean) filter (where metric = 'coverage') as coverage,
            max(sd) filter (where metric = 'coverage') as coverage_sd,
            max(mean) filter (where metric = 'mean_width') as mean_width,
            max(mean) filter (where metric = 'mae') as mae,
            max(mean) filter (where metric = 'rmse') as rmse,
            max(mean) filter (where metric = 'interval_score') as interval_score
        from regime_summary
        where run_id = {audit.run_id}
        group by regime
        order by regime <> '{audit.lead_regime}', regime
    """)
    lead = query.rows[0]
    return Figure(
        "Width and error",
        f"On average a valuation is {amount(lead['mae'])} from the price, and the width of an "
        f"interval is {amount(lead['mean_width'])} ({audit.regime_name(lead['regime'])}).",
        query,
        [
            c.tested_on(audit),
            Column("Splits", "n_splits", count),
            Column("Covered", "coverage", partial(percent, decimals=2)),
            Column("SD over splits", "coverage_sd", partial(percent, decimals=2)),
            c.MEAN_WIDTH,
            c.MAE,
            Column("RMSE", "rmse", amount),
            c.INTERVAL_SCORE,
        ],
        notes=[
            "Random splits are averaged, so they can differ a little from the figures that "
            "count each sale once. MAE is the mean absolute error, and RMSE the root mean squared "
            "error. The interval score adds a penalty for each miss to the width: lower is better."
        ],
    )


def _bounds(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select statistic, regime, estimate, verdict
        from findings
        where run_id = {audit.run_id} and topic in ('bounds', 'width')
        order by statistic, regime <> '{audit.lead_regime}', regime
    """)
    failures = [
        f"{finding_text(row)} ({audit.regime_name(row['regime'])})"
        for row in query.rows
        if row["verdict"] == "fails"
    ]
    profile = audit.settings["profile"]
    return Figure(
        "Are the intervals usable?",
        f"{capital(listed(failures, 4))}." if failures else "None of these checks fails.",
        query,
        [
            Column("Fault", "statistic", _CHECKS.__getitem__, "text"),
            c.VERDICT,
            Column("Share of intervals", "estimate", percent),
            c.tested_on(audit),
        ],
        notes=[
            f"Too wide means wider than {promised(profile['max_relative_width'])} of the "
            "valuation, and fails when most intervals are. The other faults fail above "
            f"{promised(profile['max_faulty_share'])}, and are unclear if they occur at all."
        ],
    )


def level_regimes(audit: Audited) -> list[str]:
    """The regimes whose intervals can be made again at other levels."""
    stated = ["supplied"] if audit.settings["fsd"] else []
    scored = [regime for regime in audit.splits if regime not in AS_GIVEN]
    return stated + ([] if audit.run["method"] == "cv-plus" else scored)


def _by_level(audit: Audited) -> Figure | None:
    regimes = level_regimes(audit)
    if not regimes:
        return None
    chosen = []
    for splits in map(audit.splits.__getitem__, regimes):
        n_splits = min(_MOST_LEVEL_SPLITS, _MOST_LEVEL_SALES // splits[0]["n_test"] or 1)
        chosen += [str(split["split_no"]) for split in splits[:n_splits]]
    means = ",\n            ".join(
        f"avg(coverage) filter (where regime = '{regime}') as {regime}" for regime in regimes
    )
    query = audit.ask(f"""
        select level,
            {means}
        from coverage_by_level
        where run_id = {audit.run_id} and split_no in ({", ".join(chosen)})
        group by level
        order by level
    """)
    pairs = [(row, name) for row in query.rows for name in regimes if row[name] is not None]
    if not pairs:
        return None
    row, name = min(pairs, key=lambda pair: pair[0][pair[1]] - pair[0]["level"])
    sentence = "No line falls below the diagonal, where coverage equals the promise."
    if row[name] < row["level"]:
        sentence = (
            f"A kept promise lies on the diagonal. The largest shortfall is at "
            f"{promised(row['level'])} promised, where {percent(row[name])} are covered "
            f"({audit.regime_name(name)})."
        )
    notes = [
        f"From {'split' if len(chosen) == 1 else 'splits'} {listed(chosen)}. This is a picture, "
        "not a test. At a level too high for the calibration sales, intervals are unbounded."
    ]
    if "supplied" in regimes:
        notes.append("A stated FSD is read as the spread of normal errors.")
    return Figure(
        "Promised against achieved, at every level",
        sentence,
        query,
        [
            Column("Promised", "level", promised),
            *(Column(capital(audit.regime_name(name)), name, percent) for name in regimes),
        ],
        partial(coverage.by_level, query.rows, regimes),
        [(f"series{i}", audit.regime_name(name)) for i, name in enumerate(regimes)],
        notes,
        is_folded=True,
    )


def _by_split(audit: Audited, regime: str) -> Figure | None:
    query = audit.ask(f"""
        select split_no, n_intervals, coverage, band_low, band_high,
            coverage < band_low - 1e-9 as is_under_band,
            count(*) filter (where is_under_band) over () as n_under_band,
            count(*) over () as n_in_all
        from split_bands
        where run_id = {audit.run_id} and regime = '{regime}'
        order by split_no
        limit {_MOST_SPLITS}
    """)
    if not query.rows:
        return None
    note = "The band is the exact range that holds 95% of splits when nothing is wrong."
    if regime == "random":
        note += " Random splits reuse the same sales, so they are not independent tests."
    return Figure(
        f"Coverage in each split: {audit.regime_name(regime)}",
        f"Coverage is under its expected band in {query.rows[0]['n_under_band']:,} of "
        f"{counted(query.n_in_all, 'split')}. Chance alone puts up to 1 in 40 there.",
        query,
        [Column("Split", "split_no"), Column("Sales", "n_intervals", count), c.COVERED, _BAND],
        partial(coverage.by_split, query.rows, audit.level),
        [
            ("band", "expected band"),
            ("holds", "a split"),
            ("fails", "under its band"),
            ("dashed", f"the {audit.promise} promised"),
        ],
        [note],
        is_folded=True,
    )


def _single_splits(audit: Audited, regimes: list[str]) -> Figure | None:
    if not regimes:
        return None
    query = audit.ask(f"""
        select regime, n_intervals, coverage, band_low, band_high
        from split_bands
        where run_id = {audit.run_id} and regime in ({", ".join(map(repr, regimes))})
        order by regime
    """)
    return Figure(
        "Coverage in the tests that have one split",
        "When nothing is wrong, coverage falls in the expected band at least 95% of the time.",
        query,
        [c.tested_on(audit), Column("Sales", "n_intervals", count), c.COVERED, _BAND],
    )
