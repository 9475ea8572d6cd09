import shlex

import pytest

from avmledger.data.options import ReadOptions
from avmledger.data.sales.read import open_columns, read_sales
from avmledger.data.sales.suggestions import suggest_roles
from avmledger.errors import InputError


@pytest.fixture
def suggest(rows, save):
    def roles(renamed, **added):
        header = [renamed.get(name, name) for name in rows[0]]
        body = ([*(cell(n) for cell in added.values()), *row] for n, row in enumerate(rows[1:]))
        return suggest_roles(open_columns(save([[*added, *header], *body]), ReadOptions()))

    return roles


def day(n):
    return f"{1980 + n}-03-{1 + n % 28:02}"


def test_a_row_key_and_other_dates_and_prices_are_passed_over(suggest):
    found = suggest(
        {"sold": "month", "parcel": "ParcelID"},
        UniqueID=lambda n: 5001 + n,
        SaleID=lambda n: f"S{n}",
        lease_start_date=day,
        inspected=day,
        list_price=lambda n: 200_000 + n,
        price_band=lambda n: "high",
    )
    assert found == {"target": ["price"], "id": ["ParcelID"], "date": ["month"]}


def test_rivals_are_all_offered(suggest):
    found = suggest({"parcel": "Nr", "sold": "Datum"}, key=lambda n: n, contract_date=day)
    assert (found["id"], found["date"]) == (["key", "Nr"], ["contract_date", "Datum"])


def test_a_lone_guess_is_not_passed_off_as_sure(suggest):
    found = suggest({"parcel": "id", "sold": "inspected", "price": "assessed"})
    assert found == {"target": [], "id": [], "date": []}


def test_the_command_holds_what_is_sure_and_offers_the_rest(rows, save):
    rows[0] = ["ref", "sold", "district", "Price per m2", "rooms", "Sale Price"]
    path = save(rows, "my sales.csv")
    with pytest.raises(InputError, match="ref, sold, district") as refusal:
        read_sales(path, ReadOptions())
    *_, command, offer = str(refusal.value).splitlines()
    roles = ["--target", "Sale Price", "--date", "sold"]
    assert shlex.split(command) == ["avmledger", "run", str(path), *roles]
    assert offer == "--id could be ref."
