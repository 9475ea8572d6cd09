"""Grids and awkward sales."""

import numpy as np
import pytest
from support import ROLES, made_up_sales

from avmledger import InputError, compare
from avmledger.audit.comparison.grids import choose_grids


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[forrest]", "did you mean 'forest'"),
        ("[knn]\nn_neighbours = [3]", "did you mean 'n_neighbors'"),
        ("[knn]\nn_neighbors = [3, 0]", "'n_neighbors' for 'knn' cannot be 0: it takes an int"),
        ("[mlp]\nalpha = ['high']", "'alpha' for 'mlp' cannot be \"high\""),
        ("[mlp]\nalpha = [nan]", "finite numbers"),
        ("[mlp]\nalpha = [2020-01-01]", "finite numbers"),
        ("[tree]\nmax_depth = []", "lists no value"),
        ("[forest]\nverbose = [1]", "cannot change a score"),
        ("[ols]\nfit_intercept = [false]", "takes no parameters"),
        ("knn = [3]", "must be a table"),
        (f"[tree]\nmax_depth = {[*range(1, 41)]}\nmin_samples_leaf = {[*range(1, 41)]}", "1,600"),
        ("[knn", "cannot be read as TOML"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_grid_is_refused_before_any_reading(ledger, tmp_path, text, said):
    (tmp_path / "grid.toml").write_text(text)
    with pytest.raises(InputError, match=said):
        compare("no such file.csv", ledger=ledger, grid=tmp_path / "grid.toml")
    assert not ledger.file.exists()


def test_a_grid_replaces_its_models_default_and_adds_that_model():
    given = {"boosted": {"max_depth": ["none", 3, 3], "max_iter": 9}, "knn": {"p": np.arange(1, 3)}}
    grids = choose_grids((), given)
    assert list(grids) == ["ols", "tree", "forest", "knn", "mlp", "boosted"]
    assert grids["boosted"] == {"max_depth": [None, 3], "max_iter": [9]}
    assert choose_grids(["knn", "ols", "knn"], given) == {"ols": {}, "knn": {"p": [1, 2]}}


@pytest.mark.parametrize(
    ("sales", "options", "said"),
    [
        (made_up_sales(39), {}, "needs 40 different properties, and these are of 39"),
        (made_up_sales(60).assign(price=100_000), {}, "has the same price"),
        (made_up_sales(60).eval("tax = price / 50"), {}, "gives the price away"),
        (made_up_sales(60), {"model": "os:getcwd"}, "Only built-in models"),
        (made_up_sales(60), {"model": "knn", "grid": {"knn": {"n_neighbors": 50}}}, "No candidate"),
    ],
)
def test_what_cannot_be_compared_gets_one_sentence(ledger, sales, options, said):
    with pytest.raises(InputError, match=said):
        compare(sales, ledger=ledger, jobs=1, **options, **ROLES)
    assert not ledger.file.exists()


def test_a_candidate_that_fails_on_any_fold_is_recorded_and_passed_over(ledger):
    grid = {"knn": {"n_neighbors": [41, 3]}}  # Some folds train on 41 sales, and some on 40.
    found = compare(made_up_sales(60), ledger=ledger, model="knn", grid=grid, jobs=1, **ROLES)
    assert "could not be fitted to 40 sales" in found.candidates["failure"][0]
    assert set(found.cv_scores["candidate_no"]) == {2}
    assert found.params == {"n_neighbors": 3}
    assert found.anova.empty and found.pairwise_tests.empty
    assert (
        "nothing to compare" in found.conclusion and "every score here is rough" in found.conclusion
    )
    assert ledger.verify().problems == []


def test_perfect_models_tie(ledger, tmp_path):
    sales = made_up_sales(200)[["district"]]
    sales["price"] = 100_000 * (1 + sales["district"].factorize()[0])
    found = compare(sales, ledger=ledger, target="price", model=["ols", "tree"], jobs=1)
    assert found.models["cv_mean"].tolist() == pytest.approx([1, 1])
    assert found.anova[["f", "p_value"]].isna().all(axis=None)
    assert "not shown to be better" in found.conclusion
    assert ledger.verify(report=found.report(tmp_path / "report.html")).problems == []
