"""Several suppliers' own files, matched to one file of sales."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROLES, vendor_sales

import avmledger
from avmledger.errors import InputError
from avmledger.options.run import RunOptions

EXAMPLE = Path(__file__).parents[3] / "examples/three_vendors.py"
SALES = vendor_sales(40).assign(sold="2022-06-15")
SOUND = SALES[["parcel", "value"]].assign(day="2022-06-01")


@pytest.fixture(scope="module")
def quarter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quarter")
    runpy.run_path(str(EXAMPLE))["main"](folder)
    ledger = avmledger.Ledger(folder / "ledger.duckdb")
    return folder, ledger, ledger.run_all(folder / "q1.toml", splits=1, regime="random")


def supplier(rows, **more):
    return [{"name": "V", "data": rows, "valuation": "value", "valued_on": "day"} | more]


def with_rows(*rows, first=0):
    extra = pd.DataFrame(rows, columns=SOUND.columns)
    return pd.concat([extra, SOUND[first:]])


def test_a_plan_makes_a_named_run_for_each_supplier_on_one_dataset(quarter):
    folder, ledger, _ = quarter
    found = ledger.sql("select name, dataset_id, level from runs order by run_id")
    assert found.values.tolist() == [["Acme", 1, 0.6827], ["Birch", 1, 0.8], ["Cedar", 1, 0.9]]
    assert set(ledger.sql("from run_profiles").profile) == {"lender"}
    again = ledger.run_all(folder / "q1.toml", splits=1, regime="random")
    assert [run.is_new for run in again] == [False] * 3
    assert ledger.verify(replay=True)


def test_the_figures_are_those_that_a_merge_gives(quarter):
    folder, ledger, _ = quarter
    sales = pd.read_csv(folder / "sales-q1.csv")
    acme = pd.read_csv(folder / "acme-q1.csv").query("status == 'OK'").set_index("parcel_number")
    expected = acme.estimate.reindex(sales.APN.str.replace("-", "").astype(int))
    found = ledger.sql("select valuation from claims where run_id = 1 order by sale_no")
    np.testing.assert_array_equal(found.valuation, expected)
    assert str(int(expected.iloc[0])) in str(ledger.explain(sales.APN[0], run=1))


def test_every_row_on_both_sides_is_accounted_for_as_the_dry_run_said(quarter):
    folder, ledger, runs = quarter
    foreseen = ledger.dry_run(folder / "q1.toml")["suppliers"]
    n_lines = [len(path.read_text().splitlines()) for path in sorted(folder.glob("[abc]*-q1.*"))]
    for run, told, n_rows in zip(runs, foreseen, np.subtract(n_lines, [1, 3, 1]), strict=True):
        rows = ledger.sql("from supplier_matches where run_id = ?", [run.run_id])
        assert rows.groupby("side").n_rows.sum().to_dict() == {"file": n_rows, "sales": 1465}
        assert sorted(rows.values[:, 1:].tolist()) == sorted(
            [*r.values()] for r in told["matching"]
        )


def test_a_suppliers_file_is_guarded_and_its_other_columns_are_not_stored(quarter):
    folder, ledger, _ = quarter
    with pytest.raises(InputError, match="an input"):
        ledger.run_all(folder / "q2.toml", report=folder / "acme-q2.csv", force=True)
    with pytest.raises(InputError, match="an input of this ledger"):
        ledger.report(shutil.copy(folder / "acme-q1.csv", folder / "copy.html"), force=True)
    assert b"order_id" not in ledger.file.path.read_bytes()


def test_of_several_valuations_the_latest_before_the_sale_is_taken(ledger):
    rows = with_rows(
        *[("1", 100, "2022-05-01"), ("1", 101, "2022-06-14"), ("1", 102, "2022-06-15")],
        *[("2", 200, "2022-07-01"), ("2", 201, "2022-08-01")],
        *[("3", 300, "2022-05-01"), ("3", 0, "2022-06-01"), ("3", 300, "2022-05-01")],
        ("4", 400, "2022-08-01"),
        ("999", 900, "2022-06-01"),
        first=5,
    )
    resale = SALES[3:4].assign(sold="2022-09-01")
    run = ledger.run(pd.concat([SALES, resale]), supplier=supplier(rows), splits=1, **ROLES)
    values = run.sql("select coalesce(valuation, 0) as v from claims order by sale_no").v.tolist()
    assert [*values[:5], values[-1]] == [101, 200, 300, 0, 0, 400]
    assert run.sql("from unused_rows").reason.value_counts().to_dict() == {
        "for another date": 3,
        "repeated": 2,
        "not among the sales": 1,
    }
    assert run.findings.set_index("statistic").verdict["valued_after_sale"] == "fails"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"supplier": supplier(with_rows(("0000001", 5, "2022-06-01")))}, "V.*different figures"),
        (
            {"supplier": supplier(with_rows(("0000001", 5, "2022-01-01")), valued_on=None)},
            "different figures",
        ),
        (
            {"supplier": supplier(with_rows(("0000001", 5, "2022-01-01"))), "date": None},
            "different figures",
        ),
        ({"supplier": supplier(SOUND), "id": None}, "matched to the sales by `id`"),
        ({"supplier": supplier(SOUND) * 2}, "Two suppliers are called"),
        ({"supplier": supplier(SOUND), "valuation": "value"}, "belongs in one of them"),
        ({"supplier": supplier(SOUND, fds="x")}, "no option 'fds'"),
        ({"supplier": supplier(SOUND, lower="a", upper="b")}, "'V'.*need --level"),
        ({"supplier": supplier(None, sheet="2")}, "no `data`"),
        ({"supplier": supplier(SOUND, name=None)}, "needs a name"),
        ({"supplier": supplier(SOUND.assign(s=85), fsd="s")}, "name it with --confidence"),
        ({"supplier": supplier(SOUND.assign(s=0.7), fsd="s")}, "name it with --confidence"),
        ({"supplier": supplier(SOUND.assign(s=12), confidence="s")}, "name it with --fsd"),
        ({"supplier": supplier(SOUND.assign(s=850), confidence="s")}, "from 0 to 100"),
    ],
)
def test_what_cannot_be_audited_is_refused(ledger, options, message):
    with pytest.raises(InputError, match=message):
        ledger.dry_run(SALES, **ROLES | options)


def test_each_join_has_its_own_areas_and_only_areas_count_for_fair_lending(ledger, tmp_path):
    sales = vendor_sales(120).assign(block=np.arange(120) // 10)
    tables = {
        "district": pd.DataFrame({"district": sorted(set(sales.district)), "a": [1, 1, 2, 2]}),
        "block": pd.DataFrame({"block": range(12), "b": [1, 2] * 6}),
        "parcel": pd.DataFrame({"parcel": sales.parcel, "pool": [1, 2] * 60}),
    }
    for key, table in tables.items():
        table.to_csv(tmp_path / f"{key}.csv", index=False)
    run = ledger.run(
        sales,
        supplier=[{"name": "In the file", "valuation": "value"}],
        join=[{"data": tmp_path / f"{key}.csv", "on": key} for key in tables],
        group=["a", "b", "pool"],
        splits=1,
        **ROLES,
    )
    areas = run.sql(
        "select distinct dimension, n_areas from fair_lending where regime = 'supplied'"
    )
    assert sorted(areas.values.tolist()) == [["a", 2], ["b", 6]]
    assert ledger.verify(replay=True)
    with pytest.raises(InputError, match="an input of this ledger"):
        ledger.report(shutil.copy(tmp_path / "block.csv", tmp_path / "copy.html"), force=True)


@pytest.mark.parametrize(
    ("method", "clue"), [("normalized", {"fsd": "fsd"}), ("adaptive", {"feature": "is_hard"})]
)
def test_recalibrated_intervals_can_follow_the_property(ledger, method, clue):
    sales = vendor_sales(1000).assign(is_hard=np.arange(1000) % 4 == 0)
    sales["fsd"] = np.where(sales.is_hard, 0.24, 0.06)
    sales["price"] = sales.value * np.exp(np.random.default_rng(0).normal(0, sales.fsd))
    options = {"valuation": "value", "splits": 2, "regime": "random", "jobs": 1} | clue | ROLES
    _, run = ledger.run_all(sales, method=["log", method], level=0.9, **options)
    hard = ledger.sql(
        "select avg(covered::double) as covered from intervals "
        "where regime = 'random' and sale_no % 4 = 1 group by run_id order by run_id"
    )
    assert hard.covered[0] < 0.75
    assert hard.covered[1] > 0.83
    sizes = ledger.sql("from splits where run_id = 2 and split_no = 0").iloc[0]
    assert (sizes.n_train, sizes.n_calibration, sizes.n_test) == (600, 200, 200)
    assert ledger.verify(replay=True, jobs=1)
    with pytest.raises(InputError, match="--method log"):
        ledger.value(sales, run=run.run_id)


def test_a_suppliers_run_can_issue_intervals_from_its_next_file(ledger):
    run = ledger.run(
        SALES,
        supplier=supplier(SOUND.rename(columns={"value": "v"}), valuation="v"),
        splits=1,
        level=0.8,
        **ROLES,
    )
    issued = ledger.value(pd.DataFrame({"parcel": ["x"], "v": [250_000]}), run=run.run_id)
    assert issued.valuation.tolist() == [250_000]
    assert ledger.verify(replay=True)


def test_a_suppliers_own_keys_come_before_the_plans():
    tables = [*supplier(SOUND, time_adjust=False, level=0.8), *supplier(SOUND, name="W")]
    options = RunOptions(SALES, supplier=tables, time_adjust=True, level=0.7)
    runs = map(options.for_supplier, options.suppliers)
    assert [(run.time_adjust, run.level) for run in runs] == [(False, "0.8"), (True, "0.7")]
