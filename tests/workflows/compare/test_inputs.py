"""Grids, awkward sales, and the wording of conclusions."""

import numpy as np
import pytest
from support import ROLES, made_up_sales

from avmledger import InputError, compare
from avmledger.audit.comparison.grids import choose_grids
from avmledger.report.comparison_wording import findings, ruling, steadiness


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


def ranked(*scores):
    names = ("forest", "mlp", "ols")
    fields = ("cv_mean", "cv_variance", "test_score")
    return [
        {"model": name, "gap": each[2] - each[0], **dict(zip(fields, each, strict=True))}
        for name, each in zip(names, scores, strict=True)
    ]


@pytest.mark.parametrize(
    ("best_mean", "beats_mlp", "beats_ols", "said"),
    [
        (0.9, True, True, "significantly better than every other model"),
        (0.9, False, True, "not shown to be better than mlp."),
        (0.9, False, False, "not shown to be better than mlp or ols."),
        (-0.1, True, True, "No model does better"),
    ],
)
def test_the_ruling_follows_the_winners_own_tests(best_mean, beats_mlp, beats_ols, said):
    tests = [(1, "mlp", beats_mlp), (1, "ols", beats_ols), (2, "ols", True)]
    pairs = [{"model_rank": r, "other_model": m, "is_significant": s} for r, m, s in tests]
    assert said in ruling(ranked((best_mean, 0, 0), (-0.2, 0, 0), (-0.3, 0, 0)), pairs)


def test_the_test_scores_are_told_as_they_fell():
    models = ranked((0.9, 0.001, 0.85), (0.8, 0.02, 0.88), (0.7, 0.01, 0.6))
    told = findings({"n_train": 1000, "n_folds": 10}, models, [])
    assert told[1].startswith("On the held-out sales mlp scores higher, at 0.880.")
    assert "(forest) lost 0.050, and the one with the most varied (mlp) gained 0.080" in steadiness(
        models
    )
