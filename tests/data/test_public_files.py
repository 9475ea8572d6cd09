import json

import pytest

from avmledger.data.options import ReadOptions
from avmledger.data.sales.read import read_sales
from avmledger.errors import InputError


def test_sindian(shared_data):
    sales = read_sales(shared_data / "sindian.csv", ReadOptions())
    assert (sales.name, len(sales), sales.options.id) == ("sindian", 414, ("No",))
    assert [name[:2] for name in sales.features] == ["X1", "X2", "X3", "X4", "X5", "X6"]
    assert {column.kind for column in sales.columns.values()} == {"number"}
    assert (str(sales.sold_on.min()), str(sales.sold_on.max())) == ("2012-08-01", "2013-07-01")


def test_sindians_features_pass_on_their_contents_alone(shared_data, read, save):
    lines = (shared_data / "sindian.csv").read_text().splitlines()[1:]
    names = tuple(f"c{n}" for n in range(8))
    sales = read(save("\n".join(lines)), columns=names, target="c7", id=(), date="c1")
    assert sales.features == names[1:7]


def test_king_county(shared_data, read):
    sales = read(shared_data / "kc_house_data.csv", id=("id",), date="date")
    assert (len(sales), sales.price.sum()) == (21_613, 11_672_925_008)
    assert sales.property_codes.max() + 1 == 21_436
    assert len(sales.features) == 19
    assert [name for name, column in sales.columns.items() if column.labels] == ["zipcode"]


def test_ames_as_published(shared_data, read):
    sales = read(shared_data / "AmesHousing.csv", target="SalePrice", id=("PID",), date=None)
    assert (len(sales), sales.property_ids[0]) == (2930, "0526301100")
    left_out = [reading.name for reading in sales.readings if reading.use == "left out"]
    assert left_out == ["Order", "3Ssn Porch", "Misc Val"]
    assert sales.columns["MS SubClass"].kind == sales.columns["House Style"].kind == "category"
    assert sum(reading.n_stray for reading in sales.readings) == 0


def test_files_as_people_save_them(shared_data, read, assert_same):
    folder = shared_data.parent / "inputs"
    clean = read(folder / "clean.csv")
    for case in json.loads((folder / "cases.json").read_text()):
        path, options = folder / case["file"], {}
        if "refuse" in case:
            with pytest.raises(InputError) as refusal:
                read(path)
            assert all(word in str(refusal.value) for word in case["refuse"])
            if "then" not in case:
                continue
            option, value = case["then"]
            is_header = option == "--columns"
            options = {"columns": tuple(value.split(","))} if is_header else {"date_format": value}
        sales = read(path, **options)
        assert case == case | {
            "n_sales": len(sales),
            "price_sum": sales.price.sum(),
            "first_sold": str(sales.sold_on.min()),
            "last_sold": str(sales.sold_on.max()),
            "excluded": len(sales.excluded_rows),
        }
        if case["same_figures_as_clean"]:
            assert_same(sales, clean)
