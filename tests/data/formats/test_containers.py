import csv
import gzip
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from base64 import b64encode
from datetime import date, datetime

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

from avmledger.data import limits
from avmledger.errors import InputError


def as_parquet(rows, path):
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    duckdb.from_df(frame).write_parquet(str(path))
    return path


def test_a_clean_file_is_read_cell_for_cell(rows, save, read):
    path = save(rows)
    sales = read(path)
    parcels, days, districts, areas, _, prices = map(list, zip(*rows[1:], strict=True))
    district = sales.columns["district"]
    assert (sales.name, sales.sha256) == ("sales", hashlib.sha256(path.read_bytes()).hexdigest())
    assert sales.source_rows.tolist() == list(range(2, 42))
    assert sales.price.tolist() == prices
    assert sales.property_ids.tolist() == parcels
    assert sales.sold_on.tolist() == days
    assert sales.columns["area"].values.tolist() == areas
    assert [district.labels[code] for code in district.values] == districts
    assert sales.features == ("sold", "district", "area", "rooms")
    assert sales.property_codes is None


@pytest.mark.parametrize(
    "form",
    [
        {"delimiter": ";"},
        {"delimiter": "\t"},
        {"delimiter": "|"},
        {"quoting": csv.QUOTE_ALL},
        {"lineterminator": "\r"},
        {"encoding": "utf-8-sig"},
        {"name": "sales.xlsx"},
    ],
    ids=str,
)
def test_each_way_of_saving_gives_the_same_sales(rows, save, read, assert_clean, form):
    assert_clean(read(save(rows, **form)))


def test_a_comma_at_the_end_of_every_line_changes_nothing(rows, save, read, assert_clean):
    assert_clean(read(save([[*row, ""] for row in rows])))


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "utf-16", "utf-16-be"])
def test_another_encoding_is_refused_until_it_is_named(rows, save, read, assert_clean, encoding):
    path = save(rows, encoding=encoding)
    with pytest.raises(InputError, match=r"on line \d.*--encoding cp1252.*--encoding utf-16"):
        read(path)
    assert_clean(read(path, encoding=encoding))


def test_a_joined_file_is_not_blamed_on_the_main_files_encoding(rows, save, read):
    areas = save([["district", "share"], ["Mühlfeld", 1]], "areas.csv", encoding="cp1252")
    with pytest.raises(InputError, match=r"areas.csv is not text in UTF-8, on line 2; save it"):
        read(save(rows, encoding="cp1252"), encoding="cp1252", join=areas, on="district")


def test_gzip_is_unpacked_whatever_it_holds(rows, save, read, assert_clean, tmp_path):
    for path in (save(rows), as_parquet(rows, tmp_path / "sales.parquet")):
        sales = read(save(gzip.compress(path.read_bytes()), f"{path.name}.gz"))
        assert_clean(sales)
        assert sales.name == "sales"


def test_a_parquet_path_is_no_pattern(rows, read, assert_clean, tmp_path):
    folder = tmp_path / "price=1"
    folder.mkdir()
    plain = as_parquet(rows, tmp_path / "plain.parquet")
    as_parquet(rows[:5], folder / "sales1x.parquet")
    path = shutil.copy(plain, folder / "sales[1]*.parquet")
    assert_clean(read(path))
    assert read(path).sha256 == hashlib.sha256(plain.read_bytes()).hexdigest()


def test_parquet_types_and_nulls(read, tmp_path):
    path = tmp_path / "typed.parquet"
    duckdb.sql(
        """from (values
        (9007199254740993, timestamptz '2022-03-01 23:30:00+00', 10.50::decimal(9, 2), 2, true),
        (null, null, 20.25, null, null)) as t(parcel, sold, price, rooms, pool)"""
    ).write_parquet(str(path))
    sales = read(path, feature=("rooms", "pool"))
    assert sales.property_ids.tolist() == ["9007199254740993", None]
    assert sales.sold_on.astype(str).tolist() == ["2022-03-01", "NaT"]
    assert sales.price.tolist() == [10.5, 20.25]
    np.testing.assert_array_equal(sales.columns["rooms"].values, [2, np.nan])
    assert sales.columns["pool"].values.tolist() == [0, -1]


def parquet_of(path, sold, metadata):
    pairs = ", ".join(f"'{key}': '{value}'" for key, value in metadata.items())
    duckdb.execute(
        f"copy (select 'A1' as parcel, {sold} as sold, 5 as price, [1, 2] as tags) "
        f"to '{path}' (format parquet, kv_metadata {{{pairs}}})"
    )
    return path


def as_pandas_notes(**sold):
    return {"pandas": json.dumps({"columns": [{"field_name": "sold", **sold}]})}


EVENING = "timestamptz '2023-01-14 23:00:00+00'"


