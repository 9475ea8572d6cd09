"""`run --tuned`: a comparison's winner, for the very sales that the comparison was made on."""

import json
from dataclasses import replace

import numpy as np

from avmledger.data.sales.usable import RARE, Column, Sales
from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row
from avmledger.options.run import RunOptions
from avmledger.wording import listed
from avmledger.workflows.dataset_rows import cells, stored_sales
from avmledger.workflows.run.planning import Tuning


def load_tuning(reader: Reader, options: RunOptions, sales: Sales) -> tuple[Tuning, RunOptions]:
    comparison = _comparison(reader, options.tuned)
    comparison_id = comparison["comparison_id"]
    if difference := _difference(stored_sales(reader, comparison["dataset_id"]), sales):
        raise InputError(
            f"Comparison {comparison_id} was made on {difference}, so the sales that tuned its "
            "models cannot be kept apart: read the file with the options that `compare` had."
        )
    winner = _winner(reader, comparison_id, options)
    key = {"comparison_id": comparison_id, "role": "test"}
    held_out = reader.select_arrays("cv_folds", "sale_no", **key)["sale_no"] - 1
    tuning = Tuning(winner["model"], json.loads(winner["params"]), held_out)
    return tuning, replace(options, tuned=comparison_id, model=(tuning.model,))


def _comparison(reader: Reader, number: int | None) -> Row:
    known = reader.select(Row, "stored_comparisons", "comparison_id")
    for comparison in known:
        if comparison["comparison_id"] == number:
            return comparison
    if not known:
        raise InputError(f"{reader.path} holds no comparison: record one with `avmledger compare`.")
    raise InputError(
        f"There is no comparison '{number}': --tuned takes its number, and the latest in "
        f"{reader.path} is {known[-1]['comparison_id']}."
    )


def _winner(reader: Reader, comparison_id: int, options: RunOptions) -> Row:
    if len(options.model) > 1:
        raise InputError("--tuned audits one model at a time: give --model once, or not at all.")
    candidates = reader.select(Row, "stored_candidates", "model_rank", comparison_id=comparison_id)
    ranked = [candidate for candidate in candidates if candidate["model_rank"]]
    for best in ranked:
        if options.model in ((), (best["model"],)):
            return best
    raise InputError(
        f"Comparison {comparison_id} did not tune '{options.model[0]}': "
        f"it has {listed(best['model'] for best in ranked)}."
    )


def _difference(compared: Sales, sales: Sales) -> str | None:
    """How the comparison's sales differ from these. Columns kept only for groups do not count."""
    if compared.sha256 != sales.sha256:
        return f"other data ({compared.name}, SHA-256 {compared.sha256[:12]}…)"
    if not np.array_equal(compared.source_rows, sales.source_rows):
        return f"other rows of this file ({len(compared):,} sales, against {len(sales):,} here)"
    if not np.array_equal(compared.price, sales.price):
        return "other prices"
    if not np.array_equal(_property_codes(compared), _property_codes(sales)):
        return "other property ids"
    changed = set(compared.features) ^ set(sales.features) or {
        name for name in sales.features if not _is_same(compared.columns[name], sales.columns[name])
    }
    return f"other features (see {listed(sorted(changed), most=5)})" if changed else None


def _property_codes(sales: Sales) -> np.ndarray:
    return np.arange(len(sales)) if sales.property_codes is None else sales.property_codes


def _is_same(one: Column, other: Column) -> bool:
    if one.kind != "category" or other.kind != "category":
        return one.kind == other.kind and np.array_equal(one.values, other.values, equal_nan=True)
    # Naming a feature as a group brings back its rare labels.
    ours, theirs = cells(one), cells(other)
    return bool(((ours == theirs) | (ours == RARE) | (theirs == RARE)).all())
