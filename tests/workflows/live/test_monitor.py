"""The alarm: its error rates, its arithmetic in SQL, and recalibration."""

import tracemalloc
from fractions import Fraction
from hashlib import md5

import numpy as np
import pandas as pd
import pytest
from live import first_alarms, growth

from avmledger.audit.monitoring import FIRST_EPOCH_SALES, Mix, alarm_setting, alarm_settings


@pytest.mark.parametrize(("m", "n_groups"), [(100, 1), (600, 1), (600, 10)])
def test_a_sound_model_seldom_raises_any_alarm(m, n_groups):
    _, anywhere = first_alarms(m, 1000, n_groups=n_groups)
    assert np.isfinite(anywhere).mean() <= 0.05


def test_a_fall_to_three_quarters_is_caught_soon():
    overall, _ = first_alarms(600, 2000, coverage=0.75)
    assert np.median(overall) <= 115


@pytest.mark.parametrize(("m", "level"), [(40, "0.5"), (200, "0.6827"), (2000, "0.99")])
def test_the_limit_keeps_its_budget_at_other_levels(m, level):
    setting, generator = alarm_setting(m, Fraction(level), 0.025), np.random.default_rng(0)
    k = np.ceil((m + 1) * float(level))
    rates = generator.beta(m + 1 - k, k, 4000)
    cusums, peaks = np.zeros((2, len(rates)))
    for _ in range(FIRST_EPOCH_SALES):
        cusums = np.maximum(0, cusums + (generator.random(len(rates)) < rates) - setting.allowance)
        peaks = np.maximum(peaks, cusums)
    # Three standard errors above the budget, and not so far below that the alarm is deaf.
    assert 0.01 < (peaks >= setting.limit).mean() < 0.0325


def month(ledger, sales, rise=1.0, **options):
    ledger.value(sales.drop(columns="price"), date="sold", **options)
    return ledger.settle(sales.assign(price=sales["price"] * rise))


def test_drift_sounds_the_alarm_and_recalibration_answers_it(audited, later_sales):
    january = month(audited, later_sales(400))
    assert not audited.monitor().alarm
    assert audited.check(topic="live", strict=True)

    february = month(audited, later_sales(200, 2, "2023-02-01"), 1.15)
    monitor = audited.monitor()
    assert monitor.alarm and not audited.check(topic="live")
    assert monitor.months["coverage"].tolist() == [m["covered"].mean() for m in (january, february)]

    # The recursion, sale by sale, against the view's running sums.
    whole, settled = monitor.streams.iloc[0], pd.concat([january, february])
    settled["tie"] = [md5(parcel.encode()).hexdigest() for parcel in settled["property_id"]]
    settled = settled.sort_values(["sold_on", "tie"])
    path = [0.0]
    for covered in settled["covered"]:
        path.append(max(0, path[-1] + (not covered) - whole["allowance"]))
    path = np.array(path[1:])
    assert whole["cusum"] == pytest.approx(path[-1])
    assert whole["alarm_on"] == settled["sold_on"][path >= whole["alarm_limit"]].min().date()

    renewal = audited.value(recalibrate=True).attrs
    # The level is February's median error, and the misses of both months raise the aim.
    factor = np.exp(np.median(np.log(february["price"] / february["valuation"])))
    assert renewal["market_factor"] == pytest.approx(factor, rel=0.005)
    assert renewal["aim"] == pytest.approx(0.9 + ((~settled["covered"]).sum() - 60) / 3600)
    assert renewal["answered_alarms"][0]["alarm_on"] == whole["alarm_on"]
    assert audited.value(recalibrate=True).attrs["checkpoint"] == renewal["checkpoint"]
    assert audited.sql("select last(kind order by entry_no) from entries").iat[0, 0] == (
        "recalibration"
    )

    # With no sale since, there is no alarm, and no evidence either. Groups start again too.
    assert (monitor.streams["alarm_on"].isna() & (monitor.streams["cusum"] > 1)).any()
    assert not audited.monitor().streams["cusum"].any()
    assert audited.get_run().topic_verdicts.query("topic == 'live'").verdict.item() == "unclear"
    assert not audited.check(topic="live")
    march = month(audited, later_sales(300, 3, "2023-03-01"), 1.15)
    assert march["covered"].mean() > 0.85
    assert audited.sql("from alarm_paths where step_no = 1")["cusum"].max() < 1
    assert 0.4 < (march["price"] > march["valuation"]).mean() < 0.6
    assert audited.monitor().summary["earlier_alarms"][0]["alarm_on"] == whole["alarm_on"]
    assert audited.verify().problems == []


