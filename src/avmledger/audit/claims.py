"""Arithmetic on someone else's figures: ranges from FSDs, and moving prices through time."""

import numpy as np

from avmledger.arrays import Dates, Floats, Ints
from avmledger.audit.dates import is_plausible_in
from avmledger.errors import InputError

MAX_EXTRAPOLATED_MONTHS = 12
_SALES_PER_SLOPE = 100
_HUBER_K = 1.345
# Between any usual FSD and any usual confidence score.
_FSD_OR_SCORE = 0.4


def fsd_fractions(stated: Floats, column: str) -> Floats:
    """FSDs as fractions, whether the column holds 0.12 or 12. Zero or less is missing."""
    fsd = np.where(stated > 0, stated, np.nan)
    known = fsd[~np.isnan(fsd)]
    if len(known) == 0:
        raise InputError(f"The column '{column}' holds no positive FSD.")
    is_percent = np.median(known) >= 1
    other_form = known < 0.5 if is_percent else known > 2
    if other_form.any():
        raise InputError(
            f"The column '{column}' mixes fractions and percentages, such as {np.median(known):g} "
            f"and {known[other_form][0]:g}: give it one form with --derive."
        )
    return fsd / 100 if is_percent else fsd


def refuse_score_as_fsd(fsd: Floats, column: str) -> None:
    """Ranges as wide as a score would cover nearly every price."""
    if (typical := np.nanmedian(fsd)) > _FSD_OR_SCORE:
        raise InputError(
            f"The typical FSD in '{column}' would be {typical:.0%}, where 5% to 25% is usual. "
            "If it is a confidence score, name it with --confidence instead."
        )


