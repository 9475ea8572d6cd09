"""Confidence scores, FSDs, list prices and fairness: made-up vendors, each with one fault."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROLE_OPTIONS, ROLES, vendor_sales

import avmledger

N_SALES, N_TRACTS = 3000, 100
VENDORS = {
    "honest": {"confidence": "score", "fsd": "fsd", "fsd_basis": "log"},
    "boastful": {"confidence": "boast"},
    "constant": {"confidence": "constant"},
    "tight": {"fsd": "tight", "fsd_basis": "log"},
    "listing": {"valuation": "from_listing"},
    "redlining": {"valuation": "patchy"},
    "low": {"valuation": "low"},
    "selective": {"confidence": "on_hits"},
    "worst": {"valuation": "worst", "confidence": "sure"},
}


@pytest.fixture(scope="module")
def sales():
    generator = np.random.default_rng(3)
    sales = vendor_sales(N_SALES).assign(tract=generator.integers(0, N_TRACTS, N_SALES))
    fsd = 0.105 * np.exp(generator.normal(0, 0.35, N_SALES))
    price = sales.value * np.exp(generator.normal(0, fsd))
    chance = stats.norm.cdf(np.log(1.1) / fsd) - stats.norm.cdf(np.log(0.9) / fsd)
    is_listed, in_minority = generator.random(N_SALES) < 0.6, sales.tract < 30
    return sales.assign(
        price=price,
        fsd=fsd,
        on_hits=np.where((sales.value / price - 1).abs() <= 0.1, 99, np.nan),
        tight=fsd / 1.4,
        score=(100 * chance).round(),
        boast=np.minimum(chance + 0.08, 1),
        constant=(100 * chance).mean().round(),
        asked=price.where(is_listed) * 1.02,
        from_listing=price * np.exp(generator.normal(0, np.where(is_listed, 0.04, 0.19))),
        patchy=sales.value.where(generator.random(N_SALES) < np.where(in_minority, 0.96, 0.8)),
        worst=lambda made: made.from_listing.where(made.patchy.notna()),
        sure=99,
        low=sales.value * np.where(in_minority, 0.93, 1),
    )


@pytest.fixture(scope="module")
def runs(sales, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stated")
    tracts = pd.DataFrame({"tract": range(N_TRACTS), "minority": np.arange(N_TRACTS) < 30})
    tracts.to_csv(folder / "tracts.csv", index=False)
    made = avmledger.Ledger(folder / "ledger.duckdb").run_all(
        sales,
        supplier=[{"name": name, "valuation": "value"} | own for name, own in VENDORS.items()],
        valued_on="2021-12-31",
        list_price="asked",
        join=[{"data": folder / "tracts.csv", "on": "tract"}],
        group="minority",
        splits=1,
        regime="random",
        **ROLES,
    )
    return dict(zip(VENDORS, made, strict=True))


@pytest.fixture(scope="module")
def found(runs):
    query = "from findings join runs using (run_id) where is_binding"
    return runs["honest"].sql(query).set_index(["name", "statistic", "subgroup"]).sort_index()


def failures(found, name):
    return set(found.loc[name].query("verdict == 'fails'").index)


def test_an_honest_vendor_holds_though_fairness_never_does(runs, found):
    assert runs["honest"].verdict == "holds"
    assert found.verdict["honest", "confidence_gap", "all"] == "holds"
    assert found.verdict["honest", "fsd_ratio", "all"] == "holds"
    assert set(found.loc["honest"].query("topic == 'fairness'").reason) == {"no_gap_shown"}
    assert "holds" not in set(found.query("topic == 'fairness'").verdict)


def test_each_fault_fails_for_its_own_reason(found):
    assert ("confidence_gap", "all") in failures(found, "boastful")
    assert ("fsd_ratio", "all") in failures(found, "tight")
    assert ("ppe10", "unlisted") in failures(found, "listing")
    assert found.verdict["listing", "ppe10", "all"] == "holds"
    assert failures(found, "constant") == set()
    assert failures(found, "low") == {("undervalued_gap", "true")}
    # The group that is behind is the largest, and within availability's 20 points of the whole.
    assert failures(found, "redlining") == {("hit_rate_gap", "false")}


def test_scores_that_are_blank_on_the_misses_are_not_shown_to_hold(runs, found):
    gap = found.loc["selective", "confidence_gap", "all"]
    assert (gap.estimate, gap.reason) == (pytest.approx(0.01), "missing_scores")
    assert pd.isna(gap.sales_needed) and runs["selective"].verdict == "unclear"


def test_the_cutoffs_and_buckets_are_what_pandas_gives(runs, sales):
    error = sales.value / sales.price - 1
    table = runs["honest"].cutoffs.set_index(["measure", "cutoff"])
    for key, kept in {
        ("fsd", 0.1): sales.fsd <= 0.1,
        ("confidence", 0.8): sales.score >= 80,
    }.items():
        expected = [kept.mean(), (error[kept].abs() <= 0.1).mean(), (error[kept] > 0.2).mean()]
        assert [*table.loc[key, ["hit_rate", "ppe10", "right_tail"]]] == pytest.approx(expected)
    bucket = runs["honest"].confidence_buckets.set_index("subgroup").loc["70 to under 80"]
    within = sales.score.between(70, 79)
    assert bucket.stated_ppe10 == pytest.approx(sales.score[within].mean() / 100)
    assert bucket.ppe10 == pytest.approx((error[within].abs() <= 0.1).mean())
    unlisted = runs["honest"].accuracy.set_index("subgroup").loc["unlisted"]
    assert unlisted.mdape == pytest.approx(error[sales.asked.isna()].abs().median())


def test_the_cutoffs_hit_rate_counts_the_sales_that_were_not_valued(ledger, sales):
    run = ledger.run(sales[:200], valuation="patchy", fsd="fsd", splits=1, **ROLES)
    assert run.cutoffs.hit_rate.max() == (sales.patchy.notna() & (sales.fsd <= 0.3))[:200].mean()


def test_a_gaps_interval_counts_areas(found, sales):
    variances, valued = [], sales.patchy.notna()
    for _, group in valued.groupby(sales.tract < 30):
        totals = (group - group.mean()).groupby(sales.tract).sum()
        clustered = (totals**2).sum() * len(totals) / (len(totals) - 1) / len(group) ** 2
        variances.append(max(clustered, group.var(ddof=0) / len(group)))
    pooled = valued.var(ddof=0) * (1 / (sales.tract < 30).value_counts()).sum()
    row = found.loc["redlining", "hit_rate_gap", "false"]
    assert row.estimate == pytest.approx(np.ptp(valued.groupby(sales.tract < 30).mean()))
    reach = stats.t.ppf(0.95, 29) * max(sum(variances), pooled) ** 0.5
    assert row.ci_high - row.estimate == pytest.approx(reach)


def test_a_file_of_listed_sales_alone_cannot_hold(cli, tmp_path, sales):
    sales.dropna(subset="asked").to_csv(tmp_path / "listed.csv", index=False)
    figures = ["--valuation", "value", "--valued-on", "2021-12-31", "--confidence", "constant"]
    more = ["--list-price", "asked", "--name", "Acme", "--splits", 1]
    done = cli("run", "listed.csv", *ROLE_OPTIONS, *figures, *more)
    assert "Run 1 is unclear: Acme with no ranges" in done.stdout
    assert "Add sales that were never listed" in done.stdout
    assert "Every score is the same" in done.stdout


def test_the_report_tells_of_each(runs, tmp_path):
    page = runs["worst"].report(tmp_path / "report.html").read_text()
    for words in (
        "The confidence scores promise too much.",
        "What each cut-off buys",
        "Listed against unlisted",
        "valuations of unlisted homes are not accurate enough",
        "Homes in some areas get a value less often.",
    ):
        assert words in page
