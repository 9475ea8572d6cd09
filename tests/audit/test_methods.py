import pickle
from dataclasses import asdict, replace

import numpy as np
import pytest
from audit.markets import covered, market, properties_from, recipe
from crepes import ConformalRegressor
from mapie.regression import ConformalizedQuantileRegressor
from sklearn.base import BaseEstimator, RegressorMixin

from avmledger.audit.fitting import audit_split, calibrate
from avmledger.audit.inputs import CALIBRATION, TEST, TRAIN, UNUSED, Split
from avmledger.audit.methods import METHOD_NAMES, check_recipe, log_scale
from avmledger.audit.methods.cqr import Quantiles
from avmledger.audit.models.evidence import Evidence
from avmledger.audit.splits import random_split
from avmledger.errors import InputError

pytestmark = pytest.mark.usefixtures("one_thread")


class Column(RegressorMixin, BaseEstimator):
    """A fitted model whose predictions are one column of its input."""

    def __init__(self, column):
        self.column, self.fitted_ = column, True

    def fit(self, features, target):
        return self

    def predict(self, features):
        return np.asarray(features)[:, self.column]


@pytest.mark.parametrize("grouping", ["none", "column", "value_band"])
@pytest.mark.parametrize("method", ["absolute", "log", "normalized", "adaptive"])
def test_bounds_equal_crepes(method, grouping):
    groups = np.arange(495) % 2 if grouping == "column" else None
    properties, price = market(495, calibration_groups=groups)
    chosen = recipe(method=method, by_value_band=grouping == "value_band")
    result = audit_split(properties, price, chosen, random_split(495, 0))
    scores, intervals = result.scores, result.intervals
    assert len(result.thresholds.q) == (1 if grouping == "none" else 2)
    scale = np.log if log_scale(method) else np.asarray

    def centre(prediction):
        # Adaptive's ends lie equally many spreads from their middle, so they only offset q.
        if method == "adaptive":
            return (scale(prediction.low) + scale(prediction.high)) / 2
        return scale(prediction.valuation)

    residuals = scale(price[scores.rows]) - centre(scores.prediction)
    crepes = ConformalRegressor().fit(residuals, scores.prediction.spread, scores.groups)
    # The floating-point rank of crepes is one too high when m + 1 is a multiple of ten.
    expected = crepes.predict_int(
        centre(intervals.prediction), intervals.prediction.spread, intervals.groups, 0.9 - 1e-12
    )
    np.testing.assert_allclose(scale([intervals.lower, intervals.upper]).T, expected, rtol=1e-12)


def test_cqr_bounds_equal_mapie():
    properties, price = market(415)
    result = audit_split(properties, price, recipe(method="cqr"), random_split(415, 0))

    def ends(prediction):
        return np.column_stack([prediction.low, prediction.high, prediction.valuation])

    mapie = ConformalizedQuantileRegressor([Column(0), Column(1), Column(2)], 0.9, prefit=True)
    mapie.conformalize(ends(result.scores.prediction), price[result.scores.rows])
    intervals = result.intervals
    _, expected = mapie.predict_interval(ends(intervals.prediction), symmetric_correction=True)
    np.testing.assert_allclose(
        np.c_[intervals.lower, intervals.upper], expected[:, :, 0], rtol=1e-12
    )


def test_crossed_quantiles_change_places():
    evidence = Evidence(np.array([[-5.0, 7.0], [3.0, -2.0]]), np.empty((2, 0)))
    prediction = Quantiles([Column(0), Column(1)])(np.full(2, 100.0), evidence)
    assert (prediction.low.tolist(), prediction.high.tolist()) == ([95, 98], [107, 103])


