"""Sales that err together, such as flats in one building, and what that costs a test."""

import numpy as np

from avmledger.arrays import Floats, Ints

MAX_SALES_AT_AN_ADDRESS = 100
MIN_ADDRESSES = 50


def by_location(north: Floats, east: Floats) -> Ints | None:
    """Sales at one point share a number, if the points look like addresses. -1 is no address.

    A district's centroid is not a building, so crowded points are left out, and few points, or
    mostly crowded ones, give nothing.
    """
    is_known = ~np.isnan(north + east)
    _, points, sizes = np.unique(
        north[is_known] + 1j * east[is_known], return_inverse=True, return_counts=True
    )
    is_address = sizes <= min(MAX_SALES_AT_AN_ADDRESS, len(points) / 10)
    if len(sizes) < MIN_ADDRESSES or sizes[is_address].sum() < len(points) / 2:
        return None
    clusters = np.full(len(north), -1)
    clusters[is_known] = np.where(is_address[points], points, -1)
    return clusters


def units(clusters: Ints, property_codes: Ints | None) -> Ints:
    """What stays together, numbered from 0: a cluster, or a property that has none (-1).

    All of a property's sales go to one cluster.
    """
    properties = np.arange(len(clusters)) if property_codes is None else property_codes
    of_property = np.full(properties.max() + 1, -1)
    np.maximum.at(of_property, properties, clusters)
    keys = np.where(of_property[properties] < 0, -1 - properties, of_property[properties])
    return np.unique(keys, return_inverse=True)[1]


def design_effects(outcome: Floats, clusters: Ints, groups: Ints, n_groups: int) -> Floats:
    """For each group, how many of its sales are worth one independent sale (Rao and Scott).

    That is 1 + ρ × the mean number of others in a sale's cluster. ρ is measured within the groups,
    so that a bad group does not pass for a cluster, unless they are themselves clusters.
    Sales with no outcome (NaN) or no group (-1) take no part.
    """
    is_known = ~np.isnan(outcome)
    inside = is_known & (groups >= 0)
    own, others = _within(outcome[inside], clusters[inside], groups[inside], n_groups)
    everyone = np.zeros(np.count_nonzero(is_known), int)
    overall = _within(outcome[is_known], clusters[is_known], everyone, 1)[0] or 0.0
    if own is None or np.count_nonzero(np.bincount(groups[inside])) == 1:
        return 1 + overall * others
    # An unlucky building moves its group's mean, which hides part of it just when it matters.
    return 1 + min(max(own, overall), 1.5 * own) * others


def _within(
    outcome: Floats, clusters: Ints, groups: Ints, n_groups: int
) -> tuple[float | None, Floats]:
    """ρ by the method of moments, and each group's mean number of others in a sale's cluster."""
    counts = np.bincount(groups, minlength=n_groups)
    n = np.maximum(counts, 1)
    errors = outcome - (np.bincount(groups, outcome, n_groups) / n)[groups]
    cells, cell_of_sale, sizes = np.unique(
        clusters.astype(np.int64) * n_groups + groups, return_inverse=True, return_counts=True
    )
    pairs, triples = (
        np.bincount(cells % n_groups, sizes * (sizes - 1.0) ** power, n_groups) for power in (1, 2)
    )
    squares = errors @ errors
    products = (np.bincount(cell_of_sale, errors) ** 2).sum() - squares
    # In units of the variance, products has mean ρ a − b, and squares has mean df − ρ b.
    a, b = (pairs - 2 * triples / n + (pairs / n) ** 2).sum(), (pairs / n).sum()
    df = len(outcome) - np.count_nonzero(counts)
    if a * df - b * b <= 0.1 * pairs.sum() * df:
        return None, pairs / n
    correlation = (products * df + b * squares) / max(a * squares + b * products, 1e-9)
    return float(np.clip(correlation, 0, 1)), pairs / n
