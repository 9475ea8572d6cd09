"""For a replay: the properties that were valued, rebuilt from the columns recorded with them."""

from dataclasses import replace

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.inputs import Properties
from avmledger.data.sales.usable import Sales
from avmledger.ledger.reader import Reader
from avmledger.workflows.features import arrange


def column_numbers(sales: Sales) -> dict[str, int]:
    """Each column's column_no in stored_columns."""
    return {reading.name: number for number, reading in enumerate(sales.readings, 1)}


def issued_properties(reader: Reader, run_id: int, sales: Sales, valuation: Floats) -> Properties:
    """A run of supplied figures has no features, so its valuations stand as they were given."""
    column_nos, features = column_numbers(sales), []
    for name in sales.features:
        known = sales.columns[name]
        is_category = known.kind == "category"
        [found] = reader.select_arrays(
            "stored_valuation_features",
            "valuation_no",
            ["label" if is_category else "number"],
            run_id=run_id,
            column_no=column_nos[name],
        ).values()
        if is_category:
            code_of = {label: code for code, label in enumerate(known.labels)}
            codes = [code_of.get(label, -1) for label in np.ma.asarray(found).tolist()]
            features.append(replace(known, values=np.array(codes, np.int32)))
        else:
            features.append(replace(known, kind="number", values=np.ma.filled(found, np.nan)))
    properties = arrange(features, len(valuation), None)
    return properties if features else replace(properties, supplied=valuation)
