import shutil
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest
from support import ROLES, vendor_sales

import avmledger

HOSTILE = '=1+1 <img src=x onerror=alert(1)>"&/../?#%'


class Served:
    """A server of the tests' own, and requests to it."""

    hostile = HOSTILE

    def __init__(self, ledger, server):
        self.ledger, self.url, self.port = ledger, server.url, server.port

    def ask(self, url, **options):
        try:
            answer = build_opener(ProxyHandler({})).open(Request(url, **options), timeout=60)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, answer.read().decode("utf-8-sig"), answer

    def get(self, page="", /, expect=200, **values):
        status, text, _ = self.ask(f"{self.url}{page}?{urlencode(values, doseq=True)}")
        assert status == expect, text[text.find("<main>") :]
        return text


@pytest.fixture(scope="session")
def sales():
    """A vendor that is badly wrong in postcode 98039, and has no value for five homes."""
    sales = vendor_sales(480).assign(fsd=0.1)
    sales["postcode"] = np.resize(["98001", "98039", HOSTILE], len(sales))
    sales.loc[sales["postcode"] == "98039", "price"] *= np.resize([0.8, 1.25], 160)
    sales.loc[:4, "value"] = None
    sales.loc[20, "area"] = 90_000
    sales.loc[8, "parcel"] = HOSTILE
    return sales.drop(columns="district").rename(columns={"rooms": HOSTILE})


@pytest.fixture(scope="session")
def served(sales, tmp_path_factory):
    """Run 1 is fitted, and has issued intervals. Run 2 is the vendor's, and run 3 a roll's."""
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("browse") / "avmledger.duckdb")
    audit = {**ROLES, "group": "postcode", "regime": "random", "jobs": 1}
    ledger.run(sales, **audit, feature=["area", HOSTILE], splits=3)
    later = sales[:6].assign(parcel=[f"new {i}" for i in range(6)], sold="2023-02-01")
    ledger.value(later, date="2023-01-01")
    ledger.settle(later[:4].assign(price=[1e7, 3e5, 3e5, 3e5]))
    ledger.run(sales, **audit, valuation="value", fsd="fsd", name=HOSTILE, splits=1)
    roll = sales.assign(value=6.6 * sales["value"] ** 0.85)
    ledger.run(roll, **audit, valuation="value", profile="residential", splits=1)
    ledger.value(
        later[4:].assign(parcel=["refused", "taken"], value=[0, 3e5]), run=2, date="2023-01-01"
    )
    with ledger.browse(no_open=True) as server:
        yield Served(ledger, server)


@pytest.fixture
def own(served, ledger):
    """A copy that a test may change, with a short time limit."""
    shutil.copy(served.ledger.file.path, ledger.file.path)
    with ledger.browse(no_open=True, time_limit=0.1) as server:
        yield Served(ledger, server)
