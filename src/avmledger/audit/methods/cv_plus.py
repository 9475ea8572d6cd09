"""CV+ over the training and calibration sales together.

Barber, Candès, Ramdas and Tibshirani, "Predictive inference with the jackknife+" (2021).
"""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit import conformal
from avmledger.audit.inputs import CALIBRATION, TRAIN, Properties
from avmledger.audit.methods.interface import Task
from avmledger.audit.models import cross_fit, fit_model, valuations
from avmledger.audit.models.interface import Model, in_batches
from avmledger.audit.results import Intervals, Prediction, Scores, Terms, Thresholds

LOG_SCALE = False
N_FOLDS = 10


@dataclass(frozen=True)
class CvPlus:
    model: Model  # Fitted on every fold. It gives the valuation and plays no part in the bounds.
    fold_models: list[Model]
    scores: Scores
    thresholds: Thresholds

    @property
    def terms(self) -> Terms | None:
        return self.model.terms

    def intervals(self, properties: Properties, rows: Ints) -> Intervals:
        by_fold = np.column_stack([valuations(m, properties, rows) for m in self.fold_models])
        scores = [self.scores.scores[self.scores.folds == fold] for fold in range(by_fold.shape[1])]
        k = int(self.thresholds.k[0])
        lower, upper = -kth_smallest_sum(-by_fold, scores, k), kth_smallest_sum(by_fold, scores, k)
        conformal.uncross(lower, upper)
        prediction = Prediction(valuations(self.model, properties, rows))
        return Intervals(rows, prediction, lower, upper, fold_valuations=by_fold)


def calibrate(task: Task) -> CvPlus:
    rows = np.flatnonzero(np.isin(task.split.roles, (TRAIN, CALIBRATION)))
    training = task.training(LOG_SCALE, rows)
    folds, fold_models, held_out = cross_fit(training, N_FOLDS)
    prediction = Prediction(held_out)
    scores = conformal.scores(prediction, training.price, LOG_SCALE)
    thresholds = conformal.thresholds(scores, task.recipe.level)
    recorded = Scores(rows, prediction, scores, folds=folds)
    return CvPlus(fit_model(training), fold_models, recorded, thresholds)


def kth_smallest_sum(by_fold: Floats, scores: list[Floats], k: int) -> Floats:
    """For each row, the k-th smallest of by_fold[row, fold] + score over all folds' scores.

    The sums are never listed: the work for a row grows with the logarithm of their number.
    """
    m = sum(len(fold_scores) for fold_scores in scores)
    if k > m:
        return np.full(len(by_fold), np.inf)
    # Counted from the top, which is the nearer end at any usual level.
    rank = m - k + 1
    descending = np.full((len(scores), max(map(len, scores)) + rank), -np.inf)
    for fold, fold_scores in enumerate(scores):
        descending[fold, : len(fold_scores)] = np.sort(fold_scores)[::-1]
    everyone = np.arange(len(by_fold))
    return in_batches(lambda batch: _from_the_top(by_fold[batch], descending, rank), everyone)


def _from_the_top(by_fold: Floats, descending: Floats, rank: int) -> Floats:
    n_folds, length = descending.shape
    each_row = np.arange(len(by_fold))
    heads = np.tile(np.arange(n_folds) * length, (len(by_fold), 1))
    while rank > 1:
        # Of each fold's next `step` sums, the run that ends highest lies wholly above the answer.
        step = max(1, rank // n_folds)
        highest = (by_fold + descending.take(heads + (step - 1))).argmax(axis=1)
        heads[each_row, highest] += step
        rank -= step
    return np.asarray((by_fold + descending.take(heads)).max(axis=1))
