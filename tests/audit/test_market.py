"""`ensemble` with `adaptive` follows the market's level where the roles follow in time."""

import shutil
from dataclasses import replace

import duckdb
import numpy as np
import pytest
from audit.markets import covered, market, recipe
from support import ROLES, made_up_sales

import avmledger
from avmledger.arrays import DAY
from avmledger.audit.fitting import audit_split
from avmledger.audit.methods import market as following
from avmledger.audit.splits import date_split
from avmledger.ledger.verify.arithmetic import check_arithmetic

pytestmark = pytest.mark.usefixtures("one_thread")
START = np.datetime64("2022-01-01")
RECIPE = recipe("ensemble", "adaptive")


def rising(n_sales):
    """Prices rise by 3% a month for a year, and the date is the last feature."""
    properties, price = market(n_sales)
    days = np.random.default_rng(1).integers(365, size=n_sales)
    numbers = np.column_stack([properties.numbers, days])
    properties = replace(properties, numbers=numbers, number_names=tuple("abcde"))
    return properties, price * np.exp(days / 1000), date_split(START + days * DAY)


def test_a_rising_market_is_followed():
    properties, price, split = rising(900)
    followed, left = (
        audit_split(properties, price, RECIPE, each).intervals
        for each in (split, replace(split, sold_on=None))
    )

    def bias(intervals):
        return np.median(np.log(price[intervals.rows] / intervals.prediction.valuation))

    assert bias(left) > 0.09
    assert abs(bias(followed)) < 0.03
    assert covered(followed, price).mean() == pytest.approx(0.9, abs=0.06)
    assert np.mean(followed.upper - followed.lower) < 0.95 * np.mean(left.upper - left.lower)


def test_a_price_changes_no_interval_of_its_own_day_or_before():
    properties, price, split = rising(200)
    before = audit_split(properties, price, RECIPE, split).intervals
    sold_on = split.sold_on[before.rows]
    day = np.sort(sold_on)[20]
    changed = np.where(split.sold_on >= day, 3 * price, price)
    after = audit_split(properties, changed, RECIPE, split).intervals
    is_same = (before.lower == after.lower) & (before.upper == after.upper)
    assert is_same.tolist() == (sold_on <= day).tolist()


def test_a_calm_calibration_period_does_not_narrow_later_intervals():
    properties, price, split = rising(300)
    scores = audit_split(properties, price, RECIPE, split).scores
    calm = price.copy()
    calm[scores.rows] = np.sqrt(price[scores.rows] * scores.prediction.valuation)
    later = audit_split(properties, calm, RECIPE, split).intervals
    assert covered(later, price).mean() > 0.8


def test_the_level_is_the_posterior_mean_of_a_random_walk():
    generator = np.random.default_rng(0)
    days, errors = generator.integers(200, size=60), generator.uniform(0, 0.15, 60)
    walked = following.DAILY_VARIANCE * (days - days.min() + following.FIRST_DAYS)
    covariance = np.minimum.outer(walked, walked) + 0.1**2 * np.eye(60)
    expected = walked @ np.linalg.solve(covariance, errors)
    assert following.follow(START + days * DAY, errors, 0.1).levels[-1] == pytest.approx(expected)


def test_a_price_in_cents_with_a_mistyped_year_barely_moves_the_level():
    errors = np.append(np.zeros(99), np.log(100))
    days = np.append(np.arange(99), 15_000)
    assert 0 < following.follow(START + days * DAY, errors, 0.1).levels[-1] < 0.03


@pytest.fixture(scope="module")
def valued(tmp_path_factory):
    """Prices step up by a fifth after the training sales. Split 0 is by date, and 1 is live."""
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("market") / "avmledger.duckdb")
    sales = made_up_sales(300).sort_values("sold")
    sales.iloc[225:, sales.columns.get_loc("price")] *= 1.2
    ledger.run(sales, model="ensemble", method="adaptive", regime="date", **ROLES)
    later = made_up_sales(80, seed=1)
    later["parcel"] = "new " + later.parcel
    return ledger, sales, later, ledger.value(later.drop(columns="price"), date="2023-01-01")


def test_issued_valuations_are_at_the_latest_level(valued):
    ledger, _, later, _ = valued
    issued = ledger.sql("select valuation from valuations order by valuation_no").valuation
    assert np.median(issued.to_numpy() / later.price.to_numpy()) == pytest.approx(1.2, abs=0.06)
    assert ledger.verify(replay=True).problems == []


def test_explain_shows_the_adjustment(valued, cli):
    ledger, sales, later, _ = valued
    levels = ledger.sql("select * from market_levels order by sold_on")
    tested = levels[(levels.split_no == 0) & (levels.sold_on < sales.sold.iloc[-1])]
    for parcel, split_no, known in [
        (sales.parcel.iloc[-1], 0, tested),
        (later.parcel[0], 1, levels[levels.split_no == 1]),
    ]:
        words = "explain", parcel, "--split", str(split_no), "--ledger", str(ledger.file.path)
        told = " ".join(cli(*words).stdout.split())
        assert f"The {known.n_sales.sum()} sales that followed" in told
        assert f"× exp({known.log_level.iloc[-1]:.6g}) =" in told


@pytest.mark.parametrize(
    "change",
    [
        "update stored_market_levels set log_level = log_level + 0.001 where rowid = 5",
        "update stored_market_levels set weight = weight * 1.01 where rowid = 5",
        "update stored_market_levels set sold_on = sold_on - 1",
        "delete from stored_market_levels where sold_on = (select max(sold_on) from stored_sales)",
    ],
)
def test_verify_redoes_the_levels(valued, ledger, change):
    shutil.copy(valued[0].file.path, ledger.file.path)
    with duckdb.connect(ledger.file.path) as client:
        client.execute(change)
    with ledger.file.read() as reader:
        assert {problem.table for problem in check_arithmetic(reader)} == {"stored_market_levels"}
