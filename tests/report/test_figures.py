"""Each query that a report prints gives the figures beside it, in a plain DuckDB client."""

import math
import re
import shlex
from datetime import date, datetime

import duckdb
import pytest
from pandas.testing import assert_frame_equal

NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.(\d+))?(%?)")
# These names are written out, so that a wrong one in a template cannot agree with itself.
REGIMES = {
    "supplied": "as supplied",
    "unadjusted": "before time adjustment",
    "random": "((re)?calibrated, )?random splits",
    "live": "issued intervals",
    "date": "((re)?calibrated, )?latest sales",
}
STATISTICS = {
    "median_ratio": "Median ratio (level)",
    "mean_ratio": "Mean ratio",
    "weighted_mean_ratio": "Weighted mean ratio",
    "cod": "COD (uniformity)",
    **{name: f"{name.upper()} (equity)" for name in ("prd", "prb", "mki", "vei")},
    "near_median": "Within 2% of the median",
    "negative_bounds": "Starts below zero",
    "unbounded": "Unbounded",
    "too_wide": "Too wide to be useful",
    "interval_score": "Wider than they need be",
    "unusable_ranges": "Missing or crossed",
}
STANDARD = ("estimate", "range_low", "range_high")
TIMING_WORDS = {
    "valued_after_sale": "blind|after their sale",
    "months_apart": "movement|months",
    "market_movement": "market moved",
    "copied_prices": "as common as near misses",
    "near_price": "within 1% of the price",
}


def rows_of(client, sql):
    result = client.execute(sql)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def shows_numbers(cell, values, is_in_points=False):
    """Whether the cell holds just these numbers, each to its last printed digit."""
    if None in values:
        return cell == "–"
    if math.isinf(values[-1]):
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


def shows_check(cell, finding, *names):
    """A finding's figure, its standard, or both."""
    values = [finding[name] for name in names if finding[name] is not None]
    if not values:
        return cell in ("–", "no alarm")
    low, high = (name in names and finding[name] is not None for name in STANDARD[1:])
    is_worded = ("at least" in cell, "at most" in cell) == (low > high, high > low)
    return is_worded and shows_numbers(cell, values, "points" in cell)


def group_name(kind, dimension, subgroup):
    dimension = {"value_band": "value band", "stated_fsd": "stated FSD"}.get(kind, dimension)
    return {"all": "all sales", "segment": subgroup}.get(kind, f"{dimension} {subgroup}")


def shows(cell, row, fields):
    if fields[0] == "checks":
        found = [f for f in row["checks"] if [f["statistic"], f["regime"]] == fields[1:]]
        return shows_check(cell, found[0], *STANDARD) if found else cell == "–"
    values = [row[name] for name in fields]
    match fields:
        case ["topic", "statistic", "is_binding"]:
            is_aside = cell.endswith("(does not count)")
            return cell.startswith(f"{row['topic'].title()}: ") and is_aside != row["is_binding"]
        case ["statistic", *names] if "is_binding" in row:
            return shows_check(cell, row, *names)
        case ["verdict"] if "checks" in row:
            return cell == row["verdict"] + "not fully tested" * (row["reason"] == "not_tested")
        case ["statistic"] | ["topic", "statistic"]:
            return cell == STATISTICS[row["statistic"]]
        case ["statistic", "estimate"] if row["statistic"] in TIMING_WORDS:
            is_named = re.search(TIMING_WORDS[row["statistic"]], cell)
            cell = cell.replace("within 1% of", "")
            is_measured = (
                "lack dates" in cell if values[1] is None else shows_numbers(cell, values[1:])
            )
            return bool(is_named and is_measured)
        case ["statistic", *_]:
            return shows_numbers(cell, values[1:])
        case ["regime"]:
            return bool(re.fullmatch(REGIMES[row["regime"]], cell))
        case ["kind", "dimension", "subgroup"]:
            return cell == group_name(*values)
        case ["dimension", "subgroup", "reference"]:
            return cell == "{} {}".format(*values) + " (reference)" * (values[1] == values[2])
        case ["calibration_no", "is_current"]:
            return cell == f"{values[0]} ({'current' if values[1] else 'replaced'})"
        case ["measure", "cutoff"]:
            return cell == f"FSD up to {row['cutoff']:g}" and row["measure"] == "fsd"
        case ["covered"] | ["is_adequate"]:
            return cell == ("yes" if values[0] else "no")
        case ["profile", "edition"]:
            return cell == "{} ({})".format(*values)
        case ["step"]:
            return cell.startswith({"a": "With ", "w": "Without ", "t": "Trimmed"}[row["step"][0]])
        case ["recorded_at"] | ["decided_at"]:
            return cell == f"{values[0]:%Y-%m-%d %H:%M} UTC"
        case ["run_id"]:
            return cell.partition(":")[0] == str(row["run_id"])
        case ["property_id", "split_no"]:
            words = shlex.split(cell)
            return values[0] in words and words[words.index("--split") + 1] == str(values[1])
        case ["signing_key", "entry_no"]:
            return cell == "Unsigned" and row["signing_key"] is None
        case ["outcome"]:
            return cell == row["outcome"].capitalize()
        case [_] if isinstance(values[0], str | date):
            return cell == str(values[0])
    is_in_points = "gap" in row and fields in (["gap"], ["ci_low", "ci_high"])
    return shows_numbers(cell, values, is_in_points)


