import numpy as np
import pytest
from audit.markets import covered, market, properties_from, recipe
from scipy.optimize import approx_fprime

from avmledger.audit.fitting import audit_split, calibrate
from avmledger.audit.models.ensemble import process
from avmledger.audit.models.ensemble.kernel import (
    Kernel,
    Points,
    distances,
    factorise,
    misfit,
    solve,
)
from avmledger.audit.models.ensemble.location import Neighbours, find_map
from avmledger.audit.models.trees import bag_trees
from avmledger.audit.splits import random_split

pytestmark = pytest.mark.usefixtures("one_thread")


def width_and_coverage(properties, price, model, method):
    split = random_split(len(price), 0)
    intervals = audit_split(properties, price, recipe(model, method), split).intervals
    return np.mean(intervals.upper - intervals.lower), covered(intervals, price).mean()


@pytest.mark.parametrize("in_cells", [False, True])
def test_the_recommended_recipe_is_much_tighter_than_least_squares(in_cells, monkeypatch):
    if in_cells:
        monkeypatch.setattr(process, "MAX_SALES_IN_ONE_CELL", 300)
        monkeypatch.setattr(process, "SALES_IN_CELL", 130)
        monkeypatch.setattr(process, "SALES_WITH_BORDER", 250)
    sales = market(1000)
    width, coverage = width_and_coverage(*sales, "ensemble", "adaptive")
    assert width < 0.75 * width_and_coverage(*sales, "ols", "log")[0]
    assert coverage == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize(
    "case", ["one price", "constant features", "categories only", "wide", "ten sales"]
)
def test_degenerate_markets_get_finite_valuations(case):
    properties, price = market(17 if case == "ten sales" else 60)
    if case == "one price":
        price[:] = 250_000
    elif case == "constant features":
        properties = properties_from(np.full((60, 2), 0.1))
    elif case == "categories only":
        properties = properties_from(np.empty((60, 0)), properties.codes, [6])
    elif case == "wide":
        properties = properties_from(np.random.default_rng(0).normal(size=(60, 200)))
    chosen = recipe("ensemble", "adaptive", "0.7")
    intervals = audit_split(properties, price, chosen, random_split(len(price), 0)).intervals
    assert (price.min() / 5 < intervals.lower).all()
    assert (intervals.lower <= intervals.upper).all()
    assert (intervals.upper < price.max() * 5).all()


def test_nothing_is_extrapolated_beyond_the_training_range():
    properties, price = market(100)
    calibrated = calibrate(properties, price, recipe("ensemble", "log"), random_split(100, 0))
    huge = properties_from([[1e4, 50, 0.5, 0.5], [1e12, 50, 0.5, 0.5]], [0, 0], [6])
    large, absurd = calibrated.intervals(huge, np.arange(2)).prediction.valuation
    assert absurd == pytest.approx(large)


def test_the_map_is_found_by_its_values_alone():
    generator = np.random.default_rng(0)
    numbers, noise = generator.uniform(size=(2000, 5)), generator.normal(size=2000)
    pattern = np.sin(9 * numbers[:, 1]) * np.sin(9 * numbers[:, 4])
    assert find_map(numbers, pattern + noise, np.arange(2000)) == [1, 4]
    assert find_map(numbers.round(1), pattern + noise, np.arange(2000)) == []


def test_repeat_sales_do_not_vouch_for_each_other():
    generator = np.random.default_rng(0)
    owners = np.arange(900) // 3
    places, noise = generator.uniform(size=(300, 2))[owners], generator.normal(size=300)[owners]
    near = Neighbours.fit(places, noise[:, None]).around(places, owners)[:, 0]
    _, votes = bag_trees(places, noise, owners, min_leaf=1, seed=0)
    assert abs(np.corrcoef(near, noise)[0, 1]) < 0.2
    assert abs(np.corrcoef(votes, noise)[0, 1]) < 0.2


def test_left_out_errors_equal_refitting_without_the_property():
    generator = np.random.default_rng(0)
    points, target = generator.normal(size=(12, 2)), generator.normal(size=12)
    owners = np.array([0, 1, 1, 2, 3, 3, 3, 4, 5, 6, 0, 7])
    covariance = np.exp(-distances(points, points))
    factor = factorise(covariance.copy(), 0.1)
    errors = process.left_out_errors(factor, solve(factor, target), owners)
    for sale, owner in enumerate(owners):
        rest = owners != owner
        pull = np.linalg.solve(covariance[rest][:, rest] + 0.1 * np.eye(rest.sum()), target[rest])
        assert errors[sale] == pytest.approx(target[sale] - covariance[sale, rest] @ pull, abs=1e-4)


def test_a_cell_leaves_out_its_own_sales_as_if_it_had_no_border():
    generator = np.random.default_rng(0)
    points, target = Points(*generator.normal(size=(3, 200, 2))), generator.normal(size=200)
    kernel, owners = Kernel.from_logs(np.full(7, -1.0)), np.arange(200) // 2
    _, left_out = process._fit_cell(kernel, points, target, np.ones(200), owners, n_last=60)
    others = Points(points.features[:-2], points.places[:-2], points.columns[:-2])
    cell, _ = process._fit_cell(kernel, others, target[:-2], np.ones(198), owners[:-2], n_last=2)
    refitted = process.Process(kernel, [cell], np.zeros((1, 2))).predict(points, points.places)
    np.testing.assert_allclose(left_out.mean[-2:], refitted.mean[-2:])


def test_the_likelihood_gradient_equals_finite_differences():
    generator = np.random.default_rng(0)
    features, places, columns = generator.normal(size=(3, 25, 2))
    block = features, distances(places, places), columns @ columns.T, generator.normal(size=25)
    logs = generator.normal(-1, 0.5, 7)
    expected = approx_fprime(logs, lambda moved: misfit(Kernel.from_logs(moved), *block)[0], 1e-6)
    np.testing.assert_allclose(misfit(Kernel.from_logs(logs), *block)[1], expected, atol=1e-3)
