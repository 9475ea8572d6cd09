"""The workbook holds what the page shows, uncut, and as numbers."""

import re
from datetime import datetime

import openpyxl
import pytest
from support import ROLES, made_up_sales, vendor_sales

from avmledger.report.evidence.match import check_report
from avmledger.report.filters import Column
from avmledger.report.workbook.cells import sheet_columns
from avmledger.spreadsheets import Cell

# Figures that only picture some of the sales.
PICTURES = {"Map of misses", "Intervals and the prices that followed"}


class Workbook:
    def __init__(self, path):
        self.book = openpyxl.load_workbook(path)
        self.titles = [sheet["A1"].value for sheet in self.book]

    def cells(self, name):
        sheet = self.book[name]
        headings, *rows = sheet[sheet.auto_filter.ref]
        return [dict(zip([h.value for h in headings], row, strict=True)) for row in rows]

    def rows(self, name):
        return [{key: cell.value for key, cell in row.items()} for row in self.cells(name)]


@pytest.fixture(scope="module")
def live(fitted, tmp_path_factory):
    return Workbook(fitted.ledger.report(tmp_path_factory.mktemp("book") / "fitted.xlsx"))


@pytest.fixture(scope="module")
def two(new_ledger):
    """Two valuers in 20 towns, which is more than the page lists."""
    sales = vendor_sales(700).assign(town=lambda sales: [f"={n % 20}+1" for n in sales.index])
    sales["low"] = (sales["value"] * 0.7).round()
    sales.loc[[4, 9], "price"] = None
    sales.loc[11, "low"] = None
    ledger = new_ledger()
    path = ledger.file.path.with_name("two.xlsx")
    ledger.run_all(sales, **ROLES, valuation=["value", "low"], group="town", splits=1, report=path)
    return sales, ledger, Workbook(path)


def test_every_figure_of_the_page_has_its_sheet(fitted, live):
    assert len(fitted.figures) > 15
    assert {figure.title for figure in fitted.figures} - set(live.titles) == PICTURES
    linked = [row["Sheet"] for row in live.rows("Contents")]
    assert ["Summary", "Contents", *linked] == live.book.sheetnames
    assert [row["Rows"] for row in live.rows("Contents")] == [len(live.rows(n)) for n in linked]


def test_the_summary_and_the_provenance_are_the_ledgers(fitted, live, hostile):
    assert live.rows("Summary")[0]["Verdict"] == fitted.ledger.runs().verdict.item()
    provenance = {row["Subject"]: row["Detail"] for row in live.rows("Provenance")}
    assert provenance["Checkpoint"] in fitted.text
    assert fitted.ledger.sql("from datasets").sha256.item() in provenance["Data"]
    [signoff] = live.rows("Sign-off")
    assert (signoff["Reviewer"], type(signoff["When"])) == (hostile, datetime)
    texts = [v for sheet in live.book for row in sheet.values for v in row if isinstance(v, str)]
    assert [text for text in texts if re.search(r"&#?\w+;|</(?!script)", text)] == []


def test_every_finding_is_listed_with_its_whole_number(two):
    _, ledger, book = two
    assert [row["Verdict"] for row in book.rows("Summary")] == ledger.runs().verdict.tolist()
    found = ledger.sql("select run_id, verdict, estimate from findings where estimate is not null")
    rows = [row for row in book.rows("Findings") if row["Found"] is not None]
    listed = sorted((int(row["Run"][0]), row["Verdict"], row["Found"]) for row in rows)
    for row, expected in zip(listed, sorted(found.itertuples(index=False)), strict=True):
        assert row == (*expected[:2], pytest.approx(expected[2], rel=1e-9, abs=1e-12))


def test_a_table_that_the_page_cuts_is_whole(two):
    sales, _, book = two
    towns = [row for row in book.cells("Ratios by group") if row["Grouped by"].value == "town"]
    assert len(towns) == 2 * 20
    first = next(
        row for row in towns if (row["Run"].value, row["Group"].value) == ("1: value", "=0+1")
    )
    own = sales[sales.town == "=0+1"]
    assert first["Median ratio"].value == pytest.approx((own.value / own.price).median())
    assert (first["Median ratio"].number_format, first["Group"].data_type) == ("0.000", "s")


def test_every_row_of_the_file_is_a_sale_or_is_excluded(two):
    sales, _, book = two
    used = [row for row in book.rows("Sales") if row["Run"] == "2: low"]
    left_out = [row for row in book.rows("Excluded sales") if row["Run"] == "2: low"]
    assert sorted(row["Row in the file"] for row in used + left_out) == [*range(1, 701)]
    assert all("price" in row["Reason"] for row in left_out)
    expected = sales.dropna(subset="price").astype(object)
    expected = expected.where(expected.notna(), None)[["parcel", "sold", "town", "price", "low"]]
    shown = ["Property", "Sold on", "town", "Price", "Valuation"]
    assert [[row[name] for name in shown] for row in used] == expected.to_numpy().tolist()


def test_a_finding_on_one_sale_is_listed(ledger, tmp_path):
    sales = made_up_sales(60)
    sales.loc[7, "area"] = 40_000
    ledger.run(sales, **ROLES, splits=1, report=tmp_path / "far.xlsx")
    [far] = [r for r in Workbook(tmp_path / "far.xlsx").rows("Findings") if r["Topic"] == "Data"]
    assert (far["Grouped by"], far["Group"], far["Tested on"]) == ("property", "0000008", None)
    assert "Area is 40,000" in far["Remark"]


def test_headings_stay_in_view_and_in_print(two):
    for sheet in two[2].book:
        assert (sheet.freeze_panes, sheet.print_title_rows) == ("A4", "$3:$3")


def test_a_workbook_keeps_its_seal_until_it_is_saved_again(two, tmp_path):
    _, ledger, book = two
    [note] = check_report(ledger.file, ledger.file.path.with_name("two.xlsx")).notes
    assert "just as it was sealed" in note
    book.book.save(tmp_path / "saved.xlsx")
    found = check_report(ledger.file, tmp_path / "saved.xlsx")
    assert (found.problems, found.notes) == ([], [])
    assert "could not be checked" in found.unchecked[0]


@pytest.mark.parametrize(
    ("show", "values", "expected"),
    [
        ("percent", [0.91234], [Cell(0.91234, "0.0%")]),
        ("signed_percent", [0.031], [Cell(0.031, "+0.0%;-0.0%;0.0%")]),
        ("amount", [1234567.8], [Cell(1234567.8, "#,##0")]),
        ("amount", [float("inf")], ["unbounded"]),
        ("p_value", [1e-7], [Cell(1e-7, '[<0.001]"<0.001";0.000')]),
        ("times", [1.256], [Cell(1.256, '0.00" times"')]),
        (lambda share: f"{share * 100:.1f}", [0.25], [Cell(25, "0.0")]),
        (lambda share: f"{1 - share:.0%}", [0.25], ["75%"]),
        ("{:g} to {:g}".format, [-0.05, 15], [Cell(-0.05, "0.00"), Cell(15, "0")]),
        ("at most {:.0%}".format, [0.5], [None, Cell(0.5, "0%")]),
    ],
)
def test_a_number_replaces_only_text_that_shows_it(show, values, expected):
    row = dict(zip("ab", values, strict=False))
    columns = sheet_columns(Column("Figure", " ".join(row), show), [row])
    assert [cell for _, (cell,) in columns] == expected
