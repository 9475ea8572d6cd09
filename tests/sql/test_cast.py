"""One audit of each made-up valuer, and the figures behind the findings that catch them."""

import cast
import numpy as np
import pytest
import valuers
from scipy import stats

import avmledger

VALUERS = valuers.CAST + valuers.VARIATIONS


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("cast") / "avmledger.duckdb")
    for valuer in VALUERS:
        cast.record(ledger, valuer, 0)
    return ledger


@pytest.fixture(scope="module")
def findings(audited):
    return audited.sql("select * from findings where is_promised")


def run_of(words):
    return next(i for i, valuer in enumerate(VALUERS, 1) if words in valuer.label)


def sales_of(words):
    return VALUERS[run_of(words) - 1].make(np.random.default_rng([0, 11]))[0]


def finding(findings, words, statistic, subgroup="all"):
    is_wanted = (findings.statistic == statistic) & (findings.subgroup == subgroup)
    [row] = findings[is_wanted & (findings.run_id == run_of(words))].itertuples()
    return row


def test_every_valuer_gets_its_verdict_for_its_own_reason(audited):
    outcomes = zip(VALUERS, cast.outcomes(audited), strict=True)
    assert [v.label for v, outcome in outcomes if not cast.is_right(v, *outcome)] == []


def test_a_run_fails_on_any_binding_finding_and_holds_on_its_claims(audited, findings):
    def by_the_rule(found):
        if "fails" in set(found.verdict):
            return "fails"
        return "holds" if set(found.query("role == 'claim'").verdict) == {"holds"} else "unclear"

    expected = [by_the_rule(found) for _, found in findings.query("is_binding").groupby("run_id")]
    assert audited.sql("select * from run_verdicts order by run_id").verdict.tolist() == expected


def test_every_unclear_finding_has_a_reason(findings):
    assert findings.query("verdict == 'unclear'").reason.notna().all()
    assert findings.query("verdict == 'holds'").reason.isna().all()


def test_a_topic_with_no_claim_does_not_hold_for_lack_of_evidence(audited):
    run_id = run_of("38% of price")
    topics = audited.sql(f"select * from topic_verdicts where run_id = {run_id}").set_index("topic")
    assert set(topics.index) == {"availability", "accuracy", "timing", "ratio"}
    assert topics.loc["timing", ["verdict", "holds_back"]].tolist() == ["unclear", False]


def test_groups_that_could_not_be_judged_are_named(audited):
    [districts] = audited.sql(
        f"select * from unjudged_groups where run_id = {run_of('30 sales')} "
        "and topic = 'coverage' and dimension = 'district'"
    ).itertuples()
    assert (list(districts.subgroups), districts.share_of_sales) == (list("ABCDEFGHIJ"), 1)


def test_a_skipped_district_appears_at_zero(audited, findings):
    skipped = finding(findings, "Skips one", "hit_rate", "C")
    assert (skipped.n_sales, skipped.estimate, skipped.verdict) == (300, 0, "fails")
    assert skipped.range_low == pytest.approx(0.7)
    accuracy = audited.sql(
        f"select * from accuracy where run_id = {run_of('Skips one')} and regime = 'supplied'"
    )
    assert accuracy.query("subgroup == 'C'").hit_rate.item() == 0
    assert accuracy.query("kind == 'value_band'").hit_rate.isna().all()


def test_accuracy_matches_independent_intervals(findings):
    sales = sales_of("8% low")
    error = sales.value / sales.price - 1
    for statistic, is_counted in (("ppe10", error.abs() <= 0.1), ("right_tail", error > 0.2)):
        found = finding(findings, "8% low", statistic)
        exact = stats.binomtest(is_counted.sum(), 3000).proportion_ci(0.9, "wilsoncc")
        assert (found.ci_low, found.ci_high) == pytest.approx(tuple(exact))
    median = finding(findings, "8% low", "median_error")
    exact = stats.quantile_test(error).confidence_interval(0.9)
    assert (median.ci_low, median.ci_high) == pytest.approx(tuple(exact), abs=2e-4)


def test_only_the_district_that_leans_fails(findings):
    sales = sales_of("16% high")
    medians = (sales.value / sales.price - 1).groupby(sales.district).median()
    found = {name: finding(findings, "16% high", "median_error", name) for name in medians.index}
    assert [row.estimate for row in found.values()] == pytest.approx(medians.tolist())
    assert [name for name, row in found.items() if row.verdict != "holds"] == ["C"]


def test_the_width_of_ranges_is_set_against_one_constant_percentage(findings):
    sales = sales_of("±49% on everything")
    price = sales.price / sales.value
    reach = np.exp(np.sort(np.abs(np.log(price)))[2700])

    def score(low, high):
        return (high - low + 20 * np.maximum(low - price, price - high).clip(0, 1)).mean()

    found = finding(findings, "±49% on everything", "interval_score")
    assert found.estimate == pytest.approx(score(0.51, 1.49) / score(1 / reach, reach))


def test_a_lucky_handful_does_not_make_honest_ranges_look_wide(ledger):
    sales = valuers.market(np.random.default_rng(0), 25).assign(fsd=0.1)
    sales = valuers.ranged(sales.assign(price=sales.value * np.linspace(0.87, 1.13, 25)), 2, 2)
    ledger.run(sales, **cast.OPTIONS, **valuers.RANGES | {"level": 0.95})
    [found] = ledger.sql("select * from width_findings").itertuples()
    assert (found.estimate > 1.4, found.verdict) == (True, "unclear")


def test_honest_errors_are_flat_near_zero(findings):
    sales = sales_of("true 90% ranges")
    error = np.abs(np.log(sales.value / sales.price))
    expected = (error < 0.01).sum() / error.between(0.01, 0.02).sum()
    assert finding(findings, "true 90% ranges", "copied_prices").estimate == pytest.approx(expected)


def test_a_roll_dated_after_its_sales_is_only_a_note(findings):
    note = finding(findings, "A fair roll", "valued_after_sale")
    assert (note.estimate, note.reason, note.is_binding) == (1, "roll_after_sales", False)


def test_the_bound_on_a_binomial_tail_is_safe_and_close(audited):
    found = audited.sql(
        "select *, binomial_tail_bound(k, n, 0.3::double) as bound "
        "from (values (5, 5), (12, 15), (25, 40), (400, 1000)) as cases (k, n)"
    )
    excess = found.bound / stats.binom.sf(found.k - 1, found.n, 0.3)
    assert excess.between(1 - 1e-9, 1.05).all()
