"""`sample`."""

import hashlib
import shutil

import duckdb
import pytest
from ledger.samples import reseal
from support import ROLES, vendor_sales

import avmledger

AUDIT = {"valuation": "value", "group": "district", "regime": "random", **ROLES}


@pytest.fixture(scope="module")
def sales():
    sales = vendor_sales(100)
    sales["district"] = ["Large"] * 80 + ["Small"] * 19 + ["Tiny"]
    return sales.assign(value=sales.value.mask(sales.index < 20))


@pytest.fixture(scope="module")
def run(tmp_path_factory, sales):
    path = tmp_path_factory.mktemp("sample") / "avmledger.duckdb"
    return avmledger.run(sales, ledger=path, splits=1, **AUDIT)


@pytest.fixture
def ledger(run, tmp_path):
    return avmledger.Ledger(shutil.copy(run.file.path, tmp_path / "avmledger.duckdb"))


def test_anyone_can_draw_it_again_and_drawing_again_changes_nothing(ledger, run, sales):
    seed = run.checkpoint
    queue = sorted(range(21, 101), key=lambda n: hashlib.sha256(f"{seed}:{n}".encode()).digest())
    first = ledger.sample(size=5)
    assert list(first.sale_no) == queue[:5] and first.attrs["n_draws"] == 1
    assert list(first.valuation) == list(sales.value[first.sale_no - 1])
    ledger.run(sales, splits=2, **AUDIT)
    second = ledger.sample(1, size=8)
    assert list(second.sale_no) == queue[:8]
    assert (second.attrs["draw_no"], second.attrs["n_like_runs"]) == (2, 2)


def test_each_group_gives_one_and_the_rest_go_in_proportion(ledger):
    drawn = ledger.sample(size=13, by="district")
    assert drawn.stratum.value_counts().to_dict() == {"Large": 9, "Small": 3, "Tiny": 1}
    assert drawn.weight.sum() == pytest.approx(80)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "at least 1"),
        ({"size": 81}, "has 80 valuations"),
        ({"size": 2, "by": "district"}, "3 groups"),
        ({"size": 9, "by": "rooms"}, "did not store a column 'rooms'"),
    ],
)
def test_refusals(ledger, options, message):
    with pytest.raises(avmledger.InputError, match=message):
        ledger.sample(**options)


def test_verify_finds_a_picked_sale_even_if_it_is_resealed(ledger):
    drawn = ledger.sample(size=3)
    other = min(set(range(21, 101)) - set(drawn.sale_no))
    with duckdb.connect(ledger.file.path) as client:
        client.execute("update stored_sampled_sales set sale_no = ? where pick_no = 2", [other])
        reseal(client)
    assert [(p.table, p.detail) for p in ledger.verify().problems] == [
        ("stored_sampled_sales", "sample 1 is not what its runs give")
    ]
