"""`init` writes a plan that runs, and guesses at nothing."""

import re
import tomllib

import numpy as np
import pytest
from support import made_up_sales, vendor_sales

import avmledger
from avmledger import InputError


@pytest.fixture
def drafted(tmp_path):
    def draft(sales, **options):
        sales.to_csv(tmp_path / "sales.csv", index=False)
        path = avmledger.init(tmp_path / "sales.csv", output=tmp_path / "audit.toml", **options)
        return path.read_text("utf-8")

    return draft


def test_the_plan_runs_as_written_from_another_folder(cli, ledger, tmp_path):
    made_up_sales(80).to_csv(tmp_path / "sales.csv", index=False)
    (tmp_path / "plans").mkdir()
    assert "avmledger run plans/q1.toml" in cli("init", "sales.csv", "-o", "plans/q1.toml").stdout
    plan = tomllib.loads((tmp_path / "plans/q1.toml").read_text())
    assert plan.items() >= {"data": "../sales.csv", "target": "price", "id": "parcel"}.items()
    ledger.run(tmp_path / "plans/q1.toml", splits=1, regime="random")
    assert ledger.runs()[["model", "method"]].values.tolist() == [["ensemble", "adaptive"]]
    assert "ensemble" in cli("compare", "plans/q1.toml", "--dry-run").stdout


def test_every_column_is_listed_with_what_becomes_of_it(drafted):
    text = drafted(made_up_sales().assign(**{"owner": "Jane Roe", 'odd "\u202e name': 1}))
    assert tomllib.loads(text)["date"] == "sold"
    fates = {
        "parcel": "id",
        "price": "price",
        "sold": "date",
        "area": "feature",
        "owner": "left out",
    }
    for name, fate in fates.items():
        assert re.search(f"^#   {name} +{fate}", text, re.MULTILINE), name
    assert '# group = ["district"]' in text


def test_an_unsure_role_gets_candidates_and_no_value(drafted, ledger, tmp_path):
    sales = made_up_sales()
    text = drafted(sales.assign(**{"Sale Price": sales["price"] + 1000}))
    assert "target" not in tomllib.loads(text)
    assert '# target = "price"' in text and '# target = "Sale Price"' in text
    with pytest.raises(InputError, match="--target"):
        ledger.run(tmp_path / "audit.toml")


def test_a_feature_that_gives_the_price_away_is_ignored(drafted):
    sales = made_up_sales()
    text = drafted(sales.assign(price_per_m2=np.round(sales["price"] / sales["area"], 2)))
    assert tomllib.loads(text)["ignore"] == "price_per_m2"


def test_given_options_go_into_the_plan(drafted, ledger, tmp_path):
    plan = tomllib.loads(drafted(vendor_sales(100), valuation="value", group="district", splits=1))
    assert (plan["valuation"], plan["group"], "model" in plan) == ("value", "district", False)
    assert "district" in set(ledger.run(tmp_path / "audit.toml").subgroup_metrics["dimension"])


def test_an_edited_plan_is_kept(drafted):
    drafted(made_up_sales())
    with pytest.raises(InputError, match="--force"):
        drafted(made_up_sales())
    assert "splits = 3" in drafted(made_up_sales(), splits=3, force=True)
