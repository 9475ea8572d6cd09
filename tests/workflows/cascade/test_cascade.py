"""`cascade`, and `run --cascade`."""

import json
import shutil

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
from ledger.samples import reseal
from vendors import AUDIT, NAMES, quarter

import avmledger
from avmledger import InputError

FORMULA = "{=1+1}"
TIER = 330_000
# The first is best in the four largest counties, and the second elsewhere.
ERRORS = np.array([[0.05] * 4 + [0.14] * 16, [0.14] * 4 + [0.06] * 16, [0.1] * 20])


def market(number, n_sales):
    sales = quarter(ERRORS, n_sales, number=number)
    sales["county"] = np.where(sales.county < "County 04", "=East", FORMULA)
    return sales.assign(copier=sales.price)


@pytest.fixture(scope="module")
def sales():
    return market(1, 900)


@pytest.fixture(scope="module")
def sealed(tmp_path_factory, sales):
    folder = tmp_path_factory.mktemp("cascade")
    ledger = avmledger.Ledger(folder / "avmledger.duckdb")
    ledger.run_all(sales, valuation=[*NAMES, "copier"], **AUDIT)
    return ledger, ledger.cascade(by="COUNTY", tiers=[TIER], output=folder / "cascade.xlsx")


@pytest.fixture(scope="module")
def later():
    later = market(2, 400)
    later["county"] = later.county.str.lower().mask(later.index < 30, "Newtown")
    return later


@pytest.fixture(scope="module")
def audited(sealed, later):
    return sealed[0].run_all(later, valuation=["c", "b", "a"], cascade=1, **AUDIT)[-1]


def cells_of(sales):
    tier = np.where(sales[NAMES].median(axis=1) > TIER, "over 330,000", "up to 330,000")
    area = sales.county.replace("=east", "=East")
    return (area + ", " + tier).mask(area == "Newtown", "(any other)")


def first_values(sales, orders):
    """Each sale's first value and its position, one sale at a time."""
    found = [
        next(((sale[n], i) for i, n in enumerate(order, 1) if sale[n] > 0), (np.nan, 0))
        for sale, order in zip(sales.to_dict("records"), orders, strict=True)
    ]
    return pd.DataFrame(found, columns=["value", "position"], index=sales.index)


def test_each_cell_has_its_best_first_and_each_position_its_share(sealed, sales):
    ranks = sealed[1].ranks
    orders = ranks.groupby("cell").name.agg("".join)
    assert set(orders.filter(like="East")) == {"acb"} and set(orders.filter(like="1+1")) == {"bca"}
    cells = cells_of(sales)
    firsts = first_values(sales, orders[cells]).assign(cell=cells).query("position > 0")
    shares = firsts.groupby("cell").position.value_counts(normalize=True)
    found = ranks.query("cell_no > 0 and n_hits > 0").set_index(["cell", "position"]).hit_share
    assert found.to_dict() == pytest.approx(shares.to_dict())
    assert ranks.query("cell_no == 0").n_hits.sum() == len(firsts)


def test_a_supplier_that_copies_prices_is_left_out(sealed):
    assert sealed[1].suppliers.set_index("name").left_out.dropna().to_dict() == {"copier": "timing"}
    assert "copier" not in set(sealed[1].ranks.name)


def test_one_that_has_seen_list_prices_is_left_out_too(ledger, sales):
    noise = np.random.default_rng(0).normal(0, 1, len(sales))
    asked = (sales.price * np.exp(0.04 * noise)).mask(sales.index % 3 == 0)
    sales = sales.assign(asked=asked, c=asked.fillna(sales.price * np.exp(0.3 * noise)))
    for name in NAMES:  # Each run stores other columns, so each has a dataset of its own.
        ledger.run(sales, valuation=name, list_price="asked", **AUDIT)
    left_out = ledger.cascade([1, 2, 3]).suppliers.set_index("name").left_out
    assert left_out.dropna().to_dict() == {"c": "list_price"}


