"""The parameter values to try for each model, and the candidates that they make."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.model_selection import ParameterGrid

from avmledger.audit.models import MODEL_NAMES, check_model
from avmledger.audit.models.estimators import make_estimator
from avmledger.errors import InputError
from avmledger.wording import nearest

Grid = dict[str, list[Any]]

DEFAULT_MODELS = ("ols", "tree", "forest", "knn", "mlp")
DEFAULT_GRIDS: dict[str, Grid] = {
    "tree": {"max_depth": [4, 8, None], "min_samples_leaf": [2, 5, 10, 20]},
    "forest": {"max_features": ["sqrt", 0.5], "n_estimators": [50, 100, 200]},
    "knn": {"n_neighbors": [3, 5, 8, 12, 20], "weights": ["uniform", "distance"]},
    "mlp": {"alpha": [0.3, 1.0, 3.0]},
    "boosted": {"learning_rate": [0.05, 0.1], "max_iter": [100, 200], "max_leaf_nodes": [15]},
}
MAX_CANDIDATES = 1000  # For one model.
_NOT_TUNABLE = ("n_jobs", "verbose", "warm_start")


@dataclass(frozen=True)
class Candidate:
    model: str
    params: dict[str, Any]


def choose_grids(models: Sequence[Any], given: Mapping[str, Any]) -> dict[str, Grid]:
    """The grid of each model to compare. With no `models`: the usual five, and any `given`."""
    for model in (*models, *given):
        if not isinstance(model, str) or ":" in model:
            raise InputError("Only built-in models can be compared: audit your own with `run`.")
        if model not in MODEL_NAMES:
            raise InputError(f"There is no model '{model}': {nearest(model, MODEL_NAMES)}")
    grids = DEFAULT_GRIDS | {model: _checked_grid(model, grid) for model, grid in given.items()}
    chosen = models or (*DEFAULT_MODELS, *given)
    return {model: grids.get(model, {}) for model in MODEL_NAMES if model in chosen}


def candidates_of(grids: Mapping[str, Grid]) -> list[Candidate]:
    """In GridSearchCV's order, so that a tie goes to the same one."""
    return [
        Candidate(model, params) for model, grid in grids.items() for params in ParameterGrid(grid)
    ]


def bare_estimator(candidate: Candidate) -> Any:
    """The estimator that holds the parameters, without the network's scaling of prices."""
    estimator = make_estimator(candidate.model, candidate.params, seed=0)
    return getattr(estimator, "regressor", estimator)


def _checked_grid(model: str, given: Any) -> Grid:
    if not isinstance(given, Mapping):
        raise InputError(
            f"The grid for '{model}' must be a table of parameters, each with a list of values."
        )
    check_model(model, dict(given))
    grid = {name: _checked_values(model, name, values) for name, values in given.items()}
    if (size := math.prod(map(len, grid.values()))) > MAX_CANDIDATES:
        raise InputError(
            f"The grid for '{model}' has {size:,} candidates, and the limit is {MAX_CANDIDATES:,}."
        )
    return grid


def _checked_values(model: str, name: str, given: Any) -> list[Any]:
    where = f"The grid's '{name}' for '{model}'"
    if name in _NOT_TUNABLE:
        raise InputError(f"{where} cannot change a score: leave it out.")
    try:
        # The values that are fitted must be the very ones that the ledger gives back.
        plain = json.loads(json.dumps(given, allow_nan=False, default=lambda each: each.tolist()))
    except AttributeError, TypeError, ValueError:
        raise InputError(f"{where} must be a list of finite numbers, words or lists.") from None
    values = plain if isinstance(plain, list) else [plain]
    # TOML has no null.
    values = [None if str(value).lower() == "none" else value for value in values]
    if not values:
        raise InputError(f"{where} lists no value.")
    for value in values:
        estimator = bare_estimator(Candidate(model, {name: value}))
        try:
            estimator._validate_params()
        except ValueError as error:
            allowed = str(error).partition(" must be ")[2].partition(". Got ")[0]
            raise InputError(
                f"{where} cannot be {json.dumps(value)}: it takes {allowed}."
            ) from None
    return list({json.dumps(value): value for value in values}.values())
