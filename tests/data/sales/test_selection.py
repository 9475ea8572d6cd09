import numpy as np
import pytest

from avmledger.data.options import ReadOptions
from avmledger.data.sales import selection
from avmledger.data.sales.read import read_properties
from avmledger.errors import InputError

USUAL = ("sold", "district", "area", "rooms")


def with_column(rows, name, cell):
    return [[*rows[0], name]] + [[*row, cell(n)] for n, row in enumerate(rows[1:])]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("BuyerName", lambda n: f"Secret {n % 4}"),
        ("grantor", lambda n: f"Secret {n % 2}"),
        ("situs_address", lambda n: f"{n % 5} Secret Road"),
        ("street", lambda n: f"Secret {n % 5} Road"),
        ("house_number", lambda n: n % 9),
        ("phone", lambda n: 5550100 + n % 9),
        ("remarks", lambda n: f"Secret {n % 3}"),
        ("who", lambda n: f"Secret {n}"),
        ("Order", lambda n: n + 1),
        ("", lambda n: n),
        ("listing_id", lambda n: 50_000 - 7 * n),
        ("x", lambda n: 7_129_300_520 - 977 * n),
        ("country", lambda n: "Secret"),
        ("unused", lambda n: ""),
        ("listed", lambda n: f"{n % 12 + 1}/2/2021"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_does_not_describe_a_property_is_left_out(rows, save, read, name, cell):
    sales = read(save(with_column(rows, name, cell)))
    assert sales.features == USUAL
    assert set(sales.columns) == {*USUAL, "price"}
    assert sales.readings[-1].use == "left out"
    assert "ecret" not in repr(sales.readings)


@pytest.mark.parametrize(
    ("name", "cell", "kind"),
    [
        ("zipcode", lambda n: 98100 + n % 4, "category"),
        ("neighborhood_id", lambda n: n % 4, "category"),
        ("use", lambda n: f"0{n % 4}0", "category"),
        ("district_name", lambda n: "ABCD"[n % 4], "category"),
        ("owner_occupied", lambda n: "YN"[n % 2], "category"),
        ("style", lambda n: ["1Story", "2Story"][n % 2] if n else "SLvl", "category"),
        ("distance_to_city", lambda n: n % 9, "number"),
        ("bedroom_number", lambda n: n % 4, "number"),
        ("lot_size", lambda n: f"{1650 + n},5", "number"),
        ("frontage", lambda n: 40 + n if n % 3 else "unknown", "number"),
        ("built", lambda n: f"19{50 + n}-06-15", "date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_columns_are_features_of_their_kind(rows, save, read, name, cell, kind):
    sales = read(save(with_column(rows, name, cell)))
    assert sales.features == (*USUAL, name)
    assert sales.columns[name].kind == kind


def test_a_stray_cell_is_missing_and_counted(rows, save, read):
    rows[1][3], rows[2][3] = "about 90", ""
    sales = read(save(rows))
    assert np.flatnonzero(np.isnan(sales.columns["area"].values)).tolist() == [0, 1]
    assert (sales.readings[3].n_missing, sales.readings[3].n_stray) == (2, 1)


def test_only_a_blank_category_is_missing(rows, save, read):
    path = save(with_column(rows, "alley", lambda n: ["", "NA", "None"][n % 3]))
    alley = read(path).columns["alley"]
    assert (alley.labels, alley.values[:3].tolist()) == (("NA", "None"), [-1, 0, 1])


def test_an_excluded_row_leaves_no_label_behind(rows, save, read):
    sales = read(save([*rows, ["9", "2022-01-13", "Atlantis", 1, 1, 0]]))
    assert "Atlantis" not in sales.columns["district"].labels


def test_options_choose_the_features(rows, save, read):
    path = save(with_column(rows, "owner", lambda n: f"Person {n}"))
    assert read(path, ignore=("ROOMS", "sold")).features == ("district", "area")
    assert read(path, category=("rooms",)).columns["rooms"].kind == "category"
    assert read(path, keep=("owner", "rooms"), numbers=("area",)).features == (
        "sold",
        "district",
        "rooms",
    )
    named = read(path, feature=("owner", "area"), keep=("district",))
    assert named.features == ("owner", "area")
    assert set(named.columns) == {"sold", "district", "area", "price", "owner"}


def test_include_brings_a_column_back_and_keeps_the_others(rows, save, read):
    path = save(with_column(rows, "owner", lambda n: f"Person {n}"))
    sales = read(path, include=("Owner",))
    assert (sales.features, len(sales.columns["owner"].labels)) == ((*USUAL, "owner"), 40)
    assert read(path, feature=("area",), include=("owner",)).features == ("area", "owner")


def test_an_audit_of_supplied_figures_stores_only_named_columns(rows, save, read):
    path = save(with_column(rows, "fsd", lambda n: "12%"))
    sales = read(path, fits_model=False, numbers=("fsd",))
    assert (sales.features, set(sales.columns)) == ((), {"sold", "price", "fsd"})
    assert set(sales.columns["fsd"].values) == {0.12}


def test_a_vendor_may_value_few_of_the_sales(rows, save, read):
    path = save(with_column(rows, "avm", lambda n: "No hit" if n % 4 else 250_000 + n))
    sales = read(path, fits_model=False, numbers=("avm",))
    assert (len(sales), np.isnan(sales.columns["avm"].values).sum()) == (40, 30)


def test_a_named_column_may_not_have_endless_categories(rows, save, read, monkeypatch):
    monkeypatch.setattr(selection, "MAX_CATEGORIES", 2)
    with pytest.raises(InputError, match="'district' has more than 2 categories"):
        read(save(rows), keep=("district",))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "prize"}, "no column 'prize' for --target in sales.csv; did you mean 'price'"),
        ({"ignore": ("room",)}, "did you mean 'rooms'"),
        ({"feature": ("price",)}, "both the --target and a --feature"),
        ({"feature": ("area",), "ignore": ("area",)}, "--ignore"),
        ({"include": ("price",)}, "both the --target and a --feature"),
        ({"decimal": ";"}, "--decimal takes"),
        ({"date_format": "dd/mm/yyyy"}, "--date-format needs a year"),
        ({"date_format": "%d/%M/%Y"}, "the month is %m"),
        ({"min_price": float("nan")}, "--min-price"),
        ({"on": "district"}, "go together"),
    ],
    ids=str,
)
def test_bad_options_are_refused(rows, save, read, options, words):
    with pytest.raises(InputError, match=words):
        read(save(rows), **options)


def test_a_single_property_is_read_like_the_sales_were(save):
    path = save("Parcel,Area,zone,built,owner\n007,131.5,98178.0,1990,Someone\n")
    options = ReadOptions(
        target="price", id=("parcel",), derive=("ppsf=price / area", "age=2020 - built")
    )
    like = {"zone": "category", "area": "number", "age": "number"}
    found = read_properties(path, options, like)
    assert (found.features, set(found.columns)) == (tuple(like), set(like))
    assert found.columns["zone"].labels == ("98178",)
    assert (found.columns["area"].values, found.columns["age"].values) == ([131.5], [30])
    assert found.property_ids.tolist() == ["007"]
    assert np.isnan(found.price).all()
    with pytest.raises(InputError, match="no column 'rooms'"):
        read_properties(path, options, {"rooms": "number"})


def test_properties_may_repeat_and_lack_values(save):
    path = save("parcel,sold,area\n1,2013.25,\n1,2013.25,\n")
    options = ReadOptions(id=("parcel",), date="sold")
    found = read_properties(path, options, {"sold": "number", "area": "number"})
    assert found.columns["sold"].values.tolist() == [2013.25, 2013.25]
    assert np.isnan(found.columns["area"].values).all()
