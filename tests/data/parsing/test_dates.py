from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avmledger.data.cells import Coded, UnclearCell, factorize
from avmledger.data.parsing.dates import read_dates
from avmledger.errors import InputError

quick = settings(derandomize=True, deadline=None, max_examples=200)


def dates(cells, date_format=None):
    return read_dates(Coded(*factorize(cells)), date_format).values.astype(str).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        "2022-09-13",
        "2022/9/13",
        "13.09.2022",
        "9/13/22",
        "9/13/2022 11:59:00 PM",
        "2022-09-13T23:30:00.5-05:00",
        "20220913T000000",
        "20220913",
        20220913.0,
        "13-SEP-22",
        "13Sep2022",
        "Tuesday, September 13th, 2022",
        "13 de septiembre de 2022",
        "2022年9月13日",
        "44817",
        44817.75,
        date(2022, 9, 13),
    ],
    ids=str,
)
def test_spellings_of_one_day(cell):
    assert dates([cell]) == ["2022-09-13"]


@pytest.mark.parametrize("cell", ["2022-07", "7/2022", "202207", "July 2022", "2022Q3", "2022-Q3"])
def test_a_month_or_quarter_is_its_first_day(cell):
    assert dates([cell]) == ["2022-07-01"]


def test_years():
    assert dates(["2013.25", "2013.0", "2012.917"]) == ["2013-03-01", "2012-12-01", "2012-11-01"]
    assert dates([2013.2, 2013.0]) == ["2013-03-15", "2013-01-01"]
    assert dates(["2013", "2014"]) == ["2013-01-01", "2014-01-01"]
    assert dates([2013.1, 2013.01], "%Y.%m") == ["2013-10-01", "2013-01-01"]


def test_one_date_settles_the_order_of_the_others():
    assert dates(["01/02/2022", "13/02/2022", "", "31/31/2022"])[::3] == ["2022-02-01", "NaT"]
    assert dates(["01/02/2022", "02/13/2022"])[0] == "2022-01-02"


MONTHLY = [f"{month}/1/{year}" for month in range(1, 13) for year in (2021, 2022, 2023)]


@pytest.mark.parametrize(
    ("cells", "date_format"),
    [
        (["01/02/2022"], None),
        (["13/09/22"], None),
        (["13/02/2022", "02/13/2022"], None),
        ([*MONTHLY, "13/1/2022"], None),
        (["2022.01", "2022.11"], None),
        ([*MONTHLY, "13/1/2022"], "%m/%d/%Y"),
        (
            [date(2022, 1, day) for day in range(1, 9)] + [f"{d}/1/2022" for d in range(13, 20)],
            None,
        ),
    ],
)
def test_dates_that_need_a_guess_are_refused(cells, date_format):
    with pytest.raises(UnclearCell):
        dates(cells, date_format)


def test_a_refusal_names_the_cell_and_the_formats_that_settle_it(save, read):
    path = save("parcel,sold,price\n1,9.1.2022,5\n")
    with pytest.raises(
        InputError, match=r"'sold', '9.1.2022' on line 2 .*'%d.%m.%Y' or '%m.%d.%Y'"
    ):
        read(path)
    assert read(path, date_format="%m.%d.%Y").sold_on.tolist() == [date(2022, 9, 1)]


def test_a_stated_format_restores_a_lost_zero():
    assert dates([1122022.0, "13122022"], "%d%m%Y") == ["2022-12-01", "2022-12-13"]


def test_a_stray_date_is_missing_but_a_column_of_them_is_refused(rows, save, read):
    rows[3][1] = "pending"
    sales = read(save(rows))
    assert np.flatnonzero(np.isnat(sales.sold_on)).tolist() == [2]
    assert sales.readings[1].n_stray == 1
    with pytest.raises(InputError, match=r"'district'.* is not a date.*--date-format"):
        read(save(rows), date="district")


def test_a_decimal_year_stays_a_number(save, read):
    sales = read(save("parcel,sold,price\n1,2013.25,5\n2,2013.0,6\n"))
    assert sales.columns["sold"].values.tolist() == [2013.25, 2013.0]
    assert sales.sold_on.tolist() == [date(2013, 3, 1), date(2012, 12, 1)]


FORMATS = ["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d"]
FORMATS += ["%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%m/%d/%Y %H:%M"]


@quick
@given(st.lists(st.integers(0, 25_000), min_size=1, max_size=6), st.sampled_from(FORMATS))
def test_written_dates_are_read_rightly_or_refused(offsets, date_format):
    days = [date(1970, 1, 1) + timedelta(offset) for offset in offsets]
    cells = [day.strftime(date_format) for day in days]
    try:
        found = dates(cells)
    except UnclearCell:
        found = dates(cells, date_format)
    assert found == list(map(str, days))


@quick
@given(st.lists(st.text("0123/-. :TQjan²٣", max_size=12) | st.text(), min_size=1))
def test_any_text_is_a_plausible_date_a_gap_or_a_clear_error(cells):
    try:
        found = dates(cells)
    except UnclearCell as unclear:
        assert "--date-format" in unclear.problem
    else:
        assert all(day == "NaT" or "1599" < day < "2201" for day in found)
