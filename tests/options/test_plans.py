"""A plan holds the same options as the command line and the API, and makes the same run."""

from datetime import date

import pandas as pd
import pytest
from support import ROLE_OPTIONS, ROLES, made_up_sales, strict_json, vendor_sales

import avmledger
from avmledger import InputError
from avmledger.options.plans import options_from
from avmledger.options.run import CompareOptions, RunOptions

ROLE_LINES = 'data = "sales.csv"\ntarget = "price"\nid = "parcel"\ndate = "sold"\n'


@pytest.fixture
def plan(tmp_path):
    """Writes a plan beside its files, in a folder that is not the working one."""
    folder = tmp_path / "audit"
    folder.mkdir()
    made_up_sales(120).to_csv(folder / "sales.csv", index=False)

    def write(lines, start=ROLE_LINES):
        (folder / "audit.toml").write_text(start + lines, "utf-8")
        return folder / "audit.toml"

    return write


def test_a_plan_its_options_and_its_keywords_are_one_run(cli, ledger, plan):
    path = plan(
        'valuation = "value"\nvalued_on = 2021-12-31\nassessment_level = 0.5\nlevel = 80\n'
        'min_price = 1000\nsplits = 2\njoin = "areas.csv"\non = "district"\ngroup = ["share"]\n'
        'profile = "strict.toml"\n'
    )
    folder = path.parent
    vendor_sales(120).to_csv(folder / "sales.csv", index=False)
    pd.DataFrame({"district": ["Centre", "North"], "share": [1, 2]}).to_csv(folder / "areas.csv")
    (folder / "strict.toml").write_text("cod = [5, 12]")
    assert strict_json(cli("run", "audit/audit.toml", "--json"))["is_new"]
    words = (
        "--valuation value --valued-on 2021-12-31 --assessment-level 0.5 --level 0.8 --splits 2 "
        "--min-price 1000 --join audit/areas.csv --on district --group share "
        "--profile audit/strict.toml --json"
    )
    assert not strict_json(cli("run", "audit/sales.csv", *ROLE_OPTIONS, *words.split()))["is_new"]
    keywords = {"valuation": "value", "valued_on": date(2021, 12, 31), "assessment_level": 0.5}
    keywords |= {"level": "80%", "min_price": 1e3, "splits": 2, "on": "district", "group": "share"}
    files = {"join": folder / "areas.csv", "profile": folder / "strict.toml"}
    assert not ledger.run(folder / "sales.csv", **ROLES, **keywords, **files).is_new
    assert not avmledger.run(path, ledger=ledger).is_new
    assert len(ledger.runs()) == 1


def test_given_options_override_the_plan(plan):
    path = plan('splits = 7\ngroup = ["district", "rooms"]\ntime_adjust = false\n')
    options = options_from(RunOptions, {"data": path, "group": "area", "splits": None})
    assert (options.group, options.splits, options.target) == (("area",), 7, "price")


def test_a_plan_can_name_its_ledger_and_report(cli, plan):
    path = plan('splits = 1\nledger = "kept.duckdb"\nreport = "audit.html"\n')
    assert "check 1 --ledger audit/kept.duckdb" in cli("run", "audit/audit.toml").stdout
    assert path.with_name("audit.html").exists()
    cli("run", "audit/audit.toml", "--ledger", "other.duckdb", "--dry-run")
    assert avmledger.Ledger(path.with_name("kept.duckdb")).get_run().run_id == 1


def test_one_plan_serves_both_commands(cli, ledger, plan):
    path = plan('model = "ols"\nmethod = "log"\ncompare.model = "knn"\ngrid.knn.n_neighbors = [3]')
    compared = strict_json(cli("compare", path, "--json"))
    assert compared["settings"]["grids"] == {"knn": {"n_neighbors": [3]}}
    grid = {"knn": {"n_neighbors": [3]}}
    assert not ledger.compare(path.with_name("sales.csv"), **ROLES, model="knn", grid=grid).is_new
    assert options_from(RunOptions, {"data": path}).model == ("ols",)


def test_built_in_names_are_not_paths(plan):
    options = options_from(RunOptions, {"data": plan('data = "ames"\nprofile = "income"', "")})
    assert (options.data, options.profile) == ("ames", "income")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (ROLE_LINES + "valued-on = 2026-01-01", "did you mean 'valued_on'"),
        (ROLE_LINES + 'splits = "ten"', "--splits takes a whole number, not 'ten'"),
        (ROLE_LINES + "level = [0.8, 0.9]", "--level takes a share"),
        (ROLE_LINES + 'time_adjust = "no"', "true or false"),
        (ROLE_LINES + 'target = "again"', "cannot be read as TOML"),
        (ROLE_LINES + 'compare.method = "log"', "no option 'method'"),
        (ROLE_LINES + "dry_run = true", "no option 'dry_run'"),
        ('target = "price"', "names no file of sales"),
    ],
)
def test_a_faulty_plan_is_refused_by_name(plan, lines, message):
    with pytest.raises(InputError, match=message) as refusal:
        options_from(RunOptions, {"data": plan(lines, "")})
    assert "audit.toml" in str(refusal.value)


def test_supplied_figures_are_no_feature_of_a_comparison(plan):
    with pytest.raises(InputError, match="no models to compare"):
        options_from(CompareOptions, {"data": plan('valuation = "area"')})
