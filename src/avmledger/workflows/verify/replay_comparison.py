"""`verify --replay` for a comparison: search again from the stored sales, and compare the rows."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.comparison.design import draw_folds
from avmledger.audit.comparison.grids import choose_grids
from avmledger.audit.drift import (
    TOLERANCE,
    Figures,
    Merits,
    Objection,
    relative_error,
    standing_out,
    too_far,
)
from avmledger.audit.inputs import NEW_RECIPES
from avmledger.errors import InputError
from avmledger.ledger.reader import Row
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.templating import phrases
from avmledger.workflows.compare.rows import Columns, comparison_tables
from avmledger.workflows.dataset_rows import stored_sales
from avmledger.workflows.features import properties_of
from avmledger.workflows.run.split_rows import Tables
from avmledger.workflows.verify.replay_drift import Inexact, changed_libraries
from avmledger.workflows.workers import Workers

# Its words come from scikit-learn and change between releases. Missing scores show the same.
_NOT_COMPARED = ("failure",)
_MOST_OF_UNEXPLAINED = 0.1  # How far a fold's R² may drift, as a share of what it falls short of 1.


def replay_comparison(
    ledger: LedgerFile, comparison_id: int, workers: Workers
) -> Iterator[Problem | Inexact]:
    """Every candidate is refitted, since a loser's lowered score could make a false winner.

    A figure matches to within TOLERANCE of its own size, or of 1 if it is smaller than that.
    """
    key, name = {"comparison_id": comparison_id}, f"comparison {comparison_id}"
    with ledger.read() as reader:
        [comparison] = reader.select(Row, "stored_comparisons", **key)
        sales = stored_sales(reader, comparison["dataset_id"])
    try:
        grids = json.loads(comparison["settings"])["grids"]
        tables = comparison_tables(
            sales,
            choose_grids(list(grids), grids),
            draw_folds(properties_of(sales), sales.price),
            workers,
            lambda percent: ledger.listener.progress(f"Replaying {name}", percent, 100),
        )
    except InputError as error:
        yield Problem(comparison["entry_no"], "stored_comparisons", f"{name} fails: {error}")
        return
    with ledger.read() as reader:
        stored = {table: reader.select_arrays(table, **key) for table in tables}
    models = np.array(tables["stored_candidates"]["model"])
    libraries = changed_libraries(comparison["environment"])
    version = json.loads(comparison["settings"]).get("models_version", 1)
    if is_old_recipe := "ensemble" in grids and version < NEW_RECIPES:
        stored, tables = _without_ensemble(stored, tables), _without_ensemble(tables, tables)
    if (found := _first_difference(stored, tables)) and not _is_drift(
        stored, tables, models, sales.price, comparison["false_alarm_rate"]
    ):
        problem = f"{name}: {found[1]}. {phrases.replay.libraries(libraries)}"
        yield Problem(comparison["entry_no"], found[0], problem)
    elif found or is_old_recipe:
        yield Inexact(phrases.replay.comparison(comparison_id, found, is_old_recipe, libraries))


def _first_difference(stored: Tables, tables: Tables) -> tuple[str, str] | None:
    for table, refitted in tables.items():
        if difference := _difference(stored[table], refitted):
            return table, difference
    return None


def _without_ensemble(tables: Tables, refitted: Tables) -> Tables:
    """The other models' own figures. The SQL checks cover the ranks and tests made from them."""
    candidates = refitted["stored_candidates"]
    others = np.array(candidates["candidate_no"])[np.array(candidates["model"]) != "ensemble"]
    kept = {"stored_cv_folds": tables["stored_cv_folds"]}
    for table in ("stored_cv_scores", "stored_test_valuations"):
        numbers = tables[table]["candidate_no"]
        rows = np.flatnonzero(np.isin(numbers, others))
        rows = rows[np.argsort(numbers[rows], kind="stable")]
        kept[table] = {column: values[rows] for column, values in tables[table].items()}
    return kept


def _is_drift(
    stored: Tables, tables: Tables, models: np.ndarray, price: Floats, false_alarm_rate: float
) -> bool:
    """The same folds, winners and significant differences, from figures that are close."""
    fitted = ("score", "valuation", "f", "t", "p_value", "holm_p_value")
    choices = {t: {n: v for n, v in rows.items() if n not in fitted} for t, rows in tables.items()}
    if _first_difference(stored, choices):
        return False
    for table, column in (("stored_anova", "p_value"), ("stored_pairwise_tests", "holm_p_value")):
        if tables.get(table):
            then, now = (np.ma.asarray(each[table][column]).tolist() for each in (stored, tables))
            is_significant = np.array([then, now], dtype=np.float64) < false_alarm_rate
            if (is_significant[0] != is_significant[1]).any():
                return False
    # A library's change reaches a model's folds and its last fit alike, and never least squares.
    changed = []
    for table, name in (("stored_cv_scores", "score"), ("stored_test_valuations", "valuation")):
        differs = _differs(stored[table][name].tolist(), tables[table][name])
        changed.append(set(models[tables[table]["candidate_no"][differs] - 1]))
    if changed[0] != changed[1] or "ols" in changed[0]:
        return False
    then, now = (each["stored_cv_scores"]["score"] for each in (stored, tables))
    if (np.abs(then - now) > _MOST_OF_UNEXPLAINED * (1 - now) + TOLERANCE).any():
        return False
    tested = tables["stored_test_valuations"]
    for number in np.unique(tested["candidate_no"]):
        own = tested["candidate_no"] == number
        then, now = (each["stored_test_valuations"]["valuation"][own] for each in (stored, tables))
        if _objection(then, now, price[tested["sale_no"][own] - 1]):
            return False
    return True


def _objection(then: Floats, now: Floats, price: Floats) -> Objection | None:
    unbounded = np.full(len(price), -np.inf), np.full(len(price), np.inf)
    recorded, refitted = Figures(then, *unbounded), Figures(now, *unbounded)
    merits = Merits(len(price), level=0.5)
    merits.add(np.arange(len(price)), price, recorded, refitted)
    return (
        standing_out(recorded, refitted)
        or too_far(recorded, refitted, relative_error(refitted, price))
        or merits.knowing_the_prices(is_old_recipe=False)
    )


def _difference(stored: Columns, refitted: Columns) -> str | None:
    n_stored, n_refitted = len(stored["entry_no"]), len(next(iter(refitted.values()), ()))
    if n_stored != n_refitted:
        return f"{n_stored:,} rows are recorded, but a refit gives {n_refitted:,}"
    for name, expected in refitted.items():
        if name in _NOT_COMPARED:
            continue
        found = np.ma.asarray(stored[name]).tolist()
        if (differs := _differs(found, np.asarray(expected))).any():
            row = int(differs.argmax())
            key = next(iter(refitted))
            return (
                f"for {key} {refitted[key][row]}, {name} is recorded as {found[row]}, "
                f"but a refit gives {expected[row]}"
            )
    return None


def _differs(found: list[Any], expected: np.ndarray) -> np.ndarray:
    if expected.dtype.kind != "f":
        return np.asarray(np.array(found, dtype=object) != expected)
    recorded = np.array(found, dtype=np.float64)
    is_close = np.isclose(recorded, expected, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)
    return np.asarray(~is_close)
