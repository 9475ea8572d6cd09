import shutil

import numpy as np
import pytest
from support import ROLES, made_up_sales

import avmledger
from avmledger import compare

GRIDS = {
    "tree": {"max_depth": [2, None]},
    "forest": {"n_estimators": [2, 5], "max_features": [0.5]},
    "knn": {"n_neighbors": [1, 4], "weights": ["uniform", "distance"]},
    "mlp": {"hidden_layer_sizes": [[4], [4, 3]], "max_iter": [15]},
    "boosted": {"max_iter": [2, 6], "min_samples_leaf": [5]},
}


@pytest.fixture(scope="session")
def market():
    """Sales with gaps in a number and a category, and twenty properties that sold twice."""
    sales = made_up_sales(160)
    sales.loc[140:, "parcel"] = sales["parcel"][:20].to_numpy()
    sales.loc[::9, "rooms"] = np.nan
    sales.loc[::13, "district"] = None
    return sales


@pytest.fixture(scope="session")
def grids():
    return GRIDS


@pytest.fixture(scope="session")
def compared(market, tmp_path_factory):
    path = tmp_path_factory.mktemp("compared") / "avmledger.duckdb"
    return compare(market, ledger=path, grid=GRIDS, jobs=1, **ROLES)


@pytest.fixture
def copy(compared, tmp_path):
    """A ledger that holds the comparison, for a test to change."""
    return avmledger.Ledger(shutil.copy(compared.file.path, tmp_path / "avmledger.duckdb"))
