"""Following a market, on the streams of benchmarks/stream.py but with no ledger."""

from fractions import Fraction

import numpy as np
import pytest
from stream import MARKETS, MISPRICING, N_FLATS, N_MONTHLY, NOISE

from avmledger.audit import conformal, tracking
from avmledger.audit.results import Prediction

LEVEL = Fraction(9, 10)


def year(market, seed, noise=NOISE):
    """Each month's coverage and threshold."""
    generator = np.random.default_rng(seed)
    errors, days = generator.normal(0, NOISE, 500), np.empty(0, "datetime64[D]")
    [q], centre, aim, months = conformal.thresholds(np.abs(errors), LEVEL).q, 0, LEVEL, []
    for month, level in enumerate(MARKETS[market]):
        new = generator.normal(level, noise, N_MONTHLY)
        if market == "One mispriced building" and month == 0:
            new[:N_FLATS] += np.log(MISPRICING)
        n_missed = int((np.abs(new - centre) > q).sum())
        months.append((1 - n_missed / N_MONTHLY, q))
        errors = np.append(new, errors)[:2000]
        days = np.append(np.full(N_MONTHLY, np.datetime64(31 * month, "D")), days)[:2000]
        ones = np.ones(len(errors))
        window = tracking.Window(Prediction(ones), np.exp(errors), 0 * ones.astype(int), days)
        aim = tracking.steered(LEVEL, aim, N_MONTHLY, n_missed)
        renewal = tracking.renew(window, LEVEL, aim, 1, True)
        [q], centre = renewal.thresholds.q, np.log(renewal.market_factor)
    return np.array(months)


@pytest.mark.parametrize("market", MARKETS)
def test_coverage_holds_and_intervals_stay_narrow(market):
    steady, moving = (np.array([year(m, seed) for seed in range(5)]) for m in ("Steady", market))
    assert np.abs(moving[..., 0].mean(axis=1) - 0.9).max() < 0.02
    widest = (moving[..., 1] / steady[..., 1]).mean(axis=0).max()
    assert widest < (1.15 if market == "One mispriced building" else 1.25)


def test_steering_makes_up_for_errors_that_grow():
    assert year("Steady", 0, noise=1.5 * NOISE)[:, 0].mean() > 0.88
