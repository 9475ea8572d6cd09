import csv
import gzip
import hashlib
import shutil
import subprocess
import sys
import zipfile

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
        {"lineterminator": ",\n"},
        {"encoding": "utf-8-sig"},
        {"encoding": "utf-16"},
        {"encoding": "cp1252"},
        {"name": "sales.xlsx"},
    ],
    ids=str,
)
def test_each_way_of_saving_gives_the_same_sales(rows, save, read, assert_clean, form):
    assert_clean(read(save(rows, **form)))


def test_another_encoding_can_be_named(rows, save, read, assert_clean):
    assert_clean(read(save(rows, encoding="mac_roman"), encoding="mac_roman"))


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
        (bytes(range(256)) * 20, "not a workbook, Parquet or text"),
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
    with pytest.raises(InputError, match=r"not in utf-8 on line \d+; check --encoding"):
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
        print(*{"pandas", "pooch", "python_calamine", "charset_normalizer"} & set(sys.modules))"""
    paths = [save(rows), as_parquet(rows, tmp_path / "sales.parquet")]
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("", "")
