"""Deeds for several parcels, and a roll beside its sales."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from rolls import OPTIONS, county
from support import ROLES, vendor_sales

from avmledger.errors import InputError
from avmledger.options.run import RunOptions
from avmledger.workflows.run.reading import read_audited


def read(data, **options):
    return read_audited(RunOptions.given({"data": data, **OPTIONS, **options}))


def reasons(sales):
    return dict(Counter(sales.exclusion_reasons.tolist()))


def sold_together(sales, rows, price):
    sales.loc[rows, ["sold", "price"]] = [sales.sold[rows[0]], price]


def test_a_portfolio_is_set_aside_but_like_flats_and_chance_matches_are_not():
    sales = vendor_sales(100)
    sold_together(sales, range(60), sales.price[:60].sum())  # Most of the rows.
    sales.loc[0, "value"] = sales.price[0]  # One that only happens to share their day and price.
    sales.loc[1, "value"] = np.nan
    for rows, share in ((range(60, 65), 1), (range(65, 70), 0.6), (range(70, 72), 0.1)):
        sold_together(sales, rows, sales.price[rows[0]])
        sales.loc[rows, "value"] = (share * sales.price[rows]).round()
    found = read(sales)
    assert found.deed_lots.property_ids.tolist() == sales.parcel[1:60].tolist()
    assert reasons(found) == {"portfolio deed": 59}
    twice = pd.concat([sales.assign(year=1), sales.assign(year=2)])
    assert reasons(read(twice, group="year")) == {"portfolio deed": 118}


def test_low_values_that_share_a_month_and_a_round_price_are_no_portfolio():
    sales = vendor_sales(3000)
    sales = sales.assign(sold=sales.sold.dt.strftime("%Y-%m"), price=sales.price.round(-4))
    sales.loc[3::4, "value"] /= 2
    sold_together(sales, range(700, 703), sales.price[700:703].sum() + 500)
    assert sales[3::4].duplicated(["sold", "price"]).sum() > 200
    lots = read(sales).deed_lots.property_ids.tolist()
    assert set(sales.parcel[700:703]) <= set(lots) and len(lots) < 15


def test_a_class_with_a_lower_legal_level_is_no_portfolio():
    sales = vendor_sales(100).assign(kind=np.where(np.arange(100) < 30, "home", "shop"))
    sold_together(sales, range(2), sales.price[0])
    sales["value"] = (sales.price * np.where(sales.kind == "home", 0.1, 0.25)).round()
    assert reasons(read(sales, stratum="kind")) == {}


@pytest.mark.parametrize("date", ["sold", None])
def test_a_placeholder_is_no_deed(date):
    sales = vendor_sales(60).assign(deed=["0:0"] * 20 + [f"9:{n // 2 or n}" for n in range(40)])
    sales = sales.drop_duplicates("deed").merge(sales[:24], how="outer").sort_values("parcel")
    sales.loc[sales.deed == "9:1", "sold"] = sales.sold.min()  # Its price is shared out.
    found = read(sales, sale_key="deed", date=date)
    assert reasons(found) == {"multi-parcel sale": 3}


def test_the_shared_files_of_odd_sales(ledger, shared_data):
    def study(name, **options):
        path = shared_data.parent / "inputs/field" / name
        run = ledger.run(path, valuation="assessed", splits=1, **ROLES, **options)
        return run, run.ratio_study.set_index(["subgroup", "statistic"])

    assert study("two-rolls.csv", group="roll_year")[1].verdict["2026", "median_ratio"] == "fails"
    assert study("portfolio.csv")[1].value["all", "prd"] == pytest.approx(1, abs=0.01)
    assert study("placeholder-deed.csv", sale_key="deed")[1].n_sales["all", "cod"] == 200
    run, token = study("token-prices.csv")
    cod = token.loc["all", "cod"]
    assert (round(cod.value), round(cod.trimmed_value, 1), cod.verdict) == (509, 6.8, "holds")
    assert len(run.trimmed_sales) == 4


@pytest.fixture
def files():
    return county(0, n_parcels=200, n_sales=40, n_towns=2)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_sales_take_from_the_roll_what_they_lack(files, tmp_path, suffix):
    roll, sales = files
    parts = roll.assign(land=1000, building=roll.value - 1000, apn=roll.parcel.str.lower())
    parts = pd.concat([parts, parts.tail(1)]).drop(columns=["value", "parcel"])
    path = tmp_path / f"roll.{suffix}"
    if suffix == "csv":
        parts.to_csv(path, index=False)
    else:
        import duckdb

        duckdb.from_df(parts).to_parquet(str(path))
    options = {"derive": "value=land + building", "where": "kind = 'home'", "group": "town"}
    found = read(sales, roll={"data": path, "id": "apn"}, **options)
    homes = roll.query("kind == 'home'")
    assert found.columns["value"].values.tolist() == homes.value.loc[:39].tolist()
    assert found.roll.parcels.columns["value"].values.tolist() == homes.value.tolist()
    assert reasons(found.roll.parcels) == {"--where kind = 'home'": 40, "repeated": 1}


def test_a_filter_on_the_sales_leaves_the_unsold_parcels_in_the_same_file(files):
    roll = files[0].merge(files[1].assign(valid="Q"), how="left")
    found = read(roll, roll=roll, where="valid = 'Q'")
    assert (len(found), len(found.roll.parcels)) == (40, 200)
    assert found.roll.unapplied == ["valid = 'Q'"]


def test_sales_with_other_values_than_the_rolls_are_refused(files):
    roll, sales = files
    sales["value"] = sales.price
    with pytest.raises(InputError, match=r"disagree on 'value' for 40 sales.*--ignore value"):
        read(sales, roll=roll)
    found = read(sales, roll=roll, ignore="value")
    assert found.columns["value"].values.tolist() == roll.value[:40].tolist()


def test_a_parcel_with_two_values_is_refused_until_one_is_chosen(files):
    roll = pd.concat([files[0].assign(year=2026), files[0].assign(year=2025, value=1)])
    with pytest.raises(InputError, match="differ, but both are for 'P000000'"):
        read(files[1], roll=roll)
    assert read(files[1], roll=roll, where="year = 2026").columns["value"].values.min() > 1


def test_coordinates_are_ignored_in_any_letter_case():
    sales = vendor_sales(40).assign(Latitude=42.0, Longitude=-89.0)
    assert read(sales).points.shape == (40, 3)
    assert read(sales, ignore="latitude").points is None
