"""Telling a mistyped or placeholder date from the dates around it."""

import numpy as np

from avmledger.arrays import Dates, Flags

_LEAST_SPREAD_DAYS = 62


def is_plausible(dates: Dates) -> Flags:
    """Whether each date is known, and no farther from the middle 80% than those span."""
    is_known = ~np.isnat(dates)
    if not is_known.any():
        return is_known
    days = dates.astype(np.int64)
    early, late = np.quantile(days[is_known], [0.1, 0.9])
    reach = max(late - early, _LEAST_SPREAD_DAYS)
    plausible: Flags = is_known & (days >= early - reach) & (days <= late + reach)
    return plausible
