"""Telling a mistyped or placeholder date from the dates around it."""

import numpy as np

from avmledger.arrays import DAY, NO_DATE, Dates, Flags, Ints

_LEAST_SPREAD_DAYS = 62
_FEWEST_IN_A_STRATUM = 20
_PLACEHOLDER_GAP = 20 * 365 * DAY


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


def is_plausible_in(dates: Dates, strata: Ints) -> Flags:
    """Also those that are plausible in their own stratum, which can have its own date or period."""
    plausible, order = is_plausible(dates), np.argsort(strata, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        if _FEWEST_IN_A_STRATUM <= len(rows) < len(dates):
            plausible[rows] |= is_plausible(dates[rows])
    return plausible


def without_placeholders(valued_on: Dates, sold_on: Dates) -> Dates:
    """A valuation date that is decades from its sale counts as none, unless most are."""
    is_far = abs(sold_on - valued_on) > _PLACEHOLDER_GAP
    return valued_on if is_far.mean() > 0.5 else np.asarray(np.where(is_far, NO_DATE, valued_on))
