import statistics
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from audit.markets import covered, market, properties_from, recipe

from avmledger.audit.fitting import audit_split
from avmledger.audit.inputs import TEST, TRAIN
from avmledger.audit.models import value_by_terms
from avmledger.audit.models.ols import fit_terms
from avmledger.audit.splits import date_split, random_split
from avmledger.errors import InputError


def svd_fit(properties, price, train):
    """The protocol spelled out on a dense matrix: coefficients, and everyone's valuation."""
    columns = []
    for x in properties.numbers.T:
        # In exact arithmetic, or filling its gaps would make a constant column vary.
        mean = statistics.mean(x[train][~np.isnan(x[train])].tolist() or [0])
        columns.append(np.where(np.isnan(x), mean, x))
    for codes in properties.codes.T:
        columns += [codes == code for code in np.unique(codes[train]) if code >= 0]
    design = np.column_stack(columns).astype(float)
    varies = np.ptp(design[train], axis=0) > 0
    design = (design - design[train].mean(axis=0)) / np.where(
        varies, design[train].std(axis=0), np.inf
    )
    intercept = price[train].mean()
    coefficients = np.linalg.lstsq(design[train], price[train] - intercept, rcond=1e-12)[0]
    return np.r_[intercept, coefficients], intercept + design @ coefficients


