"""The wording of a comparison's conclusions, and its page."""

import pytest
from support import ROLES, made_up_sales

from avmledger import compare
from avmledger.templating import phrases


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
    models = ranked((best_mean, 0, 0), (-0.2, 0, 0), (-0.3, 0, 0))
    assert said in phrases.comparison.ruling({"models": models, "pairwise_tests": pairs})


def test_the_test_scores_are_told_as_they_fell():
    models = ranked((0.9, 0.001, 0.85), (0.8, 0.02, 0.88), (0.7, 0.01, 0.6))
    comparison = {"n_train": 1000, "n_folds": 10, "models": models, "pairwise_tests": []}
    told = phrases.comparison.all_remarks(comparison)
    assert told[1].startswith("On the held-out sales mlp scores higher, at 0.880.")
    steadiness = phrases.comparison.steadiness(comparison)
    assert "(forest) lost 0.050, and the one with the most varied (mlp) gained 0.080" in steadiness


@pytest.mark.parametrize(
    ("models", "tone", "said"),
    [
        (["ols", "tree"], "holds", "is significantly better than tree"),
        (["ols"], "unclear", "nothing to compare it with"),
    ],
)
def test_only_a_decided_comparison_is_shown_as_holding(models, tone, said, ledger, tmp_path):
    grid = {"tree": {"max_depth": [1]}}
    found = compare(made_up_sales(300), ledger=ledger, model=models, grid=grid, jobs=1, **ROLES)
    html = found.report(tmp_path / "report.html").read_text("utf-8")
    assert f'<div class="ruling {tone}">' in html
    assert said in html
