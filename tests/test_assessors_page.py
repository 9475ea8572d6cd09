"""docs/assessors.md, from the county's files to the workbook, as its reader would type it."""

import re
import tomllib

import pandas as pd
import pytest
from support import DOCS, follow_page

PAGE = (DOCS / "assessors.md").read_text("utf-8")


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    return follow_page(PAGE, tmp_path_factory.mktemp("page"))


def test_the_page_shows_the_plan_that_it_runs(followed):
    shown = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    assert shown == tomllib.loads((followed[0] / "2026.toml").read_text())


def test_the_commands_find_what_the_page_says(followed):
    folder, printed = followed
    summary = printed["run 2026.toml --report study.xlsx"]
    assert "Run 1 fails" in summary and "25 portfolio deed" in summary
    assert "The values follow the sales in Eastport:" in summary
    assert "Run 2 holds" in printed["run 2025.toml"]
    assert re.search(r"Class Commercial median ratio [-.,\d toand]+more than", printed["diff 2 1"])
    years = (folder / "years.html").read_text()
    assert re.search(r"Level by year.*in 2025 to\s+0.9\d+ in 2026", years, re.DOTALL)


def test_the_workbook_has_the_sheets_that_the_page_names(followed):
    sheets = pd.read_excel(followed[0] / "study.xlsx", None, header=2, engine="openpyxl")
    named = re.findall(r"^\| ([A-Z][\w; ]+) \| [A-Z]", PAGE.partition("| Sheet |")[2], re.MULTILINE)
    assert len(named) == 5 and set("; ".join(named).split("; ")) <= set(sheets)
    assert (
        sheets["Equalization"].set_index("Stratum")["Median ratio"]["Commercial"].round(2) == 0.85
    )
    groups = sheets["Ratios by stratum and group"].set_index("Group")
    assert groups.index[groups["Equity"] == "fails"].tolist() == ["Clayton"]
    gifts = sheets["Sales"].query("Price == 5000")
    assert len(gifts) and set(gifts["Property"]) <= set(sheets["Trimmed sales"]["Property"])


def test_the_study_can_be_worked_out_again_from_the_sheet_of_sales(followed):
    names = ["Sales", "Ratio study", "Trimmed sales"]
    sheets = pd.read_excel(followed[0] / "study.xlsx", names, header=2, engine="openpyxl")
    sales, study = sheets["Sales"], sheets["Ratio study"].set_index("Statistic")["Value"]
    kept = sales.query("Trimmed == 'no'")
    ratios = kept["Assessed value"] / kept["Legal level"] / kept["Price"]
    cod = 100 * (ratios / ratios.median() - 1).abs().mean()
    assert [ratios.median(), cod] == pytest.approx(
        study[["Median ratio (level)", "COD (uniformity)"]].tolist(), rel=1e-9
    )
    assert (kept["Assessed value"] % 1 == 0).all() and set(kept["Legal level"]) == {0.1, 0.25}
    assert (sales["Trimmed"] == "yes").sum() == sheets["Trimmed sales"]["Ratio"].count()
