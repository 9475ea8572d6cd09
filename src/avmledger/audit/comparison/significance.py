"""Whether the models' fold scores differ by more than chance."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from avmledger.arrays import Floats

FALSE_ALARM_RATE = 0.05
# A variance of R² this small is rounding. The checks in sql/checks use the same figure.
NO_VARIANCE = 1e-20


@dataclass(frozen=True)
class Anova:
    scope: str
    df_between: int
    df_within: int
    f: float  # NaN, as is the p-value, if no model's score varies from fold to fold.
    f_critical: float
    p_value: float


@dataclass(frozen=True)
class PairwiseTest:
    model: str
    other_model: str
    t: float
    p_value: float
    holm_p_value: float


def anovas(scores: Mapping[str, Floats]) -> list[Anova]:
    """One-way ANOVA over all the models and without the linear one, where two are left."""
    scopes = {
        "all": list(scores.values()),
        "machine_learning": [folds for model, folds in scores.items() if model != "ols"],
    }
    return [_anova(scope, np.array(groups)) for scope, groups in scopes.items() if len(groups) > 1]


def pairwise_tests(scores: Mapping[str, Floats]) -> list[PairwiseTest]:
    """Two-sided corrected t tests of every pair, with Holm's correction over them all."""
    pairs = list(combinations(scores, 2))
    tests = [_corrected_t_test(scores[model] - scores[other]) for model, other in pairs]
    adjusted = holm(np.array([p_value for _, p_value in tests])).tolist()
    return [
        PairwiseTest(*pair, *test, holm_p_value)
        for pair, test, holm_p_value in zip(pairs, tests, adjusted, strict=True)
    ]


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _anova(scope: str, scores: Floats) -> Anova:
    n_models, n_folds = scores.shape
    df = (n_models - 1, n_models * (n_folds - 1))
    between = n_folds * scores.mean(axis=1).var(ddof=1)
    within = scores.var(axis=1, ddof=1).mean()
    f = float(between / within) if within > NO_VARIANCE else math.nan
    return Anova(
        scope, *df, f, float(stats.f.isf(FALSE_ALARM_RATE, *df)), float(stats.f.sf(f, *df))
    )


def _corrected_t_test(differences: Floats) -> tuple[float, float]:
    """Nadeau and Bengio's test. Training sets overlap, so the variance of the mean difference
    is not s² / k but s² × (1 / k + n_test / n_train), and n_test / n_train is 1 / (k − 1).
    """
    n_folds = len(differences)
    # With a floor, models that agree but for rounding tie, and a constant lead has a finite t.
    variance = max(float(differences.var(ddof=1)), NO_VARIANCE)
    t = float(differences.mean()) / math.sqrt(variance * (1 / n_folds + 1 / (n_folds - 1)))
    return t, float(2 * stats.t.sf(abs(t), n_folds - 1))
