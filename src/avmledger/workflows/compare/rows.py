"""A comparison's fits and tests, as the columns of the ledger's tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from avmledger.arrays import Ints
from avmledger.audit.comparison.design import HELD_OUT, design_of
from avmledger.audit.comparison.grids import Grid, candidates_of
from avmledger.audit.comparison.search import Search, search
from avmledger.audit.comparison.significance import anovas, pairwise_tests
from avmledger.data.sales.usable import Sales
from avmledger.ledger.digest import canonical_json
from avmledger.workflows.features import properties_of
from avmledger.workflows.workers import Workers

Columns = dict[str, Any]


def comparison_tables(
    sales: Sales,
    grids: Mapping[str, Grid],
    folds: Ints,
    workers: Workers,
    on_percent: Callable[[int], None],
) -> dict[str, Columns]:
    design = design_of(properties_of(sales), sales.price, folds)
    found = search(design, candidates_of(grids), workers.map, on_percent)
    best_scores = {found.candidates[best].model: found.scores[best] for best in found.best}
    sale_nos = np.arange(1, len(sales) + 1)
    held_out = sale_nos[folds == HELD_OUT]
    scored, fold_nos = np.nonzero(~np.isnan(found.scores))
    return {
        "stored_cv_folds": {
            "sale_no": sale_nos,
            "fold": np.where(folds == HELD_OUT, np.nan, folds),
        },
        "stored_candidates": _candidate_columns(found),
        "stored_cv_scores": {
            "candidate_no": scored + 1,
            "fold": fold_nos,
            "score": found.scores[scored, fold_nos],
        },
        "stored_test_valuations": {
            "candidate_no": np.repeat(list(found.valuations), len(held_out)) + 1,
            "sale_no": np.tile(held_out, len(found.valuations)),
            "valuation": np.concatenate(list(found.valuations.values())),
        },
        "stored_anova": _by_column(anovas(best_scores)),
        "stored_pairwise_tests": _by_column(pairwise_tests(best_scores)),
    }


def _candidate_columns(found: Search) -> Columns:
    positions = range(len(found.candidates))
    ranks = {position: rank for rank, position in enumerate(found.best, 1)}
    return {
        "candidate_no": [position + 1 for position in positions],
        "model": [candidate.model for candidate in found.candidates],
        "params": [canonical_json(candidate.params) for candidate in found.candidates],
        "model_rank": [ranks.get(position, np.nan) for position in positions],
        "failure": [found.failures.get(position) for position in positions],
    }


def _by_column(results: Sequence[Any]) -> Columns:
    rows = [asdict(result) for result in results]
    return {name: [row[name] for row in rows] for name in rows[0]} if rows else {}
