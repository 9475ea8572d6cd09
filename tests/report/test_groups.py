"""One verdict for each group, and the tables that show it."""

import pytest
from support import ROLES, vendor_sales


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
    ledger = request.getfixturevalue(name).ledger
    findings, groups = (ledger.sql(f"from {view}") for view in ("findings", "group_verdicts"))
    assert groups["subgroup_no"].is_unique
    assert {*findings.query("is_promised and subgroup_no > 0")["subgroup_no"]} <= {
        *groups["subgroup_no"]
    }
    assert list(groups["verdict"]) == [by_the_rule(findings, no) for no in groups["subgroup_no"]]
    assert groups["verdict"].nunique() > 1
    deciding = groups.merge(findings, on=["subgroup_no", "statistic", "regime"])
    assert list(deciding["verdict_x"]) == list(deciding["verdict_y"])


def test_a_group_with_no_ranges_does_not_hold_on_its_other_checks(ledger):
    sales = vendor_sales(2400).assign(fsd=0.1)
    sales.loc[sales["district"] == "North", "fsd"] = None
    ledger.run(sales, **ROLES, valuation="value", fsd="fsd", group=["district"], splits=1)
    [north] = ledger.sql("from group_verdicts where subgroup = 'North'").itertuples()
    assert (north.n_holds, north.n_fails, north.n_unclear) == (2, 0, 0)
    assert (north.verdict, north.reason) == ("unclear", "not_tested")


def test_a_grouping_has_one_row_for_each_group_with_its_standards(ames):
    table = ames.figure("Verdicts by neighbourhood")
    groups = ames.ledger.sql(
        "from group_verdicts where dimension = 'neighbourhood' order by subgroup_no"
    )
    assert [row[0] for row in table.rows] == list(groups["subgroup"])
    assert len(groups) == 28
    [worst] = groups.query("worst_no == 1").itertuples()
    assert worst.estimate == groups.query("verdict == 'fails'")["estimate"].min()
    [row] = [row for row in table.rows if row[0] == worst.subgroup]
    assert row[1] == "fails"
    assert row[3] == f"{worst.estimate:.1%} at least 87.5%"
    assert "By neighbourhood" in ames.headings
