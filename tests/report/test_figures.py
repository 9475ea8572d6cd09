"""Each query that a report prints gives the figures beside it, in a plain DuckDB client."""

import math
import re
import shlex

import duckdb
import pytest
from pandas.testing import assert_frame_equal

from avmledger.report.sentences import REGIME_NAMES, STATISTIC_NAMES

NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.(\d+))?(%?)")
# These choose a cell's wording or format, and are not themselves shown.
UNSHOWN = {"kind", "dimension", "reference", "statistic", "is_current", "recorded_at"}


def rows_of(client, sql):
    result = client.execute(sql)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def shows_numbers(cell, values, is_in_points):
    """Whether the cell holds just these numbers, each to its last printed digit."""
    if any(math.isinf(value) for value in values):
        return cell == "unbounded"
    if cell == "<0.001":
        return values[0] < 0.001
    printed = list(NUMBER.finditer(cell))
    if len(printed) != len(values):
        return False
    for found, value in zip(printed, values, strict=True):
        scale = 100 if found[2] or is_in_points else 1
        number = float(found[0].rstrip("%").replace(",", ""))
        if abs(number - value * scale) > 0.5001 * 10 ** -len(found[1] or ""):
            return False
    return True


def shows(cell, row, fields):
    if fields == ["statistic"]:
        return STATISTIC_NAMES.get(row["statistic"], "").lower() in cell.lower()
    values = {name: row[name] for name in fields if name not in UNSHOWN and row[name] is not None}
    if fields == ["regime"]:
        return cell.endswith(REGIME_NAMES[row["regime"]])
    if fields == ["covered"]:
        return cell == ("yes" if row["covered"] else "no")
    if fields == ["run_id"]:
        return cell.partition(":")[0] == str(row["run_id"])
    if fields == ["property_id", "split_no"]:
        return {row["property_id"], str(row["split_no"])} <= set(shlex.split(cell))
    if all(isinstance(value, int | float) for value in values.values()):
        is_in_points = "gap" in row and fields in (["gap"], ["ci_low", "ci_high"])
        return shows_numbers(cell, [*values.values()], is_in_points) or fields == ["recorded_at"]
    return all(str(value).lower() in cell.lower() for value in values.values())


@pytest.mark.parametrize("name", ["fitted", "vendor", "roll", "tiny", "several"])
def test_each_printed_query_gives_the_printed_figures(name, request):
    report = request.getfixturevalue(name)
    # The runs' own figures are like those of the other reports.
    figures = report.figures[:2] if name == "several" else report.figures
    assert len(figures) >= 2
    with duckdb.connect(report.ledger.file.path, read_only=True) as client:
        for figure in figures:
            assert "stored_" not in figure.sql
            rows = rows_of(client, figure.sql)
            assert len(rows) == len(figure.rows) > 0, figure.title
            for row, cells in zip(rows, figure.rows, strict=True):
                for cell, fields in zip(cells, figure.fields, strict=True):
                    assert shows(cell, row, fields), (figure.title, cell, fields, row)


def test_the_comparison_of_cells_notices_a_wrong_digit():
    assert shows("59.7%", {"coverage": 0.5968}, ["coverage"])
    assert not shows("59.6%", {"coverage": 0.5968}, ["coverage"])
    assert not shows("–", {"coverage": 0.5968}, ["coverage"])


def test_the_first_screen_counts_the_findings_of_its_query(fitted):
    verdicts = fitted.ledger.sql(fitted.findings_sql)["verdict"].value_counts()
    assert verdicts.sum() == len(fitted.ledger.get_run().findings)
    counts = f"{verdicts['fails']} failed, {verdicts['holds']} held, {verdicts['unclear']} unclear"
    assert counts in fitted.first_screen


def test_printed_commands_run_as_printed(fitted, cli):
    ledger = ["--ledger", fitted.ledger.file.path]
    mapped = cli("sql", fitted.figure("Map of misses").sql, "--format", "csv", *ledger)
    assert len(mapped.stdout.splitlines()) == 1 + len(fitted.figure("Map of misses").rows)
    price, *_, command = fitted.figure("Prices farthest outside their interval").rows[0]
    _, verb, *words = shlex.split(command)
    assert price in cli(verb, *ledger, *words).stdout


@pytest.mark.parametrize("name", ["fitted", "roll"])
def test_the_ratio_summary_agrees_with_the_full_study(name, request):
    ledger = request.getfixturevalue(name).ledger
    summary = ledger.sql("select * from ratio_summary order by statistic")
    study = ledger.get_run().ratio_study.query("subgroup_no == 0")
    shared = summary.columns.drop("unadjusted_value")
    # A column of text has no type to compare when all of it is null.
    assert_frame_equal(*(frame[shared].astype({"note": "string"}) for frame in (summary, study)))
    before = ledger.sql(
        "select value from ratio_study where regime = 'unadjusted' and subgroup_no = 0 "
        "order by statistic"
    )
    assert list(summary["unadjusted_value"].dropna()) == pytest.approx(list(before["value"]))
