"""Screening, strata and whole rolls, against independent calculations."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from rolls import OPTIONS, STUDY, county
from scipy import stats
from support import ROLES, vendor_sales

import avmledger
from avmledger.errors import InputError

SUPPLIED = {"valuation": "value", "splits": 1, **ROLES}
STRATA = {"shop": {"profile": "income", "assessment_level": "25%"}}


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """Shops are at 80% of their legal level, town 01 chases, and one class has no sales."""
    roll, sales = county(0, n_parcels=4000, n_sales=600, n_towns=3, level=0.8)
    is_chased = roll.town[:600].eq("town 01") & roll.kind[:600].eq("home")
    roll.loc[sales.index[is_chased], "value"] = (1.03 * sales.price[is_chased]).round()
    roll.loc[3900:, "kind"] = "farm"
    roll.loc[roll.kind == "shop", ["value", "prior"]] /= 4
    roll["owner"] = [f"Owner {number}" for number in roll.index]
    roll[["lat", "lon"]] = np.random.default_rng(0).uniform(0, 0.01, (4000, 2))
    sales.loc[10:12, "price"] = 2000
    sales.loc[599, "parcel"] = "P999999"
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("roll") / "ledger.duckdb")
    run = ledger.run(sales, roll=roll, strata=STRATA, **OPTIONS, **STUDY)
    full = roll.assign(
        level=np.where(roll.kind == "shop", 0.25, 1), is_sold=roll.parcel.isin(sales.parcel)
    )
    sold = sales.merge(full).eval("ratio = value / level / price")
    low, high = (sold.groupby("kind").ratio.transform("quantile", q) for q in (0.25, 0.75))
    sold["is_kept"] = sold.ratio.between(low - 3 * (high - low), high + 3 * (high - low))
    return ledger, run, full, sold, run.findings.query("topic == 'ratio'")


def test_each_stratum_has_its_own_level_ranges_and_factor(studied):
    ledger, run, roll, sold, findings = studied
    assert set(run.trimmed_sales.property_id) == set(sold.parcel[~sold.is_kept])
    medians = sold.query("is_kept").groupby("kind").ratio.median()
    strata = run.equalization.set_index("stratum")
    assert strata.factor[["home", "shop"]].tolist() == pytest.approx(list(1 / medians))
    assert strata.assessed_value.to_dict() == pytest.approx(
        roll.groupby("kind").value.sum().to_dict()
    )
    assert (strata.n_sales["farm"], strata.is_adequate["farm"]) == (0, False)
    judged = findings.set_index(["subgroup", "statistic"])
    assert judged.verdict["shop", "median_ratio"] == "fails"
    assert judged.verdict["home", "median_ratio"] == "holds"
    assert [judged.range_high[name, "cod"] for name in ("home", "shop", "all")] == [15, 20, 16]

    totals = (roll.value / roll.level).groupby(roll.kind).sum()
    [level] = ledger.sql("select * from roll_levels").itertuples()
    assert level.overall_ratio == pytest.approx(
        totals[medians.index].sum() / (totals / medians).sum()
    )
    assert level.studied_share == pytest.approx(1 - totals["farm"] / totals.sum())
    towns = ledger.sql("select * from representation where dimension = 'town' order by subgroup")
    assert towns.sold_share.tolist() == pytest.approx(list(sold.groupby("town").size() / 599))


def test_a_sale_that_is_not_in_the_roll_lowers_the_hit_rate_and_is_in_no_group(studied):
    hits = studied[0].sql("select * from hit_rates where kind in ('all', 'column')")
    assert hits.set_index("subgroup").hit_rate.to_dict() == pytest.approx(
        dict.fromkeys(["home", "shop", "town 00", "town 01", "town 02"], 1) | {"all": 599 / 600}
    )


def test_the_rank_tests_equal_scipys_and_find_the_town_that_chases(studied):
    ledger, _, roll, _, findings = studied
    found = ledger.sql(
        "select test, 0.5 + excess / weight as chance, excess / sqrt(variance) as z "
        "from chasing_ranks natural join stored_roll_cells where subgroup = 'town 01' "
        "qualify n_suspects = max(n_suspects) over ()"
    ).set_index("test")
    cell = roll.query("town == 'town 01' and kind == 'home'")
    change = np.log(cell.value / cell.prior)
    scores = {
        "raised": change - 0.03 * cell.is_sold,
        "lowered": -change - 0.03 * cell.is_sold,
        "odd_change": (change - change.median()).abs().clip(lower=0.01),
    }
    for test, score in scores.items():
        sold, unsold = score.round(9)[cell.is_sold], score.round(9)[~cell.is_sold]
        expected = stats.mannwhitneyu(sold, unsold, alternative="greater", use_continuity=False)
        assert found.chance[test] == pytest.approx(expected.statistic / len(sold) / len(unsold))
        assert stats.norm.sf(found.z[test]) == pytest.approx(expected.pvalue)
    accused = findings.query("statistic.str.startswith('chasing') and verdict == 'fails'")
    assert set(accused.query("dimension == 'town'").subgroup) == {"town 01"}


def test_morans_i_equals_its_matrix_form(studied):
    ledger, _, _, sold, findings = studied
    points = sold[["lat", "lon"]].to_numpy()
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    weights = np.zeros_like(distances)
    np.put_along_axis(weights, distances.argsort(axis=1)[:, 1:6], 1, axis=1)
    kept = sold.is_kept.to_numpy()
    weights, n = weights[kept][:, kept], kept.sum()
    ratios = (sold.ratio / sold.groupby("kind").ratio.transform("median")).to_numpy()[kept]
    centred, s0 = ratios - ratios.mean(), weights.sum()
    s1, s2 = ((weights + weights.T) ** 2).sum() / 2, ((weights.sum(0) + weights.sum(1)) ** 2).sum()
    variance = (n * n * s1 - n * s2 + 3 * s0 * s0) / ((n * n - 1) * s0 * s0) - (n - 1) ** -2.0
    [found] = ledger.sql("select * from horizontal_equity").itertuples()
    assert found.morans_i == pytest.approx(
        n / s0 * centred @ weights @ centred / (centred @ centred)
    )
    assert found.standard_error == pytest.approx(variance**0.5)
    assert findings.query("statistic == 'morans_i'").verdict.tolist() == ["holds"]


def test_nothing_of_owners_places_or_unsold_ids_is_stored(studied):
    ledger = studied[0]
    stored = ledger.sql("select distinct column_name from duckdb_columns()").column_name
    assert not {"owner", "lat", "lon"} & set(stored)
    content = ledger.file.path.read_bytes()
    assert b"Owner 1" not in content and b"P003000" not in content


def test_neighbourhoods_that_err_together_and_earlier_sales_that_fit_too_well_fail(ledger):
    sales = vendor_sales(600, noise=0.08)
    sales[["x", "y"]] = np.random.default_rng(1).uniform(0, 5000, (600, 2))
    sales["value"] *= 1 + 0.15 * np.sin(sales.x / 400)
    is_early = sales.sold < "2022-07-01"
    sales.loc[is_early, "value"] = (sales.value * sales.price)[is_early] ** 0.5
    findings = ledger.run(sales, valued_on="2022-07-01", **SUPPLIED).findings
    failing = set(findings.query("verdict == 'fails' and is_binding").statistic)
    assert {"morans_i", "chasing_closer_before"} <= failing


def test_trimming_is_capped_and_cannot_hide_a_town(ledger):
    sales = vendor_sales(600).assign(town=np.where(np.arange(600) < 25, "Low", "Rest"))
    sales.loc[:24, "value"] *= 0.2
    sales.loc[25:34, "value"] *= 3
    run = ledger.run(sales, group="town", **SUPPLIED)
    distance = np.log(sales.value / sales.price / (sales.value / sales.price).median()).abs()
    assert (run.trimmed_sales.sale_no - 1).tolist() == distance.nlargest(30).index.tolist()
    [low] = run.ratio_study.query("subgroup == 'Low' and statistic == 'median_ratio'").itertuples()
    assert (low.n_sales, low.n_outliers, low.verdict) == (25, 4, "fails")


def test_of_sales_with_the_same_figures_the_earlier_are_trimmed_first(ledger):
    sales = vendor_sales(600)
    is_token = sales.index % 10 == 0
    sales.loc[is_token, ["price", "value"]] = [20_000, 200_000]
    run = ledger.run(sales, **SUPPLIED)
    with duckdb.connect(ledger.file.path) as client:
        client.execute(
            "create temp table turned as from stored_intervals order by sale_no desc; "
            "delete from stored_intervals; insert into stored_intervals from turned"
        )
    assert (run.trimmed_sales.sale_no - 1).tolist() == sales.index[is_token][:30].tolist()


def test_mki_needs_two_prices_and_its_interval_needs_them_without_any_one_sale(ledger):
    prices = {"same": [3, 3, 3], "pair": [3, 4], "dear": [3, 3, 3, 4], "cheap": [3, 4, 4, 4]}
    prices["even"] = [3, 3, 4, 4]
    towns = [town for town, own in prices.items() for _ in own]
    sales = vendor_sales(100).assign(town=towns + ["rest"] * (100 - len(towns)))
    sales.loc[: len(towns) - 1, "price"] = np.concatenate([*prices.values()]) * 100_000.1
    study = ledger.run(sales, group="town", **SUPPLIED).ratio_study
    mkis = study.query("regime == 'supplied' and statistic == 'mki'").set_index("subgroup")
    assert mkis.value[[*prices]].notna().tolist() == [False, True, True, True, True]
    assert mkis.ci_low[[*prices]].notna().tolist() == [False, False, False, False, True]


def test_the_interval_of_mki_is_the_jackknifes(ledger):
    sales = vendor_sales(80)

    def mki(rows):
        order = 2 * stats.rankdata(rows.price) - len(rows) - 1
        return order @ rows.value / rows.value.sum() / (order @ rows.price / rows.price.sum())

    error = np.sqrt(79 * np.var([mki(sales.drop(row)) for row in sales.index]))
    study = ledger.run(sales, **SUPPLIED).ratio_study
    found = study.query("kind == 'all' and statistic == 'mki'").iloc[0]
    assert [found.ci_low, found.ci_high] == pytest.approx(
        stats.t.interval(0.9, 79, mki(sales), error)
    )


def test_two_years_in_one_file_are_both_judged_and_only_the_low_one_fails(ledger):
    fair = vendor_sales(80).assign(year=2025)
    both = pd.concat([fair, fair.assign(year=2026, value=0.7 * fair.value), fair.head(3)])
    run = ledger.run(both, group="year", **SUPPLIED)
    levels = run.findings.query("statistic == 'median_ratio' and dimension == 'year'")
    assert levels.set_index("subgroup").verdict.to_dict() == {"2025": "holds", "2026": "fails"}
    assert ledger.sql("select reason from exclusions").reason.tolist() == ["repeated sale"] * 3
    assert len(ledger.sql("select distinct cluster_no from sale_clusters")) == 80
    assert "extra_rows" not in set(run.findings.statistic)


def test_the_screening_says_what_a_portfolio_deed_would_have_done(ledger):
    sales = vendor_sales(200)
    sales.loc[:29, ["sold", "price"]] = [sales.sold[0], sales.price[:30].sum()]
    ledger.run(sales, **SUPPLIED)
    steps = ledger.sql("select * from screening").set_index("step")
    for step, rows in {"as_filed": sales, "without_deeds": sales[30:]}.items():
        prd = (rows.value / rows.price).mean() / (rows.value.sum() / rows.price.sum())
        assert (steps.n_sales[step], steps.prd[step]) == (len(rows), pytest.approx(prd))
    assert set(ledger.sql("select * from deed_lots").property_id) == set(sales.parcel[:30])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"strata": {"shops": {}}}, "stratum 'shops', but the data has not: did you mean 'shop'"),
        ({"strata": {"shop": {"level": 1}}}, "no option 'level'"),
        ({"stratum": None, "strata": STRATA}, r"\[strata\] tables need `stratum`"),
        ({"roll": None}, "--prior needs --roll"),
        ({"id": None}, "matched to the sales by --id"),
        ({"prior": "last"}, "no column 'last' for --prior"),
        ({"valuation": None, "prior": None}, "needs --valuation"),
    ],
)
def test_a_study_that_cannot_be_meant_is_refused(ledger, change, message):
    roll, sales = county(0, n_parcels=200, n_sales=40, n_towns=2)
    with pytest.raises(InputError, match=message):
        ledger.run(sales, **{"roll": roll} | OPTIONS | STUDY | change)
    assert not ledger.file.path.exists()


def test_a_changing_mix_of_strata_is_no_trend_and_every_level_shares_the_trends_error(ledger):
    sales = vendor_sales(1500, noise=0.08)
    is_lot = sales.index % 20 < np.where(sales.sold < "2022-07-01", 10, 1)
    sales = sales.assign(
        kind=np.where(is_lot, "lot", "home"), value=sales.value * (1 - 0.3 * is_lot)
    )
    study = {"stratum": "kind", "valued_on": "2023-01-01", **SUPPLIED}
    roll, sold = sales[["parcel", "kind", "value"]], sales[["parcel", "sold", "price"]]
    plain, moved = (ledger.run(sold, roll=roll, time_adjust=on, **study) for on in (False, True))

    days = (sales.sold - pd.Timestamp("2023-01-01")).dt.days
    design = np.column_stack([days, is_lot, ~is_lot]).astype(float)
    slope = np.linalg.lstsq(design, np.log(sales.price / sales.value))[0][0]
    [movement] = plain.findings.query("statistic == 'market_movement'").itertuples()
    assert movement.estimate == pytest.approx(np.expm1(slope * days.mean()))
    assert movement.verdict == "holds"

    factors = moved.equalization.set_index("stratum").factor
    assert factors[["home", "lot"]].tolist() == pytest.approx([1, 1 / 0.7], rel=0.015)
    shared = stats.norm.ppf(0.95) * ledger.sql("from run_standards where run_id = 2").trend_error[0]
    for view, level in (("equalization", "median_ratio"), ("roll_levels", "overall_ratio")):
        margin = f"min((ci_high - ci_low) / 2 / {level}) as margin"
        own, both = ledger.sql(
            f"select {margin} from {view} group by run_id order by run_id"
        ).margin
        assert both == pytest.approx(np.hypot(own, shared), rel=0.06)
        assert both > 1.25 * own
