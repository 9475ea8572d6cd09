import sys

import numpy as np
import pytest
from audit.markets import market, properties_from, recipe
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from avmledger.audit.fitting import audit_split, calibrate
from avmledger.audit.inputs import TEST, TRAIN
from avmledger.audit.models import MODEL_NAMES, encoding, resolve_model
from avmledger.audit.models.encoding import Encoder
from avmledger.audit.models.estimators import make_estimator
from avmledger.audit.models.folds import assign_folds, owners_of
from avmledger.audit.splits import random_split
from avmledger.errors import InputError

pytestmark = pytest.mark.usefixtures("one_thread")


class NotANumber(RegressorMixin, BaseEstimator):
    def fit(self, features, target):
        return self

    def predict(self, features):
        return np.full(len(features), np.nan)


def r_squared(model, properties, price):
    intervals = audit_split(properties, price, recipe(model), random_split(len(price), 0)).intervals
    sold_for = price[intervals.rows]
    return 1 - np.mean((sold_for - intervals.prediction.valuation) ** 2) / sold_for.var()


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_every_model_learns_prices_in_the_hundreds_of_thousands(model):
    properties, price = market(400)
    assert np.median(price) > 200_000
    assert r_squared(model, properties, price) > 0.4


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_every_model_copes_with_hundreds_of_categories_and_an_empty_column(model):
    properties, price = market(300, n_districts=400)
    properties.numbers[:, 3] = np.nan
    assert r_squared(model, properties, price) > 0


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_a_model_with_no_training_sales_says_so(model):
    with pytest.raises(InputError, match="too few sales"):
        calibrate(*market(20), recipe(model), random_split(20, 0, trains=False))


def test_the_encoder_equals_a_scikit_learn_pipeline():
    properties, _ = market(200, n_districts=90)
    properties.numbers[:, 3] = 0.1
    table = np.hstack(
        [properties.numbers, np.where(properties.codes < 0, np.nan, properties.codes)]
    )
    pipeline = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        make_column_transformer(
            (StandardScaler(), [0, 1, 2, 3]),
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), [4]),
        ),
    ).fit(table[:120])
    encoded = Encoder.fit(properties, np.arange(120)).transform(properties, np.arange(200))
    np.testing.assert_allclose(encoded, pipeline.transform(table), atol=1e-12)


