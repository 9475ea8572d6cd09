"""Valuation models. scikit-learn is imported only when a model needs it."""

from dataclasses import replace
from typing import Any

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.folds import assign_folds, fold_positions, owners_of
from avmledger.audit.models.interface import Model, Training
from avmledger.audit.models.linear import LinearModel
from avmledger.audit.models.ols import fit_terms
from avmledger.audit.models.own import check_estimator, import_estimator
from avmledger.audit.models.supplied import SuppliedModel
from avmledger.audit.results import Terms
from avmledger.errors import InputError
from avmledger.wording import counted, listed, nearest
lazy from avmledger.audit.models.ensemble import fit_ensemble
lazy from avmledger.audit.models.estimators import fit_estimator

MODEL_NAMES = ("ols", "tree", "forest", "knn", "mlp", "boosted", "ensemble")
SUPPLIED = "supplied"
# On the log scale, a feature far outside training would multiply a valuation without end.
MOST_BEYOND_TRAINING = 5
_WITHOUT_PARAMS = ("ols", "ensemble", SUPPLIED)


def resolve_model(spec: str) -> Any:
    """A built-in model's name as it is, or the estimator that `package.module:factory` makes."""
    model = import_estimator(spec) if ":" in spec else spec
    check_model(model, {})
    return model


def check_model(model: Any, params: dict[str, Any]) -> None:
    if not isinstance(model, str):
        check_estimator(model)
    elif model not in MODEL_NAMES and model != SUPPLIED:
        raise InputError(f"There is no model '{model}': {nearest(model, MODEL_NAMES)}")
    elif params and model in _WITHOUT_PARAMS:
        raise InputError(f"The model '{model}' takes no parameters, but got {listed(params)}.")


def fit_model(training: Training) -> Model:
    if training.model == SUPPLIED:
        return SuppliedModel(training.log_scale)
    if len(training.rows) == 0:
        raise InputError("There are too few sales: none is left to train the model on.")
    if training.model == "ols":
        terms = fit_terms(training.properties, training.rows, training.target)
        if training.log_scale and training.models_version >= 2:
            lowest, highest = float(training.price.min()), float(training.price.max())
            limits = lowest / MOST_BEYOND_TRAINING, highest * MOST_BEYOND_TRAINING
            terms = replace(terms, limits=limits)
        return LinearModel(terms, training.log_scale)
    if training.model == "ensemble":
        return fit_ensemble(training)[0]
    return fit_estimator(training)


def cross_fit(training: Training, n_folds: int) -> tuple[Ints, list[Model], Floats]:
    """Each sale's fold, the model fitted without each fold, and the out-of-fold valuations."""
    folds = assign_folds(owners_of(training.properties, training.rows), n_folds, training.seed)
    models, out_of_fold = [], np.empty(len(folds))
    for kept, held_out in fold_positions(folds):
        models.append(fit_model(training.subset(kept)))
        out_of_fold[held_out] = valuations(models[-1], training.properties, training.rows[held_out])
    return folds, models, out_of_fold


def valuations(model: Model, properties: Properties, rows: Ints) -> Floats:
    """The model's valuations: all finite, and positive on the log scale."""
    return checked(model.value(properties, rows), rows, model.log_scale)


def checked(values: Floats, rows: Ints, log_scale: bool) -> Floats:
    usable = np.isfinite(values)
    if log_scale:
        usable &= values > 0
    if not usable.all():
        raise InputError(
            f"The model gave no finite{', positive' if log_scale else ''} valuation for "
            f"{counted(int((~usable).sum()), 'property', 'properties')}, first in usable row "
            f"{rows[usable.argmin()] + 1:,}: look for an extreme or missing value there."
        )
    return values


def value_by_terms(terms: Terms, properties: Properties, rows: Ints, log_scale: bool) -> Floats:
    """Valuations from recorded coefficients. Features and categories are matched by name."""
    return valuations(LinearModel(terms, log_scale), properties, rows)
