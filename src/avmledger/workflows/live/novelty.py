"""Flagging properties unlike any that the model was trained on."""

import numpy as np

from avmledger.arrays import Flags, Floats, Texts
from avmledger.audit.inputs import CALIBRATION, TRAIN
from avmledger.data.sales.usable import RARE, Column
from avmledger.workflows.dataset_rows import cells
from avmledger.workflows.features import as_numbers
from avmledger.workflows.live.model import LiveRun
from avmledger.workflows.live.properties import Unsold, relabelled


def outside_training(run: LiveRun, unsold: Unsold) -> Texts:
    """For each property, the columns in which it is out of range, or None."""
    sales, supplied = run.audit.sales, unsold.properties.supplied
    both = run.sale_rows(TRAIN, CALIBRATION)
    trained = both if run.record["method"] == "cv-plus" else run.sale_rows(TRAIN)
    flags = {
        # The held date is later than training by design, which is no news about a property.
        name: _is_new(
            unsold.columns[name], sales.columns[name], both if name in unsold.held else trained
        )
        for name in sales.features
    }
    if supplied is not None and run.audit.claims is not None:
        flags["valuation"] = _is_beyond(supplied, run.audit.claims.valuation[both])
    texts = np.full(len(unsold.valued_on), "", dtype=object)
    for name, is_flagged in flags.items():
        texts[is_flagged] += np.where(texts[is_flagged] == "", name, f", {name}").astype(object)
    return np.where(texts == "", np.array(None), texts)


def _is_new(column: Column, known: Column, rows: np.ndarray) -> Flags:
    if column.kind != "category":
        return _is_beyond(as_numbers(column), as_numbers(known)[rows])
    codes = relabelled(column, known).values
    is_unknown_label = ((codes < 0) & (column.values >= 0)) | (cells(column) == RARE)
    return np.asarray(is_unknown_label | ~np.isin(codes, known.values[rows]))


def _is_beyond(values: Floats, seen: Floats) -> Flags:
    """A missing number is new too, unless training had missing ones."""
    known = seen[~np.isnan(seen)]
    is_beyond = (values < known.min(initial=np.inf)) | (values > known.max(initial=-np.inf))
    return np.asarray(is_beyond | (np.isnan(values) & (len(known) == len(seen))))
