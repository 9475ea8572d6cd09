"""The conformal predictive distribution of a price, from the signed errors of calibration sales.

Vovk, Shen, Manokhin and Xie, "Nonparametric predictive distributions based on conformal
prediction" (2017). An error is measured from the middle of its own interval, in half-widths, so
one rule serves every method.
"""

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit import conformal
from avmledger.audit.results import Prediction

_SMALLEST_UNIT = 1e-12


class Distribution:
    """For some properties. A figure is NaN where the group has no finite threshold."""

    def __init__(
        self,
        calibrating: tuple[Prediction, Floats, Ints],
        q: Floats,
        prediction: Prediction,
        groups: Ints,
        log_scale: bool,
    ) -> None:
        """`calibrating` has the predictions, prices and groups of the calibration sales."""
        self._q = np.where(np.isfinite(q), q, np.nan)
        self._log_scale, self._valuation = log_scale, prediction.valuation
        self._middle, self._unit = self._shape(prediction, groups)
        known, price, known_groups = calibrating
        middle, unit = self._shape(known, known_groups)
        errors = np.nan_to_num((self._scaled(price) - middle) / unit)
        # Complex numbers sort by their real part first, so one search serves all the groups.
        self._sorted = np.sort(known_groups + 1j * errors)
        # In this order, the sums do not depend on how the sales were fetched.
        known_groups, errors = self._sorted.real.astype(int), self._sorted.imag
        m = np.bincount(known_groups, minlength=len(q))
        means = np.bincount(known_groups, errors, len(q)) / np.maximum(m, 1)
        squares = np.bincount(known_groups, (errors - means[known_groups]) ** 2, len(q))
        self._groups = groups.clip(0, len(q) - 1)
        self._n_places: Floats = m[self._groups] + 1.0  # The price to come is one of m + 1.
        self._start = (m.cumsum() - m)[self._groups]
        self._sd = np.sqrt(squares / np.maximum(m, 1))[self._groups]

    def fsd(self) -> Floats:
        """The standard deviation of ln(price) on the log scale, else of price / valuation."""
        sd: Floats = self._unit * self._sd
        return sd if self._log_scale else sd / _positive(self._valuation)

    def within(self, share: float) -> Floats:
        """The chance that the valuation is within this share of the price."""
        low, high = (self._n_below(self._valuation / (1 + side)) for side in (share, -share))
        return (high - low) / self._n_places

    def below(self, amount: Floats) -> Floats:
        """The price to come counts as half below."""
        return (self._n_below(amount) + 0.5) / self._n_places

    def _n_below(self, amount: Floats) -> Floats:
        errors = (self._scaled(_positive(amount)) - self._middle) / self._unit
        found = np.searchsorted(self._sorted, self._groups + 1j * np.nan_to_num(errors))
        return np.where(np.isnan(errors), np.nan, found - self._start)

    def _shape(self, prediction: Prediction, groups: Ints) -> tuple[Floats, Floats]:
        low, high = map(self._scaled, conformal.ends(prediction))
        q = conformal.thresholds_for(self._q, groups)
        reach = np.where(np.isinf(q), np.nan, q)
        reach = reach if prediction.spread is None else reach * prediction.spread
        return (low + high) / 2, np.maximum((high - low) / 2 + reach, _SMALLEST_UNIT)

    def _scaled(self, amount: Floats) -> Floats:
        return np.log(amount) if self._log_scale else amount


def _positive(amount: Floats) -> Floats:
    return np.where(amount > 0, amount, np.nan)
