import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from avmledger.errors import InputError

both_containers = pytest.mark.parametrize("name", ["sales.csv", "sales.xlsx"])


@both_containers
def test_titles_and_empty_rows_are_passed_over(rows, save, read, assert_clean, name):
    top = [["Sales, 2022"], ["Sold", "2024-01-31"], [], ["Deed", "", "House", "", "", "Money"]]
    sales = read(save([*top, *rows[:3], [], *rows[3:], [""] * 6], name))
    assert_clean(sales)
    assert sales.source_rows[:4].tolist() == [6, 7, 9, 10]
    assert (len(sales.excluded_rows), sales.remarks) == (0, {"title_rows": 3})


def test_export_details_are_not_the_header_of_a_narrow_table(save, read):
    sales = read(save("Sold,2024-01-31\nparcel,sold,price\n1,2022-01-13,5\n2,2022-01-14,6\n"))
    assert sales.price.tolist() == [5, 6]


def test_names_match_in_any_case_and_with_padding(rows, save, read, assert_clean):
    rows[0] = [f" {name.upper()} " for name in rows[0]]
    sales = read(save(rows))
    assert_clean(sales)
    assert (sales.options.target, sales.options.id) == ("PRICE", ("PARCEL",))


@both_containers
def test_rows_that_are_not_sales_are_accounted_for(rows, save, read, assert_clean, excluded, name):
    units = ["", "", "", "m²", "count", "EUR"]
    subtotal = ["", "", "Centro", "Subtotal", "", 1_234_000]
    foot = [["Total", "", "", 5000, 120, 9e6], ["Average", "", "", 125, 3, 225_000]]
    note = ["Source: the land register", "", "", "", "", ""]
    sales = read(
        save([rows[0], units, *rows[1:9], subtotal, rows[0], *rows[9:], *foot, note], name)
    )
    assert_clean(sales)
    assert excluded(sales) == {
        2: "heading row",
        11: "total row",
        12: "heading row",
        45: "total row",
        46: "total row",
        47: "note row",
    }


def test_a_total_with_no_label_is_known_by_its_sum(rows, save, read, assert_clean, excluded):
    sales = read(save([*rows, ["", "", "", "", "", sum(row[5] for row in rows[1:])]]))
    assert_clean(sales)
    assert excluded(sales) == {42: "total row"}


def test_sales_that_mention_a_total_or_an_average_stay(rows, save, read):
    rows[5][2:4] = ["Total Homes Ltd", ""]
    assert len(read(save(rows))) == 40
    grades = [["grade", "area", "price"]] + [
        [grade, "" if grade == "Average" else 90 + n, 1000 + n]
        for n, grade in enumerate(["Total", "Good", "Good", "Average"] * 5)
    ]
    assert len(read(save(grades), id=(), date=None)) == 20


def test_a_first_row_with_no_figures_is_not_a_heading(rows, save, read, excluded):
    rows[1] = ["A-1", "", "Centro", "NA", "", ""]
    assert excluded(read(save(rows))) == {2: "no price"}


def test_source_rows_are_the_lines_of_the_file(rows, save, read):
    rows[2][2] = "Old\nTown"
    assert read(save(rows)).source_rows[:4].tolist() == [2, 3, 5, 6]


def test_line_numbers_hold_far_into_a_file(save, read, excluded):
    lines = ["price,area", *(f"{1000 + n},{n % 7}" for n in range(1500))]
    lines[700], lines[1200] = "", ",3"
    assert excluded(read(save("\n".join(lines)), id=(), date=None)) == {1201: "no price"}


@both_containers
def test_a_file_with_no_header_needs_its_columns_named(rows, save, read, assert_clean, name):
    path = save(rows[1:], name)
    with pytest.raises(InputError, match=r"has no header.*--columns"):
        read(path)
    with pytest.raises(InputError, match=r"--columns names 2 columns, but .* has 6"):
        read(path, columns=("parcel", "price"))
    assert_clean(read(path, columns=tuple(rows[0])))


