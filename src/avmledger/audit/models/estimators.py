"""The scikit-learn models: how each is made, seeded and fitted."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.encoding import Encoder
from avmledger.audit.models.interface import Training, in_batches, to_price
from avmledger.audit.models.own import explained
from avmledger.errors import InputError
from avmledger.wording import counted, nearest

_DEFAULTS: dict[str, Callable[[], Any]] = {
    "ols": LinearRegression,  # For grid searches. An audit uses `models.ols`.
    "tree": lambda: DecisionTreeRegressor(min_samples_leaf=5),
    "forest": lambda: RandomForestRegressor(max_features=1 / 3, min_samples_leaf=2),
    "knn": lambda: KNeighborsRegressor(weights="distance"),
    "mlp": lambda: MLPRegressor(
        hidden_layer_sizes=(64,), alpha=1.0, learning_rate_init=0.003, max_iter=300
    ),
    "boosted": HistGradientBoostingRegressor,
}

# The network's iterations are a budget, and the audit measures the result. Set once, because
# catch_warnings is not thread-safe.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.neural_network")


def make_estimator(model: Any, params: dict[str, Any], seed: int) -> Any:
    """A fresh, seeded, single-core estimator, from a built-in name or a user's own estimator."""
    with explained(f"The model '{_name(model)}' could not be copied"):
        estimator = _DEFAULTS[model]() if isinstance(model, str) else clone(model)
    known = estimator.get_params()
    for name in params:
        if name not in known:
            raise InputError(
                f"The model '{_name(model)}' has no parameter '{name}': {nearest(name, known)}"
            )
    estimator.set_params(**params)
    for name, value in estimator.get_params().items():
        own_name = name.rpartition("__")[2]
        if own_name == "random_state" and value is None:
            estimator.set_params(**{name: seed})
        elif own_name == "n_jobs" and value is not None:
            estimator.set_params(**{name: 1})
    if model == "mlp":
        # Weights start near 1 and move in small steps: they never reach a raw price.
        return TransformedTargetRegressor(
            estimator, transformer=StandardScaler(), check_inverse=False
        )
    return estimator


class Preparation(Protocol):
    def transform(self, properties: Properties, rows: Ints) -> Any: ...


class NamedColumns:
    """The features untouched, as a data frame, for a pipeline that picks its own columns."""

    def transform(self, properties: Properties, rows: Ints) -> Any:
        import pandas as pd

        frame = pd.DataFrame(
            properties.numbers.take(rows, axis=0), columns=list(properties.number_names)
        )
        codes = properties.codes.take(rows, axis=0).T
        labelled = {
            name: np.array([*labels, np.nan], dtype=object)[column]
            for name, labels, column in zip(
                properties.category_names, properties.category_labels, codes, strict=True
            )
        }
        return frame.join(pd.DataFrame(labelled, dtype=object))


@dataclass(frozen=True)
class EstimatorModel:
    name: str
    preparation: Preparation
    estimator: Any
    log_scale: bool
    terms: None = None

    def value(self, properties: Properties, rows: Ints) -> Floats:
        def predict(batch: Ints) -> Floats:
            features = self.preparation.transform(properties, batch)
            with explained(f"The model '{self.name}' could not value the properties"):
                return np.asarray(self.estimator.predict(features), np.float64).reshape(len(batch))

        return to_price(in_batches(predict, rows), self.log_scale)


def fit_estimator(training: Training) -> EstimatorModel:
    name, rows = _name(training.model), training.rows
    estimator = make_estimator(training.model, training.params, training.seed)
    if (
        training.model == "knn"
        and isinstance(estimator.n_neighbors, int)
        and estimator.n_neighbors > len(rows)
    ):
        raise InputError(
            f"There are too few sales: 'knn' averages {estimator.n_neighbors} neighbours, "
            f"and has {counted(len(rows), 'sale')} to train on."
        )
    preparation: Preparation = (
        NamedColumns() if _picks_columns(estimator) else Encoder.fit(training.properties, rows)
    )
    with explained(f"The model '{name}' could not be fitted to {counted(len(rows), 'sale')}"):
        estimator.fit(preparation.transform(training.properties, rows), training.target)
    return EstimatorModel(name, preparation, estimator, training.log_scale)


def _picks_columns(estimator: Any) -> bool:
    return any(isinstance(part, ColumnTransformer) for part in estimator.get_params().values())


def _name(model: Any) -> str:
    return model if isinstance(model, str) else type(model).__name__
