"""docs/validators.md, from the vendors' files to the next quarter, as its reader would type it."""

import re
import tomllib

import pytest
from report.conftest import PageParser
from support import DOCS, follow_page

import avmledger

PAGE = (DOCS / "validators.md").read_text("utf-8")


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    return follow_page(PAGE, tmp_path_factory.mktemp("page"))


def test_the_page_shows_the_plan_that_it_runs(followed):
    shown = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    plan = tomllib.loads((followed[0] / "q1.toml").read_text())
    assert shown == {key: plan[key] for key in shown} | {"supplier": plan["supplier"][:1]}


def test_the_commands_find_what_the_page_says(followed):
    folder, printed = followed
    assert re.search(r"Region North PPE10 [-+%.,\d to]+run 1 is better", printed["diff 1 2"])
    assert re.search(r"Region Central PPE10 [-+%.,\d to]+run 2 is better", printed["diff 1 2"])
    assert "Run 7 holds: Cascade 1" in printed["run q2.toml --cascade 1"]
    assert "independent samples" in printed["diff 1 4"]
    assert re.search(r"PPE10 [-+%.,\d to]+run 7 is better", printed["diff 6 7"])
    assert "q1.html matches the ledger" in printed["verify --report q1.html"]
    firsts = avmledger.Ledger(folder / "avmledger.duckdb").sql(
        "select distinct area ->> 0, name from cascade_ranks where position = 1 and cell_no > 0"
    )
    assert sorted(map(tuple, firsts.values)) == [
        ("Central", "Birch"),
        ("North", "Acme"),
        ("South", "Cedar"),
    ]


def test_the_report_compares_on_common_sales_and_certifies_nothing(followed):
    page = PageParser((followed[0] / "q1.html").read_text("utf-8"))
    figures, text = {f.title: f for f in page.figures}, " ".join("".join(page.words).split())
    claims = avmledger.Ledger(followed[0] / "avmledger.duckdb").sql(
        "select *, valuation / price - 1 as error from claims where run_id <= 3"
    )
    errors = claims.pivot(index="sale_no", columns="run_id", values="error")
    common = errors.dropna()[2]
    assert figures["Accuracy on the common sales"].rows[1] == [
        "2: Birch",
        f"{errors[2].notna().mean():.1%}",
        f"{len(common):,}",
        f"{(common.abs().round(9) <= 0.1).mean():.1%}",
        f"{common.abs().median():.1%}",
        f"{common.median():+z.1%}",
        f"{(common.round(9) > 0.2).mean():.1%}",
    ]
    bands = {(band, n_sales) for band, _, n_sales, *_ in figures["Accuracy by value"].rows}
    assert len(bands) == 5 and sum(int(n_sales) for _, n_sales in bands) == len(common)
    assert figures["More than chance?"].rows[0][:3] == ["2 less 1", "Hit rate", "run 1 is better"]
    assert figures["Cascade 1"].rows[1][1].startswith("Birch (")
    assert figures["Samples drawn"].rows[0][:3] == ["1", "30", "Region"]
    assert text.count("It certifies nothing") == 3 and text.count("A ledger cannot show") == 15
    assert "sign-off: conditional (Model risk, unsigned)" in text
