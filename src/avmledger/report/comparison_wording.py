"""A comparison in plain words, for the terminal and the report alike.

`models` are rows of model_comparison, in order of rank, and `pairs` rows of pairwise_tests.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from avmledger.wording import NOTHING, counted, listed

Row = Mapping[str, Any]

SCOPE_NAMES = {"all": "all models", "machine_learning": "without ols"}
ANOVA_CAUTION = (
    "Folds overlap, so ANOVA overstates its certainty: the pairwise tests allow for that."
)
_FEW_SALES_IN_FOLD = 20


def score(value: float | None, sign: str = "") -> str:
    """An R², or a difference between two. One wild valuation can put it in the millions."""
    if value is None:
        return NOTHING
    return f"{value:{sign}z.3f}" if abs(value) < 1000 else f"{value:{sign}.2e}"


def gap(value: float) -> str:
    return score(value, "+")


def variance(value: float) -> str:
    return f"{value:.5f}" if 5e-6 <= value < 1000 or value == 0 else f"{value:.1e}"


def statistic(value: float | None) -> str:
    """An F or a t."""
    if value is None:
        return NOTHING
    return f"{value:z.2f}" if abs(value) < 1e6 else f"{value:.2e}"


def yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"


def parameters(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_plain(value)}" for name, value in params.items()) or NOTHING


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_plain, value))}]"
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def protocol(sizes: Row) -> str:
    return (
        f"{counted(sizes['n_train'], 'sale')} tune the models by {sizes['n_folds']}-fold "
        f"cross-validation, and {sizes['n_test']:,} are held out to test them."
    )


def is_decided(models: Sequence[Row], pairs: Sequence[Row]) -> bool:
    """Whether the winner is of some use, and is shown to beat every other model."""
    return models[0]["cv_mean"] > 0 and len(models) > 1 and not _rivals(pairs, is_beaten=False)


def ruling(models: Sequence[Row], pairs: Sequence[Row]) -> str:
    winner = models[0]["model"]
    if models[0]["cv_mean"] <= 0:
        return "No model does better in validation than each fold's own mean price."
    if len(models) == 1:
        return f"Only {winner} was tuned, so there is nothing to compare it with."
    if is_decided(models, pairs):
        others = "every other model" if len(models) > 2 else models[1]["model"]
        return f"In validation, {winner} scores highest, and is significantly better than {others}."
    unbeaten = listed(_rivals(pairs, is_beaten=False)).replace(" and ", " or ")
    return f"In validation, {winner} scores highest, but is not shown to be better than {unbeaten}."


def findings(comparison: Row, models: Sequence[Row], pairs: Sequence[Row]) -> list[str]:
    """What follows the ruling."""
    winner = models[0]
    told = [
        f"The best {winner['model']} has a mean R² of {score(winner['cv_mean'])} over the folds, "
        f"and {score(winner['test_score'])} on the held-out sales."
    ]
    beaten, unbeaten = _rivals(pairs, is_beaten=True), _rivals(pairs, is_beaten=False)
    if beaten and unbeaten:
        told.append(f"It is significantly better than {listed(beaten)}.")
    if unbeaten:
        told.append("A lead that is not significant may still be real: these folds cannot tell.")
    leader = max(models, key=lambda model: model["test_score"])
    if score(leader["test_score"]) != score(winner["test_score"]):
        told.append(
            f"On the held-out sales {leader['model']} scores higher, at "
            f"{score(leader['test_score'])}. They play no part in the choice."
        )
    if (in_fold := comparison["n_train"] // comparison["n_folds"]) < _FEW_SALES_IN_FOLD:
        told.append(f"With about {in_fold} sales in a fold, every score here is rough.")
    return told


def conclusion(summary: Row) -> list[str]:
    models, pairs = summary["models"], summary["pairwise_tests"]
    return [ruling(models, pairs), *findings(summary, models, pairs)]


def steadiness(models: Sequence[Row]) -> str:
    """How the models with the least and the most varied fold scores fared in the test."""
    steadiest, *_, most_varied = sorted([*models] * 2, key=lambda model: model["cv_variance"])
    if steadiest["cv_variance"] == most_varied["cv_variance"]:
        return "The gap is the test score less the mean score over the folds."
    return (
        f"From validation to test, the model with the steadiest fold scores ({steadiest['model']}) "
        f"{_moved(steadiest['gap'])}, and the one with the most varied ({most_varied['model']}) "
        f"{_moved(most_varied['gap'])}."
    )


def _moved(change: float) -> str:
    if round(change, 3) == 0:
        return "kept its score"
    return f"{'gained' if change > 0 else 'lost'} {score(abs(change))}"


def _rivals(pairs: Sequence[Row], is_beaten: bool) -> list[str]:
    """The models that the winner is, or is not, shown to beat."""
    return [
        pair["other_model"]
        for pair in pairs
        if pair["model_rank"] == 1 and pair["is_significant"] == is_beaten
    ]
