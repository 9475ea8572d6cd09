"""A supplier's later files are read and matched as the one that was audited."""

import shutil

import pandas as pd
import pytest
from support import ROLES, vendor_sales

import avmledger
from avmledger import InputError

DAY = "2023-01-01"


def homes(numbers):
    sales = vendor_sales(len(numbers))
    return sales.assign(parcel=[f"R-012-{n:04d}" for n in numbers], kind="house")


def acme(sales):
    """Points between the thousands, no dashes, and a rent beside each value."""
    rows = {"Ref": sales["parcel"].str.replace("-", ""), "asof": "01/02/2021", "fsd": 10}
    values = pd.DataFrame(rows | {"Val": sales["value"].map("{:,.0f}".format), "kind": "S"})
    values["Val"] = values["Val"].str.replace(",", ".")
    return pd.concat([values, values.assign(Val="1.200", kind="R")])


def birch(sales):
    parts = [f"r 12 {int(parcel[-4:])}" for parcel in sales["parcel"]]
    return sales[["value"]].assign(parcel=parts, fsd=10)


AUDITED = homes(range(1, 81))
LATER = homes(range(101, 111)).assign(sold="2023-02-01")


@pytest.fixture(scope="module")
def _vendors_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("vendors") / "avmledger.duckdb"
    reading = {"id": "Ref", "decimal": ",", "date_format": "%d/%m/%Y", "where": "use = 's'"}
    reading |= {"derive": "use=lower(kind)"}
    suppliers = [
        {"name": "Acme", "data": acme(AUDITED), "valuation": "Val", "fsd": "fsd"} | reading,
        {"name": "Birch", "data": birch(AUDITED), "valuation": "value", "fsd": "fsd"},
    ]
    own = {"decimal": ".", "where": "kind = 'house'", "group": "district"}
    sales = AUDITED.drop(columns="value")
    avmledger.Ledger(path).run_all(sales, supplier=suppliers, splits=1, **own, **ROLES)
    return path


@pytest.fixture
def vendors(_vendors_file, ledger):
    shutil.copy(_vendors_file, ledger.file.path)
    return ledger


def test_orders_are_read_as_the_supplier_s_file_and_prices_as_the_sales(vendors):
    issued = vendors.value(acme(LATER).assign(asof="02/01/2023"), run=1, date="asof")
    assert issued["valuation"].tolist() == LATER["value"].tolist()
    assert set(issued["valued_on"].astype(str)) == {"2023-01-02"}
    assert issued.attrs["skipped_conditions"] == ["kind = 'house'"]
    assert issued.attrs["absent_groups"] == ["district"]
    closed = LATER.assign(price="250.500", kind=["flat"] + ["house"] * 9)
    settled = vendors.settle(closed, min_price=0)
    assert settled.attrs["outcomes"] == {"scored": 9} and set(settled["price"]) == {250.5}


def test_the_supplier_s_condition_is_never_skipped_but_can_be_replaced(vendors):
    orders = acme(LATER)[:10].drop(columns="kind").rename(columns={"Ref": "parcel"})
    with pytest.raises(InputError, match=r"no column 'kind'.*--where true"):
        vendors.value(orders, run=1, date=DAY)
    issued = vendors.value(orders, run=1, date=DAY, where="true")
    assert issued["valuation"].tolist() == LATER["value"].tolist()


def test_a_price_in_the_run_is_known_however_the_supplier_writes_its_id(vendors):
    vendors.value(acme(AUDITED[:3]), run=1, date="2021-12-31")
    vendors.value(birch(AUDITED[:3]), run=2, date="2021-12-31")
    assert vendors.settle(AUDITED[:3], max_age=999).attrs["outcomes"] == {"price known": 3}
    assert vendors.verify().problems == []


def test_one_sale_scores_each_supplier_or_says_why_it_cannot(vendors):
    vendors.value(acme(LATER), run=1, date=DAY)
    vendors.value(pd.concat([birch(LATER[:4]), LATER[4:].assign(fsd=10)]), run=2, date=DAY)
    assert vendors.settle(LATER[4:]).attrs["other_runs"] == [{"run_id": 1, "n_scored": 6}]
    assert vendors.explain("R-012-0110", run=1)["property_id"] == "R0120110"
    with pytest.raises(InputError, match=r"'r 12 101' or 'R0120101'.*--run 1"):
        vendors.settle(LATER)
    for run in (1, 2):
        assert vendors.settle(LATER, run=run).attrs["outcomes"] == {"scored": 4}
    assert vendors.verify().problems == []


def test_ids_that_may_be_other_properties_are_kept_apart_or_refused(vendors):
    for ids in (["12-345", "A-1", "A1"], ["123-45", "1-2345", "A1"]):
        orders = birch(LATER[:3]).assign(parcel=ids)
        assert vendors.value(orders, run=2, date=DAY).attrs["n_respelled"] == 0
    with pytest.raises(InputError, match=r"'12345' in the file could be the ledger's"):
        vendors.settle(LATER[:1].assign(parcel="12345"))
    with pytest.raises(InputError, match="could both be the ledger's 'A-1'"):
        vendors.settle(LATER[:2].assign(parcel=["a 1", "A.01"]))


def test_without_a_supplier_s_file_punctuation_still_counts(audited, later_sales):
    sales = later_sales(3)
    audited.value(sales, date=DAY)
    closed = sales.assign(parcel=sales["parcel"].str.replace("-", " "))
    assert audited.settle(closed).attrs["outcomes"] == {"no interval": 3}
