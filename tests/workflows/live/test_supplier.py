"""A supplier with ranges of its own is held to them, and to the orders that it declines."""

import shutil

import numpy as np
import pytest
from support import ROLES, vendor_sales

import avmledger
from avmledger import InputError

Z = 1.6448536269514722


def with_ranges(sales, reach=0.1 * Z):
    return sales.assign(low=sales["value"] * (1 - reach), high=sales["value"] * (1 + reach))


def orders(n_sales=600):
    sales = vendor_sales(n_sales, seed=1)
    return sales.assign(parcel="new " + sales["parcel"], sold="2023-02-01")


@pytest.fixture(scope="module")
def _supplied_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("supplied") / "avmledger.duckdb"
    ranges = {"valuation": "value", "lower": "low", "upper": "high", "level": 0.9}
    avmledger.Ledger(path).run(with_ranges(vendor_sales(200)), **ranges, splits=1, **ROLES)
    return path


@pytest.fixture
def supplied(_supplied_file, ledger):
    shutil.copy(_supplied_file, ledger.file.path)
    return ledger


def test_what_is_sealed_and_watched_is_what_the_supplier_claimed(supplied):
    sales = with_ranges(orders(), 0.12)
    sales.loc[:199, "value"] = np.nan
    sales.loc[200, "low"], sales.loc[201, "low"] = np.nan, 1e9
    with pytest.raises(InputError, match="right way round"):
        supplied.value(sales[202:], lower="high", upper="low")
    assert supplied.value(sales[:5], date="2023-01-01").empty
    issued = supplied.value(sales.rename(columns={"low": "l"}), lower="l", date="2023-01-01")
    ranged = sales[202:]
    assert issued["upper_bound"].tolist() == ranged["high"].tolist()
    assert supplied.settle(sales).attrs["outcomes"] == {"scored": 398, "declined": 202}
    monitor = supplied.monitor()
    assert monitor.coverage == ranged["price"].between(ranged["low"], ranged["high"]).mean() < 0.8
    failed = {f["statistic"]: f for f in monitor.summary["findings"] if f["verdict"] == "fails"}
    assert set(failed) == {"alarm", "claimed_coverage", "hit_rate"}
    assert failed["hit_rate"]["estimate"] == 398 / 600
    again = supplied.value(sales, date="2023-01-01", recalibrate=True)
    assert again.attrs["n_new"] == 0 and again["valuation"].tolist() == ranged["value"].tolist()
    assert supplied.verify(replay=True).problems == []


@pytest.mark.parametrize(
    ("trick", "failing"),
    [
        (with_ranges, []),
        (lambda sales: with_ranges(sales, 0.4), ["interval_score"]),
        (
            lambda s: with_ranges(s.assign(value=s["value"].where(s.index % 2 > 0, s["price"]))),
            ["copied_late"],
        ),
    ],
    ids=["honest", "wide", "copies"],
)
def test_coverage_cannot_be_bought(supplied, trick, failing):
    supplied.value(trick(orders()), date="2023-01-01")
    supplied.settle(orders())
    found = supplied.sql("select statistic from live_findings where verdict <> 'holds'")
    assert found["statistic"].tolist() == failing


def test_each_class_is_rescaled_by_its_own_assessment_level(ledger):
    def assessed(sales):
        return sales.assign(value=sales["value"] / np.where(sales["district"] == "North", 10, 1))

    strata = {"stratum": "district", "strata": [{"name": "North", "assessment_level": "10%"}]}
    ledger.run(assessed(vendor_sales(100)), valuation="value", **strata, splits=1, **ROLES)
    issued = ledger.value(assessed(orders(20)), date="2023-01-01")
    np.testing.assert_allclose(issued["valuation"], orders(20)["value"])


def test_an_fsd_and_a_score_are_sealed_as_stated(ledger):
    stated = {"valuation": "value", "fsd": "fsd", "confidence": "score", "fsd_basis": "log"}
    ledger.run(vendor_sales(100).assign(fsd=10, score=68), **stated, splits=1, **ROLES)
    [issued] = ledger.value(orders(1).assign(fsd=20, score=38), date="2023-01-01").itertuples()
    assert (issued.fsd, issued.p_within_10) == (0.2, 0.38)
    assert issued.upper_bound == pytest.approx(issued.valuation * np.exp(0.2))
    assert ledger.verify().problems == []
