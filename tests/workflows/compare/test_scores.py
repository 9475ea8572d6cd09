"""A comparison's figures, against scikit-learn and SciPy used directly."""

import json

import numpy as np
import pandas as pd
import pytest
from compare import plain_search
from scipy import stats
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor
from support import ROLES

from avmledger import Ledger, compare
from avmledger.audit.comparison.sharing import SHARING, Matrices
from avmledger.audit.comparison.significance import anovas, holm, pairwise_tests
from avmledger.listener import Listener

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")  # It is cut short.


def best_scores(compared):
    return compared.cv_scores.query("is_best").pivot(index="fold", columns="model", values="score")


@pytest.mark.parametrize("model", ["ols", "tree", "forest", "knn", "mlp", "boosted"])
def test_scores_and_the_best_candidate_are_grid_search_cvs(compared, market, grids, model):
    years = 1970 + (market["sold"] - pd.Timestamp(0)).dt.days / 365.25
    labels = market["district"].astype(object).where(market["district"].notna(), np.nan)
    features = market[["sold", "area", "rooms"]].assign(sold=years, district=labels)
    folds = compared.cv_folds["fold"]
    train = folds.notna()
    search, expected = plain_search(
        model, grids.get(model, {}), features[train], market["price"][train], folds[train]
    )
    scores = compared.cv_scores.query("model == @model")
    np.testing.assert_allclose(scores["score"], expected.ravel(), rtol=0, atol=1e-9)
    best = compared.models.set_index("model").loc[model]
    chosen = {name.rpartition("__")[2]: value for name, value in search.best_params_.items()}
    assert json.loads(best["params"]) == chosen
    tested = search.score(features[~train], market["price"][~train])
    mean, variance = search.best_score_, expected[search.best_index_].var(ddof=1)
    found = best[["cv_mean", "cv_variance", "cv_sd", "test_score", "gap"]].tolist()
    assert found == pytest.approx([mean, variance, variance**0.5, tested, tested - mean], abs=1e-9)


@pytest.mark.parametrize("n_levels", [3, 1000])
def test_shared_neighbours_equal_separate_searches_with_and_without_ties(n_levels):
    generator = np.random.default_rng(0)
    points = generator.integers(n_levels, size=(80, 3)).astype(float)
    fold = Matrices(points[:60], generator.random(60), points[55:])  # Five are at no distance.
    models = [KNeighborsRegressor(k, weights=w) for k in (1, 5) for w in ("uniform", "distance")]
    expected = [clone(m).fit(fold.training, fold.price).predict(fold.scored) for m in models]
    np.testing.assert_allclose(SHARING["knn"].value(models, fold), expected, rtol=1e-12)


def test_shared_boosting_equals_separate_fits_when_it_stops_early():
    points = np.random.default_rng(0).random((120, 3))
    fold = Matrices(points[:100, :2], points[:100, 2], points[100:, :2])
    stopping = {"early_stopping": True, "n_iter_no_change": 3, "random_state": 0}
    models = [HistGradientBoostingRegressor(max_iter=n, **stopping) for n in (2, 90, 100)]
    fitted = [clone(model).fit(fold.training, fold.price) for model in models]
    assert fitted[1].n_iter_ < 90
    expected = [model.predict(fold.scored) for model in fitted]
    np.testing.assert_allclose(SHARING["boosted"].value(models, fold), expected, rtol=1e-12)


def test_the_anovas_are_scipys(compared):
    scores, found = best_scores(compared), compared.anova.set_index("scope")
    for scope, models in {"all": scores, "machine_learning": scores.drop(columns="ols")}.items():
        expected, n_models = stats.f_oneway(*models.T.to_numpy()), models.shape[1]
        critical = stats.f.ppf(0.95, n_models - 1, n_models * 9)
        assert found.loc[scope, ["f", "f_critical", "p_value"]].tolist() == pytest.approx(
            [expected.statistic, critical, expected.pvalue], rel=1e-9, abs=0
        )


def test_pairwise_tests_are_paired_t_tests_widened_for_overlap(compared):
    scores, tests = best_scores(compared), compared.pairwise_tests
    assert len(tests) == 15
    for test in tests.itertuples():
        plain = stats.ttest_rel(scores[test.model], scores[test.other_model]).statistic
        t = plain / (1 + 10 / 9) ** 0.5
        assert (test.t, test.p_value) == pytest.approx((t, 2 * stats.t.cdf(-t, 9)))
        assert test.difference == pytest.approx(
            (scores[test.model] - scores[test.other_model]).mean()
        )
        smaller = sorted(p for p in tests["p_value"] if p <= test.p_value)
        adjusted = min(1, max(p * (15 - i) for i, p in enumerate(smaller)))
        assert test.holm_p_value == pytest.approx(adjusted)
        assert test.is_significant == (adjusted < 0.05)
    assert set(tests["is_significant"]) == {True, False}


def test_holm_never_lets_a_larger_p_value_overtake_a_smaller():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_scores_that_agree_but_for_rounding_do_not_differ():
    scores = {"ols": np.ones(10), "tree": np.ones(10) - 1e-16}
    [anova], [test] = anovas(scores), pairwise_tests(scores)
    assert np.isnan([anova.f, anova.p_value]).all()
    assert test.holm_p_value > 0.99


def test_a_quarter_of_the_properties_is_held_out_and_none_is_parted(compared, market):
    places = compared.cv_folds["fold"].fillna(-1).groupby(market["parcel"])
    assert places.nunique().max() == 1
    sizes = places.first().value_counts()
    assert sizes.pop(-1) == 140 // 4
    assert sorted(sizes) == [10] * 5 + [11] * 5


def test_held_out_prices_play_no_part_in_the_search(compared, market, grids, ledger):
    is_held_out = compared.cv_folds["role"] == "test"
    changed = market.assign(price=market["price"].mask(is_held_out, market["price"] * 1.5))
    models = ["ols", "forest"]
    again = compare(changed, ledger=ledger, model=models, grid=grids, jobs=1, **ROLES)
    for view, column in (("cv_scores", "score"), ("test_valuations", "valuation")):
        before = getattr(compared, view).query("model in @models")
        assert getattr(again, view)[column].tolist() == before[column].tolist()


def test_two_jobs_seal_the_same_rows_as_one_and_show_progress(copy, market, grids, tmp_path):
    seen = []

    class Watching(Listener):
        def progress(self, label, done, total):
            seen.append(done / total)

    other = Ledger(tmp_path / "other.duckdb", Watching())
    other.compare(market, grid=grids, jobs=2, **ROLES)
    manifest = "select manifest from entries where kind = 'comparison'"
    assert other.sql(manifest)["manifest"].item() == copy.sql(manifest)["manifest"].item()
    assert (seen[0], seen[-1], seen) == (0, 1, sorted(seen))
