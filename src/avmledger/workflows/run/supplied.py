"""Someone else's figures, from a file's columns or from the ledger."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any
lazy from statistics import NormalDist

import numpy as np

from avmledger.arrays import NO_DATE, Dates, Floats, Ints, Texts
from avmledger.audit.claims import (
    fsd_bounds,
    fsd_fractions,
    index_factors,
    score_fractions,
    trend_factors,
)
from avmledger.audit.dates import without_placeholders
from avmledger.data.parsing.dates import WHOLE_MONTHS, WHOLE_YEARS
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.reader import Reader
from avmledger.options.run import RunOptions
from avmledger.options.suppliers import FSD_BASES
from avmledger.options.values import fixed_date
from avmledger.workflows.run.grouping import by_column, column_named
from avmledger.workflows.run.profile import has_ranges
from avmledger.workflows.run.strata import assessed_shares

ONE_FSD_LEVEL = Fraction("0.6827")


@dataclass(frozen=True)
class Delivery:
    """A supplier's own file, and what became of each of its rows."""

    file: dict[str, Any]
    source_rows: Ints  # For each sale, or -1.
    unused_rows: Ints
    unused_reasons: Texts


@dataclass(frozen=True)
class Stated:
    """One value for each sale. NaN is missing, and a valuation that is not positive is too."""

    valuation: Floats
    lower: Floats
    upper: Floats
    fsd: Floats | None
    confidence: Floats | None
    valued_on: Dates | None
    delivery: Delivery | None = None
    has_days: bool = True  # Whether the dates were written with their days.
    sources: dict[str, Any] | None = None  # For a cascade, whose figures it chose among.


@dataclass(frozen=True, kw_only=True)
class Claims(Stated):
    """The figures as they are tested, with the range that an FSD implies."""

    fsd_basis: str | None
    fsd_multiple: float | None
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
            "confidence": self.confidence,
        }
        if self.delivery is not None:
            rows = self.delivery.source_rows
            columns["source_row"] = np.where(rows >= 0, rows, np.nan)
        return {name: values for name, values in columns.items() if values is not None}


def stated_figures(sales: Sales, options: RunOptions, delivery: Delivery | None = None) -> Stated:
    """The figures in the columns that the options name."""
    share = assessed_shares(sales, options)
    given = column_named(sales, options.valuation[0]).values
    valuation = np.where(given > 0, given / share, np.nan)
    fsd = confidence = None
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
        fsd = fsd_fractions(column_named(sales, options.fsd[0]).values, options.fsd[0])
    if options.confidence:
        scores = column_named(sales, options.confidence[0]).values
        confidence = score_fractions(np.where(given > 0, scores, np.nan), options.confidence[0])
    valued_on = _valuation_dates(sales, options)
    dated = [column_named(sales, name).name for name in options.date_columns]
    forms = [reading.note for reading in sales.readings if reading.name in dated]
    has_days = not any(form in (WHOLE_MONTHS, WHOLE_YEARS) for form in forms)
    return Stated(valuation, lower, upper, fsd, confidence, valued_on, delivery, has_days)


def stored_figures(reader: Reader, run_id: int, options: RunOptions) -> Stated:
    """The figures of a recorded run, for when the dataset does not hold them."""
    stored = reader.select_arrays("stored_claims", "sale_no", run_id=run_id)
    valuation, lower, upper, fsd, confidence = (
        np.ma.filled(stored[name], np.nan)
        for name in ("valuation", "lower_bound", "upper_bound", "fsd", "confidence")
    )
    dates = np.ma.filled(stored["valued_on"], NO_DATE).astype("datetime64[D]")
    return Stated(
        valuation=valuation,
        lower=lower,
        upper=upper,
        fsd=fsd if options.fsd else None,
        confidence=confidence if options.confidence else None,
        valued_on=dates if options.valued_on else None,
    )


def claims_of(
    sales: Sales, options: RunOptions, level: Fraction, stated: Stated | None = None
) -> Claims:
    """The claims of one valuation: those `stated`, or else those in the sales' own columns."""
    stated = stated or stated_figures(sales, options)
    valuation, lower, upper = stated.valuation, stated.lower, stated.upper
    basis = multiple = None
    if stated.fsd is not None:
        basis = options.fsd_basis or FSD_BASES[0]
        is_one_fsd = math.isclose(level, ONE_FSD_LEVEL)
        multiple = 1.0 if is_one_fsd else NormalDist().inv_cdf(float(1 + level) / 2)
        lower, upper = fsd_bounds(valuation, multiple * stated.fsd, basis)
    if has_ranges(options) and (valuation > 0).any() and not (lower <= upper)[valuation > 0].any():
        raise InputError(f"No sale with a value in '{options.valuation[0]}' has a usable range.")
    factor, error = _time_factor(sales, options, valuation, stated.valued_on)
    return Claims(
        **vars(replace(stated, lower=lower, upper=upper)),
        fsd_basis=basis,
        fsd_multiple=multiple,
        time_factor=factor,
        trend_error=error,
    )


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
    valued_on = without_placeholders(valued_on, sales.sold_on)
    if options.price_index:
        index = column_named(sales, options.price_index)
        return index_factors(index.values, sales.sold_on, valued_on, index.name), None
    strata = np.zeros(len(sales), int)
    if options.stratum:
        strata = by_column(sales, options.stratum, as_codes=True).codes
    return trend_factors(sales.price, valuation, sales.sold_on, valued_on, strata)
