"""The ratio study, against published figures and independent calculations."""

import json

import numpy as np
import pandas as pd
import pytest
import valuers
from scipy import stats
from support import ROLES, vendor_sales

STATISTICS = (
    "median_ratio",
    "mean_ratio",
    "weighted_mean_ratio",
    "cod",
    "prd",
    "prb",
    "mki",
    "vei",
)


def whole(run):
    return run.ratio_study.query("kind == 'all'").set_index("statistic")


def test_every_expected_figure_is_matched_in_any_row_order(ledger, shared_data, tmp_path):
    (tmp_path / "wide.toml").write_text("confidence = 0.95")
    options = {"target": "sale_price", "valuation": "estimate", "splits": 1}
    cases = []
    for name, expected in json.loads((shared_data / "ratio/expected.json").read_text()).items():
        path = shared_data / "ratio" / name
        shuffled = pd.read_csv(path).sample(frac=1, random_state=1)
        for data, profile, confidence in ((path, None, 90), (shuffled, tmp_path / "wide.toml", 95)):
            run_id = ledger.run(data, profile=profile, **options).run_id
            cases.append((name, expected, confidence, run_id))
    studies = ledger.sql("from ratio_study where kind = 'all' and regime = 'supplied'")
    summaries = ledger.sql("from run_summary where regime = 'supplied'")
    for name, expected, confidence, run_id in cases:
        study = studies[studies.run_id == run_id].set_index("statistic")
        found = {
            **summaries[summaries.run_id == run_id].set_index("metric")["mean"],
            **study.value,
            **{f"{k}_ci{confidence}": [r.ci_low, r.ci_high] for k, r in study.iterrows()},
            "n": study.n_sales["cod"],
            "outliers_3_iqr": study.n_outliers["cod"],
        }
        for key, value in expected.items():
            if "_ci" not in key or key.endswith(str(confidence)):
                assert found[key] == pytest.approx(value, abs=1e-9), (name, key)


def test_intervals_and_trimming_match_independent_calculations(ledger):
    sales = vendor_sales(400)
    sales.loc[:2, "value"] *= 4
    study = whole(ledger.run(sales, valuation="value", splits=1, **ROLES))
    ratio = (sales.value / sales.price).to_numpy()
    assert study.loc["mean_ratio", ["ci_low", "ci_high"]].tolist() == pytest.approx(
        stats.ttest_1samp(ratio, 0).confidence_interval(0.9), abs=1e-9
    )
    assert study.n_outliers["cod"] == 3
    assert study.trimmed_value["mean_ratio"] == pytest.approx(ratio[3:].mean())

    def weighted(value, price):
        return value.sum() / price.sum()

    def prd(value, price):
        return (value / price).mean() / weighted(value, price)

    for name, statistic in (("weighted_mean_ratio", weighted), ("prd", prd)):
        pairs = (sales.value.to_numpy()[3:], sales.price.to_numpy()[3:])
        resampled = stats.bootstrap(pairs, statistic, paired=True, n_resamples=2000, rng=0)
        margin = (study.trimmed_ci_high[name] - study.trimmed_ci_low[name]) / 2
        assert margin == pytest.approx(1.645 * resampled.standard_error, rel=0.06)


def test_quantile_macros_match_scipy(ledger):
    ledger.run(vendor_sales(20), valuation="value", splits=1, **ROLES)
    found = ledger.sql(
        "select p, df, normal_quantile(p) as z, t_quantile(p, z, df) as t "
        "from (select unnest([0.5, 0.75, 0.95, 0.995, 0.99999]::double[]) as p), "
        "(select unnest([1, 2, 3, 4, 9, 30, 199, 200, 5000]) as df)"
    )
    np.testing.assert_allclose(found.z, stats.norm.ppf(found.p), atol=1e-9)
    np.testing.assert_allclose(found.t, stats.t.ppf(found.p, found.df), rtol=1e-8, atol=1e-9)


def test_a_fair_assessor_fails_no_ratio_verdict(ledger):
    sales = vendor_sales(7000, noise=0.12).assign(postcode=98_000 + np.arange(7000) % 70)
    run = ledger.run(sales, valuation="value", group="postcode", splits=1, **ROLES)
    ratio = run.findings.query("topic == 'ratio'")
    assert len(ratio.query("dimension == 'postcode'")) == 210
    assert "fails" not in set(ratio.verdict)
    # MKI ranks by price, so noise in the prices alone pulls it under its range.
    assert set(ratio.query("kind == 'all' and statistic != 'mki'").verdict) == {"holds"}
    banded = run.ratio_study.query("kind == 'value_band'")
    assert not set(banded.statistic) & {"prd", "prb", "mki", "vei"}


