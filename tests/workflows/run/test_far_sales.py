"""One sale far outside the others."""

import math
from functools import partial

import numpy as np
import pytest
from audit.markets import properties_from
from support import ROLES, made_up_sales

from avmledger.audit.far_sales import find_far_sales
from avmledger.workflows.run import planning


@pytest.fixture
def with_giant():
    sales = made_up_sales(200).sort_values("sold", ignore_index=True)
    sales.loc[199, ["parcel", "area", "price"]] = ["giant", 40_000, 60_000_000]
    return sales


def test_figures_stay_finite_and_the_sale_is_named(ledger, with_giant):
    ledger.run(with_giant, method="log", splits=5, **ROLES)
    highest = 5 * with_giant.price[:120].max()
    latest = ledger.sql("select valuation from intervals where split_no = 5 and sale_no = 200")
    assert latest.valuation.tolist() == [highest]
    found = ledger.sql("select subgroup, dimension, estimate, range_high from far_sale_findings")
    assert found.values.tolist() == [["giant", "area", 40_000, with_giant.area[:199].max()]]
    terms = ledger.explain("giant", split=5)["sales"][0]["steps"]["terms"]
    assert sum(term["contribution"] for term in terms) == pytest.approx(math.log(highest))

    # The first `value` fits, and the second has only the recorded terms.
    unsold = with_giant.tail(1).assign(parcel="new")
    first, second = (ledger.value(unsold, date=day) for day in ("2023-01-01", "2023-02-01"))
    assert first.valuation[0] == second.valuation[0] < 6 * with_giant.price[:199].max()
    assert ledger.verify(replay=True).problems == []


def test_the_summary_the_gate_and_the_report_name_it(cli, tmp_path, with_giant):
    with_giant.to_csv(tmp_path / "sales.csv", index=False)
    roles = [word for role, column in ROLES.items() for word in (f"--{role}", column)]
    summary = cli("run", "sales.csv", *roles, "--splits", 2, "--report", "report.html").stdout
    for text in (summary, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "Check property giant: area is 40,000" in text
    assert "Check that sale" in cli("check", "--topic", "data", expect=4).stdout


def test_a_run_from_before_the_limits_replays_without_them(ledger, with_giant, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(planning, "Recipe", partial(planning.Recipe, models_version=1))
        ledger.run(with_giant, method="log", splits=1, **ROLES)
    assert ledger.sql("select max(valuation) as most from intervals").most[0] > 1e30
    assert ledger.verify(replay=True).problems == []


def test_only_a_wide_gap_makes_a_sale_far():
    draw = np.random.default_rng(0)
    numbers = np.column_stack(
        [draw.lognormal(0, 1, 2000), draw.normal(47, 0.2, 2000), draw.random(2000) < 0.01]
    )
    assert list(find_far_sales(properties_from(numbers))) == []
    numbers[[3, 4], 1], numbers[5, 1] = 0, np.nan
    found = find_far_sales(properties_from(numbers))
    assert [(far.row, far.feature, far.value) for far in found] == [(3, "x1", 0), (4, "x1", 0)]
