"""Audits of someone else's valuations."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from support import ROLE_OPTIONS, ROLES, vendor_sales

import avmledger

Z_70, Z_90 = 1.0364334, 1.6448536
RANGES = {"valuation": "value", "lower": "low", "upper": "high", "level": 0.9, "splits": 5, **ROLES}


def with_ranges(sales, reach):
    return sales.assign(low=sales.value * (1 - reach), high=sales.value * (1 + reach))


def means(run):
    return run.summary.set_index(["regime", "metric"])["mean"]


@cache
def findings_of(path, run_id):
    return avmledger.Ledger(path).get_run(run_id).findings


def verdict(run, statistic, regime="supplied"):
    found = findings_of(run.file.path, run.run_id).query(
        "statistic == @statistic and regime == @regime and kind == 'all'"
    )
    return found.verdict.item()


def test_ranges_that_cover_too_little_fail_and_are_recalibrated(ledger):
    run = ledger.run(with_ranges(vendor_sales(4000), 0.1 * Z_70), group="district", **RANGES)
    assert means(run)["supplied", "coverage"] == pytest.approx(0.7, abs=0.02)
    assert means(run)["random", "coverage"] == pytest.approx(0.9, abs=0.015)
    assert (verdict(run, "coverage"), verdict(run, "coverage", "random")) == ("fails", "holds")
    assert set(ledger.sql("select * from frame")) == {
        *("sale_no", "sold", "district", "price", "value", "low", "high")
    }
    assert ledger.verify(replay=True)


def test_an_honest_vendor_is_not_accused(ledger):
    run = ledger.run(with_ranges(vendor_sales(4000), 0.1 * Z_90), group="district", **RANGES)
    assert verdict(run, "coverage") == "holds"
    assert ledger.sql("select n_fails from run_verdicts").n_fails.item() == 0


def test_a_vendor_does_not_answer_for_the_recalibrated_intervals(ledger):
    sales = vendor_sales(3000)
    sales["fsd"] = np.where(sales.district == "North", 0.16, 0.07)
    sales["price"] = sales.value * np.random.default_rng(4).normal(1, sales.fsd)
    ledger.run(sales, valuation="value", fsd="fsd", group="district", splits=3, **ROLES)
    failing = ledger.sql("select * from findings where topic = 'coverage' and verdict = 'fails'")
    assert len(failing) and not failing.is_promised.any() and not failing.is_binding.any()
    assert ledger.runs().n_fails.item() == 0


def test_missing_and_crossed_figures_are_counted(cli, ledger, tmp_path):
    sales = with_ranges(vendor_sales(200), 0.2)
    sales.loc[:9, "value"] = [0] * 5 + [np.nan] * 5
    sales.loc[10:13, "low"] = np.nan
    sales.loc[20:22, ["low", "high"]] = sales.loc[20:22, ["high", "low"]].to_numpy()
    sales.to_csv(tmp_path / "vendor.csv", index=False)
    ranges = ("--valuation", "value", "--lower", "low", "--upper", "high")
    assert "--level" in cli("run", "vendor.csv", *ROLE_OPTIONS, *ranges, expect=2).stderr
    shown = cli("run", "vendor.csv", *ROLE_OPTIONS, *ranges, "--level", 90, "--splits", 2).stdout
    assert "3 crossed range, 4 no range and 10 not valued" in shown
    assert "Not shown to be blind" in shown
    run = ledger.get_run()
    usable = sales[(sales.value > 0) & (sales.low <= sales.high)]
    assert means(run)["supplied", "hit_rate"] == 0.95
    assert (
        means(run)["supplied", "coverage"] == usable.price.between(usable.low, usable.high).mean()
    )
    assert verdict(run, "unusable_ranges") == "fails"
    assert ledger.verify()


@pytest.mark.parametrize("basis", ["value", "price", "log"])
def test_an_fsd_is_judged_on_its_own_basis(ledger, basis):
    sales = vendor_sales(6000).assign(fsd=np.tile([8, 13, 20], 2000))
    error = np.random.default_rng(5).normal(0, sales.fsd / 100).clip(-0.8, 0.8)
    factors = {"value": 1 + error, "price": 1 / (1 + error), "log": np.exp(error)}
    sales["price"] = sales.value * factors[basis]
    options = {"valuation": "value", "fsd": "fsd", "fsd_basis": basis, "splits": 1, **ROLES}
    for level, multiple in ((None, 1), (0.95, 1.959963984540054)):
        run = ledger.run(sales, level=level, **options)
        inside = np.abs(error) <= multiple * sales.fsd / 100
        assert means(run)["supplied", "coverage"] == pytest.approx(inside.mean())
        assert verdict(run, "coverage") == "holds"
    buckets = ledger.sql("select * from fsd_buckets where run_id = 1 order by subgroup_no")[1:]
    assert buckets.subgroup.tolist() == [
        "over 0.05 to 0.08",
        "over 0.1 to 0.13",
        "over 0.16 to 0.2",
    ]
    np.testing.assert_allclose(buckets.realised_fsd, [0.08, 0.13, 0.2], rtol=0.05)


def test_a_price_on_a_bound_is_covered_despite_rounding(ledger):
    sales = vendor_sales(300).assign(fsd=0.1)
    sales["value"] = sales.value.round(-2)
    sales["price"] = (sales.value * np.tile([1.1, 0.9], 150)).round()
    run = ledger.run(sales, valuation="value", fsd="fsd", splits=2, **ROLES)
    figures = means(run)
    assert figures["supplied", "coverage"] == figures["random", "coverage"] == 1
    assert ledger.verify()


def test_the_assessment_level_rescales_before_every_statistic(cli, ledger, tmp_path):
    sales = vendor_sales(300)
    full = ledger.run(sales, valuation="value", splits=1, **ROLES)
    sales.assign(value=sales.value / 10).to_csv(tmp_path / "roll.csv", index=False)
    words = ("run", "roll.csv", *ROLE_OPTIONS, "--valuation", "value", "--splits", 1)
    assert "--assessment-level" in cli(*words).stdout
    assert "--assessment-level" not in cli(*words, "--assessment-level", "10%").stdout
    np.testing.assert_allclose(means(ledger.get_run()), means(full))


@pytest.mark.parametrize("adjustment", [{"time_adjust": True}, {"price_index": "index"}])
def test_a_time_adjustment_removes_the_market(ledger, adjustment):
    sales = vendor_sales(3000)
    sales["sold"] += np.random.default_rng(2).integers(0, 3, 3000) * np.timedelta64(365, "D")
    sales["index"] = 1.01 ** ((sales.sold.dt.year - 2022) * 12 + sales.sold.dt.month - 1)
    sales["price"] *= sales["index"]
    options = {"valuation": "value", "valued_on": "2022-01-01", "splits": 1, **ROLES}
    plain, adjusted = ledger.run(sales, **options), ledger.run(sales, **options, **adjustment)
    medians = ledger.sql(
        "select regime, value from ratio_study where run_id = 2 and split_no > 1 "
        "and statistic = 'median_ratio' and dimension = 'all'"
    ).set_index("regime")
    assert medians.value["supplied"] == pytest.approx(1, abs=0.01)
    assert medians.value["unadjusted"] == pytest.approx(1.01**-17.5, abs=0.01)
    assert [verdict(run, "months_apart") for run in (plain, adjusted)] == ["unclear", "holds"]
    assert [verdict(run, "median_ratio") for run in (plain, adjusted)] == ["fails", "holds"]
    assert verdict(plain, "market_movement") == "fails"
    assert "market_movement" not in set(adjusted.findings.statistic)
    assert ledger.verify(replay=True)


def test_the_trends_own_error_widens_the_level(ledger):
    sales = vendor_sales(150)
    options = {"valuation": "value", "valued_on": "2023-01-01", "splits": 1, **ROLES}
    ledger.run(sales, time_adjust=True, **options)
    # A line's error at the valuation date, by least squares. Huber's fit is 95% as efficient.
    months = sales.sold.dt.month - 13
    line = stats.linregress(months, np.log(sales.price / sales.value))
    error = ledger.sql("select trend_error from run_standards").trend_error.item()
    assert error == pytest.approx(-months.mean() * line.stderr, rel=0.15)
    moved = ledger.sql("select price, valuation from claims")
    ledger.run(moved, target="price", valuation="valuation", splits=1)
    adjusted, plain = ledger.sql(
        "select ci_high - value as reach, value from ratio_summary "
        "where statistic = 'median_ratio' order by run_id"
    ).itertuples()
    assert adjusted.reach == pytest.approx(np.hypot(plain.reach, Z_90 * error * plain.value))


def test_valuations_dated_after_the_sale_are_counted(ledger):
    sales = vendor_sales(200)
    sales["set_on"] = sales.sold + np.repeat([5, -30], [50, 150]) * np.timedelta64(1, "D")
    run = ledger.run(sales, valuation="value", valued_on="set_on", splits=1, **ROLES)
    [finding] = run.findings.query("statistic == 'valued_after_sale'").itertuples()
    assert (finding.estimate, finding.verdict) == (0.25, "fails")


def test_several_valuations_are_several_runs(ledger):
    sales = vendor_sales(200).assign(other=lambda sales: sales.value * 1.2)
    ledger.run_all(sales, valuation=["value", "other"], splits=1, **ROLES)
    assert ledger.runs().valuation.tolist() == ["value", "other"]


def test_mixed_forms_of_fsd_are_refused(ledger):
    sales = vendor_sales(90).assign(fsd=np.tile([0.1, 12, 9], 30))
    with pytest.raises(avmledger.InputError, match="mixes fractions and percentages"):
        ledger.run(sales, valuation="value", fsd="fsd", **ROLES)


def test_a_placeholder_date_does_not_bend_the_trend(ledger):
    sales = vendor_sales(180, noise=0.05)
    sales["price"] *= 1.02 ** (sales.sold.dt.month - 1)
    sales.loc[0, "sold"] = np.datetime64("1900-01-01")
    options = {"valuation": "value", "valued_on": "2022-01-01", "time_adjust": True, "splits": 1}
    run = ledger.run(sales, **options, **ROLES)
    assert means(run)["supplied", "median_error"] == pytest.approx(0, abs=0.02)


def test_a_few_dated_sales_do_not_vouch_for_the_rest(ledger):
    sales = vendor_sales(200)
    sales.loc[10:, "sold"] = None
    run = ledger.run(sales, valuation="value", valued_on="2021-12-31", splits=1, **ROLES)
    assert [verdict(run, name) for name in ("valued_after_sale", "months_apart")] == ["unclear"] * 2
