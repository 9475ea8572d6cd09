import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("AVMLEDGER_DATA")
    if not folder:
        pytest.skip("set AVMLEDGER_DATA to the folder of public sales files")
    return Path(folder).resolve()
