"""What is written to a workbook is what another library reads from it."""

from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
from python_calamine import CalamineWorkbook
from support import ROLES, made_up_sales

from avmledger.errors import InputError
from avmledger.spreadsheets import Link, Sheet, write_sheets, xlsx


@pytest.fixture
def written(tmp_path):
    def write(*sheets):
        write_sheets(tmp_path / "book.xlsx", sheets)
        return openpyxl.load_workbook(tmp_path / "book.xlsx")

    return write


def test_text_stays_the_text_that_it_was(written, tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "+1",
        "@A1",
        "007",
        "1E5",
        "http://a.b",
        "<r>&</r>",
        " a\nb ",
        "a\x01",
    ]
    sheet = written(Sheet("Text", ["=A1"], [[text] for text in texts]))["Text"]
    assert {(cell.data_type, cell.hyperlink) for (cell,) in sheet.rows} == {("s", None)}
    book = CalamineWorkbook.from_path(tmp_path / "book.xlsx")
    read = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [text for (text,) in read] == ["=A1", *texts]


def test_what_excel_would_round_or_misread_becomes_text(written):
    kept = [True, 123456789012345, 0.1, datetime(2024, 2, 29, 13, 5, 7), None]
    changed = [
        (Decimal("2.50"), 2.5),
        (date(2024, 2, 29), datetime(2024, 2, 29)),
        (1234567890123456, "1234567890123456"),
        (Decimal("0.12345678901234567"), "0.12345678901234567"),
        (float("-inf"), "-Infinity"),
        (float("nan"), "NaN"),
        (date(1899, 5, 1), "1899-05-01"),
        ([1, "a"], '[1, "a"]'),
    ]
    pairs = [*zip(kept, kept, strict=True), *changed]
    sheet = written(Sheet("Values", ["value"], [[value] for value, _ in pairs]))["Values"]
    assert [value for (value,) in sheet.values][1:] == [read for _, read in pairs]


@pytest.mark.parametrize("title", ["", "A title"])
def test_rows_past_the_limit_go_on_in_another_sheet(written, monkeypatch, title):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 10)
    book = written(Sheet("Rows", ["n"], ([n] for n in range(18)), title=title))
    assert book.sheetnames[:2] == ["Rows", "Rows (2)"]
    assert len(book.sheetnames) == (4 if title else 2)
    assert max(sheet.max_row for sheet in book) == 10
    assert [row[0] for sheet in book for row in sheet.values if type(row[0]) is int] == [*range(18)]


@pytest.mark.parametrize("text", ["x" * 32_768, "🏠" * 16_384], ids=["long", "wide"])
def test_text_past_the_limit_is_kept_in_parts(written, text):
    book = written(Sheet("Notes", ["note"], [[text[1:]], [text]]))
    assert book["Notes"]["A2"].value == text[1:]
    assert "'Long text'" in book["Notes"]["A3"].value
    parts = list(book["Long text"].values)[1:]
    assert {part[:2] for part in parts} == {("Notes", "A3")}
    assert "".join(part[3] for part in parts) == text


def test_names_are_made_fit_for_excel_and_links_follow_them(written):
    names = ["a/b: 'c'?", "History", "x" * 40, "X" * 41]
    index = Sheet("Index", ["sheet"], [[Link(name)] for name in names])
    book = written(index, *(Sheet(name, ["n"], []) for name in names))
    assert book.sheetnames[1:] == ["a b c", "History (2)", "x" * 31, "X" * 27 + " (2)"]
    targets = [cell.hyperlink.location for (cell,) in list(book["Index"].rows)[1:]]
    assert [target.split("!")[0].strip("'") for target in targets] == book.sheetnames[1:]


def test_too_many_columns_are_refused_and_leave_no_file(written, tmp_path):
    with pytest.raises(InputError, match="16,384 columns"):
        written(Sheet("Wide", ["n"] * 16_385, []))
    assert list(tmp_path.iterdir()) == []


def test_a_query_is_written_with_its_text_and_checkpoint(cli, ledger, tmp_path):
    run = ledger.run(made_up_sales(30), splits=1, **ROLES)
    query = "select property_id, sold_on, price from sales order by sale_no"
    cli("sql", query, "-o", "sales.xlsx")
    book = openpyxl.load_workbook(tmp_path / "sales.xlsx")
    expected = made_up_sales(30)[["parcel", "sold", "price"]]
    assert list(book["Result"].values)[1:] == list(expected.itertuples(index=False, name=None))
    assert (book["Result"].freeze_panes, book["Result"].auto_filter.ref) == ("A2", "A1:C31")
    assert list(book["Query"].values)[1] == (query, run.checkpoint)