def awkward(case, n_sales):
    generator = np.random.default_rng(1)
    numbers = generator.normal(size=(n_sales, 2 * n_sales if case == "wide" else 5))
    codes, n_labels = None, ()
    price = 100 + numbers[:, :5].sum(axis=1) + generator.normal(size=n_sales)
    if isinstance(case, float):
        numbers[:, 1] = numbers[:, 0] + case * numbers[:, 1]
    elif case == "collinear":
        numbers[:, 0], numbers[:, 4] = numbers[:, 1] + numbers[:, 2], numbers[:, 3]
    elif case == "constant":
        numbers[:, 0], numbers[:, 1] = 0.1, 0.0
        numbers[-1, :2] = 7
    elif case == "far from zero":
        numbers = numbers * [1e-6, 1, 1e9, 0.01, 1] + [0, 1e6, 0, 121.5, 0]
    elif case == "missing":
        numbers[:, 0], numbers[:, 1] = 0.1, np.nan
        numbers[generator.random(numbers.shape) < 0.2] = np.nan
    elif case == "one missing":
        numbers[1, 2] = np.nan
    elif case in ("categories", "categories and near collinear"):
        district = generator.integers(40, size=n_sales)
        codes = np.column_stack(
            [district, district // 4, generator.integers(-1, 3, n_sales), 0 * district]
        )
        codes[-2:], n_labels = [[40, 10, 3, 1], [-1, -1, -1, -1]], (41, 11, 4, 2)
        if case != "categories":
            numbers[:, 1] = district + 1e-5 * numbers[:, 1]
    return properties_from(numbers, codes, n_labels), price


CASES = [1e-2, 1e-3, 1e-5, 1e-8, "collinear", "constant", "far from zero", "missing", "one missing"]
CASES += ["categories", "categories and near collinear"]


@pytest.mark.parametrize(
    ("case", "n_sales"), [("wide", 30), *((case, n) for case in CASES for n in (200, 12_000))]
)
def test_least_squares_equals_an_svd_fit(case, n_sales):
    properties, price = awkward(case, n_sales)
    train = np.arange(n_sales * 3 // 5)
    coefficients, valuations = svd_fit(properties, price, train)
    terms = fit_terms(properties, train, price[train])
    np.testing.assert_allclose(
        terms.coefficients, coefficients, atol=1e-6 * np.abs(coefficients[1:]).max()
    )
    found = value_by_terms(terms, properties, np.arange(n_sales), log_scale=False)
    np.testing.assert_allclose(found, valuations, rtol=1e-7)


def test_a_constant_feature_has_sd_one_and_no_effect():
    properties, price = awkward("constant", 200)
    terms = fit_terms(properties, np.arange(150), price[:150])
    assert (terms.means[1], terms.sds[1], terms.coefficients[1]) == (0.1, 1.0, 0.0)


def test_without_features_the_valuation_is_the_mean_price():
    price, split = np.arange(1.0, 51), random_split(50, 0)
    result = audit_split(properties_from(np.empty((50, 0))), price, recipe(), split)
    np.testing.assert_allclose(
        result.intervals.prediction.valuation, price[split.rows(TRAIN)].mean()
    )


@pytest.mark.parametrize(("method", "scale"), [("absolute", np.asarray), ("log", np.log)])
def test_the_terms_add_up_to_the_valuation(method, scale):
    properties, price = market()
    result = audit_split(properties, price, recipe(method=method), random_split(300, 0))
    terms, rows = result.terms, result.intervals.rows
    assert terms.features[:6] == (None, "x0", "x1", "x2", "x3", "c0")
    indicators = [properties.codes[rows, 0] == int(label) for label in terms.categories[5:]]
    x = np.column_stack([np.ones(len(rows)), properties.numbers[rows], *indicators])
    total = np.nansum(terms.coefficients * (x - terms.means) / terms.sds, axis=1)
    np.testing.assert_allclose(total, scale(result.intervals.prediction.valuation), rtol=1e-12)


def test_terms_find_features_and_categories_by_name():
    properties, price = market(gaps=False)
    rows = np.arange(300)
    terms = fit_terms(properties, rows, price)
    rearranged = replace(
        properties,
        numbers=properties.numbers[:, ::-1].copy(),
        number_names=properties.number_names[::-1],
        codes=properties.codes + 1,
        category_labels=(("new", *properties.category_labels[0]),),
    )
    np.testing.assert_allclose(
        value_by_terms(terms, rearranged, rows, False),
        value_by_terms(terms, properties, rows, False),
    )
    with pytest.raises(InputError, match="needs the feature 'c0' as a category"):
        value_by_terms(terms, properties_from(properties.numbers), rows, False)


def test_more_categories_than_memory_allows_are_refused():
    with pytest.raises(InputError, match="at most 5,000 categories, not 5,001: ignore 'c0'"):
        audit_split(*market(n_districts=5001), recipe(), random_split(300, 0))


def test_sindian_gives_the_published_figures(shared_data):
    table = np.loadtxt(shared_data / "sindian.csv", delimiter=",", skiprows=1)
    properties, price = properties_from(table[:, 1:7]), table[:, 7]

    def figures(split):
        result = audit_split(properties, price, recipe(), split)
        assert (result.thresholds.m[0], result.thresholds.k[0]) == (83, 76)
        intervals = result.intervals
        errors = price[split.rows(TEST)] - intervals.prediction.valuation
        width = np.mean(intervals.upper - intervals.lower)
        return (
            covered(intervals, price).mean(),
            width,
            np.abs(errors).mean(),
            np.mean(errors**2) ** 0.5,
        )

    by_seed = np.array([figures(random_split(414, seed)) for seed in range(100)])
    assert by_seed.mean(axis=0).round(4).tolist() == [0.9051, 25.0405, 6.2481, 8.8590]
    assert by_seed.std(axis=0, ddof=1).round(4).tolist() == [0.0464, 3.1707, 0.5633, 1.6418]
    months = np.round((table[:, 1] - 1970) * 12).astype(int).astype("datetime64[M]")
    by_date = figures(date_split(months.astype("datetime64[D]")))
    assert np.round(by_date, 4).tolist() == [0.9157, 25.5468, 7.2496, 9.1918]


def test_the_reference_recipe_imports_neither_scikit_learn_nor_scipy():
    script = """
import sys
from audit.markets import market, recipe
from avmledger.audit.fitting import audit_split
from avmledger.audit.splits import random_split
for method in ("absolute", "log", "cv-plus"):
    audit_split(*market(), recipe(method=method), random_split(300, 0))
print(sorted({"sklearn", "scipy", "pandas"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}{script}"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"
