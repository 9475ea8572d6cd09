"""What an interval method is given, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import TRAIN, Properties, Recipe, Split
from avmledger.audit.models.interface import Training
from avmledger.audit.results import Intervals, Scores, Terms, Thresholds


@dataclass(frozen=True)
class Task:
    """One recipe to carry out on one split."""

    properties: Properties
    price: Floats
    recipe: Recipe
    split: Split

    def training(self, log_scale: bool, rows: Ints | None = None) -> Training:
        """The recipe's model and the sales that it learns from: by default the training rows."""
        rows = self.split.rows(TRAIN) if rows is None else rows
        return Training(
            model=self.recipe.model,
            params=self.recipe.params,
            properties=self.properties,
            rows=rows,
            price=self.price.take(rows),
            log_scale=log_scale,
            seed=self.split.seed or 0,
            models_version=self.recipe.models_version,
        )


class Calibrated(Protocol):
    """A fitted model with its calibration."""

    @property
    def terms(self) -> Terms | None: ...

    @property
    def scores(self) -> Scores: ...

    @property
    def thresholds(self) -> Thresholds: ...

    def intervals(self, properties: Properties, rows: Ints) -> Intervals:
        """Intervals for rows of any properties with the training columns and label lists."""


class Method(Protocol):
    """The two names that a method's module defines."""

    LOG_SCALE: bool

    def calibrate(self, task: Task) -> Calibrated: ...