def test_the_gain_is_from_orders_chosen_without_each_sale(sealed, sales):
    ledger, cascade = sealed
    placed = ledger.sql("select fold, cell_no from stored_cascade_sales order by sale_no")
    ranks = ledger.sql("select * from stored_cascade_ranks order by position")
    orders = ranks.groupby(["fold", "cell_no"]).run_id.agg(lambda ids: [NAMES[i - 1] for i in ids])
    for figure, cells in (("ppe10", placed.cell_no), ("one_order_ppe10", placed.cell_no * 0)):
        values = first_values(sales, orders[list(zip(placed.fold, cells, strict=True))]).value
        errors = (values / sales.price - 1).dropna().abs()
        assert cascade.gain[figure] == pytest.approx((errors <= 0.1).mean())
    assert cascade.gain["is_significant"] and set(placed.fold) == {1, 2, 3, 4, 5}


def test_the_workbook_and_the_csv_keep_numbers_as_numbers_and_text_as_text(sealed, tmp_path):
    ledger, cascade = sealed
    sheet = openpyxl.load_workbook(ledger.file.path.with_name("cascade.xlsx"))["Cascade"]
    columns = {column[0].value: column[1:] for column in sheet.columns}
    assert {(c.value, c.data_type) for c in columns["county"]} == {
        (text, "s") for text in ("=East", FORMULA, "(any other)")
    }
    assert [c.value for c in columns["hit_share"]] == pytest.approx(list(cascade.ranks.hit_share))
    assert sheet.freeze_panes == "A2"
    again = ledger.cascade([3, 2, 4, 1], by="county", tiers=TIER, output=tmp_path / "order.csv")
    assert (again.cascade_id, again.is_new, again.checkpoint) == (1, False, cascade.checkpoint)
    assert pd.read_csv(tmp_path / "order.csv").county[0] == "'=East"


def test_later_sales_follow_the_order_with_the_fallback_for_new_areas(sealed, later, audited):
    orders = sealed[1].ranks.groupby("cell").name.agg("".join)
    claims = audited.sql("select * from claims where run_id = ? order by sale_no", [audited.run_id])
    np.testing.assert_array_equal(
        claims.valuation, first_values(later, orders[cells_of(later)]).value
    )
    [settings] = audited.sql("select settings from runs where name = 'Cascade 1'").settings
    assert json.loads(settings)["sources"]["n_unseen"] == 30


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda later, _: later, {"valuation": ["a", "b"]}, "needs 'c'"),
        (lambda later, _: later, {"cascade": 7}, "no cascade 7"),
        (lambda later, _: later, {"group": ()}, "is by county"),
        (lambda later, _: later.assign(county="06037"), {}, "No sale is in an area"),
        (lambda later, old: pd.concat([later, old[:3]]), {}, "3 sales here helped to choose"),
        (lambda _, old: old.assign(parcel=old.parcel.str[1:]), {}, "900 sales here helped"),
        (lambda _, old: old.dropna(), {"id": ()}, "here helped to choose"),
    ],
)
def test_a_cascade_is_not_audited_wrongly(sealed, sales, later, change, options, message):
    options = {**AUDIT, "valuation": NAMES, "cascade": 1, **options}
    with pytest.raises(InputError, match=message):
        sealed[0].dry_run(change(later, sales), **options)


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        ([1], {}, "2 to 30 suppliers"),
        ([1, 4], {}, "copier .run 4. is left out, because it fails timing"),
        ([1, 5], {}, "not on the same sales"),
        ([5, 8], {}, "run 8 is not a supplier's"),
        ([1, 2], {"by": "price"}, "sale price"),
        ([1, 2], {"tiers": "250,000"}, "no thousands marks"),
        ([1, 2], {"output": "order.html"}, r"must end in \.csv or \.xlsx"),
    ],
)
def test_refusals(sealed, audited, runs, options, message):
    with pytest.raises(InputError, match=message):
        sealed[0].cascade(runs, **options)


def test_verify_ranks_and_follows_again(sealed, audited, tmp_path):
    copy = shutil.copy(sealed[0], tmp_path / "copy.duckdb")
    with duckdb.connect(copy) as client:
        client.execute("update stored_cascade_ranks set position = 4 - position where cell_no = 1")
        reseal(client)
    assert [problem.detail for problem in avmledger.Ledger(copy).verify().problems] == [
        "cascade 1 is not what its runs give",
        "run 8 does not follow its cascade's order",
    ]
