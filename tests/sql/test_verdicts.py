"""Verdicts on coverage: the exact law, Holm's correction, and how often they err."""

import numpy as np
import pandas as pd
import pytest
import verdicts as simulation
from scipy import stats
from support import ROLES, made_up_sales, run_cli, strict_json, vendor_sales

import avmledger


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """A ledger whose one run is too sure of itself in one district."""
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("verdicts") / "avmledger.duckdb")
    sales = made_up_sales(1500)
    noise = np.random.default_rng(1).normal(0, 55_000, 1500)
    sales["price"] += np.where(sales.district == "North", noise, 0)
    ledger.run(sales, group="district", splits=10, **ROLES)
    return ledger


def test_each_sale_counts_once_against_the_beta_binomial(audited):
    intervals = audited.sql(
        "select * from intervals join frame using (sale_no) where regime = 'random'"
    )
    tests = audited.sql("select * from coverage_tests where regime = 'random' and kind = 'column'")
    m, k = 300, 271
    assert len(tests) == 4
    for test in tests.itertuples():
        rates = 1 - intervals[intervals.district == test.subgroup].groupby("sale_no").covered.mean()
        misses = np.ceil(rates.sum().round(8))
        assert (test.n_sales, test.n_misses) == (len(rates), misses)
        expected = stats.betabinom.sf(misses - 1, len(rates), m + 1 - k, k)
        assert test.p_value == pytest.approx(expected, rel=1e-8)
        assert (test.verdict == "fails") == (test.subgroup == "North")


def test_screens_share_one_budget_by_weighted_holm(audited):
    tests = audited.sql("select * from coverage_tests")
    tests["weight"] = np.where((tests.regime == "date") & (tests.kind != "all"), 0.25, 1)
    tests = tests.iloc[np.argsort(tests.p_value / tests.weight)]
    stepped = tests.p_value / tests.weight * tests.weight[::-1].cumsum()[::-1] / 0.9
    np.testing.assert_allclose(tests.holm_p_value, stepped[tests.index].cummax().clip(upper=1))


def test_a_suppliers_overall_test_has_half_the_budget_whatever_else_is_tested(ledger):
    sales = vendor_sales(500).assign(fsd=0.09, tract=np.arange(500) % 40)
    options = {"valuation": "value", "fsd": "fsd", "level": 0.9, "category": "tract"}
    ledger.run(sales, group="tract", splits=2, **options, **ROLES)
    tests = ledger.sql("select * from coverage_tests where regime = 'supplied' order by p_value")
    [whole], groups = tests.query("kind == 'all'").itertuples(), tests.query("kind != 'all'")
    assert (whole.role, whole.verdict) == ("claim", "fails")
    assert whole.holm_p_value == pytest.approx(2 * whole.p_value)
    stepped = groups.p_value * np.arange(len(groups), 0, -1) / 0.4
    np.testing.assert_allclose(groups.holm_p_value, stepped.cummax().clip(upper=1))


def test_value_bands_count_each_sale_once_by_its_valuation(audited):
    bands = audited.sql(
        "select count(*) as n, count(distinct sale_no) as n_distinct, "
        "bool_and(mean_valuation > coalesce(above, 0) and mean_valuation <= coalesce(up_to, 1e9)) "
        "as is_inside from sale_results join subgroup_members using (run_id, sale_no) "
        "join subgroups using (run_id, subgroup_no, kind, only_regime) "
        "where kind = 'value_band' and regime = only_regime group by regime"
    )
    assert bands.n.tolist() == bands.n_distinct.tolist()
    assert bands.is_inside.tolist() == [True, True]


def test_supplied_ranges_use_the_binomial_and_wilson_bounds(ledger):
    sales = vendor_sales(500).assign(fsd=0.095)
    ledger.run(sales, valuation="value", fsd="fsd", level=0.9, splits=1, **ROLES)
    tests = ledger.sql("select * from coverage_tests where regime = 'supplied'")
    assert len(tests) > 10
    for test in tests.itertuples():
        exact = stats.binomtest(test.n_sales - test.n_misses, test.n_sales, 0.9, "less")
        assert test.p_value == pytest.approx(exact.pvalue, rel=1e-8)
        bounds = stats.binomtest(exact.k, exact.n).proportion_ci(0.9, "wilsoncc")
        assert (test.ci_low, test.ci_high) == pytest.approx(tuple(bounds), abs=1e-8)
        assert (test.verdict == "holds") == (bounds.low >= 0.85 and test.coverage >= 0.875)