@pytest.mark.parametrize("line", [0, 5])
def test_a_row_of_mostly_text_is_no_header_even_if_its_price_is_named(rows, save, read, line):
    wordy = [
        [f"{{K-{row[0]}}}", row[5], row[2], *"SNFABCD"[: 7 - n % 2], *[""] * (n % 2)]
        for n, row in enumerate(rows[1:])
    ]
    with pytest.raises(InputError, match=r"has no header: line 1 .*--columns"):
        read(save(wordy), target=str(wordy[line][1]), id=(), date=None)


@pytest.mark.parametrize("header", [["parcel", "2021", "2022"], ["0", "1", "2"]])
def test_years_and_positions_can_be_headings(rows, save, read, header):
    path = save([header, *([f"P{row[0]}", row[5] - 500, row[5]] for row in rows[1:])])
    assert read(path, target=header[2], id=(), date=None).price.tolist() == [r[5] for r in rows[1:]]


def test_data_above_the_header_is_not_dropped(rows, save, read):
    with pytest.raises(InputError, match="data on line 1, above its header on line 4"):
        read(save([*rows[1:4], rows[0], *rows[4:]]))


def test_row_numbers_as_r_writes_them(rows, save, read, assert_clean):
    numbered = [rows[0], *([n, *row] for n, row in enumerate(rows[1:], start=1))]
    assert_clean(read(save(numbered, delimiter="\t")))


def test_thousands_commas_without_quotes_do_not_shift_the_columns(save, read):
    with pytest.raises(InputError, match="3 fields on line 2, but its header has 2"):
        read(save("parcel,price\n1,211,500\n2,305,250\n"), date=None)


def test_a_long_row_is_refused_and_a_short_one_excluded(rows, save, read, excluded):
    with pytest.raises(InputError, match="7 fields on line 42"):
        read(save([*rows, [*rows[1], "000"]]))
    assert excluded(read(save([*rows, rows[1][:4]]))) == {42: "incomplete row"}
    with pytest.raises(InputError, match="10 lines with fewer fields"):
        read(save([*rows, *[rows[1][:4]] * 10]))


def test_a_header_fused_with_the_first_row_is_refused(rows, save, read):
    with pytest.raises(InputError, match="on line 1 has 11 fields"):
        read(save(save(rows).read_bytes().replace(b"\r\n", b"", 1)))


@pytest.mark.parametrize("closing", ["", '"'])
def test_a_stray_quote_swallows_no_rows(save, read, closing):
    text = f'area,style,price\n1,a,10\n2,"b,20\n3,c,30\n4,d{closing},40\n5,e,50\n'
    with pytest.raises(InputError, match="on line 3, a quote that is not closed"):
        read(save(text), id=(), date=None)


def test_names_are_made_unique_and_safe(rows, save, read):
    rows[0][2:5] = ["", 'a"; drop table x; --', "sale_no"]
    sales = read(
        save(rows), keep=("SALE_NO",), include=rows[0][3], where=('"a""; drop table x; --" > 0',)
    )
    assert list(sales.columns) == ["sold", "column_3", 'a"; drop table x; --', "sale_no_", "price"]


def test_neither_of_two_columns_with_one_name_is_chosen_silently(rows, save, read):
    rows[0][3] = "Price"
    with pytest.raises(InputError, match="they are Price_1 and price_2"):
        read(save(rows))
    assert read(save(rows), target="price_2").price[0] == rows[1][5]


PIECES = ["price", "sold", "parcel", ",", ",", ";", "\n", "\n", '"', " ", "\t", "1", "20", "0"]
PIECES += [".", "-", "1/2/2022", "2022-01-13", "Total", "NA", "é", "\0", "$", "e9", "%"]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.sampled_from(["", "price,sold\n", "price\n"]), st.lists(st.sampled_from(PIECES)))
def test_any_text_gives_sales_or_a_refusal(save, read, header, pieces):
    try:
        sales = read(save(header + "".join(pieces)), id=(), date=None)
    except InputError as error:
        assert str(error).endswith((".", "?", ","))
    else:
        assert (sales.price > 0).all()
        assert not set(sales.source_rows) & set(sales.excluded_rows)
