"""Which columns are plainly related to the price.

Every sale's price has a part in this, test sales' too. So the answer is only yes or no, and chance
says yes about once in ten thousand tries: too coarse to pick out noise that would flatter a model.
"""

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.data.sales.usable import RARE, Column

_LEAST_Z = 3.7
_LEAST_SHARE = 0.005  # Of the variance. In a large file even house numbers explain a little.
_N_BANDS = 8


def unrelated(columns: list[Column], doubtful: set[str], price: Floats, rows: Ints) -> set[str]:
    """Those of `doubtful` that explain neither the price nor what the other columns leave of it."""
    target = _ranks(price[rows])
    failed = [c for c in columns if c.name in doubtful and not _explains(c, rows, target)]
    names = {column.name for column in failed}
    if not failed:
        return names
    design = np.ones((len(rows), len(columns) + 1))
    for i, column in enumerate(c for c in columns if c.name not in names):
        is_known, _, scores = _scored(column, rows, target)
        design[is_known, i] += scores
    residual = _ranks(target - design @ np.linalg.lstsq(design, target)[0])
    return {column.name for column in failed if not _explains(column, rows, residual)}


def _explains(column: Column, rows: Ints, target: Floats) -> bool:
    """Kruskal and Wallis's test over its labels or bands, and Spearman's for a number."""
    is_known, groups, scores = _scored(column, rows, target)
    if len(groups) < 2 or not (target := _ranks(target[is_known])).any():
        return False
    counts, total = np.bincount(groups), target @ target
    tests = [(np.bincount(groups, target) ** 2 @ (1 / counts) / total, len(counts) - 1)]
    if column.kind != "category" and scores.any():
        tests.append(((scores @ target) ** 2 / (scores @ scores) / total, 1))
    for share, df in tests:
        # Wilson and Hilferty's normal form of chi-squared.
        spread, n = 2 / (9 * max(df, 1)), len(target) - 1
        z = ((n * share / max(df, 1)) ** (1 / 3) - 1 + spread) / spread**0.5
        if z > _LEAST_Z and share - df / n > _LEAST_SHARE:
            return True
    return False


def _scored(column: Column, rows: Ints, target: Floats) -> tuple[Ints, Ints, Floats]:
    """The positions that have a value, and for each its group and a centred score."""
    values, is_known = column.values[rows], column.is_known(rows)
    if RARE in column.labels:
        is_known &= values != column.labels.index(RARE)
    known = np.flatnonzero(is_known)
    if column.kind == "category":
        groups = np.unique_inverse(values[known]).inverse_indices
        return known, groups, (np.bincount(groups, target[known]) / np.bincount(groups))[groups]
    ranks = _ranks(values[known])
    return known, np.unique_inverse(np.floor(ranks * _N_BANDS)).inverse_indices, ranks


def _ranks(values: Floats) -> Floats:
    """From −0.5 to 0.5, with ties at their mean."""
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[positions] / max(len(values), 1) - 0.5)
