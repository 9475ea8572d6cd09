"""Which issued interval each newly settled sale meets, in every run that valued the property.

A sale is matched once, against what the ledger holds when its price arrives. So no interval that
is recorded afterwards can be scored by it, whatever date that interval bears.
"""

import numpy as np

from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader
from avmledger.workflows.run.split_rows import Columns


def register(reader: Reader, sales: Columns) -> None:
    """Make the sales the table `batch`, with their dates as day numbers."""
    columns = {name: values for name, values in sales.items() if name != "sold_on"}
    reader.connection.register("batch", columns | {"day": sales["sold_on"].astype(np.int32)})


def match_part(reader: Reader, sales: Columns, run_id: int, max_age_days: int) -> Part:
    register(reader, sales)
    found = reader.fetch_arrays("live/matches", run_id=run_id, max_age_days=max_age_days)
    for name in ("valuation_no", "covered"):
        found[name] = np.ma.filled(found[name], np.nan)
    return Part("stored_matches").add(found)