@pytest.mark.parametrize(
    ("model", "method"),
    [("ols", method) for method in METHOD_NAMES]
    + [("ensemble", "adaptive"), ("forest", "log"), ("mlp", "absolute"), ("knn", "normalized")],
)
def test_test_sales_change_no_fit_score_or_threshold(model, method):
    properties, price = market(200, property_codes=np.arange(200) // 2)
    split = random_split(200, 3, properties.property_codes)
    chosen = recipe(model, method, "0.8", by_value_band=method != "cv-plus")
    before = audit_split(properties, price, chosen, split)
    tested = split.rows(TEST)
    price[tested] = np.nan
    properties.numbers[tested[1:]] = [900, np.nan, -3, 3]
    properties.codes[tested[1:]] = -1
    after = audit_split(properties, price, chosen, split)
    np.testing.assert_equal(
        asdict(replace(after, intervals=None)), asdict(replace(before, intervals=None))
    )
    assert after.intervals.upper[0] == before.intervals.upper[0]
    assert after.intervals.upper[1] != before.intervals.upper[1]


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_a_calibrated_model_survives_pickling_and_values_new_properties(method):
    properties, price = market(100)
    calibrated = calibrate(properties, price, recipe(method=method), random_split(100, 0))
    expected = calibrated.intervals(properties, np.arange(40, 60))
    new = properties_from(properties.numbers[40:60], properties.codes[40:60], [6])
    found = pickle.loads(pickle.dumps(calibrated)).intervals(new, np.arange(20))
    np.testing.assert_equal([found.lower, found.upper], [expected.lower, expected.upper])
    assert len(calibrated.intervals(new, np.arange(0)).lower) == 0


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_too_few_calibration_sales_give_unbounded_intervals(method):
    result = audit_split(*market(40), recipe(method=method, level="0.99"), random_split(40, 0))
    assert result.thresholds.k[0] > result.thresholds.m[0]
    assert result.thresholds.q.tolist() == [np.inf]
    assert set(result.intervals.lower) == {0.0 if log_scale(method) else -np.inf}
    assert set(result.intervals.upper) == {np.inf}


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_identical_prices_are_all_covered(method):
    properties, price = market(60)[0], np.full(60, 250_000.0)
    intervals = audit_split(properties, price, recipe(method=method), random_split(60, 0)).intervals
    assert covered(intervals, price).all()
    np.testing.assert_allclose(intervals.upper, 250_000)


@pytest.mark.parametrize("method", ["normalized", "cqr", "adaptive"])
def test_learnt_intervals_keep_the_level_and_widen_where_prices_are_noisy(method):
    properties, price = market(5000)
    roles = np.repeat(np.uint8([TRAIN, CALIBRATION, TEST]), [1000, 2000, 2000])
    intervals = audit_split(
        properties, price, recipe(method=method), Split("random", 0, roles)
    ).intervals
    assert covered(intervals, price).mean() == pytest.approx(0.9, abs=0.03)
    width = (intervals.upper - intervals.lower) / intervals.prediction.valuation
    age = properties.numbers[intervals.rows, 1]
    assert width[age > 80].mean() > 1.2 * width[age < 40].mean()


def test_small_empty_and_unseen_groups_are_unbounded():
    groups = np.zeros(200, dtype=int)
    split = random_split(200, 0)
    groups[split.rows(CALIBRATION)[:8]] = 1
    groups[split.rows(TEST)[0]] = 3
    properties, price = market(200, calibration_groups=groups)
    calibrated = calibrate(properties, price, recipe(), split)
    assert calibrated.thresholds.m.tolist() == [32, 8, 0, 0]
    new, _ = market(6, calibration_groups=np.array([0, 1, 2, 3, 4, -1]))
    assert np.isinf(calibrated.intervals(new, np.arange(6)).upper).tolist() == [False] + 5 * [True]


@pytest.mark.parametrize(("n_sales", "n_bands"), [(100, 1), (414, 2), (5000, 10)])
def test_value_bands_are_as_many_as_stay_bounded(n_sales, n_bands):
    result = audit_split(*market(n_sales), recipe(by_value_band=True), random_split(n_sales, 0))
    assert len(result.thresholds.band_edges) == n_bands - 1
    assert np.isfinite(result.thresholds.q).tolist() == n_bands * [True]


@pytest.mark.parametrize("method", ["absolute", "log"])
def test_supplied_valuations_pass_through_untouched(method):
    _, price = market(400)
    supplied = np.round(price * np.random.default_rng(0).lognormal(0, 0.1, 400), -4)
    split = random_split(400, 0, trains=False)
    supplied[:2], split.roles[:2] = [np.nan, 0], UNUSED
    properties = properties_from(np.empty((400, 0)), supplied=supplied)
    result = audit_split(properties, price, recipe("supplied", method, by_value_band=True), split)
    assert result.terms is None
    assert result.intervals.prediction.valuation.tolist() == supplied[split.rows(TEST)].tolist()
    assert set(result.thresholds.band_edges) <= set(supplied)
    assert len(result.thresholds.q) == 4
    assert np.isfinite(result.intervals.upper).all()


@pytest.mark.parametrize(
    ("chosen", "by_column", "message"),
    [
        (recipe(method="normalised"), False, "did you mean 'normalized'"),
        (recipe("supplied", "cqr"), False, "that can are absolute, log, normalized and adaptive"),
        (recipe(method="cv-plus", by_value_band=True), False, "drop --calibrate-by"),
        (recipe(method="cv-plus"), True, "drop --calibrate-by"),
        (recipe(by_value_band=True), True, "not by both"),
        (recipe(level="1"), False, "between 0 and 1"),
    ],
)
def test_impossible_recipes_are_refused(chosen, by_column, message):
    with pytest.raises(InputError, match=message):
        check_recipe(chosen, by_column)


@pytest.mark.parametrize("method", ["normalized", "cqr", "adaptive"])
def test_learning_a_shape_needs_enough_sales(method):
    with pytest.raises(InputError, match="needs 10 to train on, and has 6"):
        audit_split(*market(10), recipe(method=method), random_split(10, 0))