def refuse_coarse_dates(valued_on: Dates, sold_on: Dates, column: str) -> None:
    """A month, quarter or year is read as its first day, which would put the value first."""
    valued = _months(valued_on)
    span = next(n for n in (12, 3, 1) if not np.nansum(valued % n))
    if n_sales := int(np.sum(_months(sold_on) // span == valued // span)):
        raise InputError(
            f"'{column}' gives no day, and {n_sales:,} of the sales lie in the very period of "
            "their valuation, so nothing shows which came first: give each valuation's day."
        )


def score_fractions(stated: Floats, column: str, is_sample: bool = False) -> Floats:
    """Confidence scores as probabilities, whether the column holds 0.85 or 85.

    In a sample of a column that is known to hold scores, all may be low.
    """
    known = stated[~np.isnan(stated)]
    if len(known) == 0:
        raise InputError(f"The column '{column}' holds no confidence score for a valued sale.")
    scale = 100 if known.max() > 1 else 1
    if (is_outside := (known < 0) | (known > 100)).any():
        raise InputError(
            f"A confidence score runs from 0 to 100, or from 0 to 1, but '{column}' has "
            f"{known[is_outside][0]:g}: rescale it with --derive."
        )
    if scale == 100 and (is_fraction := (known > 0) & (known < 1)).mean() > 0.01:
        raise InputError(
            f"The column '{column}' mixes fractions and percentages, such as {known.max():g} and "
            f"{known[is_fraction][0]:g}: give it one form with --derive."
        )
    if not is_sample and np.quantile(known, 0.9) / scale < _FSD_OR_SCORE:
        raise InputError(
            f"A confidence score is the chance of being within 10% of the price, and in '{column}' "
            f"it would typically be {np.median(known) / scale:.0%}. If it is an FSD, name it with "
            "--fsd instead. If it is a grade, report by it with --group."
        )
    return stated / scale


def fsd_bounds(valuation: Floats, reach: Floats, basis: str) -> tuple[Floats, Floats]:
    """The prices whose error, by the vendor's definition, is within `reach`."""
    if basis == "value":
        return valuation * (1 - reach), valuation * (1 + reach)
    if basis == "log":
        return valuation * np.exp(-reach), valuation * np.exp(reach)
    with np.errstate(divide="ignore"):
        return valuation / (1 + reach), valuation / np.maximum(1 - reach, 0)


def stated_doubt(valuation: Floats, lower: Floats, upper: Floats, score: Floats | None) -> Floats:
    """A supplier's own signs of doubt, as columns: its range's width, and its score.

    Where one is missing it takes the typical value, and a further column says so.
    """
    with np.errstate(invalid="ignore"):
        width = np.log(np.clip((upper - lower) / valuation, 0.01, 10))
    columns = [np.empty((len(valuation), 0))]
    for sign in [width] if score is None else [width, score]:
        if not (is_missing := np.isnan(sign)).all():
            columns += [np.where(is_missing, np.nanmedian(sign), sign), is_missing]
    return np.column_stack(columns)


def trend_factors(
    price: Floats, valuation: Floats, sold_on: Dates, valued_on: Dates, strata: Ints
) -> tuple[Floats, float]:
    """What moves each price to its valuation date, by the trend in ln(price / valuation).

    The trend is linear by month, with a new slope for each year that has the sales to support one.
    Each stratum has its own level, or a change in their mix would pass for a trend. Huber's weights
    keep a few odd sales from bending it, and stray dates take no part. With the factors comes the
    standard error of their mean logarithm, which the level inherits.
    """
    sold, valued = _months(sold_on), _months(valued_on)
    dated = is_plausible_in(sold_on, strata) & is_plausible_in(valued_on, strata)
    known = dated & ~np.isnan(valuation)
    codes = np.unique(strata[known], return_inverse=True)[1]
    if not (np.abs(_within((sold - valued)[known, None], codes)) > 1e-6).any():
        raise InputError(
            "--time-adjust needs sales made at several distances from their valuation"
            + (", within a stratum." if codes.any() else ".")
        )
    first, last = sold[known].min(), sold[known].max()
    reach = max(first - valued[known].min(), valued[known].max() - last)
    if reach > MAX_EXTRAPOLATED_MONTHS:
        raise InputError(
            f"A valuation date lies {reach:.0f} months outside the sales, too far to extend their "
            "trend: add sales from that time, or drop --time-adjust."
        )
    n_slopes = max(1, min(round((last - first) / 12), int(known.sum()) // _SALES_PER_SLOPE))
    knots = np.quantile(sold[known], np.arange(1, n_slopes) / n_slopes)
    elapsed = _ramps(sold, knots) - _ramps(valued, knots)
    slopes, covariance = _huber_fit(elapsed[known], np.log(price[known] / valuation[known]), codes)
    mean_move = elapsed[known].mean(axis=0)
    error = np.sqrt(mean_move @ covariance @ mean_move)
    return np.exp(np.where(dated, -elapsed @ slopes, 0)), round(float(error), 8)


def index_factors(index: Floats, sold_on: Dates, valued_on: Dates, column: str) -> Floats:
    """What moves each price to its valuation date, by a price index given for each sale's month."""
    sold, valued = _months(sold_on), _months(valued_on)
    known = (index > 0) & ~np.isnan(sold)
    months, first, month_of_sale = np.unique(sold[known], return_index=True, return_inverse=True)
    levels = index[known][first]
    if len(months) == 0 or not np.allclose(levels[month_of_sale], index[known], rtol=1e-9):
        raise InputError(
            f"The index '{column}' must have one positive value for each month of sale."
        )
    if ((valued < months[0] - 1) | (valued > months[-1] + 1)).any():
        raise InputError(
            f"The index '{column}' does not reach the valuation date, since no sale lies within a "
            "month of it: add sales from that time, or drop --price-index."
        )
    factors = np.interp(valued, months, levels) / np.interp(sold, months, levels)
    return np.where(np.isnan(sold + valued), 1.0, factors)


def _months(dates: Dates) -> Floats:
    return np.where(np.isnat(dates), np.nan, dates.astype("datetime64[M]").astype(np.int64))


def _ramps(months: Floats, knots: Floats) -> Floats:
    return np.column_stack([months, *(np.maximum(months - knot, 0) for knot in knots)])


def _within(columns: Floats, codes: Ints, weights: Floats | None = None) -> Floats:
    """Each column less its mean among the rows of the same code."""
    weights = np.ones(len(codes)) if weights is None else weights
    means = [np.bincount(codes, weights * each) / np.bincount(codes, weights) for each in columns.T]
    return np.asarray(columns - np.column_stack(means)[codes])


def _huber_fit(design: Floats, target: Floats, codes: Ints) -> tuple[Floats, Floats]:
    """The slopes and their covariance, with an intercept for each code."""
    weights, columns = np.ones(len(target)), np.column_stack([target, design])
    for _ in range(12):
        centred = _within(columns, codes, weights)
        weighted = centred[:, 1:].T * weights
        slopes = np.linalg.lstsq(weighted @ centred[:, 1:], weighted @ centred[:, 0])[0]
        distance = np.abs(centred[:, 0] - centred[:, 1:] @ slopes)
        limit = _HUBER_K * np.median(distance) / 0.6745 + 1e-12
        weights = limit / np.maximum(distance, limit)
    n_free = max(len(target) - design.shape[1] - codes.max() - 1, 1)
    variance = np.sum(np.minimum(distance, limit) ** 2) / n_free / np.mean(distance <= limit) ** 2
    centred = _within(design, codes)
    return np.asarray(slopes, dtype=np.float64), variance * np.linalg.pinv(centred.T @ centred)
