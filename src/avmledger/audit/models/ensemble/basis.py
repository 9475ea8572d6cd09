"""Features reshaped for smooth models: filled, unskewed, standardised and bent at knots."""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.encoding import centre_and_scale
from avmledger.audit.models.interface import evenly_spaced
from avmledger.audit.models.linear import category_slots, slot_starts
from avmledger.audit.models.rounding import FINE, on_grid

KNOT_QUANTILES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
MAX_BENT = 150  # With more numbers than this, all stay straight: the basis would be too wide.
SKEWED = 0.5
INDICATOR = 0.5  # Not 1, so the penalty bears harder on categories, which may have few sales.
MAX_SDS = 5.0
MAX_INDICATORS = 800  # The commonest categories. The rest are valued as their feature's average.
MAX_SALES_TO_DESCRIBE = 50_000


@dataclass(frozen=True)
class Scaler:
    """Numbers held within their training range, so that nothing is extrapolated."""

    medians: Floats
    lowest: Floats
    highest: Floats
    log_units: Floats  # Where a skewed amount turns from linear to logarithmic; 0 if it never does.
    means: Floats
    sds: Floats

    @classmethod
    def fit(cls, numbers: Floats) -> Scaler:
        medians = np.array([_median(column[~np.isnan(column)]) for column in numbers.T])
        filled = np.where(np.isnan(numbers), medians, numbers)
        log_units = np.array([_log_unit(column) for column in filled.T])
        means, sds = centre_and_scale(_unskewed(filled, log_units))
        return cls(medians, filled.min(axis=0), filled.max(axis=0), log_units, means, sds)

    def standardised(self, numbers: Floats) -> Floats:
        filled = np.where(np.isnan(numbers), self.medians, numbers)
        unskewed = _unskewed(np.clip(filled, self.lowest, self.highest), self.log_units)
        return on_grid(np.clip((unskewed - self.means) / self.sds, -MAX_SDS, MAX_SDS), FINE)


@dataclass(frozen=True)
class Basis:
    """Columns whose weighted sums are the piecewise linear additive models.

    In order: each number, its bends, a flag where it may be missing, then the categories.
    """

    scaler: Scaler
    bent: Ints  # The number that each knot belongs to.
    knots: Floats
    gappy: Ints  # The numbers that training found missing.
    slots: Ints

    @classmethod
    def fit(cls, properties: Properties, rows: Ints) -> Basis:
        rows = evenly_spaced(rows, MAX_SALES_TO_DESCRIBE)
        numbers = properties.numbers.take(rows, axis=0)
        scaler = Scaler.fit(numbers)
        standardised = scaler.standardised(numbers).T
        knots = [_knots(column) for column in standardised if len(standardised) <= MAX_BENT]
        counts = np.bincount(category_slots(properties, rows).ravel())
        commonest = np.argsort(-counts, kind="stable")[
            : min(MAX_INDICATORS, np.count_nonzero(counts))
        ]
        return cls(
            scaler,
            bent=np.array([number for number, own in enumerate(knots) for _ in own], dtype=np.intp),
            knots=np.concatenate([np.empty(0), *knots]),
            gappy=np.flatnonzero(np.isnan(numbers).any(axis=0)),
            slots=np.sort(commonest),
        )

    def columns(self, properties: Properties, rows: Ints) -> Floats:
        numbers = properties.numbers.take(rows, axis=0)
        standardised = self.scaler.standardised(numbers)
        in_slot = np.zeros((len(rows), slot_starts(properties)[-1]), dtype=np.bool_)
        in_slot[np.arange(len(rows)), category_slots(properties, rows)] = True
        # Filled in place: stacking the parts would take longer than working them out.
        edges = np.cumsum([numbers.shape[1], len(self.bent), len(self.gappy), len(self.slots)])
        columns = np.empty((len(rows), edges[-1]))
        straight, bends, gaps, indicators = np.split(columns, edges[:-1], axis=1)
        straight[:], gaps[:] = standardised, np.isnan(numbers[:, self.gappy])
        moved = standardised.take(self.bent, axis=1)
        moved -= self.knots
        np.divide(np.abs(moved, out=moved), 2, out=bends)
        np.multiply(in_slot.take(self.slots, axis=1), INDICATOR, out=indicators)
        return columns

    def membership(self, properties: Properties) -> Floats:
        """Columns by features, numbers first: 1 where the column comes from the feature."""
        n_numbers = len(properties.number_names)
        categories = np.searchsorted(slot_starts(properties), self.slots, side="right") - 1
        features = np.concatenate(
            [np.arange(n_numbers), self.bent, self.gappy, n_numbers + categories]
        )
        return np.asarray(np.eye(n_numbers + len(properties.category_names))[features])


def _median(values: Floats) -> float:
    return float(np.median(values)) if len(values) else 0.0


def _log_unit(column: Floats) -> float:
    if column.min() < 0 or column.min() == column.max():
        return 0.0
    centred = (column - column.mean()) / column.max()
    if np.mean(centred**3) <= SKEWED * np.mean(centred**2) ** 1.5:
        return 0.0
    # Where zero occurs it usually means "has none", which should not sit far from the rest.
    return _median(column[column > 0]) * (0.25 if column.min() > 0 else 1.0)


def _unskewed(filled: Floats, log_units: Floats) -> Floats:
    skewed, unskewed = log_units > 0, filled.copy()
    unskewed[:, skewed] = np.arcsinh(filled[:, skewed] / log_units[skewed])
    return unskewed


def _knots(column: Floats) -> Floats:
    knots = np.unique(np.quantile(column, KNOT_QUANTILES))
    return np.asarray(knots[(knots > column.min()) & (knots < column.max())])
