from datetime import date

import numpy as np
import pytest

from avmledger.data.sales.conditions import terms_of
from avmledger.errors import InputError


def test_where_sees_typed_columns_that_are_not_stored(rows, save, read, excluded):
    rows[1][1:4] = ["2023-06-01", "Centro", ""]
    condition = "AREA > 99.5 and sold >= '2022-06-01' and district <> 'Peña Alta'"
    sales = read(save(rows), fits_model=False, where=(condition,))
    expected = [
        line
        for line, (_, sold, district, area, *_) in enumerate(rows[2:], start=3)
        if area > 99.5 and sold >= date(2022, 6, 1) and district != "Peña Alta"
    ]
    assert sales.source_rows.tolist() == expected
    assert excluded(sales)[2] == f"--where {condition}"
    assert set(sales.columns) == {"sold", "price"}


@pytest.mark.parametrize("n_classes", [3, 30])
@pytest.mark.parametrize("odd", [("1A", "2A"), ("exempt", "other")], ids=str)
def test_a_filter_sees_the_true_cells_of_codes_that_are_mostly_digits(save, read, n_classes, odd):
    codes = [odd[n % 20] if n % 20 < 2 else str(1 + n % n_classes) for n in range(200)]
    path = save([["price", "class"], *([1000 + n, code] for n, code in enumerate(codes))])
    for condition, n_kept in [("<> '3'", 200 - codes.count("3")), (f"in ('{odd[1]}')", 10)]:
        assert len(read(path, id=(), date=None, where=(f'"class" {condition}',))) == n_kept
    kept = read(path, id=(), date=None, fits_model=False, keep=("class",)).columns["class"]
    assert odd[0] != "1A" or set(kept.labels) == set(codes)


def test_derived_columns_can_take_any_role(save, read):
    path = save("year,month,thousands,zip,new\n2022,3,$250,98178,TRUE\n2023,,$300,98004,FALSE\n")
    sales = read(
        path,
        id=(),
        derive=(
            "price=thousands * 1000",
            "sold=make_date(year, month, 1)",
            "sector = left(zip::varchar, 3) || if(new, 'n', 'o')",
            "ratio=price / (year - 2022)",
        ),
        feature=("sector", "ratio"),
    )
    assert sales.price.tolist() == [250_000, 300_000]
    assert sales.sold_on.tolist() == [date(2022, 3, 1), None]
    assert sales.columns["sector"].labels == ("980o", "981n")
    np.testing.assert_array_equal(sales.columns["ratio"].values, [np.nan, 300_000])


def test_a_window_function_keeps_rows_in_place(rows, save, read):
    sales = read(save(rows), derive=("copy=first(area) over (partition by area order by price)",))
    np.testing.assert_array_equal(sales.columns["copy"].values, sales.columns["area"].values)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"where": ("area >",)}, "not an SQL expression"),
        ({"where": ("",)}, "not an SQL expression"),
        ({"where": ("true; select 1",)}, "not an SQL expression"),
        ({"where": ("aera > 1",)}, "no column 'aera'.*did you mean 'area'"),
        ({"where": ("area",)}, "must be true or false"),
        ({"where": ("district::int > 1",)}, r"try\("),
        ({"where": ("area > avg(area)",)}, "one value for each row"),
        ({"derive": ("x=unnest([1, 2])",)}, "one value for each row"),
        ({"derive": ("x=x + 1",)}, "no column 'x'"),
        ({"derive": ("area * 2",)}, "NAME=SQL"),
        ({"derive": ("Area=1",)}, "there is a column of that name"),
    ],
    ids=str,
)
def test_bad_sql_is_refused(rows, save, read, options, words):
    with pytest.raises(InputError, match=words):
        read(save(rows), **options)


def test_sql_cannot_read_files(rows, save, read):
    path = save(rows)
    with pytest.raises(InputError, match="disabled"):
        read(path, derive=(f"x=(select count(*) from read_csv('{path}'))",))


def test_joined_columns_are_for_groups_only(rows, save, read):
    areas = str(save("District,income,poverty\ncentro,50,1\nMühlfeld,70,2\nElse,1,3\n", "a.csv"))
    options = {"join": areas, "on": "district", "derive": ("rich=income > 60",)}
    sales = read(save(rows), keep=("income", "rich"), **options)
    incomes = [{"Centro": 50, "Mühlfeld": 70}.get(row[2], np.nan) for row in rows[1:]]
    np.testing.assert_array_equal(sales.columns["income"].values, incomes)
    assert sales.columns["income"].is_joined
    assert sales.features == ("sold", "district", "area", "rooms")
    assert "poverty" not in sales.columns
    with pytest.raises(InputError, match="groups only"):
        read(save(rows), feature=("rich",), **options)


def test_a_join_matches_codes_that_lost_their_zeros(save, read):
    areas = str(save([["zip", "income"], [2134, 50]], "areas.xlsx"))
    path = save("zip,price\n02134,5\n")
    sales = read(path, id=(), date=None, join=areas, on="zip", keep=("income",))
    assert sales.columns["income"].values.tolist() == [50]


@pytest.mark.parametrize(
    ("areas", "words"),
    [
        ("district,income\nCentro,1\nCentro,2\n", "'Centro' more than once"),
        ("district,income\nElsewhere,1\n", "No value of 'district' is found in areas.csv"),
        ("region,income\nCentro,1\n", "no column 'district' for --on in areas.csv"),
    ],
)
def test_a_join_that_cannot_be_right_is_refused(rows, save, read, areas, words):
    with pytest.raises(InputError, match=words):
        read(save(rows), join=str(save(areas, "areas.csv")), on="district")


@pytest.mark.parametrize(
    "terms",
    [
        ["é = 'ü and ö'", '"a and b" between 1 AND 2', "not c"],
        ["(a or b and c)", "case when a and b then c or d end", "[a and b][1]"],
        ["a and b or c"],
    ],
)
def test_a_condition_is_cut_only_where_each_part_must_hold(terms):
    assert terms_of(" And ".join(terms)) == terms
