import shutil
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest
from support import ROLES, made_up_sales

import avmledger
from avmledger.arrays import DAY
from avmledger.ledger import writer


@pytest.fixture(scope="session")
def later_sales():
    """Makes sales of other properties in the same market, within four weeks of a day."""

    def make(n_sales=60, seed=1, start="2023-01-02"):
        sales = made_up_sales(n_sales, seed)
        days = np.random.default_rng(seed).integers(0, 28, n_sales)
        return sales.assign(
            parcel=f"{seed}-" + sales["parcel"], sold=np.datetime64(start) + days * DAY
        )

    return make


@pytest.fixture(scope="session")
def _audited_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("audited") / "avmledger.duckdb"
    avmledger.Ledger(path).run(made_up_sales(800), **ROLES, group="district", splits=2)
    return path


@pytest.fixture
def audited(_audited_file, ledger):
    """A ledger with one least-squares run on 800 sales of 2022."""
    shutil.copy(_audited_file, ledger.file.path)
    return ledger


@pytest.fixture
def clock(monkeypatch):
    """Sets the day on which entries are recorded."""

    def set_to(day):
        now = datetime.fromisoformat(f"{day}T12:00")
        monkeypatch.setattr(writer, "datetime", SimpleNamespace(now=lambda zone: now))

    return set_to