@pytest.mark.parametrize(
    ("sold", "metadata", "day"),
    [
        (EVENING, as_pandas_notes(metadata={"timezone": "Europe/Berlin"}), "2023-01-15"),
        (EVENING, as_pandas_notes(metadata={"timezone": "+05:30"}), "2023-01-15"),
        (EVENING, as_pandas_notes(metadata={"timezone": "-05:00"}), "2023-01-14"),
        (EVENING, {"ARROW:schema": b64encode(b"\x0a\0\0\0Asia/Seoul\0").decode()}, "2023-01-15"),
        (19372, as_pandas_notes(numpy_type="period[D]"), "2023-01-15"),
        (637, as_pandas_notes(numpy_type="period[M]"), "2023-02-01"),
        (213, as_pandas_notes(numpy_type="period[Q-DEC]"), "2023-04-01"),
        (53, as_pandas_notes(numpy_type="period[Y-DEC]"), "2023-01-01"),
    ],
)
def test_parquet_dates_are_those_that_their_writer_meant(read, tmp_path, sold, metadata, day):
    assert str(read(parquet_of(tmp_path / "a.parquet", sold, metadata)).sold_on[0]) == day


@pytest.mark.parametrize(
    ("sold", "metadata", "words"),
    [
        (2000, as_pandas_notes(numpy_type="period[W-SUN]"), r"period\[W-SUN\].* is not a date"),
        (19372, {"writer": "unknown"}, "counts days, but from when"),
    ],
)
def test_counts_of_unknown_periods_are_refused(read, tmp_path, sold, metadata, words):
    with pytest.raises(InputError, match=words):
        read(parquet_of(tmp_path / "a.parquet", sold, metadata))


@pytest.fixture
def edited(rows, save):
    """A workbook of `rows` after a change to its sheet."""

    def write(change):
        path = save(rows, "book.xlsx")
        book = openpyxl.load_workbook(path)
        change(book.active)
        book.save(path)
        return path

    return write


def test_serial_days_count_from_the_workbooks_own_epoch(rows, edited, read, assert_clean):
    for row in rows[1:]:
        row[1] = (row[1] - date(1904, 1, 1)).days
    assert_clean(read(edited(lambda sheet: setattr(sheet.parent, "epoch", datetime(1904, 1, 1)))))


def test_a_merged_cell_belongs_to_each_of_its_rows(rows, edited, read):
    district = read(edited(lambda sheet: sheet.merge_cells("C2:C30"))).columns["district"]
    found = [district.labels[code] for code in district.values]
    assert found == [rows[1][2]] * 29 + [row[2] for row in rows[30:]]


def test_a_merged_price_is_no_sales_price(edited, read, excluded):
    sales = read(edited(lambda sheet: sheet.merge_cells("F3:F5")))
    assert (len(sales), excluded(sales)) == (37, dict.fromkeys([3, 4, 5], "merged price"))


def test_hidden_rows_are_read_and_remarked_on(edited, read, assert_clean):
    def hide(sheet):
        sheet.row_dimensions.group(5, 7, hidden=True)
        sheet.parent.create_sheet("Notes", 0).row_dimensions.group(1, 9, hidden=True)

    sales = read(edited(hide))
    assert_clean(sales)
    assert sales.remarks == {"hidden_rows": 3}


@pytest.mark.parametrize("name", ["sales.csv", "sales.xlsx"])
def test_an_error_cell_is_no_number_label_or_id(rows, save, read, excluded, name):
    rows[1][0] = rows[2][0] = rows[3][2] = rows[4][3] = rows[5][5] = "#REF!"
    sales = read(save(rows, name))
    assert sales.property_ids[:2].tolist() == [None, None]
    assert (sales.columns["district"].values[2], sales.readings[3].n_stray) == (-1, 1)
    assert excluded(sales) == {6: "unreadable price"}


def test_a_column_of_lists_is_no_crash(rows, read):
    frame = pd.DataFrame(rows[1:], columns=rows[0]).assign(tags=[[n] for n in range(40)])
    assert "tags" not in read(frame).columns


def test_a_frame_reads_like_a_file_and_is_hashed_by_content(rows, read, assert_clean):
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    assert_clean(read(frame.set_index("parcel")))
    assert_clean(read(frame.assign(sold=pd.to_datetime(frame.sold).dt.tz_localize("Asia/Tokyo"))))
    assert_clean(read(frame.convert_dtypes()))
    assert read(frame).name == "frame"
    assert read(frame).sha256 == read(frame.copy()).sha256
    assert read(frame).sha256 != read(frame.replace("Centro", "Centre")).sha256
    assert read(frame.astype({"rooms": "category"})).columns["rooms"].kind == "category"