def test_the_encoder_drops_the_rarest_categories_when_memory_is_short(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_INDICATOR_CELLS", 12)
    properties, rows = properties_from(np.empty((6, 0)), [0, 1, 1, 2, 2, 2], [3]), np.arange(6)
    encoded = Encoder.fit(properties, rows).transform(properties, rows)
    assert encoded.T.tolist() == [[0, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]


def test_params_reach_the_estimator():
    stump = recipe("tree", params={"max_depth": 1})
    intervals = audit_split(*market(), stump, random_split(300, 0)).intervals
    assert len(set(intervals.prediction.valuation)) == 2
    assert make_estimator("mlp", {"alpha": 3.0}, seed=7).regressor.alpha == 3.0


def test_an_own_estimator_is_copied_seeded_and_held_to_one_core():
    own = make_pipeline(StandardScaler(), ExtraTreesRegressor(n_jobs=-1))
    made = make_estimator(own, {}, seed=7)[-1]
    assert (made.random_state, made.n_jobs) == (7, 1)
    assert (own[-1].random_state, own[-1].n_jobs) == (None, -1)
    assert make_estimator(ExtraTreesRegressor(random_state=3), {}, seed=7).random_state == 3


def test_a_pipeline_that_picks_columns_gets_them_raw_and_by_name():
    properties, price = market(gaps=False)
    columns = make_column_transformer(
        ("passthrough", ["x0", "x1", "x2", "x3"]), (OneHotEncoder(sparse_output=False), ["c0"])
    )
    own, split = make_pipeline(columns, LinearRegression(tol=1e-12)), random_split(300, 0)
    theirs, ours = (audit_split(properties, price, recipe(m), split) for m in (own, "ols"))
    np.testing.assert_allclose(theirs.intervals.upper, ours.intervals.upper)


@pytest.mark.parametrize("labels", ["category", object, ["category", object]], ids=str)
def test_a_pipeline_finds_its_categories_by_their_type(labels):
    properties, price = market(gaps=False)
    columns = make_column_transformer(
        ("passthrough", make_column_selector(dtype_include="number")),
        (OneHotEncoder(sparse_output=False), make_column_selector(dtype_include=labels)),
    )
    own, split = make_pipeline(columns, LinearRegression(tol=1e-12)), random_split(300, 0)
    theirs, ours = (audit_split(properties, price, recipe(m), split) for m in (own, "ols"))
    np.testing.assert_allclose(theirs.intervals.upper, ours.intervals.upper)


@pytest.mark.parametrize("told", [{}, {"verbose": 1}], ids=str)
def test_lightgbm_gets_one_thread_and_leaves_stdout_alone(capfd, told):
    own = make_pipeline(StandardScaler(), LGBMRegressor(n_estimators=3, **told))
    assert make_estimator(own, {}, seed=0)[-1].n_jobs == 1
    audit_split(*market(), recipe(own), random_split(300, 0))
    printed = capfd.readouterr()
    assert (printed.out, "[LightGBM]" in printed.err) == ("", bool(told))


@pytest.mark.parametrize(
    ("model", "params", "n_sales", "message"),
    [
        (NotANumber(), {}, 50, "no finite valuation for 10 properties"),
        (LogisticRegression(), {}, 50, "'LogisticRegression' could not be fitted to 30 sales"),
        (LinearRegression, {}, 50, r"such as LinearRegression\(\), not its class"),
        (StandardScaler(), {}, 50, "has no predict method"),
        ("tree", {"max_dept": 2}, 50, "did you mean 'max_depth'"),
        ("tree", {"max_depth": -2}, 50, "'tree' could not be fitted"),
        ("ols", {"alpha": 1}, 50, "takes no parameters"),
        ("knn", {}, 6, "averages 5 neighbours, and has 3 sales"),
        ("ensemble", {}, 12, "needs 10 properties to train on, and has 7"),
        ("supplied", {}, 50, "no supplied valuations"),
    ],
)
def test_a_model_that_cannot_work_is_refused_in_one_line(model, params, n_sales, message):
    with pytest.raises(InputError, match=message) as refusal:
        audit_split(*market(n_sales), recipe(model, params=params), random_split(n_sales, 0))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("model", ["ols", "knn", "ensemble"])
def test_numbers_that_overflow_are_refused(model):
    properties, price = market(50)
    split = random_split(50, 0)
    properties.numbers[split.rows(TRAIN)[0], 0] = -1e200
    with pytest.raises(InputError, match="too large"):
        audit_split(properties, price, recipe(model), split)


def test_a_valuation_that_overflows_is_refused_with_its_row():
    properties, price = market(50)
    split = random_split(50, 0)
    row = split.rows(TEST)[2]
    properties.numbers[row, 0] = 1e12
    with pytest.raises(InputError, match=f"1 property, first in usable row {row + 1}:"):
        audit_split(properties, price, recipe(LinearRegression(), "log"), split)


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "own_avm.py").write_text(
        "from sklearn.linear_model import Ridge\n"
        "def make(): return Ridge(alpha=2)\n"
        "def broken(): raise KeyError('settings')\n"
        "ready = Ridge(alpha=3)\n"
        "number = 4\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_avm", None)


def test_a_factory_is_found_in_the_current_directory(own_module):
    assert resolve_model("forest") == "forest"
    assert resolve_model("own_avm:make").alpha == 2
    assert resolve_model("own_avm:ready").alpha == 3
    assert resolve_model("sklearn.linear_model:Ridge").alpha == 1


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("forrest", "did you mean 'forest'"),
        ("own_avm:", "package.module:factory"),
        ("absent_avm:make", "'absent_avm' could not be imported"),
        ("own_avm:absent", "has no 'absent'"),
        ("own_avm:broken", "KeyError: 'settings'"),
        ("own_avm:number", "must be a scikit-learn regressor"),
    ],
)
def test_a_bad_model_name_is_explained(own_module, spec, message):
    with pytest.raises(InputError, match=message):
        resolve_model(spec)


def test_folds_keep_a_property_together_whatever_its_code():
    codes = np.random.default_rng(0).integers(40, size=100)
    folds, renumbered = (
        assign_folds(owners_of(market(100, property_codes=each)[0], np.arange(100)), 5, seed=0)
        for each in (codes, 99 - codes)
    )
    assert set(folds) == set(range(5))
    assert all(len(set(folds[codes == code])) == 1 for code in codes)
    assert folds.tolist() == renumbered.tolist()