@pytest.mark.parametrize("name", ["fitted", "vendor", "roll", "tiny", "several"])
def test_each_printed_query_gives_the_printed_figures(name, request):
    report = request.getfixturevalue(name)
    # The runs' own figures are like those of the other reports.
    figures = report.figures[:2] if name == "several" else report.figures
    # One query serves every grouping, and is slow to plan.
    groupings = [figure for figure in figures if figure.title.startswith("Verdicts by")]
    figures = [figure for figure in figures if figure not in groupings[1:]]
    assert len(figures) >= 2
    with duckdb.connect(report.ledger.file.path, read_only=True) as client:
        for figure in figures:
            assert "stored_" not in figure.sql
            rows = rows_of(client, figure.sql)
            assert len(rows) == len(figure.rows) > 0, figure.title
            for row, cells in zip(rows, figure.rows, strict=True):
                for cell, fields in zip(cells, figure.fields, strict=True):
                    assert shows(cell, row, fields), (figure.title, cell, fields, row)


@pytest.mark.parametrize(
    ("row", "right", "wrong"),
    [
        ({"coverage": 0.5968}, "59.7%", ["59.6%", "–", "59.7% to 60.0%", "unbounded"]),
        ({"coverage": None}, "–", ["", "none", "0.0%"]),
        ({"gap": -0.052}, "-5.2", ["+5.2", "-0.1"]),
        ({"holm_p_value": 0.02}, "0.020", ["<0.001"]),
        ({"lower_bound": -math.inf, "upper_bound": math.inf}, "unbounded", ["0 to 9"]),
        ({"statistic": "mean_ratio"}, "Mean ratio", ["Weighted mean ratio", ""]),
        ({"topic": "width", "statistic": "too_wide"}, "Too wide to be useful", ["Unbounded", ""]),
        ({"statistic": "cod", "value": 12.34}, "12.3", ["12.4", "–"]),
        (
            {"statistic": "months_apart", "estimate": 11.2},
            "A tenth lie 11 months from their valuation",
            ["A tenth lie 12 months from their valuation", "11 are dated after their sale"],
        ),
        (
            {"statistic": "valued_after_sale", "estimate": None},
            "Not shown to be blind: sales lack dates",
            ["Market movement not checked: sales lack dates", "0% are dated after their sale"],
        ),
        ({"regime": "date"}, "latest sales", ["random splits", "not the latest sales"]),
        ({"kind": "column", "dimension": "zone", "subgroup": "1"}, "zone 1", ["zone 10", "town 1"]),
        ({"kind": "all", "dimension": "all", "subgroup": "all"}, "all sales", ["small sales"]),
        ({"dimension": "age", "subgroup": "a", "reference": "a"}, "age a (reference)", ["age a"]),
        ({"calibration_no": 1, "is_current": False}, "1 (replaced)", ["1 (current)"]),
        ({"covered": False}, "no", ["yes"]),
        ({"recorded_at": datetime(2024, 5, 6, 7, 8)}, "2024-05-06 07:08 UTC", ["2024-05-06"]),
        ({"run_id": 1}, "1: ols", ["11: ols"]),
        (
            {"property_id": "7", "split_no": 1},
            "explain 7 --run 1 --split 1",
            ["explain 7 --run 1 --split 2", "explain 77 --run 1 --split 1"],
        ),
        ({"outcome": "scored"}, "Scored", ["Not scored"]),
        ({"decision": "approve"}, "approve", ["disapprove"]),
        ({"alarm_on": date(2024, 5, 6)}, "2024-05-06", ["2024-05-07"]),
    ],
)
def test_the_comparison_of_cells_notices_each_kind_of_wrong_cell(row, right, wrong):
    assert shows(right, row, list(row))
    assert [cell for cell in wrong if shows(cell, row, list(row))] == []


def test_the_first_screen_counts_the_findings_of_its_query(fitted):
    findings = fitted.ledger.sql(fitted.findings_sql)
    assert len(findings) == len(fitted.ledger.get_run().findings)
    verdicts = findings.query("is_binding")["verdict"].value_counts()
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
