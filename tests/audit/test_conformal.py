from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avmledger.audit import conformal
from avmledger.audit.results import Prediction

SIZES = (8, 9, 19, 83, 99)
RANKS = {
    "0.3": (3, 3, 6, 26, 30),
    "0.8": (8, 8, 16, 68, 80),
    "0.9": (9, 9, 18, 76, 90),
    "0.95": (9, 10, 19, 80, 95),
}
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
levels = st.sampled_from(list(RANKS)).map(Fraction)


@pytest.mark.parametrize("level", RANKS)
def test_the_rank_is_exact_and_never_clipped(level):
    for m, k in zip(SIZES, RANKS[level], strict=True):
        scores = np.random.default_rng(m).permutation(m) + 1.0
        found = conformal.thresholds(scores, Fraction(level))
        assert (found.m[0], found.k[0], found.q[0]) == (m, k, k if k <= m else np.inf)


@seeded
@given(st.sampled_from(SIZES), levels, st.sampled_from([1, 3, 10**9]), st.integers(0, 999))
def test_of_exchangeable_scores_at_least_the_level_is_covered(m, level, n_values, seed):
    scores = np.random.default_rng(seed).integers(n_values, size=m + 1).astype(float)
    n_covered = sum(
        scores[tested] <= conformal.thresholds(np.delete(scores, tested), level).q[0]
        for tested in range(m + 1)
    )
    assert Fraction(int(n_covered), m + 1) >= level
    if len(set(scores)) == m + 1:
        assert Fraction(int(n_covered) - 1, m + 1) < level


@seeded
@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(0, 5)), max_size=80), levels)
def test_each_group_is_calibrated_as_if_alone(pairs, level):
    groups, scores = np.array(pairs, dtype=int).reshape(-1, 2).T
    together = conformal.thresholds(scores.astype(float), level, groups, n_groups=5)
    for group in range(5):
        alone = conformal.thresholds(scores[groups == group].astype(float), level)
        assert (together.m[group], together.k[group], together.q[group]) == (
            *alone.m,
            *alone.k,
            *alone.q,
        )


@seeded
@given(st.integers(1000, 10**8), st.integers(1000, 10**8), st.booleans())
def test_a_price_whose_score_ties_with_q_is_covered(valuation, price, log_scale):
    prediction = Prediction(np.array([float(valuation)]))
    q = conformal.scores(prediction, np.array([float(price)]), log_scale)
    lower, upper = conformal.bounds(prediction, q, log_scale)
    assert lower[0] <= price <= upper[0]
    assert price == pytest.approx(lower[0] if price < valuation else upper[0], rel=1e-12)


@pytest.mark.parametrize(("log_scale", "lowest"), [(False, -np.inf), (True, 0.0)])
def test_an_infinite_threshold_gives_an_unbounded_interval(log_scale, lowest):
    prediction = Prediction(*np.array([[100.0], [90.0], [120.0], [0.5]]))
    lower, upper = conformal.bounds(prediction, np.inf, log_scale)
    assert (lower[0], upper[0]) == (lowest, np.inf)


@pytest.mark.parametrize(
    ("log_scale", "q", "expected"),
    [(False, -200, [[250, 300], [250, 6200]]), (True, -np.log(4), [[200, 400], [200, 1600]])],
)
def test_only_crossed_bounds_become_their_midpoint(log_scale, q, expected):
    prediction = Prediction(np.full(2, 150.0), np.full(2, 100.0), np.array([400.0, 6400.0]))
    np.testing.assert_allclose(conformal.bounds(prediction, q, log_scale), expected)


def test_a_valuation_on_an_edge_belongs_to_the_lower_band():
    bands = conformal.value_bands(np.array([10.0, 20.0]), np.array([10.0, 10.1, 20.0, 21.0]))
    assert bands.tolist() == [0, 1, 1, 2]
