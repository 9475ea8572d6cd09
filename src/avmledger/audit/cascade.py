"""Ranking suppliers in cells of area and value tier.

Cell 0 is the fallback, and the rest run through the tiers of each area in turn. Arrays of
valuations have a row for each supplier, with NaN where it gave none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from avmledger.arrays import Floats, Ints

N_FOLDS = 5
# Capped, the mean error moves with PPE10 but is less noisy, and no blunder decides a cell.
_MOST_ERROR = 0.3


@dataclass(frozen=True)
class Grid:
    n_areas: int
    edges: Sequence[float]

    @property
    def n_tiers(self) -> int:
        return len(self.edges) + 1

    @property
    def n_cells(self) -> int:
        return 1 + self.n_areas * self.n_tiers

    def cells(self, areas: Ints, valuations: Floats) -> Ints:
        """Each sale's cell: the fallback if its area is −1, or if nobody valued it."""
        n_values = (~np.isnan(valuations)).sum(axis=0)
        ordered, sales = np.sort(valuations, axis=0), np.arange(len(areas))
        median = (ordered[(n_values - 1) // 2, sales] + ordered[n_values // 2, sales]) / 2
        cells = 1 + areas * self.n_tiers + np.searchsorted(self.edges, median)
        placed: Ints = np.where((areas >= 0) & (n_values > 0), cells, 0)
        return placed


def folds_of(units: Ints) -> Ints:
    """Folds from 1, keeping each unit's sales together. Integer arithmetic never changes."""
    mixed = (units.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    folds: Ints = 1 + ((mixed >> np.uint64(32)) % np.uint64(N_FOLDS)).astype(np.int32)
    return folds


def rank(valuations: Floats, prices: Floats, cells: Ints, folds: Ints, grid: Grid) -> Ints:
    """The suppliers in order, by fold and cell. Fold 0 uses every sale, and fold k all but its own.

    Each pair meets only on sales that both valued. Suppliers are ordered by how many others they
    beat, since an average of margins would credit one that is only met on easy homes.
    """
    losses = np.minimum(np.abs(np.log(valuations / prices)), _MOST_ERROR)
    shape = (N_FOLDS + 1, grid.n_cells)
    wins, margins = np.zeros((2, *shape, len(losses)))
    places = folds * grid.n_cells + cells
    for one, other in combinations(range(len(losses)), 2):
        lead = losses[other] - losses[one]
        common = ~np.isnan(lead)
        sums = np.array(
            [np.bincount(places[common], lead[common] ** k, np.prod(shape)) for k in range(3)]
        ).reshape(3, *shape)
        kept = sums.sum(axis=1, keepdims=True) - sums
        # Rounding keeps the last bits of a sum from breaking a tie.
        leads = np.round([_shrunk(kept[:, fold], grid) for fold in range(shape[0])], 10)
        for supplier, sign in ((one, 1), (other, -1)):
            wins[..., supplier] += np.sign(sign * leads)
            margins[..., supplier] += sign * leads
    return np.lexsort((-margins, -wins))


def first_hits(valuations: Floats, orders: Ints) -> Ints:
    """For each sale and its order, the first supplier with a value, or the first if none has."""
    sales = np.arange(len(orders))
    has_value = ~np.isnan(valuations[orders, sales[:, None]])
    chosen: Ints = orders[sales, has_value.argmax(axis=1)]
    return chosen


def _shrunk(sums: Floats, grid: Grid) -> Floats:
    """Each cell's mean: the overall one, and as much of its area's, tier's and own as is signal."""
    counts, totals, squares = sums
    n_sales = counts.sum()
    fitted = np.full(grid.n_cells, totals.sum() / max(n_sales, 1))
    noise = (squares.sum() - n_sales * fitted[0] ** 2) / max(n_sales - 1, 1)
    if noise <= 0:
        return fitted
    cells = np.arange(grid.n_cells - 1)
    groupings = [cells]
    if grid.n_areas > 1 and grid.n_tiers > 1:
        groupings = [cells // grid.n_tiers, cells % grid.n_tiers, cells]
    for groups in groupings:
        sizes = np.bincount(groups, counts[1:])
        residuals = np.bincount(groups, (totals - counts * fitted)[1:])
        seen = sizes > 0
        if seen.sum() > 1:
            # DerSimonian and Laird's estimate of how far groups truly differ.
            excess = (residuals[seen] ** 2 / sizes[seen]).sum() - (seen.sum() - 1) * noise
            signal = max(excess, 0) / (sizes.sum() - (sizes**2).sum() / sizes.sum())
            fitted[1:] += (signal * residuals / (signal * sizes + noise))[groups]
    return fitted
