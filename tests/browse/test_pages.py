"""The pages' rows are the ones behind the figures."""

import io
import re
from html import unescape

import pandas as pd
import pytest


def linked(served, text, label):
    address = re.search(f'href="([^"]*)"[^>]*>{label}', text)[1]
    status, found, _ = served.ask(f"http://127.0.0.1:{served.port}{unescape(address)}")
    assert status == 200
    return found


def downloaded(served, text):
    return pd.read_csv(io.StringIO(linked(served, text, "Download")), dtype={"property_id": str})


def test_a_groups_sales_give_its_coverage_over_repeated_splits(served):
    page = served.get("find", q="98039", run_id=1)
    rows = downloaded(served, page)
    [tested] = served.ledger.sql(
        "from subgroup_metrics where run_id = 1 and subgroup = '98039'"
    ).itertuples()
    assert rows.n_tests.max() > 1 and len(rows) == tested.n_sales
    assert 1 - (rows.n_misses / rows.n_tests).mean() == pytest.approx(tested.coverage)
    assert f"Misses ({(rows.n_misses > 0).sum()})" in page


def test_a_vendors_lists_match_its_file_and_are_paged(served, sales):
    page = served.get("runs/2/groups/0")
    assert "Rows 1 to 100 of 480" in page
    assert "Rows 101 to 200 of 480" in linked(served, page, "Next")
    assert sales.parcel[100] in linked(served, page, "Next") and sales.parcel[100] not in page
    unvalued = downloaded(served, linked(served, page, "No value"))
    assert unvalued.property_id.tolist() == sales.parcel[:5].tolist()
    assert f"Off by over 10% ({((sales.value / sales.price - 1).abs() > 0.1).sum()})" in page


def test_each_figure_of_a_report_leads_to_its_rows(served, sales):
    report = served.get("runs/2")
    figures = re.findall("<figure.*?</figure>", report, re.DOTALL)
    assert len(figures) > 10 and all(re.search("these (rows|groups)</a>", f) for f in figures)
    by_value = linked(served, report[report.index("Verdicts by value") :], "Open all these groups")
    assert 'aria-current="true">By value<' in by_value and "98039" not in by_value
    [misses] = [figure for figure in figures if "Prices farthest outside" in figure]
    n_missed = ((sales.price / sales.value - 1).abs() > 0.1).sum()
    rest = linked(served, linked(served, misses, "Open all these rows"), "Next")
    assert "Rows 101 to " in rest and f">{n_missed}<" in rest
    assert "No rows." in linked(served, report, "The rows left out")


def test_issued_intervals_lead_to_their_steps(served):
    page = served.get("runs/1/groups/0", regime="live", show="missed")
    story = linked(served, page, "new 0")
    assert "Why the interval is" in story and "Recorded sales" in story and "missed" in story


def test_a_rolls_group_is_judged_on_its_ratios(served):
    [group] = served.ledger.sql(
        "from subgroups where run_id = 3 and subgroup = '98001'"
    ).itertuples()
    page = served.get(f"runs/3/groups/{group.subgroup_no}")
    assert "Verdict: fails" in page and "(PRB)" in page and "Value ÷ price" in page
    assert "trim_no" in linked(served, page, "any that were trimmed")


def test_an_interval_is_drawn_against_its_price(served):
    [row] = served.ledger.sql(
        "from intervals where run_id = 1 and price > upper_bound order by sale_no, split_no limit 1"
    ).itertuples()
    page = served.get("runs/1/property", id=row.property_id)
    drawn = re.search(r'<li class="fails" aria-current.*?</svg>', page, re.DOTALL)[0]
    price, _, lower, upper = map(float, re.findall(r'x[12]="([\d.]+)%"', drawn))
    width = row.upper_bound - row.lower_bound
    assert (price - lower) / (upper - lower) == pytest.approx(
        (row.price - row.lower_bound) / width, abs=0.001
    )
    assert f"Why the interval is {width:,.0f} wide" in page
    assert "Rows 1 to 96 of 96" in linked(served, page, "The 96 scores")


@pytest.mark.parametrize(
    ("page", "values", "status", "said"),
    [
        ("runs/9", {}, 404, "no run 9"),
        ("runs/1/groups/999", {}, 404, "no group 999"),
        ("runs/1/groups/0", {"page": "x"}, 400, "whole number"),
        ("runs/1/groups/0", {"regime": "'"}, 404, "no sales in the regime"),
        ("runs/1/groups", {"_external": "1", "endpoint": "x", "run_id": "x"}, 200, "98039"),
        ("runs/1/property", {"id": "17"}, 404, "0000017"),
        ("runs/1/property", {"id": "0000017", "split": 50}, 404, "no split 50"),
        ("runs/2/property", {"id": "0000001"}, 200, "no valuation"),
        ("runs/1/groups/0", {}, 200, "Property 0000021</a>: area is 90,000"),
        ("find", {"q": "refused"}, 200, "was declined"),
        ("find", {"q": "000000017"}, 200, "0000017"),
        ("find", {"q": "%' or 1=1 --\0"}, 200, "Nothing matches"),
        ("schema/intervals", {}, 200, "ends included"),
        ("sql", {"sql": "select 1 as a, [now()] as a, null, 'inf'::double"}, 200, "NULL"),
    ],
)
def test_an_odd_address_gets_a_plain_answer(served, page, values, status, said):
    assert said in served.get(page, expect=status, **values)
