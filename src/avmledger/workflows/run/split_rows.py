"""The rows that audited splits add to each table."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.fitting import audit_split
from avmledger.audit.inputs import CALIBRATION, TEST, TRAIN, UNUSED, Split
from avmledger.audit.results import Intervals, Prediction, Scores, Terms, Thresholds
from avmledger.errors import InputError
from avmledger.workflows.run.planning import SplitInputs

Columns = dict[str, Any]
Tables = dict[str, Columns]

_ROUNDING = 1e-13


def audit_splits(inputs: SplitInputs, numbered: Sequence[tuple[int, Split | int]]) -> Tables:
    """Audit some splits. This is the unit of work that a thread, process or cluster is given."""
    audited = []
    for split_no, planned in numbered:
        split = inputs.random_split(planned) if isinstance(planned, int) else planned
        tables = assignment_rows(split, inputs.sale_nos)
        if not tables["stored_splits"]["n_test"][0]:
            raise InputError("There are too few properties: a split has none left to test.")
        result = audit_split(inputs.properties, inputs.price, inputs.recipe, split)
        tables |= calibration_rows(inputs, result.terms, result.scores, result.thresholds)
        tables |= _test_rows(inputs, result.intervals, tables.get("stored_shapes"))
        audited.append((split_no, tables))
    return joined(audited)


def joined(audited: Sequence[tuple[int, Tables]]) -> Tables:
    """Several splits' rows as one batch for each table, with their split numbers."""
    pieces: defaultdict[str, list[tuple[int, Columns]]] = defaultdict(list)
    for split_no, tables in audited:
        for table, columns in tables.items():
            pieces[table].append((split_no, columns))
    return {table: _concatenated(found) for table, found in pieces.items()}


def assignment_rows(split: Split, sale_nos: Ints) -> Tables:
    counts = [int(np.count_nonzero(split.roles == role)) for role in (TRAIN, CALIBRATION, TEST)]
    used = slice(None) if sum(counts) == len(sale_nos) else split.roles != UNUSED
    return {
        "stored_splits": {
            "regime": np.array([split.regime], dtype=object),
            "seed": [np.nan if split.seed is None else split.seed],
            "n_train": counts[:1],
            "n_calibration": counts[1:2],
            "n_test": counts[2:],
        },
        "stored_assignments": {"sale_no": sale_nos[used], "role_no": split.roles[used]},
    }


def calibration_rows(
    inputs: SplitInputs, terms: Terms | None, scores: Scores, thresholds: Thresholds
) -> Tables:
    sale_nos = inputs.sale_nos.take(scores.rows)
    n_groups = len(thresholds.q)
    edges = (
        np.full(n_groups - 1, np.nan) if thresholds.band_edges is None else thresholds.band_edges
    )
    tables: Tables = {
        "stored_scores": {
            "sale_no": sale_nos,
            "valuation": scores.prediction.valuation,
            "score": scores.scores,
        },
        "stored_thresholds": {
            "group_no": np.arange(n_groups),
            "calibration_group": np.array(
                (inputs.calibration_labels or (None,) * n_groups)[:n_groups], dtype=object
            ),
            "valuation_above": [np.nan, *edges],
            "valuation_up_to": [*edges, np.nan],
            "m": thresholds.m,
            "k": thresholds.k,
            "q": thresholds.q,
        },
    }
    if terms is not None:
        tables["stored_terms"] = {
            "term_no": np.arange(len(terms.features)),
            "feature": np.array(terms.features, dtype=object),
            "category": np.array(terms.categories, dtype=object),
            "train_mean": terms.means,
            "train_sd": terms.sds,
            "coefficient": terms.coefficients,
        }
        for name, limit in zip(("lowest", "highest"), terms.limits or (), strict=False):
            tables["stored_terms"][name] = np.array([limit, *[np.nan] * (len(terms.features) - 1)])
    if (market := scores.market) is not None:
        tables["stored_market_levels"] = {
            "sold_on": market.days,
            "n_sales": market.counts,
            "typical_error": np.full(len(market.days), market.error),
            "weight": market.weights,
            "log_level": market.levels,
        }
    if shapes := _shapes(sale_nos, scores.prediction, scores.groups, scores.folds):
        tables["stored_shapes"] = shapes
    return tables


def interval_columns(
    sale_nos: Ints, price: Floats, valuation: Floats, lower: Floats, upper: Floats
) -> Columns:
    """A price on a bound is covered, so a bound that misses it only by rounding is set on it."""
    slack = _ROUNDING * (price + np.abs(valuation))
    lower = np.where((lower > price) & (lower <= price + slack), price, lower)
    upper = np.where((upper < price) & (upper >= price - slack), price, upper)
    covered = (lower <= price) & (price <= upper)
    is_missing = np.isnan(lower)
    return {
        "sale_no": sale_nos,
        "price": price,
        "valuation": valuation,
        "lower_bound": lower,
        "upper_bound": upper,
        "covered": np.where(is_missing, np.nan, covered) if is_missing.any() else covered,
    }


def _test_rows(inputs: SplitInputs, tested: Intervals, scored_shapes: Columns | None) -> Tables:
    sale_nos = inputs.sale_nos.take(tested.rows)
    price, valuation = inputs.price.take(tested.rows), tested.prediction.valuation
    tables = {
        "stored_intervals": interval_columns(sale_nos, price, valuation, tested.lower, tested.upper)
    }
    if shapes := _shapes(sale_nos, tested.prediction, tested.groups, None):
        before = scored_shapes or {name: values[:0] for name, values in shapes.items()}
        tables["stored_shapes"] = {n: np.concatenate([before[n], shapes[n]]) for n in shapes}
    if tested.fold_valuations is not None:
        n_folds = tested.fold_valuations.shape[1]
        tables["stored_fold_valuations"] = {
            "sale_no": sale_nos.repeat(n_folds),
            "fold": np.tile(np.arange(n_folds), len(sale_nos)),
            "valuation": tested.fold_valuations.ravel(),
        }
    return tables


def _shapes(
    sale_nos: Ints, prediction: Prediction, groups: Ints | None, folds: Ints | None
) -> Columns | None:
    given = {
        "group_no": groups,
        "fold": folds,
        "base_low": prediction.low,
        "base_high": prediction.high,
        "spread": prediction.spread,
    }
    if all(values is None for values in given.values()):
        return None
    nulls = np.full(len(sale_nos), np.nan)
    return {"sale_no": sale_nos} | {n: nulls if v is None else v for n, v in given.items()}


def _concatenated(pieces: list[tuple[int, Columns]]) -> Columns:
    first = pieces[0][1]
    lengths = [len(next(iter(columns.values()))) for _, columns in pieces]
    split_nos = np.repeat(np.array([split_no for split_no, _ in pieces], np.int32), lengths)
    if len(pieces) == 1:
        return {"split_no": split_nos} | {name: np.asarray(v) for name, v in first.items()}
    return {"split_no": split_nos} | {
        name: np.concatenate([columns[name] for _, columns in pieces]) for name in first
    }
