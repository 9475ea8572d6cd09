"""The figures that follow a comparison. All come from the views."""

import json

from avmledger.ledger.reader import Reader, Row

# For each list in the summary: its view, and what picks and orders the rows.
_LISTS = {
    "models": ("model_comparison", "order by model_rank"),
    "anova": ("anova", "order by scope"),
    "pairwise_tests": ("pairwise_tests", "order by model_rank, other_rank"),
    "failures": ("candidates", "and failure is not null order by candidate_no"),
}


def comparison_summary(reader: Reader, comparison_id: int) -> Row:
    where = f"where comparison_id = {comparison_id}"
    [summary] = reader.rows(f"select * from comparisons {where}")
    for name, (view, rest) in _LISTS.items():
        summary[name] = reader.rows(f"select * exclude (comparison_id) from {view} {where} {rest}")
    for row in (summary, *summary["models"], *summary["failures"]):
        for name in {"settings", "environment", "params"} & set(row):
            row[name] = json.loads(row[name])
    return summary
