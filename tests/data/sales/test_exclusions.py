import pytest

from avmledger.errors import InputError


def test_each_bad_price_has_its_reason(rows, save, read, assert_clean, excluded):
    prices = ["", "NA", "on request", 0, 10, -5000]
    sales = read(save(rows + [[f"9{n}", *rows[1][1:5], price] for n, price in enumerate(prices)]))
    assert_clean(sales)
    reasons = ["no price"] * 2 + ["unreadable price"] + ["nominal price"] * 3
    assert excluded(sales) == dict(enumerate(reasons, start=42))


def test_nominal_is_under_a_thousandth_of_the_median_or_min_price(save, read):
    path = save("price\n99\n100\n100000\n100000\n100000\n")
    assert read(path, id=(), date=None).price.min() == 100
    assert read(path, id=(), date=None, min_price=0).price.min() == 99
    assert len(read(path, id=(), date=None, min_price=100_000)) == 3


def test_a_repeat_of_property_date_and_price_is_excluded(rows, save, read, excluded):
    resale = [*rows[2][:5], 777_000]
    sales = read(save([*rows, rows[1], resale]))
    assert excluded(sales) == {42: "repeated sale"}
    assert sales.property_codes.tolist() == [*range(40), 1]
    assert sales.n_lookalikes == 0


def test_without_id_and_date_lookalikes_are_kept_and_counted(rows, save, read):
    nearly = [*rows[1][:4], 9, rows[1][5]]
    sales = read(save([*rows, rows[1], rows[1], nearly]), date=None)
    assert (len(sales), sales.n_lookalikes) == (43, 2)


def test_rows_with_no_id_are_separate_properties(save, read):
    lines = [f"{parcel},2022-01-13,5" for parcel in ("", "NULL", "NULL", " 07", "7")]
    sales = read(save("\n".join(["parcel,sold,price", *lines, "07,2023-01-13,6"])))
    assert sales.property_ids.tolist() == [None, None, None, "07", "7", "07"]
    assert sales.property_codes.tolist() == [0, 1, 2, 3, 4, 3]
    assert sales.n_lookalikes == 2


def test_several_id_columns_are_joined_without_ambiguity(save, read):
    path = save("block,lot,price\n1,23,5\n12,3,5\na|b,c,5\na,b|c,5\n,,5\n")
    sales = read(path, id=("block", "lot"), date=None)
    assert sales.property_ids.tolist() == ["1|23", "12|3", r"a\|b|c", r"a|b\|c", None]
    assert sales.property_codes is None


def test_ids_that_a_spreadsheet_rounded_are_refused(save, read):
    with pytest.raises(InputError, match=r"'7.13E\+09' on line 2 is an id that has been rounded"):
        read(save("parcel,price\n7.13E+09,5\n"), date=None)


def test_every_lot_of_a_deed_is_excluded(save, read, excluded):
    path = save("deed,parcel,price\nA,1,50\nA,2,50\nB,3,60\nB,3,60\nC,4,70\nC,5,\n,6,80\n,7,80\n")
    sales = read(path, date=None, sale_key=("deed",))
    assert excluded(sales) == {
        2: "multi-parcel sale",
        3: "multi-parcel sale",
        5: "repeated sale",
        6: "multi-parcel sale",
        7: "no price",
    }
    assert "deed" not in sales.columns


def test_a_file_with_no_usable_row_says_why(save, read):
    with pytest.raises(InputError, match=r"left out: no price \(1\) and nominal price \(2\)"):
        read(save("parcel,price\n1,\n2,0\n3,0\n"), date=None)


def test_a_target_of_text_is_refused(rows, save, read):
    with pytest.raises(InputError, match=r"'district', '.*' on line 2 is not a number"):
        read(save(rows), target="district")
