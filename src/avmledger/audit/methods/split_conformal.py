"""Calibration on held-out sales, overall or by group, for any shape of interval."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Protocol

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit import conformal
from avmledger.audit.inputs import CALIBRATION, TRAIN, Properties
from avmledger.audit.methods.interface import Task
from avmledger.audit.models import SUPPLIED, fit_model, valuations
from avmledger.audit.models.interface import Model, evenly_spaced
from avmledger.audit.results import Intervals, Prediction, Scores, Terms, Thresholds

MAX_BANDS = 10
MIN_SALES_IN_BAND = 20
MISSES_IN_BAND = 4  # One expected miss bounds a band; four leave room for uneven bands.
MAX_SALES_FOR_EDGES = 10_000


class Shape(Protocol):
    """A model, and how it varies the intervals from one property to the next."""

    @property
    def model(self) -> Model: ...

    def predict(self, properties: Properties, rows: Ints) -> Prediction: ...


@dataclass(frozen=True)
class SameForAll:
    """The valuation alone: every interval is equally wide on the method's scale."""

    model: Model

    def predict(self, properties: Properties, rows: Ints) -> Prediction:
        return Prediction(valuations(self.model, properties, rows))


@dataclass(frozen=True)
class SplitConformal:
    shape: Shape
    log_scale: bool
    scores: Scores
    thresholds: Thresholds

    @property
    def terms(self) -> Terms | None:
        return self.shape.model.terms

    def intervals(self, properties: Properties, rows: Ints) -> Intervals:
        return self.bounded(properties, rows, self.shape.predict(properties, rows))

    def bounded(self, properties: Properties, rows: Ints, prediction: Prediction) -> Intervals:
        q, groups = self.thresholds.q, None
        if self.scores.groups is not None:
            groups = _groups(properties, rows, prediction, self.thresholds.band_edges)
            q = conformal.thresholds_for(q, groups)
        return Intervals(rows, prediction, *conformal.bounds(prediction, q, self.log_scale), groups)


def calibrate_plainly(task: Task, log_scale: bool) -> SplitConformal:
    return calibrate_shape(task, SameForAll(fit_model(task.training(log_scale))), log_scale)


def calibrate_shape(task: Task, shape: Shape, log_scale: bool) -> SplitConformal:
    prediction = shape.predict(task.properties, task.split.rows(CALIBRATION))
    return calibrate_predictions(task, shape, prediction, log_scale)


def calibrate_predictions(
    task: Task, shape: Shape, prediction: Prediction, log_scale: bool
) -> SplitConformal:
    """`prediction` is for the calibration sales."""
    properties, rows = task.properties, task.split.rows(CALIBRATION)
    scores = conformal.scores(prediction, task.price.take(rows), log_scale)
    edges, groups, n_groups = None, None, 1
    if task.recipe.by_value_band:
        edges = _band_edges(task, shape.model, count_bands(len(rows), task.recipe.level))
        groups, n_groups = _groups(properties, rows, prediction, edges), len(edges) + 1
    elif properties.calibration_groups is not None:
        groups = _groups(properties, rows, prediction, None)
        n_groups = int(properties.calibration_groups.max(initial=0)) + 1
    thresholds = conformal.thresholds(scores, task.recipe.level, groups, n_groups)
    if edges is not None:
        thresholds = replace(thresholds, band_edges=edges)
    return SplitConformal(shape, log_scale, Scores(rows, prediction, scores, groups), thresholds)


def count_bands(n_calibration: int, level: Fraction) -> int:
    """As many value bands as leave each one enough sales for a finite threshold, up to ten."""
    sales_in_band = max(MIN_SALES_IN_BAND, math.ceil(MISSES_IN_BAND / (1 - level)))
    return max(1, min(MAX_BANDS, n_calibration // sales_in_band))


def _band_edges(task: Task, model: Model, n_bands: int) -> Floats:
    if task.recipe.model == SUPPLIED and task.properties.supplied is not None:
        values = task.properties.supplied[task.properties.supplied > 0]
    else:
        rows = evenly_spaced(task.split.rows(TRAIN), MAX_SALES_FOR_EDGES)
        values = valuations(model, task.properties, rows)
    if len(values) == 0:
        return np.empty(0)
    edges = np.unique(np.quantile(values, np.arange(1, n_bands) / n_bands, method="lower"))
    # Tied valuations at the top would leave the last band empty.
    return np.asarray(edges[edges < values.max()], dtype=np.float64)


def _groups(
    properties: Properties, rows: Ints, prediction: Prediction, band_edges: Floats | None
) -> Ints:
    if band_edges is not None:
        return conformal.value_bands(band_edges, prediction.valuation)
    if properties.calibration_groups is None:
        return np.full(len(rows), -1)
    return properties.calibration_groups.take(rows)
