"""Sorting sales into the subgroups that a run reports on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from avmledger.arrays import DAY, Dates, Flags, Floats, Ints
from avmledger.audit.segments import round_edges
from avmledger.data.formats.table import folded, spellings
from avmledger.data.sales.conditions import made_of
from avmledger.data.sales.usable import Column, Sales
from avmledger.errors import InputError
from avmledger.options.run import VALUE_BAND
from avmledger.options.values import parse_group
from avmledger.wording import edge_text, nearest

MISSING = "(missing)"
MAX_SUBGROUPS = 20_000
FSD_EDGES = (0.05, 0.08, 0.1, 0.13, 0.16, 0.2, 0.3)
SCORE_EDGES = (50, 60, 70, 80, 90)
_FEW_VALUES = 20
_MOST_PERIODS = 24
_SALES_PER_PERIOD = 20
_EDGE_SAMPLE = 200_000


@dataclass(frozen=True)
class Dimension:
    name: str
    kind: str  # column, joined, period, value_band, stated_fsd, stated_confidence, listing, segment
    labels: Sequence[str]
    codes: Ints  # Each sale's position in `labels`, or -1 for none.
    edges: Sequence[float] | None = None  # Label i holds values in (edges[i - 1], edges[i]].
    only_regime: str | None = None


def column_named(sales: Sales, name: str) -> Column:
    for column in sales.columns.values():
        if folded(name) in spellings(column.name):
            return column
    raise InputError(f"The column '{name}' cannot be used here: {nearest(name, sales.columns)}")


def has_column(sales: Sales, name: str) -> bool:
    return any(folded(name) in spellings(known) for known in sales.columns)


def stored_column(sales: Sales, name: str) -> Column:
    """A column of a recorded run's sales, which hold only those that the run named."""
    try:
        return column_named(sales, name)
    except InputError:
        raise InputError(
            f"The run did not store a column '{name}': {nearest(name, sales.columns)} "
            "To store one, run again with it as a --group."
        ) from None


def is_built_in(name: str) -> bool:
    return name.casefold() == VALUE_BAND


def by_column(
    sales: Sales, spec: str, as_codes: bool = False, edges: Sequence[float] | None = None
) -> Dimension:
    """A category by its labels, a date by period, and a number at its edges or by fifths.

    A number with few values, or one that `as_codes` says is a code, is grouped by value.
    """
    name, edges = parse_group(spec) if edges is None else (spec, edges)
    column = column_named(sales, name)
    if column.name in made_of_price(sales):
        raise InputError(
            f"Grouping by '{column.name}', which is or holds the sale price, makes even a perfect "
            "model look bad at both ends: every run has value_band, by valuation, instead."
        )
    if edges is not None and column.kind != "number":
        raise InputError(f"'{column.name}' does not hold numbers, so it cannot be cut at edges.")
    if column.kind == "category":
        labels, codes = list(column.labels), column.values
    elif column.kind == "date":
        periods = by_period(column.values)
        labels, codes = list(periods.labels), periods.codes
    else:
        known = ~np.isnan(column.values)
        distinct = np.unique(column.values[known]) if edges is None else np.empty(0)
        if edges is None and (as_codes or len(distinct) <= _FEW_VALUES):
            labels, cuts = [f"{value + 0.0:.15g}" for value in distinct], distinct
        else:
            edges = edges or round_edges(column.values, 5).tolist()
            labels, cuts = band_labels(edges), np.array(edges)
        codes = np.where(known, np.searchsorted(cuts, column.values), -1)
    if len(labels) > MAX_SUBGROUPS:
        raise InputError(
            f"'{column.name}' has {len(labels):,} values, and a grouping can have "
            f"{MAX_SUBGROUPS:,}: choose a coarser column."
        )
    if (codes < 0).any():
        labels, codes = [*labels, MISSING], np.where(codes < 0, len(labels), codes)
    kind = (
        "joined" if column.is_joined and _describes_areas(sales, column.name, codes) else "column"
    )
    return Dimension(column.name, kind, labels, codes, edges)


def without_unknown(dimension: Dimension, is_unknown: Flags) -> Dimension:
    """Sales whose parcel is not in the roll lower the hit rate, but are no group of their own."""
    if MISSING not in dimension.labels[-1:]:
        return dimension
    codes = np.where(
        is_unknown & (dimension.codes == len(dimension.labels) - 1), -1, dimension.codes
    )
    n_labels = len(dimension.labels) - int(codes.max() < len(dimension.labels) - 1)
    return replace(dimension, labels=dimension.labels[:n_labels], codes=codes)


def areas_of(sales: Sales, attribute: str) -> Ints:
    """A number for the area through which each sale got a joined attribute."""
    return np.unique_inverse(column_named(sales, sales.join_keys[attribute]).values).inverse_indices


