"""How many rows could flatter supplied figures, by being given again or by being left out."""

import numpy as np

from avmledger.data.sales.exclusions import filtered_by
from avmledger.workflows.run.clusters import count_repeats
from avmledger.workflows.run.grouping import column_named, has_column, is_about
from avmledger.workflows.run.planning import PlannedRun


def row_counts(audit: PlannedRun, binding: list[str]) -> dict[str, int | None]:
    """As columns of stored_runs. Rows of rolls that a group tells apart are not extra."""
    if audit.claims is None:
        return {"n_extra_rows": None, "n_filtered_rows": None}
    groups = [g.codes for g in audit.dimensions if g.kind == "column" and "ratio" in binding]
    return {"n_extra_rows": count_repeats(audit.sales, groups), "n_filtered_rows": _filtered(audit)}


def _filtered(audit: PlannedRun) -> int:
    """The rows left out by a condition on the figures under test."""
    sales, named = audit.sales, audit.options.figure_columns
    stored = [column_named(sales, name).name for name in named if has_column(sales, name)]
    on_figures = {sql for sql in sales.options.where if is_about(sql, stored, sales.options.derive)}
    return sum(int(np.sum(sales.exclusion_reasons == filtered_by(sql))) for sql in on_figures)