def test_coverage_at_other_levels_equals_a_run_at_that_level(ledger):
    for level in (0.9, 0.3):
        ledger.run(made_up_sales(495), level=level, method="log", splits=3, **ROLES)
    implied = ledger.sql(
        "select coverage from coverage_by_level where run_id = 1 and level = 0.3 order by split_no"
    )
    assert implied.coverage.tolist() == ledger.get_run(2).split_metrics.coverage.tolist()


def test_check_is_a_gate(audited):
    def check(*words, expect):
        return run_cli("check", *words, cwd=audited.file.path.parent, expect=expect)

    assert "district North" in check(expect=1).stdout
    assert strict_json(check("--topic", "bounds", "--json", expect=0))["passed"]
    check("--topic", "coverage", "--regime", "date", "--strict", expect=1)
    assert "did you mean 'coverage'" in check("--topic", "coverge", expect=2).stderr
    assert "no findings" in check("--regime", "forward", expect=2).stderr


def test_a_signoff_seals_the_findings_as_they_stood(cli, ledger):
    run = ledger.run(made_up_sales(), splits=2, **ROLES)
    cli("signoff", "--decision", "conditional", "--reviewer", "Model risk", "--note", "Retest.")
    [signoff] = ledger.sql("select * from signoffs").itertuples()
    assert (signoff.reviewer, signoff.decision, signoff.note) == (
        "Model risk",
        "conditional",
        "Retest.",
    )
    signed = ledger.sql("select * from signed_findings")
    assert sorted(signed.verdict) == sorted(run.findings.verdict)
    assert "conditional" in cli("runs").stdout
    assert ledger.verify()


def test_gaps_between_joined_groups_count_areas_not_sales(ledger, tmp_path):
    generator = np.random.default_rng(3)
    sales = vendor_sales(4000).assign(tract=np.arange(4000) % 40, fsd=0.1)
    share = np.linspace(0, 1, 40)
    sales["value"] *= (np.where(share > 0.7, 0.9, 1) * generator.normal(1, 0.03, 40))[sales.tract]
    pd.DataFrame({"tract": range(40), "minority": share}).to_csv(tmp_path / "t.csv", index=False)
    joined = {"join": tmp_path / "t.csv", "on": "tract", "group": "minority:0.7"}
    ledger.run(sales, valuation="value", fsd="fsd", splits=1, **joined, **ROLES)
    gaps = ledger.sql(
        "select * from fair_lending where regime = 'supplied' and subgroup = 'over 0.7'"
    ).set_index("measure")
    assert gaps.ci_low["undervalued"] > 0 > gaps.ci_high["coverage"]
    # With areas of equal size, the clustered error is that of the areas' means.
    by_area = (sales.value / sales.price - 1).groupby(sales.tract).mean()
    high, low = by_area[share > 0.7], by_area[share <= 0.7]
    margin = stats.t.ppf(0.975, len(high) - 1) * np.hypot(high.sem(), low.sem())
    assert gaps.loc["mean_error", ["gap", "ci_high"]].tolist() == pytest.approx(
        [high.mean() - low.mean(), high.mean() - low.mean() + margin]
    )


def test_a_sound_model_is_seldom_accused():
    # At a true rate of 5%, more than 4 in 20 would happen once in 400 times.
    assert simulation.count(simulation.sound, 414, 10, 20) <= 4


def test_a_weak_tenth_is_flagged():
    assert simulation.count(simulation.weak_tenth, 2000, 10, 8) >= 7


def test_a_hidden_segment_is_found():
    assert simulation.count(simulation.weak_segment, 5000, 10, 8) >= 6
