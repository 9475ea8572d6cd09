"""A fixed blend of a Gaussian process and boosted trees, always on ln price.

An additive model goes first. It turns categories into numbers, ranks the features, and leaves
errors that show whether two of the columns form a map.
"""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.ensemble.additive import LEAST_ERROR, fit_additive
from avmledger.audit.models.ensemble.boosting import Boosters, fit_boosters
from avmledger.audit.models.ensemble.location import Neighbours, find_map
from avmledger.audit.models.ensemble.preparation import Preparation, Prepared
from avmledger.audit.models.ensemble.process import Estimates, Process, fit_process, needs_cells
from avmledger.audit.models.evidence import Evidence
from avmledger.audit.models.folds import owners_of
from avmledger.audit.models.interface import Training, in_batches
from avmledger.audit.models.robust import outlying, typical_error
from avmledger.errors import InputError

MIN_PROPERTIES = 10
# Fixed: on the markets tried, weights fitted to held-out errors were no better.
PROCESS_SHARE, BOOSTING_SHARE, ADDITIVE_SHARE = 0.6, 0.32, 0.08
TAMED_ERRORS = 3.5
LEAST_SIGNAL = 0.02  # Keeps the logarithm of a distance or a disagreement finite.


@dataclass(frozen=True)
class Blend:
    """From the members' estimates of standardised ln price to a valuation."""

    mean: float
    sd: float

    def __call__(
        self, features: Floats, additive: Floats, process: Estimates, boosted: Floats
    ) -> tuple[Floats, Evidence]:
        blended = (
            PROCESS_SHARE * process.mean + BOOSTING_SHARE * boosted + ADDITIVE_SHARE * additive
        )
        disagreement = np.std([additive, process.mean, boosted], axis=0)
        signals = [
            np.sqrt(disagreement + LEAST_SIGNAL**2),
            np.log(process.isolation + LEAST_SIGNAL),
        ]
        return np.exp(self.mean + self.sd * blended), Evidence(features, np.column_stack(signals))


@dataclass(frozen=True)
class Ensemble:
    preparation: Preparation
    process: Process
    boosters: Boosters
    blend: Blend
    log_scale: bool
    terms: None = None

    def value(self, properties: Properties, rows: Ints) -> Floats:
        return in_batches(lambda batch: self.appraise(properties, batch)[0], rows)

    def appraise(self, properties: Properties, rows: Ints) -> tuple[Floats, Evidence]:
        seen = self.preparation.additive.describe(properties, rows)
        prepared = Prepared(self.preparation, properties, rows, seen)
        process = self.process.predict(
            prepared.points(np.arange(len(rows))), prepared.coordinates()
        )
        if len(self.process.cells) > 1:
            process = Estimates(process.mean + seen.estimate, process.isolation)
        around = prepared.around()
        boosted = self.boosters.predict(prepared.for_boosting(around))
        return self.blend(np.hstack([prepared.features, around]), seen.estimate, process, boosted)


def fit_ensemble(training: Training) -> tuple[Ensemble, Floats, Evidence]:
    """The ensemble, with each training sale's held-out valuation and evidence."""
    properties, rows, seed = training.properties, training.rows, training.seed
    owners = owners_of(properties, rows)
    _require_enough(properties, int(owners.max()) + 1)
    log_price = np.log(training.price)
    blend = Blend(float(log_price.mean()), max(float(log_price.std()), 1e-9))
    target = (log_price - blend.mean) / blend.sd

    additive, errors = fit_additive(properties, rows, target)
    seen, left_out = additive.describe(properties, rows), target - errors
    error = typical_error(errors, LEAST_ERROR)
    tamed_errors = np.clip(errors, -TAMED_ERRORS * error, TAMED_ERRORS * error)
    map_columns, neighbours = find_map(seen.numbers, tamed_errors, owners), None
    if map_columns:
        neighbours = Neighbours.fit(seen.numbers[:, map_columns], np.column_stack([errors, target]))
    preparation = Preparation(additive, seen.effects.std(axis=0) + 1e-6, map_columns, neighbours)
    prepared = Prepared(preparation, properties, rows, seen)

    around, n_categories = prepared.around(owners), len(properties.category_names)
    boosters, boosted = fit_boosters(
        prepared.for_boosting(around), n_categories, target, error, owners, seed
    )
    # A sale that neither the trees nor the additive model can explain counts as a noisier one.
    noisiness = outlying(target - (boosted + left_out) / 2, LEAST_ERROR)
    # One cell sees too few sales to learn the whole market's additive part, so it is given that.
    given, additive_share = (seen.estimate, 0.05) if needs_cells(len(rows)) else (0.0, 1.0)
    process, estimates = fit_process(
        prepared.points,
        prepared.coordinates(),
        target - given,
        left_out + tamed_errors - given,
        noisiness,
        owners,
        preparation.starting_kernel(error, additive_share),
        seed,
    )
    estimates = Estimates(estimates.mean + given, estimates.isolation)
    ensemble = Ensemble(preparation, process, boosters, blend, training.log_scale)
    return ensemble, *blend(np.hstack([prepared.features, around]), left_out, estimates, boosted)


def _require_enough(properties: Properties, n_properties: int) -> None:
    if n_properties < MIN_PROPERTIES:
        raise InputError(
            f"There are too few sales: 'ensemble' needs {MIN_PROPERTIES} properties to train on, "
            f"and has {n_properties}."
        )
    if not (properties.number_names or properties.category_names):
        raise InputError("The model 'ensemble' needs at least one feature.")
