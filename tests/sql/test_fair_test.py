"""A supplier cannot pass by how its file is laid out."""

import duckdb
import pandas as pd
import pytest
from ledger.samples import reseal
from support import ROLES, vendor_sales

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