def _describes_areas(sales: Sales, attribute: str, codes: Ints) -> bool:
    """Not if it was joined property by property, or is derived so as to vary within an area."""
    areas = areas_of(sales, attribute)
    n_properties = len(sales) if sales.property_codes is None else sales.property_codes.max() + 1
    group_of_area = np.zeros(areas.max() + 1, codes.dtype)
    group_of_area[areas] = codes
    is_by_id = [sales.join_keys[attribute]] == list(sales.options.id)
    is_shared = len(group_of_area) < n_properties and not is_by_id
    return bool(is_shared and (group_of_area[areas] == codes).all())


def by_period(dates: Dates) -> Dimension:
    """Months, quarters or years: the finest that gives a readable number of well-filled periods."""
    dated = ~np.isnat(dates)
    if not dated.any():
        return Dimension("period", "period", [], np.full(len(dates), -1))
    # Calendar arithmetic is slow, so it is done once for each day of the span.
    first = dates[dated].min()
    days = np.where(dated, (dates - first).astype(np.int64), 0)
    sales_by_day = np.bincount(days[dated])
    span = first + np.arange(len(sales_by_day)) * DAY
    month_of_day = span.astype("datetime64[M]").astype(np.int64)
    choices = [(size, np.unique(month_of_day[sales_by_day > 0] // size)) for size in (1, 3, 12)]
    most = min(_MOST_PERIODS, int(dated.sum()) // _SALES_PER_PERIOD)
    size, periods = next(
        (
            choice
            for choice, coarser in pairwise(choices)
            if len(choice[1]) <= most or len(coarser[1]) < 3
        ),
        choices[-1],
    )
    codes = np.where(dated, np.searchsorted(periods, month_of_day // size)[days], -1)
    return Dimension("period", "period", [_period_label(p, size) for p in periods.tolist()], codes)


def by_value_band(mean_valuation: Floats, regime: str) -> Dimension:
    """Tenths, or fewer bands in a small file, of each sale's mean held-out valuation."""
    n_sales = len(mean_valuation)
    n_bands = 10 if n_sales >= 1000 else 5 if n_sales >= 100 else 2
    valued = ~np.isnan(mean_valuation)
    known = mean_valuation[valued]
    known = np.sort(known[:: len(known) // _EDGE_SAMPLE + 1])
    cuts = known[np.arange(1, n_bands) * (len(known) - 1) // n_bands]
    edges = sorted({float(f"{cut:.4g}") for cut in cuts if cut < known[-1]})
    labels = [f"{i:02} ({text})" for i, text in enumerate(band_labels(edges), 1)]
    codes = np.where(valued, np.searchsorted(edges, mean_valuation), -1)
    return Dimension(VALUE_BAND, VALUE_BAND, labels, codes, edges, regime)


def by_stated_fsd(fsd: Floats) -> Dimension:
    # Rounding keeps 13 / 100 in the band that ends at 0.13.
    codes = np.where(np.isnan(fsd), -1, np.searchsorted(FSD_EDGES, fsd.round(10)))
    return Dimension(
        "stated_fsd", "stated_fsd", band_labels(FSD_EDGES), codes, FSD_EDGES, "supplied"
    )


def by_confidence(confidence: Floats) -> Dimension:
    """A band starts at its edge, as a cut-off does."""
    scores = (100 * confidence).round(8)
    codes = np.where(np.isnan(scores), -1, np.searchsorted(SCORE_EDGES, scores, side="right"))
    between = [f"{low} to under {high}" for low, high in pairwise(SCORE_EDGES)]
    labels = [f"under {SCORE_EDGES[0]}", *between, f"{SCORE_EDGES[-1]} or more"]
    return Dimension("stated_confidence", "stated_confidence", labels, codes, None, "supplied")


def by_listing(sales: Sales, list_price: str) -> Dimension:
    column = column_named(sales, list_price)
    is_listed = column.values > 0
    if not is_listed.any():
        raise InputError(f"The column '{column.name}' holds no list price: check --list-price.")
    return Dimension("listing", "listing", ["listed", "unlisted"], np.where(is_listed, 0, 1))


def band_labels(edges: Sequence[float]) -> list[str]:
    if not edges:
        return ["any"]
    texts = [edge_text(edge) for edge in edges]
    between = [f"over {low} to {high}" for low, high in pairwise(texts)]
    return [f"up to {texts[0]}", *between, f"over {texts[-1]}"]


def made_of_price(sales: Sales) -> set[str]:
    """The price column, and those derived from it."""
    return made_of([sales.options.target or ""], sales.options.derive)


def _period_label(period: int, n_months: int) -> str:
    year, month = divmod(period * n_months, 12)
    return f"{1970 + year}" + {1: f"-{month + 1:02}", 3: f" Q{month // 3 + 1}", 12: ""}[n_months]
