"""A chart's marks lie where its axes say that their figures do."""

import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROLES, made_up_sales

from avmledger.report import charts
from avmledger.report.page import environment


def read_off(html):
    """The heights of the points and of the bars' ends, by the labels of the upright axis."""
    ticks = re.findall(r'class="y"[^>]* y="([\d.]+)%"[^>]*>([-\d.]+)', html)
    scale = np.polynomial.Polynomial.fit(*np.array(ticks, float).T, 1)
    points = re.findall(r'<svg class="\w+" x="[\d.]+%" y="([\d.]+)%"', html)
    bars = re.findall(r'bar" x1="[\d.]+%" y1="([\d.]+)%" x2="[\d.]+%" y2="([\d.]+)%"', html)
    return scale(np.array(points, float)), scale(np.array(bars, float))


def test_the_chart_of_coverage_shows_its_table(tiny):
    chart = tiny.html.partition("Chart: Coverage by value")[2].partition("x-title")[0]
    rows = tiny.ledger.sql(tiny.figure("Coverage by value").sql)
    points, bars = read_off(chart)
    assert points == pytest.approx(100 * rows["coverage"], abs=0.05)
    assert bars == pytest.approx(100 * rows[["ci_low", "ci_high"]].to_numpy(), abs=0.05)


def test_a_trend_leaves_out_what_is_not_known():
    figures = [(0.93, 0.9, 0.95), (None, None, None), (1.04, None, None), (0.99, 0.97, 1.02)]
    rows = [dict(zip(("estimate", "ci_low", "ci_high"), row, strict=True)) for row in figures]
    plot = charts.sales.trend(rows, ["2021", "2022", "2023", "<b>"], 1, "Year", "Median ratio")
    html = environment().get_template("charts/plot.html").module.draw(plot, "Trend")
    points, bars = read_off(html)
    assert points == pytest.approx([0.93, 1.04, 0.99], abs=1e-4)
    assert bars == pytest.approx(np.array([[0.9, 0.95], [0.97, 1.02]]), abs=1e-4)
    assert "&lt;b&gt;" in html


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.floats(-1e12, 1e12).map(lambda x: round(x, 9)) | st.just(math.inf), max_size=4))
def test_an_axis_holds_its_values_and_names_a_few_places_truly(values):
    axis = charts.axes.around(values, "Price", charts.axes.as_amount)
    assert all(axis.low < value < axis.high for value in values if math.isfinite(value))
    assert 2 <= len(axis.ticks) <= 7
    for tick in axis.ticks:
        named = float(tick.label.replace("k", "e3").replace("m", "e6").replace("bn", "e9"))
        assert named == pytest.approx(tick.at, abs=(axis.high - axis.low) / 1000)


def test_splits_that_go_forward_in_time_are_named_by_date(ledger, report_on):
    ledger.run(made_up_sales(400), **ROLES, regime="forward")
    chart = report_on(ledger).html.partition("Chart: Coverage in each split: forward")[2]
    labels = re.findall(r'<text class="x[^>]*>(.*?)<', chart.partition("x-title")[0])
    starts = ledger.sql(
        "select min(sold_on)::varchar from intervals join sales using (sale_no) "
        "group by split_no order by split_no"
    ).squeeze()
    assert labels[1:]
    assert labels[0] == starts[0]
    assert set(labels) <= set(starts)
