"""The scikit-learn models: how each is made, seeded and fitted."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
lazy import pandas as pd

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
_BOOSTERS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "lightgbm": ({"n_jobs": 1}, {"verbose": -1}),
    "xgboost": ({"n_jobs": 1}, {}),
    # Fits side by side would also write over each other's log files.
    "catboost": ({"thread_count": 1, "allow_writing_files": False}, {"verbose": False}),
}
_LOUDNESS = frozenset({"verbose", "verbosity", "silent", "logging_level", "verbose_eval"})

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
        elif own_name in ("n_jobs", "num_threads", "nthread") and value is not None:
            estimator.set_params(**{name: 1})
    for part in _parts(estimator):
        _quieten(part)
    if model == "mlp":
        # Weights start near 1 and move in small steps: they never reach a raw price.
        return TransformedTargetRegressor(
            estimator, transformer=StandardScaler(), check_inverse=False
        )
    return estimator


def _quieten(part: Any) -> None:
    """The boosting libraries take every core and print their progress, unless told not to."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(part).__mro__}
    for library in libraries & _BOOSTERS.keys():
        one_thread, quiet = _BOOSTERS[library]
        is_told = not _LOUDNESS.isdisjoint(part.get_params())
        part.set_params(**one_thread, **{} if is_told else quiet)


class Preparation(Protocol):
    def transform(self, properties: Properties, rows: Ints) -> Any: ...


@dataclass(frozen=True)
class NamedColumns:
    """The features untouched, as a data frame, for an estimator that picks its own columns."""

    labels_as: str  # category or object

    def transform(self, properties: Properties, rows: Ints) -> Any:
        frame = pd.DataFrame(
            properties.numbers.take(rows, axis=0), columns=list(properties.number_names)
        )
        codes = properties.codes.take(rows, axis=0).T
        labelled = {
            name: pd.Categorical.from_codes(column, pd.Index(labels, dtype=object))
            for name, labels, column in zip(
                properties.category_names, properties.category_labels, codes, strict=True
            )
        }
        return frame.join(pd.DataFrame(labelled, dtype=self.labels_as))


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
    preparation: Preparation
    if not any(map(_picks_columns, _parts(estimator))):
        preparation = Encoder.fit(training.properties, rows)
    elif training.models_version < 2 or _picks_text(estimator):
        preparation = NamedColumns("object")
    else:
        preparation = NamedColumns("category")
    with explained(f"The model '{name}' could not be fitted to {counted(len(rows), 'sale')}"):
        estimator.fit(preparation.transform(training.properties, rows), training.target)
    return EstimatorModel(name, preparation, estimator, training.log_scale)


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params().values()]


def _picks_columns(part: Any) -> bool:
    """Whether it selects columns, or is told by name which of them are categories."""
    if isinstance(part, type) or not hasattr(part, "get_params"):
        return False
    given = part.get_params()
    named = [given.get(key) for key in ("cat_features", "categorical_features")]
    has_names = any(isinstance(v, list | tuple) and str in map(type, v) for v in named)
    return has_names or isinstance(part, ColumnTransformer)


def _picks_text(estimator: Any) -> bool:
    """Whether a selector looks for labels as plain text, and would pass over categorical ones."""
    text = pd.DataFrame({"labels": ["a"]}, dtype=object)
    selectors = (
        make_column_selector(dtype_include=columns.dtype_include)
        for part in _parts(estimator)
        if isinstance(part, ColumnTransformer)
        for _, _, columns in part.transformers
        if isinstance(columns, make_column_selector)
    )
    return any(select(text) and not select(text.astype("category")) for select in selectors)


def _name(model: Any) -> str:
    return model if isinstance(model, str) else type(model).__name__
