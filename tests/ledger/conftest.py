import shutil

import pytest
from ledger.samples import write_everything
from support import ROLES, made_up_sales

import avmledger


@pytest.fixture(scope="session")
def full_ledger(tmp_path_factory):
    """A small ledger with rows in every table. Tests change copies of it."""
    path = tmp_path_factory.mktemp("full") / "avmledger.duckdb"
    write_everything(avmledger.Ledger(path))
    return path


@pytest.fixture
def copy(full_ledger, ledger):
    shutil.copy(full_ledger, ledger.file.path)
    return ledger


@pytest.fixture(scope="session")
def small_ledger(tmp_path_factory):
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("small") / "avmledger.duckdb")
    ledger.run(made_up_sales(120), method="cqr", splits=1, jobs=1, **ROLES)
    ledger.signoff(decision="approve", note="Fine.")
    return ledger.file.path


@pytest.fixture
def small(small_ledger, ledger):
    """One run and a sign-off, for a test that needs no rows in the other tables."""
    shutil.copy(small_ledger, ledger.file.path)
    return ledger
