"""Which sales a time adjustment moves."""

import numpy as np
import pytest

from avmledger.arrays import DAY
from avmledger.audit.claims import index_factors, trend_factors
from avmledger.audit.dates import without_placeholders

SOLD = np.datetime64("2024-01-01") + np.arange(730) * DAY
LEVEL = np.exp(0.01 * (SOLD.astype("datetime64[M]").astype(int) - 12 * 54))


def test_a_small_stratum_is_moved_to_a_valuation_date_of_its_own():
    is_farm = np.arange(730) % 20 == 0
    valued_on, worth = np.where(is_farm, SOLD[0], SOLD[-1]), np.where(is_farm, 1, LEVEL[-1])
    factors, _ = trend_factors(LEVEL, worth, SOLD, valued_on, is_farm.astype(int))
    assert factors * LEVEL == pytest.approx(worth)


def test_a_placeholder_is_no_date_for_an_index_but_a_whole_old_roll_keeps_its_own():
    valued_on = np.full(730, SOLD[-1])
    valued_on[:100] = np.datetime64("1900-01-01")
    factors = index_factors(LEVEL, SOLD, without_placeholders(valued_on, SOLD), "index")
    assert factors == pytest.approx(np.where(np.arange(730) < 100, 1, LEVEL[-1] / LEVEL))
    assert (without_placeholders(valued_on[:100], SOLD[:100]) == valued_on[:100]).all()
