import tracemalloc

import numpy as np
import pytest
from audit.markets import market, properties_from, recipe
from hypothesis import given, settings
from hypothesis import strategies as st
from mapie.regression import CrossConformalRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit

from avmledger.audit.fitting import audit_split
from avmledger.audit.inputs import TEST
from avmledger.audit.methods.cv_plus import kth_smallest_sum
from avmledger.audit.splits import random_split


def test_bounds_equal_mapie():
    properties, price = market(204, gaps=False)
    numbers, split = properties.numbers, random_split(204, 0)
    result = audit_split(properties_from(numbers), price, recipe(method="cv-plus"), split)
    scores, intervals = result.scores, result.intervals
    assert scores.rows.tolist() == np.flatnonzero(split.roles != TEST).tolist()
    assert (result.thresholds.m[0], result.thresholds.k[0]) == (163, 148)
    mapie = CrossConformalRegressor(LinearRegression(), 0.9, cv=PredefinedSplit(scores.folds))
    mapie.fit_conformalize(numbers[scores.rows], price[scores.rows])
    valuation, ends = mapie.predict_interval(
        numbers[intervals.rows], aggregate_point_predictions=None
    )
    np.testing.assert_allclose(np.c_[intervals.lower, intervals.upper], ends[:, :, 0], rtol=1e-9)
    np.testing.assert_allclose(intervals.prediction.valuation, valuation, rtol=1e-9)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(st.integers(1, 60), min_size=2, max_size=10), st.sampled_from([2, 10**6]), st.data()
)
def test_selection_equals_sorting_every_sum(fold_sizes, n_values, data):
    generator = np.random.default_rng(fold_sizes)
    scores = [generator.integers(n_values, size=size) / 7 for size in fold_sizes]
    by_fold = generator.integers(n_values, size=(5, len(scores))) / 7
    sums = np.hstack([by_fold[:, [fold]] + own for fold, own in enumerate(scores)])
    k = data.draw(st.integers(1, sum(fold_sizes)))
    assert kth_smallest_sum(by_fold, scores, k).tolist() == np.sort(sums)[:, k - 1].tolist()


@pytest.mark.parametrize("level", ["0.05", "0.9"])
def test_bounds_never_cross(level):
    result = audit_split(*market(100), recipe("tree", "cv-plus", level), random_split(100, 0))
    assert (result.intervals.lower <= result.intervals.upper).all()


def test_memory_does_not_grow_with_training_times_test_sales():
    properties, price = market(30_000)
    tracemalloc.start()
    audit_split(properties, price, recipe(method="cv-plus"), random_split(30_000, 0))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    every_sum = 24_000 * 6_000 * 8
    assert peak < every_sum / 50