def test_one_subgroup_can_sound_alone(audited, later_sales):
    sales = later_sales(600)
    is_north = sales["district"] == "North"
    sales = pd.concat([sales[~is_north], sales[is_north][:20]])
    month(audited, sales, np.where(sales["district"] == "North", 1.5, 1))
    monitor = audited.monitor()
    assert monitor.alarm
    assert monitor.streams.dropna(subset="alarm_on")["subgroup"].tolist() == ["North"]


def test_a_file_sorted_by_its_misses_raises_no_alarm(audited, later_sales):
    sales = later_sales(500).assign(sold="2023-01-15")
    issued = audited.value(sales.drop(columns="price"), date="sold")
    audited.settle(sales.iloc[np.argsort(sales["price"] - issued["valuation"])])
    assert not audited.monitor().alarm


def test_too_few_sales_and_prices_in_cents_leave_the_calibration_as_it_is(audited, later_sales):
    first = audited.value(later_sales(), date="2023-01-01", recalibrate=True)
    audited.settle(later_sales().assign(price=lambda s: s["price"] * np.where(s.index < 8, 1, 100)))
    again = audited.value(later_sales(), date="2023-01-01", recalibrate=True)
    assert (again.attrs["n_recalibrated_on"], again.attrs["n_wild_prices"]) == (0, 52)
    pd.testing.assert_frame_equal(first, again)


def test_the_watch_carries_on_through_a_recalibration_for_older_intervals(audited, later_sales):
    sales = later_sales(16).assign(price=900_000)
    audited.value(sales, date="2023-01-01")
    audited.settle(sales[:8])
    assert audited.value(recalibrate=True).attrs["answered_alarms"] == []
    before = audited.monitor().streams.iloc[0]
    assert before["cusum"] == pytest.approx(8 * (1 - before["allowance"]))
    audited.settle(sales[8:])
    monitor = audited.monitor()
    assert monitor.alarm and monitor.streams["cusum"][0] == pytest.approx(2 * before["cusum"])


def test_the_limit_grows_in_the_ledger_as_it_does_in_the_simulation(audited):
    counts = [1, 5000, 5001, 10_000, 10_001, 80_000, 80_001]
    grown = audited.sql("select alarm_growth(unnest(?))", [counts]).iloc[:, 0]
    assert grown.tolist() == growth(np.array(counts)).tolist()


def test_limits_for_many_groups_take_little_memory():
    groups = np.arange(20_000).repeat(10)
    tracemalloc.start()
    alarm_settings(np.full(20_000, 10), Fraction("0.9"), 0.05, [Mix(20_000, groups, groups)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_king_county_month_by_month(ledger, shared_data):
    sales = pd.read_csv(shared_data / "kc_house_data.csv", dtype={"id": str}, parse_dates=["date"])
    ledger.run(sales[sales["date"] < "2015"], target="price", id="id", date="date", splits=2)
    alarms, coverage = {}, {}
    for number in range(1, 6):
        sold = sales[sales["date"].dt.to_period("M") == f"2015-{number:02}"]
        unsold = sold.drop(columns=["price", "date"])
        ledger.value(unsold, date=f"2015-{number:02}-01", recalibrate=number == 4)
        prices = sold["price"] * (1.25 if number >= 3 else 1)
        ledger.settle(sold[["id", "date"]].assign(price=prices))
        monitor = ledger.monitor()
        alarms[number] = monitor.streams.dropna(subset="alarm_on")["subgroup"].str[:3].tolist()
        coverage[number] = monitor.months["coverage"].iloc[-1]
    assert alarms[1] == ["10 "]
    assert [number for number in alarms if "all" in alarms[number]] == [3]
    assert coverage[3] < 0.75
    assert coverage[4] >= 0.88
    assert ledger.verify().problems == []
