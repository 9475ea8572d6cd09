"""The figures that follow a comparison. All come from the views."""

import json

from avmledger.ledger.reader import Reader, Row, without

# For each list in the summary: its view, and the order of the rows.
_LISTS = {
    "models": ("model_comparison", "model_rank"),
    "anova": ("anova", "scope"),
    "pairwise_tests": ("pairwise_tests", "model_rank, other_rank"),
    "failures": ("candidates", "candidate_no"),
}


def comparison_summary(reader: Reader, comparison_id: int) -> Row:
    [summary] = reader.select(Row, "comparisons", comparison_id=comparison_id)
    for name, (view, order) in _LISTS.items():
        rows = reader.select(Row, view, order, comparison_id=comparison_id)
        summary[name] = [without(row, "comparison_id") for row in rows]
    summary["failures"] = [row for row in summary["failures"] if row["failure"] is not None]
    for row in (summary, *summary["models"], *summary["failures"]):
        for name in {"settings", "environment", "params"} & set(row):
            row[name] = json.loads(row[name])
    return summary
