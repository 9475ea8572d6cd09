"""Someone else's figures, taken from the file's columns."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from avmledger.arrays import Dates, Floats
from avmledger.audit.claims import (
    fsd_bounds,
    fsd_fractions,
    index_factors,
    trend_factors,
)
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.options.run import FSD_BASES, RunOptions
from avmledger.options.values import fixed_date, parse_share
from avmledger.workflows.run.grouping import column_named
from avmledger.workflows.run.profile import has_ranges

ONE_FSD_LEVEL = Fraction("0.6827")


@dataclass(frozen=True)
class Claims:
    """One value for each sale. NaN is missing, and a valuation that is not positive is too."""

    valuation: Floats
    lower: Floats
    upper: Floats
    fsd: Floats | None
    fsd_basis: str | None
    fsd_multiple: float | None
    valued_on: Dates | None
    time_factor: Floats | None
    trend_error: float | None  # The standard error that a fitted trend adds to ln(level).

    def as_columns(self) -> dict[str, Any]:
        columns = {
            "sale_no": np.arange(1, len(self.valuation) + 1),
            "valuation": self.valuation,
            "lower_bound": self.lower,
            "upper_bound": self.upper,
            "fsd": self.fsd,
            "valued_on": self.valued_on,
            "time_factor": self.time_factor,
        }
        return {name: values for name, values in columns.items() if values is not None}


def assessed_share(options: RunOptions) -> float:
    given = options.assessment_level
    return 1.0 if given is None else float(parse_share(given, "--assessment-level"))


def claims_of(sales: Sales, options: RunOptions, level: Fraction) -> Claims:
    """The claims of the options' one valuation column."""
    share = assessed_share(options)
    stated = column_named(sales, options.valuation[0]).values
    valuation = np.where(stated > 0, stated / share, np.nan)
    fsd = basis = multiple = None
    lower = upper = np.full(len(sales), np.nan)
    if options.lower:
        lower = column_named(sales, options.lower[0]).values / share
        upper = column_named(sales, options.upper[0]).values / share
        # Vendors write a missing range as zeros, as they do a missing value.
        lower, upper = (np.where(upper > 0, bound, np.nan) for bound in (lower, upper))
        if not (lower <= upper).any():
            raise InputError(
                f"No row has '{options.lower[0]}' at or below '{options.upper[0]}': "
                "are --lower and --upper the right way round?"
            )
    elif options.fsd:
        from statistics import NormalDist

        basis = options.fsd_basis or FSD_BASES[0]
        fsd = fsd_fractions(column_named(sales, options.fsd[0]).values, options.fsd[0])
        is_one_fsd = math.isclose(level, ONE_FSD_LEVEL)
        multiple = 1.0 if is_one_fsd else NormalDist().inv_cdf(float(1 + level) / 2)
        lower, upper = fsd_bounds(valuation, multiple * fsd, basis)
    if has_ranges(options) and (valuation > 0).any() and not (lower <= upper)[valuation > 0].any():
        raise InputError(f"No sale with a value in '{options.valuation[0]}' has a usable range.")
    valued_on = _valuation_dates(sales, options)
    factor, error = _time_factor(sales, options, valuation, valued_on)
    return Claims(valuation, lower, upper, fsd, basis, multiple, valued_on, factor, error)


def _valuation_dates(sales: Sales, options: RunOptions) -> Dates | None:
    if options.valued_on is None:
        return None
    if day := fixed_date(options.valued_on, "--valued-on"):
        return np.full(len(sales), np.datetime64(day))
    return column_named(sales, str(options.valued_on)).values


def _time_factor(
    sales: Sales, options: RunOptions, valuation: Floats, valued_on: Dates | None
) -> tuple[Floats | None, float | None]:
    if valued_on is None or not (options.time_adjust or options.price_index):
        return None, None
    if sales.sold_on is None:
        raise InputError("A time adjustment needs --date, the column with the date of sale.")
    if options.price_index:
        index = column_named(sales, options.price_index)
        return index_factors(index.values, sales.sold_on, valued_on, index.name), None
    return trend_factors(sales.price, valuation, sales.sold_on, valued_on)
