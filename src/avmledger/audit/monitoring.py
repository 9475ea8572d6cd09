"""The settings of the sequential alarm: a Bernoulli CUSUM of the misses, in order of sale.

Each miss adds 1, each sale takes the allowance off, and the sum never falls below zero. Run
lengths come from Wald's approximation with a correction for overshoot, as in Siegmund,
"Sequential Analysis" (1985). sql/checks/alarm_limits.sql repeats this arithmetic.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from avmledger.arrays import Flags, Floats, Ints
from avmledger.audit.conformal import rank

# A fixed limit is reached in the end. So it grows after this many sales, and again at each
# doubling (sql/macros/alarm_growth.sql), which gives the chances of a false alarm a finite sum.
FIRST_EPOCH_SALES = 5000
GROWTH = 1.25
_EPOCHS = np.arange(24)[:, None]  # They reach to forty thousand million sales.
_EPOCH_SALES = FIRST_EPOCH_SALES * 2.0 ** np.maximum(_EPOCHS - 1, 0)
# A supplier's ranges have no calibration. They get the leeway of one this large: about a point.
CLAIMED_SIZE = 1000
_HIGHEST_LIMIT = 5000.0
_OVERSHOOT = 1 / 3
_GRID = np.linspace(-12, 12, 1201)  # In standard deviations of the miss rate's logit.


@dataclass(frozen=True)
class AlarmSetting:
    allowance: float
    limit: float


@dataclass(frozen=True)
class Mix:
    """One dimension: each calibration sale's subgroup in it, and its calibration group."""

    n_subgroups: int
    subgroups: Ints
    groups: Ints


@cache
def alarm_setting(m: int, level: Fraction, budget: float) -> AlarmSetting:
    """The lowest limit that a sound model ever reaches with chance `budget`.

    That chance is averaged over the true miss rates that m calibration sales can leave.
    """
    rates, weights = _miss_rates(m, level)
    # With few calibration sales, a sound model's own rate can pass the usual allowance.
    unlucky = float(rates[np.searchsorted(weights.cumsum(), 1 - budget / 2)])
    allowance = math.floor(1e4 * max(_usual_allowance(float(1 - level)), unlucky)) / 1e4
    drifts_down = rates < allowance - 1e-5
    rates, sure_alarms = rates[drifts_down], weights[~drifts_down].sum()
    tilts = _tilts(rates, allowance)
    low, high = 0.0, _HIGHEST_LIMIT
    while high - low > 1e-3:
        limit = (low + high) / 2
        reach = np.minimum(tilts * (limit * GROWTH**_EPOCHS + _OVERSHOOT), 500)
        run_lengths = (np.expm1(reach) - reach) / (tilts * (allowance - rates))
        hazards = (_EPOCH_SALES / run_lengths).sum(axis=0)
        chance = sure_alarms - weights[drifts_down] @ np.expm1(-hazards)
        low, high = (limit, high) if chance > budget else (low, limit)
    return AlarmSetting(allowance, math.ceil(100 * high) / 100)


def alarm_settings(
    m: Ints,
    level: Fraction,
    budget: float,
    dimensions: Sequence[Mix],
    clusters: Ints | None = None,
    design_effect: float = 1,
) -> list[AlarmSetting]:
    """The whole's setting, on half the budget, and then each subgroup's.

    `m` counts each calibration group's scores. Where sales err together in `clusters`,
    `design_effect` of them count as one, in calibration and in the sum.
    """
    burst = 0.0 if clusters is None else _burst(np.bincount(clusters), design_effect)

    def setting(size: int, share: float) -> AlarmSetting:
        alone = alarm_setting(max(1, round(size / design_effect)), level, share)
        return AlarmSetting(alone.allowance, round(alone.limit * design_effect + burst, 2))

    is_bounded = np.array([rank(size, level) <= size for size in m.tolist()])
    sizes = m[is_bounded] if is_bounded.any() else np.ones(1, int)
    settings = [setting(int(sizes.sum()), budget / 2)]
    for mix in dimensions:
        share = budget / 2 / len(dimensions)
        if len(sizes) == 1:
            # Laid end to end, these subgroups' sales would be one stream with one miss rate,
            # and cutting a stream into pieces can only lower its CUSUM.
            settings += [setting(int(sizes[0]), share)] * mix.n_subgroups
        else:
            settings += [
                setting(size, share / mix.n_subgroups)
                for size in _effective_sizes(mix, m, is_bounded)
            ]
    return settings


def _burst(sizes: Ints, design_effect: float) -> float:
    """Room for the misses that the largest cluster can bring if it all sells at once."""
    correlation = (design_effect - 1) * sizes.sum() / max(1, sizes @ (sizes - 1))
    return float(math.sqrt(min(correlation, 1)) * sizes.max())


def _effective_sizes(mix: Mix, m: Ints, is_bounded: Flags) -> list[int]:
    """For each subgroup, the size of one calibration sample that is as noisy as its mix of them."""
    keys = (mix.subgroups.astype(np.int64) * len(m) + mix.groups)[is_bounded[mix.groups]]
    cells, counts = np.unique(keys, return_counts=True)
    subgroups, groups = np.divmod(cells, len(m))
    totals = np.bincount(subgroups, counts, mix.n_subgroups).tolist()
    noises = np.bincount(subgroups, counts**2 / m[groups], mix.n_subgroups).tolist()
    smallest = int(m[is_bounded].min())
    return [
        _to_two_digits(round(total**2 / noise)) if total else smallest
        for total, noise in zip(totals, noises, strict=True)
    ]


def _to_two_digits(size: int) -> int:
    """Few distinct sizes are quicker."""
    return size - size % int(10 ** max(0, len(str(size)) - 2))


def _usual_allowance(alpha: float) -> float:
    """The miss rate that is as good evidence for 1.25 α as for 2.5 α."""
    tolerated = min(1.25 * alpha, alpha + (1 - alpha) / 12)
    feared = min(2.5 * alpha, alpha + (1 - alpha) / 2)
    for_a_cover = math.log((1 - tolerated) / (1 - feared))
    return for_a_cover / (for_a_cover + math.log(feared / tolerated))


def _miss_rates(m: int, level: Fraction) -> tuple[Floats, Floats]:
    """Beta(m + 1 − k, k) on a grid: rates in rising order, and their probabilities."""
    k = min(rank(m, level), m)
    misses = m + 1 - k
    logits = math.log(misses / k) + _GRID * math.sqrt(1 / misses + 1 / k)
    log_weights = -misses * np.logaddexp(0, -logits) - k * np.logaddexp(0, logits)
    weights = np.exp(log_weights - log_weights.max())
    return 1 / (1 + np.exp(-logits)), weights / weights.sum()


def _tilts(rates: Floats, allowance: float) -> Floats:
    """For each rate, the t > 0 at which exp(t × (miss − allowance)) has mean 1."""
    tilts = -np.log(rates) / (1 - allowance)
    for _ in range(40):  # Newton's method, which cannot overshoot from this side.
        log_mean = np.logaddexp(np.log1p(-rates), np.log(rates) + tilts)
        slopes = np.exp(np.log(rates) + tilts - log_mean) - allowance
        tilts = tilts - (log_mean - allowance * tilts) / slopes
    return tilts
