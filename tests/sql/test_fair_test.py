"""A supplier cannot pass by how its file is laid out."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from ledger.samples import reseal
from support import ROLES, vendor_sales

import avmledger
from avmledger.options.run import RunOptions
from avmledger.workflows.run.planning import each_run, plan_runs
from avmledger.workflows.run.reading import read_audited
from avmledger.workflows.run.row_counts import row_counts

VENDOR = {"valuation": "value", "valued_on": "dated", "splits": 1, "regime": "random", **ROLES}


def padded(n_hits):
    """PPE10 is near 45%, until the first hits come twice more with a value a dollar or two up."""
    sales = vendor_sales(600, noise=0.165).assign(dated="2021-12-31", grade="A")
    hits = sales[(sales.value / sales.price - 1).abs() < 0.09][:n_hits]
    more = [hits.assign(value=hits.value + n, grade=grade) for n, grade in ((1, "B"), (2, "C"))]
    return pd.concat([sales, *more])


@pytest.mark.parametrize("options", [{}, {"group": "grade"}, {"profile": "residential"}])
def test_hits_that_are_given_again_hold_the_verdict_back(ledger, options):
    sales = padded(600)
    run = ledger.run(sales, **VENDOR, **options)
    found = run.findings.query("kind == 'all' and is_promised").set_index("statistic")
    assert found.estimate.ppe10 > 0.65
    extra = found.loc["extra_rows"]
    assert (extra.reason, extra.is_binding, extra.holds_back) == ("several_values", True, True)
    assert extra.estimate == pytest.approx(1 - 600 / len(sales))
    assert run.verdict != "holds"


def test_a_few_extra_rows_are_only_noted_and_a_replay_counts_them_again(ledger):
    extra = ledger.run(padded(2), **VENDOR).findings.set_index("statistic").loc["extra_rows"]
    assert (extra.estimate, extra.reason, extra.holds_back) == (4 / 604, "within_tolerance", False)
    with duckdb.connect(ledger.file.path) as client:
        client.execute("update stored_runs set n_extra_rows = 0")
        reseal(client)
    [problem] = ledger.verify(replay=True).problems
    assert "recorded as 0, but there are 4" in str(problem)


def test_the_date_of_sale_does_not_show_that_a_value_came_first(cli, tmp_path):
    sales = vendor_sales(600)
    sales.assign(dated=sales.sold).to_csv(tmp_path / "sales.csv", index=False)
    words = [word for name, value in VENDOR.items() for word in (f"--{name}", value)]
    said = cli("run", "sales.csv", *(str(word).replace("_", "-") for word in words)).stdout
    assert said.startswith("Run 1 is unclear")
    assert "Most valuations are dated on the day of their sale." in said


@pytest.mark.parametrize(
    "options",
    [
        {"where": "VALUE / price between 0.8 and 1.2"},
        {"derive": "ratio=value / price", "where": ["area > 0", "ratio between 0.8 and 1.2"]},
    ],
)
def test_a_filter_on_the_values_holds_the_verdict_back(ledger, options):
    sales = vendor_sales(600, noise=0.2).assign(dated="2021-12-31")
    run = ledger.run(sales, **VENDOR, **options)
    found = run.findings.query("kind == 'all' and is_promised").set_index("statistic")
    assert (found.verdict.ppe10, found.verdict.right_tail, run.verdict) == (
        "holds",
        "holds",
        "unclear",
    )
    assert found.reason.filtered_rows == "chosen_by_value"
    is_kept = (sales.value / sales.price).between(0.8, 1.2)
    assert found.estimate.filtered_rows == pytest.approx(1 - is_kept.mean())


def test_a_roll_may_filter_out_as_many_as_it_may_trim_and_other_filters_are_free(ledger):
    sales = vendor_sales(200)
    sales.loc[:7, ["value", "area"]] = [0, 150]
    sales.loc[8:19, ["value", "area"]] = 0  # The other filter would leave these out anyway.
    where = ["value > 0", "area > 0"]
    findings = ledger.run(sales, valuation="value", where=where, splits=1, **ROLES).findings
    [found] = findings.query("statistic == 'filtered_rows'").itertuples()
    assert (found.reason, found.holds_back) == ("within_tolerance", False)
    assert found.estimate == 8 / 188


def blindness(ledger, sales):
    run = ledger.run(sales, **VENDOR)
    query = f"from timing_findings where run_id = {run.run_id} and statistic = 'valued_after_sale'"
    return tuple(ledger.sql(query).fillna({"reason": ""}).loc[0, ["verdict", "reason"]])


def test_dates_that_do_not_show_which_came_first_neither_pass_nor_fail(ledger):
    sales = vendor_sales(300)
    sales["dated"] = sales.sold - pd.Timedelta(days=5)
    placeholders = sales.dated.mask(sales.index < 24, pd.Timestamp("1900-01-01"))
    assert blindness(ledger, sales.assign(dated=placeholders)) == ("unclear", "no_dates")
    by_month = sales.assign(sold=sales.sold.dt.strftime("%Y-%m"))
    by_month.loc[:1, "sold"] = ["1899-12-30", "2022-12-31"]
    assert blindness(ledger, by_month) == ("unclear", "no_days")
    late, early = (
        by_month[2:].assign(dated=sales.dated[2:] + pd.Timedelta(days=n)) for n in (40, -40)
    )
    assert (blindness(ledger, late)[0], blindness(ledger, early)[0]) == ("fails", "holds")


@pytest.mark.parametrize("form", ["%Y-%m", "%Y%m", "%b %Y", "%Y"])
def test_valuations_dated_only_by_the_period_of_their_sale_are_refused(ledger, form):
    sales = vendor_sales(60)
    sales["dated"] = sales.sold.dt.strftime(form)
    supplier = {"name": "A", "data": sales, "valuation": "value", "valued_on": "dated"}
    for options in (VENDOR, {"supplier": [supplier], **ROLES}):
        with pytest.raises(avmledger.InputError, match="'dated' gives no day, and 60 of the"):
            ledger.run(sales, **options)


def test_earlier_months_and_the_first_day_of_a_month_are_dates_enough(ledger):
    sales = vendor_sales(60)
    months = (sales.sold - pd.Timedelta(days=31)).dt.strftime("%Y-%m")
    for dated in (months, sales.sold.dt.strftime("%Y-%m-01")):
        assert blindness(ledger, sales.assign(dated=dated)) == ("holds", "")


def test_gross_errors_cannot_hide_on_the_low_side(ledger):
    sales = vendor_sales(600, noise=0.05).assign(dated="2021-12-31")
    sales.loc[:149, "value"] /= 1000
    run = ledger.run(sales, **VENDOR)
    [failure] = run.findings.query("verdict == 'fails' and is_binding").itertuples()
    assert (failure.statistic, failure.estimate, run.verdict) == ("far_too_low", 0.25, "fails")


def test_a_group_holds_only_if_it_is_as_accurate_as_the_whole_must_be(ledger):
    sales = vendor_sales(3000, noise=0.05).assign(dated="2021-12-31", town="Fine")
    for first, town, n_close in ((0, "Poor", 120), (300, "Wild", 30)):
        sales.loc[first : first + 299, "town"] = town
        errors = [0.05] * n_close + [0.15] * (300 - n_close)
        sales.loc[first : first + 299, "value"] = sales.price[first : first + 300] * (
            1 + np.resize([1, -1], 300) * errors
        )
    run = ledger.run(sales, group="town", **VENDOR)
    towns = ledger.sql("from group_verdicts where dimension = 'town'").set_index("subgroup")
    assert towns.verdict.to_dict() == {"Fine": "holds", "Poor": "unclear", "Wild": "fails"}
    assert towns.statistic[["Poor", "Wild"]].tolist() == ["ppe10"] * 2
    assert towns.estimate[["Poor", "Wild"]].tolist() == [0.4, 0.1]
    assert (towns.reason.Poor, run.verdict) == ("under_standard", "fails")


@pytest.mark.parametrize(
    ("options", "n_filtered"),
    [
        ({"where": "area > 100 and value > 0"}, 0),
        ({"where": "area between 0 and 100 or rooms > 0 and value > 2e5"}, 13),
        ({"derive": "avm=value * 1", "valuation": "avm", "where": "value > 2e5"}, 20),
        ({"derive": "avm=value + area", "valuation": "avm", "where": "area > 100"}, 0),
        ({"derive": "avm=value + area", "valuation": "avm", "where": "value < 2 * price"}, 5),
        ({"valuation": ["value", "other"], "where": "other > 2e5"}, 20),
        ({"list_price": "other", "where": "other > 2e5"}, 0),
    ],
)
def test_only_rows_that_the_figures_alone_leave_out_are_counted(options, n_filtered):
    sales = vendor_sales(100).assign(value=3e5, price=3e5, area=150)
    sales.loc[:19, "value"], sales.loc[13:39, "area"], sales.loc[50:54, "price"] = 2e5, 80, 1e5
    asked = RunOptions.given(
        {"data": sales.assign(other=sales.value), "valuation": "value"} | ROLES | options
    )
    audits = plan_runs(read_audited(asked), each_run(asked))
    assert {row_counts(audit, [])["n_filtered_rows"] for audit in audits} == {n_filtered}
