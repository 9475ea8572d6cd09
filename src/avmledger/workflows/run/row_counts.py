"""How many rows could flatter supplied figures, by being given again or by being left out."""

import numpy as np

from avmledger.data.sales.conditions import chooses_by
from avmledger.data.sales.exclusions import filtered_by
from avmledger.workflows.run.clusters import count_repeats
from avmledger.workflows.run.grouping import column_named
from avmledger.workflows.run.planning import PlannedRun


def row_counts(audit: PlannedRun, binding: list[str]) -> dict[str, int | None]:
    """As columns of stored_runs. Rows of rolls that a group tells apart are not extra."""
    if audit.claims is None:
        return {"n_extra_rows": None, "n_filtered_rows": None}
    groups = [g.codes for g in audit.dimensions if g.kind == "column" and "ratio" in binding]
    return {"n_extra_rows": count_repeats(audit.sales, groups), "n_filtered_rows": _filtered(audit)}


def _filtered(audit: PlannedRun) -> int:
    """The rows left out by a condition on any supplier's figures, since suppliers err together."""
    sales, read = audit.sales, audit.sales.options
    of_sales = filter(None, [audit.options.list_price, audit.options.price_index])
    figures = {*read.numbers} - {column_named(sales, name).name for name in of_sales}
    names = [reading.name for reading in sales.readings]
    return sum(
        int(np.sum(sales.exclusion_reasons == filtered_by(sql)))
        for sql in {*read.where}
        if chooses_by(sql, figures, str(read.target), read.derive, names)
    )