def test_regressive_and_uneven_values_fail(ledger):
    sales = vendor_sales(3000, noise=0.05)
    sales["value"] = sales.value**0.75 * sales.value.median() ** 0.25
    sales.loc[sales.district == "North", "value"] *= 1.15
    run = ledger.run(sales, valuation="value", group="district", splits=1, **ROLES)
    failing = run.findings.query("topic == 'ratio' and verdict == 'fails'")
    assert set(failing.query("kind == 'all'").statistic) == {"prd", "prb", "vei"}
    assert failing.query("dimension == 'district' and statistic != 'prb'").subgroup.tolist() == [
        "North"
    ]
    assert len(failing.query("dimension == 'district' and statistic == 'prb'")) == 4


def test_equity_fails_only_if_both_slopes_agree(ledger):
    for given in ({"value_noise": 0}, {"value_noise": 1}, {"power": 0.5, "value_noise": 0.1}):
        sales, options = valuers.roll(np.random.default_rng(0), spread=0.12, **given)
        ledger.run(sales, target="price", date="sold", valuation="value", splits=1, **options)
    found = ledger.sql("select * from ratio_findings order by run_id")
    prb = found.query("statistic == 'prb'")
    assert ((prb.ci_high < -0.05) | (prb.ci_low > 0.05)).all()
    assert prb.verdict.tolist() == ["unclear", "unclear", "fails"]
    assert prb.reason[:2].tolist() == ["noise_could_explain"] * 2
    # Noise in the values also puts the highest and lowest bands out of range.
    noisy = found.query("run_id == 2 and kind == 'value_band' and statistic == 'median_ratio'")
    assert noisy.reason.tolist().count("noise_could_explain") >= 4
    assert "fails" not in set(found.query("run_id < 3 and statistic != 'cod'").verdict)


def test_an_estimate_in_range_does_not_hold_without_evidence(ledger):
    sales = vendor_sales(25).assign(value=lambda sales: sales.price * np.linspace(0.5, 1.5, 25))
    ledger.run(sales, valuation="value", splits=1, **ROLES)
    [level] = ledger.sql(
        "select * from findings where statistic = 'median_ratio' and kind = 'all'"
    ).itertuples()
    assert level.estimate == pytest.approx(1)
    assert level.ci_low < 0.85 or level.ci_high > 1.15
    assert (level.verdict, level.reason) == ("unclear", "too_few_sales")


def test_tiny_and_constant_groups_are_unclear(ledger):
    sales = vendor_sales(120).assign(
        group=np.repeat(["one", "two", "same", "rest"], [1, 2, 57, 60])
    )
    sales.loc[sales.group == "same", "value"] = sales.price
    sales.loc[:2, "value"] *= 2
    run = ledger.run(sales, valuation="value", group="group", splits=1, **ROLES)
    odd = run.findings.query("topic == 'ratio' and subgroup in ('one', 'two', 'same')")
    assert odd.verdict.tolist() == ["unclear"] * 9
    assert "sales chasing" in whole(run).note["near_median"]


def test_a_low_cod_is_a_note_and_a_profile_moves_the_range(ledger, tmp_path):
    options = {"valuation": "value", "splits": 1, **ROLES}
    cod = whole(ledger.run(vendor_sales(500, noise=0.02), **options)).loc["cod"]
    assert cod.verdict == "unclear"
    assert "sales chasing" in cod.note
    rough = vendor_sales(2000, noise=0.2)
    assert whole(ledger.run(rough, **options)).verdict["cod"] == "fails"
    assert whole(ledger.run(rough, profile="vacant-land", **options)).verdict["cod"] == "holds"


def test_a_fitted_run_is_judged_on_all_its_held_out_sales_each_once(ledger):
    run = ledger.run(vendor_sales(300), splits=8, feature="value", **ROLES)
    study = ledger.sql("select * from ratio_study where dimension = 'all'")
    assert set(study.dropna(subset="split_no").n_sales) == {60}
    judged = study.dropna(subset="verdict").set_index("statistic")
    assert judged.split_no.isna().all()
    held_out = run.intervals.query("regime == 'random'").groupby("sale_no")
    ratios = held_out.valuation.median() / held_out.price.first()
    assert judged.n_sales["median_ratio"] == len(ratios)
    assert judged.value["median_ratio"] == pytest.approx(ratios.median())
