"""Ways to partition sales into training, calibration and test."""

import numpy as np

from avmledger.arrays import Dates, Ints
from avmledger.audit.inputs import CALIBRATION, TEST, TRAIN, UNUSED, Split

MAX_FORWARD_SPLITS = 12
MAX_AREA_SPLITS = 10
LIVE_CALIBRATION_SHARE = 4  # One sale in four.


def cut_points(n_sales: int, trains: bool) -> tuple[int, int]:
    """Where calibration and test begin: 60/20/20, or halves when nothing is trained."""
    n_train = n_sales * 3 // 5 if trains else 0
    return n_train, n_train + (n_sales - n_train) // 2


def random_split(
    n_sales: int, seed: int, property_codes: Ints | None = None, trains: bool = True
) -> Split:
    """Shuffle properties and cut by sales. A property goes where its first sale falls."""
    return Split(
        "random", seed, _shuffled(n_sales, seed, property_codes, cut_points(n_sales, trains))
    )


def date_split(sold_on: Dates, trains: bool = True) -> Split:
    """Sort by date, then by file order, and cut. Undated sales take no part."""
    order = _by_date(sold_on)
    return Split("date", None, _cut(len(sold_on), order, cut_points(len(order), trains)), sold_on)


def forward_splits(periods: Ints, trains: bool = True, sold_on: Dates | None = None) -> list[Split]:
    """Rolling origin over whole calendar periods, numbered in time order (-1 for undated).

    The periods that hold the later half of the sales are tested in turn. The whole periods just
    before that hold a quarter of the past sales calibrate, and earlier ones train.
    """
    dated = periods >= 0
    present, counts = np.unique(periods[dated], return_counts=True)
    before = np.concatenate([[0], np.cumsum(counts)])
    is_later = before[:-1] + counts / 2 > before[-1] / 2
    tested = np.flatnonzero(is_later & (np.arange(len(present)) > trains))
    splits = []
    for block in np.array_split(tested, min(len(tested), MAX_FORWARD_SPLITS) or 1):
        if len(block) == 0:
            continue
        past = before[block[0]]
        start = np.searchsorted(before, past - past / 4, side="right") - 1 if trains else 0
        start = max(start, trains)
        if past < before[-1] / 5 or (trains and before[start] < past / 4):
            continue  # A handful of early sales would condemn any model.
        edges = [present[start], present[block[0]], present[block[-1]] + 1]
        roles = np.where(dated, np.searchsorted(edges, periods, side="right"), UNUSED)
        splits.append(Split("forward", None, roles.astype(np.uint8), sold_on))
    return splits


def area_splits(
    areas: Ints, property_codes: Ints | None = None, trains: bool = True
) -> list[Split]:
    """Hold out whole areas in turn (-1 for unknown), in at most ten batches of similar size."""
    counts = np.bincount(areas[areas >= 0])
    n_batches = min(int(np.count_nonzero(counts)), MAX_AREA_SPLITS)
    batch_of_area = np.empty(len(counts), dtype=np.int64)
    batch_of_area[np.argsort(-counts, kind="stable")] = np.arange(len(counts)) % n_batches
    batches = np.where(areas >= 0, batch_of_area[areas], -1)
    splits = []
    for batch in range(n_batches):
        rest = np.flatnonzero((batches != batch) & (batches >= 0))
        roles = np.where(batches == batch, TEST, UNUSED).astype(np.uint8)
        codes = None if property_codes is None else property_codes[rest]
        cuts = (len(rest) * 3 // 4 if trains else 0, len(rest))
        roles[rest] = _shuffled(len(rest), batch, codes, cuts)
        splits.append(Split("area", batch, roles))
    return splits


def held_out_split(held_out: Ints, n_sales: int, seed: int, property_codes: Ints | None) -> Split:
    """Train on the sales that tuned a model, and halve the others into calibration and test."""
    roles = np.full(n_sales, TRAIN, dtype=np.uint8)
    codes = None if property_codes is None else property_codes[held_out]
    roles[held_out] = _shuffled(len(held_out), seed, codes, cut_points(len(held_out), False))
    return Split("random", seed, roles)


def live_split(
    n_sales: int, sold_on: Dates | None, property_codes: Ints | None, trains: bool = True
) -> Split:
    """Calibrate on the latest quarter of the sales, or a seeded quarter if they have no dates."""
    if sold_on is None:
        cuts = (n_sales - n_sales // LIVE_CALIBRATION_SHARE, n_sales)
        split = Split("live", 0, _shuffled(n_sales, 0, property_codes, cuts))
    else:
        order = _by_date(sold_on)
        cuts = (len(order) - len(order) // LIVE_CALIBRATION_SHARE, len(order))
        split = Split("live", None, _cut(n_sales, order, cuts), sold_on)
    if not trains:
        split.roles[split.roles == TRAIN] = UNUSED
    return split


def _by_date(sold_on: Dates) -> Ints:
    dated = np.flatnonzero(~np.isnat(sold_on))
    days = sold_on[dated].astype(np.int64)
    days -= days.min()
    # NumPy sorts 16-bit keys by radix, several times faster.
    return dated[np.argsort(days.astype(np.min_scalar_type(days.max())), kind="stable")]


def _cut(n_sales: int, order: Ints, cuts: tuple[int, int]) -> np.ndarray:
    roles = np.full(n_sales, TRAIN if len(order) == n_sales else UNUSED, dtype=np.uint8)
    if len(order) < n_sales:
        roles[order[: cuts[0]]] = TRAIN
    roles[order[cuts[0] : cuts[1]]] = CALIBRATION
    roles[order[cuts[1] :]] = TEST
    return roles


def _shuffled(
    n_sales: int, seed: int, property_codes: Ints | None, cuts: tuple[int, int]
) -> np.ndarray:
    generator = np.random.default_rng(seed)
    if property_codes is None:
        return _cut(n_sales, generator.permutation(n_sales), cuts)
    sizes = np.bincount(property_codes)
    order = generator.permutation(len(sizes))
    first_positions = np.cumsum(sizes[order]) - sizes[order]
    calibration_start, test_start = np.searchsorted(first_positions, cuts)
    starts = int(calibration_start), int(test_start)
    return np.asarray(_cut(len(sizes), order, starts)[property_codes])
