"""`diff`, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROLES, made_up_sales
from vendors import AUDIT, quarter

import avmledger
from avmledger.ledger.queries import query_text

ERRORS = np.repeat([[0.07], [0.12], [0.07]], 20, axis=1)


@pytest.fixture(scope="module")
def sales():
    sales = quarter(ERRORS, 1200)
    sales["county"] = np.where(sales.county < "County 04", "East", "West")
    sales.loc[(sales.county == "East") & (sales.index % 3 > 0), "a"] = None
    return sales.assign(fsd=0.1, block=sales.index // 20)


@pytest.fixture(scope="module")
def later():
    later = quarter(ERRORS, 900, number=2)
    later["county"] = np.where(later.county < "County 04", "East", "West")
    return later.assign(a=later.a * 0.9, fsd=0.1)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, sales, later):
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("diff") / "avmledger.duckdb")
    ledger.run_all(sales, valuation=["a", "b"], fsd=["fsd", "fsd"], **AUDIT)
    resaved = sales[100:].sample(frac=1, random_state=0)
    resaved["parcel"] = resaved.parcel.str.lstrip("0").str.replace("00", "0-0", n=1)
    ledger.run(resaved, valuation="b", fsd="fsd", level=0.9, cluster="block", **AUDIT)
    ledger.run(later, valuation="a", fsd="fsd", **AUDIT)
    return ledger


def measures(ledger, one, other):
    """Without the findings, which are slow."""
    asked = {"run_ids": [one, other], "regime": None, "may_pair": True, "by_group": False}
    return ledger.sql(query_text("diff/differences", **asked)).set_index("measure")


def test_vendors_in_one_long_file_are_paired_as_if_each_had_a_column(recorded, sales, ledger):
    long = pd.concat(sales.assign(vendor=name, value=sales[name]) for name in "ab")
    for name in "ab":
        ledger.run(long, valuation="value", fsd="fsd", where=f"vendor = '{name}'", **AUDIT)
    pd.testing.assert_frame_equal(measures(ledger, 1, 2), measures(recorded, 1, 2))


def test_two_vendors_are_compared_in_pairs_on_the_sales_that_both_valued(recorded, sales):
    found = recorded.diff(1, 2)
    whole, both = found.measures.set_index("measure"), sales.dropna(subset=["a", "b"])
    assert found.is_paired and found.differs
    ratio = both[["a", "b"]].div(both.price, axis=0)
    low, high = 0.9 * both[["a", "b"]], 1.1 * both[["a", "b"]]
    missed = low.sub(both.price, axis=0).clip(lower=0) + high.rsub(both.price, axis=0).clip(lower=0)
    for measure, values in {
        "hit_rate": sales[["a", "b"]].notna(),
        "log_error": np.log(ratio).abs(),
        "ppe10": (ratio - 1).abs() <= 0.1,
        "bias": np.log(ratio),
        "right_tail": ratio > 1.2,
        "coverage": missed == 0,
        "interval_score": 0.2 + 2 / (1 - 0.6827) * missed / both[["a", "b"]],
    }.items():
        row = whole.loc[measure]
        assert [row.value_a, row.value_b, row.n_a] == pytest.approx([*values.mean(), len(values)])
    assert whole.value_b.mdape == pytest.approx((ratio.b - 1).abs().median())
    is_close = (ratio - 1).abs() <= 0.1
    only_a, only_b = (is_close.a & ~is_close.b).sum(), (is_close.b & ~is_close.a).sum()
    row = whole.loc["ppe10"]
    assert (row.difference / row.standard_error) ** 2 == pytest.approx(
        (only_a - only_b) ** 2 / (only_a + only_b)  # McNemar's statistic.
    )
    assert (row.ci_high - row.difference) / row.standard_error == pytest.approx(
        stats.norm.isf(0.015 / 7 / 2)
    )
    assert list(whole.better_run[["hit_rate", "ppe10"]]) == [2, 1]
    assert not whole.is_significant.bias
    groups = found.groups.query("measure == 'hit_rate'").set_index("subgroup")
    assert groups.is_significant.to_dict() == {"East": True, "West": False}


def test_the_same_sales_in_another_file_are_paired_and_clusters_count_once(recorded, sales):
    found = measures(recorded, 1, 3)
    both = sales[100:].dropna(subset=["a", "b"])
    gaps = np.log(both.b / both.price).abs() - np.log(both.a / both.price).abs()
    row = found.loc["log_error"]
    assert (row.is_paired, row.n_shared, row.n_a) == (True, 1100, len(both))
    assert row.standard_error == pytest.approx(
        np.linalg.norm(gaps.groupby(both.block).sum()) / len(both)
    )
    assert found.reason.coverage == "different_levels" and not found.is_significant.coverage


def test_two_quarters_are_independent_samples_with_new_and_cured_failures(recorded, sales, later):
    found = recorded.diff(1, 4)
    assert not found.is_paired
    row = found.measures.set_index("measure").loc["bias"]
    after, before = (np.log(each.a / each.price).dropna() for each in (later, sales))
    t = min(abs(stats.ttest_ind(after, before, equal_var=e).statistic) for e in (True, False))
    assert -row.difference / row.standard_error == pytest.approx(t, rel=1e-3)
    assert row.is_significant and pd.isna(row.better_run)
    changes = found.failures.query("kind == 'all'").set_index("statistic").change
    assert (changes.hit_rate, changes.median_error) == ("cured", "new")


def test_two_methods_differ_only_in_their_intervals(ledger):
    ledger.run(made_up_sales(200), splits=2, jobs=1, **ROLES)
    ledger.run(made_up_sales(200), calibrate_by="district", splits=2, jobs=1, **ROLES)
    found = measures(ledger, 1, 2)
    tested = ledger.sql("select * from intervals where run_id = 2 and regime = 'random'")
    assert found.value_b.coverage == pytest.approx(tested.groupby("sale_no").covered.mean().mean())
    assert found.n_a.ppe10 == tested.sale_no.nunique()
    assert found.difference.log_error == pytest.approx(0) and not found.is_significant.log_error
    assert found.difference.interval_score != 0 and "hit_rate" not in found.index


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        ((1, 1), {}, "two different runs"),
        ((1, 9), {}, "no run 9"),
        ((1, 2), {"regime": "area"}, "no regime 'area'"),
    ],
)
def test_refusals(recorded, runs, options, message):
    with pytest.raises(avmledger.InputError, match=message):
        recorded.diff(*runs, **options)


def test_shares_that_never_differed_are_not_claimed_to_be_equal(recorded):
    row = measures(recorded, 2, 3).loc["ppe10"]
    assert (row.difference, row.standard_error, row.is_significant) == (0, 0, False)
    # Five measures are tested, on 55 clusters.
    wilson = stats.binomtest(0, 55).proportion_ci(1 - 0.015 / 5, "wilson")
    assert (row.ci_low, row.ci_high) == pytest.approx((-wilson.high, wilson.high))
