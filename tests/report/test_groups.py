"""One verdict for each group, and the tables that show it."""

import html
import re
import shlex

import openpyxl
import pytest
from support import ROLES, run_cli, strict_json, vendor_sales

from avmledger.ledger.judgement import keep_deciding_findings
from avmledger.ledger.reader import Row
from avmledger.report import write


def by_the_rule(findings, group):
    """The rule as the manual words it."""
    binding = findings.query("is_binding")
    key = ["regime", "topic", "statistic"]
    claimed = {*binding.query("subgroup_no == 0 and role == 'claim'")[key].itertuples(False)}
    own = binding.query("subgroup_no == @group")
    if "fails" in own["verdict"].values:
        return "fails"
    claims = own[[row in claimed for row in own[key].itertuples(False)]]
    return "holds" if {*(claims if len(claims) else own)["verdict"]} == {"holds"} else "unclear"


@pytest.mark.parametrize("name", ["ames", "fitted", "vendor", "roll"])
def test_each_group_has_one_verdict_by_the_runs_rule(name, request):
    findings, groups = request.getfixturevalue(name).judged
    assert groups["subgroup_no"].is_unique
    assert {*findings.query("is_promised and subgroup_no > 0")["subgroup_no"]} <= {
        *groups["subgroup_no"]
    }
    assert list(groups["verdict"]) == [by_the_rule(findings, no) for no in groups["subgroup_no"]]
    assert {*groups["verdict"]} >= ({"fails", "unclear", "holds"} if name == "ames" else {"fails"})
    deciding = groups.merge(findings, on=["subgroup_no", "statistic", "regime"])
    assert list(deciding["verdict_x"]) == list(deciding["verdict_y"])


def test_a_group_with_no_ranges_does_not_hold_on_its_other_checks(ledger):
    sales = vendor_sales(2400).assign(fsd=0.1)
    sales.loc[sales["district"] == "North", "fsd"] = None
    ledger.run(sales, **ROLES, valuation="value", fsd="fsd", group=["district"], splits=1)
    with ledger.file.read() as reader:
        keep_deciding_findings(reader, [1])
        [north] = reader.select(Row, "group_verdicts", subgroup="North")
        bands = reader.select(Row, "group_verdicts", kind="stated_fsd")
    assert (north["n_holds"], north["n_fails"], north["n_unclear"]) == (4, 0, 0)
    assert (north["verdict"], north["reason"]) == ("unclear", "not_tested")
    assert [band["subgroup"] for band in bands] == ["over 0.08 to 0.1"]


def test_a_grouping_has_one_row_for_each_group_with_its_standards(ames):
    table = ames.figure("Verdicts by neighbourhood")
    groups = ames.judged[1].query("dimension == 'neighbourhood'")
    assert [row[0] for row in table.rows] == list(groups["subgroup"])
    assert len(groups) == 28
    [worst] = groups.query("worst_no == 1").itertuples()
    assert worst.estimate == groups.query("verdict == 'fails'")["estimate"].min()
    [row] = [row for row in table.rows if row[0] == worst.subgroup]
    assert row[1] == "fails"
    assert row[3] == f"{worst.estimate:.1%} at least 87.5%"
    assert "By neighbourhood" in ames.headings


def test_failures_past_the_limit_are_counted_and_are_in_the_workbook(
    county, report_on, tmp_path, monkeypatch
):
    monkeypatch.setattr(write, "MOST_GROUPS", 12)
    report = report_on(county.copy_ledger(tmp_path))
    failing = county.judged[0].query("verdict == 'fails' and is_binding")
    n_shown = report.html.count('<td class="fails"') + (failing["kind"] == "all").sum()
    left_out = [*map(int, re.findall(r"It leaves out (\d+) failing check", report.text))]
    assert sum(left_out) == len(failing) - n_shown > 0
    assert [row[1] for row in report.figure("Verdicts by postcode").rows] == ["fails"] * 6

    book = openpyxl.load_workbook(report.ledger.report(tmp_path / "all.xlsx"), read_only=True)
    headings, *rows = book["Findings"].iter_rows(min_row=3, values_only=True)
    found = [dict(zip(headings, row, strict=False)) for row in rows]
    listed = [row for row in found if (row.get("Verdict"), row.get("Counts")) == ("fails", "yes")]
    assert sorted(row["Found"] for row in listed) == pytest.approx(sorted(failing["estimate"]))
    names = [row[0] for row in book["Verdicts by postcode"].iter_rows(4, 27, values_only=True)]
    assert names == [f"Q{number} 1AA" for number in range(10, 34)]
    book.close()


def test_a_run_that_is_only_summarised_counts_its_failures(several):
    n_fails = several.figure("Verdicts, coverage and width").rows[3][2]
    assert f"given in summary. It leaves out {n_fails} failing check" in several.text


@pytest.mark.parametrize("name", ["county", "fitted"])
def test_the_commands_to_look_things_up_run_as_printed(name, request):
    report = request.getfixturevalue(name)
    printed = re.findall('<pre class="command"><code>(.*?)</code>', report.html)
    explain, sql, *_ = (shlex.split(html.unescape(line))[1:] for line in printed)
    folder = report.ledger.file.path.parent
    example = explain[-1] if "--" in explain else explain[1]
    assert example in run_cli(*explain, cwd=folder).stdout
    listed = {row["property_id"] for row in strict_json(run_cli(*sql, "--json", cwd=folder))}
    [worst] = report.judged[1].query("kind == 'column' and worst_no == 1")["subgroup_no"]
    sales = report.ledger.sql(
        f"from intervals join subgroup_members using (run_id, sale_no) where subgroup_no = {worst}"
    )
    own = "regime == 'supplied'" if name == "county" else "regime == 'random' and not covered"
    assert listed == {*sales.query(own)["property_id"]} != set()