def test_a_postcode_is_spelled_alike_in_every_container(rows, save, read, tmp_path):
    def with_zip(spell):
        return [[*rows[0], "zip"]] + [[*row, spell(98178 + row[4] % 2)] for row in rows[1:]]

    for source in (
        save(with_zip(" {} ".format), "text.csv"),
        save(with_zip(float), "floats.csv"),
        save(with_zip(float), "book.xlsx"),
        as_parquet(with_zip(int), tmp_path / "ints.parquet"),
    ):
        assert read(source).columns["zip"].labels == ("98178", "98179")


def test_the_sheet_with_the_named_columns_is_found(rows, save, read, assert_clean):
    path = save({"Notes": [["Read me"], ["Prices in euros"]], "2022": rows}, "book.xlsx")
    assert_clean(read(path))
    assert_clean(read(path, sheet="2"))
    with pytest.raises(InputError, match="no sheet 'Note'; did you mean 'Notes'"):
        read(path, sheet="Note")


def test_an_opendocument_sheet(rows, read, assert_clean, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = (f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "sales.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="A">{"".join(lines)}</table:table>'
        )
    assert_clean(read(tmp_path / "sales.ods"))


def test_sales_on_two_sheets_need_a_choice(rows, save, read):
    path = save({"2022": rows, "2023": rows[:11]}, "book.xlsx")
    with pytest.raises(InputError, match="'2022' and '2023'; choose with --sheet"):
        read(path)
    assert len(read(path, sheet="2023")) == 10


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b" \n\t\n", "is empty"),
        (b"parcel,sold,price\n", "no data rows"),
        (bytes(range(256)) * 20, "is not text in UTF-8"),
        ("price,area\n1,2\n".encode("utf-16-le"), "--encoding utf-16"),
        (b"$FL2@(#) IBM SPSS\xff", "is an SPSS file"),
        (b"<stata_dta><header>", "is a Stata file"),
        (b"\x72\x02\x01\x00\x06\x00", "is a Stata file"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14", "is a SAS file"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD", "is a SAS file"),
        (b"\x03\x7c\x05\x11\x78\x00\x00\x00\xe1\x00", "is a dBase file"),
        (b"PK\x03\x04broken", "cannot be opened as a workbook"),
        (b"\xd0\xcf\x11\xe0broken", "cannot be opened as a workbook"),
        (b"PAR1\x15broken", "cannot be read as Parquet"),
        (gzip.compress(b"price\n1\n" * 99)[:-9], "cut short"),
        (b"<html><table>", "HTML"),
        (b"price,note\n1," + b"x" * 200_000, "line 2, a cell of more than 131,072"),
        (b"price," * 3000 + b"\n" + b"1," * 3000, "more than 2,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(save, read, content, words):
    with pytest.raises(InputError, match=words):
        read(save(content))


def test_what_is_not_a_file_is_refused(read, tmp_path):
    for source, words in [
        (tmp_path / "absent.csv", "There is no file"),
        ("http://127.0.0.1/sales.parquet", "There is no file"),
        (tmp_path, "is a folder"),
        ([1, 2], "a path or a pandas DataFrame, not list"),
        (pd.DataFrame({"price": []}), "no data rows"),
    ]:
        with pytest.raises(InputError, match=words):
            read(source)


def test_a_wrong_encoding_is_refused(rows, save, read):
    with pytest.raises(InputError, match="'klingon' is not an encoding"):
        read(save(rows), encoding="klingon")
    with pytest.raises(InputError, match=r"not text in utf-8, on line 4\."):
        read(save(rows, encoding="cp1252"), encoding="utf-8")


def test_what_unpacks_too_far_is_refused(save, read, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 2_000_000)
    for path in (save(gzip.compress(b"1\n" * 1_000_000), "big.gz"), tmp_path / "big.xlsx"):
        with pytest.raises(InputError, match="bytes when unpacked, which is the limit"):
            read(path)


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(rows, save, read):
    path = save(rows, "book.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["XFD1000000"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match="cells in its range"):
        read(path)


def test_too_many_rows_are_refused(rows, save, read, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_ROWS", 30)
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    for source in (save(rows), save(rows, "a.xlsx"), as_parquet(rows, tmp_path / "a.pq"), frame):
        with pytest.raises(InputError, match="more than 30 rows"):
            read(source)


def test_csv_and_parquet_need_no_heavy_library(rows, save, tmp_path):
    script = """if True:
        import sys
        from avmledger.data.sales.read import ReadOptions, read_sales
        for path in sys.argv[1:]:
            read_sales(path, ReadOptions(target="price", date="sold", where=("district > 'A'",)))
        print(*{"pandas", "pooch", "python_calamine"} & set(sys.modules))"""
    paths = [save(rows), as_parquet(rows, tmp_path / "sales.parquet")]
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("", "")
