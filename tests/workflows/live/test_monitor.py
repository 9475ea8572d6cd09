"""The alarm: its error rates, its arithmetic in SQL, and recalibration."""

from fractions import Fraction
from hashlib import md5

import numpy as np
import pandas as pd
import pytest
from live import first_alarms

from avmledger import InputError
from avmledger.audit.monitoring import HORIZON_SALES, alarm_setting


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
    for _ in range(HORIZON_SALES):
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
    rising = settled[np.flatnonzero(path == 0)[-1] + 1 :]
    scores = np.sort(np.abs(rising["price"] - rising["valuation"]))
    k = -(-(len(scores) + 1) * 9 // 10)
    threshold = audited.sql("select m, k, q from live_thresholds where calibration_no = 1")
    assert threshold.values.tolist() == [[len(scores), k, scores[k - 1]]]
    assert audited.value(recalibrate=True).attrs["checkpoint"] == renewal["checkpoint"]
    assert audited.sql("select last(kind order by entry_no) from entries").iat[0, 0] == (
        "recalibration"
    )

    # With no sale since, there is no alarm, and no evidence either.
    assert audited.get_run().topic_verdicts.query("topic == 'live'").verdict.item() == "unclear"
    assert not audited.check(topic="live")
    march = month(audited, later_sales(300, 3, "2023-03-01"), 1.15)
    assert march["covered"].mean() > 0.85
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


def test_recalibration_needs_enough_settled_sales(audited, later_sales):
    with pytest.raises(InputError, match="0 scored sales"):
        audited.value(later_sales(), recalibrate=True)
    month(audited, later_sales(8))
    with pytest.raises(InputError, match="8 scored sales, and a threshold needs 9"):
        audited.value(recalibrate=True)


def test_king_county_month_by_month(ledger, shared_data):
    sales = pd.read_csv(shared_data / "kc_house_data.csv", dtype={"id": str}, parse_dates=["date"])
    ledger.run(sales[sales["date"] < "2015"], target="price", id="id", date="date", splits=2)
    alarms, coverage = {}, {}
    for number in range(1, 6):
        sold = sales[sales["date"].dt.to_period("M") == f"2015-{number:02}"]
        unsold = sold.drop(columns=["price", "date"])
        ledger.value(unsold, date=f"2015-{number:02}-01", recalibrate=number == 4)
        assert ledger.verify().problems == []
        prices = sold["price"] * (1.25 if number >= 3 else 1)
        ledger.settle(sold[["id", "date"]].assign(price=prices))
        assert ledger.verify().problems == []
        monitor = ledger.monitor()
        alarms[number] = monitor.streams.dropna(subset="alarm_on")["subgroup"].str[:3].tolist()
        coverage[number] = monitor.months["coverage"].iloc[-1]
    assert alarms[1] == ["10 "]
    assert [number for number in alarms if "all" in alarms[number]] == [3]
    assert coverage[3] < 0.75
    assert coverage[4] >= 0.88
