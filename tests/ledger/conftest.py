import shutil

import pytest
from ledger.samples import write_everything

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
